# Five Boolean gates, but only two perceptrons. A linear inequality is one perceptron.
name: full_adder
inputs: [a, b, cin]
outputs: [sum, cout]
gates:
  cout: a + b + cin >= 2
  sum: a + b + cin - 2*cout >= 1  # what is left once the carry is taken away
spec:
  sum: a ^ b ^ cin
  cout: MAJ(a, b, cin)
