// Keeps the compiled network in step with the circuit. The layers come from the compiler, and the
// weights follow the rules of neural/assembly.py.

/** Whole-number weights, one for each of the neuron's sources, and then its bias. */
function stepNeuron(neuron, network, circuit) {
  if (neuron.kind === "copy") return [1n, 0n];
  const { perceptron, sources } = circuit[neuron.signal];
  const merged = neuron.sources.map((source) =>
    total(perceptron.weights.filter((_, at) => sources[at] === network[source].signal)),
  );
  const [weights, threshold] = Perceptron.ofIntegers([...merged, perceptron.bias]).integerForm();
  return [...weights, 1n - threshold];
}

function compileInto(network, circuit, smooth) {
  const neurons = network.filter(({ kind }) => kind === "gate" || kind === "copy");
  const rows = neurons.map((neuron) => stepNeuron(neuron, network, circuit));
  const largest = Math.max(...rows.map((row) => toFloat(ratio(total(row.map(abs))))), 1);
  const gain = BigInt(Math.ceil(Math.log(Math.max(32 * largest, 200)) / (7 / 8)));
  neurons.forEach((neuron, at) => {
    const row = rows[at];
    const steep = row.map((value, place) => gain * (place < row.length - 1 ? 2n * value : 2n * value - 1n));
    neuron.perceptron = Perceptron.ofIntegers(smooth ? steep : row);
  });
}
