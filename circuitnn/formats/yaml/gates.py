"""One entry of a circuit file's `gates`, and the `training` section."""

from functools import lru_cache
from typing import Any

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.tree import Pairs, Scalar, Tree
from circuitnn.language.design import Definition, Formula, TypedGate, WeightedGate
from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError
from circuitnn.model.numbers import parse_number
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.training import TrainedGate, Training

# The key that decides a gate's form, and the further keys that the form admits.
_FORMS = {"train": ("width", "activation"), "weights": ("bias", "threshold"), "type": ()}
GATE_KEYS = ("inputs", *_FORMS, *(key for further in _FORMS.values() for key in further))
TRAINING_CHOICES = {
    "optimizer": ("perceptron", "sgd", "adam"),
    "loss": ("cross-entropy", "mse"),
    "init": ("random", "zeros"),
}
_LEAST_COUNTS = {"batch_size": 1, "epochs": 1, "seed": 0, "restarts": 0}
TRAINING_KEYS = (*TRAINING_CHOICES, *_LEAST_COUNTS, "learning_rate", "target_loss")
_EXAMPLE = "{inputs: [a, b], weights: [1, 1], bias: -1.5}"


def read_definition(fields: Fields, name: str, line: int, tree: Tree) -> Definition:
    what = f"gate '{name}'"
    if not name.strip():
        raise fields.error(line, "a gate has no name", "Write name: AND(a, b).")
    if not isinstance(tree, Pairs):
        return Formula(name, line, fields.text(tree, what, line))
    keys = fields.keys(tree, what, GATE_KEYS, _EXAMPLE)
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
    inputs = tuple([fields.text(item, "an input") for item in fields.items(keys["inputs"], "'inputs'")])
    if form == "type":
        return TypedGate(name, line, inputs, fields.text(keys["type"], "'type'"))
    if form == "weights":
        offset_key = "bias" if "bias" in keys else "threshold"
        return WeightedGate(name, line, inputs, _perceptron(fields, what, line, keys, offset_key), offset_key)
    function = None if _flag(keys["train"]) else fields.text(keys["train"], "'train'")
    width = fields.integer(keys["width"], "'width'", 1) if "width" in keys else None
    activation = Activation.SIGMOID
    if "activation" in keys:
        activation = Activation(
            fields.choice(keys["activation"], "activation", (Activation.SIGMOID, Activation.TANH))
        )
    return TrainedGate(name, line, inputs, function, width, activation)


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


def _perceptron(fields: Fields, what: str, line: int, keys: dict[str, Tree], offset_key: str) -> Perceptron:
    if ("bias" in keys) == ("threshold" in keys):
        cause = "both 'bias' and 'threshold'" if "bias" in keys else "no 'bias' or 'threshold'"
        raise fields.error(line, f"{what} has {cause}", "Give one of the two: threshold t is bias -t.")
    trees = [*fields.items(keys["weights"], "'weights'"), keys[offset_key]]
    texts = tuple([fields.text(tree, "a number") for tree in trees])
    try:
        return _parsed_perceptron(texts, offset_key == "threshold")
    except CircuitError:
        # Parse each number again, so that the error has the line of the bad one.
        for tree in trees:
            fields.number(tree, "a number")
        raise


# Large netlists repeat a few distinct weight lists, so each is parsed once.
@lru_cache(maxsize=1024)
def _parsed_perceptron(texts: tuple[str, ...], is_threshold: bool) -> Perceptron:
    *weights, offset = map(parse_number, texts)
    return Perceptron.from_numbers(weights, -offset if is_threshold else offset)


def _flag(tree: Tree) -> bool | None:
    if not isinstance(tree, Scalar):
        return None
    if isinstance(tree.thing, bool):
        return tree.thing
    return {"true": True, "yes": True, "false": False, "no": False}.get(tree.text.lower())
