"""The verdict in words, once a search has ended without a counterexample."""

from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, listing
from circuitnn.prove.assertions import asserted_outputs, describe_held, describe_open
from circuitnn.prove.coverage import checked_outputs
from circuitnn.prove.pairing import Pairing
from circuitnn.prove.verdict import Verdict


class Conclusions(NamedTuple):
    circuit: Circuit
    spec: Spec
    pairing: Pairing

    def success(self, method: str, covered: str, table_gaps: Sequence[str]) -> Verdict:
        """Nothing was wrong on what is `covered`, such as "all 8 inputs"."""
        spec, outputs = self.spec, self.circuit.outputs
        whole, listed = checked_outputs(spec)
        given = set(self._names(whole | listed))
        checked = given.union(self._names(asserted_outputs(spec)))
        unchecked = [name for name in outputs.names if name not in checked]
        if not spec.gives_outputs:
            unread = f"; no assertion reads {listing(unchecked)}" if unchecked else ""
            return Verdict("proved", method, f"{describe_held(spec)} on {covered}{unread}")
        held = f", and {describe_held(spec)}" if spec.assertions else ""
        gaps = [*table_gaps, f"nothing checks {listing(unchecked)}"] if unchecked else table_gaps
        if gaps:
            return Verdict("passed", method, f"right on all that was given{held}, but {', and '.join(gaps)}")
        if asserted := [name for name in outputs.names if name not in given]:
            held += f"; only assertions check {listing(asserted)}"
        method = "exhaustive" if method == "table rows" else method
        return Verdict("proved", method, f"right on {covered}{held}")

    def undecided(self, open_positions: set[int], open_assertions: Sequence[int], method: str) -> Verdict:
        proved = self._names(checked_outputs(self.spec)[0] - open_positions)
        still_open = [listing(self._names(open_positions))] if open_positions else []
        still_open += [describe_open(self.spec, open_assertions)] if open_assertions else []
        message = f"out of time, with no counterexample found; still open: {', and '.join(still_open)}"
        if self.spec.gives_outputs:
            message += f"; proved: {listing(proved)}" if proved else "; no output was proved"
        return Verdict("undecided", method, message, proved_outputs=tuple(proved))

    def vacuous(self) -> CircuitError:
        spec = self.spec
        if spec.assume:
            cause = "nothing is checked: 'assume' is never true"
            cause += "" if spec.assertions else " where an output is given"
            return CircuitError(cause, spec.assume.place, "Loosen the assumption, or remove it.")
        place = self.circuit.place() if spec.table is None else spec.table.place()
        return CircuitError(
            "nothing is checked: no output is given for any input", place, "Fill in some rows."
        )

    def _names(self, positions: set[int]) -> list[str]:
        """The circuit's names for some of the spec's output bits."""
        return [self.circuit.outputs.names[self.pairing.outputs[each]] for each in sorted(positions)]
