// Joins the long wires of a sheet into trunks, so that a bus is one wire until its bits leave it.

/** Inputs are in the first rank and outputs in the last. A wire back to an earlier part is ignored. */
function ranksOf({ parts, wires }) {
  const ranks = parts.map((part) => (part.kind === "input" || part.kind === "state" ? 0 : 1));
  for (const { from, to } of wires) if (from < to) ranks[to] = Math.max(ranks[to], ranks[from] + 1);
  const isEnd = (index) => ["output", "next"].includes(parts[index].kind);
  const last = 1 + Math.max(0, ...ranks.filter((_, index) => !isEnd(index)));
  return ranks.map((rank, index) => (isEnd(index) ? last : rank));
}

/** The sheet with a `junction` wherever wires leave or join a trunk, and with each wire's `span` in ranks. */
function withTrunks(sheet) {
  const [parts, ranks] = [[...sheet.parts], ranksOf(sheet)];
  const wires = sheet.wires.map((wire) => ({ ...wire }));
  const span = (wire) => ranks[wire.to] - ranks[wire.from];

  /** Moves the `near` end of some wires that share it out along a trunk, a junction at a time. */
  function gather(shared, near, far) {
    const step = near === "from" ? 1 : -1;
    for (let rest = shared; (rest = rest.filter((wire) => span(wire) > 1)).length > 1;) {
      const start = rest[0][near];
      const junction = parts.push({ kind: "junction" }) - 1;
      ranks.push(ranks[start] + step * (Math.min(...rest.map(span)) - 1));
      wires.push({ [near]: start, [far]: junction, signals: distinct(rest.flatMap((wire) => wire.signals)) });
      for (const wire of rest) wire[near] = junction;
    }
  }

  for (const shared of Map.groupBy(wires, (wire) => wire.from).values()) gather(shared, "from", "to");
  for (const [to, shared] of Map.groupBy(wires, (wire) => wire.to))
    if (isTerminal(parts[to])) gather(shared, "to", "from");
  return { parts, wires: wires.map((wire) => ({ ...wire, span: span(wire) })) };
}
