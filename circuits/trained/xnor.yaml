# XNOR as a 2-10-1 network: a tanh layer, Adam and cross-entropy.
# A tanh gate gives -1 to 1 while it learns, and 0 or 1 once it is hardened.
# Two hidden gates would do, so several of the ten end up as duplicates or constants.
name: xnor
inputs: [x1, x2]
outputs: [y]
gates:
  h:
    inputs: [x1, x2]
    width: 10
    activation: tanh
    train: true
  y: {inputs: [h], train: true}
truth_table: |
  x1 x2 | y
  0  0  | 1
  0  1  | 0
  1  0  | 0
  1  1  | 1
training: {optimizer: adam, loss: cross-entropy, learning_rate: 0.05, target_loss: 0.002}
