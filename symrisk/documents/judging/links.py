"""A link of a chain, and the ruling on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Condition
from symrisk.documents.findings import SHOWN, VERIFIED, Finding
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.reasons import Reason
from symrisk.documents.sources.discovery import LATEX
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import IID, LAW, ROUNDED, SET, RelationSign
from symrisk.documents.statements.outline import Mark, Statement
from symrisk.printing.unicode_names import unicode_name
from symrisk.reading.resolver.tree import Expr

_RELATIONS = {":=": "=", "=:": "=", ROUNDED: "=", SET: "=", IID: LAW}
_SPELLED = {"<=": r"\le", ">=": r"\ge", "!=": r"\neq", LAW: r"\sim"}


@dataclass(frozen=True)
class Ruling:
    status: str
    reason: Reason = Reason()
    conditions: tuple[Condition, ...] = ()
    counterexample: tuple[str, ...] = ()
    repair: str = ""
    place: Excerpt | None = None  # what a repair would change
    givens: tuple[str, ...] = ()  # comments that would settle it, beside those of the conditions
    uses_values: bool = False  # of a worked example
    repaired: Expr | None = None  # the statement as it was probably meant

    @property
    def is_verified(self) -> bool:
        return self.status in VERIFIED

    @property
    def is_alarm(self) -> bool:
        return self.status in SHOWN

    def finding(self, place: Excerpt, statement: str, written: str, section_line: int) -> Finding:
        place = self.place or place
        source, (start, end) = place.source, place.span
        line, column = source.locate(start)
        text = source.line(line)
        form = "% symrisk: {}" if PurePath(source.path).suffix.lower() in LATEX else "<!-- symrisk: {} -->"
        granted = [condition.given for condition in self.conditions] if self.is_verified else []
        return Finding(
            source.path,
            source.cell,
            line,
            column,
            min(column + max(1, end - start), len(text) + 1),
            text,
            " ".join(statement.split()),
            self.status,
            str(self.reason),
            tuple(" ".join(map(unicode_name, condition.words.split())) for condition in self.conditions),
            self.counterexample,
            " ".join(self.repair.split()),
            tuple(map(form.format, [*(granted if all(granted) else ()), *self.givens])),
            self.reason.code,
            written,
            section_line,
        )


@dataclass(frozen=True)
class Link:
    left: Excerpt
    sign: RelationSign
    right: Excerpt
    statement: Statement
    topics: frozenset[Topic]  # of its sentence
    is_first: bool  # in its chain, which may have begun in an earlier display
    is_goal: bool = False  # of a theorem or an exercise

    @property
    def role(self) -> Role:
        """The words before a chain speak of its first link. The others are steps."""
        if self.sign.meaning in (":=", "=:"):
            return Role.ASSUMED
        if self.sign.meaning == SET:
            return Role.CONDITION
        role = self.statement.role
        is_shared = role is Role.DENIED or role is Role.CONDITION and not self.statement.is_display
        return role if self.is_first or is_shared else Role.CONCLUDED

    @property
    def is_alone(self) -> bool:
        return self.is_first and len(self.statement.chain.signs) == 1

    @property
    def relation(self) -> str:
        return _RELATIONS.get(self.sign.meaning, self.sign.meaning)

    @cached_property
    def whole(self) -> Excerpt:
        relation = r"\approx" if self.sign.meaning == ROUNDED else self.relation
        sign = _SPELLED.get(relation, f"\\{relation}" if relation.isalpha() else relation)
        return self.left.joined([self.left, self.sign.place.replaced(f" {sign} "), self.right])

    @property
    def text(self) -> str:
        return self.whole.text

    @property
    def written(self) -> str:
        return " ".join(part.written for part in (self.left, self.sign.place, self.right))

    @property
    def mark(self) -> Mark | None:
        marks = self.statement.marks
        return marks.get(self.sign.place.line, marks.get(None)) if marks else None

    def span_of(self, part: Expr, side: int) -> tuple[int, int] | None:
        """Where a part of one side stands in the link's text."""
        start, end = trees.span(part)
        is_right = side and part.at.source == self.right.text
        offset = len(self.text) - len(self.right) if is_right else 0
        is_here = is_right or part.at.source in (self.text, self.left.text)
        return (start + offset, end + offset) if is_here else None

    def place_of(self, part: Expr) -> Excerpt | None:
        span = self.span_of(part, side=1)
        return self.whole[slice(*span)] or None if span else None

    def quoted(self, part: Expr) -> str:
        place = self.place_of(part)
        return place.written if place else part.at.written

    def finding(self, ruling: Ruling, section_line: int) -> Finding:
        return ruling.finding(self.sign.place, self.text, self.written, section_line)
