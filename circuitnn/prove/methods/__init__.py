"""The proof methods. `prove/schedule.py` gives each its turn.

Three modules serve one method each: `candidates` for `sweeping`, `knapsack` for `inequalities`, and
`partitioning` for `exhaustion`.
"""
