"""Gates as integer inequalities over numbered signals: the form that the compiler works on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import gcd
from operator import lt
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports


class Threshold(NamedTuple):
    """Fires when Σ weight * source >= threshold.

    Sources ascend, and weights are coprime and not zero. A constant has no sources, and a threshold
    of 0 or 1. `threshold_gate` establishes this.
    """

    sources: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int

    @property
    def lowest(self) -> int:
        return sum(weight for weight in self.weights if weight < 0)

    @property
    def highest(self) -> int:
        return sum(weight for weight in self.weights if weight > 0)

    @property
    def terms(self) -> Iterable[tuple[int, int]]:
        return zip(self.sources, self.weights, strict=True)

    @property
    def perceptron(self) -> Perceptron:
        return Perceptron.at_least(self.weights, self.threshold)

    def negated(self) -> "Threshold":
        return Threshold(self.sources, tuple([-weight for weight in self.weights]), 1 - self.threshold)


def threshold_gate(terms: Iterable[tuple[int, int]], threshold: int) -> Threshold:
    """From (source, weight) pairs in any order, in which a source may repeat."""
    merged: dict[int, int] = {}
    for source, weight in terms:
        merged[source] = merged.get(source, 0) + weight
    sources = tuple(sorted(source for source, weight in merged.items() if weight))
    weights, threshold = _lowest_terms(tuple([merged[source] for source in sources]), threshold)
    return Threshold(sources if weights else (), weights, threshold)


def signed_gate(terms: Sequence[tuple[int, int]], threshold: int) -> Threshold:
    """Like `threshold_gate`, where ~source stands for the inverse of a source."""
    threshold -= sum(weight for source, weight in terms if source < 0)
    upright = [(source, weight) if source >= 0 else (~source, -weight) for source, weight in terms]
    return threshold_gate(upright, threshold)


@lru_cache(maxsize=4096)
def _lowest_terms(weights: tuple[int, ...], threshold: int) -> tuple[tuple[int, ...], int]:
    if threshold <= sum(weight for weight in weights if weight < 0):
        return (), 0
    if threshold > sum(weight for weight in weights if weight > 0):
        return (), 1
    factor = gcd(*weights)
    return tuple([weight // factor for weight in weights]), -(-threshold // factor)


@dataclass
class Netlist:
    """Signals are numbered: first the inputs, then the gates, each after those that it reads."""

    input_count: int
    names: list[str]
    gates: list[Threshold] = field(default_factory=list)
    drivers: list[int] = field(default_factory=list)

    @classmethod
    def from_circuit(cls, circuit: Circuit) -> "Netlist":
        names = [*circuit.inputs.names, *(gate.name for gate in circuit.gates)]
        numbers = {name: number for number, name in enumerate(names)}
        gates = [
            perceptron_gate(perceptron, tuple([numbers[name] for name in inputs]))
            for _, inputs, perceptron in circuit.gates
        ]
        return cls(circuit.inputs.width, names, gates, [numbers[name] for name in circuit.drivers])

    def circuit(self, outputs: Ports, name: str = "", source: str | None = None) -> Circuit:
        """The gates that the outputs need."""
        builder = CircuitBuilder(source)
        names = self.unique_names(outputs)
        for each in names[: self.input_count]:
            builder.add_input(each)
        for signal in self.cone():
            gate = self.gate(signal)
            builder.add_gate(names[signal], [names[source] for source in gate.sources], gate.perceptron)
        for output, driver in zip(outputs.names, self.drivers, strict=True):
            builder.add_output(output)
            if names[driver] != output:
                builder.add_wire(output, names[driver])
        return builder.build(name)

    def unique_names(self, outputs: Ports) -> list[str]:
        """Labels may repeat, and a gate that is an output takes that name."""
        names = self.names[: self.input_count]
        taken = CircuitBuilder()
        taken.reserve([*names, *outputs.names])
        owners: dict[int, str] = {}
        for output, driver in zip(outputs.names, self.drivers, strict=True):
            owners.setdefault(driver, output)
        for signal in range(self.input_count, len(self.names)):
            names.append(owners.get(signal) or taken.fresh_name(self.names[signal] or "h"))
            taken.reserve(names[-1:])
        return names

    def cone(self, signals: Iterable[int] | None = None) -> list[int]:
        """The gates that some signals, by default the outputs, depend on, in order."""
        needed = set(self.drivers if signals is None else signals)
        for signal in reversed(range(self.input_count, len(self.names))):
            if signal in needed:
                needed.update(self.gate(signal).sources)
        return sorted(needed.difference(range(self.input_count)))

    def blank(self) -> "Netlist":
        """The same inputs, and no gates yet."""
        return Netlist(self.input_count, self.names[: self.input_count])

    def add(self, name: str, gate: Threshold) -> int:
        self.names.append(name)
        self.gates.append(gate)
        return len(self.names) - 1

    def gate(self, signal: int) -> Threshold:
        return self.gates[signal - self.input_count]

    def numbered(self) -> Iterable[tuple[int, Threshold]]:
        return enumerate(self.gates, self.input_count)

    def lowered(self, logic: Logic) -> list[int]:
        """Add every gate to a graph with the same inputs. Gives the literal of each signal."""
        literals = list(logic.inputs)
        for gate in self.gates:
            operands = [literals[source] for source in gate.sources]
            literals.append(lower_perceptron(logic, Perceptron(gate.weights, 1 - gate.threshold), operands))
        return literals


def perceptron_gate(perceptron: Perceptron, sources: Sequence[int]) -> Threshold:
    if 0 not in perceptron.weights and all(map(lt, sources, sources[1:])):
        weights, threshold = _lowest_terms(perceptron.weights, 1 - perceptron.bias)
        return Threshold(tuple(sources) if weights else (), weights, threshold)
    return threshold_gate(zip(sources, perceptron.weights, strict=True), 1 - perceptron.bias)


def renumbered(gate: Threshold, numbers: Sequence[int] | Mapping[int, int]) -> Threshold:
    return threshold_gate([(numbers[source], weight) for source, weight in gate.terms], gate.threshold)
