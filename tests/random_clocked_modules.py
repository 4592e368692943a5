"""Random clocked Verilog modules, and their comparison with Icarus Verilog over random cycles.

`python tests/random_clocked_modules.py 1000` runs a campaign, and prints why modules were refused.
"""

import random
import re
from collections import Counter

from random_modules import INPUT_BITS, OUTPUT_BITS, Module, icarus_lines, loaded, run_campaign

from circuitnn.model.errors import CircuitError
from circuitnn.model.evaluator import output_rows

CYCLES = 300
REGISTERS = ["plain", "enable", "reset", "async", "async", "machine", "memory", "temporary", "synchronised"]
# Each of these may race, glitch or need a second clock.
NEAR_MISSES = ["blocking", "blocking", "logic_reset", "logic_reset", "set_and_reset", "load", "other_clock"]


class ClockedModule(Module):
    """Each register has a start value, and may read any other. The bench drives `rst` and `set` rarely."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.name = f"m{seed}"
        self.signals, self.parts = {}, []
        self.ordinary = True
        self.is_rising = rng.random() < 0.8
        self.edge = f"{'posedge' if self.is_rising else 'negedge'} clk"
        ports = [f"input {self.declared(name, width)}" for name, width in (("a", 3), ("b", 3), ("c", 1))]
        steps = rng.choices(REGISTERS, k=rng.randint(1, 4)) + rng.choices(
            NEAR_MISSES, k=seed % 2 * rng.randint(1, 2)
        )
        self.registers = [f"t{index}" for index in range(len(steps))]
        body = [
            f"reg {self.declared(name, rng.randint(1, 5))} = {self.literal()};" for name in self.registers
        ]
        # Wires come between the registers, since a race may pass through them.
        for name in ("w0", "w1"):
            value = self.expression(2)
            body.append(f"wire {self.declared(name, rng.randint(1, 5))} = {value};")
        body += [getattr(self, f"_{step}")(name) for step, name in zip(steps, self.registers, strict=True)]
        ports = ["input clk", *ports, "input rst, set", f"output [{OUTPUT_BITS - 1}:0] y"]
        header = f"module {self.name}({', '.join(ports)});"
        result = " ^ ".join([*self.registers, self.expression(1)])
        self.text = "\n".join([*self.parts, header, *body, f"assign y = {result};", "endmodule\n"])
        self.ordinary = seed % 2 == 0

    def update(self, name, arrow="<="):
        p, q, r = (self.expression(2) for _ in range(3))
        low = min(self.signals[name])
        return self.rng.choice(
            [
                f"{name} {arrow} {p};",
                f"{name} {arrow} {name} + 1;",
                f"if ({p}) {name} {arrow} {q}; else if (c) {name} {arrow} {name} ^ {r};",
                f"begin {name} {arrow} {p}; if (c) {name} {arrow} {name} - {q}; end",
                f"begin {name} {arrow} {name} << 1; {name}[{low}] {arrow} ^{{a}}; end",
            ]
        )

    def reset_block(self, name, signal, is_high, value=None, arrow="<="):
        events = [self.edge, f"{'posedge' if is_high else 'negedge'} {signal}"]
        self.rng.shuffle(events)
        test = self.rng.choice(
            [signal, f"{signal} == 1", f"{signal} || &a"] if is_high else [f"!{signal}", f"~{signal}"]
        )
        return (
            f"always @({self.rng.choice([' or ', ', ']).join(events)})\n"
            f"if ({test}) {name} {arrow} {value or self.literal()}; else {self.update(name, arrow)}"
        )

    def _plain(self, name):
        return f"always @({self.edge}) {self.update(name, self.rng.choice(['<=', '<= #1']))}"

    def _enable(self, name):
        return f"always @({self.edge}) if ({self.expression(1)}) begin {self.update(name)} end"

    def _reset(self, name):
        return f"always_ff @({self.edge}) if (rst) {name} <= {self.literal()}; else {self.update(name)}"

    def _async(self, name):
        source, is_high = self.rng.choice(
            [("rst", True), ("~rst", False), ("rst | set", True), ("~rst & ~set", False)]
        )
        return f"wire r_{name} = {source};\n" + self.reset_block(name, f"r_{name}", is_high)

    def _synchronised(self, name):
        return (
            f"reg [1:0] s_{name} = 3;\n"
            f"always @({self.edge} or posedge rst)\n"
            f"if (rst) s_{name} <= 0; else s_{name} <= {{s_{name}[0], 1'b1}};\n"
            + f"wire r_{name} = s_{name}[1]{self.rng.choice(['', ' & ~set'])};\n"
            + self.reset_block(name, f"r_{name}", False)
        )

    def _machine(self, name):
        s, n = f"s_{name}", f"n_{name}"
        items = " ".join(
            f"{at}: {n} = {self.expression(1)} ? {self.rng.randrange(3)} : {(at + 1) % 3};" for at in range(3)
        )
        default = self.rng.choice(["", f"default: {n} = 0;", f"default: {n} = 'bx;"])
        return (
            f"reg [1:0] {s} = 0, {n};\nalways_comb case ({s}) {items} {default} endcase\n"
            f"always @({self.edge}, posedge rst) if (rst) {s} <= 1; else begin {s} <= {n}; {name} <= {s}; end"
        )

    def _memory(self, name):
        m, i = f"m_{name}", f"i_{name}"
        return (
            f"reg [3:0] {m} [0:7]; integer {i};\ninitial for ({i} = 0; {i} < 8; {i}++) {m}[{i}] = {i};\n"
            f"always @({self.edge}) if (set) for ({i} = 0; {i} < 4; {i}++) {m}[{i}] <= {m}[{i} + 1];\n"
            f"else begin if (c) {m}[{{a}}] <= {self.expression(1)}; {name} <= {m}[{{b}}]; end"
        )

    def _temporary(self, name):
        v = f"v_{name}"
        return (
            f"reg [3:0] {v} = 5;\nalways @({self.edge}) begin\n"
            f"if ({self.expression(1)}) {v} = {v} + {self.expression(1)}; {name} <= {v}; end"
        )

    def _blocking(self, name):
        if self.rng.random() < 0.3:
            return self.reset_block(name, "rst", True, arrow="=")
        return f"always @({self.edge}) {self.update(name, '=')}"

    def _logic_reset(self, name):
        rng, k = self.rng, f"k_{name}"
        terms = [k, k, k, "set", "rst", f"({k} & c)", "(rst ^ set)", f"(^{rng.choice(self.registers)})"]
        source = " | ".join(rng.sample(terms, rng.randint(1, 3)))
        clear = rng.choice(["", " or posedge rst", f" or posedge r_{name}"])
        test = clear.split()[-1] if clear else "0"
        return (
            f"reg {k} = {int(rng.random() < 0.2)}; wire r_{name} = {source};\n"
            f"always @({self.edge}{clear}) if ({test}) {k} <= {rng.randint(0, 1)};\n"
            f"else {k} <= &a[{min(self.signals['a'])} +: 2];\n" + self.reset_block(name, f"r_{name}", True)
        )

    def _set_and_reset(self, name):
        first, second = self.rng.choices(["0", "-1", name], k=2)
        return (
            f"always @({self.edge} or posedge rst or posedge set)\n"
            f"if (rst) {name} <= {first}; else if (set) {name} <= {second}; else {self.update(name)}"
        )

    def _load(self, name):
        return self.reset_block(name, "rst", True, self.expression(1))

    def _other_clock(self, name):
        edge, other = self.edge.split()[0], "negedge" if self.is_rising else "posedge"
        k, witness = f"k_{name}", f"reg z_{name}; always @({self.edge}) z_{name} <= c;"
        wire, event = self.rng.choice(
            [
                (f"wire {k} = clk;", edge),
                (f"wire {k} = ~clk;", other),
                (f"wire {k} = clk;", other),
                (f"wire {k} = clk & c;", edge),
                (f"wire #2 {k} = clk;", edge),
                (f"reg {k}; always @* {k} <= clk;", edge),
            ]
        )
        return f"{wire}\nalways @({event} {k}) {self.update(name)}\n" + witness


def stimulus():
    """Each cycle's bits of a, b, c, rst and set."""
    rng = random.Random(0)
    return [[*rng.choices((0, 1), k=INPUT_BITS), *rng.choices((0, 1), (5, 1), k=2)] for _ in range(CYCLES)]


