import random
from functools import partial
from itertools import product
from math import inf

import numpy as np
import pytest

import circuitnn
from benchmarks import multiplier_designs as designs
from circuitnn.logic.graph import AND, MAJ, XOR, Logic
from circuitnn.logic.lowering import lower
from circuitnn.logic.simulation import simulate
from circuitnn.prove.algebra.final_adder import with_ripple_adder
from circuitnn.prove.algebra.rewriting import word_polynomial
from circuitnn.prove.algebra.words import ComparedBit, polynomial_words
from circuitnn.prove.methods.algebra import compare_words
from circuitnn.prove.miter import Miter, Refuted
from circuitnn.prove.timer import TurnTimer

# Too many inputs to try them all.
BITS = 21


def key(expression, width=2 * BITS, assume=None, **more_inputs):
    data = {
        "inputs": {"a": BITS, "b": BITS, **more_inputs},
        "outputs": {"p": width},
        "spec": {"p": expression},
    }
    return circuitnn.from_dict(data | ({"assume": assume} if assume else {}))


def assert_proved_by_algebra(circuit, against=None):
    verdict = circuitnn.verify(circuit, against)
    assert verdict.status == "proved"
    assert "algebra" in verdict.method


@pytest.mark.parametrize("seed", range(60))
def test_a_words_polynomial_has_its_value_on_every_input(seed):
    rng, logic = random.Random(seed), Logic(5)
    literals = [0, *logic.inputs]
    for _ in range(25):
        operands = [literal ^ rng.getrandbits(1) for literal in rng.sample(literals[-8:], 3)]
        # Several nodes on the same operands are rewritten together.
        literals += [logic.apply(kind, *operands) for kind in rng.sample([AND, XOR, MAJ], rng.randint(1, 3))]
    word = rng.choices(literals, k=6)
    terms = word_polynomial(logic, word, 10_000, lambda: True)
    for bits in product((0, 1), repeat=5):
        values = simulate(logic, bits, 1)
        total = sum(factor for monomial, factor in terms.items() if all(bits[node - 1] for node in monomial))
        assert total % 64 == sum(values[literal] << place for place, literal in enumerate(word))


@pytest.mark.parametrize(
    ("products", "tree", "adder"),
    [
        (designs.simple, designs.shift_and_add, designs.ripple),
        (designs.simple, designs.wallace, designs.kogge_stone),
        (designs.booth, designs.array, designs.carry_select),
        (designs.booth, designs.wallace, designs.carry_select),
        (designs.booth, designs.wallace, designs.sklansky),
    ],
)
def test_each_architecture_is_proved(products, tree, adder):
    assert_proved_by_algebra(designs.multiplier(BITS, products, tree, adder), key("a * b"))


@pytest.mark.slow
@pytest.mark.parametrize("products", [designs.simple, designs.booth])
def test_signed_truncated_and_added_products_are_proved(products):
    parts = BITS, products, designs.wallace, designs.kogge_stone
    modulo = f"% 2**{2 * BITS}"
    assert_proved_by_algebra(designs.multiplier(*parts, signed=True), key(f"signed(a) * signed(b) {modulo}"))
    assert_proved_by_algebra(designs.multiplier(*parts, width=BITS), key(f"a * b % 2**{BITS}", BITS))
    assert_proved_by_algebra(designs.multiplier(*parts, adds=True), key(f"(a * b + c) {modulo}", c=2 * BITS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bits", "products", "tree", "adder"),
    [
        (128, designs.simple, designs.wallace, designs.kogge_stone),
        (37, designs.simple, designs.array, designs.kogge_stone),
        (37, designs.booth, designs.array, designs.ripple),
    ],
)
def test_the_low_end_of_the_tree_is_not_taken_for_the_final_adder(bits, products, tree, adder):
    against = {"inputs": {"a": bits, "b": bits}, "outputs": {"p": 2 * bits}, "spec": {"p": "a * b"}}
    assert_proved_by_algebra(designs.multiplier(bits, products, tree, adder), against)


def test_a_product_may_be_spread_over_ports_that_are_wider_than_it():
    data = {
        "inputs": {"a": BITS, "b": BITS},
        "outputs": {"high": BITS + 3, "low": BITS},
        "gates": {"p": "b * a", "high": f"p >> {BITS}", "low": f"p[{BITS - 1}:0]"},
        "spec": {"high": f"a * b >> {BITS}", "low": f"a * b % 2**{BITS}"},
    }
    assert_proved_by_algebra(circuitnn.from_dict(data))


def test_a_fault_on_one_value_of_an_input_is_found():
    verdict = circuitnn.verify(designs.multiplier(BITS, wrong_at=1_234_567), key("a * b"))
    assert (verdict.status, verdict.counterexample["a"]) == ("failed", 1_234_567)


@pytest.mark.parametrize("is_assumed_away", [False, True])
def test_a_remainder_is_a_counterexample_unless_it_is_assumed_away(is_assumed_away):
    logic = Logic(16)
    x, y = [*logic.inputs[:8]], [*logic.inputs[8:]]
    rare = logic.all_of(x[:5])
    pairs = [*zip(designs.ripple(logic, x, y), designs.ripple(logic, x, y, rare), strict=True)]
    miter = Miter(logic, [logic.and_(logic.xor(*pair), rare ^ 1 if is_assumed_away else 1) for pair in pairs])
    word = [ComparedBit(index, *pair) for index, pair in enumerate(pairs)]
    compare = partial(compare_words, miter, logic, [word], TurnTimer(inf), np.random.default_rng(0), 30, 4)
    if is_assumed_away:
        compare()
        assert miter.methods == []
    else:
        with pytest.raises(Refuted) as caught:
            compare()
        assert caught.value.bits == (1,) * 5 + (0,) * 11


def test_a_final_adder_with_a_rare_fault_is_not_replaced():
    logic = Logic(96)
    x, y = [*logic.inputs[:48]], [*logic.inputs[48:]]
    word = designs.kogge_stone(logic, x, y)
    rare = logic.all_of(literal ^ (index % 3 == 0) for index, literal in enumerate(x))
    word[30] = logic.xor(word[30], rare)
    replaced = with_ripple_adder(logic, word, TurnTimer(inf), np.random.default_rng(0), 30)
    assert replaced[20] == designs.ripple(logic, x, y)[20] != word[20]
    assert replaced[30] == word[30]


@pytest.mark.parametrize(
    ("expression", "degrees"),
    [("a + 3 * b", [1]), ("a * b", [2]), ("a * b * b", [3]), ("a * b >> 8", []), ("a // 7", [])],
)
def test_only_polynomials_are_given_to_algebra(expression, degrees):
    data = {"inputs": {"a": 16, "b": 16}, "outputs": {"p": 12}, "gates": {"p": f"({expression}) % 4096"}}
    logic, outputs = lower(circuitnn.from_dict(data))
    word = [ComparedBit(index, literal, literal ^ 1) for index, literal in enumerate(outputs)]
    assert list(polynomial_words(logic, [word], np.random.default_rng(0))) == degrees
