"""Tries several forms of a circuit, and keeps the one with the fewest neurons.

Every step to a form is exact: a truth table, a count, or a merge or synthesis that is proved by itself.
The prover then gets a short time to find a fault in how the steps were put together.
"""

from collections.abc import Iterator

from circuitnn.compiler.certificate import CertificateError
from circuitnn.compiler.netlist import Netlist
from circuitnn.compiler.optimize.arithmetic import Arithmetic
from circuitnn.compiler.optimize.merging import rebuilt
from circuitnn.compiler.optimize.placement import best_layers, latest_layers
from circuitnn.compiler.optimize.symmetry import with_counts
from circuitnn.compiler.planning import Plan
from circuitnn.compiler.ranges import FITS, Fits
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.progress import Progress
from circuitnn.prove.verification import equivalent
from circuitnn.synthesis.cells import Goal
from circuitnn.synthesis.pipeline import synthesize_briefly

# Readers of larger ReLU pairs would need a layer of buffers, which is the layer that merging saved.
_MERGED_FITS: dict[Activation, Fits] = FITS | {Activation.RELU: lambda fanin, size: size < 1 << 11}
# In connections. Synthesis takes seconds up to the first; past the second, only the usual winner is tried.
_SYNTHESISED_SIZE = 1_000
_COMPARED_SIZE = 200_000
# Placement seldom saves more than this factor, so forms that far behind are not placed.
_PLACEMENT_GAIN = 1.6
_CHECK_SECONDS = 10
_GOALS: tuple[Goal, ...] = ("depth", "size")


def smallest_plan(circuit: Circuit, netlist: Netlist, activation: Activation, progress: Progress) -> Plan:
    """`netlist` is the circuit as it stands. No result has more neurons than that."""
    plans = []
    for form in _forms(circuit, netlist, _MERGED_FITS[activation], progress):
        earliest = Plan.of(form, activation)
        plans.append((form, min(earliest, earliest.placed(latest_layers(earliest)), key=_cost)))
    progress("Placing gates in layers", None)
    promising = _PLACEMENT_GAIN * min(plan.neuron_count for _, plan in plans)
    plans = [
        (form, plan.placed(best_layers(plan)) if plan.neuron_count <= promising else plan)
        for form, plan in plans
    ]
    form, plan = min(plans, key=lambda pair: _cost(pair[1]))
    verdict = equivalent(form.circuit(circuit.outputs), circuit, timeout=_CHECK_SECONDS, progress=progress)
    if verdict.status == "failed":
        raise CertificateError(f"the optimised circuit differs: {verdict.message}")
    return min(plan, Plan.of(netlist, activation), key=_cost)


def _cost(plan: Plan) -> tuple[int, int]:
    return plan.neuron_count, plan.spans.depth


def _forms(circuit: Circuit, netlist: Netlist, fits: Fits, progress: Progress) -> Iterator[Netlist]:
    names, size = circuit.outputs.names, sum(len(gate.sources) for gate in netlist.gates)
    progress("Looking for shallower logic", None)
    if size > _COMPARED_SIZE:
        yield Arithmetic(netlist).netlist(names, fits)
        return
    starts = [netlist, *filter(None, [with_counts(netlist, names)])]
    if size <= _SYNTHESISED_SIZE and names:
        starts += [Netlist.from_circuit(synthesize_briefly(circuit, goal, progress)) for goal in _GOALS]
    for start in starts:
        tidy = rebuilt(start, names, None)
        yield from (tidy, rebuilt(tidy, names, fits), Arithmetic(tidy).netlist(names, fits))
