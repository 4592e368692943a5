"""The page, as a person uses it."""

import itertools

import pytest

import circuitnn

pytestmark = pytest.mark.slow

BOXES = """shapes => shapes.map(shape => {
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    return [left, right, top, bottom];
})"""


def boxes(visitor, selector):
    return visitor.page.eval_on_selector_all(selector, BOXES)


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1] and one[2] < other[3] and other[2] < one[3]


def contains(outer, inner):
    return outer[0] <= inner[0] and inner[1] <= outer[1] and outer[2] <= inner[2] and inner[3] <= outer[3]


def lines(visitor, plane):
    return [line.get_attribute("d") for line in visitor.page.locator(f"#{plane} .plot .boundary").all()]


def test_a_click_on_an_input_flows_to_the_sums_and_the_table(visit, circuits):
    visitor = visit(circuits / "xor.yaml")
    assert visitor.current_row() == ["0", "0", "0", "✓"]
    visitor.node("input", "x1").click()
    assert visitor.current_row() == ["1", "0", "1", "✓"]
    assert visitor.page.locator(".sum").all_text_contents() == ["Σ 0.2 → 1", "Σ 0.2 → 1", "Σ 0.3 → 1"]
    assert visitor.page.locator("#diagram .wire.on").count() == 5
    visitor.page.locator("#rows tr").last.click()
    assert visitor.text("#readout") == "x1 = 1, x2 = 1 → y = 0"


def test_dragging_a_weight_until_the_check_fails(visit, cli, circuits):
    visitor = visit(circuits / "xor.yaml")
    page = visitor.page
    visitor.node("gate", "s2").click()
    assert (visitor.text("#status"), visitor.text("#gate-function")) == ("proved", "OR")
    before = lines(visitor, "gate-plane")
    track = page.get_by_role("slider", name="weight of x1").bounding_box()
    page.mouse.move(track["x"] + 0.75 * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()
    for share in (0.72, 0.69, 0.66, 0.63, 0.6):
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)
        if visitor.text("#status") == "failed":
            break
    page.mouse.up()
    assert (visitor.text("#status"), visitor.text("#gate-function")) == ("failed", "BUF")
    assert lines(visitor, "gate-plane") != before
    assert [row[-1] for row in visitor.rows()] == ["✓", "✓", "✗ want 1", "✓"]

    path = visitor.download()
    assert cli("verify", path)[0] == 1
    assert circuitnn.verify(path).counterexample == {"x1": 1, "x2": 0}
    page.get_by_role("button", name="Next wrong row").click()
    assert visitor.current_row()[:2] == ["1", "0"]
    page.get_by_role("button", name="Reset").click()
    assert visitor.text("#status") == "proved"
    assert cli("verify", visitor.download())[0] == 0


def test_a_number_that_no_file_could_hold_is_marked_and_ignored(visit, circuits):
    visitor = visit(circuits / "xor.yaml")
    field = visitor.page.get_by_label("bias, exactly")
    for text in ("seven", "1e999", "1/0"):
        field.fill(text)
        assert field.get_attribute("aria-invalid") == "true"
    field.blur()
    assert (field.input_value(), visitor.text("#status")) == ("0.7", "proved")


def test_xor_becomes_separable_in_the_hidden_space(visit, circuits):
    visitor = visit(circuits / "xor.yaml")
    assert len(lines(visitor, "input-plane")) == 2
    assert visitor.page.locator("#input-plane .point.on").count() == 2
    assert sorted(visitor.page.locator(".point-label").all_text_contents()) == ["00", "01, 10", "11"]
    shaded = """canvas => {
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const [near, far] = [Math.round(0.22 * width), Math.round(0.78 * width)];
        const corners = [[near, far], [near, near], [far, far], [far, near]];
        return corners.map(([x, y]) => data[4 * (y * width + x) + 3] > 0);
    }"""
    assert visitor.page.locator("#input-plane canvas").evaluate(shaded) == [False, True, True, False]
    assert visitor.page.locator("#hidden-plane canvas").evaluate(shaded) == [False, False, False, True]


def test_scrubbing_and_playing_through_training(visit, circuits):
    trained = circuitnn.load(circuits / "trained" / "xor.yaml")
    visitor = visit(trained)
    page = visitor.page
    final_lines, final_loss = lines(visitor, "input-plane"), float(visitor.text("#loss"))
    assert circuitnn.load(visitor.download()) == trained
    page.fill("#scrubber", "0")
    assert (visitor.text("#epoch"), visitor.text("#status")) == ("0", "failed")
    assert float(visitor.text("#loss")) > 10 * final_loss
    assert lines(visitor, "input-plane") != final_lines
    page.fill("#scrubber", str(int(page.get_attribute("#scrubber", "max")) - 3))
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Play").wait_for()
    assert (float(visitor.text("#loss")), visitor.text("#status")) == (final_loss, "proved")
    assert lines(visitor, "input-plane") == final_lines


