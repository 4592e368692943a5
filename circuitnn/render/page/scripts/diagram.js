// The live diagram. Graphviz placed everything when the page was written; this draws and lights it.

const NARROW = matchMedia("(max-width: 640px)");
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
const LEAST_ZOOM = 0.62;
const MOST_ZOOM = 1.35;
const FLOW_MILLISECONDS = 1100;

const centredBox = ([x, y, width, height], rx, attributes = {}) =>
  svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx, ...attributes });

/** Squeezes text that would not fit. Measuring forces a layout, so short text is not measured. */
function fitText(element, text, room) {
  if (element.textContent === text) return;
  element.textContent = text;
  element.removeAttribute("textLength");
  if (text.length * 10 > room && element.getComputedTextLength() > room) {
    setAttributes(element, { textLength: room, lengthAdjust: "spacingAndGlyphs" });
  }
}

class DiagramView {
  constructor(lab) {
    this.lab = lab;
    this.root = byId("diagram");
    NARROW.addEventListener("change", () => this.update());
  }

  update() {
    const { lab } = this;
    const layout = lab.view.layouts[NARROW.matches ? "tall" : "wide"];
    if (layout !== this.layout) this.build(layout);
    const weights = lab.view.nodes.flatMap((node) =>
      node.kind === "gate" ? node.perceptron.reals.slice(0, -1) : [],
    );
    this.largestWeight = Math.max(0, ...weights.map(Math.abs)) || 1;
    lab.view.nodes.forEach((node, index) => {
      this.updateNode(node, index);
      node.sources.forEach((source, at) => this.updateWire(this.wires[index][at], node, at, source));
    });
    for (const { group, source } of this.junctions)
      group.setAttribute("class", `wire plain ${this.stateOf(source)}`);
    if (this.bits && this.bits !== lab.bits && !REDUCED_MOTION.matches) this.flow();
    this.bits = lab.bits;
  }

  build(layout) {
    const { width, height } = (this.layout = layout);
    this.root.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.root.style.minWidth = `${width * LEAST_ZOOM}px`;
    this.root.style.maxWidth = `${width * MOST_ZOOM}px`;
    this.root.style.setProperty("--least-height", `${height * LEAST_ZOOM}px`);
    this.root.replaceChildren(...layout.boxes.map(({ box }) => centredBox(box, 14, { class: "box" })));
    const { nodes } = this.lab.view;
    this.wires = layout.wires.map((wires) => wires.map((wire) => this.buildWire(wire)));
    this.junctions = layout.junctions.map((junction) => this.buildJunction(junction));
    layout.wires.forEach((wires, index) =>
      wires.forEach(({ badge }, at) => badge && this.buildBadge(badge, this.wires[index][at], nodes[index])),
    );
    for (const { title, box, label } of layout.boxes) {
      const text = svg("text", { class: "box-title", x: label[0], y: label[1] });
      this.root.append(text);
      fitText(text, title, box[2] - 8);
    }
    layout.layers.forEach(([x, y], at) =>
      this.root.append(svg("text", { class: "tick", x, y }, `layer ${at + 1}`)),
    );
    this.shapes = nodes.map((node, index) => this.buildNode(node, index, layout.nodes[index]));
  }

  buildWire({ path, arrow }) {
    const pulse = svg("path", { class: "pulse", d: path, pathLength: 100 });
    const line = svg("path", { class: "line", d: path });
    const group = svg("g", {}, line, svg("path", { class: "arrow", d: arrow }), pulse);
    this.root.append(group);
    return { group, pulse };
  }

  buildJunction({ source, path, box: [cx, cy] }) {
    const dot = svg("circle", { class: "arrow", cx, cy, r: 4.5 });
    return {
      source,
      group: this.root.appendChild(svg("g", {}, svg("path", { class: "line", d: path }), dot)),
    };
  }

  buildBadge(box, wire, node) {
    wire.room = box[2] - 6;
    wire.text = svg("text", { x: box[0], y: box[1] });
    wire.badge = svg("g", { "aria-hidden": true }, centredBox(box, box[3] / 2), wire.text);
    wire.badge.addEventListener("click", () => this.lab.select(node.signal));
    this.root.append(wire.badge);
  }

