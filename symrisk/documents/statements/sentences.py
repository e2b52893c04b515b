"""What a sentence says about its formulas. In a sentence, formula k is written ⟦k⟧."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from symrisk.reading.vocabulary import PROPERTIES, TAKES_OBJECT


class Cue(Enum):
    NONE = auto()
    ASSUMED = auto()  # "let", "suppose", "define"
    SUPPOSED = auto()  # "if", "when": it holds for the moment
    EXPLAINED = auto()  # "where": it belongs before the formula that it follows
    LOOSELY_ASSUMED = auto()  # somewhere in a sentence that assumes
    CONCLUDED = auto()
    DENIED = auto()  # the sentence calls something wrong, or asks a question


class Remark(NamedTuple):
    """Formulas `subjects` have a property. `value` is the formula that "mean" or "independent of" takes."""

    subjects: tuple[int, ...]
    meaning: str
    value: int | str | None = None


_FORMULA = r"⟦\d+⟧"
_LIST = rf"{_FORMULA}(?:\s*(?:,\s*and|,|and)\s*{_FORMULA})*"
_EARLIER_ITEMS = rf"(?:{_FORMULA}[\s,]*(?:and\s+)?)*"
_ASSUMES = (
    r"let|suppos\w+|assum\w+|defin(?:e|es|ed|ing)|denot\w+|consider\w*|take|taking|set(?:ting)?|given(?! by)"
    r"|choos\w+|substitut\w+|pick|put|model|subject to|constraints?"
    r"|hypothes[ie]s|condition|solve|solutions? (?:of|to)|orthogonal to|requir\w+|of the form"
)
_CONCLUDES = (
    r"then|thus|hence|so|therefore|gives?|giving|yields?|we (?:have|get|obtain|find|see)|follows"
    r"|implies|becomes?|satisfies|shows?|prove|simplif\w+|rewrit\w+|expand\w*|consequently|reduces"
)
_DIRECT = [
    (Cue.EXPLAINED, re.compile(rf"\b(?:where|with)[\s:,]*{_EARLIER_ITEMS}$")),
    (
        Cue.SUPPOSED,
        re.compile(
            rf"\b(?:if|when|whenever|for|unless|until|case|iff|whether)\s*(?:{_FORMULA}\s*(?:and|or)\s+)*$"
        ),
    ),
    (
        Cue.ASSUMED,
        re.compile(
            rf"\b(?:{_ASSUMES}|at)(?:\s+(?:that|as|by|to be|now|further|also))*[\s:,]*{_EARLIER_ITEMS}$"
        ),
    ),
]
_LOOSE = re.compile(rf"\b(?:(?P<assumes>{_ASSUMES}|if|when|(?P<where>where))|{_CONCLUDES})\b")
_NOT = r"(?:\b(?:not|never|cannot)|n't)\b"
_WRONG = r"\b(?:wrong|incorrect|false|mistake|tempt|fallac|contradict|absurd|impossible|erroneous)"
_NEGATION = re.compile(_NOT)
_DENIED_BEFORE = re.compile(rf"{_WRONG}|{_NOT}(?:\s+\w+){{0,5}}[\s:]*$")
_DENIED_AFTER = re.compile(
    rf"[^⟦]{{0,50}}{_WRONG}|[\s,]*(?:(?:which |but this )?\w+ ?{_NOT}|fails)|[^⟦]{{0,30}}\?"
)
_ADJECTIVES = {
    **{" ".join(phrase): meaning for phrase, meaning in PROPERTIES.items() if meaning not in TAKES_OBJECT},
    **dict.fromkeys(("constants", "known", "not random"), "fixed"),
    **dict.fromkeys(("matrix", "matrices"), "matrix"),
    **dict.fromkeys(("vector", "vectors"), "vector"),
    **dict.fromkeys(("scalar", "scalars", "real number", "real numbers"), "scalar"),
    **dict.fromkeys(("zero mean", "mean zero", "mean 0", "centered random", "centred random"), "centred"),
    **dict.fromkeys(("covariance matrix", "hessian", "hessian matrix"), "symmetric"),
    **dict.fromkeys(("independent and identically distributed", "i i d"), "iid"),
    **dict.fromkeys(("orthonormal", "unitary"), "orthogonal"),
    **dict.fromkeys(("linearly independent", "independent variable", "independent variables"), ""),
}
_ADJECTIVE = re.compile(rf"\b(?:{'|'.join(sorted(_ADJECTIVES, key=len, reverse=True))})\b")
_STOPS = (
    r"of|to|in|on|for|from|by|that|which|whose|where|when|if|then|so|given|than|as|at|into|onto|under|over|between"
    r"|times|plus|is|are|be|we|the"
)
_WORD = rf"(?!(?:{_STOPS})\b)[a-z0-9]+"
_BEFORE = re.compile(rf"(?:(?:(?!and\b|with\b|or\b){_WORD}|{_FORMULA})\s+){{1,5}}$")
_AFTER = re.compile(
    rf"\s*(?:(?:is|are|be|denotes?|has|have|being|represents?)\s+(?:the\s+|of\s+)?|(?=an?\s|with\s|{_FORMULA}(?:\s\w+)?\s(?:matrix|vector)))"
    rf"((?:(?:{_WORD}|{_FORMULA}(?!\s*(?:is|are|be|has)\b))[\s,]*){{1,12}})"
)
_MOMENT = re.compile(
    r"\b(?:(?P<mean>mean|expectation|expected value)|(?P<variance>(?:co)?variance)|sd|standard deviation)"
    r"(?: vector| matrix)?\s+(?:⟦(?P<value>\d+)⟧|(?P<zero>zero))"
)
_INDEPENDENT_OF = re.compile(
    rf"\s*,?\s*(?:(?:is|are|be)\s+)?independent (?:of|from)\s+(?:[a-z]+\s+){{0,3}}({_LIST})"
)


def plain(text: str) -> str:
    """Lower-case words and punctuation, without markup."""
    text = re.sub(
        r"\\(?:begin|end|label|ref|eqref|cite\w*)\{[^{}]*\}|\\[A-Za-z]+|</?\w[^<>]{0,200}>", " ", text
    )
    text = re.sub(
        r"\b(i)\.(i)\.(d)\.?|\b(i)\.(e)\.|\b(e)\.(g)\.", lambda m: m[0].replace(".", ""), text.lower()
    )
    return re.sub(r"[^\w⟦⟧.,;:?!'\n]+|_", " ", text)


def cue(before: str, after: str) -> Cue:
    """The cue of a formula, from the parts of its sentence that stand before and after it."""
    before = before[-400:]
    for found, pattern in _DIRECT:
        if pattern.search(before):
            return found
    if _DENIED_BEFORE.search(before[-150:]) or _DENIED_AFTER.match(after):
        return Cue.DENIED
    words = list(_LOOSE.finditer(before))
    if not words:
        return Cue.NONE
    return Cue.LOOSELY_ASSUMED if words[-1]["assumes"] else Cue.CONCLUDED


def is_explanation(before: str) -> bool:
    """Whether a formula stands in a clause that starts with "where"."""
    words = list(_LOOSE.finditer(before[-400:]))
    return bool(words and words[-1]["where"]) or cue(before, "") is Cue.EXPLAINED


def remarks(sentence: str, sizes: set[int]) -> Iterator[Remark]:
    """What the words say of the formulas. `sizes` are the formulas such as n × p."""
    for group in re.finditer(_LIST, sentence):
        subjects = _numbers(group[0])
        before = _BEFORE.search(sentence[max(0, group.start() - 120) : group.start()])
        after = _AFTER.match(sentence, group.end())
        if before and not _NEGATION.search(before[0]):
            yield from _described(subjects, re.split(_FORMULA + r"\s*an?\b", before[0])[-1], sizes)
        if after and not _NEGATION.search(after[1].replace("not random", "")):
            own = re.split(
                r"\bwith\b(?! (?:full|orthonormal|linearly|zero|mean))|\band (?:let|an?)\b", after[1]
            )[0]
            is_relative = re.match(r"of\b|to\b", sentence[after.end() :]) and own == after[1]
            yield from _described(subjects, re.sub(r"\w+\s*$", "", own) if is_relative else own, sizes)
        if other := _INDEPENDENT_OF.match(sentence, group.end()):
            yield from (Remark(subjects[-1:], "independent of", number) for number in _numbers(other[1]))
        if after or sentence.startswith((" with", " drawn", " from"), group.end()):
            yield from _moments(subjects, sentence[group.end() : group.end() + 150], sizes)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"⟦(\d+)⟧", text)))


def _described(subjects: tuple[int, ...], words: str, sizes: set[int]) -> Iterator[Remark]:
    for number in _numbers(words):
        if number in sizes:
            yield Remark(subjects, "shape", number)
    words = " ".join(words.split())
    for adjective in _ADJECTIVE.findall(words):
        if _ADJECTIVES[adjective]:
            yield Remark(subjects, _ADJECTIVES[adjective])
        if adjective.endswith(" matrix"):
            yield Remark(subjects, "matrix")


def _moments(subjects: tuple[int, ...], rest: str, sizes: set[int]) -> Iterator[Remark]:
    done = 0
    for moment in _MOMENT.finditer(rest):
        if not set(_numbers(rest[done : moment.start()])) <= sizes or not re.search("with|ha[sv]", rest):
            return
        meaning = "mean" if moment["mean"] else "variance" if moment["variance"] else "deviation"
        yield Remark(subjects, meaning, "0" if moment["zero"] else int(moment["value"]))
        done = moment.end()
