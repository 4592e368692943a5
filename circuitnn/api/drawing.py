"""Draws a circuit or a network, as a static picture or as the interactive page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from circuitnn.api.loading import PathLike, Source, as_circuit, as_path, resolve
from circuitnn.api.reading import check_reading
from circuitnn.api.saving import writing
from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.formats.files import atomic_file
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.trainer import train_circuit
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, CircuitError, Place, import_extra, listing
from circuitnn.model.network import Network, Reading
from circuitnn.render.page.document import draw_page
from circuitnn.render.picture import FORMATS, Picture
from circuitnn.render.static import draw_circuit, draw_network


def draw(
    source: Source | TrainingResult,
    path: PathLike | None = None,
    values: Mapping[str, int] | None = None,
    *,
    cone: str | Sequence[str] = (),
    depth: int | None = None,
    network: bool = False,
    format: str | None = None,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
) -> Picture:
    """A picture, which is written to `path` if there is one, and shows itself in a notebook.

    `format` is svg, png, dot or html; by default it is the path's extension, or svg. `values` gives each
    input port a value, and lights the active wires. `cone` keeps only the gates behind some outputs or
    gates, and `depth` only that many levels of them. `network` draws the compiled network instead.
    The last three say how a network is read, as for `verify`.
    """
    kind = picture_format(path, format)
    names = (cone,) if isinstance(cone, str) else tuple(cone)
    reading = Reading.of(input_levels, read, activations)
    check_reading(reading, [source])
    given = source.circuit if isinstance(source, TrainingResult) else source
    with writing(given, path):
        thing = resolve(given)
    training = source if isinstance(source, TrainingResult) else None
    warning = _warning(training)
    if kind == "html":
        circuit = as_circuit(thing, reading)
        if isinstance(thing, Network):
            description = f"The exact circuit of a network, with {reading.describe(thing)}"
            circuit = replace(circuit, description=description)
        training = _retrained(circuit) if training is None else training
        picture = draw_page(circuit, values, names, depth, training, network)
    elif not (network or isinstance(thing, Network)):
        picture = draw_circuit(as_circuit(thing), kind, values, names, depth, warning)
    elif names or depth is not None:
        raise CircuitError("a network is drawn whole, so it takes no cone or depth", hint="Leave them out.")
    elif isinstance(thing, Network):
        picture = draw_network(
            reading.completed(thing) if activations else thing, kind, values, reading.levels, warning
        )
    else:
        picture = draw_network(compile_circuit(as_circuit(thing)), kind, values, warning=warning)
    if path is not None:
        with atomic_file(as_path(path)) as stream:
            stream.write(picture.data)
    return picture


def picture_format(path: PathLike | None, format: str | None = None) -> str:
    """Refuses what cannot be drawn before any time goes into loading."""
    named = format or ("svg" if path is None else as_path(path).suffix)
    kind = named.lower().removeprefix(".")
    kind = {"htm": "html", "gv": "dot"}.get(kind, kind)
    if kind not in FORMATS:
        raise CircuitError(
            f"'{named}' is not a picture format" if named else "the name has no extension",
            NOWHERE if format else Place(str(path)),
            "Use .svg, .png or .dot, or .html for the interactive page.",
        )
    if kind != "dot":
        import_extra("pygraphviz", "draw")
    return kind


def _warning(training: TrainingResult | None) -> str:
    if training is None or training.succeeded:
        return ""
    left = f"; left untrained: {listing(training.untrained_gates, 4)}" if training.untrained_gates else ""
    return f"training {training.status}{left}"


def _retrained(circuit: Circuit) -> TrainingResult | None:
    """Training is repeatable, so running it again shows how a circuit came by its weights."""
    if circuit.untrained is None:
        return None
    result = train_circuit(circuit.untrained)
    return result if result.circuit == circuit else None
