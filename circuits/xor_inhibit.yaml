# XOR as "either, unless both". Trained networks often find this form.
name: xor_inhibit
inputs: [x1, x2]
outputs: [y]
gates:
  either: OR(x1, x2)
  both: AND(x1, x2)
  y: INH(either, both)
spec:
  y: x1 ^ x2
