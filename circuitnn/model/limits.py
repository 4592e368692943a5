"""The sizes past which input is refused, before anything is expanded."""

from circuitnn.model.errors import NOWHERE, CircuitError, Place, Undecided

YAML_NESTING = 32
ALIAS_VALUES = 5_000_000
EXPRESSION_NESTING = 200
FILE_NESTING = 100
NUMBER_DIGITS = 400
NUMBER_EXPONENT = 400
BUS_BITS = 65_536
GATES = 5_000_000
# How many ranges of inner loops are worked out, where they depend on an outer loop's variable.
LOOP_RANGES = 100_000
SWEEP_SETTINGS = 100_000
CONNECTIONS = 50_000_000
LOGIC_NODES = 30_000_000
DENSE_BYTES = 1 << 30


def check_gate_count(count: int, place: Place = NOWHERE) -> None:
    if count > GATES:
        raise CircuitError(
            f"this needs {count:,} gates or more, past the limit of {GATES:,}",
            place,
            "Split the circuit into smaller ones.",
        )


def check_loops(entries: int, ranges: int, place: Place) -> None:
    if entries > GATES:
        size = f"{entries:,}" if entries < 10**12 else "a trillion"
        cause = f"the loops make {size} entries or more, past the limit of {GATES:,}"
        raise CircuitError(cause, place, "Use shorter ranges.")
    if ranges > LOOP_RANGES:
        cause = f"this range is worked out anew past the limit of {LOOP_RANGES:,} times"
        raise CircuitError(cause, place, "Shorten the outer loops, or give this one a fixed range.")


def check_connection_count(count: int, place: Place = NOWHERE) -> None:
    if count > CONNECTIONS:
        raise CircuitError(
            f"this needs {count:,} connections or more, past the limit of {CONNECTIONS:,}",
            place,
            "Split the circuit into smaller ones.",
        )


def check_node_count(count: int) -> None:
    """For the AND, XOR and majority nodes that wide gates become. Each takes some 200 bytes."""
    if count > LOGIC_NODES:
        raise Undecided(
            f"as logic, the wide gates need {count:,} nodes or more, past the limit of {LOGIC_NODES:,}",
            hint="Use weights with fewer digits, or split the circuit into smaller ones.",
        )


def check_bus_width(width: int, place: Place = NOWHERE) -> None:
    if width > BUS_BITS:
        size = f"{width:,}" if width < 10**12 else "over a trillion"
        raise CircuitError(
            f"a value of {size} bits is past the limit of {BUS_BITS:,}", place, "Use narrower buses."
        )
