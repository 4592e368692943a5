# Passes a when s is 0, and b when s is 1. A dash in the table means "whatever it is".
name: multiplexer
inputs: [s, a, b]
outputs: [y]
gates:
  take_b: AND(s, b)
  y: 2*take_b + a - s >= 1
truth_table: |
  s a b | y
  0 0 - | 0
  0 1 - | 1
  1 - 0 | 0
  1 - 1 | 1
