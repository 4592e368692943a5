"""Berkeley's BLIF: covers, sub-circuits and external don't-cares."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import BinaryIO, NamedTuple

from circuitnn.formats.netlists.equations import FreshNames, equations
from circuitnn.formats.netlists.escaping import escaped, model_name, unescaped
from circuitnn.formats.netlists.text import (
    excerpt,
    no_outputs_error,
    sequential_error,
    statements,
    text_lines,
    write_lines,
)
from circuitnn.formats.registry import Context
from circuitnn.logic.graph import AND, MAJ
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, counted, did_you_mean
from circuitnn.model.ordering import dependency_order, post_order
from circuitnn.model.ports import Ports
from circuitnn.synthesis.covers import add_cover, cube_of

# Timing, area and annotations, which change no logic.
_NO_LOGIC = re.compile(
    r"\.(area|delay|wire_load_slope|wire|cycle|clock_event|clock|and_gate_delay|cname|attr|attrib|param"
    r"|(default_)?(input_arrival|output_required|input_drive|output_load|max_input_load))"
)
_REGISTER_CELL = re.compile(r"ff|latch|^fd[rscp]e?$|^\$_?sr", re.IGNORECASE)


class _Cover(NamedTuple):
    """`.names`: the inputs and then the output. Each row is a pattern with the output's value appended."""

    line: int
    signals: list[str]
    rows: list[str]


class _Instance(NamedTuple):
    line: int
    model: str
    connections: dict[str, str]


@dataclass
class _Model:
    name: str
    line: int
    inputs: list[tuple[str, int]] = field(default_factory=list)
    outputs: list[tuple[str, int]] = field(default_factory=list)
    covers: list[_Cover] = field(default_factory=list)
    instances: list[_Instance] = field(default_factory=list)
    declares_outputs: bool = False
    dont_care: "_Model | None" = None


def read(data: bytes, context: Context) -> Circuit:
    source = context.source
    models = _models(statements(text_lines(data, source)), context)
    name = context.top if context.top in models else next(iter(models), None)
    if name is None or not models[name].declares_outputs:
        raise no_outputs_error(source, ".outputs y")
    if context.top and name != context.top and len(models) > 1:
        hint = did_you_mean(context.top, models, f"The first model is {name}.")
        raise CircuitError(f"there is no model named '{context.top}'", Place(source), hint)
    built: dict[str, Circuit] = {}
    for model in _build_order(models, name, source):
        built[model.name] = _circuit(model, built, source)
    circuit = built[name]
    if dont_care := models[name].dont_care:
        circuit = replace(circuit, dont_care=_dont_care_circuit(dont_care, circuit, source))
    return unescaped(circuit, data)


def _models(lines: Iterable[tuple[int, list[str]]], context: Context) -> dict[str, _Model]:
    models: dict[str, _Model] = {}
    model: _Model | None = None
    cover = None
    for line, words in lines:
        directive = words[0]
        if directive[0] != ".":
            _add_row(cover, words, context.source, line)
            continue
        cover = None
        if directive == ".model" or not models:
            name = " ".join(words[1:]) if directive == ".model" and words[1:] else context.stem
            if name in models:
                cause = f"model '{name}' is defined twice (first on line {models[name].line})"
                raise CircuitError(cause, Place(context.source, line), "Rename or remove one of the two.")
            model = models[name] = _Model(name, line)
        if directive == ".end":
            model = None
        elif model is None:
            hint = "Remove it, move .end below it, or begin another .model."
            raise CircuitError("there is more text after .end", Place(context.source, line), hint)
        elif directive == ".names" and len(words) > 1:
            model.covers.append(cover := _Cover(line, words[1:], []))
        elif directive == ".exdc" and model is models[model.name]:
            model.dont_care = _Model(model.name, line)
            model = model.dont_care
        elif directive != ".model":
            _add_directive(model, words, Place(context.source, line), line)
    return models


def _add_row(cover: _Cover | None, words: list[str], source: str | None, line: int) -> None:
    row = "".join(words)
    if cover is None:
        cause, hint = (
            f"cannot understand {excerpt(' '.join(words))}",
            "A row of a cover follows a .names line.",
        )
    elif len(row) != len(cover.signals) or row.strip("01-") or words[-1] not in ("0", "1"):
        cause = f"{excerpt(' '.join(words))} is not a row for {counted(len(cover.signals) - 1, 'input')}"
        hint = "A row has 0, 1 or - for each input, then a space, then 0 or 1."
    elif cover.rows and cover.rows[0][-1] != row[-1]:
        cause, hint = "this cover mixes rows for 0 and for 1", "List only the 1s, or only the 0s."
    else:
        cover.rows.append(row)
        return
    raise CircuitError(cause, Place(source, line), hint)


def _add_directive(model: _Model, words: list[str], place: Place, line: int) -> None:
    directive, *names = words
    if directive in (".inputs", ".input"):
        model.inputs += [(name, line) for name in names]
    elif directive in (".outputs", ".output"):
        model.declares_outputs = True
        model.outputs += [(name, line) for name in names]
    elif directive in (".conn", ".barbuf") and len(names) == 2:
        model.covers.append(_Cover(line, names, ["11"]))
    elif directive in (".subckt", ".gate") and names:
        pairs = [connection.partition("=") for connection in names[1:]]
        connections = {port: signal for port, _, signal in pairs if port and signal}
        if len(connections) < len(pairs):
            raise CircuitError(
                "cannot understand these connections", place, "Give each port once, as port=signal."
            )
        model.instances.append(_Instance(line, names[0], connections))
    elif directive in (".latch", ".mlatch", ".flop", ".start_kiss"):
        raise sequential_error("state machine" if directive == ".start_kiss" else "latch", place)
    elif not _NO_LOGIC.fullmatch(directive):
        hint = (
            "Logic is given by .model, .inputs, .outputs, .names, .subckt, .exdc and .end, all in one file."
        )
        raise CircuitError(f"cannot understand {excerpt(' '.join(words))}", place, hint)


