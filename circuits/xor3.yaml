# Three-input XOR from two copies of another file.
name: xor3
uses: {xor2: xor.yaml}
inputs: [a, b, c]
outputs: [y]
gates:
  ab: xor2(a, b)
  y: xor2(ab, c)
truth_table: |
  a b c | y
  0 0 0 | 0
  0 0 1 | 1
  0 1 0 | 1
  0 1 1 | 0
  1 0 0 | 1
  1 0 1 | 0
  1 1 0 | 0
  1 1 1 | 1
