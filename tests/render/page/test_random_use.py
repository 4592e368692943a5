"""Random clicks, edits and changes of mode on every bundled circuit, each checked against Python."""

import math
import random
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import circuitnn
from circuitnn.explainer.naming import function_name
from circuitnn.learn.tasks import with_perceptrons
from circuitnn.model.perceptron import Perceptron

pytestmark = pytest.mark.slow

CIRCUITS = Path(__file__).parents[3] / "circuits"
BUNDLED = sorted(path.relative_to(CIRCUITS).with_suffix("").as_posix() for path in CIRCUITS.rglob("*.yaml"))
IN_FIREFOX = ["alu", "trained/half_adder", "traffic_light"]
STEPS = 20

CLICK = """const found = document.querySelectorAll(arguments[0]);
found[arguments[1] % found.length]?.dispatchEvent(new MouseEvent("click", { bubbles: true }));"""
FILL = """const field = document.querySelectorAll(arguments[0])[arguments[1]];
field.value = arguments[2];
for (const type of ["input", "change", "blur"]) field.dispatchEvent(new Event(type));"""
SEEK = """for (const key of ["Home", ...Array(arguments[0]).fill("ArrowRight")])
    document.getElementById("loss-chart").dispatchEvent(new KeyboardEvent("keydown", { key }));"""


def number(text):
    return float(text.replace("−", "-").lstrip("≈").partition("≠")[0])


def close_to(value):
    """The page rounds to two places, or to three digits."""
    return pytest.approx(value, abs=0.0051, rel=0.005)


class Expected:
    """What the page should show, worked out with fractions from the actions alone."""

    def __init__(self, path):
        self.circuit = circuitnn.load(path)
        self.training = self.circuit.untrained and circuitnn.train(path)
        self.last_frame = self.frame = len(self.training.history) - 1 if self.training else 0
        self.gates = {gate.name: gate for gate in self.circuit.gates}
        self.inputs = dict.fromkeys(self.circuit.inputs.by_name, 0)
        self.edits, self.past, self.gain = {}, [], 1
        self.is_network = self.is_smooth = False
        self.verdict = cache(lambda circuit: circuitnn.verify(circuit).status)

    def is_sigmoid(self, name):
        return self.shows_sigmoids and (not self.training or name in self.training.smooth_gates)

    @property
    def shows_sigmoids(self):
        """The compiled network's sigmoids are so steep that they round to bits."""
        return self.is_smooth and not self.is_network

    def numbers(self, name):
        if name in self.edits:
            return self.edits[name]
        if self.training and (neuron := self.training.history[self.frame].neurons.get(name)):
            is_learner = any(name in task.perceptrons for task in self.training.tasks)
            if self.is_sigmoid(name) or (is_learner and self.frame < self.last_frame):
                return [Fraction(f"{round(each, 6):.4g}") for each in (*neuron.weights, neuron.bias)]
        perceptron = self.gates[name].perceptron
        return [*perceptron.written_weights, perceptron.written_bias]

    def edited(self):
        numbers = {name: self.numbers(name) for name in self.gates}
        gates = {name: Perceptron.from_numbers(each[:-1], each[-1]) for name, each in numbers.items()}
        return with_perceptrons(self.circuit, gates)

    def total(self, name, values):
        *weights, bias = self.numbers(name)
        return bias + sum(
            w * values[signal] for w, signal in zip(weights, self.gates[name].inputs, strict=True)
        )

    def fire(self, name, values):
        total = self.total(name, values)
        return 0.5 + 0.5 * math.tanh(self.gain * total / 2) if self.is_sigmoid(name) else int(total > 0)

    def signals(self, inputs, state=()):
        values = dict(
            zip(self.circuit.core.inputs.names, [*self.circuit.inputs.flatten(inputs), *state], strict=True)
        )
        for name in self.gates:
            values[name] = self.fire(name, values)
        return values

    def run(self):
        """The signals of each cycle so far."""
        state, cycles = self.circuit.initial, []
        for inputs in (*self.past, self.inputs):
            cycles.append(self.signals(inputs, state))
            state = [cycles[-1][signal] for signal in self.circuit.next]
        return cycles

    def outputs(self, values):
        """A bus reads each bit as 1 above 0.5."""
        driven = [values[driver] for driver in self.circuit.drivers]
        buses = self.circuit.outputs.gather([int(value > 0.5) for value in driven])
        return [
            buses[port.name] if port.width > 1 else driven[port.positions[0]] for port in self.circuit.outputs
        ]


