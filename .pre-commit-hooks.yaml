- id: circuitnn-verify
  name: circuitnn verify
  description: Prove each changed circuit file against its own checks.
  entry: circuitnn verify
  language: python
  files: (^|/)circuits/.*\.ya?ml$
  require_serial: true
