"""The lines of a BLIF file, gathered into models."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from circuitnn.formats.netlists.blif_latches import LatchLine, parse_latch
from circuitnn.formats.netlists.text import (
    excerpt,
)
from circuitnn.formats.registry import Context
from circuitnn.model.errors import CircuitError, Place, counted

# Timing, area and annotations, which change no logic.
_NO_LOGIC = re.compile(
    r"\.(area|delay|wire_load_slope|wire|cycle|clock_event|and_gate_delay|cname|attr|attrib|param"
    r"|(default_)?(input_arrival|output_required|input_drive|output_load|max_input_load))"
)


class CoverLines(NamedTuple):
    """`.names`: the inputs and then the output. Each row is a pattern with the output's value appended."""

    line: int
    signals: list[str]
    rows: list[str]


class SubcktLine(NamedTuple):
    line: int
    model: str
    connections: dict[str, str]


@dataclass
class ModelLines:
    name: str
    line: int
    inputs: list[tuple[str, int]] = field(default_factory=list)
    outputs: list[tuple[str, int]] = field(default_factory=list)
    covers: list[CoverLines] = field(default_factory=list)
    instances: list[SubcktLine] = field(default_factory=list)
    latches: list[LatchLine] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)
    declares_outputs: bool = False
    dont_care: ModelLines | None = None


def parse_models(lines: Iterable[tuple[int, list[str]]], context: Context) -> dict[str, ModelLines]:
    models: dict[str, ModelLines] = {}
    model: ModelLines | None = None
    cover = None
    for line, words in lines:
        directive = words[0]
        if directive[0] != ".":
            _add_row(cover, words, context.source, line)
            continue
        cover = None
        if directive == ".model" or not models:
            name = " ".join(words[1:]) if directive == ".model" and words[1:] else context.stem
            if name in models:
                cause = f"model '{name}' is defined twice (first on line {models[name].line})"
                raise CircuitError(cause, Place(context.source, line), "Rename or remove one of the two.")
            model = models[name] = ModelLines(name, line)
        if directive == ".end":
            model = None
        elif model is None:
            hint = "Remove it, move .end below it, or begin another .model."
            raise CircuitError("there is more text after .end", Place(context.source, line), hint)
        elif directive == ".names" and len(words) > 1:
            model.covers.append(cover := CoverLines(line, words[1:], []))
        elif directive == ".exdc" and model is models[model.name]:
            model.dont_care = ModelLines(model.name, line)
            model = model.dont_care
        elif directive != ".model":
            _add_directive(model, words, Place(context.source, line), line)
    return models


def _add_row(cover: CoverLines | None, words: list[str], source: str | None, line: int) -> None:
    row = "".join(words)
    if cover is None:
        cause, hint = (
            f"cannot understand {excerpt(' '.join(words))}",
            "A row of a cover follows a .names line.",
        )
    elif len(row) != len(cover.signals) or row.strip("01-") or words[-1] not in ("0", "1"):
        cause = f"{excerpt(' '.join(words))} is not a row for {counted(len(cover.signals) - 1, 'input')}"
        hint = "A row has 0, 1 or - for each input, then a space, then 0 or 1."
    elif cover.rows and cover.rows[0][-1] != row[-1]:
        cause, hint = "this cover mixes rows for 0 and for 1", "List only the 1s, or only the 0s."
    else:
        cover.rows.append(row)
        return
    raise CircuitError(cause, Place(source, line), hint)


def _add_directive(model: ModelLines, words: list[str], place: Place, line: int) -> None:
    directive, *names = words
    if directive in (".inputs", ".input"):
        model.inputs += [(name, line) for name in names]
    elif directive in (".outputs", ".output"):
        model.declares_outputs = True
        model.outputs += [(name, line) for name in names]
    elif directive in (".conn", ".barbuf") and len(names) == 2:
        model.covers.append(CoverLines(line, names, ["11"]))
    elif directive in (".subckt", ".gate") and names:
        pairs = [connection.partition("=") for connection in names[1:]]
        connections = {port: signal for port, _, signal in pairs if port and signal}
        if len(connections) < len(pairs):
            raise CircuitError(
                "cannot understand these connections", place, "Give each port once, as port=signal."
            )
        model.instances.append(SubcktLine(line, names[0], connections))
    elif directive == ".latch":
        model.latches.append(parse_latch(names, place.file, line))
    elif directive == ".clock":
        model.clocks += names
    elif directive in (".mlatch", ".flop", ".start_kiss"):
        raise CircuitError(f"{directive} is not supported", place, "Give the state as .latch lines.")
    elif not _NO_LOGIC.fullmatch(directive):
        hint = "Logic is given by .model, .inputs, .outputs, .names, .latch, .subckt, .exdc and .end."
        raise CircuitError(f"cannot understand {excerpt(' '.join(words))}", place, hint)
