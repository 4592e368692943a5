import pytest

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.errors import CircuitError
from circuitnn.model.evaluator import output_rows
from circuitnn.model.standard_gates import standard_gate


def sticky(next_signal="seen_now"):
    """`seen` is 1 once `a` has been 1 in an earlier cycle."""
    builder = CircuitBuilder("sticky")
    builder.add_input("a")
    builder.add_output("seen")
    builder.add_state("seen", next_signal, line=3)
    builder.add_gate("seen_now", ["a", "seen"], standard_gate("OR", 2))
    return builder


def test_outputs_follow_from_the_state_before_it_changes():
    assert output_rows(sticky().build(), [[0], [1], [0], [0]]) == [[0], [0], [1], [1]]
    assert output_rows(sticky().build(), [[0]], start=[1]) == [[1]]


def test_the_core_is_one_cycle():
    circuit = sticky().build()
    assert circuit.core(a=1, seen=0) == {"seen": 0, "next_seen": 1}
    assert circuit.with_core(circuit.core) == circuit
    assert circuit.critical_path[-1] == "seen_now"


def test_the_core_keeps_clear_of_the_circuits_own_names():
    builder = sticky()
    builder.add_gate("next_seen", ["a"], standard_gate("NOT", 1))
    builder.add_output("next_seen")
    assert list(builder.build().core(a=1, seen=0).values()) == [0, 0, 1]


def test_the_next_value_may_be_a_constant_that_is_also_an_output():
    builder = sticky("one")
    builder.add_wire("one", 1)
    builder.add_output("one")
    circuit = builder.build()
    assert output_rows(circuit, [[0], [0]]) == [[0, 1], [1, 1]]
    assert [gate.name for gate in circuit.gates] == ["seen_now", "one"]


def test_an_unknown_next_value_is_named():
    with pytest.raises(CircuitError, match=r"sticky:3.*unknown signal 'seen_nwo'"):
        sticky("seen_nwo").build()


def test_one_call_is_refused():
    with pytest.raises(CircuitError, match="state"):
        sticky().build()(a=1)
