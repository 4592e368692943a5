"""A classifier's port `class` holds its labels."""

import json

import numpy as np
import onnx
import pytest
from onnx_models import all_rows, from_text, printed, run_model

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


@pytest.mark.parametrize("case", LABELS)
def test_a_printed_table_verifies_against_its_model(cli, tmp_path, case):
    kind, labels = LABELS[case]
    path = classifier(tmp_path / "m.onnx", kind, labels)
    other = classifier(tmp_path / "other.onnx", kind, labels[::-1])
    (tmp_path / "run.csv").write_text(cli("run", path, "--format", "csv")[1], "utf-8")
    for name in "t.csv", "t.md", "t.txt":
        assert cli("convert", path, "-o", tmp_path / name)[0] == 0
    for name in "run.csv", "t.csv", "t.md", "t.txt":
        assert circuitnn.verify(path, against=tmp_path / name).status == "proved", name
        verdict = circuitnn.verify(other, against=tmp_path / name)
        assert verdict.status == "failed"
        assert f"is {labels[2]}, but" in verdict.message or f"is {labels[0]}, but" in verdict.message


def test_a_cell_that_is_no_label_is_refused(tmp_path):
    path = classifier(tmp_path / "m.onnx", "int64", [1, -1, 0])
    (tmp_path / "t.csv").write_text("x1,x2,class\n0,0,1\n1,1,2\n")
    with pytest.raises(CircuitError, match=r"t.csv:3: .*'2' is not a label"):
        circuitnn.verify(path, against=tmp_path / "t.csv")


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


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@pytest.mark.parametrize(
    "labels", [[0, 0, 1, 1], [5, 5, 5, 2], [-1, 1, 1, 1], [1, 2, 3, 3], list("abbc")], ids=str
)
def test_scikit_learn_exports(cli, tmp_path, dtype, labels):
    from skl2onnx import to_onnx
    from sklearn import linear_model, neural_network, pipeline, preprocessing, svm

    def mlp(activation):
        return neural_network.MLPClassifier((6,), activation=activation, solver="lbfgs", random_state=0)

    rows = all_rows(3).astype(dtype)
    for model in (
        mlp("relu"),
        pipeline.make_pipeline(preprocessing.StandardScaler(), mlp("tanh")),
        pipeline.make_pipeline(preprocessing.MinMaxScaler(), linear_model.LogisticRegression(C=50)),
        linear_model.Perceptron(),
        # skl2onnx cannot export this one in float64.
        *([] if dtype == "f8" else [svm.LinearSVC(C=5)]),
    ):
        model.fit(rows, np.array(labels)[rows.sum(axis=1).astype(int)])
        exported, path = to_onnx(model, rows[:1]), tmp_path / "m.onnx"
        onnx.save(exported, path)
        # onnxruntime has no ZipMap of float64, so it gets the labels alone.
        del exported.graph.output[1:]
        for node in [node for node in exported.graph.node if node.op_type == "ZipMap"]:
            exported.graph.node.remove(node)
        wanted = run_model(exported.SerializeToString(), rows)
        assert printed(cli, path) == [str(label) for label in wanted], model
        (tmp_path / "t.csv").write_text(cli("run", path, "--format", "csv")[1])
        assert circuitnn.verify(path, against=tmp_path / "t.csv").status == "proved", model
