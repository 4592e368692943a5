description: Numbers the highest of 2**k requests. Each request that is 1 overrides those below it.
parameters: {k: 2}
inputs: {request: 2**k}
outputs: {valid: 1, index: k}
gates:
  valid: OR(request)
  highest[0]: 0
  for i in range(1, 2**k):
    highest[i]: i if request[i] else highest[i - 1]
  index: highest[2**k - 1]
assert:
  - request >> index == valid
  - valid or index == 0
