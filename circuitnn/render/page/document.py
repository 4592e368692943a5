"""The interactive page: one HTML file that holds its data, script and styles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.tasks import with_perceptrons
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, import_extra
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.render.circuit_diagram import circuit_diagram, untrained_gates
from circuitnn.render.diagram import Diagram
from circuitnn.render.excerpt import excerpt, input_bits
from circuitnn.render.network_diagram import network_diagram
from circuitnn.render.page.check import page_check
from circuitnn.render.page.download import yaml_template
from circuitnn.render.page.layout import page_layout
from circuitnn.render.picture import Picture
from circuitnn.render.text import visible

# Joined in this order, into one scope.
_SCRIPTS = (
    *("dom", "numbers", "perceptron", "naming", "network", "check", "lab"),
    *("diagram", "editor", "plot", "planes", "table", "training", "main"),
)
_STYLES = ("page", "drawings")


def draw_page(
    circuit: Circuit,
    values: Mapping[str, int] | None = None,
    cone: Sequence[str] = (),
    depth: int | None = None,
    training: TrainingResult | None = None,
    network_first: bool = False,
) -> Picture:
    jinja2 = import_extra("jinja2", "draw")
    part = excerpt(circuit, cone, depth)
    shown = part.circuit
    if not shown.outputs.width:
        raise CircuitError(
            "the circuit has no output for a page to show", circuit.place(), "Draw it as .svg."
        )
    check = page_check(shown)
    title = visible(circuit.name or Path(circuit.source or "circuit").stem)
    network = network_diagram(compile_circuit(_wiring_only(shown)))
    data = {
        "inputs": _ports(shown.inputs),
        "outputs": _ports(shown.outputs),
        "bits": input_bits(part, circuit, values) if values else [0] * shown.inputs.width,
        "circuit": _view(circuit_diagram(shown, part.note), shown),
        "network": network and _view(network, shown),
        "firstView": "network" if network_first and network else "circuit",
        "numbers": [_numbers(gate.perceptron) for gate in shown.gates],
        "frames": [] if training is None else _frames(shown, training),
        "check": check.data,
        "yaml": yaml_template(replace(shown, spec=check.spec)),
        "fileName": re.sub(r"[^\w-]+", "_", title) + ".yaml",
    }
    page = jinja2.Template(_source("page.html"), autoescape=True).render(
        title=title,
        description=circuit.description,
        failure=None if training is None or training.succeeded else training,
        data=data,
        styles="\n".join(_source(f"styles/{name}.css") for name in _STYLES),
        script="\n".join(_source(f"scripts/{name}.js") for name in _SCRIPTS),
    )
    return Picture(page.encode(errors="replace"), "html", part.note, part.whole)


def _source(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _wiring_only(circuit: Circuit) -> Circuit:
    """With every weight 1, the compiler drops no wire that an edit on the page could bring into use."""
    ors = {gate.name: Perceptron.at_least([1] * len(gate.inputs), 1) for gate in circuit.gates}
    return with_perceptrons(circuit, ors)


def _ports(ports: Ports) -> list[dict[str, Any]]:
    return [
        {"label": visible(port.name), "positions": port.positions, "signed": port.signed} for port in ports
    ]


def _view(diagram: Diagram, circuit: Circuit) -> dict[str, Any]:
    """A node's `signal` is the index, among the circuit's own nodes, of the input or gate that it holds."""
    names = [*circuit.inputs.names, *(gate.name for gate in circuit.gates)]
    signals = {name: index for index, name in enumerate(names)}
    untrained = untrained_gates(circuit)
    nodes = [
        {
            "kind": node.kind,
            "name": node.name,
            "label": visible(node.name),
            "sources": [wire.source for wire in node.wires],
            "signal": None if node.kind == "output" else signals[node.name],
            "untrained": node.kind == "gate" and node.name in untrained,
        }
        for node in diagram.nodes
    ]
    layouts = {"wide": page_layout(diagram, "wide"), "tall": page_layout(diagram, "tall")}
    return {"note": diagram.note, "nodes": nodes, "layouts": layouts}


def _numbers(perceptron: Perceptron) -> list[str]:
    return [format_number(number) for number in (*perceptron.written_weights, perceptron.written_bias)]


def _frames(circuit: Circuit, training: TrainingResult) -> list[dict[str, Any]]:
    """A frame's `numbers` are by gate position. The last frame has none, and so shows the circuit itself."""
    history, frames = list(training.history), []
    if not training.succeeded:
        # The circuit has the best weights, which need not be the last.
        history.append(history[-1]._replace(loss=training.loss, accuracy=training.accuracy))
    for frame in history:
        neurons = {} if frame is history[-1] else frame.neurons
        numbers = {
            position: [f"{round(number, 6):.3g}" for number in (*neuron.weights, neuron.bias)]
            for position, gate in enumerate(circuit.gates)
            if (neuron := neurons.get(gate.name))
        }
        frames.append(
            {"epoch": frame.epoch, "loss": frame.loss, "accuracy": frame.accuracy, "numbers": numbers}
        )
    return frames if any(frame["numbers"] for frame in frames) else []
