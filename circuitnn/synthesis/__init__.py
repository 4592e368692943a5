"""Separability, minimal weights and threshold mapping."""
