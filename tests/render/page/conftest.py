"""One browser of each kind for the whole run, and a Visitor to use it."""

import itertools
import time
from pathlib import Path

import pytest
from browsers import launch, resize
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import circuitnn

READ_PAGE = (Path(__file__).parent / "read_page.js").read_text(encoding="utf-8")
LAPTOP = 1366, 650


class Visitor:
    """Uses a page as a person would, and reads what it shows."""

    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads
        self.complaints = []
        browser.script.add_javascript_error_handler(self.complaints.append)
        browser.script.add_console_message_handler(self.complaints.append)

    def open(self, path, size=LAPTOP):
        resize(self.browser, *size)
        self.browser.get(path.as_uri())
        return self

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def read(self, before="", *arguments):
        """All that the panels show, after running a script."""
        return self.run(f"{before}\n{READ_PAGE}", *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def find_all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def click(self, selector):
        self.find(selector).click()

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self):
        return self.read()["rows"]

    def press(self, *keys, holding=None):
        actions = ActionChains(self.browser, duration=0)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding)
        else:
            actions.send_keys(*keys)
        actions.perform()

    def drag(self, start, *offsets):
        """From the middle of an element, by each (x, y) in turn."""
        actions = ActionChains(self.browser, duration=0).click_and_hold(self.find(start))
        for offset in offsets:
            actions.move_by_offset(*offset)
        actions.release().perform()

    def type(self, selector, text):
        """Over what the field holds, a key at a time."""
        self.run(
            "const field = document.querySelector(arguments[0]); field.focus(); field.select()", selector
        )
        self.press(str(text))

    def type_numbers(self, *numbers):
        """The chosen gate's weights, then its bias."""
        for at, number in enumerate(numbers, 1):
            self.type(f"#sliders :nth-child({at} of [type=text])", number)
        self.press(Keys.ENTER)

    def choose_gate(self, name):
        Select(self.find("#gate-choice")).select_by_visible_text(name)

    def switch_to(self, option):
        self.click(f"[type=radio][value={option}]")

    def seek(self, frame):
        self.run("document.getElementById('loss-chart').focus()")
        self.press(Keys.HOME + Keys.RIGHT * frame)

    def until(self, condition):
        for _ in range(600):
            if found := condition():
                return found
            time.sleep(0.05)
        pytest.fail("the page never got there")

    def download(self):
        """The YAML, alone in a folder."""
        for path in self.downloads.iterdir():
            path.unlink()
        self.click("#download")
        return self.until(lambda: next((p for p in self.downloads.glob("*.yaml") if p.stat().st_size), None))


@pytest.fixture(scope="session")
def visitors(oracle, tmp_path_factory):
    """Starts each browser when it is first asked for."""
    started = {}

    def visitor(name):
        if name not in started:
            downloads = tmp_path_factory.mktemp("downloads")
            started[name] = Visitor(launch(name, oracle, downloads), downloads)
        return started[name]

    yield visitor
    for each in started.values():
        each.browser.quit()


@pytest.fixture
def browser_name():
    """A test runs in others too by giving this as a parameter."""
    return "chromium"


@pytest.fixture
def visit(visitors, browser_name, circuits, tmp_path):
    """Draws a circuit, or the bundled one of that name, and opens it. Any console message fails the test."""
    visitor, numbers = visitors(browser_name), itertools.count()
    visitor.complaints.clear()

    def open_page(source, size=LAPTOP, **options):
        path = tmp_path / f"page{next(numbers)}.html"
        circuitnn.draw(circuits / f"{source}.yaml" if isinstance(source, str) else source, path, **options)
        return visitor.open(path, size)

    yield open_page
    # Errors arrive on their own channel, so leave the page before looking.
    visitor.browser.get("about:blank")
    assert visitor.complaints == []
