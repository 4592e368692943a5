"""Random Verilog modules, and their comparison with Icarus Verilog on every input.

`python tests/random_modules.py 1000` runs a campaign, and prints why modules were refused.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from circuitnn.formats.registry import Context
from circuitnn.formats.verilog import verilog_file
from circuitnn.model.errors import CircuitError
from circuitnn.model.evaluator import output_bits

INPUT_BITS, OUTPUT_BITS = 7, 6
UNARY = ["~", "!", "-", "+", "&", "|", "^", "~&", "~|", "~^"]
BINARY = ["+", "-", "*", "&", "|", "^", "~^", "&&", "||", "<", "<=", ">", ">=", "==", "!=", "===", "!=="]
SHIFTS = ["<<", ">>", "<<<", ">>>"]
PRAGMAS = [
    "",
    "// synopsys full_case",
    "/* synopsys parallel_case */",
    "// synthesis full_case parallel_case",
]
QUALIFIERS = ["", "", "(* full_case *)", "(* parallel_case *)", "(* full_case, parallel_case *)"]
# Faults of a design that give it no value, or one that depends on the past.
FAULTS = ["sensitivity", "latch", "undriven", "two_drivers", "early_read", "hidden_read", "tristate"]


class Module:
    """An `ordinary` module has no x, z or fault, and so must load."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.name = f"m{seed}"
        self.ordinary = seed % 2 == 0
        self.signals, self.parts = {}, []
        ports = [f"input {self.declared(name, width)}" for name, width in (("a", 3), ("b", 3), ("c", 1))]
        kinds = ["assign", "case", "case", "loop", "rom", "function", "generate", "instance", "gates", "text"]
        steps = rng.choices([*kinds, "write", "branches"], k=rng.randint(1, 4))
        if not self.ordinary and rng.random() < 0.25:
            steps.append(rng.choice(FAULTS))
        body = []
        for index, step in enumerate(steps):
            name, width = f"t{index}", rng.randint(1, 6)
            before = dict(self.signals)
            declaration = self.declared(name, width)
            self.signals, after = before, self.signals
            body.append(getattr(self, f"_{step}")(name, declaration, after[name]))
            self.signals = after
        terms = " ^ ".join(f"t{index}" for index in range(len(steps)))
        result = rng.choice([terms, f"{terms} ^ {self.expression(2)}"])
        header = f"module {self.name}({', '.join(ports)}, output [{OUTPUT_BITS - 1}:0] y);"
        self.text = "\n".join([*self.parts, header, *body, f"assign y = {result};", "endmodule\n"])

    def declared(self, name, width):
        low = self.rng.choice([0, 0, 0, 1, 3, -2])
        bounds = (low + width - 1, low)[:: self.rng.choice([1, 1, -1])]
        self.signals[name] = bounds
        sign = self.rng.choice(["", "", "signed" * (width > 1 or not self.ordinary)])
        return f"{sign} [{bounds[0]}:{bounds[1]}] {name}"

    def literal(self, digits=None):
        rng = self.rng
        digits = digits or ("01" if self.ordinary or rng.random() < 0.7 else "0011xz")
        width = rng.randint(1, 5)
        return f"{width}'{rng.choice(['', '', 's'])}b{''.join(rng.choices(digits, k=width))}"

    def select(self, name, bounds, depth):
        rng, (left, right) = self.rng, bounds
        low, high = sorted(bounds)
        if low == high and rng.random() < 0.9:
            return name
        if self.ordinary or rng.random() < 0.4:
            ends = sorted(rng.choices(range(low, high + 1), k=2), reverse=left >= right)
            moving = f"{name}[{low} + $signed({{1'b0, c}})]" if high > low else name
            return rng.choice([f"{name}[{ends[0]}]", f"{name}[{ends[0]}:{ends[1]}]", moving])
        index = rng.choice(
            ["a", "b", "c", str(rng.randint(low - 1, high + 1)), f"{{{self.expression(depth, True)}}}"]
        )
        index = f"$signed({{1'b0, {index}}} & 8'hff)" if index[0] == "{" else index
        return f"{name}[{index}{rng.choice(['', '', ' +: 2', ' -: 2'])}]"

    def expression(self, depth=3, sized=False):
        rng = self.rng
        if depth <= 0 or rng.random() < 0.1:
            name = rng.choice(list(self.signals))
            number = self.literal() if sized else str(rng.randint(0, 9))
            return rng.choice(
                [
                    name,
                    name,
                    name,
                    self.literal(),
                    number,
                    self.select(name, self.signals[name], -1) if depth >= 0 else name,
                ]
            )
        kind = rng.choices(range(9), [3, 8, 2, 2, 2, 1, 2, 0.5, 0.5])[0]
        p, q, r = (self.expression(depth - 1, sized or kind == 4) for _ in range(3))
        divisor = f"({q} | 2'sb01)" if self.ordinary or rng.random() < 0.5 else q
        return [
            f"({rng.choice(UNARY)}({p}))",
            f"({p} {rng.choice(BINARY)} {q})",
            f"({p} {rng.choice(SHIFTS)} {q})",
            f"({p} ? {q} : {r})",
            rng.choice([f"{{{p}, {q}}}", f"{{2{{{p}}}}}"]),
            f"({p} {rng.choice('/%')} {divisor})",
            f"{rng.choice(['$signed', '$unsigned'])}({p})",
            f"({p} ** {rng.choice(['2', '{c, c}'] + ['b'] * (not self.ordinary))})",
            f"(^({p}) === 1'bx)",
        ][kind]

    def block(self, name, declaration, statements, arrow="="):
        """The block reads c, so that it always runs."""
        listed = " or ".join(self.signals)
        wait = self.rng.choice(["always @*", "always @(*)", f"always @({listed})"])
        return f"reg {declaration};\n{wait} begin {name} {arrow} {{6{{c}}}};\n{statements}\nend"

    def _assign(self, name, declaration, _):
        return f"wire {declaration} = {self.expression()};"

    def _case(self, name, declaration, _):
        rng = self.rng
        kind, digits = rng.choice([("case", None), ("casez", "01?z"), ("casex", "0011x?")])
        arrow = rng.choice(["=", "=", "<="])
        labels = [", ".join(self.literal(digits) for _ in range(rng.randint(1, 2))) for _ in range(4)]
        if self.ordinary and kind == "case":
            labels = [label.replace("'s", "'") for label in labels]
        labels += ["default"] * rng.randint(0, 1)
        items = "\n".join(f"{label}: {name} {arrow} {self.expression(2)};" for label in rng.sample(labels, 4))
        qualifier = rng.choice([*QUALIFIERS, "unique", "priority"])
        selector = (
            f"$unsigned({self.expression(1)})" if self.ordinary and kind == "case" else self.expression(1)
        )
        head = f"{qualifier} {kind} ({selector}) {rng.choice(PRAGMAS)}"
        return self.block(
            name,
            declaration,
            f"{head}\n{items}\nendcase",
            arrow if self.ordinary or rng.random() < 0.8 else "=",
        )

    def _branches(self, name, declaration, _):
        p, q, r, s, t = (self.expression(2) for _ in range(5))
        text = f"if ({p}) {name} = {q}; else if ({r}) begin {name} = {s}; {name} = {name} + {t}; end"
        return self.block(name, declaration, text)

    def _loop(self, name, declaration, _):
        i, step = f"i_{name}", self.expression(1)
        loop = self.rng.choice(
            [
                f"for ({i} = 0; {i} < 3; {i} = {i} + 1) if ({step} >> {i}) {name} = {name} + {i};",
                f"for ({i} = 0; {i} < a; {i} = {i} + 1) {name} = {name} - {step};",
                f"if (^b !== 1'bx) repeat ({{b}}) {name} = ({name} << 1) ^ {step};",
                f"begin : b_{name} for ({i} = 3; {i} >= 0; {i} = {i} - 1)"
                f" begin {name} = {i}; if ({step} == {i}) disable b_{name}; end {name} = 7; end",
            ]
        )
        return f"integer {i};\n" + self.block(name, declaration, loop)

    def _write(self, name, declaration, bounds):
        index = self.rng.choice("abc") + self.rng.choice(["", " +: 2", " -: 2"]) * (bounds[0] != bounds[1])
        return self.block(name, declaration, f"{name}[{index}] = {self.expression(2)};")

    def _rom(self, name, declaration, _):
        rng = self.rng
        low, size = rng.choice([0, 0, 1]), rng.randint(1, 7)
        words = [at for at in range(low, low + size) if self.ordinary or rng.random() < 0.9]
        fill = " ".join(f"r_{name}[{at}] = {self.literal()};" for at in words)
        first, last = (low, low + size - 1)[:: rng.choice([1, -1])]
        read = f"r_{name}[{{a}}]"
        if self.ordinary or rng.random() < 0.5:
            read = f"{{a}} >= {low} && {{a}} < {low + size} ? {read} : 1'b0"
        return f"reg [3:0] r_{name} [{first}:{last}];\ninitial begin {fill} end\nwire {declaration} = {read};"

    def inner(self, build):
        """An expression over the arguments p and q of a function or a module, and their declarations."""
        outer, self.signals = self.signals, {}
        ports = [f"input {self.declared(name, self.rng.randint(1, 5))}" for name in "pq"] + ["input c"]
        text = build(", ".join(ports))
        self.signals = outer
        return text

    def closed(self):
        """An expression that reads nothing but p, q and c."""
        while re.search(r"\b[ab]\b", text := self.expression(2)):
            pass
        return text

    def _function(self, name, declaration, _):
        kind = self.rng.choice(["", "automatic", "signed", "automatic signed"])
        f = f"f_{name}"
        text = self.inner(
            lambda ports: (
                f"function {kind} [3:0] {f}({ports});\n"
                f"if ({self.closed()}) {f} = {self.closed()}; else {f} = {self.closed()};\nendfunction"
            )
        )
        return f"{text}\nwire {declaration} = {f}({self.expression(1)}, {self.expression(1)}, c);"

    def _instance(self, name, declaration, _):
        part, rng = f"{self.name}_{name}", self.rng
        marks = rng.choice(["", "(* keep_hierarchy *)"]), rng.choice(["", "signed"])
        self.parts.append(
            self.inner(
                lambda ports: (
                    f"{marks[0]} module {part} #(parameter K = 1) ({ports}, output {marks[1]} [3:0] o);\n"
                    f"assign o = {self.closed()} + K;\nendmodule"
                )
            )
        )
        p, q = rng.choices(list(self.signals), k=2)
        return (
            f"wire {declaration};\n{part} #({self.literal()}) u_{name}(.o({name}), .p({p}), .q({q}), .c(c));"
        )

    def _generate(self, name, declaration, bounds):
        (low, high), g = sorted(bounds), f"g_{name}"
        return (
            f"wire {declaration};\ngenvar {g};\n"
            f"generate for ({g} = {high}; {g} >= {low}; {g} = {g} - 1) begin : n_{name}\n"
            f"if ({g} == {low}) assign {name}[{g}] = {self.expression(1)};\n"
            f"else assign {name}[{g}] = {name}[{g} - 1] {self.rng.choice('&|^')}"
            f" ({self.expression(1)} >> ({g} + 2));\n"
            "end endgenerate"
        )

    def _gates(self, name, declaration, _):
        gate = self.rng.choice(["and", "nand", "or", "nor", "xor", "xnor"])
        return (
            f"wire p_{name} = {self.expression(2)}, q_{name} = {self.expression(1)};"
            f" wire n_{name}, o_{name};\n"
            f"{gate} (o_{name}, n_{name}, q_{name}, c);\n"
            f"{self.rng.choice(['not', 'buf'])} (n_{name}, p_{name});\n"
            f"wire {declaration} = o_{name};"
        )

    def _text(self, name, declaration, _):
        first, second = (f"{name} = {name} ^ {self.expression(2)};" for _ in range(2))
        hidden = [
            f"`ifdef SYNTHESIS\n{first}\n`else\n{second}\n`endif",
            f"`ifndef YOSYS\n{first}\n`endif",
            f"// synopsys translate_off\n{first}\n// synopsys translate_on\n{second}",
            f"/* synthesis translate_off */ {first} /* synthesis translate_on */",
        ]
        return self.block(name, declaration, self.rng.choice(hidden))

    def _sensitivity(self, name, declaration, _):
        return f"reg {declaration};\nalways @(a or c) {name} = {self.expression(2)};"

    def _latch(self, name, declaration, _):
        return f"reg {declaration};\nalways @* if ({self.expression(1)}) {name} = a;"

    def _undriven(self, name, declaration, _):
        return f"wire u_{name};\nwire {declaration} = {self.expression(1)} ? u_{name} : a;"

    def _two_drivers(self, name, declaration, _):
        net = self.rng.choice(["wire", "wand", "wor"])
        return f"{net} {declaration};\nassign {name} = {self.expression(1)}, {name} = {self.expression(1)};"

    def _early_read(self, name, declaration, _):
        return f"reg [2:0] e_{name};\n" + self.block(name, declaration, f"{name} = e_{name}; e_{name} = a;")

    def _hidden_read(self, name, declaration, _):
        function = f"function [2:0] h_{name}(input p); h_{name} = a + p; endfunction"
        return f"{function}\nwire {declaration} = h_{name}(c);"

    def _tristate(self, name, declaration, _):
        return f"wire {declaration} = {self.expression(1)} ? a : 'bz;"


