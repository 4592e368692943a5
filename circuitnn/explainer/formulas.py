"""Gates and truth tables spelt in the expression language.

A template is an expression in which `{0}`, `{1}`, ... stand for the operands.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import xor

from circuitnn.explainer.naming import builtin_kind
from circuitnn.language.printing import QUOTED_NAME, quote_name, weighted_sum
from circuitnn.logic.inequality import Inequality, with_term_weights
from circuitnn.logic.isop import sum_of_products
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import fired, restricted
from circuitnn.logic.truth_tables import all_ones, input_tables, support
from circuitnn.model.ports import Ports
from circuitnn.synthesis.identification import identify

# Past these, a sum of products is no easier to read than an inequality, or than no name at all.
_GATE_INPUTS = 5
_TABLE_LITERALS = 12
_NAMED_INPUTS = 10
# A longer expression keeps its name, and a line of its own.
_LONGEST_INLINED = 60
_TOKEN = re.compile(rf"{QUOTED_NAME}|\[\d+\]|\w+")


def format_gate(gate: Inequality, operands: Sequence[str]) -> str:
    """`operands` holds the text of every node."""
    return gate_template(gate.term_weights, gate.threshold).format(
        *[operands[source] for source in sorted(gate.inputs)]
    )


def format_table(table: int, inputs: Sequence[str]) -> str | None:
    """A function of the inputs, if it has a short name: one gate, a parity or a few products."""
    used = sorted(support(table, len(inputs)))
    if len(used) > _NAMED_INPUTS:
        return None
    template = _table_template(restricted(table, len(inputs), used), len(used))
    return template and template.format(*[inputs[index] for index in used])


def formulas(netlist: Netlist, cone: Sequence[int], outputs: Ports) -> dict[str, str]:
    """The outputs as expressions, each after any shared or long parts that it names. `cone` is theirs."""
    names = netlist.unique_names(outputs)
    operands = [quote_name(name) for name in names]
    uses = Counter(source for signal in cone for source in netlist.gates[signal].inputs)
    drivers, lines = set(netlist.drivers), {}
    for signal in cone:
        gate = netlist.gates[signal]
        template = gate_template(gate.term_weights, gate.threshold)
        text = template.format(*[operands[source] for source in sorted(gate.inputs)])
        is_cheap = uses[signal] == 1 or len(gate.inputs) < 2
        is_short = len(text) <= _LONGEST_INLINED
        if is_cheap and is_short and signal not in drivers and ">=" not in template:
            operands[signal] = text
        else:
            lines[names[signal]] = text
    for output, driver in zip(outputs.names, netlist.drivers, strict=True):
        if names[driver] != output:
            lines[output] = operands[driver]
    numbers = {name for name in (*names[1 : netlist.input_count + 1], *lines) if name.isdigit()}

    def unambiguous(token: re.Match[str]) -> str:
        return hex(int(token[0])) if token[0] in numbers else token[0]

    # Beside a signal named 1, the number must be written 0x1.
    return {name: _TOKEN.sub(unambiguous, text) for name, text in lines.items()} if numbers else lines


@lru_cache(maxsize=4096)
def gate_template(weights: tuple[int, ...], above_lowest: int) -> str:
    """A built-in gate, a few products or an inequality. Each operand appears once, so it can be inlined.

    The arguments are a gate's `term_weights` and `threshold`. The operands are its inputs in ascending order.
    """
    threshold = above_lowest + sum(weight for weight in weights if weight < 0)
    if not weights:
        return str(1 - threshold)
    width = len(weights)
    if kind := builtin_kind(with_term_weights(weights, above_lowest)):
        return _call(kind, [weight < 0 for weight in weights])
    if width <= _GATE_INPUTS:
        table = fired(weights, threshold, input_tables(width), 1 << width)
        if products := _products(table, width, most_literals=width):
            return products
    terms = sorted(((f"{{{at}}}", weight) for at, weight in enumerate(weights)), key=lambda term: term[1] < 0)
    return f"{weighted_sum(terms)} >= {threshold}"


def _call(kind: str, inverted: Sequence[bool]) -> str:
    if kind in ("INH", "IMPLY"):
        # INH inverts its second operand, and IMPLY its first.
        return kind + ("({0}, {1})" if inverted[1] == (kind == "INH") else "({1}, {0})")
    if kind == "BUF":
        return "{0}"
    absorbs = kind in ("NOT", "NAND", "NOR")
    return f"{kind}({', '.join(_literal(at, flip and not absorbs) for at, flip in enumerate(inverted))})"


def _literal(position: int, inverted: bool) -> str:
    return f"NOT({{{position}}})" if inverted else f"{{{position}}}"


def _products(table: int, width: int, most_literals: int) -> str | None:
    cubes = sum_of_products(table, width)
    if sum(map(len, cubes)) > most_literals:
        return None
    terms = [_joined("AND", [_literal(at, not value) for at, value in cube]) for cube in cubes]
    return _joined("OR", terms)


def _joined(kind: str, operands: Sequence[str]) -> str:
    return operands[0] if len(operands) == 1 else f"{kind}({', '.join(operands)})"


@lru_cache(maxsize=4096)
def _table_template(table: int, width: int) -> str | None:
    """For a function that depends on all its inputs."""
    if not width:
        return str(table)
    parity = reduce(xor, input_tables(width))
    if width > 1 and table in (parity, parity ^ all_ones(width)):
        return _call("XOR" if table == parity else "XNOR", [False] * width)
    if gate := identify(table, width):
        return gate_template(gate.term_weights, gate.threshold)
    return _products(table, width, _TABLE_LITERALS)
