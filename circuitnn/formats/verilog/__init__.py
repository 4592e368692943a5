"""Verilog. It is read as a simulator runs it, for every input at once.

`source` has slang parse and type the file. `hierarchy` runs each assignment and block once, through
`statements` and `expressions`, on the symbolic bits of `four_state`. `flip_flops` makes state of what
clocked blocks assign, and `nets` then joins the results.
"""
