// The replay of training: Play, and the curve of the loss, on which a click or a drag seeks.

const PLAY_MILLISECONDS = 8000;
// Room for the axes' labels, in lines of text.
const CHART_MARGINS = { left: 3.4, right: 1.6, top: 0.7, bottom: 2.6 };

/** From 0, in steps of 1, 2 or 5 times a power of ten. */
function roundTicks(largest, most) {
  const power = 10 ** Math.floor(Math.log10(largest / most));
  const step = [1, 2, 5, 10].map((leading) => leading * power).find((each) => each * most >= largest);
  return Array.from({ length: Math.floor(largest / step) + 1 }, (_, at) =>
    Number((at * step).toPrecision(6)),
  );
}

class TrainingPanel {
  constructor(store) {
    this.store = store;
    this.frames = store.data.replay.frames;
    this.last = this.frames.length - 1;
    this.chart = setAttributes(byId("loss-chart"), { "aria-valuemin": 0, "aria-valuemax": this.last });
    this.marker = svg("g", { class: "marker" }, svg("path"), svg("circle", { r: 5 }));
    byId("training").hidden = false;
    byId("play").addEventListener("click", () => {
      const { playing, frame } = store.state;
      if (playing) store.update({ playing: false });
      else store.seek(frame === this.last ? 0 : frame, true);
    });
    this.chart.addEventListener("pointerdown", (event) => {
      this.chart.setPointerCapture(event.pointerId);
      this.seekTo(event);
    });
    this.chart.addEventListener(
      "pointermove",
      (event) => this.chart.hasPointerCapture(event.pointerId) && this.seekTo(event),
    );
    this.chart.addEventListener("keydown", (event) => {
      const { frame } = store.state;
      const target = { ArrowLeft: frame - 1, ArrowRight: frame + 1, Home: 0, End: this.last }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      store.seek(Math.max(0, Math.min(this.last, target)));
    });
    this.drawChart();
    new ResizeObserver(() => {
      this.drawChart();
      this.drawMarker(store.state.frame);
    }).observe(this.chart.parentElement);
  }

  seekTo({ clientX }) {
    const distances = this.points.map(([x]) =>
      Math.abs(x + this.chart.getBoundingClientRect().left - clientX),
    );
    const frame = distances.lastIndexOf(Math.min(...distances));
    if (frame !== this.store.state.frame || this.store.state.playing) this.store.seek(frame);
  }

  drawChart() {
    const { clientWidth: width, clientHeight: height } = this.chart.parentElement;
    const line = parseFloat(getComputedStyle(this.chart).fontSize);
    const [left, top] = [CHART_MARGINS.left * line, CHART_MARGINS.top * line];
    const [right, bottom] = [width - CHART_MARGINS.right * line, height - CHART_MARGINS.bottom * line];
    const epochs = Math.max(1, this.frames[this.last].epoch);
    const highest = Math.max(...this.frames.map((frame) => frame.loss)) || 1;
    // If most of the learning is over early, a logarithmic axis gives it room.
    const isLogarithmic = this.frames[this.last >> 1].epoch < epochs / 8;
    const warp = isLogarithmic ? Math.log1p : (epoch) => epoch;
    const x = (epoch) => left + ((right - left) * warp(epoch)) / warp(epochs);
    const y = (loss) => bottom - ((bottom - top) * loss) / highest;
    const powers = Array.from({ length: Math.floor(Math.log10(epochs)) }, (_, at) => 10 ** (at + 1));
    const epochTicks = isLogarithmic ? [0, ...powers] : roundTicks(epochs, 4).filter(Number.isInteger);
    const text = (content, place) => svg("text", { class: "tick", ...place }, content);
    this.points = this.frames.map(({ epoch, loss }) => [x(epoch), y(loss)]);
    this.bottom = bottom;
    this.chart.replaceChildren(
      ...epochTicks.flatMap((epoch) => [
        svg("path", { class: "grid", d: `M${x(epoch)} ${top}V${bottom}` }),
        text(epoch.toLocaleString("en", { notation: "compact" }), { x: x(epoch), y: bottom + 0.9 * line }),
      ]),
      ...roundTicks(highest, 3).flatMap((loss) => [
        svg("path", { class: "grid", d: `M${left} ${y(loss)}H${right}` }),
        text(loss, { x: left - 6, y: y(loss), class: "tick end" }),
      ]),
      text(`loss by epoch${isLogarithmic ? ", on a log scale" : ""}`, {
        x: (left + right) / 2,
        y: bottom + 2.05 * line,
      }),
      svg("path", { id: "loss-area", d: `M${left} ${bottom}L${this.points.join("L")}V${bottom}Z` }),
      svg("path", { id: "loss-curve", d: `M${this.points.join("L")}` }),
      this.marker,
    );
  }

  drawMarker(frame) {
    const [x, y] = this.points[frame];
    this.marker.firstChild.setAttribute("d", `M${x} 0V${this.bottom}`);
    setAttributes(this.marker.lastChild, { cx: x, cy: y });
  }

  draw({ state: { frame, playing, edits }, table }) {
    const { store, last } = this;
    const { epoch, loss } = this.frames[frame];
    this.drawMarker(frame);
    setAttributes(this.chart, { "aria-valuenow": frame, "aria-valuetext": `epoch ${epoch}` });
    setText(byId("play"), playing ? "Pause" : "Play");
    setText(
      byId("epoch"),
      frame === last && store.data.replay.endsOnBest ? "best" : epoch.toLocaleString("en"),
    );
    // The loss is training's own figure, which says nothing about weights that were set by hand.
    setText(byId("loss"), Object.keys(edits).length ? "–" : loss.toPrecision(3));
    const rows = table?.isChecked && table.asked.size;
    setText(byId("accuracy"), rows ? `${Math.floor((100 * (rows - table.wrong.length)) / rows)}%` : "–");
    this.setPlaying(playing);
  }

  setPlaying(playing) {
    const pause = Math.min(400, PLAY_MILLISECONDS / this.frames.length);
    if (!playing) clearInterval(this.timer);
    this.timer = playing ? (this.timer ?? setInterval(() => this.advance(), pause)) : null;
  }

  advance() {
    const frame = Math.min(this.store.state.frame + 1, this.last);
    this.store.seek(frame, frame < this.last);
  }
}
