"""Learns the trained gates of a user's own circuit from a data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from circuitnn.learn.data.dataset import Dataset
from circuitnn.learn.data.encoding import input_bits, target_bits
from circuitnn.learn.fitting.classifier import Learned
from circuitnn.learn.fitting.problem import Checkpoint, Rows
from circuitnn.learn.fitting.quantised import QuantisedDescent
from circuitnn.learn.fitting.selection import Trial, held_out_folds, needs_refit
from circuitnn.learn.tasks import Trainable, connected_groups, with_perceptrons
from circuitnn.learn.trainer import train_circuit
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.deadline import stage
from circuitnn.model.errors import CircuitError
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training
from circuitnn.simulate.simulator import Simulator


@stage("training")
def learn_gates(untrained: Untrained, data: Dataset, max_weight: int | None, progress: Progress) -> Learned:
    """Gates that are taught a function learn that first. Every row must have its labels."""
    circuit, learners, training = untrained
    # A step is the same function whichever smooth curve stood in for it.
    names = {each.gate: Activation.SIGMOID for each in learners if each.target is None}
    _check_learners(circuit, names)
    if taught := [each for each in learners if each.target is not None]:
        result = train_circuit(Untrained(circuit, tuple(taught), training), progress)
        if result.error:
            raise result.error
        circuit = result.circuit
    rows = Rows(input_bits(data, circuit.inputs), target_bits(data, circuit.outputs))
    folds = held_out_folds(rows, np.random.default_rng(training.seed or 0))
    held = folds[0] if folds else np.zeros(len(data), bool)
    kept, held_out = (rows.only(np.flatnonzero(mask)) for mask in (~held, held))
    fitted, history = _fit(
        circuit, names, kept, held_out if held.any() else None, training, max_weight, progress
    )
    right = (Simulator(fitted).run(rows.bits) == rows.wanted).all(axis=1)
    seen, unseen = float(right[~held].mean()), float(right[held].mean()) if folds else None
    trial = Trial("your circuit", len(circuit.gates), seen, unseen, history, is_kept=True)
    if needs_refit(folds):
        fitted, _ = _fit(circuit, names, rows, None, training, max_weight, progress)
    return Learned(replace(fitted, untrained=untrained), {str(circuit.outputs): [trial]}, int(held.sum()))


def _check_learners(circuit: Circuit, names: Mapping[str, Activation]) -> None:
    if not names:
        hint = "Write one as {inputs: [a, b], train: true}. To measure the circuit, use circuitnn score."
        raise CircuitError("this circuit has no gate that learns from data", circuit.place(), hint)
    read = {gate.name for gate in circuit.cone()}
    if idle := next((name for name in names if name not in read), None):
        cause = f"'{idle}' has nothing to learn from: no output depends on it"
        raise CircuitError(cause, circuit.place(idle), "Connect it to an output, or remove it.")


def _fit(
    circuit: Circuit,
    learners: Mapping[str, Activation],
    rows: Rows,
    held_out: Rows | None,
    training: Training,
    max_weight: int | None,
    progress: Progress,
) -> tuple[Circuit, Sequence[Checkpoint]]:
    smooth = {gate.name for group in connected_groups(circuit.cone(), learners) for gate in group}
    gates = tuple(gate for gate in circuit.gates if gate.name in smooth)
    positions = {driver: at for at, driver in enumerate(circuit.drivers) if driver in smooth}
    narrowed = Circuit(circuit.inputs, Ports(positions), circuit.gates, tuple(positions))
    task = Trainable(narrowed, learners, gates, circuit.place())
    features = Simulator(Circuit(circuit.inputs, Ports(task.features), circuit.gates, task.features))

    def as_seen(rows: Rows) -> Rows:
        return Rows(features.run(rows.bits), rows.wanted[:, list(positions.values())])

    descent = QuantisedDescent(task, as_seen(rows), training, max_weight)
    history = descent.run(
        held_out and as_seen(held_out), lambda detail, done: progress(f"fitting{detail}", done)
    )
    return with_perceptrons(circuit, dict(_perceptrons(descent))), history


def _perceptrons(descent: QuantisedDescent) -> Iterator[tuple[str, Perceptron]]:
    for layer in descent.layers():
        gates = layer.stage.gates
        sources = dict.fromkeys(signal for gate in gates for signal in gate.inputs)
        for gate, line, threshold in zip(gates, layer.weights.tolist(), layer.thresholds, strict=True):
            by_signal = dict(zip(sources, line, strict=True))
            yield gate.name, Perceptron.at_least(map(by_signal.__getitem__, gate.inputs), threshold)
