"""The Circuit, an immutable DAG of perceptrons with ordered, named ports, and what it carries.

A circuit carries its Spec and its state before training. Both hold circuits in turn, so they live here.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from circuitnn.hooks import Displayable, Hooks
from circuitnn.model.errors import NOWHERE, CircuitError, Place, counted, listing
from circuitnn.model.evaluator import output_bits
from circuitnn.model.expression import Expression
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Match, Ports, next_names
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.model.training import TrainedGate, Training

if TYPE_CHECKING:
    import networkx


class Probes(NamedTuple):
    """The inner names that a circuit's assertions read, and the signal or constant behind each bit."""

    ports: Ports = Ports(())
    sources: tuple[str | int, ...] = ()


class Fragility(NamedTuple):
    """The neurons, of a network that a circuit comes from, that rounding could move across a threshold."""

    neurons: tuple[str, ...] = ()
    # Makes the circuit with further inputs, which decide those neurons wherever rounding could. None if
    # rounding could do more than that.
    loosened: Callable[[], Circuit] | None = None

    def __str__(self) -> str:
        their = "its threshold" if len(self.neurons) == 1 else "their thresholds"
        return f"float rounding could move {listing(self.neurons)} across {their}"


@dataclass(frozen=True, repr=False)
class Circuit(Displayable):
    """A signal is an input bit, a state bit or a gate. `CircuitBuilder` establishes these invariants:

    - Signal names are unique, and each gate comes after every gate that it reads.
    - `drivers[i]` is the signal behind output bit i. A constant is a gate with no inputs.
    - An output bit that shares its name with a signal is driven by that signal.
    - In each cycle the outputs follow from the inputs and the state. Then state bit i takes the value
      of the signal `next[i]`. It starts at `initial[i]`, where None is either value.

    Two circuits are equal when their ports, state and gates are.
    """

    inputs: Ports
    outputs: Ports
    gates: tuple[Gate, ...]
    drivers: tuple[str, ...]
    name: str = field(default="", compare=False)
    description: str = field(default="", compare=False)
    state: Ports = field(default=Ports(()), kw_only=True)
    next: tuple[str, ...] = field(default=(), kw_only=True)
    initial: tuple[int | None, ...] = field(default=(), kw_only=True)
    # What the circuit must do.
    spec: Spec | None = field(default=None, compare=False)
    probes: Probes = field(default=Probes(), compare=False, kw_only=True)
    # Has the same ports. Where its output is 1, ours is a don't-care when we serve as a spec.
    dont_care: Circuit | None = field(default=None, compare=False)
    # Sub-circuit instance: what it is a copy of. Its gates are named `instance.gate`.
    instances: Mapping[str, str] = field(default_factory=dict, compare=False)
    # For traces: the sub-circuits by what they are called, and the signal or constant behind each wire.
    uses: Mapping[str, Circuit] = field(default_factory=dict, compare=False, kw_only=True)
    wires: Mapping[str, str | int] = field(default_factory=dict, compare=False, kw_only=True)
    # If gates were trained: the circuit before that, so that it can be trained again.
    untrained: Untrained | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    # The real paths of the file that it came from and of those that this names. `save` spares them.
    files: tuple[Path, ...] = field(default=(), compare=False)
    # Each gate that was written with weights, and the key of its offset: "bias" or "threshold".
    offset_keys: Mapping[str, str] = field(default_factory=dict, compare=False)
    # How its file was read, where that may surprise. A verdict repeats them.
    notes: tuple[str, ...] = field(default=(), compare=False)
    fragility: Fragility = field(default=Fragility(), compare=False, kw_only=True)
    # The value that each parameter of its file had.
    parameters: Mapping[str, int] = field(default_factory=dict, compare=False)

    def __call__(self, values: Mapping[str, int] | None = None, /, **named: int) -> dict[str, int]:
        """The outputs for one value of each input port."""
        self.require_combinational("one call", "Run it with Simulator(circuit).run_cycles.")
        return self.outputs.gather(output_bits(self, self.inputs.flatten({**(values or {}), **named})))

    def __repr__(self) -> str:
        state = f", state {self.state}" if self.is_clocked else ""
        size = counted(len(self.gates), "gate")
        return f"<Circuit {self.name}({self.inputs}) -> {self.outputs}: {size}{state}>"

    @property
    def is_clocked(self) -> bool:
        return bool(self.next)

    def require_combinational(self, subject: str, hint: str) -> None:
        """Refuse state. The subject is what has no room for it, such as "a truth table"."""
        if self.is_clocked:
            cause = f"{subject} cannot describe a circuit with state ({self.state})"
            raise CircuitError(cause, self.place(self.state.names[0]), hint)

    @property
    def core(self) -> Circuit:
        """The combinational circuit of one cycle: inputs and then state, to outputs and then next state."""
        return self._core if self.is_clocked else self

    @cached_property
    def _core(self) -> Circuit:
        inputs = (*self.inputs.names, *self.state.names)
        signals = {*inputs, *(gate.name for gate in self.gates)}

        def is_taken(name: str, bit: int) -> bool:
            return name in self.outputs.position or (name in signals and name != self.next[bit])

        return Circuit(
            Ports(inputs),
            Ports([*self.outputs.names, *next_names(self.state, is_taken)]),
            self.gates,
            self.drivers + self.next,
            self.name,
            instances=self.instances,
            uses=self.uses,
            wires=self.wires,
            source=self.source,
            lines=self.lines,
        )

    def with_core(self, core: Circuit) -> Circuit:
        """This circuit with other gates. They come as a circuit with the ports of `self.core`."""
        width = self.outputs.width
        return replace(
            self,
            gates=core.gates,
            drivers=core.drivers[:width],
            next=core.drivers[width:],
            instances=core.instances,
            uses=core.uses,
            wires=core.wires,
            lines=core.lines,
            offset_keys=core.offset_keys,
            untrained=None,
            probes=Probes(),
        )

    def signed_like(self, inputs: Ports, outputs: Ports) -> Circuit:
        """This circuit, with the signs of these ports. One that is rebuilt from flat bits has none."""
        return replace(
            self, inputs=self.inputs.signed_like(inputs), outputs=self.outputs.signed_like(outputs)
        )

    def place(self, signal: str | None = None) -> Place:
        """Where a signal was defined."""
        return Place(self.source, self.lines.get(signal) if signal else None)

    @cached_property
    def graph(self) -> networkx.DiGraph[str]:
        """The frozen DAG, with exact numbers. `from_graph` takes it back, or an edited copy of it."""
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph(name=self.name, circuit=self)
        graph.add_nodes_from(self.inputs.names, gate=None)
        for bit, signal, start in zip(self.state.names, self.next, self.initial, strict=True):
            graph.add_node(bit, gate=None, next=signal, initial=start)
        for gate in self.gates:
            graph.add_node(gate.name, gate=gate, bias=gate.perceptron.written_bias)
            for signal, weight in gate.weights_by_signal().items():
                graph.add_edge(signal, gate.name, weight=weight)
        networkx.freeze(graph)
        return graph

    @cached_property
    def levels(self) -> Mapping[str, int]:
        """For each signal, the most gates on a path that ends with it."""
        levels = dict.fromkeys(self.core.inputs.names, 0)
        for gate in self.gates:
            levels[gate.name] = 1 + max(map(levels.__getitem__, gate.inputs), default=0)
        return levels

    @property
    def depth(self) -> int:
        return max((self.levels[driver] for driver in self.core.drivers), default=0)

    @property
    def critical_path(self) -> list[str]:
        """The signals along a path of `depth` gates. It ends at an output or a next state."""
        import networkx

        levels, depth = self.levels, self.depth
        # Only an edge that climbs exactly one level can be on the path, so the graph stays small.
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from([driver for driver in self.core.drivers if levels[driver] == depth][:1])
        for name, inputs, _ in reversed(self.gates):
            if name in graph:
                graph.add_edges_from(
                    (signal, name) for signal in inputs if levels[signal] + 1 == levels[name]
                )
        return list(networkx.dag_longest_path(graph))

    def truth_table(self) -> Table:
        """Every row, counting upward with the first input most significant. Don't-cares stay so."""
        self.require_combinational("a truth table", "For its transition table, take circuit.core.")
        table: Table = Hooks.truth_table(self)
        return table

    def cone(self, signals: tuple[str, ...] | None = None) -> list[Gate]:
        """The gates that some signals, by default the outputs and next state, depend on, in order."""
        needed = set(self.core.drivers if signals is None else signals)
        found = []
        for gate in reversed(self.gates):
            if gate.name in needed:
                needed.update(gate.inputs)
                found.append(gate)
        return found[::-1]


