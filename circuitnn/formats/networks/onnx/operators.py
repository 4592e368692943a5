"""The one table of accepted ONNX operators, with the types, attributes and opsets whose meaning is kept."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import partial

from circuitnn.formats.networks.onnx import arithmetic, classifiers, shapes
from circuitnn.formats.networks.onnx.flow import Value
from circuitnn.model.activations import Activation

ML = "ai.onnx.ml"
# The newest opset of each domain whose operators were checked. A later version of one is refused.
NEWEST_OPSETS = {"": 29, ML: 5}

# Element types, by NumPy's names. Half precision is only ever stored, moved or cast, since runtimes
# differ in where they round it.
_FLOAT = frozenset({"float32"})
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
    # Its meaning where an input depends on the model's. It takes the attributes and then the inputs.
    follow: Callable[..., Value | tuple[Value, ...]] | None
    # The values that each attribute may have, or None for any. Other attributes are refused.
    attributes: Mapping[str, Container[object] | None] = field(default_factory=dict)
    # Whether it is computed on constants. That takes an operator whose result is the same in every runtime.
    folds: bool = False
    # The inputs that are operands, all of one type. The rest are shapes, axes, indices or conditions.
    operands: slice = field(default_factory=lambda: slice(None))
    outputs: int = 1
    domain: str = ""


def _any(*names: str) -> dict[str, Container[object] | None]:
    return dict.fromkeys(names)


_exact = partial(Operator, folds=True)
_moving = partial(Operator, types=ELEMENT_TYPES, folds=True, operands=slice(1))
_ml = partial(Operator, 1, domain=ML)
_FLAG = (0, 1)

OPERATORS: Mapping[str, Operator] = {
    "Gemm": Operator(
        6, _REALS, arithmetic.gemm, _any("alpha", "beta", "broadcast") | {"transA": _FLAG, "transB": _FLAG}
    ),
    "MatMul": Operator(1, _NUMBERS, arithmetic.matmul),
    "Add": _exact(6, _NUMBERS, arithmetic.add, _any("broadcast")),
    "Sub": _exact(6, _NUMBERS, arithmetic.subtract, _any("broadcast")),
    "Mul": _exact(6, _NUMBERS, arithmetic.multiply, _any("broadcast")),
    "Div": _exact(6, _NUMBERS, arithmetic.divide, _any("broadcast")),
    "Neg": _exact(6, _NUMBERS, arithmetic.negate),
    "BatchNormalization": Operator(
        7,
        _REALS,
        arithmetic.batch_normalization,
        _any("epsilon", "momentum") | {"spatial": (1,), "training_mode": (0,)},
    ),
    "Relu": _exact(6, _NUMBERS, partial(arithmetic.activate, Activation.RELU)),
    "Sign": _exact(9, _NUMBERS, partial(arithmetic.activate, Activation.SIGN)),
    "Sigmoid": Operator(6, _REALS, partial(arithmetic.activate, Activation.SIGMOID)),
    "Tanh": Operator(6, _REALS, partial(arithmetic.activate, Activation.TANH)),
    "Softmax": Operator(1, _REALS, arithmetic.softmax, _any("axis")),
    "Greater": _exact(7, _NUMBERS, arithmetic.greater),
    "Less": _exact(7, _NUMBERS, arithmetic.less),
    "Cast": _exact(6, ELEMENT_TYPES, arithmetic.cast, _any("to", "saturate", "round_mode")),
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
    "Abs": _exact(6, _NUMBERS, classifiers.side_scores),
    "ReduceSum": Operator(1, _REALS, classifiers.side_scores, _any("axes", "keepdims"), operands=slice(1)),
    "Binarizer": _ml(_FLOAT, classifiers.binarizer, _any("threshold")),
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
    "Sqrt": _exact(6, _REALS, None),
    "Clip": _exact(6, _NUMBERS, None, _any("min", "max")),
    "GreaterOrEqual": _exact(12, _NUMBERS, None),
    "LessOrEqual": _exact(12, _NUMBERS, None),
    "Where": _exact(9, _NUMBERS, None, operands=slice(1, None)),
    "Slice": _moving(10, follow=None),
}
