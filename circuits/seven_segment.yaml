# Shows a decimal digit.     a
#                          f   b
# The codes 10 to 15         g
# never occur, so they     e   c
# are don't-cares.           d
name: seven_segment
inputs: {x: 4}
outputs: [a, b, c, d, e, f, g]
gates:
  a: x[3] | x[1] | XNOR(x[2], x[0])
  b: ~x[2] | XNOR(x[1], x[0])
  c: x[2] | ~x[1] | x[0]
  d: x[3] | ~x[2] & ~x[0] | x[1] & ~x[0] | x[1] & ~x[2] | x[2] & ~x[1] & x[0]
  e: x[1] - x[2] - 2*x[0] >= 0
  f: 2*x[3] + x[2] - x[1] - x[0] >= 0
  g: x[3] | XOR(x[2], x[1]) | x[1] & ~x[0]
truth_table: |
  x  | a b c d e f g
  0  | 1 1 1 1 1 1 0
  1  | 0 1 1 0 0 0 0
  2  | 1 1 0 1 1 0 1
  3  | 1 1 1 1 0 0 1
  4  | 0 1 1 0 0 1 1
  5  | 1 0 1 1 0 1 1
  6  | 1 0 1 1 1 1 1
  7  | 1 1 1 0 0 0 0
  8  | 1 1 1 1 1 1 1
  9  | 1 1 1 1 0 1 1
  10 | - - - - - - -
  11 | - - - - - - -
  12 | - - - - - - -
  13 | - - - - - - -
  14 | - - - - - - -
  15 | - - - - - - -
