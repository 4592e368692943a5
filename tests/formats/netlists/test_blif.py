import pytest
from format_checks import columns, read, refusal, written

PORTS = ".model m\n.inputs a b c\n.outputs y\n"
XOR = ".model xor2\n.inputs p q\n.outputs r\n.names p q r\n01 1\n10 1\n.end\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (".names a b c y\n11- 1\n--1 1\n.end", "01010111"),
        (".names a b y\n11 0\n00 0", "00111100"),
        (".names a b \\\n c y\n1-\\\n0 1", "00001010"),
        (".names y", "00000000"),
        (".names y\n 1", "11111111"),
        (".names y\n0", "00000000"),
        (".names a b y", "00000000"),
        (".names a b y\n-- 1", "11111111"),
        (".names a a y\n10 1", "00000000"),
        (".names a y\n0 0", "00001111"),
        (".names a y\n0 1\n0 1", "11110000"),
        (".names t k y\n11 1\n.names k\n1\n.conn b t", "00110011"),
        (
            ".default_input_arrival 0 0\n.input_drive a 1 1\n.area 3\n.names c y\n0 1\n.delay c INV 1",
            "10101010",
        ),
        (f".subckt xor2 p=a q=b r=t\n.subckt xor2 r=y q=c p=t\n.end\n\n{XOR}", "01101001"),
        (".names a y\n1 1\n.exdc\n.names b c y\n11 1\n.end", "000-111-"),
    ],
)
def test_forms(body, expected):
    assert columns(read("t.blif", PORTS + body)) == {"y": expected}


def test_names_of_every_kind_and_buses():
    text = ".inputs 6GAT(3) a[0]\n.inputs a[1] $x<1> .p %20\n.outputs é\n.names .p a[1] é\n11 1\n"
    circuit = read("t.blif", text)
    assert [port.name for port in circuit.inputs] == ["6GAT(3)", "a", "$x<1>", ".p", "%20"]
    assert circuit({"6GAT(3)": 0, "a": 2, "$x<1>": 0, ".p": 1, "%20": 0}) == {"é": 1}


def test_a_wide_cover_stays_cubes():
    names = " ".join(f"x{index}" for index in range(200))
    circuit = read("t.blif", f".inputs {names}\n.outputs y\n.names {names} y\n{'1' * 200} 1\n{'0' * 200} 1\n")
    assert [len(gate.inputs) for gate in circuit.gates] == [200, 200, 2]


def test_dont_cares_for_some_outputs_are_written_back():
    text = ".inputs a b\n.outputs y z a\n.names a b y\n11 1\n.names b z\n0 1\n"
    text += ".exdc\n.inputs b\n.outputs z\n.names b z\n1 1"
    expected = {"y": "0001", "z": "1-1-", "a": "0011"}
    assert columns(read("t.blif", text)) == expected
    assert columns(read("t.blif", written(read("t.blif", text), "t.blif"))) == expected


def test_top_chooses_a_model():
    text = f"{PORTS}.subckt xor2 p=a q=b r=y\n.end\n{XOR}"
    assert columns(read("t.blif", text, top="xor2")) == {"r": "0110"}
    assert "Did you mean 'xor2'" in refusal("t.blif", text, top="xor")[1]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (".names q y\n1 1\n.latch a q ah b 0", 6, "level-sensitive"),
        (".subckt $_DFF_P_ C=a D=b Q=y", 4, "dffunmap"),
        (".gate nand2 a=a b=b O=y", 4, "unmap"),
        (".names a b y\n11 1\n00 0", 6, "mixes"),
        (".names a b y\n1 1", 5, "not a row for 2 inputs"),
        (".names a b y\n12 1", 5, "not a row"),
        ("11 1", 4, "cannot understand"),
        (".search other.blif", 4, "cannot understand"),
        (".names a y\n1 1\n.end\n.names b z", 7, "after .end"),
        (".subckt m a=a b=b c=c y=y", 1, "contains itself"),
        (f".subckt xor2 p=a r=y\n.end\n{XOR}", 4, "'q' of 'xor2' is not connected"),
        (f".subckt xor2 p=a q=b s=y\n.end\n{XOR}", 4, "no port 's'"),
        (".names a y\n1 1\n.exdc\n.outputs z", 7, "not an output"),
    ],
)
def test_errors(body, line, words):
    found, message = refusal("t.blif", PORTS + body)
    assert (found, words in message) == (line, True)


def test_models_that_double_are_refused_before_they_are_flattened():
    ports = ".inputs a\n.outputs y\n"
    models = [
        f".model m{n}\n{ports}.subckt m{n + 1} a=a y=t\n.subckt m{n + 1} a=t y=y\n.end\n" for n in range(60)
    ]
    assert "past the limit" in refusal("t.blif", "".join(models) + f".model m60\n{ports}.names a y\n0 1\n")[1]
