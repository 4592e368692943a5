"""The one table of accepted ONNX operators, with the types, attributes and opsets whose meaning is kept."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from circuitnn.formats.networks.onnx import arithmetic, classifiers, meanings, shapes
from circuitnn.formats.networks.onnx.flow import Value
from circuitnn.model.activations import Activation
from circuitnn.neural import forms

ML = "ai.onnx.ml"
# The newest opset of each domain whose operators were checked. A later version of one is refused.
NEWEST_OPSETS = {"": 29, ML: 5}

# Element types, by NumPy's names. Half precision is only ever stored, moved or cast, since runtimes
# differ in where they round it.
_FLOAT = frozenset({"float32"})
_BOOL = frozenset({"bool"})
_REALS = _FLOAT | {"float64"}
_NUMBERS = _REALS | {"int32", "int64"}
_ML_NUMBERS = _NUMBERS - {"float64"}
ELEMENT_TYPES = _NUMBERS | {"bool", "float16", "bfloat16", "object", "int8", "int16"}
ELEMENT_TYPES |= {"uint8", "uint16", "uint32", "uint64"}


@dataclass(frozen=True)
class Operator:
    # The first opset, and the element types of the operands.
    since: int
    types: frozenset[str]
    # What it does to values that depend on the model's input. It takes the attributes and then the inputs.
    follow: Callable[..., Value | tuple[Value, ...]] | None = None
    # The values that each attribute may have, or None for any. Other attributes are refused.
    attributes: Mapping[str, Container[object] | None] = field(default_factory=dict)
    # If it is element-wise: what it does to a function of a sum. That serves where `follow` does not.
    meaning: meanings.Meaning | None = None
    is_predicate: bool = False
    # If it is computed on constants: whether runtimes agree on the result, or what kind of error they make.
    folds: Literal["exact", "curve", "sum"] | None = None
    # The inputs that are operands, all of one type. The rest are shapes, axes, indices or conditions.
    operands: slice = field(default_factory=lambda: slice(None))
    outputs: int = 1
    domain: str = ""


def _any(*names: str) -> dict[str, Container[object] | None]:
    return dict.fromkeys(names)


def _comparison(since: int, *results: int, types: frozenset[str] = _NUMBERS) -> Operator:
    return _exact(since, types, meaning=meanings.comparison(*results), is_predicate=True)


def _curve(activation: Activation, function: forms.Monotone) -> Operator:
    follow = partial(arithmetic.activate, activation)
    return Operator(6, _REALS, follow, meaning=meanings.curve(function), folds="curve")


_exact = partial(Operator, folds="exact")
_reduction = partial(
    Operator, 1, _REALS, attributes=_any("axes", "keepdims", "noop_with_empty_axes"), operands=slice(1)
)
_moving = partial(Operator, types=ELEMENT_TYPES, folds="exact", operands=slice(1))
_ml = partial(Operator, 1, domain=ML)
_FLAG = (0, 1)

OPERATORS: Mapping[str, Operator] = {
    "Gemm": Operator(
        6, _REALS, arithmetic.gemm, _any("alpha", "beta", "broadcast") | {"transA": _FLAG, "transB": _FLAG}
    ),
    "MatMul": Operator(1, _NUMBERS, arithmetic.matmul),
    "Softmax": Operator(1, _REALS, arithmetic.softmax, _any("axis")),
    # Element-wise.
    "Add": _exact(6, _NUMBERS, arithmetic.add, _any("broadcast"), meanings.add),
    "Sub": _exact(6, _NUMBERS, arithmetic.subtract, _any("broadcast"), meanings.subtract),
    "Mul": _exact(6, _NUMBERS, arithmetic.multiply, _any("broadcast"), meanings.multiply),
    "Div": _exact(6, _NUMBERS, arithmetic.divide, _any("broadcast"), meanings.divide),
    "Neg": _exact(6, _NUMBERS, arithmetic.negate, meaning=meanings.negate),
    "Pow": Operator(7, _REALS, meaning=meanings.power, folds="curve", operands=slice(1)),
    "BatchNormalization": Operator(
        7,
        _REALS,
        arithmetic.batch_normalization,
        _any("epsilon", "momentum") | {"spatial": (1,), "training_mode": (0,)},
        meanings.batch_normalization,
    ),
    "Relu": _exact(6, _NUMBERS, arithmetic.relu, meaning=meanings.relu),
    "Sigmoid": _curve(Activation.SIGMOID, forms.SIGMOID),
    "Tanh": _curve(Activation.TANH, forms.TANH),
    "HardSigmoid": Operator(6, _REALS, None, _any("alpha", "beta"), meanings.hard_sigmoid, folds="curve"),
    "LeakyRelu": _exact(6, _REALS, None, _any("alpha"), meanings.leaky_relu),
    "PRelu": Operator(7, _REALS, meaning=meanings.leaky_relu),
    "Sign": _exact(9, _NUMBERS, meaning=meanings.sign),
    "Abs": _exact(6, _NUMBERS, meaning=meanings.absolute),
    "Clip": _exact(6, _NUMBERS, None, _any("min", "max"), meanings.clip),
    "Min": _exact(8, _NUMBERS, meaning=meanings.minimum),
    "Max": _exact(8, _NUMBERS, meaning=meanings.maximum),
    "Round": _exact(11, _REALS, meaning=meanings.rounding(forms.ROUND)),
    "Floor": _exact(6, _REALS, meaning=meanings.rounding(forms.FLOOR)),
    "Ceil": _exact(6, _REALS, meaning=meanings.rounding(forms.CEIL)),
    "Greater": _comparison(7, 0, 0, 1),
    "GreaterOrEqual": _comparison(12, 0, 1, 1),
    "Less": _comparison(7, 1, 0, 0),
    "LessOrEqual": _comparison(12, 1, 1, 0),
    "Equal": _comparison(7, 0, 1, 0, types=_NUMBERS | _BOOL),
    "Xor": _comparison(7, 1, 0, 1, types=_BOOL),
    "And": _exact(7, _BOOL, meaning=meanings.minimum),
    "Or": _exact(7, _BOOL, meaning=meanings.maximum),
    "Not": _exact(1, _BOOL, meaning=meanings.logical_not),
    "Where": _exact(9, _NUMBERS, meaning=meanings.where, operands=slice(1, None)),
    "Cast": _exact(6, ELEMENT_TYPES, arithmetic.cast, _any("to", "saturate", "round_mode"), meanings.cast),
    "CastLike": _moving(15, attributes=_any("saturate", "round_mode")),
    # Moving elements.
    "Identity": _moving(1, follow=shapes.identity),
    "Dropout": Operator(7, _REALS, shapes.dropout, _any("ratio", "seed"), operands=slice(1), outputs=2),
    "Flatten": _moving(1, follow=shapes.flatten, attributes=_any("axis")),
    "Reshape": _moving(5, follow=shapes.reshape, attributes={"allowzero": _FLAG}),
    "Squeeze": _moving(1, follow=shapes.squeeze, attributes=_any("axes")),
    "Unsqueeze": _moving(1, follow=shapes.unsqueeze, attributes=_any("axes")),
    "Transpose": _moving(1, follow=shapes.transpose, attributes=_any("perm")),
    "Shape": _moving(1, follow=shapes.shape, attributes=_any("start", "end")),
    "Concat": _exact(4, ELEMENT_TYPES, shapes.concat, _any("axis")),
    # Classifiers.
    "ArgMax": Operator(
        1, _NUMBERS, classifiers.argmax, {"axis": None, "keepdims": _FLAG, "select_last_index": (0,)}
    ),
    "Gather": _moving(1, follow=classifiers.gather, attributes=_any("axis")),
    "ArrayFeatureExtractor": _ml(
        _NUMBERS | {"object"}, classifiers.array_feature_extractor, operands=slice(1)
    ),
    "LogSoftmax": Operator(1, _REALS, classifiers.log_softmax, _any("axis")),
    "ReduceSum": _reduction(classifiers.side_scores, folds="sum"),
    "Binarizer": _ml(_FLOAT, classifiers.binarizer, _any("threshold"), meanings.binarizer),
    "Normalizer": _ml(_FLOAT, classifiers.normalizer, {"norm": (b"L1", b"L2", b"MAX")}),
    # It only names scores, so their type is not checked: skl2onnx may give it float64.
    "ZipMap": _ml(
        _REALS, classifiers.zip_map, _any("classlabels_int64s", "classlabels_strings"), operands=slice(0)
    ),
    "Scaler": _ml(_ML_NUMBERS, classifiers.scaler, _any("offset", "scale")),
    "LinearRegressor": _ml(
        _ML_NUMBERS,
        classifiers.linear_regressor,
        _any("coefficients", "intercepts", "targets") | {"post_transform": (b"NONE",)},
    ),
    "LinearClassifier": _ml(
        _ML_NUMBERS,
        classifiers.linear_classifier,
        _any("coefficients", "intercepts", "classlabels_ints", "classlabels_strings", "multi_class")
        | {"post_transform": classifiers.TRANSFORMS},
        outputs=2,
    ),
    # On constants only.
    "Constant": _exact(
        1,
        ELEMENT_TYPES,
        None,
        _any("value", "value_float", "value_floats", "value_int", "value_ints", "value_strings"),
    ),
    "ConstantOfShape": _exact(9, ELEMENT_TYPES, None, _any("value"), operands=slice(0)),
    "Expand": _moving(8),
    "Slice": _moving(10),
    "Sqrt": _exact(6, _REALS),
    "Reciprocal": _exact(6, _REALS),
    "ReduceMean": _reduction(folds="sum"),
    "ReduceMax": _reduction(folds="exact"),
}
