"""How soon the page of a 16-bit multiplier opens, and answers a click, in each browser."""

import shutil
import tempfile
from pathlib import Path

import circuitnn
from benchmarks.measure import print_table
from tests.browsers import PROGRAMS, launch, resize

MULTIPLIER = Path(__file__).parent.parent / "circuits" / "multiplier.yaml"
ROUNDS = 5
# From the request to the end of the scripts, which lay the page out as they measure it.
OPENING = "return performance.getEntriesByType('navigation')[0].loadEventEnd"
# The event, and the layout that it makes necessary.
ANSWER = """const [selector, type, text] = arguments, element = document.querySelector(selector);
if (text) element.value = text;
const start = performance.now();
element.dispatchEvent(new Event(type, { bubbles: true }));
document.body.getBoundingClientRect();
return performance.now() - start;"""
ACTIONS = {
    "choose a row": ("#rows tr:nth-child(9)", "click", None),
    "type an input": ("#inputs input", "input", "54321"),
    "open a block": (".block", "click", None),
    "edit a weight": ("#sliders [type=text]", "input", "2"),
    "switch to Sigmoid": ("[value=sigmoid]", "change", None),
}


def _milliseconds(name: str, page: Path) -> list[float]:
    rounds = []
    with launch(name, shutil.which, page.parent) as browser:
        resize(browser, 1366, 650)
        for _ in range(ROUNDS):
            browser.get("about:blank")
            browser.get(page.as_uri())
            opening = browser.execute_script(OPENING)
            rounds.append([opening, *(browser.execute_script(ANSWER, *each) for each in ACTIONS.values())])
    return [float(min(times)) for times in zip(*rounds, strict=True)]


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "multiplier.html")
        circuitnn.draw(circuitnn.load(MULTIPLIER, parameters={"n": 16}), page)
        rows = ([name, *_milliseconds(name, page)] for name in PROGRAMS)
        print_table("Milliseconds, the best of five", ["browser", "open", *ACTIONS], rows)
