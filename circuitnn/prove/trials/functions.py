"""A circuit against a Python function, which can only be tried on one input after another."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from circuitnn.logic.table_arrays import row_numbers
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import OutOfTime, in_time
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.evaluator import output_bits
from circuitnn.model.numbers import format_value
from circuitnn.model.ports import Bits, Port, Ports, as_integer, describe_values
from circuitnn.model.progress import Progress
from circuitnn.prove.replay import wrong_outputs
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.simulator import Simulator

# Up to this many input bits every input is tried, in a few seconds. Past it, a sample is.
EXHAUSTIVE_BITS = 20
_SAMPLED_ROWS = 1 << 16
_ROWS_AT_ONCE = 1 << 12
_BITS_AT_ONCE = 1 << 22


def verify_against_function(circuit: Circuit, function: Callable[..., Any], progress: Progress) -> Verdict:
    circuit.require_combinational("a function of the inputs", "Check it with 'assert' and past(x).")
    is_exhaustive = circuit.inputs.width <= EXHAUSTIVE_BITS
    method, total = (
        ("exhaustive", 1 << circuit.inputs.width) if is_exhaustive else ("sampling", _SAMPLED_ROWS)
    )
    trial, gap = (
        _Trial(circuit, function),
        "" if is_exhaustive else "a function can only be tried, not proved",
    )
    try:
        for rows in _batches(circuit.inputs, total, is_exhaustive):
            if (failure := trial.run(rows, method)) is not None:
                return failure
            progress("Trying the function", trial.count / total)
    except OutOfTime:
        return Verdict("undecided", method, f"out of time, after {counted(trial.count, 'input')} were right")
    if not trial.given:
        raise CircuitError("nothing is checked: the function gave no value", hint="Return the outputs.")
    if unchecked := [port.name for port in circuit.outputs if port.name not in trial.given]:
        gap = f"the function gives no value for {listing(unchecked)}"
    tried = f"all {counted(total, 'input')}" if is_exhaustive else f"{total:,} sampled inputs"
    tried += ", don't-cares aside" * trial.has_dont_cares
    if gap:
        return Verdict("passed", method, f"equal to the function on {tried}, but {gap}")
    return Verdict("proved", method, f"equal to the function on {tried}")


class _Trial:
    def __init__(self, circuit: Circuit, function: Callable[..., Any]) -> None:
        self.count = 0
        self.has_dont_cares = False
        # The output ports for which the function gave a value at some input.
        self.given: set[str] = set()
        self._circuit, self._simulator = circuit, Simulator(circuit)
        self._call = _caller(function, [*circuit.inputs.by_name])

    def run(self, rows: Bits, method: str) -> Verdict | None:
        inputs, outputs = self._circuit.inputs, self._circuit.outputs
        pairs = zip(_values(inputs, rows), _values(outputs, self._simulator.run(rows)), strict=True)
        for row, (arguments, actual) in enumerate(in_time(pairs, 64)):
            wanted = self._wanted(arguments)
            if wanted == actual:
                self.given.update(outputs.by_name)
            elif (failure := self._compare(rows[row].tolist(), wanted, actual, method)) is not None:
                return failure
            self.count += 1
        return None

    def _wanted(self, arguments: Sequence[int]) -> tuple[int | None, ...]:
        """A value for each output port. None is a don't-care."""
        outputs, result = self._circuit.outputs, self._call(arguments)
        if result is None:
            result = [None] * len(outputs.by_name)
        elif isinstance(result, Mapping):
            for name in result.keys() - outputs.by_name.keys():
                raise self._bad_result(arguments, f"a value for '{name}', which is not an output")
            result = [result.get(name) for name in outputs.by_name]
        elif not isinstance(result, tuple | list):
            result = [result]
        if len(result) != len(outputs.by_name):
            sizes = f"{counted(len(result), 'value')} for {counted(len(outputs.by_name), 'output')}"
            raise self._bad_result(arguments, sizes)
        try:
            return tuple([None if value is None else as_integer(value) for value in result])
        except TypeError:
            raise self._bad_result(arguments, f"{listing(map(repr, result), 4)}, not whole numbers") from None

    def _compare(
        self, bits: list[int], wanted: Sequence[int | None], actual: Sequence[int], method: str
    ) -> Verdict | None:
        circuit = self._circuit
        given = [each for each in zip(circuit.outputs, wanted, actual, strict=True) if each[1] is not None]
        self.given.update(port.name for port, _, _ in given)
        self.has_dont_cares |= len(given) < len(wanted)
        wrong = [(port, value) for port, value, ours in given if value is not None and value != ours]
        if not wrong:
            return None
        replayed = output_bits(circuit, bits)
        expected = list(replayed)
        for port, value in wrong:
            if not port.bounds[0] <= value <= port.bounds[1]:
                return _out_of_range(circuit, bits, port, value, circuit.outputs.gather(replayed), method)
            for index, position in enumerate(port.positions):
                expected[position] = value >> index & 1
        return wrong_outputs(circuit, bits, replayed, expected, "the function", method)

    def _bad_result(self, arguments: Sequence[int], what: str) -> CircuitError:
        where = describe_values(dict(zip(self._circuit.inputs.by_name, arguments, strict=True)))
        hint = f"Return a number, a tuple or a dict for {self._circuit.outputs}, with None for a don't-care."
        return CircuitError(f"at {where} the function gives {what}", hint=hint)


