"""Cutting a formula into chains of sides and signs, so that one unreadable side spoils only its own links."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.respelling import outermost
from symrisk.reading.vocabulary import CONNECTIVES, RELATIONS, SIGNS
from symrisk.tex import argument

LAW, IID, ROUNDED, SET = "~", "~iid", "≈", "set="
_MEANINGS = {
    **{sign: sign for sign in RELATIONS if not sign.isalpha()},
    **{spelling: sign for spelling, sign in SIGNS.items() if sign in RELATIONS},
    **dict.fromkeys((r"\approx", "≈", r"\simeq", r"\cong"), ROUNDED),
    **dict.fromkeys((r"\sim", "∼"), LAW),
    **dict.fromkeys((r"\in", "∈"), r"\in"),
    **dict.fromkeys((r"\doteq", r"\defeq"), ":="),
    **dict.fromkeys((r"\leftarrow", r"\gets", r"\propto", r"\ll", r"\gg", r"\subset", r"\subseteq"), "other"),
    **dict.fromkeys((r"\to", r"\rightarrow", r"\longrightarrow", r"\mapsto", "→", r"\lesssim"), "other"),
}
_IMPLIES = re.compile(r"\\(?:(?:Long)?(?:[Ll]eft)?[Rr]ightarrow|implies|iff|therefore)|[⇒⇔⟹]")
_TOKEN = re.compile(
    r"\\(?P<edge>begin|end)\{\w+\*?\}|(?P<text>\\(?:text\w*|mbox|mathrm)\s*\{(?P<words>(?:[^{}]|\{[^{}]*\})*)\})"
    r"|\\not\s*=|\\[A-Za-z]+|\\.|:\s*=|=:|[<>!=]=|\.\.\.|\S",
    re.DOTALL,
)
_SPACE = r"(?:\s|&|\{\}|\\[,;:! ]|\\q?quad\b)"
_BLANK = re.compile(rf"{_SPACE}*")
_TRAILING = re.compile(rf"(?:{_SPACE}|\\\\|(?<!\\right)(?<!\.\.)[.,;]|\\\Z)*\Z")
_LAYOUT = re.compile(r"\\begin\{\w+\*?\}.*\\end\{\w+\*?\}|(&|\\\\|\\q?quad\b|(?<=\s)\{\})", re.DOTALL)
_REMARK = re.compile(
    r"\\(?:text(?!style)|mbox)|(?:\\[Bb]igg?|\\left)?(?:\||[(\[](?:\\text|\.\.\.|\\because|\d+(?:\.\d+)?\)))|\\because"
)
_BAR_REMARK = re.compile(r"(?:\\[Bb]igg?)?\|(?:\s|\\[,; ])*\\text")
_OPERATOR = re.compile(r"[-+*/]|\\(?:cdot|times)\b|\\left\.")
_OPEN_ENDED = re.compile(r"(?:[-+/]|\\cdot|\\times)\Z")
_IN_EVENT = {"=": "eq", "<": "lt", ">": "gt", "<=": "le", ">=": "ge", "!=": "ne", r"\in": "in"}
_LEADS = CONNECTIVES | {"then", "hence", "so", "thus", "or", "since", "because", "ie", "therefore", "implies"}


class RelationSign(NamedTuple):
    meaning: str
    place: Excerpt
    remark: str = ""  # the words that the author put with this link, such as its reason


class Joint(Enum):
    """How a chain follows the one before it in its formula."""

    START = auto()
    ROW = auto()
    COMMA = auto()
    WORDS = auto()
    IMPLIES = auto()
    IFF = auto()


@dataclass
class FormulaChain:
    """`sides` has one more item than `signs`. An empty first or last side joins another display."""

    sides: list[Excerpt] = field(default_factory=list)
    signs: list[RelationSign] = field(default_factory=list)
    lead: str = ""  # the words that stand before it within the formula; "," for a mere separator
    joint: Joint = Joint.START
    remark: str = ""  # the words after its last side

    def quoted(self, link: int) -> str:
        """A link in the author's own words."""
        parts = (self.sides[link], self.signs[link].place, self.sides[link + 1])
        return " ".join(part.written for part in parts if part)


