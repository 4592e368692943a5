// The state diagram, which Graphviz drew when the page was written, with the current state lit.

class StatesPanel {
  constructor(store) {
    const { reason, bits } = store.data.states;
    Object.assign(this, { store, bits });
    byId("states").hidden = !bits;
    if (!bits) return setText(byId("states-reason"), `No state diagram: ${reason}.`);
    this.drawing = byId("state-scroller").firstElementChild;
    this.viewport = new Viewport(byId("state-scroller"), this.drawing);
    const { width, height } = this.drawing.viewBox.baseVal;
    this.viewport.show({ width, height });
    const inputs = completions("-".repeat(store.data.bits.length));
    const rows = bits.flatMap((state) => inputs.map((each) => each + state));
    const behaviour = (circuit) => {
      const columns = evaluateRows(circuit, rows);
      return circuit.drivers.map((signal) => columns[signal].join("")).join();
    };
    const drawn = memoized(() =>
      behaviour(circuitAt(store.data, firstState(store.data).frame, NO_EDITS, false, 1)),
    );
    this.isTrueOf = memoized((circuit) => circuit.isAsDrawn || behaviour(circuit) === drawn());
    this.light = memoized((index) => {
      this.drawing.querySelector("[aria-current]")?.removeAttribute("aria-current");
      if (index < 0) return;
      byId(`s${index}`).ariaCurrent = true;
      this.viewport.reveal(byId(`s${index}`));
    });
  }

  draw({ circuit, cycles }) {
    if (!this.bits) return;
    const isTrue = this.isTrueOf(circuit);
    const index = this.bits.indexOf(cycles.at(-1).state);
    byId("states").classList.toggle("outdated", !isTrue);
    const remark = index < 0 ? "No run from the start reaches this state." : "";
    setText(byId("states-remark"), isTrue ? remark : "As it was before your edits, which change it.");
    this.light(isTrue ? index : -1);
  }
}
