"""From a function to few, shallow or light perceptrons. Start at `pipeline.py`; `passes/` has the steps."""
