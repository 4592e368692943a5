// The perceptron and its two evaluations. A model is a list of nodes, {kind, sources,
// perceptron}: the inputs, then gates that read earlier nodes, then the outputs.

const sigmoid = (sum) => 0.5 + 0.5 * Math.tanh(0.5 * sum);

class Perceptron {
  /** `numbers` are the exact weights, then the bias. */
  constructor(numbers) {
    this.numbers = numbers;
    this.scale = numbers.reduce((scale, { bottom }) => (scale / gcd(scale, bottom)) * bottom, 1n);
    this.weights = numbers.map(({ top, bottom }) => top * (this.scale / bottom));
    this.bias = this.weights.pop();
    this.reals = numbers.map(toFloat);
    // The same boundary in floats that neither overflow nor vanish, for drawing.
    const integers = [...this.weights, this.bias];
    const largest = integers.reduce((most, value) => (abs(value) > most ? abs(value) : most), 1n);
    this.shape = integers.map((top) => toFloat({ top, bottom: largest }));
  }

  static parse(texts) {
    return new Perceptron(texts.map(parseNumber));
  }

  static ofIntegers(integers) {
    return new Perceptron(integers.map((value) => ratio(value)));
  }

  /** w·x + b, times `scale`. */
  scaledSum(sources, values) {
    let sum = this.bias;
    for (let at = 0; at < sources.length; at++) if (values[sources[at]]) sum += this.weights[at];
    return sum;
  }

  /** Weights with no common factor, and the threshold that their sum must reach to fire. */
  integerForm() {
    const factor = this.weights.reduce(gcd, 0n) || 1n;
    const remainder = ((-this.bias % factor) + factor) % factor;
    return [this.weights.map((weight) => weight / factor), (-this.bias - remainder) / factor + 1n];
  }
}

function floatSum(numbers, sources, values) {
  let sum = numbers[sources.length];
  for (let at = 0; at < sources.length; at++) sum += numbers[at] * values[sources[at]];
  return sum;
}

/** Every node's value, given the inputs and what one gate does. */
function propagate(nodes, inputs, fire, values = []) {
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    if (node.perceptron) values[index] = fire(node, values);
    else values[index] = node.kind === "input" ? inputs[index] : values[node.sources[0]];
  }
  return values;
}

// What one gate does. Only the first decides anything: it is exact, and a sum of 0 gives 0.
const exactStep = ({ perceptron, sources }, values) => Number(perceptron.scaledSum(sources, values) > 0n);
const floatStep = ({ perceptron, sources }, values) =>
  Number(floatSum(perceptron.shape, sources, values) > 0);
const smoothStep = (gain) => (node, values) =>
  sigmoid(gain * floatSum(node.perceptron.reals, node.sources, values));

const outputsOf = (nodes, values) => values.filter((_, index) => nodes[index].kind === "output");

/** A port's value, as text. */
function portValue({ positions, signed }, bits) {
  const pattern = positions.reduceRight((value, position) => value * 2n + BigInt(bits[position]), 0n);
  return String(signed ? BigInt.asIntN(positions.length, pattern) : pattern);
}
