"""Which port of a circuit stands for which port of what it is checked against."""

from itertools import chain
from typing import NamedTuple

from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, errors_at, listing
from circuitnn.model.ports import Match, Ports, match_ports


class Pairing(NamedTuple):
    """For each flat bit of the other side, its position on our side."""

    inputs: list[int]
    outputs: list[int]


def pair(ours: tuple[Ports, Ports], theirs: tuple[Ports, Ports], match: Match, place: Place) -> Pairing:
    """Each side is (inputs, outputs). The inputs must be the same; we may have further outputs."""
    if ours[1].labels and theirs[1].labels and [*ours[1].labels.values()] != [*theirs[1].labels.values()]:
        lists = [listing(chain(*side[1].labels.values())) for side in (ours, theirs)]
        cause = f"the two sides number different labels: {lists[0]} against {lists[1]}"
        raise CircuitError(cause, place, "Check against the table that 'circuitnn run --format csv' prints.")
    if match == "name":
        _check_features(ours[0], theirs[0], place)
    if ours == theirs:
        return Pairing(list(range(ours[0].width)), list(range(ours[1].width)))
    with errors_at(place):
        inputs, outputs = (
            _positions(our_ports, their_ports, match, role)
            for our_ports, their_ports, role in zip(ours, theirs, ("input", "output"), strict=True)
        )
        if unpaired := sorted(set(range(ours[0].width)).difference(inputs)):
            names = listing(ours[0].names[position] for position in unpaired)
            raise CircuitError(
                f"the check has no input named {names}", hint=_advice(ours[0], theirs[0], "input")
            )
    return Pairing(inputs, outputs)


def pair_with_spec(circuit: Circuit, spec: Spec, match: Match) -> Pairing:
    return pair((circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs), match, circuit.place())


def describe_pairing(ours: tuple[Ports, Ports], theirs: tuple[Ports, Ports]) -> str:
    """For ports that were paired by position."""
    inputs, outputs = (
        listing(f"{our} = {their}" for our, their in zip(our_ports.names, their_ports.names, strict=True))
        for our_ports, their_ports in zip(ours, theirs, strict=True)
    )
    return f"ports are paired by position: {inputs}; {outputs}"


def _check_features(ours: Ports, theirs: Ports, place: Place) -> None:
    """Equal gates on other features are another classifier."""
    if unlike := [name for name, each in ours.features.items() if theirs.features.get(name, each) != each]:
        cause = f"the two sides have different 'features' for {listing(unlike)}"
        hint = "Make them agree, or compare the gates alone with --against and --match position."
        raise CircuitError(cause, place, hint)


def _positions(ours: Ports, theirs: Ports, match: Match, role: str) -> list[int]:
    positions = match_ports(ours, theirs, match, role)
    if missing := [name for name, position in zip(theirs.names, positions, strict=True) if position is None]:
        cause = f"the circuit has no {role} named {listing(missing)}"
        raise CircuitError(cause, hint=_advice(ours, theirs, role))
    return [position for position in positions if position is not None]


def _advice(ours: Ports, theirs: Ports, role: str) -> str:
    sides = f"The circuit's {role}s are {ours}; the check's are {theirs}."
    by_position = ", or pair them in order with --against and --match position"
    return f"{sides} Make the names agree{by_position if ours.width == theirs.width else ''}."
