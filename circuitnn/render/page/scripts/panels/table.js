// The truth table, a page of rows at a time. A wrong output is marked in its own cell.

// A page of a table with many columns has fewer rows.
const PAGE = { rows: 128, cells: 1000 };

// More inputs or outputs than this share one column.
const MOST_INPUT_COLUMNS = 12;
const MOST_OUTPUT_COLUMNS = 16;

const spanLabel = (ports) => `${ports[0].label} … ${ports.at(-1).label}`;

/** Each has a `label`, and gives its `text` for a row. */
function inputColumns(model) {
  const ports = model.ports.filter(isInput);
  const columns = ports.map((port) => ({ label: port.label, text: (row) => row.busText(port) }));
  if (ports.length <= MOST_INPUT_COLUMNS) return columns;
  const gap = ports.some((port) => port.signals.length > 1) ? " " : "";
  const text = (row) => elided(columns.map((column) => column.text(row)).join(gap));
  return [{ label: spanLabel(ports), text }];
}

class TablePanel {
  constructor(store) {
    this.store = store;
    this.check = store.data.table;
    this.body = byId("rows");
    this.start = 0;
    this.pageRows = Math.min(
      PAGE.rows,
      Math.ceil(
        PAGE.cells / (inputColumns(store.data.circuit).length + shownOutputs(store.data.circuit).length),
      ),
    );
    this.drawHeadings = memoized(() => this.headings(store.scene));
    this.drawRows = memoized(() => this.rows(store.scene));
    this.drawCurrent = memoized((line) => this.highlight(line));
    byId("truth").hidden = false;
    byId("pager").hidden = this.check.rows.length <= this.pageRows;
    byId("earlier").addEventListener("click", () => this.visit(-this.pageRows));
    byId("later").addEventListener("click", () => this.visit(this.pageRows));
    this.body.addEventListener("click", ({ target }) => {
      // A drag across rows ends in a click on the body, and is a selection.
      const line = target.closest("tr");
      if (line) this.visit(line.sectionRowIndex);
    });
    this.body.addEventListener("keydown", (event) => {
      const move = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      this.visit(event.target.sectionRowIndex + move);
      this.body.querySelector("[aria-current]").focus({ preventScroll: true });
    });
    addEventListener("resize", () => {
      byId("table-scroller").classList.remove("tight");
      this.fitHeadings();
    });
  }

  /** Goes to a row, counted from the top of the page in view. */
  visit(offset) {
    const { rows } = this.check;
    this.store.update({ bits: rows[Math.max(0, Math.min(rows.length - 1, this.start + offset))] });
  }

  draw({ model, table, rowIndex }) {
    if (rowIndex >= 0) this.start = rowIndex - (rowIndex % this.pageRows);
    this.drawHeadings(model.ports);
    this.drawRows(table, this.start);
    this.drawCurrent(this.body.rows[rowIndex - this.start], table);
  }

  headings({ model, table }) {
    const heading = (label, role) => html("th", { scope: "col", class: role }, html("span", {}, label));
    byId("table-scroller").classList.remove("tight");
    const outputs = shownOutputs(model);
    const labels =
      outputs.length > MOST_OUTPUT_COLUMNS ? [spanLabel(outputs)] : outputs.map((port) => port.label);
    byId("columns").replaceChildren(
      ...inputColumns(model).map((column) => heading(column.label, "input")),
      ...labels.map((label) => heading(label, "output")),
      ...(table.isChecked ? [heading("check", "mark")] : []),
    );
  }

  /** Names are set on end if the table would not fit otherwise. */
  fitHeadings() {
    const scroller = byId("table-scroller");
    if (scroller.scrollWidth > scroller.clientWidth) scroller.classList.add("tight");
    // The headings stay in view, so long ones would leave no room for the rows.
    scroller.style.setProperty("--heading-height", `${byId("columns").offsetHeight}px`);
  }

  rows({ model, table }) {
    const [inputs, outputs] = [inputColumns(model), shownOutputs(model)];
    const indices = [...this.check.rows.keys()].slice(this.start, this.start + this.pageRows);
    const isShared = outputs.length > MOST_OUTPUT_COLUMNS;
    const areBits = outputs.every(
      ({ signals }) => signals.length === 1 && holdsBits(table.columns[signals[0]]),
    );
    const line = (index) => {
      const row = new Row(model, table.columns, index);
      const [needs, faults] = [this.check.needs[index], table.faults.get(index) ?? []];
      const output = (port) => {
        const cell = html(
          isShared ? "span" : "td",
          { class: "output", title: port.label },
          row.busText(port),
        );
        if (!faults.includes(port)) return cell;
        const wanted = elided(wantedText(port, needs));
        cell.classList.add("wrong");
        cell.append(html("small", { title: `${port.label} should be ${wanted}` }, `≠${wanted}`));
        return cell;
      };
      const cells = outputs.map(output);
      const isWrong = faults.length > 0 || table.broken.has(index);
      const isFree = !table.asked.has(index);
      const mark = table.broken.has(index) ? "✗ assert" : isWrong ? "✗" : isFree ? "any" : "✓";
      return html(
        "tr",
        { tabindex: -1, class: isWrong ? "wrong" : "" },
        ...inputs.map((column) => html("td", { class: "input" }, column.text(row))),
        ...(isShared
          ? [html("td", { class: areBits ? "output shared bits" : "output shared" }, ...cells)]
          : cells),
        ...(table.isChecked ? [html("td", { class: "mark" }, mark)] : []),
      );
    };
    this.body.replaceChildren(...indices.map(line));
    setText(byId("page"), `${this.start + 1} to ${this.start + indices.length} of ${this.check.rows.length}`);
    this.fitHeadings();
  }

  highlight(line) {
    this.body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    (line ?? this.body.rows[0]).tabIndex = 0;
    if (!line) return;
    line.ariaCurrent = true;
    // scrollIntoView would move the whole page away from the input that was just clicked.
    const scroller = byId("table-scroller");
    const [top, covered] = [line.offsetTop - scroller.scrollTop, byId("columns").offsetHeight];
    scroller.style.scrollPaddingTop = `${covered}px`;
    if (top < covered || top > scroller.clientHeight - line.offsetHeight) {
      scroller.scrollTop = line.offsetTop - (scroller.clientHeight + covered - line.offsetHeight) / 2;
    }
  }
}
