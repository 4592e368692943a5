# The classic 2-2-1 sigmoid network, learned by backpropagation.
# Nobody tells the hidden gates what to be: `circuitnn explain` shows what they became.
name: xor
inputs: [x1, x2]
outputs: [y]
gates:
  h: {inputs: [x1, x2], width: 2, train: true}   # a layer: h[0] and h[1]
  y: {inputs: [h], train: true}
spec:
  y: x1 ^ x2
training: {optimizer: sgd, loss: mse, learning_rate: 1, epochs: 10000, seed: 0}
