"""A Design becomes a Circuit: every definition is expanded to perceptrons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from circuitnn.language.advice.lint import Lint
from circuitnn.language.checks.probes import find_probes
from circuitnn.language.design import Design, WeightedGate
from circuitnn.language.drafts import Bit, Drafts
from circuitnn.language.entries import Entry, parse_next
from circuitnn.language.instances import Instances
from circuitnn.language.learners import add_learners, check_learners
from circuitnn.language.operators.arithmetic import bits_of
from circuitnn.language.registers import StateBuilder
from circuitnn.language.scope import Scope
from circuitnn.language.targets import SLICE, Target
from circuitnn.language.translation import GATE_FUNCTIONS, Translator, fitted
from circuitnn.language.values import Value, bits_needed
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder, cycle_error
from circuitnn.model.circuit import Circuit, Learner, Probes, Untrained
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.model.expression import Node
from circuitnn.model.ordering import dependency_order
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports, bit_names
from circuitnn.model.standard_gates import STANDARD_GATES, standard_gate
from circuitnn.model.training import TrainedGate


def elaborate(
    design: Design, entries: Sequence[Entry], uses: Mapping[str, Circuit], with_checks: bool = True
) -> Untrained:
    """Expand a design that has gates, given its parsed entries and its sub-circuits.

    Without `with_checks` the circuit has no probes, unless it is to be trained.
    """
    hint = "Declare it under 'inputs', or define it under 'gates'."
    return Elaborator(design, uses, hint).run(entries, with_checks)


class Elaborator:
    def __init__(self, design: Design, uses: Mapping[str, Circuit], unknown_hint: str) -> None:
        self.line = 0
        self._design = design
        self._uses = uses
        self._callees: Collection[str] = uses
        self._builder = CircuitBuilder(design.source)
        self._scope = Scope(unknown_hint)
        self._offset_keys: dict[str, str] = {}
        self._instances = Instances(self._builder, uses, self._offset_keys)
        self._lint = Lint()
        self._learners: list[Learner] = []
        # Definitions whose width is only known once they are built, and where each stands.
        self._unsized: dict[str, int] = {}

    def run(self, entries: Sequence[Entry], with_checks: bool = False) -> Untrained:
        design, instances = self._design, self._instances
        try:
            self._build_all(entries)
            self._finish()
            self._scope.declare(instances.state, instances.signed_state)
            probes = find_probes(design, self._scope) if with_checks or self._learners else Probes()
            for signal in probes.sources:
                self._builder.add_probe(str(signal))
            circuit = self._builder.build(design.name)
            check_learners(self._builder, circuit, self._learners)
        except CircuitError as error:
            raise error.at(design.place(self.line)) from None
        circuit = replace(
            circuit,
            inputs=circuit.inputs.signed_like(design.inputs),
            outputs=circuit.outputs.signed_like(design.outputs),
            state=Ports(circuit.state.names, signed=[*design.state.signed, *instances.signed_state]),
            probes=probes._replace(sources=tuple(self._builder.probed[str(each)] for each in probes.sources)),
            description=design.description,
            instances=instances.kinds,
            uses=self._uses,
            offset_keys=self._offset_keys,
        )
        return Untrained(circuit, tuple(self._learners), design.training)

    def _build_all(self, entries: Sequence[Entry]) -> None:
        self._declare_ports()
        registers = StateBuilder(self._design, self._builder, entries)
        registers.declare()
        declared = [self._declare(index, entry) for index, entry in enumerate(in_time(entries))]
        for entry in in_time(self._in_order(declared)):
            self.line = entry.definition.line
            if not self._build_directly(entry):
                self._build(entry)
        for entry in in_time(parse_next(self._design)):
            self.line = entry.definition.line
            registers.assign(entry, self._translator)
        registers.check_all_assigned()

    def _finish(self) -> None:
        """For a subclass to add gates, once every name is known."""

    def _declare_ports(self) -> None:
        design = self._design
        for name, link in design.uses.items():
            if name.upper() in GATE_FUNCTIONS:
                self.line = link.line
                raise CircuitError(f"'{name}' is a built-in gate", hint=f"Call this one, say, '{name}_gate'.")
        for name in in_time(design.inputs.names):
            self._builder.add_input(name, design.input_lines.get(name, 0))
        for name in in_time(design.outputs.names):
            self._builder.add_output(name, design.output_lines.get(name, 0))
        self._scope.declare(design.inputs.names, design.inputs.signed)
        self._scope.declare(design.outputs.names, design.outputs.signed)
        self._scope.declare(design.state.names, design.state.signed)

    def _declare(self, index: int, entry: Entry) -> Entry:
        definition, (name, bits, signed), root = entry
        self.line = definition.line
        inputs = self._design.inputs
        if name in inputs.position or (bits is None and name in inputs.by_name):
            raise CircuitError(f"'{name}' is an input, so it cannot be defined", hint="Rename the gate.")
        state = self._design.state
        if state.width and (name in state.by_name or any(bit in state.position for bit in bits or ())):
            hint = "Move this line under 'next', which gives its value in the next cycle."
            raise CircuitError(f"'{name}' is state, so it cannot be a gate", hint=hint)
        if self._names_instance(entry):
            _, bits, signed = self._declare_instance(entry.target, root.text)
        elif bits is None and isinstance(definition, TrainedGate) and definition.width:
            bits = [f"{name}[{unit}]" for unit in range(definition.width)]
        elif bits is None and root.op == "call" and root.text.upper() in ("", *GATE_FUNCTIONS):
            bits = [name]
        if bits is None:
            self._unsized[name] = index
        elif isinstance(definition, WeightedGate):
            self._offset_keys[bits[0]] = definition.offset_key
        self._scope.declare(bits or (), [name] if signed else ())
        self._builder.reserve(bits or [name])
        return Entry(definition, Target(name, bits, signed), root)

    def _names_instance(self, entry: Entry) -> bool:
        return entry.root.is_copy(self._uses) and not SLICE.fullmatch(entry.definition.target)

    def _declare_instance(self, target: Target, kind: str) -> Target:
        """Gives the bits of the name itself, which stands for the output if there is only one."""
        name, outputs = target.name, self._uses[kind].outputs
        signed = [f"{name}.{port}" for port in outputs.signed]
        self._scope.declare(self._instances.place(name, kind, self.line), signed)
        self._scope.declare_instance(name, list(outputs.by_name))
        if len(outputs.by_name) != 1 and not self._design.outputs.find(name):
            return Target(name, [])
        return (
            target
            if target.bits
            else Target(name, bit_names(name, outputs.width, bool(signed)), bool(signed))
        )

    def _in_order(self, entries: list[Entry]) -> list[Entry]:
        if not self._unsized:
            return entries
        needs = {
            index: [
                self._unsized[node.text]
                for node in entry.root.walk()
                if node.op in ("name", "slice") and node.text in self._unsized
            ]
            for index, entry in enumerate(entries)
        }

        def report(path: list[int]) -> CircuitError:
            place = self._design.place(entries[path[0]].definition.line)
            for node in (node for index in path for node in entries[index].root.walk()):
                if node.op == "call" and node.text in self._uses and self._uses[node.text].is_clocked:
                    name = entries[path[0]].target.name
                    hint = f"Give the copy a line of its own, as in held: {node.text}(...), and read that."
                    return CircuitError(
                        f"'{name}' feeds back through '{node.text}', so its width is not known", place, hint
                    )
            return self._cycle_error([entries[index].target.name for index in path], place)

        return [entries[index] for index in dependency_order(needs, report)]

    def _cycle_error(self, names: Sequence[str], place: Place) -> CircuitError:
        return cycle_error(names, place)

    def _build_directly(self, entry: Entry) -> bool:
        """The fast path for large netlists: one perceptron on single bits goes straight to the builder."""
        definition, (_, bits, _), root = entry
        if root.op != "call" or root.port or not bits or len(bits) != 1:
            return False
        signals = [_bit_name(operand) for operand in root.operands]
        if not self._scope.signals.issuperset(signals):
            return False
        if isinstance(definition, WeightedGate):
            perceptron = self._checked_weights(definition, len(signals))
        elif root.text.upper() in STANDARD_GATES and not any(root.keywords):
            perceptron = standard_gate(root.text.upper(), len(signals))
        else:
            return False
        self._builder.add_gate(bits[0], signals, perceptron, self.line)
        return True

    def _build(self, entry: Entry) -> None:
        definition, target, root = entry
        drafts = Drafts(self._builder, target.name, self.line)
        translator = self._translator(drafts)
        if isinstance(definition, TrainedGate | WeightedGate):
            inputs = translator.gate_inputs([translator.value(operand) for operand in root.operands])
            if isinstance(definition, TrainedGate):
                self._learners += add_learners(self._builder, definition, target.bits or [], inputs)
            else:
                gate = drafts.gate("gate", inputs, self._checked_weights(definition, len(inputs)))
                self._assign(drafts, target, Value.unsigned([gate]))
        elif self._names_instance(entry):
            arguments = [translator.value(operand) for operand in root.operands]
            self._instances.connect(drafts, target.name, root, arguments)
            if target.bits:
                self._assign(drafts, target, self._instances.output(target.name))
        else:
            self._assign(
                drafts,
                target,
                translator.linted_value(root, target, self._lint, self._design.place(self.line)),
            )
        drafts.commit()

    def _checked_weights(self, gate: WeightedGate, fanin: int) -> Perceptron:
        if (count := len(gate.perceptron.weights)) != fanin:
            raise CircuitError(
                f"the gate has {counted(fanin, 'input')} but {counted(count, 'weight')}",
                hint="Give one weight for each input bit. The bias goes under 'bias'.",
            )
        self._lint.check_gate(gate, self._design)
        return gate.perceptron

    def _translator(self, drafts: Drafts) -> Translator:
        return Translator(self._scope, drafts, self._callees, partial(self._call, drafts))

    def _call(self, drafts: Drafts, call: Node, arguments: list[Value]) -> Value:
        instance = self._instances.fresh_name(f"{drafts.stem}.{call.text}")
        self._instances.place(instance, call.text, self.line)
        self._instances.connect(drafts, instance, call, arguments)
        return self._instances.output(instance, call.port)

    def _assign(self, drafts: Drafts, target: Target, value: Value) -> None:
        if target.bits is None:
            self._assign_unsized(drafts, target.name, value)
            return
        word = fitted(drafts, value, target.name, len(target.bits), target.signed)
        for name, bit in zip(target.bits, word, strict=True):
            drafts.name(name, bit)

    def _assign_unsized(self, drafts: Drafts, name: str, value: Value) -> None:
        if self._scope.is_bus(name):
            raise CircuitError(f"'{name}' is defined both whole and by its bits", hint="Keep one of the two.")
        low, high = value.integer_range()
        width = max(value.width or 1, bits_needed(low, high))
        limits.check_bus_width(width)
        names = bit_names(name, width, value.width is not None and low < 0)
        for signal, bit in zip(names, bits_of(drafts, value, width), strict=True):
            drafts.name(signal, bit)
        word = [Bit(signal) for signal in names]
        self._scope.bind(name, Value.within(word, low, high, width if low >= 0 else value.width), word)


def _bit_name(operand: Node) -> str:
    if operand.op == "slice" and not operand.operands and operand.span[0] == operand.span[1]:
        return f"{operand.text}[{operand.span[0]}]"
    return operand.text if operand.op == "name" else ""
