"""Restructures the critical paths of a netlist with what a threshold gate does in one level."""
