"""Logic: a flat, structurally hashed graph of AND, XOR and majority nodes.

- Node 0 is the constant 0. Nodes 1 to `input_count` are the inputs. Every later node is an
  operation on earlier nodes, so counting upward is a topological order.
- Edges are literals, which `literals.py` defines. Building nodes is the innermost loop of every job, so
  the methods that do so spell their arithmetic out.
- A node is `(kind, a, b, c)` over literals of different nodes, with a > b > c. Only `c` may be
  constant, and then it is FALSE and unused: always for AND, and for an XOR of two.
- XOR operands are never inverted, and at most one MAJ operand is, so equal nodes hash equal.
"""

from collections.abc import Callable, Iterable, Sequence

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, TRUE, copied, copy_of, negate, node_of, nodes_of
from circuitnn.model.adders import balanced_tree
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import reachable

LEAF, AND, XOR, MAJ = range(4)

type Node = tuple[int, int, int, int]
# For nodes of one graph, the literals that stand for them in another.
type Copies = dict[int, int]


class Logic:
    def __init__(self, input_count: int) -> None:
        self.input_count = input_count
        self.nodes: list[Node] = [(LEAF, 0, 0, 0)] * (input_count + 1)
        # A literal that equals each wide perceptron, so that a proof can reason on its weights.
        self.wide_gates: dict[Inequality, int] = {}
        self._literals: dict[Node, int] = {}

    @property
    def inputs(self) -> range:
        """The literals of the inputs."""
        return range(2, 2 * self.input_count + 2, 2)

    @property
    def operation_count(self) -> int:
        return len(self.nodes) - self.input_count - 1

    def _node(self, node: Node) -> int:
        fresh = 2 * len(self.nodes)
        literal = self._literals.setdefault(node, fresh)
        if literal == fresh:
            self.nodes.append(node)
        return literal

    def and_(self, a: int, b: int) -> int:
        if a < b:
            a, b = b, a
        if b == TRUE or a == b:
            return a
        if b == FALSE or a == b ^ 1:
            return FALSE
        return self._node((AND, a, b, FALSE))

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int, c: int = FALSE) -> int:
        inverted = (a ^ b ^ c) & 1
        c, b, a = sorted((a & ~1, b & ~1, c & ~1))
        if a == b:
            return c ^ inverted
        if b == c:
            return a ^ inverted
        return self._node((XOR, a, b, c)) ^ inverted

    def maj(self, a: int, b: int, c: int) -> int:
        c, b, a = sorted((a, b, c))
        if a >> 1 == b >> 1:
            return a if a == b else c
        if b >> 1 == c >> 1:
            return b if b == c else a
        if c <= TRUE:
            return self.or_(a, b) if c else self.and_(a, b)
        inverted = ((a & 1) + (b & 1) + (c & 1)) >> 1
        return self._node((MAJ, a ^ inverted, b ^ inverted, c ^ inverted)) ^ inverted

    def either(self, select: int, a: int, b: int) -> int:
        """`a` where `select` is 1, and else `b`."""
        if a == b:
            return a
        if TRUE in (a, b):
            return self.or_(select, b) if a == TRUE else self.or_(negate(select), a)
        return self.or_(self.and_(select, a), self.and_(negate(select), b))

    def full_adder(self, a: int, b: int, c: int) -> tuple[int, int]:
        return self.xor(a, b, c), self.maj(a, b, c)

    def wide_gate(self, gate: Inequality, expand: Callable[[], int]) -> int:
        """The literal of a wide perceptron, which `expand` builds if it is new."""
        if gate not in self.wide_gates:
            self.wide_gates[gate] = expand()
        return self.wide_gates[gate]

    def all_of(self, literals: Iterable[int]) -> int:
        return balanced_tree(self.and_, sorted(literals) or [TRUE])

    def any_of(self, literals: Iterable[int]) -> int:
        return negate(self.all_of(map(negate, literals)))

    def apply(self, kind: int, a: int, b: int, c: int) -> int:
        if kind == AND:
            return self.and_(a, b)
        return self.xor(a, b, c) if kind == XOR else self.maj(a, b, c)

    def fanins(self, node: int) -> tuple[int, int, int]:
        """The nodes that a node reads. Node 0 stands for each operand that is unused."""
        _, a, b, c = self.nodes[node]
        return a >> 1, b >> 1, c >> 1

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes, inputs included, that some literals depend on, in order."""
        return sorted(reachable(nodes_of(literals), self.fanins) - {0})

    def copy_node(self, node: Node, copies: Copies) -> int:
        """Add an operation of another graph, on the copies of its operands."""
        kind, a, b, c = node
        return self.apply(kind, copies[a >> 1] ^ a & 1, copies[b >> 1] ^ b & 1, copies[c >> 1] ^ c & 1)

    def copy_wide_gates(self, other: Logic, copies: Copies) -> None:
        """Take over the record of each wide perceptron whose output and inputs were copied."""
        for gate, output in other.wide_gates.items():
            if all(node_of(literal) in copies for literal in (output, *gate.literals)):
                self.wide_gates[gate.through(copies)] = copy_of(copies, output)

    def copy_nodes(self, other: Logic, nodes: Iterable[int], copies: Copies) -> None:
        """Copy those of some nodes, given in topological order, that have no copy yet."""
        for node in in_time(nodes):
            if node not in copies:
                copies[node] = self.copy_node(other.nodes[node], copies)

    def include(self, other: Logic, inputs: Sequence[int], outputs: Sequence[int]) -> list[int]:
        """Copy what some outputs of another graph need, on the given inputs. Gives their literals here."""
        copies = dict(enumerate([FALSE, *inputs]))
        self.copy_nodes(other, other.cone(outputs), copies)
        self.copy_wide_gates(other, copies)
        return copied(copies, outputs)

    def instantiate(self, template: Logic, inputs: Sequence[int], output: int) -> int:
        """`include` for a small graph that holds nothing but this output's cone."""
        copies = [FALSE, *inputs]
        for kind, a, b, c in template.nodes[len(copies) :]:
            copies.append(
                self.apply(kind, copies[a >> 1] ^ a & 1, copies[b >> 1] ^ b & 1, copies[c >> 1] ^ c & 1)
            )
        return copies[output >> 1] ^ output & 1

    def window(
        self, leaves: Sequence[int], nodes: Iterable[int], outputs: Iterable[int]
    ) -> tuple[Logic, list[int]]:
        """A graph of some ordered nodes, with the leaves as its inputs, and the outputs' literals in it."""
        logic = Logic(len(leaves))
        copies = {0: FALSE, **dict(zip(leaves, logic.inputs, strict=True))}
        logic.copy_nodes(self, nodes, copies)
        return logic, copied(copies, outputs)

    def trimmed(self, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
        """A graph with the same inputs and only what these outputs need, and their literals in it."""
        logic = Logic(self.input_count)
        return logic, logic.include(self, logic.inputs, outputs)
