// Gives what each panel of the page shows, as text. It reads the document, and none of the page's variables.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const shown = (selector) => all(selector).filter((element) => element.checkVisibility());
const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? null;
const texts = (selector, root) => all(selector, root).map((element) => element.textContent);
const cells = (row) => [...row.cells].map((cell) => cell.textContent);
const points = (plane) =>
  shown(`#${plane} .point`).map((point) => ({
    text: point.textContent,
    isTarget: point.matches(".target"),
    isWrong: point.matches(".wrong"),
    isCurrent: Boolean(point.querySelector(".ring")),
  }));

return {
  inputs: all("#inputs .chip").map((chip) => chip.querySelector("input")?.value ?? text("b", chip)),
  outputs: texts("#outputs b"),
  gates: Object.fromEntries(
    all("#diagram .gate").map((gate) => [
      gate.ariaLabel.match(/^gate (.*), .*, sum/)[1],
      {
        weights: texts(".weight", gate),
        bias: text(".bias", gate).replace("bias ", ""),
        sum: text(".value", gate).split(" ")[1],
        value: text(".value", gate).split(" ")[3],
        function: text(".function", gate),
      },
    ]),
  ),
  buses: all("#diagram :is(.input, .state, .output, .next, .wire-label):has(.value)").map((bus) => [
    text(".name, .bus-name", bus),
    text(".value", bus),
  ]),
  isOnTopSheet: !one("#trail button"),
  chosen: shown("#gate-choice")[0]?.value ?? null,
  fields: all("#sliders [type=text]").map((field) => field.value),
  function: text("#gate-function"),
  sum: text("#gate-sum"),
  rows: all("#rows tr").map(cells),
  currentRow: all("#rows [aria-current]").map(cells)[0] ?? null,
  output: one("#output-choice").selectedIndex,
  gatePlane: points("gate-plane"),
  inputPlane: points("input-plane"),
  hiddenPlane: points("hidden-plane"),
  status: shown("#verdict").length ? text("#status") : null,
  message: text("#message"),
  epoch: text("#epoch"),
  accuracy: text("#accuracy"),
  waves: Object.fromEntries(
    all("#waves tr:not(.cycles)").map((wave) => [
      text("th", wave),
      all("td[aria-label]", wave).map((cell) => cell.ariaLabel),
    ]),
  ),
  state: texts("#states [aria-current] text"),
};
