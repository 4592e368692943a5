// The three plots: the selected gate, the input plane, and the hidden space.

const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [1, 1],
];

const distinct = (values) => [...new Set(values)];

/** A gate's sum as a·x + b·y + c over two signals, with any others held at `values`. */
function lineOf({ perceptron, sources }, [across, up], values) {
  const coefficients = [0, 0, perceptron.shape.at(-1)];
  sources.forEach((source, at) => {
    if (source === across || source === up) coefficients[source === across ? 0 : 1] += perceptron.shape[at];
    else coefficients[2] += perceptron.shape[at] * values[source];
  });
  return coefficients;
}

/** A gate as a function of two signals, with any others held at `values`. */
function sliceOf(node, [across, up], values, fire) {
  const moved = [...values];
  return (x, y) => {
    moved[across] = x;
    if (up !== undefined) moved[up] = y;
    return fire(node, moved);
  };
}

class GatePlane {
  constructor(lab) {
    this.lab = lab;
    this.plot = new Plot(byId("gate-plane"));
    this.choices = [byId("across"), byId("up")];
    for (const choice of this.choices) choice.addEventListener("change", () => this.choose(choice));
  }

  choose(choice) {
    const other = this.choices.find((each) => each !== choice);
    if (other.selectedIndex === choice.selectedIndex) other.selectedIndex = choice.selectedIndex ? 0 : 1;
    this.update();
  }

  update() {
    const { lab } = this;
    const node = lab.selected;
    const signals = distinct(node?.sources ?? []);
    byId("gate-plane").hidden = !signals.length;
    if (!signals.length) return;
    const label = (signal) => lab.circuit[signal]?.label ?? "";
    if (node !== this.node) this.choices.forEach((choice, at) => fillSelect(choice, signals.map(label), at));
    this.node = node;
    const axes = this.choices.map((choice) => signals[choice.selectedIndex]);
    const { values } = lab.own;
    const held = signals.filter((signal) => !axes.includes(signal));
    byId("axes").hidden = !held.length;
    const holding = held.slice(0, 4).map((signal) => `${label(signal)} = ${lab.own.valueText(signal)}`);
    setText(byId("held"), `with ${holding.join(", ")}${held.length > 4 ? ", …" : ""}`);
    const atCorner = sliceOf(node, axes, values, lab.own.fire);
    const flat = signals.length === 1;
    const points = (
      flat
        ? [
            [0, 0.5],
            [1, 0.5],
          ]
        : CORNERS
    ).map(([x, y]) => ({
      x,
      y,
      value: atCorner(x, y),
      current: Math.round(values[axes[0]]) === x && (flat || Math.round(values[axes[1]]) === y),
    }));
    this.plot.draw({
      axes: axes.map(label),
      region: sliceOf(node, axes, values, lab.own.fireBetween),
      lines: [{ label: "sum = 0", coefficients: lineOf(node, axes, values) }],
      points,
    });
  }
}

/** For circuits of two input bits. */
class OutputPlanes {
  constructor(lab) {
    this.lab = lab;
    this.inputPlot = new Plot(byId("input-plane"));
    this.hiddenPlot = new Plot(byId("hidden-plane"));
    this.outputs = lab.circuit.filter((node) => node.kind === "output");
    this.choice = byId("output-choice");
    fillSelect(
      this.choice,
      this.outputs.map((node) => node.label),
      0,
    );
    this.choice.hidden = this.outputs.length < 2;
    this.choice.addEventListener("change", () => this.update());
    byId("planes").hidden = false;
  }

  update() {
    const { lab } = this;
    const [driver] = this.outputs[this.choice.selectedIndex].sources;
    const rows = CORNERS.map((bits) => {
      const values = propagate(lab.circuit, bits, lab.own.fire);
      const current = bits.every((bit, at) => bit === lab.bits[at]);
      return { bits, values, point: { value: values[driver], current, choose: () => lab.setBits(bits) } };
    });
    this.drawInputs(driver, rows);
    this.drawHidden(lab.circuit[driver], rows);
  }

  drawInputs(driver, rows) {
    const [{ circuit }, { fireBetween }] = [this.lab, this.lab.own];
    const cone = new Set([driver]);
    for (let index = driver; index >= 0; index--) {
      if (cone.has(index)) for (const source of circuit[index].sources) cone.add(source);
    }
    // Only a gate that reads nothing but inputs has a straight line here.
    const straight = this.lab.gates.filter(
      ({ signal, sources }) => cone.has(signal) && sources.every((source) => source < 2),
    );
    const [needed, scratch] = [circuit.slice(0, driver + 1), []];
    this.inputPlot.draw({
      axes: [circuit[0].label, circuit[1].label],
      region: (x, y) => propagate(needed, [x, y], fireBetween, scratch)[driver],
      lines: straight.map((node) => ({ label: node.label, coefficients: lineOf(node, [0, 1], []) })),
      points: rows.map(({ bits: [x, y], point }) => ({ x, y, ...point })),
    });
  }

  drawHidden(node, rows) {
    const [{ circuit }, { fireBetween }] = [this.lab, this.lab.own];
    const axes = distinct(node.sources);
    byId("hidden-plane").hidden = axes.length !== 2 || axes.every((signal) => signal < 2);
    if (byId("hidden-plane").hidden) return;
    this.hiddenPlot.draw({
      axes: axes.map((signal) => circuit[signal].label),
      region: sliceOf(node, axes, rows[0].values, fireBetween),
      lines: [{ label: node.label, coefficients: lineOf(node, axes, []) }],
      points: rows.map(({ bits, values, point }) => ({
        x: values[axes[0]],
        y: values[axes[1]],
        label: bits.join(""),
        ...point,
      })),
    });
  }
}
