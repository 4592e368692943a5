// The three plots: the chosen gate's decision line and, with two input bits, the input plane and the hidden space.

const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [1, 1],
];
// More lines than this in one plot could not be told apart.
const MOST_LINES = 12;

class PlanesPanel {
  constructor(store) {
    this.store = store;
    this.plots = Object.fromEntries(
      ["gate", "input", "hidden"].map((name) => [name, new Plot(byId(`${name}-plane`))]),
    );
    this.drawGate = memoized(() => this.gatePlane(store.scene));
    this.drawOutput = memoized(() => this.outputPlanes(store.scene));
    this.choices = [byId("across"), byId("up")];
    this.choices.forEach((choice, at) =>
      choice.addEventListener("change", () => {
        const { axes } = store.state;
        const isSwap = choice.selectedIndex === axes[1 - at];
        store.update({ axes: isSwap ? axes.toReversed() : axes.with(at, choice.selectedIndex) });
      }),
    );
    byId("output-choice").addEventListener("change", ({ target }) =>
      store.update({ output: target.selectedIndex }),
    );
    this.listAxes = memoized(() => {
      const { nodes } = store.scene.model;
      const labels = distinct(nodes[store.scene.selected].sources).map((signal) => nodes[signal].label);
      for (const choice of this.choices) fillSelect(choice, labels);
    });
    this.listOutputs = memoized((ports) => {
      const labels = [];
      for (const { label, positions } of ports.filter(isOutput)) {
        positions.forEach(
          (position, at) => (labels[position] = positions.length > 1 ? `${label}[${at}]` : label),
        );
      }
      fillSelect(byId("output-choice"), labels);
    });
  }

  draw({ state, model, row, selected }) {
    if (selected >= 0) this.drawGate(row, selected, state.axes);
    byId("planes").hidden = !hasPlanes(model) || model.read === "argmax";
    if (!byId("planes").hidden) this.drawOutput(row, selected, state.output);
    this.choices.forEach((choice, at) => (choice.selectedIndex = state.axes[at]));
    byId("output-choice").selectedIndex = state.output;
  }

  gatePlane({ state, model, row, selected }) {
    const signals = distinct(model.nodes[selected].sources);
    const axes = signals.length > 2 ? state.axes.map((at) => signals[at]) : signals;
    const slice = new Slice(row, selected, axes);
    byId("gate-plane").hidden = !slice.canBePlotted;
    byId("axes").hidden = !slice.canBePlotted || signals.length <= 2;
    if (!slice.canBePlotted) return;
    this.listAxes(state.view, selected);
    const corners = CORNERS.filter(([, y]) => axes.length === 2 || !y);
    const values = slice.values(
      columnsOf(
        corners.map((corner) => corner.join("")),
        2,
      ),
    );
    const points = corners.map((corner, at) => ({
      x: corner[0],
      y: axes.length === 2 ? corner[1] : 0.5,
      bit: Number(values[at] > 0.5),
      isCurrent: axes.every((axis, along) => row.bit(axis) === corner[along]),
    }));
    const lines = [{ ...slice.line, label: "Σ = 0", isChosen: true }];
    this.plots.gate.draw({ axes: slice.plotAxes, region: slice.values(SAMPLE_COLUMNS), lines, points });
  }

  outputPlanes(scene) {
    const { state, model, table, row, selected } = scene;
    const { rows, needs } = this.store.data.table;
    const driver = model.drivers[state.output];
    this.listOutputs(model.ports);
    byId("output-choice").hidden = model.drivers.length < 2;
    byId("plane-key").classList.toggle("has-targets", Boolean(table.isChecked));
    const corners = rows.map((bits, index) => {
      const corner = new Row(model, table.columns, index);
      const need = table.isChecked ? needs[index][state.output] : "-";
      const point = {
        bit: corner.bit(driver),
        target: need === "-" ? undefined : Number(need),
        isCurrent: bits === state.bits,
        choose: () => this.store.update({ bits }),
      };
      return { bits, corner, point };
    });
    // Only a gate that reads nothing but inputs has a straight line here.
    const isStraight = (signal) =>
      model.nodes[signal].kind === "gate" && model.nodes[signal].sources.every((source) => source < 2);
    const straight = [...coneOf(model, driver)].filter(isStraight).sort((a, b) => a - b);
    const drawn = straight.filter((signal, at) => at < MOST_LINES || signal === selected);
    const lineOf = (slice) => ({ ...slice.line, isChosen: slice.signal === selected });
    this.plots.input.draw({
      axes: new Slice(row, driver, [0, 1]).plotAxes,
      region: shades(model, driver, evaluate(model, SAMPLE_COLUMNS, SAMPLES ** 2)[driver]),
      lines: drawn.map((signal) => lineOf(new Slice(row, signal, [0, 1]))),
      points: corners.map(({ bits, point }) => ({ x: Number(bits[0]), y: Number(bits[1]), ...point })),
    });
    const hidden = new Slice(row, driver, distinct(model.nodes[driver].sources));
    byId("hidden-plane").hidden = hidden.axes.length !== 2 || isStraight(driver) || !hidden.canBePlotted;
    if (byId("hidden-plane").hidden) return;
    this.plots.hidden.draw({
      axes: hidden.plotAxes,
      region: hidden.values(SAMPLE_COLUMNS),
      lines: [lineOf(hidden)],
      points: corners.map(({ bits, corner, point }) => ({
        x: hidden.place(corner, 0),
        y: hidden.place(corner, 1),
        label: bits,
        ...point,
      })),
    });
  }
}
