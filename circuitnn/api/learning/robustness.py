"""`robust`: whether a few flipped input bits can change a model's output on the rows of a data set."""

from collections.abc import Iterable
from functools import partial
from numbers import Integral

from circuitnn.api.learning.scoring import Data, Encoded, encode
from circuitnn.api.loading import Source, resolve
from circuitnn.api.reading import check_reading, circuit_of
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Undecided
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.prove.robustness.checking import RowChecker
from circuitnn.prove.robustness.report import Robustness
from circuitnn.prove.robustness.simulation import SimulatedCircuit, SimulatedFunction, SimulatedModel
from circuitnn.prove.verification import check_timeout

ROW_TIMEOUT = 30.0
# What one weight of a network costs in floats, in operations of the engine.
_WEIGHT_WORK = 200


def robust(
    model: Source,
    data: Data,
    flips: int = 1,
    *,
    label: str | None = None,
    timeout: float = ROW_TIMEOUT,
    input_levels: Iterable[float] | None = None,
    read: str | None = None,
    activations: Iterable[str] | None = None,
    weights: Iterable[str] | None = None,
    progress: Progress = silent,
) -> Robustness:
    """For each row of the data: does any change of up to `flips` input bits change the model's output?

    `label` names a column that is no input. `timeout` is in seconds for each row.
    """
    reading, thing = Reading.of(input_levels, read, activations, weights), resolve(model)
    check_reading(reading, [thing])
    return robust_encoded(encode(thing, data, reading, label), flips, timeout, progress)


def robust_encoded(encoded: Encoded, flips: int, timeout: float, progress: Progress) -> Robustness:
    if not isinstance(flips, Integral) or flips < 0:
        raise CircuitError(f"cannot flip {flips!r} bits", hint="Give a whole number, such as 1.")
    check_timeout(timeout)
    subject, notes = _subject(encoded.model, encoded.reading, progress)
    checker = RowChecker(subject, encoded.model.inputs, encoded.outputs, int(flips), timeout)
    rows = tuple(checker.check_all(encoded.bits, progress))
    return Robustness(rows, int(flips), checker.neighbourhood.size, notes)


def _subject(
    model: Circuit | Network, reading: Reading, progress: Progress
) -> tuple[SimulatedModel, tuple[str, ...]]:
    """And what the results rest on."""
    try:
        circuit = circuit_of(model, reading, progress)
    except Undecided as error:
        from circuitnn.neural.enumeration import output_bits

        assert isinstance(model, Network)
        run = SimulatedFunction(partial(output_bits, model, reading), _WEIGHT_WORK * model.weight_count)
        return run, (f"the network is run in floats, so no row can be proved; {error.cause}",)
    notes = (f"this is in exact arithmetic; {circuit.fragility}",) if circuit.fragility.neurons else ()
    return SimulatedCircuit(circuit), notes