  buildNode(node, index, box) {
    const [x, y, width, height] = box;
    const port = node.kind === "input" || node.kind === "output";
    const ring = centredBox([x, y, width + 9, height + 9], port ? height / 2 + 5 : 15, { class: "ring" });
    const card = centredBox(box, port ? height / 2 : 11, { class: "card" });
    const group = svg("g", { class: `node ${node.kind}` }, svg("title", {}, node.name), ring, card);
    this.root.append(group);
    const line = (role, dx, dy) => group.appendChild(svg("text", { class: role, x: x + dx, y: y + dy }));
    const shape = { group, room: width - 10 };
    if (port) {
      const radius = height / 2 - 4;
      const offset = width / 2 - height / 2;
      group.append(svg("circle", { cx: x + offset, cy: y, r: radius }));
      fitText(line("name", 2 - radius, 0), node.label, width - 2 * radius - 18);
      Object.assign(shape, { value: line("value", offset, 0), room: 2 * radius - 4 });
    } else if (node.kind === "copy") {
      fitText(line("name", 0, 0), node.label, shape.room);
    } else {
      group.append(centredBox([x, y + height / 2 - 15, width - 8, 22], 8, { class: "readout" }));
      fitText(line("name", 0, 15 - height / 2), node.label, shape.room);
      shape.function = line("function", 0, -11);
      shape.bias = line("bias", 0, 6);
      shape.sum = line("sum", 0, height / 2 - 15);
    }
    if (node.kind === "input") onActivate(group, () => this.lab.toggle(index));
    else if (node.kind === "gate") onActivate(group, () => this.lab.select(node.signal));
    else group.setAttribute("role", "img");
    return shape;
  }

  updateNode(node, index) {
    const { shown } = this.lab;
    const { group, room, ...texts } = this.shapes[index];
    const on = shown.values[index] > 0.5;
    const selected = node.kind === "gate" && node.signal === this.lab.selected.signal;
    const value = shown.valueText(index);
    group.classList.toggle("on", on);
    group.classList.toggle("selected", selected);
    if (node.kind === "input" || node.kind === "gate") {
      group.setAttribute("aria-pressed", node.kind === "input" ? on : selected);
    }
    let spoken = `${node.kind} ${node.name}`;
    texts.value?.classList.toggle("real", value.length > 1);
    if (texts.value) fitText(texts.value, value, room);
    if (texts.sum) {
      const [name, sum] = [this.lab.functionOf(node), shown.sumText(index)];
      fitText(texts.function, name, room);
      fitText(texts.bias, `bias ${shortNumber(node.perceptron.numbers.at(-1), true)}`, room);
      fitText(texts.sum, `Σ ${sum} → ${value}`, room - 4);
      spoken += `, ${name}, sum ${sum}`;
    }
    group.setAttribute("aria-label", `${spoken}, value ${value}`);
  }

  stateOf(source) {
    return this.lab.shown.values[source] > 0.5 ? "on" : "off";
  }

  updateWire(wire, node, at, source) {
    const weight = node.kind === "gate" ? node.perceptron.numbers[at] : null;
    const sign = weight ? signOf(weight) : "plain";
    const style = `${sign} ${this.stateOf(source)}`;
    const share = weight ? Math.abs(node.perceptron.reals[at]) / this.largestWeight : 0.45;
    wire.group.setAttribute("class", `wire ${style}`);
    wire.group.style.setProperty("--thickness", 1 + 2.2 * share);
    if (!wire.badge) return;
    wire.badge.setAttribute("class", `badge ${style}`);
    fitText(wire.text, shortNumber(weight, true), wire.room);
  }

  /** Sends a pulse down the wires that carry a 1, one level after another. */
  flow() {
    const { nodes, values } = this.lab.shown;
    const levels = [];
    for (const { sources } of nodes)
      levels.push(1 + Math.max(-1, ...sources.map((source) => levels[source])));
    const duration = FLOW_MILLISECONDS / Math.max(3, ...levels);
    for (const animation of this.root.getAnimations({ subtree: true })) animation.cancel();
    nodes.forEach((node, index) =>
      node.sources.forEach((source, at) => {
        if (values[source] <= 0.5) return;
        const frames = { strokeDashoffset: [0, -100], opacity: [1, 1] };
        this.wires[index][at].pulse.animate(frames, { duration, delay: duration * (levels[index] - 1) });
      }),
    );
  }
}
