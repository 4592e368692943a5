"""Each gate's sum on one input, for people and as JSON."""

import shlex
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from circuitnn.api.tracing import Line, TracedPort, trace_lines
from circuitnn.cli.output import note, print_columns, say, styled
from circuitnn.language.printing import signed_sum
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted, listing
from circuitnn.model.evaluator import Step, trace, trace_sigmoid
from circuitnn.model.numbers import format_number, format_value
from circuitnn.model.ports import describe_values

_MOST_TERMS = 8
_MOST_BINARY_DIGITS = 32


class Tracer:
    """Smooth values are no bits of a bus, so there every gate is shown.

    The values of a row are the inputs, and then any state.
    """

    def __init__(self, circuit: Circuit, smooth: bool, opened: Sequence[str]) -> None:
        self._circuit, self._smooth = circuit, smooth
        self._lines = trace_lines(circuit, opened)

    def steps(self, values: Sequence[Any]) -> list[Step]:
        return (trace_sigmoid if self._smooth else trace)(self._circuit.core, values)

    def json(self, values: Sequence[Any]) -> dict[str, Any]:
        state = {"state": self._state(values)} if self._circuit.is_clocked else {}
        return {**state, "trace": steps_json(self.steps(values))}

    def print(self, values: Sequence[Any], indent: str) -> None:
        steps = self.steps(values)
        if self._smooth:
            print_steps(steps, indent)
            return
        signals = dict(zip(self._circuit.core.inputs.names, values, strict=True))
        signals.update((step.gate.name, step.output) for step in steps)
        if self._circuit.is_clocked:
            say(indent, styled("state", "dim"), " ", describe_values(self._state(values)))
        rows = []
        for line in self._lines:
            cells = _sum(steps[line.gates[0]]) if line.kind == "gate" else _values(line, signals, steps)
            rows.append([styled("  " * line.level + line.name, "bold"), *cells])
        print_columns(rows, indent)

    def offer_to_open(self) -> None:
        closed = (
            line.name for line in self._lines if line.kind != "gate" and line.gates and not line.is_open
        )
        if not self._smooth and (name := next(closed, None)):
            note(f"For the sums inside one, add --open {shlex.quote(name)}. For all, add --open '*'.")

    def _state(self, values: Sequence[Any]) -> dict[str, int]:
        return self._circuit.state.gather(values[self._circuit.inputs.width :])


def print_steps(steps: Sequence[Step], indent: str = "  ") -> None:
    print_columns(([styled(step.gate.name, "bold"), *_sum(step)] for step in steps), indent)


def steps_json(steps: Sequence[Step]) -> list[dict[str, Any]]:
    """`exact_sum` is text, since a float would round it."""
    return [
        {
            "gate": step.gate.name,
            "inputs": dict(zip(step.gate.inputs, step.inputs, strict=True)),
            "sum": float(step.total) if -1e308 < step.total < 1e308 else None,
            **({"exact_sum": format_number(step.total)} if isinstance(step.total, Fraction) else {}),
            "output": step.output,
        }
        for step in steps
    ]


def number_text(number: Fraction | float) -> str:
    return f"{number:.4f}" if isinstance(number, float) else format_number(number)


def _sum(step: Step) -> list[str]:
    tie = styled("exactly on its threshold", "undecided") if _is_tie(step) else ""
    return [_terms(step), f"= {number_text(step.total)}", f"-> {number_text(step.output)}", tie]


def _values(line: Line, signals: Mapping[str, float], steps: Sequence[Step]) -> list[str]:
    """An instance as a call with its results, or a bus in binary and as a number. Ties inside are named."""

    def assignments(ports: Sequence[TracedPort]) -> list[str]:
        return [f"{each.port.name}={format_value(each.value(signals))}" for each in ports]

    ties = [] if line.is_open else [steps[at].gate.name for at in line.gates if _is_tie(steps[at])]
    remark = styled(f"exactly on the threshold: {listing(ties, 3)}", "undecided") if ties else ""
    if line.kind == "instance":
        call = f"{line.copy_of}({listing(assignments(line.inputs))})" if line.inputs else line.copy_of
        return [call, "", f"-> {listing(assignments(line.outputs))}" if line.outputs else "", remark]
    [bus] = line.outputs
    value, width = bus.value(signals), bus.port.width
    bits = f"0b{value % (1 << width):0{width}b}" if width <= _MOST_BINARY_DIGITS else counted(width, "bit")
    return [bits, "", f"-> {format_value(value)}", remark]


def _is_tie(step: Step) -> bool:
    return isinstance(step.total, Fraction) and step.total == 0


def _terms(step: Step) -> str:
    """`0.5*a(1) + 0.5*b(0) - 0.7`"""
    perceptron = step.gate.perceptron
    shown = zip(perceptron.written_weights[:_MOST_TERMS], step.gate.inputs, step.inputs, strict=False)
    terms = [f"{format_number(weight)}*{name}({number_text(value)})" for weight, name, value in shown]
    if len(step.inputs) > _MOST_TERMS:
        terms.append(f"{len(step.inputs) - _MOST_TERMS:,} more")
    return signed_sum([*terms, format_number(perceptron.written_bias)])
