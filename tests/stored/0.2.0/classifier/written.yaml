name: pets
inputs: [heavy, striped]
outputs: [kind]
features:
  heavy: weight > 6.5
  striped: coat == "striped"
labels:
  kind: [cat, dog]
gates:
  kind: INH(heavy, striped)
