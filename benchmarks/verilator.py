"""The peer for clocked circuits: Verilator, on the gates of a .bench file."""

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measure import CACHE
from circuitnn.model.ports import Bits

_COMMAND = [
    *(
        "verilator",
        "--cc",
        "--exe",
        "--build",
        "-O3",
        "--x-assign",
        "fast",
        "--x-initial",
        "fast",
        "-Wno-fatal",
    ),
    *("-CFLAGS", "-march=native -fPIC -fno-semantic-interposition", "-LDFLAGS", "-shared"),
    *("-MAKEFLAGS", "OPT_FAST=-O2", "-o", "top.so", "top.v", "run.cpp"),
]

# The model lives for one call. Outputs are read before the clock rises.
_DRIVER = """
#include <cstring>
#include "Vtop.h"
extern "C" void run(const char *in, long in_bytes, char *out, long out_bytes, long cycles) {
  VerilatedContext context;
  context.threads(1);
  Vtop top(&context);
  for (long i = 0; i < cycles; i++) {
    memcpy(&top.x, in + i * in_bytes, sizeof top.x);
    top.clk = 0;
    top.eval();
    memcpy(out + i * out_bytes, &top.y, sizeof top.y);
    top.clk = 1;
    top.eval();
  }
}
"""
# A row of packed ports is padded to this, so that it is no shorter than Verilator's type for them.
ROW_STEP = 8


class Verilator:
    """It gets the layout that suits it best: each cycle's ports already packed into bits.

    A build takes up to a minute, so it is kept in the user's cache, with the time that it took.
    """

    def __init__(self, bench: Path) -> None:
        source = _verilog(bench.read_text())
        version = subprocess.run(["verilator", "--version"], capture_output=True, check=True).stdout
        key = hashlib.sha256(version + repr((_COMMAND, _DRIVER, source)).encode()).hexdigest()
        library, record = CACHE / f"{key}.so", CACHE / f"{key}.seconds"
        if not library.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                Path(folder, "top.v").write_text(source)
                Path(folder, "run.cpp").write_text(_DRIVER)
                start = _child_seconds()
                subprocess.run(_COMMAND, cwd=folder, capture_output=True, check=True)
                record.write_text(str(_child_seconds() - start))
                Path(folder, "obj_dir", "top.so").replace(library)
        self.build_seconds = float(record.read_text())
        self._run = ctypes.CDLL(str(library)).run
        self._run.argtypes = [ctypes.c_void_p, ctypes.c_long, ctypes.c_void_p, ctypes.c_long, ctypes.c_long]

    def run(self, rows: Bits, results: Bits) -> None:
        """Contiguous (cycles, bytes) on both sides, with the first port in the lowest bit."""
        self._run(rows.ctypes.data, rows.shape[1], results.ctypes.data, results.shape[1], len(rows))


def _child_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _verilog(bench: str) -> str:
    """Written here, so that the peer's results owe nothing to our reader."""
    inputs, outputs = (re.findall(rf"^{kind}\((\w+)\)", bench, re.MULTILINE) for kind in ("INPUT", "OUTPUT"))
    declarations = [f"wire n{name} = x[{index}];" for index, name in enumerate(inputs)]
    statements = [f"assign y[{index}] = n{name};" for index, name in enumerate(outputs)]
    for name, kind, operands in re.findall(r"^(\w+) *= *(\w+)\((.*)\)", bench, re.MULTILINE):
        reads = ", ".join(f"n{operand.strip()}" for operand in operands.split(","))
        if kind == "DFF":
            declarations.append(f"reg n{name} = 0;")
            statements.append(f"always @(posedge clk) n{name} <= {reads};")
        else:
            declarations.append(f"wire n{name};")
            statements.append(f"{kind.lower()} (n{name}, {reads});")
    header = f"module top(input clk, input [{len(inputs) - 1}:0] x, output [{len(outputs) - 1}:0] y);"
    return "\n".join([header, *declarations, *statements, "endmodule\n"])
