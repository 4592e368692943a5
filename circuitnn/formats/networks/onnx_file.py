"""ONNX: one tensor `[batch, inputs]` to `[batch, outputs]`, with names and labels in the metadata."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from circuitnn.formats.access import announce_read
from circuitnn.formats.networks.arrays import Description, dense_layers, described_network
from circuitnn.formats.registry import Context
from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError, import_extra
from circuitnn.model.network import Network

if TYPE_CHECKING:
    import onnx
else:
    onnx = import_extra("onnx", "onnx")

# The library's own defaults can be newer than runtimes accept.
_IR_VERSION, _OPSET = 8, 13


def write(network: Network, stream: BinaryIO, context: Context) -> None:
    network.check_activations()
    if not network.inputs.width:
        raise CircuitError("an ONNX model needs at least one input", hint="Write .npz or .safetensors.")
    # Rounding float64 weights to float32 could change the function.
    helper, dtype = onnx.helper, np.result_type(*{layer.bias.dtype for layer in network.layers})
    real = helper.np_dtype_to_tensor_dtype(dtype)
    graph = helper.make_graph(
        [],
        network.name or "network",
        [helper.make_tensor_value_info("inputs", real, ["batch", network.inputs.width])],
        [helper.make_tensor_value_info("outputs", real, ["batch", network.outputs.width])],
    )
    model = helper.make_model(
        graph,
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="circuitnn",
    )
    nodes, constants = model.graph.node, model.graph.initializer
    if any(layer.activation == Activation.STEP for layer in network.layers):
        constants.append(onnx.numpy_helper.from_array(np.zeros((), dtype), "zero"))
    signal = "inputs"
    for index, (layer, arrays) in enumerate(zip(network.layers, dense_layers(network), strict=True)):
        weights, bias, sums, fired = f"W{index}", f"b{index}", f"sums{index}", f"fired{index}"
        for name, array in zip((weights, bias), arrays, strict=True):
            constants.append(onnx.numpy_helper.from_array(array.astype(dtype, copy=False), name))
        nodes.append(helper.make_node("Gemm", [signal, weights, bias], [sums], transB=1))
        signal = "outputs" if layer is network.layers[-1] else f"layer{index}"
        if layer.activation == Activation.STEP:
            nodes.append(helper.make_node("Greater", [sums, "zero"], [fired]))
            nodes.append(helper.make_node("Cast", [fired], [signal], to=real))
        else:
            operator = "Identity" if layer.activation == Activation.LINEAR else layer.activation.capitalize()
            nodes.append(helper.make_node(operator, [sums], [signal]))
    helper.set_model_props(model, Description.of(network).metadata())
    stream.write(model.SerializeToString())


def read(data: bytes, context: Context) -> Network:
    from circuitnn.formats.networks.onnx_graph import OnnxGraph
    from circuitnn.formats.networks.onnx_guard import check_against_reference
    from circuitnn.formats.networks.onnx_tracing import trace

    model = _parsed(data, context)
    graph = OnnxGraph.of(model)
    traced = trace(graph)
    description = Description.from_metadata({entry.key: entry.value for entry in model.metadata_props})
    # The graph is what runs, so it overrules the metadata.
    description = replace(description, activations=None)
    if traced.read:
        description = replace(description, read=traced.read, classes=traced.classes)
    network = replace(described_network(traced.layers, description, context), input_type=traced.input_type)
    check_against_reference(network, graph, traced)
    return network


def _parsed(data: bytes, context: Context) -> onnx.ModelProto:
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = onnx.ModelProto()
    if not (model.graph.output and model.opset_import):
        raise CircuitError("this is not a whole ONNX model", hint="It may be cut short; export it again.")
    try:
        for tensor in onnx.external_data_helper._get_all_tensors(model):
            for entry in tensor.external_data:
                if entry.key == "location":
                    announce_read((context.path or Path()).parent / entry.value)
        # PyTorch puts weights in a file beside the model. The library keeps such paths inside that folder.
        onnx.load_external_data_for_model(model, str(context.path.absolute().parent) if context.path else "")
    except (onnx.checker.ValidationError, OSError, ValueError) as error:
        raise CircuitError(
            f"cannot read the model's weights from their separate file: {error}",
            hint="Keep the .data file beside the model, under the name that it was exported with.",
        ) from None
    return model
