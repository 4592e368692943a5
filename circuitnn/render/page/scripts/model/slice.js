// A gate cut down to the plane of two signals, for a plot.

/** Whether all that a model does fits in one plane. */
const hasPlanes = (model) => inputWidth(model) === 2 && model.ports.every((port) => port.role !== "state");

/** A signal's values when it is off and on, or null if it has no such levels. */
function levelsOf(model, signal) {
  const { kind, activation } = model.nodes[signal];
  if (kind === "input") return model.levels ?? [0, 1];
  return (
    { step: [0, 1], sigmoid: [0, 1], softmax: [0, 1], tanh: [-1, 1], sign: [-1, 1], bipolar: [-1, 1] }[
      activation
    ] ?? null
  );
}

/** One gate as a function of one or two signals, with any others held as they are in a row. */
class Slice {
  constructor(row, signal, axes) {
    Object.assign(this, { row, signal, axes, node: row.model.nodes[signal] });
    this.levels = axes.map((axis) => levelsOf(row.model, axis));
  }

  /** A ReLU's values have no range to plot, and a softmax depends on its whole layer. */
  get canBePlotted() {
    return this.axes.length > 0 && !this.levels.includes(null) && this.node.activation !== "softmax";
  }

  get plotAxes() {
    const ticks = (at) => this.levels[at].map((level) => String(level).replace("-", "−"));
    return this.axes.map((axis, at) => ({ label: this.row.model.nodes[axis].label, ticks: ticks(at) }));
  }

  /** Where a row lies along an axis. */
  place(row, at) {
    const [low, high] = this.levels[at];
    return (row.value(this.axes[at]) - low) / (high - low);
  }

  /** From 0 to 1, at some places along the axes. */
  values(places) {
    const { row, node } = this;
    const { length } = places[0];
    const columns = node.sources.map((source) => {
      const at = this.axes.indexOf(source);
      if (at < 0) return new row.columns[source].constructor(length).fill(row.value(source));
      const [low, high] = this.levels[at];
      return low === 0 && high === 1
        ? places[at]
        : Float64Array.from(places[at], (x) => low + x * (high - low));
    });
    return shades(row.model, this.signal, fire(node, columns, row.model.gain, new Float64Array(length)));
  }

  /** Where the gate turns on, as a·x + b·y + c = 0. */
  get line() {
    const { perceptron, sources, activation, label } = this.node;
    const numbers = activation === "step" ? perceptron.boundary : perceptron.reals;
    const coefficients = [0, 0, numbers.at(-1)];
    if (activation === "linear" || activation === "relu")
      coefficients[2] -= midpoint(this.row.model, this.signal);
    sources.forEach((source, position) => {
      const at = this.axes.indexOf(source);
      const [low, high] = this.levels[at] ?? [this.row.value(source)];
      coefficients[2] += numbers[position] * low;
      if (at >= 0) coefficients[at] += numbers[position] * (high - low);
    });
    return { label, coefficients };
  }
}

/** A signal's column, moved so that above 0.5 is on. */
function shades(model, signal, column) {
  const shift = 0.5 - midpoint(model, signal);
  return shift ? column.map((value) => value + shift) : column;
}
