// Plays or scrubs through the frames of training, over the curve of the loss.

const PLAY_MILLISECONDS = 7000;

class TrainingView {
  constructor(lab) {
    this.lab = lab;
    this.scrubber = setAttributes(byId("scrubber"), { max: lab.frames.length - 1 });
    this.scrubber.addEventListener("input", () => {
      this.pause();
      lab.showFrame(Number(this.scrubber.value));
    });
    byId("play").addEventListener("click", () => (this.timer ? this.pause() : this.play()));
    const highest = Math.max(...lab.frames.map((frame) => frame.loss)) || 1;
    const steps = Math.max(1, lab.frames.length - 1);
    const points = lab.frames.map(({ loss }, at) => `${(100 * at) / steps} ${38 - (36 * loss) / highest}`);
    byId("loss-curve").setAttribute("d", `M${points.join("L")}`);
    byId("loss-area").setAttribute("d", `M0 40L${points.join("L")}V40Z`);
    byId("training").hidden = false;
  }

  play() {
    const { lab } = this;
    const last = lab.frames.length - 1;
    const advance = () => (lab.frame < last && !lab.edited ? lab.showFrame(lab.frame + 1) : this.pause());
    lab.showFrame(lab.frame === last ? 0 : lab.frame);
    this.timer = setInterval(advance, Math.min(400, PLAY_MILLISECONDS / lab.frames.length));
    setText(byId("play"), "Pause");
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    setText(byId("play"), "Play");
  }

  update() {
    const { lab } = this;
    const { epoch, loss, accuracy } = lab.frames[lab.frame];
    this.scrubber.value = lab.frame;
    this.scrubber.setAttribute("aria-valuetext", `epoch ${epoch}`);
    // Figures from training say nothing about weights that were set by hand.
    setText(byId("epoch"), epoch.toLocaleString("en"));
    setText(byId("loss"), lab.edited ? "–" : loss.toPrecision(3));
    setText(byId("accuracy"), lab.edited ? "–" : `${Math.floor(100 * accuracy)}%`);
  }
}
