"""Data sets: CSV and other sheets, PLA, and .npz with X and y."""
