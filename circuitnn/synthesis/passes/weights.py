"""Gives every gate its least weights, and keeps it within the limits."""

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality, wire
from circuitnn.logic.literals import literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.threshold import lower_inequality
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.identification import least_weights
from circuitnn.synthesis.passes.restructuring import ands_only


def with_least_weights(netlist: Netlist, rules: Rules) -> Netlist:
    """A weight can pass its limit when two inputs turn out to be one signal. Such a gate becomes ANDs."""

    def add(copy: Netlist, gate: Inequality, name: str) -> int:
        gate = lighter(gate, rules)
        return copy.add(gate, name) if rules.admit(gate) else _add_as_ands(copy, gate)

    return netlist.rewritten(add).rebuilt()


def lighter(gate: Inequality, rules: Rules) -> Inequality:
    """With the least sum of weights, unless that would take one weight past its limit."""
    least = least_weights(gate)
    return least if rules.admit(least) or not rules.admit(gate) else gate


def _add_as_ands(netlist: Netlist, gate: Inequality) -> int:
    logic = Logic(len(gate.inputs))
    output = lower_inequality(logic, gate, dict(zip(gate.inputs, logic.inputs, strict=True)))
    logic, (output,) = ands_only(logic, [output])
    ands = [Inequality.at_least((1, 1), (a, b), 2) for _, a, b, _ in logic.nodes[logic.input_count + 1 :]]
    return netlist.add_all([*ands, wire(output)], [*map(literal_of, gate.inputs)])
