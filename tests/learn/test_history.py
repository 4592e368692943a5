"""The frames of training: each is true to its epoch, and they crowd where the learning happens."""

import numpy as np
import pytest

import circuitnn
from circuitnn.learn.history import MOST_FRAMES, Snapshots


def test_a_frame_of_several_gates_is_what_stopping_at_its_epoch_gives(circuits):
    path = circuits / "trained" / "basic_gates.yaml"
    history = circuitnn.train(path).history
    assert [frame.epoch for frame in history[:6]] == [0, 1, 2, 3, 4, 5]
    for frame in (history[3], min(history, key=lambda frame: abs(frame.epoch - 32)), history[-8]):
        for task in circuitnn.train(path, epochs=frame.epoch).tasks:
            [(name, neuron)] = task.history[-1].neurons.items()
            assert frame.neurons[name] == neuron


def test_frames_crowd_where_xor_is_learned(circuits):
    history = circuitnn.train(circuits / "trained" / "xor.yaml").history
    assert len(history) <= MOST_FRAMES
    assert sum(frame.accuracy < 1 for frame in history) > len(history) / 3


@pytest.mark.parametrize(("weights", "most"), [(10, 400), (1 << 20, MOST_FRAMES)])
def test_snapshots_stay_few_however_long_training_takes(weights, most):
    snapshots, parameters = Snapshots(), np.zeros((1, weights))
    for epoch in range(100_000):
        snapshots.offer(epoch, parameters)
    assert most / 2 <= len(snapshots._by_epoch) < most
