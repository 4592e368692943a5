"""What the tests of the file formats share."""

import io
import itertools
import subprocess
from pathlib import Path

import pytest
from random_circuits import exact_outputs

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


def abc_says_equal(abc, first, second):
    """Whether ABC proves two files equal by position."""
    report = subprocess.run(
        [abc, "-q", f"cec -n {first} {second}"], capture_output=True, text=True, timeout=300
    )
    assert "Networks are" in report.stdout, report.stdout + report.stderr
    return "Networks are equivalent" in report.stdout


def yosys(program, *commands):
    subprocess.run([program, "-q", "-p", "; ".join(commands)], capture_output=True, check=True)