def _build_order(models: Mapping[str, _Model], top: str, source: str | None) -> list[_Model]:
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
        own = len(model.inputs) + sum(len(rows) + (len(rows) != 1) for _, _, rows in model.covers)
        sizes[model.name] = own + sum(sizes[name] for name in needs[model.name])
        depths[model.name] = 1 + max((depths[name] for name in needs[model.name]), default=0)
        limits.check_gate_count(sizes[model.name] - len(model.inputs), Place(source, model.line))
        if depths[model.name] > limits.FILE_NESTING:
            cause = f"models are nested past the limit of {limits.FILE_NESTING}"
            raise CircuitError(cause, Place(source, model.line), "Flatten the design.")
    return order


def _check_known(instance: _Instance, models: Mapping[str, _Model], source: str | None) -> None:
    place = Place(source, instance.line)
    if instance.model in models:
        return
    if _REGISTER_CELL.search(instance.model) and "buff" not in instance.model.lower():
        raise sequential_error(f"register, {instance.model}", place)
    otherwise = "Define it with .model in this file. For library cells, run unmap in ABC before write_blif."
    raise CircuitError(
        f"unknown model '{instance.model}'", place, did_you_mean(instance.model, models, otherwise)
    )


def _circuit(model: _Model, built: Mapping[str, Circuit], source: str | None) -> Circuit:
    builder = CircuitBuilder(source)
    builder.reserve(signal for cover in model.covers for signal in cover.signals)
    builder.reserve(signal for instance in model.instances for signal in instance.connections.values())
    for name, line in model.inputs:
        builder.add_input(name, line)
    for name, line in model.outputs:
        builder.add_output(name, line)
    for line, signals, rows in model.covers:
        cubes = [cube_of(signals, row[:-1]) for row in rows]
        add_cover(builder, signals[-1], cubes, line, negated=bool(rows) and rows[0][-1] == "0")
    instances: dict[str, str] = {}
    for instance in model.instances:
        label = f"{instance.model}_{len(instances) + 1}"
        instances[label] = instance.model
        _add_instance(builder, instance, built[instance.model], label)
    return replace(builder.build(model.name), instances=instances)


def _add_instance(builder: CircuitBuilder, instance: _Instance, part: Circuit, label: str) -> None:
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
    for name, inputs, perceptron in part.gates:
        signals[name] = builder.add_helper(f"{label}.{name}", [signals[s] for s in inputs], perceptron, line)
    for port, driver in zip(part.outputs.names, part.drivers, strict=True):
        if port in connections and port not in part.inputs.position:
            builder.add_wire(connections[port], signals[driver], line)


def _dont_care_circuit(model: _Model, circuit: Circuit, source: str | None) -> Circuit:
    """`.exdc` may list only some of the ports, or none. An output that it leaves out has no don't-cares."""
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
    model.covers += [_Cover(model.line, [name], []) for name in outputs if name not in defined]
    model.inputs = [(name, model.line) for name in inputs]
    model.outputs = [(name, model.line) for name in outputs]
    return _circuit(model, {}, source)


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    if circuit.dont_care:
        circuit = replace(circuit, dont_care=_exdc_network(circuit, circuit.dont_care))
    circuit, notices = escaped(circuit, r"[\s#]|\\$")
    write_lines(stream, [*notices, f".model {model_name(circuit, context.stem)}"])
    write_lines(stream, _network_lines(circuit))
    if circuit.dont_care:
        write_lines(stream, [".exdc", *_network_lines(circuit.dont_care)])
    write_lines(stream, [".end"])


def _exdc_network(circuit: Circuit, dont_care: Circuit) -> Circuit:
    """An output that is an input has no name of its own here, and so can have no don't-cares."""
    pairs = zip(dont_care.outputs.names, dont_care.drivers, strict=True)
    kept = {name: driver for name, driver in pairs if name in circuit.outputs.position}
    network = replace(dont_care, outputs=Ports(kept), drivers=tuple(kept.values()))
    return replace(network, gates=tuple(network.cone()))


def _network_lines(circuit: Circuit) -> Iterator[str]:
    yield " ".join([".inputs", *circuit.inputs.names])
    yield " ".join([".outputs", *circuit.outputs.names])
    for name, kind, inputs, inverted, negated, _ in equations(circuit, FreshNames(circuit)):
        yield " ".join([".names", *inputs, name])
        pattern = "".join(["10"[flip] for flip in inverted])
        if kind == AND and inputs:
            yield f"{pattern} {1 - negated}"
        elif kind == MAJ:
            yield from (f"{pattern[:index]}-{pattern[index + 1 :]} {1 - negated}" for index in range(3))
        elif inputs:
            yield "00 1\n11 1" if negated else "01 1\n10 1"
        elif not negated:
            yield "1"
