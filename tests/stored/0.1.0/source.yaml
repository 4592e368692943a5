name: half adder
inputs: [a, "carry in"]
outputs: {s: 2}
gates:
  s[1]: {inputs: [a, "carry in"], weights: [0.1, 0.2], threshold: 0.2}
  s[0]: a + `carry in` - 2*s[1] >= 1
spec:
  s: a + `carry in`
