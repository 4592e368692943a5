import pytest
from format_checks import read, refusal
from random_clocked_modules import compare

from circuitnn.model.evaluator import output_rows

MODULE = "module m(input clk, rst, d, output reg [1:0] q);\n{}\nendmodule"
# rst and d in each cycle.
ROWS = [[0, 1], [0, 1], [1, 1], [0, 0], [0, 1], [0, 0]]
ASYNC = "always @(posedge clk or posedge rst) "


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("always @(posedge clk) if (rst) q <= 3; else if (d) q <= q + 1;", [0, 1, 2, 3, 3, 0]),
        (ASYNC + "if (rst) q <= 3; else if (d) q <= q + 1;", [0, 1, 3, 3, 3, 0]),
        (ASYNC + "if (rst) q = 3; else if (d) q <= q + 1;", [0, 1, 3, 3, 3, 0]),
        (ASYNC + "if (rst) q[1] <= 1; else q <= {q[0], d};", [0, 1, 3, 3, 2, 1]),
        ("initial q = 2; always @(negedge clk) q <= {q[0], d};", [2, 1, 3, 3, 2, 1]),
        ("always @(posedge clk) begin q[0] = d; q[1] = q[0]; end", [0, 3, 3, 3, 0, 3]),
        (
            "reg [1:0] n; always @* n = q + d; always @(posedge clk) if (rst) q = 0; else q = n;",
            [0, 1, 2, 0, 0, 1],
        ),
        (
            "integer i; always @(posedge clk) if (d) for (i = 0; i < 1; i++) q[i] <= !q[i];"
            " always @(posedge clk) for (i = 1; i < 2; i++) q[i] <= rst;",
            [0, 1, 0, 3, 1, 0],
        ),
        (
            "reg k = 0; wire r = rst | k; always @(posedge clk) k <= !d;"
            " always @(posedge clk, posedge r) q <= r ? 3 : q + 1;",
            [0, 1, 3, 3, 3, 3],
        ),
        ("task step; q <= q + 1; endtask always @(posedge clk) if (d) step;", [0, 1, 2, 3, 3, 0]),
    ],
)
def test_registers(body, values):
    circuit = read("t.v", MODULE.format(body))
    assert circuit.inputs.names == ("rst", "d") and "i" not in circuit.state.by_name
    assert [low + 2 * high for low, high in output_rows(circuit, ROWS)] == values


@pytest.mark.parametrize(
    "text",
    [
        "module m(input c, output reg [1:0] q = 2); {} endmodule",
        "module m(input c, output logic [1:0] q = 2'b10); {} endmodule",
        "module m(c, q); input c; output reg [1:0] q = 2; {} endmodule",
        "module m(c, q); input c; output [1:0] q; reg [1:0] q = 2; {} endmodule",
        "module m(input c, output reg [1:0] q); initial q <= 2; {} endmodule",
        "module s #(K = 0) (input c, output reg [1:0] q = K); {} endmodule"
        " module m(input c, output [1:0] y); s #(2) u(c, y); endmodule",
        "module m(input c, output reg [1:0] y = 2); always @(posedge c) begin : b"
        " static reg [1:0] q = 2; q++; y <= q; end endmodule",
    ],
)
def test_each_way_to_give_a_start_value(text):
    circuit = read("t.v", text.format("always @(posedge c) q <= q + 1;"))
    assert (output_rows(circuit, [[]] * 3), circuit.notes) == ([[0, 1], [1, 1], [0, 0]], ())


@pytest.mark.parametrize("start", ["initial q = 1; initial q = 2;", "initial #5 q = 1;", "initial q = d;"])
def test_a_start_value_that_is_not_settled_is_refused(start):
    assert refusal("t.v", MODULE.format(f"{start}\nalways @(posedge clk) q <= q + d;"))[0] == 2


@pytest.mark.parametrize(("default", "words"), [("", "latch"), ("default: n = 'bx;", "takes x")])
def test_a_state_that_cannot_be_reached_needs_no_next_value(default, words):
    body = "reg [1:0] n; always @(posedge clk) q <= n;\n"
    body += "always @* case (q) 0: n = d; 1: n = 2; 2: n = {}; " + default + " endcase"
    circuit = read("t.v", MODULE.format(body.format(0)))
    assert [low + 2 * high for low, high in output_rows(circuit, ROWS)] == [0, 1, 2, 0, 0, 1]
    message = refusal("t.v", MODULE.format(body.format("rst ? 3 : 0")))[1]
    assert words in message and "q=3" in message and "clk" not in message


