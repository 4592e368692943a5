name: negation
inputs: {x: signed(3)}
outputs: {y: signed(4)}
gates:
  y: -x
