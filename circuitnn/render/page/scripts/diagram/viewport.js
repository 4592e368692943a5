// Pan and zoom for a drawing. The browser does the scrolling, so touch and the keyboard work as usual.

// A drawing's smallest text is 12 units high, so below this scale it is hidden.
const LEGIBLE_SCALE = 1;
const LARGEST_FIT = 1.45;
const SCALES = { least: 0.1, most: 4 };
const ZOOM_STEP = 1.25;
const DRAG_PIXELS = 5;
const SCROLLBAR_PIXELS = 12;

/** The page's text grows on a large screen, and drawings with it. */
const pageScale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;

class Viewport {
  /** The drawing's parent scrolls. `toolbar` gets the buttons. */
  constructor(drawing, toolbar) {
    const scroller = drawing.parentElement;
    const button = (text, name, action) => {
      toolbar
        .appendChild(html("button", { type: "button", "aria-label": name }, text))
        .addEventListener("click", action);
    };
    button("−", "Zoom out", () => this.zoom(1 / ZOOM_STEP));
    button("+", "Zoom in", () => this.zoom(ZOOM_STEP));
    button("Fit", "Fit", () => this.toggleOverview());
    Object.assign(this, { scroller, drawing });
    new ResizeObserver(() => this.size && !this.isZoomed && this.show(this.size)).observe(scroller, {
      box: "border-box",
    });
    scroller.addEventListener(
      "wheel",
      (event) => {
        // A pinch on a touchpad comes as a wheel with Ctrl.
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), event);
      },
      { passive: false },
    );
    scroller.addEventListener("pointerdown", (event) => (this.grip = event.pointerType === "mouse" && event));
    scroller.addEventListener("pointermove", (event) => this.drag(event));
  }

  /** The scale at which a drawing would just fit. */
  fitOf({ width, height }) {
    // The styles say how far a panel may grow to make room.
    this.scroller.style.setProperty("--wanted-height", `${Math.ceil(height) + SCROLLBAR_PIXELS}px`);
    const room = this.scroller.getBoundingClientRect();
    return Math.min((room.width - 1) / width, (room.height - 1) / height);
  }

  /** As large as fits, but never too small to read. */
  show(size) {
    Object.assign(this, { size, isZoomed: false });
    this.setScale(Math.max(LEGIBLE_SCALE, Math.min(this.fitOf(size), LARGEST_FIT * pageScale())));
  }

  /** Switches between the whole drawing and one that can be read. */
  toggleOverview() {
    const fit = this.fitOf(this.size);
    if (fit >= LEGIBLE_SCALE || this.scale < LEGIBLE_SCALE) this.show(this.size);
    else this.zoom(fit / this.scale);
  }

  /** The point under the pointer, or else the middle, stays where it is. */
  zoom(factor, pointer) {
    const room = this.scroller.getBoundingClientRect();
    const { clientX = room.left + room.width / 2, clientY = room.top + room.height / 2 } = pointer ?? {};
    const before = this.drawing.getBoundingClientRect();
    this.isZoomed = true;
    this.setScale(Math.max(SCALES.least, Math.min(SCALES.most, this.scale * factor)));
    const after = this.drawing.getBoundingClientRect();
    const growth = after.width / before.width;
    this.scroller.scrollBy(
      after.left + (clientX - before.left) * growth - clientX,
      after.top + (clientY - before.top) * growth - clientY,
    );
  }

  setScale(scale) {
    this.scale = scale;
    setAttributes(this.drawing, { width: this.size.width * scale, height: this.size.height * scale });
    this.drawing.classList.toggle("overview", scale < LEGIBLE_SCALE);
  }

  /** Centres a shape that is not wholly in view. scrollIntoView would move the page as well. */
  reveal(shape) {
    const [room, box] = [this.scroller, shape].map((element) => element.getBoundingClientRect());
    const shift = (start, end) =>
      box[start] < room[start] || box[end] > room[end]
        ? (box[start] + box[end] - room[start] - room[end]) / 2
        : 0;
    this.scroller.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }

  drag(event) {
    const { grip, scroller } = this;
    if (event.buttons !== 1) this.grip = null;
    if (!this.grip) return;
    const [dx, dy] = [grip.clientX - event.clientX, grip.clientY - event.clientY];
    if (!scroller.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    // With the pointer captured, letting go is no click on the shape beneath it.
    scroller.setPointerCapture(event.pointerId);
    scroller.scrollBy(dx, dy);
    this.grip = event;
  }
}
