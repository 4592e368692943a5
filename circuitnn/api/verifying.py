"""`verify`: a circuit against its own checks, or against another file."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import realpath
from pathlib import Path
from typing import Any

from circuitnn.api.linking import Linker
from circuitnn.api.loading import Source, as_path, load, resolve
from circuitnn.api.reading import Thing, check_reading, circuit_of, collector_paused, read_file
from circuitnn.formats.registry import Context, format_of
from circuitnn.language.design import Design
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.errors import CircuitError, Place, TrainingFailed, Undecided
from circuitnn.model.network import Network, Reading
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import Table
from circuitnn.prove import verification
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT


def verify(
    circuit: Source,
    against: Source | None = None,
    *,
    match: Match = "name",
    timeout: float = DEFAULT_TIMEOUT,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
    executor: Any = None,
    progress: Progress = silent,
) -> Verdict:
    """Prove a circuit, or find an input where it is wrong.

    `against` replaces the circuit's own checks with that thing's spec, or else with its gates.
    `executor` is a `concurrent.futures.Executor` or a Dask client, for the parts of long exhaustive proofs.
    """
    reading = Reading.of(input_levels, read, activations)
    check_reading(reading, [circuit, against])
    return Checker.prepare(against, match, timeout, reading).check(circuit, progress, executor)


@dataclass(frozen=True)
class Checker:
    """How circuits are to be checked. It is prepared once for any number of them."""

    # A table stays a path, since its columns are read by each circuit's ports.
    key: Spec | Path | None
    key_notes: tuple[str, ...]
    match: Match
    timeout: float
    reading: Reading
    primitive: bool
    top: str | None
    outputs: tuple[str, ...]

    @classmethod
    def prepare(
        cls,
        against: Source | None,
        match: Match,
        timeout: float,
        reading: Reading,
        primitive: bool = False,
        top: str | None = None,
        outputs: tuple[str, ...] = (),
    ) -> "Checker":
        if match not in ("name", "position"):
            raise CircuitError(f"cannot match ports by '{match}'", hint="Choose name or position.")
        verification.check_timeout(timeout)
        checker = cls(None, (), match, timeout, reading, primitive, top, outputs)
        if against is None:
            return replace(checker, match="name")
        if isinstance(against, Thing | Mapping):
            key = resolve(against)
        elif format_of(as_path(against)).holds == "table" and match == "name" and as_path(against).is_file():
            return replace(checker, key=as_path(against))
        else:
            key = load(against, top=top, outputs=outputs)
        match = "position" if _has_unnamed_ports(key) else match
        return replace(
            checker, key=_as_spec(key, reading), key_notes=_reading_notes(key, reading), match=match
        )

    def check(self, source: Source, progress: Progress = silent, executor: Any = None) -> Verdict:
        deadline = time.monotonic() + self.timeout

        def in_time(activity: str, finished: float | None) -> None:
            if time.monotonic() > deadline:
                raise Undecided(f"out of time, while {activity[:1].lower()}{activity[1:]}")
            progress(activity, finished)

        try:
            thing = self._load(source, in_time)
            if self.key is None and not isinstance(thing, Circuit | Spec):
                hint = "Name a circuit, spec or table to check it against, with --against."
                raise CircuitError("this carries no checks of its own", Place(thing.source), hint)
            circuit = circuit_of(thing, self.reading, in_time)
        except TrainingFailed as error:
            return Verdict("failed", "training", error.cause, place=error.place, notes=_lines(error.hint))
        except Undecided as error:
            return Verdict("undecided", "loading", error.cause, place=error.place, notes=_lines(error.hint))
        if executor is not None:
            from circuitnn.prove.cluster import as_executor

            executor = as_executor(executor)
        match: Match = "position" if _has_unnamed_ports(thing) else self.match
        verdict = verification.verify(
            circuit,
            self._spec_for(circuit, match),
            match=match,
            timeout=deadline - time.monotonic(),
            progress=progress,
            executor=executor,
        )
        notes = (*_reading_notes(thing, self.reading), *self.key_notes)
        return replace(verdict, notes=(*notes, *verdict.notes)) if notes else verdict

    def _load(self, source: Source, progress: Progress) -> Thing:
        if isinstance(source, Thing | Mapping):
            return resolve(source)
        path, linker = as_path(source), Linker(progress, self.primitive)
        with collector_paused():
            content = linker.read(path, Context(path, self.top, output_names=self.outputs))
            thing = linker.circuit(content, self.key is None) if isinstance(content, Design) else content
        key_source = self.key.source if isinstance(self.key, Spec) else None
        if self.primitive and key_source and Path(realpath(key_source)) in linker.files[1:]:
            cause = "this uses the very file that it is checked against"
            raise CircuitError(cause, Place(str(path)), "Write out its gates.")
        return thing

    def _spec_for(self, circuit: Circuit, match: Match) -> Spec:
        if isinstance(self.key, Path):
            context = Context(self.key, output_names=self.outputs, is_key=True)
            if match == "name":
                context = replace(context, inputs=circuit.inputs, outputs=circuit.outputs)
            table = read_file(self.key, context)
            assert isinstance(table, Table)
            return _as_spec(table, self.reading)
        spec = self.key or circuit.spec
        if spec is None:
            raise verification.nothing_to_check(circuit)
        return spec


def _as_spec(key: Thing, reading: Reading) -> Spec:
    if isinstance(key, Spec):
        return key
    if isinstance(key, Table):
        return Spec.of_table(key)
    circuit = circuit_of(key, reading)
    spec = circuit.spec or Spec(circuit.inputs, circuit.outputs, source=circuit.source)
    return spec if spec.has_checks else replace(spec, reference=Reference(circuit))


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines())


def _has_unnamed_ports(thing: Thing) -> bool:
    return isinstance(thing, Network) and not thing.named_ports


def _reading_notes(thing: Thing, reading: Reading) -> tuple[str, ...]:
    return (reading.remark(thing),) if isinstance(thing, Network) else ()
