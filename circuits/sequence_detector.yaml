# Fires on the last bit of each 1011 in its input, overlaps included.
inputs: [x]
outputs: [found]
state: {matched: 2}                     # how much of 1011 has just been seen
gates:
  found: (matched == 3) & x
next:
  matched: MUX(matched, 1, 1, 3, 1) if x else MUX(matched, 0, 2, 0, 2)
spec:
  found: concat(past(past(past(x))), past(past(x)), past(x), x) == 0b1011
