"""The values that a caller gives to a file's parameters."""

import numbers
import os
from collections.abc import Collection, Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path

from circuitnn.formats.files import read_bytes
from circuitnn.formats.registry import Context, format_of
from circuitnn.formats.yaml.parameters import declared_names
from circuitnn.formats.yaml.python_data import tree_of
from circuitnn.language.design import Design
from circuitnn.model import limits
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, CircuitError, Place, did_you_mean, listing

# For each parameter, a value or several.
type Sweep = Mapping[str, int | Iterable[int]]


def whole_values(given: Mapping[str, int] | None) -> dict[str, int]:
    if not isinstance(given, Mapping | None):
        raise CircuitError("parameters must be a mapping", hint='Write parameters={"n": 8}.')
    for name, value in (given or {}).items():
        if not isinstance(value, numbers.Integral):
            raise CircuitError(f"parameter '{name}' must be a whole number, not {value!r:.40}")
    return {str(name): int(value) for name, value in (given or {}).items()}


def combinations(sweep: Sweep | None) -> list[dict[str, int]]:
    """Every choice of one value for each parameter. The last one changes fastest."""
    if not isinstance(sweep, Mapping):
        return [whole_values(sweep)]
    choices = [
        list(islice(values, limits.SWEEP_SETTINGS + 1)) if isinstance(values, Iterable) else [values]
        for values in sweep.values()
    ]
    if not all(choices):
        raise CircuitError("a parameter is given no value", hint="Give at least one.")
    check_sweep_size(prod(map(len, choices)))
    return [whole_values(dict(zip(sweep, values, strict=True))) for values in product(*choices)]


def check_sweep_size(count: int) -> None:
    if count > limits.SWEEP_SETTINGS:
        cause = f"the parameters have more settings than the limit of {limits.SWEEP_SETTINGS:,}"
        raise CircuitError(cause, hint="Use shorter ranges.")


def declared_parameters(source: object, top: str | None = None) -> list[str] | None:
    """The parameters that a path or Python data has, without building it. None if it cannot be read."""
    try:
        if isinstance(source, Mapping):
            return declared_names(tree_of(source))
        if not isinstance(source, str | os.PathLike):
            return []
        path = Path(source)
        names = getattr(format_of(path).module, "parameter_names", None)
        return names(read_bytes(path), Context(path, top)) if names else []
    except CircuitError:
        return None


def own_values(source: object, given: Mapping[str, int], top: str | None = None) -> dict[str, int]:
    """Those of the given values that are for this source's parameters."""
    return values_for(declared_parameters(source, top) if given else None, given)


def values_for(declared: Collection[str] | None, given: Mapping[str, int]) -> dict[str, int]:
    return {name: value for name, value in given.items() if name in (declared or ())}


def check_declared(
    given: Collection[str], in_files: Collection[list[str] | None], in_key: list[str] | None
) -> None:
    """Each name must be a parameter of a file or of the key. What cannot be read has an error of its own."""
    if in_key is not None and any(names is not None for names in in_files):
        known = dict.fromkeys(name for names in (*in_files, in_key) for name in names or ())
        check_parameters(given, known, "this circuit" if len(in_files) == 1 else "")


def parameters_of(content: object) -> Mapping[str, int]:
    return content.parameters if isinstance(content, Design | Circuit) else {}


def check_parameters(
    given: Collection[str], known: Collection[str], owner: str, place: Place = NOWHERE
) -> None:
    """A misspelt name must not leave the default in force."""
    for name in given:
        if name not in known:
            advice = (
                f"It has {listing(known)}."
                if known
                else f"Leave it out, or in YAML add parameters: {{{name}: 4}}."
            )
            raise CircuitError(
                f"{owner} has no parameter '{name}'" if owner else f"no file has a parameter '{name}'",
                place,
                did_you_mean(name, known, advice),
            )
