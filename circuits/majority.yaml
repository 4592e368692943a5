# A vote among five is one perceptron. A bus among the inputs stands for its bits.
name: majority
inputs: {votes: 5}
outputs: [y]
gates:
  y: {inputs: [votes], weights: [1, 1, 1, 1, 1], threshold: 2.5}
spec:
  y: popcount(votes) >= 3
