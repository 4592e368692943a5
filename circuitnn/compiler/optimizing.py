"""`compile --optimize`: synthesis proposes netlists, each is placed in layers, and the fewest neurons win."""

from circuitnn.compiler.certificate import CertificateError
from circuitnn.compiler.placement import best_layers, latest_layers
from circuitnn.compiler.planning import Plan
from circuitnn.compiler.ranges import FITS, Fits, size_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.progress import Progress
from circuitnn.prove.verification import equivalent
from circuitnn.synthesis.layered import candidates

# Readers of larger ReLU pairs would need a layer of buffers, which is the layer that merging saved.
_MERGED_FITS: dict[Activation, Fits] = FITS | {Activation.RELU: lambda fanin, size: size < 1 << 11}
# Placement seldom saves more than this factor, so netlists that far behind are not placed.
_PLACEMENT_GAIN = 1.6


def smallest_plan(circuit: Circuit, netlist: Netlist, activation: Activation, progress: Progress) -> Plan:
    """`netlist` is the circuit as it stands. No result has more neurons than that."""
    fits, plans = _MERGED_FITS[activation], []
    progress("Looking for shallower logic", None)
    for found in candidates(circuit, netlist, lambda gate: fits(len(gate.inputs), size_of(gate)), progress):
        earliest = Plan.of(found.netlist, activation)
        plans.append((found, min(earliest, earliest.placed(latest_layers(earliest)), key=_cost)))
    progress("Placing gates in layers", None)
    promising = _PLACEMENT_GAIN * min(plan.neuron_count for _, plan in plans)
    plans = [
        (found, plan.placed(best_layers(plan)) if plan.neuron_count <= promising else plan)
        for found, plan in plans
    ]
    for found, plan in sorted(plans, key=lambda pair: _cost(pair[1])):
        verdict = equivalent(found.netlist.circuit(circuit.outputs), circuit, timeout=10, progress=progress)
        if verdict.status == "failed":
            raise CertificateError(f"the optimised circuit differs: {verdict.message}")
        if verdict or not found.needs_proof:
            return min(plan, Plan.of(netlist, activation), key=_cost)
    return Plan.of(netlist, activation)


def _cost(plan: Plan) -> tuple[int, int]:
    return plan.neuron_count, plan.spans.depth
