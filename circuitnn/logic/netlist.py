"""Netlist: the numbered threshold gates that synthesis, the compiler and the explainer work on.

- Node 0 is the constant 0, nodes 1 to `input_count` are the inputs, and the others are gates.
- Gates are added after those that they read. Editing in place may break that order, until `rebuilt`.
- Outputs are literals. Inverting a gate costs nothing, since its readers can change their signs.
- A netlist is *plain* if each output is an input or a gate, not inverted. Only such a one has `drivers`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import heappop, heappush

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality, on_inputs
from circuitnn.logic.literals import (
    FALSE,
    copied,
    input_literals,
    is_inverted,
    literal_of,
    negate_if,
    node_of,
    nodes_of,
)
from circuitnn.logic.threshold import lower_inequality
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import post_order, reachable
from circuitnn.model.ports import Ports


class Netlist:
    def __init__(self, input_count: int, input_names: Sequence[str] = ()) -> None:
        self.input_count = input_count
        self.gates: dict[int, Inequality] = {}
        # A label for each node. Labels may be empty, and may repeat.
        self.names = ["", *(input_names or [""] * input_count)]
        # Always above the levels of the node's inputs. Until edited, it is the node's depth.
        self.levels = [0] * (input_count + 1)
        self.outputs: list[int] = []
        # For each node that is an output, the positions of those outputs.
        self.drives: dict[int, list[int]] = {}
        self._hashed: dict[Inequality, int] = {}

    @classmethod
    def from_circuit(cls, circuit: Circuit) -> Netlist:
        """Plain, with a gate of the same name for every gate."""
        netlist = cls(circuit.inputs.width, circuit.inputs.names)
        literals = dict(zip(circuit.inputs.names, netlist.inputs, strict=True))
        for name, signals, perceptron in circuit.gates:
            operands = [FALSE, *map(literals.__getitem__, signals)]
            shape = on_inputs(perceptron)
            gate = shape.through(operands) if len(set(signals)) == len(signals) else shape.renamed(operands)
            literals[name] = literal_of(netlist.append(gate, name))
        netlist.set_outputs(literals[name] for name in circuit.drivers)
        return netlist

    def circuit(self, outputs: Ports, name: str = "", source: str | None = None) -> Circuit:
        """The gates of a plain netlist that the outputs need."""
        builder = CircuitBuilder(source)
        names = self.unique_names(outputs)
        for each in names[1 : self.input_count + 1]:
            builder.add_input(each)
        for node in self.cone():
            gate = self.gates[node]
            builder.add_gate(names[node], [names[source] for source in sorted(gate.inputs)], gate.perceptron)
        for output, driver in zip(outputs.names, self.drivers, strict=True):
            builder.add_output(output)
            if names[driver] != output:
                builder.add_wire(output, names[driver])
        # The given ports may carry a classifier's labels.
        return replace(builder.build(name), outputs=outputs)

    def numbered_circuit(self, name: str = "") -> Circuit:
        """`circuit`, for a netlist whose ports have no names. Its inputs are given some."""
        self.names[1 : self.input_count + 1] = [f"x{at}" for at in range(self.input_count)]
        return self.circuit(Ports(f"y{at}" for at in range(len(self.outputs))), name)

    def unique_names(self, outputs: Ports) -> list[str]:
        """A name for each node. A gate that drives outputs takes the name of the first."""
        names = self.names[: self.input_count + 1]
        taken = CircuitBuilder()
        taken.reserve([*names, *outputs.names])
        for node in in_time(self.gates):
            owned = self.drives.get(node)
            names.append(outputs.names[owned[0]] if owned else taken.claim(self.names[node] or "h"))
        return names

    @property
    def inputs(self) -> range:
        """The literals of the inputs."""
        return input_literals(self.input_count)

    @property
    def drivers(self) -> list[int]:
        """The node of each output."""
        return nodes_of(self.outputs)

    @property
    def depth(self) -> int:
        return max(map(self.levels.__getitem__, self.drives), default=0)

    def level_of(self, gate: Inequality) -> int:
        return 1 + max(map(self.levels.__getitem__, gate.inputs)) if gate.inputs else 1

    def cone(self, nodes: Iterable[int] | None = None) -> list[int]:
        """The gates that some nodes, by default the outputs, depend on, in ascending order."""
        return sorted(self.gates.keys() & reachable(self.drives if nodes is None else nodes, self._fanins))

    def _fanins(self, node: int) -> tuple[int, ...]:
        return self.gates[node].inputs[::-1] if node > self.input_count else ()

    # Building

    def blank(self) -> Netlist:
        """The same inputs, and no gates yet."""
        return Netlist(self.input_count, self.names[1 : self.input_count + 1])

    def append(self, gate: Inequality, name: str = "") -> int:
        """A new node for the gate, even if it is a constant, a wire or a repeat."""
        node = len(self.levels)
        self.levels.append(self.level_of(gate))
        self.names.append(name)
        self.gates[node] = gate
        return node

    def add(self, gate: Inequality, name: str = "") -> int:
        """The literal of a gate. Constants, wires and repeats of a gate or its negation add no node."""
        if len(gate.inputs) < 2:
            return gate.literals[0] if gate.inputs else int(gate.threshold <= 0)
        if negated := is_inverted(gate.literals[0]):
            gate = gate.negated()
        if (node := self._hashed.get(gate)) is None:
            node = self._hashed[gate] = self.append(gate, name)
        return literal_of(node, negated)

    def find(self, gate: Inequality) -> int | None:
        """The literal that `add` would give, unless that would add a node."""
        if len(gate.inputs) < 2:
            return self.add(gate)
        negated = is_inverted(gate.literals[0])
        node = self._hashed.get(gate.negated() if negated else gate)
        return None if node is None else literal_of(node, negated)

    def add_all(
        self, gates: Iterable[Inequality], literals: Sequence[int], add: AddGate = add, name: str = ""
    ) -> int:
        """Add gates that number these literals from 1 and then each other. Gives the last one's literal."""
        known = [FALSE, *literals]
        for gate in gates:
            known.append(add(self, gate.renamed(known), name))
        return known[-1]

    def set_outputs(self, outputs: Iterable[int]) -> None:
        self.outputs, self.drives = list(outputs), {}
        for position, node in enumerate(self.drivers):
            self.drives.setdefault(node, []).append(position)

    def set_drivers(self, nodes: Iterable[int]) -> None:
        self.set_outputs(map(literal_of, nodes))

    def rewritten(self, add: AddGate = add, nodes: Iterable[int] | None = None) -> Netlist:
        """A copy of some gates, by default all. `add(copy, gate, name)` gives the literal of each there."""
        copy = self.blank()
        literals = dict(enumerate([FALSE, *self.inputs]))
        for node in self.gates if nodes is None else nodes:
            literals[node] = add(copy, self.gates[node].renamed(literals), self.names[node])
        copy.set_outputs(copied(literals, self.outputs))
        return copy

    def rebuilt(self) -> Netlist:
        """A copy in topological order, without repeats, wires, or gates that no output needs."""
        copy = self.rewritten(nodes=self._needed())
        needed = copy._needed()
        return copy if len(needed) == len(copy.gates) else copy.rewritten(nodes=needed)

    def _needed(self) -> list[int]:
        return [node for node in post_order(self.drivers, self._fanins) if node > self.input_count]

    # Lowering

    def lower_into(self, logic: Logic, given: Mapping[int, int] = {}) -> list[int]:
        """The literal of each node in a graph with the same inputs. Some gates' literals may be `given`."""
        literals = [FALSE, *self.inputs]
        for node, gate in self.gates.items():
            literals.append(given[node] if node in given else lower_inequality(logic, gate, literals))
        return literals

    def lowered(self) -> tuple[Logic, list[int]]:
        """A graph of this netlist alone, and the literals of its outputs."""
        logic = Logic(self.input_count)
        return logic.trimmed(copied(self.lower_into(logic), self.outputs))

    # Editing in place, once all gates are added

    @cached_property
    def readers(self) -> defaultdict[int, set[int]]:
        readers = defaultdict(set)
        for node, gate in self.gates.items():
            for source in gate.inputs:
                readers[source].add(node)
        return readers

    def rewire(self, node: int, gate: Inequality) -> None:
        """Give a node another gate, and raise the levels that must rise."""
        self._remove(node)
        self.gates[node] = gate
        for source in gate.inputs:
            self.readers[source].add(node)
        pending = [(self.levels[node], node)]
        while pending:
            _, node = heappop(pending)
            if (level := self.level_of(self.gates[node])) > self.levels[node]:
                self.levels[node] = level
                for reader in self.readers[node]:
                    heappush(pending, (self.levels[reader], reader))

    def bypass(self, node: int) -> None:
        """The node is a wire or a constant: whatever reads it takes that instead."""
        literal = self.add(self.gates[node])
        for reader in list(self.readers[node]):
            gate = self.gates[reader]
            self.rewire(reader, gate.renamed({x: literal_of(x) for x in gate.inputs} | {node: literal}))
        for position in self.drives.pop(node, ()):
            self.outputs[position] = negate_if(literal, is_inverted(self.outputs[position]))
            self.drives.setdefault(node_of(literal), []).append(position)

    def prune(self, nodes: Iterable[int]) -> dict[int, Inequality]:
        """Remove those of these nodes that nothing needs, with all that only they needed. Gives what went."""
        removed, pending = {}, list(nodes)
        while pending:
            node = pending.pop()
            if node in self.gates and not self.readers[node] and node not in self.drives:
                removed[node] = self._remove(node)
                pending += removed[node].inputs
        return removed

    def postpone(self, order: Sequence[int]) -> None:
        """Give each gate the last level that keeps the depth. `order` is topological."""
        depth = self.depth
        for node in reversed(order):
            self.levels[node] = min(map(self.levels.__getitem__, self.readers[node]), default=depth + 1) - 1

    def _remove(self, node: int) -> Inequality:
        for source in self.gates[node].inputs:
            self.readers[source].discard(node)
        return self.gates.pop(node)


# Puts a gate with a name into a netlist, in some form, and gives its literal.
AddGate = Callable[[Netlist, Inequality, str], int]
