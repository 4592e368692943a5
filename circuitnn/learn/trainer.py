"""Trains a circuit: first the gates that are taught a function, then those that learn from the spec."""

from dataclasses import replace

import numpy as np

from circuitnn.learn.one_cycle import one_cycle
from circuitnn.learn.restarts import learn
from circuitnn.learn.results import TaskResult, TrainingResult
from circuitnn.learn.tasks import Task, joint_tasks, taught_task, with_perceptrons
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.deadline import stage
from circuitnn.model.progress import Progress, silent


@stage("training")
def train_circuit(untrained: Untrained, progress: Progress = silent) -> TrainingResult:
    """The same input always gives the same weights. Failure to learn is a result, not an error."""
    circuit, learners, training = untrained
    results: list[TaskResult] = []

    def learned(circuit: Circuit, tasks: list[Task]) -> Circuit:
        for task in tasks:
            results.append(
                learn(task, training, np.random.default_rng([training.seed or 0, len(results)]), progress)
            )
        return with_perceptrons(circuit, dict(item for each in results for item in each.perceptrons.items()))

    gates = {gate.name: gate for gate in circuit.gates}
    taught = [
        taught_task(gates[name], definition.activation, target, circuit.place(name))
        for name, definition, target in learners
        if target is not None
    ]
    circuit = learned(circuit, taught)
    joint = [learner for learner in learners if learner.target is None]
    if joint and all(result.succeeded for result in results):
        subject = one_cycle(circuit, joint) if circuit.is_clocked else circuit
        circuit = learned(circuit, joint_tasks(subject, joint))
    return TrainingResult(replace(circuit, untrained=untrained), tuple(results))
