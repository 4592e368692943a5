"""Assembles a Circuit from definitions given in any order, and reports what is wrong with them."""

from collections.abc import Iterable, Sequence

from circuitnn.model import limits
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import count_work, in_time
from circuitnn.model.errors import CircuitError, Place, did_you_mean
from circuitnn.model.ordering import dependency_order
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.standard_gates import constant_gate

_SIZE_BETWEEN_CHECKS = 4096


def describe_path(path: Sequence[str]) -> str:
    """`a -> b -> c`. The middle of a long path is left out."""
    return " -> ".join(path if len(path) <= 24 else [*path[:12], f"({len(path) - 20:,} more)", *path[-8:]])


def cycle_error(path: Sequence[str], place: Place) -> CircuitError:
    return CircuitError(
        f"these signals form a cycle: {describe_path(path)}",
        place,
        "No signal may depend on itself. Break the loop, or keep a value for the next cycle:"
        f" write state: [{path[0]}], and move its definition under 'next'.",
    )


class CircuitBuilder:
    """Every reader and pass builds through this. A line of 0 means that there is none."""

    def __init__(self, source: str | None = None) -> None:
        self.source = source
        self.gates: dict[str, Gate] = {}
        self.lines: dict[str, int] = {}
        self._connections = self._unchecked_size = 0
        self._inputs: list[str] = []
        self._next: dict[str, str] = {}
        self._initial: list[int | None] = []
        self._outputs: dict[str, int] = {}
        self._wires: dict[str, str | int] = {}
        # After `build`: the signal or constant behind each name that was given to `add_probe`.
        self.probed: dict[str, str | int] = {}
        self._helpers: set[str] = set()
        self._reserved: set[str] = set()
        self._next_suffix: dict[str, int] = {}

    def add_input(self, name: str, line: int = 0) -> None:
        self._define(name, line)
        self._inputs.append(name)

    def add_output(self, name: str, line: int = 0) -> None:
        """Make the input, gate or wire of this name an output. Saying it twice changes nothing."""
        self._outputs.setdefault(name, line)

    def add_state(self, name: str, next_signal: str, initial: int | None = 0, line: int = 0) -> None:
        """A bit that takes the value of a signal or wire after each cycle. None starts at either value."""
        self._define(name, line)
        self._next[name] = next_signal
        self._initial.append(initial)

    def add_probe(self, name: str) -> None:
        """Keep the gates behind this signal or wire, though no output may read them."""
        self.probed[name] = name

    def add_gate(self, name: str, inputs: Iterable[str], perceptron: Perceptron, line: int = 0) -> None:
        # Loading a large file is mostly this, so it skips `_define` and the Python constructor of Gate.
        if name in self.lines:
            self._define(name, line)
        self.lines[name] = line
        self.gates[name] = tuple.__new__(Gate, (name, tuple(inputs), perceptron))
        self._connections += len(perceptron.weights)
        if len(self.gates) + self._connections > self._unchecked_size:
            self._check_limits(line)

    def add_helper(self, stem: str, inputs: Iterable[str], perceptron: Perceptron, line: int = 0) -> str:
        """Add a gate under a fresh name, which is returned. It is dropped if nothing comes to read it."""
        name = self.fresh_name(stem)
        self.add_gate(name, inputs, perceptron, line)
        self._helpers.add(name)
        return name

    def add_wire(self, name: str, source: str | int, line: int = 0) -> None:
        """Another name for a signal, or for the constant 0 or 1. It costs no gate."""
        self._define(name, line)
        self._wires[name] = source

    def reserve(self, names: Iterable[str]) -> None:
        """Keep fresh names clear of these, which are defined later."""
        self._reserved.update(names)

    def fresh_name(self, stem: str) -> str:
        name = stem
        while name in self.lines or name in self._reserved or name in self._outputs:
            suffix = self._next_suffix[stem] = self._next_suffix.get(stem, 1) + 1
            name = f"{stem}_{suffix}" if stem[-1:].isdigit() else f"{stem}{suffix}"
        return name

    def claim(self, stem: str) -> str:
        """A fresh name that stays taken, though it is not defined yet."""
        self._reserved.add(name := self.fresh_name(stem))
        return name

    def build(self, name: str = "") -> Circuit:
        if self._is_in_order():
            order = [*self.gates, *self._wires]
        else:
            needs: dict[str, tuple[str, ...]] = {key: gate.inputs for key, gate in self.gates.items()}
            needs.update((key, (to,) if isinstance(to, str) else ()) for key, to in self._wires.items())
            self._check_names(needs)
            order = dependency_order(needs, lambda found: self._cycle_error(found[0], needs))
        gates, aliases = self._without_wires(order)
        drivers = []
        for wanted in (*self._outputs, *self._next.values()):
            driver = aliases.get(wanted, wanted)
            if isinstance(driver, int):
                gates.append(Gate(wanted, (), constant_gate(driver)))
                driver = aliases[wanted] = wanted
            drivers.append(driver)
        self.probed = {probe: aliases.get(probe, probe) for probe in self.probed}
        return Circuit(
            Ports(self._inputs),
            Ports(self._outputs),
            tuple(self._without_unread_helpers(gates, drivers)),
            tuple(drivers[: len(self._outputs)]),
            name=name,
            state=Ports(self._next),
            next=tuple(drivers[len(self._outputs) :]),
            initial=tuple(self._initial),
            source=self.source,
            lines=self.lines,
            wires=aliases,
        )

    def _place(self, line: int) -> Place:
        return Place(self.source, line or None)

    def _check_limits(self, line: int) -> None:
        """Also sets how many gates and connections there may be in all before this is due again."""
        limits.check_gate_count(len(self.gates), self._place(line))
        limits.check_connection_count(self._connections, self._place(line))
        size = len(self.gates) + self._connections
        count_work(min(size, _SIZE_BETWEEN_CHECKS))
        room = min(
            _SIZE_BETWEEN_CHECKS, limits.GATES - len(self.gates), limits.CONNECTIONS - self._connections
        )
        self._unchecked_size = size + room

    def _define(self, name: str, line: int) -> None:
        if name in self.lines:
            first = f" (first on line {self.lines[name]})" if self.lines[name] else ""
            raise CircuitError(
                f"'{name}' is defined twice{first}", self._place(line), "Rename or remove one of the two."
            )
        self.lines[name] = line

    def _is_in_order(self) -> bool:
        """Whether all is defined, and the gates and then the wires read only what comes before them."""
        known = {*self._inputs, *self._next}
        for name, inputs, _ in in_time(self.gates.values()):
            if not known.issuperset(inputs):
                return False
            known.add(name)
        for name, source in self._wires.items():
            if isinstance(source, str) and source not in known:
                return False
            known.add(name)
        return known.issuperset(self._outputs) and known.issuperset(self._next.values())

    def _check_names(self, needs: dict[str, tuple[str, ...]]) -> None:
        reads = needs | {bit: (signal,) for bit, signal in self._next.items()}
        unknown = set().union(*reads.values()).difference(self.lines)
        for reader, signals in reads.items() if unknown else ():
            for signal in unknown.intersection(signals):
                hint = did_you_mean(signal, self.lines, "Declare it as an input, or define it as a gate.")
                raise CircuitError(f"unknown signal '{signal}'", self._place(self.lines[reader]), hint)
        for output, line in self._outputs.items():
            if output not in self.lines:
                others = (name for name in needs if name not in self._outputs)
                hint = did_you_mean(output, others, "Define a gate of that name.")
                raise CircuitError(f"output '{output}' is never defined", self._place(line), hint)

    def _cycle_error(self, start: str, needs: dict[str, tuple[str, ...]]) -> CircuitError:
        """The shortest cycle through a signal. The one that a depth-first walk meets may be far longer."""
        import networkx

        # Edges that return to the start lead to a node of their own, since no signal has an empty name.
        edges = ((signal, "" if name == start else name) for name in needs for signal in needs[name])
        path = networkx.shortest_path(networkx.DiGraph(edges), start, "")
        named = [signal for signal in path[:-1] if signal not in self._helpers] or path[:-1]
        return cycle_error([*named, named[0]], self._place(self.lines[named[0]]))

    def _without_wires(self, order: list[str]) -> tuple[list[Gate], dict[str, str | int]]:
        if not self._wires:
            return list(map(self.gates.__getitem__, order)), {}
        gates: list[Gate] = []
        aliases: dict[str, str | int] = {}
        for name in in_time(order):
            gate = self.gates.get(name)
            if gate is None:
                source = self._wires[name]
                aliases[name] = aliases.get(source, source) if isinstance(source, str) else source
            elif not aliases or aliases.keys().isdisjoint(gate.inputs):
                gates.append(gate)
            else:
                sources = [aliases.get(signal, signal) for signal in gate.inputs]
                signals = tuple([source for source in sources if isinstance(source, str)])
                perceptron = gate.perceptron
                if len(signals) < len(sources):
                    perceptron = perceptron.with_constants(
                        [None if isinstance(s, str) else s for s in sources]
                    )
                gates.append(Gate(name, signals, perceptron))
        return gates, aliases

    def _without_unread_helpers(self, gates: list[Gate], drivers: list[str]) -> list[Gate]:
        if not self._helpers:
            return gates
        needed = {*drivers, *self.probed.values()}
        kept = []
        for gate in in_time(reversed(gates)):
            if gate.name in needed or gate.name not in self._helpers:
                needed.update(gate.inputs)
                kept.append(gate)
        return kept[::-1]
