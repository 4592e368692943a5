"""The states that a small machine can reach, and the inputs that lead from one to another."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from circuitnn.explainer.formulas import format_table
from circuitnn.language.printing import quote_name
from circuitnn.logic.table_arrays import assignments, from_bits
from circuitnn.logic.truth_tables import all_ones
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.ports import Bits, Ports
from circuitnn.simulate.simulator import Simulator

# Past these a diagram cannot be read.
MOST_STATES, MOST_TRANSITIONS = 32, 96
_MOST_INPUTS = 12
_HINT = "Draw a run instead, with --random N or --vectors TABLE."

type _Row = tuple[int, ...]


class State(NamedTuple):
    """`values` are as `q=3`. So are the `outputs` that follow from the state alone, as in a Moore machine."""

    bits: _Row
    values: list[str]
    outputs: list[str]
    is_initial: bool


class Transition(NamedTuple):
    """From one state to another, by their indices. `outputs` shows those that depend on the inputs."""

    source: int
    target: int
    condition: str
    outputs: str


class StateGraph(NamedTuple):
    states: list[State]
    transitions: list[Transition]


def state_graph(circuit: Circuit) -> StateGraph:
    """Raises CircuitError for a circuit that has no state, or too many of them."""
    order, results = _reachable(circuit)
    width, starts = circuit.outputs.width, 1 << circuit.initial.count(None)
    varies = np.any([rows[:, :width] != rows[0, :width] for rows in results], axis=(0, 1))
    mealy = [port.name for port in circuit.outputs if varies[list(port.positions)].any()]
    moore = [port.name for port in circuit.outputs if port.name not in (*mealy, *circuit.state.by_name)]
    states, transitions = [], []
    for source, (bits, rows) in enumerate(zip(order, results, strict=True)):
        values = _values(circuit.state, bits, list(circuit.state.by_name))
        states.append(State(bits, values, _values(circuit.outputs, rows[0].tolist(), moore), source < starts))
        alike: defaultdict[_Row, list[int]] = defaultdict(list)
        for index, row in enumerate(rows.tolist()):
            alike[tuple(row)].append(index)
        for result, indices in alike.items():
            condition = _condition(circuit.inputs, indices)
            outputs = " ".join(_values(circuit.outputs, result, mealy))
            transitions.append(Transition(source, order[result[width:]], condition, outputs))
        if len(transitions) > MOST_TRANSITIONS:
            raise _too_large(circuit, f"{MOST_TRANSITIONS} transitions")
    return StateGraph(states, transitions)


def _reachable(circuit: Circuit) -> tuple[dict[_Row, int], list[Bits]]:
    """The states, numbered breadth first, and for each the core's outputs on every input."""
    if not circuit.is_clocked:
        raise CircuitError("this circuit has no state to draw", circuit.place(), "Leave out --states.")
    if circuit.inputs.width > _MOST_INPUTS:
        raise _too_large(circuit, f"{_MOST_INPUTS} input bits")
    if 1 << circuit.initial.count(None) > MOST_STATES:
        raise _too_large(circuit, f"{MOST_STATES} states")
    inputs, simulator = assignments(circuit.inputs.width), Simulator(circuit.core)
    queue = list(product(*((0, 1) if bit is None else (bit,) for bit in circuit.initial)))
    order, results = {state: index for index, state in enumerate(queue)}, []
    for state in queue:
        results.append(simulator.run(np.hstack([inputs, np.tile(state, (len(inputs), 1))])))
        for following in map(tuple, results[-1][:, circuit.outputs.width :].tolist()):
            if following not in order:
                order[following] = len(queue)
                queue.append(following)
        if len(queue) > MOST_STATES:
            raise _too_large(circuit, f"{MOST_STATES} states")
    return order, results


def _condition(inputs: Ports, rows: Sequence[int]) -> str:
    """When a transition is taken. Nothing stands for always."""
    table = from_bits(np.isin(np.arange(1 << inputs.width), rows))
    if table == all_ones(inputs.width):
        return ""
    if len(rows) == 1:
        return " ".join(_values(inputs, assignments(inputs.width)[rows[0]].tolist(), list(inputs.by_name)))
    formula = format_table(table, [*map(quote_name, inputs.names)])
    return formula or f"{len(rows):,} of {counted(1 << inputs.width, 'input')}"


def _values(ports: Ports, bits: Sequence[int], names: Sequence[str]) -> list[str]:
    values = ports.gather(bits)
    return [f"{name}={ports.format_value(name, values[name])}" for name in names]


def _too_large(circuit: Circuit, limit: str) -> CircuitError:
    return CircuitError(f"a state diagram holds at most {limit}", circuit.place(), _HINT)
