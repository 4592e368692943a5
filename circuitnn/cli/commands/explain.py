"""`circuitnn explain`"""

from dataclasses import asdict
from itertools import islice
from typing import Any

from circuitnn.api.explaining import explain
from circuitnn.api.saving import save
from circuitnn.cli import options
from circuitnn.cli.layer_summary import print_layers
from circuitnn.cli.output import one_line, print_columns, print_json, say, styled
from circuitnn.cli.progress import progress_bar
from circuitnn.compiler.layering import describe_shape
from circuitnn.explainer.explanation import Explanation, NeuronReport
from circuitnn.formats.registry import format_of
from circuitnn.language.printing import quote_name, weighted_sum
from circuitnn.model.circuit import Fragility
from circuitnn.model.errors import listing
from circuitnn.model.network import Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.separability import ALWAYS_EXACT_INPUTS, Inseparable
from circuitnn.synthesis.witnesses import describe_inseparable

_MOST_LINES = 60
_LONGEST_CELL = 100


def command(
    reader: options.Reader,
    file: options.File,
    output: options.OptionalOutput = None,
    format: options.Format = "text",
) -> None:
    """Name what each neuron computes, print the formula, and write the exact circuit.

    For a truth table: the smallest weights of one perceptron, or the rows that rule it out.
    """
    if output:
        format_of(output)
    thing = reader.load(file)
    with progress_bar() as progress:
        found = explain(thing, **asdict(reader.reading), progress=progress)
    if output:
        save(found.circuit, output)
    if format == "json":
        print_json({"file": str(file), "output": output and str(output), **_report(found)})
        return
    if isinstance(thing, Network):
        say(one_line(f"{file}: {describe_shape(thing.sizes)}"))
        say(found.reading or f"recurrent, with the state {thing.state}", "\n")
    if found.separability:
        _print_separability(found)
    elif not found.layers:
        _print_neurons(found.neurons)
    if found.layers:
        print_layers(found)
    else:
        _print_formulas(found)
    if found.left_out:
        say(
            styled("\npassed:", "passed"),
            one_line(f" this fits the rows that are given, but {found.left_out}"),
        )
    if isinstance(thing, Network):
        _print_claim(found, thing)
    if output:
        say(f"Wrote {output}")


def _print_neurons(neurons: tuple[NeuronReport, ...]) -> None:
    shown = neurons
    if len(neurons) > _MOST_LINES:
        shown = tuple(sorted(neurons, key=lambda each: not (each.mark or each.not_a_gate))[:_MOST_LINES])
    rows = [
        [styled(quote_name(each.name), "bold"), _cut(each.formula or each.overall or "?"), _remarks(each)]
        for each in shown
    ]
    print_columns(rows, "  ")
    _print_rest(len(neurons))
    if rows:
        say()


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 20]} ... {text[-15:]}"


def _remarks(neuron: NeuronReport) -> str:
    remarks = [neuron.function] if neuron.function and neuron.at_least else []
    if neuron.formula and neuron.overall not in (None, neuron.formula):
        remarks.append(f"= {neuron.overall}")
    if neuron.mark:
        remarks.append(f"duplicate of {neuron.duplicate_of}" if neuron.duplicate_of else neuron.mark)
    if neuron.not_a_gate:
        remarks.append(f"not a gate: {neuron.not_a_gate}")
    return "; ".join(remarks)


def _print_separability(found: Explanation) -> None:
    inputs = found.circuit.inputs.names
    overall = {neuron.name: neuron.overall for neuron in found.neurons}
    for name, answer in found.separability.items():
        subject = one_line(f"{name}, which is {overall[name]}," if overall.get(name) else name)
        if isinstance(answer, Inseparable):
            say(
                f"{subject} is not one perceptron: ",
                "\n  ".join(describe_inseparable(answer, inputs, name)),
                "\n",
            )
        elif not any(answer.weights):
            say(one_line(f"{name} is the constant {int(answer.bias > 0)}."), "\n")
        else:
            weights, threshold = answer.integer_form()
            total = weighted_sum(zip(map(quote_name, inputs), weights, strict=True))
            claim = "Its smallest weights" if len(inputs) <= ALWAYS_EXACT_INPUTS else "Small weights for it"
            say(one_line(f"{name} is one perceptron. {claim}: {total} >= {threshold}"))
            say()


def _print_formulas(found: Explanation) -> None:
    for name, text in islice(found.formulas.items(), _MOST_LINES):
        say(one_line(f"{quote_name(name)} = {text}"))
    _print_rest(len(found.formulas))


def _print_rest(count: int) -> None:
    if count > _MOST_LINES:
        say(styled(f"  and {count - _MOST_LINES:,} more; --format json lists them all", "dim"))


def _print_claim(found: Explanation, network: Network) -> None:
    say()
    if found.from_table:
        say(
            one_line(
                f"No gate over the neurons gives {listing(found.from_table)}: derived from the truth table."
            )
        )
    elif any(neuron.not_a_gate for neuron in found.neurons):
        say("Some neurons are not gates, so each gate was fitted to the network's truth table.")
    if found.fragile:
        claim = f" this is the network's function in exact arithmetic, but {Fragility(found.fragile)}"
        say(styled("passed:", "passed"), one_line(claim))
        return
    precision = network.layers[-1].half_type or network.layers[-1].bias.dtype
    say(
        styled("proved:", "proved"),
        f" this is the network's function on every input, however {precision} rounds",
    )


def _report(found: Explanation) -> dict[str, Any]:
    return {
        "status": "passed" if found.left_out or found.fragile else "proved",
        "fragile": found.fragile,
        "left_out": found.left_out,
        "reading": found.reading,
        "inputs": found.circuit.inputs.names,
        "neurons": [neuron._asdict() for neuron in found.neurons],
        "layers": [layer._asdict() for layer in found.layers],
        "formulas": dict(found.formulas),
        "from_table": found.from_table,
        "separability": {name: _answer(answer) for name, answer in found.separability.items()},
    }


def _answer(answer: Perceptron | Inseparable) -> dict[str, Any]:
    if isinstance(answer, Inseparable):
        rows = [
            {"inputs": bits, "output": target, "times": times} for _, bits, target, times in answer.witnesses
        ]
        return {"separable": False, "certificate": rows}
    weights, threshold = answer.integer_form()
    return {"separable": True, "weights": weights, "at_least": threshold}
