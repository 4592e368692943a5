"""A circuit as an AIGER file. A clocked one also gives its assertions, and what they assume."""

from typing import BinaryIO

import numpy as np

from circuitnn.formats.netlists.aiger_properties import checked_graph
from circuitnn.formats.netlists.escaping import escaped
from circuitnn.formats.netlists.text import write_lines
from circuitnn.logic.literals import literal_of
from circuitnn.model.circuit import Circuit

# A binary number holds 7 bits a byte, and five bytes hold any literal within the limits.
NUMBER_BYTES = 5


def write_aiger(circuit: Circuit, stream: BinaryIO, binary: bool) -> None:
    graph, outputs, nexts, initial, bad_states, constraints = checked_graph(circuit)
    circuit, notices = escaped(circuit, r"^\s|\s$|\ufffd", comment="c\n")
    inputs, states = graph.inputs[: circuit.inputs.width], graph.inputs[circuit.inputs.width :]
    # A file that had only bad states was read with them as its outputs.
    are_outputs_bad = outputs == bad_states
    outputs = [] if are_outputs_bad else outputs
    counts = [len(graph.nodes) - 1, len(inputs), len(states), len(outputs), graph.operation_count]
    counts += [len(each) for each in (bad_states, constraints) if each]
    write_lines(stream, [" ".join(["aig" if binary else "aag", *map(str, counts)])])
    write_lines(stream, map(str, () if binary else inputs))
    for state, next_literal, start in zip(states, nexts, initial, strict=True):
        reset = [] if start == 0 else [state if start is None else start]
        write_lines(stream, [" ".join(map(str, [state, next_literal, *reset][binary:]))])
    write_lines(stream, map(str, [*outputs, *bad_states, *constraints]))
    first = graph.input_count + 1
    ands = [(literal_of(node), a, b) for node, (_, a, b, _) in enumerate(graph.nodes[first:], first)]
    if binary:
        stream.write(_binary_differences(ands))
    else:
        write_lines(stream, (f"{literal} {left} {right}" for literal, left, right in ands))
    symbols = {"i": circuit.inputs, "l": circuit.state, "b" if are_outputs_bad else "o": circuit.outputs}
    for kind, ports in symbols.items():
        write_lines(stream, (f"{kind}{index} {name}" for index, name in enumerate(ports.names)))
    write_lines(stream, notices)


def _binary_differences(ands: list[tuple[int, int, int]]) -> bytes:
    differences = -np.diff(np.array(ands, np.int64).reshape(-1, 3), axis=1).reshape(-1, 1)
    rests = differences >> 7 * np.arange(NUMBER_BYTES)
    needed = rests > 0
    needed[:, 0] = True
    return bytes((rests & 127 | (rests > 127) << 7)[needed].astype(np.uint8))
