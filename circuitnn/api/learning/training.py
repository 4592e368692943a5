"""Trains a circuit's gates, proves the result, and writes it out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from circuitnn.api.learning import fitting
from circuitnn.api.learning.scoring import Data
from circuitnn.api.linking import Linker
from circuitnn.api.loading import PathLike, Source, as_path, load_untrained
from circuitnn.api.saving import classifier_notes, save, writing
from circuitnn.api.verifying import verify
from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.formats.access import same_file
from circuitnn.formats.files import atomic_file, read_bytes
from circuitnn.formats.registry import YAML, Context, format_of
from circuitnn.formats.yaml import circuit_file
from circuitnn.learn.fitting.results import FitResult
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.tasks import learners_of
from circuitnn.learn.trainer import train_circuit
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import describe_values
from circuitnn.model.progress import Progress, silent

# Far enough below one half that float32 rounding cannot matter.
_SAFE_ERROR = 0.45
_NETWORK_SECONDS = 20


def train(
    source: Source | Data,
    output: PathLike | None = None,
    *,
    data: Data | None = None,
    label: str | None = None,
    test: Data | None = None,
    hidden: int | Sequence[int] | None = None,
    max_weight: int | None = None,
    parameters: Mapping[str, int] | None = None,
    plot: PathLike | None = None,
    keep_best: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> TrainingResult | FitResult:
    """Learn the trained gates of a file, of its structure as Python data, or of a circuit loaded from either.

    `options` are the keys of a `training` section, and override the file's. A failure to learn gives a
    falsy result that says why. `plot` is still drawn, but `output` is left alone, unless `keep_best` asks
    for the best weights that were found.

    With `data`, the gates learn from that data set. If `source` is itself one (a file, a data frame or a pair
    (X, y)), a whole circuit is learned, whose `hidden` layers may be given. Both give a FitResult.
    """
    if output is not None:
        format_of(as_path(output))
    elif keep_best:
        raise CircuitError("there is no file to keep the best weights in", hint="Name an output, with -o.")
    if plot is not None:
        from circuitnn.render import training_plot

        training_plot.check_path(as_path(plot))
    if data is not None or fitting.is_data(source):
        request = fitting.Request(label, test, hidden, max_weight, options, progress)
        return _fit(source, data, request, output, plot, parameters)
    for name, value in {"label": label, "test": test, "hidden": hidden, "max-weight": max_weight}.items():
        if value is not None:
            hint = "Name one with --data, or give it in place of the circuit."
            raise CircuitError(f"--{name} is for learning from a data set", hint=hint)
    # Wrong weights must never replace the gates that say what is to be learned.
    with writing(source, output, plot, may_rewrite=not keep_best):
        untrained = load_untrained(source, parameters=parameters)
    if not untrained.learners:
        raise CircuitError(
            "this circuit has no gate to train",
            untrained.circuit.place(),
            "Write one as {inputs: [a, b], train: AND}, or use 'train: true' to learn from the spec.",
        )
    result = train_circuit(
        untrained._replace(training=fitting.overridden(untrained.training, options)), progress
    )
    spec = result.circuit.spec
    if result.succeeded and spec is not None and spec.has_checks:
        result = replace(result, verdict=verify(result.circuit, progress=progress))
    if plot is not None:
        training_plot.write_plot(result, as_path(plot))
    if output is None or not (result or keep_best):
        return result
    if result.untrained_gates:
        return replace(result, notes=("There are no best weights to keep while gates are left untrained.",))
    return replace(result, output=as_path(output), notes=tuple(_write(result, as_path(output))))


def _fit(
    source: Source | Data,
    data: Data | None,
    request: fitting.Request,
    output: PathLike | None,
    plot: PathLike | None,
    parameters: Mapping[str, int] | None,
) -> FitResult:
    with writing(source if data is not None else None, output, plot, may_rewrite=True):
        if data is None:
            job = fitting.classifier_job(source, request)
        else:
            job = fitting.own_circuit_job(load_untrained(source, parameters=parameters), data, request)
    result = job()
    if plot is not None:
        from circuitnn.render.training_plot import write_plot

        write_plot(result, as_path(plot))
    circuit, notes, path = result.circuit, [*result.notes], None if output is None else as_path(output)
    if path is not None:
        notes += _write_circuit(circuit, path)
        notes += classifier_notes(circuit, path)
    # Without the data, nothing could train these gates again.
    return replace(result, circuit=replace(circuit, untrained=None), output=path, notes=tuple(notes))


def _write(result: TrainingResult, path: Path) -> list[str]:
    """Gives what the user should know about the file."""
    circuit, format = result.circuit, format_of(path)
    notes = [] if result else [f"{path} has the best weights that were found. They are not proved."]
    if format.holds == "network" and circuit.is_clocked:
        save(result.network, path)
        notes.append(f"A smooth error would grow over time, so {path} has the circuit compiled to sigmoids.")
    elif format.holds == "network" and result and not _network_is_right(result):
        save(compile_circuit(circuit, Activation.SIGMOID), path)
        notes.append(
            f"The smooth network could not be proved, so {path} has the circuit compiled to sigmoids."
        )
    elif format.holds == "network":
        save(result.network, path)
    elif format is YAML and result.status == "failed" and not _fails_own_checks(circuit):
        from circuitnn.render.page.check import page_check

        # Weights take the place of `train`, so a table has to say what was taught.
        save(replace(circuit, spec=page_check(circuit).spec), path)
    else:
        notes += _write_circuit(circuit, path)
    return notes


def _write_circuit(circuit: Circuit, path: Path) -> list[str]:
    """In the user's own layout where there is one. Gives what the user should know about the file."""
    format, notes = format_of(path), []
    if format is YAML and (data := _filled_source(circuit, path)):
        with atomic_file(path) as stream:
            stream.write(data)
    elif circuit.source and same_file(path, circuit.source):
        cause = "the weights cannot be filled into this file as it is written"
        raise CircuitError(cause, Place(str(path)), "Write to another file.")
    else:
        save(circuit, path)
        if format is YAML and circuit.parameters:
            notes.append(
                f"{path} has no parameters: it is written out for {describe_values(circuit.parameters)}."
            )
    return notes


