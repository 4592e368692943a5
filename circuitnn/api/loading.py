"""Files, text and Python data become circuits. Loading trains any trained gates."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from circuitnn.api.linking import Linker
from circuitnn.api.parameters import check_parameters, parameters_of, whole_values
from circuitnn.api.reading import Thing, circuit_of, collector_paused
from circuitnn.formats.registry import Context, format_of, is_yaml
from circuitnn.formats.yaml.circuit_file import read_tree
from circuitnn.formats.yaml.python_data import tree_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.model.training import Training

if TYPE_CHECKING:
    import networkx

type PathLike = str | os.PathLike[str]
# An alias is evaluated lazily, so `inspect.signature` works before networkx is imported.
type Graph = networkx.DiGraph[Any]
type Source = Thing | PathLike | Mapping[str, Any]


def load[Loaded: Thing = Circuit](
    path: PathLike,
    *,
    parameters: Mapping[str, int] | None = None,
    top: str | None = None,
    outputs: Sequence[str] = (),
    kind: type[Loaded] | None = None,
    as_key: bool = False,
    progress: Progress = silent,
) -> Loaded:
    """The Circuit, Spec, Table or Network in a file, by its extension.

    `parameters` replace the defaults of those in the file.
    `top` picks a Verilog module. `outputs` names the output columns of a table that does not mark them.
    `kind` is one of the four types, and refuses a file that holds another.
    `as_key` is for a circuit that others are checked against: an x at a Verilog output is then a don't-care.
    """
    names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    linker, file = Linker(progress), as_path(path)
    is_key = as_key and format_of(file).holds == "circuit"
    context = Context(file, top, output_names=names, is_key=is_key, parameters=whole_values(parameters))
    with collector_paused():
        return _of_kind(_linked(linker, _with_all_set(linker.read(file, context), context)), kind)


def loads[Loaded: Thing = Circuit](
    text: str | bytes,
    format: str = "yaml",
    *,
    parameters: Mapping[str, int] | None = None,
    kind: type[Loaded] | None = None,
) -> Loaded:
    """Like `load`, for the content of a file. Paths inside are relative to the working folder."""
    path = Path(f"text.{format.lstrip('.')}")
    module = format_of(path).module
    context = Context(None if is_yaml(path) else path, parameters=whole_values(parameters))
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    with collector_paused():
        return _of_kind(_linked(Linker(), _with_all_set(module.read(data, context), context)), kind)


def from_dict[Loaded: Thing = Circuit](
    data: Mapping[str, Any], *, parameters: Mapping[str, int] | None = None, kind: type[Loaded] | None = None
) -> Loaded:
    """The Circuit or Spec for the structure of a YAML file. A Circuit may stand in place of a path."""
    with collector_paused():
        return _of_kind(_linked(Linker(), _design_of(data, parameters)), kind)


def from_graph(
    graph: Graph,
    inputs: Iterable[Hashable] | None = None,
    outputs: Iterable[Hashable] | Mapping[str, Hashable] | None = None,
) -> Circuit:
    """The circuit of a graph whose gates have a `bias` or a `type`, and whose edges have a `weight`.

    `inputs` gives the other nodes their order. `outputs` lists nodes, or maps names to them. By default they
    are those of the circuit that the graph came from, or else the gates that nothing reads.
    """
    from circuitnn.formats.graphs.digraph import circuit_of_graph

    with collector_paused():
        return circuit_of_graph(graph, inputs, outputs)


def load_untrained(
    source: Source, *, top: str | None = None, parameters: Mapping[str, int] | None = None
) -> Untrained:
    """A circuit before its training. One with no trained gates has no learners."""
    linker = Linker()
    with collector_paused():
        if isinstance(source, Mapping):
            return linker.untrained(_design_of(source, parameters))
        if isinstance(source, Thing):
            circuit = circuit_of(resolve(source, parameters))
            return circuit.untrained or Untrained(circuit, (), Training())
        context = Context(as_path(source), top, parameters=whole_values(parameters))
        content = _with_all_set(linker.read(as_path(source), context), context)
        if isinstance(content, Design):
            return linker.untrained(content)
        return Untrained(circuit_of(content), (), Training())


def resolve(source: Source, parameters: Mapping[str, int] | None = None) -> Thing:
    """Load a path or Python data. Anything that is loaded already passes through."""
    if isinstance(source, Thing):
        if parameters:
            raise CircuitError("this is loaded already, so it takes no parameters", hint="Pass them to load.")
        return source
    if isinstance(source, Mapping):
        return from_dict(source, parameters=parameters)
    return load(source, parameters=parameters)


def as_circuit(source: Source, reading: Reading | None = None) -> Circuit:
    return circuit_of(resolve(source), reading)


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise CircuitError(f"expected a circuit or a path, not {type(path).__name__}")
    if isinstance(path, str) and "\n" in path:
        raise CircuitError("this is text, not a path", hint="Read text with circuitnn.loads.")
    return Path(path)


def _design_of(data: Mapping[str, Any], parameters: Mapping[str, int] | None) -> Design:
    context = Context(parameters=whole_values(parameters))
    return _with_all_set(read_tree(tree_of(data), context), context)


def _with_all_set[Content](content: Content, context: Context) -> Content:
    check_parameters(context.parameters, parameters_of(content), "this circuit", Place(context.source))
    return content


def _linked(linker: Linker, content: Design | Thing) -> Thing:
    if not isinstance(content, Design):
        return content
    return linker.spec(content) if content.definitions is None else linker.circuit(content)


def _of_kind[Loaded: Thing](thing: Thing, kind: type[Loaded] | None) -> Loaded:
    if kind is not None and not isinstance(thing, kind):
        found = next(each for each in get_args(Thing) if isinstance(thing, each))
        cause = f"this holds a {found.__name__}, not a {kind.__name__}"
        raise CircuitError(cause, Place(thing.source), "Leave out 'kind' to take whatever it holds.")
    return cast("Loaded", thing)
