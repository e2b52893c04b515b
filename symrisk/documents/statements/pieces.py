"""The rows of a formula, each as the pieces that stand outside all brackets: terms, signs, words and gaps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from symrisk import tex
from symrisk.documents.sources.text import Excerpt, Token, text_of
from symrisk.documents.statements.decorations import TEXT
from symrisk.documents.statements.groups import EDGE, closer_of
from symrisk.documents.statements.signs import ARROWS, COMPOUNDS, MEANINGS, OTHER, meaning_of
from symrisk.reading.vocabulary import CONNECTIVES

_SIZED = r"\\(?:left|right|[Bb]igg?[lrm]?)(?![A-Za-z])\s*"
_LEXER = tex.lexer(
    EDGE,
    COMPOUNDS,
    rf"{_SIZED}(?:{tex.COMMAND}|[^\s{{}}])",
    r"`[^`]*`|\s+|[A-Za-z]+|\d+(?:\.\d+)?|\.\.+|\{\}(?!\s*[_^])",
)
_OPENERS = frozenset({"(", "[", r"\{", r"\lbrace", r"\lbrack", r"\langle", r"\lfloor", r"\lceil"})
_CLOSERS = frozenset({")", "]", r"\}", r"\rbrace", r"\rbrack", r"\rangle", r"\rfloor", r"\rceil"})
_OPERATORS = frozenset(
    {"+", "-", "−", "*", "/", "×", r"\cdot", r"\times", r"\pm", r"\mp", r"\div", r"\otimes"}
)
_NO_OPERAND = frozenset({*MEANINGS, *_OPERATORS, "\\\\", ".", ",", "^", "_"})
_WIDTHS = {
    r"\,": 3,
    r"\:": 4,
    r"\>": 4,
    r"\;": 5,
    "\\ ": 6,
    "\\\n": 6,
    r"\!": -3,
    r"\quad": 18,
    r"\qquad": 36,
}
_WIDTHS |= {"&": 36, "{}": 0}
GAP, WIDE_GAP = 10, 36  # in eighteenths of an em
_AS_WORDS = {r"\forall": "for all", "∀": "for all", r"\exists": "for some", r"\because": "because"}
_AS_WORDS |= dict.fromkeys((r"\Leftarrow", r"\Longleftarrow", r"\impliedby"), "because")
REASONS = frozenset(
    {
        "since",
        "because",
        "by",
        "as",
        "using",
        "from",
        "given",
        "with",
        "where",
        "if",
        "when",
        "whenever",
        "for",
    }
    | {
        "unless",
        "otherwise",
        "provided",
        "assuming",
        "under",
        "due",
        "note",
        "recall",
        "st",
        "subject",
        "such",
    }
)
_LEADS = (
    CONNECTIVES
    | REASONS
    | {"then", "hence", "so", "thus", "or", "ie", "therefore", "implies", "iff", "but", "let"}
)
_LABEL = re.compile(r"[(\[]\s*(?:\d+(?:\.\d+)*[a-z]?|[a-h]|[ivx]+|(?:\*|\\ast|\\star|\\dagger|\s)+)\s*[)\]]")


class Kind(Enum):
    TERM = auto()
    OPERATOR = auto()
    SIGN = auto()
    ARROW = auto()
    PUNCTUATION = auto()
    TEXT = auto()  # words or a name: its neighbours decide
    WORDS = auto()
    NOTE = auto()  # a tag, which stands apart from the formula wherever it is written


_BINDING = (Kind.SIGN, Kind.OPERATOR)


@dataclass
class Piece:
    kind: Kind
    tokens: list[Token]
    meaning: str = ""  # of a sign or an arrow
    words: str = ""  # of text, or the label of a sign
    column: int = 0  # how many & stand before it in its row
    gap: int = 0  # the width of the space before it
    space: list[Token] = field(default_factory=list)  # that space, where it is narrow

    @cached_property
    def text(self) -> str:
        return text_of(self.tokens)

    @property
    def is_dots(self) -> bool:
        return len(self.tokens) == 1 and bool(re.fullmatch(r"\\[lchvd]?dots[bc]?|\.\.+|…", self.text))

    @property
    def is_bracket(self) -> bool:
        return len(self.tokens) > 1 and _bare(self.tokens[0].text) in ("(", "[")

    @property
    def is_label(self) -> bool:
        """Whether it looks like (3), (ii) or (*)."""
        return self.is_bracket and bool(_LABEL.fullmatch(self.text))


def first_word(words: str) -> str:
    return next(iter(re.findall("[a-z]+", words.lower().replace(".", ""))), "")


def rows(formula: Excerpt) -> list[list[Piece]]:
    found: list[list[Piece]] = [[]]
    column, gap = 0, 0
    space: list[Token] = []
    for piece in _Splitter(formula.tokens(_LEXER)).pieces():
        text = piece.tokens[0].text
        if text == "\\\\":
            found.append([])
            column, gap, space = 0, 0, []
        elif _is_blank(text):
            column, gap = column + (text == "&"), gap + _WIDTHS.get(text, 0)
            space.append(
                piece.tokens[0].respelled(" ") if text in ("&", "{}") or "quad" in text else piece.tokens[0]
            )
        else:
            piece.column, piece.gap, piece.space = column, gap, space
            found[-1].append(piece)
            gap, space = 0, []
    for row in found:
        _settle_text(row)
    return found


def _bare(text: str) -> str:
    """A delimiter without its size."""
    return re.sub(_SIZED, "", text) if len(text) > 4 else text


def _is_blank(text: str) -> bool:
    return text.isspace() or text in _WIDTHS or text == "\\" or (len(text) > 1 and _bare(text) == ".")


def _partners(tokens: list[Token]) -> dict[int, int]:
    """Where each group and bracket closes. No bracket reaches past its group, or over an aligned sign."""
    partners: dict[int, int] = {}
    groups: list[tuple[int, list[int]]] = [(-1, [])]  # each with the brackets that are open in it
    previous = ""
    for index, token in enumerate(tokens):
        text, brackets = _bare(token.text), groups[-1][1]
        if closer_of(text):
            groups.append((index, []))
        elif len(groups) > 1 and text == closer_of(tokens[groups[-1][0]].text):
            partners[groups.pop()[0]] = index
        elif text in _OPENERS:
            brackets.append(index)
        elif text in _CLOSERS and brackets:
            partners[brackets.pop()] = index
        elif text in MEANINGS and previous in ("&", "\\\\"):
            brackets.clear()
        previous = previous if text.isspace() or text == "{}" else text
    return partners


class _Splitter:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.position = _with_angle_brackets(tokens), 0
        self.partners = _partners(self.tokens)

    def pieces(self) -> Iterator[Piece]:
        while self.position < len(self.tokens):
            start = self.position
            kind, meaning, words = self._next()
            tokens = self.tokens[start : self.position]
            yield Piece(kind, _as_one_term(tokens) if kind is Kind.TERM else tokens, meaning, words)

    def _unit(self) -> list[Token]:
        start = self.position
        self.position = min(len(self.tokens), self.partners.get(start, start) + 1)
        return self.tokens[start : self.position]

    def _peek(self) -> str:
        ahead = self.tokens[self.position : self.position + 3]
        return next((token.text for token in ahead if not token.text.isspace()), "")

    def _argument(self) -> str:
        while self.position < len(self.tokens) and self.tokens[self.position].text.isspace():
            self.position += 1
        unit = self._unit()
        return text_of(unit[1:-1] if len(unit) > 1 else unit)

    def _next(self) -> tuple[Kind, str, str]:
        """Pass over one piece, and give its kind, its meaning and its words."""
        text = self._unit()[0].text
        if sign := self._sign(text):
            return sign
        if text == r"\tag":
            if self._peek() == "*":
                self._argument()
            return Kind.NOTE, "", _plain(self._argument())
        if text == r"\intertext" or text in _AS_WORDS:
            return Kind.WORDS, "", _AS_WORDS.get(text) or _plain(self._argument())
        if (text in TEXT or text == r"\mathrm") and self._peek() == "{":
            words = _plain(self._argument())
            is_name = text == r"\mathrm" and " " not in words and first_word(words) not in _LEADS
            return Kind.TERM if is_name else Kind.TEXT, "", words
        if text in ("_", "^"):
            self._argument()
            if self.tokens[self.position - 1].text in (*TEXT, r"\mathrm"):
                self._argument()
        elif text in _LEADS or (not text.isascii() and re.match(r"[\u0400-\u04ff\u3040-\ud7af]", text)):
            return Kind.TEXT, "", text
        elif text in (",", ";", ".", "，", "。"):
            return Kind.PUNCTUATION, "", ""
        return Kind.OPERATOR if text in _OPERATORS else Kind.TERM, "", ""

    def _sign(self, text: str) -> tuple[Kind, str, str] | None:
        start, label = self.position, ""
        for _ in range(2):  # one label over it, and one under
            if text in (r"\overset", r"\underset", r"\stackrel"):
                label, text = f"{label} {self._argument()}".strip(), self._argument().strip()
        if text == r"\not" and self._peek() in MEANINGS:
            self._argument()
            return Kind.SIGN, OTHER, ""
        text = "".join(text.split())
        if text not in MEANINGS and text not in ARROWS:
            self.position = start
            return None
        while text.startswith(r"\x") and not label and self._peek() in ("[", "{"):
            label = self._argument()
            label += self._argument() if self.tokens[self.position - 1].text == "]" else ""
        while self._peek() in ("_", "^"):
            self._argument()
            label += self._argument()
        if text in ARROWS:
            return Kind.ARROW, text, _plain(label)
        return Kind.SIGN, meaning_of(text, label), _plain(label)


def _plain(words: str) -> str:
    return " ".join(
        re.sub(r"\\(?:text[a-z]*|mathrm|mbox|rm|it|bf|q?quad)\b|\\[,;:! ]|\\?[{}]", " ", words).split()
    )


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """<x, y> is an inner product if nothing to compare stands before it, or nothing after it."""
    shown = [index for index, token in enumerate(tokens) if not _is_blank(token.text)]
    texts = ["=", *(_bare(tokens[index].text) for index in shown), "="]
    opened, has_comma = None, False
    for place, text in enumerate(texts[1:-1]):
        if text == ">" and opened is not None:
            first, last = tokens[shown[opened]], tokens[shown[place]]
            is_pair = texts[opened] in _NO_OPERAND or texts[place + 2] in _NO_OPERAND - {"-"}
            if first.text != "<" or (has_comma and is_pair):
                tokens[shown[opened]], tokens[shown[place]] = (
                    first.respelled(r"\langle"),
                    last.respelled(r"\rangle"),
                )
        if text in MEANINGS or text == "\\\\":
            opened, has_comma = place if text == "<" else None, False
        has_comma |= text == ","
    return tokens


def _as_one_term(tokens: list[Token]) -> list[Token]:
    """Without the breaks of a bracket that spans rows."""
    made, groups = [], 0
    for token in tokens:
        text = token.text
        groups += bool(closer_of(text)) - (text == "}" or text.startswith(r"\end{"))
        if len(tokens) > 1 and not groups and text in ("&", "\\\\", r"\quad", r"\qquad"):
            text = " "
        made.append(token.respelled(text))
    return made


def _settle_text(row: list[Piece]) -> None:
    """Decide whether each \\text{…} holds words of a sentence, or a name such as MSE."""
    signs = [index for index, piece in enumerate(row) if piece.kind is Kind.SIGN]
    for index, piece in enumerate(row):
        if piece.kind is Kind.TEXT:
            before, after = row[index - 1] if index else None, next(iter(row[index + 1 : index + 2]), None)
            is_between_signs = bool(signs) and signs[0] < index < signs[-1]
            piece.kind = Kind.WORDS if _is_words(piece, before, after, is_between_signs) else Kind.TERM


def _is_words(text: Piece, before: Piece | None, after: Piece | None, is_between_signs: bool) -> bool:
    words, is_lead = text.words, first_word(text.words) in _LEADS
    is_operand = before is not None and before.kind in _BINDING
    if len(text.tokens) == 1 and words.isascii():  # without \text, it may be a product
        return bool(text.space and (len(words) > 2 or text.gap)) and not is_operand
    if is_operand:
        return text.gap >= WIDE_GAP and (is_lead or words.startswith("(")) and after is None
    if after and after.text.startswith(("_", "^")):
        return False
    if is_lead or words.startswith(("(", "[", ")")) or words.endswith(":") or (after and after.text == ":"):
        return True
    is_phrase = " " in words or not words.isascii()
    is_apart = text.gap >= GAP or before is None or before.kind in (Kind.WORDS, Kind.PUNCTUATION, Kind.ARROW)
    if after is None or after.kind in (Kind.NOTE, Kind.PUNCTUATION, Kind.TEXT, Kind.WORDS):
        return is_phrase or (is_apart and before is not None)
    if after.kind is Kind.SIGN:
        return is_phrase and is_apart and is_between_signs and after.gap >= GAP
    if after.kind is Kind.OPERATOR or (after.is_bracket and after.gap < GAP and words.count(" ") < 2):
        return False
    is_spaced = text.text.endswith(" }") and "{ " in text.text
    return (is_apart and (is_phrase or after.gap >= GAP)) or (is_spaced and is_between_signs)
