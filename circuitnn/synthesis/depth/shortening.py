"""Gives each gate in turn the faster structures that can be found for it, and keeps those that count."""

from collections.abc import Collection

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, copied, is_inverted, literal_of, negate, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.depth.chains import ChainStep, gate_of
from circuitnn.synthesis.depth.choices import NEVER_READY, Choices
from circuitnn.synthesis.depth.factoring import Reach, cones, factored
from circuitnn.synthesis.depth.linear_forms import LinearForm, as_sum
from circuitnn.synthesis.depth.paths import Paths
from circuitnn.synthesis.partial_functions import TABLE_INPUTS

# How far below a gate its truth table is taken. Outputs are few, so they are allowed more.
_REACH, _OUTPUT_REACH = Reach(10, 36, 2), Reach(12, 400, 3)
# The levels that a gate may rise, so that its inputs fit the fan-in.
_MOST_RISE = 4


def with_shorter_paths(netlist: Netlist, rules: Rules, *, thorough: bool) -> Netlist:
    """A netlist that is no deeper. `thorough` adds the slower methods, for gates near the critical path."""
    shortener, literals = _Shortener(Choices(netlist.blank(), rules)), [FALSE, *netlist.inputs]
    timing = netlist.rewritten()
    hoped_gain = max(1, timing.depth // 3)
    # With few inputs, an output can be rebuilt from its whole table.
    is_small = netlist.input_count <= TABLE_INPUTS
    output_reach = _OUTPUT_REACH._replace(leaves=TABLE_INPUTS) if is_small else _OUTPUT_REACH
    timing.postpone([*timing.gates])
    for node, gate in timing.gates.items():
        wanted = timing.levels[node] - hoped_gain if thorough else NEVER_READY
        reach = output_reach if node in timing.drives else _REACH
        literals.append(shortener.add(gate.renamed(literals), wanted, reach))
    return shortener.choices.best(copied(literals, timing.outputs))


class _Shortener:
    def __init__(self, choices: Choices) -> None:
        self.choices, self.netlist = choices, choices.netlist
        self.paths = Paths(choices, self._add_wide)

    def add(self, gate: Inequality, wanted: int = NEVER_READY, reach: Reach | None = None) -> int:
        """The literal of a gate, which is worth the slower methods while it is above the wanted level.

        Only a gate of the source has a reach. Those that are made for it make no more, so recursion ends.
        """
        choices, netlist = self.choices, self.netlist
        if (known := netlist.find(gate)) is not None:
            return known
        if is_inverted(gate.literals[0]):
            return negate(self.add(gate.negated(), wanted, reach))
        faster, level = [], netlist.level_of(gate)
        form = self._linear_form(gate) if reach else None
        form_level = max(map(choices.level, form.literals), default=0) if form else NEVER_READY
        if form and form_level + 1 < level and choices.rules.admit(form.gate):
            faster.append(form.gate)
            level = form_level + 1
        while level > 1 and (
            found := self.paths.at_level(gate, level - 1)
            or (level > wanted and self.paths.at_level(gate, level - 1, distribute=True))
        ):
            faster.append(found)
            level = netlist.level_of(found)
        if reach and level > max(wanted, 2) and (found := self._refactored(gate, level - 1, reach)):
            faster.append(found)
            level = netlist.level_of(found)
        # If the gate was made for one of its own structures, those would read later nodes.
        if (known := netlist.find(gate)) is not None:
            return known
        node = node_of(netlist.add(gate))
        choices.faster[node], choices.levels[node] = faster, level
        if form and form_level < level:
            choices.forms[node] = form, form_level
        return literal_of(node)

    def _linear_form(self, gate: Inequality) -> LinearForm | None:
        if found := as_sum(gate, self.netlist.gates):
            (literals, offset), terms = found
            if len(literals) + len(terms) < self.paths.fanin and all(map(self.choices.rules.admit, terms)):
                return LinearForm((*literals, *map(self.add, terms)), offset)
        return None

    def _refactored(self, gate: Inequality, level: int, reach: Reach) -> Inequality | None:
        """An equal gate at this level or below, from its truth table."""
        fanin = self.paths.fanin
        for cone in cones(self.netlist, gate, level - 2, reach):
            latest = self.choices.levels[cone.leaves[-1]]
            most = fanin ** min(level - latest - 1, reach.or_levels)
            if option := factored(self.netlist, gate, cone, fanin, most):
                terms, inverted = option
                chains = ([ChainStep(role, (self._all_of(cube),)) for role, cube in term] for term in terms)
                literals = [self._add_wide(gate_of(steps)) for steps in chains]
                top = Inequality.at_least([1] * len(literals), literals, 1)
                for at in range(latest + 1, min(level, latest + _MOST_RISE + 1) + 1):
                    if found := self.paths.at_level(top, at):
                        return found.negated() if inverted else found
        return None

    def _all_of(self, literals: Collection[int]) -> int:
        return self._add_wide(Inequality.at_least([1] * len(literals), literals, len(literals)))

    def _add_wide(self, gate: Inequality) -> int:
        """`add`, for a gate that may break the limits."""
        if self.choices.rules.admit(gate):
            return self.add(gate)
        lowest = self.netlist.level_of(gate)
        for level in range(lowest, lowest + _MOST_RISE):
            if found := self.paths.at_level(gate, level):
                return self.add(found)
        return self.choices.add_at(gate, lowest)
