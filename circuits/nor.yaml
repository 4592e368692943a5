# It fires at rest, and either input silences it.
name: nor
inputs: [x1, x2]
outputs: [y]
gates:
  y: {inputs: [x1, x2], weights: [-0.5, -0.5], bias: 0.3}
truth_table: |
  x1 x2 | y
  0  0  | 1
  0  1  | 0
  1  0  | 0
  1  1  | 0
