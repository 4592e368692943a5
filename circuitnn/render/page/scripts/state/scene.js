// The scene: everything that follows from the state. Panels draw it, and work out no values of their own.

/** Computes again only when an argument is not the very one that it was last time. */
function memoized(compute) {
  let last, result;
  return (...inputs) => {
    if (!last || inputs.some((input, at) => input !== last[at]))
      [last, result] = [inputs, compute(...inputs)];
    return result;
  };
}

/** The circuit's gates with their numbers at a frame of training, and any edits on top. */
function circuitAt({ circuit, replay }, frame, edits, isSmooth, gain) {
  const learned = replay?.frames[frame].numbers ?? {};
  const isLast = !replay || frame === replay.frames.length - 1;
  const nodes = circuit.nodes.map((node, signal) => {
    if (node.kind === "input") return node;
    // Training passed some gates on as steps, and put a steep sigmoid in the place of some fixed ones.
    const isSigmoid = isSmooth && (!replay?.smooth.length || replay.smooth.includes(signal));
    const trained = isSigmoid || (node.trained && !isLast) ? learned[signal] : undefined;
    const perceptron = Perceptron.parse(edits[signal] ?? trained ?? node.numbers);
    const isStandIn = Boolean(trained && !node.trained && !edits[signal]);
    return { ...node, perceptron, activation: isSigmoid ? "sigmoid" : "step", isStandIn };
  });
  const isAsDrawn = isLast && !isSmooth && !Object.keys(edits).length;
  return { ...circuit, nodes, gain, isSmooth, isAsDrawn, isEditable: true };
}

function networkOf(network, circuit, isSmooth) {
  const read = (node) => (node.numbers ? { ...node, perceptron: Perceptron.parse(node.numbers) } : node);
  const nodes = network.isStored
    ? network.nodes.map(read)
    : compiledNodes(network.nodes, circuit.nodes, isSmooth);
  return { ...network, nodes, gain: 1, isSmooth, isAsDrawn: circuit.isAsDrawn && !isSmooth };
}

/** What a gate computes from bits as a step. A stored neuron need not be a Boolean function at all. */
function functionOf(model, signal) {
  const { untrained, perceptron, activation } = model.nodes[signal];
  if (model.isStored) return activation;
  return untrained && !perceptron.reals.some(Boolean) ? "untrained" : functionName(perceptron);
}

/** Gives the function from a state to its scene. A part that a change leaves alone keeps its identity. */
function sceneMaker(data) {
  const steps = memoized((frame, edits) => circuitAt(data, frame, edits, false, 1));
  const sigmoids = memoized((frame, edits, gain) => circuitAt(data, frame, edits, true, gain));
  const network = memoized((circuit, isSmooth) => networkOf(data.network, circuit, isSmooth));
  const checked = memoized((model, circuit) =>
    checkRows(data.table, model, model.isEditable ? model : circuit),
  );
  const judged = memoized((circuit) => timeVerdict(data.clock, circuit));
  const run = memoized((circuit, start, past, bits) =>
    runCycles(data.clock, circuit, start, [...past, bits]),
  );
  const evaluated = memoized((model, bits) => new Row(model, evaluateRows(model, [bits])));
  const rowIndices = new Map(data.table?.rows.map((bits, index) => [bits, index]));

  return (state) => {
    const { view, smooth, gain, frame, edits, start, past, bits } = state;
    const circuit = steps(frame, edits);
    const model =
      view === "network" ? network(circuit, smooth) : smooth ? sigmoids(frame, edits, gain) : circuit;
    const cycles = data.clock && run(circuit, start, past, bits);
    const table = data.table && checked(model, circuit);
    const isGate = (node) => node.kind === "gate";
    const named = model.nodes.findIndex((node) => isGate(node) && node.name === state.gate);
    return {
      state,
      circuit,
      model,
      cycles,
      table,
      row: evaluated(model, bits + (cycles?.at(-1).state ?? "")),
      rowIndex: rowIndices.get(bits) ?? -1,
      verdict: data.clock ? withRun(judged(circuit), cycles, state) : table.verdict,
      selected: named < 0 ? model.nodes.findIndex(isGate) : named,
    };
  };
}
