"""A run as waveforms: a line for each input, state and output, with time running to the right."""

import warnings
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted, import_extra
from circuitnn.model.ports import Bits, Port, Ports
from circuitnn.render.picture import Picture
from circuitnn.render.styles import PLOT_STYLE
from circuitnn.render.text import visible
from circuitnn.simulate.clocked.batches import run_batches

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A longer or taller picture could not be read. `run --vcd` has no such limit.
MOST_CYCLES = 128
_MOST_WAVES = 40
_COLOURS = {"input": "#1f66d0", "state": "#566075", "output": "#c2480a"}
_LONGEST_VALUE = 10
_FONT_POINTS, _CHARACTER_INCHES, _WAVE_INCHES = 11, 0.1, 0.42
# A wave's height, and the slope of a bus's change, as shares of a row and of a cycle.
_HEIGHT, _SLOPE = 0.6, 0.08


class _Wave(NamedTuple):
    role: str
    port: Port
    # Its value in each cycle, as it is shown.
    texts: list[str]


def draw_waveforms(circuit: Circuit, cycles: Bits, format: str) -> Picture:
    """`cycles` is shaped (cycles, inputs). The format is svg or png."""
    from matplotlib.figure import Figure

    [(inputs, outputs, state)] = run_batches(circuit, [cycles[:MOST_CYCLES]], with_state=True)
    ports = [*_waves("input", circuit.inputs, inputs), *_waves("output", circuit.outputs, outputs)]
    hidden = [
        wave for wave in _waves("state", circuit.state, state) if not circuit.outputs.find(wave.port.name)
    ]
    waves = (ports + hidden)[:_MOST_WAVES]
    is_short, is_narrow = len(cycles) <= MOST_CYCLES, len(waves) == len(ports + hidden)
    note = counted(len(inputs), "cycle") if is_short else f"the first {MOST_CYCLES} cycles"
    note += "" if is_narrow else f" of the first {_MOST_WAVES} signals"
    longest = max((len(text) for wave in waves for text in wave.texts), default=1)
    cycle_inches = max(0.28, _CHARACTER_INCHES * (longest + 1.5))
    with (
        import_extra("matplotlib", "draw").rc_context(PLOT_STYLE | {"font.size": _FONT_POINTS}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((max(3, cycle_inches * len(inputs)), _WAVE_INCHES * len(waves)))
        axes = figure.add_axes((0, 0, 1, 1))
        _draw_frame(axes, waves, len(inputs))
        axes.set_title(f"{visible(circuit.name)}: {note}".removeprefix(": "), loc="left", weight="bold")
        for row, wave in enumerate(waves):
            (_draw_bit if wave.port.bounds == (0, 1) and set(wave.texts) <= {"0", "1"} else _draw_bus)(
                axes, wave, -row
            )
        figure.savefig(stream := BytesIO(), format=format, dpi=130, bbox_inches="tight")
    return Picture(stream.getvalue(), format, note, is_short and is_narrow)


def _waves(role: str, ports: Ports, rows: Bits) -> list[_Wave]:
    values = [ports.gather(row) for row in rows]
    return [
        _Wave(
            role,
            port,
            [visible(ports.format_value(port.name, each[port.name]), _LONGEST_VALUE) for each in values],
        )
        for port in ports
    ]


def _draw_frame(axes: Axes, waves: list[_Wave], cycles: int) -> None:
    """Each cycle lies between two clock edges, with its number below."""
    axes.set(xlim=(0, cycles), ylim=(0.8 - len(waves), 0.8), xlabel="cycle")
    numbered = range(0, cycles, 1 if cycles <= 32 else 5)
    axes.set_xticks([cycle + 0.5 for cycle in numbered], map(str, numbered))
    axes.set_yticks(
        [_HEIGHT / 2 - row for row in range(len(waves))], [visible(wave.port.name) for wave in waves]
    )
    for label, wave in zip(axes.get_yticklabels(), waves, strict=True):
        label.set_color(_COLOURS[wave.role])
    axes.vlines(range(cycles + 1), *axes.get_ylim(), color="#dfe3ea", linewidth=0.8, zorder=0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_bit(axes: Axes, wave: _Wave, base: float) -> None:
    levels, colour = [base + _HEIGHT * int(text) for text in wave.texts], _COLOURS[wave.role]
    axes.stairs(levels, baseline=base, fill=True, color=colour, alpha=0.12)
    axes.stairs(levels, baseline=None, color=colour, linewidth=1.6)


def _draw_bus(axes: Axes, wave: _Wave, base: float) -> None:
    start, middle, top = 0, base + _HEIGHT / 2, base + _HEIGHT
    for text, run in groupby(wave.texts):
        end = start + len(list(run))
        left, right = start + _SLOPE, end - _SLOPE
        outline = [start, left, right, end, right, left], [middle, top, top, middle, base, base]
        axes.fill(*outline, facecolor="white", edgecolor=_COLOURS[wave.role], linewidth=1.4)
        axes.text((start + end) / 2, middle, text, ha="center", va="center_baseline")
        start = end
