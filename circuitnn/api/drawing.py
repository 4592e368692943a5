"""Draws a circuit or a network, as a static picture or as the interactive page."""

from collections.abc import Mapping, Sequence

from numpy.typing import ArrayLike

from circuitnn.api.loading import PathLike, Source, as_circuit, as_path, resolve
from circuitnn.api.reading import check_reading
from circuitnn.api.saving import writing
from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.formats.files import atomic_file
from circuitnn.learn.results import TrainingResult
from circuitnn.learn.trainer import train_circuit
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, CircuitError, Place, import_extra, listing
from circuitnn.model.network import Network
from circuitnn.model.reading import Reading
from circuitnn.render.clocked.waveforms import draw_waveforms
from circuitnn.render.page.document import draw_network_page, draw_page
from circuitnn.render.picture import FORMATS, Picture
from circuitnn.render.static import draw_circuit, draw_network, draw_states
from circuitnn.simulate import arguments


def draw(
    source: Source | TrainingResult,
    path: PathLike | None = None,
    values: Mapping[str, int] | None = None,
    *,
    cone: str | Sequence[str] = (),
    depth: int | None = None,
    network: bool = False,
    states: bool = False,
    cycles: ArrayLike | None = None,
    format: str | None = None,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
    weights: Sequence[str] | None = None,
) -> Picture:
    """A picture, which is written to `path` if there is one, and shows itself in a notebook.

    `format` is svg, png, dot or html; by default it is the path's extension, or svg. `values` gives each
    input port a value, and lights the active wires. `cone` keeps only the gates behind some outputs or
    gates, and `depth` only that many levels of them. `network` draws the compiled network instead.
    `states` draws the state diagram. `cycles`, bits shaped (cycles, inputs), draws that run's waveforms.
    The last three say how a network is read, as for `verify`.
    """
    kind = picture_format(path, format)
    names = (cone,) if isinstance(cone, str) else tuple(cone)
    reading = Reading.of(input_levels, read, activations, weights)
    check_reading(reading, [source])
    given = source.circuit if isinstance(source, TrainingResult) else source
    with writing(given, path):
        thing = resolve(given)
    training = source if isinstance(source, TrainingResult) else None
    warning = _warning(training)
    if states or cycles is not None:
        if values or names or depth is not None or network or (states and cycles is not None):
            hint = "Leave out name=value, --cone, --depth and --network, and draw one picture at a time."
            raise CircuitError("a state diagram or waveforms take no other choice of picture", hint=hint)
        picture = _over_time(as_circuit(thing, reading), kind, cycles)
    elif kind == "html":
        circuit = as_circuit(thing, reading)
        if isinstance(thing, Network):
            picture = draw_network_page(thing, reading, circuit, values, names, depth)
        else:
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


def _over_time(circuit: Circuit, kind: str, cycles: ArrayLike | None) -> Picture:
    """The waveforms of these cycles, or else the state diagram."""
    if kind == "html" or (kind == "dot" and cycles is not None):
        hint = "Use .svg or .png. The page has both pictures without these options."
        raise CircuitError(f"this picture cannot be drawn as {kind}", hint=hint)
    if cycles is None:
        return draw_states(circuit, kind)
    import_extra("matplotlib", "draw")
    rows = arguments.bits(cycles, circuit.inputs, ["cycles"])
    if not len(rows):
        raise CircuitError("there are no cycles to draw", hint="Give at least one.")
    return draw_waveforms(circuit, rows, kind)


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