def icarus_lines(texts, folder, iverilog="iverilog", vvp="vvp", timeout=600):
    """The words of each line that a simulation prints after `= `."""
    (folder / "all.sv").write_text("\n".join(texts))
    command = [iverilog, "-g2012", "-gstrict-expr-width", "-o", "all.vvp", "all.sv"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=timeout)
    assert compiled.returncode == 0, compiled.stderr[-2000:]
    printed = subprocess.run(
        [vvp, "all.vvp"], cwd=folder, capture_output=True, text=True, timeout=timeout, check=True
    ).stdout
    return [line.split()[1:] for line in printed.splitlines() if line.startswith("= ")]


def simulated(modules, folder, **programs):
    """For each module and input, the outputs in one pass up and one shuffled pass, which exposes state."""
    rows = [*range(1 << INPUT_BITS), *random.Random(0).sample(range(1 << INPUT_BITS), 1 << INPUT_BITS)]
    bench = ["module bench; reg [6:0] in;"]
    for index, module in enumerate(modules):
        bench.append(f"wire [5:0] y{index}; {module.name} u{index}(in[2:0], in[5:3], in[6], y{index});")
    shown = " ".join(f'$write("%b ", y{index});' for index in range(len(modules)))
    bench += [f'task show; begin $write("= "); {shown} $display; end endtask initial begin']
    bench += [*(f"#1 in = {row}; #1 show;" for row in rows), "end endmodule"]
    lines = icarus_lines([*(module.text for module in modules), *bench], folder, **programs)
    return [list(zip(rows, column, strict=True)) for column in zip(*lines, strict=True)]


