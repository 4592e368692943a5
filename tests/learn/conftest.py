import pytest


@pytest.fixture(scope="session")
def layered():
    """Makes the data of a circuit with trained hidden layers of some widths, then trained outputs."""

    def make(inputs, outputs, *widths, activation="sigmoid", **checks):
        gates, read = {}, list(inputs)
        for index, width in enumerate(widths):
            gates[f"h{index}"] = {"inputs": read, "width": width, "activation": activation, "train": True}
            read = [f"h{index}"]
        for name, width in outputs.items():
            gates[name] = {"inputs": read, "train": True, **({"width": width} if width > 1 else {})}
        return {"inputs": inputs, "outputs": outputs, "gates": gates, **checks}

    return make


@pytest.fixture
def xor(layered):
    return layered({"a": 1, "b": 1}, {"y": 1}, 2, spec={"y": "a ^ b"})


@pytest.fixture(scope="session")
def one_gate():
    """Makes the data of one gate that is taught a function."""

    def make(inputs, function):
        gate = {"inputs": list(inputs), "train": function}
        return {"inputs": inputs, "outputs": ["y"], "gates": {"y": gate}}

    return make


@pytest.fixture
def mixed():
    """Learners before, between and after fixed gates, with tanh, repeated inputs and skipped levels."""
    return {
        "inputs": ["a", "b", "c"],
        "outputs": ["y", "z", "t", "same"],
        "gates": {
            "also_c": "c",
            "given": "a & ~c",
            "h": {"inputs": ["a", "b", "given"], "width": 3, "activation": "tanh", "train": True},
            "g": {"inputs": ["b", "c", "also_c"], "train": True},
            "fixed": {"inputs": ["h[0]", "g", "a", "g"], "weights": [700.5, -0.001, 350, -400], "bias": -300},
            "y": {"inputs": ["h", "fixed", "a", "b", "c"], "train": True},
            "t": {"inputs": ["h", "g", "y"], "activation": "tanh", "train": True},
            "z": "XOR(g, a)",
            "same": "b",
        },
        "spec": {"y": "a ^ b", "z": "a ^ (b & c)", "t": "a & ~b", "same": "b"},
        "assume": "a | b | c",
    }
