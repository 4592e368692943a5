"""`circuitnn compile`"""

from fractions import Fraction
from typing import Annotated, Literal

import typer

from circuitnn.api.compiling import compile
from circuitnn.api.loading import as_circuit
from circuitnn.api.saving import save
from circuitnn.cli import options
from circuitnn.cli.output import print_columns, print_json, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.compiler.certificate import SIGMOID_TOLERANCE
from circuitnn.compiler.layering import describe_shape, layer_sizes
from circuitnn.formats.registry import FORMATS, format_of
from circuitnn.language.printing import quote_name, weighted_sum
from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.model.network import Network

_LISTED_NEURONS = 40
_LISTED_WEIGHTS = 200


def command(
    reader: options.Reader,
    file: options.File,
    output: options.OptionalOutput = None,
    activation: Annotated[
        Literal["step", "relu", "sigmoid"],
        typer.Option(case_sensitive=False, help="The activation of every layer."),
    ] = "step",
    optimize: Annotated[
        bool, typer.Option("--optimize", help="Restructure the logic for the fewest neurons.")
    ] = False,
    format: options.Format = "text",
) -> None:
    """Turn a circuit into a layered network that is certified to equal it."""
    if output and format_of(output).holds != "network":
        suffixes = ", ".join(suffix for suffix, each in FORMATS.items() if each.holds == "network")
        raise CircuitError(
            "this format does not hold a network", Place(str(output)), f"Use one of {suffixes}."
        )
    circuit = as_circuit(reader.load_logic(file))
    with progress_bar() as progress:
        network = compile(circuit, activation, optimize, progress=progress)
        if output:
            progress(f"Writing {output}", None)
            save(network, output)
    tolerance = SIGMOID_TOLERANCE if Activation(activation) == Activation.SIGMOID else 0
    if format == "json":
        print_json(
            {
                "file": str(file),
                "output": output and str(output),
                "activation": activation,
                "sizes": network.sizes,
                "layers": len(network.layers),
                "neurons": sum(network.sizes[1:]),
                "weights": network.weight_count,
                "state": list(network.state.names),
                "status": "proved",
                "tolerance": tolerance,
            }
        )
        return
    say(f"{activation} network {describe_shape(network.sizes)}, {counted(network.weight_count, 'weight')}")
    if network.is_recurrent:
        say(f"recurrent: the last layer ends with the next {network.state}, which the first layer reads")
    if optimize:
        say(f"as written, with steps: {describe_shape(layer_sizes(circuit.core))}")
    if sum(network.sizes[1:]) <= _LISTED_NEURONS and network.weight_count <= _LISTED_WEIGHTS:
        _print_neurons(network)
    closeness = f"is within {tolerance} of" if tolerance else "is exactly"
    when = "in every cycle of every input sequence" if network.is_recurrent else "on every input"
    say(styled("proved:", "proved"), f" {when}, each output {closeness} the circuit's bit, in float32")
    if output:
        say(f"Wrote {output}")


def _print_neurons(network: Network) -> None:
    rows = []
    before = network.core.inputs.names
    for index, layer in enumerate(network.layers):
        neurons = zip(
            layer.labels, layer.weights.toarray(), layer.bias, network.pass_throughs(index), strict=True
        )
        for position, (label, weights, bias, is_copy) in enumerate(neurons):
            terms = zip(map(quote_name, before), map(int, weights), strict=True)
            sums = f"{layer.activation}({weighted_sum(terms, Fraction(float(bias)))})"
            heading = "" if position else f"layer {index + 1}"
            rows.append(
                [styled(heading, "bold"), quote_name(label), styled(sums, "dim") if is_copy else sums]
            )
        before = layer.labels
    print_columns(rows, "  ")
