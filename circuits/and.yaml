# One perceptron outputs 1 exactly when w·x + b > 0.
# Either input alone brings 0.5, which the bias outweighs. Both together do not.
name: and
inputs: [x1, x2]
outputs: [y]
gates:
  y: {inputs: [x1, x2], weights: [0.5, 0.5], bias: -0.7}
truth_table: |
  x1 x2 | y
  0  0  | 0
  0  1  | 0
  1  0  | 0
  1  1  | 1
