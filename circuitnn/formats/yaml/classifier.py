"""The `features` and `labels` of a classifier."""

import json
import math
import re
from typing import Any

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.tree import Tree
from circuitnn.language.printing import IDENTIFIER, QUOTED_NAME, backticked, unquote_name
from circuitnn.model.errors import counted, did_you_mean
from circuitnn.model.features import Feature, number_text
from circuitnn.model.ports import Ports, bit_names

_COLUMN = rf"(?P<column>{QUOTED_NAME}|[^\W\d][^`\"'<>=!&|+*/(),]*?)"
_VALUE = r"""(?P<value>[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|"([^"\\]|\\.)*"|'[^']*')"""
_COMPARISON = r"\s*(?P<comparison>[<>=!]=|[<>])\s*"
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_FORMS = "Write length > 2.45, colour == \"red\" or age is missing. Combine features under 'gates'."


def feature_text(feature: Feature) -> str:
    column = feature.column if re.fullmatch(IDENTIFIER, feature.column) else backticked(feature.column)
    if feature.comparison == "is missing":
        return f"{column} is missing"
    value = feature.value
    spelt = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else number_text(value)
    return f"{column} {feature.comparison} {spelt}"


def with_features(fields: Fields, tree: Tree, inputs: Ports | None) -> Ports:
    """Where no inputs are declared, they are the features."""
    features = {}
    for spelling, (line, value) in fields.entries(tree, "'features'", "long: length > 2.45").items():
        name = unquote_name(spelling)
        if inputs is not None and name not in inputs.position:
            hint = did_you_mean(name, inputs.names, "List it under 'inputs'.", cutoff=0.8)
            raise fields.error(line, f"the feature '{name}' is not an input bit", hint)
        features[name] = _feature(fields, fields.text(value, f"the feature '{name}'", line).strip(), line)
    if inputs is None:
        return Ports(features, features=features)
    return Ports(inputs.names, signed=inputs.signed, features=features)


def _feature(fields: Fields, text: str, line: int) -> Feature:
    if missing := re.fullmatch(rf"{_COLUMN}\s+is\s+missing", text, re.IGNORECASE):
        return Feature(unquote_name(missing["column"]), "is missing")
    forward = re.fullmatch(_COLUMN + _COMPARISON + _VALUE, text)
    found = forward or re.fullmatch(_VALUE + _COMPARISON + _COLUMN, text)
    value = _value(found["value"]) if found else None
    if not found or value is None:
        raise fields.error(line, f"'{text[:60]}' does not compare one column with one value", _FORMS)
    comparison: Any = (
        found["comparison"] if forward else _MIRRORED.get(found["comparison"], found["comparison"])
    )
    if isinstance(value, str) and comparison in _MIRRORED:
        raise fields.error(line, f"text has no order, so it cannot be compared by {comparison}", _FORMS)
    return Feature(unquote_name(found["column"]), comparison, value)


def _value(text: str) -> float | str | None:
    if text[0] == "'":
        return text[1:-1]
    if text[0] != '"':
        return float(text) if math.isfinite(float(text)) else None
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        return None


def with_labels(fields: Fields, tree: Tree, outputs: Ports | None) -> Ports:
    """Where no outputs are declared, they are the labelled ports."""
    labels, names = {}, []
    for spelling, (line, value) in fields.entries(tree, "'labels'", "{species: [cat, dog]}").items():
        name = unquote_name(spelling)
        texts = tuple(fields.text(item, "a label") for item in fields.items(value, f"the labels of '{name}'"))
        if not texts or len(set(texts)) < len(texts):
            cause = f"'{name}' has the same label twice" if texts else f"'{name}' has no labels"
            raise fields.error(line, cause, "List the label of each value once, from that of 0 up.")
        width = max(1, (len(texts) - 1).bit_length())
        if outputs is not None and name not in outputs.by_name:
            hint = did_you_mean(name, outputs.by_name, f"The outputs are {outputs}.")
            raise fields.error(line, f"there are labels for '{name}', which is not an output", hint)
        if outputs is not None and (port := outputs.by_name[name]) and (port.width < width or port.signed):
            cause = f"{counted(len(texts), 'label')} take {counted(width, 'bit')}, but the output is {port}"
            raise fields.error(line, cause, f"Declare it as {name}: {width}.")
        labels[name] = texts
        names += bit_names(name, width)
    if outputs is None:
        return Ports(names, labels)
    return Ports(outputs.names, labels, outputs.signed)
