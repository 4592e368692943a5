name: toggle
inputs: [t]
outputs: [q]
state: [q]
initial: {q: 1}
gates:
  next_q.nand: NAND(q, t)
  next_q.or: OR(q, t)
  next_q: AND(next_q.nand, next_q.or)
next:
  q: next_q
assert:
- not past(1) or q == (past(q) ^ past(t))
sequence: |
  t | q
  1 | 1
  0 | 0
