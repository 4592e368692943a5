"""Clocked circuits: the kernel of one cycle, run again and again on its own state."""
