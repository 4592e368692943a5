"""Parameters and loops: a sweep over sizes, a long loop beside the same gates written out, and a refusal."""

import sys
import tempfile
from pathlib import Path

from benchmarks.commands import EXAMPLES
from benchmarks.measure import CIRCUITNN, measure_process, print_table

GATES = 10**6
_HEAD = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: g[{last}]\n  g[0]: AND(a, b)\n  g[1]: OR(a, b)\n"
_LOOP = "  for i in range(2, {last} + 1):\n    g[i]: NAND(g[i - 1], g[i - 2])\n"


def run(corpus: Path) -> None:
    written = "".join(f"  g[{i}]: NAND(g[{i - 1}], g[{i - 2}])\n" for i in range(2, GATES))
    with tempfile.TemporaryDirectory() as name:
        looped, flat, endless = (Path(name, f"{stem}.yaml") for stem in ("looped", "flat", "endless"))
        looped.write_text((_HEAD + _LOOP).format(last=GATES - 1))
        flat.write_text(_HEAD.format(last=GATES - 1) + written)
        endless.write_text((_HEAD + _LOOP).format(last=10**9))
        load = [sys.executable, "-c", "import sys, circuitnn; circuitnn.load(sys.argv[1])"]
        jobs = {
            "`verify ripple.yaml --set n=1..64`": (
                0,
                CIRCUITNN,
                "verify",
                EXAMPLES / "ripple.yaml",
                "--set=n=1..64",
            ),
            "loading a loop of a million gates": (0, *load, looped),
            "loading the same gates written out": (0, *load, flat),
            "refusing a loop of a billion": (2, CIRCUITNN, "info", endless),
        }
        rows = []
        for job, (status, *command) in jobs.items():
            usage = measure_process(*command)
            if usage.status != status:
                raise SystemExit(f"this exited with {usage.status}: {command}")
            rows.append([job, usage.seconds, usage.peak_megabytes])
    print_table("Parameters and loops", ["job", "s", "MB"], rows)
