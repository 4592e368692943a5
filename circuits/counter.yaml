# A binary counter of any width. A bit toggles when enable and all the bits below it are 1.
parameters: {n: 4}
inputs: [enable]
outputs: {count: n}
state: {count: n}
gates:
  toggle[0]: enable
  for i in range(1, n):
    toggle[i]: toggle[i - 1] & count[i - 1]
next:
  count: count ^ toggle
assert:
  - count == (past(count) + past(enable)) % 2**n
