// Keeps the compiled network in step with the circuit. The layers come from the compiler, and the
// weights follow the rules of compiler/assembly.py.

const LARGEST_LISTED_TOTAL = 65536n;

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

function compileInto(network, circuit, smooth) {
  const neurons = network.filter(({ kind }) => kind === "gate" || kind === "copy");
  const rows = neurons.map((neuron) => stepNeuron(neuron, network, circuit));
  const largest = Math.max(...rows.map((row) => toFloat(ratio(total(row.map(abs))))), 1);
  const gain = BigInt(Math.ceil(Math.log(Math.max(32 * largest, 200)) / (7 / 8)));
  neurons.forEach((neuron, at) => {
    const row = rows[at];
    const steep = row.map((value, place) => gain * (place < row.length - 1 ? 2n * value : 2n * value - 1n));
    neuron.perceptron = smooth ? Perceptron.ofIntegers(steep) : centred(row);
  });
}