def _caller(function: Callable[..., Any], names: Sequence[str]) -> Callable[[Sequence[int]], Any]:
    """Arguments go by name if the function has the ports' names, and otherwise in the ports' order."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        # Some built-ins, such as max, have none.
        return lambda values: function(*values)
    with suppress(TypeError):
        signature.bind(**dict.fromkeys(names))
        return lambda values: function(**dict(zip(names, values, strict=True)))
    with suppress(TypeError):
        taken = signature.bind(*names).arguments
        # In order, an argument that has one port's name must not get another port.
        if all(parameter == port or parameter not in names for parameter, port in taken.items()):
            return lambda values: function(*values)
    cause = f"the function takes {signature}, but the inputs are {listing(names)}"
    raise CircuitError(cause, hint="Give it a parameter for each input port, with that port's name.")


def _batches(inputs: Ports, total: int, is_exhaustive: bool) -> Iterator[Bits]:
    """A sample starts with all zeros and all ones. Its rows differ in density, so that long carries occur."""
    size, rng = max(2, min(_ROWS_AT_ONCE, _BITS_AT_ONCE // max(1, inputs.width))), np.random.default_rng(0)
    for start in range(0, total, size):
        stop = min(start + size, total)
        if is_exhaustive:
            yield inputs.counting_rows(start, stop)
            continue
        density = rng.choice([0.03, 0.5, 0.5, 0.97], (stop - start, 1))
        if not start:
            density[:2, 0] = 0, 1
        yield (rng.random((stop - start, inputs.width)) < density).astype(np.uint8)


def _values(ports: Ports, rows: Bits) -> list[tuple[int, ...]]:
    """Each row as a Python integer for each port."""
    columns = []
    for port in ports:
        patterns = row_numbers(rows[:, port.positions])
        columns.append(list(map(port.value, patterns)) if port.signed else patterns)
    return list(zip(*columns, strict=True)) if columns else [()] * len(rows)


def _out_of_range(
    circuit: Circuit, bits: Sequence[int], port: Port, value: int, actual: Mapping[str, int], method: str
) -> Verdict:
    """Nothing is truncated: a value that the port cannot hold is one that the circuit does not give."""
    inputs, name = circuit.inputs.gather(bits), port.name
    message = f"{name} is {format_value(actual[name])}, but the function says {format_value(value)}"
    message += f", at {describe_values(inputs)}; that does not fit in {port}"
    verdict = Verdict("failed", method, message, inputs, {name: value}, {name: actual[name]})
    return replace(verdict, place=circuit.place(circuit.drivers[port.positions[0]]))
