// A square plot of two signals: a shaded region, decision lines and points.
// Both axes run from 0, for a signal that is off, to 1, for one that is on.

const PLOT = { left: 30, top: 2, size: 168, low: -0.4, high: 1.4 };
const SHADE = [240, 176, 0];
// The region is sampled this many times along each side. The lines hide the steps at its edge.
const SAMPLES = 112;
const MARK_HEIGHT = 19;
const DASHES = ["none", "8 4", "2 3", "10 3 2 3"];
// In degrees. They leave out the violet of the chosen gate, and steps of the golden ratio never repeat one.
const HUES = { first: 340, range: 270, step: 0.618 };

const plotFraction = (value) => (value - PLOT.low) / (PLOT.high - PLOT.low);
const plotX = (x) => PLOT.left + PLOT.size * plotFraction(x);
const plotY = (y) => PLOT.top + PLOT.size * (1 - plotFraction(y));
const sampleAt = (index) => PLOT.low + ((index + 0.5) / SAMPLES) * (PLOT.high - PLOT.low);

/** The x and the y of every sample, row by row from the top. */
const SAMPLE_COLUMNS = [
  new Float64Array(SAMPLES ** 2).map((_, at) => sampleAt(at % SAMPLES)),
  new Float64Array(SAMPLES ** 2).map((_, at) => sampleAt(SAMPLES - 1 - Math.floor(at / SAMPLES))),
];

/** The two ends of the line a·x + b·y + c = 0 within the plot, or null if it passes outside. */
function clipLine([a, b, c]) {
  const { low, high } = PLOT;
  const corners = [
    [low, low],
    [high, low],
    [high, high],
    [low, high],
  ];
  const sums = corners.map(([x, y]) => a * x + b * y + c);
  const ends = corners.flatMap((from, at) => {
    const next = (at + 1) % 4;
    if (sums[at] > 0 === sums[next] > 0) return [];
    const share = sums[at] / (sums[at] - sums[next]);
    return [from.map((start, axis) => start + share * (corners[next][axis] - start))];
  });
  return ends.length === 2 ? ends : null;
}

/** Each line of a plot has its own colour, and neighbours have different dashes. */
function lineStyle({ isChosen }, index) {
  const hue = HUES.first + HUES.range * (((index + 1) * HUES.step) % 1);
  const style = `--hue: ${hue}; --dashes: ${DASHES[(index + 1) % DASHES.length]}`;
  return { class: isChosen ? "boundary chosen" : "boundary", style };
}

class Plot {
  constructor(figure) {
    this.canvas = html("canvas", { width: 2 * SAMPLES, height: 2 * SAMPLES });
    this.drawing = svg("svg", { viewBox: "0 0 200 200", role: "img" });
    this.legend = html("p", { class: "legend" });
    figure.append(html("div", { class: "plot" }, this.canvas, this.drawing), this.legend);
  }

  /**
   * An axis is {label, ticks}. `region` has a value from 0 to 1 for each sample. A line is
   * {label, coefficients, isChosen}. A point is {x, y, bit, isCurrent}, and may have a `target` bit,
   * a `label`, and a `choose` action.
   */
  draw({ axes, region, lines, points }) {
    this.shade(region);
    const styled = lines.map((line, index) => ({ ...line, style: lineStyle(line, index) }));
    this.drawing.replaceChildren(
      ...this.frame(axes),
      ...styled.toSorted((a, b) => a.isChosen - b.isChosen).flatMap((line) => this.line(line)),
      ...this.points(points),
    );
    const spoken = points.map(({ x, y, bit }) => `${shortFloat(x)}, ${shortFloat(y)} gives ${bit}`);
    this.drawing.ariaLabel = `${axes.map((axis) => axis.label).join(" against ")}: ${spoken.join("; ")}`;
    const swatch = (style) => svg("svg", { viewBox: "0 0 22 8" }, svg("path", { d: "M0 4H22", ...style }));
    this.legend.replaceChildren(...styled.map(({ label, style }) => html("span", {}, swatch(style), label)));
    this.legend.parentElement.classList.toggle("many-lines", lines.length > 3);
  }

