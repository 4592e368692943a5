"""ONNX models built node by node, and their outputs in onnxruntime."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper, parser


def node(operator, inputs, output, **attributes):
    return helper.make_node(operator, inputs.split(), [output], **attributes)


def save_model(path, nodes, constants, shape, constants_as_inputs=False):
    """From `x` to `y`."""
    arrays = {name: np.asarray(value) for name, value in constants.items()}
    arrays = {
        name: array.astype("f4") if array.dtype.kind == "f" else array for name, array in arrays.items()
    }
    shapes = {"x": shape} | {name: array.shape for name, array in arrays.items() if constants_as_inputs}
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, each) for name, each in shapes.items()],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def save_layers(path, layers):
    """Each layer is (weights shaped (in, out), bias, operator)."""
    nodes, constants, signal = [], {}, "x"
    for at, (weights, bias, operator) in enumerate(layers):
        constants |= {f"w{at}": np.asarray(weights, float), f"b{at}": np.asarray(bias, float)}
        nodes.append(node("Gemm", f"{signal} w{at} b{at}", f"s{at}"))
        nodes.append(node(operator, f"s{at}", signal := "y" if at == len(layers) - 1 else f"h{at}"))
    return save_model(path, nodes, constants, ["batch", len(layers[0][0])])


def run_model(path, values):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options)
    [declared] = session.get_inputs()
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, declared.type[len("tensor(") : -1].upper()))
    return session.run(None, {declared.name: np.asarray(values, dtype)})[0]


def from_text(path, signature, constants, nodes, opset=17):
    """A model in ONNX's own text syntax."""
    header = f'<ir_version: 8, opset_import: ["": {opset}, "ai.onnx.ml": 1]>'
    onnx.save(parser.parse_model(f"{header} model {signature} <{constants}> {{ {nodes} }}"), path)
    return path


def all_rows(width):
    """In counting order, as `run` prints them."""
    return np.arange(1 << width)[:, None] >> np.arange(width)[::-1] & 1


def printed(cli, path, *options):
    """The last column that `run` prints."""
    status, out, err = cli("run", path, "--format", "csv", *options)
    assert status == 0, err
    return [line.rpartition(",")[2] for line in out.splitlines()[1:]]
