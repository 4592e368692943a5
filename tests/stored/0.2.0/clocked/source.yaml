name: toggle
inputs: [t]
outputs: [q]
state: [q]
initial: {q: 1}
next:
  q: q ^ t
sequence: |
  t | q
  1 | 1
  0 | 0
assert:
  - not past(1) or q == (past(q) ^ past(t))
