"""Verilog."""
