"""Fits a gate to each neuron's truth table. An output that no gate fits is built from its table alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from circuitnn.explainer.naming import with_small_weights
from circuitnn.explainer.table_gates import add_function
from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality, wire
from circuitnn.logic.literals import literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import to_bits
from circuitnn.logic.truth_tables import all_ones, input_tables
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import Layer, Network
from circuitnn.model.reading import Reading
from circuitnn.neural.enumeration import LayerActivity, NetworkTables

# Weights are rounded to these sizes in turn, until they give the right table.
_WEIGHT_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 256, 4096, 1 << 16)
# A neuron is fitted only if its fan-in times the rows of the truth table is at most this.
_MOST_CELLS = 1 << 25


class FittedGates(NamedTuple):
    netlist: Netlist
    # For each hidden layer, the signal that is 1 where each neuron is on, if it has a gate.
    neurons: list[list[int | None]]
    # The output bits that no gate over the neurons gives.
    from_table: list[str]


def fit_gates(network: Network, reading: Reading, tables: NetworkTables) -> FittedGates:
    """Every gate is checked against the tables on every input, so the outputs are exact."""
    gates = _Fitter(network)
    low, high = reading.levels
    signals: list[int | None] = list(range(1, network.inputs.width + 1))
    # effects[i, j] is how much value i of the layer before rises when signals[j] turns on.
    effects = sparse.eye_array(len(signals), format="csr") * (high - low)
    neurons: list[list[int | None]] = []
    for layer, activity in zip(network.layers[:-1], tables.layers, strict=False):
        effects = sparse.csr_array(layer.weights @ effects)
        if layer.activation == Activation.LINEAR:
            neurons.append([None] * len(layer.bias))
            continue
        rows = zip(layer.labels, activity.tables, _rows(effects), strict=True)
        signals = [gates.add(label, table, signals, weights) for label, table, weights in rows]
        neurons.append(signals)
        effects = sparse.diags_array(_swings(layer, activity), format="csr")
    effects = sparse.csr_array(network.layers[-1].weights @ effects)
    names, from_table, drivers = reading.outputs(network).names, [], []
    for name, table, weights in zip(
        names, tables.outputs, _output_rows(effects, network, reading), strict=True
    ):
        driver = gates.add(name, table, signals, weights)
        if driver is None:
            from_table.append(name)
            driver = add_function(gates.netlist, name, table, gates.shared)
        drivers.append(driver)
    gates.netlist.set_drivers(drivers)
    return FittedGates(gates.netlist, neurons, from_table)


def _rows(matrix: sparse.csr_array) -> Iterator[Reals]:
    return (matrix[[row]].toarray()[0] for row in range(matrix.shape[0]))


def _output_rows(effects: sparse.csr_array, network: Network, reading: Reading) -> Iterator[Reals]:
    """The weights worth trying for each output bit. Of two classes, only their difference matters."""
    class_bits = reading.class_bits(network)
    if class_bits is None and network.layers[-1].activation != Activation.SOFTMAX:
        yield from _rows(effects)
    elif effects.shape[0] > 2 or (class_bits is None and effects.shape[0] == 1):
        yield from [np.zeros(effects.shape[1])] * reading.outputs(network).width
    else:
        *first, last = _rows(effects)
        lead = last - sum(first)
        signs = (-1, 1) if class_bits is None else class_bits[1].astype(int) - class_bits[0]
        yield from (sign * lead for sign in signs)


def _swings(layer: Layer, activity: LayerActivity) -> Reals:
    """About how much each neuron's value rises when it turns on. It is 0 for a constant."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((sum(activity.on) - sum(activity.off)) / 2)


class _Fitter:
    """The netlist so far, and the truth table of each of its signals."""

    def __init__(self, network: Network) -> None:
        self._width = network.inputs.width
        self.netlist = Netlist(self._width, network.inputs.names)
        self.shared: dict[tuple[int, int], int] = {}
        self._tables = dict(enumerate(input_tables(self._width), 1))
        # The first signal with each table.
        self._originals = {table: signal for signal, table in self._tables.items()}

    def add(self, name: str, table: int, signals: Sequence[int | None], weights: Reals) -> int | None:
        """A gate with this table and roughly these weights on these signals, if there is one."""
        ones = all_ones(self._width)
        if table in (0, ones):
            gate: Inequality | None = ALWAYS if table else NEVER
        elif table in self._originals:
            gate = wire(literal_of(self._originals[table]))
        elif table ^ ones in self._originals:
            gate = wire(literal_of(self._originals[table ^ ones], 1))
        else:
            gate = self._fitted(table, self._on_originals(signals, weights))
        if gate is None:
            return None
        signal = self.netlist.append(gate, name)
        self._tables[signal] = table
        if len(gate.inputs) > 1:
            self._originals[table] = signal
        return signal

    def _on_originals(self, signals: Sequence[int | None], weights: Reals) -> dict[int, float]:
        """Weights on constants are dropped, and those on duplicates go to what they duplicate."""
        merged: dict[int, float] = {}
        for signal, weight in zip(signals, weights.tolist(), strict=True):
            if signal is not None and weight:
                is_original = self._originals.get(self._tables[signal]) == signal
                for source, sign in [(signal, 1)] if is_original else self.netlist.gates[signal].terms:
                    merged[source] = merged.get(source, 0) + sign * weight
        return {signal: weight for signal, weight in merged.items() if weight}

    def _fitted(self, table: int, weights: dict[int, float]) -> Inequality | None:
        rows = 1 << self._width
        if not 0 < rows * len(weights) <= _MOST_CELLS:
            return None
        bits = to_bits([self._tables[signal] for signal in weights], rows)
        fires = to_bits([table], rows)[0].view(bool)
        on, off = bits[:, fires].astype(np.float64), bits[:, ~fires].astype(np.float64)
        real = np.array([*weights.values()])
        for size in _WEIGHT_SIZES:
            whole = np.rint(real * (size / np.abs(real).max()))
            threshold = int((whole @ off).max()) + 1
            if (whole @ on).min() >= threshold:
                gate = Inequality.on_nodes(zip(weights, map(int, whole), strict=True), threshold)
                return with_small_weights(gate)
        return None
