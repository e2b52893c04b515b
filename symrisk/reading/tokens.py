"""From LaTeX or Unicode text to tokens. Spellings that mean the same become one token."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from symrisk import tex
from symrisk.budget import spend
from symrisk.errors import LimitError, Place, ReadError
from symrisk.reading import vocabulary as known

MOST_CHARACTERS = 1_000_000
MOST_DIGITS = 1000


class Token(NamedTuple):
    kind: str  # "number", "letter", "word" (an operator or a label), "prose", "sign", "macro" or "end"
    text: str
    start: int
    end: int


Piece = tuple[str, str]  # a token's kind and text
Scanner = Callable[[re.Match[str], Collection[str]], Iterable[Token]]

_UPRIGHT = r"operatorname\*?|mathrm|mathsf|mathit|mathtt|text(?:rm|sf|it|normal|up)?|mbox"
_PATTERN = re.compile(
    r"(?P<skip>\s+|\\\s|\\(?:label|tag\*?|color|textcolor|[hv]space\*?|[hv]?phantom)\{[^{}]*\}"
    r"|\\(?:left|right)\.|(?<=[^\s])~(?=[^\s]))"
    r"|(?P<scientific>[0-9.]+[eE][-+]?[0-9]+(?<=[0-9]))"
    r"|(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
    r"|(?P<letters>[A-Za-z]+)"
    r"|(?P<perp>\\perp(?:\s*\\!)*\s*\\perp(?![A-Za-z]))"
    r"|(?P<unequal>\\not\s*=)"
    r"|(?P<environment>\\(?P<edge>begin|end)\s*\{(?:array\}\s*\{[lcr| ]*|(?P<name>[A-Za-z]+)\*?)\})"
    rf"|(?P<upright>\\(?P<style>{_UPRIGHT})(?![A-Za-z])\s*(?:\{{(?P<text>[^{{}}]*)\}}|(?P<one>[A-Za-z])))"
    r"|(?P<roman>\{\s*\\(?:rm|sf)\s(?P<inside>[A-Za-z ]+)\})"
    r"|(?P<font>\\math(?P<face>bbm?|ds|cal|scr|frak)\s*(?:\{\s*(?P<braced>[A-Za-z1])\s*\}|(?P<bare>[A-Za-z1])))"
    r"|(?P<row>\\\\(?:\[[0-9.]+[a-z]{2}\])?)"
    r"|(?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿⁱʲᵀᵗᵏᵖᵈᵐˣ]+)"
    r"|(?P<lowered>[₀-₉₊₋ᵢⱼₖₗₘₙₚₜ]+)"
    rf"|(?P<sign>{tex.COMMAND}|:=|=:|<=|>=|!=|\.\.\.|.)",
    re.DOTALL | re.ASCII,
)
# Not inside a list such as (1,200) or (1,200,3).
_THOUSANDS = re.compile(r",0[0-9]{2}(?![0-9])|(?:,[0-9]{3})+(?![0-9]|\s*(?:[]),]|\\right))")
_CONTINUING = {*known.RELATIONS, *known.CLOSING, "+", ",", ";", ".", "&", "\\\\"}
_CONTINUING |= {
    r"\cdot",
    r"\times",
    r"\odot",
    r"\circ",
    r"\sim",
    r"\in",
    r"\forall",
    r"\overset",
    r"\int",
    r"\binom",
    *known.OUTSIDE,
}
_BOLD_ONE = [("sign", "{"), ("sign", r"\mathbf"), ("number", "1"), ("sign", "}")]
_GREEK_BY_UNICODE_NAME = {"LAMDA": "lambda", "EPSILON": "varepsilon"}
_VARIANTS = {"ϵ": r"\epsilon", "ϑ": r"\vartheta", "ℓ": r"\ell", r"\R": r"\mathbb{R}", r"\Re": r"\mathbb{R}"}
_VARIANTS |= dict.fromkeys((r"\emptyset", r"\varnothing", "∅"), r"\emptyset")


def tokenize(source: str, words: Collection[str] = (), scan: Scanner | None = None) -> list[Token]:
    """`words` are runs of letters, such as RSS, to take as one name."""
    if len(source) > MOST_CHARACTERS:
        raise LimitError(f"a formula may have {MOST_CHARACTERS:,} characters, not {len(source):,}")
    spend(len(source))
    matches = _PATTERN.finditer(source)
    tokens = _settle_layout([token for match in matches for token in (scan or scanned)(match, words)])
    while tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    return [*tokens, Token("end", "", len(source), len(source))]


def _scan(source: str) -> Iterator[Token]:
    return (token for match in _PATTERN.finditer(source) for token in scanned(match, ()))


def scanned(match: re.Match[str], words: Collection[str]) -> Iterator[Token]:
    """The tokens of one match of the pattern."""
    source, group, text, (start, end) = match.string, match.lastgroup, match[0], match.span()
    if group == "skip":
        return
    if group == "number":
        if len(text) > MOST_DIGITS:
            raise LimitError(f"a number may have {MOST_DIGITS} digits", Place(source, start, end))
        if source.startswith("!=", end):
            raise ReadError(r"this may be a factorial or ≠: write \neq", Place(source, end, end + 2))
        if _THOUSANDS.match(source, end):
            raise ReadError("a comma does not group digits here: leave it out", Place(source, start, end + 4))
        yield Token("number", text, start, end)
    elif group == "letters":
        yield from _letters(match, words)
    elif group == "scientific":
        cause = r"this may be a power of ten or a multiple of e: write \cdot 10^{k}, or add spaces"
        raise ReadError(cause, Place(source, start, end))
    else:
        for kind, meaning in _pieces(match):
            yield Token(kind, meaning, start, end)


# After one of these, letters such as "by" and "at" are a product.
_OPERATOR_BEFORE = re.compile(r"([-+=(\[{/<>]|\\(cdot|times|[lg]eq?|neq?))\s+$")


def _letters(match: re.Match[str], words: Collection[str]) -> Iterator[Token]:
    source, text, (start, end) = match.string, match[0], match.span()
    if len(text) > 1:
        before, after = source[start - 1 : start], source[end : end + 8].lstrip()
        if text in words or (text in known.BARE_WORDS and after.startswith(("(", "[", r"\left"))):
            yield Token("word", text, start, end)
            return
        is_operand = _OPERATOR_BEFORE.search(source, max(0, start - 12), start) or after.startswith(
            ("^", "_")
        )
        if text in known.PROSE and before.isspace() and not is_operand:
            yield Token("prose", text, start, end)
            return
        if len(text) > 2 and text in known.GREEK | known.WORD_COMMANDS | {"sum"} and before != "{":
            raise ReadError(f"{text} needs a backslash: \\{text}", Place(source, start, end))
    for position, letter in enumerate(text, start):
        yield Token("letter", letter, position, position + 1)


def _pieces(match: re.Match[str]) -> list[Piece]:
    match match.lastgroup:
        case "sign":
            return _sign(match[0])
        case "upright":
            return _upright(match["one"] or match["text"], match["style"].startswith("operatorname"))
        case "roman":
            return _upright(match["inside"], False)
        case "font":
            return _font(match["face"], match["braced"] or match["bare"])
        case "environment":
            name = match["name"] or "array"
            return [] if name in known.DISPLAYS else [("sign", f"\\{match['edge']}{{{name}}}")]
        case "raised" | "lowered":
            plain = unicodedata.normalize("NFKC", match[0].replace("ˣ", "×") if match[0][1:] else match[0])
            inside = [token[:2] for token in _scan(plain)]
            mark = "^" if match.lastgroup == "raised" else "_"
            return [("sign", mark), ("sign", "{"), *inside, ("sign", "}")]
    return [("sign", {"perp": r"\perp", "unequal": "!=", "row": "\\\\"}[str(match.lastgroup)])]


def _sign(text: str) -> list[Piece]:
    if text in known.LAYOUT or text.isspace():
        return []
    if text in _VARIANTS:
        return [("letter", _VARIANTS[text])]
    if text[0] == "\\" and text[1:] in known.GREEK:
        return [("letter", text)]
    if text[0] == "\\" and text[1:] in known.WORD_COMMANDS:
        return [("word", text[1:])]
    if text in known.SIGNS or text.isascii():
        return [("sign", known.SIGNS.get(text, text))]
    return _unicode(text) or [("sign", text)]


def _unicode(text: str) -> list[Piece]:
    description = unicodedata.name(text[-1], "")
    base, *marks = list(unicodedata.normalize("NFKD", text))
    if "FRACTION" in description and len(marks) == 2:
        return [("sign", r"\frac"), ("number", base), ("number", marks[1])]
    if not base.isalpha() or not set(marks) <= known.COMBINING.keys() or "MODIFIER" in description:
        return _BOLD_ONE if text in "𝟏𝟙" else []
    if not base.isascii():
        alphabet, *_, last = unicodedata.name(base, "no name").split()
        name = last.lower() if base.islower() else last.title()
        name = _GREEK_BY_UNICODE_NAME.get(last, name) if base.islower() else name.replace("Lamda", "Lambda")
        if alphabet != "GREEK" or name not in known.GREEK:
            return []
        base = "\\" + name
    elif "DOUBLE-STRUCK" in description or " SCRIPT " in f" {description}":
        return _font("bb" if "DOUBLE" in description else "cal", base)
    bold = [("sign", r"\mathbf")] if "BOLD" in description else []
    return [*bold, ("letter", base), *(("sign", mark) for mark in marks)]


def _font(face: str, letter: str) -> list[Piece]:
    face = {"bbm": "bb", "ds": "bb", "scr": "cal"}.get(face, face)
    if letter == "1":
        return _BOLD_ONE
    if face == "bb" and letter in "EVI":
        return [{"E": ("word", "E"), "V": ("word", "Var"), "I": ("letter", "I")}[letter]]
    return [("letter", f"\\math{face}{{{letter}}}")]


def _upright(text: str, is_operator: bool) -> list[Piece]:
    """The inside of \\text, \\mathrm and their kin: a letter, one word, or prose."""
    joined = re.sub(r"\\[,;! ]|[\s.~]", "", text)
    if joined in ("T", "d"):
        return [("upright", joined)]
    if re.fullmatch("[A-Za-z]", joined):
        return [("word" if is_operator and joined == "E" else "letter", joined)]
    parts = re.findall(r"\$[^$]*\$|[A-Za-z0-9]+|[^\s~-]", re.sub(r"\\[,;! ]", " ", text).replace(".", ""))
    is_prose = any(part.lower() in known.PROSE for part in parts) and text not in known.OPERATORS
    if re.fullmatch("[A-Za-z][A-Za-z0-9]*", joined) and not is_prose and (len(parts) == 1 or "arg" in parts):
        return [("word", joined)]
    pieces: list[Piece] = []
    for part in parts:
        if part.isascii() and part.isalpha() and (len(part) > 1 or part == "a"):
            pieces.append(("prose", part.lower()))
        else:
            pieces.extend(token[:2] for token in _scan(part))
    return pieces


def _settle_layout(tokens: list[Token]) -> list[Token]:
    """Resolve what depends on a token's neighbours."""
    settled: list[Token] = []
    gaps: list[Token] = []
    matrices, side = 0, ""
    for token in tokens:
        text = token.text
        if token.kind == "sign":
            if text in known.LEFT or text in known.RIGHT:
                side = "l" if text in known.LEFT else "r"
                continue
            if text in (r"\quad", r"\qquad") or (text in ("&", "\\\\") and not matrices):
                gaps.append(token)
                continue
            if side and text in ("|", r"\|"):
                token = token._replace(text=f"\\{side}{'vert' if text == '|' else 'Vert'}")
            matrices += text.startswith(r"\begin{") - text.startswith(r"\end{")
        elif token.kind == "upright":
            token = _upright_letter(token, settled)
        elif text in ("min", "max") and settled and settled[-1].text == "arg":
            token = Token("word", "arg" + text, settled.pop().start, token.end)
        if gaps and settled and _separates(settled[-1], gaps, token):
            settled.append(gaps[0]._replace(text=","))
        gaps, side = [], ""
        settled.append(token)
    return settled


def _upright_letter(token: Token, before: list[Token]) -> Token:
    recent = [earlier.text for earlier in before[-3:] if earlier.text not in ("{", "-")]
    if token.text == "T" and recent[-1:] == ["^"]:
        return token._replace(kind="sign", text=r"\top")
    return token._replace(kind="letter")


def _separates(before: Token, gaps: list[Token], after: Token) -> bool:
    """A wide gap or a new row between two complete formulas is a comma, not a product."""
    ends = before.kind in ("number", "letter") or before.text in known.CLOSING | {
        "|",
        r"\|",
        "'",
        r"\top",
        "*",
    }
    if after.text == "-":
        return ends and gaps[-1].text == "\\\\"
    goes_on = after.text in _CONTINUING or after.kind == "prose" or after.text.startswith(r"\end")
    return ends and not goes_on
