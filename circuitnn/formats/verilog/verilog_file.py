"""Verilog, read as a simulator runs it and written as plain assignments and registers."""

from dataclasses import replace
from typing import BinaryIO

from circuitnn.formats.netlists.escaping import unescaped
from circuitnn.formats.netlists.registers import default_start, with_default_start
from circuitnn.formats.netlists.text import write_lines
from circuitnn.formats.registry import Context
from circuitnn.formats.verilog.writer import module_lines
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import import_extra


def read(data: bytes, context: Context) -> Circuit:
    import_extra("pyslang", "verilog")
    from circuitnn.formats.verilog.source import VerilogSource, parameters_of
    from circuitnn.formats.verilog.top_module import TopModule

    source = VerilogSource(data, context)
    circuit = with_default_start(unescaped(TopModule(source, default_start(data)).circuit(), data), data)
    return replace(circuit, parameters=parameters_of(source.top))


def parameter_names(data: bytes, context: Context) -> list[str]:
    import_extra("pyslang", "verilog")
    from circuitnn.formats.verilog.source import VerilogSource, parameters_of

    source = VerilogSource(data, context)
    return list(parameters_of(source.top))


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    write_lines(stream, module_lines(circuit, context.stem, context.gate_level))
