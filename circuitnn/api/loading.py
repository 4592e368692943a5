"""Files, text and Python data become circuits. Loading trains any trained gates."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from circuitnn.api.linking import Linker
from circuitnn.api.reading import Thing, circuit_of, collector_paused
from circuitnn.formats.registry import Context, format_of
from circuitnn.formats.yaml.circuit_file import read_tree
from circuitnn.formats.yaml.python_data import tree_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Reading
from circuitnn.model.progress import Progress, silent
from circuitnn.model.training import Training

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Thing | PathLike | Mapping[str, Any]


def load(
    path: PathLike, *, top: str | None = None, outputs: Sequence[str] = (), progress: Progress = silent
) -> Any:
    """The Circuit, Spec, Table or Network in a file, by its extension.

    `top` picks a Verilog module. `outputs` names the output columns of a table that does not mark them.
    """
    names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    linker = Linker(progress)
    with collector_paused():
        return _linked(linker, linker.read(as_path(path), Context(as_path(path), top, output_names=names)))


def loads(text: str | bytes, format: str = "yaml") -> Any:
    """Like `load`, for the content of a file. Paths inside are relative to the working folder."""
    context = Context(Path(f"text.{format.lstrip('.')}"))
    module = format_of(context.path or Path()).module
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    with collector_paused():
        is_yaml = context.suffix in (".yaml", ".yml")
        return _linked(Linker(), module.read(data, Context() if is_yaml else context))


def from_dict(data: Mapping[str, Any]) -> Any:
    """The Circuit or Spec for the structure of a YAML file. A Circuit may stand in place of a path."""
    with collector_paused():
        return _linked(Linker(), _design_of(data))


def load_untrained(source: Source, *, top: str | None = None) -> Untrained:
    """A circuit before its training. One with no trained gates has no learners."""
    linker = Linker()
    with collector_paused():
        if isinstance(source, Mapping):
            return linker.untrained(_design_of(source))
        if isinstance(source, Thing):
            circuit = circuit_of(source)
            return circuit.untrained or Untrained(circuit, (), Training())
        content = linker.read(as_path(source), Context(as_path(source), top))
        if isinstance(content, Design):
            return linker.untrained(content)
        return Untrained(circuit_of(content), (), Training())


def resolve(source: Source) -> Thing:
    """Load a path or Python data. Anything that is loaded already passes through."""
    if isinstance(source, Thing):
        return source
    thing: Thing = from_dict(source) if isinstance(source, Mapping) else load(source)
    return thing


def as_circuit(source: Source, reading: Reading | None = None) -> Circuit:
    return circuit_of(resolve(source), reading)


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise CircuitError(f"expected a circuit or a path, not {type(path).__name__}")
    if "\n" in os.fspath(path):
        raise CircuitError("this is text, not a path", hint="Read text with circuitnn.loads.")
    return Path(path)


def _design_of(data: Mapping[str, Any]) -> Design:
    return read_tree(tree_of(data), Context())


def _linked(linker: Linker, content: Design | Thing) -> Thing:
    if not isinstance(content, Design):
        return content
    return linker.spec(content) if content.definitions is None else linker.circuit(content)
