"""The expressions of a spec, as gates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from circuitnn.language.advice.lint import Lint
from circuitnn.language.drafts import Drafts
from circuitnn.language.scope import Scope
from circuitnn.language.sizes import check_expression_sizes
from circuitnn.language.targets import Target, resolve_target
from circuitnn.language.translation import Translator, fitted
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, did_you_mean
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ports import Ports


def formula_circuit(inputs: Ports, formulas: Sequence[tuple[Target, Expression]], hint: str) -> Circuit:
    """Expressions over the inputs alone. The outputs are the targets' bits; `hint` is for unknown names."""
    check_expression_sizes(inputs, (expression for _, expression in formulas))
    builder, scope, lint = CircuitBuilder(), Scope(hint), Lint()
    scope.declare(inputs.names, inputs.signed)
    for name in inputs.names:
        builder.add_input(name)
    outputs = [bit for target, _ in formulas for bit in target.bits or ()]
    builder.reserve(outputs)
    # An output may share its name with an input.
    signals = {bit: builder.fresh_name(bit) if bit in inputs.position else bit for bit in outputs}
    for (name, bits, signed), expression in formulas:
        drafts = Drafts(builder, name, 0)
        try:
            value = Translator(scope, drafts).linted_value(expression.root, None, lint, expression.place)
            word = fitted(drafts, value, name, len(bits or ()), signed)
            for output, bit in zip(bits or (), word, strict=True):
                builder.add_output(signals[output])
                drafts.name(signals[output], bit)
            drafts.commit()
        except CircuitError as error:
            raise error.at(expression.place) from None
    return replace(builder.build(), inputs=inputs, outputs=Ports(outputs))


def spec_formulas(spec: Spec) -> list[tuple[Target, Expression]]:
    """Each expression with the output bits that it gives."""
    formulas = []
    for text, expression in spec.expressions.items():
        try:
            target = resolve_target(text, spec.outputs)
        except CircuitError as error:
            raise error.at(expression.place) from None
        if target.bits is None or not all(bit in spec.outputs.position for bit in target.bits):
            hint = did_you_mean(text, spec.outputs.by_name, f"The outputs are {spec.outputs}.")
            raise CircuitError(f"the spec names '{text}', which is not an output", expression.place, hint)
        formulas.append((target, expression))
    return formulas


def spec_circuit(spec: Spec) -> Circuit:
    """Its outputs are those output bits of the spec that have an expression."""
    return _spec_circuit(spec.inputs, spec.outputs, tuple(spec.expressions.items()))


# Loading builds it to find mistakes, and verifying needs it again.
@lru_cache(maxsize=2)
def _spec_circuit(inputs: Ports, outputs: Ports, expressions: tuple[tuple[str, Expression], ...]) -> Circuit:
    spec = Spec(inputs, outputs, expressions=dict(expressions))
    return formula_circuit(inputs, spec_formulas(spec), _inputs_only(spec))


def assumption_circuit(spec: Spec, assume: Expression) -> Circuit:
    """Its one output is 1 where the assumption holds."""
    not_zero = replace(assume, root=Node("!=", [assume.root, Node("number", [])]))
    return formula_circuit(spec.inputs, [(Target("assume", ["assume"]), not_zero)], _inputs_only(spec))


def _inputs_only(spec: Spec) -> str:
    return f"A check reads only the inputs: {spec.inputs}."
