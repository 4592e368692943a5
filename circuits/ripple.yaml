# A ripple-carry adder of any width. Prove many widths with: circuitnn verify ripple.yaml --set n=1..64
parameters: {n: 4}
uses: {fa: full_adder.yaml}
inputs: {a: n, b: n}
outputs: {s: n + 1}
gates:
  c[0]: 0
  for i in range(n):
    bit[i]: fa(a[i], b[i], c[i])
    s[i]: bit[i].sum
    c[i + 1]: bit[i].cout
  s[n]: c[n]
spec:
  s: a + b
