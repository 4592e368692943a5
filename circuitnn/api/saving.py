"""Anything that can be loaded, written to a file of any format that can hold it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from circuitnn.api.loading import PathLike, as_path
from circuitnn.api.reading import Thing, circuit_of, collector_paused, files_of
from circuitnn.formats.access import protect, same_file, writing_job
from circuitnn.formats.files import atomic_file
from circuitnn.formats.registry import PLA, YAML, Context, Format, format_of, is_yaml
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place, errors_at, listing
from circuitnn.model.network import Network
from circuitnn.model.storage import Storage
from circuitnn.model.table import Table

_MOST_TABULATED_INPUTS = 16


def save(thing: Thing, path: PathLike, *, gate_level: bool = False) -> None:
    """Write atomically, in the format of the extension.

    A circuit saved as a table gives its truth table, and saved as a network is compiled first.
    It never replaces a file that the thing was loaded from, or a read-only one.
    In Verilog a wide gate is a sum and a comparison, unless `gate_level` is set.
    """
    if not isinstance(thing, Thing):
        raise CircuitError(f"cannot save a {type(thing).__name__}", hint="Write save(circuit, path).")
    target = as_path(path)
    format = format_of(target)
    with errors_at(Place(str(target))), writing(thing, target), collector_paused():
        content = _held_by(format, thing)
        with atomic_file(target) as stream:
            format.module.write(content, stream, Context(target, gate_level=gate_level))


def classifier_notes(circuit: Circuit, path: Path) -> Iterator[str]:
    """What a user must know who has written a circuit with features or labels to this file."""
    format = format_of(path)
    if format is YAML:
        return
    if circuit.inputs.features:
        yield f"{path} takes the features' bits as its inputs. Only .yaml keeps their definitions."
    if format.holds != "table":
        for port, labels in circuit.outputs.labels.items():
            numbering = listing(f"{number} = {label}" for number, label in enumerate(labels))
            yield f"{path} gives {port} as a number: {numbering}"


@contextmanager
def writing(source: object, *outputs: PathLike | None, may_rewrite: bool = False) -> Iterator[None]:
    """A job that makes `outputs` from a path or a loaded thing, and spares all that this depends on.

    With `may_rewrite`, a YAML output may replace the source's own file.
    """
    paths = [as_path(output) for output in outputs if output is not None]
    own = source if isinstance(source, str | os.PathLike) else getattr(source, "source", None)
    in_place = (path for path in paths if may_rewrite and own and is_yaml(path) and same_file(path, own))
    with writing_job(paths, next(in_place, None)):
        protect(files_of(source))
        yield


def _held_by(format: Format, thing: Thing) -> Thing:
    if isinstance(thing, Circuit) and not format.holds_state:
        thing.require_combinational("this format", "Write .yaml, .v, .blif, .bench or .aig instead.")
    if isinstance(thing, Table) and format.holds != "table" and format is not YAML:
        from circuitnn.prove.coverage import missing_rows

        thing.check_has_outputs()
        gap = missing_rows(thing)
        if gap and format is PLA:
            return thing
        if gap:
            raise CircuitError(
                f"{gap}, and this format would have to make up their outputs",
                thing.place(),
                "Write .csv, .pla or .yaml, or let 'circuitnn synth' choose them."
                " If they are don't-cares, end the table with a row that is x in every column.",
            )
    if format.holds == "table" and not isinstance(thing, Table):
        from circuitnn.prove.tabulation import truth_table

        return truth_table(circuit_of(thing))
    if (
        isinstance(thing, Network)
        and thing.stored_layers
        and thing.layers[0].activation == Activation.UNSTATED
    ):
        # The new file would hide what this one leaves open, so that must be settled first.
        thing.stored_layers(Storage(), format.holds == "network")
    if format.holds == "network" and not isinstance(thing, Network):
        from circuitnn.compiler.pipeline import compile_circuit

        return compile_circuit(circuit_of(thing))
    if format.holds == "circuit" and not (format is YAML and isinstance(thing, Spec)):
        circuit = circuit_of(thing)
        if format is YAML and isinstance(thing, Table) and thing.unlisted == "unknown" and circuit.dont_care:
            # Keep the table as the check: only it can tell a missing row from a don't-care.
            return replace(circuit, spec=Spec.of_table(thing))
        return _with_dont_cares_as_table(circuit) if format is YAML else circuit
    return thing


def _with_dont_cares_as_table(circuit: Circuit) -> Circuit:
    """YAML holds don't-cares only as cells of a truth table."""
    if circuit.spec or not circuit.dont_care or circuit.inputs.width > _MOST_TABULATED_INPUTS:
        return circuit
    from circuitnn.prove.tabulation import truth_table

    return replace(circuit, spec=Spec(circuit.inputs, circuit.outputs, truth_table(circuit)))
