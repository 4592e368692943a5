import itertools

import pytest
from format_checks import columns, read, refusal
from random_modules import compare

import circuitnn
from circuitnn.model.errors import CircuitError

ALU = """module alu(input [2:0] a, b, input [1:0] op, output reg [3:0] y, output zero);
  always @* case (op)
    0: y = a + b;
    1: y = a * b;
    2: y = $signed(a) < $signed(b);
    3: y = a << b[0];
  endcase
  assign zero = ~|y;
endmodule"""
TWO = """module inner(input a, output y); assign y = ~a; endmodule
module outer(input a, b, output y); wire t; inner u(.a(a), .y(t)); nand g1(y, t, b); endmodule
"""


def test_behavioural_code():
    alu = read("t.v", ALU)
    for a, b, op in itertools.product(range(8), range(8), range(4)):
        y = [a + b, a * b, (a ^ 4) < (b ^ 4), a << (b & 1)][op] % 16
        assert alu(a=a, b=b, op=op) == {"y": y, "zero": y == 0}


def test_escaped_names_and_the_order_of_the_port_list():
    text = "module m(y, \\b.1 , \\é , \\$a );\n"
    text += "input \\$a , \\é , \\b.1 ; output y; and(y, \\$a , \\é ); endmodule"
    circuit = read("t.v", text)
    assert (circuit.inputs.names, columns(circuit)) == (("b.1", "é", "$a"), {"y": "00010001"})


def test_a_bus_has_the_value_that_verilog_gives_it():
    circuit = read(
        "t.v", "module m(input [0:3] a, input [4:1] b, output [4:0] s); assign s = a + b; endmodule"
    )
    assert circuit(a=1, b=14) == {"s": 15}


def test_the_top_module_is_found_or_chosen():
    assert columns(read("t.v", TWO)) == {"y": "1011"}
    assert columns(read("t.v", TWO, top="inner")) == {"y": "10"}
    assert "Did you mean 'inner'" in refusal("t.v", TWO, top="iner")[1]
    assert "other, outer" in refusal("t.v", TWO + "module other(output y); assign y = 1; endmodule")[1]
    assert read("t.v", TWO + "module bench; initial $finish; endmodule", top="outer").name == "outer"


def test_a_faulty_test_bench_does_not_matter():
    assert read("t.v", TWO + "module bench; wire y; initial y = typo; endmodule").name == "outer"


def test_system_verilog():
    text = "module m(input logic a, b, output logic y); always_comb y = a ^ b; endmodule"
    assert columns(read("t.sv", text)) == {"y": "0110"}


def test_includes_are_relative_to_the_file_and_errors_name_them(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/good.vh").write_text("`define OP &\n")
    (tmp_path / "parts/bad.vh").write_text("\n\nwire = ;\n")
    text = 'module m(input a, b, output y);\n`include "parts/{}.vh"\nassign y = a `OP b;\nendmodule'
    assert columns(read(tmp_path / "t.v", text.format("good"))) == {"y": "0001"}
    with pytest.raises(CircuitError) as caught:
        read(tmp_path / "t.v", text.format("bad").replace("`OP", "&"))
    assert caught.value.place == (str(tmp_path / "parts/bad.vh"), 3)


def test_names_are_never_commands(tmp_path):
    folder = tmp_path / "my files; help [1]"
    folder.mkdir()
    assert read(folder / "-x; write_json made.json #.v", TWO).name == "outer"
    assert "no module named" in refusal(folder / "t.v", TWO, top="outer; write_json made.json")[1]
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("assign y = a +;", 2, "expected expression"),
        (
            "reg p, q;\nalways @(posedge a) q <= b;\nalways @(posedge b) p <= q;\nassign y = p;",
            4,
            "several clocks",
        ),
        ("reg q;\nalways @* if (a) q = b;\nassign y = q;", 3, "latch"),
        ("wire w;\nassign y = a & w;\nassign w = y | b;", 3, "y -> w -> y"),
        ("assign y = a & typo;", 2, "undeclared identifier 'typo'"),
        ("wire w;\nassign y = a & w;", 2, "nothing drives 'w'"),
        ("assign y = a & b;\nassign y = 0;", 3, "more than one place"),
        ("assign y = a ? b : 1'bz;", 2, "to z"),
        (
            "reg q;\nalways @(a) q = a & b;\nassign y = q;",
            3,
            "'b' is read here, but is not in the sensitivity",
        ),
        ("function f(input p);\nf = p & b;\nendfunction\nassign y = f(a);", 3, "sensitivity"),
        ("reg p, q;\nalways @* begin q = p;\np = a; end\nassign y = q;", 3, "'p' can keep an old value"),
        ("reg q;\nalways @* case (a) // synopsys full_case\n0: q = b; endcase\nassign y = q;", 3, "when a=1"),
        ("function f(input p); if (p) f = 1; endfunction\nassign y = f(a);", 2, "latch"),
        ("reg q;\nalways @* q = 1;\nassign y = q;", 3, "never runs"),
        ("reg q = a;\nassign y = q;", 2, "not constant"),
        ("reg q;\nalways @* #1 q = a;\nassign y = q;", 3, "waiting"),
        ("reg q;\nalways @* begin q = a; while (b) q = !q; end\nassign y = q;", 3, "has not ended"),
        ("assign a = b;\nassign y = a;", 2, "more than one place"),
        ("reg q;\nalways @* case (a) 2'sb11: q = 1; default q = 0; endcase\nassign y = q;", 3, "disagree"),
        ("assign y = {a, b} ** $signed({b, a});", 2, "disagree"),
        ("bufif1(y, a, b);", 2, "bufif1"),
        ("assign y = $random;", 2, "$random"),
        ("assign y = a / b;", 2, "output 'y' is x when"),
        ("wire w = a;\nwire w = b;\nassign y = w;", 3, "redefinition"),
        ("missing u(a, y);", 2, "'missing'"),
        ("wire [4000:0] w = {4001{a}};\nassign y = ^(w * w);", 3, "past the limit"),
        ("reg q;\nalways @* begin q = 0; if (a) q <= b; end\nassign y = q;", 3, "both = and <="),
    ],
)
def test_errors(body, line, words):
    found, message = refusal("t.v", f"module m(input a, b, output y);\n{body}\nendmodule")
    assert (found, words in message, message.startswith("t.v:")) == (line, True, True)


