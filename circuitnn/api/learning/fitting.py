"""Learns from a data set. A job first reads and checks all that it needs, so that bad input fails at once."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from circuitnn.api.learning.scoring import Data, as_dataset, encode, score_given
from circuitnn.formats.datasets.dataset_file import SUFFIXES
from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.gates import read_training
from circuitnn.formats.yaml.python_data import tree_of
from circuitnn.learn.data.dataset import Dataset
from circuitnn.learn.data.encoding import LABEL_NAMES, input_bits, labelled_rows, split_label, target_ports
from circuitnn.learn.data.scoring import Score
from circuitnn.learn.fitting.classifier import Learned, choose_ports, learn_classifier
from circuitnn.learn.fitting.own_circuit import learn_gates
from circuitnn.learn.fitting.results import FitResult
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training
from circuitnn.simulate.simulator import Simulator

_OPTIONS = ("learning_rate", "batch_size", "epochs", "seed", "restarts")


class Request(NamedTuple):
    """The arguments of `train`, as they were given."""

    label: str | None
    test: Data | None
    hidden: int | Sequence[int] | None
    max_weight: int | None
    options: Mapping[str, Any]
    progress: Progress


def is_data(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).suffix.lower() in SUFFIXES
    return isinstance(source, tuple | Dataset | np.ndarray) or hasattr(source, "columns")


def overridden(training: Training, options: Mapping[str, Any]) -> Training:
    given = {key.lower(): value for key, value in options.items() if value is not None}
    checked = read_training(Fields(None), tree_of(given))
    return replace(training, **{key: getattr(checked, key) for key in given})


def classifier_job(source: Data, request: Request) -> Callable[[], FitResult]:
    hidden, training = checked_widths(request.hidden), checked_training(Training(), request)
    data = _with_label(as_dataset(source, request.label), request.label)
    known = labelled_rows(data)
    ports = choose_ports(known)
    name = Path(data.source).stem if data.source else ""
    test = _test_rows(Circuit(*ports, (), ports[0].names[:1] * ports[1].width), request)

    def run() -> FitResult:
        learned = learn_classifier(known, ports, hidden, request.max_weight, training, request.progress)
        return _scored(learned._replace(circuit=replace(learned.circuit, name=name)), data, test, request)

    return run


def own_circuit_job(untrained: Untrained, source: Data, request: Request) -> Callable[[], FitResult]:
    circuit = untrained.circuit
    if request.hidden is not None:
        hint = "Give a layer its 'width' there, or leave out the circuit to have one made."
        raise CircuitError("--hidden cannot change the shape of your own circuit", circuit.place(), hint)
    untrained = untrained._replace(training=checked_training(untrained.training, request))
    data = encode(circuit, source, label=request.label).data
    target_ports(data, circuit.outputs)
    known, test = labelled_rows(data), _test_rows(circuit, request)

    def run() -> FitResult:
        return _scored(
            learn_gates(untrained, known, request.max_weight, request.progress), data, test, request
        )

    return run


def checked_widths(hidden: Any) -> list[int] | None:
    if hidden is None:
        return None
    widths = list(hidden) if isinstance(hidden, Sequence | np.ndarray) else [hidden]
    if widths != [0] and not all(isinstance(width, Integral) and int(width) > 0 for width in widths):
        hint = "Give the number of gates in each layer, or a single 0 for no hidden layer."
        raise CircuitError(f"the hidden layers cannot be {hidden!r}", hint=hint)
    return [int(width) for width in widths if width]


def checked_training(training: Training, request: Request) -> Training:
    largest: Any = request.max_weight
    if largest is not None and not (isinstance(largest, Integral) and int(largest) > 0):
        raise CircuitError(f"the largest weight cannot be {largest!r}", hint="Give a whole number from 1 up.")
    training = overridden(training, request.options)
    for key, value in request.options.items():
        if value is not None and key.lower() not in _OPTIONS:
            hint = f"A data set is fitted by Adam on cross-entropy. Its options are {listing(_OPTIONS)}."
            raise CircuitError(f"'{key}' does not apply to learning from a data set", hint=hint)
    return training


def _with_label(data: Dataset, label: str | None) -> Dataset:
    if label is not None:
        return replace(data, targets=tuple(dict.fromkeys(map(data.require, split_label(data, label)))))
    targets = data.targets or tuple(name for name in data.columns if name.casefold() in LABEL_NAMES)
    if not data.targets and len(targets) != 1:
        hint = f"Name it with --label. The columns are {listing(data.columns)}."
        raise CircuitError("it is not clear which column is to be predicted", data.place(), hint)
    return replace(data, targets=targets)


def _test_rows(circuit: Circuit, request: Request) -> Dataset | None:
    if request.test is None:
        return None
    label = None if isinstance(request.test, tuple) else request.label
    data = encode(circuit, request.test, label=label).data
    target_ports(data, circuit.outputs)
    labelled_rows(data)
    return data


def _scored(learned: Learned, data: Dataset, test: Dataset | None, request: Request) -> FitResult:
    circuit = learned.circuit
    request.progress("scoring", None)
    simulator = Simulator(circuit)

    def measure(rows: Dataset) -> Score:
        return score_given(rows, circuit.outputs, simulator.run(input_bits(rows, circuit.inputs)))

    score, test_score = measure(data), None if test is None else measure(test)
    notes = (f"{counted(score.unlabelled, 'row')} with no label left out",) if score.unlabelled else ()
    return FitResult(circuit, score, test_score, learned.trials, learned.held_out_rows, notes=notes)