def _fails_own_checks(circuit: Circuit) -> bool:
    return bool(circuit.spec and circuit.spec.has_checks) and verify(circuit).status == "failed"


def _network_is_right(result: TrainingResult) -> bool:
    """The proof was of hard steps. Smooth outputs can still fall on the wrong side of one half."""
    # The error of a taught gate says nothing of the gates that read it.
    is_taught = any(learner.target for learner in learners_of(result.circuit))
    if (
        result.largest_error < _SAFE_ERROR
        and all(each.examples.is_complete for each in result.tasks)
        and not is_taught
    ):
        return True
    return bool(verify(result.network, result.circuit, timeout=_NETWORK_SECONDS))


def _filled_source(circuit: Circuit, path: Path) -> bytes | None:
    """The circuit's own file with the weights filled in, if that loads from `path` as the same circuit."""
    from circuitnn.formats.yaml.weights import fill_weights

    if circuit.source is None:
        return None
    gates = {gate.name: gate for gate in circuit.gates}
    layers: dict[str, list[Gate]] = {}
    for learner in learners_of(circuit):
        layers.setdefault(learner.definition.target, []).append(gates[learner.gate])
    try:
        original = read_bytes(Path(circuit.source))
        design = circuit_file.read(original, Context(Path(circuit.source), parameters=circuit.parameters))
        data = fill_weights(original, design, layers, path.parent)
        loaded = Linker().untrained(circuit_file.read(data, Context(path))).circuit
    except CircuitError:
        return None
    return (
        data
        if replace(loaded, gates=circuit.gates) == circuit and {*loaded.gates} == {*circuit.gates}
        else None
    )