def continued(before: FormulaChain, chain: FormulaChain) -> FormulaChain | None:
    """The chain with its start taken from the display before, if either leaves a sign dangling."""
    last = next(side for side in reversed(before.sides) if side)
    if not chain.sides[0]:
        return replace(chain, sides=[last, *chain.sides[1:]])
    if not before.sides[-1]:
        return replace(chain, sides=[last, *chain.sides], signs=[before.signs[-1], *chain.signs])
    return None


def chains(formula: Excerpt) -> list[FormulaChain]:
    return _Cutter(formula).cut()


class _Cutter:
    def __init__(self, formula: Excerpt) -> None:
        self.formula, self.text = formula, formula.text
        self.found = [FormulaChain()]
        self.parts: list[Excerpt] = []  # of the side being read, up to `start`
        self.start = self.position = 0
        self.open: list[str] = []
        self.row_has_sign = False

    def cut(self) -> list[FormulaChain]:
        while token := _TOKEN.search(self.text, self.position):
            self.position = token.end()
            if token["edge"] == "begin" or token[0] in ("{", "(", "[", r"\{", r"\lbrace", r"\langle"):
                self.open.append(token[0])
            elif token[0] == ")" and not self.open and not self.text[: token.start()].endswith("right"):
                self.parts.append(self.formula[self.start : token.start()])  # it closes nothing
                self.start = token.end()
            elif token["edge"] or token[0] in ("}", ")", "]", r"\}", r"\rbrace", r"\rangle"):
                del self.open[-1:]
            elif self.open:
                self._within_brackets(token)
            else:
                self._at_top(token)
        self._end_side(len(self.text))
        return [chain for chain in self.found if any(chain.sides)]

    def _within_brackets(self, token: re.Match[str]) -> None:
        is_grouped = any(opener == "{" or "begin" in opener for opener in self.open)
        if token[0] == "\\\\" and not is_grouped and self._sign_at(self._next()):
            self.open.clear()  # a bracket was left open on the row above
        elif self.open[-1] in "([" and (word := _IN_EVENT.get(_MEANINGS.get(token[0], ""))):
            # An event such as X = x becomes a list, so that P(X = x) is a call like any other.
            place = self.formula[token.start() : token.end()]
            self.parts += [self.formula[self.start : token.start()], place.replaced(rf",\mathrm{{{word}}},")]
            self.start = token.end()

    def _at_top(self, token: re.Match[str]) -> None:
        word, chain = token[0], self.found[-1]
        if sign := self._sign_at(token.start()):
            self._end_side(token.start(), sign[1])
            chain.signs.append(RelationSign(sign[0], self.formula[token.start() : sign[1]]))
            self.row_has_sign = True
        elif _IMPLIES.fullmatch(word):
            self._end_chain(token, "implies")
        elif word == "\\\\":
            self._new_row(token)
        elif word == r"\forall" or (token["text"] and _is_prose(token)):
            self._words(token)
        elif word in (",", ";") and chain.signs:
            self._end_chain(token, ",")
        elif word in ("&", r"\quad", r"\qquad") and chain.signs and self._has_side(token.start()):
            self._gap(token)
        elif _BAR_REMARK.match(self.text, token.start()):
            self._skip_row(token.start())

    def _sign_at(self, position: int) -> tuple[str, int] | None:
        """The meaning of the relation sign that stands here, and where it ends."""
        token = _TOKEN.match(self.text, position)
        if token is None:
            return None
        word, end = re.sub(r"\s", "", token[0]), token.end()
        if word in (r"\overset", r"\stackrel", r"\underset"):
            first, last, after = argument(self.text, end)
            remark = re.sub(r"\\(?:text\w*|math\w+|rm)|[\W_]", "", self.text[first:last]).lower()
            first, last, end = argument(self.text, after)
            meaning = _MEANINGS.get(self.text[first:last].strip())
            return (_remarked(meaning, remark, self.text[token.end() : after]), end) if meaning else None
        meaning = {r"\not=": "!=", "==": "="}.get(word) or _MEANINGS.get(word)
        return (meaning, end) if meaning else None

    def _next(self) -> int:
        blank = _BLANK.match(self.text, self.position)
        return blank.end() if blank else self.position

    def _row_end(self) -> int:
        end = self.text.find("\\\\", self.position)
        return len(self.text) if end < 0 else end

    def _rest_has_sign(self) -> bool:
        rest = outermost(self.text[self.position : self._row_end()])
        return any(token[0] in _MEANINGS or token[0] == r"\overset" for token in _TOKEN.finditer(rest))

    def _has_side(self, end: int) -> bool:
        side = _trimmed(self.formula[self.start : end]).text
        return bool(side or self.parts) and not _OPEN_ENDED.search(side)

    def _new_row(self, token: re.Match[str]) -> None:
        if self.text.startswith("\\\\", self._next()):
            return  # an empty row
        self.row_has_sign, following = False, self._next()
        if self._sign_at(following) or not self._has_side(token.start()) or not self.found[-1].signs:
            return
        if self._rest_has_sign() and not self.text.startswith("+", following):
            self._end_chain(token, "")
        elif _REMARK.match(self.text, following) and self.text.startswith(r"\text", following):
            self._skip_row(token.start())
        elif not _OPERATOR.match(self.text, following):
            self._end_chain(token, "")

    def _gap(self, token: re.Match[str]) -> None:
        following = self._next()
        upcoming = _TOKEN.match(self.text, following)
        if not upcoming or upcoming[0] == "\\\\" or self._sign_at(following) or not self.row_has_sign:
            return
        if upcoming["text"] and _first_word(upcoming) in _LEADS - {"since", "because"}:
            return
        if _REMARK.match(self.text, following):
            self._skip_row(token.start())
        elif not _OPERATOR.match(self.text, following):
            self._end_chain(token, ",")

    def _words(self, token: re.Match[str]) -> None:
        first = _first_word(token) if token["text"] else "for"
        goes_on = self._sign_at(self._row_end() + 2 + _blank_after(self.text, self._row_end() + 2))
        if self.found[-1].signs and self._has_side(token.start()) and (goes_on or first not in _LEADS):
            self._skip_row(token.start())
        elif first in _LEADS or not self._sign_at(self._next()) and not self.found[-1].signs:
            self._end_chain(token, token["words"] or "for")

    def _skip_row(self, start: int) -> None:
        self.parts.append(self.formula[self.start : start])
        self.start = self.position = self._row_end()

    def _end_side(self, end: int, resume: int = 0) -> None:
        side = self.formula.joined([*self.parts, self.formula[self.start : end]])
        self.found[-1].sides.append(_trimmed(side).sub(_LAYOUT, lambda match: " " if match[1] else match[0]))
        self.parts, self.start, self.position = [], resume, max(resume, self.position)

    def _end_chain(self, token: re.Match[str], lead: str) -> None:
        self._end_side(token.start(), token.end())
        before = self.found[-1]
        lead = lead if any(before.sides) or lead.strip(",") else before.lead
        joint = {"": Joint.ROW, ",": Joint.COMMA, "implies": Joint.IMPLIES}.get(lead, Joint.WORDS)
        self.found.append(FormulaChain(lead=lead, joint=joint))


def _blank_after(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return len(blank[0]) if blank else 0


def _trimmed(side: Excerpt) -> Excerpt:
    start = re.match(rf"(?:{_SPACE}|\\\\)*", side.text)
    tail = max(0, len(side) - 200)
    end = _TRAILING.search(side.text, tail)
    return side[start.end() if start else 0 : end.start() if end else None]


def _first_word(token: re.Match[str]) -> str:
    return next(iter(re.findall("[a-z]+", token["words"].lower().replace(".", ""))), "")


def _is_prose(token: re.Match[str]) -> bool:
    """Whether \\text{…} holds words of a sentence, as opposed to a name such as MSE."""
    if token.string[: token.start()].rstrip().endswith(("_", "^")):
        return False
    return _first_word(token) in _LEADS or len(token["words"].split()) > 2 or ":" in token["words"]


def _remarked(meaning: str, remark: str, written: str) -> str:
    if meaning == LAW:
        return {"iid": IID, "ind": IID, "indep": IID}.get(remark, "other")
    if meaning == "=" and (
        "!" in written.replace(r"\!", "") or "?" in written or remark in ("set", "d", "p")
    ):
        return "other"
    return ":=" if meaning == "=" and remark in ("def", "delta", "triangle") else meaning
