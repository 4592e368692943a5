"""QONNX's quantisers, which Brevitas exports, spelt in standard operators."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from circuitnn.formats.networks.onnx.flow import Array, Unsupported

QUANTISERS = ("BipolarQuant", "Quant", "IntQuant")
# The standard operators are those of this opset, whichever the model has.
OPSET = 13
# The last two are those of older exporters.
_DOMAINS = ("qonnx.custom_op.general", "finn.custom_op.general", "onnx.brevitas")
_ROUNDINGS = {b"ROUND": "Round", b"HALF_EVEN": "Round", b"CEIL": "Ceil", b"FLOOR": "Floor"}
_MOST_BITS = 32


def is_quantiser(node: onnx.NodeProto) -> bool:
    return node.domain in _DOMAINS and node.op_type in QUANTISERS


class Spelling:
    """The nodes that stand for one quantiser."""

    def __init__(self, node: onnx.NodeProto, constants: Mapping[str, Array]) -> None:
        self._node, self._nodes = node, list[onnx.NodeProto]()
        if node.op_type == "BipolarQuant":
            x, scale = node.input
            levels = self._bipolar(x)
        else:
            x, scale, zero, bits = node.input
            if bits not in constants or (width := constants[bits].item()) not in range(1, _MOST_BITS + 1):
                raise Unsupported(f"its bit width is not a stored whole number up to {_MOST_BITS}")
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            shifted = self._add("Add", self._add("Div", x, scale), zero)
            levels = self._add("Sub", self._integers(shifted, int(width), attributes), zero)
        self._add("Mul", levels, scale)
        self._nodes[-1].output[:] = node.output

    def __iter__(self) -> Iterator[onnx.NodeProto]:
        return iter(self._nodes)

    def _bipolar(self, x: str) -> str:
        return self._add(
            "Where", self._add("GreaterOrEqual", x, self._number(0)), *map(self._number, (1, -1))
        )

    def _integers(self, x: str, bits: int, attributes: Mapping[str, Any]) -> str:
        mode = attributes.get("rounding_mode", b"ROUND").upper()
        if not {"signed", "narrow"} <= attributes.keys() or mode not in _ROUNDINGS:
            raise Unsupported(f"it lacks 'signed' or 'narrow', or has the rounding mode {mode.decode()}")
        signed, narrow = bool(attributes["signed"]), bool(attributes["narrow"])
        if signed and bits == 1:
            return self._bipolar(x)
        ends = (narrow - 2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1 - narrow)
        return self._add(_ROUNDINGS[mode], self._add("Clip", x, *map(self._number, ends)))

    def _number(self, value: int) -> str:
        return self._add("Constant", value=numpy_helper.from_array(np.array(value, np.float32)))

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{self._node.output[0]} part {len(self._nodes)}"
        name = f"{self._node.name or self._node.output[0]} ({self._node.op_type})"
        self._nodes.append(helper.make_node(operator, inputs, [output], name, **attributes))
        return output
