"""`circuitnn info`"""

from circuitnn.api.reading import circuit_of
from circuitnn.api.summarizing import info
from circuitnn.cli import options
from circuitnn.cli.output import print_columns, print_json, styled
from circuitnn.model.errors import counted


def command(
    file: options.File,
    format: options.Format = options.Report.text,
    top: options.Top = None,
    outputs: options.OutputColumns = None,
    input_levels: options.InputLevels = None,
    read: options.ReadAs = None,
    activations: options.Activations = None,
) -> None:
    """Show a circuit's ports, its size, and how much error its weights can take."""
    reading = options.reading_of(input_levels, read, activations)
    circuit = circuit_of(options.as_logic(options.load_file(file, top, outputs), reading))
    facts = info(circuit)
    if format is options.Report.json:
        print_json(facts)
        return
    rows = {
        "name": circuit.name,
        "description": " ".join(circuit.description.split()),
        "inputs": f"{circuit.inputs} ({counted(circuit.inputs.width, 'bit')})",
        "outputs": f"{circuit.outputs} ({counted(circuit.outputs.width, 'bit')})",
        "gates": f"{facts['gates']:,}",
        "depth": f"{facts['depth']:,}",
        "max fan-in": f"{facts['max_fanin']:,}",
        "max weight": f"{facts['max_weight']:,}",
        "weight tolerance": f"an error of {100 * facts['weight_tolerance']:.4g}% changes no gate",
    }
    print_columns([styled(title, "dim"), value] for title, value in rows.items() if value)
