"""Running Yosys on a Verilog file, and turning what it complains of into errors with file and line."""

import importlib.util
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from circuitnn.formats.access import announce_read
from circuitnn.formats.netlists.text import sequential_error, text_lines
from circuitnn.formats.registry import Context
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, NeedsOption, Place, did_you_mean, import_extra, listing

_CHILD = Path(__file__).with_name("yosys_child.py")
# Yosys escapes each byte of a UTF-8 character alone, and may extend its sign.
_HIGH_BYTE = re.compile(rb"\\u(?:FFFFFF|00)([89A-F][0-9A-F])")


class Sources(NamedTuple):
    """Yosys reads a clean copy of the user's file, from that file's folder, where includes are found."""

    context: Context
    copy: str
    lines: list[str]

    @property
    def folder(self) -> Path:
        return self.context.path.parent if self.context.path else Path()

    def place(self, location: str) -> Place:
        """The place of `file:line`, with or without the columns that Yosys adds."""
        found = re.fullmatch(r"(.+?):([0-9]+)(?:[-.:][-.0-9]*)?(?:\|.*)?", location)
        if not found or "pyosys" in found[1]:
            return Place(self.context.source)
        file = self.context.source if found[1] == self.copy else str(self.folder / found[1])
        return Place(file, int(found[2]) or None)

    def first(self, locations: list[str]) -> Place:
        """The earliest of some locations, in the user's file if one is."""
        places = map(self.place, locations)
        return min(places, key=lambda place: (not place.line, place.file != self.context.source, place.line))

    def mention(self, name: str) -> Place:
        """The first line that has this word, for the errors to which Yosys gives no line."""
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        found = (number for number, line in enumerate(self.lines, 1) if word.search(line.partition("//")[0]))
        return Place(self.context.source, next(found, None))


def synthesize(data: bytes, context: Context) -> tuple[str, dict[str, Any], Sources]:
    """The top module's name, and its flat netlist of one-bit cells as Yosys writes it in JSON."""
    if importlib.util.find_spec("pyosys") is None:
        import_extra("pyosys", "verilog")
    lines = text_lines(data, context.source)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "design.sv" if context.suffix == ".sv" else "design.v")
        copy.write_text("\n".join([*lines, ""]), "utf-8", "replace")
        sources = Sources(context, str(copy), lines)
        netlist = Path(scratch, "netlist.json")
        # No argument can hold a NUL, and no module's name can either.
        top = (context.top or "").replace("\0", " ")
        command = [sys.executable, "-P", *map(str, [_CHILD, copy, netlist, top, limits.GATES])]
        child = subprocess.run(command, cwd=sources.folder, stdin=subprocess.DEVNULL, capture_output=True)
        log = (child.stdout + child.stderr).decode(errors="replace")
        if (included := netlist.with_name("inputs.json")).exists():
            for name in json.loads(included.read_bytes()):
                announce_read(sources.folder / name)
        if child.returncode or not netlist.exists():
            raise _failure(log, child.returncode, sources)
        result = json.loads(_HIGH_BYTE.sub(_as_byte, netlist.read_bytes()).decode(errors="replace"))
    if "flip_flops" in result:
        raise sequential_error("flip-flop", sources.first(result["flip_flops"]))
    if "gates" in result:
        limits.check_gate_count(result["gates"], sources.place(result["src"]))
    if isinstance(result["modules"], list):
        raise _top_error(result["modules"], context)
    if conflict := re.search(r"multiple conflicting drivers for \S*?\.\\(\S+)( \[\d+\])?:", log):
        cause = f"'{conflict[1]}{(conflict[2] or '').strip()}' is driven from more than one place"
        raise CircuitError(cause, sources.mention(conflict[1].rpartition(".")[2]), "Assign each bit once.")
    name, module = next(item for item in result["modules"].items() if "top" in item[1]["attributes"])
    return name, module, sources


def _as_byte(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)])


def _failure(log: str, status: int, sources: Sources) -> CircuitError:
    error = re.search(r"^(?:(.*): )?ERROR: ?(.*)", log, re.MULTILINE)
    if not error:
        last = log.strip().rpartition("\n")[2][:200]
        cause = f"Yosys stopped with status {status}: {last}"
        return CircuitError(cause, Place(sources.context.source), "Check that Yosys itself reads this file.")
    message = (
        error[2].replace(sources.copy, sources.context.source or "").replace("`\\", "`").replace("`", "'")
    )
    place = sources.place(error[1] or "")
    if place.line is None and (names := re.findall(r"'([^'\s]+)'", message)):
        place = sources.mention(names[0])
    hint = (
        "Yosys reads synthesizable Verilog, and some SystemVerilog in a .sv file. --top skips a test bench."
    )
    return CircuitError(message.rstrip("."), place, hint)


def _top_error(modules: list[str], context: Context) -> CircuitError:
    place = Place(context.source)
    if not modules:
        return CircuitError(
            "the file has no module that could be the top", place, "Check that it is complete."
        )
    if context.top:
        hint = did_you_mean(context.top, modules, f"The modules are {listing(modules)}.")
        return CircuitError(f"there is no module named '{context.top}'", place, hint)
    return NeedsOption(
        f"any of these modules could be the top: {listing(modules)}", place, "Choose with --top."
    )
