"""The Spec: what a circuit must do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, Place
from circuitnn.model.expression import Expression
from circuitnn.model.ports import Match, Ports
from circuitnn.model.table import DONT_CARE, Table


class Reference(NamedTuple):
    """Another circuit to equal. A network stands here as the circuit with its exact function."""

    circuit: Circuit
    # "position" only for a network without port names.
    match: Match = "name"
    path: Path | None = None
    place: Place = NOWHERE


@dataclass(frozen=True, eq=False)
class Spec:
    """All checks that are present must hold, wherever `assume` is not 0."""

    inputs: Ports
    outputs: Ports
    table: Table | None = None
    # An output, or a slice of one such as `s[3:0]`: its expression over the inputs.
    expressions: Mapping[str, Expression] = field(default_factory=dict)
    reference: Reference | None = None
    assume: Expression | None = None
    name: str = ""
    description: str = ""
    source: str | None = None

    @classmethod
    def of_table(cls, table: Table) -> "Spec":
        table.check_has_outputs()
        return cls(table.inputs, table.outputs, table, source=table.source)

    @property
    def has_checks(self) -> bool:
        return self.table is not None or bool(self.expressions) or self.reference is not None

    @property
    def marks_dont_cares(self) -> bool:
        in_table = self.table is not None and bool((self.table.output_bits == DONT_CARE).any())
        return in_table or bool(self.reference and self.reference.circuit.dont_care)
