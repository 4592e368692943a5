# Hand-set and trained gates in one circuit.
name: half_adder
inputs: [a, b]
outputs: [sum, carry]
gates:
  carry: {inputs: [a, b], train: AND}                      # taught its own function
  either: {inputs: [a, b], weights: [1, 1], bias: -0.5}    # an OR, set by hand
  not_both: {inputs: [a, b], train: true}                  # learned from the spec...
  sum: AND(either, not_both)                               # ...through this fixed gate
spec:
  sum: a ^ b
  carry: a & b
