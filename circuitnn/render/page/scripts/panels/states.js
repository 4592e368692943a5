// The state diagram, which Graphviz drew when the page was written, with the current state lit.

class StatesPanel {
  constructor(store) {
    const drawing = byId("state-scroller").firstElementChild;
    const { width, height } = drawing.viewBox.baseVal;
    byId("states").hidden = false;
    this.states = store.data.states.bits;
    this.viewport = new Viewport(drawing, byId("states").querySelector(".zoom"));
    this.viewport.show({ width, height });
    const asDrawn = circuitAt(store.data, firstState(store.data).frame, NO_EDITS, false, 1);
    this.isTrueOf = memoized((circuit) => circuit.isAsDrawn || agreeIn(this.states, circuit, asDrawn));
    this.light = memoized((index) => {
      drawing.querySelector("[aria-current]")?.removeAttribute("aria-current");
      if (index < 0) return;
      byId(`s${index}`).ariaCurrent = true;
      this.viewport.reveal(byId(`s${index}`));
    });
  }

  draw({ state, circuit, cycles }) {
    const isTrue = this.isTrueOf(circuit);
    const index = this.states.indexOf(cycles.at(-1).state);
    byId("states").classList.toggle("outdated", !isTrue);
    const remark = index < 0 ? "No run from the start reaches this state." : "";
    const when = Object.keys(state.edits).length
      ? "As it was before your edits."
      : "As it is after training.";
    setText(byId("states-remark"), isTrue ? remark : when);
    this.light(isTrue ? index : -1);
  }
}
