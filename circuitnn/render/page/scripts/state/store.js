// The one state of the page, and the actions that replace it. After each, every panel draws the new scene.

const MOST_CYCLES = 512;
const NO_EDITS = {};

function firstState(data) {
  return {
    view: data.firstView,
    smooth: Boolean(data.network?.isStored),
    // The steepness of the sigmoids.
    gain: 1,
    frame: data.replay ? data.replay.frames.length - 1 : 0,
    playing: false,
    // By signal: a gate's weights and bias, as exact texts.
    edits: NO_EDITS,
    // The inputs now, those of the earlier cycles, and the state before the first.
    bits: data.bits,
    past: [],
    start: data.start,
    // The chosen gate's name, the open sheet, and what the planes show.
    gate: null,
    sheet: 0,
    output: 0,
    axes: [0, 1],
    // Text that is being typed: {field, before, isValid}. Any other change ends it.
    draft: null,
  };
}

class Store {
  #listeners = [];
  #sceneOf;
  #undone = [];
  #done = [];
  // The control whose changes make up the latest undo step, until it is let go.
  #gesture = null;

  constructor(data, state) {
    this.data = data;
    this.#sceneOf = sceneMaker(data);
    this.scene = this.#sceneOf(state);
  }

  get state() {
    return this.scene.state;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  subscribe(listener) {
    this.#listeners.push(listener);
    listener(this.scene);
  }

  update(changes = {}) {
    this.scene = this.#sceneOf({ ...this.state, draft: null, ...changes });
    for (const listener of this.#listeners) listener(this.scene);
  }

  /** Sets `view` or `smooth`. A network file has only its stored network and its circuit of steps. */
  show(choice) {
    let { view, smooth } = { ...this.state, ...choice };
    if (this.data.isNetworkFile) {
      smooth = choice.smooth ?? view === "network";
      view = smooth ? "network" : "circuit";
    }
    this.update({ view, smooth, ...(view !== this.state.view && { sheet: 0, output: 0, axes: [0, 1] }) });
  }

  setBits(signals, values, draft = null) {
    const bits = [...this.state.bits];
    signals.forEach((signal, at) => (bits[signal] = values[at]));
    this.update({ bits: bits.join(""), draft });
  }

  flip(signal) {
    this.setBits([signal], [1 - this.state.bits[signal]]);
  }

  tick() {
    const { past, bits } = this.state;
    if (past.length < MOST_CYCLES) this.update({ past: [...past, bits] });
  }

  /** Goes to the last cycle of a run. */
  showRun({ start, inputs }) {
    this.update({ start, past: inputs.slice(0, -1), bits: inputs.at(-1) });
  }

  /** Also opens the gate's sheet, and plots an output that it reaches. */
  select(signal) {
    const { model } = this.scene;
    const isIt = (part) => part.kind === "gate" && part.signals[0] === signal;
    const reaches = (output) => coneOf(model, model.drivers[output]).has(signal);
    this.update({
      gate: model.nodes[signal].name,
      sheet: model.sheets.findIndex((sheet) => sheet.parts.some(isIt)),
      output: (hasPlanes(model) && [this.state.output, ...model.drivers.keys()].find(reaches)) || 0,
      axes: [0, 1],
    });
  }

  /** Sets a weight of the chosen gate, or at the last position its bias. */
  setNumber(position, number, gesture, draft = null) {
    const { model, selected } = this.scene;
    const numbers = model.nodes[selected].perceptron.numbers.with(position, number).map(formatNumber);
    const { frame, smooth, gain } = this.state;
    const unedited = circuitAt(this.data, frame, NO_EDITS, smooth, gain).nodes[selected].perceptron;
    const edits = { ...this.state.edits, [selected]: numbers };
    if (String(numbers) === String(unedited.numbers.map(formatNumber))) delete edits[selected];
    this.#change({ edits, draft }, gesture);
  }

  reset() {
    this.#change({ edits: NO_EDITS });
  }

  /** A frame shows what training had reached, so it drops any edits. */
  seek(frame, playing = false) {
    this.#change({ frame, playing, edits: NO_EDITS });
  }

  /** Ends a drag or some typing, so that the next edit is a step of its own. */
  letGo() {
    this.#gesture = null;
    if (this.state.draft) this.update();
  }

  undo() {
    this.#travel(this.#done, this.#undone);
  }

  redo() {
    this.#travel(this.#undone, this.#done);
  }

  /** Goes to a state from outside, such as an address. */
  load(state) {
    this.#change(state);
  }

  #change(changes, gesture = null) {
    const differs = (state) => JSON.stringify(changes.edits) !== JSON.stringify(state.edits);
    if (gesture && gesture === this.#gesture) {
      // A gesture that ends where it began leaves nothing to undo.
      if (!differs(this.#done.at(-1))) {
        this.#done.pop();
        this.#gesture = null;
      }
    } else if (differs(this.state)) {
      this.#done.push(this.state);
      this.#undone = [];
      this.#gesture = gesture;
    }
    this.update({ playing: false, ...changes });
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.state);
    this.#gesture = null;
    const { edits, frame, view, smooth, gate, sheet, output, axes } = from.pop();
    this.update({ edits, frame, view, smooth, gate, sheet, output, axes, playing: false });
  }
}
