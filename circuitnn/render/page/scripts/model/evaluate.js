// Evaluates a model on many rows at once. models.py describes a model; scene.js gives its gates their
// `perceptron` and `activation`. A column holds one signal on every row, as a Uint8Array if that is a bit.

const ACTIVATIONS = {
  sigmoid: (sum) => 1 / (1 + Math.exp(-sum)),
  tanh: Math.tanh,
  sign: Math.sign,
  bipolar: (sum) => (sum >= 0 ? 1 : -1),
  relu: (sum) => Math.max(sum, 0),
  linear: (sum) => sum,
  // The logits, until `softmax` has seen the whole layer.
  softmax: (sum) => sum,
};

const distinct = (values) => [...new Set(values)];
const holdsBits = (column) => column instanceof Uint8Array;

/** From rows such as "0110". */
function columnsOf(rows, width) {
  return Array.from({ length: width }, (_, at) => {
    const column = new Uint8Array(rows.length);
    for (let row = 0; row < rows.length; row++) column[row] = rows[row][at] === "1";
    return column;
  });
}

const rowOf = (columns, row) => columns.map((column) => column[row]);

/** Writes w·x + b of each row into `sums`. */
function weightedSums(numbers, columns, sums) {
  sums.fill(numbers.at(-1));
  columns.forEach((column, at) => {
    const weight = numbers[at];
    for (let row = 0; row < sums.length; row++) sums[row] += weight * column[row];
  });
  return sums;
}

/** One gate's column, from those of its inputs. A step on bits is exact, and a tie gives 0. */
function fire({ perceptron, activation }, columns, gain, sums) {
  if (activation !== "step") {
    const curve = ACTIVATIONS[activation];
    const values = weightedSums(perceptron.reals, columns, new Float64Array(sums.length));
    for (let row = 0; row < values.length; row++) values[row] = curve(gain * values[row]);
    return values;
  }
  const bits = new Uint8Array(sums.length);
  if (!perceptron.isExactInFloats && columns.every(holdsBits)) {
    return bits.map((_, row) => perceptron.scaledSum(rowOf(columns, row)) > 0n);
  }
  weightedSums(perceptron.boundary, columns, sums);
  for (let row = 0; row < bits.length; row++) bits[row] = sums[row] > 0;
  return bits;
}

function softmax(logits) {
  for (let row = 0; row < logits[0].length; row++) {
    const values = rowOf(logits, row);
    const largest = Math.max(...values);
    const powers = values.map((value) => Math.exp(value - largest));
    const sum = powers.reduce((a, b) => a + b);
    logits.forEach((column, at) => (column[row] = powers[at] / sum));
  }
}

/** What a stored network takes for an input from 0 to 1. */
const levelOf = ({ levels: [low, high] = [0, 1] }, input) => low + input * (high - low);

/** Every signal's column, given those of the inputs and the state. */
function evaluate(model, inputs, rowCount) {
  const sums = new Float64Array(rowCount);
  const takesBits = levelOf(model, 0) === 0 && levelOf(model, 1) === 1;
  const columns = inputs.map((each) =>
    takesBits ? each : Float64Array.from(each, (x) => levelOf(model, x)),
  );
  const { nodes } = model;
  for (let signal = inputs.length; signal < nodes.length; signal++) {
    const { sources, activation, layer } = nodes[signal];
    const read = sources.map((source) => columns[source]);
    columns.push(fire(nodes[signal], read, model.gain, sums));
    if (activation === "softmax" && nodes[signal + 1]?.layer !== layer) {
      softmax(columns.filter((_, each) => nodes[each].layer === layer));
    }
  }
  return columns;
}

const evaluateRows = (model, rows) => evaluate(model, columnsOf(rows, rows[0].length), rows.length);

/** The value above which a signal counts as 1. */
function midpoint(model, signal) {
  const { kind, activation } = model.nodes[signal];
  if (kind === "input") return levelOf(model, 0.5);
  if (["probability", "logit"].includes(model.read) && model.drivers.includes(signal)) {
    return model.read === "logit" ? 0 : 0.5;
  }
  return ["step", "sigmoid", "softmax"].includes(activation) ? 0.5 : 0;
}

/** A signal's column as bits. */
function bitsOf(model, columns, signal) {
  if (holdsBits(columns[signal])) return columns[signal];
  const middle = midpoint(model, signal);
  return new Uint8Array(columns[signal].length).map((_, row) => columns[signal][row] > middle);
}

/** A signal, and all that it depends on. */
function coneOf({ nodes }, signal) {
  const cone = new Set([signal]);
  for (const member of cone) for (const source of nodes[member].sources) cone.add(source);
  return cone;
}
