// Building elements. Text only ever enters the page as text nodes, so no name is read as markup.

const byId = (id) => document.getElementById(id);

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function html(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

function svg(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElementNS(byId("diagram").namespaceURI, tag), attributes);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, which spares a layout and a screen reader's announcement. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes an SVG shape work as a button does. */
function onActivate(element, action) {
  setAttributes(element, { role: "button", tabindex: 0 });
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
}

function fillSelect(select, labels, chosen) {
  select.replaceChildren(...labels.map((label) => html("option", {}, label)));
  select.selectedIndex = chosen;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
