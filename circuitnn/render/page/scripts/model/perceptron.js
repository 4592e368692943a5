// The perceptron, in exact numbers. It gives 1 when w·x + b > 0.

class Perceptron {
  static #parsed = new WeakMap();

  /** `numbers` are the exact weights, then the bias. */
  constructor(numbers) {
    this.numbers = numbers;
    this.scale = numbers.reduce((scale, { bottom }) => (scale / gcd(scale, bottom)) * bottom, 1n);
    const integers = numbers.map(({ top, bottom }) => top * (this.scale / bottom));
    this.weights = integers.slice(0, -1);
    this.bias = integers.at(-1);
    this.reals = numbers.map(toFloat);
    // `boundary` is the same line in floats that neither overflow nor vanish. Often it is exact on bits.
    const size = total(integers.map(abs));
    this.isExactInFloats = size <= LARGEST_EXACT;
    this.boundary = integers.map((top) => toFloat({ top, bottom: this.isExactInFloats ? 1n : size }));
  }

  /** The same list of texts gives the same perceptron, so an edit reads only one gate again. */
  static parse(texts) {
    if (!Perceptron.#parsed.has(texts)) Perceptron.#parsed.set(texts, new Perceptron(texts.map(parseNumber)));
    return Perceptron.#parsed.get(texts);
  }

  static ofIntegers(integers) {
    return new Perceptron(integers.map((value) => ratio(value)));
  }

  /** w·x + b, times `scale`. */
  scaledSum(bits) {
    return total(this.weights.filter((_, at) => bits[at])) + this.bias;
  }

  /** Weights with no common factor, and the threshold that their sum must reach to fire. */
  integerForm() {
    const factor = this.weights.reduce(gcd, 0n) || 1n;
    const remainder = ((-this.bias % factor) + factor) % factor;
    return [this.weights.map((weight) => weight / factor), (-this.bias - remainder) / factor + 1n];
  }
}
