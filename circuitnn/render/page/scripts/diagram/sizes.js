// How much room each part of a sheet needs, whatever values it comes to show.

const GATE = { width: 110, height: 76 };
const PORT_HEIGHT = 32;
const BLOCK_HEIGHT = 62;
// A pin shows one weight, where its wire meets the gate. A gate with more inputs has none.
const PIN = { weight: 50, height: 20, gap: 3, arrow: 9, most: 12 };
const LABEL_HEIGHT = 17;

const isTerminal = (part) => ["input", "state", "output", "next"].includes(part.kind);

// A single signal's value shows in the colour of its wire.
const hasValue = (wire) => wire.isNumber && wire.signals.length > 1;

/** The room for a port's value. A single signal may show a smooth one. */
function valueWidth(bus) {
  if (!bus.isNumber) return 0;
  return bus.signals.length > 1 ? Math.min(textWidth(widestValue(bus), 14) + 16, 180) : 38;
}

function cardSize(part) {
  if (part.kind === "junction") return { width: 0, height: 0 };
  const name = textWidth(part.label, 14);
  if (isTerminal(part)) return { width: name + valueWidth(part) + 22, height: PORT_HEIGHT };
  if (part.kind === "copy") return { width: textWidth(part.label, 12) + 16, height: 24 };
  if (part.kind === "gate") return { width: Math.max(GATE.width, name + 16), height: GATE.height };
  return { width: Math.max(52, name, textWidth(part.detail, 12)) + 16, height: BLOCK_HEIGHT };
}

function labelSize(wire) {
  if (!wire.label) return null;
  const width = textWidth(wire.label, 12) + 8;
  return hasValue(wire)
    ? { width: Math.max(width, valueWidth(wire)), height: 2 * LABEL_HEIGHT }
    : { width, height: LABEL_HEIGHT };
}

/** A gate's pins, each with the position of its weight and the wire that reaches it. */
function pinsOf(sheet, index, nodes) {
  const { kind, signals } = sheet.parts[index];
  if (kind !== "gate" || nodes[signals[0]].sources.length > PIN.most) return [];
  return nodes[signals[0]].sources.map((signal, position) => {
    const wire = sheet.wires.findIndex((each) => each.to === index && each.signals.includes(signal));
    const { names, signals: carried } = sheet.wires[wire];
    const name = names?.[carried.indexOf(signal)] ?? "";
    return {
      signal,
      position,
      wire,
      name,
      width: PIN.weight + (name ? textWidth(name, 12) + 6 : 0),
      height: PIN.height,
    };
  });
}
