"""A gate that gives both a `type` and its weights: the two must agree on every row."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, product

from circuitnn.language.translation import GATE_FUNCTIONS
from circuitnn.model.errors import CircuitError
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import describe_values
from circuitnn.model.standard_gates import ASYMMETRIC_GATES, STANDARD_GATES, standard_gate

_PARITIES = ("XNOR", "XOR")


def check_type(name: str, kind: str, perceptron: Perceptron, inputs: Sequence[str], offset_key: str) -> None:
    kind = kind.upper() if kind.upper() in GATE_FUNCTIONS else kind
    if kind not in GATE_FUNCTIONS:
        hint = f"Write type: perceptron, or one of {', '.join(STANDARD_GATES)}."
        raise CircuitError(
            f"gate '{name}' has weights, but its type '{kind[:40]}' is no perceptron", hint=hint
        )
    row = _wrong_row(kind, perceptron)
    if row is None:
        return
    is_named = len(set(inputs)) == len(row)
    values = (
        describe_values(dict(zip(inputs, row, strict=True))) if is_named else " ".join(map(str, row[:64]))
    )
    fires, total = (
        perceptron.fires(row),
        Fraction(perceptron.scaled_sum(row) - perceptron.bias, perceptron.scale),
    )
    cause = f"the weights of '{name}' are not {kind}: at {values} they give {int(fires)}"
    hint = f"There w·x is {format_number(total)}. Change the numbers, or write type: perceptron."
    if kind in _PARITIES and len(row) > 1:
        hint = f"No one perceptron is {kind}. Leave out the weights, and the type builds it from several."
    elif offset_key != "at_least" and _wrong_row(kind, firing_on_ties(perceptron)) is None:
        threshold = format_number(-perceptron.written_bias)
        cause += f", since w·x is exactly {threshold}, and a tie gives 0"
        hint = f"To fire on a tie, write 'at_least: {threshold}' in place of '{offset_key}'."
    raise CircuitError(cause, hint=hint)


def firing_on_ties(perceptron: Perceptron) -> Perceptron:
    """The same weights, with the bias raised by half of the least step that a sum can take."""
    bias = perceptron.written_bias + Fraction(1, 2 * perceptron.scale)
    return Perceptron.from_numbers(perceptron.written_weights, bias)


def _wrong_row(kind: str, perceptron: Perceptron) -> Sequence[int] | None:
    fanin = len(perceptron.weights)
    if kind in ASYMMETRIC_GATES:
        standard, rows = standard_gate(kind, fanin), product((0, 1), repeat=fanin)
        return next((row for row in rows if standard.fires(row) != perceptron.fires(row)), None)
    # The other types depend only on how many inputs are 1, so the least and the greatest sum decide.
    ascending = sorted(range(fanin), key=perceptron.weights.__getitem__)
    for order in (ascending, ascending[::-1]):
        sums = accumulate((perceptron.weights[index] for index in order), initial=perceptron.bias)
        for count, (total, expected) in enumerate(zip(sums, _outputs_by_count(kind, fanin), strict=True)):
            if (total > 0) != expected:
                ones = set(order[:count])
                return [int(index in ones) for index in range(fanin)]
    return None


def _outputs_by_count(kind: str, fanin: int) -> Iterator[bool]:
    if kind in _PARITIES:
        return (count % 2 == _PARITIES.index(kind) for count in range(fanin + 1))
    weights, bias, _ = standard_gate(kind, fanin)
    return (count * weights[0] + bias > 0 for count in range(fanin + 1))
