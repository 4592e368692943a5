"""Each gate's sum on one input, for people and as JSON."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from circuitnn.cli.output import print_columns, styled
from circuitnn.language.printing import signed_sum
from circuitnn.model.evaluator import Step
from circuitnn.model.numbers import format_number

_MOST_TERMS = 8


def print_steps(steps: Sequence[Step], indent: str = "  ") -> None:
    print_columns(
        (
            [
                styled(step.gate.name, "bold"),
                _terms(step),
                f"= {number_text(step.total)}",
                f"-> {number_text(step.output)}",
                styled("exactly on its threshold", "undecided") if _is_tie(step) else "",
            ]
            for step in steps
        ),
        indent,
    )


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
