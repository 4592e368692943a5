// The check. For each row, `needs` has a character an output bit: 0, 1, or - for a don't-care.
// `best` is the verdict if no row is wrong, and null if there is nothing to check against.

class Check {
  constructor({ rows, needs, sampled, best, against, hasAssertions }, outputs) {
    Object.assign(this, { needs, sampled, best, against, hasAssertions, outputs });
    this.rows = rows.map((row) => Array.from(row, Number));
    this.rowOf = new Map(rows.map((row, index) => [row, index]));
  }

  /** The row of these input bits, or -1 if a sample leaves it out. */
  find(bits) {
    return this.rowOf.get(bits.join("")) ?? -1;
  }

  isFree(row) {
    return !/[01]/.test(this.needs[row]);
  }

  /** What a row's outputs should be. A bus with some don't-care bits is shown in binary. */
  wanted(row) {
    const needs = this.needs[row];
    const texts = this.outputs.map((port) => {
      const bits = port.positions.map((position) => needs[position]);
      return bits.includes("-") ? bits.reverse().join("") : portValue(port, needs);
    });
    return `want ${texts.join(" ")}`;
  }

  judge(nodes) {
    const wrong = [];
    if (!this.best) return { status: "", message: "", wrong };
    const [values, first] = [[], nodes.findIndex((node) => node.kind === "output")];
    this.rows.forEach((bits, row) => {
      propagate(nodes, bits, exactStep, values);
      if ([...this.needs[row]].some((need, at) => need !== "-" && Number(need) !== values[first + at]))
        wrong.push(row);
    });
    const rows = counted(this.rows.length, this.sampled ? "sampled row" : "row");
    const verdict = (status, message) => ({ status, message, wrong });
    if (wrong.length) return verdict("failed", `Differs from ${this.against} on ${wrong.length} of ${rows}.`);
    if (this.hasAssertions)
      return verdict("undecided", `Matches ${this.against} on ${rows}. Only verify checks the assertions.`);
    if (this.sampled)
      return verdict(this.best, `Matches ${this.against} on ${rows}. The rest are not checked here.`);
    if (this.best === "proved") return verdict("proved", `Matches ${this.against} on all ${rows}.`);
    return verdict("passed", `Matches ${this.against}, which leaves some rows or outputs out.`);
  }
}
