"""`verify`: a circuit against its own checks, or against another file."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from circuitnn.api.grading.submissions import Submissions, check_not_key, is_wrapper, self_check_error
from circuitnn.api.keys import as_spec, is_self_check, key_notes, reference_file, table_file
from circuitnn.api.linking import Linker
from circuitnn.api.loading import Source, as_path, load, resolve
from circuitnn.api.parameters import check_declared, declared_parameters, own_values, whole_values
from circuitnn.api.reading import Thing, check_reading, circuit_of, collector_paused, files_of, read_file
from circuitnn.formats.access import observing_reads, real_path
from circuitnn.formats.registry import Context, format_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import Deadline, OutOfTime, seconds_left, stage, time_limit
from circuitnn.model.errors import CircuitError, Place, TrainingFailed, Undecided, errors_at, listing
from circuitnn.model.network import Network
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.model.table import Table
from circuitnn.prove import verification
from circuitnn.prove.coverage import missing_rows
from circuitnn.prove.fragility import under_rounding
from circuitnn.prove.marking import with_marks, with_rules
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT


def verify(
    circuit: Source,
    against: Source | Callable[..., Any] | None = None,
    *,
    parameters: Mapping[str, int] | None = None,
    match: Match = "name",
    timeout: float = DEFAULT_TIMEOUT,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
    executor: Any = None,
    progress: Progress = silent,
    weights: Sequence[str] | None = None,
) -> Verdict:
    """Prove a circuit, or find an input where it is wrong.

    `against` replaces the circuit's own checks with that thing's spec, or else with its gates.
    It may also be a function, which takes a number for each input port and returns those of the outputs.
    `parameters` go to whichever of the two files have them.
    `executor` is a `concurrent.futures.Executor` or a Dask client, for the parts of long exhaustive proofs.
    """
    reading = Reading.of(input_levels, read, activations, weights)
    check_reading(reading, [circuit, against])
    if circuit is against and isinstance(circuit, Table | Network):
        raise self_check_error(Place(circuit.source))
    verification.check_timeout(timeout)
    if callable(against) and not isinstance(against, Thing):
        with Deadline(timeout).enforced():
            return _against_function(circuit, against, parameters, reading, progress)
    if values := whole_values(parameters):
        check_declared(values, [declared_parameters(circuit)], declared_parameters(against))
    with Deadline(timeout).enforced():
        try:
            checker = Checker(match, timeout, reading).with_key(against, values)
        except Undecided as error:
            return _unloaded(error)
        if isinstance(checker.key, Spec) and checker.key.rules and not isinstance(circuit, Thing | Mapping):
            checker = replace(checker, submissions=Submissions.alone(as_path(circuit)))
        return checker.check(circuit, progress, executor)


@dataclass(frozen=True)
class Checker:
    """How circuits are to be checked. It is prepared once for any number of them."""

    match: Match
    timeout: float
    reading: Reading
    primitive: bool = False
    top: str | None = None
    outputs: tuple[str, ...] = ()
    # A table stays a path, since its columns are read by each circuit's ports.
    key: Spec | Path | None = None
    key_notes: tuple[str, ...] = ()
    # The real paths of the key's own file, its reference and its table.
    key_files: tuple[Path, ...] = ()
    # In grading: what each file may read. Otherwise that is anything but the key.
    submissions: Submissions | None = None
    # The real path of a folder in which to look for a sub-circuit that is not where `uses` says.
    parts: Path | None = None
    # Whether verdicts are to have the figures of a gradebook.
    marks: bool = False
    # The key and each circuit take those that they have.
    parameters: Mapping[str, int] = field(default_factory=dict)

    def with_key(self, against: Source | None, parameters: Mapping[str, int]) -> Checker:
        if self.match not in ("name", "position"):
            raise CircuitError(f"cannot match ports by '{self.match}'", hint="Choose name or position.")
        verification.check_timeout(self.timeout)
        checker = replace(self, parameters=parameters)
        if against is None:
            return replace(checker, match="name")
        with time_limit(self.timeout, "reading the key"):
            values = own_values(against, parameters, self.top)
            if isinstance(against, Thing | Mapping):
                key = resolve(against, values)
            elif format_of(as_path(against)).holds == "table" and as_path(against).is_file():
                return replace(checker, key=as_path(against), key_files=_both_paths(as_path(against)))
            else:
                key = load(against, parameters=values, top=self.top, outputs=self.outputs, as_key=True)
            spec = as_spec(key, self.reading)
        files = [key.source if files_of(key) else None, reference_file(spec), table_file(spec)]
        return replace(
            checker,
            key=spec,
            key_notes=(*_reading_notes(key, self.reading), *key_notes(key, spec)),
            key_files=tuple(path for file in files if file for path in _both_paths(Path(file))),
            match="position" if _has_unnamed_ports(key) else self.match,
        )

    def check(self, source: Source, progress: Progress = silent, executor: Any = None) -> Verdict:
        try:
            with Deadline(self.timeout).enforced(), stage("reading the circuit and its checks"):
                return self._check(source, progress, executor)
        except OutOfTime as error:
            return verification.out_of_time(error, "loading")

    def _check(self, source: Source, progress: Progress, executor: Any) -> Verdict:
        try:
            thing, reading_notes = self._load(source, progress)
            if self.key is None and not isinstance(thing, Circuit | Spec):
                hint = "Name a circuit, spec or table to check it against, with --against."
                raise CircuitError("this carries no checks of its own", Place(thing.source), hint)
            circuit = circuit_of(thing, self.reading, progress)
        except (TrainingFailed, Undecided) as error:
            return _unloaded(error)
        if executor is not None:
            from circuitnn.prove.cluster import as_executor

            executor = as_executor(executor)
        match: Match = "position" if _has_unnamed_ports(thing) else self.match
        spec = self._spec_for(circuit, match)
        if is_self_check(source, circuit, spec, self.key is not None):
            raise self_check_error(circuit.place())
        verdict = verification.verify(
            circuit, spec, match=match, timeout=seconds_left(), progress=progress, executor=executor
        )
        if isinstance(thing, Table):
            verdict = _on_rows(verdict, thing)
        if self.marks:
            verdict = with_marks(verdict, circuit, spec, match)
        verdict = with_rules(verdict, circuit, spec)
        notes = (*_reading_notes(thing, self.reading), *self.key_notes, *reading_notes)
        return replace(verdict, notes=(*notes, *verdict.notes)) if notes else verdict

    def _load(self, source: Source, progress: Progress) -> tuple[Thing, Sequence[str]]:
        """The thing, and with a key, notes on the other files that it is built from."""
        if isinstance(source, Thing | Mapping):
            return resolve(source, own_values(source, self.parameters)), ()
        path, linker = as_path(source), Linker(progress, self.primitive, self.parts)
        submissions, folder = self.submissions, real_path(path).parent
        outside: dict[Path, None] = {}

        def check_read(file: Path) -> None:
            check_not_key(path, submissions.named if submissions else frozenset(), self.key_files, file)
            if submissions:
                submissions.check_read(path, file)
            elif not real_path(file).is_relative_to(folder):
                outside[real_path(file)] = None

        observed = observing_reads(check_read) if self.key else nullcontext()
        with errors_at(Place(str(path))), collector_paused(), observed:
            content = linker.read(path, self._context(path))
            thing = linker.circuit(content, self.key is None) if isinstance(content, Design) else content
        if self.key is None or not isinstance(thing, Circuit):
            return thing, ()
        # The key may be built from the same part, as when it only wraps the solution.
        shared = (part for file, part in linker.parts.items() if file in files_of(self.key))
        if any(is_wrapper(thing, part) for part in shared):
            raise self_check_error(Place(str(path)))
        inside = listing(file.name for file in linker.parts if file not in outside)
        notes = [f"it uses {inside}"] if inside else []
        if outside:
            names = listing(os.path.relpath(file, folder) for file in outside)
            notes.append(f"it reads {names}, outside its own folder")
        return thing, notes

    def _context(self, path: Path) -> Context:
        """A table that stands for a circuit is read by the ports of the key."""
        context = Context(path, self.top, output_names=self.outputs, parameters=self.parameters)
        if not isinstance(self.key, Spec):
            return context
        return replace(context, inputs=self.key.inputs, outputs=self.key.outputs, match=self.match)

    def _spec_for(self, circuit: Circuit, match: Match) -> Spec:
        if isinstance(self.key, Path):
            context = Context(self.key, output_names=self.outputs, match=match, is_key=True)
            context = replace(context, inputs=circuit.inputs, outputs=circuit.outputs)
            table = read_file(self.key, context)
            assert isinstance(table, Table)
            return as_spec(table, self.reading)
        spec = self.key or circuit.spec
        if spec is None:
            raise verification.nothing_to_check(circuit)
        return spec


def _against_function(
    source: Source,
    function: Callable[..., Any],
    parameters: Mapping[str, int] | None,
    reading: Reading,
    progress: Progress,
) -> Verdict:
    from circuitnn.prove.trials.functions import verify_against_function

    try:
        thing = resolve(source, parameters)
        circuit = circuit_of(thing, reading, progress)
        verdict = under_rounding(verify_against_function(circuit, function, progress), circuit)
    except OutOfTime as error:
        return verification.out_of_time(error, "loading")
    except Undecided as error:
        return _unloaded(error)
    verdict = _on_rows(verdict, thing) if isinstance(thing, Table) else verdict
    return replace(verdict, notes=(*_reading_notes(thing, reading), *verdict.notes))


def _on_rows(verdict: Verdict, table: Table) -> Verdict:
    """A table that stands for a circuit is not proved where it says nothing."""
    if table.ignored_columns:
        left_out = f"these columns are not ports, and are left out: {listing(table.ignored_columns)}"
        verdict = replace(verdict, notes=(*verdict.notes, left_out))
    gap = missing_rows(table)
    if verdict.status == "failed" and gap:
        return replace(verdict, notes=(*verdict.notes, f"{gap}; there its outputs count as 0"))
    if table.unchecked_columns:
        gap = gap or f"nothing checks {listing(table.unchecked_columns)}"
    if verdict.status == "proved" and gap:
        return replace(verdict, status="passed", message=f"right on all that was given, but {gap}")
    return verdict


def _both_paths(file: Path) -> tuple[Path, Path]:
    """Where a file lies and, if it is a link, where that leads."""
    return real_path(file.parent) / file.name, real_path(file)


def _unloaded(error: CircuitError) -> Verdict:
    notes = tuple(map(str.strip, filter(None, [*error.details, error.hint])))
    if isinstance(error, TrainingFailed):
        return Verdict("failed", "training", error.cause, place=error.place, notes=notes)
    return Verdict("undecided", "loading", error.cause, place=error.place, notes=notes)


def _has_unnamed_ports(thing: Thing) -> bool:
    return isinstance(thing, Network) and not thing.named_ports


def _reading_notes(thing: Thing, reading: Reading) -> tuple[str, ...]:
    return (reading.remark(thing),) if isinstance(thing, Network) else ()
