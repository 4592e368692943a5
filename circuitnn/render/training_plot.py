"""Plots of a training run: loss and accuracy by epoch, and decision boundaries for one or two inputs."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from circuitnn.formats.files import atomic_file
from circuitnn.learn.fitting.results import FitResult
from circuitnn.learn.networks import steep
from circuitnn.learn.results import TaskResult, TrainingResult, percent
from circuitnn.learn.tasks import with_perceptrons
from circuitnn.model.activations import Reals
from circuitnn.model.errors import CircuitError, Place, import_extra
from circuitnn.model.evaluator import sigmoid_view
from circuitnn.model.table import DONT_CARE
from circuitnn.render.styles import PLOT_STYLE
from circuitnn.render.text import visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_CURVES = 10
_MOST_BOUNDARIES = 10
_COLUMNS = 4
_PLACES = 6
_AXIS = np.linspace(-0.25, 1.25, 151)
_TARGET_COLOURS = {0: "#2166ac", 1: "#b2182b"}


def check_path(path: Path) -> None:
    """Refuse before training what could not be written after it."""
    if path.suffix.lower() not in _SUFFIXES:
        raise CircuitError(
            "a plot cannot be written in this format", Place(str(path)), f"Use {', '.join(_SUFFIXES)}."
        )
    import_extra("matplotlib", "draw")


def write_plot(result: TrainingResult | FitResult, path: Path) -> None:
    with import_extra("matplotlib", "draw").rc_context(PLOT_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = fit_figure(result) if isinstance(result, FitResult) else training_figure(result)
        with atomic_file(path) as stream:
            figure.savefig(stream, format=path.suffix.lower()[1:], dpi=130)


def training_figure(result: TrainingResult) -> Figure:
    from matplotlib.figure import Figure

    tasks = sorted(result.tasks, key=lambda task: task.succeeded)
    boundaries = [
        (each, output)
        for each in tasks
        for output in range(each.task.circuit.outputs.width)
        if each.task.circuit.inputs.width in (1, 2)
    ][:_MOST_BOUNDARIES]
    count = 2 + len(boundaries)
    columns, rows = min(count, _COLUMNS), -(-count // _COLUMNS)
    figure = Figure(figsize=(3.4 * columns, 3.1 * rows + 0.3), layout="constrained")
    outcome = "learned" if result.succeeded else "failed"
    figure.suptitle(f"{visible(result.circuit.name)}: {outcome}" if result.circuit.name else outcome)
    loss, accuracy, *panels = (figure.add_subplot(rows, columns, index + 1) for index in range(count))
    _draw_curves(loss, accuracy, tasks[:_MOST_CURVES])
    for axes, (task, output) in zip(panels, boundaries, strict=True):
        _draw_boundary(axes, task, output)
    return figure


def fit_figure(result: FitResult) -> Figure:
    """A row for each label: every candidate's accuracy, and the curves of the best one that has any."""
    from matplotlib.figure import Figure

    labels = list(result.trials.items())[:_MOST_CURVES]
    figure = Figure(figsize=(12, 3.3 * len(labels)), layout="constrained")
    for (label, trials), (bars, loss, accuracy) in zip(
        labels, figure.subplots(len(labels), 3, squeeze=False), strict=True
    ):
        colours = ["C1" if trial.is_kept else "lightgrey" for trial in trials]
        shown = bars.barh(
            [trial.name for trial in trials], [100 * trial.merit for trial in trials], color=colours
        )
        bars.bar_label(shown, [percent(trial.merit) for trial in trials], padding=-36)
        bars.set(title=f"{visible(label, 24)}: {'held-out ' * bool(result.held_out_rows)}rows right (%)")
        bars.invert_yaxis()
        curves = [trial for trial in trials if trial.history]
        if not curves:
            loss.remove()
            accuracy.remove()
            continue
        best = max(curves, key=lambda trial: (trial.is_kept, trial.merit))
        epochs, losses, seen, unseen = zip(*best.history, strict=True)
        loss.plot(epochs, losses)
        loss.set(title=f"loss of {best.name}", ylim=(0, None))
        for name, shares in (("training", seen), ("held out", unseen)):
            if None not in shares:
                accuracy.plot(epochs, 100 * np.array(shares), label=name)
        accuracy.set(title="rows right with hard steps (%)")
        accuracy.legend(frameon=False)
        for axes in (loss, accuracy):
            _label_epochs(axes, "epoch or tree")
    return figure


