- id: circuitnn-verify
  name: circuitnn verify
  description: Prove each changed circuit file, and each one that uses a changed file, against its own checks.
  entry: circuitnn verify --changed
  language: python
  # A commit that only deletes a file passes no names, and may still break a circuit.
  always_run: true
  require_serial: true
