// The state of the page. Views read it, call its methods, and are updated after each change.

/** One evaluation of a model, and its values as text. */
class Evaluation {
  constructor(nodes, bits, smooth, gain) {
    Object.assign(this, { nodes, smooth, gain });
    this.fire = smooth ? smoothStep(gain) : exactStep;
    // For points between the corners, which only shade a plot.
    this.fireBetween = smooth ? this.fire : floatStep;
    this.values = propagate(nodes, bits, this.fire);
  }

  valueText(index) {
    const value = this.values[index];
    return this.smooth && this.nodes[index].kind !== "input" ? shortFloat(value) : String(value);
  }

  sumText(index) {
    const { perceptron, sources } = this.nodes[index];
    if (this.smooth) return shortFloat(floatSum(perceptron.reals, sources, this.values));
    return shortNumber(ratio(perceptron.scaledSum(sources, this.values), perceptron.scale));
  }
}

class Lab {
  constructor(data) {
    const { inputs, outputs, bits, frames, fileName } = data;
    Object.assign(this, { data, inputs, outputs, bits, frames, fileName });
    Object.assign(this, { view: data[data.firstView], smooth: false, gain: 1, revision: 0, watchers: [] });
    this.circuit = data.circuit.nodes;
    this.gates = this.circuit.filter((node) => node.kind === "gate");
    this.selected = this.gates[0];
    this.check = new Check(data.check, outputs);
    this.reset();
  }

  watch(watchers) {
    this.watchers = watchers;
    this.refresh();
  }

  toggle(position) {
    this.setBits(this.bits.map((bit, at) => (at === position ? 1 - bit : bit)));
  }

  setBits(bits) {
    this.bits = bits;
    this.refresh();
  }

  select(signal) {
    this.selected = this.circuit[signal];
    this.refresh();
  }

  /** Sets any of `view`, `smooth` and `gain`. */
  setDisplay(settings) {
    Object.assign(this, settings);
    this.revise();
  }

  /** Sets a weight of the selected gate, or at the last position its bias. */
  setNumber(position, number) {
    const { numbers } = this.selected.perceptron;
    this.selected.perceptron = new Perceptron(numbers.map((old, at) => (at === position ? number : old)));
    this.edited = true;
    this.revise();
  }

  reset() {
    this.showFrame(this.frames.length - 1);
  }

  showFrame(frame) {
    const learned = this.frames[frame]?.numbers ?? {};
    this.gates.forEach(
      (gate, at) => (gate.perceptron = Perceptron.parse(learned[at] ?? this.data.numbers[at])),
    );
    Object.assign(this, { frame, edited: false });
    this.revise();
  }

  /** A gate is untrained until one of its numbers is set. */
  functionOf(node) {
    const isUntrained = node.untrained && !this.circuit[node.signal].perceptron.reals.some(Boolean);
    return isUntrained ? "untrained" : functionName(node.perceptron);
  }

  yaml() {
    const numbers = this.gates.flatMap((gate) => gate.perceptron.numbers);
    return this.data.yaml
      .map((piece) => (typeof piece === "string" ? piece : formatNumber(numbers[piece])))
      .join("");
  }

  /** After a change that may touch any row. */
  revise() {
    if (this.view === this.data.network) compileInto(this.view.nodes, this.circuit, this.smooth);
    this.verdict = this.check.judge(this.circuit);
    this.revision++;
    this.refresh();
  }

  refresh() {
    const { view, bits, smooth } = this;
    // The editor and the plots are about the circuit, whichever view the diagram and the table show.
    this.own = new Evaluation(this.circuit, bits, smooth, this.gain);
    this.shown = view === this.data.circuit ? this.own : new Evaluation(view.nodes, bits, smooth, 1);
    this.row = this.check.find(bits);
    for (const watcher of this.watchers) watcher.update();
  }
}
