"""A circuit or a network, run on the rows of a data set."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from circuitnn.api.loading import PathLike, Source, as_path, resolve
from circuitnn.api.reading import Thing, check_reading, circuit_of
from circuitnn.formats.datasets.dataset_file import read_dataset
from circuitnn.learn.data.arrays import dataset_of
from circuitnn.learn.data.dataset import Dataset
from circuitnn.learn.data.encoding import has_label, input_bits, labelled_rows, target_ports, with_targets
from circuitnn.learn.data.scoring import Score, score_outputs
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.network import Network
from circuitnn.model.ports import Bits, Ports
from circuitnn.model.reading import Reading
from circuitnn.simulate.simulator import Simulator

# A file, a pair (X, y), or X alone: an array, or a data frame that may hold the labels too.
type Data = PathLike | Any

_RUN_CYCLES = "Run its cycles with circuitnn run --vectors."


class Encoded(NamedTuple):
    """A data set as a model reads it. `data.targets` is empty if it has no labels."""

    model: Circuit | Network
    data: Dataset
    bits: Bits
    outputs: Ports
    # For a network, with the defaults filled in.
    reading: Reading


def score(
    model: Source,
    data: Data,
    *,
    label: str | None = None,
    input_levels: Iterable[float] | None = None,
    read: str | None = None,
    activations: Iterable[str] | None = None,
    weights: Iterable[str] | None = None,
) -> Score:
    """The accuracy and confusion matrix of a circuit or a network, on a file, a data frame or a pair (X, y).

    `label` is the column with the right answers. By default it is the one named like the output.
    """
    reading, thing = Reading.of(input_levels, read, activations, weights), resolve(model)
    check_reading(reading, [thing])
    return score_encoded(encode(thing, data, reading, label))


def score_encoded(encoded: Encoded) -> Score:
    model, data, bits, outputs, reading = encoded
    target_ports(data, outputs)
    if isinstance(model, Network):
        from circuitnn.neural.enumeration import output_bits

        given = output_bits(model, reading, bits)
    else:
        given = Simulator(model).run(bits)
    return score_given(data, outputs, given)


def score_given(data: Dataset, outputs: Ports, given: Bits) -> Score:
    """`given` has a model's output bits for every row, labelled or not."""
    known = labelled_rows(data)
    if len(known) < len(data):
        given = given[has_label(data)]
    return replace(score_outputs(known, outputs, given), unlabelled=len(data) - len(known))


def encode(thing: Thing, data: Data, reading: Reading | None = None, label: str | None = None) -> Encoded:
    """Every row as input bits, through the model's features. The data need not have labels."""
    model = thing if isinstance(thing, Network) else circuit_of(thing)
    inputs, reading = model.inputs, reading or Reading()
    columns = [*inputs.by_name, *(feature.column for feature in inputs.features.values())]
    dataset = as_dataset(data, label, [*columns, *model.outputs.by_name])
    if isinstance(model, Circuit):
        model.require_combinational("a data set", _RUN_CYCLES)
        outputs = model.outputs
    elif model.is_recurrent:
        raise CircuitError("a data set cannot describe a recurrent network", Place(model.source), _RUN_CYCLES)
    else:
        dataset = replace(dataset, is_named=dataset.is_named and model.named_ports)
        reading = _reading_for(model, reading, dataset, label)
        outputs = reading.outputs(model)
    dataset = with_targets(dataset, label, inputs, outputs)
    return Encoded(model, dataset, input_bits(dataset, inputs, reading.levels), outputs, reading)


def as_dataset(data: Data, label: str | None = None, expected: Iterable[str] = ()) -> Dataset:
    """The label and the `expected` columns help to find a file's header."""
    if not isinstance(label, str | None):
        hint = "Give a name as text, or several with commas. Labels with no name go in a pair (X, y)."
        raise CircuitError(f"the label {label!r:.40} is not the name of a column", hint=hint)
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str | os.PathLike):
        return read_dataset(as_path(data), [*expected, *filter(None, [label])])
    return dataset_of(*data) if isinstance(data, tuple) and len(data) == 2 else dataset_of(data)


def _reading_for(network: Network, reading: Reading, data: Dataset, label: str | None) -> Reading:
    """Several scores against one column of labels are read by argmax, unless something says otherwise."""
    if not (reading.read or network.read) and len(network.outputs.by_name) > 1:
        by_argmax = replace(reading, read="argmax")
        if len(with_targets(data, label, network.inputs, by_argmax.outputs(network)).targets) == 1:
            reading = by_argmax
    return reading.resolved(network)
