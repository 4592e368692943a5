"""The expressions of a spec, as gates. Each circuit here has state if it reads `past` or a clocked part."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from circuitnn.language.checks.building import CheckGates, check_gates
from circuitnn.language.checks.lets import Lets
from circuitnn.language.targets import Target, resolve_target
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, did_you_mean, errors_at
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ports import Ports, bus_of


def spec_circuit(spec: Spec) -> Circuit:
    """Its outputs are those output bits of the spec that have an expression."""
    return spec_gates(spec).circuit


def assumption_circuit(spec: Spec, assume: Expression) -> Circuit:
    """Its one output is 1 where the assumption holds."""
    return assumption_gates(spec, assume).circuit


def assertion_circuit(spec: Spec, probes: Ports) -> Circuit:
    """It has an output for each assertion. Its inputs are those of `asserted_ports`."""
    return assertion_gates(spec, probes).circuit


def asserted_ports(spec: Spec, probes: Ports) -> Ports:
    """What assertions may read: the inputs, the outputs that are not inputs too, and the circuit's probes."""
    sides = spec.inputs, spec.outputs, probes
    names = dict.fromkeys(name for side in sides for name in side.names)
    return Ports(names, signed=[name for side in sides for name in side.signed])


def spec_formulas(spec: Spec) -> list[tuple[Target, Expression]]:
    """Each expression with the output bits that it gives."""
    formulas = []
    for text, expression in spec.expressions.items():
        with errors_at(expression.place):
            target = resolve_target(text, spec.outputs)
        if target.bits is None or not all(bit in spec.outputs.position for bit in target.bits):
            hint = did_you_mean(text, spec.outputs.by_name, f"The outputs are {spec.outputs}.")
            raise CircuitError(f"the spec names '{text}', which is not an output", expression.place, hint)
        formulas.append((target, expression))
    return formulas


def check_expressions(spec: Spec, probes: Ports) -> None:
    """Build them all, to find their mistakes now."""
    ports = {bus_of(name) for name in (*spec.inputs.names, *spec.outputs.names)}
    for text, target, expression in Lets(spec).entries:
        if bus_of(target.name) in ports:
            hint = "Choose another name. What an output must be goes under 'spec'."
            raise CircuitError(f"'{text}' is a port, so 'let' cannot define it", expression.place, hint)
    spec_gates(spec)
    if spec.assume:
        assumption_gates(spec, spec.assume)
    if spec.assertions or spec.let:
        assertion_gates(spec, probes)


def looks_back(spec: Spec) -> bool:
    """Whether what it asks of the outputs depends on earlier cycles."""
    assumed = spec.assume and assumption_circuit(spec, spec.assume)
    reference = spec.reference and spec.reference.circuit
    return any(each.is_clocked for each in (spec_circuit(spec), assumed, reference) if each)


def require_one_cycle(spec: Spec, job: str) -> None:
    if looks_back(spec):
        hint = "Write the 'state' and its 'next' yourself, and state what looks back under 'assert'."
        raise CircuitError(
            f"{job} cannot follow checks that depend on earlier cycles", Place(spec.source), hint
        )


def spec_gates(spec: Spec) -> CheckGates:
    return _cached(_Job(spec, tuple(spec.expressions.items()), lambda: _on_inputs(spec, spec_formulas(spec))))


def assumption_gates(spec: Spec, assume: Expression) -> CheckGates:
    not_zero = replace(assume, root=Node("!=", [assume.root, Node("number", [])]))
    return _cached(_Job(spec, assume, lambda: _on_inputs(spec, [(Target("assume", ["assume"]), not_zero)])))


def assertion_gates(spec: Spec, probes: Ports) -> CheckGates:
    def build() -> CheckGates:
        formulas = [(Target(f"assert{index}", None), each) for index, each in enumerate(spec.assertions)]
        hint = "An assertion reads ports, 'let', and the gates and state of its own file."
        return check_gates(asserted_ports(spec, probes), formulas, Lets(spec).in_order(), spec.uses, hint)

    return _cached(_Job(spec, (probes, spec.assertions), build))


def _on_inputs(spec: Spec, formulas: list[tuple[Target, Expression]]) -> CheckGates:
    lets = Lets(spec).needed_by(expression for _, expression in formulas)
    hint = f"'spec' and 'assume' read only the inputs: {spec.inputs}. For anything else, use 'assert'."
    return check_gates(spec.inputs, formulas, lets, spec.uses, hint)


class _Job:
    """Some gates to build. Two jobs are equal if they give the same gates."""

    def __init__(self, spec: Spec, subject: object, build: Callable[[], CheckGates]) -> None:
        self.key = subject, spec.inputs, spec.outputs, tuple(spec.let.items()), tuple(spec.uses.items())
        self.build = build

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Job) and self.key == other.key


# Loading builds the gates to find mistakes, and verifying needs them again.
@lru_cache(maxsize=6)
def _cached(job: _Job) -> CheckGates:
    return job.build()
