"""The `rules` of a key."""

from circuitnn.formats.yaml.fields import Fields
from circuitnn.formats.yaml.tree import Tree
from circuitnn.model.circuit import GradingRules
from circuitnn.model.errors import listing
from circuitnn.model.standard_gates import STANDARD_GATES


def read_rules(fields: Fields, tree: Tree) -> GradingRules | None:
    given = fields.keys(tree, "'rules'", GradingRules._fields, "{gates: [NAND], max_gates: 9}")

    def limit(key: str) -> int | None:
        return fields.integer(given[key], f"'{key}'", 0) if key in given else None

    weight = fields.number(given["max_weight"], "'max_weight'") if "max_weight" in given else None
    if weight is not None and weight < 0:
        hint = "It limits the size of weights of either sign."
        raise fields.error(given["max_weight"].line, "'max_weight' cannot be negative", hint)
    gates = _gates(fields, given["gates"]) if "gates" in given else None
    rules = GradingRules(gates, limit("max_gates"), limit("max_depth"), limit("max_fanin"), weight)
    return rules if given else None


def _gates(fields: Fields, tree: Tree) -> tuple[str, ...]:
    hint = f"Choose from {listing(STANDARD_GATES, len(STANDARD_GATES))}."
    kinds = []
    for item in fields.items(tree, "the rule 'gates'"):
        kinds.append(kind := fields.text(item, "a gate").upper())
        if kind in ("XOR", "XNOR", "MUX"):
            raise fields.error(item.line, f"{kind} is not one perceptron, so no gate has its function", hint)
        if kind not in STANDARD_GATES:
            raise fields.error(item.line, f"unknown gate '{kind[:60]}' in 'rules'", hint)
    if not kinds:
        raise fields.error(tree.line, "the rule 'gates' admits no gate", hint)
    return tuple(dict.fromkeys(kinds))
