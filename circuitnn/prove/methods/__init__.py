"""The proof methods. `prove/schedule.py` gives each its turn."""
