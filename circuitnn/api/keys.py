"""What a circuit is checked against: a key as a spec, and whether that is the circuit itself."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from circuitnn.api.grading.submissions import is_wrapper
from circuitnn.api.loading import Source
from circuitnn.api.reading import Thing, circuit_of, files_of
from circuitnn.formats.access import real_path, same_file
from circuitnn.formats.registry import is_yaml
from circuitnn.language.checks.lets import on_ports
from circuitnn.model.circuit import Circuit, Part, Reference, Spec
from circuitnn.model.errors import counted
from circuitnn.model.expression import Node
from circuitnn.model.reading import Reading
from circuitnn.model.table import Table


def as_spec(key: Thing, reading: Reading) -> Spec:
    if isinstance(key, Spec):
        return key
    if isinstance(key, Table):
        return Spec.of_table(key)
    circuit = circuit_of(key, reading)
    spec = circuit.spec or Spec(circuit.inputs, circuit.outputs, source=circuit.source)
    kept = replace(on_ports(spec), files=files_of(key))
    # Assertions on the key's gates cannot be put to another circuit, and a sequence is only a sample.
    if kept.gives_outputs or 0 < len(kept.assertions) == len(spec.assertions):
        return kept
    own_file = real_path(key.source) if key.source and files_of(key) else None
    return replace(kept, reference=Reference(circuit, path=own_file))


def key_notes(key: Thing, spec: Spec) -> Iterator[str]:
    if not isinstance(key, Circuit) or not key.spec:
        return
    if inner := len(key.spec.assertions) - len(spec.assertions):
        yield f"left out: {counted(inner, 'assertion')} on the key's own gates or state"
    if not spec.gives_outputs:
        yield "the key's checks are used, and its gates are not; to compare gates, name it under 'reference'"


def is_self_check(source: Source, circuit: Circuit, spec: Spec, has_key: bool) -> bool:
    if part := _only_part(spec):
        own = circuit.source if circuit.files else None
        is_same = circuit is part.circuit or (
            own and part.path and same_file(own, part.path) and circuit == part.circuit
        )
        if is_same or is_wrapper(circuit, part.circuit):
            return True
    reference = spec.reference and spec.reference.circuit
    checks = [file for file in (reference_file(spec), table_file(spec)) if file]
    if not isinstance(source, Thing | Mapping):
        if any(same_file(source, file) for file in checks):
            return reference in (None, circuit)
        if has_key:
            return bool(reference and real_path(source) in reference.files and is_wrapper(reference, circuit))
    elif isinstance(source, Circuit) and source == reference:
        # An equal circuit from another file is a check like any other.
        own = source.source if source.files else None
        return source is reference or any(own and same_file(own, file) for file in checks)
    if reference and is_wrapper(circuit, reference):
        return True
    table = spec.table if table_file(spec) and len(circuit.instances) == 1 else None
    return table is not None and is_wrapper(circuit, circuit_of(table))


def reference_file(spec: Spec) -> Path | None:
    return spec.reference.path if spec.reference else None


def table_file(spec: Spec) -> Path | None:
    """None for a table that is written inside a circuit file."""
    source = None if spec.table is None else spec.table.source
    return Path(source) if source and not is_yaml(Path(source)) else None


def _only_part(spec: Spec) -> Part | None:
    """The sub-circuit, if the checks say no more than that each output is that sub-circuit's."""
    if len(spec.uses) != 1 or spec.table is not None or spec.reference or spec.sequence is not None:
        return None
    [(name, part)] = spec.uses.items()

    def is_passed_through(output: str, value: Node) -> bool:
        call = _behind_lets(value, spec)
        arguments = [_behind_lets(operand, spec) for operand in call.operands]
        if (call.op, call.text) != ("call", name) or any(each.op != "name" for each in arguments):
            return False
        ports = [*part.circuit.inputs.by_name]
        bound = zip(call.keywords, ports, arguments, strict=False)
        by_port = {keyword or port: argument.text for keyword, port, argument in bound}
        is_straight = [by_port.get(port) for port in ports] == [*spec.inputs.by_name]
        return is_straight and output in spec.outputs.by_name and call.port in ("", output)

    def equates(assertion: Node) -> bool:
        root = _behind_lets(assertion, spec)
        operands = [_behind_lets(each, spec) for each in root.operands]
        sides = (operands, operands[::-1]) if root.op == "==" else ()
        return any(left.op == "name" and is_passed_through(left.text, right) for left, right in sides)

    plain = [is_passed_through(output, each.root) for output, each in spec.expressions.items()]
    plain += [equates(each.root) for each in spec.assertions]
    return part if plain and all(plain) else None


def _behind_lets(node: Node, spec: Spec) -> Node:
    """The expression that a name of `let` stands for, or the call behind `copy.port`."""
    while node.op == "name":
        copy, _, port = node.text.rpartition(".")
        if node.text in spec.let:
            node = spec.let[node.text].root
        elif copy in spec.let:
            call = spec.let[copy].root
            return Node(call.op, call.operands, call.text, keywords=call.keywords, port=port)
        else:
            break
    return node
