# With place values as its weights, one perceptron compares two numbers.
name: comparator
inputs: {a: 3, b: 3}
outputs: [less, equal, greater]
gates:
  less: {inputs: [a, b], weights: [-1, -2, -4, 1, 2, 4], bias: -0.5}
  greater: {inputs: [a, b], weights: [1, 2, 4, -1, -2, -4], bias: -0.5}
  equal: NOR(less, greater)
spec:
  less: a < b
  equal: a == b
  greater: a > b
