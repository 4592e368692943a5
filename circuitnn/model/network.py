"""The Network: a strictly layered list of sparse weights, biases and activations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from circuitnn.model.activations import ACTIVATIONS, Reals
from circuitnn.model.display import Displayable
from circuitnn.model.ports import Ports

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Layer:
    """`weights` is shaped (out, in). `activation` is a key of ACTIVATIONS."""

    weights: csr_array
    bias: Reals
    activation: str
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Network(Displayable):
    """Each layer reads only the one before. Without `named_ports`, the port names are made up."""

    inputs: Ports
    outputs: Ports
    layers: tuple[Layer, ...]
    named_ports: bool = True
    name: str = ""
    source: str | None = None

    def __call__(self, values: ArrayLike) -> Reals:
        """(vectors, inputs) to (vectors, outputs)."""
        signals: Reals = np.asarray(values, np.float32)
        for layer in self.layers:
            signals = ACTIVATIONS[layer.activation](signals @ layer.weights.T + layer.bias)
        return signals
