// The truth table and the verdict.

const PAGE_ROWS = 512;

class TableView {
  constructor(lab) {
    this.lab = lab;
    this.body = byId("rows");
    const heading = (port, role) => html("th", { scope: "col", class: role }, port.label);
    byId("columns").append(
      ...lab.inputs.map((port) => heading(port, "input")),
      ...lab.outputs.map((port) => heading(port, "output")),
      html("th", { scope: "col", class: "mark" }, lab.check.best ? "check" : ""),
    );
    this.body.addEventListener("click", (event) => this.visit(event.target.closest("tr").sectionRowIndex));
    this.body.addEventListener("keydown", (event) => {
      const move = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      this.visit(event.target.sectionRowIndex + move);
      this.current.focus({ preventScroll: true });
    });
    byId("pager").hidden = lab.check.rows.length <= PAGE_ROWS;
    byId("earlier").addEventListener("click", () => this.visit(-PAGE_ROWS));
    byId("later").addEventListener("click", () => this.visit(PAGE_ROWS));
    byId("next-wrong").addEventListener("click", () => {
      const { wrong } = lab.verdict;
      lab.setBits(lab.check.rows[wrong.find((row) => row > lab.row) ?? wrong[0]]);
    });
  }

  /** Goes to a row, counted from the top of the page in view. */
  visit(offset) {
    const { rows } = this.lab.check;
    this.lab.setBits(rows[Math.max(0, Math.min(rows.length - 1, this.start + offset))]);
  }

  update() {
    const { lab } = this;
    const start = lab.row < 0 ? (this.start ?? 0) : lab.row - (lab.row % PAGE_ROWS);
    if (start !== this.start) this.build(start);
    if (this.revision !== lab.revision) this.fill();
    this.highlight(this.body.rows[lab.row - start]);
    const { status, message, wrong } = lab.verdict;
    for (const banner of [byId("verdict"), byId("status-echo")]) {
      banner.hidden = !status;
      banner.className = `verdict ${status}`;
      setText(banner.firstChild, status);
    }
    setText(byId("message"), status && lab.smooth ? `${message} The check uses steps.` : message);
    byId("next-wrong").hidden = !wrong.length;
  }

  build(start) {
    const { inputs, outputs } = this.lab;
    const { rows } = this.lab.check;
    const shown = rows.slice(start, start + PAGE_ROWS);
    const cells = (bits) => [
      ...inputs.map((port) => html("td", { class: "input" }, portValue(port, bits))),
      ...outputs.map(() => html("td", { class: "output" })),
      html("td", { class: "mark" }),
    ];
    this.body.replaceChildren(...shown.map((bits) => html("tr", { tabindex: -1 }, ...cells(bits))));
    setText(byId("page"), `${start + 1} to ${start + shown.length} of ${rows.length}`);
    Object.assign(this, { start, revision: null, current: null });
  }

  fill() {
    const { lab } = this;
    this.revision = lab.revision;
    const wrong = new Set(lab.verdict.wrong);
    [...this.body.rows].forEach((line, offset) => {
      const row = this.start + offset;
      const values = outputsOf(
        lab.shown.nodes,
        propagate(lab.shown.nodes, lab.check.rows[row], lab.shown.fire),
      );
      lab.outputs.forEach((port, at) => {
        const smooth = lab.smooth && port.positions.length === 1;
        const text = smooth
          ? shortFloat(values[port.positions[0]])
          : portValue(
              port,
              values.map((v) => v > 0.5),
            );
        setText(line.cells[lab.inputs.length + at], text);
      });
      line.classList.toggle("wrong", wrong.has(row));
      const mark = wrong.has(row) ? `✗ ${lab.check.wanted(row)}` : lab.check.isFree(row) ? "any" : "✓";
      setText(line.lastChild, lab.check.best ? mark : "");
    });
  }

  highlight(line) {
    if (line === this.current) return;
    this.current?.removeAttribute("aria-current");
    this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    (line ?? this.body.rows[0]).tabIndex = 0;
    this.current = line;
    if (!line) return;
    line.setAttribute("aria-current", true);
    // scrollIntoView would move the whole page away from the input that was just clicked.
    const scroller = byId("table-scroller");
    const top = line.offsetTop - scroller.scrollTop;
    if (top < line.offsetHeight || top > scroller.clientHeight - line.offsetHeight) {
      scroller.scrollTop = line.offsetTop - scroller.clientHeight / 2;
    }
  }
}
