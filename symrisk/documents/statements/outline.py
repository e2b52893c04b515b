"""A document as a list of events, in the order in which a reader needs them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from symrisk.documents.sources.segments import Part, Segment
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements import sentences
from symrisk.documents.statements.chains import FormulaChain, chains
from symrisk.documents.statements.respelling import tidied
from symrisk.documents.statements.sentences import Cue

_SENTENCE_END = re.compile(r"(\n[ \t]*\n\s*|[.?!](?=\s|$))")
_ENDS_SENTENCE = re.compile(r"\.(?:\s|\\[\\,; ]|\\end\{\w+\*?\})*$")
_SIZE = re.compile(r"\s*\(?[\w+\- ()]+(?:\\times|×)[\w+\- ()]+")
_END_OF_PROOF = re.compile(r"\s*(?:\\hfill\s*)?\\(?:(?:black)?square|Box|qed)\s*")
_MARKS = ("skip", "false")


class Boundary(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    THEOREM = auto()
    PROOF = auto()
    END = auto()
    RESET = auto()


@dataclass
class TextStatement:
    chain: FormulaChain
    cue: Cue
    is_display: bool
    formula: int  # the statements of one formula share this number
    continues: bool = False  # its first side is the last side of an earlier display
    marks: dict[int | None, str] = field(default_factory=dict)  # "skip" or "false", by line or for all
    trouble: str = ""
    sentence: str = ""
    mentions: str = ""  # the formulas of the sentence that state no relation

    @property
    def speaks_of_matrices(self) -> bool:
        return "matri" in self.sentence


@dataclass
class Description:
    """What the prose says of some names."""

    subjects: list[Excerpt]
    meaning: str
    value: Excerpt | None
    is_supposed: bool = False


@dataclass
class Comment:
    given: Excerpt


Event = TextStatement | Description | Comment | Boundary


def outline(pieces: Iterable[Segment]) -> list[Event]:
    reader = _Outliner()
    for piece in pieces:
        reader.take(piece)
    reader.end_sentence()
    return reader.events


class _Outliner:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.sentence = ""
        self.formulas: list[list[TextStatement]] = []  # of this sentence
        self.count = 0
        self.marks: list[Excerpt] = []  # that wait for their formula
        self.last_display: FormulaChain | None = None
        self.recent: list[TextStatement] = []
        self.after_display = False

    def take(self, piece: Segment) -> None:
        if piece.part is Part.PROSE:
            self._prose(piece.excerpt.text)
        elif piece.part in (Part.INLINE, Part.DISPLAY):
            self._formula(piece)
        elif piece.part is Part.COMMENT:
            self._comment(piece.excerpt)
        else:
            self._boundary(Boundary[piece.part.name])

    def _boundary(self, boundary: Boundary) -> None:
        self.end_sentence()
        self.events.append(boundary)
        if boundary is not Boundary.PARAGRAPH:
            self.last_display = None

    def _prose(self, text: str) -> None:
        parts = _SENTENCE_END.split(sentences.plain(text.replace(r"\item", "\n\n")))
        for position, part in enumerate(parts):
            following = "".join(parts[position + 1 : position + 2]).strip()
            if position % 2 == 0:
                self.sentence += part.replace("\n", " ")
                self.after_display &= not part.strip()
            elif part[0] != "\n":
                self.sentence += part
                self.end_sentence()
            elif following and not (self.after_display and re.match(r"(where|with|and|for)\b", following)):
                self._boundary(Boundary.PARAGRAPH)  # blank lines around a display do not end its sentence

    def _comment(self, comment: Excerpt) -> None:
        word = comment.text.strip().lower()
        if word in _MARKS:
            same_line = [s for s in self.recent if any(_is_on(sign.place, comment) for sign in s.chain.signs)]
            for statement in same_line:
                statement.marks[comment.line] = word
            self.marks += [] if same_line else [comment]
        elif word == "reset":
            self._boundary(Boundary.RESET)
        else:
            self.events.append(Comment(comment))

    def _formula(self, piece: Segment) -> None:
        if _END_OF_PROOF.fullmatch(piece.excerpt.text):
            self._boundary(Boundary.END)
        is_display, self.count = piece.part is Part.DISPLAY, self.count + 1
        found = [
            TextStatement(chain, Cue.NONE, is_display, self.count, trouble=piece.trouble)
            for chain in chains(tidied(piece.excerpt))
        ]
        if any(statement.chain.signs for statement in found):
            first, last = piece.excerpt.span
            for mark in self.marks:
                is_inside = mark.source is piece.excerpt.source and first <= mark.span[0] <= last + 1
                for statement in found:
                    statement.marks[mark.line if is_inside else None] = mark.text.strip().lower()
            self.marks, self.recent = [], found
        if is_display and found:
            self._join(found[0])
            self.last_display = next(
                (s.chain for s in reversed(found) if s.chain.signs and not s.chain.is_aside), found[-1].chain
            )
        self.sentence += f" ⟦{len(self.formulas)}⟧ "
        self.formulas.append(found)
        self.after_display = is_display
        if (is_display and _ENDS_SENTENCE.search(piece.excerpt.text[-100:])) or len(self.formulas) > 40:
            self.end_sentence()

    def _join(self, statement: TextStatement) -> None:
        """Continue the chain of the display before, if either leaves a sign dangling."""
        before, chain = self.last_display, statement.chain
        if before is None:
            return
        last = next(side for side in reversed(before.sides) if side)
        if not chain.sides[0]:
            chain.sides[0], statement.continues = last, bool(before.signs)
        elif not before.sides[-1]:
            chain.sides.insert(0, last)
            chain.signs.insert(0, before.signs[-1])
            statement.continues = len(before.signs) > 1

    def end_sentence(self) -> None:
        sentence, formulas = " ".join(self.sentence.split()), self.formulas
        self.sentence, self.formulas = "", []
        mentions = " ".join(s.chain.sides[0].text for found in formulas for s in found if not s.chain.signs)
        ordered: list[Event] = []
        anchor = 0  # where an explanation goes: before the formula that it explains
        for number, statements in enumerate(formulas):
            before, _, after = sentence.partition(f"⟦{number}⟧")
            for position, statement in enumerate(statements):
                lead = sentences.plain(statement.chain.lead)
                words = lead if lead.strip(", ") not in ("", "and") else before
                statement.cue = sentences.cue(words, "" if statement.is_display and "?" in after else after)
                statement.sentence, statement.mentions = sentence, mentions
                if lead == "," and _explains(statement, statements[:position]):
                    statement.cue, words = Cue.EXPLAINED, "where"
                if sentences.is_explanation(words):
                    ordered.insert(anchor, statement)
                    anchor += 1
                else:
                    anchor = len(ordered) if statement.chain.signs and not position else anchor
                    ordered.append(statement)
        self.events += [*_descriptions(sentence, formulas), *ordered]


def _is_on(place: Excerpt, comment: Excerpt) -> bool:
    return place.source is comment.source and place.line == comment.line


def _explains(statement: TextStatement, earlier: list[TextStatement]) -> bool:
    """Whether it is P = … at the end of a formula that has used P."""
    name = statement.chain.sides[0].text
    used = any(name in side.text for other in earlier for side in other.chain.sides[1:])
    return len(statement.chain.signs) == 1 and bool(re.fullmatch(r"\\?[A-Za-z]+(?:\{\w\})?", name)) and used


def _descriptions(sentence: str, formulas: list[list[TextStatement]]) -> Iterator[Description]:
    firsts = {number: found[0].chain for number, found in enumerate(formulas) if found}
    sizes = {n for n, chain in firsts.items() if not chain.signs and _SIZE.fullmatch(chain.sides[0].text)}
    sizes |= set(map(int, re.findall(r"⟦(\d+)⟧ dimensional", sentence)))
    is_supposed = bool(re.search(r"\b(?:if|when|whenever)\b", sentence))
    for subjects, meaning, value in sentences.remarks(sentence, sizes) if firsts else ():
        named = [firsts[number].sides[0] for number in subjects if number in firsts and number not in sizes]
        if named and isinstance(value, str):
            yield Description(named, meaning, named[0].replaced(value), is_supposed)
        elif named and (value is None or value in firsts):
            side = (
                None if value is None else firsts[int(value)].sides[-1 if meaning != "independent of" else 0]
            )
            yield Description(named, meaning, side, is_supposed)