def test_everything_works_by_keyboard(visit, circuits):
    visitor = visit(circuits / "xor.yaml")
    press = visitor.page.keyboard.press

    def tab_to(selector):
        for _ in range(30):
            press("Tab")
            if visitor.page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[aria-label^='input x2']")
    press("Space")
    tab_to("[aria-label^='gate y']")
    press("Enter")
    tab_to("tr")
    press("ArrowDown")
    assert visitor.current_row()[:2] == ["1", "0"]
    tab_to("[aria-label='bias']")
    press("ArrowLeft")
    assert visitor.text("#gate-sum").startswith("0.5·1 + 0.5·1 − 0.8 = 0.2")
    press("Home")
    assert (visitor.text("#gate-function"), visitor.text("#status")) == ("constant 0", "failed")
    tab_to("[value=step]")
    press("ArrowRight")
    assert "σ" in visitor.text("#gate-sum")


def test_dark_mode_follows_the_system_and_the_button(visit, circuits):
    visitor = visit(circuits / "xor.yaml")
    visitor.page.emulate_media(color_scheme="dark")
    visitor.page.evaluate("new Promise(requestAnimationFrame)")
    brightness = "body => Number(getComputedStyle(body).backgroundColor.match(/\\d+/))"
    assert visitor.page.locator("body").evaluate(brightness) < 50
    visitor.page.get_by_role("button", name="light and dark").click()
    assert visitor.page.locator("body").evaluate(brightness) > 200


@pytest.mark.parametrize("name", ["xor", "trained/xor", "full_adder", "adder4"])
def test_nothing_overlaps_or_is_clipped(visit, circuits, name):
    visitor = visit(circuits / f"{name}.yaml")
    for width in (1280, 375):
        visitor.page.set_viewport_size({"width": width, "height": 800})
        # The diagram is laid out again before the next frame.
        visitor.page.evaluate("new Promise(requestAnimationFrame)")
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= width
        shapes = boxes(visitor, ".node .card, .badge rect, .box-title")
        assert not any(overlap(one, other) for one, other in itertools.combinations(shapes, 2))
        [stage] = boxes(visitor, "#stage")
        assert all(contains(stage, shape) for shape in shapes)
        cards = boxes(visitor, ".node .card, .badge rect")
        for text in boxes(visitor, ".node text, .badge text"):
            assert any(contains(card, text) for card in cards)


def test_names_stay_text(visit, awkward):
    visitor = visit(awkward)
    page, names = visitor.page, list(awkward.outputs.names)
    assert page.title() == visitor.text("h1") == awkward.name
    assert page.locator(".node.gate .name").all_text_contents() == names
    assert page.locator("#gate-choice option").all_text_contents() == names
    assert page.locator("th").all_text_contents() == [*awkward.inputs.names, *names, ""]
    assert page.locator("b, i:not(.hatch)").count() == 0
    downloaded = circuitnn.load(visitor.download())
    assert (downloaded, downloaded.name) == (awkward, awkward.name)
    assert circuitnn.verify(downloaded, awkward).status == "proved"


@pytest.mark.parametrize(
    ("text", "readout"),
    [
        ("inputs: [a, b]\noutputs: [b]\ngates: {}", "a = 0, b = 0 → b = 0"),
        ("inputs: [a, b]\noutputs: [y, z]\ngates: {y: 1, z: 'NAND(a, a)', unread: NOT(b)}", "y = 1, z = 1"),
        ("inputs: [a]\noutputs: [y]\ngates: {y: NOT(a)}", "a = 0 → y = 1"),
    ],
)
def test_wires_constants_and_repeated_inputs(visit, text, readout):
    visitor = visit(circuitnn.loads(text))
    assert visitor.text("#readout").endswith(readout)
    visitor.switch_to("Network")
    visitor.switch_to("Sigmoid")
    assert visitor.text("#readout").endswith(readout)


def test_signed_ports_show_negative_numbers(visit):
    ports = {"inputs": {"a": "signed(2)"}, "outputs": {"y": "signed(3)"}}
    visitor = visit(circuitnn.from_dict({**ports, "gates": {"y": "a - 1"}, "spec": {"y": "min(a - 1, -1)"}}))
    assert visitor.rows() == [["0", "-1", "✓"], ["1", "0", "✗ want -1"], ["-2", "-3", "✓"], ["-1", "-2", "✓"]]
