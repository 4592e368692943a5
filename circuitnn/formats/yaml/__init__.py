"""Circuit files in YAML, and Python data of the same structure."""
