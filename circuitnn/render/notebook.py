"""How circuits, networks, tables and verdicts show themselves in Jupyter."""

from collections.abc import Iterable, Mapping
from html import escape

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.network import Network
from circuitnn.model.ports import Bits, Port
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.verdict import Verdict
from circuitnn.render.cycles import cycle_table
from circuitnn.render.static import draw_circuit, draw_network
from circuitnn.render.text import short_number, visible

_MOST_ROWS = 64
_MOST_PORTS = 32
_MOST_STEPS = 24
_DIVIDER = ' style="border-left: 2px solid #8a93a6"'
_MARKS = {
    "proved": ("✓", "#1f9d5b"),
    "passed": ("✓", "#1f9d5b"),
    "failed": ("✗", "#d93644"),
    "undecided": ("?", "#c98a00"),
}


def mime_bundle(thing: Circuit | Network | Table | Verdict) -> dict[str, str]:
    """What cannot be drawn, for want of the `draw` extra or of room, is text that says why."""
    text = {"text/plain": repr(thing)}
    if isinstance(thing, Table | Verdict):
        return {**text, "text/html": _table(thing) if isinstance(thing, Table) else _verdict(thing)}
    try:
        picture = draw_circuit(thing, "svg") if isinstance(thing, Circuit) else draw_network(thing, "svg")
    except CircuitError as error:
        return {"text/plain": f"{thing!r}\nNo picture: {error}"}
    return {**text, **picture._repr_mimebundle_()}


def _table(table: Table) -> str:
    inputs, outputs = list(table.inputs)[:_MOST_PORTS], list(table.outputs)[:_MOST_PORTS]
    rows = (
        [*(_cell(port, given) for port in inputs), *(_cell(port, expected) for port in outputs)]
        for given, expected in zip(table.input_bits[:_MOST_ROWS], table.output_bits[:_MOST_ROWS], strict=True)
    )
    notes = [counted(len(table), "row")]
    if len(table) > _MOST_ROWS:
        notes.append(f"the first {_MOST_ROWS} are shown")
    if hidden := len(table.inputs.by_name) + len(table.outputs.by_name) - len(inputs) - len(outputs):
        notes.append(f"{counted(hidden, 'column')} left out")
    if table.unlisted == "zero":
        notes.append("any other row is 0")
    return _grid([port.name for port in inputs + outputs], rows, len(inputs)) + _paragraph("; ".join(notes))


def _cell(port: Port, bits: Bits) -> str:
    """A bus is one decimal number, or binary if it holds a don't-care."""
    digits = "".join("-" if bits[at] == DONT_CARE else str(bits[at]) for at in reversed(port.positions))
    return digits if "-" in digits else _integer(port.value(int(digits, 2)))


def _integer(value: int) -> str:
    # Python refuses to print the widest buses in decimal.
    return str(value) if value.bit_length() <= 128 else hex(value)


def _verdict(verdict: Verdict) -> str:
    mark, colour = _MARKS[verdict.status]
    parts = [f'<p><b style="color: {colour}">{mark} {verdict.status}</b>: {escape(verdict.message)}</p>']
    parts += map(_paragraph, verdict.notes)
    if verdict.cycles:
        header, *cycles = cycle_table(verdict)
        parts.append(_grid(header, cycles, 1))
    evidence = {"Inputs": verdict.counterexample, "Expected": verdict.expected, "Actual": verdict.actual}
    parts += (_paragraph(f"{title}: {_assignments(values)}") for title, values in evidence.items() if values)
    if verdict.steps:
        shown = verdict.steps[-_MOST_STEPS:]
        rows = ([step.gate.name, short_number(step.total), str(step.output)] for step in shown)
        parts.append(_grid(["gate", "sum", "output"], rows, 1))
        if len(shown) < len(verdict.steps):
            parts.append(_paragraph(f"The last {len(shown)} of {counted(len(verdict.steps), 'gate')}."))
    return f'<div style="border-left: 4px solid {colour}; padding-left: 12px">{"".join(parts)}</div>'


def _assignments(values: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {_integer(value)}" for name, value in values.items())


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _grid(header: list[str], rows: Iterable[list[str]], divider: int) -> str:
    def line(tag: str, cells: list[str]) -> str:
        tagged = (
            f"<{tag}{_DIVIDER * (column == divider)}>{escape(visible(cell))}</{tag}>"
            for column, cell in enumerate(cells)
        )
        return f"<tr>{''.join(tagged)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
