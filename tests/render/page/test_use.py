"""The page, as a person uses it."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

import circuitnn

pytestmark = pytest.mark.slow

LINE_STYLES = """return [...document.querySelectorAll("#input-plane .plot .line")].map(line => {
    const { stroke, strokeDasharray, strokeWidth } = getComputedStyle(line);
    return [stroke, strokeDasharray, parseFloat(strokeWidth)];
})"""


def lines(visitor, plane):
    return [line.get_dom_attribute("d") for line in visitor.find_all(f"#{plane} .plot .line")]


def test_a_click_on_an_input_flows_to_the_sums_and_the_table(visit):
    visitor = visit("xor")
    visitor.click("[aria-label^='input x1']")
    page = visitor.read()
    assert page["currentRow"] == ["1", "0", "1", "✓"]
    assert [gate["sum"] for gate in page["gates"].values()] == ["0.2", "0.2", "0.3"]
    visitor.click("#rows tr:last-child")
    page = visitor.read()
    assert (page["inputs"], page["outputs"]) == (["1", "1"], ["0"])


def test_dragging_a_weight_until_the_check_fails(visit, cli):
    visitor = visit("xor")
    visitor.choose_gate("s2")
    before = lines(visitor, "gate-plane")
    visitor.drag("[aria-label='weight of x1']", (30, 0), (-10, 0), (-10, 0))
    page = visitor.read()
    assert (page["status"], page["function"]) == ("failed", "BUF")
    assert lines(visitor, "gate-plane") != before
    assert [row[2] for row in page["rows"]] == ["0", "1", "0≠1", "0"]
    assert circuitnn.verify(visitor.download()).counterexample == {"x1": 1, "x2": 0}
    visitor.click("#evidence")
    assert visitor.read()["inputs"] == ["1", "0"]
    visitor.click("#undo")
    assert visitor.text("#status") == "proved"
    assert cli("verify", visitor.download())[0] == 0


def test_undo_and_redo_go_by_whole_edits(visit):
    visitor = visit("xor")

    def shown():
        page = visitor.read()
        return page["chosen"], page["fields"]

    visitor.type("[aria-label='bias, exactly']", "0.125")
    visitor.choose_gate("y")
    visitor.type("[aria-label='bias, exactly']", "-1/3")
    visitor.click("#reset")
    steps = [("y", ["0.5", "0.5", "-1/3"]), ("y", ["0.5", "0.5", "-0.7"]), ("s1", ["-0.5", "-0.5", "0.7"])]
    for step in steps:
        visitor.press("z", holding=Keys.CONTROL)
        assert shown() == step
    assert not visitor.find("#undo").is_enabled()
    visitor.click("#redo")
    assert visitor.read()["gates"]["s1"]["bias"] == "+0.125"
    visitor.type("[aria-label='bias, exactly']", "2")
    assert not visitor.find("#redo").is_enabled()


def test_an_address_that_does_not_fit_the_circuit_is_ignored(visit):
    visitor = visit("xor")
    first = visitor.read()
    address = "view=x&inputs=111&gate=no&sheet=9&frame=-1&steepness=0&w.s1=1,2&w.s2=1,x,3&w.x1=1&past=.1"
    visitor.run("location.hash = arguments[0]; location.reload()", address)
    visitor.until(lambda: "=" not in visitor.browser.current_url)
    assert visitor.read() == first


def test_a_reload_drops_the_edits_once_the_file_has_other_weights(visit):
    def gate(*weights, **rest):
        gates = {"y": {"inputs": ["a", "b"], "weights": list(weights), "bias": -1}}
        return circuitnn.from_dict({"inputs": ["a", "b"], "outputs": ["y"], "gates": gates, **rest})

    visitor = visit(gate(1, 1))
    visitor.type_numbers(7)
    visitor.until(lambda: visitor.browser.current_url.endswith("=7,1,-1"))
    path = Path.from_uri(visitor.browser.current_url.partition("#")[0])
    for circuit, fields in (gate(1, 1, description="new"), ["7", "1", "-1"]), (gate(2, 3), ["2", "3", "-1"]):
        circuitnn.draw(circuit, path)
        visitor.browser.refresh()
        assert visitor.read()["fields"] == fields


def test_xor_becomes_separable_in_the_hidden_space(visit):
    visitor = visit("xor")
    assert len(lines(visitor, "input-plane")) == 2
    assert [point["text"] for point in visitor.read()["hiddenPlane"]] == ["00→0", "01→1", "10→1", "11→0"]
    shaded = """const canvas = document.querySelector(arguments[0]);
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const [near, far] = [Math.round(0.22 * width), Math.round(0.78 * width)];
        const corners = [[near, far], [near, near], [far, far], [far, near]];
        return corners.map(([x, y]) => data[4 * (y * width + x) + 3] > 0);"""
    assert visitor.run(shaded, "#input-plane canvas") == [False, True, True, False]
    assert visitor.run(shaded, "#hidden-plane canvas") == [False, False, False, True]


def test_a_click_on_the_loss_curve_seeks_and_play_runs_to_the_end(visit, circuits):
    trained = circuitnn.load(circuits / "trained" / "xor.yaml")
    visitor = visit(trained)
    last, final_lines = visitor.read(), lines(visitor, "input-plane")
    assert circuitnn.load(visitor.download()) == trained
    [tick] = [each for each in visitor.find_all(".chart .tick") if each.text == "10"]
    ActionChains(visitor.browser, duration=0).click(tick).perform()
    page = visitor.read()
    assert (page["epoch"], page["status"]) == ("10", "failed")
    assert any(point["isWrong"] for point in page["inputPlane"])
    assert lines(visitor, "input-plane") != final_lines
    visitor.press(Keys.END + Keys.LEFT * 3)
    visitor.click("#play")
    visitor.until(lambda: visitor.text("#play") == "Play")
    assert (visitor.read(), lines(visitor, "input-plane")) == (last, final_lines)


def test_no_two_lines_look_alike_and_the_chosen_one_stands_out(visit):
    visitor = visit("trained/xnor")
    visitor.seek(0)
    visitor.press(Keys.RIGHT * 20)
    visitor.choose_gate("h[4]")
    *others, chosen = visitor.run(LINE_STYLES)
    assert len({colour for colour, *_ in others} - {chosen[0]}) == len(others) >= 7
    assert all(chosen[2] > 2 * width for *_, width in others)


def test_trained_gates_look_different_from_fixed_ones(visit):
    visitor = visit("trained/half_adder")
    dashed = """return [...document.querySelectorAll(".gate > .card")]
        .filter(card => getComputedStyle(card).strokeDasharray !== "none")
        .map(card => card.parentNode.querySelector(".name").textContent)"""
    assert visitor.run(dashed) == ["carry", "not_both"]


def test_blocks_open_and_buses_take_typed_numbers(visit):
    visitor = visit("multiplier")
    assert visitor.texts(".block .name") == [f"row_{row}" for row in range(4)]
    visitor.click("[aria-label^='input a']")
    visitor.press("13", Keys.TAB, "0xb")
    page = visitor.read()
    assert (page["outputs"], page["currentRow"]) == (["143"], ["13", "11", "143", "✓"])
    assert [value for name, value in page["buses"] if name == "s[4:1]"] == ["6", "9", "4"]
    visitor.type("#inputs input", "16")
    assert visitor.read()["outputs"] == ["143"]
    visitor.click("[aria-label^='open row_1']")
    visitor.click("[aria-label^='open bit[2]']")
    assert visitor.text("#trail") == "multiplier›row_1›bit[2]"
    assert dict(visitor.read()["buses"]) == {"a": "1", "b": "1", "cin": "0", "sum": "0", "cout": "1"}
    visitor.click("#trail button")
    assert visitor.read()["isOnTopSheet"]


def test_the_diagram_zooms_and_pans(visit):
    visitor = visit("xor")
    place = "return document.getElementById('diagram').getBoundingClientRect().toJSON()"
    fitted = visitor.run(place)
    for _ in range(3):
        visitor.click("[aria-label='Zoom in']")
    zoomed = visitor.run(place)
    assert zoomed["width"] == pytest.approx(1.25**3 * fitted["width"], abs=1)
    visitor.drag("#diagram-scroller", (30, 0), (30, 10))
    assert visitor.run(place)["x"] == pytest.approx(zoomed["x"] + 60, abs=1)
    assert visitor.read()["chosen"] == "s1"
    visitor.click("[aria-label=Fit]")
    assert visitor.run(place) == fitted


def test_everything_works_by_keyboard(visit):
    visitor = visit("xor")

    def tab_to(selector):
        for _ in range(40):
            visitor.press(Keys.TAB)
            if visitor.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[value=step]")
    visitor.press(Keys.RIGHT)
    assert "σ" in visitor.text("#gate-sum")
    visitor.press(Keys.LEFT)
    tab_to("[aria-label^='input x2']")
    visitor.press(Keys.SPACE)
    tab_to("[aria-label^='gate y']")
    visitor.press(Keys.ENTER)
    tab_to("tr")
    visitor.press(Keys.DOWN)
    assert visitor.read()["inputs"] == ["1", "0"]
    tab_to("[aria-label='bias']")
    visitor.press(Keys.LEFT)
    assert visitor.text("#gate-sum").startswith("0.5·1 + 0.5·1 − 0.8 = 0.2")


def test_dark_mode_follows_the_system_and_the_button(visit):
    visitor = visit("xor")
    brightness = "return Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))"

    def prefer(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        visitor.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    prefer("dark")
    visitor.until(lambda: visitor.run(brightness) < 50)
    visitor.click("#theme")
    assert visitor.run(brightness) > 200
    prefer("")


def test_the_page_works_in_a_notebooks_frame(visit, circuits, tmp_path):
    visitor = visit("not")
    frame = circuitnn.draw(circuits / "xor.yaml", format="html")._repr_mimebundle_()["text/html"]
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{frame}", encoding="utf-8")
    visitor.open(tmp_path / "notebook.html").browser.switch_to.frame(0)
    visitor.click("#inputs button")
    assert visitor.read()["outputs"] == ["1"]


def test_names_stay_text(visit, awkward):
    visitor, names = visit(awkward), list(awkward.outputs.names)
    assert visitor.browser.title == visitor.text("h1") == awkward.name
    assert visitor.texts("#gate-choice option") == names
    assert visitor.texts("th") == [*awkward.inputs.names, *names]
    assert visitor.texts(".gate .name") == names
    assert visitor.texts("h1 *, th span *, option *, text *") == []
    downloaded = circuitnn.load(visitor.download())
    assert (downloaded, downloaded.name) == (awkward, awkward.name)
    visitor.choose_gate("x &amp; y & z")
    visitor.type_numbers(7, -3)
    edited = visitor.read()
    visitor.until(lambda: visitor.browser.current_url.endswith("=7,-3"))
    visitor.browser.refresh()
    assert visitor.read() == edited


@pytest.mark.parametrize(
    ("text", "outputs"),
    [
        ("inputs: [a, b]\noutputs: [b]\ngates: {}", [0]),
        ("inputs: [a, b]\noutputs: [y, z]\ngates: {y: 1, z: 'NAND(a, a)', unread: NOT(b)}", [1, 1]),
        ("inputs: [a]\noutputs: [y]\ngates: {k: {inputs: [], weights: [], bias: 1}, y: 'OR(a, k)'}", [1]),
        ("inputs: []\noutputs: [y]\ngates: {y: 1}", [1]),
    ],
)
def test_wires_constants_and_repeated_inputs(visit, text, outputs):
    visitor = visit(circuitnn.loads(text))
    for choice in ("circuit", "network", "sigmoid"):
        visitor.switch_to(choice)
        assert [*map(float, visitor.read()["outputs"])] == outputs


def test_signed_ports_show_negative_numbers(visit):
    ports = {"inputs": {"a": "signed(2)"}, "outputs": {"y": "signed(3)"}}
    visitor = visit(circuitnn.from_dict({**ports, "gates": {"y": "a - 1"}, "spec": {"y": "min(a - 1, -1)"}}))
    assert visitor.rows() == [["0", "-1", "✓"], ["1", "0≠-1", "✗"], ["-2", "-3", "✓"], ["-1", "-2", "✓"]]
    visitor.type("#inputs input", "-2")
    assert visitor.read()["buses"] == [["a", "-2"], ["y", "-3"]]
