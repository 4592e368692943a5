"""Circuits whose gates are perceptrons: simulate, prove, train, compile, explain and draw them."""

import importlib
from typing import TYPE_CHECKING, Any

from circuitnn.hooks import Hooks

if TYPE_CHECKING:
    from circuitnn.api.compiling import compile as compile
    from circuitnn.api.drawing import draw as draw
    from circuitnn.api.explaining import explain as explain
    from circuitnn.api.grading.gradebook import gradebook as gradebook
    from circuitnn.api.grading.roster import UsedFile as UsedFile
    from circuitnn.api.learning.estimator import CircuitClassifier as CircuitClassifier
    from circuitnn.api.learning.robustness import robust as robust
    from circuitnn.api.learning.scoring import score as score
    from circuitnn.api.learning.training import train as train
    from circuitnn.api.loading import from_dict as from_dict
    from circuitnn.api.loading import from_graph as from_graph
    from circuitnn.api.loading import load as load
    from circuitnn.api.loading import loads as loads
    from circuitnn.api.saving import save as save
    from circuitnn.api.summarizing import info as info
    from circuitnn.api.synthesizing import synthesize as synthesize
    from circuitnn.api.verifying import verify as verify
    from circuitnn.api.verifying_files import FileResult as FileResult
    from circuitnn.api.verifying_files import verify_files as verify_files
    from circuitnn.explainer.explanation import Explanation as Explanation
    from circuitnn.explainer.explanation import NeuronReport as NeuronReport
    from circuitnn.learn.data.scoring import Score as Score
    from circuitnn.learn.fitting.results import FitResult as FitResult
    from circuitnn.learn.history import Frame as Frame
    from circuitnn.learn.results import TrainingResult as TrainingResult
    from circuitnn.model.activations import Activation as Activation
    from circuitnn.model.circuit import Circuit as Circuit
    from circuitnn.model.circuit import Reference as Reference
    from circuitnn.model.circuit import Spec as Spec
    from circuitnn.model.errors import CircuitError as CircuitError
    from circuitnn.model.errors import CircuitWarning as CircuitWarning
    from circuitnn.model.errors import Place as Place
    from circuitnn.model.errors import TrainingFailed as TrainingFailed
    from circuitnn.model.errors import Undecided as Undecided
    from circuitnn.model.evaluator import Step as Step
    from circuitnn.model.expression import Expression as Expression
    from circuitnn.model.network import Layer as Layer
    from circuitnn.model.network import Network as Network
    from circuitnn.model.perceptron import Gate as Gate
    from circuitnn.model.perceptron import Perceptron as Perceptron
    from circuitnn.model.ports import Port as Port
    from circuitnn.model.ports import Ports as Ports
    from circuitnn.model.table import Table as Table
    from circuitnn.prove.robustness.report import Robustness as Robustness
    from circuitnn.prove.robustness.report import RobustRow as RobustRow
    from circuitnn.prove.verdict import Verdict as Verdict
    from circuitnn.render.picture import Picture as Picture
    from circuitnn.simulate.simulator import Simulator as Simulator
    from circuitnn.synthesis.separability import Inseparable as Inseparable
    from circuitnn.synthesis.separability import Witness as Witness

__version__ = "0.2.0"

# Each name is imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "compile": "api.compiling",
    "draw": "api.drawing",
    "explain": "api.explaining",
    "from_dict": "api.loading",
    "from_graph": "api.loading",
    "load": "api.loading",
    "loads": "api.loading",
    "save": "api.saving",
    "info": "api.summarizing",
    "synthesize": "api.synthesizing",
    "train": "api.learning.training",
    "CircuitClassifier": "api.learning.estimator",
    "score": "api.learning.scoring",
    "Score": "learn.data.scoring",
    "robust": "api.learning.robustness",
    "Robustness": "prove.robustness.report",
    "RobustRow": "prove.robustness.report",
    "verify": "api.verifying",
    "verify_files": "api.verifying_files",
    "FileResult": "api.verifying_files",
    "gradebook": "api.grading.gradebook",
    "UsedFile": "api.grading.roster",
    "Explanation": "explainer.explanation",
    "NeuronReport": "explainer.explanation",
    "FitResult": "learn.fitting.results",
    "Frame": "learn.history",
    "TrainingResult": "learn.results",
    "Activation": "model.activations",
    "Circuit": "model.circuit",
    "Reference": "model.circuit",
    "Spec": "model.circuit",
    "CircuitError": "model.errors",
    "CircuitWarning": "model.errors",
    "Place": "model.errors",
    "TrainingFailed": "model.errors",
    "Undecided": "model.errors",
    "Step": "model.evaluator",
    "Expression": "model.expression",
    "Layer": "model.network",
    "Network": "model.network",
    "Gate": "model.perceptron",
    "Perceptron": "model.perceptron",
    "Port": "model.ports",
    "Ports": "model.ports",
    "Table": "model.table",
    "Verdict": "prove.verdict",
    "Picture": "render.picture",
    "Simulator": "simulate.simulator",
    "Inseparable": "synthesis.separability",
    "Witness": "synthesis.separability",
}
# The estimator needs an extra, which `import *` and `help` must not.
__all__ = [name for name in _MODULES if name != "CircuitClassifier"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'circuitnn' has no attribute '{name}'")
    return getattr(importlib.import_module(f"circuitnn.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _mime_bundle(thing: Any) -> dict[str, str]:
    from circuitnn.render.notebook import mime_bundle

    return mime_bundle(thing)


def _truth_table(circuit: Any) -> Any:
    from circuitnn.prove.tabulation import truth_table

    return truth_table(circuit)


Hooks.mime_bundle, Hooks.truth_table = _mime_bundle, _truth_table
