// The controls at the top: what is shown, undo and redo, the download and the theme.

function download({ data, scene }) {
  const numbers = scene.circuit.nodes.flatMap((node) => node.perceptron?.numbers ?? []);
  const pieces = data.yaml.map((piece) => (typeof piece === "string" ? piece : formatNumber(numbers[piece])));
  const address = URL.createObjectURL(new Blob(pieces, { type: "application/yaml" }));
  html("a", { href: address, download: data.fileName }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function followColourScheme() {
  const { classList } = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  classList.toggle("dark", dark.matches);
  dark.addEventListener("change", () => classList.toggle("dark", dark.matches));
  byId("theme").addEventListener("click", () => classList.toggle("dark"));
}

const radio = (value) => document.querySelector(`[type=radio][value=${value}]`);

class Toolbar {
  constructor(store) {
    this.store = store;
    byId("view").addEventListener("change", ({ target }) => store.show({ view: target.value }));
    byId("activation").addEventListener("change", ({ target }) =>
      store.show({ smooth: target.value === "sigmoid" }),
    );
    byId("gain").max = LARGEST_GAIN;
    byId("gain").addEventListener("input", ({ target }) => store.update({ gain: Number(target.value) }));
    for (const action of ["undo", "redo", "reset"])
      byId(action).addEventListener("click", () => store[action]());
    byId("download").addEventListener("click", () => download(store));
    addEventListener("keydown", (event) => {
      const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
      // In the field of an input, these keys undo the typing.
      if (!action || !(event.ctrlKey || event.metaKey) || event.target.matches("#inputs input")) return;
      event.preventDefault();
      store[action]();
    });
    followColourScheme();
    this.offerChoices(store.data);
  }

  offerChoices({ network, clock, isNetworkFile }) {
    // Registers hold bits, so a run over time has only steps.
    byId("activation").hidden = Boolean(clock);
    if (network?.isStored && network.nodes.some(({ activation = "sigmoid" }) => activation !== "sigmoid")) {
      setText(radio("sigmoid").nextSibling, "As stored");
    }
    for (const choice of network ? [] : isNetworkFile ? ["network", "sigmoid"] : ["network"]) {
      radio(choice).disabled = true;
      radio(choice).parentElement.title = "The page cannot show this network: it is too large, or recurrent.";
    }
  }

  draw({ state, model }) {
    radio(state.view).checked = true;
    radio(state.smooth ? "sigmoid" : "step").checked = true;
    byId("gain-control").hidden = !(model.isSmooth && model.isEditable);
    byId("gain").value = state.gain;
    setText(byId("gain-value"), `×${state.gain}`);
    byId("undo").disabled = !this.store.canUndo;
    byId("redo").disabled = !this.store.canRedo;
    byId("reset").disabled = !Object.keys(state.edits).length;
  }
}
