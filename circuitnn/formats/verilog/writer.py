"""A circuit as one Verilog module: a continuous assignment for each gate, and one block for all state."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from itertools import batched
from math import inf

from circuitnn.formats.netlists.equations import PERCEPTRON, Equation, FreshNames, equations
from circuitnn.formats.netlists.escaping import escaped, model_name, signal_names
from circuitnn.formats.netlists.registers import free_start_notices
from circuitnn.formats.verilog.sums import WIDEST_PLAIN_GATE, sum_lines
from circuitnn.language.printing import weighted_sum
from circuitnn.logic.graph import AND, MAJ, XOR
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Ports

# What even an escaped identifier cannot hold, what a preprocessor would act on inside one, and the characters
# and names that ABC or Verilator take for syntax although they are escaped.
_FORBIDDEN = (
    # ABC counts the parentheses in names too, so a name in which they do not pair is encoded whole.
    r"^(?![^()]*+(?:\([^()]*+\)[^()]*+)*+$).+|"
    r"""[^!-~]|["`\\,;']|/(?=[/*])|\*(?=[/)])|(?<=\()\*|^[{#]"""
    r"|^(?=(?:wire|reg|signed|this|super|process|mailbox|semaphore)$)."
)
# Verilator stops at these warnings: a port named like a C++ keyword, and a bus that feeds its own bits.
_LINT_WAIVERS = ("// verilator lint_off SYMRSVDWORD", "// verilator lint_off UNOPTFLAT")
# It also stops at a sum of single bits, which Verilog widens to the size of the constants around it.
_WIDTH_WAIVER = "// verilator lint_off WIDTH"
_LINE_WIDTH = 200
# ABC aborts on a wider one.
_WIDEST_VECTOR = 128
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
# A longer chain of operators is split over several wires, since tools limit the length of a statement.
_LONGEST_CHAIN = 16
# Those of Verilog and of SystemVerilog, and the few that Icarus Verilog adds.
_KEYWORD_TEXT = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before begin bind
bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking cmos
config const constraint context continue cover covergroup coverpoint cross deassign default defparam design
disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction endgenerate
endgroup endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable
endtask enum event eventually expect export extends extern final first_match for force foreach forever fork
forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements
implies import incdir include initial inout input inside instance int integer interconnect interface intersect
join join_any join_none large let liblist library local localparam logic longint macromodule matches medium
modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output
package packed parameter pmos posedge primitive priority program property protected pull0 pull1 pulldown
pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref
reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually
s_nexttime s_until s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve
specify specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on
sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0
tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped use uwire var
vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within wone wor wreal
xnor xor
"""
_KEYWORDS = frozenset(_KEYWORD_TEXT.split())


class _Spellings(dict[str, str]):
    """Each signal as the module refers to it."""

    def __missing__(self, name: str) -> str:
        self[name] = _identifier(name)
        return self[name]


def _identifier(name: str) -> str:
    return name if _PLAIN.fullmatch(name) and name not in _KEYWORDS else f"\\{name} "


def module_lines(circuit: Circuit, stem: str, gate_level: bool = False) -> Iterator[str]:
    """Ports are declared below the header, and wires apart from their values, as ABC needs."""
    circuit, notices = escaped(circuit, _FORBIDDEN, "// ", distinct_ports=True)
    spellings = _Spellings()
    taken = set(signal_names(circuit))
    ports = [
        *_declarations("input", circuit.inputs, taken, spellings),
        *_declarations("output", circuit.outputs, taken, spellings),
    ]
    fresh = FreshNames(circuit)
    clock = fresh("clk")
    if circuit.is_clocked:
        ports.insert(0, ("input", clock))
        taken.add(clock)
    yield from (*notices, *free_start_notices(circuit, "// "), *_LINT_WAIVERS)
    statements = [*equations(circuit, fresh, inf if gate_level else WIDEST_PLAIN_GATE)]
    if any(each.kind == PERCEPTRON for each in statements):
        yield _WIDTH_WAIVER
    names = [name for _, name in ports]
    rows = map(", ".join, batched(names, _LONGEST_CHAIN, strict=False))
    # Verilator refuses a module that is named like one of its signals.
    module = model_name(circuit, stem)
    while module in taken:
        module += "_top"
    yield f"module {_identifier(module)} (" + ",\n    ".join(rows) + ");"
    yield from (f"  {kind} {name};" for kind, name in ports)
    # A bit of an output is a net, so a register of another name drives it.
    outputs = circuit.outputs.position
    registers = [_identifier(fresh(f"{bit}_reg") if bit in outputs else bit) for bit in circuit.state.names]
    yield from (f"  reg {register};" for register in registers)
    for bit, register in zip(circuit.state.names, registers, strict=True):
        if bit in outputs:
            yield f"  assign {spellings[bit]} = {register};"
    for whole in statements:
        if whole.lowers and whole.kind == PERCEPTRON:
            if whole.name not in circuit.outputs.position:
                yield f"  wire {spellings[whole.name]};"
            yield from sum_lines(whole.lowers, spellings)
            continue
        if whole.lowers and whole.lowers.inputs:
            comment = f"perceptron {whole.lowers.name}: {_inequality(whole.lowers)}"
            yield from (
                f"  // {line}" for line in textwrap.wrap(comment, _LINE_WIDTH, break_on_hyphens=False)
            )
        for equation in _narrowed(whole, fresh):
            if equation.name not in circuit.outputs.position:
                yield f"  wire {spellings[equation.name]};"
            yield f"  assign {spellings[equation.name]} = {_expression(equation, spellings)};"
    yield from _register_blocks(circuit, clock, registers, spellings)
    yield "endmodule"


def _register_blocks(
    circuit: Circuit, clock: str, registers: list[str], spellings: _Spellings
) -> Iterator[str]:
    if registers:
        yield f"  always @(posedge {clock}) begin"
        yield from (f"    {q} <= {spellings[d]};" for q, d in zip(registers, circuit.next, strict=True))
        yield "  end"
    starts = [(q, start) for q, start in zip(registers, circuit.initial, strict=True) if start is not None]
    if starts:
        yield "  initial begin"
        yield from (f"    {q} = 1'b{start};" for q, start in starts)
        yield "  end"


def _declarations(
    direction: str, ports: Ports, taken: set[str], spellings: _Spellings
) -> Iterator[tuple[str, str]]:
    """A bus is a vector if its name is plain and free and its bits are in order. Else each bit is a port."""
    vectors = {}
    for name, positions, signed in ports:
        in_order = positions == tuple(range(positions[0], positions[-1] + 1))
        # Only a vector has a sign, and ABC reads no signed port in any case.
        suits_abc = 1 < len(positions) <= _WIDEST_VECTOR and _identifier(name) == name
        if (signed or suits_abc) and in_order and name not in taken:
            taken.add(name)
            # Simulators disagree on a select from a vector of one bit, so that is a scalar.
            is_wide = len(positions) > 1
            kind = direction + " signed" * signed + f" [{len(positions) - 1}:0]" * is_wide
            spelt = _identifier(name)
            vectors[positions[0]] = kind, spelt
            spellings.update(
                (ports.names[at], spelt + f"[{index}]" * is_wide) for index, at in enumerate(positions)
            )
    for position, name in enumerate(ports.names):
        if position in vectors or name not in spellings:
            yield vectors.get(position) or (direction, _identifier(name))


def _narrowed(equation: Equation, fresh: FreshNames) -> Iterator[Equation]:
    """A wide AND as a tree of narrow ones."""
    while len(equation.inputs) > _LONGEST_CHAIN:
        parts = [slice(at, at + _LONGEST_CHAIN) for at in range(0, len(equation.inputs), _LONGEST_CHAIN)]
        names = [fresh(f"{equation.name}_and") for _ in parts]
        for name, part in zip(names, parts, strict=True):
            yield Equation(name, AND, equation.inputs[part], equation.inverted[part], 0)
        equation = equation._replace(inputs=names, inverted=[0] * len(names))
    yield equation


def _inequality(gate: Gate) -> str:
    weights, threshold = gate.perceptron.integer_form()
    return f"{weighted_sum(zip(gate.inputs, weights, strict=True))} >= {threshold}"


def _expression(equation: Equation, spellings: Mapping[str, str]) -> str:
    _, kind, inputs, inverted, negated, _ = equation
    if not inputs:
        return f"1'b{1 - negated}"
    operator = "^" if kind == XOR else "&"
    # De Morgan's law saves inversions.
    if kind != MAJ and kind != XOR and 2 * sum(inverted) + negated > len(inputs):
        operator, inverted, negated = "|", [1 - flip for flip in inverted], 1 - negated
    operands = ["~" * flip + spellings[name] for name, flip in zip(inputs, inverted, strict=True)]
    if len(operands) == 1:
        return "~" * (negated ^ inverted[0]) + spellings[inputs[0]]
    if kind == MAJ:
        a, b, c = operands
        text = f"({a} & {b}) | ({a} & {c}) | ({b} & {c})"
    else:
        text = f" {operator} ".join(operands)
    return f"~({text})" if negated else text
