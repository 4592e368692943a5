# A carry-lookahead adder. Each carry is one perceptron on all the bits below it, so the depth is 2 at any width.
parameters: {n: 4}
inputs: {a: n, b: n}
outputs: {s: n + 1}
gates:
  c[0]: 0
  for i in range(n):
    c[i + 1]: a[i:0] + b[i:0] >= 2**(i + 1)
    s[i]: a[i] + b[i] + c[i] - 2*c[i + 1] >= 1
  s[n]: c[n]
spec:
  s: a + b
