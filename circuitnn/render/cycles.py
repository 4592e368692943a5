"""A counterexample over time, as the cells of a table."""

from circuitnn.model.numbers import format_value
from circuitnn.model.ports import format_labelled
from circuitnn.prove.verdict import Verdict

# A longer run shows only its first and last cycles.
_FIRST_CYCLES, _LAST_CYCLES = 8, 24
# Past this many ports in all, only the outputs that are wrong or that the assertion reads are shown.
_MOST_PORTS = 12


def cycle_table(verdict: Verdict) -> list[list[str]]:
    """A header, and a row for each cycle: its number, the inputs, and after a bar the circuit's outputs."""
    inputs, outputs = verdict.cycles or ({},), verdict.cycle_outputs
    shown = list(outputs[0])
    if len(inputs[0]) + len(shown) > _MOST_PORTS:
        shown = [name for name in shown if name in (verdict.actual or ())][:_MOST_PORTS]
    bar = ["|"] if shown else []

    def row(at: int) -> list[str]:
        given = (format_labelled(outputs[at][name], verdict.labels.get(name, ())) for name in shown)
        return [str(at), *map(format_value, inputs[at].values()), *bar, *given]

    header, cycles = ["cycle", *inputs[0], *bar, *shown], range(len(inputs))
    if len(cycles) <= _FIRST_CYCLES + _LAST_CYCLES:
        return [header, *map(row, cycles)]
    gap = ["...", *[""] * (len(header) - 1)]
    return [header, *map(row, cycles[:_FIRST_CYCLES]), gap, *map(row, cycles[-_LAST_CYCLES:])]
