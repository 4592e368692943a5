"""Brings a gate to a lower level by algebra. It follows its late input down, and takes in each gate."""

from collections.abc import Callable
from itertools import cycle

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality
from circuitnn.logic.literals import FALSE, input_literals, negate_if
from circuitnn.logic.threshold import ENOUGH, INDISPENSABLE, PAIR
from circuitnn.synthesis.depth.chains import ChainStep, chain_of, gate_of, run_of
from circuitnn.synthesis.depth.choices import NEVER_READY, Choices
from circuitnn.synthesis.depth.look_ahead import LookAhead, built
from circuitnn.synthesis.passes.merging import WIDEST_GATE

# A path is followed for this many steps, or for the fan-in. Later passes shorten what is left.
_LONGEST_CHAIN = 72


class Paths:
    """`add` gives the literal of a new gate, with faster structures of its own."""

    def __init__(self, choices: Choices, add: Callable[[Inequality], int]) -> None:
        self.choices, self.add = choices, add
        self.fanin = min(choices.rules.fanin, WIDEST_GATE)
        self.longest = max(self.fanin, _LONGEST_CHAIN)
        fanins = dict.fromkeys([self.fanin, self._widest_chain()])
        self.look_aheads = [LookAhead(fanin, choices.width) for fanin in fanins]
        self._terms: dict[int, list[int] | None] = {}

    def _widest_chain(self) -> int:
        """The fan-in at which even alternating ANDs and ORs stay within the limits on weights."""
        steps = [*map(ChainStep, cycle([ENOUGH, INDISPENSABLE]), zip(input_literals(self.fanin)))]
        for width in range(3, self.fanin + 1):
            if not self.choices.rules.admit(gate_of(steps[:width], ALWAYS if width % 2 == 0 else NEVER)):
                return width - 1
        return self.fanin

    def at_level(self, gate: Inequality, level: int, *, distribute: bool = False) -> Inequality | None:
        """An equal gate at this level or below. The given one may be of any width."""
        choices, head = self.choices, list[ChainStep]()
        while len(head) < self.longest and (steps := self._flattened(gate, level, distribute)):
            late = [x for step in steps for x in step.literals if choices.level(x) >= level]
            # Those that have no linear form in time must be taken in, and only one gate can be.
            stuck = [literal for literal in late if choices.width([literal], level) == NEVER_READY]
            if not stuck and (found := self._fitted(head + steps, level)):
                return found
            critical, *others = stuck or late or [FALSE]
            if others or not critical or (before := self._ending_in(critical, steps, level)) is None:
                break
            head += before
            gate = choices.gate(critical)
        return None

    def _fitted(self, steps: list[ChainStep], level: int) -> Inequality | None:
        choices = self.choices
        for look_ahead in self.look_aheads:
            if (parts := look_ahead.tree(steps, level)) is None:
                break
            gate = choices.placed(gate_of(built(parts, choices.add_at)), level)
            if choices.rules.admit(gate) and choices.netlist.level_of(gate) <= level:
                return gate
        return None

    def _flattened(self, gate: Inequality, level: int, distribute: bool) -> list[ChainStep] | None:
        """The gate's chain, with late ORs spread among its ORs, and late ANDs among its ANDs."""
        choices, pending, steps = self.choices, chain_of(gate)[::-1], list[ChainStep]()
        for _ in range(4 * self.longest):
            if not pending:
                return steps
            role, literals, _ = step = pending.pop()
            if role in (ENOUGH, INDISPENSABLE) and choices.level(literals[0]) >= level:
                if run := run_of(choices.gate(literals[0]), role):
                    pending += run
                    continue
                flip = int(role == INDISPENSABLE)
                is_just_late = distribute and choices.level(literals[0]) == level
                if is_just_late and (terms := self._as_or(negate_if(literals[0], flip))):
                    steps += [ChainStep(role, (negate_if(term, flip),)) for term in terms]
                    continue
            steps.append(step)
        return None

    def _as_or(self, literal: int) -> list[int] | None:
        """Earlier signals whose OR is the literal. In `a & (x | y)`, each of x and y takes in a."""
        if literal not in self._terms:
            level = self.choices.level(literal)
            terms, rest = [], list[ChainStep]()
            for step in chain_of(self.choices.gate(literal)):
                if step.role == ENOUGH and self.choices.level(step.literals[0]) >= level - 1:
                    terms.append(gate_of([*(each for each in rest if each.role != ENOUGH), step]))
                else:
                    rest.append(step)
            found = [*filter(None, map(self.add, [*terms, gate_of(rest)]))] if terms else [literal]
            self._terms[literal] = found if all(self.choices.level(x) < level for x in found) else None
        return self._terms[literal]

    def _ending_in(self, critical: int, steps: list[ChainStep], level: int) -> list[ChainStep] | None:
        """Steps that give the same chain with this literal as their tail."""
        at = next(index for index, step in enumerate(steps) if critical in step.literals)
        role, head, rest = steps[at].role, steps[:at], steps[at + 1 :]
        while role in (ENOUGH, INDISPENSABLE) and rest[0].role == role:
            head.append(rest.pop(0))
        gate = gate_of([steps[at], *rest])
        if critical not in gate.literals or len(gate.inputs) > self.fanin + 1:
            return None
        weights, literals, position = [*gate.weights], [*gate.literals], gate.literals.index(critical)
        weight, _ = weights.pop(position), literals.pop(position)
        if gate.weights == (1, 1, 1) and gate.threshold == 2:
            return [*head, ChainStep(PAIR, tuple(literals))]
        # The gate with the literal at 0 is enough, and the gate with it at 1 is indispensable.
        for role, threshold in (ENOUGH, gate.threshold), (INDISPENSABLE, gate.threshold - weight):
            cofactor = Inequality.at_least(weights, literals, threshold)
            if run := run_of(cofactor, role):
                head += run
            elif cofactor.inputs:
                if self.choices.width(cofactor.literals, level - 1) > self.fanin:
                    return None
                side = self.choices.add_at(cofactor, level - 1)
                if self.choices.level(side) >= level:
                    return None
                head.append(ChainStep(role, (side,)))
        return head
