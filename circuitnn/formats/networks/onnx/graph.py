"""An ONNX graph whose nodes are checked against the table of operators, and put in order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import onnx
from onnx import helper, numpy_helper

from circuitnn.formats.networks.onnx import qonnx
from circuitnn.formats.networks.onnx.arithmetic import Attributes
from circuitnn.formats.networks.onnx.flow import Array, DType, Unsupported
from circuitnn.formats.networks.onnx.operators import ML, NEWEST_OPSETS, OPERATORS, Operator
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.ordering import dependency_order

SUPPORTED = "A network is a chain of Gemm or MatMul, with Relu, Sigmoid, Tanh, Softmax or a step between."
# What NumPy and onnx raise for operands or attributes that make no sense.
MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RuntimeError, MemoryError)
_EXPORT_AGAIN = "Export the model again."


class OnnxNode(NamedTuple):
    proto: onnx.NodeProto
    operator: Operator
    attributes: Attributes
    schema: onnx.defs.OpSchema

    def admits(self, dtype: DType) -> bool:
        """Whether both the table and this version of the operator have operands of this type."""
        if dtype.name not in self.operator.types:
            return False
        name = onnx.TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(dtype)).lower()
        return f"tensor({name})" in self.schema.inputs[self.operator.operands][0].types

    def as_cast(self, dtype: DType) -> OnnxNode:
        """For a CastLike, whose second input gives nothing but this type."""
        to, proto = helper.np_dtype_to_tensor_dtype(dtype), self.proto
        cast = helper.make_node("Cast", proto.input[:1], proto.output, proto.name, to=to)
        return _checked(cast, {"": self.attributes["opset"]})


class OnnxGraph(NamedTuple):
    nodes: list[OnnxNode]
    initializers: dict[str, Array]
    input: onnx.ValueInfoProto
    outputs: list[str]

    @classmethod
    def of(cls, model: onnx.ModelProto) -> OnnxGraph:
        graph = model.graph
        if unknown := [node for node in graph.node if not _is_listed(node) and not qonnx.is_quantiser(node)]:
            names = (f"{node.domain}.{node.op_type}".removeprefix(".") for node in unknown)
            raise CircuitError(f"unsupported ONNX operator: {listing(dict.fromkeys(names))}", hint=SUPPORTED)
        opsets = _opsets(model)
        initializers = {tensor.name: _array(tensor) for tensor in graph.initializer}
        inputs = [value for value in graph.input if value.name not in initializers]
        if len(inputs) != 1:
            cause = f"the model has {counted(len(inputs), 'input tensor')}"
            raise CircuitError(cause, hint="Export it with one, [batch, inputs].")
        nodes = _ordered(graph.node, [inputs[0].name, *(tensor.name for tensor in graph.initializer)])
        outputs = [output.name for output in graph.output]
        return cls([*_standard_nodes(nodes, opsets, initializers)], initializers, inputs[0], outputs)


def refusal(node: onnx.NodeProto, reason: object) -> str:
    name = node.name or "".join(map(str, node.output[:1]))
    return f"{node.op_type} node '{name}' is not supported here: {reason}"


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _is_listed(node: onnx.NodeProto) -> bool:
    return node.op_type in OPERATORS and OPERATORS[node.op_type].domain == _domain(node.domain)


def _opsets(model: onnx.ModelProto) -> dict[str, int]:
    opsets: dict[str, int] = {}
    known = {"": onnx.defs.onnx_opset_version(), ML: onnx.defs.onnx_ml_opset_version()}
    for entry in model.opset_import:
        domain = _domain(entry.domain)
        if domain not in known:
            continue
        if opsets.setdefault(domain, entry.version) != entry.version:
            raise CircuitError(f"the model names two opsets of {domain or 'ai.onnx'}", hint=_EXPORT_AGAIN)
        if not 0 < entry.version <= known[domain]:
            raise CircuitError(
                f"opset {entry.version} of {domain or 'ai.onnx'} is not one that the installed onnx knows",
                hint=f"Upgrade onnx, or export the model with opset {known[domain]}.",
            )
    return opsets


def _array(tensor: onnx.TensorProto) -> Array:
    try:
        return numpy_helper.to_array(tensor)
    except MALFORMED as error:
        raise CircuitError(f"tensor '{tensor.name}' is damaged: {error}", hint=_EXPORT_AGAIN) from None


def _ordered(nodes: Sequence[onnx.NodeProto], given: list[str]) -> list[onnx.NodeProto]:
    names = Counter([*given, *(name for node in nodes for name in node.output if name)])
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CircuitError(f"the tensor '{repeated[0]}' is given twice", hint=_EXPORT_AGAIN)
    if missing := [name for node in nodes for name in node.input if name and name not in names]:
        raise CircuitError(f"nothing gives the tensor '{missing[0]}'", hint=_EXPORT_AGAIN)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    needs = {index: [makers.get(name, -1) for name in node.input] for index, node in enumerate(nodes)}
    order = dependency_order(needs, lambda _: CircuitError("the graph has a cycle", hint=SUPPORTED))
    return [nodes[index] for index in order]


def _standard_nodes(
    nodes: Sequence[onnx.NodeProto], opsets: Mapping[str, int], initializers: Mapping[str, Array]
) -> Iterator[OnnxNode]:
    stored = dict(initializers)
    for node in nodes:
        if not qonnx.is_quantiser(node):
            yield (checked := _checked(node, opsets))
            if node.op_type == "Constant" and "value" in checked.attributes:
                stored[node.output[0]] = _array(checked.attributes["value"])
            elif node.op_type == "Identity" and node.input[0] in stored:
                stored[node.output[0]] = stored[node.input[0]]
            continue
        try:
            spelling = qonnx.Spelling(node, stored)
        except MALFORMED as error:
            raise CircuitError(refusal(node, error), hint=_EXPORT_AGAIN) from None
        yield from (_checked(each, {"": qonnx.OPSET}) for each in spelling)


def _checked(node: onnx.NodeProto, opsets: Mapping[str, int]) -> OnnxNode:
    operator = OPERATORS[node.op_type]
    node.domain, opset = operator.domain, opsets.get(operator.domain, 0)
    try:
        schema = _schema(node, operator, opset)
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        for name, value in attributes.items():
            allowed = operator.attributes.get(name, ())
            if allowed is not None and value not in allowed:
                shown = f" = {value.decode() if isinstance(value, bytes) else value}" if allowed else ""
                raise Unsupported(f"it has the attribute {name}{shown}")
        if any(node.output[operator.outputs :]):
            raise Unsupported(f"it has {len(node.output)} outputs, which means training mode")
    except (*MALFORMED, onnx.checker.ValidationError, onnx.defs.SchemaError) as error:
        raise CircuitError(refusal(node, str(error).partition("\n")[0]), hint=SUPPORTED) from None
    return OnnxNode(node, operator, attributes | {"opset": opset}, schema)


def _schema(node: onnx.NodeProto, operator: Operator, opset: int) -> onnx.defs.OpSchema:
    """The version of the node's operator. The table must cover it, and the node must fit it."""
    newest = NEWEST_OPSETS[operator.domain]
    schema = onnx.defs.get_schema(node.op_type, opset, node.domain) if opset >= operator.since else None
    if schema is None or schema.since_version > newest:
        raise Unsupported(f"it is of opset {opset}, and only opsets {operator.since} to {newest} are read")
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {node.domain: opset}
    onnx.checker.check_node(node, context)
    return schema
