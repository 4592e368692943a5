name: negation
inputs: [{x: signed(3)}]
outputs: [{y: signed(4)}]
gates:
  y.carry: NOR(x[1], x[0])
  y[1]: {inputs: ['x[1]', 'x[0]', y.carry], weights: [-1, -1, -2], bias: 1.5}
  y.carry2: OR(x[2], y.carry)
  y[2]: {inputs: ['x[2]', y.carry, y.carry2], weights: [1, 1, -2], bias: 0.5}
  y[3]: NOR(x[2], y.carry)
  y[0]: x[0]
