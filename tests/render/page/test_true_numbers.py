"""Every number on the page is true, and agrees with the others, where that is easiest to get wrong."""

import pytest
from browsers import PROGRAMS
from selenium.webdriver import Keys

import circuitnn

pytestmark = pytest.mark.slow
in_each_browser = pytest.mark.parametrize("browser_name", PROGRAMS)

FIRST_WEIGHT = "#sliders [type=text]"
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def number(text):
    return float(text.replace("−", "-").lstrip("≈").partition("≠")[0])


def diagram_numbers(page, name):
    return [*map(number, page["gates"][name]["weights"]), number(page["gates"][name]["bias"])]


def test_sigmoids_that_miss_xor_are_marked_wrong_until_they_are_steep(visit):
    visitor = visit("xor")
    visitor.switch_to("sigmoid")
    page = visitor.read()
    assert [row[2:] for row in page["rows"]] == [["0.46", "✓"], *[["0.46≠1", "✗"]] * 2, ["0.46", "✓"]]
    assert page["status"] == "failed"
    assert [point["isWrong"] for point in page["inputPlane"]] == [False, True, True, False]
    visitor.find("#gain").send_keys(Keys.END)
    page = visitor.read()
    assert ([row[2] for row in page["rows"]], page["status"]) == (["0.00", "1.00", "1.00", "0.00"], "passed")


def test_the_sigmoid_network_has_one_set_of_weights(visit):
    visitor = visit("xor")
    visitor.switch_to("sigmoid")
    visitor.switch_to("network")
    page = visitor.read()
    assert diagram_numbers(page, "s1") == [*map(number, page["fields"])] == [-14, -14, 21]
    assert page["gates"]["s1"]["sum"] == "21.00"
    assert "= 21.00" in page["sum"]


@in_each_browser
def test_back_a_reload_and_a_link_keep_the_edits(visit):
    visitor = visit("xor")
    browser = visitor.browser
    visitor.click("[aria-label^='gate s2'] .name")
    visitor.click("#inputs button")
    visitor.type(FIRST_WEIGHT, "0.25")
    edited = visitor.read()
    assert (edited["chosen"], edited["status"]) == ("s2", "failed")
    assert diagram_numbers(edited, "s2") == [*map(number, edited["fields"])] == [0.25, 0.5, -0.3]
    visitor.until(lambda: browser.current_url.endswith("&w.s2=0.25,0.5,-0.3"))
    link = browser.current_url
    browser.get("about:blank")
    browser.back()
    assert visitor.read() == edited
    browser.refresh()
    assert visitor.read() == edited
    browser.get("about:blank")
    browser.get(link)
    assert visitor.read() == edited


@in_each_browser
def test_a_comma_is_a_decimal_point_and_other_text_changes_nothing(visit):
    visitor = visit("xor")
    visitor.type(FIRST_WEIGHT, "0,6")
    assert diagram_numbers(visitor.read(), "s1")[0] == 0.6
    for text in ("1,000", "7x", "1e999", "1/0"):
        visitor.press(Keys.ENTER)
        visitor.type(FIRST_WEIGHT, text)
        assert visitor.find(FIRST_WEIGHT).get_dom_attribute("aria-invalid") == "true"
        assert diagram_numbers(visitor.read(), "s1")[0] == 0.6
    visitor.press(Keys.TAB)
    assert visitor.read()["fields"][0] == "0.6"


@in_each_browser
def test_typing_pauses_play(visit):
    visitor = visit("trained/xor")
    visitor.click("#play")
    visitor.until(lambda: visitor.text("#epoch") != "0")
    visitor.type(FIRST_WEIGHT, "-2")
    page = visitor.read()
    assert (visitor.text("#play"), page["fields"][0], diagram_numbers(page, "h[0]")[0]) == ("Play", "-2", -2)
    visitor.run("return new Promise(done => setTimeout(done, 300))")
    assert visitor.read() == page


@in_each_browser
def test_a_drag_across_rows_is_no_click(visit):
    visitor = visit("xor")
    visitor.drag("#rows tr:nth-child(2)", (0, 20), (0, 25))
    assert visitor.read()["inputs"] == ["0", "0"]


@pytest.mark.parametrize("name", ["xor", "half_adder"])
def test_a_network_file_shows_its_own_weights_and_outputs(visit, circuits, tmp_path, name):
    network = circuitnn.train(circuits / f"trained/{name}.yaml").network
    circuitnn.save(network, tmp_path / "trained.onnx")
    visitor = visit(tmp_path / "trained.onnx")
    page, last = visitor.read(), network.layers[-1]
    assert visitor.find("[value=sigmoid]").is_selected()
    assert [row[2:] for row in page["rows"]] == [[f"{y:.2f}" for y in row] for row in network(CORNERS)]
    stored = [*last.weights[[0]].data, last.bias[0]]
    assert diagram_numbers(page, last.labels[0]) == pytest.approx(stored, rel=0.01)
    visitor.switch_to("step")
    page = visitor.read()
    assert [row[2] for row in page["rows"]] == list("0110")
    assert max(abs(each) for gate in page["gates"] for each in diagram_numbers(page, gate)) < 10


def test_sigmoids_show_what_was_trained_through_a_fixed_gate(visit, circuits):
    result = circuitnn.train(circuits / "trained/half_adder.yaml")
    visitor = visit(result)
    visitor.switch_to("sigmoid")
    shown = [number(cell) for row in visitor.rows() for cell in row[2:4]]
    assert shown == pytest.approx(result.network(CORNERS).ravel(), abs=0.006)
    assert [round(value, 1) for value in shown[::2]] == [0, 1, 1, 0]


def test_an_epoch_shows_what_stopping_there_gives(visit, circuits):
    path = circuits / "trained/basic_gates.yaml"
    result = circuitnn.train(path)
    frame, epoch = min(enumerate(each.epoch for each in result.history), key=lambda pair: abs(pair[1] - 32))
    visitor = visit(result)
    visitor.seek(frame)
    page = visitor.read()
    assert page["epoch"] == str(epoch)
    for task in circuitnn.train(path, epochs=epoch).tasks:
        [(name, (weights, bias))] = task.history[-1].neurons.items()
        assert diagram_numbers(page, name) == pytest.approx([*weights, bias], rel=0.01)


@pytest.mark.parametrize(("cone", "wrong", "accuracy"), [((), 4, "0%"), ("a_and_b", 1, "75%")])
def test_accuracy_is_the_share_of_rows_that_are_wholly_right(visit, cone, wrong, accuracy):
    visitor = visit("trained/basic_gates", cone=cone)
    visitor.seek(0)
    page = visitor.read()
    assert page["accuracy"] == accuracy
    assert f"on {wrong} of 4 rows" in page["message"]


def test_rows_that_ask_for_nothing_are_not_counted_as_right(visit):
    gates = {"y": {"inputs": ["a", "b"], "train": True}}
    data = {"inputs": ["a", "b"], "outputs": ["y"], "gates": gates, "spec": {"y": "b"}, "assume": "a"}
    visitor = visit(circuitnn.train(data))
    visitor.type_numbers(0, 0, 1)
    page = visitor.read()
    assert (page["accuracy"], page["message"]) == ("50%", "Differs from the spec on 1 of 2 checked rows.")


def test_reset_keeps_the_epoch(visit):
    visitor = visit("trained/xor")
    visitor.seek(60)
    before = visitor.read()
    visitor.type_numbers(3, 3, 3)
    assert visitor.text("#loss") == "–"
    visitor.click("#reset")
    assert visitor.read() == before
