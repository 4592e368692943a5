"""NumPy archives: `W0, b0, W1, b1, ...`, dense or CSR, with plain text arrays beside them."""

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circuitnn.formats.networks.arrays import NESTING, Description, dense_bytes
from circuitnn.formats.networks.bare_weights import array_network
from circuitnn.formats.registry import Context
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network

_MOST_DENSE_BYTES = 64 << 20
_MOST_UNPACKED_BYTES = 8 * limits.DENSE_BYTES
_CSR_PARTS = ("data", "indices", "indptr")
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError, MemoryError)


def write(network: Network, stream: BinaryIO, context: Context) -> None:
    # As numpy.savez_compressed does, but an array at a time and five times faster.
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for key, array in _arrays(network):
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _arrays(network: Network) -> Iterator[tuple[str, NDArray[Any]]]:
    for key, value in vars(Description.of(network)).items():
        if value is not None and key != "labels":
            yield key, np.array(value, str)
    sparse = dense_bytes(network) > _MOST_DENSE_BYTES
    for index, layer in enumerate(network.layers):
        if sparse:
            yield from ((f"W{index}_{part}", getattr(layer.weights, part)) for part in _CSR_PARTS)
        else:
            yield f"W{index}", layer.weights.toarray()
        yield f"b{index}", layer.bias
        yield f"labels{index}", np.array(layer.labels, str)


def read(data: bytes, context: Context) -> Network:
    arrays: dict[str, Any] = {}
    texts: dict[str, list[str]] = {}
    for key, array in members(data):
        if NESTING.get(key) in (0, 1) or re.fullmatch(r"labels\d+", key):
            if array.size and array.dtype.kind not in "SU":
                raise CircuitError(f"'{key}' does not hold text", hint="Store names as strings.")
            # A deep network repeats each label hundreds of times.
            texts[key] = [*map(sys.intern, array.reshape(-1).astype(str, copy=False).tolist())]
        else:
            arrays[key] = array
    _join_sparse(arrays, len(texts.get("inputs", ())) + len(texts.get("state", ())))
    fields: dict[str, Any] = {
        key: texts[key] if NESTING[key] else "".join(texts[key]) for key in texts.keys() & NESTING
    }
    labels = [texts.get(f"labels{index}", ()) for index in range(len(texts) - len(fields))]
    return array_network(arrays, Description(labels=labels, **fields), context)


def members(data: bytes) -> Iterator[tuple[str, NDArray[Any]]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
                cause = f"this unpacks to more than the limit of {_MOST_UNPACKED_BYTES >> 30} GB"
                raise CircuitError(cause, hint="Store the weights as CSR.")
            for member in archive.infolist():
                with archive.open(member) as stream:
                    _refuse_objects(stream)
                    array = np.lib.format.read_array(stream, allow_pickle=False)
                yield member.filename.removesuffix(".npy"), array
    except _DAMAGE as error:
        raise CircuitError(
            f"this is not a whole .npz archive: {error}", hint="It may be cut short; copy or write it again."
        ) from None


def _refuse_objects(stream: IO[bytes]) -> None:
    """Reads the array's header, and rewinds."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    _, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise CircuitError(
            "this holds pickled Python objects, which are never loaded",
            hint="Store plain arrays, one for each weight matrix: numpy.savez(path, W0=..., b0=...).",
        )
    stream.seek(0)


def _join_sparse(arrays: dict[str, Any], width: int) -> None:
    """Replace the three CSR arrays of each layer with one matrix."""
    index = 0
    while any(f"W{index}_{part}" in arrays for part in _CSR_PARTS):
        try:
            data, indices, indptr = (arrays.pop(f"W{index}_{part}") for part in _CSR_PARTS)
            if indices.dtype.kind not in "iu" or indptr.dtype.kind not in "iu":
                raise ValueError("its indices are not integers")
            shape = len(indptr) - 1, width or int(indices.max(initial=-1)) + 1
            matrix = csr_array((data, indices, indptr), shape=shape)
            matrix.check_format()
        except (KeyError, ValueError, TypeError) as error:
            raise CircuitError(
                f"W{index} is not a whole CSR matrix: {error}",
                hint=f"It takes W{index}_data, W{index}_indices and W{index}_indptr.",
            ) from None
        arrays[f"W{index}"], width = matrix, shape[0]
        index += 1
