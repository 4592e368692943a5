"""Follows the paths in a design: its sub-circuits, its table and its reference."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from circuitnn.api.linked_files import linked_path, linked_table, sequence_of, table_of
from circuitnn.api.parameters import check_parameters, parameters_of
from circuitnn.api.reading import circuit_of, no_gates, read_file
from circuitnn.formats.access import file_id, observing_reads, protect, real_path
from circuitnn.formats.registry import Context, format_of
from circuitnn.language.advice.unpacking import check_one_name_each
from circuitnn.language.design import Design, Formula, Link
from circuitnn.language.elaboration import elaborate
from circuitnn.language.entries import Entry, check_primitive, parse_entries
from circuitnn.language.parser import parse_expression
from circuitnn.language.sizes import Size, loops_size, own_size
from circuitnn.language.specs import check_expressions
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit, Fragility, Part, Probes, Reference, Spec, Untrained
from circuitnn.model.errors import CircuitError, NeedsOption, Place
from circuitnn.model.expression import Expression
from circuitnn.model.network import Network
from circuitnn.model.ports import Ports
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import Table

_PRIMITIVE_SUFFIXES = (".yaml", ".yml", ".th")
# A file's real path, and the values given to its parameters.
type _Variant = tuple[Path, tuple[tuple[str, int], ...]]


class _Parsed(NamedTuple):
    entries: list[Entry]
    size: Size
    copies: Counter[str]


class Linker:
    """The state of one load. Each file is read and built once, however often it is used."""

    def __init__(
        self, progress: Progress = silent, primitive: bool = False, parts_folder: Path | None = None
    ) -> None:
        self._progress = progress
        self._primitive = primitive
        self._parts_folder = parts_folder
        self._contents: dict[_Variant, Design | Circuit | Table | Network] = {}
        self._parsed: dict[Design, _Parsed] = {}
        # The circuit of each linked file that has been built, by real path.
        self.parts: dict[Path, Circuit] = {}
        self._built: dict[_Variant, Circuit] = {}
        self._sizes: dict[_Variant, Size] = {}
        self._open: list[Design] = []
        # The real path of each file that was read or named so far, in order.
        self._files: dict[Path, None] = {}

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self._files)

    def read(self, path: Path, context: Context) -> Design | Circuit | Table | Network:
        key = real_path(path), tuple(sorted(context.parameters.items()))
        if key not in self._contents:
            with observing_reads(lambda each: self._files.setdefault(real_path(each))):
                content = read_file(path, context)
            if isinstance(content, Circuit):
                content = replace(content, files=self.files)
            elif isinstance(content, Design):
                content = _with_parts(content, self._parts_folder) if self._parts_folder else content
                self._protect_links(content)
            self._contents[key] = content
        content = self._contents[key]
        if context.is_key and isinstance(content, Circuit) and content.dont_care:
            # As a part of a circuit the same file may be refused, so it would have to be read again.
            del self._contents[key]
        if self._primitive and path.suffix.lower() not in _PRIMITIVE_SUFFIXES:
            cause = "this is not primitive: the format has no gates with explicit weights"
            raise CircuitError(cause, Place(str(path)), "Write the circuit as YAML, with weights and biases.")
        return content

    def untrained(self, design: Design, with_spec: bool = True) -> Untrained:
        """Without `with_spec`, the design's checks are only read if training needs them."""
        if design.definitions is None:
            raise no_gates(design.source)
        self._protect_links(design)
        self._least_size(design, {})
        with self._visiting(design):
            uses = {}
            for name, link in design.uses.items():
                uses[name] = self._linked_circuit(design, link)
                # The size of what was just built may show that the whole is past the limit.
                self._check_outermost_size()
            untrained = elaborate(design, self._parse(design).entries, uses, with_spec)
        spec = self.spec(design, untrained.circuit.probes) if with_spec or untrained.learners else None
        spec = spec if spec and (spec.has_checks or spec.assume or spec.rules) else None
        # How each part was read, such as where its registers start, bears on the whole.
        parts = [*uses.values(), *(part.circuit for part in (spec.uses.values() if spec else ()))]
        notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
        fragile = tuple(dict.fromkeys(neuron for part in parts for neuron in part.fragility.neurons))
        circuit = replace(
            untrained.circuit, spec=spec, files=self.files, parameters=design.parameters, notes=notes
        )
        circuit = replace(circuit, fragility=Fragility(fragile)) if fragile else circuit
        return untrained._replace(circuit=circuit)

    def circuit(self, design: Design, with_spec: bool = True) -> Circuit:
        untrained = self.untrained(design, with_spec)
        if not untrained.learners:
            return untrained.circuit
        from circuitnn.learn.trainer import train_circuit

        result = train_circuit(untrained, self._progress)
        if result.error:
            raise result.error
        return result.circuit

    def spec(self, design: Design, probes: Probes | None = None) -> Spec:
        self._protect_links(design)
        with self._visiting(design):
            reference = design.reference and self._reference(design, design.reference)

        def parsed(formula: Formula) -> Expression:
            return parse_expression(formula.text, design.place(formula.line))

        spec = Spec(
            design.inputs,
            design.outputs,
            table_of(design, design.table),
            {each.target: parsed(each) for each in design.spec},
            reference,
            design.assume and parsed(design.assume),
            design.name,
            design.description,
            design.source,
            rules=design.rules,
            assertions=tuple(map(parsed, design.assertions)),
            let={each.target: parsed(each) for each in design.let},
            sequence=sequence_of(design),
        )
        spec = replace(spec, uses=self._parts_called(design, spec), files=self.files)
        check_expressions(spec, (probes or Probes()).ports)
        return spec

    def _parts_called(self, design: Design, spec: Spec) -> dict[str, Part]:
        expressions = [*spec.expressions.values(), *spec.let.values(), *spec.assertions, spec.assume]
        nodes = (node for each in expressions if each and design.uses for node in each.root.walk())
        called = {node.text for node in nodes if node.op == "call"}
        with self._visiting(design):
            return {name: self._part(design, link) for name, link in design.uses.items() if name in called}

    def _part(self, design: Design, link: Link) -> Part:
        path = None if isinstance(link.target, Circuit) else linked_path(design, link).resolve()
        return Part(self._linked_circuit(design, link), path, link.parameters, design.place(link.line))

    def _protect_links(self, design: Design) -> None:
        """A check that is not needed this time is not read, but it must not be written over either."""
        for link in design.links:
            paths = link.target.files if isinstance(link.target, Circuit) else [design.path_of(link)]
            self._files.update(dict.fromkeys(map(real_path, paths)))
            protect(paths)

    def _reference(self, design: Design, link: Link) -> Reference:
        path = None if isinstance(link.target, Circuit) else linked_path(design, link).resolve()
        if path and format_of(linked_path(design, link)).holds == "table":
            table = linked_table(design, link)
            return Reference(circuit_of(table), "name", path, design.place(link.line), table)
        primitive, self._primitive = self._primitive, False
        content = self._content(design, link, is_key=True)
        circuit = content if isinstance(content, Circuit) else self._linked_circuit(design, link)
        self._primitive = primitive
        unnamed = isinstance(content, Network) and not content.named_ports
        rows = content if isinstance(content, Table) else None
        return Reference(
            circuit, "position" if unnamed else "name", path, design.place(link.line), rows, link.parameters
        )

    def _content(
        self, design: Design, link: Link, is_key: bool = False
    ) -> Design | Circuit | Table | Network:
        if isinstance(link.target, Circuit):
            return link.target
        path = linked_path(design, link)
        with _without_options():
            is_key = is_key and format_of(path).holds == "circuit"
            content = self.read(path, Context(path, is_key=is_key, parameters=dict(link.parameters)))
        check_parameters(dict(link.parameters), parameters_of(content), path.name, design.place(link.line))
        if content in self._open:
            names = [Path(each.source or "").name for each in self._open[self._open.index(content) :]]
            raise CircuitError(
                f"this file uses itself: {' -> '.join([*names, names[0]])}",
                design.place(link.line),
                "A circuit cannot contain or be checked against itself. Break the loop.",
            )
        return content

    def _linked_circuit(self, design: Design, link: Link) -> Circuit:
        content = self._content(design, link)
        if isinstance(link.target, Circuit):
            return link.target
        key = _variant(design, link)
        if key not in self._built:
            if isinstance(content, Design):
                self._built[key] = self.circuit(content, with_spec=False)
            else:
                with _without_options():
                    self._built[key] = circuit_of(content)
            self.parts[key[0]] = self._built[key]
        return self._built[key]

    def _parse(self, design: Design) -> _Parsed:
        if design not in self._parsed:
            entries = parse_entries(design)
            if self._primitive:
                check_primitive(design, entries)
            outputs = self._part_outputs(design)
            check_one_name_each(design, entries, outputs)
            self._parsed[design] = _Parsed(entries, *own_size(design, entries, outputs))
        return self._parsed[design]

    def _check_outermost_size(self) -> None:
        chain, self._open = self._open, []
        self._least_size(chain[0], {})
        self._open = chain

    def _least_size(self, design: Design, known: dict[Design, Size]) -> Size:
        """Refuses a design past the limits before it is expanded."""
        if design not in known:
            if design.repetitions and design not in self._parsed:
                self._with_copies(design, *loops_size(design, self._part_outputs(design)), known)
            _, size, copies = self._parse(design)
            known[design] = self._with_copies(design, size, copies, known)
        return known[design]

    def _with_copies(
        self, design: Design, size: Size, copies: Counter[str], known: dict[Design, Size]
    ) -> Size:
        with self._visiting(design):
            for name, count in copies.items():
                link = design.uses[name]
                size = size.with_copies(self._part_size(design, link, known), count, design.place(link.line))
        return size

    def _part_outputs(self, design: Design) -> dict[str, Ports]:
        with self._visiting(design):
            return {name: self._content(design, link).outputs for name, link in design.uses.items()}

    def _part_size(self, design: Design, link: Link, known: dict[Design, Size]) -> Size:
        """Exact once the part is built, and a lower bound until then."""
        if isinstance(link.target, Circuit):
            return Size.of(link.target)
        key, content = _variant(design, link), self._content(design, link)
        built = self._built.get(key, content)
        if not isinstance(built, Circuit):
            return self._least_size(built, known) if isinstance(built, Design) else Size()
        if key not in self._sizes:
            self._sizes[key] = Size.of(built)
        return self._sizes[key]

    @contextmanager
    def _visiting(self, design: Design) -> Iterator[None]:
        if len(self._open) >= limits.FILE_NESTING:
            cause = f"files use each other past the limit of {limits.FILE_NESTING} levels"
            raise CircuitError(cause, design.place(), "Flatten some with 'circuitnn convert'.")
        self._open.append(design)
        try:
            yield
        finally:
            del self._open[-1:]


def _variant(design: Design, link: Link) -> _Variant:
    return real_path(design.path_of(link)), link.parameters


@contextmanager
def _without_options() -> Iterator[None]:
    """Options apply only to the file on the command line, so a hint to give one needs a further step."""
    try:
        yield
    except NeedsOption as error:
        hint = f"{error.hint} Options do not reach a linked file, so give them to 'circuitnn convert' first."
        raise CircuitError(error.cause, error.place, hint) from None


def _with_parts(design: Design, folder: Path) -> Design:
    """A sub-circuit that is not where `uses` says is the file of that name in the folder, if there is one."""
    uses = dict(design.uses)
    for name, link in design.uses.items():
        path = design.path_of(link)
        if file_id(path) is None and file_id(folder / path.name):
            uses[name] = link._replace(target=str(folder / path.name))
    return replace(design, uses=uses)
