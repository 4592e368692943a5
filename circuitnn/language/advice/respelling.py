"""An expression in the notation of Verilog, C, VHDL or a textbook, respelt in ours. It serves only hints."""

import re
from collections.abc import Callable

from circuitnn.language.printing import QUOTED_NAME

# Longer text is not worth repeating in a message.
_LONGEST = 300
# Each bracketed group is replaced by one private-use character, so that the rules need not count brackets.
_FIRST_MARK = 0xE000
_MARK = "[\ue000-\uf8ff]"
_GROUP = re.compile(rf"{QUOTED_NAME}|[(\[{{][^()\[\]{{}}`]*[)\]}}]")
_ATOM = "[\\w.\ue000-\uf8ff]+"
# Where an operand begins, so that what follows cannot be a binary operator.
_START = r"((?:^|[-+*&|^~,?:=<>])\s*)"
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16, "x": 16}
_REDUCTIONS = {"&": "AND", "|": "OR", "^": "XOR", "~&": "NAND", "~|": "NOR", "~^": "XNOR"}
_SYMBOLS = {
    **{"===": "==", "!==": "!=", "/=": "!=", "<>": "!=", "=<": "<=", "<<<": "<<", ">>>": ">>"},
    **{"&&": "and", "||": "or", "/": "//", "mod": "%", "div": "//", "sll": "<<", "srl": ">>", "when": "if"},
}
_SYMBOL = re.compile(
    r"(?<=\S) *(===|!==|/=|<>|=<|<<<|>>>|&&|\|\||(?<!/)/(?!/)) *| +(mod|div|s[lr]l|when) +", re.I
)
_INVERTED = {"nand": "&", "nor": "|", "xnor": "^", "~^": "^", "^~": "^"}
_CONDITIONAL = re.compile(r"([^?:,]+)\?([^?:,]+):([^?:,]+)(?=[^?]*$)")


def respelt(text: str) -> str:
    """The text as it is if no rule applies. The result may still not be an expression."""
    if len(text) > _LONGEST or re.search(_MARK, text):
        return text
    groups: list[str] = []

    def mark(group: str) -> str:
        groups.append(group)
        return chr(_FIRST_MARK + len(groups) - 1)

    def group_of(character: str) -> str:
        return groups[ord(character) - _FIRST_MARK]

    text = _with_literals(text.strip().removesuffix(";")).replace("$signed", "signed")
    while found := _GROUP.search(text):
        before = text[: found.start()]
        is_call = bool(re.search(r"\w$", before))
        text = before + mark(_group(found[0], is_call, group_of)) + text[found.end() :]
    text = _operators(text, is_call=False)
    while re.search(_MARK, text):
        text = re.sub(_MARK, lambda each: group_of(each[0]), text)
    return text


def _with_literals(text: str) -> str:
    """`4'b0011`, `x"3F"`, `"0011"` and `'1'`. A stated width is kept, since `concat` goes by it."""
    text = re.sub(r"(?i)(?<!\w)(\d{0,3})'([bodh])([0-9a-f_]+)\b", lambda m: _literal(m[0], *m.groups()), text)
    text = re.sub(r'(?i)\bx"([0-9a-f_]+)"', r"0x\1", text)
    return re.sub(r"'([01])'", r"\1", re.sub(r'(?i)(?:\bb)?"([01_]+)"', r"0b\1", text))


def _literal(written: str, size: str, base: str, digits: str) -> str:
    try:
        value = int(digits.replace("_", ""), _BASES[base.lower()])
    except ValueError:
        return written
    width = int(size or 0)
    if width and value >> width:
        return written
    if width == 1 or not width:
        return str(value)
    return f"0x{value:0{width // 4}X}" if base not in "bB" and width % 4 == 0 else f"0b{value:0{width}b}"


def _group(text: str, is_call: bool, group_of: Callable[[str], str]) -> str:
    opening, inner, closing = text[0], text[1:-1].strip(), text[-1]
    if opening == "`" or not inner:
        return text
    if ranged := re.fullmatch(r"(?i)(.+?) +downto +(.+)", inner):
        return f"[{ranged[1]}:{ranged[2]}]"
    if opening == "[" and (part := re.fullmatch(r"(.+?) *\+: *([0-9]+)", inner)):
        return f"[{part[1]} + {int(part[2]) - 1}:{part[1]}]"
    if opening != "{":
        return opening + _operators(inner, is_call) + closing
    copies = re.fullmatch(rf"(.+?) *({_MARK})", inner)
    if copies and "," not in copies[1] and (joined := group_of(copies[2])).startswith("concat("):
        return f"repeat({joined if ',' in joined else joined[len('concat(') : -1]}, {copies[1]})"
    return f"concat({_operators(inner, is_call=False)})"


def _operators(text: str, is_call: bool) -> str:
    """For text with no brackets. In a call, `=` names an input."""
    text = _SYMBOL.sub(lambda m: f" {_SYMBOLS[(m[1] or m[2]).lower()]} ", text)
    if not is_call:
        text = re.sub(r" *(?<![=!<>])=(?![=>]) *", " == ", text)
    text = re.sub(rf"({_ATOM})'(?!{_ATOM})", r"~\1", text)
    text = re.sub(rf"!(?!=) *({_ATOM})", r"NOT(\1)", text)
    # These do not associate, so only a lone one is respelt.
    if pair := re.fullmatch(rf"(?i)({_ATOM})(?: +(nand|nor|xnor) +| *(~\^|\^~) *)({_ATOM})", text):
        return f"~({pair[1]} {_INVERTED[(pair[2] or pair[3]).lower()]} {pair[4]})"
    text = re.sub(rf"{_START}(~?[&|^])({_ATOM})", lambda m: f"{m[1]}{_REDUCTIONS[m[2]]}({m[3]})", text)
    while choice := _CONDITIONAL.search(text):
        condition, then, otherwise = (part.strip() for part in choice.groups())
        before, chosen = text[: choice.start()], f"{then} if {condition} else {otherwise}"
        text = (
            before
            + " " * bool(before)
            + (f"({chosen})" if before[-1:] == "?" else chosen)
            + text[choice.end() :]
        )
    return text
