# A linear-feedback shift register for x^8 + x^6 + x^5 + x^4 + 1. It visits all 255 values but 0.
inputs: []
outputs: {q: 8}
state: {q: 8}
initial: {q: 1}
next:
  q: concat(q[6:0], XOR(q[7], q[5], q[4], q[3]))
let:
  age[7:0]: (past(age) + 1) % 255       # 1 in the first cycle
assert:
  - q != 0
  - (q == 1) == (age == 1)              # the period is exactly 255
