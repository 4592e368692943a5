"""AIGER's bad states and constraints, as assertions and from them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count, islice
from typing import NamedTuple

from circuitnn.formats.netlists.and_graph import GraphPort, Latch
from circuitnn.language.parser import parse_expression
from circuitnn.language.printing import quote_name
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, literal_of, negate
from circuitnn.logic.lowering import lower, lower_into
from circuitnn.logic.rebuilding import as_and_graph
from circuitnn.model.circuit import Circuit, Probes, Spec
from circuitnn.model.errors import Place, counted
from circuitnn.model.ports import Ports


class CheckedGraph(NamedTuple):
    """An and-inverter graph. Its inputs are the circuit's inputs, its state, and the state of its checks."""

    logic: Logic
    outputs: list[int]
    next: list[int]
    initial: list[int | None]
    bad_states: list[int]
    constraints: list[int]


def under_constraints(
    bad_states: Sequence[GraphPort],
    constraints: Sequence[GraphPort],
    nodes: list[tuple[int, int, int, int]],
    latches: list[Latch],
    last_variable: int,
) -> list[GraphPort]:
    """Bad states that count only while every constraint has held. This adds to the nodes and the latches.

    `assume` cannot stand for a constraint, since that may read state.
    """
    fresh = map(literal_of, count(last_variable + 1))

    def both(left: int, right: int, line: int) -> int:
        nodes.append((next(fresh), left, right, line))
        return nodes[-1][0]

    broken = next(fresh) if latches else FALSE
    have_held = negate(broken)
    for _, literal, line in constraints:
        have_held = both(have_held, literal, line)
    if latches:
        latches.append(
            Latch(GraphPort("constraint_broken", broken, constraints[0].line), negate(have_held), 0)
        )
    return [GraphPort(name, both(literal, have_held, line), line) for name, literal, line in bad_states]


def with_assertions(
    circuit: Circuit, bad_states: Sequence[GraphPort], constraints: int, is_key: bool
) -> Circuit:
    """Assert that the last outputs, which are the bad states, are 0. A key stands for its gates alone.

    They stay outputs only if the circuit has no others, or no state.
    """
    first = circuit.outputs.width - len(bad_states)
    names, drivers = circuit.outputs.names, circuit.drivers
    if first and circuit.is_clocked:
        probes = Probes(Ports(names[first:]), drivers[first:])
        circuit = replace(circuit, outputs=Ports(names[:first]), drivers=drivers[:first], probes=probes)
    if is_key:
        return replace(circuit, probes=Probes())
    assertions = tuple(
        parse_expression(f"not {quote_name(name)}", Place(circuit.source, bad.line))
        for name, bad in zip(names[first:], bad_states, strict=True)
    )
    note = f"a bad state counts only in a run that keeps to the file's {counted(constraints, 'constraint')}"
    spec = Spec(circuit.inputs, circuit.outputs, source=circuit.source, assertions=assertions)
    return replace(circuit, spec=spec, notes=(note,) if constraints else ())


def checked_graph(circuit: Circuit) -> CheckedGraph:
    """Only a clocked circuit gives its assertions. Without latches, bad states would be read as outputs."""
    if circuit.is_clocked and circuit.spec:
        from circuitnn.language.checks.lets import spec_that_applies

        if (spec := spec_that_applies(circuit)) and spec.assertions:
            return _with_checks(circuit, spec)
    logic, literals = as_and_graph(*lower(circuit.core))
    width = circuit.outputs.width
    return CheckedGraph(logic, literals[:width], literals[width:], [*circuit.initial], [], [])


def _with_checks(circuit: Circuit, spec: Spec) -> CheckedGraph:
    from circuitnn.prove.pairing import pair_with_spec
    from circuitnn.prove.sequential.machine import Product

    asserted = replace(spec, table=None, expressions={}, reference=None)
    product = Product(circuit, asserted, pair_with_spec(circuit, spec, "name"))
    logic, nexts, initial, assumed = product.machine
    outputs = lower_into(logic, circuit.core, logic.inputs[: circuit.core.inputs.width])
    groups = outputs[: circuit.outputs.width], nexts, product.bad, [assumed] if spec.assume else []
    logic, literals = as_and_graph(logic, [*chain(*groups)])
    remaining = iter(literals)
    outputs, nexts, bad_states, constraints = (list(islice(remaining, len(group))) for group in groups)
    return CheckedGraph(logic, outputs, nexts, list(initial), bad_states, constraints)
