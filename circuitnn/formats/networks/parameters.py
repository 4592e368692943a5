"""Sorts a file's arrays into dense layers and batch normalisations, by their names or else their order."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

from circuitnn.model.errors import CircuitError, listing

# The key of each of a module's arrays, by its role: weight, kernel, bias, scale, center, mean or variance.
type Module = dict[str, str]

EXPECTED = (
    "Store each layer as W0, b0, W1, b1, ..., as a PyTorch state, or as Keras's get_weights() lists them."
)
_EXPORT = "Number the modules, as torch.nn.Sequential does, or export the model as ONNX."
# PyTorch's and Keras's words. A kernel is shaped (in, out).
_ROLES = {
    **dict.fromkeys(("W", "w", "weight", "weights"), "weight"),
    **dict.fromkeys(("B", "b", "bias"), "bias"),
    **dict.fromkeys(("running_mean", "moving_mean"), "mean"),
    **dict.fromkeys(("running_var", "moving_variance"), "variance"),
    "kernel": "kernel",
    "gamma": "scale",
    "beta": "center",
    "num_batches_tracked": "count",
}
_WORDS = "|".join(word for word in _ROLES if len(word) > 1)
_PARAMETER = re.compile(rf"(?P<kind>[WwBb])_?(?P<number>\d*)|(?P<module>.*?)[._/]?(?P<word>{_WORDS})(:0)?")
_POSITION = re.compile(r"arr_\d+")
# What Keras lists after a kernel, if a dense layer and a batch normalisation have them all.
OPTIONAL_VECTORS, _STATISTICS = ("bias", "scale", "center"), ("mean", "variance")


def is_positional(keys: Collection[str]) -> bool:
    """Whether the arrays have the names that `numpy.savez(path, *arrays)` gives."""
    return bool(keys) and all(map(_POSITION.fullmatch, keys))


def runs(arrays: Mapping[str, Any]) -> list[list[str]]:
    """Positional keys: each matrix, with the vectors that follow it. Scalars are counts of batches."""
    found: list[list[str]] = []
    for key in sorted(arrays, key=_numbers):
        if arrays[key].ndim > 1:
            found.append([key])
        elif not found or len(found[-1]) + arrays[key].ndim > 6:
            raise CircuitError(
                f"'{key}' is not a bias or a batch normalisation after a matrix", hint=EXPECTED
            )
        elif arrays[key].ndim:
            found[-1].append(key)
    return found


def by_position(run: Sequence[str], missing: Collection[str]) -> tuple[Module, list[Module]] | None:
    """A dense layer and its batch normalisations. None if more must be said of which vectors are missing."""
    matrix, *vectors = run
    if len(vectors) < 2:
        return dict(zip(("weight", "bias"), run, strict=False)), []
    lacking = {2: OPTIONAL_VECTORS, 5: ()}.get(len(vectors), missing)
    roles = [role for role in OPTIONAL_VECTORS + _STATISTICS if role not in lacking]
    if len(roles) != len(vectors):
        return None
    norm = dict(zip(roles, vectors, strict=True))
    return {"weight": matrix} | ({"bias": norm.pop("bias")} if "bias" in norm else {}), [norm]


def by_name(arrays: Mapping[str, Any]) -> list[tuple[list[Module], Module, list[Module]]]:
    """Each dense layer in order, between the batch normalisations of its inputs and of its sums."""
    modules = _modules(arrays)
    norms = {name: module for name, module in modules.items() if module.keys() & _STATISTICS}
    dense = {name: module for name, module in modules.items() if name not in norms}
    for module in norms.values():
        for role, own in ("weight", "scale"), ("bias", "center"):
            if role in module:
                module[own] = module.pop(role)
        if not module.keys() >= {*_STATISTICS}:
            raise CircuitError(f"{listing(module.values())} lack a mean or a variance", hint=EXPECTED)
    for module in dense.values():
        if not module.keys() & {"weight", "kernel"}:
            raise CircuitError(f"there are no weights for {listing(module.values())}", hint=EXPECTED)
        if len(module.keys() - {"bias"}) > 1:
            raise CircuitError(f"{listing(module.values())} are not those of one dense layer", hint=EXPECTED)
    if not dense:
        raise CircuitError("this file holds no weights", hint=EXPECTED)
    order = _in_order({name: _shape(module, arrays) for name, module in dense.items()})
    layers = {name: (list[Module](), dense[name], list[Module]()) for name in order}
    for norm, (name, is_after) in _places(order, sorted(norms, key=_numbers)).items():
        before, _, after = layers[name]
        (after if is_after else before).append(norms[norm])
    return [*layers.values()]


def _modules(keys: Collection[str]) -> dict[str, Module]:
    modules: dict[str, Module] = {}
    for key in keys:
        if not (named := _PARAMETER.fullmatch(key)):
            raise CircuitError(f"'{key}' is not a weight or a bias of a dense layer", hint=EXPECTED)
        module = modules.setdefault(named["number"] or named["module"] or "", {})
        if module.setdefault(_ROLES[named["kind"] or named["word"]], key) != key:
            raise CircuitError(f"'{key}' is stored twice, under two names", hint=EXPECTED)
    return modules


def _shape(module: Module, arrays: Mapping[str, Any]) -> tuple[int, ...]:
    """As (out, in)."""
    key = module.get("kernel") or module["weight"]
    if arrays[key].ndim != 2:
        raise CircuitError(
            f"'{key}' is shaped {arrays[key].shape}, and a dense layer's weights are a matrix",
            hint="Only dense layers and batch normalisations with running statistics are read.",
        )
    return tuple(arrays[key].shape[:: -1 if "kernel" in module else 1])


def _numbers(name: str) -> list[tuple[int, str]]:
    """Sorts names by the numbers in them."""
    return [(len(run), run) for run in re.findall(r"\d+", name)]


def _differ_only_in_numbers(names: Collection[str]) -> bool:
    return len({re.sub(r"_?\d+", "", name) for name in names}) == 1


def _in_order(shapes: Mapping[str, tuple[int, ...]]) -> list[str]:
    """The layers by their numbers, if their names differ only in those. Otherwise by their shapes."""
    if _differ_only_in_numbers(shapes):
        return sorted(shapes, key=_numbers)
    by_width = {width: name for name, (_, width) in shapes.items()}
    order = [by_width[width] for width in by_width.keys() - {height for height, _ in shapes.values()}]
    if len(order) == 1:
        while (following := by_width.get(shapes[order[-1]][0], order[0])) not in order:
            order.append(following)
        if len(order) == len(shapes):
            return order
    raise CircuitError(f"cannot tell the order of the layers {listing(shapes)}", hint=_EXPORT)


def _places(dense: Sequence[str], norms: Sequence[str]) -> dict[str, tuple[str, bool]]:
    """For each batch normalisation: the dense layer that it is next to, and whether it comes after that."""
    places: dict[str, tuple[str, bool]] = {}
    if _differ_only_in_numbers([*dense, *norms]):
        # In a Sequential, a gap in the numbers is a module with no state, such as the activation.
        for first, second in pairwise(sorted([*dense, *norms], key=_numbers)):
            if first in dense and second in norms and _are_adjacent(first, second):
                places[second] = first, True
            elif first in norms and second in dense and first not in places:
                is_on_inputs = second == dense[0] or _are_adjacent(first, second)
                places |= {first: (second, False)} if is_on_inputs else {}
    elif _differ_only_in_numbers(norms):
        # As fc1, bn1, fc2, bn2, where the last layer may have none.
        numbered = {tuple(_numbers(name)): name for name in dense}
        is_aligned = _numbers(norms[0]) in [_numbers(name) for name in dense[:1]] or len(norms) == len(dense)
        for at, norm in enumerate(norms):
            name = dense[at] if len(norms) == len(dense) else numbered.get(tuple(_numbers(norm)))
            places |= {norm: (name, True)} if name and is_aligned else {}
    if lost := [norm for norm in norms if norm not in places]:
        raise CircuitError(f"cannot tell where the batch normalisation '{lost[0]}' stands", hint=_EXPORT)
    return places


def _are_adjacent(first: str, second: str) -> bool:
    (*block, (_, number)), (*other, (_, following)) = _numbers(f"0 {first}"), _numbers(f"0 {second}")
    return block == other and int(following) == int(number) + 1
