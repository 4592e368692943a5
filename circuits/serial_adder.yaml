# Adds two numbers of any length, one bit in each cycle, the least significant first.
inputs: [a, b]
outputs: [sum]
state: [carry]
gates:
  cout: a + b + carry >= 2
  sum: a + b + carry - 2*cout >= 1
next:
  carry: cout
sequence: |
  a b | sum
  1 1 | 0
  1 0 | 0
  0 0 | 1
assert:
  - sum + 2*cout == a + b + past(cout)
