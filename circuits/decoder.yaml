description: While it is enabled, the one output that sel numbers is 1. Each output is a single perceptron.
parameters: {n: 2}
inputs: {enable: 1, sel: n}
outputs: {y: 2**n}
gates:
  for i in range(2**n):
    y[i]: concat(enable, sel) == 2**n + i
spec:
  y: enable << sel