def test_only_a_register_with_no_start_value_is_noted():
    body = "reg p = 1; bit b; always @(posedge clk) begin {b, p} <= {p, d}; q <= {b, q[1]}; end"
    circuit = read("t.v", MODULE.format(body))
    assert circuit.notes == ("t.v gives these registers no start value, so they start at 0: q[1:0]",)


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("always @(posedge clk) q[0] <= 1;\nalways @(posedge d) q[1] <= 1;", 3, "several clocks"),
        ("always @(posedge clk) q[0] <= 1;\nalways @(negedge clk) q[1] <= 1;", 3, "both edges"),
        ("always @(posedge clk or negedge clk) q <= d;", 2, "both edges"),
        (ASYNC + "q <= d;", 2, "several clocks: 'clk', 'rst'"),
        ("always @(posedge clk or rst) q <= d;", 2, "mixes edges and levels"),
        ("always @(posedge (clk & d)) q <= q + 1;", 2, "gated or derived"),
        (
            "always @(posedge clk) q[0] <= !q[0];\nalways @(negedge q[0]) q[1] <= !q[1];",
            3,
            "'q[0]' is a gated",
        ),
        ("wire #1 k = clk;\nalways @(posedge k) q <= d;", 2, "delayed"),
        ("always @(posedge clk) q <= {clk, d};", 2, "used as data"),
        ("always @* if (clk) q = d;", 2, "level-sensitive latch"),
        (ASYNC + "if (rst) q <= d; else q <= 0;", 2, "asynchronous load"),
        (ASYNC + "if (!rst) q <= 0; else q <= q + 1;", 2, "no constant while 'rst' is 1"),
        ("always @(posedge clk, posedge rst, posedge d) q <= rst ? 0 : d ? 3 : 1;", 2, "a set and a reset"),
        ("wire r = q == 3;\nalways @(posedge clk, posedge r) q <= r ? 0 : q + 1;", 3, "can glitch"),
        ("wire r = rst | (q[0] ^ d);\nalways @(posedge clk, posedge r) q <= r ? 0 : 1;", 3, "can glitch"),
        ("wire r = rst | q[1];\nalways @(posedge clk, posedge r) q <= r ? 0 : q + 1;", 3, "can glitch"),
        ("always @(posedge clk, posedge q[1]) q <= q[1] ? 0 : q + 1;", 2, "can glitch"),
        ("always @(posedge clk) q[0] = d;\nalways @(posedge clk) q[1] <= q[0];", 3, "a race"),
        ("wire w = !q[0];\nalways @(posedge clk) begin q[0] = d; q[1] <= w; end", 3, "a race"),
        ("always @(posedge clk) q <= d;\nalways @(posedge clk) q <= 0;", 3, "more than one place"),
        ("always @(posedge clk) q <= d ? 'bx : 0;", 2, "takes x"),
        ("always @(posedge clk iff d) q <= 1;", 2, "'iff'"),
        ("assert property (@(posedge clk) d);", 2, "concurrent assertion"),
        ("always @(posedge clk) begin q <= 0; @(posedge clk) q <= 1; end", 2, "waiting"),
    ],
)
@pytest.mark.parametrize("is_key", [False, True])
def test_refusals(body, line, words, is_key):
    found, message = refusal("t.v", MODULE.format(body), is_key=is_key)
    assert (found, words in message) == (line, True), message


@pytest.mark.parametrize(
    "seeds", [range(10), pytest.param(range(10, 110), marks=pytest.mark.slow)], ids=["quick", "long"]
)
def test_random_modules_agree_with_icarus_or_are_refused(seeds, oracle, tmp_path):
    outcomes, wrong = compare(seeds, tmp_path, iverilog=oracle("iverilog"), vvp=oracle("vvp"))
    assert not wrong, wrong[0]
    assert outcomes["agrees"] >= len(seeds) / 2
