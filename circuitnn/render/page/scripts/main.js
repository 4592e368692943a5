// Starts the page: one store, and the panels that draw its scene.

const data = JSON.parse(byId("data").textContent);
const store = new Store(data, stateOf(data, location.hash.slice(1)));
// A panel that measures its room comes after those that take some of it.
const panels = [
  Toolbar,
  PortsPanel,
  VerdictPanel,
  EditorPanel,
  PlanesPanel,
  data.table && TablePanel,
  data.clock && WaveformsPanel,
  data.replay && TrainingPanel,
  data.states?.bits && StatesPanel,
  DiagramPanel,
];
for (const Panel of panels.filter(Boolean)) {
  const panel = new Panel(store);
  store.subscribe((scene) => panel.draw(scene));
}
keepInAddress(store);
// Back may refill the fields as they were left, whatever the state now is.
addEventListener("pageshow", () => store.update());
