"""The line-based netlist formats, and AIGER."""
