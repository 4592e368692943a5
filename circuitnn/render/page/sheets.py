"""The page's diagram as sheets: one for the whole, and one for the inside of each block."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from circuitnn.model.errors import counted
from circuitnn.render.diagram import Vertex
from circuitnn.render.page.blocks import Block, Item, gates_of
from circuitnn.render.page.buses import Bundle, Buses, unnamed
from circuitnn.render.text import visible

# More terminals than this on one side of a sheet are drawn as one.
_MOST_TERMINALS = 12
_LONGEST_LABEL = 28


class Terminal(NamedTuple):
    """Where signals enter or leave a sheet. `role` is input, state, output or next."""

    role: str
    bundle: Bundle


class Sheets:
    def __init__(
        self, nodes: Sequence[Vertex], buses: Buses, contents: Callable[[Block], list[Item]]
    ) -> None:
        self._nodes, self._buses, self._contents = nodes, buses, contents
        self._readers: defaultdict[int, set[int]] = defaultdict(set)
        for index, node in enumerate(nodes):
            for wire in node.wires:
                self._readers[wire.source].add(index)
        # Each sheet's block, and the index of the sheet that shows it closed.
        self._blocks: list[tuple[Block, int | None]] = []

    def data(self, whole: Block, inputs: list[Terminal], outputs: list[Terminal]) -> list[dict[str, Any]]:
        """The first is the sheet of the whole, between these ports."""
        self._blocks = [(whole, None)]
        sheets = []
        # Each sheet appends the blocks that it shows.
        for index, (block, parent) in enumerate(self._blocks):
            sides = (inputs, outputs) if parent is None else self._terminals(block)
            shown = self._sheet(index, block, *map(_few, sides))
            sheets.append({"title": _label(block.label), "parent": parent, **shown})
        return sheets

    def _terminals(self, block: Block) -> tuple[list[Terminal], list[Terminal]]:
        inside = set(block.gates)
        entering = sorted({wire.source for gate in inside for wire in self._nodes[gate].wires} - inside)
        leaving = [gate for gate in block.gates if not self._readers[gate] <= inside]
        return (
            [Terminal("input", bundle) for bundle in self._buses.by_bus(entering, block.prefix)],
            [Terminal("output", bundle) for bundle in self._buses.by_bus(leaving, block.prefix)],
        )

    def _sheet(
        self, index: int, block: Block, inputs: list[Terminal], outputs: list[Terminal]
    ) -> dict[str, Any]:
        parts: list[Terminal | Item] = [*inputs, *self._contents(block), *outputs]
        first_output = len(parts) - len(outputs)
        makers = {signal: at for at, part in enumerate(parts[:first_output]) for signal in _signals(part)}
        wires: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for target, part in enumerate(parts[len(inputs) :], len(inputs)):
            read = _signals(part)
            if not isinstance(part, Terminal):
                read = [wire.source for gate in read for wire in self._nodes[gate].wires]
            for signal in dict.fromkeys(read):
                if makers[signal] != target:
                    wires[makers[signal], target].append(signal)
        return {
            "parts": [self._part(part, index, block.prefix) for part in parts],
            "wires": [
                {"from": start, "to": end, **self._wire(signals, parts[start], parts[end], block.prefix)}
                for (start, end), signals in wires.items()
            ],
        }

    def _part(self, part: Terminal | Item, sheet: int, prefix: str) -> dict[str, Any]:
        if isinstance(part, Terminal):
            return {"kind": part.role, **_bundle(part.bundle)}
        if isinstance(part, Block):
            self._blocks.append((part, sheet))
            return {
                "kind": "block",
                "label": _label(part.label),
                "detail": _label(part.copy_of) or counted(len(part.gates), "gate"),
                "sheet": len(self._blocks) - 1,
            }
        node = self._nodes[part]
        return {"kind": node.kind, "label": _label(node.name.removeprefix(prefix)), "signals": [part]}

    def _wire(
        self, signals: list[int], start: Terminal | Item, end: Terminal | Item, prefix: str
    ) -> dict[str, Any]:
        """A wire has a label unless one of its ends says what it carries."""
        scopes = [start.prefix, prefix] if isinstance(start, Block) else [prefix]
        wire = _bundle(self._buses.bundle(signals, scopes))
        if isinstance(end, int) and (isinstance(start, Block) or len(_signals(start)) > 1):
            wire["names"] = [_label(self._buses.bundle([each], scopes).label) for each in wire["signals"]]
        told = (set(_signals(part)) for part in (start, end) if not isinstance(part, Block))
        return {**wire, "label": None} if isinstance(end, int) or set(signals) in told else wire


def _signals(part: Terminal | Item) -> list[int]:
    return part.bundle.signals if isinstance(part, Terminal) else gates_of(part)


def _few(terminals: list[Terminal]) -> list[Terminal]:
    if len(terminals) <= _MOST_TERMINALS:
        return terminals
    return [Terminal(terminals[0].role, unnamed([each for part in terminals for each in _signals(part)]))]


def _bundle(bundle: Bundle) -> dict[str, Any]:
    label, signals, is_number, signed = bundle
    return {"label": _label(label), "signals": signals, "isNumber": is_number, "signed": signed}


def _label(name: str) -> str:
    return visible(name, _LONGEST_LABEL)
