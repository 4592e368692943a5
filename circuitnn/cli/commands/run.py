"""`circuitnn run`"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from numpy.typing import NDArray

from circuitnn.api.reading import circuit_of
from circuitnn.api.verifying import verify
from circuitnn.api.verifying_files import FileResult
from circuitnn.cli import options
from circuitnn.cli.output import EXIT_STATUS, note, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.cli.rows import Batch, RowPrinter
from circuitnn.cli.traces import Tracer
from circuitnn.cli.vectors import Stimulus, all_rows, batch_rows
from circuitnn.cli.verdicts import print_verdict, result_json
from circuitnn.compiler.layering import describe_shape, layer_sizes
from circuitnn.model import evaluator
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import time_limit
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Network
from circuitnn.model.ports import Ports
from circuitnn.model.reading import Reading
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import DEFAULT_TIMEOUT, check_timeout
from circuitnn.simulate.clocked.batches import run_batches
from circuitnn.simulate.simulator import Simulator

_MOST_TABLE_INPUTS = 16
_SAMPLE_ROWS = 16
# The smooth view holds a float for every gate and row.
_SMOOTH_CELLS = 1 << 23


def command(
    reader: options.Reader,
    file: options.File,
    stimulus: Stimulus,
    vcd: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the rows as waveforms.")
    ] = None,
    every_row: Annotated[
        bool, typer.Option("--all", help="Print every row, even past 16 input bits.")
    ] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show each gate's sum, and the values of buses and sub-circuits.")
    ] = False,
    opened: Annotated[
        list[str] | None,
        typer.Option("--open", metavar="NAME", help="Trace inside this bus or sub-circuit; * is all."),
    ] = None,
    activation: Annotated[
        Literal["step", "sigmoid"],
        typer.Option(case_sensitive=False, help="sigmoid shows smooth values, and takes real inputs."),
    ] = "step",
    format: Annotated[
        Literal["text", "csv", "json"],
        typer.Option(case_sensitive=False, help="csv is a header and rows only."),
    ] = "text",
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> int:
    """Print a circuit's truth table, verdict and network, or evaluate the inputs that you give."""
    if stimulus.ways + every_row > 1:
        raise CircuitError(
            "inputs are given in two ways",
            hint="Use one of name=value, --vectors, --random, --all. --cycles goes only with name=value.",
        )
    trace = trace or bool(opened)
    if trace and format == "csv":
        raise CircuitError("CSV has no room for a trace", hint="Use --trace with --format text or json.")
    is_overview = not stimulus.ways
    check_timeout(timeout)
    with time_limit(timeout if is_overview else inf, "reading the circuit and its checks"):
        loaded = reader.load(file)
    thing = (
        loaded
        if isinstance(loaded, Network) and not loaded.is_recurrent
        else circuit_of(loaded, reader.reading)
    )
    reading, smooth = reader.reading, Activation(activation) == Activation.SIGMOID
    results = thing.outputs
    if isinstance(thing, Network):
        reading = reading.resolved(thing)
        results = thing.outputs if smooth else reading.outputs(thing)
        note(reading.remark(thing))

    clocked = thing if isinstance(thing, Circuit) and thing.is_clocked else None
    _check_options(clocked, every_row, smooth, vcd)
    shown = [thing.inputs, results, clocked.state if clocked and (trace or vcd) else Ports(())]

    is_sample = is_overview and not every_row and bool(clocked or thing.inputs.width > _MOST_TABLE_INPUTS)
    batch = batch_rows(*shown)
    if is_sample:
        stimulus = stimulus._replace(random=_SAMPLE_ROWS)
        label = _sample_label(thing.inputs, bool(clocked))
        say(styled(label, "dim")) if format == "text" else note(label)
    inputs = (
        stimulus.rows(thing.inputs, results, batch, smooth)
        if stimulus.ways
        else all_rows(thing.inputs, batch)
    )

    if clocked:
        batches = (Batch(*each) for each in run_batches(clocked, inputs, with_state=bool(trace or vcd)))
    else:
        evaluate = _evaluator(thing, reading, smooth, stimulus.is_held)
        batches = (Batch(each, evaluate(each)) for each in inputs)
    tracer = _tracer(thing, reading, smooth, opened or []) if trace else None
    result = _checked(file, thing, timeout) if is_overview and format != "csv" else None
    with closing(_recorded(batches, vcd, file.stem, shown) if vcd else batches) as batches:
        rows = RowPrinter(thing.inputs, results, batches, smooth)
        if format == "csv":
            rows.print_csv()
        elif format == "json":
            rows.print_json(tracer, _summary(thing, result, is_sample) if is_overview else {})
        elif stimulus.is_one_row:
            rows.print_values(tracer)
        else:
            rows.print_table(tracer, numbered=bool(clocked))
            if is_overview:
                _print_summary(result, _shape(thing))
    if tracer and format == "text":
        tracer.offer_to_open()
    return EXIT_STATUS[result.status] if result else 0


