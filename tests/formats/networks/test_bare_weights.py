"""Weights as PyTorch and Keras store them, against the same network in NumPy."""

import numpy as np
import pytest
from onnx_models import all_rows
from safetensors.numpy import save_file

import circuitnn
from circuitnn import CircuitError
from circuitnn.model.errors import NeedsOption

RNG, ROWS = np.random.default_rng(0), all_rows(7)
FIRST, LAST = (RNG.normal(size=shape).astype("f4") for shape in [(7, 5), (5, 3)])
BIAS, SCALE, CENTER, MEAN = RNG.normal(size=(4, 5)).astype("f4")
# Small enough for the epsilon to matter.
VARIANCE = RNG.uniform(0, 0.001, 5).astype("f4")
CENTER *= 50
PYTORCH = {"weight": SCALE, "bias": CENTER, "running_mean": MEAN, "running_var": VARIANCE}
KERAS = {"gamma:0": SCALE, "beta:0": CENTER, "moving_mean:0": MEAN, "moving_variance:0": VARIANCE}


def normalised(values, epsilon=1e-5, scale=SCALE):
    return (values - MEAN) / np.sqrt(VARIANCE + epsilon) * scale + CENTER


def wanted(hidden, used=np.sign):
    return (hidden((2 * ROWS - 1) @ used(FIRST)) @ used(LAST)).argmax(axis=1).tolist()


def given(path, weights, activations="sign,linear"):
    circuit = circuitnn.explain(path, (-1, 1), "argmax", activations, weights=weights).circuit
    return (circuitnn.Simulator(circuit).run(ROWS.astype(np.uint8)) @ [1, 2]).tolist()


def state(path, first, norm, last):
    arrays = {f"{norm}.{name}": each for name, each in PYTORCH.items()}
    arrays |= {f"{first}.weight": FIRST.T.copy(), f"{last}.weight": LAST.T.copy()}
    save_file(arrays | {f"{norm}.num_batches_tracked": np.array(9)}, path / "m.safetensors")
    return path / "m.safetensors"


@pytest.mark.parametrize("names", [("0", "1", "3"), ("fc1", "bn1", "fc2"), ("net.9", "net.10", "net.12")])
def test_a_pytorch_state(tmp_path, names):
    path = state(tmp_path, *names)
    with pytest.raises(NeedsOption, match="--weights sign"):
        given(path, None)
    with pytest.raises(NeedsOption, match="--weights sign"):
        circuitnn.save(circuitnn.load(path), tmp_path / "copy.npz")
    assert given(path, "sign") == wanted(lambda sums: np.sign(normalised(sums)))
    assert given(path, "stored,epsilon=0.01") == wanted(
        lambda sums: np.sign(normalised(sums, 0.01)), np.array
    )


def test_a_normalisation_stands_where_its_number_says(tmp_path):
    assert given(state(tmp_path, "0", "2", "3"), "sign") == wanted(lambda sums: normalised(np.sign(sums)))
    with pytest.raises(CircuitError, match="cannot tell where the batch normalisation '2' stands"):
        circuitnn.load(state(tmp_path, "0", "2", "4"))


def test_keras_weights(tmp_path):
    path, with_bias = tmp_path / "m.npz", wanted(lambda sums: np.sign(normalised(sums + BIAS, 1e-3)))
    np.savez(path, FIRST, BIAS, SCALE, CENTER, MEAN, VARIANCE, LAST)
    assert given(path, "sign") == with_bias != wanted(lambda sums: np.sign(normalised(sums + BIAS)))
    named = {f"batch_normalization/{name}": each for name, each in KERAS.items()}
    np.savez(path, **named, **{"dense/kernel:0": FIRST, "dense/bias:0": BIAS, "dense_1/kernel:0": LAST})
    assert given(path, "sign") == with_bias
    np.savez(path, FIRST, BIAS, CENTER, MEAN, VARIANCE, LAST)
    with pytest.raises(NeedsOption, match="4 vectors follow 'arr_0'"):
        given(path, "sign")
    assert given(path, "sign,no-scale") == wanted(lambda sums: np.sign(normalised(sums + BIAS, 1e-3, 1)))


def test_square_matrices_need_their_layout(tmp_path):
    np.savez(path := tmp_path / "m.npz", [[1.0, 1], [0, 1]], [-0.5, -1.5])
    with pytest.raises(NeedsOption, match="--weights in-out"):
        circuitnn.explain(path, activations="step")
    formulas = [circuitnn.explain(path, activations="step", weights=x).formulas for x in ("in-out", "out-in")]
    assert formulas == [{"y1": "x1", "y2": "AND(x1, x2)"}, {"y1": "OR(x1, x2)", "y2": "0"}]


def test_bipolar_is_1_at_0_and_is_written_so(cli, tmp_path):
    np.savez(path := tmp_path / "m.npz", W0=[[1.0, -1]], b0=[0.0])
    assert cli("convert", path, "--activations", "bipolar", "-o", tmp_path / "m.onnx")[0] == 0
    circuit = circuitnn.explain(tmp_path / "m.onnx").circuit
    assert [circuit(x1=a, x2=b)["y"] for a, b in all_rows(2)] == [1, 0, 1, 1]
    with pytest.raises(CircuitError, match="Leave out --weights"):
        circuitnn.explain(tmp_path / "m.onnx", weights="sign")


@pytest.mark.parametrize(
    ("weights", "words"), [("sing", "sign"), ("sign,sign,sign", "2 layers"), ("epsilon=0", "not take")]
)
def test_wrong_words_are_refused(tmp_path, weights, words):
    with pytest.raises(CircuitError, match=words):
        given(state(tmp_path, "0", "1", "3"), weights)


def test_a_layout_cannot_change_the_ports(tmp_path):
    np.savez(path := tmp_path / "m.npz", FIRST)
    with pytest.raises(CircuitError, match="Name them W0"):
        circuitnn.load(path)
    np.savez(path, W0=FIRST)
    with pytest.raises(CircuitError, match="not read as in-out"):
        given(path, "in-out", "linear")
