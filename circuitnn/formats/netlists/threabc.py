"""threABC's `.th`: threshold gates that fire when their sum is at least T."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from circuitnn.formats.netlists.equations import FreshNames
from circuitnn.formats.netlists.escaping import escaped, model_name, unescaped
from circuitnn.formats.netlists.text import excerpt, no_outputs_error, statements, text_lines, write_lines
from circuitnn.formats.registry import Context
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, counted, errors_at
from circuitnn.model.numbers import parse_number
from circuitnn.model.perceptron import Perceptron

_ONE = "CONST1"
_DIRECTIVES = (".model", ".input", ".inputs", ".output", ".outputs", ".threshold", ".end")
_INTEGERS = re.compile(r"(?:[+-]?[0-9]{1,18} )++")


def read(data: bytes, context: Context) -> Circuit:
    lines = text_lines(data, context.source)
    has_title = (lines[0].split() or [""])[0] not in _DIRECTIVES
    remaining = statements(lines[has_title:], 1 + has_title)
    builder = CircuitBuilder(context.source)
    name = context.stem
    outputs: set[str] = set()
    ended = declares_outputs = False
    for line, (directive, *names) in remaining:
        place = Place(context.source, line)
        if ended:
            raise CircuitError("there is more text after .end", place, "Remove it, or move .end below it.")
        if directive == ".threshold" and names:
            *inputs, output = names
            numbers_line, numbers = next(remaining, (line, []))
            perceptron = _perceptron(numbers, len(inputs), Place(context.source, numbers_line))
            if output in outputs and numbers == ["1", "1"]:
                builder.add_wire(output, inputs[0], line)
            else:
                builder.add_gate(output, inputs, perceptron, line)
        elif directive in (".input", ".inputs"):
            for signal in names:
                builder.add_input(signal, line)
        elif directive in (".output", ".outputs"):
            declares_outputs = True
            outputs.update(names)
            for signal in names:
                builder.add_output(signal, line)
        elif directive == ".model":
            name = " ".join(names).removesuffix(".th") or name
        elif not (ended := directive == ".end"):
            hint = "Lines begin with .model, .input, .output, .end, or .threshold and the names of a gate."
            raise CircuitError(f"cannot understand {excerpt(' '.join([directive, *names]))}", place, hint)
    if not declares_outputs:
        raise no_outputs_error(context.source, ".output y")
    if _ONE not in builder.lines:
        builder.add_wire(_ONE, 1)
    return unescaped(builder.build(name), data)


def _perceptron(numbers: list[str], fanin: int, place: Place) -> Perceptron:
    if len(numbers) != fanin + 1 or numbers[0] in _DIRECTIVES:
        cause = f"expected {counted(fanin, 'weight')} and a threshold, not {excerpt(' '.join(numbers))}"
        raise CircuitError(cause, place, "Each .threshold line is followed by a line: w1 ... wn T")
    if _INTEGERS.fullmatch(" ".join(numbers) + " "):
        return Perceptron.at_least(map(int, numbers[:-1]), int(numbers[-1]))
    with errors_at(place):
        *weights, threshold = map(parse_number, numbers)
    exact = Perceptron.from_numbers(weights, threshold)
    scaled = Perceptron.at_least(exact.weights, exact.bias)
    return scaled._replace(scale=scaled.scale * exact.scale)


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    circuit, notices = escaped(circuit, r"[\s#]|\\$|^C(?=ONST1$)", "", distinct_ports=True)
    title = " ".join(["Threshold logic gate list.", *notices])
    write_lines(stream, [title, f".model {model_name(circuit, context.stem)}"])
    write_lines(stream, _body(circuit, context))


def _body(circuit: Circuit, context: Context) -> Iterator[str]:
    fresh = FreshNames(circuit)
    inputs, outputs = circuit.inputs.names, circuit.outputs.names
    # Each output is a buffer, so a gate of the same name needs another.
    inner = {name: fresh(f"{name}_gate") for name in outputs}
    yield " ".join([".input", *inputs])
    yield " ".join([".output", *outputs])
    for output, driver in zip(outputs, circuit.drivers, strict=True):
        yield f".threshold {inner.get(driver, driver)} {output}\n1 1"
    most = 10**limits.NUMBER_DIGITS
    for name, signals, perceptron in circuit.gates:
        weights, threshold = perceptron.integer_form()
        if max(map(abs, [*weights, threshold])) >= most:
            cause = f"as integers, the weights of '{name}' pass the limit of {limits.NUMBER_DIGITS} digits"
            raise CircuitError(cause, Place(context.source), "Run circuitnn synth --for weight first.")
        read = [inner.get(signal, signal) for signal in signals]
        if not read:
            read, weights, threshold = [_ONE], (1,), 1 if threshold <= 0 else 2
        yield " ".join([".threshold", *read, inner.get(name, name)])
        yield " ".join(map(str, [*weights, threshold]))
    yield ".end"
