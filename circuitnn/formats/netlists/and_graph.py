"""An and-inverter graph as a circuit: one perceptron a node, with inversions folded into its weights.

Literals are AIGER's: twice the variable, plus 1 if inverted. Variable 0 is the constant 0.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from circuitnn.logic.literals import is_constant, is_inverted, node_of
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.standard_gates import conjunction, standard_gate

_NODES = [conjunction((left, right)) for left in (False, True) for right in (False, True)]
_NEGATED_NODES = [node.negated() for node in _NODES]


class GraphPort(NamedTuple):
    """An input or an output."""

    name: str
    literal: int
    line: int = 0


class Latch(NamedTuple):
    state: GraphPort
    next: int
    initial: int | None


class WideGate(NamedTuple):
    perceptron: Perceptron
    # A literal for each weight.
    inputs: Sequence[int]


def and_graph_circuit(
    inputs: Sequence[GraphPort],
    outputs: Sequence[GraphPort],
    nodes: Sequence[tuple[int, int, int, int]],
    source: str | None,
    labels: Sequence[tuple[str, int]] = (),
    latches: Sequence[Latch] = (),
    wide_gates: Mapping[int, WideGate] = {},
) -> Circuit:
    """Nodes are (literal, left, right, line), in any order. Labels name inner literals.

    Ports that repeat a name get a suffix. A node among `wide_gates` is that gate, and its operands are 0.
    """
    builder = CircuitBuilder(source)
    sources = [*inputs, *(latch.state for latch in latches)]
    builder.reserve(port.name for port in [*sources, *outputs])
    signals: dict[int, str] = {}
    for port in in_time(inputs):
        signals[node_of(port.literal)] = (
            builder.fresh_name(port.name) if port.name in builder.lines else port.name
        )
        builder.add_input(signals[node_of(port.literal)], port.line)
    nexts = _add_latches(latches, outputs, signals, builder)
    outputs = _named_apart(outputs, signals, builder)
    _check_defined(sources, [*outputs, *nexts], nodes, source)

    # A node takes the name and the polarity of its first output or label, which then costs no gate.
    flipped: set[int] = set()
    ports = {*signals.values(), *(port.name for port in [*outputs, *nexts])}
    inner = {label: literal for label, literal in labels if label not in ports}
    builder.reserve(inner)
    for label, literal in [*[port[:2] for port in outputs], *inner.items(), *[port[:2] for port in nexts]]:
        if not is_constant(literal) and node_of(literal) not in signals:
            signals[node_of(literal)] = label
            if is_inverted(literal):
                flipped.add(node_of(literal))
    # The loops over nodes are most of the time of loading, so they spell `node_of` and `is_inverted` out.
    for literal, _, _, _ in in_time(nodes):
        if literal >> 1 not in signals:
            signals[literal >> 1] = builder.fresh_name(f"n{literal >> 1}")
    signals[0] = builder.fresh_name("zero")
    if any(left < 2 or right < 2 for _, left, right, _ in nodes):
        builder.add_wire(signals[0], 0)

    for literal, left, right, line in nodes:
        if literal >> 1 in wide_gates:
            perceptron, read = wide_gates[literal >> 1]
            perceptron = perceptron.with_inverted([is_inverted(x) != (node_of(x) in flipped) for x in read])
            perceptron = perceptron.negated() if literal >> 1 in flipped else perceptron
            builder.add_gate(signals[literal >> 1], [signals[node_of(x)] for x in read], perceptron, line)
            continue
        shape = 2 * (left & 1 ^ (left >> 1 in flipped)) + (right & 1 ^ (right >> 1 in flipped))
        perceptron = _NEGATED_NODES[shape] if literal >> 1 in flipped else _NODES[shape]
        builder.add_gate(signals[literal >> 1], (signals[left >> 1], signals[right >> 1]), perceptron, line)
    for output, _, line in outputs:
        builder.add_output(output, line)
    for output, literal, line in [*outputs, *nexts]:
        if is_constant(literal):
            builder.add_wire(output, literal, line)
        elif is_inverted(literal) ^ (node_of(literal) in flipped):
            builder.add_gate(output, [signals[node_of(literal)]], standard_gate("NOT", 1), line)
        elif output != signals[node_of(literal)]:
            builder.add_wire(output, signals[node_of(literal)], line)
    return builder.build()


def _add_latches(
    latches: Sequence[Latch], outputs: Sequence[GraphPort], signals: dict[int, str], builder: CircuitBuilder
) -> list[GraphPort]:
    """Adds their state to the signals, and gives their next values. A port's name wins over a latch's."""
    output_literals = {port.name: port.literal for port in outputs}
    nexts = []
    for (name, literal, line), next_literal, initial in in_time(latches):
        if name in builder.lines or output_literals.get(name, literal) != literal:
            name = builder.fresh_name(name)
        signals[node_of(literal)] = name
        nexts.append(GraphPort(builder.claim(f"next_{name}"), next_literal, line))
        builder.add_state(name, nexts[-1].name, initial, line)
    return nexts


def _named_apart(
    outputs: Sequence[GraphPort], inputs: dict[int, str], builder: CircuitBuilder
) -> list[GraphPort]:
    """An output keeps an input's name only if it is that input."""
    named: dict[str, GraphPort] = {}
    for port in outputs:
        is_that_input = not is_inverted(port.literal) and inputs.get(node_of(port.literal)) == port.name
        if port.name in named or (port.name in builder.lines and not is_that_input):
            port = port._replace(name=builder.claim(port.name))
        named[port.name] = port
    return list(named.values())


def _check_defined(
    inputs: Sequence[GraphPort],
    outputs: Sequence[GraphPort],
    nodes: Sequence[tuple[int, int, int, int]],
    source: str | None,
) -> None:
    defined = {0}
    for literal, line in in_time([*[port[1:] for port in inputs], *[node[::3] for node in nodes]]):
        if literal & 1 or literal >> 1 in defined:
            reason = "is odd" if literal & 1 else "is defined twice" if literal else "is the constant"
            hint = "Each input and AND defines an even literal of its own, from 2 up."
            raise CircuitError(f"literal {literal} {reason}", Place(source, line or None), hint)
        defined.add(literal >> 1)
    for _, left, right, line in [*nodes, *[(0, port.literal, 0, port.line) for port in outputs]]:
        if left >> 1 not in defined or right >> 1 not in defined:
            literal = right if left >> 1 in defined else left
            hint = "Define it as an input or an AND."
            raise CircuitError(f"literal {literal} is never defined", Place(source, line or None), hint)
