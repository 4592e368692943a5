"""Proofs that no weights at all can meet a task's targets."""

import numpy as np

from circuitnn.learn.examples import Examples
from circuitnn.learn.tasks import Task
from circuitnn.model.errors import CircuitError, TrainingFailed, listing
from circuitnn.model.table import DONT_CARE
from circuitnn.synthesis.witnesses import describe_inseparable, describe_rows


def find_infeasibility(task: Task, examples: Examples) -> CircuitError | None:
    """An explanation with the rows that show it, if the examples rule out every choice of weights."""
    for column, output in enumerate(task.circuit.drivers):
        for reason in (_contradiction, _indistinguishable_rows, _inseparability):
            if explanation := reason(task, examples, output, column):
                return explanation
    return None


def _contradiction(task: Task, examples: Examples, output: str, column: int) -> CircuitError | None:
    rows = examples.rows[examples.contradictions[:, column] == 1]
    if not len(rows):
        return None
    table = describe_rows(task.circuit.inputs.names, output, [(rows[0], "0"), (rows[0], "1")])
    cause = f"'{output}' is asked to be both 0 and 1 on one row:"
    return TrainingFailed(cause, task.place, "Make the checks agree.", table)


def _indistinguishable_rows(task: Task, examples: Examples, output: str, column: int) -> CircuitError | None:
    """Two rows with different targets, on which everything that the learners can see is the same."""
    smooth = {gate.name for gate in task.smooth_gates}
    read = {signal for gate in task.circuit.cone((output,)) if gate.name in smooth for signal in gate.inputs}
    seen = {name: index for index, name in enumerate(task.features) if name in read}
    targets = examples.targets[:, column]
    features = examples.features[:, list(seen.values())]
    first: dict[bytes, int] = {}
    for row in np.flatnonzero(targets != DONT_CARE).tolist():
        twin = first.setdefault(features[row].tobytes(), row)
        if targets[twin] != targets[row]:
            rows = [(examples.rows[each], str(targets[each])) for each in (twin, row)]
            return TrainingFailed(
                f"'{output}' must tell these rows apart, but it sees only {listing(seen) or 'constants'}, "
                "the same on both:",
                task.place,
                "Give a trained gate an input on which they differ.",
                describe_rows(task.circuit.inputs.names, output, rows),
            )
    return None


def _inseparability(task: Task, examples: Examples, output: str, column: int) -> CircuitError | None:
    gate = next(gate for gate in task.smooth_gates if gate.name == output)
    inputs = list(dict.fromkeys(gate.inputs))
    position = {name: index for index, name in enumerate(task.features)}
    if not position.keys() >= set(inputs):
        return None
    from circuitnn.synthesis.separability import Inseparable, separate

    answer = separate(examples.features[:, [position[name] for name in inputs]], examples.targets[:, column])
    if not isinstance(answer, Inseparable):
        return None
    headline, *details = describe_inseparable(answer, inputs, output)
    hint = f"Put a hidden layer before it, such as {{inputs: [...], width: {len(inputs)}, train: true}}."
    return TrainingFailed(f"one gate cannot learn '{output}': {headline}", task.place, hint, details)
