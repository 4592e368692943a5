"""Gathers gates into blocks that open, so that no level of the page's diagram holds many things."""

import math
from collections.abc import Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from circuitnn.model.ports import bus_of

# Up to this many gates stand alone, unless they are in a sub-circuit.
_FEW_GATES = 6
# Past these, neighbours share a block. A block draws more wires than a gate does.
_MOST_ITEMS, _MOST_BLOCKS = 12, 8
_MOST_RUNS = 6


class Block(NamedTuple):
    """`gates` are node indices. Names inside lose the `prefix`. `copy_of` names a sub-circuit."""

    label: str
    gates: list[int]
    prefix: str = ""
    copy_of: str = ""


type Item = int | Block


def gates_of(item: Item) -> list[int]:
    return item.gates if isinstance(item, Block) else [item]


def contents(block: Block, names: Sequence[str], instances: Mapping[str, str]) -> list[Item]:
    """Sub-circuits become blocks. Among many gates, so do those of one definition, such as `s: a + b`."""
    items: list[Item] = []
    for label, gates in _by_definition(block, names).items():
        name = block.prefix + label
        is_worth_a_block = 1 < len(gates) < len(block.gates) > _FEW_GATES
        if label and (name in instances or is_worth_a_block):
            items.append(Block(label, gates, f"{name}.", instances.get(name, "")))
        else:
            items += gates
    items.sort(key=lambda item: gates_of(item)[-1])
    if len(items) <= _MOST_ITEMS and sum(isinstance(item, Block) for item in items) <= _MOST_BLOCKS:
        return items
    size = math.ceil(len(items) / min(_MOST_RUNS, math.ceil(math.sqrt(len(items)))))
    return [_run(run, block.prefix, names) for run in batched(items, size, strict=False)]


def _by_definition(block: Block, names: Sequence[str]) -> dict[str, list[int]]:
    """`s.carry` and `s[0]` both belong to `s`. Gates without the block's prefix have the empty label."""
    rests = [
        names[gate].removeprefix(block.prefix) if names[gate].startswith(block.prefix) else ""
        for gate in block.gates
    ]
    owners = {rest.partition(".")[0] for rest in rests if "." in rest}
    groups: dict[str, list[int]] = {}
    for gate, rest in zip(block.gates, rests, strict=True):
        head = rest.partition(".")[0]
        groups.setdefault(head if head in owners else bus_of(head), []).append(gate)
    return groups


def _run(items: Sequence[Item], prefix: str, names: Sequence[str]) -> Item:
    if len(items) == 1:
        return items[0]
    first, last = (
        item.label if isinstance(item, Block) else names[item].removeprefix(prefix)
        for item in (items[0], items[-1])
    )
    return Block(f"{first} … {last}", sorted(gate for item in items for gate in gates_of(item)), prefix)