def act(rng, visitor, expected, page):
    """One random action, on the page and in Python. Gives what the page then shows."""
    circuit = expected.circuit
    actions = ["gate", "gate", "block", "back", "view", "reset"] + ["input"] * 3 * bool(expected.inputs)
    actions += ["edit"] * 4 * bool(expected.gates and not expected.is_network)
    actions += ["tick"] * 6 if circuit.is_clocked else ["activation", "activation", "gain", "row"]
    match rng.choice(actions + ["seek"] * 3 * bool(expected.training)):
        case "gate" | "block" | "back" as part:
            selector = "#trail button" if part == "back" else f"#diagram .{part}"
            return visitor.read(CLICK, selector, rng.randrange(99))
        case "view":
            expected.is_network ^= not visitor.run(
                "return document.querySelector('[value=network]').disabled"
            )
            return visitor.read(CLICK, "[name=view]", int(expected.is_network))
        case "activation":
            expected.is_smooth ^= True
            return visitor.read(CLICK, "[name=activation]", int(expected.is_smooth))
        case "gain":
            expected.gain = rng.choice([1, 3, 20])
            return visitor.read(FILL, "#gain", 0, expected.gain)
        case "reset":
            expected.edits = {}
            return visitor.read(CLICK, "#reset", 0)
        case "input":
            at, port = rng.choice([*enumerate(circuit.inputs)])
            if port.width == 1:
                expected.inputs[port.name] ^= 1
                return visitor.read(CLICK, "#inputs .chip", at)
            expected.inputs[port.name] = rng.randint(*port.bounds)
            return visitor.read(FILL, f"#inputs :nth-child({at + 1}) input", 0, expected.inputs[port.name])
        case "row":
            at = rng.randrange(len(page["rows"]))
            expected.inputs = dict(zip(expected.inputs, map(int, page["rows"][at]), strict=False))
            return visitor.read(CLICK, "#rows tr", at)
        case "edit":
            numbers = list(expected.numbers(page["chosen"]))
            at, value = rng.randrange(len(numbers)), Fraction(rng.randint(-30, 30), 10)
            if numbers[at] != value:
                expected.edits[page["chosen"]] = [*numbers[:at], value, *numbers[at + 1 :]]
            return visitor.read(FILL, "#sliders [type=text]", at, float(value))
        case "tick":
            expected.past.append(dict(expected.inputs))
            return visitor.read(CLICK, "#tick", 0)
        case "seek":
            expected.frame, expected.edits = rng.randrange(min(30, expected.last_frame)), {}
            return visitor.read(SEEK, expected.frame)


def check_diagram(page, expected, values):
    for name, gate in page["gates"].items():
        assert number(gate["value"]) == close_to(values[name])
        if not expected.is_network:
            *weights, bias = expected.numbers(name)
            assert [*map(number, [*gate["weights"], gate["bias"]])] == close_to([*weights, bias])
            assert number(gate["sum"]) == close_to(expected.total(name, values))
            assert gate["function"] == function_name(Perceptron.from_numbers(weights, bias))
    circuit = expected.circuit
    ports = expected.inputs | dict(zip(circuit.outputs.by_name, expected.outputs(values), strict=True))
    for name, text in page["buses"] if page["isOnTopSheet"] else ():
        if name in ports:
            assert number(text) == close_to(ports[name])


