// The chosen gate: a slider and an exact field for each weight and the bias, and its sum.

const MOST_TERMS = 10;
const CURVES = { sigmoid: "σ", relu: "ReLU", linear: "" };

/** A round reach with room beyond the gate's numbers, and a step that is a power of ten. */
function sliderRange(largest) {
  const wanted = 1.5 * Math.min(Math.max(largest, 1e-3), 1e12);
  const power = Math.floor(Math.log10(wanted));
  const reach = [2, 3, 5, 10].find((leading) => leading * 10 ** power >= wanted);
  return { reach: Number(`${reach}e${power}`), step: Number(`1e${power - 1}`) };
}

function sumSentence({ model, row, selected }) {
  const { perceptron, sources, activation } = model.nodes[selected];
  const term = (number, at) => {
    const size = shortNumber({ top: abs(number.top), bottom: number.bottom });
    const sign = at ? (number.top < 0 ? " − " : " + ") : number.top < 0 ? "−" : "";
    return sign + size + (at < sources.length ? `·${row.text(sources[at])}` : "");
  };
  const terms = sources.length > MOST_TERMS ? "Σ" : perceptron.numbers.map(term).join("");
  const [sum, value] = [row.sumText(selected), row.text(selected)];
  if (activation !== "step") {
    const argument = model.gain > 1 ? `${model.gain}·Σ` : "Σ";
    return `${terms} = ${sum}, and ${CURVES[activation] ?? activation}(${argument}) =\u00a0${value}`;
  }
  const reason = sum === "0" ? ", a tie, which" : value === "1" ? " >\u00a00, so it" : " ≤\u00a00, so it";
  return `${terms} = ${sum}${reason} gives\u00a0${value}`;
}

/** Why the gate's numbers, or its activation, may not be the ones expected. */
function gateRemark({ state, model, selected }) {
  const { isStandIn, activation } = model.nodes[selected];
  if (state.draft?.isValid === false && byId("sliders").contains(state.draft.field)) {
    return "Type a number such as -0.7, 1e-2 or 1/3.";
  }
  if (model.isStored)
    return "These are the file's own weights. Circuit shows exact steps, which you can edit.";
  if (!model.isEditable) return "Compiled from the circuit. To edit it, switch to Circuit.";
  if (isStandIn) return "Training put this sigmoid in the place of the fixed gate.";
  return model.isSmooth && activation === "step" ? "Training kept this gate a step." : "";
}

class EditorPanel {
  constructor(store) {
    this.store = store;
    this.listGates = memoized(() => {
      const { nodes } = store.scene.model;
      const gates = [...nodes.keys()].filter((signal) => nodes[signal].kind === "gate");
      fillSelect(
        byId("gate-choice"),
        gates.map((signal) => nodes[signal].label),
      );
      return gates;
    });
    this.buildRows = memoized(() => this.rows(store.scene));
    byId("gate-choice").addEventListener("change", ({ target }) =>
      store.select(this.gates[target.selectedIndex]),
    );
  }

  draw(scene) {
    const { state, model, selected } = scene;
    byId("editor").hidden = selected < 0;
    if (selected < 0) return;
    this.gates = this.listGates(state.view);
    byId("gate-choice").selectedIndex = this.gates.indexOf(selected);
    const rows = this.buildRows(state.view, selected);
    const { perceptron, trained } = model.nodes[selected];
    const { reach, step } = this.rangeFor(perceptron);
    rows.forEach(({ slider, show }, at) => {
      const number = perceptron.numbers[at];
      const text = model.isStored ? shortNumber(number) : formatNumber(number);
      setAttributes(slider, { min: -reach, max: reach, step, class: signOf(number), "aria-valuetext": text });
      slider.value = perceptron.reals[at];
      show(text, state);
    });
    setText(byId("gate-function"), functionOf(model, selected));
    setText(
      byId("gate-origin"),
      trained ? "trained" : this.store.data.replay && model.isEditable ? "fixed" : "",
    );
    setText(byId("gate-sum"), sumSentence(scene));
    setText(byId("gate-remark"), gateRemark(scene));
  }

  /** The range holds still during a drag, and otherwise for as long as it suits the numbers. */
  rangeFor(perceptron) {
    const largest = Math.max(...perceptron.reals.map(Math.abs)) || 1;
    const suits = this.range && largest < this.range.reach && largest > this.range.reach / 8;
    if (!suits && !this.isDragging) this.range = sliderRange(largest);
    return this.range;
  }

  rows({ model, selected }) {
    this.range = null;
    const labels = model.nodes[selected].sources.map((source) => model.nodes[source].label);
    const rows = [
      ...labels.map((label, at) => this.row(at, label, `weight of ${label}`)),
      this.row(labels.length, "bias", "bias"),
    ];
    for (const { cells } of rows) for (const control of cells.slice(1)) control.disabled = !model.isEditable;
    byId("sliders").replaceChildren(...rows.flatMap((row) => row.cells));
    return rows;
  }

  row(position, label, role) {
    const { store } = this;
    const slider = html("input", { type: "range", autocomplete: "off", "aria-label": role });
    slider.addEventListener("input", () => {
      this.isDragging = true;
      store.setNumber(position, parseNumber(slider.value), slider);
      this.isDragging = false;
    });
    slider.addEventListener("change", () => {
      store.letGo();
      store.update();
    });
    const { field, show } = typedField(
      store,
      { "aria-label": `${role}, exactly` },
      {
        parse: storableNumber,
        current: () => store.scene.model.nodes[store.scene.selected].perceptron.numbers[position],
        apply: (number, draft) => store.setNumber(position, number, field, draft),
      },
    );
    return { slider, show, cells: [html("span", { title: label }, label), slider, field] };
  }
}
