name: half adder
inputs: [a, carry in]
outputs: [{s: 2}]
gates:
  s[1]: {inputs: [a, carry in], weights: [0.1, 0.2], bias: -0.2}
  s[0]: {inputs: [a, carry in, 's[1]'], weights: [1, 1, -2], bias: -0.5}
spec:
  s: a + `carry in`
