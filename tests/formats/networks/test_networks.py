import pickle
import random

import numpy as np
import pytest
import safetensors.numpy
from onnx_models import node, run_model, save_model

import circuitnn
from circuitnn import CircuitError

SUFFIXES = [".npz", ".onnx", ".safetensors"]
RNG = np.random.default_rng(0)
W, V, B = RNG.normal(size=(3, 4)), RNG.normal(size=(4, 2)), RNG.normal(size=4)
CONSTANTS = {"w": W, "wt": W.T, "v": V, "b": B, "column": B[:, None], "positive": abs(B)}
CONSTANTS |= {"shape": np.array([-1, 3])}
BATCH = ["batch", 3]
DENSE = node("Gemm", "x w b", "s")
# Nodes from `x` to `y`, and the shape of `x`.
FORMS = {
    "alpha and beta": ([node("Gemm", "x wt b", "y", transB=1, alpha=0.3, beta=2.0)], BATCH),
    "transA": ([node("Gemm", "x w b", "y", transA=1)], [3, "batch"]),
    "no bias": ([node("Gemm", "x w", "y")], BATCH),
    "MatMul and Add": ([node("MatMul", "x w", "s"), node("Add", "b s", "y")], BATCH),
    "weights on the left": ([node("MatMul", "wt x", "s"), node("Add", "s column", "y")], [3, "batch"]),
    "fixed batch": ([node("Gemm", "x w b", "y")], [5, 3]),
    "Flatten": ([node("Flatten", "x", "f"), node("Gemm", "f w b", "y")], ["batch", 1, 3]),
    "Reshape": ([node("Reshape", "x shape", "f"), node("Gemm", "f w b", "y")], ["batch", 3, 1]),
    "Cast and Identity": ([DENSE, node("Cast", "s", "c", to=1), node("Identity", "c", "y")], BATCH),
    "BatchNorm": ([DENSE, node("BatchNormalization", "s b b b positive", "y")], BATCH),
    **{
        name: ([DENSE, node(name, "s", "h"), node("MatMul", "h v", "y")], BATCH)
        for name in ("Relu", "Sigmoid", "Tanh", "Sign", "Softmax")
    },
}


@pytest.fixture
def adder(circuits):
    return circuitnn.load(circuits / "adder4.yaml")


@pytest.mark.parametrize("form", FORMS)
def test_onnx_forms_match_onnxruntime(tmp_path, form):
    nodes, shape = FORMS[form]
    model = save_model(tmp_path / "m.onnx", nodes, CONSTANTS, shape)
    values = np.random.default_rng(1).normal(size=(5, 3))
    wanted = run_model(model, values.T if shape[0] == 3 else values.reshape(5, *shape[1:]))
    wanted = wanted.T if form == "weights on the left" else wanted
    assert np.allclose(circuitnn.load(model)(values), wanted, atol=1e-5)


def test_initializers_listed_as_inputs(tmp_path):
    model = save_model(tmp_path / "m.onnx", [node("Gemm", "x w b", "y")], {"w": W, "b": B}, BATCH, True)
    assert np.allclose(circuitnn.load(model)(np.eye(3)), W + B)


def test_public_models_match_onnxruntime(corpus):
    import onnxruntime

    models = sorted(corpus.glob("onnx/*.onnx"))
    assert models
    for model in models:
        network = circuitnn.load(model)
        shape = [
            size if isinstance(size, int) else 1
            for size in onnxruntime.InferenceSession(model).get_inputs()[0].shape
        ]
        values = np.random.default_rng(0).normal(size=shape)
        ours = network(values.reshape(-1, network.inputs.width))
        assert np.allclose(ours.ravel(), run_model(model, values).ravel(), atol=1e-4), model


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([DENSE, node("Elu", "s", "y")], "unsupported ONNX operator: Elu"),
        ([DENSE, node("Relu", "s", "h"), node("Add", "h s", "y")], "Add node .y. is no step"),
        ([node("Gemm", "x v", "y")], "multiplies shapes"),
    ],
)
def test_unsupported_models_are_refused(tmp_path, nodes, words):
    with pytest.raises(CircuitError, match=f"m.onnx: .*{words}"):
        circuitnn.load(save_model(tmp_path / "m.onnx", nodes, CONSTANTS, BATCH))


