"""ONNX: one tensor `[batch, inputs]` to `[batch, outputs]`, with names and labels in the metadata."""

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
    stream.write(_model(network).SerializeToString())


def _model(network: Network) -> onnx.ModelProto:
    network.check_activations()
    if not network.core.inputs.width:
        raise CircuitError("an ONNX model needs at least one input", hint="Write .npz or .safetensors.")
    model = onnx.helper.make_model(
        onnx.GraphProto(name=network.name or "network"),
        ir_version=_IR_VERSION,
        opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
        producer_name="circuitnn",
    )
    if network.is_recurrent:
        from circuitnn.formats.networks.onnx.scan import CYCLE_ENDS, add_scan

        cycle = onnx.GraphProto()
        _add_layers(cycle, network.core, *CYCLE_ENDS)
        add_scan(model.graph, cycle, network)
    else:
        _add_layers(model.graph, network, "inputs", "outputs")
    onnx.helper.set_model_props(model, Description.of(network).metadata())
    return model


def _add_layers(graph: onnx.GraphProto, network: Network, signal: str, last: str) -> None:
    # Rounding float64 weights to float32 could change the function.
    helper, dtype = onnx.helper, np.result_type(*{layer.bias.dtype for layer in network.layers})
    real = helper.np_dtype_to_tensor_dtype(dtype)
    graph.input.append(helper.make_tensor_value_info(signal, real, ["batch", network.inputs.width]))
    graph.output.append(helper.make_tensor_value_info(last, real, ["batch", network.outputs.width]))
    nodes, constants = graph.node, graph.initializer
    numbers = {Activation.STEP: {"zero": 0}, Activation.BIPOLAR: {"zero": 0, "on": 1, "off": -1}}
    needed = {
        name: value for layer in network.layers for name, value in numbers.get(layer.activation, {}).items()
    }
    constants.extend(onnx.numpy_helper.from_array(np.array(needed[name], dtype), name) for name in needed)
    for index, (layer, arrays) in enumerate(zip(network.layers, dense_layers(network), strict=True)):
        weights, bias, sums, fired = f"W{index}", f"b{index}", f"sums{index}", f"fired{index}"
        for name, array in zip((weights, bias), arrays, strict=True):
            # Adding 0 turns -0.0 into 0.0, so that a network that is read back is written alike.
            constants.append(onnx.numpy_helper.from_array(array.astype(dtype, copy=False) + 0, name))
        nodes.append(helper.make_node("Gemm", [signal, weights, bias], [sums], transB=1))
        signal = last if layer is network.layers[-1] else f"layer{index}"
        if layer.activation == Activation.STEP:
            nodes.append(helper.make_node("Greater", [sums, "zero"], [fired]))
            nodes.append(helper.make_node("Cast", [fired], [signal], to=real))
        elif layer.activation == Activation.BIPOLAR:
            nodes.append(helper.make_node("GreaterOrEqual", [sums, "zero"], [fired]))
            nodes.append(helper.make_node("Where", [fired, "on", "off"], [signal]))
        else:
            operator = "Identity" if layer.activation == Activation.LINEAR else layer.activation.capitalize()
            nodes.append(helper.make_node(operator, [sums], [signal]))


def read(data: bytes, context: Context) -> Network:
    model = _parsed(data, context)
    description = Description.from_metadata({entry.key: entry.value for entry in model.metadata_props})
    # The graph is what runs, so it overrules the metadata.
    description = replace(description, activations=None)
    if not description.state:
        return _traced_network(model, description, context)
    from circuitnn.formats.networks.onnx.scan import changed_error, cycle_model

    network = _traced_network(cycle_model(model), description, context)
    ours = _model(network)
    ours.graph.name = model.graph.name
    if (ours.graph, ours.opset_import) != (model.graph, model.opset_import):
        raise changed_error()
    return network


def _traced_network(model: onnx.ModelProto, description: Description, context: Context) -> Network:
    from circuitnn.formats.networks.onnx.graph import OnnxGraph
    from circuitnn.formats.networks.onnx.guard import check_against_reference
    from circuitnn.formats.networks.onnx.tracing import trace

    graph = OnnxGraph.of(model)
    traced = trace(graph)
    if traced.read:
        description = replace(description, read=traced.read, classes=traced.classes)
    network = replace(described_network(traced.layers, description, context), input_type=traced.input_type)
    check_against_reference(network.core, graph, traced)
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
