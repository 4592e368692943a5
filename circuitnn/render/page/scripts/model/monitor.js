// Runs the checks that monitor.py wrote as logic. A literal is twice its node, plus 1 if it is inverted.

// As logic/graph.py numbers it.
const XOR = 2;

/**
 * One cycle on many rows, given the columns of the watched signals and of the registers.
 * Gives the columns `assumed`, `checked` and `bad`, and those of the `next` registers.
 */
function runMonitor(monitor, inputs, rowCount) {
  const values = new Uint8Array(rowCount * (1 + inputs.length + monitor.operations.length));
  inputs.forEach((column, at) => values.set(column, (at + 1) * rowCount));
  let end = (1 + inputs.length) * rowCount;
  const read = (literal, row) => values[(literal >> 1) * rowCount + row] ^ (literal & 1);
  for (const [kind, a, b, c] of monitor.operations) {
    for (let row = 0; row < rowCount; row++) {
      // The third operand of an AND is 0, so it is a majority too.
      const ones = read(a, row) + read(b, row) + read(c, row);
      values[end++] = kind === XOR ? ones & 1 : ones >> 1;
    }
  }
  const column = (literal) => new Uint8Array(rowCount).map((_, row) => read(literal, row));
  const { assumed, checked, bad, next } = monitor;
  return { assumed: column(assumed), checked: column(checked), bad: column(bad), next: next.map(column) };
}
