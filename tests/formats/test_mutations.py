"""Damaged files give a result or a CircuitError, whichever parser meets them."""

import os
import random
import re

import pytest
from format_checks import read, written

import circuitnn
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Ports

MUTANTS = int(os.environ.get("CIRCUITNN_MUTANTS", 400))
SAMPLES = {
    "t.bench": "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nOUTPUT(a)\n"
    "n = NAND(a, b)\nk = vdd\nl = LUT 0x6 (a, k)\ny = XOR(n, l, b) # sum\n",
    "t.aag": "aag 5 2 0 2 3\n2\n4\n10\n7\n6 2 4\n8 3 5\n10 7 9\ni0 a\no1 y\nc\nnotes\n",
    "t.aig": b"aig 5 2 0 2 3\n10\n7\n\x02\x02\x03\x02\x01\x02i0 a\no1 y\nc\nnotes\n",
    "t.blif": "# circuitnn: names are percent-encoded\n.model m\n.inputs a%20 \\\n b\n.outputs y b\n"
    ".subckt n p=a%20 q=t\n.names t b y\n1- 1\n01 1\n.exdc\n.outputs y\n.names b y\n0 1\n.end\n"
    ".model n\n.inputs p\n.outputs q\n.names p q\n1 0\n.end\n",
    "t.pla": "title\n.i 3\n.o 2\n.ilb a b c\n.ob y\n.type fr\n.p 3\n1-0 1~\n0-1|0\n1\n111 -0\n.e\n",
    "fd.pla": ".i 2\n.o 2\n.ilb a b\n.ob a y\n1- 1-\n01 01\n",
    "t.th": "title\n.model m\n.input a b\n.output y\n.threshold g y\n1 1\n"
    ".threshold a b CONST1 g\n2 -1.5 1 2\n.end\n",
    "t.graphml": '<graphml><key id="b" for="node" attr.name="bias" attr.type="double"/>\n'
    '<key id="o" for="node" attr.name="output" attr.type="int"/>\n'
    '<key id="w" for="edge" attr.name="weight" attr.type="string"><default>1/3</default></key>\n'
    '<graph edgedefault="directed">\n<node id="a"/>\n<node id="y">\n<data key="b">-0.1</data>\n'
    '<data key="o">1</data>\n</node>\n<edge source="a" target="y"/>\n</graph></graphml>\n',
    "plain.csv": 'Title,,\nrow,a[3:0],"b",|,y\n1,12,T,|,1\n2,0x3,0,|,x\n3,01-1,1,|,0\n',
    "digital.csv": "a[0];a[1];a[2];a[3];b;;y\n0;0;1;x;1;;1\n1;0;1;0;0;;x\n",
    "logisim.csv": '"a[3..0]",,,,"b","|","y:0"\n0,1,1,0,1,"|",1\n1,1,1,0,-,"|",0\n',
    "t.md": "# Title\n\n| a[3:0] | b | | y |\n|--:|---|-|:-:|\n| 9 | 0 | | 1 |\n| 10 | 1 | | 0 |\n",
    "t.cmp": "|  a   | b |  y  |\n| 0011 | 0 |  1  |\n| 1010 | 1 | *** |\n",
    "fdr.pla": ".i 2\n.o 1\n.type fdr\n11 1\n0- -\n.e\n",
    "logisim.txt": "prose\na[3..0] b | y\n~~~~~~~~~\nc 0 | 1\n01-- 1 | -\n",
    "vectors.txt": "# vectors\na[4] b y\n-3 0 1\n0x2 1 <DC>\n0101 1 0\n",
    "t.yaml": """name: t
inputs: [a: 2, c]
outputs: {y: 1, s: 3}
gates:
  h: {inputs: ["a[0]", c], weights: [-0.5, 1e-1], bias: 0.2}
  y: XOR(h, a[1])
  s: a + c if a > 1 else ~a
spec: {s: (a + c) % 8}
assume: not c
truth_table: |
  a  c | y
  0- 1 | 0
""",
}
SHARDS = [
    b"\0",
    b"\xff",
    b"\xc3",
    b"\r",
    b"\n",
    b" ",
    b"\\",
    b'"',
    b"#",
    b"-",
    b"%",
    b"|",
    b",",
    b"[",
    b"0",
    b"9" * 30,
]
SHARDS += [b"9" * 5000, b"1000000", "²".encode(), "\u2028".encode(), "\xa0".encode(), b"\xed\xa0\x80", b"\t"]


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        pieces = re.findall(rng.choice([rb"(?s).", rb"(?s)\w+|.", rb"[^\n]*\n?"]), data) or [b""]
        here, there = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        match rng.choice(["truncate", "delete", "delete", "swap", "swap", "repeat", "garble", "garble"]):
            case "truncate":
                del pieces[here:]
            case "delete":
                del pieces[here]
            case "swap":
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case "repeat":
                pieces.insert(there, pieces[here])
            case "garble":
                pieces[here] = rng.choice([*SHARDS, rng.randbytes(1)])
        data = b"".join(pieces)
    return data


def use(name, data, rng):
    """Read it as a command would, and put what comes back to work."""
    if name == "t.yaml":
        thing = circuitnn.loads(data.decode(errors="replace"))
    else:
        known = {"inputs": Ports(["a[0]", "a[1]", "a[2]", "a[3]", "b"]), "outputs": Ports("y")}
        thing = read(name, data, **rng.choice([{}, known, {"output_names": ("y",)}]))
    if isinstance(thing, circuitnn.Table):
        written(thing, name)
    elif isinstance(thing, circuitnn.Circuit) and thing.inputs.width < 1000:
        assert thing({port.name: 0 for port in thing.inputs}).keys() == thing.outputs.by_name.keys()


@pytest.mark.parametrize("name", SAMPLES)
def test_only_a_result_or_a_circuit_error(name):
    rng = random.Random(name)
    sample = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    use(name, sample, random.Random(1))
    refused = 0
    for _ in range(MUTANTS):
        data = mutated(sample, rng)
        try:
            use(name, data, rng)
        except CircuitError:
            refused += 1
        except Exception as error:
            error.add_note(repr(data))
            raise
    assert 0 < refused < MUTANTS
