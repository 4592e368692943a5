"""Several names on the left of one definition, as in Python's `s, c = ha(a, b)`."""

import re
from collections.abc import Mapping, Sequence

from circuitnn.language.design import Design, Formula
from circuitnn.language.entries import Entry
from circuitnn.language.expansion.spelling import spell
from circuitnn.language.printing import IDENTIFIER
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Ports

_SIGNAL = rf"{IDENTIFIER}(?:\[[^,]*\])?"
_SEVERAL = re.compile(rf"\(?({_SIGNAL}(?: *, *{_SIGNAL})+)\)?")


def check_one_name_each(design: Design, entries: Sequence[Entry], uses: Mapping[str, Ports]) -> None:
    """A netlist's gate may have a comma in its name, so only a definition that misleads is refused."""
    several = [each for each in entries if "," in each.target.name and isinstance(each.definition, Formula)]
    defined = {each.target.name for each in entries} if several else set()
    for definition, target, root in several:
        found = _SEVERAL.fullmatch(target.name)
        names = [name.strip() for name in found[1].split(",")] if found else []
        is_copy = root.is_copy(uses)
        if names and (is_copy or any(design.outputs.find(name) and name not in defined for name in names)):
            whole = "_".join(name.partition("[")[0] for name in names)
            ports = list(uses[root.text].by_name) if is_copy else []
            if len(ports) == len(names):
                parts = [f"{name}: {whole}.{port}" for name, port in zip(names, ports, strict=True)]
                hint = "Name the copy, and then its outputs, each on its own line: "
                hint += "; ".join([f"{whole}: {spell(root)}", *parts])
            else:
                part = f"{whole}.{ports[0]}" if ports else f"{whole}[0]"
                hint = (
                    f"Write {whole}: {spell(root)}, and then a line for each part, as in {names[0]}: {part}."
                )
            cause = f"'{target.name}' is several names, but a definition has one"
            raise CircuitError(cause, design.place(definition.line), hint)
