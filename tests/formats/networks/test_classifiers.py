"""A classifier's port `class` holds its labels."""

import json

import pytest
from onnx_models import all_rows, from_text, run_model

import circuitnn
from circuitnn import CircuitError

# The type and the labels of three classes, which win where 0, 1 and 2 inputs are on.
LABELS = {
    "from zero": ("int64", [0, 1, 2]),
    "from one": ("int64", [1, 2, 3]),
    "out of order": ("int64", [200, 0, 7]),
    "like binary": ("int64", [10, 11, 1]),
    "negative": ("int64", [1, -1, 0]),
    "words": ("string", ["none", "just one", "x"]),
    "awkward": ("string", ['=a, "b"', "#1|é", "50%"]),
}


def classifier(path, kind, labels):
    listed = json.dumps(labels, ensure_ascii=False)[1:-1]
    constants = f"float[2,3] W = {{0, 2, 4, 0, 2, 4}}, float[3] B = {{0, -1, -4}}, {kind}[3] L = {{{listed}}}"
    nodes = "z = Gemm(x, W, B) a = ArgMax<axis=1, keepdims=0>(z) y = Gather(L, a)"
    return from_text(path, f"(float[N,2] x) => ({kind}[N] y)", constants, nodes)


def shown(cli, path):
    rows = json.loads(cli("run", path, "--format", "json")[1])["rows"]
    return [row["outputs"]["class"] for row in rows]


@pytest.mark.parametrize("case", LABELS)
def test_labels_are_printed_and_survive_conversion(cli, tmp_path, case):
    path = classifier(tmp_path / "m.onnx", *LABELS[case])
    wanted = run_model(path, all_rows(2)).tolist()
    assert shown(cli, path) == wanted
    assert cli("run", path, "x1=0", "x2=1")[1].startswith(f"class = {wanted[1]}")
    for suffix in ".npz", ".safetensors", ".onnx":
        source, path = path, tmp_path / f"n{suffix}"
        assert cli("convert", source, "-o", path)[0] == 0
        assert shown(cli, path) == wanted


def test_an_explanation_says_what_the_numbers_mean(cli, tmp_path):
    path = classifier(tmp_path / "m.onnx", "int64", [1, -1, 0])
    assert "class 0 = 1, 1 = -1, 2 = 0" in cli("explain", path)[1]
    assert circuitnn.explain(path).circuit.outputs.labels == {"class": ("1", "-1", "0")}


def test_models_whose_numbers_mean_other_labels_are_not_equal(tmp_path):
    path = classifier(tmp_path / "m.onnx", "string", ["a", "b", "c"])
    assert circuitnn.verify(path, against=classifier(tmp_path / "same.onnx", "string", ["a", "b", "c"]))
    with pytest.raises(CircuitError, match="different labels"):
        circuitnn.verify(path, against=classifier(tmp_path / "other.onnx", "string", ["c", "b", "a"]))


def test_swapped_labels_invert_a_network_too_wide_to_enumerate(tmp_path):
    constants = (
        f"float[30,2] W = {{{', '.join(['0, 2'] * 30)}}}, float[2] B = {{0, -59}}, int64[2] L = {{1, 0}}"
    )
    nodes = "z = Gemm(x, W, B) a = ArgMax<axis=1>(z) y = ai.onnx.ml.ArrayFeatureExtractor(L, a)"
    path = from_text(tmp_path / "m.onnx", "(float[N,30] x) => (int64[1,N] y)", constants, nodes)
    key = {"inputs": {"a": 30}, "outputs": ["y"], "spec": {"y": f"a != {2**30 - 1}"}}
    assert circuitnn.verify(path, against=key).status == "proved"
