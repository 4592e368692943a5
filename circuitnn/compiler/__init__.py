"""From a circuit to a layered network that is certified to equal it."""
