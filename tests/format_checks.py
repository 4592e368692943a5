"""What the tests of the file formats share."""

import io
import itertools
import subprocess
from pathlib import Path

import pytest
from random_circuits import exact_outputs
from random_modules import icarus_lines

from circuitnn.formats.registry import Context, format_of
from circuitnn.model.errors import CircuitError


def read(name, content, **known):
    """What a file of this name and content holds."""
    data = content.encode() if isinstance(content, str) else content
    return format_of(Path(name)).module.read(data, Context(Path(name), **known))


def written(thing, name):
    stream = io.BytesIO()
    format_of(Path(name)).module.write(thing, stream, Context(Path(name)))
    return stream.getvalue()


def refusal(name, content, **known):
    """The line and the whole message of the error that reading gives."""
    with pytest.raises(CircuitError) as caught:
        read(name, content, **known)
    assert caught.value.hint
    return caught.value.place.line, str(caught.value)


def columns(circuit):
    """Each output over all inputs, with the first input most significant. `-` is a don't-care."""
    rows = []
    for bits in itertools.product((0, 1), repeat=circuit.inputs.width):
        values = exact_outputs(circuit, bits)
        open_bits = exact_outputs(circuit.dont_care, bits) if circuit.dont_care else [0] * len(values)
        rows.append(
            ["-" if is_open else str(value) for value, is_open in zip(values, open_bits, strict=True)]
        )
    return dict(zip(circuit.outputs.names, map("".join, zip(*rows, strict=True)), strict=True))


def run_abc(abc, script):
    report = subprocess.run([abc, "-q", script], capture_output=True, text=True, timeout=300)
    return report.stdout + report.stderr


def abc_says_equal(abc, first, second, command="cec"):
    """Whether ABC proves two files equal by position. The command for clocked circuits is dsec."""
    report = run_abc(abc, f"{command} -n {first} {second}")
    assert "Networks are" in report, report
    return "Networks are equivalent" in report


def icarus_cycles(text, instance, rows, width, folder, oracle):
    """The output bits in each cycle. The instance connects to `clk`, `in` and `out`."""
    (folder / "rows.txt").write_text("".join("".join(map(str, row[::-1])) + "\n" for row in rows))
    bench = f"""module bench; reg clk = 0; reg [{len(rows[0]) - 1}:0] in, rows [0:{len(rows) - 1}];
    wire [{width - 1}:0] out; {instance}
    initial begin $readmemb("rows.txt", rows); for (int i = 0; i < {len(rows)}; i++)
    begin #1 in = rows[i]; #1 $display("= %b", out); clk = 1; #1 clk = 0; end end endmodule"""
    lines = icarus_lines([text, bench], folder, oracle("iverilog"), oracle("vvp"))
    return [[int(digit) for digit in word[::-1]] for (word,) in lines]


def yosys(program, *commands):
    subprocess.run([program, "-q", "-p", "; ".join(commands)], capture_output=True, check=True)
