"""The passes: each takes a netlist or a graph, and gives another with the same function."""
