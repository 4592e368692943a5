"""What `explain` finds: each neuron's function, and the whole as formulas and as a circuit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from circuitnn.explainer.formulas import format_gate, format_table, formulas, gate_template
from circuitnn.explainer.naming import builtin_kind, gate_name, with_small_weights
from circuitnn.explainer.simplification import simplify
from circuitnn.language.printing import quote_name
from circuitnn.logic.inequality import with_term_weights
from circuitnn.logic.literals import is_inverted
from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.synthesis.separability import Inseparable

# Naming a function of the inputs can take a linear program, so larger netlists go without.
_MOST_OVERALL = 500


class NeuronReport(NamedTuple):
    name: str
    # Such as `NAND`, `MAJ`, `at least 2 of 5` or `threshold`. None if no gate over its inputs is known.
    function: str | None
    # When it is on, in terms of what it reads; and in terms of the inputs, if that is short.
    formula: str | None
    overall: str | None
    # `constant`, `dead` or `duplicate`, and for the last, of which signal.
    mark: str | None = None
    duplicate_of: str | None = None
    # Why it does not act as a gate.
    not_a_gate: str | None = None
    # k, if its function is "at least k of n" and no built-in gate.
    at_least: int | None = None
    # Where there is a summary by layer: which one it is in, counted from 1; how near its sum can come to its
    # threshold; and its largest weights in the circuit, by input.
    layer: int | None = None
    margin: float | None = None
    strongest: Mapping[str, int] | None = None


class LayerReport(NamedTuple):
    layer: int
    gates: int
    max_fanin: int
    max_weight: int
    # The neurons with each mark.
    constant: tuple[str, ...]
    duplicate: tuple[str, ...]
    dead: tuple[str, ...]
    least_margin: float | None
    median_margin: float | None


@dataclass(frozen=True, repr=False)
class Explanation:
    """`formulas` would serve as the `gates` of a circuit file. They and `circuit` are the same function."""

    circuit: Circuit
    formulas: Mapping[str, str]
    neurons: tuple[NeuronReport, ...]
    # For a network: how it was read, and the outputs that come from its truth table, not its neurons.
    reading: str | None = None
    from_table: tuple[str, ...] = ()
    # The neurons that float rounding could move across their thresholds.
    fragile: tuple[str, ...] = field(default=(), kw_only=True)
    # For a table: each output's smallest weights, or the proof that it has none.
    separability: Mapping[str, Perceptron | Inseparable] = field(default_factory=dict)
    # For a table: the rows that it does not give, in words. On those the formulas are only a guess.
    left_out: str = ""
    # Only for many wide neurons in a few layers, whose formulas nobody could read.
    layers: tuple[LayerReport, ...] = ()

    def __str__(self) -> str:
        return "\n".join(f"{quote_name(name)} = {text}" for name, text in self.formulas.items())

    __repr__ = __str__


class Subject(NamedTuple):
    """A neuron to report on. One that has no signal in the netlist may still have a truth table."""

    label: str
    signal: int | None
    table: int | None = None
    not_a_gate: str | None = None


@lru_cache(maxsize=4096)
def _described(term_weights: tuple[int, ...], threshold: int) -> tuple[str, str, int | None]:
    """A report's `function`, the template of its `formula`, and its `at_least`."""
    gate = with_term_weights(term_weights, threshold)
    least = threshold if set(gate.weights) == {1} and not builtin_kind(gate) else None
    return gate_name(gate, "at least "), gate_template(term_weights, threshold), least


def explain_netlist(
    netlist: Netlist,
    outputs: Ports,
    name: str,
    subjects: Iterable[Subject] | None = None,
    from_table: Iterable[str] = (),
) -> Explanation:
    """The subjects are by default all the gates."""
    simple = simplify(netlist)
    names, from_table = netlist.unique_names(outputs), tuple(from_table)
    operands = [quote_name(each) for each in names]
    inputs, drivers = operands[1 : netlist.input_count + 1], set(netlist.drivers)
    cone = simple.netlist.cone()
    alive = drivers.union(cone)
    listed = [Subject(names[signal], signal) for signal in netlist.gates] if subjects is None else [*subjects]

    def overall(table: int | None) -> str | None:
        return None if table is None or len(listed) > _MOST_OVERALL else format_table(table, inputs)

    def neuron(subject: Subject) -> NeuronReport:
        if subject.signal is None:
            return NeuronReport(
                subject.label, None, None, overall(subject.table), not_a_gate=subject.not_a_gate
            )
        gate, mark, twin = with_small_weights(netlist.gates[subject.signal]), None, None
        # Passing on an input, or passing a signal on to an output, is only wiring.
        is_wire = len(gate.inputs) == 1 and (subject.signal in drivers or gate.inputs[0] <= len(inputs))
        is_not = len(gate.inputs) == 1 and is_inverted(gate.literals[0])
        if subject.signal in simple.constants:
            mark = "constant"
        elif subject.signal in simple.originals and (is_not or not is_wire):
            mark, twin = "duplicate", names[simple.originals[subject.signal]]
        elif subjects is not None and is_not and not is_wire:
            # A fitted gate is a NOT only if its neuron is the negation of an earlier one.
            mark, twin = "duplicate", format_gate(gate, operands)
        elif subject.signal not in alive and subject.signal not in simple.originals and not from_table:
            mark = "dead"
        function, template, least = _described(gate.term_weights, gate.threshold)
        whole = overall(simple.tables[subject.signal] if simple.tables else None)
        formula = template.format(*[operands[source] for source in sorted(gate.inputs)])
        name = names[subject.signal]
        return NeuronReport(name, function, formula, whole, mark, twin, subject.not_a_gate, least)

    simple.netlist.names = names
    return Explanation(
        simple.netlist.circuit(outputs, name),
        formulas(simple.netlist, cone, outputs),
        tuple(map(neuron, listed)),
        from_table=from_table,
    )
