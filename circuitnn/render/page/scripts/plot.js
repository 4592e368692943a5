// A square plot of two signals: a shaded region, decision lines and labelled points.

const PLOT = { left: 34, top: 4, size: 222, low: -0.4, high: 1.4 };
const SHADE = [240, 176, 0];

const plotFraction = (value) => (value - PLOT.low) / (PLOT.high - PLOT.low);
const plotValue = (fraction) => PLOT.low + fraction * (PLOT.high - PLOT.low);
const plotX = (x) => PLOT.left + PLOT.size * plotFraction(x);
const plotY = (y) => PLOT.top + PLOT.size * (1 - plotFraction(y));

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

class Plot {
  constructor(figure) {
    this.canvas = html("canvas", { width: 300, height: 300 });
    this.drawing = svg("svg", { viewBox: "0 0 260 260", role: "img" });
    this.legend = html("p", { class: "legend" });
    figure.append(html("div", { class: "plot" }, this.canvas, this.drawing), this.legend);
  }

  /**
   * `region(x, y)` is from 0 to 1. A line is {label, coefficients}.
   * A point is {x, y, value, label, current}, and may have a `choose` action.
   */
  draw({ axes, region, lines, points }) {
    this.shade(region);
    this.drawing.replaceChildren(
      ...this.frame(axes),
      ...lines.flatMap((line, style) => this.line(line.coefficients, style)),
      ...points.map((point) => this.point(point)),
      ...this.labels(points),
    );
    const spoken = points.map(
      ({ x, y, value }) => `${shortFloat(x)}, ${shortFloat(y)} gives ${Math.round(value)}`,
    );
    this.drawing.setAttribute("aria-label", `${axes.join(" against ")}: ${spoken.join("; ")}`);
    const swatch = (style) => svg("svg", { viewBox: "0 0 28 8" }, this.stroke("M0 4H28", style));
    this.legend.replaceChildren(
      ...lines.map(({ label }, style) => html("span", {}, swatch(style), label)),
      html("span", {}, html("i", { class: "hatch" }), "gives 1"),
    );
  }

  shade(region) {
    const context = this.canvas.getContext("2d");
    const { width } = this.canvas;
    const image = context.createImageData(width, width);
    const { data } = image;
    // One sample serves two pixels by two: the lines hide the steps at a region's edge.
    const along = Array.from({ length: width / 2 }, (_, at) => plotValue((2 * at + 1) / width));
    const samples = along.map((y) => along.map((x) => region(x, y))).reverse();
    for (let row = 0, at = 0; row < width; row++) {
      for (let column = 0; column < width; column++, at += 4) {
        const value = samples[row >> 1][column >> 1];
        // Hatching tells the region apart without its colour.
        const hatched = value > 0.5 && (row + column) % 12 < 2;
        for (let channel = 0; channel < 3; channel++) data[at + channel] = SHADE[channel];
        data[at + 3] = hatched ? 150 : 70 * value;
      }
    }
    context.putImageData(image, 0, 0);
  }

  frame([across, up]) {
    const { left, top, size } = PLOT;
    const name = (text, attributes) => {
      const squeeze = text.length > 28 ? { textLength: size, lengthAdjust: "spacingAndGlyphs" } : {};
      return svg("text", { class: "axis", ...squeeze, ...attributes }, text);
    };
    const marks = [0, 1].flatMap((bit) => [
      svg("path", { class: "grid", d: `M${plotX(bit)} ${top}v${size}M${left} ${plotY(bit)}h${size}` }),
      svg("text", { class: "tick", x: plotX(bit), y: top + size + 11 }, bit),
      svg("text", { class: "tick", x: left - 9, y: plotY(bit) }, up ? bit : ""),
    ]);
    return [
      svg("rect", { class: "frame", x: left, y: top, width: size, height: size }),
      ...marks,
      name(across, { x: plotX(0.5), y: top + size + 24 }),
      name(up, { transform: `translate(9 ${plotY(0.5)}) rotate(-90)` }),
    ];
  }

  stroke(d, style) {
    return svg("path", { class: `boundary style${style % 6}`, d });
  }

  /** A line, with arrowheads on the side where its gate fires. */
  line(coefficients, style) {
    const ends = clipLine(coefficients)?.map(([x, y]) => [plotX(x), plotY(y)]);
    if (!ends) return [];
    const [[x1, y1], [x2, y2]] = ends;
    const angle = (Math.atan2(-coefficients[1], coefficients[0]) * 180) / Math.PI;
    const arrows = (Math.hypot(x2 - x1, y2 - y1) < 60 ? [] : [0.18, 0.82]).map((share) => {
      const transform = `translate(${x1 + share * (x2 - x1)} ${y1 + share * (y2 - y1)}) rotate(${angle})`;
      return svg("path", { class: `side style${style % 6}`, d: "M0 -4.5L8 0L0 4.5Z", transform });
    });
    return [this.stroke(`M${x1} ${y1}L${x2} ${y2}`, style), ...arrows];
  }

  point({ x, y, value, current, choose }) {
    const group = svg(
      "g",
      { class: `point ${value > 0.5 ? "on" : ""}`, transform: `translate(${plotX(x)} ${plotY(y)})` },
      ...(current ? [svg("circle", { class: "ring", r: 14.5 })] : []),
      svg("circle", { r: 10 }),
      svg("text", {}, Number(value > 0.5)),
    );
    if (choose) group.addEventListener("click", choose);
    group.classList.toggle("choosable", Boolean(choose));
    return group;
  }

  /** Points that lie close together share one label. */
  labels(points) {
    const clusters = [];
    for (const point of points.filter(({ label }) => label)) {
      const near = clusters.find(
        ([first]) => Math.abs(first.x - point.x) < 0.4 && Math.abs(first.y - point.y) < 0.2,
      );
      if (near) near.push(point);
      else clusters.push([point]);
    }
    return clusters.map((cluster) => {
      cluster.sort((a, b) => a.x - b.x);
      const x = (cluster[0].x + cluster.at(-1).x) / 2;
      const heights = cluster.map((point) => point.y);
      const y = heights[0] > 0.5 ? Math.max(...heights) : Math.min(...heights);
      const text = cluster.map(({ label }) => label).join(", ");
      return svg("text", { class: "point-label", x: plotX(x), y: plotY(y) + (y > 0.5 ? -25 : 25) }, text);
    });
  }
}
