# No line separates XOR's ones from its zeros, so it takes two layers:
# "not both" and "at least one".
name: xor
description: XOR as AND(NAND, OR)
inputs: [x1, x2]
outputs: [y]
gates:
  s1: {inputs: [x1, x2], weights: [-0.5, -0.5], bias: 0.7}  # NAND
  s2: {inputs: [x1, x2], weights: [0.5, 0.5], bias: -0.3}   # OR
  y: {inputs: [s1, s2], weights: [0.5, 0.5], bias: -0.7}    # AND
truth_table: |
  x1 x2 | y
  0  0  | 0
  0  1  | 1
  1  0  | 1
  1  1  | 0