def check_editor(page, expected, values):
    name, fields = page["chosen"], [*map(Fraction, page["fields"])]
    assert number(page["sum"].split()[-1]) == close_to(values[name])
    if gate := page["gates"].get(name):
        assert [*map(number, [*gate["weights"], gate["bias"]])] == close_to(fields)
        assert f"= {gate['sum']}" in page["sum"]
    if not expected.is_network:
        assert fields == expected.numbers(name)
        axes = [*dict.fromkeys(expected.gates[name].inputs)][:2]
        corners = [(0, 0), (0, 1), (1, 0), (1, 1)] if len(axes) == 2 else [(0,), (1,)][: 2 * len(axes)]
        fired = [expected.fire(name, values | dict(zip(axes, corner, strict=True))) for corner in corners]
        assert [point["text"] for point in page["gatePlane"]] == [str(int(each > 0.5)) for each in fired]


def check_table_and_planes(rng, page, expected):
    """The bundled circuits are all right, so what they give is what is wanted."""
    circuit, width = expected.circuit, len(expected.inputs)
    assert page["currentRow"][:width] == page["inputs"]
    for at, row in rng.sample([*enumerate(page["rows"])], min(len(page["rows"]), 4)):
        inputs = dict(zip(expected.inputs, map(int, row), strict=False))
        values = expected.signals(inputs)
        assert [*map(number, row[width:-1])] == close_to(expected.outputs(values))
        bits, wanted = (
            [int(values[each] > 0.5) for each in circuit.drivers],
            circuit.outputs.flatten(circuit(inputs)),
        )
        if circuit.spec.gives_outputs and row[-1] != "any":
            assert (row[-1] == "✓") == (bits == list(wanted))
        for plane in filter(None, (page["inputPlane"], page["hiddenPlane"])):
            target = wanted[page["output"]]
            assert (plane[at]["text"][-1], plane[at]["isWrong"]) == (
                str(target),
                bits[page["output"]] != target,
            )
            assert plane[at]["isCurrent"] == (inputs == expected.inputs)
    if any("✗" in row[-1] for row in page["rows"]):
        assert page["status"] == "failed"
    if expected.training:
        assert page["accuracy"] == f"{25 * sum(row[-1] == '✓' for row in page['rows'])}%"


def check_waves(page, expected, cycles):
    circuit = expected.circuit
    states = [circuit.state.gather([each[bit] for bit in circuit.state.names]) for each in cycles]
    waves = {name: [each[name] for each in states] for name in circuit.state.by_name}
    waves |= {name: [each[name] for each in (*expected.past, expected.inputs)] for name in expected.inputs}
    waves |= dict(zip(circuit.outputs.by_name, zip(*map(expected.outputs, cycles), strict=True), strict=True))
    assert page["waves"] == {name: [*map(str, wave)] for name, wave in waves.items()}
    if page["state"]:
        assert page["state"][: len(states[-1])] == [f"{name}={value}" for name, value in states[-1].items()]


@pytest.mark.parametrize(
    ("browser_name", "name"),
    [("chromium", name) for name in BUNDLED] + [("firefox", name) for name in IN_FIREFOX],
)
def test_every_panel_agrees_with_python(visit, browser_name, name):
    rng, expected = random.Random(browser_name + name), Expected(CIRCUITS / f"{name}.yaml")
    visitor = visit(expected.training or expected.circuit)
    page = visitor.read()
    for _ in range(STEPS):
        page = act(rng, visitor, expected, page)
        cycles = expected.run()
        assert page["inputs"] == [*map(str, expected.inputs.values())]
        assert [*map(number, page["outputs"])] == close_to(expected.outputs(cycles[-1]))
        check_diagram(page, expected, cycles[-1])
        if page["chosen"]:
            check_editor(page, expected, cycles[-1])
        if expected.circuit.is_clocked:
            check_waves(page, expected, cycles)
        else:
            check_table_and_planes(rng, page, expected)
        if expected.is_smooth:
            assert page["status"] in ("passed", "failed")
        else:
            assert page["status"] == expected.verdict(expected.edited())
