# A 4-bit ALU. op 0 adds, 1 subtracts, 2 is AND, and 3 is OR.
# One adder does both sums, since a - b is a + ~b + 1.
name: alu
inputs: {op: 2, a: 4, b: 4}
outputs: [y: 4, zero]
gates:
  operand: ~b if op[0] else b
  arithmetic: (a + operand + op[0]) % 16
  logic: a | b if op[0] else a & b
  y: logic if op[1] else arithmetic
  zero: NOR(y)
spec:
  y: (a + b) % 16 if op == 0 else (a - b) % 16 if op == 1 else a & b if op == 2 else a | b
  zero: ((a + b) % 16 if op == 0 else a - b if op == 1 else a & b if op == 2 else a | b) == 0
