"""A netlist with choices: a node may have faster structures beside its own, to be chosen among at the end."""

from collections.abc import Sequence
from functools import lru_cache

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literal, is_inverted, node_of, nodes_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ordering import reachable
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.depth.linear_forms import LinearForm, with_forms
from circuitnn.synthesis.passes.covering import Covering, Match
from circuitnn.synthesis.passes.weights import lighter
from circuitnn.synthesis.templates import Template

# The level of a gate that breaks the limits, and the width of a late signal. No choice can use either.
NEVER_READY = 1 << 30


class Choices:
    """A node's level is that of its fastest structure. Every structure reads only earlier nodes."""

    def __init__(self, netlist: Netlist, rules: Rules) -> None:
        self.netlist, self.rules, self.levels = netlist, rules, netlist.levels
        # The other structures of a node, the fastest last.
        self.faster: dict[int, list[Inequality]] = {}
        # The linear forms that are ready before their nodes, with their levels.
        self.forms: dict[int, tuple[LinearForm, int]] = {}

    def level(self, literal: int) -> int:
        return self.levels[node_of(literal)]

    def gate(self, literal: int) -> Inequality:
        gate = self.netlist.gates[node_of(literal)]
        return gate.negated() if is_inverted(literal) else gate

    def width(self, literals: Sequence[int], level: int) -> int:
        """The inputs that some literals take up in a gate at a level. A late one is read through its form."""
        width = 0
        for literal in literals:
            # The innermost loop of look-ahead, so `node_of` is spelt out.
            if self.levels[literal >> 1] < level:
                width += 1
            elif (entry := self.forms.get(literal >> 1)) and entry[1] < level:
                width += len(entry[0].literals)
            else:
                return NEVER_READY
        return width

    def placed(self, gate: Inequality, level: int) -> Inequality:
        """The gate at a level where its width fits, with the least weights if it needs them."""
        if late := [node for node in gate.inputs if self.levels[node] >= level and node in self.forms]:
            gate = with_forms(gate, {node: self.forms[node][0] for node in late})
        return gate if self.rules.admit(gate) else lighter(gate, self.rules)

    def add_at(self, gate: Inequality, level: int) -> int:
        """The literal of a `placed` gate that has no other structure."""
        literal = self.netlist.add(gate := self.placed(gate, level))
        if not self.rules.admit(gate) and node_of(literal) not in self.faster:
            self.levels[node_of(literal)] = NEVER_READY
        return literal

    def best(self, outputs: Sequence[int]) -> Netlist:
        """The least depth that the structures allow, and few gates at that depth."""
        netlist = self.netlist

        def structures(node: int) -> list[Inequality]:
            return [*self.faster.get(node, [])[::-1], netlist.gates[node]] if node in netlist.gates else []

        needed = reachable(
            nodes_of(outputs), lambda node: [x for gate in structures(node) for x in gate.inputs]
        )
        edges = (x for node in netlist.cone(nodes_of(outputs)) for x in netlist.gates[node].literals)
        covering = Covering(netlist.input_count, len(self.levels), edges, outputs, self.rules)
        for node in sorted(netlist.gates.keys() & needed):
            covering.offer(node, [self._match(gate) for gate in structures(node)])
        return covering.netlist()

    def _match(self, gate: Inequality) -> Match:
        flips = tuple(map(is_inverted, gate.literals))
        return Match(gate.inputs, _template(gate.weights, flips, gate.threshold, self.rules))


@lru_cache(maxsize=1 << 14)
def _template(weights: tuple[int, ...], flips: tuple[int, ...], threshold: int, rules: Rules) -> Template:
    literals = map(input_literal, range(len(flips)), flips)
    return Template.of([Inequality.at_least(weights, literals, threshold)], len(weights), rules)
