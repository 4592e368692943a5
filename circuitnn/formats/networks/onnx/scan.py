"""A recurrent network in ONNX: a Scan runs the layers of one cycle on `[time, batch, inputs]`.

Only this form is read: the reader takes the layers out, and checks that they give the same graph again.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network

# The tensors that enter the first layer and leave the last.
CYCLE_ENDS = "inputs_and_state", "outputs_and_next"


def add_scan(graph: onnx.GraphProto, cycle: onnx.GraphProto, network: Network) -> None:
    """Fill an empty graph, given that of one cycle."""
    real = cycle.input[0].type.tensor_type.elem_type
    inputs, outputs, state = network.inputs.width, network.outputs.width, network.state.width

    def tensors(widths: dict[str, int], *axes: str) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, real, [*axes, width]) for name, width in widths.items()]

    join = helper.make_node("Concat", ["cycle_inputs", "state"], [CYCLE_ENDS[0]], axis=1)
    split = helper.make_node("Split", [CYCLE_ENDS[1], "widths"], ["cycle_outputs", "next"], axis=1)
    body = helper.make_graph(
        [join, *cycle.node, split],
        "cycle",
        tensors({"state": state, "cycle_inputs": inputs}, "batch"),
        tensors({"next": state, "cycle_outputs": outputs}, "batch"),
        cycle.initializer,
        value_info=[*cycle.input, *cycle.output],
    )
    constants = {
        "initial": np.array([network.initial], helper.tensor_dtype_to_np_dtype(real)),
        "widths": np.array([outputs, state], np.int64),
        "one": np.array([1], np.int64),
    }
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in constants.items())
    graph.input.extend(tensors({"inputs": inputs}, "time", "batch"))
    graph.output.extend(tensors({"outputs": outputs}, "time", "batch"))
    graph.node.extend(
        [
            helper.make_node("Shape", ["inputs"], ["shape"]),
            helper.make_node("Gather", ["shape", "one"], ["batch_size"]),
            helper.make_node("Concat", ["batch_size", "one"], ["repeats"], axis=0),
            helper.make_node("Tile", ["initial", "repeats"], ["start"]),
            helper.make_node("Scan", ["start", "inputs"], ["end", "outputs"], body=body, num_scan_inputs=1),
        ]
    )


def cycle_model(model: onnx.ModelProto) -> onnx.ModelProto:
    """The layers of one cycle as a model of their own."""
    bodies = [each.g for node in model.graph.node for each in node.attribute if each.name == "body"]
    if len(bodies) != 1 or len(ends := bodies[0].value_info) != 2:
        raise changed_error()
    cycle = helper.make_graph(bodies[0].node[1:-1], "cycle", ends[:1], ends[1:], bodies[0].initializer)
    return helper.make_model(cycle, ir_version=model.ir_version, opset_imports=model.opset_import)


def changed_error() -> CircuitError:
    return CircuitError(
        "this recurrent model's graph was changed after circuitnn wrote it, and no other Scan is read",
        hint="Use the file as it was written, or compile its circuit again.",
    )