@pytest.mark.parametrize(
    ("body", "values"),
    [
        (
            "reg [3:0] r; assign y = r; always @* begin r = 9; case (a) // synopsys full_case\n0: r = 1;"
            " 1: r = 2; endcase end",
            [1, 2, 9, 9],
        ),
        (
            "reg [3:0] r; assign y = r; always @* unique casez (a) 2'b?1: r = 1; 2'b1?: r = 2;"
            " default r = 4; endcase",
            [4, 1, 2, 1],
        ),
        ("assign y = (^a === 1'bx) ? 15 : a;", [0, 1, 2, 3]),
        (
            "reg [3:0] m [0:2]; initial begin m[0] = 5; m[1] = 6; m[2] = 7; end assign y = a < 3 ? m[a] : 0;",
            [5, 6, 7, 0],
        ),
        (
            "reg [3:0] r = 0; assign y = r; always @* case (a) 0, 1: r = 3; 2: r = 4; 3: r = 5;"
            " default r = 'bx; endcase",
            [3, 3, 4, 5],
        ),
        ("assign y = a ? 7 / a : 0;", [0, 7, 3, 2]),
        ("assign y = {y[2:0] ^ {3{a[1]}}, a[0]};", [0, 15, 10, 5]),
        ("localparam logic [3:0] T [4] = '{3, 1, 4, 2}; assign y = T[a];", [3, 1, 4, 2]),
        (
            "typedef enum logic [1:0] {P, Q, R} e; struct packed {e h; logic [1:0] l;} s;"
            " assign s = '{h: R, l: a}; assign y = s.h + s.l;",
            [2, 3, 4, 5],
        ),
        (
            "function automatic int f(int n); return n ? n * f(n - 1) : 1; endfunction assign y = f(3) + a;",
            [6, 7, 8, 9],
        ),
        (
            "function automatic int f(logic [1:0] v); foreach (v[i]) if (v[i]) return i; return 7;"
            " endfunction assign y = f(a);",
            [7, 0, 1, 1],
        ),
        (
            "logic [3:0] r; assign y = r; always_comb begin r = 0; for (int i = 0; i < 9; i++)"
            " begin if (i == 1) continue; if (i > a) break; r += 2; end end",
            [2, 2, 4, 6],
        ),
        (
            "task t(input [1:0] p, output [3:0] q); q = p * 3; endtask reg [3:0] r; always @* t(a, r);"
            " assign y = r;",
            [0, 3, 6, 9],
        ),
        (
            "assign y = {a inside {0, [2:2]}, $onehot(a), 2'($countones(a))} + $bits(a) - $clog2(4);",
            [8, 5, 13, 2],
        ),
        ("supply1 one; wor w; assign w = a[0], w = a[1]; assign #2 y = {one, w};", [2, 3, 3, 3]),
        (
            "integer i; reg [1:0] p, q; always @* for (i = 0; i < 2; i++) p[i] = a[i];"
            " always @* for (i = 0; i < 2; i++) q[i] = a[1 - i]; assign y = {p, q};",
            [0, 6, 9, 15],
        ),
        ("wire [3:0] w; not g[3:0](w, {a, a}); assign y = w;", [15, 10, 5, 0]),
    ],
)
def test_constructs(body, values):
    circuit = read("t.v", f"module m(input [1:0] a, output [3:0] y);\n{body}\nendmodule")
    assert [circuit(a=a)["y"] for a in range(4)] == values


