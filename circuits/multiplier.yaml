# An array multiplier. Row i adds a & b[i] to the upper bits of the row before, and gives bit i of the product.
parameters: {n: 4}
uses:
  add: {file: ripple.yaml, parameters: {n: n}}
inputs: {a: n, b: n}
outputs: {p: 2*n}
gates:
  upper[0]: 0
  for i in range(n):
    row[i]: add(upper[i], a & repeat(b[i], n))
    p[i]: row[i][0]
    upper[i + 1]: row[i][n:1]
  p[2*n - 1:n]: upper[n]
spec:
  p: a * b
