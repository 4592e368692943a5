"""The page as it is rendered: text that can be read, nothing covered, and what matters in view."""

from pathlib import Path

import pytest
from browsers import PROGRAMS, resize
from selenium.webdriver import Keys

import circuitnn

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser_name", PROGRAMS)]

MEASURE_PAGE = (Path(__file__).parent / "measure_page.js").read_text(encoding="utf-8")
PHONE, LAPTOP, PROJECTOR = (390, 664), (1366, 650), (1920, 1080)
OUT_OF_VIEW = """return arguments[0].filter(selector => {
    const { left, right, top, bottom } = document.querySelector(selector).getBoundingClientRect();
    return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || top === bottom;
})"""


def faults(visitor):
    visitor.run("return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    measured = visitor.run(MEASURE_PAGE)
    assert measured["lineCount"] > 20
    return measured["faults"]


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("xor", ""),
        ("alu", "inputs=1011111111&w.zero=1,1,1,1,0"),
        ("full_adder", "view=network&activation=sigmoid"),
        ("multiplier", "sheet=2&inputs=11111111"),
        ("seven_segment", "activation=sigmoid"),
        ("traffic_light", "inputs=1&past=.1.1.1.1.1.1"),
        ("trained/basic_gates", "frame=0"),
        ("trained/xnor", "sheet=1&frame=9"),
        ("trained/xor", "frame=3&activation=sigmoid"),
    ],
)
def test_text_is_12_pixels_or_more_and_nothing_overlaps(visit, name, address):
    visitor = visit(name)
    visitor.run("location.hash = arguments[0]", address)
    for size in (PHONE, LAPTOP, PROJECTOR):
        resize(visitor.browser, *size)
        assert faults(visitor) == [], size


def test_the_measurement_finds_small_and_covered_text(visit):
    visitor = visit("xor")
    visitor.run("document.querySelector('h1').style = 'font-size: 9px; position: relative; left: 4em'")
    assert faults(visitor) == [
        "'xor' is 9 px high",
        "'XOR as AND(NAND, OR)' overlaps 'xor'",
    ]


def test_zooming_out_hides_text_rather_than_shrinking_it(visit):
    visitor = visit("lookahead", PHONE)
    for _ in range(3):
        visitor.click("[aria-label='Zoom out']")
    assert faults(visitor) == []
    assert not visitor.run(
        "return document.querySelector('#diagram text').checkVisibility({visibilityProperty: 1})"
    )


@pytest.mark.parametrize("name", ["xor", "xnor", "half_adder", "basic_gates"])
def test_the_replay_fits_a_small_laptop(visit, name):
    visitor = visit(f"trained/{name}", LAPTOP)
    visitor.seek(0)
    assert visitor.run(OUT_OF_VIEW, ["#play", "#loss-chart", "#verdict", "#planes", "#gate-plane"]) == []


@pytest.mark.parametrize("name", ["alu", "trained/basic_gates"])
def test_a_phone_starts_on_the_inputs_and_the_verdict_and_covers_no_control(visit, name):
    visitor = visit(name, PHONE)
    assert visitor.run(OUT_OF_VIEW, ["#inputs", "#verdict"]) == []
    visitor.run(
        """window.covered = [];
        addEventListener("keyup", () => {
            const control = document.activeElement, { x, y, width, height } = control.getBoundingClientRect();
            const above = document.elementFromPoint(x + width / 2, y + height / 2);
            if (above && above.closest("section, .controls") !== control.closest("section, .controls"))
                covered.push(control.outerHTML);
        });
        document.querySelector("#sliders :last-child").focus()"""
    )
    visitor.press(Keys.TAB * 20, holding=Keys.SHIFT)
    assert visitor.run("return covered") == []


def test_a_wide_table_fits_and_marks_the_wrong_output(visit):
    names = [f"segment_{letter}" for letter in "abcdefghij"]
    gates, spec = dict.fromkeys(names, "p & q"), dict.fromkeys(names, "p & q") | {"segment_h": "p"}
    visitor = visit(
        circuitnn.from_dict({"inputs": ["p", "q"], "outputs": names, "gates": gates, "spec": spec})
    )
    assert faults(visitor) == []
    assert visitor.rows()[2] == ["1", "0", *"0000000", "0≠1", "0", "0", "✗"]
    assert visitor.text("#message").endswith("1 of 4 rows, in segment_h.")


@pytest.mark.parametrize("width", [390, 1366])
def test_dozens_of_outputs_share_a_column(visit, width):
    gates = {f"line{at}": f"a == {at}" for at in range(48)}
    data = {"inputs": {"a": 6}, "outputs": list(gates), "gates": gates, "spec": gates | {"line40": "a == 1"}}
    visitor = visit(circuitnn.from_dict(data), (width, 650))
    assert faults(visitor) == []
    assert visitor.rows()[1] == ["1", "01" + "0" * 38 + "0≠1" + "0" * 7, "✗"]
    assert visitor.find("#rows .shared .wrong").get_attribute("title") == "line40"


def test_long_headings_leave_room_for_rows(visit):
    names = [f"a_rather_long_name_for_input_number_{at}" for at in range(2)]
    visitor = visit(
        circuitnn.train({"inputs": names, "outputs": ["y"], "gates": {"y": {"inputs": names, "train": "OR"}}})
    )
    visitor.click("#rows tr:nth-child(2) td")
    assert visitor.read()["inputs"] == ["0", "1"]
    assert visitor.find("#table-scroller").size["height"] > visitor.find("#columns").size["height"] + 50
