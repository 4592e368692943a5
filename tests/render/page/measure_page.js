// Gives what is wrong with the page's layout, as measured on the screen.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const boxOf = (element) => element.getBoundingClientRect();
const faults = [];

/** The part of a box that no scroller around the element hides. */
function clipped(box, element) {
  let { left, right, top, bottom } = box;
  for (let around = element; around !== document.body; around = around.parentElement) {
    if (getComputedStyle(around).overflowY !== "auto") continue;
    const frame = boxOf(around);
    const heading = around.querySelector("thead th");
    const covered = heading && element.closest("tbody") ? boxOf(heading).bottom : frame.top;
    [left, right] = [Math.max(left, frame.left), Math.min(right, frame.right)];
    [top, bottom] = [Math.max(top, covered), Math.min(bottom, frame.bottom)];
  }
  return { left, right, top, bottom };
}

const overlaps = (a, b, slack) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
const contains = (outer, inner) =>
  ["left", "top"].every((side) => outer[side] - 1 <= inner[side]) &&
  ["right", "bottom"].every((side) => outer[side] + 1 >= inner[side]);

function findOverlaps(items, slack) {
  items.forEach((item, at) => {
    for (const other of items.slice(0, at)) {
      if (overlaps(item.box, other.box, slack)) faults.push(`'${item.name}' overlaps '${other.name}'`);
    }
  });
}

const lines = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const { parentElement: element, data: name } = walker.currentNode;
  if (!name.trim() || element.closest("option") || !element.checkVisibility({ visibilityProperty: true }))
    continue;
  const matrix = element.getScreenCTM?.() ?? { a: 1, b: 0 };
  const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(matrix.a, matrix.b);
  if (size < 11.99) faults.push(`'${name}' is ${size} px high`);
  const range = new Range();
  range.selectNode(walker.currentNode);
  for (const whole of element instanceof SVGElement ? [boxOf(element)] : range.getClientRects()) {
    const box = clipped(whole, element);
    if (box.left >= box.right || box.top >= box.bottom) continue;
    lines.push({ name, box });
    const panel = element.closest("section");
    if (panel && !contains(boxOf(panel), box)) faults.push(`'${name}' leaves its panel`);
    const card = element.closest(".pin, .part, .wire-label")?.querySelector(".card, rect:not(.ring)");
    if (card && !contains(boxOf(card), box)) faults.push(`'${name}' leaves its shape`);
  }
}
// A line's box has room above and below its letters.
findOverlaps(lines, 0.25 * parseFloat(getComputedStyle(document.body).fontSize));
const shapes = all("#diagram :is(.card, .pin rect, .wire-label rect)");
findOverlaps(
  shapes.map((shape) => ({ name: shape.parentNode.textContent, box: boxOf(shape) })),
  1,
);
for (const scroller of [document.documentElement, document.getElementById("table-scroller")]) {
  if (scroller.scrollWidth > scroller.clientWidth)
    faults.push(`${scroller.id || "the page"} scrolls sideways`);
}
return { faults, lineCount: lines.length };
