"""Circuits whose gates are perceptrons: simulate, prove, train, compile, explain and draw them."""

import importlib
from typing import TYPE_CHECKING, Any

from circuitnn.model.display import Displayable

if TYPE_CHECKING:
    from circuitnn.api.compiling import compile as compile
    from circuitnn.api.drawing import draw as draw
    from circuitnn.api.explaining import explain as explain
    from circuitnn.api.loading import from_dict as from_dict
    from circuitnn.api.loading import load as load
    from circuitnn.api.loading import loads as loads
    from circuitnn.api.saving import save as save
    from circuitnn.api.summarizing import info as info
    from circuitnn.api.synthesizing import synthesize as synthesize
    from circuitnn.api.training import train as train
    from circuitnn.api.verifying import verify as verify
    from circuitnn.api.verifying_files import verify_files as verify_files
    from circuitnn.model.circuit import Circuit as Circuit
    from circuitnn.model.circuit import Spec as Spec
    from circuitnn.model.errors import CircuitError as CircuitError
    from circuitnn.model.errors import TrainingFailed as TrainingFailed
    from circuitnn.model.errors import Undecided as Undecided
    from circuitnn.model.network import Network as Network
    from circuitnn.model.perceptron import Gate as Gate
    from circuitnn.model.perceptron import Perceptron as Perceptron
    from circuitnn.model.table import Table as Table
    from circuitnn.prove.verdict import Verdict as Verdict
    from circuitnn.simulate.simulator import Simulator as Simulator

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "compile": "api.compiling",
    "draw": "api.drawing",
    "explain": "api.explaining",
    "from_dict": "api.loading",
    "load": "api.loading",
    "loads": "api.loading",
    "save": "api.saving",
    "info": "api.summarizing",
    "synthesize": "api.synthesizing",
    "train": "api.training",
    "verify": "api.verifying",
    "verify_files": "api.verifying_files",
    "Circuit": "model.circuit",
    "Gate": "model.perceptron",
    "CircuitError": "model.errors",
    "TrainingFailed": "model.errors",
    "Undecided": "model.errors",
    "Network": "model.network",
    "Perceptron": "model.perceptron",
    "Spec": "model.circuit",
    "Table": "model.table",
    "Verdict": "prove.verdict",
    "Simulator": "simulate.simulator",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'circuitnn' has no attribute '{name}'")
    return getattr(importlib.import_module(f"circuitnn.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]


def _mime_bundle(thing: Any) -> dict[str, str]:
    from circuitnn.render.notebook import mime_bundle

    return mime_bundle(thing)


Displayable.renderer = _mime_bundle
