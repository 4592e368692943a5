"""The last pass: inverted outputs are absorbed into weights, which gives a plain netlist."""

from circuitnn.logic.inequality import wire
from circuitnn.logic.literals import FALSE, copy_of, is_constant, is_inverted, literal_of, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ports import Ports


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
