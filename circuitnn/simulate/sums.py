"""Wide gates kept whole. Spelt out in full adders, a dense network would take longer to set up than to run.

The lowering still decides what each perceptron means. Only the last step, adding up an `Inequality`, is
left to the back end.
"""

from collections.abc import Callable
from functools import lru_cache

from circuitnn.logic.covers import as_cube
from circuitnn.logic.graph import LEAF, Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import TRUE, literal_of, negate
from circuitnn.model.adders import set_bits
from circuitnn.model.circuit import Circuit

# Literals to add, those in column i being worth 2^i. The value of a sum is its bit in the last column.
type Sum = list[list[int]]

# A circuit with fewer full adders than this is quick to lower completely, and then runs faster.
_FEW_ADDERS = 20_000
# Sums keep a circuit on the tape, which slows its other gates. So it needs this many adders for each gate.
_ADDERS_A_GATE = 8


class SummingLogic(Logic):
    """Logic for an engine only: a wide gate is a leaf, whose value `sums` gives."""

    def __init__(self, input_count: int) -> None:
        super().__init__(input_count)
        self.sums: dict[int, Sum] = {}

    def wide_gate(self, gate: Inequality, expand: Callable[[], int]) -> int:
        return super().wide_gate(gate, lambda: self._new_sum(gate))

    def _new_sum(self, gate: Inequality) -> int:
        self.sums[len(self.nodes)] = _as_sum(gate)
        self.nodes.append((LEAF, 0, 0, 0))
        return literal_of(len(self.nodes) - 1)


def logic_for(circuit: Circuit) -> Logic:
    """An empty graph to lower this circuit into for simulation."""
    wide = (gate.perceptron for gate in circuit.gates if len(gate.inputs) > _ADDERS_A_GATE)
    adders = sum(sum(map(int.bit_count, gate.weights)) for gate in wide if not as_cube(gate))
    mostly_adders = adders > max(_FEW_ADDERS, _ADDERS_A_GATE * len(circuit.gates))
    return (SummingLogic if mostly_adders else Logic)(circuit.inputs.width)


def _as_sum(gate: Inequality) -> Sum:
    """With weights that total less than 2^top, bit `top` of `total + 2^top - threshold` is the answer."""
    top = sum(gate.weights).bit_length()
    columns: Sum = [[] for _ in range(top + 1)]
    constant = (1 << top) - gate.threshold
    for weight, literal in zip(gate.weights, gate.literals, strict=True):
        added, subtracted, borrowed = _signed_digits(weight)
        for column in added:
            columns[column].append(literal)
        # -x is (NOT x) - 1.
        for column in subtracted:
            columns[column].append(negate(literal))
        constant -= borrowed
    for column in set_bits(constant % (2 << top)):
        columns[column].append(TRUE)
    return columns


@lru_cache(maxsize=1024)
def _signed_digits(weight: int) -> tuple[list[int], list[int], int]:
    """The columns to add and to subtract, as few as can be (7 is 8 - 1), and the total subtracted."""
    half = weight >> 1
    changes = weight + half ^ half
    return set_bits(weight + half & changes), set_bits(half & changes), half & changes
