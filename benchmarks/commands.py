"""Every command and API call at three sizes, and the costs of starting up and of moving rows."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import CIRCUITNN, Usage, measure_process, print_table

EXAMPLES = Path(__file__).parent.parent / "circuits"
# Each unit is an 8-bit adder of 16 gates, 500 vectors, a quarter of a file, a tenth of a trained gate,
# a student, 4 bits of state, 50 cycles or 10 rows of data.
SCALES = (1, 200, 2000)
COMMANDS = {
    "run": "run adders.yaml",
    "run --random": "run adder.yaml --random {vectors} --format csv",
    "run --vectors": "run adder.yaml --vectors vectors.csv --format csv",
    "verify": "verify adders.yaml",
    "verify FOLDER": "verify folder",
    "compile": "compile adders.yaml -o network.npz",
    "compile --optimize": "compile adders.yaml --optimize -o optimized.npz",
    "train": "train learners.yaml -o learned.yaml",
    "explain": "explain network.npz -o explained.yaml",
    "synth": "synth adders.yaml --max-fanin 8 -o synthesized.yaml",
    "convert": "convert adders.yaml -o adders.blif",
    "draw": "draw adders.yaml -o adders.svg",
    "info": "info adders.yaml",
    "examples": "examples copies",
    "synth --tolerance": "synth adders.yaml --max-fanin 8 --tolerance 5% -o tolerant.yaml",
    "convert, to GraphML": "convert adders.yaml -o adders.graphml",
    "info, of GraphML": "info adders.graphml",
    "draw, the page": "draw adders.yaml -o adders.html",
    "verify --set": f"verify {EXAMPLES}/ripple.yaml --set n={{scale}}",
    "verify CLASS": "verify class --against adder.yaml --format csv",
    "run, with state": "run machine.yaml --random {cycles} --format csv --vcd machine.vcd",
    "verify, with state": "verify machine.yaml",
    "compile, with state": "compile machine.yaml -o machine.npz",
    "convert, with state": "convert machine.yaml -o machine.v",
    "draw, waveforms": "draw machine.yaml --random {cycles} -o waves.svg",
    "train DATA": "train data.csv --label label -o model.yaml",
    "score": "score model.yaml data.csv",
    "robust": "robust model.yaml data.csv --flips 1",
}
_LOAD = "circuit = circuitnn.load('adders.yaml')"
_BITS = "adder = circuitnn.load('adder.yaml'); bits = numpy.ones(({vectors}, 16), 'uint8')"
_MACHINE = "machine = circuitnn.load('machine.yaml')"
_DATA = "import sklearn.base; rows = numpy.loadtxt('data.csv', delimiter=',', skiprows=1)"
# What is prepared, and the call that is timed.
CALLS = {
    "load": ("", _LOAD),
    "loads": ("text = open('adders.yaml').read()", "circuitnn.loads(text)"),
    "from_dict": ("data = yaml.load(open('adders.yaml'), yaml.CSafeLoader)", "circuitnn.from_dict(data)"),
    "save": (_LOAD, "circuitnn.save(circuit, 'saved.yaml')"),
    "circuit(...)": (_LOAD, "circuit(dict.fromkeys(circuit.inputs.by_name, 1))"),
    "circuit.graph": (_LOAD, "circuit.graph"),
    "Simulator.run": (_BITS, "circuitnn.Simulator(adder).run(bits)"),
    "Simulator.run_packed": (
        _BITS + "; words = numpy.ones((16, {vectors}), 'uint64')",
        "circuitnn.Simulator(adder).run_packed(words)",
    ),
    "verify": (_LOAD, "assert circuitnn.verify(circuit)"),
    "verify_files": ("", "circuitnn.verify_files('folder')"),
    "compile": (_LOAD, "circuitnn.compile(circuit)"),
    "network(...)": (_BITS + "; network = circuitnn.compile(adder)", "network(bits)"),
    "train": ("", "assert circuitnn.train('learners.yaml')"),
    "explain": (_LOAD, "str(circuitnn.explain(circuit))"),
    "synthesize": (_LOAD, "circuitnn.synthesize(circuit, max_fanin=8)"),
    "draw": (_LOAD, "circuitnn.draw(circuit, 'drawn.svg')"),
    "info": (_LOAD, "circuitnn.info(circuit)"),
    "from_graph": (_LOAD + "; graph = circuit.graph.copy()", "circuitnn.from_graph(graph)"),
    "gradebook": ("", "circuitnn.gradebook(circuitnn.verify_files('class', against='adder.yaml'))"),
    "Simulator.run_cycles": (
        _MACHINE + "; bits = numpy.ones(({cycles}, 1), 'uint8')",
        "circuitnn.Simulator(machine).run_cycles(bits)",
    ),
    "verify, with state": (_MACHINE, "assert circuitnn.verify(machine)"),
    "CircuitClassifier.fit": (_DATA, "circuitnn.CircuitClassifier().fit(rows[:, :-1], rows[:, -1])"),
    "score": ("", "circuitnn.score('model.yaml', 'data.csv')"),
    "robust": ("", "circuitnn.robust('model.yaml', 'data.csv')"),
}
_TIMED_CALL = """
import os, time, numpy, yaml, circuitnn
os.chdir({folder!r})
{setup}
start = time.perf_counter()
{call}
open("seconds", "w").write(str(time.perf_counter() - start))
"""


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folders = [_prepare(Path(name, str(scale)), scale) for scale in SCALES]
        print_table("Start-up and data", ["job", "s", "beside", "s", "ratio"], _ratios(folders[-1], corpus))
        header = ["", *(f"{size} {unit}" for size in ("small", "large", "10×") for unit in ("s", "MB"))]
        print_table("Every command and call", header, _growth(folders))


def _adders(count: int) -> str:
    gates = []
    for unit in range(count):
        for bit in range(8):
            inputs = f'"a{unit}[{bit}]", "b{unit}[{bit}]", {f"c{unit}_{bit}" if bit else 0}'
            carry = f"c{unit}_{bit + 1}"
            gates.append(f"  {carry}: {{inputs: [{inputs}], weights: [1, 1, 1], threshold: 1.5}}")
            gates.append(
                f"  s{unit}[{bit}]: {{inputs: [{inputs}, {carry}], weights: [1, 1, 1, -2], bias: -0.5}}"
            )
        gates.append(f"  s{unit}[8]: c{unit}_8")
    units = range(count)
    lines = ["inputs:", *(f"  {bus}{unit}: 8" for unit in units for bus in "ab")]
    lines += ["outputs:", *(f"  s{unit}: 9" for unit in units), "gates:", *gates]
    return "\n".join([*lines, "spec:", *(f"  s{unit}: a{unit} + b{unit}" for unit in units), ""])


def _learners(count: int) -> str:
    names = [f"y{unit}" for unit in range(count)]
    gates = "".join(f"  {name}: {{inputs: [a, b, c], train: MAJ}}\n" for name in names)
    return f"inputs: [a, b, c]\noutputs: [{', '.join(names)}]\ngates:\n{gates}"


def _machine(bits: int) -> str:
    """Each bit of state takes the XOR of itself and its neighbour."""
    return f"""
