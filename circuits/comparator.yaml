# With place values as its weights, one perceptron compares two numbers of any width.
name: comparator
parameters: {n: 3}
inputs: {a: n, b: n}
outputs: [less, equal, greater]
gates:
  less:
    weights:
      for i in range(n):
        a[i]: -2**i
        b[i]: 2**i
    bias: -0.5
  greater:
    weights:
      for i in range(n):
        a[i]: 2**i
        b[i]: -2**i
    bias: -0.5
  equal: NOR(less, greater)
spec:
  less: a < b
  equal: a == b
  greater: a > b