class Reference(NamedTuple):
    """Another circuit to equal. A network stands here as the circuit with its exact function."""

    circuit: Circuit
    # "position" only for a network without port names.
    match: Match = "name"
    path: Path | None = None
    place: Place = NOWHERE
    # The table that the circuit was made from, which may leave rows out.
    table: Table | None = None
    # The values that the link gives to its file's parameters.
    parameters: tuple[tuple[str, int], ...] = ()


class GradingRules(NamedTuple):
    """What a key asks of a flattened circuit besides its function. None is no limit."""

    # Standard gates, which a gate may equal in function.
    gates: tuple[str, ...] | None = None
    max_gates: int | None = None
    max_depth: int | None = None
    max_fanin: int | None = None
    max_weight: Fraction | None = None


@dataclass(frozen=True, eq=False)
class Part:
    """A sub-circuit that checks call. One that was passed in code has no path."""

    circuit: Circuit
    path: Path | None = None
    parameters: tuple[tuple[str, int], ...] = ()
    place: Place = NOWHERE


@dataclass(frozen=True, eq=False)
class Spec:
    """All checks that are present must hold, wherever `assume` is not 0."""

    inputs: Ports
    outputs: Ports
    table: Table | None = None
    # An output, or a slice of one such as `s[3:0]`: its expression over the inputs.
    expressions: Mapping[str, Expression] = field(default_factory=dict)
    reference: Reference | None = None
    assume: Expression | None = None
    name: str = ""
    description: str = ""
    source: str | None = None
    # As for a Circuit.
    files: tuple[Path, ...] = ()
    rules: GradingRules | None = field(default=None, kw_only=True)
    # Each must be 1. They read ports, and the circuit's probes.
    assertions: tuple[Expression, ...] = ()
    # Names and sub-circuits that all the expressions may use. A key of `let` is a name, a bit or a slice.
    let: Mapping[str, Expression] = field(default_factory=dict)
    uses: Mapping[str, Part] = field(default_factory=dict)
    # One run from the start: each row is the next cycle, and gives every input.
    sequence: Table | None = None

    @classmethod
    def of_table(cls, table: Table) -> Spec:
        table.check_has_outputs()
        return cls(table.inputs, table.outputs, table, source=table.source)

    @property
    def has_checks(self) -> bool:
        return self.gives_outputs or bool(self.assertions) or self.sequence is not None

    @property
    def gives_outputs(self) -> bool:
        """Whether it says what some output is on some input, which an assertion does not."""
        return self.table is not None or bool(self.expressions) or self.reference is not None

    def assuming(self, other: Spec | None) -> Spec:
        """This spec, which has no expressions of its own, with another's `assume`."""
        return replace(self, assume=other.assume, let=other.let, uses=other.uses) if other else self

    @property
    def marks_dont_cares(self) -> bool:
        in_table = self.table is not None and bool((self.table.output_bits == DONT_CARE).any())
        return in_table or bool(self.reference and self.reference.circuit.dont_care)


class Learner(NamedTuple):
    """One gate whose weights are still to be learned. Until then they are all zero."""

    gate: str
    definition: TrainedGate
    # Its input i is the gate's input i. None for a gate that is learned from the spec.
    target: Circuit | None


class Untrained(NamedTuple):
    """A circuit as elaborated, and its gates that still need training, if any."""

    circuit: Circuit
    learners: tuple[Learner, ...]
    training: Training
