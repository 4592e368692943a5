"""`compile --optimize`: synthesis proposes netlists, each is placed in layers, and the fewest neurons win."""

from functools import partial

from circuitnn.compiler.certificate import CertificateError
from circuitnn.compiler.placement import best_layers, latest_layers
from circuitnn.compiler.planning import Plan
from circuitnn.compiler.ranges import FITS, Fits, gate_fits
from circuitnn.logic.lowering import lower_into
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.progress import Progress
from circuitnn.prove.budgeted import prove_zero_within_budget
from circuitnn.prove.verification import equivalent
from circuitnn.synthesis.layered import LayeredCandidate, candidates

# Merged ReLU gates are kept small. A larger one needs a buffer after it, which undoes the layer saved.
_MERGED_FITS: dict[Activation, Fits] = FITS | {Activation.RELU: lambda _, plus, minus: plus + minus < 1 << 11}
# Placement seldom saves more than this factor, so netlists that far behind are not placed.
_PLACEMENT_GAIN = 1.6
# How long the prover looks for a fault in a netlist that needs no proof.
_CHECK_SECONDS = 10


def smallest_plan(circuit: Circuit, netlist: Netlist, activation: Activation, progress: Progress) -> Plan:
    """`netlist` is the circuit as it stands. No result has more neurons than that."""
    fits, plans = _MERGED_FITS[activation], []
    progress("Looking for shallower logic", None)
    for found in candidates(circuit, netlist, partial(gate_fits, fits), progress):
        earliest = Plan.of(found.netlist, activation)
        plans.append((found, min(earliest, earliest.placed(latest_layers(earliest)), key=_cost)))
    progress("Placing gates in layers", None)
    promising = _PLACEMENT_GAIN * min(plan.neuron_count for _, plan in plans)
    plans = [
        (found, plan.placed(best_layers(plan)) if plan.neuron_count <= promising else plan)
        for found, plan in plans
    ]
    for found, plan in sorted(plans, key=lambda pair: _cost(pair[1])):
        if _is_sound(found, circuit, progress):
            return min(plan, Plan.of(netlist, activation), key=_cost)
    return Plan.of(netlist, activation)


def _is_sound(found: LayeredCandidate, circuit: Circuit, progress: Progress) -> bool:
    """The answer never depends on the clock. A difference is a fault of a pass, and raises."""
    if found.needs_proof:
        miter, ours = found.netlist.lowered()
        outcome = prove_zero_within_budget(
            miter, [*map(miter.xor, ours, lower_into(miter, circuit, miter.inputs))]
        )
        if outcome.counterexample is not None:
            raise CertificateError(f"the optimised circuit differs on the bits {outcome.counterexample}")
        return len(outcome.proved) == len(ours)
    verdict = equivalent(
        found.netlist.circuit(circuit.outputs), circuit, timeout=_CHECK_SECONDS, progress=progress
    )
    if verdict.status == "failed":
        raise CertificateError(f"the optimised circuit differs: {verdict.message}")
    return True


def _cost(plan: Plan) -> tuple[int, int]:
    return plan.neuron_count, plan.spans.depth
