name: pets
features:
  heavy: weight > 6.5
  striped: coat == "striped"
labels: {kind: [cat, dog]}
gates:
  kind: heavy & ~striped
