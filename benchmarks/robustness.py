"""`robust` on binarised networks, beside running every neighbour in onnxruntime."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import batched, combinations, pairwise
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

import circuitnn
from benchmarks.measure import print_table

# The sizes of the layers, the flips, and how many rows circuitnn and onnxruntime get.
_JOBS = [((64, 64, 32, 10), 3, 500, 10), ((784, 256, 256, 10), 2, 30, 2)]


def run(corpus: Path) -> None:
    header = ["network", "flips", "neighbours", "s a row", "onnxruntime s a row", "speed-up"]
    with tempfile.TemporaryDirectory() as name:
        print_table("CPU time, set-up included", header, _rows(Path(name) / "network.onnx"))


def _rows(path: Path) -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for sizes, flips, count, compared in _JOBS:
        onnx.save(_network(sizes, rng), path)
        rows = rng.integers(0, 2, (count, sizes[0]), dtype=np.uint8)
        start = time.process_time()
        result = circuitnn.robust(path, rows, flips, input_levels=(-1, 1), read="argmax")
        ours = (time.process_time() - start) / count
        counts, theirs = _brute_force(path, rows[:compared], flips)
        assert counts == [row.changed for row in result.rows[:compared]]
        yield ["-".join(map(str, sizes)), flips, result.neighbours, ours, theirs, theirs / ours]


def _network(sizes: Sequence[int], rng: np.random.Generator) -> onnx.ModelProto:
    """Random weights of ±1, with the sign between layers. No sum is ever 0."""
    nodes, arrays, value = [], [], "x"
    for at, shape in enumerate(pairwise(sizes)):
        weights, bias = rng.choice([-1, 1], shape), rng.integers(-3, 3, shape[1]) + 0.5
        arrays.append(numpy_helper.from_array(weights.astype(np.float32), f"w{at}"))
        arrays.append(numpy_helper.from_array(bias.astype(np.float32), f"b{at}"))
        if at:
            nodes.append(helper.make_node("Sign", [value], [value := f"sign{at}"]))
        nodes.append(helper.make_node("Gemm", [value, f"w{at}", f"b{at}"], [value := f"sum{at}"]))
    ends = [("x", sizes[0]), (value, sizes[-1])]
    given, scores = (helper.make_tensor_value_info(end, onnx.TensorProto.FLOAT, ["n", n]) for end, n in ends)
    graph = helper.make_graph(nodes, "binarised", [given], [scores], arrays)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def _brute_force(path: Path, rows: np.ndarray, flips: int) -> tuple[list[int], float]:
    """How many neighbours of each row change the class, and the seconds a row spent inside onnxruntime."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, counts, seconds = onnxruntime.InferenceSession(path, options), [], 0.0
    for row in 2 * rows.astype(np.float32) - 1:
        own, changed = session.run(None, {"x": row[None]})[0].argmax(), 0
        for size in range(1, flips + 1):
            for sets in batched(combinations(range(len(row)), size), 2048, strict=False):
                inputs = np.tile(row, (len(sets), 1))
                inputs[np.arange(len(sets))[:, None], sets] *= -1
                start = time.process_time()
                [scores] = session.run(None, {"x": inputs})
                seconds += time.process_time() - start
                changed += int((scores.argmax(axis=1) != own).sum())
        counts.append(changed)
    return counts, seconds / len(rows)
