"""Synthesis from end to end: search, close the gap to a lower bound, and prove the result."""

import operator
from dataclasses import replace
from typing import NamedTuple, get_args

from circuitnn.logic.netlist import Netlist
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, Undecided, did_you_mean
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT, verify
from circuitnn.synthesis.costs import Figures, Goal, Rules
from circuitnn.synthesis.passes.inverters import without_inverters
from circuitnn.synthesis.passes.minimality import fewest_gates, is_shallowest
from circuitnn.synthesis.problem import Problem
from circuitnn.synthesis.search import Search


class Synthesis(NamedTuple):
    """`before` is of the circuit that was given, or of a spec's first, plain circuit."""

    circuit: Circuit
    before: Figures
    after: Figures
    # Whether it is proved that nothing within the limits does better on the goal.
    minimal: bool
    verdict: Verdict


def rules_of(goal: str, max_fanin: int | None, max_weight: int | None) -> Rules:
    goals: dict[str, Goal] = {name: name for name in get_args(Goal.__value__)}
    if goal not in goals:
        hint = did_you_mean(str(goal), goals, "Choose size, depth or weight.")
        raise CircuitError(f"there is no goal named '{goal}'", hint=hint)
    return Rules(
        goals[goal],
        _limit(max_fanin, "fan-in", limits.CONNECTIONS),
        _limit(max_weight, "weight", 10 ** (limits.NUMBER_DIGITS - 10)),
    )


def _limit(given: int | None, name: str, otherwise: int) -> int:
    if given is None:
        return otherwise
    if isinstance(given, bool) or not hasattr(given, "__index__") or given < 1:
        raise CircuitError(
            f"no gate can have a {name} of at most {given!r}", hint="Give a whole number of 1 or more."
        )
    return operator.index(given)


def synthesize_spec(
    spec: Spec,
    given: Circuit | None,
    rules: Rules,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Synthesis:
    """The best circuit found. `given` meets the spec, and the result is no worse if that is legal."""
    progress("reading the function", None)
    problem = Problem(spec)
    problem.check(timeout)
    search = Search(problem, rules._replace(fanin=max(rules.fanin, 2)), progress)
    netlist = search.run()
    if not rules.admit_all(netlist):
        cause = "gates with one input can only copy or invert it, and this function needs more"
        raise CircuitError(cause, Place(spec.source), "Allow a fan-in of 2 or more.")
    minimal = False
    progress("looking for a lower bound", None)
    if rules.goal == "size":
        netlist, minimal = fewest_gates(netlist, problem.sample(), problem.function is not None, rules)
    circuit = _circuit(netlist, spec, rules)
    if rules.goal == "depth":
        minimal = is_shallowest(circuit.depth, problem.sample(), rules)
    before = Figures.of(given or _circuit(search.first(), spec, rules))
    if given and _is_legal(given, rules) and before.cost(rules.goal) < Figures.of(circuit).cost(rules.goal):
        circuit = given
    verdict = verify(circuit, spec, timeout=timeout, progress=progress)
    if not verdict:
        raise Undecided(
            f"the circuit that was found is not proved: {verdict.message}", Place(spec.source), ""
        )
    kept = given or spec
    checks, dont_care = (given.spec, given.dont_care) if given else (spec, None)
    circuit = replace(circuit, name=kept.name, description=kept.description, spec=checks, dont_care=dont_care)
    return Synthesis(circuit, before, Figures.of(circuit), minimal, verdict)


def _circuit(netlist: Netlist, spec: Spec, rules: Rules) -> Circuit:
    plain = without_inverters(netlist, spec.inputs, spec.outputs, duplicate=rules.goal != "weight")
    return plain.circuit(spec.outputs).signed_like(spec.inputs, spec.outputs)


def _is_legal(circuit: Circuit, rules: Rules) -> bool:
    return all(
        len(gate.inputs) <= rules.fanin
        and all(
            abs(weight) <= rules.weight and weight.denominator == 1
            for weight in gate.perceptron.written_weights
        )
        for gate in circuit.gates
    )
