# XOR as a sum of products: one AND for each row where the output is 1.
name: xor_minterms
inputs: [x1, x2]
outputs: [y]
gates:
  y: OR(AND(NOT(x1), x2), AND(x1, NOT(x2)))
spec:
  y: x1 ^ x2
