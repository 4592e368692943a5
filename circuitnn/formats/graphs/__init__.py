"""Circuits as graphs: networkx, and GraphML files."""
