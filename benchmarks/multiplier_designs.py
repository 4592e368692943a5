"""Multipliers of the usual architectures: partial products, a tree that adds them, and a final adder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from circuitnn.formats.netlists.and_graph import GraphPort, and_graph_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, literal_of, negate, negate_if
from circuitnn.logic.rebuilding import as_and_graph
from circuitnn.model.circuit import Circuit
from circuitnn.model.ports import bit_names

# Literals, the least significant first. All rows of one multiplier are as long as its product.
Row = list[int]


def _row(bits: Sequence[int], shift: int, width: int, fill: int = FALSE) -> Row:
    return ([FALSE] * shift + list(bits) + [fill] * width)[:width]


def simple(logic: Logic, a: Row, b: Row, width: int, signed: bool) -> list[Row]:
    """One row for each bit of b. The signed form is Baugh and Wooley's."""
    top = len(a) - 1
    rows = [
        _row(
            [negate_if(logic.and_(x, y), signed and (i == top) != (j == top)) for j, x in enumerate(a)],
            i,
            width,
        )
        for i, y in enumerate(b)
    ]
    constant = [TRUE if column in (top + 1, 2 * top + 1) else FALSE for column in range(width)]
    return [*rows, constant] if signed else rows


def booth(logic: Logic, a: Row, b: Row, width: int, signed: bool) -> list[Row]:
    """Radix 4. Each row's sign bit is inverted, and one constant row makes up for that."""
    a, b = (_row(word, 1, len(word) + 4, word[-1] if signed else FALSE) for word in (a, b))
    rows, negations, constant = [], [FALSE] * 2 * width, 0
    for shift in range(0, len(b) - 3 - signed, 2):
        low, middle, negative = b[shift : shift + 3]
        once = logic.xor(low, middle)
        twice = logic.and_(negate(once), logic.xor(middle, negative))
        bits = [
            logic.xor(logic.or_(logic.and_(once, x), logic.and_(twice, below)), negative)
            for below, x in pairwise(a[:-1])
        ]
        rows.append(_row([*bits[:-1], negate(bits[-1])], shift, width))
        negations[shift] = negative
        constant -= 1 << shift + len(bits) - 1
    return [*rows, negations[:width], [constant >> column & 1 for column in range(width)]]


def _compressed(logic: Logic, rows: Sequence[Row]) -> list[Row]:
    sums, carries = zip(*map(logic.full_adder, *rows), strict=True)
    return [list(sums), [FALSE, *carries[:-1]]]


def array(logic: Logic, rows: list[Row]) -> list[Row]:
    while len(rows) > 2:
        rows[:3] = _compressed(logic, rows[:3])
    return rows


def wallace(logic: Logic, rows: list[Row]) -> list[Row]:
    while len(rows) > 2:
        rows = [*rows[3:], *_compressed(logic, rows[:3])]
    return rows


def shift_and_add(logic: Logic, rows: list[Row]) -> list[Row]:
    while len(rows) > 2:
        rows[:2] = [ripple(logic, *rows[:2])]
    return rows


def ripple(logic: Logic, x: Row, y: Row, carry: int = FALSE) -> Row:
    total = []
    for first, second in zip(x, y, strict=True):
        bit, carry = logic.full_adder(first, second, carry)
        total.append(bit)
    return total


def _prefix(logic: Logic, x: Row, y: Row, partner: Callable[[int, int], int]) -> Row:
    """`partner(column, span)` is the column whose group joins this one's, or is negative for none."""
    differs = [*map(logic.xor, x, y)]
    groups = [*zip(map(logic.and_, x, y), differs, strict=True)]
    for level in range(len(x).bit_length()):
        before = list(groups)
        for column, (generates, propagates) in enumerate(before):
            if (other := partner(column, 1 << level)) >= 0:
                carried, passed = (logic.and_(propagates, each) for each in before[other])
                groups[column] = logic.or_(generates, carried), passed
    return [*map(logic.xor, differs, [FALSE, *(generates for generates, _ in groups)])]


def kogge_stone(logic: Logic, x: Row, y: Row) -> Row:
    return _prefix(logic, x, y, lambda column, span: column - span)


def sklansky(logic: Logic, x: Row, y: Row) -> Row:
    return _prefix(logic, x, y, lambda column, span: column // span * span - 1 if column & span else -1)


def carry_select(logic: Logic, x: Row, y: Row) -> Row:
    total, carry = [], FALSE
    for start in range(0, len(x), 8):
        block = [[*word[start : start + 8], FALSE] for word in (x, y)]
        pairs = zip(ripple(logic, *block), ripple(logic, *block, TRUE), strict=True)
        *bits, carry = [logic.or_(logic.and_(negate(carry), no), logic.and_(carry, yes)) for no, yes in pairs]
        total += bits
    return total


def multiplier(
    bits: int,
    products: Callable[[Logic, Row, Row, int, bool], list[Row]] = simple,
    tree: Callable[[Logic, list[Row]], list[Row]] = array,
    adder: Callable[[Logic, Row, Row], Row] = ripple,
    *,
    signed: bool = False,
    width: int = 0,
    adds: bool = False,
    wrong_at: int | None = None,
) -> Circuit:
    """`p = a * b`, or `a * b + c`, in two-input ANDs. At `a == wrong_at`, one partial product is inverted."""
    width = width or 2 * bits
    names = [*bit_names("a", bits), *bit_names("b", bits), *(bit_names("c", width) if adds else ())]
    logic = Logic(len(names))
    inputs = list(logic.inputs)
    a, b, c = inputs[:bits], inputs[bits : 2 * bits], inputs[2 * bits :]
    rows = products(logic, a, b, width, signed) + [c] * adds
    if wrong_at is not None:
        is_there = logic.all_of(negate_if(bit, ~wrong_at >> index & 1) for index, bit in enumerate(a))
        rows[1][bits // 2] = logic.xor(rows[1][bits // 2], is_there)
    graph, outputs = as_and_graph(logic, adder(logic, *tree(logic, rows)))
    ands = [(literal_of(node), x, y, 0) for node, (kind, x, y, _) in enumerate(graph.nodes) if kind]
    ports = [*map(GraphPort, names, inputs)], [*map(GraphPort, bit_names("p", width), outputs)]
    return replace(and_graph_circuit(*ports, ands, None), name="multiplier")
