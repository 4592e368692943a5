"""The YAML that the page offers for download, with gaps where the numbers go."""

import io
import itertools
import re

from circuitnn.formats.registry import Context
from circuitnn.formats.yaml.writer import write_yaml
from circuitnn.learn.tasks import with_perceptrons
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron

_SLOT_DIGITS = 5


def yaml_template(circuit: Circuit) -> list[str | int]:
    """Pieces of text, and between them indices into every gate's weights and bias, laid end to end.

    The ordinary writer is given numbered markers as weights, so the page needs no YAML rules of its own.
    """
    for prefix in itertools.count(987_654_321):
        slots = itertools.count(prefix * 10**_SLOT_DIGITS)
        markers = {
            gate.name: Perceptron(tuple(itertools.islice(slots, len(gate.inputs))), next(slots))
            for gate in circuit.gates
        }
        stream = io.BytesIO()
        write_yaml(with_perceptrons(circuit, markers), stream, Context())
        pieces = re.split(rf"{prefix}(\d{{{_SLOT_DIGITS}}})", stream.getvalue().decode())
        # More markers than numbers means that the user's text holds the prefix, so try another.
        if len(pieces) // 2 == next(slots) % 10**_SLOT_DIGITS:
            break
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]
