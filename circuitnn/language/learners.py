"""Gates that are still to be trained. They enter the circuit with all weights zero."""

from collections.abc import Sequence

from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.parser import parse_expression
from circuitnn.language.printing import backticked
from circuitnn.language.scope import Scope
from circuitnn.language.sizes import check_expression_sizes
from circuitnn.language.translation import GATE_FUNCTIONS, Translator, fitted
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit, Learner
from circuitnn.model.errors import NOWHERE, CircuitError, Place, counted
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.training import TrainedGate


def add_learners(
    builder: CircuitBuilder, definition: TrainedGate, names: Sequence[str], inputs: Sequence[Bit]
) -> list[Learner]:
    """One gate for each name. A trained output bus is a layer of that width."""
    signals = [bit.source for bit in inputs if isinstance(bit.source, str)]
    if len(signals) < len(inputs):
        raise _constant_input(NOWHERE)
    if not signals or len(set(signals)) < len(signals):
        raise CircuitError("a trained gate needs inputs, each listed once", hint="Write inputs: [a, b].")
    if definition.width not in (None, len(names)):
        raise CircuitError(
            f"'{definition.target}' has {counted(len(names), 'bit')}, but a width of {definition.width}",
            hint="Make the two agree.",
        )
    limits.check_connection_count(len(names) * len(signals))
    target = None if definition.function is None else _target_function(definition.function, signals)
    for name in names:
        builder.add_gate(name, signals, Perceptron((0,) * len(signals), 0), definition.line)
    return [Learner(name, definition, target) for name in names]


def check_learners(builder: CircuitBuilder, circuit: Circuit, learners: Sequence[Learner]) -> None:
    """A wire may turn out to be a constant only once the circuit is built."""
    fanins = {gate.name: len(gate.inputs) for gate in circuit.gates} if learners else {}
    for learner in learners:
        if fanins[learner.gate] != len(builder.gates[learner.gate].inputs):
            raise _constant_input(circuit.place(learner.gate))


def _target_function(text: str, signals: Sequence[str]) -> Circuit:
    if text.upper() in GATE_FUNCTIONS:
        text = f"{text}({', '.join(map(backticked, signals))})"
    expression = parse_expression(text)
    check_expression_sizes(Ports(signals), [expression])
    builder, scope = CircuitBuilder(), Scope("'train' is a function of the gate's own inputs.")
    scope.declare(signals)
    for signal in signals:
        builder.add_input(signal)
    builder.add_output(output := builder.fresh_name("train"))
    drafts = Drafts(builder, "train", 0)
    drafts.name(output, *fitted(drafts, Translator(scope, drafts).value(expression.root), "train", 1))
    drafts.commit()
    return builder.build()


def _constant_input(place: Place) -> CircuitError:
    return CircuitError("a trained gate reads a constant", place, "Drop that input: the bias does its job.")
