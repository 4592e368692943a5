// The live diagram: one sheet at a time, with a trail back out of the blocks that were opened.

// Signals run downward only if that shows this much more of the sheet.
const DOWNWARD_ADVANTAGE = 1.25;

/** The signals of every gate on a sheet, and inside its blocks. */
function gatesInside(sheets, index) {
  const [open, gates] = [[index], []];
  for (const each of open) {
    for (const part of sheets[each].parts) {
      if (part.kind === "block") open.push(part.sheet);
      else if (part.kind === "gate") gates.push(part.signals[0]);
    }
  }
  return gates;
}

class DiagramPanel {
  constructor(store) {
    this.store = store;
    this.root = byId("diagram");
    this.viewport = new Viewport(this.root, byId("stage").querySelector(".zoom"));
    this.build = memoized(() => this.shapes(store.scene));
    this.reveal = memoized(() => {
      const chosen = this.root.querySelector('.gate[aria-pressed="true"]');
      if (chosen && store.state.gate !== null) this.viewport.reveal(chosen);
    });
    byId("trained-key").hidden = !store.data.circuit.nodes.some((node) => node.trained);
    addEventListener("resize", () => this.draw(store.scene));
  }

  draw(scene) {
    const { state, model } = scene;
    const shapes = this.build(state.view, state.sheet, innerWidth);
    const gates = model.sheets[state.sheet].parts.filter((part) => part.kind === "gate");
    const weights = gates.flatMap((gate) => model.nodes[gate.signals[0]].perceptron.reals.slice(0, -1));
    const largestWeight = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) || 1;
    for (const shape of shapes) shape.draw(scene, largestWeight);
    this.reveal(shapes, scene.selected);
  }

  bestLayout(sheet, nodes) {
    const rightward = layOut(sheet, nodes, RIGHTWARD);
    const fit = this.viewport.fitOf(rightward);
    if (fit >= LEGIBLE_SCALE) return rightward;
    const downward = layOut(sheet, nodes, DOWNWARD);
    const needed = Math.min(DOWNWARD_ADVANTAGE * fit, LEGIBLE_SCALE);
    return this.viewport.fitOf(downward) >= needed ? downward : rightward;
  }

  shapes({ state, model }) {
    const hadFocus = byId("stage").contains(document.activeElement);
    this.drawTrail(model, state.sheet);
    const sheet = withTrunks(model.sheets[state.sheet]);
    const layout = this.bestLayout(sheet, model.nodes);
    const shapes = [
      ...sheet.wires.map((wire, at) => wireShape(wire, layout.wires[at], sheet.parts[wire.to].signals?.[0])),
      ...sheet.wires.flatMap((wire, at) => (wire.label ? wireLabelShape(wire, layout.wires[at].label) : [])),
      ...sheet.parts.flatMap((part, at) =>
        part.kind === "junction" ? [] : this.partShape(part, layout.parts[at], model),
      ),
    ];
    this.root.setAttribute("viewBox", `0 0 ${layout.width} ${layout.height}`);
    this.root.replaceChildren(...shapes.map((shape) => shape.element));
    this.viewport.show(layout);
    this.viewport.scroller.scrollTo(0, 0);
    const first = this.root.querySelector(".part");
    if (first) this.viewport.reveal(first);
    // The block or the link that had the focus is gone.
    if (hadFocus && !byId("stage").contains(document.activeElement))
      this.viewport.scroller.focus({ preventScroll: true });
    return shapes;
  }

  partShape(part, place, model) {
    const { store } = this;
    const pressable = (shape, action) => {
      onActivate(shape.element, action);
      return shape;
    };
    if (part.kind === "block") {
      const shape = blockShape(part, place, gatesInside(model.sheets, part.sheet));
      return pressable(shape, () => store.update({ sheet: part.sheet }));
    }
    const [signal] = part.signals;
    if (part.kind === "gate") return pressable(gateShape(part, place), () => store.select(signal));
    if (part.kind === "copy") return copyShape(part, place);
    const shape = terminalShape(part, place);
    if (part.kind !== "input" || signal >= inputWidth(model)) return shape;
    if (part.signals.length === 1) return pressable(shape, () => store.flip(signal));
    const field = byId(`input${signal}`);
    if (!field) return shape;
    return pressable(shape, () => {
      field.focus();
      field.select();
    });
  }

  drawTrail({ sheets, note }, open) {
    const steps = [html("b", { "aria-current": "location" }, sheets[open].title)];
    for (let sheet = sheets[open].parent; sheet !== null; sheet = sheets[sheet].parent) {
      const link = html("button", { type: "button" }, sheets[sheet].title);
      link.addEventListener("click", () => this.store.update({ sheet }));
      steps.unshift(link, "›");
    }
    byId("trail").replaceChildren(...(open ? steps : [note]));
  }
}