inputs: [d]
outputs: [y]
state: {{q: {bits}}}
gates:
  y: q[{bits - 1}]
next:
  q: q ^ concat(q[{bits - 2}:0], d)
assert:
  - y == (past(y) ^ past(q[{bits - 2}]))
"""


def _write_data(count: int, path: Path) -> None:
    """Eight numbers, and a noisy label that depends on three."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(count, 8))
    labels = rows[:, 0] * rows[:, 1] + rows[:, 2] > rng.normal(0, 0.2, count)
    np.savetxt(path, np.c_[rows, labels], "%.3g", ",", header="a,b,c,d,e,f,g,h,label", comments="")


def _prepare(folder: Path, scale: int) -> Path:
    (folder / "folder").mkdir(parents=True)
    (folder / "adders.yaml").write_text(_adders(scale))
    (folder / "adder.yaml").write_text(_adders(1))
    (folder / "learners.yaml").write_text(_learners(max(1, scale // 10)))
    small = ["xor", "full_adder", "half_adder", "parity3", "and"]
    for index in range(max(1, scale // 4)):
        shutil.copy(EXAMPLES / f"{small[index % len(small)]}.yaml", folder / "folder" / f"{index}.yaml")
    for student in range(scale):
        (folder / "class" / f"student{student}").mkdir(parents=True)
        shutil.copy(folder / "adder.yaml", folder / "class" / f"student{student}")
    (folder / "machine.yaml").write_text(_machine(4 * scale))
    _write_data(100 + 10 * scale, folder / "data.csv")
    _write_vectors(folder / "adder.yaml", 500 * scale, folder / "vectors.csv")
    return folder


def _write_vectors(circuit: Path, count: int, path: Path) -> None:
    with path.open("wb") as stream:
        command = [CIRCUITNN, "run", str(circuit), "--random", str(count), "--format", "csv"]
        subprocess.run(command, stdout=stream, check=True)


def _measure(*command: object, repeats: int = 1) -> Usage:
    usage = min(measure_process(*command) for _ in range(repeats))
    # `robust` exits 1 for the rows that it can change.
    if usage.status not in ((0, 1) if "robust" in command else (0,)):
        raise SystemExit(f"this exited with {usage.status}: {command}")
    return usage


def _ratios(folder: Path, corpus: Path) -> Iterator[list[object]]:
    multiplier, rows = corpus / "iscas85/c6288.bench", folder / "rows.csv"
    _write_vectors(multiplier, 10**6, rows)
    copy = f"import numpy, sys; numpy.fromfile({str(rows)!r}, 'uint8').tofile(sys.stdout)"
    jobs = [
        ("`run xor3.yaml`", ["run", EXAMPLES / "xor3.yaml"], "importing numpy, networkx and yaml"),
        ("`verify` on 500 small files", ["verify", folder / "folder"], "`verify` on one of them"),
        (
            "a million CSV rows out of c6288",
            ["run", multiplier, "--random", 10**6, "--format", "csv"],
            "copying them with NumPy",
        ),
        (
            "a million CSV rows in and out",
            ["run", multiplier, "--vectors", rows, "--format", "csv"],
            "copying them with NumPy",
        ),
    ]
    peers = [
        [sys.executable, "-c", "import numpy, networkx, yaml"],
        [CIRCUITNN, "verify", folder / "folder/0.yaml"],
        *[[sys.executable, "-c", copy]] * 2,
    ]
    for (job, arguments, beside), peer in zip(jobs, peers, strict=True):
        ours, theirs = _measure(CIRCUITNN, *arguments, repeats=5).seconds, _measure(*peer, repeats=5).seconds
        yield [job, ours, beside, theirs, ours / theirs]


def _counts(scale: int) -> dict[str, int]:
    return {"scale": scale, "vectors": 500 * scale, "cycles": 50 * scale}


def _growth(folders: list[Path]) -> Iterator[list[object]]:
    sizes = list(zip(folders, SCALES, strict=True))
    for name, line in COMMANDS.items():
        row: list[object] = [f"`circuitnn {name}`"]
        for folder, scale in sizes:
            row += _measure("env", "-C", folder, CIRCUITNN, *line.format(**_counts(scale)).split())[:2]
        yield row
    for name, (setup, call) in CALLS.items():
        row = [f"`{name}`"]
        for folder, scale in sizes:
            program = _TIMED_CALL.format(folder=str(folder), setup=setup.format(**_counts(scale)), call=call)
            usage = _measure(sys.executable, "-c", program)
            row += [float((folder / "seconds").read_text()), usage.peak_megabytes]
        yield row
