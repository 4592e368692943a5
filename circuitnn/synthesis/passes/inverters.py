"""The last passes, which settle the polarity of each signal and give a plain netlist."""

from circuitnn.logic.inequality import Inequality, wire
from circuitnn.logic.literals import FALSE, copy_of, is_constant, is_inverted, literal_of, negate, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ports import Ports
from circuitnn.synthesis.costs import Rules


def without_inverters(netlist: Netlist, inputs: Ports, outputs: Ports, *, duplicate: bool = True) -> Netlist:
    """A gate takes the name and the polarity of the first output that it drives. Unnamed gates are numbered.

    A gate that is wanted both ways gets a negated duplicate, or else a NOT, which is lighter but deeper.
    """
    plain = Netlist(netlist.input_count, inputs.names)
    copies = dict(enumerate([FALSE, *plain.inputs]))
    hidden = 0
    for node in netlist.cone():
        gate, name, inverted = netlist.gates[node].renamed(copies), netlist.names[node], 0
        if node in netlist.drives:
            position = netlist.drives[node][0]
            name, inverted = outputs.names[position], is_inverted(netlist.outputs[position])
        elif not name:
            hidden += 1
            name = f"g{hidden}"
        copies[node] = literal_of(plain.append(gate.negated() if inverted else gate, name), inverted)
    drivers: dict[int, int] = {}
    for name, output in zip(outputs.names, netlist.outputs, strict=True):
        literal = copy_of(copies, output)
        if not is_constant(literal) and not is_inverted(literal):
            drivers[output] = node_of(literal)
        elif output not in drivers:
            original = plain.gates.get(node_of(literal)) if duplicate else None
            drivers[output] = plain.append(original.negated() if original else wire(literal), name)
    plain.set_drivers(drivers[output] for output in netlist.outputs)
    return plain


def with_tolerant_polarities(plain: Netlist, rules: Rules) -> Netlist:
    """A gate that lacks the tolerance reads some inputs inverted, so that all its weights have one sign.

    Such a signal comes from a negated duplicate of its gate, which is as tolerant, or from a NOT of an input.
    """
    copy = plain.blank()
    copies = dict(enumerate([FALSE, *copy.inputs]))
    complements: dict[int, int] = {}

    def uninverted(literal: int) -> int:
        if is_inverted(literal) and literal not in complements:
            original = copy.gates.get(node_of(literal))
            inverse = original.negated() if original else wire(literal)
            complements[literal] = literal_of(copy.append(inverse, f"not_{copy.names[node_of(literal)]}"))
        return complements.get(literal, literal)

    for node, gate in plain.gates.items():
        gate = gate.renamed(copies)
        if not rules.tolerates(gate.perceptron):
            # The form with the lower threshold has the smaller sums, and so the smaller errors.
            if 2 * gate.threshold <= sum(gate.weights) + 1:
                literals = [*map(uninverted, gate.literals)]
            else:
                literals = [negate(uninverted(negate(literal))) for literal in gate.literals]
            gate = Inequality.at_least(gate.weights, literals, gate.threshold)
        copies[node] = literal_of(copy.append(gate, plain.names[node]))
    copy.set_outputs(copy_of(copies, output) for output in plain.outputs)
    return copy
