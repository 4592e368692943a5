// The selected gate: a slider and an exact field for each weight and the bias.

/** A round reach with room beyond the gate's numbers, and a step that is a power of ten. */
function sliderRange(largest) {
  const wanted = 1.5 * Math.min(Math.max(largest, 1e-3), 1e12);
  const power = Math.floor(Math.log10(wanted));
  const reach = [2, 3, 5, 10].find((leading) => leading * 10 ** power >= wanted);
  return { reach: Number(`${reach}e${power}`), step: Number(`1e${power - 1}`) };
}

class EditorView {
  constructor(lab) {
    this.lab = lab;
    byId("editor").hidden = !lab.gates.length;
    const choice = byId("gate-choice");
    fillSelect(
      choice,
      lab.gates.map((node) => node.label),
      0,
    );
    choice.addEventListener("change", () => lab.select(lab.gates[choice.selectedIndex].signal));
  }

  update() {
    const { lab } = this;
    const node = lab.selected;
    if (!node) return;
    if (node !== this.node) this.build(node);
    const { reach, step } = this.rangeFor(node.perceptron);
    this.rows.forEach(({ slider, field }, at) => {
      const text = formatNumber(node.perceptron.numbers[at]);
      setAttributes(slider, { min: -reach, max: reach, step, class: signOf(node.perceptron.numbers[at]) });
      slider.value = node.perceptron.reals[at];
      slider.setAttribute("aria-valuetext", text);
      if (field === this.typing) return;
      field.value = text;
      field.removeAttribute("aria-invalid");
    });
    setText(byId("gate-function"), lab.functionOf(node));
    this.showSum(node);
  }

  /** The range holds still during a drag, and otherwise for as long as it suits the numbers. */
  rangeFor(perceptron) {
    const largest = Math.max(...perceptron.reals.map(Math.abs)) || 1;
    const suits = this.range && largest < this.range.reach && largest > this.range.reach / 8;
    if (!suits && !this.dragging) this.range = sliderRange(largest);
    return this.range;
  }

  build(node) {
    Object.assign(this, { node, range: null });
    byId("gate-choice").selectedIndex = this.lab.gates.indexOf(node);
    const names = [...node.sources.map((source) => this.lab.circuit[source].label), "bias"];
    this.rows = names.map((name, at) => {
      const role = at < node.sources.length ? `weight of ${name}` : "bias";
      const slider = html("input", { type: "range", "aria-label": role });
      const field = html("input", { type: "text", "aria-label": `${role}, exactly`, spellcheck: false });
      slider.addEventListener("input", () => this.edit(at, slider.value, "dragging", slider));
      field.addEventListener("input", () => this.edit(at, field.value, "typing", field));
      slider.addEventListener("change", () => this.update());
      field.addEventListener("blur", () => this.update());
      const label = html("span", { class: at < node.sources.length ? "" : "soft", title: name }, name);
      return { slider, field, cells: [label, slider, field] };
    });
    byId("sliders").replaceChildren(...this.rows.flatMap((row) => row.cells));
  }

  edit(at, text, manner, control) {
    const number = parseNumber(text);
    if (!number || !isStorable(number)) return control.setAttribute("aria-invalid", true);
    control.removeAttribute("aria-invalid");
    this[manner] = control;
    this.lab.setNumber(at, number);
    this[manner] = null;
  }

  showSum({ perceptron, sources, signal }) {
    const { lab } = this;
    const reading = lab.own;
    const terms = perceptron.numbers.map((number, at) => {
      const size = shortNumber({ top: abs(number.top), bottom: number.bottom });
      const sign = at ? (number.top < 0 ? " − " : " + ") : number.top < 0 ? "−" : "";
      return sign + size + (at < sources.length ? `·${reading.valueText(sources[at])}` : "");
    });
    const sum = reading.sumText(signal);
    const value = reading.valueText(signal);
    const reason = lab.smooth
      ? `and σ(${lab.gain > 1 ? `${lab.gain}·` : ""}Σ) =`
      : sum === "0"
        ? "a tie, which gives"
        : "so it gives";
    const side = lab.smooth || sum === "0" ? "" : value === "1" ? " > 0" : " < 0";
    setText(byId("gate-sum"), `${terms.join("")} = ${sum}${side}, ${reason}\u00a0${value}`);
  }
}
