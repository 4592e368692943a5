// The shapes of a sheet. Each function gives an `element`, and a `draw` that shows a scene on it.

const signClass = (number) => `signed ${signOf(number)}`;

function label(group, role, x, y, text = "") {
  return group.appendChild(svg("text", { class: role, x, y }, text));
}

function cardGroup(part, card, radius) {
  const ring = centredBox({ ...card, width: card.width + 9, height: card.height + 9 }, radius + 4, {
    class: "ring",
  });
  return svg(
    "g",
    { class: `part ${part.kind}`, role: "img" },
    ring,
    centredBox(card, radius, { class: "card" }),
  );
}

function terminalShape(part, { card }) {
  const element = cardGroup(part, card, part.kind === "state" || part.kind === "next" ? 5 : card.height / 2);
  const room = valueWidth(part);
  const well = { x: card.x + card.width / 2 - 4 - room / 2, y: card.y, width: room, height: card.height - 8 };
  label(element, "name", card.x - room / 2, card.y, part.label);
  element.append(centredBox(well, 13, { class: "well" }));
  const value = label(element, "value", well.x, well.y);
  const draw = ({ row, model }) => {
    // A stored network's outputs are real numbers, which make up no whole one.
    const isShown =
      part.isNumber && !(model.isStored && part.signals.length > 1 && part.signals[0] >= inputWidth(model));
    fitText(value, isShown ? row.busText(part) : "", room - 4, 14);
    element.classList.toggle("on", part.signals.length === 1 && row.bit(part.signals[0]) === 1);
    element.ariaLabel = `${part.kind} ${part.label}, value ${value.textContent}`;
  };
  return { element, draw };
}

function copyShape({ label: name, signals: [signal], kind }, { card }) {
  const element = cardGroup({ kind }, card, 9);
  label(element, "name", card.x, card.y, name);
  const draw = ({ row }) => {
    element.classList.toggle("on", row.bit(signal) === 1);
    element.ariaLabel = `copy of ${name}, value ${row.text(signal)}`;
  };
  return { element, draw };
}

function gateShape(part, { card, pins }) {
  const [signal] = part.signals;
  const { x, y, width } = card;
  const element = cardGroup(part, card, 10);
  element.append(centredBox({ x, y: y + 24, width: width - 8, height: 20 }, 7, { class: "well" }));
  label(element, "name", x, y - 26, part.label);
  const [name, bias, sum] = [
    label(element, "function", x, y - 10),
    label(element, "bias", x, y + 5),
    label(element, "value", x, y + 24),
  ];
  const drawPins = pins.map((pin) => pinShape(element, pin, signal));
  const draw = (scene) => {
    const { model, row, selected } = scene;
    const node = model.nodes[signal];
    fitText(name, functionOf(model, signal), width - 10, 12);
    fitText(bias, `bias ${shortNumber(node.perceptron.numbers.at(-1), true)}`, width - 10, 12);
    fitText(sum, `Σ ${row.sumText(signal)} → ${row.text(signal)}`, width - 12, 12.5);
    element.classList.toggle("on", row.bit(signal) === 1);
    element.classList.toggle("trained", Boolean(node.trained));
    element.ariaPressed = signal === selected;
    element.ariaLabel = `gate ${node.name}, ${name.textContent}, sum ${row.sumText(signal)}, value ${row.text(signal)}`;
    for (const drawPin of drawPins) drawPin(scene);
  };
  return { element, draw };
}

function pinShape(gate, pin, reader) {
  const group = gate.appendChild(svg("g", {}, centredBox(pin, pin.height / 2)));
  if (pin.name) label(group, "source", pin.x - PIN.weight / 2 + 3, pin.y, pin.name);
  const weight = label(group, "weight", pin.x + (pin.width - PIN.weight) / 2, pin.y);
  return ({ model, row }) => {
    const number = model.nodes[reader].perceptron.numbers[pin.position];
    group.setAttribute("class", `pin ${signClass(number)} ${row.bit(pin.signal) ? "on" : "off"}`);
    fitText(weight, shortNumber(number, true), PIN.weight - 6, 12.5);
  };
}

/** `gates` are the signals inside it. */
function blockShape(part, { card }, gates) {
  const element = cardGroup(part, card, 4);
  const top = card.y - card.height / 2;
  label(element, "name", card.x, top + 15, part.label);
  label(element, "detail", card.x, card.y + 1, part.detail);
  label(element, "action", card.x, top + card.height - 13, "open ›");
  element.ariaLabel = `open ${part.label}, ${part.detail}`;
  const draw = ({ model, selected }) => {
    element.classList.toggle("holds-chosen", gates.includes(selected));
    element.classList.toggle(
      "trained",
      gates.some((signal) => model.nodes[signal].trained),
    );
  };
  return { element, draw };
}

/** `reader` is the gate whose pins it may reach. A wire of one weight shows that weight's sign and size. */
function wireShape(wire, { trunk, branches }, reader) {
  const stroke = (path, ...more) => svg("g", {}, svg("path", { class: "line", d: path }), ...more);
  const main = stroke(trunk);
  const ends = branches.map(({ path, arrow }) => stroke(path, svg("path", { class: "arrow", d: arrow })));
  const draw = ({ model, row }, largestWeight) => {
    const style = (group, pin) => {
      const signals = pin ? [pin.signal] : wire.signals;
      const perceptron = pin && model.nodes[reader].perceptron;
      const kind = pin ? signClass(perceptron.numbers[pin.position]) : signals.length > 1 ? "bus" : "plain";
      const level = signals.length > 1 ? "" : row.bit(signals[0]) ? "on" : "off";
      group.setAttribute("class", `wire ${kind} ${level}`);
      if (pin)
        group.style.setProperty(
          "--thickness",
          1.2 + (2 * Math.abs(perceptron.reals[pin.position])) / largestWeight,
        );
    };
    style(main, branches.length === 1 ? branches[0].pin : undefined);
    branches.forEach(({ pin }, at) => style(ends[at], pin));
  };
  return { element: svg("g", {}, main, ...ends), draw };
}

function wireLabelShape(wire, box) {
  const element = svg("g", { class: "wire-label" }, centredBox(box, 4));
  label(element, "bus-name", box.x, box.y - (box.height - LABEL_HEIGHT) / 2, wire.label);
  const value = hasValue(wire) && label(element, "value", box.x, box.y + LABEL_HEIGHT / 2 - 1);
  // A stored network's values are real numbers, which make up no whole one.
  return {
    element,
    draw: ({ row, model }) =>
      value && fitText(value, model.isStored ? "" : row.busText(wire), box.width - 4, 14),
  };
}
