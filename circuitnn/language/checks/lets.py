"""Which entries of `let` an expression depends on, and which names it takes from the circuit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from circuitnn.language.targets import Target, resolve_target
from circuitnn.model.builder import describe_path
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, errors_at
from circuitnn.model.expression import Expression, Node
from circuitnn.model.ordering import dependency_order, reachable
from circuitnn.model.ports import Ports, bus_of, split_index

PAST = ("past", "PAST")
_NO_PORTS = Ports(())


class Let(NamedTuple):
    # The left side, as it was written.
    text: str
    target: Target
    expression: Expression


class Lets:
    def __init__(self, spec: Spec) -> None:
        self.entries = [_let(text, expression) for text, expression in spec.let.items()]
        self._spec = spec
        # The entry that defines each name or bit, and the entries that define bits of each bus.
        self._by_name: dict[str, int] = {}
        self._by_bus: dict[str, list[int]] = {}
        for index, (_, (name, bits, _), _) in enumerate(self.entries):
            self._by_name.update(dict.fromkeys(bits or [name], index))
            if bits:
                self._by_bus.setdefault(bus_of(name), []).append(index)

    def is_past(self, node: Node) -> bool:
        return node.op == "call" and node.text in PAST and node.text not in self._spec.uses

    def needed_by(self, expressions: Iterable[Expression]) -> list[Let]:
        """The entries behind these expressions, each after those that it reads in the same cycle."""
        if not self.entries:
            return []
        roots = [index for each in expressions for index in self._read_by(each.root.walk())]
        return self._ordered(reachable(roots, self._fanins))

    def in_order(self) -> list[Let]:
        return self._ordered(range(len(self.entries)))

    def names_read(self, expressions: Sequence[Expression]) -> set[str]:
        """The names that they read, also through `let`. A slice stands for its bits."""
        roots = [
            each.root for each in (*expressions, *(let.expression for let in self.needed_by(expressions)))
        ]
        signals = (node for root in roots for node in root.walk() if is_signal(node))
        return {
            name for node in signals for name in (_sliced_bits(node) if node.op == "slice" else [node.text])
        }

    def reading_outside(self, expressions: Iterable[Expression], ports: Sequence[Ports]) -> set[Expression]:
        """Those of the expressions and of the entries that depend on a name that is none of these ports."""
        everything = [*(each.expression for each in self.entries), *expressions]
        readers: list[list[int]] = [[] for _ in everything]
        for reader, expression in enumerate(everything):
            for index in self._read_by(expression.root.walk()):
                readers[index].append(reader)
        direct = [index for index, each in enumerate(everything) if any(self._outside(each.root, ports))]
        return {everything[index] for index in reachable(direct, readers.__getitem__)}

    def _outside(self, root: Node, ports: Sequence[Ports]) -> Iterator[str]:
        for node in filter(is_signal, root.walk()):
            if not self._definers(node) and not any(_is_port(node, side) for side in ports):
                yield node.text

    def _fanins(self, index: int) -> list[int]:
        return self._read_by(self.entries[index].expression.root.walk())

    def _read_by(self, nodes: Iterable[Node]) -> list[int]:
        return [index for node in nodes if is_signal(node) for index in self._definers(node)]

    def _definers(self, node: Node) -> list[int]:
        name = node.text
        if name in self._by_bus:
            if node.op == "name":
                return self._by_bus[name]
            return [self._by_name[bit] for bit in _sliced_bits(node) if bit in self._by_name]
        # The name may be a bit of an entry, or an output of one that is a sub-circuit.
        while name and name not in self._by_name:
            name = bus_of(name) if split_index(name) else name.rpartition(".")[0]
        is_own = name and (name == bus_of(node.text) or name == node.text or self._is_copy(name))
        return [self._by_name[name]] if is_own else []

    def _is_copy(self, name: str) -> bool:
        root = self.entries[self._by_name[name]].expression.root
        return root.op == "call" and root.text in self._spec.uses

    def _ordered(self, indices: Iterable[int]) -> list[Let]:
        needs = {index: self._read_by(self._present(index)) for index in sorted(indices)}
        return [self.entries[index] for index in dependency_order(needs, self._cycle_error)]

    def _present(self, index: int) -> Iterator[Node]:
        """The nodes of an entry that are not inside `past`."""
        pending = [self.entries[index].expression.root]
        while pending:
            yield (node := pending.pop())
            pending += () if self.is_past(node) else node.operands

    def _cycle_error(self, path: list[int]) -> CircuitError:
        return CircuitError(
            f"these names of 'let' form a cycle: {describe_path([self.entries[at].text for at in path])}",
            self.entries[path[0]].expression.place,
            "Define a bus bit by bit if one bit reads another. For the cycle before, write past(x).",
        )


def on_ports(spec: Spec) -> Spec:
    """Without the assertions that read gates or state, which mean nothing for another circuit."""
    if not spec.let and not spec.assertions:
        return spec
    inner = Lets(spec).reading_outside(spec.assertions, (spec.inputs, spec.outputs))
    if not inner:
        return spec
    return replace(
        spec,
        let={text: expression for text, expression in spec.let.items() if expression not in inner},
        assertions=tuple(each for each in spec.assertions if each not in inner),
    )


def spec_that_applies(circuit: Circuit) -> Spec | None:
    """A circuit that was rebuilt keeps its spec, but has lost the gates that assertions may read."""
    sources = circuit.probes.sources
    is_whole = sources and all(isinstance(source, int) or source in circuit.levels for source in sources)
    return circuit.spec if is_whole or not circuit.spec else on_ports(circuit.spec)


def is_signal(node: Node) -> bool:
    return node.op == "name" or (node.op == "slice" and not node.operands)


def _let(text: str, expression: Expression) -> Let:
    with errors_at(expression.place):
        return Let(text, resolve_target(text, _NO_PORTS), expression)


def _sliced_bits(node: Node) -> Iterator[str]:
    return (f"{node.text}[{index}]" for index in range(node.span[1], node.span[0] + 1))


def _is_port(node: Node, ports: Ports) -> bool:
    if ports.find(node.text):
        return True
    return node.op == "slice" and all(bit in ports.position for bit in _sliced_bits(node))
