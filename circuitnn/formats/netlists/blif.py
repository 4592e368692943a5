"""Berkeley's BLIF: covers, latches, sub-circuits and external don't-cares."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from circuitnn.formats.netlists.blif_latches import input_edge, without_clock
from circuitnn.formats.netlists.blif_parser import CoverLines, ModelLines, SubcktLine, parse_models
from circuitnn.formats.netlists.blif_writer import model_lines
from circuitnn.formats.netlists.escaping import unescaped
from circuitnn.formats.netlists.registers import ClockEdge, common_edge, with_default_start
from circuitnn.formats.netlists.text import (
    no_outputs_error,
    statements,
    text_lines,
    write_lines,
)
from circuitnn.formats.registry import Context
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, did_you_mean
from circuitnn.model.ordering import dependency_order, post_order
from circuitnn.synthesis.covers import add_cover, cube_of

_REGISTER_CELL = re.compile(r"ff|latch|^fd[rscp]e?$|^\$_?sr", re.IGNORECASE)


class _Part(NamedTuple):
    """A model as a circuit. Its clock is still an input, and a latch with no start value is still free."""

    circuit: Circuit
    edge: ClockEdge | None


def read(data: bytes, context: Context) -> Circuit:
    source = context.source
    models = parse_models(statements(text_lines(data, source)), context)
    name = context.top if context.top in models else next(iter(models), None)
    if name is None or not models[name].declares_outputs:
        raise no_outputs_error(source, ".outputs y")
    if context.top and name != context.top and len(models) > 1:
        hint = did_you_mean(context.top, models, f"The first model is {name}.")
        raise CircuitError(f"there is no model named '{context.top}'", Place(source), hint)
    built: dict[str, _Part] = {}
    for model in _build_order(models, name, source):
        built[model.name] = _part(model, built, source)
    circuit, edge = built[name]
    if edge and edge.signal:
        circuit = without_clock(circuit, edge)
    if dont_care := models[name].dont_care:
        circuit = replace(circuit, dont_care=_dont_care_circuit(dont_care, circuit, source))
    return with_default_start(unescaped(circuit, data), data)


def _build_order(models: Mapping[str, ModelLines], top: str, source: str | None) -> list[ModelLines]:
    """The models that the top one needs, innermost first. Their flattened size is checked on the way."""
    needs: dict[str, list[str]] = {}

    def visit(name: str) -> list[str]:
        for instance in models[name].instances:
            _check_known(instance, models, source)
        needs[name] = [instance.model for instance in models[name].instances]
        return needs[name][::-1]

    post_order([top], visit)

    def cycle_error(path: list[str]) -> CircuitError:
        cause = f"model '{path[0]}' contains itself: {' -> '.join(reversed(path))}"
        return CircuitError(cause, Place(source, models[path[0]].line), "Break the loop of .subckt lines.")

    order = [models[name] for name in dependency_order(needs, cycle_error)]
    sizes: dict[str, int] = {}
    depths: dict[str, int] = {}
    for model in order:
        own = len(model.inputs) + len(model.latches)
        own += sum(len(rows) + (len(rows) != 1) for _, _, rows in model.covers)
        sizes[model.name] = own + sum(sizes[name] for name in needs[model.name])
        depths[model.name] = 1 + max((depths[name] for name in needs[model.name]), default=0)
        limits.check_gate_count(sizes[model.name] - len(model.inputs), Place(source, model.line))
        if depths[model.name] > limits.FILE_NESTING:
            cause = f"models are nested past the limit of {limits.FILE_NESTING}"
            raise CircuitError(cause, Place(source, model.line), "Flatten the design.")
    return order


def _check_known(instance: SubcktLine, models: Mapping[str, ModelLines], source: str | None) -> None:
    place = Place(source, instance.line)
    if instance.model in models:
        return
    if _REGISTER_CELL.search(instance.model) and "buff" not in instance.model.lower():
        hint = "Give it as a .latch. In Yosys, run async2sync and dffunmap before write_blif."
        raise CircuitError(f"the register cell '{instance.model}' is not supported", place, hint)
    otherwise = "Define it with .model in this file. For library cells, run unmap in ABC before write_blif."
    raise CircuitError(
        f"unknown model '{instance.model}'", place, did_you_mean(instance.model, models, otherwise)
    )


def _part(model: ModelLines, built: Mapping[str, _Part], source: str | None) -> _Part:
    builder = CircuitBuilder(source)
    builder.reserve(signal for cover in model.covers for signal in cover.signals)
    builder.reserve(signal for instance in model.instances for signal in instance.connections.values())
    builder.reserve(signal for latch in model.latches for signal in (latch.name, latch.next))
    for name, line in model.inputs:
        builder.add_input(name, line)
    for latch in model.latches:
        builder.add_state(latch.name, latch.next, latch.start, latch.line)
    for name, line in model.outputs:
        builder.add_output(name, line)
    for line, signals, rows in model.covers:
        cubes = [cube_of(signals, row[:-1]) for row in rows]
        add_cover(builder, signals[-1], cubes, line, negated=bool(rows) and rows[0][-1] == "0")
    instances: dict[str, str] = {}
    for instance in model.instances:
        label = f"{instance.model}_{len(instances) + 1}"
        instances[label] = instance.model
        _add_instance(builder, instance, built[instance.model].circuit, label)
    edge = common_edge(_edges(model, built, source))
    # A clock that only `.clock` declares is no port, but buffers may read it.
    if edge and edge.signal and edge.signal not in dict(model.inputs):
        builder.add_input(edge.signal, model.line)
    return _Part(replace(builder.build(model.name), instances=instances), edge)


def _edges(model: ModelLines, built: Mapping[str, _Part], source: str | None) -> list[ClockEdge]:
    """What clocks each latch and instance, as an edge of one of the model's inputs."""
    edges = [latch.edge for latch in model.latches]
    for line, name, connections in model.instances:
        if edge := built[name].edge:
            edges.append(
                ClockEdge(edge.signal and connections[edge.signal], edge.is_rising, Place(source, line))
            )
    buffers = {
        signals[1]: (signals[0], rows[0][0] != rows[0][1])
        for _, signals, rows in (model.covers if edges else ())
        if len(signals) == 2 and len(rows) == 1 and "-" not in rows[0]
    }
    inputs = {*model.clocks, *(name for name, _ in model.inputs)}
    return [input_edge(edge, inputs, buffers) for edge in edges]


