// Measures text for drawings, without making the browser lay the page out.

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;

/** As if it were bold, which is never narrower. */
function textWidth(text, size) {
  ruler.font = `700 ${size}px ${FONT_FAMILY}`;
  return ruler.measureText(text).width;
}

/** Sets an SVG text, and narrows its letters in the rare case that it would not fit. */
function fitText(element, text, room, size) {
  if (element.textContent === text) return element;
  element.textContent = text;
  element.removeAttribute("textLength");
  if (textWidth(text, size) > room)
    setAttributes(element, { textLength: room, lengthAdjust: "spacingAndGlyphs" });
  return element;
}

const centredBox = ({ x, y, width, height }, rx, attributes = {}) =>
  svg("rect", {
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
    rx: Math.min(rx, height / 2),
    ...attributes,
  });
