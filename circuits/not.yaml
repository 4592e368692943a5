# The smallest perceptron. A truth table may also be a list of rows: inputs, then outputs.
name: not
inputs: [x]
outputs: [y]
gates:
  y: {inputs: [x], weights: [-1], bias: 0.5}
truth_table:
  - [0, 1]
  - [1, 0]