def _add_instance(builder: CircuitBuilder, instance: SubcktLine, part: Circuit, label: str) -> None:
    line, model, connections = instance
    place = Place(builder.source, line)
    for port in connections:
        if port not in part.inputs.position and port not in part.outputs.position:
            hint = did_you_mean(
                port, part.inputs.names + part.outputs.names, f"Its inputs are {part.inputs}."
            )
            raise CircuitError(f"model '{model}' has no port '{port}'", place, hint)
    signals = {}
    for port in part.inputs.names:
        if port not in connections:
            raise CircuitError(f"input '{port}' of '{model}' is not connected", place, f"Add {port}=signal.")
        signals[port] = connections[port]
    nexts = []
    for bit, start in zip(part.state.names, part.initial, strict=True):
        signals[bit] = builder.fresh_name(f"{label}.{bit}")
        nexts.append(builder.claim(f"{label}.next_{bit}"))
        builder.add_state(signals[bit], nexts[-1], start, line)
    for name, inputs, perceptron in part.gates:
        signals[name] = builder.add_helper(f"{label}.{name}", [signals[s] for s in inputs], perceptron, line)
    for wire, driver in zip(nexts, part.next, strict=True):
        builder.add_wire(wire, signals[driver], line)
    for port, driver in zip(part.outputs.names, part.drivers, strict=True):
        if port in connections and port not in part.inputs.position:
            builder.add_wire(connections[port], signals[driver], line)


def _dont_care_circuit(model: ModelLines, circuit: Circuit, source: str | None) -> Circuit:
    """`.exdc` may list only some of the ports, or none. An output that it leaves out has no don't-cares."""
    if circuit.is_clocked or model.latches:
        raise CircuitError(".exdc is not supported with latches", Place(source, model.line), "Remove it.")
    for declared, ports, role in (
        (model.inputs, circuit.inputs, "input"),
        (model.outputs, circuit.outputs, "output"),
    ):
        for name, line in declared:
            if name not in ports.position:
                cause = f".exdc declares '{name}', which is not an {role} of the model"
                raise CircuitError(cause, Place(source, line), f"The {role}s are {ports}.")
    if model.instances:
        raise CircuitError(
            ".exdc cannot hold a sub-circuit", Place(source, model.instances[0].line), "Use .names."
        )
    defined = {cover.signals[-1] for cover in model.covers} | {name for name, _ in model.outputs}
    inputs = circuit.inputs.position
    # An output that is an input cannot be defined here, so a constant under another name stands for it.
    outputs = [f"{name} (output)" if name in inputs else name for name in circuit.outputs.names]
    model.covers += [CoverLines(model.line, [name], []) for name in outputs if name not in defined]
    model.inputs = [(name, model.line) for name in inputs]
    model.outputs = [(name, model.line) for name in outputs]
    return _part(model, {}, source).circuit


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    write_lines(stream, model_lines(circuit, context.stem))
