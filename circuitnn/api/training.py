"""Trains a circuit's gates, proves the result, and writes it out."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from circuitnn.api.linking import Linker
from circuitnn.api.loading import PathLike, Source, as_path, load_untrained
from circuitnn.api.saving import save, writing
from circuitnn.formats.access import same_file
from circuitnn.formats.files import atomic_file, read_bytes
from circuitnn.formats.registry import YAML, Context, format_of
from circuitnn.formats.yaml import circuit_file
from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.gates import read_training
from circuitnn.formats.yaml.python_data import tree_of
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.trainer import train_circuit
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.perceptron import Gate
from circuitnn.model.progress import Progress, silent
from circuitnn.model.training import Training
from circuitnn.prove.verification import verify


def train(
    source: Source,
    output: PathLike | None = None,
    *,
    plot: PathLike | None = None,
    progress: Progress = silent,
    **options: Any,
) -> TrainingResult:
    """Learn the trained gates of a file, of its structure as Python data, or of a circuit loaded from either.

    `options` are the keys of a `training` section, and override the file's. A failure to learn gives a
    falsy result that says why. `output` is then left alone, but `plot` is still drawn.
    """
    if output is not None:
        format_of(as_path(output))
    if plot is not None:
        from circuitnn.render import training_plot

        training_plot.check_path(as_path(plot))
    with writing(source, output, plot, may_rewrite=True):
        untrained = load_untrained(source)
    if not untrained.learners:
        raise CircuitError(
            "this circuit has no gate to train",
            untrained.circuit.place(),
            "Write one as {inputs: [a, b], train: AND}, or use 'train: true' to learn from the spec.",
        )
    result = train_circuit(untrained._replace(training=_overridden(untrained.training, options)), progress)
    spec = result.circuit.spec
    if result.succeeded and spec is not None and spec.has_checks:
        result = replace(result, verdict=verify(result.circuit, spec, progress=progress))
    if plot is not None:
        training_plot.write_plot(result, as_path(plot))
    if output is not None and result.succeeded:
        _write(result, as_path(output))
    return result


def _overridden(training: Training, options: dict[str, Any]) -> Training:
    given = {key.lower(): value for key, value in options.items() if value is not None}
    checked = read_training(Fields(None), tree_of(given))
    return replace(training, **{key: getattr(checked, key) for key in given})


def _write(result: TrainingResult, path: Path) -> None:
    if format_of(path).holds == "network":
        save(result.network, path)
    elif format_of(path) is YAML and (data := _filled_source(result.circuit, path)):
        with atomic_file(path) as stream:
            stream.write(data)
    elif result.circuit.source and same_file(path, result.circuit.source):
        cause = "the weights cannot be filled into this file as it is written"
        raise CircuitError(cause, Place(str(path)), "Write to another file.")
    else:
        save(result.circuit, path)


def _filled_source(circuit: Circuit, path: Path) -> bytes | None:
    """The circuit's own file with the weights filled in, if that loads from `path` as the same circuit."""
    from circuitnn.formats.yaml.weights import fill_weights

    if circuit.source is None or circuit.untrained is None:
        return None
    gates = {gate.name: gate for gate in circuit.gates}
    layers: dict[str, list[Gate]] = {}
    for learner in circuit.untrained.learners:
        layers.setdefault(learner.definition.target, []).append(gates[learner.gate])
    try:
        original = read_bytes(Path(circuit.source))
        design = circuit_file.read(original, Context(Path(circuit.source)))
        data = fill_weights(original, design, layers, path.parent)
        loaded = Linker().untrained(circuit_file.read(data, Context(path))).circuit
    except CircuitError:
        return None
    return (
        data
        if replace(loaded, gates=circuit.gates) == circuit and {*loaded.gates} == {*circuit.gates}
        else None
    )
