"""The integer gate and its netlist, the bit-level graph, and the algorithms that all packages share."""
