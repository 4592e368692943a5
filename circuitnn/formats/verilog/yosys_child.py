"""Yosys, run as a program of its own because an error in it ends the process.

Its arguments are the Verilog file, the JSON file to write, the top module or "", and the most gates.
Commands are lists of words, so no file or module name is ever parsed as a command.
"""

import json
import sys
from pathlib import Path
from typing import Any

# A multiplier or divider is flattened to at least this many gates for each pair of bits.
_GATES_A_PAIR = 4
_CLOCKED = ("$dff", "$adff", "$aldff", "$dffsr", "$ff")
_QUADRATIC = ("$mul", "$div", "$mod", "$divfloor", "$modfloor")


def synthesize(source: str, netlist: str, top: str, most_gates: int) -> dict[str, Any] | None:
    """Write the netlist, or say what stands in the way."""
    from pyosys import libyosys as yosys

    design = yosys.Design()

    def run(*commands: str | list[str]) -> None:
        for command in commands:
            words = command.split() if isinstance(command, str) else command
            yosys.Pass.call(design, yosys.StringVector(words))

    # Once the top is known, the other modules, a test bench perhaps, need not be synthesizable.
    options = ["-sv"] * source.endswith(".sv") + ["-defer"] * bool(top)
    run(["read_verilog", *options, "-noblackbox", "-nodisplay", source])
    modules = {name.partition("\\")[2]: module for name, module in _by_name(design.modules_).items()}
    candidates = [top] if top else _top_modules(modules)
    if len(candidates) != 1 or candidates[0] not in modules:
        return {"modules": sorted(modules if top else candidates)}
    run(["hierarchy", "-check", "-top", "\\" + candidates[0]], "proc -norom -noopt", "flatten", "tribuf")
    # The includes and memory images, which may be read as late as `hierarchy`.
    included = [name for name in yosys.Globals.yosys_input_files if name != source]
    Path(netlist).with_name("inputs.json").write_text(json.dumps(included), "utf-8")
    if obstacle := _obstacle(design.top_module(), most_gates):
        return obstacle
    # With a buffer for each plain assignment, `check` sees every signal that is driven twice.
    run("insbuf", "check", "opt_expr -keepdc", "opt_clean", "memory_collect", "memory_map", "wreduce -keepdc")
    run("opt_clean", "techmap", ["write_json", netlist])
    return None


def _obstacle(module: Any, most_gates: int) -> dict[str, Any] | None:
    """Flip-flops, and arithmetic that is too wide. Latches wait: an unread one may be a loop variable."""
    flip_flops = []
    for cell in module.cells_.values():
        kind = cell.type.str()
        if kind in _CLOCKED:
            flip_flops.append(cell.get_src_attribute())
        elif kind in _QUADRATIC:
            left, right = (_by_name(cell.parameters)[f"\\{side}_WIDTH"].as_int() for side in "AB")
            if _GATES_A_PAIR * left * right > most_gates:
                return {"gates": _GATES_A_PAIR * left * right, "src": cell.get_src_attribute()}
    return {"flip_flops": flip_flops} if flip_flops else None


def _by_name(table: Any) -> dict[str, Any]:
    return {key.str(): value for key, value in table.items()}


def _top_modules(modules: dict[str, Any]) -> list[str]:
    """Those marked as the top, or else those with ports that no other module with ports holds."""
    designs = {name: module for name, module in modules.items() if len(module.ports)}
    marked = [name for name, module in designs.items() if "\\top" in _by_name(module.attributes)]
    if marked or len(designs) < 2:
        return marked or list(designs or modules)
    held = {
        cell.type.str().removeprefix("\\") for module in designs.values() for cell in module.cells_.values()
    }
    return [name for name in designs if name not in held]


if __name__ == "__main__":
    if obstacle := synthesize(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])):
        Path(sys.argv[2]).write_text(json.dumps(obstacle), "utf-8")
