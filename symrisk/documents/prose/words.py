"""A sentence as a list of words, in which each formula is one word."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from symrisk import tex

Meaning = TypeVar("Meaning")

_MARKUP = re.compile(
    rf"\\(?:begin|end|label|cite\w*|[vh]space\*?|includegraphics)(?:\[[^\]]*\])?\{{[^{{}}]*\}}|{tex.COMMAND}"
    r"|</?\w[^<>]{0,200}>|(?<=\])\([^()\s]*\)|\{[#.][^{}]*\}"
)
_REFERENCE = re.compile(r"\\(?:eq|[cC]|auto)?ref\{[^{}]*\}|:(?:eq|num)ref:|\\?@(?:ref\([^()]*\)|eq-[\w-]+)")
_ABBREVIATION = re.compile(r"\b(?:i\.i\.d|w\.r\.t|i\.e|e\.g|s\.t|r\.v|a\.s|p\.s\.d|cf|resp|vs|eqn?|fig)\b\.?")
_WORD = re.compile(r"\n[ \t]*\n|[^\W_]+(?:\.\d+)?(?:'[a-z]+)?|[.?!](?![\w])|[,;:()。，；：？]")
_PUNCTUATION = str.maketrans("。，；：？!’", ".,;:?.'")
PARAGRAPH_BREAK = "¶"


class Form(Enum):
    WORD = auto()  # or punctuation
    TERM = auto()  # a formula that states nothing
    SIZE = auto()  # n × p
    SPACE = auto()  # ℝⁿ
    STATEMENT = auto()


class Word(NamedTuple):
    text: str
    form: Form = Form.WORD
    formula: int = -1  # its number within the sentence
    is_display: bool = False

    @property
    def is_formula(self) -> bool:
        return self.form is not Form.WORD


NOTHING = Word("")


def words_of(prose: str) -> list[Word]:
    """Lower-case words and punctuation, without markup. A reference to an equation is the word "eqref"."""
    plain = _MARKUP.sub(" ", _REFERENCE.sub(" eqref ", prose)).lower().translate(_PUNCTUATION)
    plain = _ABBREVIATION.sub(lambda short: short[0].replace(".", ""), plain).replace("n't", " not")
    return [Word(PARAGRAPH_BREAK if text[0] == "\n" else text) for text in _WORD.findall(plain)]


def phrases(table: Mapping[Meaning, str]) -> dict[tuple[str, ...], Meaning]:
    """Turn meanings, each with its phrases between commas, into a lexicon."""
    return {
        tuple(phrase.split()): meaning for meaning, listed in table.items() for phrase in listed.split(",")
    }


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Cursor:
    """A place in a sentence."""

    def __init__(self, words: Sequence[Word], position: int = 0) -> None:
        self.words, self.position = words, position

    def peek(self, ahead: int = 0) -> Word:
        position = self.position + ahead
        return self.words[position] if 0 <= position < len(self.words) else NOTHING

    def advance(self) -> Word:
        self.position += 1
        return self.peek(-1)

    def take(self, texts: Collection[str]) -> bool:
        found = self.peek().text in texts
        self.position += found
        return found

    def skip(self, texts: Collection[str]) -> None:
        while self.take(texts):
            pass

    def take_phrase(self, lexicon: Mapping[tuple[str, ...], Meaning]) -> Meaning | None:
        """The meaning of the longest phrase that starts here."""
        upcoming = tuple(word.text for word in self.words[self.position : self.position + 5])
        for length in range(len(upcoming), 0, -1):
            if upcoming[:length] in lexicon:
                self.position += length
                return lexicon[upcoming[:length]]
        return None
