"""Circuits learned from data, beside scikit-learn's models and onnxruntime. All times are CPU time."""

import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import onnxruntime
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import circuitnn
from benchmarks.measure import print_table
from circuitnn.api.learning.scoring import as_dataset, encode

# Where Debian's dataset-fashion-mnist puts its files.
_FASHION = Path("/usr/share/datasets/fashion-mnist")


def run(corpus: Path) -> None:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as name:
        header = ["set", "test %", "MLP", "forest", "gates", "s", "kept"]
        print_table("IWLS 2020, with default settings", header, contest(corpus / "data"))
        print_table("Fashion-MNIST, 256 hidden", ["", "circuitnn", "peer"], fashion(Path(name)))
        checks, seconds = _timed(lambda: check_estimator(circuitnn.CircuitClassifier(), on_fail=None))
        statuses = [check["status"] for check in checks]
        header = ["passed", "skipped", "failed"]
        print_table(
            "scikit-learn's estimator checks", [*header, "s"], [[*map(statuses.count, header), seconds]]
        )


def _timed[Result](job: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def contest(folder: Path) -> Iterator[list[object]]:
    accuracies = []
    for path in sorted(folder.glob("ex*.train.pla")):
        test = path.with_name(path.name.replace("train", "test"))
        result, seconds = _timed(lambda: circuitnn.train(path, test=test))  # noqa: B023
        peers = (
            MLPClassifier((64,), early_stopping=True, learning_rate_init=0.01, random_state=0),
            RandomForestClassifier(100, random_state=0),
        )
        theirs = [100 * peer.fit(*_arrays(path)).score(*_arrays(test)) for peer in peers]
        accuracies.append([100 * result.test_accuracy, *theirs])
        [kept] = result.kept.values()
        yield [
            path.name.partition(".")[0],
            *(f"{each:.1f}" for each in accuracies[-1]),
            result.gates,
            seconds,
            kept.name,
        ]
    better = fmean(max(theirs) for _, *theirs in accuracies)
    yield [
        "mean",
        *(f"{each:.1f}" for each in np.mean(accuracies, axis=0)),
        "",
        "",
        f"better peer: {better:.1f}",
    ]


def _arrays(path: Path) -> tuple[np.ndarray, np.ndarray]:
    *inputs, output = as_dataset(path).columns.values()
    return np.transpose(inputs), output


def fashion(scratch: Path) -> Iterator[list[object]]:
    (X, y), test = _images("train"), _images("t10k")
    result, ours = _timed(lambda: circuitnn.train((X, y), hidden=256, test=test))
    mlp, theirs = _timed(lambda: MLPClassifier((256,), early_stopping=True, random_state=0).fit(X / 255, y))
    yield [
        "test %, beside MLPClassifier",
        f"{result.test_accuracy:.2%}",
        f"{mlp.score(test[0] / 255, test[1]):.2%}",
    ]
    yield ["training s", ours, theirs]
    path = scratch / "fashion.yaml"
    yield ["save s", _timed(lambda: circuitnn.save(result.circuit, path))[1], ""]
    circuit, seconds = _timed(lambda: circuitnn.load(path))
    yield ["load s", seconds, ""]
    score, seconds = _timed(lambda: circuitnn.score(circuit, test))
    assert score == result.test_score
    yield ["score s", seconds, ""]
    yield ["images a second, beside onnxruntime", *_speeds(circuit, encode(circuit, (X, y)).bits, scratch)]


def _images(part: str) -> tuple[np.ndarray, np.ndarray]:
    pixels = gzip.decompress((_FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((_FASHION / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    return np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784), np.frombuffer(
        labels, np.uint8, offset=8
    )


def _speeds(circuit: circuitnn.Circuit, bits: np.ndarray, scratch: Path) -> list[float]:
    """Each side runs on one thread, from the features' bits in the type that it takes."""
    simulator = circuitnn.Simulator(circuit, threads=1)
    circuitnn.save(circuitnn.compile(circuit), path := scratch / "fashion.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    feed = {session.get_inputs()[0].name: bits.astype(np.float32)}
    assert (session.run(None, feed)[0] == simulator.run(bits)).all()
    jobs = (lambda: simulator.run(bits), lambda: session.run(None, feed))
    return [len(bits) / min(_timed(job)[1] for _ in range(3)) for job in jobs]