@pytest.mark.parametrize("activation", ["step", "relu", "sigmoid"])
def test_onnxruntime_adds_with_our_export(adder, tmp_path, activation):
    circuitnn.save(circuitnn.compile(adder, activation), tmp_path / "adder.onnx")
    bits = adder.inputs.counting_rows()
    sums = np.array([sum(adder.inputs.gather(row).values()) for row in bits])
    error = abs(run_model(tmp_path / "adder.onnx", bits) - (sums[:, None] >> np.arange(5) & 1)).max()
    assert error <= (0.01 if activation == "sigmoid" else 0)


@pytest.mark.parametrize(
    ("suffix", "load", "keys"),
    [(".npz", np.load, "W{0} b{0}"), (".safetensors", safetensors.numpy.load_file, "{1}.weight {1}.bias")],
)
def test_arrays_have_the_documented_names(circuits, tmp_path, suffix, load, keys):
    circuitnn.save(circuitnn.compile(circuits / "xor.yaml", "relu"), tmp_path / f"xor{suffix}")
    arrays, values = load(tmp_path / f"xor{suffix}"), np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    for index in range(2):
        weights, bias = (arrays[key] for key in keys.format(index, 2 * index).split())
        values = np.maximum(values @ weights.T + bias, 0)
    assert values.tolist() == [[0], [1], [1], [0]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_round_trip(adder, tmp_path, suffix):
    network = circuitnn.compile(adder, "relu")
    circuitnn.save(network, tmp_path / f"adder{suffix}")
    loaded = circuitnn.load(tmp_path / f"adder{suffix}")
    assert (loaded.inputs, loaded.outputs) == (adder.inputs, adder.outputs)
    for ours, theirs in zip(network.layers, loaded.layers, strict=True):
        assert (ours.labels, ours.activation) == (theirs.labels, theirs.activation)
        assert not (ours.weights != theirs.weights).nnz and np.array_equal(ours.bias, theirs.bias)


def test_bare_weights_need_their_activations(cli, tmp_path):
    arrays = {
        "fc1.weight": [[1, 1], [1, 1]],
        "fc1.bias": [0, -1],
        "fc2.weight": [[1, -2]],
        "fc2.bias": [-0.5],
    }
    path = tmp_path / "xor.safetensors"
    safetensors.numpy.save_file({key: np.array(value, np.float32) for key, value in arrays.items()}, path)
    status, _, err = cli("explain", path)
    assert status == 2 and "--activations" in err
    assert "= XOR(x1, x2)" in cli("explain", path, "--activations", "relu,linear")[1]
    assert (
        circuitnn.explain(path, np.array([0, 1]), activations="relu,linear").neurons[-1].overall
        == "XOR(x1, x2)"
    )
    for command, output in (
        ("convert", "x.blif"),
        ("convert", "x.onnx"),
        ("synth", "x.yaml"),
        ("compile", "x.npz"),
    ):
        assert cli(command, path, "--activations", "relu,linear", "-o", tmp_path / output)[0] == 0
        assert cli("run", tmp_path / output, "--format", "csv")[1] == "x1,x2,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


def test_integer_weights_are_never_rounded(tmp_path):
    np.savez(tmp_path / "n.npz", W0=np.array([[2**30 + 1, -(2**30)]], np.int32), activations=["step"])
    assert circuitnn.load(tmp_path / "n.npz")([1, 1]).tolist() == [1]
    np.savez(tmp_path / "n.npz", W0=np.array([[2**60 + 1, -(2**60)]]))
    with pytest.raises(CircuitError, match="integers past"):
        circuitnn.load(tmp_path / "n.npz")


def test_nothing_is_unpickled(tmp_path, monkeypatch):
    np.savez(tmp_path / "objects.npz", W0=np.array([{}], object))
    for name in "load", "loads":
        monkeypatch.setattr(pickle, name, lambda *_, **__: pytest.fail("a file was unpickled"))
    with pytest.raises(CircuitError, match="never loaded"):
        circuitnn.load(tmp_path / "objects.npz")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_gives_a_network_or_a_clear_error(circuits, tmp_path, suffix):
    path, rng = tmp_path / f"xor{suffix}", random.Random(0)
    circuitnn.save(circuitnn.compile(circuits / "xor.yaml"), path)
    whole = path.read_bytes()
    for length in 0, 7, len(whole) // 2, len(whole) - 1:
        path.write_bytes(whole[:length])
        with pytest.raises(CircuitError, match=f"xor{suffix}: "):
            circuitnn.load(path)
    for _ in range(400):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        path.write_bytes(damaged)
        try:
            assert circuitnn.explain(path).circuit.inputs.width == 2
        except CircuitError as error:
            assert path.name in str(error)
