"""A spec as a machine of its own, which the page runs beside a circuit whose weights may have changed."""

from collections.abc import Sequence
from typing import Any

from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.ports import Ports
from circuitnn.prove.pairing import pair
from circuitnn.prove.sequential.machine import Product
from circuitnn.render.page.models import signals_of

# A larger one would make the page slow to open and to edit.
_MOST_NODES = 20_000


def monitor_data(circuit: Circuit, spec: Spec) -> dict[str, Any] | None:
    """A `Logic` graph whose inputs are the `watched` signals of the circuit, and then its own registers."""
    signals = signals_of(circuit)
    probed = (source for source in circuit.probes.sources if source in signals)
    watched = Ports(dict.fromkeys([*circuit.inputs.names, *circuit.drivers, *map(str, probed)]))
    # With no gates, and all that the checks read as inputs, the product machine holds the checks alone.
    shell = Circuit(watched, circuit.outputs, (), circuit.drivers, spec=circuit.spec, probes=circuit.probes)
    ports = (circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs)
    product = Product(shell, spec, pair(*ports, "name", circuit.place()))
    logic, following, initial, assumed = product.machine
    bad, checked = logic.any_of(product.bad), product.checked
    if len(logic.nodes) > _MOST_NODES:
        return None
    return {
        "watched": [signals[name] for name in watched.names],
        "operations": logic.nodes[logic.input_count + 1 :],
        "next": following,
        "initial": start_text(initial),
        "assumed": assumed,
        "checked": checked,
        "bad": bad,
    }


def start_text(initial: Sequence[int | None]) -> str:
    """A bit that may start at either value is `-`."""
    return "".join("-" if bit is None else str(bit) for bit in initial)
