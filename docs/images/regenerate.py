"""Draws the images of the README and the docs again: python docs/images/regenerate.py

It needs the `test` extra, and Chromium on the PATH.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import circuitnn

IMAGES = Path(__file__).resolve().parent
XOR = IMAGES.parent.parent / "circuits" / "xor.yaml"
TUTORIAL_XOR = {
    "name": "xor",
    "inputs": ["a", "b"],
    "outputs": ["y"],
    "gates": {"h": {"inputs": ["a", "b"], "width": 2, "train": True}, "y": {"inputs": ["h"], "train": True}},
    "spec": {"y": "a ^ b"},
}
VALUES = {"x1": 1, "x2": 0}


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("Chromium is not on the PATH.")
    circuitnn.draw(XOR, IMAGES / "xor.png", VALUES)
    circuitnn.train(TUTORIAL_XOR, plot=IMAGES / "training.png")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
        page.set_content(circuitnn.draw(XOR, values=VALUES, format="html").data.decode())
        page.screenshot(path=IMAGES / "page.png", full_page=True)


if __name__ == "__main__":
    main()
