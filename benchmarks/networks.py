"""Compiled networks: their sizes beside reifier's published ones, SHA-256, calls, and conversion."""

import hashlib
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnxruntime

import circuitnn
from benchmarks.measure import CIRCUITNN, best_seconds, measure_process, print_table

# Layers, neurons and weights at reifier's commit 0fd3dcb. It builds SHA-256 from its own source.
_REIFIER = {
    "8-bit adder": (5, 125, 297),
    "32-bit adder": (5, 905, 7_109),
    "16-input XOR": (2, 17, 272),
    "SHA-256": (1_411, 2_273_111, 5_990_000),
}
_INITIAL_STATE = 0x6A09E667BB67AE853C6EF372A54FF53A510E527F9B05688C1F83D9AB5BE0CD19
_PADDED_ABC = int.from_bytes(b"abc\x80" + bytes(59) + bytes([24]), "big")
_VECTORS = 1_000_000


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        header = ["circuit", "layers / neurons / weights", "reifier", "ratio of neurons", "s", "MB"]
        print_table("`compile --optimize`, whole commands", header, _sizes(corpus, Path(name)))
        header = ["circuit", "network(bits) s", "onnxruntime s", "speed-up", "bits to float32 s"]
        print_table("A step network on a million vectors", header, _calls(corpus, Path(name)))
        header = ["network", "convert s", "MB"]
        print_table("A binarised PyTorch state to YAML, whole commands", header, _conversions(Path(name)))


def _adder(width: int) -> dict:
    return {
        "inputs": {"a": width, "b": width},
        "outputs": {"s": width},
        "gates": {"s": f"(a + b) % {2**width}"},
    }


def _sizes(corpus: Path, scratch: Path) -> Iterator[list[object]]:
    parity = {"inputs": {"x": 16}, "outputs": ["y"], "gates": {"y": "XOR(x)"}}
    written = {"8-bit adder": _adder(8), "32-bit adder": _adder(32), "16-input XOR": parity}
    for name, theirs in _REIFIER.items():
        source, output = corpus / "crypto/sha256.aig", scratch / "network.npz"
        if name in written:
            circuitnn.save(circuitnn.from_dict(written[name]), source := scratch / "circuit.yaml")
        usage = measure_process(CIRCUITNN, "compile", source, "--optimize", "-o", output)
        assert usage.status == 0, f"compile exited with {usage.status} on the {name}"
        network = circuitnn.load(output)
        if name not in written:
            bits = network(network.inputs.flatten({"block": _PADDED_ABC, "state": _INITIAL_STATE}))
            assert network.outputs.gather(bits)["digest"].to_bytes(32) == hashlib.sha256(b"abc").digest()
        ours = len(network.layers), sum(network.sizes[1:]), network.weight_count
        shapes = [" / ".join(f"{figure:,}" for figure in figures) for figures in (ours, theirs)]
        yield [name, *shapes, ours[1] / theirs[1], *usage[:2]]


def _conversions(scratch: Path) -> Iterator[list[object]]:
    rng, source = np.random.default_rng(0), scratch / "state.npz"
    for sizes in (64, 64, 32, 10), (784, 256, 256, 10):
        state = {}
        for at, (width, height) in enumerate(pairwise(sizes)):
            state[f"{3 * at}.weight"] = rng.normal(size=(height, width)).astype(np.float32)
            for name in "weight", "bias", "running_mean", "running_var":
                state[f"{3 * at + 1}.{name}"] = rng.uniform(0.5, 2, height).astype(np.float32)
        np.savez(source, **state)
        options = "--input-levels=-1,1", "--read=argmax", "--activations=sign,linear", "--weights=sign"
        usage = measure_process(CIRCUITNN, "convert", source, *options, "-o", scratch / "binarised.yaml")
        assert usage.status == 0, f"convert exited with {usage.status}"
        yield ["-".join(map(str, sizes)), *usage[:2]]


def _calls(corpus: Path, scratch: Path) -> Iterator[list[object]]:
    for name, source in ("8-bit adder", _adder(8)), ("c432", corpus / "iscas85/c432.bench"):
        yield [name, *_call(circuitnn.compile(source), scratch / "network.onnx")]


def _call(network: circuitnn.Network, path: Path) -> list[float]:
    circuitnn.save(network, path)
    session = onnxruntime.InferenceSession(path)
    bits = np.random.default_rng(0).integers(0, 2, (_VECTORS, network.inputs.width), np.uint8)
    floats = bits.astype(np.float32)
    assert np.array_equal(network(bits), session.run(None, {"inputs": floats})[0])
    ours = best_seconds(lambda: network(bits))
    theirs = best_seconds(lambda: session.run(None, {"inputs": floats}), repeats=2)
    return [ours, theirs, theirs / ours, best_seconds(lambda: bits.astype(np.float32))]
