"""Adders, comparators and parity circuits of any width, built from perceptrons in different ways.

Each function gives the data of a circuit file, spec included, for `circuitnn.from_dict`.
"""


def neuron(weights: dict[str, int], at_least: int) -> dict:
    return {"inputs": list(weights), "weights": list(weights.values()), "threshold": at_least - 1}


def _adder(width: int, carries: dict) -> dict:
    """Sum bits from carries: c{i} is the carry into column i."""
    gates = {"c0": "cin", f"s[{width}]": f"c{width}", **carries}
    for i in range(width):
        gates[f"s[{i}]"] = neuron({f"a[{i}]": 1, f"b[{i}]": 1, f"c{i}": 1, f"c{i + 1}": -2}, 1)
    ports = {"inputs": {"a": width, "b": width, "cin": 1}, "outputs": {"s": width + 1}}
    return {**ports, "gates": gates, "spec": {"s": "a + b + cin"}}


def _generate_and_propagate(width: int) -> dict:
    gates = {f"g{i}": f"AND(a[{i}], b[{i}])" for i in range(width)}
    return gates | {f"p{i}": f"XOR(a[{i}], b[{i}])" for i in range(width)}


def ripple_adder(width: int) -> dict:
    carries = {f"c{i + 1}": f"NAND(NOT(g{i}), NAND(p{i}, c{i}))" for i in range(width)}
    return _adder(width, _generate_and_propagate(width) | carries)


def flat_lookahead_adder(width: int) -> dict:
    gates = _generate_and_propagate(width)
    for i in range(width):
        sources = ["cin", *(f"g{j}" for j in range(i + 1))]
        for j, source in enumerate(sources):
            terms = [source, *(f"p{k}" for k in range(j, i + 1))]
            gates[f"t{i}_{j}"] = neuron(dict.fromkeys(terms, 1), len(terms))
        gates[f"c{i + 1}"] = neuron({f"t{i}_{j}": 1 for j in range(len(sources))}, 1)
    return _adder(width, gates)


def prefix_adder(width: int) -> dict:
    """Kogge and Stone's."""
    gates = _generate_and_propagate(width)
    spans, step = [(f"g{i}", f"p{i}") for i in range(width)], 1
    while step < width:
        for i in reversed(range(step, width)):
            (g, p), (lower_g, lower_p) = spans[i], spans[i - step]
            spans[i] = f"g{i}_{step}", f"p{i}_{step}"
            gates[spans[i][0]] = neuron({g: 2, p: 1, lower_g: 1}, 2)
            gates[spans[i][1]] = f"AND({p}, {lower_p})"
        step *= 2
    gates |= {f"c{i + 1}": neuron({g: 2, p: 1, "cin": 1}, 2) for i, (g, p) in enumerate(spans)}
    return _adder(width, gates)


def two_layer_adder(width: int) -> dict:
    """Each carry is one neuron."""
    weights, carries = {"cin": 1}, {}
    for i in range(width):
        weights |= {f"a[{i}]": 1 << i, f"b[{i}]": 1 << i}
        carries[f"c{i + 1}"] = neuron(weights, 2 << i)
    return _adder(width, carries)


def _comparator(width: int, gates: dict) -> dict:
    return {"inputs": {"a": width, "b": width}, "outputs": ["y"], "gates": gates, "spec": {"y": "a > b"}}


def neuron_comparator(width: int, base: int = 2) -> dict:
    weights = {f"{bus}[{i}]": sign * base**i for bus, sign in (("a", 1), ("b", -1)) for i in range(width)}
    return _comparator(width, {"y": neuron(weights, 1)})


def ripple_comparator(width: int) -> dict:
    """From the top bit down, against the grain of a borrow chain."""
    gates = {f"above{width}": "0", f"same{width}": "1", "y": "above0"}
    for i in range(width):
        gates[f"above{i}"] = f"OR(above{i + 1}, AND(same{i + 1}, INH(a[{i}], b[{i}])))"
        gates[f"same{i}"] = f"AND(same{i + 1}, XNOR(a[{i}], b[{i}]))"
    return _comparator(width, gates)


def tree_comparator(width: int) -> dict:
    """The width is a power of two. Node k has children 2k (low) and 2k + 1 (high)."""
    gates: dict = {"y": "above1"}
    for i in range(width):
        gates[f"above{width + i}"], gates[f"below{width + i}"] = (
            f"INH(a[{i}], b[{i}])",
            f"INH(b[{i}], a[{i}])",
        )
    for k in range(1, width):
        for one, other in ("above", "below"), ("below", "above"):
            weights = {f"{one}{2 * k + 1}": 2, f"{other}{2 * k + 1}": -2, f"{one}{2 * k}": 1}
            gates[f"{one}{k}"] = neuron(weights, 1)
    return _comparator(width, gates)


def _parity(width: int, gates: dict) -> dict:
    return {"inputs": {"x": width}, "outputs": ["y"], "gates": gates, "spec": {"y": "popcount(x) % 2"}}


def chain_parity(width: int) -> dict:
    """In an order of its own; the width is not a multiple of 7."""
    gates = {f"t{i}": f"XOR(t{i - 1}, x[{7 * i % width}])" for i in range(1, width)}
    return _parity(width, {"t0": "x[0]", "y": f"t{width - 1}", **gates})


def tree_parity(width: int) -> dict:
    gates = {f"t{width + i}": f"x[{i}]" for i in range(width)}
    return _parity(
        width, gates | {f"t{k}": f"XOR(t{2 * k}, t{2 * k + 1})" for k in range(1, width)} | {"y": "t1"}
    )


def counting_parity(width: int) -> dict:
    """One neuron for each bit of the count, from the top down."""
    weights, gates = {f"x[{i}]": 1 for i in range(width)}, {}
    for bit in reversed(range(width.bit_length())):
        gates[f"n{bit}"] = neuron(weights, 1 << bit)
        weights[f"n{bit}"] = -(1 << bit)
    return _parity(width, {**gates, "y": "n0"})


def two_layer_parity(width: int) -> dict:
    gates = {f"n{k}": neuron({f"x[{i}]": 1 for i in range(width)}, k) for k in range(1, width + 1)}
    return _parity(width, {**gates, "y": neuron({f"n{k}": -((-1) ** k) for k in range(1, width + 1)}, 1)})


FAMILIES = [
    ripple_adder,
    flat_lookahead_adder,
    prefix_adder,
    two_layer_adder,
    neuron_comparator,
    ripple_comparator,
    tree_comparator,
    chain_parity,
    tree_parity,
    counting_parity,
    two_layer_parity,
]