def _check_options(clocked: Circuit | None, every_row: bool, smooth: bool, vcd: Path | None) -> None:
    if clocked and every_row:
        clocked.require_combinational("--all", "Give its cycles with --vectors, --random or --cycles.")
    if clocked and smooth:
        clocked.require_combinational("--activation sigmoid", "Leave that option out.")
    if vcd and smooth:
        raise CircuitError("waveforms hold bits, not smooth values", hint="Leave out --activation sigmoid.")


def _sample_label(inputs: Ports, is_clocked: bool) -> str:
    if not is_clocked:
        return f"A random sample of {_SAMPLE_ROWS} of the 2^{inputs.width} rows; --all prints every row."
    if inputs.width:
        return f"{_SAMPLE_ROWS} cycles of random inputs; give your own with --vectors or --cycles."
    return f"The first {_SAMPLE_ROWS} cycles; --cycles N runs more."


def _recorded(batches: Iterable[Batch], path: Path, name: str, shown: Sequence[Ports]) -> Generator[Batch]:
    """The same batches. The file is put in place once the last has been taken."""
    from circuitnn.formats.waveforms import waveform_file

    with waveform_file(path, name, shown) as waveforms:
        for batch in batches:
            waveforms.add(np.hstack([bits for bits in batch if bits is not None]))
            yield batch


def _evaluator(
    thing: Circuit | Network, reading: Reading, smooth: bool, is_held: bool
) -> Callable[[NDArray[Any]], NDArray[Any]]:
    if isinstance(thing, Network):
        from circuitnn.neural.enumeration import output_bits

        # Values on the command line reach the network as they are typed.
        if smooth:
            return reading.completed(thing) if is_held else partial(reading.values, thing)
        return partial(output_bits, thing, reading)
    if smooth:
        return partial(_smooth_outputs, thing)
    if is_held:
        return lambda bits: np.array([evaluator.output_bits(thing, bits[0].tolist())] * len(bits), np.uint8)
    return Simulator(thing).run


def _smooth_outputs(circuit: Circuit, values: NDArray[Any]) -> NDArray[Any]:
    outputs = np.empty((len(values), circuit.outputs.width))
    step = max(1, _SMOOTH_CELLS // (1 + len(circuit.gates)))
    for start in range(0, len(values), step):
        signals, _ = evaluator.sigmoid_view(circuit, values[start : start + step].astype(float))
        for position, driver in enumerate(circuit.drivers):
            outputs[start : start + step, position] = signals[driver]
    return outputs


def _tracer(thing: Circuit | Network, reading: Reading, smooth: bool, opened: list[str]) -> Tracer:
    if smooth and isinstance(thing, Network):
        raise CircuitError("a network is traced as its exact circuit", hint="Leave out --activation sigmoid.")
    if isinstance(thing, Network):
        note("the sums are those of the network's exact circuit, whose weights may differ from its own")
    return Tracer(circuit_of(thing, reading), smooth, opened)


def _checked(file: Path, thing: Circuit | Network, timeout: float) -> FileResult | None:
    if isinstance(thing, Network) or not (thing.spec and thing.spec.has_checks):
        return None
    with progress_bar() as progress:
        return FileResult(str(file), verify(thing, timeout=timeout, progress=progress), 0)


def _shape(thing: Circuit | Network) -> list[int]:
    """The width of the input, and then of each layer."""
    return thing.sizes if isinstance(thing, Network) else layer_sizes(thing.core)


def _summary(thing: Circuit | Network, result: FileResult | None, is_sample: bool) -> dict[str, Any]:
    return {"sample": is_sample, "verdict": result and result_json(result), "network": _shape(thing)}


def _print_summary(result: FileResult | None, shape: list[int]) -> None:
    say()
    if result and isinstance(result.outcome, Verdict):
        print_verdict(result, result.outcome)
        if not result.outcome:
            say()
    say(styled("network", "bold"), " ", describe_shape(shape))
