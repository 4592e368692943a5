"""Candidates that are fully connected layers of gates."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from circuitnn.learn.fitting.problem import (
    Candidate,
    Fit,
    LabelProblem,
    Rows,
    add_named,
    end_with_scores,
    weighted_gate,
)
from circuitnn.learn.fitting.quantised import LearnedLayer, QuantisedDescent
from circuitnn.learn.tasks import Trainable
from circuitnn.logic.netlist import Netlist
from circuitnn.model import limits
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports


def layered(*hidden: int, is_thorough: bool = False) -> Candidate:
    name = f"{' + '.join(map(str, hidden)) or 'no'} hidden gates"
    return Candidate(name, partial(_fit, hidden, is_thorough))


def _fit(hidden: Sequence[int], is_thorough: bool, problem: LabelProblem) -> Fit:
    by_argmax = problem.class_count > 2

    def with_targets(rows: Rows) -> Rows:
        return rows if by_argmax else Rows(rows.bits, rows.wanted[:, None])

    task = _trainable([problem.input_count, *hidden, problem.class_count if by_argmax else 1])
    descent = QuantisedDescent(
        task,
        with_targets(problem.rows),
        problem.training,
        problem.max_weight,
        by_argmax=by_argmax,
        is_thorough=is_thorough,
    )
    history = descent.run(problem.held_out and with_targets(problem.held_out), problem.progress)
    return Fit(_netlist(list(descent.layers()), problem), history)


def _trainable(widths: Sequence[int]) -> Trainable:
    limits.check_connection_count(sum(map(math.prod, pairwise(widths))))
    names = [tuple(f"{depth}.{at}" for at in range(width)) for depth, width in enumerate(widths)]
    gates: list[Gate] = []
    for sources, layer in pairwise(names):
        blank = Perceptron((0,) * len(sources), 0)
        gates += [Gate(name, sources, blank) for name in layer]
    circuit = Circuit(Ports(names[0]), Ports(names[-1]), tuple(gates), names[-1])
    return Trainable(circuit, {gate.name: Activation.SIGMOID for gate in gates}, circuit.gates, NOWHERE)


def _netlist(layers: list[LearnedLayer], problem: LabelProblem) -> Netlist:
    netlist = Netlist(problem.input_count)
    literals = list(netlist.inputs)
    *hidden, (_, weights, biases) = layers
    for depth, layer in enumerate(hidden, 1):
        stem = f"h{depth}_" if len(hidden) > 1 else "h"
        literals = [
            add_named(netlist, weighted_gate(layer.weights[at], literals, threshold), f"{stem}{at}")
            for at, threshold in enumerate(layer.thresholds)
        ]
    if len(weights) == 1:
        weights, biases = np.vstack([0 * weights, weights]), np.append(0, biases)
    return end_with_scores(netlist, literals, weights, biases, problem)
