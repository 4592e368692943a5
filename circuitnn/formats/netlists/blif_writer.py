"""A circuit as one BLIF model."""

from collections.abc import Iterator
from dataclasses import replace

from circuitnn.formats.netlists.equations import FreshNames, equations
from circuitnn.formats.netlists.escaping import escaped, model_name
from circuitnn.formats.netlists.registers import free_start_notices
from circuitnn.logic.graph import AND, MAJ
from circuitnn.model.circuit import Circuit
from circuitnn.model.ports import Ports


def model_lines(circuit: Circuit, stem: str) -> Iterator[str]:
    if circuit.dont_care:
        circuit = replace(circuit, dont_care=_exdc_network(circuit, circuit.dont_care))
    circuit, notices = escaped(circuit, r"[\s#]|\\$")
    yield from (*notices, *free_start_notices(circuit, "# "), f".model {model_name(circuit, stem)}")
    yield from _network_lines(circuit)
    if circuit.dont_care:
        yield ".exdc"
        yield from _network_lines(circuit.dont_care)
    yield ".end"


def _exdc_network(circuit: Circuit, dont_care: Circuit) -> Circuit:
    """An output that is an input has no name of its own here, and so can have no don't-cares."""
    pairs = zip(dont_care.outputs.names, dont_care.drivers, strict=True)
    kept = {name: driver for name, driver in pairs if name in circuit.outputs.position}
    network = replace(dont_care, outputs=Ports(kept), drivers=tuple(kept.values()))
    return replace(network, gates=tuple(network.cone()))


def _network_lines(circuit: Circuit) -> Iterator[str]:
    yield " ".join([".inputs", *circuit.inputs.names])
    yield " ".join([".outputs", *circuit.outputs.names])
    for bit, driver, start in zip(circuit.state.names, circuit.next, circuit.initial, strict=True):
        yield f".latch {driver} {bit} {3 if start is None else start}"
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
