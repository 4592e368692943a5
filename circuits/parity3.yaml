# The same function as xor3.yaml in two layers: each hidden gate fires on one row,
# and the output is their OR.
name: parity3
inputs: [a, b, c]
outputs: [y]
gates:
  m1: {inputs: [a, b, c], weights: [-1, -1, 1], bias: -0.5}  # 001
  m2: {inputs: [a, b, c], weights: [-1, 1, -1], bias: -0.5}  # 010
  m4: {inputs: [a, b, c], weights: [1, -1, -1], bias: -0.5}  # 100
  m7: {inputs: [a, b, c], weights: [1, 1, 1], bias: -2.5}    # 111
  y: OR(m1, m2, m4, m7)
spec:
  y: a ^ b ^ c