def loaded(module, is_key):
    try:
        return verilog_file.read(module.text.encode(), Context(Path("t.sv"), module.name, is_key=is_key))
    except CircuitError as error:
        return error


def printed_by(circuit, row):
    bits = [row >> index & 1 for index in range(INPUT_BITS)]
    unknown = output_bits(circuit.dont_care, bits) if circuit.dont_care else [0] * OUTPUT_BITS
    return "".join(
        "x" if x else str(bit) for bit, x in zip(output_bits(circuit, bits), unknown, strict=True)
    )[::-1]


def compare(seeds, folder, **programs):
    """Counts of the outcomes, and a description of each module that is misread or wrongly refused."""
    modules = [Module(seed) for seed in seeds]
    outcomes, wrong = Counter(), []
    for module, expected in zip(modules, simulated(modules, folder, **programs), strict=True):
        key = loaded(module, is_key=True)
        if isinstance(key, CircuitError):
            outcomes["refused: " + re.sub("'.*?'| when .*", "", key.cause)] += 1
            if module.ordinary or not key.place.line:
                wrong.append(f"{key}\n{module.text}")
            continue
        ours = [printed_by(key, row) for row in range(1 << INPUT_BITS)]
        if differences := [(f"{row:07b}", ours[row], value) for row, value in expected if ours[row] != value]:
            wrong.append(f"input, ours and Icarus's: {differences[0]}\n{module.text}")
        has_x = any("x" in value for _, value in expected)
        if has_x != isinstance(loaded(module, is_key=False), CircuitError):
            wrong.append(f"a circuit must be refused exactly when it has an x\n{module.text}")
        outcomes["agrees as a key, and is refused as a circuit" if has_x else "agrees"] += 1
    return outcomes, wrong


def run_campaign(compare):
    """The command line gives the number of modules, and perhaps the first seed."""
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    total, faults = Counter(), []
    for start in range(first, first + count, 100):
        with tempfile.TemporaryDirectory() as scratch:
            outcomes, wrong = compare(range(start, min(start + 100, first + count)), Path(scratch))
        total += outcomes
        faults += wrong
    print(*faults, *(f"{number:5} {outcome}" for outcome, number in total.most_common()), sep="\n")
    sys.exit(f"{len(faults)} wrong" if faults else 0)


if __name__ == "__main__":
    run_campaign(compare)