def _label_epochs(axes: Axes, label: str = "epoch") -> None:
    axes.set_xlabel(label)
    axes.locator_params(axis="x", integer=True, nbins=5)
    axes.grid(alpha=0.3)


def _draw_curves(loss: Axes, accuracy: Axes, tasks: Sequence[TaskResult]) -> None:
    losses = np.array([frame.loss for task in tasks for frame in task.history])
    for task in tasks:
        epochs = [frame.epoch for frame in task.history]
        loss.plot(epochs, [frame.loss for frame in task.history])
        accuracy.plot(epochs, [100 * frame.accuracy for frame in task.history], drawstyle="steps-post")
    loss.set(title=f"loss ({tasks[0].settings.loss})")
    if 0 < 10 * losses.min() < losses.max():
        loss.set_yscale("log")
        loss.yaxis.set_major_formatter("{x:g}")
        loss.tick_params(which="minor", labelleft=False)
    else:
        loss.set_ylim(bottom=0)
    accuracy.set(title="rows right with hard steps (%)", ylim=(-4, 104))
    for axes in (loss, accuracy):
        _label_epochs(axes)
    if len(tasks) > 1:
        loss.legend(loss.lines, [visible(task.name, 24) for task in tasks], frameon=False)


def _draw_boundary(axes: Axes, result: TaskResult, output: int) -> None:
    """The smooth output, its boundary and those of the first hidden gates, and the training rows."""
    circuit, driver = result.task.circuit, result.task.circuit.drivers[output]
    names, title = [visible(name, 24) for name in circuit.inputs.names], visible(driver, 24)
    neurons = {gate.name: result.neurons.get(gate.name) or steep(gate, circuit) for gate in circuit.gates}
    smooth = with_perceptrons(circuit, {name: neuron.rounded(_PLACES) for name, neuron in neurons.items()})
    points = np.stack(np.meshgrid(*[_AXIS] * len(names)), axis=-1)
    signals, sums = sigmoid_view(smooth, points.reshape(-1, len(names)))
    values = signals[driver].reshape(points.shape[:-1])
    if len(names) == 1:
        axes.plot(_AXIS, values, color="black")
        for crossing in _AXIS[1:][np.diff(values > 0.5)]:
            axes.axvline(crossing, color="grey", linestyle="--", linewidth=1)
    else:
        extent = (_AXIS[0], _AXIS[-1], _AXIS[0], _AXIS[-1])
        axes.imshow(
            values,
            extent=extent,
            origin="lower",
            cmap="RdBu_r",
            vmin=-0.6,
            vmax=1.6,
            interpolation="bilinear",
        )
        _draw_zeros(axes, values - 0.5, colors="black", linewidths=1.5)
        for gate in circuit.cone((driver,))[:-1]:
            if gate.name in result.perceptrons and circuit.levels[gate.name] == 1:
                hidden = sums[gate.name].reshape(values.shape)
                _draw_zeros(axes, hidden, colors="grey", linewidths=0.8, linestyles="--")
    for row, target in zip(
        result.examples.rows.tolist(), result.examples.targets[:, output].tolist(), strict=True
    ):
        if target != DONT_CARE:
            x, y = (*row, target)[:2]
            axes.scatter(x, y, s=220, color=_TARGET_COLOURS[target], edgecolors="white", zorder=3)
            axes.text(x, y, str(target), color="white", weight="bold", ha="center", va="center_baseline")
    limits = (_AXIS[0], _AXIS[-1])
    axes.set(title=title, xlabel=names[0], ylabel=(*names, title)[1], xlim=limits, ylim=limits)
    axes.set(xticks=[0, 1], yticks=[0, 1], aspect="equal")


def _draw_zeros(axes: Axes, values: Reals, **style: Any) -> None:
    if values.min() < 0 < values.max():
        axes.contour(_AXIS, _AXIS, values, levels=[0], **style)
