"""Explains a truth table: for each output, the one perceptron that computes it, or why there is none."""

from dataclasses import replace

from circuitnn.model.errors import Undecided
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.progress import Progress
from circuitnn.model.table import Table
from circuitnn.neural.explanation import Explanation, Unit, explain_netlist
from circuitnn.neural.functions import add_function
from circuitnn.neural.netlist import Netlist, perceptron_gate
from circuitnn.neural.simplification import signal_tables
from circuitnn.prove.tabulation import truth_table
from circuitnn.synthesis.covers import table_circuit
from circuitnn.synthesis.separability import Inseparable, separate

# A table whose missing rows are 0 is written out in full, up to this many inputs.
_MOST_LISTED_INPUTS = 20
# Up to this many, an output's products are merged; past it they stay as the table has them.
_MOST_MERGED_INPUTS = 8


def explain_table(table: Table, progress: Progress) -> Explanation:
    products, width = table_circuit(table), table.inputs.width
    if table.unlisted == "zero" and width > _MOST_LISTED_INPUTS:
        raise Undecided(
            f"this table leaves out its rows of 0, and {width} inputs are too many to list them",
            table.place(),
            f"That takes at most {_MOST_LISTED_INPUTS} inputs. Convert it to a circuit, and explain that.",
        )
    rows = truth_table(products) if table.unlisted == "zero" else table
    answers, netlist = separability(rows, progress), Netlist.from_circuit(products)
    # The outputs are made anew, so these gates give up their names.
    netlist.names[width:] = ["term"] * len(netlist.gates)
    tables, wanted, netlist.drivers = signal_tables(netlist), netlist.drivers, []
    units = []
    shared: dict[tuple[int, int], int] = {}
    for (name, answer), signal in zip(answers.items(), wanted, strict=True):
        if isinstance(answer, Inseparable):
            units.append(Unit(name, None, tables[signal] if tables else None))
            if tables and width <= _MOST_MERGED_INPUTS:
                signal = add_function(netlist, name, tables[signal], shared)
        elif name not in table.inputs.position:
            signal = netlist.add(name, perceptron_gate(answer, range(width)))
            units.append(Unit(name, signal))
        netlist.drivers.append(signal)
    return replace(explain_netlist(netlist, table.outputs, products.name, units), separability=answers)


def separability(rows: Table, progress: Progress) -> dict[str, Perceptron | Inseparable]:
    answers = {}
    for column, name in enumerate(rows.outputs.names):
        progress("Looking for weights", column / rows.outputs.width)
        answers[name] = separate(rows.input_bits, rows.output_bits[:, column])
    return answers
