"""One entry of a circuit file's `gates`, and the `training` section."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.gate_types import check_type, firing_on_ties
from circuitnn.formats.yaml.textbook import is_gate, plain_keys, weights_of
from circuitnn.formats.yaml.tree import Items, Pairs, Scalar, Tree
from circuitnn.language.design import Definition, Repetition, TypedGate, WeightedGate
from circuitnn.language.parser import parse_expression
from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError, errors_at
from circuitnn.model.expression import Node
from circuitnn.model.numbers import parse_number
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.training import TrainedGate, Training

_OFFSET_KEYS = ("bias", "threshold", "at_least")
# The key that decides a gate's form, and the further keys that the form admits.
_FORMS = {"train": ("width", "activation"), "weights": (*_OFFSET_KEYS, "type", "activation"), "type": ()}
GATE_KEYS = ("inputs", *_FORMS, *_OFFSET_KEYS, "width", "activation", "expression", "description")
TRAINING_CHOICES = {
    "optimizer": ("perceptron", "sgd", "adam"),
    "loss": ("cross-entropy", "mse"),
    "init": ("random", "zeros"),
}
_LEAST_COUNTS = {"batch_size": 1, "epochs": 1, "seed": 0, "restarts": 0}
TRAINING_KEYS = (*TRAINING_CHOICES, *_LEAST_COUNTS, "learning_rate", "target_loss")
_EXAMPLE = "{inputs: [a, b], weights: [1, 1], bias: -1.5}"


def read_definition(fields: Fields, name: str, line: int, tree: Tree) -> Definition:
    if type(tree) is Scalar and not tree.style and tree.text and name.strip():
        return fields.bindings.formula(name, line, tree.text)
    what = f"gate '{name}'"
    if not name.strip():
        raise fields.error(line, "a gate has no name", "Write name: AND(a, b).")
    if not isinstance(tree, Pairs):
        hint = "Write a gate as XOR(a, b), or join bits with concat(a, b)."
        return fields.bindings.formula(name, line, fields.text(tree, what, line, hint))
    keys = plain_keys(fields, _gate_keys(fields, name, line, tree))
    if "expression" in keys:
        if len(keys) > 1:
            other = next(key for key in keys if key != "expression")
            raise fields.error(line, f"{what} has both 'expression' and '{other}'", "Remove one of the two.")
        return fields.bindings.formula(name, line, fields.text(keys["expression"], what, line))
    if "train" in keys and _flag(keys["train"]) is False:
        del keys["train"]
    form = next((key for key in _FORMS if key in keys), None)
    if form is None or "inputs" not in keys:
        missing = "'inputs'" if form else "'weights', 'type' or 'train'"
        raise fields.error(line, f"{what} has no {missing}", f"Write it as {_EXAMPLE}.")
    for key in keys:
        if key not in ("inputs", form, *_FORMS[form]):
            hint = "A gate has weights and a bias, or a type, or is trained. Remove one of the two keys."
            raise fields.error(line, f"{what} has both '{form}' and '{key}'", hint)
    items = fields.items(keys["inputs"], "'inputs'")
    inputs = tuple([fields.bindings.text(fields.text(item, "an input")) for item in items])
    if form == "type":
        return TypedGate(name, line, inputs, fields.text(keys["type"], "'type'"))
    if form == "weights":
        if isinstance(rows := keys["weights"], Items) and any(isinstance(row, Items) for row in rows.items):
            hint = "Give each row a gate of its own, as h[0] and h[1], with its own bias."
            raise fields.error(line, f"{what} is one perceptron, but its weights are a matrix", hint)
        return _weighted_gate(fields, name, line, inputs, keys)
    function = None if _flag(keys["train"]) else fields.bindings.text(fields.text(keys["train"], "'train'"))
    width = fields.integer(keys["width"], "'width'", 1) if "width" in keys else None
    activation = Activation.SIGMOID
    if "activation" in keys:
        activation = Activation(
            fields.choice(keys["activation"], "activation", (Activation.SIGMOID, Activation.TANH))
        )
    return TrainedGate(name, line, inputs, function, width, activation)


def _gate_keys(fields: Fields, name: str, line: int, tree: Pairs) -> dict[str, Tree]:
    if name.startswith("if ") and not is_gate(tree):
        hint = "Choose within a definition, as in y[i]: a[i - 1] if i > 0 else 0, or narrow the loop's range."
        raise fields.error(line, "there is no 'if' block", hint)
    return fields.keys(tree, f"gate '{name}'", GATE_KEYS, _EXAMPLE)


def repetition(fields: Fields, name: str, line: int, tree: Tree, passes: int) -> Repetition:
    """For a definition in a loop, before the loop is expanded."""

    def least(text: str) -> Node:
        template = fields.bindings.template(text)
        try:
            return template.least if template else parse_expression(text).root
        except CircuitError:
            # It may be an unusual name, such as `6GAT(3)`. If not, expanding it will say so.
            return Node("name", [])

    with errors_at(fields.place(line)):
        if not isinstance(tree, Pairs):
            return Repetition(least(fields.text(tree, "a gate", line)), line, passes)
        keys = _gate_keys(fields, name, line, tree)
        if "expression" in keys:
            return Repetition(least(fields.text(keys["expression"], "a gate", line)), line, passes)
        items = fields.items(keys["inputs"], "'inputs'") if "inputs" in keys and not weights_of(tree) else []
        kind = fields.text(keys["type"], "'type'") if "type" in keys and "weights" not in keys else ""
        return Repetition(
            Node("call", [least(fields.text(item, "an input")) for item in items], kind), line, passes
        )


def read_training(fields: Fields, tree: Tree) -> Training:
    options: dict[str, Any] = {}
    for key, value in fields.keys(tree, "'training'", TRAINING_KEYS, "{optimizer: sgd, seed: 1}").items():
        if key in TRAINING_CHOICES:
            options[key] = fields.choice(value, key, TRAINING_CHOICES[key])
        elif key in _LEAST_COUNTS:
            options[key] = fields.integer(value, f"'{key}'", _LEAST_COUNTS[key])
        else:
            number = fields.number(value, f"'{key}'")
            if not 0 <= number <= 10**6 or (key == "learning_rate" and not float(number)):
                raise fields.error(value.line, f"'{key}' is out of range", "Give a small positive number.")
            options[key] = float(number)
    return Training(**options, place=fields.place(tree.line))


def _weighted_gate(
    fields: Fields, name: str, line: int, inputs: tuple[str, ...], keys: dict[str, Tree]
) -> WeightedGate:
    offsets = [key for key in _OFFSET_KEYS if key in keys]
    if len(offsets) != 1:
        cause = f"both '{offsets[0]}' and '{offsets[1]}'" if offsets else "no 'bias' or 'threshold'"
        hint = "Give one: it fires when w·x + bias > 0, when w·x > threshold, or when w·x >= at_least."
        raise fields.error(line, f"gate '{name}' has {cause}", hint)
    [offset_key] = offsets
    trees = [*fields.items(keys["weights"], "'weights'"), keys[offset_key]]
    try:
        perceptron = _parsed_perceptron(tuple([fields.text(tree, "a number") for tree in trees]), offset_key)
    except CircuitError:
        # Some number is arithmetic, or is wrong and needs its own line in the error.
        perceptron = _offset_perceptron([fields.number(tree, "a number") for tree in trees], offset_key)
    if "activation" in keys and fields.text(keys["activation"], "'activation'").lower() != "step":
        hint = (
            "Write activation: step. 'circuitnn compile --activation' makes a smooth network of the circuit."
        )
        raise fields.error(keys["activation"].line, "a gate with weights outputs 0 or 1, by a step", hint)
    if "type" in keys:
        check_type(name, fields.text(keys["type"], "'type'"), perceptron, inputs, offset_key)
    return WeightedGate(name, line, inputs, perceptron, "bias" if offset_key == "bias" else "threshold")


# Large netlists repeat a few distinct weight lists, so each is parsed once.
@lru_cache(maxsize=1024)
def _parsed_perceptron(texts: tuple[str, ...], offset_key: str) -> Perceptron:
    return _offset_perceptron(list(map(parse_number, texts)), offset_key)


def _offset_perceptron(numbers: list[Fraction], offset_key: str) -> Perceptron:
    *weights, offset = numbers
    perceptron = Perceptron.from_numbers(weights, offset if offset_key == "bias" else -offset)
    return firing_on_ties(perceptron) if offset_key == "at_least" else perceptron


def _flag(tree: Tree) -> bool | None:
    if not isinstance(tree, Scalar):
        return None
    if isinstance(tree.thing, bool):
        return tree.thing
    return {"true": True, "yes": True, "false": False, "no": False}.get(tree.text.lower())
