"""A network's truth table, from running it on every input with a bound on rounding errors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from circuitnn.model.activations import Activation, Reals
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import Place, Undecided
from circuitnn.model.network import Layer, Network
from circuitnn.model.ports import Bits, describe_values
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.neural.rounding import CURVE_ERROR, Bounded, BoundedLayer, Mask, is_certain
from circuitnn.simulate.packing import Words, as_integers, pack

MOST_INPUTS = 22
# The most rows times neurons that are run, which is about a minute's work.
_MOST_VALUES = 1 << 30
_BLOCK_VALUES = 1 << 15


class LayerActivity(NamedTuple):
    """What one layer's neurons do over all inputs. A neuron is on where its sum is above 0."""

    # Truth tables, as in `logic.truth_tables`.
    tables: list[int]
    # The lowest and highest value while off, and while on. They are ±inf if it never is.
    off: tuple[Reals, Reals]
    on: tuple[Reals, Reals]


class NetworkTables(NamedTuple):
    layers: list[LayerActivity]
    # The truth table of each output bit.
    outputs: list[int]


def can_enumerate(network: Network) -> bool:
    work = sum(network.sizes) + network.weight_count // 100
    return network.inputs.width <= MOST_INPUTS and work << network.inputs.width <= _MOST_VALUES


def output_bits(network: Network, reading: Reading, bits: ArrayLike) -> Bits:
    """Rows of input bits to the bits of `reading.outputs(network)`, by running the network."""
    return read_bits(
        reading.values(network, bits), reading.resolved(network).read, reading.class_bits(network)
    )


def read_bits(values: Reals, read: str | None, class_bits: Bits | None) -> Bits:
    """The bits that real outputs stand for. `class_bits` are those of the Reading."""
    bits = (values > (0.5 if read == "probability" else 0)).view(np.uint8)
    if class_bits is None:
        return bits
    return np.asarray(class_bits[values.argmax(axis=-1) if read == "argmax" else bits[..., 0]])


def tabulate(network: Network, reading: Reading, progress: Progress = silent) -> NetworkTables:
    """For a resolved reading. Raises Undecided if rounding could change an output."""
    recorders = [_Recorder(layer) for layer in network.layers]
    levels = np.array(reading.levels, network.layers[0].bias.dtype).astype(np.float64)
    outputs, class_bits = [], reading.class_bits(network)
    for bits in _blocks(network, progress):
        signals = Bounded(levels[bits], np.zeros(bits.shape))
        for recorder in recorders:
            sums, signals = recorder.run(signals)
        # A softmax keeps the order of its sums, which are known more closely.
        by_sums = reading.read == "argmax" and network.layers[-1].activation == Activation.SOFTMAX
        scores = sums if by_sums else signals
        certain = _is_clear(scores, reading.read, 8 * CURVE_ERROR * by_sums)
        if not certain.all():
            raise _too_close(network, bits[np.argmin(certain)], signals.values[np.argmin(certain)])
        outputs.append(pack(read_bits(scores.values, reading.read, class_bits)))
    return NetworkTables([recorder.activity() for recorder in recorders], as_integers(np.hstack(outputs)))


def _blocks(network: Network, progress: Progress) -> Iterator[Bits]:
    width = network.inputs.width
    size = 1 << min(width, max(6, (_BLOCK_VALUES // max(1, *network.sizes)).bit_length()))
    for start in in_time(range(0, 1 << width, size), size):
        progress("Running the network on every input", start / (1 << width))
        yield (np.arange(start, start + size)[:, None] >> np.arange(width) & 1).astype(np.uint8)


class _Recorder:
    """Runs one layer on block after block, and keeps what its neurons did."""

    def __init__(self, layer: Layer) -> None:
        self._layer = BoundedLayer(layer)
        self._fired: list[Words] = []
        # The least value while off and while on, and the same for the negated values.
        self._least = np.full((4, len(layer.bias)), np.inf)

    def run(self, before: Bounded) -> tuple[Bounded, Bounded]:
        """The sums and the values."""
        sums, after = self._layer.run(before)
        fired = sums.values > 0
        self._fired.append(pack(fired.view(np.uint8)))
        for index, least in enumerate(self._least):
            signed = -after.values if index >> 1 else after.values
            np.minimum(least, np.where(fired == index & 1, signed, np.inf).min(axis=0), out=least)
        return sums, after

    def activity(self) -> LayerActivity:
        least = self._least
        return LayerActivity(
            as_integers(np.hstack(self._fired)), (least[0], -least[2]), (least[1], -least[3])
        )


def _is_clear(scores: Bounded, read: str | None, slack: float) -> Mask:
    """For each row, whether every run reads the same bits."""
    values, error = scores
    if read == "argmax":
        best = np.arange(len(values)), values.argmax(axis=1)
        certain = is_certain(values[best][:, None] - values, error[best][:, None] + error, slack)
        certain[best] = True
    else:
        certain = is_certain(values - (0.5 if read == "probability" else 0), error)
    return np.asarray(certain.all(axis=1))


def _too_close(network: Network, bits: Bits, values: Reals) -> Undecided:
    given = describe_values(network.inputs.gather(bits), MOST_INPUTS)
    shown = ", ".join(f"{value:.9g}" for value in values[:8])
    return Undecided(
        f"at {given}, rounding could change what the network's output ({shown}) is read as",
        Place(network.source),
        "Runtimes may disagree there, so it has no one exact function. Train it further from the boundary.",
    )
