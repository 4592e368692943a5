"""The frames of training, as the page replays them."""

from typing import Any

from circuitnn.learn.history import Frame, side_by_side, spaced_by_change
from circuitnn.learn.results import TrainingResult
from circuitnn.model.circuit import Circuit
from circuitnn.render.page.models import signals_of


def replay_data(circuit: Circuit, training: TrainingResult) -> dict[str, Any] | None:
    """Only of the tasks that trained a gate of this circuit, which may be a part of the one trained.

    A frame's `numbers` are by signal. Among sigmoids, a gate that is not `smooth` stays a step.
    """
    signals = signals_of(circuit)
    gates = {gate.name for gate in circuit.gates}
    tasks = [task for task in training.tasks if not gates.isdisjoint(task.perceptrons)]
    if not tasks:
        return None
    history = spaced_by_change(side_by_side([task.history for task in tasks]))
    if not training.succeeded:
        # The circuit has the best weights, which need not be the last.
        history += side_by_side([[Frame(0, task.loss, task.accuracy, task.neurons)] for task in tasks])
        history[-1] = history[-1]._replace(epoch=history[-2].epoch)
    frames = [
        {
            "epoch": frame.epoch,
            "loss": frame.loss,
            "numbers": {
                signals[name]: [f"{round(number, 6):.4g}" for number in (*neuron.weights, neuron.bias)]
                for name, neuron in frame.neurons.items()
                if name in gates
            },
        }
        for frame in history
    ]
    smooth = sorted(signals[name] for name in training.smooth_gates & gates)
    return {"frames": frames, "smooth": smooth, "endsOnBest": not training.succeeded}
