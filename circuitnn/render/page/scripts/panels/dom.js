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

function fillSelect(select, labels) {
  select.replaceChildren(...labels.map((label) => html("option", {}, label)));
}

/**
 * A field whose text takes effect as it is typed, through `apply(value, draft)`. While the text is not
 * valid, the value is what `current()` gave before the typing began. `show` draws the field from the state.
 */
function typedField(store, attributes, { parse, current, apply }) {
  const field = html("input", { type: "text", autocomplete: "off", spellcheck: false, ...attributes });
  field.addEventListener("focus", () => store.state.playing && store.update({ playing: false }));
  field.addEventListener("input", () => {
    const { draft } = store.state;
    const before = draft?.field === field ? draft.before : current();
    const value = parse(field.value);
    apply(value ?? before, { field, before, isValid: value !== null });
  });
  field.addEventListener("blur", () => store.letGo());
  field.addEventListener("keydown", ({ key }) => key === "Enter" && store.letGo());
  const show = (text, { draft }) => {
    const isTyped = draft?.field === field;
    // Setting even the same text would move the caret.
    if (!isTyped && field.value !== text) field.value = text;
    field.ariaInvalid = isTyped && !draft.isValid ? "true" : null;
  };
  return { field, show };
}
