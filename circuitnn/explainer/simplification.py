"""Finds a netlist's constant and duplicate gates, and rewrites the rest without them."""

from typing import NamedTuple

from circuitnn.explainer.naming import with_small_weights
from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import ALWAYS, NEVER, wire
from circuitnn.logic.literals import FALSE, TRUE, literal_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.simulation import simulate
from circuitnn.logic.truth_tables import all_ones, input_tables

# Past this many inputs, or this many bits in the truth tables of all nodes, no tables are made.
_MOST_INPUTS = 20
_MOST_BITS = 1 << 31


class Simplified(NamedTuple):
    """`netlist` has the same signals as the one that it came from, each with the same function."""

    netlist: Netlist
    # The value of each constant signal, and the first signal that each duplicate equals.
    constants: dict[int, int]
    originals: dict[int, int]
    tables: list[int] | None


def signal_tables(netlist: Netlist) -> list[int] | None:
    """The truth table of every signal, unless that is too large."""
    width = netlist.input_count
    if width > _MOST_INPUTS:
        return None
    logic = Logic(width)
    literals = netlist.lower_into(logic)
    if len(logic.nodes) << width > _MOST_BITS:
        return None
    tables = simulate(logic, input_tables(width), 1 << width)
    return [tables[literal] for literal in literals]


def simplify(netlist: Netlist) -> Simplified:
    """Without truth tables, only gates of the same structure are known to be equal."""
    tables, width = signal_tables(netlist), netlist.input_count
    keys = netlist.lower_into(Logic(width)) if tables is None else tables
    values = {FALSE: 0, TRUE: 1} if tables is None else {0: 0, all_ones(width): 1}
    firsts = {key: signal for signal, key in enumerate(keys[1 : width + 1], 1)}
    simpler = netlist.blank()
    constants: dict[int, int] = {}
    originals: dict[int, int] = {}
    for signal, gate in netlist.gates.items():
        if keys[signal] in values:
            constants[signal] = values[keys[signal]]
            gate = ALWAYS if constants[signal] else NEVER
        elif firsts.setdefault(keys[signal], signal) != signal:
            originals[signal] = firsts[keys[signal]]
            gate = wire(literal_of(originals[signal]))
        elif not (constants.keys().isdisjoint(gate.inputs) and originals.keys().isdisjoint(gate.inputs)):
            copies = {x: constants.get(x, literal_of(originals.get(x, x))) for x in gate.inputs}
            are_distinct = len({*copies.values()} - {FALSE, TRUE}) == len(copies)
            gate = gate.through(copies) if are_distinct and gate.weights[0] == 1 else gate.renamed(copies)
        simpler.append(with_small_weights(gate), netlist.names[signal])
    simpler.set_drivers(originals.get(driver, driver) for driver in netlist.drivers)
    return Simplified(simpler, constants, originals, tables)
