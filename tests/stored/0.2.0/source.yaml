name: half adder
parameters: {n: 2}
inputs: [a, "carry in"]
outputs: {s: n}
gates:
  s[n - 1]: {inputs: [a, "carry in"], weights: [0.1, 0.2], at_least: 0.3}
  s[0]: a + `carry in` - 2*s[1] >= 1
let:
  total: a + `carry in`
assert:
  - s == total
