"""How `explain` prints a network whose neurons are too many and too wide to list."""

from decimal import Decimal
from math import inf

from circuitnn.cli.output import one_line, print_columns, print_table, say, styled
from circuitnn.explainer.explanation import Explanation, LayerReport, NeuronReport
from circuitnn.language.printing import quote_name
from circuitnn.model.errors import listing

_NEURONS_A_LAYER = 8
_HEADER = ("layer", "gates", "fan-in", "weights", "constant", "duplicate", "dead", "least margin", "median")


def print_layers(found: Explanation) -> None:
    print_table(_HEADER, map(_row, found.layers), "bold")
    for layer in found.layers:
        neurons = [each for each in found.neurons if each.layer == layer.layer]
        say(styled(f"\nlayer {layer.layer}", "bold"))
        twins = [f"{each.name} = {each.duplicate_of}" for each in neurons if each.duplicate_of]
        for mark, names in ("constant", layer.constant), ("duplicate", twins), ("dead", layer.dead):
            if names:
                say(one_line(f"  {mark}: {listing(names)}"))
        working = [each for each in neurons if not each.mark]
        working.sort(key=lambda each: inf if each.margin is None else each.margin)
        print_columns(map(_neuron_row, working[:_NEURONS_A_LAYER]), "  ")
        if len(working) > _NEURONS_A_LAYER:
            say(styled(f"  and {len(working) - _NEURONS_A_LAYER:,} more, with margins no smaller", "dim"))
    say(styled("\n--format json gives every neuron and formula.", "dim"))


def _row(layer: LayerReport) -> list[str]:
    counts = layer.layer, layer.gates, layer.max_fanin
    marked = (len(names) for names in (layer.constant, layer.duplicate, layer.dead))
    weights = "±1" if layer.max_weight == 1 else f"to {_weight(layer.max_weight)}"
    return [
        *map(str, counts),
        weights,
        *map(str, marked),
        _margin(layer.least_margin),
        _margin(layer.median_margin),
    ]


def _neuron_row(neuron: NeuronReport) -> list[str]:
    terms = [
        f"{'-' if weight < 0 else '+'}{f'{_weight(abs(weight))}*' * (abs(weight) > 1)}{quote_name(name)}"
        for name, weight in (neuron.strongest or {}).items()
    ]
    is_even = all(abs(weight) == 1 for weight in (neuron.strongest or {}).values())
    inputs = f"{'all equally strong, as' if is_even else 'strongest:'} {' '.join(terms)}"
    return [quote_name(neuron.name), neuron.function or "", f"margin {_margin(neuron.margin)}", inputs]


def _weight(weight: int) -> str:
    return str(weight) if weight < 10**6 else f"{Decimal(weight):.2e}"


def _margin(margin: float | None) -> str:
    return "-" if margin is None else f"{margin:.2g}"
