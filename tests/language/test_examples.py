"""The examples that are stated by assertions or have state: each is proved, and its checks can fail."""

import pytest

import circuitnn

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("name", ["sorter", "counter", "shift_register"])
def test_other_sizes_are_proved(circuits, name, n):
    assert circuitnn.verify(circuits / f"{name}.yaml", parameters={"n": n}).status == "proved"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("sorter", "min(row", "max(row"),
        ("sorter", "row[n - 1][i]", "row[n - 1][n - 1 - i]"),
        ("counter", "& count[i - 1]", "& count[0]"),
        ("serial_adder", "carry: cout", "carry: cout & a"),
        ("shift_register", "q[i]: q[i - 1]", "q[i]: q[0]"),
        ("lfsr", "q[4], q[3]", "q[4]"),
        ("sequence_detector", "1, 1, 3, 1", "1, 1, 3, 0"),
        ("traffic_light", "main_green: side_yellow", "main_green: leave_side"),
    ],
)
def test_a_fault_is_found(circuits, name, right, wrong):
    text = (circuits / f"{name}.yaml").read_text("utf-8")
    assert right in text
    assert circuitnn.verify(circuitnn.loads(text.replace(right, wrong))).status == "failed"
