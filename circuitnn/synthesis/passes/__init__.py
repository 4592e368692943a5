"""The passes: each takes a netlist or a graph, and gives another with the same function.

`synthesis/search.py` runs them. `windows` and `fitting` serve `resubstitution`; `exact` serves `minimality`.
"""
