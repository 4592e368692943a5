// Runs a circuit cycle by cycle beside its checks, and searches every input sequence for a failure.
// `clock` comes from clock.py. A state is a text of bits: the circuit's, and then the monitor's registers.

// In gates times rows. Past this the search would make an edit slow, and so it gives up.
const SEARCH_WORK = 12e6;
// Starting on a gate costs about as much as this many of its rows.
const ROWS_A_START = 12;
const MOST_LISTED_BITS = 12;

/** Every text of bits that matches a pattern, in which - is either. */
function completions(pattern) {
  const choices = (bit) => (bit === "-" ? ["0", "1"] : [bit]);
  return [...pattern].reduce(
    (texts, bit) => texts.flatMap((text) => choices(bit).map((b) => text + b)),
    [""],
  );
}

const inputWidth = (model) => model.ports.filter(isInput).flatMap((port) => port.signals).length;
const freeBits = (pattern) => pattern.split("-").length - 1;
const startPattern = ({ initial, monitor }) => initial + (monitor?.initial ?? "");

/** One cycle on rows of inputs and then state. Gives the circuit's columns, the monitor's, and the next states. */
function stepRows({ initial, monitor }, circuit, rows) {
  const given = columnsOf(rows, rows[0].length);
  const registers = given.splice(inputWidth(circuit) + initial.length);
  const columns = evaluate(circuit, given, rows.length);
  const read = (signals) => signals.map((signal) => columns[signal]);
  const checks = monitor && runMonitor(monitor, [...read(monitor.watched), ...registers], rows.length);
  const next = [
    ...read(circuit.drivers.slice(circuit.drivers.length - initial.length)),
    ...(checks?.next ?? []),
  ];
  return { columns, checks, next: rows.map((_, row) => rowOf(next, row).join("")) };
}

/** Whether a Row has some output that a cycle of the sequence forbids. */
const breaksSequence = (needs, row) =>
  [...needs].some((need, at) => need !== "-" && Number(need) !== row.bit(row.model.drivers[at]));

/** Each cycle's Row, the circuit's state in it, and whether a check fails there. */
function runCycles(clock, circuit, start, inputs) {
  const pattern = startPattern(clock);
  let state = start + pattern.slice(start.length).replaceAll("-", "0");
  // The checks say nothing of a run from some other state, or once the assumption is broken.
  let counts = [...pattern].every((bit, at) => bit === "-" || bit === state[at]);
  let isTheSequence = counts;
  return inputs.map((bits, cycle) => {
    const { columns, checks, next } = stepRows(clock, circuit, [bits + state]);
    const row = new Row(circuit, columns);
    counts &&= Boolean(checks?.assumed[0]);
    isTheSequence &&= clock.sequence?.inputs[cycle] === bits;
    const isWrong =
      Boolean(counts && checks.bad[0]) || (isTheSequence && breaksSequence(clock.sequence.needs[cycle], row));
    const result = { row, state: state.slice(0, clock.initial.length), isWrong };
    [state] = next;
    return result;
  });
}

/** Gives a failing `run` of the sequence. Without one, `isComplete` means that every start was tried. */
function searchStarts({ initial, sequence }, circuit) {
  const free = freeBits(initial);
  const work = 2 ** free * sequence.inputs.length * circuit.nodes.length;
  const isComplete = !free || (free <= MOST_LISTED_BITS && work <= SEARCH_WORK);
  const starts = completions(isComplete ? initial : initial.replaceAll("-", "0"));
  let states = starts;
  for (const [cycle, bits] of sequence.inputs.entries()) {
    const rows = states.map((state) => bits + state);
    const { columns, next } = stepRows({ initial }, circuit, rows);
    const start = starts.find((_, row) =>
      breaksSequence(sequence.needs[cycle], new Row(circuit, columns, row)),
    );
    if (start !== undefined) return { run: { start, inputs: sequence.inputs.slice(0, cycle + 1) } };
    states = next;
  }
  return { isComplete };
}

