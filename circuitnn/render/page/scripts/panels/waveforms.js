// The run so far: a wave for each input, output and state, with a column a cycle.

const SHOWN_CYCLES = 48;
const LEAST_COLUMNS = 10;
const MOST_WAVES = 40;

class WaveformsPanel {
  constructor(store) {
    const { ports } = store.data.circuit;
    const outputs = ports.filter(isOutput);
    const isHidden = ({ role, label }) => role === "state" && !outputs.some((port) => port.label === label);
    this.ports = [...ports.filter(isInput), ...outputs, ...ports.filter(isHidden)].slice(0, MOST_WAVES);
    this.drawRun = memoized((cycles) => this.run(cycles));
    byId("waveforms").hidden = false;
    if (store.data.states?.reason) setText(byId("states-reason"), sentence(store.data.states.reason));
  }

  draw({ cycles }) {
    this.drawRun(cycles);
  }

  run(cycles) {
    const first = Math.max(0, cycles.length - SHOWN_CYCLES);
    const shown = cycles.slice(first);
    const toCome = (tag) => Array.from({ length: LEAST_COLUMNS - shown.length }, () => html(tag));
    const heading = ({ isWrong }, at) => {
      const cell = html(
        "th",
        { scope: "col", class: isWrong ? "wrong" : "" },
        `${isWrong ? "✗" : ""}${first + at}`,
      );
      if (at === shown.length - 1) cell.ariaCurrent = true;
      return cell;
    };
    const line = (label, role, cells) =>
      html("tr", { class: role }, html("th", { scope: "row" }, label), ...cells);
    byId("waves").replaceChildren(
      line("cycle", "cycles", [...shown.map(heading), ...toCome("th")]),
      ...this.ports.map((port) => line(port.label, port.role, [...this.wave(port, shown), ...toCome("td")])),
    );
    const scroller = byId("wave-scroller");
    const current = byId("waves").querySelector("[aria-current]");
    scroller.scrollLeft = current.offsetLeft + current.offsetWidth - scroller.clientWidth;
  }

  /** A cell for each cycle, whose borders draw the wave. */
  wave(port, cycles) {
    const texts = cycles.map(({ row }) => row.busText(port));
    const isBit = port.signals.length === 1 && !port.signed;
    return texts.map((text, at) => {
      const level = isBit ? (text === "1" ? "high" : "low") : "bus";
      const edge = at && text !== texts[at - 1] ? " edge" : "";
      const shown = !isBit && (edge || !at) ? text : "";
      return html("td", { "aria-label": text }, html("div", { class: level + edge }, shown));
    });
  }
}
