// The verdict, and a way to the evidence when it is a failure.

class VerdictPanel {
  constructor(store) {
    byId("evidence").addEventListener("click", () => {
      const { verdict, table, rowIndex } = store.scene;
      if (verdict.run) return store.showRun(verdict.run);
      store.update({
        bits: store.data.table.rows[table.wrong.find((row) => row > rowIndex) ?? table.wrong[0]],
      });
    });
  }

  draw({ verdict: { status, message, run }, table }) {
    for (const banner of [byId("verdict"), byId("status-echo")]) {
      banner.hidden = !status;
      banner.className = `verdict ${status}`;
      setText(banner.firstElementChild, status);
    }
    setText(byId("message"), message);
    byId("evidence").hidden = !(run || table?.wrong.length);
    setText(byId("evidence"), run ? "Show that run" : "Next wrong row");
  }
}
