"""The interactive page: one HTML file that holds its data, scripts and styles."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from circuitnn.learn.affine import small_integer_form
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.tasks import with_perceptrons
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, import_extra
from circuitnn.model.network import Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.reading import Reading
from circuitnn.render.excerpt import Excerpt, excerpt, input_bits, whole_circuit
from circuitnn.render.page.check import page_check, with_rows_of
from circuitnn.render.page.clock import clock_check, spans_cycles, state_diagram
from circuitnn.render.page.download import yaml_template
from circuitnn.render.page.models import circuit_model, compiled_model, fits, stored_model
from circuitnn.render.page.replay import replay_data
from circuitnn.render.picture import Picture
from circuitnn.render.text import visible

_FOLDER = Path(__file__).parent
# Finding small weights for a gate takes some milliseconds.
_MOST_SIMPLIFIED_GATES = 200
_LEFT_OUT = "# The checks cannot stand alone here. Run: circuitnn verify THIS_FILE --against ORIGINAL_FILE\n"


def draw_page(
    circuit: Circuit,
    values: Mapping[str, int] | None = None,
    cone: Sequence[str] = (),
    depth: int | None = None,
    training: TrainingResult | None = None,
    network_first: bool = False,
) -> Picture:
    part = _part(circuit, cone, depth)
    network = compiled_model(part.circuit)
    data = {
        **_circuit_data(circuit, part, values),
        "network": network,
        "firstView": "network" if network_first and network else "circuit",
        "replay": None if training is None else replay_data(part.circuit, training),
    }
    return _page(circuit, part, data, None if training is None or training.succeeded else training)


def draw_network_page(
    network: Network,
    reading: Reading,
    circuit: Circuit,
    values: Mapping[str, int] | None = None,
    cone: Sequence[str] = (),
    depth: int | None = None,
) -> Picture:
    """The network as it is stored, and `circuit`, which has its exact function."""
    # The weights that match a neuron's sums exactly can have many digits, where small ones do as well.
    gates = circuit.gates if len(circuit.gates) <= _MOST_SIMPLIFIED_GATES else ()
    small = {gate.name: Perceptron.at_least(*small_integer_form(gate.perceptron)) for gate in gates}
    description = f"A network and its exact circuit, with {reading.describe(network)}"
    circuit = replace(with_perceptrons(circuit, small), description=description)
    part = _part(circuit, cone, depth)
    stored = stored_model(network, reading) if part.whole else None
    data = {
        **_circuit_data(circuit, part, values),
        "network": stored,
        "firstView": "network" if stored else "circuit",
        "isNetworkFile": True,
    }
    return _page(circuit, part, data, None)


def _part(circuit: Circuit, cone: Sequence[str], depth: int | None) -> Excerpt:
    if not cone and depth is None and fits(circuit):
        part = whole_circuit(circuit)
    else:
        part = excerpt(circuit.core, cone, depth)
        if not spans_cycles(circuit):
            part = part._replace(circuit=with_rows_of(circuit, part.circuit))
    if not part.circuit.outputs.width:
        raise CircuitError(
            "the circuit has no output for a page to show", circuit.place(), "Draw it as .svg."
        )
    return part


def _circuit_data(circuit: Circuit, part: Excerpt, values: Mapping[str, int] | None) -> dict[str, Any]:
    shown = part.circuit
    data: dict[str, Any] = {"circuit": circuit_model(shown, part.note)}
    data["checksum"] = f"{zlib.crc32(json.dumps(data['circuit']['nodes']).encode()):08x}"
    if spans_cycles(shown):
        spec, data["clock"] = clock_check(shown)
        if shown.is_clocked:
            data["states"] = state_diagram(shown)
        else:
            data["table"] = page_check(replace(shown, spec=None, untrained=None)).data
    else:
        spec, data["table"] = page_check(shown)
    start = [0] * shown.inputs.width + [bit or 0 for bit in shown.initial]
    bits = "".join(map(str, input_bits(part, circuit, values) if values else start))
    data |= {"bits": bits[: shown.inputs.width], "start": bits[shown.inputs.width :]}
    is_left_out = spec is None and (data.get("clock") or data["table"])["best"]
    return data | {"yaml": [_LEFT_OUT if is_left_out else "", *yaml_template(replace(shown, spec=spec))]}


def _page(circuit: Circuit, part: Excerpt, data: dict[str, Any], failure: TrainingResult | None) -> Picture:
    title = visible(circuit.name or Path(circuit.source or "circuit").stem)
    template = import_extra("jinja2", "draw").Template(_joined("page.html"), autoescape=True)
    page = template.render(
        title=title,
        description=circuit.description,
        failure=failure,
        state_drawing=data.get("states", {}).pop("svg", ""),
        data={**data, "fileName": re.sub(r"[^\w-]+", "_", title) + ".yaml"},
        styles=_joined("styles/*.css"),
        licence=_joined("vendor/dagre.LICENSE"),
        library=_joined("vendor/dagre.min.js"),
        # The scripts share one scope, and only the last does anything on loading.
        script=_joined("scripts/*/*.js", "scripts/main.js"),
    )
    return Picture(page.encode(errors="replace"), "html", part.note, part.whole)


def _joined(*patterns: str) -> str:
    paths = (path for pattern in patterns for path in sorted(_FOLDER.glob(pattern)))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
