import itertools

import pytest

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.perceptron import Perceptron

AWKWARD_NAMES = [
    "</script><b>",
    'a"b',
    "<!--",
    "back\\slash\\N\\",
    "x &amp; y & z",
    "{{ a }}|{b}",
    "${x} 'q' `t`",
    "größe→日本",
    "]]>",
    "9876543210001",
]


@pytest.fixture
def awkward():
    """Every awkward name is an input, a gate and an output; each gate inverts its input."""
    builder = CircuitBuilder()
    for name in AWKWARD_NAMES:
        builder.add_input(f"in {name}")
        builder.add_gate(name, [f"in {name}"], Perceptron((-2,), 1))
        builder.add_output(name)
    return builder.build("</title><i>")


@pytest.fixture
def half_trained(tmp_path):
    """A file whose taught gate fails, so that the other one is never trained."""
    gates = "  g: {inputs: [a, b], train: XOR}\n  y: {inputs: [g, a], train: true}\n"
    (tmp_path / "half.yaml").write_text(f"inputs: [a, b]\noutputs: [y]\ngates:\n{gates}spec: {{y: a | b}}\n")
    return tmp_path / "half.yaml"


@pytest.fixture(scope="module")
def browser(oracle):
    """One offline window of Chromium."""
    from playwright.sync_api import sync_playwright

    path = oracle("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
        browser.close()


class Visitor:
    """Uses a page as a person would, and reads what it shows."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder

    def node(self, kind, name):
        names = self.page.locator(f".node.{kind} title").all_text_contents()
        return self.page.locator(f".node.{kind}").nth(names.index(name))

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def rows(self):
        """The cells of the truth table. The last of each row is the check."""
        return self.page.eval_on_selector_all(
            "#rows tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def current_row(self):
        return self.page.locator("#rows tr[aria-current] td").all_text_contents()

    def switch_to(self, option):
        self.page.get_by_role("radio", name=option).check()

    def type_numbers(self, *numbers):
        """The selected gate's weights, then its bias."""
        for field, number in zip(self.page.locator("#sliders [type=text]").all(), numbers, strict=True):
            field.fill(str(number))

    def download(self):
        """The YAML, alone in a folder of its own."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Download YAML").click()
        path = self.folder / "downloads" / download.value.suggested_filename
        download.value.save_as(path)
        return path


@pytest.fixture
def visit(browser, tmp_path):
    """Draws a page and opens it. Any console message, error or other request fails the test."""
    pages, complaints, numbers = [], [], itertools.count()

    def open_page(source, **options):
        path = tmp_path / f"page{next(numbers)}.html"
        circuitnn.draw(source, path, **options)
        page = browser.new_page()
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.goto(path.as_uri())
        return Visitor(page, tmp_path)

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []
