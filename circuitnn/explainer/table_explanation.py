"""Explains a truth table: for each output, the one perceptron that computes it, or why there is none."""

from dataclasses import replace
from functools import partial

from circuitnn.explainer.explanation import Explanation, Subject, explain_netlist
from circuitnn.explainer.simplification import signal_tables
from circuitnn.explainer.table_gates import add_function
from circuitnn.logic.inequality import on_inputs
from circuitnn.logic.literals import FALSE, literal_of, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import Undecided
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.progress import Progress
from circuitnn.model.table import Table
from circuitnn.prove.coverage import rows_left_out
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.tabulation import truth_table
from circuitnn.synthesis.covers import table_circuit
from circuitnn.synthesis.separability import separate

# A table whose missing rows are 0 is written out in full, up to this many inputs.
_MOST_LISTED_INPUTS = 20
# Up to this many, an output's products are merged; past it they stay as the table has them.
_MOST_MERGED_INPUTS = 8
# The time to show that rows with don't-cares cover every input.
_COVERAGE_SECONDS = 10


def explain_table(table: Table, progress: Progress) -> Explanation:
    products = table_circuit(table)
    if table.unlisted == "unknown":
        left_out = rows_left_out(Spec.of_table(table), table, partial(prove_zero, timeout=_COVERAGE_SECONDS))
        return replace(explain_rows(table, products, progress), left_out=left_out)
    if table.inputs.width > _MOST_LISTED_INPUTS:
        raise Undecided(
            f"this table leaves out its rows of 0, and {table.inputs.width} inputs are too many to list them",
            table.place(),
            f"That takes at most {_MOST_LISTED_INPUTS} inputs. Convert it to a circuit, and explain that.",
        )
    return explain_rows(truth_table(products), products, progress)


def explain_rows(rows: Table, products: Circuit, progress: Progress) -> Explanation:
    """`products` is a circuit that agrees with the rows. Outputs that are not one perceptron come from it."""
    given, width = Netlist.from_circuit(products), rows.inputs.width
    netlist, tables = given.blank(), signal_tables(given)
    answers, subjects, drivers = {}, [], {}
    shared: dict[tuple[int, int], int] = {}
    for column, (name, signal) in enumerate(zip(rows.outputs.names, given.drivers, strict=True)):
        progress("Looking for weights", column / rows.outputs.width)
        answers[name] = answer = separate(rows.input_bits, rows.output_bits[:, column])
        if name in rows.inputs.position:
            drivers[column] = signal
        elif isinstance(answer, Perceptron):
            drivers[column] = netlist.append(on_inputs(answer), name)
            subjects.append(Subject(name, drivers[column]))
        else:
            subjects.append(Subject(name, None, tables[signal] if tables else None))
            if tables and width <= _MOST_MERGED_INPUTS:
                drivers[column] = add_function(netlist, name, tables[signal], shared)
    copies = dict(enumerate([FALSE, *netlist.inputs]))
    for signal in given.cone(at for column, at in enumerate(given.drivers) if column not in drivers):
        copies[signal] = literal_of(netlist.append(given.gates[signal].renamed(copies), "term"))
    netlist.set_drivers(
        drivers[c] if c in drivers else node_of(copies[x]) for c, x in enumerate(given.drivers)
    )
    return replace(explain_netlist(netlist, rows.outputs, products.name, subjects), separability=answers)
