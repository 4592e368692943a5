"""safetensors: `0.weight, 0.bias, 2.weight, ...`, the state of a `torch.nn.Sequential`."""

import json
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from circuitnn.formats.networks.arrays import Description, dense_layers
from circuitnn.formats.networks.bare_weights import array_network
from circuitnn.formats.registry import Context
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1"}


def write(network: Network, stream: BinaryIO, context: Context) -> None:
    tensors = {}
    # The odd positions of the Sequential are the activations, which have no state.
    for index, (weights, bias) in enumerate(dense_layers(network)):
        tensors[f"{2 * index}.weight"], tensors[f"{2 * index}.bias"] = weights, bias
    try:
        stream.write(safetensors.numpy.save(tensors, Description.of(network).metadata()))
    except safetensors.SafetensorError as error:
        raise CircuitError(f"safetensors cannot hold this network: {error}", hint="Write .npz.") from None


def read(data: bytes, context: Context) -> Network:
    try:
        tensors = safetensors.deserialize(data)  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise CircuitError(
            f"this is not a whole safetensors file: {error}",
            hint="It may be cut short; copy or write it again.",
        ) from None
    # The library gives metadata only for a path. It has just checked this header.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    bfloats = {key for key, tensor in tensors if tensor["dtype"] == "BF16"}
    arrays = {key: _array(key, tensor) for key, tensor in sorted(tensors)}
    return array_network(
        arrays, Description.from_metadata(header.get("__metadata__") or {}), context, bfloats
    )


def _array(key: str, tensor: dict[str, Any]) -> NDArray[Any]:
    if tensor["dtype"] == "BF16":
        # bfloat16 is the upper half of a float32.
        values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
    elif tensor["dtype"] in _DTYPES:
        values = np.frombuffer(tensor["data"], _DTYPES[tensor["dtype"]])
    else:
        raise CircuitError(f"'{key}' has the unsupported type {tensor['dtype']}", hint="Store float32.")
    return values.reshape(tensor["shape"])
