"""A spec's assertions on a circuit: the signals that they read, and the verdict in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from circuitnn.language.checks.lets import Lets
from circuitnn.language.checks.monitor import Broken
from circuitnn.language.specs import asserted_ports
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Probes, Spec
from circuitnn.model.errors import Place, counted, listing
from circuitnn.model.ports import Ports, bus_of, describe_values
from circuitnn.prove.pairing import Pairing

_MOST_QUOTED_CHARACTERS = 100


def probes_for(circuit: Circuit, spec: Spec) -> Probes:
    """Only a circuit's own assertions may read inside it."""
    return circuit.probes if circuit.spec and circuit.spec.assertions is spec.assertions else Probes()


def asserted_sources(circuit: Circuit, spec: Spec, pairing: Pairing) -> list[str | int]:
    """The circuit's signal, or the constant, behind each input of the assertions' circuit."""
    probes = probes_for(circuit, spec)
    sources: dict[str, str | int] = dict(zip(probes.ports.names, probes.sources, strict=True))
    sources.update(zip(spec.inputs.names, (circuit.inputs.names[at] for at in pairing.inputs), strict=True))
    sources.update(zip(spec.outputs.names, (circuit.drivers[at] for at in pairing.outputs), strict=True))
    return [sources[name] for name in asserted_ports(spec, probes.ports).names]


def asserted_literals(
    logic: Logic, circuit: Circuit, spec: Spec, pairing: Pairing, core_inputs: Sequence[int]
) -> list[int]:
    """Those sources as literals, given the literals of the circuit's inputs and state."""
    sources = asserted_sources(circuit, spec, pairing)
    signals = tuple(source for source in sources if isinstance(source, str))
    exposed = replace(circuit.core, outputs=Ports(signals), drivers=signals)
    literals: dict[str | int, int] = {0: FALSE, 1: TRUE}
    literals.update(zip(signals, lower_into(logic, exposed, core_inputs), strict=True))
    return [literals[source] for source in sources]


def asserted_outputs(spec: Spec) -> set[int]:
    """The output positions that some assertion reads."""
    read = Lets(spec).names_read(spec.assertions)
    return {at for at, name in enumerate(spec.outputs.names) if name in read or bus_of(name) in read}


def describe_broken(circuit: Circuit, broken: Broken, inputs: Mapping[str, int], when: str = "") -> str:
    """`when` may name a cycle, as in " in cycle 3"."""
    assertion, values = broken
    text = " ".join(assertion.text.split())
    text = text if len(text) <= _MOST_QUOTED_CHARACTERS else text[:_MOST_QUOTED_CHARACTERS] + "..."
    message = f"the assertion '{text}'{_whereabouts(circuit, assertion.place)} is false{when}"
    message += f" at {describe_values(inputs)}" if inputs else ""
    others = {name: value for name, value in values.items() if name not in inputs}
    return f"{message}, where {describe_values(others)}" if others else message


def place_of_broken(circuit: Circuit, broken: Broken) -> Place:
    """A verdict points into the file that was checked, so not at a line of a key."""
    place = broken.assertion.place
    return place if place.file == circuit.source else circuit.place()


def describe_held(spec: Spec) -> str:
    count = len(spec.assertions)
    return "the assertion holds" if count == 1 else f"the {counted(count, 'assertion')} hold"


def describe_open(spec: Spec, indices: Sequence[int]) -> str:
    texts = (f"'{spec.assertions[index].text[:_MOST_QUOTED_CHARACTERS]}'" for index in indices)
    return f"the assertion{'s' * (len(indices) > 1)} {listing(texts, 3)}"


def _whereabouts(circuit: Circuit, place: Place) -> str:
    file = f" of {Path(place.file).name}" if place.file and place.file != circuit.source else ""
    return f" on line {int(place.line)}{file}" if place.line and int(place.line) else file
