"""Training: the time to a correct XOR beside scikit-learn, and how many seeds end in a proof."""

import itertools
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

import circuitnn
from benchmarks.measure import CIRCUITNN, best_seconds, measure_process, print_table

EXAMPLES = Path(__file__).parent.parent / "circuits" / "trained"
SEGMENTS = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F, 0x77, 0x7C, 0x39, 0x5E, 0x79, 0x71]
XOR_ROWS, XOR_BITS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float), np.array([0, 1, 1, 0])
XOR_SEEDS = 30
# The quickest settings found for each solver, among both smooth activations and rates from 0.1 to 4.
PEERS: dict[str, dict[str, Any]] = {
    "Adam": {"solver": "adam", "activation": "tanh", "learning_rate_init": 0.3},
    "SGD": {"solver": "sgd", "activation": "logistic", "learning_rate_init": 3.0},
    "L-BFGS": {"solver": "lbfgs", "activation": "logistic"},
}


def two_layers(inputs: dict[str, int], width: int, outputs: int, **checks: Any) -> dict[str, Any]:
    gates = {
        "h": {"inputs": list(inputs), "width": width, "train": True},
        "y": {"inputs": ["h"], "train": True},
    }
    return {"inputs": inputs, "outputs": {"y": outputs}, "gates": gates, **checks}


def parity(inputs: int, width: int) -> dict[str, Any]:
    return two_layers({"x": inputs}, width, 1, spec={"y": "popcount(x) % 2"})


def adder(bits: int, width: int) -> dict[str, Any]:
    return two_layers({"a": bits, "b": bits}, width, bits + 1, spec={"y": "a + b"})


def decoder(digits: int, width: int) -> dict[str, Any]:
    rows = "".join(f"0x{digit:x} | 0x{lit:x}\n" for digit, lit in enumerate(SEGMENTS[:digits]))
    return two_layers({"d": 4}, width, 7, truth_table=f"d | y\n{rows}", assume=f"d < {digits}")


def comparator(bits: int) -> dict[str, Any]:
    gates = {"y": {"inputs": ["a", "b"], "train": True}}
    return {"inputs": {"a": bits, "b": bits}, "outputs": ["y"], "gates": gates, "spec": {"y": "a > b"}}


XOR = two_layers({"a": 1, "b": 1}, 2, 1, spec={"y": "a ^ b"})


def our_xor(seed: int) -> None:
    if circuitnn.train(XOR, seed=seed).status != "proved":
        raise RuntimeError(f"seed {seed} did not learn XOR")


def peer_xor(seed: int, **options: Any) -> None:
    from sklearn.neural_network import MLPClassifier

    for state in itertools.count(1000 * seed):
        with warnings.catch_warnings(action="ignore"):
            model = MLPClassifier((2,), random_state=state, **options).fit(XOR_ROWS, XOR_BITS)
        if (model.predict(XOR_ROWS) == XOR_BITS).all():
            return


def milliseconds(learn: Callable[[int], None]) -> float:
    """The mean over seeds, once the imports are done."""
    learn(0)
    return 1e3 * fmean(best_seconds(partial(learn, seed)) for seed in range(XOR_SEEDS))


def xor_times() -> Iterator[list[object]]:
    ours = milliseconds(our_xor)
    yield ["circuitnn, defaults, with loading and proof", ours, 1.0]
    for name, options in PEERS.items():
        theirs = milliseconds(partial(peer_xor, **options))
        yield [f"scikit-learn MLPClassifier, {name}, retried until right", theirs, theirs / ours]


def success_rates() -> Iterator[list[object]]:
    problems = [
        ("XOR, 2 hidden", XOR, 100),
        *((f"parity of {n}, {2 * n} hidden", parity(n, 2 * n), 20) for n in (3, 4, 5, 6, 8)),
        *((f"2-bit adder, {width} hidden", adder(2, width), 20) for width in (4, 8, 16)),
        ("4-bit adder, 24 hidden", adder(4, 24), 20),
        *((f"7-segment, 0 to 9, {width} hidden", decoder(10, width), 20) for width in (4, 8, 16)),
        *((f"7-segment, 0 to F, {width} hidden", decoder(16, width), 20) for width in (6, 8, 16)),
        *((f"{bits}-bit comparator, one gate, from samples", comparator(bits), 5) for bits in (8, 16)),
    ]
    for name, data, seeds in problems:
        start = time.perf_counter()
        results = [circuitnn.train(data, seed=seed) for seed in range(seeds)]
        each = 1e3 * (time.perf_counter() - start) / seeds
        proved = sum(result.status == "proved" for result in results)
        yield [name, f"{proved} of {seeds}", round(median(result.epochs for result in results)), each]


def example_times() -> Iterator[list[object]]:
    for path in sorted(EXAMPLES.glob("*.yaml")):
        command = min(measure_process(CIRCUITNN, "train", path) for _ in range(3))
        yield [
            path.name,
            best_seconds(partial(circuitnn.train, path)),
            command.seconds,
            command.peak_megabytes,
        ]


def run(corpus: Path) -> None:
    print_table("Time to a correct 2-2-1 XOR", ["trainer", "mean ms", "times ours"], xor_times())
    print_table(
        "Seeds proved with default settings",
        ["problem", "proved", "median epochs", "mean ms"],
        success_rates(),
    )
    print_table("The trained examples", ["file", "Python s", "command s", "peak MB"], example_times())
