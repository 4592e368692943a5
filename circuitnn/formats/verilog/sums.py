"""A wide perceptron written as a sum and a comparison, which FPGA tools map to their own adders."""

from collections.abc import Iterator, Mapping
from itertools import batched

from circuitnn.model.perceptron import Gate

# A gate with at most this many inputs is spelt in bit operators.
WIDEST_PLAIN_GATE = 10
# Each line is in parentheses, since tools limit how deeply a chain of operators nests.
_TERMS_A_LINE = 8


def sum_lines(gate: Gate, spellings: Mapping[str, str]) -> Iterator[str]:
    """A negative weight becomes a positive one on the inverted input, so the sum is unsigned."""
    weights, threshold = gate.perceptron.integer_form()
    total = sum(map(abs, weights))
    threshold = min(max(0, threshold - sum(weight for weight in weights if weight < 0)), total + 1)
    target = f"  assign {spellings[gate.name]} ="
    if not 0 < threshold <= total:
        yield f"{target} 1'b{int(not threshold)};"
        return
    size = f"{total.bit_length()}'d"
    bits = [
        ("!" * (w < 0) + spellings[name], abs(w)) for w, name in zip(weights, gate.inputs, strict=True) if w
    ]
    terms = (bit if weight == 1 else f"({bit} ? {size}{weight} : {size}0)" for bit, weight in bits)
    for at, line in enumerate(batched(terms, _TERMS_A_LINE, strict=False)):
        yield f"{'    +' if at else target} ({' + '.join(line)})"
    yield f"    >= {size}{threshold};"
