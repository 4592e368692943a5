description: Shifts 2**k bits to the right. Row i of multiplexers shifts by 2**i places, or not at all.
parameters: {k: 2}
inputs: {a: 2**k, by: k}
outputs: {y: 2**k}
gates:
  row[0]: a
  for i in range(k):
    row[i + 1]: MUX(by[i], row[i], row[i] >> 2**i)
  y: row[k]
spec:
  y: a >> by
