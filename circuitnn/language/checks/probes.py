"""The gates and state that a design's `let` and `assert` read."""

from circuitnn.language.checks.lets import is_signal
from circuitnn.language.design import Design
from circuitnn.language.parser import parse_expression
from circuitnn.language.scope import Scope
from circuitnn.language.targets import resolve_target
from circuitnn.model.circuit import Probes
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, errors_at
from circuitnn.model.ports import Ports, bus_of


def find_probes(design: Design, scope: Scope) -> Probes:
    """Their sources are the builder's names, which may be wires. Unknown names are left for the checks."""
    sources: dict[str, str] = {}
    signed: set[str] = set()
    # A whole bus that many assertions read is looked up once.
    seen: set[tuple[str, tuple[int, int] | None]] = set()
    for formula in in_time((*design.let, *design.assertions)):
        with errors_at(design.place(formula.line)):
            if formula.target:
                _check_unused(design, scope, formula.target)
            for node in filter(is_signal, parse_expression(formula.text).root.walk()):
                name = node.text if node.text in scope else bus_of(node.text)
                read = name, node.span if node.op == "slice" else None
                if read not in seen and (name in scope or name.rpartition(".")[0] in scope):
                    seen.add(read)
                    bits, is_signed = scope.signals_read(*read)
                    sources |= bits
                    signed.update([name] * is_signed)
    ports = {*design.inputs.names, *design.outputs.names} if sources else set()
    inner = {bit: signal for bit, signal in sources.items() if bit not in ports}
    return Probes(Ports(inner, signed=signed), tuple(inner.values()))


def _check_unused(design: Design, scope: Scope, target: str) -> None:
    """Else an assertion that seems to read a gate would not."""
    name = bus_of(resolve_target(target, Ports(())).name)
    if name in scope and not design.inputs.find(name) and not design.outputs.find(name):
        raise CircuitError(
            f"'{name}' is part of the circuit, so 'let' cannot define it",
            hint="Choose another name. An assertion can read gates and state as they are.",
        )
