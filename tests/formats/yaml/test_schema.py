"""The JSON Schema for editors says what the loader does."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import circuitnn
from circuitnn.formats.yaml.circuit_file import SECTIONS
from circuitnn.formats.yaml.gates import GATE_KEYS, TRAINING_CHOICES, TRAINING_KEYS

CIRCUITS = Path(__file__).parents[3] / "circuits"
SCHEMA = json.loads((CIRCUITS / "circuit.schema.json").read_text("utf-8"))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
BASE = {"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "a & b"}, "spec": {"y": "a & b"}}


def test_it_has_the_loaders_keys():
    VALIDATOR.check_schema(SCHEMA)
    training = SCHEMA["properties"]["training"]["properties"]
    assert set(SCHEMA["properties"]) == set(SECTIONS)
    assert set(SCHEMA["definitions"]["gate"]["properties"]) == {*GATE_KEYS, "name", "id", "output"}
    assert set(training) == set(TRAINING_KEYS)
    assert all(tuple(training[key]["enum"]) == choices for key, choices in TRAINING_CHOICES.items())


@pytest.mark.parametrize("path", sorted(CIRCUITS.rglob("*.yaml")), ids=lambda path: path.stem)
def test_the_examples_are_valid(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text("utf-8")))


def gate(**keys):
    return {"gates": {"y": {"inputs": ["a", "b"], **keys}}}


@pytest.mark.parametrize(
    ("change", "valid"),
    [
        (gate(weights=[1, "1e-2"], bias="1/3"), True),
        (gate(weights=[1, 1], threshold=1), True),
        (gate(type="nand"), True),
        (gate(train="AND", activation="tanh"), True),
        (gate(weights=[1, 1]), False),
        (gate(weights=[1, [1]], bias=0), False),
        (gate(weights=[1, 1], at_least=2, type="AND", activation="step"), True),
        (gate(weights=[1, 1], at_least=2, activation="tanh"), False),
        (gate(weights=[1, 1], at_least=2, bias=0), False),
        (gate(weights=[1, "n"], threshold="n / 2", type="perceptron") | {"parameters": {"n": 2}}, True),
        ({"gates": {"y": {"weights": {"a": 1, "b": 1}, "at_least": 2}}}, True),
        ({"gates": {"y": {"weights": [1, 1], "at_least": 2}}}, False),
        ({"gates": [{"id": "y", "type": "AND", "inputs": ["a", "b"]}, {"g": "a"}, "h = b"]}, True),
        ({"gates": [{"type": "AND", "inputs": ["a", "b"]}]}, False),
        ({"gates": {"y": "g[1]", "for i in range(2)": {"g[i]": "a & b"}}}, True),
        ({"gates": {"y": "a", "for i in range(2)": {"g[i]": {"inputs": ["a"], "bias": 1}}}}, False),
        ({"parameters": {"n": 1.5}}, False),
        ({"uses": [str(CIRCUITS / "half_adder.yaml")]}, True),
        ({"uses": {"add": {"file": str(CIRCUITS / "ripple.yaml"), "parameters": {"n": 2}}}}, True),
        ({"uses": {"add": {"parameters": {"n": 2}}}}, False),
        ({"truth_table": [{"a": 0, "b": 1, "y": 0}]}, True),
        (gate(weights=[1, 1], bias=0, threshold=0), False),
        (gate(type="AND", bias=1), False),
        (gate(train=True, activation="relu"), False),
        (gate(train=True, width=0), False),
        ({"inputs": [{"a": 1}, "b", {"c": 65536}]}, True),
        ({"inputs": {"a": 1, "b": 1, "c": 65537}}, False),
        ({"inputs": ["a", "b", "a"]}, False),
        ({"gates": ["a & b"]}, False),
        ({"gate": {}}, False),
        ({"truth_table": [[0, "x", 0], "1 1 | 1"]}, True),
        ({"truth_table": {"00": 0}}, False),
        ({"training": {"optimizer": "adam", "learning_rate": "1e-2", "restarts": 0}}, True),
        ({"training": {"learning_rate": 0}}, False),
        ({"training": {"epochs": 1.5}}, False),
    ],
)
@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_it_agrees_with_the_loader(change, valid):
    try:
        loads = circuitnn.from_dict(BASE | change) is not None
    except circuitnn.CircuitError:
        loads = False
    assert (VALIDATOR.is_valid(BASE | change), loads) == (valid, valid)
