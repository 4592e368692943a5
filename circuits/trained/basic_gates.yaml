# Five gates, each one sigmoid neuron that is taught its function from zero weights.
name: basic_gates
inputs: [a, b]
outputs: [not_a, a_and_b, a_nand_b, a_or_b, a_nor_b]
gates:
  not_a: {inputs: [a], train: NOT}
  a_and_b: {inputs: [a, b], train: AND}
  a_nand_b: {inputs: [a, b], train: NAND}
  a_or_b: {inputs: [a, b], train: OR}
  a_nor_b: {inputs: [a, b], train: NOR}
training:
  optimizer: sgd
  loss: cross-entropy
  learning_rate: 0.5
  batch_size: 1        # a step after each row, in shuffled order
  init: zeros
  target_loss: 0.002   # by then every output is within 0.01 of its bit
truth_table: |
  a b | not_a a_and_b a_nand_b a_or_b a_nor_b
  0 0 | 1     0       1        0      1
  0 1 | 1     0       1        1      0
  1 0 | 0     0       1        1      0
  1 1 | 0     1       0        1      0
