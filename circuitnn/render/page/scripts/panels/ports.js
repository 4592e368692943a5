// The inputs, to flip or to type; the outputs; and the clock.

class PortsPanel {
  constructor(store) {
    this.store = store;
    this.inputs = store.data.circuit.ports.filter(isInput).map((port) => this.control(port));
    byId("inputs").append(...this.inputs.map((input) => input.element));
    this.buildOutputs = memoized(() => {
      const outputs = shownOutputs(store.scene.model).map((port) => ({ port, value: html("b") }));
      const chip = ({ port, value }) => html("span", { class: "chip" }, html("span", {}, port.label), value);
      byId("outputs").replaceChildren(...outputs.map(chip));
      return outputs;
    });
    byId("clock").hidden = !store.data.clock;
    byId("tick").addEventListener("click", () => store.tick());
    byId("untick").addEventListener("click", () =>
      store.showRun({ start: store.state.start, inputs: store.state.past }),
    );
    byId("restart").addEventListener("click", () => store.update({ past: [], start: store.data.start }));
  }

  control(port) {
    const { store } = this;
    const { signals, signed, label } = port;
    const current = () => signals.map((signal) => Number(store.state.bits[signal]));
    if (signals.length === 1 && !signed) {
      const value = html("b");
      const element = html("button", { type: "button", class: "chip" }, html("span", {}, label), value);
      element.addEventListener("click", () => store.flip(signals[0]));
      const show = (text) => {
        setText(value, text);
        element.ariaPressed = text === "1";
      };
      return { port, element, show, current };
    }
    const size = Math.min(widestValue(port).length + 1, 20);
    const { field, show } = typedField(
      store,
      {
        id: `input${signals[0]}`,
        style: `--digits: ${size}`,
        title: `${signals.length} bits: decimal, 0x… or 0b…`,
      },
      {
        parse: (text) => parseBus(port, text),
        current,
        apply: (bits, draft) => store.setBits(signals, bits, draft),
      },
    );
    return { port, element: html("label", { class: "chip" }, html("span", {}, label), field), show, current };
  }

  draw({ state, model, row }) {
    for (const { port, show, current } of this.inputs) show(busText(port, current()), state);
    for (const { port, value } of this.buildOutputs(model.ports)) {
      setText(value, row.busText(port));
      value.classList.toggle("on", port.signals.length === 1 && row.bit(port.signals[0]) === 1);
    }
    setText(byId("cycle"), `cycle ${state.past.length}`);
    byId("tick").disabled = state.past.length >= MOST_CYCLES;
    byId("untick").disabled = !state.past.length;
  }
}
