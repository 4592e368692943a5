import numpy as np
import pytest

import circuitnn
from circuitnn.api.loading import load_untrained
from circuitnn.learn.descent import Adam, Descent, RowByRow
from circuitnn.learn.examples import Examples
from circuitnn.learn.objective import Objective
from circuitnn.learn.settings import settings_for
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.learn.tasks import joint_tasks
from circuitnn.model.training import Training


def objective_of(data, loss, centred=False):
    circuit, learners, _ = load_untrained(data)
    [task] = joint_tasks(circuit, learners)
    examples = Examples(task, np.random.default_rng(0))
    return task, examples, Objective(SmoothCircuit(task, centred), examples, loss)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("loss", ["cross-entropy", "mse"])
@pytest.mark.parametrize("seed", range(3))
def test_gradient_matches_finite_differences(mixed, loss, centred, seed):
    del mixed["spec"]["t"]
    mixed["truth_table"] = "a b c | t\n0 0 1 | 1\n1 - 0 | 0\n"
    _, _, objective = objective_of(mixed, loss, centred)
    parameters = objective.smooth.random_parameters(2, np.random.default_rng(seed))
    gradients = objective.gradient(parameters)
    steps = 1e-6 * np.eye(parameters.shape[1])
    for point, gradient in zip(parameters, gradients, strict=True):
        slopes = (objective.metrics(point + steps).loss - objective.metrics(point - steps).loss) / 2e-6
        # A weight on a connection that does not exist stays zero, so it has no gradient.
        connected = gradient != 0
        assert connected.sum() >= 30
        np.testing.assert_allclose(gradient[connected], slopes[connected], rtol=1e-4, atol=1e-8)
        assert not point[~connected].any()


def test_batch_gradients_average_to_the_whole(mixed):
    _, _, objective = objective_of(mixed, "mse")
    parameters = objective.smooth.random_parameters(3, np.random.default_rng(0))
    by_row = [objective.gradient(parameters, np.array([row])) for row in range(objective.row_count)]
    np.testing.assert_allclose(np.mean(by_row, axis=0), objective.gradient(parameters), atol=1e-12)


@pytest.mark.parametrize("centred", [False, True])
def test_folded_neurons_compute_the_smooth_circuit(mixed, centred):
    task, examples, objective = objective_of(mixed, "mse", centred)
    parameters = objective.smooth.random_parameters(1, np.random.default_rng(1))
    neurons = objective.smooth.neurons(parameters[0])
    values, logits = dict(zip(task.features, examples.features.T, strict=True)), {}
    for gate in task.smooth_gates:
        weights, bias = neurons[gate.name]
        logits[gate.name] = np.dot(weights, [values[signal] for signal in gate.inputs]) + bias
        values[gate.name] = 1 / (1 + np.exp(-logits[gate.name]))
    expected = [logits[name] for name in task.circuit.drivers]
    np.testing.assert_allclose(objective.smooth.forward(parameters, objective.coded).logits[0], expected)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_sgd_takes_textbook_steps(layered, activation):
    data = layered({"a": 1, "b": 1}, {"y": 1}, 2, activation=activation, spec={"y": "a ^ b"})
    result = circuitnn.train(data, optimizer="sgd", loss="mse", learning_rate=0.7, epochs=20, restarts=0)
    is_tanh = activation == "tanh"

    def unfolded(frame):
        hidden = np.array([[*weights, bias] for weights, bias in map(frame.neurons.get, ["h0[0]", "h0[1]"])])
        weights, bias = frame.neurons["y"]
        if is_tanh:
            return hidden / 2, np.array([*np.divide(weights, 2), bias + sum(weights) / 2])
        return hidden, np.array([*weights, bias])

    x, wanted = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]]), np.array([0, 1, 1, 0])
    first, second = unfolded(result.history[0])
    for _ in range(20):
        h = np.tanh(x @ first.T) if is_tanh else 1 / (1 + np.exp(-x @ first.T))
        y = 1 / (1 + np.exp(-h @ second[:2] - second[2]))
        delta = 2 * (y - wanted) * y * (1 - y) / 4
        first = first - 0.7 * (np.outer(delta, second[:2]) * (1 - h * h if is_tanh else h * (1 - h))).T @ x
        second = second - 0.7 * np.c_[h, np.ones(4)].T @ delta
    for ours, theirs in zip(unfolded(result.history[-1]), (first, second), strict=True):
        np.testing.assert_allclose(ours, theirs)


def test_adam_starts_with_a_step_of_the_learning_rate(xor):
    task, _, objective = objective_of(xor, "cross-entropy", centred=True)
    start = objective.smooth.random_parameters(2, np.random.default_rng(0))
    adam = Adam(start, settings_for(task, Training(learning_rate=0.01), 4), np.random.default_rng(0))
    adam.run_epoch(objective)
    np.testing.assert_allclose(adam.parameters - start, -0.01 * np.sign(objective.gradient(start)), rtol=1e-3)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("loss", ["cross-entropy", "mse", "mistakes"])
def test_plain_python_steps_equal_numpy_steps(loss, activation):
    gates = {"y": {"inputs": ["a", "b", "c"], "activation": activation, "train": True}}
    data = {"inputs": ["a", "b", "c"], "outputs": ["y"], "gates": gates, "truth_table": [[1, 0, 1, 0]]}
    task, _, objective = objective_of(data, loss)
    settings = settings_for(task, Training(optimizer="sgd", learning_rate=0.3, batch_size=1), 1)
    start = np.array([[0.4, -0.2, 0.1, 0.3]])
    plain, vectorised = (kind(start, settings, np.random.default_rng(0)) for kind in (RowByRow, Descent))
    for _ in range(5):
        plain.run_epoch(objective)
        vectorised.run_epoch(objective)
    assert not np.allclose(plain.parameters, start)
    np.testing.assert_allclose(plain.parameters, vectorised.parameters)
