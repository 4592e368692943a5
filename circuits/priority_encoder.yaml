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
spec:
  valid: request != 0
  # The mask keeps the requests whose number has bit j. They outweigh the rest if the highest is among them.
  for j in range(k):
    index[j]: 2 * (request & repeat(concat(repeat(1, 2**j), repeat(0, 2**j)), 2**(k - 1 - j))) > request
