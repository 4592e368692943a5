"""Trains a circuit: first the gates that are taught a function, then those that learn from the spec."""

from dataclasses import replace

import numpy as np

from circuitnn.learn.attempts import learn
from circuitnn.learn.lessons import Lesson, joint_lessons, taught_lesson, with_perceptrons
from circuitnn.learn.results import LessonResult, TrainingResult
from circuitnn.model.circuit import Circuit, Untrained
from circuitnn.model.deadline import stage
from circuitnn.model.progress import Progress, silent


@stage("training")
def train_circuit(untrained: Untrained, progress: Progress = silent) -> TrainingResult:
    """The same input always gives the same weights. Failure to learn is a result, not an error."""
    circuit, learners, training = untrained
    results: list[LessonResult] = []

    def after(lessons: list[Lesson]) -> Circuit:
        for lesson in lessons:
            rng = np.random.default_rng([training.seed or 0, len(results)])
            results.append(learn(lesson, training, rng, progress))
        return with_perceptrons(
            circuit, {name: p for each in results for name, p in each.perceptrons.items()}
        )

    gates = {gate.name: gate for gate in circuit.gates}
    trained = after(
        [
            taught_lesson(gates[name], definition.activation, target, circuit.place(name))
            for name, definition, target in learners
            if target is not None
        ]
    )
    joint = [learner for learner in learners if learner.target is None]
    if joint and all(result.succeeded for result in results):
        trained = after(joint_lessons(trained, joint))
    return TrainingResult(replace(trained, untrained=untrained), tuple(results))
