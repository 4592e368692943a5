// The check of a circuit without state, on the rows that check.py chose. For each row, `needs` has a
// character an output bit: 0, 1, or - for a don't-care. `best` is the verdict if no row is wrong.

const NO_VERDICT = { status: "", message: "" };
const MOST_NAMED_PORTS = 4;

/** What a port should be. A bus with some don't-care bits is shown in binary. */
function wantedText(port, needs) {
  const bits = port.positions.map((position) => needs[position]);
  return bits.includes("-") ? bits.toReversed().join("") : busText(port, bits);
}

/** For each wrong row, the outputs that are wrong there. */
function wrongOutputs(check, model, columns) {
  const faults = new Map();
  for (const port of model.ports.filter(isOutput)) {
    const bits = port.signals.map((signal) => bitsOf(model, columns, signal));
    check.needs.forEach((needs, row) => {
      if (port.positions.every((position, at) => needs[position] !== (bits[at][row] ? "0" : "1"))) return;
      faults.set(row, [...(faults.get(row) ?? []), port]);
    });
  }
  return faults;
}

/** The rows on which the assertions must hold, and those of them on which one is false. */
function assertedRows({ monitor, rows }, circuit, columns) {
  const watched = monitor.watched.map((signal) => bitsOf(circuit, columns, signal));
  const { assumed, bad } = runMonitor(monitor, watched, rows.length);
  const admitted = [...rows.keys()].filter((row) => assumed[row]);
  return { admitted: new Set(admitted), broken: new Set(admitted.filter((row) => bad[row])) };
}

/** The `model` on every row. Assertions read inside the `circuit`, which the model may be compiled from. */
function checkRows(check, model, circuit) {
  const columns = evaluateRows(model, check.rows);
  const isChecked = check.best && !model.isStored;
  const faults = isChecked ? wrongOutputs(check, model, columns) : new Map();
  let asserted = { admitted: new Set(), broken: new Set() };
  if (isChecked && check.monitor) {
    asserted = assertedRows(check, circuit, model === circuit ? columns : evaluateRows(circuit, check.rows));
  }
  const wrong = [...asserted.broken.union(faults)].sort((a, b) => a - b);
  // The rows on which something is asked. The others are neither right nor wrong.
  const asked = asserted.admitted.union(
    new Set(check.rows.keys().filter((row) => /[01]/.test(check.needs[row]))),
  );
  const table = { columns, isChecked, faults, wrong, asked, ...asserted };
  return { ...table, verdict: isChecked ? rowVerdict(check, model, table) : NO_VERDICT };
}

/** Says which outputs are wrong, unless there is only one that could be. */
function wrongNames(model, faults) {
  const names = distinct([...faults.values()].flat()).map((port) => port.label);
  if (!names.length || model.ports.filter(isOutput).length === 1) return "";
  return `, in ${names.slice(0, MOST_NAMED_PORTS).join(", ")}${names.length > MOST_NAMED_PORTS ? ", …" : ""}`;
}

function rowVerdict(check, model, { faults, wrong, asked, admitted }) {
  const kind = check.sampled ? "sampled " : asked.size < check.rows.length ? "checked " : "";
  const rows = counted(asked.size, `${kind}row`);
  const verdict = (status, message) => ({
    status: model.isSmooth && status === "proved" ? "passed" : status,
    message: model.isSmooth ? `${message} A sigmoid counts as 1 above 0.5.` : message,
  });
  if (wrong.length) {
    const where = `${wrong.length.toLocaleString("en")} of ${rows}${wrongNames(model, faults)}`;
    return verdict("failed", `Differs from ${check.against} on ${where}.`);
  }
  if (check.proof && model.isAsDrawn) return verdict(check.proof.status, sentence(check.proof.message));
  if (check.monitor && !admitted.size) return verdict("undecided", "No row here meets the assumption.");
  if (check.sampled)
    return verdict(check.best, `Matches ${check.against} on ${rows}. The rest are not checked here.`);
  if (check.best === "undecided") return verdict("undecided", "The assertions are too large to check here.");
  if (check.best === "proved") return verdict("proved", `Matches ${check.against} on all ${rows}.`);
  return verdict("passed", `Matches ${check.against}, with some rows or outputs left out.`);
}
