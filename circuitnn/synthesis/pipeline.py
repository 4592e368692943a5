"""Synthesis from end to end: search, close the gap to a lower bound, and prove the result."""

import operator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, get_args

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literals
from circuitnn.logic.netlist import Netlist
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, Undecided, did_you_mean
from circuitnn.model.numbers import parse_number
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT, verify
from circuitnn.synthesis.costs import Figures, Goal, Rules
from circuitnn.synthesis.passes.inverters import with_tolerant_polarities, without_inverters
from circuitnn.synthesis.passes.minimality import fewest_gates, is_shallowest
from circuitnn.synthesis.problem import Problem
from circuitnn.synthesis.search import Search

type Tolerance = float | Fraction | str

# That of OR, NOR and NOT, which build any function. No gate with its bias midway between its sums has more.
_BEST_TOLERANCE = Fraction(1, 3)
_AND = Inequality.at_least((1, 1), input_literals(2), 2)


class Synthesis(NamedTuple):
    """`before` is of the circuit that was given, or of a spec's first, plain circuit."""

    circuit: Circuit
    before: Figures
    after: Figures
    # Whether it is proved that nothing within the limits does better on the goal.
    minimal: bool
    verdict: Verdict


def rules_of(
    goal: str, max_fanin: int | None, max_weight: int | None, tolerance: Tolerance | None = None
) -> Rules:
    goals: dict[str, Goal] = {name: name for name in get_args(Goal.__value__)}
    if goal not in goals:
        hint = did_you_mean(str(goal), goals, "Choose size, depth or weight.")
        raise CircuitError(f"there is no goal named '{goal}'", hint=hint)
    return Rules(
        goals[goal],
        _limit(max_fanin, "fan-in", limits.CONNECTIONS),
        _limit(max_weight, "weight", 10 ** (limits.NUMBER_DIGITS - 10)),
        None if tolerance is None else _share(tolerance),
    )


def _share(tolerance: Tolerance) -> Fraction:
    """From `0.05` or `5%`. A float counts as it prints, so that 0.2 is a fifth."""
    text = str(tolerance).strip()
    hint = "Give a share from 0 to 33.33%, such as 5% or 0.05."
    try:
        share = parse_number(text.removesuffix("%").rstrip()) / (100 if text.endswith("%") else 1)
    except CircuitError:
        raise CircuitError(f"'{text[:40]}' is not a tolerance", hint=hint) from None
    if not 0 <= share < _BEST_TOLERANCE:
        cause = f"no gate can be given a tolerance of {text[:40]}"
        raise CircuitError(cause + ": the largest that can be met is 33.33%" * (share > 0), hint=hint)
    return share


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
    searches = [Search(problem, each, progress) for each in _variants(rules)]
    found = [search.run() for search in searches]
    if rules.tolerance is not None:
        found = [_plain(each, spec, rules) for each in found]
    netlist = min(found, key=rules.cost)
    if any(len(gate.inputs) > rules.fanin for gate in netlist.gates.values()):
        cause = "gates with one input can only copy or invert it, and this function needs more"
        raise CircuitError(cause, Place(spec.source), "Allow a fan-in of 2 or more.")
    minimal = False
    progress("looking for a lower bound", None)
    if rules.goal == "size":
        netlist, minimal = fewest_gates(netlist, problem.sample(), problem.function is not None, rules)
    circuit = _circuit(netlist, spec, rules)
    if rules.goal == "depth":
        minimal = is_shallowest(circuit.depth, problem.sample(), rules)
    before = Figures.of(given or _circuit(searches[0].first(), spec, rules._replace(tolerance=None)))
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


def _variants(rules: Rules) -> list[Rules]:
    """The rules to search under. Choosing polarities allows wider gates, but may cost inverters."""
    rules = rules._replace(fanin=max(rules.fanin, 2))
    if rules.tolerance is None:
        return [rules]
    return [each for each in (rules, rules._replace(chooses_polarities=True)) if each.admit(_AND)]


def _plain(netlist: Netlist, spec: Spec, rules: Rules) -> Netlist:
    plain = without_inverters(netlist, spec.inputs, spec.outputs, duplicate=rules.goal != "weight")
    if rules.tolerance is None:
        return plain
    # The second call drops the gates that are now read only through their duplicates.
    return without_inverters(with_tolerant_polarities(plain, rules), spec.inputs, spec.outputs)


def _circuit(netlist: Netlist, spec: Spec, rules: Rules) -> Circuit:
    return _plain(netlist, spec, rules).circuit(spec.outputs).signed_like(spec.inputs, spec.outputs)


def _is_legal(circuit: Circuit, rules: Rules) -> bool:
    return all(
        len(gate.inputs) <= rules.fanin
        and rules.tolerates(gate.perceptron)
        and all(
            abs(weight) <= rules.weight and weight.denominator == 1
            for weight in gate.perceptron.written_weights
        )
        for gate in circuit.gates
    )
