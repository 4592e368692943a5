"""Each method alone, and all together, against a search of every state of small random machines."""

import random
from itertools import islice, product
from math import inf

import pytest

from circuitnn.logic.graph import AND, MAJ, XOR, Logic
from circuitnn.logic.literals import FALSE, TRUE, negate, node_of
from circuitnn.logic.simulation import simulate
from circuitnn.model.errors import Undecided
from circuitnn.prove.sequential import bounded, correspondence, datapaths, ic3, random_runs, reachability
from circuitnn.prove.sequential.certificates import check_equalities, check_invariant
from circuitnn.prove.sequential.machine import Machine
from circuitnn.prove.sequential.prover import prove_never
from circuitnn.prove.sequential.schedule import is_out_of_reach
from circuitnn.prove.sequential.search import ModelCheck
from circuitnn.prove.sequential.system import TransitionSystem
from circuitnn.prove.timer import TurnTimer


def random_machine(seed, plain):
    """A plain one starts at 0 and assumes nothing. Some registers count, so that failures come late."""
    rng = random.Random(seed)
    width, registers = rng.randint(0, 2), rng.randint(1, 6)
    logic = Logic(width + registers)
    state, signals = logic.inputs[width:], [*logic.inputs]

    def pick():
        return rng.choice(signals) ^ rng.getrandbits(1)

    for _ in range(rng.randint(0, 14)):
        signals.append(logic.apply(rng.choice([AND, AND, XOR, MAJ]), pick(), pick(), pick()))
    following, carry = [], rng.choice([TRUE, pick()])
    for register in state[: rng.randint(0, registers)]:
        following.append(logic.xor(register, carry))
        carry = logic.and_(register, carry)
    following += [pick() for _ in state[len(following) :]]
    bad = [
        logic.all_of([pick(), *(each ^ (rng.random() < 0.3) for each in state if rng.random() < 0.8)])
        for _ in range(rng.randint(1, 2))
    ]
    if plain:
        return Machine(logic, following, [0] * registers), bad
    initial = rng.choices([0, 0, 1, None], k=registers)
    return Machine(logic, following, initial, rng.choice([TRUE, logic.or_(pick(), pick())])), bad


def step(machine, bad, inputs, state):
    """Whether the cycle counts, whether it fails, and the next state."""
    values = simulate(machine.logic, [*inputs, *state], 1)
    return values[machine.assumed], any(values[x] for x in bad), tuple(values[x] for x in machine.next)


def shortest_failure(machine, bad):
    """Its number of cycles, or None."""
    ring = set(product(*((0, 1) if bit is None else (bit,) for bit in machine.initial)))
    seen, cycles = set(), 0
    rows = list(product((0, 1), repeat=machine.logic.input_count - len(machine.next)))
    while ring:
        seen, cycles = seen | ring, cycles + 1
        steps = [each for state in ring for row in rows if (each := step(machine, bad, row, state))[0]]
        if any(fails for _, fails, _ in steps):
            return cycles
        ring = {state for _, _, state in steps} - seen
    return None


def fails_at_end(machine, bad, start, rows):
    assert all(bit in (None, value) for bit, value in zip(machine.initial, start, strict=True))
    for row in rows:
        counts, fails, start = step(machine, bad, row, start)
        assert counts
    return fails


def check_together(seed):
    machine, bad = random_machine(seed, plain=False)
    outcome, cycles = prove_never(machine, bad), shortest_failure(machine, bad)
    assert outcome.proved == (cycles is None), seed
    if cycles:
        assert len(outcome.failure.inputs) == cycles == outcome.safe_cycles + 1, seed
        assert fails_at_end(machine, bad, *outcome.failure), seed
    return cycles


def check_alone(method, seed, most_steps):
    """Gives whether the method settled the machine. Whatever it says must be true."""
    machine, bad = random_machine(seed, plain=True)
    search = ModelCheck(TransitionSystem(machine.logic, machine.next, bad), TurnTimer(inf))
    if not search.is_proved:
        for _ in islice(method(search), most_steps):
            if search.is_proved or search.has_shortest_failure:
                break
    cycles = shortest_failure(machine, bad)
    if cycles is None:
        assert search.failure is None, seed
        return search.is_proved
    assert search.safe_cycles < cycles, seed
    reduced = search.system
    assert (
        shortest_failure(Machine(reduced.logic, reduced.next, [0] * len(reduced.next)), reduced.bad) == cycles
    )
    assert search.failure is None or fails_at_end(machine, bad, machine.initial, search.failure), seed
    return search.has_shortest_failure


@pytest.mark.slow
def test_all_methods_together_agree_with_explicit_search():
    lengths = [check_together(seed) for seed in range(100)]
    assert lengths.count(None) > 20
    assert max(filter(None, lengths)) > 8


@pytest.mark.parametrize("method", [ic3.run_ic3, reachability.explore_states])
def test_a_complete_method_settles_every_machine(method):
    assert all(check_alone(method, seed, None) for seed in range(60))


@pytest.mark.parametrize(
    "method",
    [
        bounded.search_bounded,
        random_runs.run_randomly,
        correspondence.match_signals,
        datapaths.prove_datapath,
    ],
)
def test_an_incomplete_method_is_never_wrong(method):
    assert sum(check_alone(method, seed, 100) for seed in range(40)) > 3


@pytest.fixture
def ring():
    """Three registers: a toggles, b copies a, and c is set once both are 1, which never happens."""
    logic = Logic(3)
    a, b, c = logic.inputs
    return TransitionSystem(logic, [negate(a), a, logic.and_(a, b)], [c])


def test_the_recheck_refuses_what_is_not_an_invariant(ring):
    graph = Logic(3)
    a, b, c = graph.inputs
    not_both = negate(graph.and_(a, b))
    list(check_invariant(ring, graph, [not_both, negate(c)], TurnTimer(inf)))
    not_at_start, not_safe, not_inductive = [graph.xor(a, b), negate(c)], [not_both], [negate(c)]
    for parts in not_at_start, not_safe, not_inductive:
        with pytest.raises(Undecided, match="recheck"):
            list(check_invariant(ring, graph, parts, TurnTimer(inf)))


def test_the_recheck_refuses_equalities_that_induction_does_not_give(ring):
    a, b, c = ring.state
    list(check_equalities(ring, {node_of(c): FALSE}, 2, TurnTimer(inf)))
    for leaders in {node_of(c): FALSE}, {node_of(b): negate(a)}:
        with pytest.raises(Undecided, match="recheck"):
            list(check_equalities(ring, leaders, 1, TurnTimer(inf)))


@pytest.mark.parametrize(
    ("safe_cycles", "elapsed", "remaining", "gives_up"),
    [
        (0, 2, 118, False),
        (9, 12, 108, True),
        (50, 12, 108, False),
        (0, 500, inf, False),
        (190, 100, 20, True),
    ],
)
def test_the_search_for_a_shorter_failure_ends_once_it_cannot_finish(
    safe_cycles, elapsed, remaining, gives_up
):
    assert is_out_of_reach(200, safe_cycles, elapsed, remaining) == gives_up
