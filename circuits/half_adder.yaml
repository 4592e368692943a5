# Adds two bits.
name: half_adder
inputs: [a, b]
outputs: [sum, carry]
gates:
  sum: XOR(a, b)
  carry: AND(a, b)
truth_table: |
  a b | sum carry
  0 0 | 0   0
  0 1 | 1   0
  1 0 | 1   0
  1 1 | 0   1
