# Weights this large make a sigmoid act almost like a step. Try: --activation sigmoid
name: xor_sigmoid
inputs: [x1, x2]
outputs: [y]
gates:
  s1: {inputs: [x1, x2], weights: [-10, -10], bias: 15}  # NAND
  s2: {inputs: [x1, x2], weights: [10, 10], bias: -5}    # OR
  y: {inputs: [s1, s2], weights: [10, 10], bias: -15}    # AND
spec:
  y: x1 ^ x2
