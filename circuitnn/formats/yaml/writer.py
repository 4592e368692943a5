"""A circuit or a spec as YAML that reads back the same. Sub-circuits come out flattened."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import yaml

from circuitnn.formats.registry import Context
from circuitnn.formats.yaml.classifier import feature_text
from circuitnn.formats.yaml.initial import ANY
from circuitnn.language.checks.lets import Lets, spec_that_applies
from circuitnn.language.printing import backticked, quote_name
from circuitnn.language.targets import SLICE, resolve_target
from circuitnn.model.circuit import Circuit, Probes, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.numbers import format_number, parse_number
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports, bit_names, bus_of
from circuitnn.model.standard_gates import standard_kind

type Events = list[yaml.Event]

_DUMPER = yaml.CDumper if yaml.__with_libyaml__ else yaml.Dumper
_RESOLVER = yaml.resolver.Resolver()
_BLOCK, _FLOW = (yaml.MappingStartEvent(None, None, True, flow_style=flow) for flow in (False, True))
_END = yaml.MappingEndEvent()
_BLOCK_LIST = yaml.SequenceStartEvent(None, None, True, flow_style=False)
_LIST, _LIST_END = yaml.SequenceStartEvent(None, None, True, flow_style=True), yaml.SequenceEndEvent()


def write_yaml(thing: Circuit | Spec, stream: BinaryIO, context: Context) -> None:
    text = io.StringIO()
    yaml.emit(_document(thing, context), text, _DUMPER, allow_unicode=True, width=1 << 30)
    stream.write(text.getvalue().encode())


def _document(thing: Circuit | Spec, context: Context) -> Iterator[yaml.Event]:
    yield from (yaml.StreamStartEvent(), yaml.DocumentStartEvent(), _BLOCK)
    for key, text in (("name", thing.name), ("description", thing.description)):
        if text.strip():
            yield from (_text(key), _text(text))
    yield from (_text("inputs"), *_ports(thing.inputs), _text("outputs"), *_ports(thing.outputs))
    yield from _features_and_labels(thing.inputs, thing.outputs)
    spec = spec_that_applies(thing) if isinstance(thing, Circuit) else thing
    if isinstance(thing, Circuit):
        yield from _body(replace(thing, spec=spec, probes=thing.probes if spec is thing.spec else Probes()))
    if spec:
        yield from _checks(spec, context)
    yield from (_END, yaml.DocumentEndEvent(), yaml.StreamEndEvent())


def _features_and_labels(inputs: Ports, outputs: Ports) -> Iterator[yaml.Event]:
    if inputs.features:
        yield from (_text("features"), _BLOCK)
        for name, feature in inputs.features.items():
            yield from (_name(name), _text(feature_text(feature)))
        yield _END
    if outputs.labels:
        yield from (_text("labels"), _BLOCK)
        for name, labels in outputs.labels.items():
            yield from (_name(name), _LIST, *map(_operand, labels), _LIST_END)
        yield _END


@lru_cache(maxsize=4096)
def _text(text: str, style: str | None = None) -> yaml.Event:
    # Other YAML readers would take `on` or `010` for something else unless it is quoted.
    tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    plain = tag == _RESOLVER.DEFAULT_SCALAR_TAG and ":" not in text.partition("[")[0] and "(" not in text[-1:]
    return yaml.ScalarEvent(None, None, (plain, True), text, style=style)


def _number(value: Fraction | int) -> yaml.Event:
    text = format_number(value)
    try:
        parse_number(text)
    except CircuitError as error:
        hint = "Save the circuit as a netlist, such as .blif or .aig."
        raise CircuitError(f"a weight cannot be written as YAML: {error.cause}", hint=hint) from None
    return yaml.ScalarEvent(None, None, (True, True), text)


def _name(name: str) -> yaml.Event:
    """A name where it is declared."""
    return _text(backticked(name) if name[:1] == "`" or SLICE.fullmatch(name) else name)


def _ports(ports: Ports) -> Events:
    events: Events = [_LIST]
    starts = {port.positions[0]: port for port in ports if port.width > 1 or port.signed}
    position = 0
    while position < ports.width:
        bus = starts.get(position)
        names = bit_names(bus.name, bus.width, bus.signed) if bus else []
        if bus and list(ports.names[position : position + bus.width]) == names:
            width = _text(f"signed({bus.width})") if bus.signed else _number(bus.width)
            events += [_FLOW, _name(bus.name), width, _END]
            position += bus.width
        else:
            events.append(_name(ports.names[position]))
            position += 1
    return [*events, _LIST_END]


def _body(circuit: Circuit) -> Iterator[yaml.Event]:
    renamed = _renamed_gates(circuit)
    if circuit.is_clocked:
        yield from (_text("state"), *_ports(circuit.state), *_initial(circuit))
    yield from (_text("gates"), _BLOCK)
    yield from _gates(circuit, renamed)
    yield from (*_probes(circuit, renamed), _END)
    if circuit.is_clocked:
        yield from (_text("next"), _BLOCK)
        for bit, signal in zip(circuit.state.names, circuit.next, strict=True):
            yield from (_name(bit), _text(quote_name(renamed.get(signal, signal))))
        yield _END


def _initial(circuit: Circuit) -> Events:
    """A bus that is wholly known gets one value. Zeros are left out."""
    events = []
    for port in circuit.state:
        starts = [circuit.initial[position] for position in port.positions]
        if None in starts or port.width > 64:
            for position, start in zip(port.positions, starts, strict=True):
                value = _text(ANY) if start is None else _number(start)
                events += [_name(circuit.state.names[position]), value] if start != 0 else []
        elif any(starts):
            pattern = sum(bool(start) << index for index, start in enumerate(starts))
            events += [_name(port.name), _number(port.value(pattern))]
    return [_text("initial"), _FLOW, *events, _END] if events else []


def _probes(circuit: Circuit, renamed: Mapping[str, str]) -> Iterator[yaml.Event]:
    """The names that assertions read, where those are not gates or state as they stand."""
    ports, sources = circuit.probes
    texts = [quote_name(renamed.get(each, each)) if isinstance(each, str) else str(each) for each in sources]
    for port in ports:
        if port.signed and port.name not in circuit.state.signed:
            bits = ", ".join(texts[position] for position in reversed(port.positions))
            yield from (_name(port.name), _text(f"signed(concat({bits}))"))
            continue
        for position in port.positions:
            if ports.names[position] != sources[position]:
                yield from (_name(ports.names[position]), _text(texts[position]))


def _gates(circuit: Circuit, renamed: Mapping[str, str]) -> Iterator[yaml.Event]:
    for gate in circuit.gates:
        inputs = [renamed.get(signal, signal) for signal in gate.inputs]
        yield _name(renamed.get(gate.name, gate.name))
        yield from _gate(gate, inputs, circuit.offset_keys.get(gate.name))
    for output, driver in zip(circuit.outputs.names, circuit.drivers, strict=True):
        if output != driver:
            yield from (_name(output), _text(renamed.get(driver, driver)))


def _gate(gate: Gate, inputs: list[str], offset_key: str | None) -> Iterable[yaml.Event]:
    """A standard gate goes by its name, unless the user wrote its weights."""
    kind = None if offset_key else standard_kind(gate.perceptron)
    if kind and all(quote_name(signal) == signal for signal in inputs):
        return [_text(f"{kind}({', '.join(inputs)})")]
    form = [_text("type"), _text(kind)] if kind else _weights(gate.perceptron, offset_key or "bias")
    return [_FLOW, _text("inputs"), _LIST, *map(_operand, inputs), _LIST_END, *form, _END]


def _operand(name: str) -> yaml.Event:
    # Unquoted, an open bracket would look like a call that YAML cut at its comma.
    return _text(name, "'" if "(" in name else None)


@lru_cache(maxsize=1024)
def _weights(perceptron: Perceptron, offset_key: str) -> Events:
    weights = map(_number, perceptron.written_weights)
    offset = perceptron.written_bias if offset_key == "bias" else -perceptron.written_bias
    return [_text("weights"), _LIST, *weights, _LIST_END, _text(offset_key), _number(offset)]


def _renamed_gates(circuit: Circuit) -> dict[str, str]:
    """New names for inner gates that would read as something else, such as `s` beside the output `s[1:0]`."""
    renamed = {}
    lets = {bus_of(each.target.name) for each in Lets(circuit.spec).entries} if circuit.spec else set()
    claimed = {*lets, *circuit.probes.ports.signed, *circuit.state.by_name}
    taken = {*circuit.levels, *circuit.outputs.names, *circuit.inputs.by_name, *circuit.outputs.by_name}
    for gate in circuit.gates:
        is_claimed = claimed and bus_of(gate.name) in claimed
        if gate.name not in circuit.outputs.position and (is_claimed or not _is_free(gate.name, circuit)):
            name = gate.name + "_"
            while name in taken or name in claimed:
                name += "_"
            taken.add(name)
            renamed[gate.name] = name
    return renamed


def _is_free(name: str, circuit: Circuit) -> bool:
    try:
        bits = resolve_target(backticked(name), circuit.outputs).bits
    except CircuitError:
        return False
    return bits in (None, [name]) and name not in circuit.inputs.by_name and bool(name.strip())


def _checks(spec: Spec, context: Context) -> Iterator[yaml.Event]:
    if spec.uses:
        yield from (_text("uses"), _BLOCK)
        for name, part in spec.uses.items():
            yield _text(name)
            yield from _link(_relative_path(part.path, f"sub-circuit '{name}'", context), part.parameters)
        yield _END
    for key, expressions in (("let", spec.let), ("spec", spec.expressions)):
        if expressions:
            yield from (_text(key), _BLOCK)
            for target, expression in expressions.items():
                yield from (_text(target), _text(expression.text))
            yield _END
    if spec.assertions:
        yield from (_text("assert"), _BLOCK_LIST, *(_text(each.text) for each in spec.assertions), _LIST_END)
    for key, table in (("truth_table", spec.table), ("sequence", spec.sequence)):
        if table is not None:
            from circuitnn.formats.tables.text_file import block_text

            yield from (_text(key), _text(block_text(table), "|"))
    if spec.reference:
        yield _text("reference")
        yield from _link(_relative_path(spec.reference.path, "reference", context), spec.reference.parameters)
    if spec.assume:
        yield from (_text("assume"), _text(spec.assume.text))
    if spec.rules:
        yield from (_text("rules"), _FLOW)
        for key, value in spec.rules._asdict().items():
            if value is not None:
                yield _text(key)
                yield from [_LIST, *map(_text, value), _LIST_END] if key == "gates" else [_number(value)]
        yield _END


def _link(path: str, parameters: Iterable[tuple[str, int]]) -> Events:
    values = [event for name, value in parameters for event in (_text(name), _number(value))]
    if not values:
        return [_text(path)]
    return [_FLOW, _text("file"), _text(path), _text("parameters"), _FLOW, *values, _END, _END]


def _relative_path(path: Path | None, what: str, context: Context) -> str:
    target = (context.path or Path("circuit.yaml")).resolve()
    if path is None:
        cause = f"the circuit's {what} is not a file, so it cannot be named in one"
        raise CircuitError(cause, Place(context.source), f"Save the {what} first, and give its path.")
    return Path(os.path.relpath(path, target.parent)).as_posix()
