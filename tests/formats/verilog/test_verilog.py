import itertools

import pytest
from format_checks import columns, read, refusal, written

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
        ("assign y = a +;", 2, "syntax error"),
        (
            "reg p, q;\nalways @(posedge a) q <= b;\nalways @(posedge b) p <= q;\nassign y = p;",
            3,
            "sequential",
        ),
        ("reg q;\nalways @* if (a) q = b;\nassign y = q;", 3, "latch"),
        ("wire w;\nassign y = a & w;\nassign w = y | b;", 3, "y -> w -> y"),
        ("assign y = a & typo;", 2, "nothing drives 'typo'"),
        ("assign y = a & b;\nassign y = 0;", 1, "more than one place"),
        ("assign y = a ? b : 1'bz;", 2, "to z"),
        ("missing u(a, y);", 2, "'missing'"),
        ("wire [4000:0] w = {4001{a}};\nassign y = ^(w * w);", 3, "past the limit"),
    ],
)
def test_errors(body, line, words):
    found, message = refusal("t.v", f"module m(input a, b, output y);\n{body}\nendmodule")
    assert (found, words in message, message.startswith("t.v:")) == (line, True, True)


def test_what_is_written_is_plain():
    text = """title
    .input a[0] a[1] wire
    .output s c n
    .threshold a[0] a[1] wire c
    1 1 1 2
    .threshold a[0] a[1] wire c s
    1 1 1 -2 1
    .threshold s wire n
    1 -1 0"""
    assert written(read("add.th", text), "add.v").decode().splitlines() == [
        "module add (",
        *("  input [1:0] a,", "  input \\wire ,", "  output s,", "  output c,", "  output n"),
        ");",
        "  // perceptron c: a[0] + a[1] + wire >= 2",
        "  assign c = (a[0] & a[1]) | (a[0] & \\wire ) | (a[1] & \\wire );",
        "  // perceptron s: a[0] + a[1] + wire - 2*c >= 1",
        "  wire s_x = a[0] ^ a[1];",
        "  assign s = s_x ^ \\wire ;",
        "  assign n = s | ~\\wire ;",
        "endmodule",
    ]
