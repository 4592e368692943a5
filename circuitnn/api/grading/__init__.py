"""Grading a class: who handed in what, what each file may read, and the gradebook."""
