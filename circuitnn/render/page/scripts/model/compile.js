// Keeps the compiled network in step with the circuit. The layers come from the compiler, and the
// weights follow the rules of compiler/assembly.py.

const LARGEST_LISTED_TOTAL = 65536n;

/** Whole-number weights, one for each of the neuron's sources, and then its bias. */
function stepNeuron(neuron, network, circuit) {
  if (neuron.kind === "copy") return [1n, 0n];
  const { perceptron, sources } = circuit[neuron.origin];
  const merged = neuron.sources.map((source) =>
    total(perceptron.weights.filter((_, at) => sources[at] === network[source].origin)),
  );
  const [weights, threshold] = Perceptron.ofIntegers([...merged, perceptron.bias]).integerForm();
  return [...weights, 1n - threshold];
}

/** The same neuron, with its threshold midway between the nearest sums on either side. */
function centred(row) {
  const weights = row.slice(0, -1);
  const threshold = 1n - row.at(-1);
  const size = total(weights.map(abs));
  const start = threshold - total(weights.filter((weight) => weight < 0));
  let [below, above] = [start - 1n, start];
  if (size <= LARGEST_LISTED_TOTAL && start > 0 && start <= size) {
    const reachable = weights.reduce((sums, weight) => sums | (sums << abs(weight)), 1n);
    while (!((reachable >> below) & 1n)) below--;
    while (!((reachable >> above) & 1n)) above++;
  }
  const bias = ratio(2n * (start - threshold) - below - above, 2n);
  return new Perceptron([...weights.map((weight) => ratio(weight)), bias]);
}

/** The network's nodes with their weights, given the circuit's. */
function compiledNodes(network, circuit, smooth) {
  const rows = network.map((node) => (node.kind === "input" ? [] : stepNeuron(node, network, circuit)));
  const largest = Math.max(...rows.map((row) => toFloat(ratio(total(row.map(abs))))), 1);
  const gain = BigInt(Math.ceil(Math.log(Math.max(32 * largest, 200)) / (7 / 8)));
  return network.map((node, signal) => {
    if (node.kind === "input") return node;
    const row = rows[signal];
    const steep = row.map((value, place) => gain * (place < row.length - 1 ? 2n * value : 2n * value - 1n));
    const perceptron = smooth ? Perceptron.ofIntegers(steep) : centred(row);
    return { ...node, perceptron, activation: smooth ? "sigmoid" : "step" };
  });
}
