"""The bundled shifter, decoder and encoder: proved at each size, and compared with Python."""

import random

import pytest

import circuitnn

EXAMPLES = {
    "barrel_shifter": ("k", lambda a, by: {"y": a >> by}),
    "decoder": ("n", lambda enable, sel: {"y": enable << sel}),
    "priority_encoder": (
        "k",
        lambda request: {"valid": request > 0, "index": max(0, request.bit_length() - 1)},
    ),
}


@pytest.mark.parametrize("size", [1, 2, 3, 4, *(pytest.param(k, marks=pytest.mark.slow) for k in (5, 6, 7))])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_proved_at_each_size(circuits, name, size):
    (parameter, function), rng = EXAMPLES[name], random.Random(size)
    circuit = circuitnn.load(circuits / f"{name}.yaml", parameters={parameter: size})
    assert circuitnn.verify(circuit).status == "proved"
    for _ in range(20):
        row = {port.name: rng.getrandbits(port.width) >> rng.randrange(port.width) for port in circuit.inputs}
        assert circuit(row) == function(**row)
