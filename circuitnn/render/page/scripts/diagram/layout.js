// Lays a sheet out. Dagre places the parts in ranks; wires then bend only between ranks, so they cross no part.

// Signals flow `along` one axis, on which a part has a `length`. Its `breadth` is `across` the other.
const RIGHTWARD = { rankdir: "LR", along: "x", across: "y", length: "width", breadth: "height" };
const DOWNWARD = { rankdir: "TB", along: "y", across: "x", length: "height", breadth: "width" };
const SHEET_MARGIN = 8;
const INLET_PITCH = 18;

/** Gives the size of the whole, a `card` and `pins` for each part, and a `trunk`, `branches` and `label` for each wire. */
function layOut(sheet, nodes, flow) {
  const parts = sheet.parts.map((part, index) => outline(cardSize(part), pinsOf(sheet, index, nodes), flow));
  const edges = sheet.wires.map((wire) => ({
    ...labelSize(wire),
    labelpos: "c",
    minlen: Math.max(1, wire.span),
  }));
  const graph = new dagre.graphlib.Graph({ multigraph: true }).setGraph({
    rankdir: flow.rankdir,
    nodesep: 12,
    edgesep: 10,
    ranksep: flow === RIGHTWARD ? 44 : 30,
    marginx: SHEET_MARGIN,
    marginy: SHEET_MARGIN,
  });
  parts.forEach((part, index) => graph.setNode(`n${index}`, part));
  sheet.wires.forEach((wire, index) =>
    graph.setEdge(`n${wire.from}`, `n${wire.to}`, edges[index], `w${index}`),
  );
  dagre.layout(graph, { useDynamic: false });
  const { width, height } = parts.length ? graph.graph() : { width: 1, height: 1 };
  keepInOrder(sheet, parts, edges, flow, { width, height });
  const labels = sheet.wires.map((wire, index) => (wire.label ? edges[index] : null));
  const bands = rankBands([...parts, ...labels.filter(Boolean)], flow);
  const routes = sheet.wires.map((wire, index) =>
    route(parts[wire.from], edges[index], parts[wire.to], bands, flow),
  );
  for (const part of parts) place(part, routes, flow);
  const arriving = Map.groupBy(sheet.wires.keys(), (index) => sheet.wires[index].to);
  for (const [to, indices] of arriving)
    spreadInlets(
      parts[to],
      indices.map((index) => routes[index]),
      flow,
    );
  const wires = sheet.wires.map((wire, index) => ({
    label: labels[index],
    ...ending(routes[index], parts[wire.to], index, flow),
  }));
  return { width, height, parts, wires, flow };
}

/** The box around a card and the row of pins before it. */
function outline(card, pins, { length, breadth }) {
  const lead = pins.length && Math.max(...pins.map((pin) => pin[length])) + PIN.arrow;
  const spread = pins.reduce((sum, pin) => sum + pin[breadth] + PIN.gap, 0);
  card[breadth] = Math.max(card[breadth], spread);
  return { card, pins, lead, spread, [length]: lead + card[length], [breadth]: card[breadth] };
}

/** Dagre is as likely to give the mirror image, so this takes the one that is more in the circuit's order. */
function keepInOrder(sheet, parts, edges, { along, across, breadth }, size) {
  let agreement = 0;
  const named = parts.filter((_, index) => sheet.parts[index].kind !== "junction");
  for (const rank of Map.groupBy(named, (part) => Math.round(part[along])).values()) {
    const weight = rank[0] === parts[0] ? 2 : 1;
    rank.slice(1).forEach((part, at) => (agreement += weight * Math.sign(part[across] - rank[at][across])));
  }
  if (agreement >= 0) return;
  const points = new Set([...parts, ...edges, ...edges.flatMap((edge) => edge.points)]);
  for (const point of points) point[across] = size[breadth] - point[across];
}

/** For the middle of each rank, how far its longest box reaches on either side. */
function rankBands(boxes, { along, length }) {
  const bands = new Map();
  for (const box of boxes) {
    const middle = Math.round(box[along]);
    bands.set(middle, Math.max(bands.get(middle) ?? 0, box[length] / 2));
  }
  return bands;
}

/** Points [along, across], from inside the source to the last rank before the target's, and where that begins. */
function route(source, edge, target, bands, { along, across, length }) {
  const direction = Math.sign(target[along] - source[along]);
  const reach = (point) => direction * bands.get(Math.round(point[along]));
  const crossed = edge.points.slice(1, -1).filter((point) => bands.has(Math.round(point[along])));
  const points = [
    [source[along] + Math.max(0, source[length] / 2 - 8), source[across]],
    [source[along] + reach(source), source[across]],
    ...crossed.flatMap((point) => [-1, 1].map((side) => [point[along] + side * reach(point), point[across]])),
  ];
  return { points, direction, entry: target[along] - reach(target) };
}

/** Puts the pins in the order in which their wires arrive. */
function place(part, routes, { along, across, length, breadth }) {
  Object.assign(part.card, { [along]: part[along] + part.lead / 2, [across]: part[across] });
  const arrival = (pin) => routes[pin.wire].points.at(-1)[1];
  const pitch = (part[breadth] - part.spread) / (part.pins.length + 1);
  let offset = part[across] - part[breadth] / 2;
  for (const pin of part.pins.toSorted((a, b) => arrival(a) - arrival(b))) {
    pin[across] = offset + pitch + (pin[breadth] + PIN.gap) / 2;
    pin[along] = part[along] - part[length] / 2 + part.lead - PIN.arrow - pin[length] / 2;
    offset += pitch + pin[breadth] + PIN.gap;
  }
}

/** Gives each wire into a card its own place on the side, in the order in which they arrive. */
function spreadInlets(part, routes, { across, breadth }) {
  const pitch = Math.min(INLET_PITCH, Math.max(0, part.card[breadth] - PORT_HEIGHT / 2) / routes.length);
  routes.sort((a, b) => a.points.at(-1)[1] - b.points.at(-1)[1]);
  routes.forEach((route, at) => (route.inlet = part[across] + pitch * (at - (routes.length - 1) / 2)));
}

/** A branch to each pin that the wire reaches, or else one to the card itself. */
function ending({ points, direction, entry, inlet }, target, index, flow) {
  const { along, across, length } = flow;
  const xy = ([a, b]) => (flow === RIGHTWARD ? `${a} ${b}` : `${b} ${a}`);
  const curve = (from, to) => {
    const middle = (from[0] + to[0]) / 2;
    return `C${xy([middle, from[1]])} ${xy([middle, to[1]])} ${xy(to)}`;
  };
  const through = (stops) =>
    `M${xy(stops[0])}${stops
      .slice(1)
      .map((to, at) => curve(stops[at], to))
      .join("")}`;
  const isJunction = !target.card[length];
  const branch = (offset, side, pin) => {
    const tip = target.card[along] - (side * target.card[length]) / 2;
    const base = tip - (isJunction ? 0 : side * 8);
    const stops = [
      points.at(-1),
      [direction > 0 ? Math.min(entry, base) : Math.max(entry, base), offset],
      [base, offset],
    ];
    const arrow = `M${xy([tip, offset])}L${xy([base, offset - 4.5])}L${xy([base, offset + 4.5])}Z`;
    return { pin, path: through(stops), arrow: isJunction ? "" : arrow };
  };
  const pins = target.pins.filter((pin) => pin.wire === index);
  const branches = pins.length ? pins.map((pin) => branch(pin[across], 1, pin)) : [branch(inlet, direction)];
  return { trunk: through(points), branches };
}
