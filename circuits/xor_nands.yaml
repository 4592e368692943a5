# XOR from four NANDs. The weights need not be equal, and "threshold: t" is "bias: -t".
name: xor_nands
inputs: [x1, x2]
outputs: [y]
gates:
  both: {inputs: [x1, x2], weights: [-0.8, -0.9], threshold: -1}
  left: {inputs: [x1, both], weights: [-0.8, -0.9], threshold: -1}
  right: {inputs: [both, x2], weights: [-0.8, -0.9], threshold: -1}
  y: {inputs: [left, right], weights: [-0.8, -0.9], threshold: -1}
reference: xor.yaml