  shade(region) {
    const { width } = this.canvas;
    const image = new ImageData(width, width);
    const { data: pixels } = image;
    for (let row = 0, at = 0; row < width; row++) {
      for (let column = 0; column < width; column++, at += 4) {
        const value = region[(row >> 1) * SAMPLES + (column >> 1)];
        // Hatching tells the region apart without its colour.
        const isHatched = value > 0.5 && (row + column) % 12 < 2;
        for (let channel = 0; channel < 3; channel++) pixels[at + channel] = SHADE[channel];
        pixels[at + 3] = isHatched ? 150 : 70 * Math.min(value, 1);
      }
    }
    this.canvas.getContext("2d").putImageData(image, 0, 0);
  }

  frame([across, up = { label: "", ticks: ["", ""] }]) {
    const { left, top, size } = PLOT;
    const name = ({ label }, place) => fitText(svg("text", { class: "axis", ...place }), label, size, 13);
    const marks = [0, 1].flatMap((end) => [
      svg("path", { class: "grid", d: `M${plotX(end)} ${top}v${size}M${left} ${plotY(end)}h${size}` }),
      svg("text", { class: "tick", x: plotX(end), y: top + size + 8 }, across.ticks[end]),
      svg("text", { class: "tick", x: left - 8, y: plotY(end) }, up.ticks[end]),
    ]);
    return [
      svg("rect", { class: "frame", x: left, y: top, width: size, height: size }),
      ...marks,
      name(across, { x: plotX(0.5), y: top + size + 22 }),
      name(up, { transform: `translate(7 ${plotY(0.5)}) rotate(-90)` }),
    ];
  }

  /** A line, with arrowheads on the side where its gate fires. */
  line({ coefficients, style }) {
    const ends = clipLine(coefficients)?.map(([x, y]) => [plotX(x), plotY(y)]);
    if (!ends) return [];
    const [[x1, y1], [x2, y2]] = ends;
    const angle = (Math.atan2(-coefficients[1], coefficients[0]) * 180) / Math.PI;
    const arrows = (Math.hypot(x2 - x1, y2 - y1) < 50 ? [] : [0.12, 0.88]).map((share) => {
      const transform = `translate(${x1 + share * (x2 - x1)} ${y1 + share * (y2 - y1)}) rotate(${angle})`;
      return svg("path", { class: "side", d: "M0 -4L7 0L0 4Z", transform });
    });
    return svg("g", style, svg("path", { class: "line", d: `M${x1} ${y1}L${x2} ${y2}` }), ...arrows);
  }

  /** Marks that would cover each other move apart, each tied to a dot at its true place. */
  points(points) {
    const [placed, ties] = [[], []];
    const marks = points.map((point) => {
      const [x, y, width] = [plotX(point.x), plotY(point.y), point.label ? 44 : MARK_HEIGHT];
      const step = (point.y > 0.5 ? 1 : -1) * (MARK_HEIGHT + 7);
      const isFree = (at) =>
        placed.every(
          (other) => Math.abs(other.x - x) > width + 6 || Math.abs(other.y - at) > MARK_HEIGHT + 6,
        );
      const places = [0, -1, 1, 2, -2, 3, 4, 5].map((steps) => y + steps * step);
      const free =
        places.find((at) => isFree(at) && at > PLOT.top + 10 && at < PLOT.top + PLOT.size - 10) ?? y;
      placed.push({ x, y: free });
      if (free !== y)
        ties.push(
          svg("path", { class: "tie", d: `M${x} ${free}V${y}` }),
          svg("circle", { class: "dot", cx: x, cy: y, r: 3 }),
        );
      return this.mark(point, x, free, width);
    });
    return [...ties, ...marks];
  }

  /** A square shows a target, and a circle what a gate gives. */
  mark({ bit, target, label, isCurrent, choose }, x, y, width) {
    const shown = target ?? bit;
    const shape = (room, attributes) =>
      centredBox(
        { x: 0, y: 0, width: width + room, height: MARK_HEIGHT + room },
        target === undefined ? 14 : 3,
        attributes,
      );
    const group = svg(
      "g",
      { class: "point", transform: `translate(${x} ${y})` },
      ...(isCurrent ? [shape(7, { class: "ring" })] : []),
      shape(0),
      svg("text", {}, label ? `${label}→${shown}` : shown),
    );
    if (shown !== bit)
      group.append(svg("path", { class: "cross", d: `M${width / 2 - 2} -17l9 9m0 -9l-9 9` }));
    const classes = { on: shown, target: target !== undefined, wrong: shown !== bit, choosable: choose };
    for (const [name, applies] of Object.entries(classes)) group.classList.toggle(name, Boolean(applies));
    if (choose) group.addEventListener("click", choose);
    return group;
  }
}
