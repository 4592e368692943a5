"""Random ONNX graphs, ordinary and nearly so. Each is refused, or agrees with onnxruntime on every input.

For the full campaign: python tests/onnx_campaign.py 5000
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

import circuitnn
from circuitnn.api.reading import circuit_of
from circuitnn.model.errors import CircuitError, Undecided
from circuitnn.model.reading import Reading

ML = {"Scaler", "LinearClassifier", "Normalizer", "Binarizer", "ArrayFeatureExtractor", "ZipMap"}
LABELS = [[0, 1, 2, 3], [3, 2, 1, 0], [1, 2, 5, 12], [-1, 1, 0, 7], [4, 4, 0, 4], ["no", "yes", "a b", "0"]]


def element_type(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


class RandomGraph:
    """Two in five graphs are ordinary. In the rest, each choice may be a near miss."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.is_ordinary = seed % 5 < 2
        self.nodes, self.constants = [], []
        self.opset = self.pick([11, 12, 13, 14, 17, 19, 21], [7, 8, 9, 10, 22, 23])
        self.input_type = self.pick(["f4", "f4", "f4", "f8"], ["i4", "i8", "i8", "f2", "u1", "i1", "?"], 0.4)
        self.inputs = self.pick([1, 2, 3, 3, 4])
        self.batch = self.pick(["N", "N", "N", 1], [2])
        self.dtype, self.width, self.signal = self.input_type, self.inputs, "x"
        # Whole weights make ties, and tenths make sums that round.
        self.step = self.pick([0, 0, 1, 0.5], [0.1, 0.7], 0.3)
        if self.dtype in ("u1", "i1", "?") or (self.dtype[0] == "i" and self.pick([0, 1])):
            self.cast(self.pick(["f4", "f4", "i4"]))
        for _ in range(self.pick([0, 0, 1])):
            self.elementwise()
        for _ in range(self.pick([0, 1, 1, 2])):
            self.dense()
            self.activation()
        self.pick([self.scores, self.scores, self.classifier, self.two_classes, self.linear_classifier])()

    def pick(self, usual, near_misses=(), chance=0.12):
        is_miss = near_misses and not self.is_ordinary and self.rng.random() < chance
        choices = near_misses if is_miss else usual
        return choices[self.rng.integers(len(choices))]

    def constant(self, value, dtype=None):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value).astype(dtype or self.dtype), name))
        return name

    def numbers(self, *shape):
        if self.dtype[0] != "f":
            return self.rng.integers(-3, 4, shape) * self.pick([1], [1 << 28, 4099], 0.05)
        values = self.rng.integers(-3, 4, shape) * self.step if self.step else self.rng.normal(size=shape) * 2
        return values * self.pick([1], [1e-25, 1e25, 2.0**24], 0.04)

    def node(self, operator, *inputs, outputs=1, **attributes):
        names = [f"t{len(self.nodes)}_{index}" for index in range(outputs)]
        domain = "ai.onnx.ml" if operator in ML else ""
        self.nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names[0]

    def apply(self, operator, *others, **attributes):
        self.signal = self.node(operator, self.signal, *others, **attributes)

    def cast(self, dtype):
        self.apply("Cast", to=element_type(dtype))
        self.dtype = dtype

    def weights(self, *shape):
        form = self.pick(["plain"] * 5 + ["Transpose", "Sign", "half"], ["Tanh", "Div", "int", "mean"], 0.2)
        values = self.numbers(*shape)
        if form == "mean":
            stored = self.constant(values)
            return self.node(
                "Mul", self.node("Sign", stored), self.node("ReduceMean", self.node("Abs", stored))
            )
        if form == "Transpose":
            return self.node(form, self.constant(values.T))
        if form in ("half", "int"):
            stored = self.constant(values.clip(-999, 999), "f2" if form == "half" else "i4")
            return self.node("Cast", stored, to=element_type(self.dtype))
        if form == "Div":
            return self.node(form, self.constant(values), self.constant(self.pick([2, 3, -2])))
        return self.constant(values) if form == "plain" else self.node(form, self.constant(values))

    def dense(self, width=None):
        width = width or self.pick([1, 2, 3, 4])
        if self.dtype[0] == "f" and self.pick([0, 1]):
            flag, bias = self.pick([0, 1]), self.constant(self.numbers(width))
            weights = self.weights(*(self.width, width)[:: 1 - 2 * flag])
            scales = {name: self.pick([1.0], [0.0, -1.0, 0.3, 2.0]) for name in ("alpha", "beta")}
            self.apply("Gemm", weights, bias, transB=flag, **scales)
        else:
            self.apply("MatMul", self.weights(self.width, width))
            self.apply(
                "Add", self.constant(self.numbers(*self.pick([(width,), (1, width)], [(2, width), ()])))
            )
        self.width = width
        while self.pick([0, 0, 1]):
            self.elementwise()

    def elementwise(self):
        usual = ["Add", "Sub", "Mul", "Div", "Neg", "Identity", "BatchNormalization", "Dropout", "reshape"]
        kind = self.pick(usual, ["cast"] * 4 + ["Div", "Scaler", "Abs", "Normalizer", "batch", "Concat"], 0.4)
        if kind in ("Add", "Sub", "Mul", "Div"):
            values = self.numbers(*self.pick([(), (self.width,)]))
            operands = [self.signal, self.constant(np.where(values, values, self.pick([2], [0])))]
            swap = self.pick([0], [1]) if kind == "Div" else self.pick([0, 1])
            self.signal = self.node(kind, *operands[:: 1 - 2 * swap])
        elif kind == "BatchNormalization":
            parameters = [*self.numbers(3, self.width), abs(self.numbers(self.width)) + 1]
            options = self.pick([{}, {"epsilon": 0.25}], [{"training_mode": 1, "outputs": 3}, {"outputs": 5}])
            self.apply(kind, *map(self.constant, parameters), **options)
        elif kind == "Dropout":
            self.apply(kind, *self.pick([[]], [[self.constant(0.5, "f4"), self.constant(True, "?")]]))
        elif kind == "reshape":
            self.apply("Reshape", self.constant(self.pick([[-1, 1, self.width]], [[self.width, -1]]), "i8"))
            self.apply("Flatten", axis=self.pick([1], [0, 2]))
        elif kind == "cast":
            before = self.dtype
            self.cast(self.pick(["f4", "f8", "f2", "i4", "i8", "u1", "?"]))
            self.cast(self.pick([before, "f4", self.dtype]))
        elif kind == "Scaler":
            offset, scale = self.numbers(2, self.width).astype(float).tolist()
            self.apply(kind, offset=offset, scale=scale)
            self.dtype = "f4"
        elif kind == "batch":
            size = self.node("Gather", self.node("Shape", self.signal), self.constant(0, "i8"))
            self.apply("Sub", self.node("Cast", size, to=element_type(self.dtype)))
        elif kind == "Concat":
            self.apply(kind, self.node(self.pick(["Neg", "Identity", "Relu"]), self.signal), axis=1)
            self.width *= 2
        else:
            self.apply(kind, **({"norm": self.pick(["L1", "L2", "MAX"])} if kind == "Normalizer" else {}))

    def activation(self):
        curves = ["Sigmoid", "Tanh"] if self.dtype[0] == "f" else []
        spelt = ["spelt"] * 3 if curves and self.opset >= 12 else []
        kind = self.pick(
            ["Relu", "Sign", "step", *curves, *spelt], ["Softmax", "Elu", "Binarizer", "tangle"], 0.3
        )
        if kind == "spelt":
            self.signal = self.spelt_step(self.signal)
        elif kind == "tangle":
            self.tangle()
        elif kind == "step":
            before = self.dtype
            self.compare()
            self.cast(self.pick([before], ["f4", "f8", "i4"]))
        else:
            self.apply(kind)

    def expression(self, tree, z):
        """From nested (operator, operands...), where "z" is the signal and a number is a constant."""
        if not isinstance(tree, tuple):
            return z if isinstance(tree, str) else self.constant(tree)
        operator, *operands = tree
        options = {"to": element_type(self.dtype)} if operator == "Cast" else {}
        return self.node(operator, *(self.expression(each, z) for each in operands), **options)

    def spelt_step(self, z):
        """One of the ways in which people write a step or a few, perhaps with a straight-through part."""
        t, clipped = self.numbers(*self.pick([(), (self.width,)])), ("Clip", "z", -1, 1)
        compared = (self.pick(["Greater", "GreaterOrEqual", "Less", "LessOrEqual"]), "z", t)
        logical = (self.pick(["And", "Or", "Xor"]), ("Not", compared), ("Greater", ("Abs", "z"), 0.5))
        # onnxruntime has some of these in float32 only.
        narrow = [
            ("Round", ("HardSigmoid", "z")),
            ("Sign", ("LeakyRelu", "z")),
            ("Sign", ("PRelu", "z", 0.25)),
        ]
        step = self.pick(
            [
                ("Sign", "z"),
                ("Where", compared, 1, -1),
                ("Sub", ("Mul", ("Cast", compared), 2), 1),
                ("Cast", logical),
                ("Sign", ("Add", ("Sign", "z"), 0.1)),
                ("Where", ("Equal", ("Sign", "z"), 0), 1, ("Sign", "z")),
                ("Sign", (self.pick(["Tanh", "Relu"]), "z")),
                ("Round", ("Sigmoid", "z")),
                ("Cast", ("Greater", ("Relu", ("Sub", "z", t)), 0.25)),
                (self.pick(["Round", "Floor", "Ceil"]), ("Clip", ("Div", "z", 0.7), -2, 1)),
                ("Max", ("Min", ("Round", "z"), 2), -1),
                *(narrow if self.dtype == "f4" else []),
            ]
        )
        soft = self.pick([None, None, None, None, "z", clipped, ("Tanh", "z"), ("Pow", clipped, 2)])
        return self.expression(step if soft is None else ("Add", ("Sub", step, soft), soft), z)

    def tangle(self):
        """Element-wise operators at random. Few of these are steps."""
        trees = ["z", self.numbers(), self.numbers(self.width)]
        for _ in range(self.pick([2, 3, 5])):
            a, b, c = trees[-1] if len(trees) > 3 else "z", self.pick(trees), self.pick(trees)
            test = (self.pick(["Greater", "LessOrEqual", "Equal"]), a, b)
            unary = self.pick(["Sign", "Abs", "Relu", "Floor", "Round", "Neg", "Tanh"])
            binary = self.pick(["Add", "Sub", "Mul", "Div", "Min", "Max"])
            trees.append(
                self.pick([(unary, a), (binary, a, b), (binary, b, a), ("Where", test, c, b), ("Cast", test)])
            )
        self.signal = self.expression(self.pick([trees[-1], ("Sign", trees[-1])]), self.signal)

    def compare(self):
        operands = [self.signal, self.constant(self.numbers(*self.pick([(), (self.width,)])))]
        kind = self.pick(["Greater", "Less"], ["GreaterOrEqual", "Equal"])
        self.signal, self.dtype = self.node(kind, *operands[:: self.pick([1, -1])]), "?"

    def softmax(self):
        self.apply("Softmax", **self.pick([{}, {"axis": 1}, {"axis": -1}], [{"axis": 0}]))

    def scores(self):
        self.dense()
        ending = self.pick(
            ["linear", "Sigmoid", "Relu", "Tanh", "Softmax", "compare"], ["narrow", "divide"], 0.4
        )
        self.read = {"Sigmoid": "probability", "Relu": "probability", "Softmax": "argmax"}.get(
            ending, "logit"
        )
        if ending in ("narrow", "divide"):
            self.cast("f4") if ending == "narrow" else self.apply("Div", self.constant(self.pick([2, 3, -2])))
            ending = self.pick(["compare", "linear"])
        if ending == "compare":
            self.compare()
        elif ending != "linear":
            self.softmax() if ending == "Softmax" else self.apply(ending)
        if self.pick([0], [1]):
            self.cast(self.pick(["f4", "f8", "f2", "i8"]))
        if self.read == "argmax" and self.width == 1:
            self.read = "probability"

    def classifier(self):
        self.dense()
        if self.dtype[0] == "f" and self.pick([0, 1]):
            self.softmax() if self.pick([1, 1, 0]) else self.apply("LogSoftmax", axis=1)
        self.label()

    def two_classes(self):
        self.dense(self.pick([1], [2]))
        if self.dtype[0] == "f" and self.pick([0, 1]):
            self.apply(self.pick(["Sigmoid"], ["Tanh"]))
            other = self.node("Sub", self.constant(self.pick([1], [0.5, 2])), self.signal)
        else:
            other = self.node("Mul", self.signal, self.constant(self.pick([-1], [-2, 1])))
        operands = [other, self.signal][:: self.pick([1], [-1])]
        self.signal, self.width = self.node("Concat", *operands, axis=self.pick([1], [0])), 2 * self.width
        self.pick([lambda: None], [self.softmax, self.elementwise, self.activation], 0.4)()
        self.label()

    def label(self):
        options = self.pick(
            [{"axis": 1}, {"axis": -1, "keepdims": 0}], [{}, {"axis": 1, "select_last_index": 1}]
        )
        self.apply("ArgMax", **options)
        self.dtype, self.read = "i8", "label"
        if self.pick([0, 1]):
            labels = self.pick(LABELS)[: self.width]
            self.dtype = "O" if isinstance(labels[0], str) else self.pick(["i8", "i4", "f4"])
            self.signal = self.node(
                self.pick(["Gather", "ArrayFeatureExtractor"]), self.constant(labels), self.signal
            )
        if self.dtype != "O" and self.pick([0], [1], 0.3):
            self.cast(self.pick(["?", "u1", "f4", "i4"]))

    def linear_classifier(self):
        if self.dtype != "f4" and self.pick([1], [0]):
            self.cast("f4")
        count = self.pick([1, 2, 3, 4])
        labels = self.pick(LABELS)[: self.pick([max(2, count)], [1, 4])]
        self.dtype = "O" if isinstance(labels[0], str) else "i8"
        self.apply(
            "LinearClassifier",
            outputs=2,
            coefficients=self.rng.normal(size=count * self.width).round(self.pick([0, 3])).tolist(),
            intercepts=self.rng.normal(size=count).round(self.pick([0, 3])).tolist(),
            post_transform=self.pick(["NONE", "LOGISTIC", "SOFTMAX"], ["PROBIT", "SOFTMAX_ZERO"]),
            **{"classlabels_strings" if self.dtype == "O" else "classlabels_ints": labels},
        )
        self.read = "label"

    def model(self):
        graph = helper.make_graph(
            self.nodes,
            "random",
            [helper.make_tensor_value_info("x", element_type(self.input_type), [self.batch, self.inputs])],
            [helper.make_empty_tensor_value_info(self.signal)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def runtime_outputs(graph, path, vectors):
    """A row for each vector, or None if onnxruntime does not run the model."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    batches = np.split(vectors, 1 if graph.batch == "N" else len(vectors) // graph.batch)
    try:
        session = onnxruntime.InferenceSession(path, options)
        results = [session.run(None, {"x": batch.astype(graph.input_type)})[0] for batch in batches]
    except Exception:  # Its errors have no base class of their own.
        return None
    return np.concatenate([result.reshape(len(batches[0]), -1) for result in results])


def as_text(label):
    return label if isinstance(label, str) else f"{float(label):g}"


def with_free_rounding(circuit):
    """With further inputs that decide the fragile neurons, if a few cover all that rounding can do."""
    loose = circuit.fragility.loosened and circuit.fragility.loosened()
    return replace(loose, outputs=circuit.outputs) if loose and loose.inputs.width <= 16 else None


def outcome(seed, folder):
    """What became of one graph. A wrong value fails an assertion."""
    with np.errstate(all="ignore"):
        graph, path = RandomGraph(seed), Path(folder) / "random.onnx"
    onnx.save(graph.model(), path)
    is_signed = seed % 2 and graph.input_type not in ("u1", "?")
    reading = Reading.of((-1, 1) if is_signed else None, None if graph.read == "label" else graph.read)
    try:
        circuit = circuit_of(circuitnn.load(path), reading)
    except Undecided:
        return "undecided"
    except CircuitError as error:
        assert not graph.is_ordinary, f"seed {seed}: {error}"
        return "refused"
    bits = circuit.inputs.counting_rows()
    wanted = runtime_outputs(graph, path, np.where(bits, 1, -1) if is_signed else bits)
    if wanted is None:
        return "not run by onnxruntime"
    if circuit.fragility.neurons and not (circuit := with_free_rounding(circuit)):
        return "fragile, and not compared"
    runs = (
        circuitnn.Simulator(circuit)
        .run(circuit.inputs.counting_rows())
        .reshape(len(bits), -1, circuit.outputs.width)
    )
    for row, values, possible in zip(bits, wanted, runs, strict=True):
        outputs = [circuit.outputs.gather(each) for each in np.unique(possible, axis=0)]
        ours = [[circuit.outputs.format_value(*item) for item in each.items()] for each in outputs]
        if graph.read == "argmax":
            values = [values.argmax()]
        elif graph.read != "label":
            values = values > (0.5 if graph.read == "probability" else 0)
        assert [as_text(value) for value in values] in ours, f"seed {seed}, inputs {row}"
    return "agreed" if runs.shape[1] == 1 else "agreed under some rounding"


def campaign(seeds, folder):
    return Counter(outcome(seed, folder) for seed in seeds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(campaign(range(int(sys.argv[1])), scratch)))
