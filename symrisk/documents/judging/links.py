"""A link of a chain, and the ruling on it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePath

from symrisk.documents.context import trees
from symrisk.documents.context.resolver import Settler
from symrisk.documents.context.setting import expression, law_of
from symrisk.documents.findings import VERIFIED, Finding
from symrisk.documents.sources.discovery import LATEX
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import IID, LAW, ROUNDED, RelationSign
from symrisk.documents.statements.outline import TextStatement
from symrisk.documents.statements.sentences import Cue
from symrisk.reading import Node

_SPELLED = {
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\neq",
    LAW: r"\sim",
    IID: r"\sim",
    ROUNDED: r"\approx",
    ":=": "=",
}


@dataclass(frozen=True)
class Ruling:
    status: str
    reason: str = ""
    conditions: tuple[str, ...] = ()
    counterexample: tuple[str, ...] = ()
    repair: str = ""
    edited: tuple[int, int] | None = None  # the part of the link's text that the repair changes
    givens: tuple[str, ...] = ()  # that would settle it
    always_fails: bool = False  # it is open, although it was refuted in every way tried

    @property
    def is_verified(self) -> bool:
        return self.status in VERIFIED


@dataclass(frozen=True)
class Link:
    left: Excerpt
    sign: RelationSign
    right: Excerpt
    statement: TextStatement
    is_first: bool  # in its chain, which may have begun in an earlier display
    is_goal: bool = False  # of a theorem
    is_left_sound: bool = False  # the link before it is verified, so a slip can only be on the right

    @property
    def cue(self) -> Cue:
        """The words before a chain speak of its first link."""
        cue = self.statement.cue
        return cue if self.is_first or cue is Cue.DENIED else Cue.NONE

    @property
    def is_alone(self) -> bool:
        return self.is_first and len(self.statement.chain.signs) == 1

    @property
    def relation(self) -> str:
        return {":=": "=", ROUNDED: "=", IID: LAW}.get(self.sign.meaning, self.sign.meaning)

    @property
    def spelled_sign(self) -> str:
        meaning = self.sign.meaning
        return _SPELLED.get(meaning, "\\" * meaning.isalpha() + meaning)

    @property
    def text(self) -> str:
        return f"{self.left.text} {self.spelled_sign} {self.right.text}"

    @property
    def mark(self) -> str:
        """What a comment says of it: "skip", "false" or nothing."""
        marks = self.statement.marks
        return marks.get(self.sign.place.line, marks.get(None, "")) if marks else ""

    def goal(self, settler: Settler) -> Node:
        return goal_of(settler, expression(self.left.text), self.relation, expression(self.right.text))

    def finding(self, ruling: Ruling) -> Finding:
        place = self._place(*ruling.edited) if ruling.edited else self.sign.place
        source, (start, end) = place.source, place.span
        line, column = source.locate(start)
        text = source.line(line)
        form = "% symrisk: {}" if PurePath(source.path).suffix.lower() in LATEX else "<!-- symrisk: {} -->"
        return Finding(
            source.path,
            source.cell,
            line,
            column,
            min(column + max(1, end - start), len(text) + 1),
            text,
            " ".join(self.text.split()),
            ruling.status,
            ruling.reason,
            ruling.conditions,
            ruling.counterexample,
            " ".join(ruling.repair.split()),
            tuple(map(form.format, ruling.givens)),
        )

    def _place(self, start: int, end: int) -> Excerpt:
        offset = len(self.text) - len(self.right)
        side, offset = (self.right, offset) if end > offset else (self.left, 0)
        return side[max(0, min(start, end - 1) - offset) : end - offset] or self.sign.place


def goal_of(settler: Settler, left: Node, relation: str, right: Node) -> Node:
    if relation == LAW:
        return law_of(settler, settler.settled(left), right)
    return trees.related(settler.settled(left), relation, settler.settled(right))


def sides_of(goal: Node) -> tuple[Node, Node]:
    left, right = goal.args[0].args if len(goal.args) == 1 else (goal.args[0].args[0], goal.args[1])
    return left, right