def simulated(modules, rows, folder, **programs):
    """For each module and cycle, its outputs between the change of the inputs and the clock edge."""
    bench = ["module bench; reg [8:0] in; reg up = 0, down = 1;"]
    pins, pulse = "in[2:0], in[5:3], in[6], in[7], in[8]", "#9 {up, down} = 2; #9 {up, down} = 1;"
    for index, module in enumerate(modules):
        clock = "up" if module.is_rising else "down"
        bench.append(f"wire [5:0] y{index}; {module.name} u{index}({clock}, {pins}, y{index});")
    shown = " ".join(f'$write("%b ", y{index});' for index in range(len(modules)))
    bench.append(f'task cycle; begin #9 $write("= "); {shown} $display; {pulse} end endtask')
    bench += [
        "initial begin",
        *(f"#9 in = 9'b{''.join(map(str, row[::-1]))}; cycle;" for row in rows),
        "end endmodule",
    ]
    lines = icarus_lines([*(module.text for module in modules), *bench], folder, **programs)
    return list(zip(*lines, strict=True))


def compare(seeds, folder, **programs):
    """Counts of the outcomes, and a description of each module that is misread or wrongly refused."""
    modules, rows = [ClockedModule(seed) for seed in seeds], stimulus()
    outcomes, wrong = Counter(), []
    for module, expected in zip(modules, simulated(modules, rows, folder, **programs), strict=True):
        circuit = loaded(module, is_key=False)
        if isinstance(circuit, CircuitError):
            outcomes["refused: " + re.sub("'.*?'| when .*", "", circuit.cause)] += 1
            if module.ordinary or not circuit.place.line:
                wrong.append(f"{circuit}\n{module.text}")
            continue
        ours = ["".join(map(str, bits[::-1])) for bits in output_rows(circuit, rows)]
        if differences := [
            each for each in zip(range(CYCLES), ours, expected, strict=True) if each[1] != each[2]
        ]:
            wrong.append(f"cycle, ours and Icarus's: {differences[0]}\n{module.text}")
        outcomes["agrees"] += 1
    return outcomes, wrong


if __name__ == "__main__":
    run_campaign(compare)