/** Breadth first, so a failing `run` is a shortest one. Without one, `isComplete` means that there is none. */
function searchRuns(clock, circuit) {
  const [pattern, width] = [startPattern(clock), inputWidth(circuit)];
  if (width + freeBits(pattern) > MOST_LISTED_BITS) return { safeCycles: 0 };
  const inputs = completions("-".repeat(width));
  let frontier = completions(pattern);
  const reachedBy = new Map(frontier.map((state) => [state, null]));
  let [safeCycles, work, isChecked] = [0, 0, false];
  for (; frontier.length; safeCycles++) {
    const size = circuit.nodes.length + clock.monitor.operations.length + 8 * pattern.length;
    work += size * (frontier.length * inputs.length + ROWS_A_START);
    if (work > SEARCH_WORK) return { safeCycles };
    const rows = frontier.flatMap((state) => inputs.map((bits) => bits + state));
    const { checks, next } = stepRows(clock, circuit, rows);
    frontier = [];
    for (const [at, row] of rows.entries()) {
      if (!checks.assumed[at]) continue;
      if (checks.bad[at]) return { run: runTo(row, width, reachedBy) };
      isChecked ||= Boolean(checks.checked[at]);
      if (reachedBy.has(next[at])) continue;
      reachedBy.set(next[at], row);
      frontier.push(next[at]);
    }
  }
  return { safeCycles, isComplete: isChecked };
}

function runTo(last, width, reachedBy) {
  const rows = [];
  for (let row = last; row !== null; row = reachedBy.get(row.slice(width))) rows.unshift(row);
  return { start: rows[0].slice(width), inputs: rows.map((row) => row.slice(0, width)) };
}

function failedOn(run) {
  return {
    status: "failed",
    message: `A check fails in cycle ${run.inputs.length - 1} of a run from the start.`,
    run,
  };
}

/** It holds for every input sequence, or says how far it looked. */
function timeVerdict(clock, circuit) {
  const { best, sequence, monitor, proof } = clock;
  if (!best) return NO_VERDICT;
  if (circuit.isAsDrawn && proof.status !== "undecided") {
    // A failure may begin with a name, whose letter case must stay.
    const lead = proof.status === "failed" ? "a check fails: " : "";
    return { ...proof, message: sentence(lead + proof.message) };
  }
  const listed = sequence ? searchStarts(clock, circuit) : { isComplete: true };
  if (listed.run) return failedOn(listed.run);
  const { run, isComplete, safeCycles } = monitor ? searchRuns(clock, circuit) : {};
  if (run) return failedOn(run);
  if (!listed.isComplete)
    return {
      status: "undecided",
      message: "There are too many starts to try here. Download it, and run verify.",
    };
  if (!monitor && best === "passed")
    return { status: best, message: "Right on the sequence, but no other was tried." };
  if (isComplete) {
    const gaps = best === "proved" ? "" : ", but they leave some rows or outputs out";
    return { status: best, message: `The checks hold on every input sequence${gaps}.` };
  }
  const bound = safeCycles
    ? `No run of up to ${counted(safeCycles, "cycle")} fails`
    : "This is too large to search here";
  return { status: "undecided", message: `${bound}. Download it, and run verify.` };
}

/** The user's own run may go wrong where the search gave up. */
function withRun(verdict, cycles, { start, past, bits }) {
  const wrong = cycles.findIndex((cycle) => cycle.isWrong);
  if (verdict.status === "failed" || wrong < 0) return verdict;
  return failedOn({ start, inputs: [...past, bits].slice(0, wrong + 1) });
}

/** Whether two circuits give the same outputs and next state in these states. False if it takes too long. */
function agreeIn(states, one, other) {
  const inputs = completions("-".repeat(inputWidth(one)));
  if (states.length * inputs.length * one.nodes.length > SEARCH_WORK) return false;
  const rows = states.flatMap((state) => inputs.map((bits) => bits + state));
  const [ours, theirs] = [evaluateRows(one, rows), evaluateRows(other, rows)];
  return one.drivers.every((signal) => ours[signal].every((bit, row) => bit === theirs[signal][row]));
}
