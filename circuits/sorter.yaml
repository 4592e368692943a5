# Sorts n numbers of w bits, by insertion. Its assertions say what sorting is, and not how to do it.
parameters: {n: 4, w: 2}
inputs: {x: n*w}
outputs: {y: n*w}
gates:
  for i in range(n):
    moving[i][0]: x[i*w + w - 1:i*w]
    for j in range(i):
      row[i][j]: min(row[i - 1][j], moving[i][j])
      moving[i][j + 1]: max(row[i - 1][j], moving[i][j])
    row[i][i]: moving[i][i]
    y[i*w + w - 1:i*w]: row[n - 1][i]
let:
  for i in range(n):
    given[i]: x[i*w + w - 1:i*w]
    sorted[i]: y[i*w + w - 1:i*w]
    for j in range(n):
      same_in[i][j]: given[j] == given[i]
      same_out[i][j]: sorted[j] == given[i]
assert:
  - for i in range(n - 1):
      - sorted[i] <= sorted[i + 1]
  - for i in range(n):                  # each number comes out as often as it went in
      - popcount(same_out[i]) == popcount(same_in[i])
