name: half adder
inputs: [a, carry in]
outputs: [{s: 2}]
gates:
  s[1]: {inputs: [a, carry in], weights: [0.1, 0.2], threshold: 0.25}
  s[0]: {inputs: [a, carry in, 's[1]'], weights: [1, 1, -2], bias: -0.5}
let:
  total: a + `carry in`
assert:
- s == total
