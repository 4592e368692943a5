"""From a network or a table back to logic."""
