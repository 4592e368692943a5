"""Which module reads or writes each file extension.

A format module has `read(data: bytes, context: Context)`, `write(thing, stream: BinaryIO,
context: Context)`, or both. One whose files have parameters also has `parameter_names(data, context)`.
Modules are imported on first use.
"""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple

from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Match, Ports


@dataclass(frozen=True)
class Context:
    """The file being read or written, and what the caller knows that it may not say."""

    path: Path | None = None
    # Verilog: the top module.
    top: str | None = None
    # Tables: the ports of the circuit that the table is for, or just the names of its output columns.
    inputs: Ports | None = None
    outputs: Ports | None = None
    output_names: tuple[str, ...] = ()
    # Tables: how columns pair with those ports.
    match: Match = "name"
    # Whether it is another's key. The circuit must then have every output that a table marks, and an x at a
    # Verilog output is a don't-care.
    is_key: bool = False
    # Tables: whether each row is the next cycle, so that like inputs may give other outputs.
    is_sequence: bool = False
    # Verilog that is written: whether wide gates are spelt in bit operators too, as ABC needs.
    gate_level: bool = False
    # Values for parameters. A file takes those that it has.
    parameters: Mapping[str, int] = field(default_factory=dict)

    @property
    def source(self) -> str | None:
        return None if self.path is None else str(self.path)

    @property
    def suffix(self) -> str:
        return "" if self.path is None else self.path.suffix.lower()

    @property
    def stem(self) -> str:
        return "" if self.path is None else self.path.stem


class Format(NamedTuple):
    module_name: str
    holds: Literal["circuit", "table", "network"]
    holds_state: bool = True

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"circuitnn.formats.{self.module_name}")


YAML = Format("yaml.circuit_file", "circuit")
PLA = Format("netlists.pla", "circuit", holds_state=False)
_TABLE = Format("tables.text_file", "table", holds_state=False)
FORMATS = {
    ".yaml": YAML,
    ".yml": YAML,
    ".bench": Format("netlists.bench", "circuit"),
    ".blif": Format("netlists.blif", "circuit"),
    ".aig": Format("netlists.aiger", "circuit"),
    ".aag": Format("netlists.aiger", "circuit"),
    ".pla": PLA,
    ".v": Format("verilog.verilog_file", "circuit"),
    ".sv": Format("verilog.verilog_file", "circuit"),
    ".th": Format("netlists.threabc", "circuit", holds_state=False),
    ".graphml": Format("graphs.graphml", "circuit"),
    ".csv": _TABLE,
    ".tsv": _TABLE,
    ".md": _TABLE,
    ".txt": _TABLE,
    ".cmp": _TABLE,
    ".xlsx": _TABLE,
    ".npz": Format("networks.npz", "network"),
    ".onnx": Format("networks.onnx.model_file", "network"),
    ".safetensors": Format("networks.safetensors_file", "network"),
}


def is_yaml(path: Path) -> bool:
    return FORMATS.get(path.suffix.lower()) is YAML


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        cause = f"'{path.suffix}' is not a known format" if path.suffix else "the name has no extension"
        raise CircuitError(cause, Place(str(path)), f"Formats follow the extension: {' '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]
