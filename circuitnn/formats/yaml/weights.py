"""Fills learned weights into the user's own YAML, and keeps its comments, layout and encoding."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from circuitnn.formats.files import decode
from circuitnn.formats.yaml.spans import Document, Edit, Span, scalar
from circuitnn.formats.yaml.textbook import NAME_KEYS
from circuitnn.formats.yaml.tree import standard_text
from circuitnn.language.design import Design, Link
from circuitnn.language.printing import quote_name, unquote_name
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Gate
from circuitnn.model.training import TrainedGate

_TRAINING_KEYS = ("train", "width", "activation", "<<")
_COMMENT_OR_COMMA = re.compile(r"#.*|, ?")


def fill_weights(data: bytes, design: Design, layers: Mapping[str, Sequence[Gate]], folder: Path) -> bytes:
    """`data` is the file that gave `design`, and `layers` the gates that each trained entry has become.

    Paths are adjusted for a file in `folder`.
    """
    text = decode(data, design.source)
    document = Document(standard_text(text))
    sections = {key.text.lower(): value for key, value in document.root.pairs}
    definitions = {each.target: each for each in design.definitions or () if isinstance(each, TrainedGate)}
    edits = list(_moved_paths(sections, design, folder))
    gates = sections.get("gates", document.root)
    for item in gates.children if gates.kind == "list" else ():
        names = [value.text for key, value in item.pairs if key.text.lower() in NAME_KEYS]
        for key, value in [(item, item)] if names else item.pairs:
            name = names[0] if names else key.text
            # A layer becomes several gates, which one item of a list cannot hold.
            if name in definitions and len(layers.get(name, ())) == 1 and value.kind == "mapping":
                edits += _Entry(document, key, value, item.is_flow, definitions[name]).in_place(
                    layers[name][0]
                )
    for key, value in gates.pairs:
        if key.text in definitions and key.text in layers:
            edits += _Entry(document, key, value, gates.is_flow, definitions[key.text]).filled(
                layers[key.text]
            )
    line_end = re.search(r"\r\n?|\n", text)
    return (
        document.edited(edits)
        .replace("\n", line_end[0] if line_end else "\n")
        .encode(json.detect_encoding(data))
    )


def _moved_paths(sections: Mapping[str, Span], design: Design, folder: Path) -> Iterator[Edit]:
    home = Path(design.source or "").parent.resolve()
    if home == folder.resolve():
        return
    links = {"reference": design.reference, "truth_table": design.table}
    spans = [span for key, span in sections.items() if isinstance(links.get(key), Link)]
    if design.uses and "uses" in sections:
        uses = sections["uses"]
        for item in uses.children if uses.kind == "list" else [uses]:
            is_link = item.kind != "mapping" or (item is not uses and _path_span(item) is not item)
            spans += [item] if is_link else [value for _, value in item.pairs]
    for span in map(_path_span, spans):
        path = Path(span.text.strip().replace("\\", "/"))
        if not path.is_absolute():
            moved = os.path.relpath((home / path).parent.resolve() / path.name, folder.resolve())
            yield Edit(span.start, span.end, scalar(Path(moved).as_posix(), in_flow=True))


def _path_span(link: Span) -> Span:
    return next((value for key, value in link.pairs if key.text.lower() == "file"), link)


class _Entry:
    """One trained entry. Its first gate takes its place; the rest of a layer follows in its style."""

    def __init__(
        self, document: Document, key: Span, value: Span, in_flow: bool, definition: TrainedGate
    ) -> None:
        self._document = document
        self._key = key
        self._value = value
        self._in_flow = in_flow
        self._inputs = f"inputs: [{', '.join(scalar(name, in_flow=True) for name in definition.inputs)}]"
        self._is_block = value.kind == "mapping" and not value.is_flow
        self._separator = "\n" + " " * value.children[0].column if self._is_block else ", "

    def filled(self, gates: Sequence[Gate]) -> Iterator[Edit]:
        key, value = self._key, self._value
        if gates[0].name != unquote_name(key.text):
            yield Edit(key.start, key.end, self._name(gates[0]))
        if value.kind == "alias":
            yield Edit(value.start, value.end, f"{{{self._inputs}, {self._weights(gates[0])}}}")
        else:
            yield from self.in_place(gates[0])
        end = value.end if self._in_flow else self._document.end_of_line(value.end)
        lead = ", " if self._in_flow else "\n" + " " * key.column
        for gate in gates[1:]:
            fields = f"{self._inputs}{self._separator}{self._weights(gate)}"
            body = f"{self._separator}{fields}" if self._is_block else f" {{{fields}}}"
            yield Edit(end, end, f"{lead}{self._name(gate)}:{body}")

    def _name(self, gate: Gate) -> str:
        return scalar(quote_name(gate.name), self._in_flow)

    def _weights(self, gate: Gate) -> str:
        weights = ", ".join(map(format_number, gate.perceptron.written_weights))
        return f"weights: [{weights}]{self._separator}bias: {format_number(gate.perceptron.written_bias)}"

    def in_place(self, gate: Gate) -> Iterator[Edit]:
        """Replace `train` with the weights, and delete the other training keys."""
        pairs = self._value.pairs
        names = [key.text.lower() for key, _ in pairs]
        replaced = names.index("train" if "train" in names else "<<")
        for index, (key, value) in enumerate(pairs):
            if index == replaced:
                merged_inputs = "" if "inputs" in names else self._inputs + self._separator
                yield Edit(key.start, value.end, merged_inputs + self._weights(gate))
            elif names[index] in _TRAINING_KEYS:
                gap = (
                    (value.end, pairs[index + 1][0].start)
                    if index < replaced
                    else (pairs[index - 1][1].end, key.start)
                )
                yield from self._removal(key.start, value.end, *gap)

    def _removal(self, start: int, end: int, gap_start: int, gap_end: int) -> Iterator[Edit]:
        """Delete a key, its value and the separator beside them, but keep any comment there."""
        text = self._document.text
        if "#" not in text[gap_start:gap_end]:
            yield Edit(min(start, gap_start), max(end, gap_end))
            return
        before, after = (
            text[text.rfind("\n", 0, start) + 1 : start],
            text[end : self._document.end_of_line(end)],
        )
        if (before + after).strip():
            yield Edit(start, end + len(after) - len(after.lstrip()))
        else:
            yield Edit(start - len(before) - 1, end + len(after))
        for found in _COMMENT_OR_COMMA.finditer(text, gap_start, gap_end):
            if found[0].startswith(","):
                yield Edit(*found.span())
