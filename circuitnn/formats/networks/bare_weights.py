"""Layers from a file's arrays. What the file leaves open is asked of the user, who answers with --weights."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from circuitnn.formats.networks import parameters
from circuitnn.formats.networks.arrays import Description, described_network, make_layer
from circuitnn.formats.networks.parameters import Module
from circuitnn.formats.networks.stage import USUAL_EPSILON, Stage
from circuitnn.formats.registry import Context
from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError, NeedsOption, Place, counted
from circuitnn.model.network import Layer, Network
from circuitnn.model.storage import Storage

_KERAS_EPSILON = float(np.float32(1e-3))

type _Plan = list[tuple[list[Module], Module, list[Module]]]


def array_network(
    arrays: Mapping[str, Any], description: Description, context: Context, bfloats: Container[str] = ()
) -> Network:
    """`bfloats` are the keys that were stored as bfloat16, which NumPy lacks."""
    bare = BareWeights(arrays, bfloats, context.source)
    if description.activations:
        return described_network(bare.layers(Storage(), is_hard=False), description, context)
    # Until the activations are given, the layers serve only for their sizes.
    layers = replace(bare, guesses=True).layers(Storage(), is_hard=False)
    return replace(described_network(layers, description, context), stored_layers=bare.layers)


@dataclass(frozen=True)
class BareWeights:
    arrays: Mapping[str, Any]
    bfloats: Container[str]
    source: str | None
    # Whether open questions get any answer that fits.
    guesses: bool = False
    _built: dict[tuple[Storage, bool], list[Layer]] = field(default_factory=dict, init=False)

    def layers(self, storage: Storage, is_hard: bool) -> list[Layer]:
        """`is_hard` says that the hidden activations are, so that real weights may be latent."""
        if (storage, is_hard) not in self._built:
            self._built[storage, is_hard] = self._layers(storage, is_hard)
        return self._built[storage, is_hard]

    def _layers(self, storage: Storage, is_hard: bool) -> list[Layer]:
        plan = self._plan(storage)
        is_in_out = self._is_in_out(plan, storage)
        matrices = [
            self.arrays[dense["kernel"]].T if "kernel" in dense else self._matrix(dense["weight"], is_in_out)
            for _, dense, _ in plan
        ]
        has_norms = any(before or after for before, _, after in plan)
        if is_hard and has_norms and not storage.values and not all(map(_is_quantised, matrices)):
            raise self._question(
                "these weights are real numbers, and a binarised network often uses only their signs",
                "Give --weights sign if this one does, or --weights stored if it uses them as they are.",
            )
        is_keras = is_in_out or any("kernel" in dense for _, dense, _ in plan)
        epsilon = storage.epsilon or (_KERAS_EPSILON if is_keras else USUAL_EPSILON)
        return [
            self._layer(matrix, function, *modules, epsilon)
            for matrix, function, modules in zip(matrices, storage.functions(len(plan)), plan, strict=True)
        ]

    def _matrix(self, key: str, is_in_out: bool) -> Any:
        return self.arrays[key].T if is_in_out else self.arrays[key]

    def _question(self, cause: str, hint: str) -> NeedsOption:
        return NeedsOption(cause, Place(self.source), hint)

    def _plan(self, storage: Storage) -> _Plan:
        if not parameters.is_positional(self.arrays):
            return parameters.by_name(self.arrays)
        plan: _Plan = []
        for matrix, *vectors in parameters.runs(self.arrays):
            missing = parameters.OPTIONAL_VECTORS[: 5 - len(vectors)] if self.guesses else storage.missing
            if not (modules := parameters.by_position([matrix, *vectors], missing)):
                example = ",".join(f"no-{role}" for role in parameters.OPTIONAL_VECTORS[: 5 - len(vectors)])
                raise self._question(
                    f"{counted(len(vectors), 'vector')} follow '{matrix}', "
                    "where a bias and a batch normalisation's scale, center, mean and variance would be 5",
                    f"Say which of the first three the model lacks, as in --weights {example}.",
                )
            plan.append(([], *modules))
        return plan

    def _is_in_out(self, plan: _Plan, storage: Storage) -> bool:
        """Whether the matrices that are not named as kernels are shaped like those."""
        if any("kernel" in dense for _, dense, _ in plan):
            return False
        is_unnamed = parameters.is_positional(self.arrays)
        is_square = all(len({*self.arrays[dense["weight"]].shape}) == 1 for _, dense, _ in plan)
        out_in, in_out = (self._shapes_fit(plan, axis) for axis in (0, 1))
        cause = "these matrices have no names, and their shapes fit either way round"
        if is_square and is_unnamed and not (storage.layout or self.guesses):
            hint = "Give --weights in-out for Keras's layout, or --weights out-in for PyTorch's."
            raise self._question(cause, hint)
        if is_square:
            return storage.layout == "in-out"
        # The ports are fixed on loading, so no later answer may change the shapes.
        hint = "Name them W0, W1, ... if they are shaped (out, in), or 0/kernel, 1/kernel, ... if (in, out)."
        if is_unnamed and in_out and out_in:
            raise CircuitError(cause, Place(self.source), hint)
        is_in_out = in_out and not out_in
        if storage.layout and is_in_out != (storage.layout == "in-out"):
            raise CircuitError(f"these matrices are not read as {storage.layout}", Place(self.source), hint)
        return is_in_out

    def _shapes_fit(self, plan: _Plan, out_axis: int) -> bool:
        shapes = [self.arrays[dense["weight"]].shape[:: 1 - 2 * out_axis] for _, dense, _ in plan]
        return all(first[0] == second[-1] for first, second in pairwise(shapes)) and all(
            self.arrays[module[role]].size == shape[0]
            for shape, (_, dense, after) in zip(shapes, plan, strict=True)
            for module in (dense, *after)
            for role in module.keys() & {"bias", "mean"}
        )

    def _layer(
        self,
        matrix: Any,
        function: Activation,
        before: Sequence[Module],
        dense: Module,
        after: Sequence[Module],
        epsilon: float,
    ) -> Layer:
        key = dense.get("kernel") or dense["weight"]
        layer = make_layer(matrix, self.arrays[dense["bias"]] if "bias" in dense else None, key)
        if not len(layer.bias) or (not layer.weights.shape[1] and (before or after)):
            raise CircuitError(f"'{key}' is empty", hint=parameters.EXPECTED)
        if function != Activation.LINEAR:
            layer = replace(layer, weights=sparse.csr_array(function(layer.weights.toarray())))
        if before or after:
            stage = Stage.of_input(layer.weights.shape[1], layer.bias.dtype)
            for norm in before:
                stage = self._normalised(stage, norm, epsilon)
            stage = stage.times(layer.weights.astype(np.float64)).shifted(layer.bias)
            for norm in after:
                stage = self._normalised(stage, norm, epsilon)
            layer, *others = stage.activated(Activation.UNSTATED).layers
            if others:
                raise CircuitError(f"the values around '{key}' may overflow", hint="Train it again.")
        half_type = "bfloat16" if key in self.bfloats else "float16" if matrix.dtype == np.float16 else None
        return replace(layer, half_type=half_type)

    def _normalised(self, stage: Stage, norm: Module, epsilon: float) -> Stage:
        vectors = []
        for role in "scale", "center", "mean", "variance":
            vector = self.arrays[norm[role]] if role in norm else np.full(stage.width, float(role == "scale"))
            is_real = vector.dtype.kind in "iuf" and np.isfinite(vector).all()
            if vector.shape != (stage.width,) or not is_real or (role == "variance" and (vector < 0).any()):
                cause = f"'{norm[role]}' is not the {role} of {counted(stage.width, 'neuron')}"
                raise CircuitError(cause, hint="Export the model as ONNX, which keeps its structure.")
            vectors.append(vector.astype(np.float64))
        scale, center, mean, variance = vectors
        return stage.normalised(scale, center, mean, variance + epsilon)


def _is_quantised(matrix: Any) -> bool:
    return len(np.unique(abs(sparse.csr_array(matrix.astype(np.float64)).data))) <= 1
