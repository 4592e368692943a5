"""Which layers hold each signal. A layer reads only the one before, so signals are carried along."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.compiler.ranges import FITS, within_range
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted
from circuitnn.model.network import Indices

_SIZES_SHOWN = 12


class Wiring(NamedTuple):
    """Every connection of a netlist, sorted. Node n reads `sources[starts[n] : starts[n + 1]]`."""

    starts: Indices
    sources: Indices
    readers: Indices
    inverted: Indices
    # Where each connection stands among the literals of all gates.
    order: Indices

    @classmethod
    def of(cls, netlist: Netlist) -> Wiring:
        gates = netlist.gates.values()
        fanins = [0] * (netlist.input_count + 1) + [len(gate.inputs) for gate in gates]
        literals = np.fromiter(chain.from_iterable(gate.literals for gate in gates), np.intp)
        readers = np.repeat(np.arange(len(fanins)), fanins)
        order = np.argsort(readers * (2 * len(fanins)) + literals, kind="stable")
        sources, inverted = np.divmod(literals[order], 2)
        return cls(np.cumsum([0, *fanins]), sources, readers, inverted, order)


class Spans(NamedTuple):
    """Each signal is computed in layer `first`, 0 for an input, and carried up to layer `last`.

    Layer `depth` holds the outputs and nothing else, so `last` stops short of it.
    """

    first: Indices
    last: Indices
    depth: int

    def sizes(self, output_count: int) -> list[int]:
        """The number of signals in each layer, inputs first."""
        arriving = np.bincount(self.first, minlength=self.depth + 1)
        leaving = np.bincount(self.last + 1, minlength=self.depth + 1)
        # Node 0 is the constant, which no layer holds.
        arriving[0], leaving[1] = arriving[0] - 1, leaving[1] - 1
        return [*np.cumsum(arriving - leaving)[: self.depth].tolist(), output_count]


def earliest_layers(netlist: Netlist) -> Indices:
    return np.array(netlist.levels, np.intp)


def spans(netlist: Netlist, first: Indices, finished: NDArray[np.bool_] | None = None) -> Spans:
    """For gates in the given layers. Only a `finished` gate, by default any, can be an output neuron."""
    may_end, drivers = np.zeros(len(first), bool), netlist.drivers
    may_end[drivers] = True if finished is None else finished[drivers]
    depth = int((first + ~may_end).max(initial=1))
    wiring = Wiring.of(netlist)
    last = first.copy()
    np.maximum.at(last, wiring.sources, first[wiring.readers] - 1)
    last[drivers] = depth - 1
    return Spans(first, last, depth)


def layer_sizes(circuit: Circuit) -> list[int]:
    """The sizes of the step network that the circuit compiles to, inputs first, without building it."""
    netlist = within_range(Netlist.from_circuit(circuit), FITS[Activation.STEP])
    return spans(netlist, earliest_layers(netlist)).sizes(len(netlist.outputs))


def describe_shape(sizes: Sequence[int]) -> str:
    """`2-2-1 (2 layers, 3 neurons)`. The middle of a deep network is left out."""
    shown = sizes if len(sizes) <= _SIZES_SHOWN else [*sizes[:4], "...", *sizes[-4:]]
    totals = f"{counted(len(sizes) - 1, 'layer')}, {counted(sum(sizes[1:]), 'neuron')}"
    return f"{'-'.join(map(str, shown))} ({totals})"