def test_attributes_do_not_stop_flattening():
    assert columns(read("t.v", "(* keep_hierarchy *) " + TWO)) == {"y": "1011"}


def test_a_name_may_be_a_keyword_of_system_verilog():
    assert columns(read("t.v", "module m(input bit, output do); assign do = !bit; endmodule")) == {"do": "10"}


def test_a_rom_from_a_file(tmp_path):
    (tmp_path / "rom.hex").write_text("0a // ten\n1_f\n@3 FF\n")
    text = """module m(input [1:0] a, output [7:0] y); reg [7:0] rom [0:3];
    initial $readmemh("rom.hex", rom); assign y = rom[a]; endmodule"""
    key = read(tmp_path / "t.v", text, is_key=True)
    assert [key(a=a)["y"] for a in (0, 1, 3)] == [10, 31, 255]
    assert [key.dont_care(a=a)["y"] for a in range(4)] == [0, 0, 255, 0]


def test_a_very_long_chain_of_operators():
    text = f"module m(input a, b, output y); assign y = {' | '.join(['a & b'] * 1200)}; endmodule"
    assert columns(read("t.v", text)) == {"y": "0001"}


@pytest.fixture
def with_x(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ports = "inputs: [a, b]\noutputs: [y]\n"
    files = {
        "x.v": "module m(input a, b, output y);\nassign y = a & b ? 1'bx : a | b;\nendmodule",
        "or.yaml": ports + "gates: {y: a | b}",
        "xor.yaml": ports + "gates: {y: a ^ b}\nreference: x.v",
        "and.yaml": ports + "gates: {y: a & b}",
        "part.yaml": ports + "uses: {m: x.v}\nreference: x.v\ngates:\n  y: m(a, b)",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)


def test_x_in_a_key_is_a_dont_care(with_x):
    assert circuitnn.verify("or.yaml", "x.v").status == "proved"
    assert circuitnn.verify("or.yaml", circuitnn.load("x.v", as_key=True)).status == "proved"
    assert circuitnn.verify("xor.yaml").status == "proved"
    assert circuitnn.verify("and.yaml", "x.v").status == "failed"


@pytest.mark.parametrize(
    "command",
    [
        "verify x.v --against xor.yaml",
        "verify part.yaml",
        "run x.v a=1 b=1",
        "convert x.v -o out.blif",
        "synth x.v -o out.yaml",
        "compile x.v -o out.npz",
    ],
)
def test_x_in_a_circuit_never_becomes_0(command, with_x, cli):
    status, out, err = cli(*command.split())
    assert status == 2
    assert "x.v:2: output 'y' is x when a=1 b=1" in out + err


def test_the_verdict_says_how_a_range_was_renumbered():
    ours = read("t.v", "module m(input [4:1] a, output y); assign y = a[1]; endmodule")
    plain = read("k.v", "module m(input [3:0] a, output y); assign y = a[0]; endmodule")
    note = "a[4:1] of t.v is renumbered as a[3:0]: the file's a[1] is a[0]"
    for verdict in (circuitnn.verify(ours, plain), circuitnn.verify(plain, ours)):
        assert (verdict.status, verdict.notes) == ("proved", (note,))


@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(20, 220), marks=pytest.mark.slow)], ids=["quick", "long"]
)
def test_random_modules_agree_with_icarus_or_are_refused(seeds, oracle, tmp_path):
    outcomes, wrong = compare(seeds, tmp_path, iverilog=oracle("iverilog"), vvp=oracle("vvp"))
    assert not wrong, wrong[0]
    assert outcomes["agrees"] >= len(seeds) / 2


@pytest.mark.parametrize("command", ["run t.v a=1", "info t.v", "convert t.v -o t.blif"])
def test_every_command_says_how_a_range_was_renumbered(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.v").write_text("module m(input [4:1] a, output y); assign y = a[1]; endmodule")
    status, _, err = cli(*command.split())
    assert (status, "the file's a[1] is a[0]" in err) == (0, True)


@pytest.mark.parametrize("victim", ["part.v", "rom.txt"])
def test_included_files_and_memory_files_are_not_overwritten(victim, cli, tmp_path):
    files = {
        "t.v": 'module m(input a, output [3:0] y);\n`include "part.v"\nassign y = rom[a]; endmodule',
        "part.v": 'reg [3:0] rom [0:1]; initial $readmemh("rom.txt", rom);\n',
        "rom.txt": "3\n5\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cli("convert", tmp_path / "t.v", "-o", tmp_path / victim)[0] == 2
    with pytest.raises(CircuitError):
        circuitnn.save(circuitnn.load(tmp_path / "t.v"), tmp_path / victim)
    assert (tmp_path / victim).read_text() == files[victim]
