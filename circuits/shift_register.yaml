# Holds the last n bits of d, the newest in q[0].
parameters: {n: 4}
inputs: [d]
outputs: {q: n}
state: {q: n}
next:
  q[0]: d
  for i in range(1, n):
    q[i]: q[i - 1]
assert:
  - q == (2*past(q) + past(d)) % 2**n
