# A ripple-carry adder: four full adders, so eight perceptrons. Bit 0 is the least significant.
name: adder4
uses: {fa: full_adder.yaml}
inputs: {a: 4, b: 4}
outputs: {s: 5}
gates:
  bit0: fa(a[0], b[0], 0)
  bit1: fa(a[1], b[1], bit0.cout)
  bit2: fa(a[2], b[2], bit1.cout)
  bit3: fa(a=a[3], b=b[3], cin=bit2.cout)
  s[0]: bit0.sum  # a bare name is a wire, and costs no gate
  s[1]: bit1.sum
  s[2]: bit2.sum
  s[3]: bit3.sum
  s[4]: bit3.cout
spec:
  s: a + b
