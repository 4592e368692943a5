"""Draws the images of the README and the docs again: python -m docs.images.regenerate

It needs the `test` extra, and Chromium and its driver on the PATH.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import circuitnn
from tests.browsers import launch, resize

IMAGES = Path(__file__).resolve().parent
CIRCUITS = IMAGES.parent.parent / "circuits"
XOR = CIRCUITS / "xor.yaml"
TUTORIAL_XOR = {
    "name": "xor",
    "inputs": ["a", "b"],
    "outputs": ["y"],
    "gates": {"h": {"inputs": ["a", "b"], "width": 2, "train": True}, "y": {"inputs": ["h"], "train": True}},
    "spec": {"y": "a ^ b"},
}
VALUES = {"x1": 1, "x2": 0}
PAGES = {
    "page": ("xor.yaml", VALUES, ""),
    "replay": ("trained/xor.yaml", VALUES, "frame=36"),
    "blocks": ("alu.yaml", {"op": 1, "a": 9, "b": 3}, ""),
    "clock": ("serial_adder.yaml", {"a": 1, "b": 0}, "past=.11.00.10.11.01"),
}


def installed(program: str) -> str:
    return shutil.which(program) or sys.exit(f"{program} is not on the PATH.")


def main() -> None:
    circuitnn.draw(XOR, IMAGES / "xor.png", VALUES)
    circuitnn.train(TUTORIAL_XOR, plot=IMAGES / "training.png")
    with tempfile.TemporaryDirectory() as folder, launch("chromium", installed, folder) as browser:
        resize(browser, 1366, 680)
        for image, (circuit, values, address) in PAGES.items():
            page = Path(folder, f"{image}.html")
            circuitnn.draw(CIRCUITS / circuit, page, values)
            browser.get(f"{page.as_uri()}#{address}")
            browser.save_screenshot(IMAGES / f"{image}.png")


if __name__ == "__main__":
    main()
