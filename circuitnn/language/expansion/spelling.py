"""A parsed expression as text again, with the brackets that it was written with."""

from circuitnn.language.printing import backticked, quote_name
from circuitnn.model.expression import Node


def spell(root: Node) -> str:
    return root.fold(_spell_node) if root.operands else _spell_node(root, [])


def spell_span(node: Node) -> str:
    high, low = node.span
    return f"[{high}]" if high == low else f"[{high}:{low}]"


def _spell_node(node: Node, operands: list[str]) -> str:
    match node.op:
        case "name":
            # Bare, `a[1]` would be read as a slice.
            text = backticked(node.text) if node.text.endswith("]") else quote_name(node.text)
        case "number":
            text = node.text
        case "slice":
            text = (operands[0] if operands else quote_name(node.text)) + spell_span(node)
        case "index":
            text = f"{operands[0]}[{':'.join(operands[1:])}]"
        case "member":
            text = f"{operands[0]}.{node.text}"
        case "call":
            pairs = zip(node.keywords, operands, strict=True)
            arguments = ", ".join(f"{quote_name(key)}={each}" if key else each for key, each in pairs)
            function = node.text if node.text.isidentifier() else quote_name(node.text)
            text = f"{function}({arguments}){'.' * bool(node.port)}{node.port}"
        case "if":
            text = "{} if {} else {}".format(*operands)
        case "neg" | "~" | "not":
            text = {"neg": "-", "~": "~", "not": "not "}[node.op] + operands[0]
        case "+":
            text = operands[0] + "".join(map(_spell_term, node.operands[1:], operands[1:]))
        case op:
            text = f" {op} ".join(operands)
    return f"({text})" if node.bracketed else text


def _spell_term(node: Node, text: str) -> str:
    return f" - {text[1:]}" if node.op == "neg" and not node.bracketed else f" + {text}"
