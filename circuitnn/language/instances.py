"""Copies of sub-circuits. A copy's signals are named `instance.signal`."""

from collections.abc import Mapping, Sequence

from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.translation import fitted
from circuitnn.language.values import Value
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.expression import Node


class Instances:
    """A copy's inputs are wires, so two copies may feed each other if no bit depends on itself."""

    def __init__(
        self, builder: CircuitBuilder, uses: Mapping[str, Circuit], offset_keys: dict[str, str]
    ) -> None:
        self.kinds: dict[str, str] = {}
        # The state bits of all copies, and the signed buses among them.
        self.state: list[str] = []
        self.signed_state: list[str] = []
        self._builder = builder
        self._uses = uses
        self._offset_keys = offset_keys
        self._count = 0

    def place(self, instance: str, kind: str, line: int) -> list[str]:
        """Add the gates of a copy, and give its output signals."""
        circuit, prefix = self._uses[kind], f"{instance}."
        self.kinds[instance] = kind
        self.kinds.update((prefix + inner, inner_kind) for inner, inner_kind in circuit.instances.items())
        self._offset_keys.update((prefix + gate, key) for gate, key in circuit.offset_keys.items())
        for name, inputs, perceptron in circuit.gates:
            self._builder.add_gate(prefix + name, [prefix + signal for signal in inputs], perceptron, line)
        for bit, following, start in zip(circuit.state.names, circuit.next, circuit.initial, strict=True):
            self._builder.add_state(prefix + bit, prefix + following, start, line)
            self.state.append(prefix + bit)
        self.signed_state += [prefix + name for name in circuit.state.signed]
        self._builder.reserve(prefix + name for name in circuit.inputs.names)
        for output, driver in zip(circuit.outputs.names, circuit.drivers, strict=True):
            if output != driver:
                self._builder.add_wire(prefix + output, prefix + driver, line)
        return [prefix + output for output in circuit.outputs.names]

    def fresh_name(self, stem: str) -> str:
        name = stem
        while name in self.kinds:
            self._count += 1
            name = f"{stem}_{self._count + 1}"
        return name

    def connect(self, drafts: Drafts, instance: str, call: Node, arguments: Sequence[Value]) -> None:
        """Bind arguments, by position or by name, to a copy's inputs."""
        inputs = self._uses[call.text].inputs
        ports = list(inputs)
        usage = f"Its inputs are {inputs}."
        if len(arguments) > inputs.width or call.keywords.count(None) > len(ports):
            raise CircuitError(
                f"'{call.text}' takes {counted(len(ports), 'input')}, not {len(arguments)}", hint=usage
            )
        given: set[int] = set()
        for index, (keyword, value) in enumerate(zip(call.keywords, arguments, strict=True)):
            if keyword is None and index and call.keywords[index - 1]:
                raise CircuitError("an argument by position follows one by name", hint="Name it too.")
            port = ports[index] if keyword is None else inputs.require(keyword, "input")
            if not given.isdisjoint(port.positions):
                raise CircuitError(f"input '{port.name}' of '{call.text}' is given twice", hint=usage)
            given.update(port.positions)
            bits = fitted(drafts, value, f"{call.text}.{port.name}", port.width, port.signed)
            for position, bit in zip(port.positions, bits, strict=True):
                drafts.connect(f"{instance}.{inputs.names[position]}", bit)
        inputs.check_all_given(given)

    def output(self, instance: str, name: str = "") -> Value:
        """The output port of this name. A copy with only one needs no name."""
        outputs = self._uses[self.kinds[instance]].outputs
        if not name and len(outputs.by_name) != 1:
            raise CircuitError(
                f"'{self.kinds[instance]}' has the outputs {outputs}, so it is not one value",
                hint=f"Pick one, as in {self.kinds[instance]}(...).{next(iter(outputs.by_name))}.",
            )
        port = outputs.require(name, "output") if name else next(iter(outputs))
        return Value.bus([Bit(f"{instance}.{outputs.names[at]}") for at in port.positions], port.signed)
