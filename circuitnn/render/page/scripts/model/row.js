// One row of an evaluation, and its values as text. Every panel takes its numbers from here.

const isInput = (port) => port.role === "input";
const isOutput = (port) => port.role === "output";

/** The number that some bits stand for, the least significant first. */
function busText({ signed, classes }, bits) {
  const pattern = bits.reduceRight((value, bit) => value * 2n + BigInt(bit), 0n);
  return classes?.[pattern] ?? String(signed ? BigInt.asIntN(bits.length, pattern) : pattern);
}

/** The bits of a typed number, or null if the bus cannot hold it. As on the command line, it may be binary. */
function parseBus({ signals: { length: width }, signed }, typed) {
  const text = typed.trim().replace("−", "-");
  const isBinary = text.length === width && /^[01]+$/.test(text);
  const isPattern = isBinary || /^0(x[\da-f]+|b[01]+)$/i.test(text);
  if (!isPattern && !/^[+-]?\d+$/.test(text)) return null;
  const value = BigInt(isBinary ? `0b${text}` : text);
  if (value !== (signed && !isPattern ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value)))
    return null;
  return Array.from({ length: width }, (_, place) => Number((value >> BigInt(place)) & 1n));
}

class Row {
  constructor(model, columns, index = 0) {
    Object.assign(this, { model, columns, index });
  }

  value(signal) {
    return this.columns[signal][this.index];
  }

  bit(signal) {
    const { model } = this;
    const value = this.value(signal);
    if (holdsBits(this.columns[signal])) return value;
    if (model.nodes[signal].kind === "input") return Number(value !== levelOf(model, 0));
    if (model.read === "argmax" && model.drivers.includes(signal)) {
      return Number(model.drivers.reduce((a, b) => (this.value(b) > this.value(a) ? b : a)) === signal);
    }
    return Number(value > midpoint(model, signal));
  }

  text(signal) {
    const value = this.value(signal);
    const isWhole =
      holdsBits(this.columns[signal]) || (this.model.nodes[signal].kind === "input" && value % 1 === 0);
    return isWhole ? String(value).replace("-", "−") : shortFloat(value);
  }

  /** A port's or a bus's number. A single signal shows its own value, which may be smooth. */
  busText(bus) {
    const { signals, signed, classes } = bus;
    if (signals.length === 1 && !signed && !classes?.length) return this.text(signals[0]);
    return elided(
      busText(
        bus,
        signals.map((signal) => this.bit(signal)),
      ),
    );
  }

  sumText(signal) {
    const { perceptron, sources, activation } = this.model.nodes[signal];
    const values = sources.map((source) => this.value(source));
    if (activation === "step" && sources.every((source) => holdsBits(this.columns[source]))) {
      return shortNumber(ratio(perceptron.scaledSum(values), perceptron.scale));
    }
    return shortFloat(
      values.reduce((sum, value, at) => sum + value * perceptron.reals[at], perceptron.reals.at(-1)),
    );
  }
}

/** The value of a bus that takes the most room. */
const widestValue = (bus) =>
  busText(
    { signed: bus.signed },
    bus.signals.map((_, at) => Number(!bus.signed || at === bus.signals.length - 1)),
  );

/** The outputs of a stored network are real numbers, so each stands alone, even in a bus. */
function shownOutputs(model) {
  const ports = model.ports.filter(isOutput);
  if (!model.isStored) return ports;
  const split = ({ label, signals }) =>
    signals.map((signal, at) => ({ label: `${label}[${at}]`, signals: [signal] }));
  return ports.flatMap((port) => (port.signals.length > 1 ? split(port) : port));
}
