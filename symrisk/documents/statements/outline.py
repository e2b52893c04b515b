"""A document as a list of sentences, and of the boundaries between its parts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from symrisk.documents.prose.clauses import Role, Topic, sense_of
from symrisk.documents.prose.descriptions import Description, descriptions
from symrisk.documents.prose.words import PARAGRAPH_BREAK, Form, Word, words_of
from symrisk.documents.sources.segments import Block, Part, Segment
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import FormulaChain, Joint, chains, continued
from symrisk.documents.statements.respelling import tidied

_FULL_STOP = re.compile(r"\.(?:\s|\\[\\,; ]|\\end\{\w+\*?\})*$")
_CAPITAL = re.compile(r"[\s*_]*[A-Z]")
_SIZE = re.compile(r"\s*\(?[\w+\- ()]+(?:\\times|×)[\w+\- ()]+")
_SPACE = re.compile(r"\s*\\mathbb\s*\{?R\}?\s*\^")
_JOINT_WORDS = {Joint.COMMA: "and", Joint.ROW: "and", Joint.IMPLIES: "implies", Joint.IFF: "equivalently"}
_MOST_FORMULAS = 60  # in a sentence


class Mark(Enum):
    """What a comment says of a formula."""

    SKIP = "skip"
    FALSE = "false"


@dataclass(eq=False)
class Statement:
    """One chain, or a formula with no relation sign."""

    chain: FormulaChain
    is_display: bool
    formula: int  # the statements of one formula share this number
    trouble: str = ""
    role: Role = Role.STATED
    continues: bool = False  # its first side is the last side of an earlier display
    has_unit: bool = False
    marks: dict[int | None, Mark] = field(default_factory=dict)  # by line, or for all its lines


class Sentence(NamedTuple):
    statements: list[Statement]  # as they are written; descriptions refer to these by position
    descriptions: list[Description]
    topics: frozenset[Topic]

    def in_reading_order(self) -> list[Statement]:
        """A "where" clause, or a reason beside a chain, comes before the formula that it explains."""
        ordered: list[Statement] = []
        anchor, formula = 0, None
        for statement in self.statements:
            if statement.role is Role.EXPLANATION or statement.chain.is_aside:
                ordered.insert(anchor, statement)
                anchor += 1
                continue
            if statement.chain.signs and statement.formula != formula:
                anchor, formula = len(ordered), statement.formula
            ordered.append(statement)
        return ordered


class Comment(NamedTuple):
    given: Excerpt


class Heading(NamedTuple):
    level: int
    title: Excerpt


class Opening(NamedTuple):
    block: Block


class Closing(NamedTuple):
    block: Block


class Boundary(Enum):
    PARAGRAPH = auto()
    RESET = auto()


Event = Sentence | Comment | Heading | Opening | Closing | Boundary


def outline(segments: Iterable[Segment]) -> list[Event]:
    outliner = _Outliner()
    for segment in segments:
        outliner.take(segment)
    outliner.end_sentence()
    return outliner.events


class _Outliner:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.words: list[Word] = []
        self.statements: list[Statement] = []  # of this sentence
        self.formulas = 0
        self.marks: list[Excerpt] = []  # that wait for their formula
        self.recent: list[Statement] = []  # of the last formula that had a sign
        self.last_display: FormulaChain | None = None
        self.follows_display = False

    def take(self, segment: Segment) -> None:
        if segment.part is Part.PROSE:
            self._prose(segment.excerpt.text)
        elif segment.part in (Part.INLINE, Part.DISPLAY):
            self._formula(segment)
        elif segment.part is Part.COMMENT:
            self._comment(segment.excerpt)
        elif segment.part is Part.HEADING:
            self._boundary(Heading(segment.level, segment.excerpt))
            self.last_display = None
        elif segment.block:
            self._boundary(Opening(segment.block) if segment.part is Part.OPEN else Closing(segment.block))

    def _boundary(self, event: Event) -> None:
        self.end_sentence()
        self.events.append(event)

    def _prose(self, text: str) -> None:
        """Blank lines around a display do not end its sentence, but a capital letter after it does."""
        words = words_of(text)
        if self.follows_display and _CAPITAL.match(text):
            self.end_sentence()
        for position, word in enumerate(words):
            if word.text != PARAGRAPH_BREAK:
                self.words.append(word)
                self.follows_display = False
            elif not (self.words and (self.follows_display or position == len(words) - 1)):
                self._boundary(Boundary.PARAGRAPH)
            if word.text in (".", "?"):
                self.end_sentence()

    def _comment(self, comment: Excerpt) -> None:
        word = comment.text.strip().lower()
        if word == "reset":
            self._boundary(Boundary.RESET)
        elif word not in ("skip", "false"):
            self.events.append(Comment(comment))
        elif same_line := [statement for statement in self.recent if _is_on_line(statement, comment)]:
            for statement in same_line:
                statement.marks[comment.line] = Mark(word)
        else:
            self.marks.append(comment)

    def _formula(self, segment: Segment) -> None:
        is_display = segment.part is Part.DISPLAY
        self.formulas += 1
        cut = chains(tidied(segment.excerpt))
        found = [Statement(chain, is_display, self.formulas, segment.trouble) for chain in cut]
        if any(chain.signs for chain in cut):
            self._mark(found, segment.excerpt)
        if is_display and found:
            self._continue(found[0])
            main = [chain for chain in (statement.chain for statement in found) if not chain.is_aside]
            self.last_display = next((chain for chain in reversed(main) if chain.signs), found[-1].chain)
        for statement in found:
            chain = statement.chain
            self.words += words_of(_JOINT_WORDS.get(chain.joint, chain.lead))
            self.words.append(Word("", _form(chain), len(self.statements), is_display))
            self.words += words_of(chain.remark)
            self.statements.append(statement)
        self.follows_display = is_display
        is_ended = is_display and _FULL_STOP.search(segment.excerpt.text[-100:])
        if is_ended or len(self.statements) > _MOST_FORMULAS:
            self.end_sentence()

    def _mark(self, found: list[Statement], formula: Excerpt) -> None:
        first, last = formula.span
        for mark in self.marks:
            is_inside = mark.source is formula.source and first <= mark.span[0] <= last + 1
            for statement in found:
                statement.marks[mark.line if is_inside else None] = Mark(mark.text.strip().lower())
        self.marks, self.recent = [], found

    def _continue(self, statement: Statement) -> None:
        before = self.last_display
        is_named = statement.chain.lead and not statement.chain.sides[0]  # words stand for its first side
        if before and not is_named and (whole := continued(before, statement.chain)):
            statement.chain = whole
            statement.continues = sum(map(bool, before.sides)) > 1

    def end_sentence(self) -> None:
        words, statements = self.words, self.statements
        self.words, self.statements = [], []
        if not words:
            return
        sense = sense_of(words)
        for position, statement in enumerate(statements):
            statement.role, statement.has_unit = sense.roles[position], position in sense.with_unit
            if statement.chain.is_aside and statement.role not in (Role.CONDITION, Role.EXPLANATION):
                is_equation = all(sign.meaning == "=" for sign in statement.chain.signs)
                statement.role = Role.CITED if is_equation else Role.CONDITION
            elif statement.chain.joint is Joint.ROW and statement.role is not Role.DENIED:
                first = next(other for other in statements if other.formula == statement.formula)
                statement.role = first.role if statements[position - 1].chain.lead else statement.role
        self.events.append(Sentence(statements, list(descriptions(words)), sense.topics))


def _form(chain: FormulaChain) -> Form:
    if chain.signs:
        return Form.STATEMENT
    text = chain.sides[0].text
    return Form.SPACE if _SPACE.match(text) else Form.SIZE if _SIZE.fullmatch(text) else Form.TERM


def _is_on_line(statement: Statement, comment: Excerpt) -> bool:
    places = (sign.place for sign in statement.chain.signs)
    return any(place.source is comment.source and place.line == comment.line for place in places)
