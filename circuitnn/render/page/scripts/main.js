// Connects the controls in the header, and starts the views.

const BROAD_DIAGRAM = 1150;

function download(lab) {
  const address = URL.createObjectURL(new Blob([lab.yaml()], { type: "application/yaml" }));
  html("a", { href: address, download: lab.fileName }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function followColourScheme() {
  const { classList } = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  classList.toggle("dark", dark.matches);
  dark.addEventListener("change", () => classList.toggle("dark", dark.matches));
  byId("theme").addEventListener("click", () => classList.toggle("dark"));
}

class HeaderView {
  constructor(lab) {
    this.lab = lab;
    byId("view").addEventListener("change", (event) =>
      lab.setDisplay({ view: lab.data[event.target.value] }),
    );
    byId("activation").addEventListener("change", (event) =>
      lab.setDisplay({ smooth: event.target.value === "sigmoid" }),
    );
    byId("gain").addEventListener("input", (event) => lab.setDisplay({ gain: Number(event.target.value) }));
    byId("reset").addEventListener("click", () => lab.reset());
    byId("download").addEventListener("click", () => download(lab));
    byId("view").querySelector(`[value="${lab.data.firstView}"]`).checked = true;
    if (lab.data.network) return;
    const option = byId("view").elements[1];
    option.disabled = true;
    option.parentElement.title = "The compiled network is too large to draw.";
  }

  update() {
    const { lab } = this;
    const outputs = outputsOf(lab.shown.nodes, lab.shown.values).map((value) => value > 0.5);
    const listed = (ports, bits) =>
      ports.map((port) => `${port.label} = ${portValue(port, bits)}`).join(", ");
    setText(byId("readout"), `${listed(lab.inputs, lab.bits)} → ${listed(lab.outputs, outputs)}`);
    setText(byId("note"), lab.view.note);
    setText(byId("gain-value"), `×${lab.gain}`);
    byId("gain-control").hidden = !lab.smooth || lab.view === lab.data.network;
    document
      .querySelector("main")
      .classList.toggle("broad", lab.data.circuit.layouts.wide.width > BROAD_DIAGRAM);
  }
}

function start() {
  const lab = new Lab(JSON.parse(byId("data").textContent));
  const views = [HeaderView, DiagramView, EditorView, GatePlane, TableView];
  if (lab.bits.length === 2) views.push(OutputPlanes);
  if (lab.frames.length) views.push(TrainingView);
  followColourScheme();
  lab.watch(views.map((View) => new View(lab)));
}

start();
