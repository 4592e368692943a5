"""Names that a format cannot spell are percent-encoded, as in a URL: `carry in` becomes `carry%20in`.

A file that holds such names says so in a comment. Only then does a reader decode them, so a `%` in
another tool's file is left alone.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import unquote

from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Ports

NOTICE = "circuitnn: names are percent-encoded"
# Decodes to nothing. It gives a name a second spelling.
_NOTHING = "%_"

# Characters that no text format can hold in a name.
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]"


def _percent_encoded(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogatepass"))


def decoded(name: str) -> str:
    try:
        return unquote(name.removesuffix(_NOTHING), errors="surrogatepass")
    except UnicodeDecodeError:
        return name


def encoder(forbidden: str) -> Callable[[str], str]:
    pattern = re.compile(f"%|{_CONTROL}|{forbidden}")
    return lambda name: pattern.sub(lambda match: _percent_encoded(match[0]), name)


def needs_encoding(names: Iterable[str], forbidden: str) -> bool:
    return any(map(re.compile(f"{_CONTROL}|{forbidden}").search, names))


def signal_names(circuit: Circuit) -> list[str]:
    return [*circuit.core.inputs.names, *circuit.outputs.names, *[gate.name for gate in circuit.gates]]


def escaped(
    circuit: Circuit, forbidden: str, comment: str = "# ", *, distinct_ports: bool = False
) -> tuple[Circuit, list[str]]:
    """The circuit under names that a format can spell, and the comment lines that its file needs.

    With `distinct_ports`, an output that shares its name with an input is spelt differently.
    """
    clash = distinct_ports and not circuit.inputs.position.keys().isdisjoint(circuit.outputs.names)
    names = signal_names(circuit) + (signal_names(circuit.dont_care) if circuit.dont_care else [])
    if not clash and not needs_encoding(names, forbidden):
        return circuit, []
    circuit = _renamed(circuit, encoder(forbidden))
    if clash:
        inputs = circuit.inputs.position
        outputs = Ports(name + _NOTHING * (name in inputs) for name in circuit.outputs.names)
        circuit = replace(circuit, outputs=outputs.signed_like(circuit.outputs))
    return circuit, [comment + NOTICE]


def has_notice(data: bytes, notice: str) -> bool:
    # UTF-16 has a NUL beside each of these characters.
    return notice.encode() in (data.replace(b"\0", b"") if b"\0" in data[:4] else data)


def unescaped(circuit: Circuit, data: bytes) -> Circuit:
    """The circuit that was read from these bytes, under the names that its writer was given."""
    if not has_notice(data, NOTICE):
        return circuit
    restored = _renamed(circuit, decoded)
    signals = {*restored.core.inputs.names, *[gate.name for gate in restored.gates]}
    outputs = dict(zip(restored.outputs.names, restored.drivers, strict=True))
    # In a file that was edited since, two spellings may decode to one name.
    distinct = len(signals) + len(outputs) == len(signal_names(circuit))
    return restored if distinct and all(outputs[name] == name for name in signals & set(outputs)) else circuit


def _renamed(circuit: Circuit, rename: Callable[[str], str]) -> Circuit:
    return replace(
        circuit,
        inputs=Ports(map(rename, circuit.inputs.names), signed=map(rename, circuit.inputs.signed)),
        outputs=Ports(map(rename, circuit.outputs.names), signed=map(rename, circuit.outputs.signed)),
        gates=tuple(Gate(rename(name), tuple(map(rename, read)), rule) for name, read, rule in circuit.gates),
        drivers=tuple(map(rename, circuit.drivers)),
        state=Ports(map(rename, circuit.state.names)),
        next=tuple(map(rename, circuit.next)),
        dont_care=circuit.dont_care and _renamed(circuit.dont_care, rename),
        lines={rename(name): line for name, line in circuit.lines.items()},
    )


def model_name(circuit: Circuit, stem: str) -> str:
    """A plain word to call the circuit by, in a file of that stem."""
    return re.sub(r"\W", "_", circuit.name or stem, flags=re.ASCII) or "circuit"
