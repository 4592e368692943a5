"""From a data set to a circuit: chooses its ports, learns each label, and joins the results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circuitnn.learn.data.binarisation import choose_inputs, choose_outputs, identifier
from circuitnn.learn.data.dataset import Dataset
from circuitnn.learn.data.encoding import input_bits, target_bits, target_ports
from circuitnn.learn.data.scoring import port_values
from circuitnn.learn.fitting.problem import LabelProblem, Rows
from circuitnn.learn.fitting.selection import Trial, select
from circuitnn.logic.literals import FALSE, copied, literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import stage
from circuitnn.model.ports import Ports
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training


class Learned(NamedTuple):
    circuit: Circuit
    trials: dict[str, list[Trial]]
    held_out_rows: int


def choose_ports(data: Dataset) -> tuple[Ports, Ports]:
    outputs = choose_outputs(data)
    return choose_inputs(data, outputs), outputs


@stage("training")
def learn_classifier(
    data: Dataset,
    ports: tuple[Ports, Ports],
    hidden: Sequence[int] | None,
    max_weight: int | None,
    training: Training,
    progress: Progress,
) -> Learned:
    """Every row must have its labels."""
    inputs, outputs = ports
    bits, wanted = input_bits(data, inputs), target_bits(data, outputs)
    joined = Netlist(inputs.width, inputs.names)
    trials, drivers, held_out_rows = {}, dict[int, int](), 0
    for port in target_ports(data, outputs):
        values, first, classes = np.unique(port_values(wanted, port), return_index=True, return_inverse=True)
        labels = outputs.labels.get(port.name)
        names = [identifier(labels[value] if labels else f"{port.name}_{value}") for value in values.tolist()]
        class_bits = wanted[first][:, list(port.positions)]
        problem = LabelProblem(Rows(bits, classes), None, class_bits, names, max_weight, training, progress)
        netlist, trials[port.name], held_out_rows = select(problem, hidden)
        drivers.update(zip(port.positions, _copy_into(joined, netlist), strict=True))
    joined.set_outputs(drivers[position] for position in range(outputs.width))
    circuit = joined.circuit(outputs)
    return Learned(replace(circuit, inputs=_used(inputs, circuit)), trials, held_out_rows)


def _copy_into(joined: Netlist, netlist: Netlist) -> list[int]:
    """The literals of the netlist's outputs."""
    literals = dict(enumerate([FALSE, *joined.inputs]))
    for node in netlist.cone():
        literals[node] = literal_of(joined.append(netlist.gates[node].through(literals), netlist.names[node]))
    return copied(literals, netlist.outputs)


def _used(inputs: Ports, circuit: Circuit) -> Ports:
    """Without the features that no gate reads. Columns of bits all stay, so that they pair by position."""
    read = {*circuit.drivers}.union(*(gate.inputs for gate in circuit.gates))
    features = {name: feature for name, feature in inputs.features.items() if name in read}
    features = features or dict([*inputs.features.items()][:1])
    return Ports(features, features=features) if features else inputs
