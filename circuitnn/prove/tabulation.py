"""The whole truth table of a circuit."""

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.simulate.simulator import Simulator

_MOST_CELLS = 1 << 27


def truth_table(circuit: Circuit) -> Table:
    """Outputs that the circuit marks as don't-cares stay so."""
    inputs, outputs = circuit.inputs, circuit.outputs
    if (inputs.width + outputs.width) << inputs.width > _MOST_CELLS:
        raise CircuitError(
            f"a truth table of 2^{inputs.width} rows is past the limit of {_MOST_CELLS:,} cells",
            circuit.place(),
            "Stream rows with 'circuitnn run --format csv', and --all or --random N.",
        )
    rows = inputs.counting_rows()
    results = Simulator(circuit).run(rows)
    if circuit.dont_care:
        results[Simulator(circuit.dont_care).run(rows) == 1] = DONT_CARE
    return Table(inputs, outputs, rows, results)
