// Keeps the state in the address, so that a link, a reload and Back all come back to it.

// Browsers refuse to change the address much more often than this.
const ADDRESS_MILLISECONDS = 120;
const EDIT_PREFIX = "w.";
const LARGEST_GAIN = 50;

/** Only what differs from the first state, as in `gate=s2&of=1c291ca3&w.s2=0.5,0.6,-0.3`. */
function addressOf(data, state) {
  const fields = ({ view, smooth, gain, frame, bits, start, past, gate, sheet }) => ({
    view,
    activation: smooth ? "sigmoid" : "step",
    steepness: gain,
    frame,
    inputs: bits,
    start,
    past: past.map((each) => `.${each}`).join(""),
    gate,
    sheet,
  });
  const first = fields(firstState(data));
  const changed = Object.entries(fields(state)).filter(([key, value]) => value !== first[key]);
  const edits = Object.entries(state.edits).map(([signal, numbers]) => [
    EDIT_PREFIX + data.circuit.nodes[signal].name,
    numbers.join(","),
  ]);
  if (edits.length) changed.push(["of", data.checksum]);
  return String(new URLSearchParams([...changed, ...edits])).replaceAll("%2C", ",");
}

/** What does not fit this circuit is left out, as in a link to an earlier drawing of it. */
function stateOf(data, address) {
  const fields = new URLSearchParams(address);
  const state = firstState(data);
  const index = (key, end) =>
    /^\d+$/.test(fields.get(key)) && fields.get(key) < end ? Number(fields.get(key)) : null;
  const isBits = (text, ...widths) => /^[01]*$/.test(text) && widths.includes(text.length);
  if (data.network && ["circuit", "network"].includes(fields.get("view"))) state.view = fields.get("view");
  if (data.isNetworkFile) state.smooth = state.view === "network";
  else state.smooth = !data.clock && fields.get("activation") === "sigmoid";
  state.gain = index("steepness", LARGEST_GAIN + 1) || state.gain;
  state.frame = index("frame", state.frame + 1) ?? state.frame;
  state.sheet = index("sheet", data[state.view].sheets.length) ?? 0;
  state.gate = data[state.view].nodes.find((node) => node.name === fields.get("gate"))?.name ?? null;
  if (isBits(fields.get("inputs"), data.bits.length)) state.bits = fields.get("inputs");
  if (data.clock) {
    const past =
      fields
        .get("past")
        ?.split(".")
        .slice(1, MOST_CYCLES + 1) ?? [];
    if (past.every((bits) => isBits(bits, data.bits.length))) state.past = past;
    const start = fields.get("start");
    if (isBits(start, data.start.length, startPattern(data.clock).length)) state.start = start;
  }
  // Edits to an earlier drawing would hide the weights that the file has now.
  const isOfAnother = fields.has("of") && fields.get("of") !== data.checksum;
  return isOfAnother ? state : { ...state, edits: editsOf(data.circuit, fields) };
}

function editsOf({ nodes }, fields) {
  const edits = {};
  nodes.forEach(({ name, numbers }, signal) => {
    const given = fields
      .get(EDIT_PREFIX + name)
      ?.split(",")
      .map(storableNumber);
    const fits = given && given.length === numbers?.length && given.every(Boolean);
    if (fits) edits[signal] = given.map(formatNumber);
  });
  return edits;
}

function keepInAddress(store) {
  // In a notebook the page is inside a frame, and has no address of its own.
  if (location.protocol === "about:") return;
  let timer = null;
  const write = () => {
    const url = new URL(location);
    url.hash = addressOf(store.data, store.state);
    timer = url.href === location.href ? null : setTimeout(write, ADDRESS_MILLISECONDS);
    if (timer) history.replaceState(null, "", url);
  };
  store.subscribe(() => {
    if (!timer) write();
  });
  addEventListener("hashchange", ({ newURL }) =>
    store.load(stateOf(store.data, new URL(newURL).hash.slice(1))),
  );
}
