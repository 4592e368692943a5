"""The expressions of a spec on Python's integers, one cycle after another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from circuitnn.language.checks.building import CheckGates
from circuitnn.language.checks.lets import Let, Lets, is_signal
from circuitnn.language.expansion.spelling import spell_span
from circuitnn.language.interpreter import Number, evaluate, numbers_of
from circuitnn.language.specs import assertion_gates, assumption_gates, spec_formulas, spec_gates
from circuitnn.language.targets import SLICE
from circuitnn.model.circuit import Spec
from circuitnn.model.evaluator import output_bits
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ports import Ports, bit_names, bus_of


class Broken(NamedTuple):
    """An assertion that is false, and the value of each name that it reads."""

    assertion: Expression
    values: dict[str, int]


class Monitor:
    """Each method moves its own expressions on by a cycle, so call it once in each."""

    def __init__(self, spec: Spec, probes: Ports) -> None:
        self._spec = spec
        self._formulas = spec_formulas(spec)
        self._values = _Run(spec, [expression for _, expression in self._formulas], spec_gates(spec))
        self._assumed = spec.assume and _Run(spec, [spec.assume], assumption_gates(spec, spec.assume))
        self._asserted = (
            _Run(spec, spec.assertions, assertion_gates(spec, probes)) if spec.assertions else None
        )

    def admits(self, inputs: Sequence[int]) -> bool:
        """Whether `assume` holds on the spec's input bits."""
        return not self._assumed or bool(self._assumed.step(inputs)[0])

    def wanted(self, inputs: Sequence[int]) -> dict[int, int]:
        """The bit that `spec` gives at each of its output positions."""
        return {
            self._spec.outputs.position[name]: value >> index & 1
            for (target, _), value in zip(self._formulas, self._values.step(inputs), strict=True)
            for index, name in enumerate(target.bits or ())
        }

    def broken(self, bits: Sequence[int]) -> Broken | None:
        """The first assertion that is false, on the bits of `asserted_ports`."""
        if not (run := self._asserted):
            return None
        for assertion, holds in zip(self._spec.assertions, run.step(bits), strict=True):
            if not holds:
                return Broken(assertion, run.values_read(assertion, self._spec.outputs))
        return None


class _Run:
    """Some expressions, evaluated cycle by cycle. Of their gates it takes only the widths of names."""

    def __init__(self, spec: Spec, expressions: Sequence[Expression], gates: CheckGates) -> None:
        self._uses, self._inputs, self._shapes = spec.uses, gates.circuit.inputs, gates.shapes
        self._index = Lets(spec)
        # Each call of `past` becomes a name, whose next value is worked out once all else is known.
        self._pasts: dict[str, tuple[Node, Node]] = {}
        self._lets = [(each, self._cut(each.expression)) for each in self._index.needed_by(expressions)]
        self._roots = list(map(self._cut, expressions))
        self._earlier = {name: Number(0, *self._shapes[call]) for name, (call, _) in self._pasts.items()}
        self._states: dict[Node, list[int]] = {}
        self._known: dict[str, Number] = {}

    def step(self, bits: Sequence[int]) -> list[int]:
        self._known = numbers_of(self._inputs, self._inputs.gather(bits)) | self._earlier
        for let, root in self._lets:
            self._define(let, root)
        values = [int(self._value(root).value) for root in self._roots]
        self._earlier = {
            name: Number(self._value(operand).value, *self._shapes[call])
            for name, (call, operand) in self._pasts.items()
        }
        return values

    def values_read(self, expression: Expression, outputs: Ports) -> dict[str, int]:
        """The names in its text, and then the outputs that it reads through `let`."""
        values = {}
        for node in expression.root.walk():
            if is_signal(node):
                values[_spelling(node)] = int(self._value(node).value)
            elif self._index.is_past(node) and is_signal(node.operands[0]):
                values[f"past({_spelling(node.operands[0])})"] = int(self._known[_past_name(node)].value)
        behind = self._index.names_read([let.expression for let in self._index.needed_by([expression])])
        read = behind | set(map(bus_of, behind))
        return values | {
            name: int(self._value(Node("name", [], name)).value) for name in outputs.by_name if name in read
        }

    def _cut(self, expression: Expression) -> Node:
        def visit(node: Node, operands: list[Node]) -> Node:
            if self._index.is_past(node):
                self._pasts[_past_name(node)] = node, operands[0]
                return Node("name", [], _past_name(node))
            return node.with_operands(operands)

        return expression.root.fold(visit)

    def _value(self, root: Node) -> Number:
        return evaluate(root, self._known, self._uses, self._call)

    def _define(self, let: Let, root: Node) -> None:
        name, bits, _ = let.target
        if root.is_copy(self._uses) and not SLICE.fullmatch(let.text):
            outputs = self._outputs(root, [self._value(operand) for operand in root.operands])
            self._known.update((f"{name}.{port}", number) for port, number in outputs.items())
            if len(outputs) == 1:
                [number] = outputs.values()
                self._known[name] = Number(number.value, 1) if bits else number
            return
        value = int(self._value(root).value)
        if name in self._shapes:
            self._known[name] = Number(value, *self._shapes[name])
        else:
            names = bits or bit_names(name, 1)
            self._known.update((bit, Number(value >> index & 1, 1)) for index, bit in enumerate(names))

    def _call(self, call: Node, arguments: Sequence[Number]) -> Number:
        outputs = self._outputs(call, arguments)
        return outputs[call.port or next(iter(outputs))]

    def _outputs(self, call: Node, arguments: Sequence[Number]) -> Mapping[str, Number]:
        part = self._uses[call.text].circuit
        names = [
            keyword or name
            for keyword, name in zip(call.keywords, [*part.inputs.by_name, *call.keywords], strict=False)
        ]
        given = part.inputs.flatten(
            {str(name): int(each.value) for name, each in zip(names, arguments, strict=True)}
        )
        state = self._states.get(call) or [bit or 0 for bit in part.initial]
        bits = output_bits(part.core, [*given, *state])
        self._states[call] = bits[part.outputs.width :]
        return numbers_of(part.outputs, part.outputs.gather(bits))


def _past_name(call: Node) -> str:
    # No name in a file holds a NUL.
    return f"\0{id(call)}"


def _spelling(signal: Node) -> str:
    return signal.text + (spell_span(signal) if signal.op == "slice" else "")
