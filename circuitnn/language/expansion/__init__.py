"""Parameters and loops: text that is parsed once, and filled in for each value of its variables."""
