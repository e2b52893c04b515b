"""Going through a document in order: each link is judged, and then becomes context for the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symrisk.budget import budget
from symrisk.documents.context import trees
from symrisk.documents.context.notation import Habits
from symrisk.documents.context.problem import Usage
from symrisk.documents.context.setting import Setting, clauses_of, expression
from symrisk.documents.context.symbol_table import Lasting
from symrisk.documents.findings import FLAGGED, Finding
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.roles import ASSUMING, Thread
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import IID, LAW
from symrisk.documents.statements.outline import Boundary, Comment, Description, Event, TextStatement
from symrisk.documents.statements.sentences import Cue
from symrisk.errors import InputError, SymriskError
from symrisk.reading import Node, Tag, is_clause

FAULT = "symrisk itself failed on this link"
WORK_PER_LINK = 5_000_000


def findings(events: Sequence[Event]) -> Iterator[Finding]:
    walker = _Walker(events)
    for event in events:
        yield from walker.take(event)
    yield from walker.close_theorem()


def _readable(side: Excerpt) -> tuple[Node, ...]:
    try:
        return clauses_of(side.text) if side else ()
    except InputError:
        return ()


class _Walker:
    def __init__(self, events: Sequence[Event]) -> None:
        chains = [event.chain for event in events if isinstance(event, TextStatement)]
        sides = [tree for chain in chains for side in chain.sides for tree in _readable(side)]
        self.habits = Habits.of(sides, (t for c in chains if c.signs for t in _readable(c.sides[0])))
        self.habits.speaks_of_symmetry = any(
            "symmetr" in e.sentence for e in events if isinstance(e, TextStatement)
        )
        self.whole = Usage()
        self._start_afresh()
        for chain in chains:
            self.whole.observe(*self._settled(chain.sides))
        self.in_theorem = False
        self.goals: list[tuple[Link, Ruling]] = []  # of the theorem, to be tried again after its proof

    def _start_afresh(self) -> None:
        self.setting = Setting(self.habits, self.whole)
        self.thread = Thread(self.setting)

    def _settled(self, sides: Sequence[Excerpt]) -> list[Node]:
        found = []
        for tree in (tree for side in sides for tree in _readable(side) if not is_clause(tree)):
            with suppress(InputError):
                found.append(self.setting.settler().settled(tree))
        return found

    def take(self, event: Event) -> Iterator[Finding]:
        if isinstance(event, TextStatement):
            yield from self._statement(event)
        elif isinstance(event, Description):
            values = self._settled([event.value]) if event.value else []
            value = next(
                iter(_readable(event.value) if event.value and event.meaning == "shape" else values), None
            )
            lasting = Lasting.SECTION if event.is_supposed else Lasting.DOCUMENT
            if value or not event.value:
                self.setting.describe(self._settled(event.subjects), event.meaning, value, lasting)
        elif isinstance(event, Comment):
            self._comment(event.given)
        else:
            yield from self._boundary(event)

    def _comment(self, given: Excerpt) -> None:
        try:
            if not is_clause(clauses_of(given.text)[0]):
                raise InputError("write a given, or one of the words skip, false and reset")
            self.setting.comment(given.text)
        except InputError as error:
            raise InputError(f"{given.source.path}:{given.line}: in this symrisk comment: {error}") from None

    def _boundary(self, boundary: Boundary) -> Iterator[Finding]:
        if boundary is Boundary.END and not self.in_theorem:
            yield from self.close_theorem()
        if boundary in (Boundary.HEADING, Boundary.THEOREM, Boundary.RESET):
            yield from self.close_theorem()
            self.setting.end(Lasting.SECTION)
            self.thread = Thread(self.setting)
        elif boundary is Boundary.PARAGRAPH and not self.in_theorem:
            self.setting.end(Lasting.PARAGRAPH)
        if boundary is Boundary.RESET:
            self._start_afresh()
        if boundary is not Boundary.PARAGRAPH:
            self.in_theorem = boundary is Boundary.THEOREM

    def close_theorem(self) -> Iterator[Finding]:
        """A theorem often uses names that only its proof defines."""
        goals, self.goals = self.goals, []
        for link, before in goals:
            after = self._judged(link)
            yield link.finding(after if after.status not in ("unknown", "given") else before)

    def _statement(self, statement: TextStatement) -> Iterator[Finding]:
        self.setting.usages[-1].observe(*self._settled(statement.chain.sides))
        if not statement.marks:
            self._declarations(statement)
        judged = [(link, self._judged(link)) for link in self._links(statement)]
        for link, ruling in _against_marks(judged):
            if link.is_goal and ruling.status in ("unknown", "tested") and not link.mark:
                self.goals.append((link, ruling))
            else:
                yield link.finding(ruling)

    def _links(self, statement: TextStatement) -> Iterator[Link]:
        sides, signs = statement.chain.sides, statement.chain.signs
        is_goal = self.in_theorem and statement.cue not in (*ASSUMING, Cue.LOOSELY_ASSUMED)
        left = sides[0]
        for position, (sign, right) in enumerate(zip(signs, sides[1:], strict=True)):
            is_first = not position and not statement.continues
            if left and right and sign.meaning not in ("other", r"\in"):
                link = Link(left, sign, right, statement, is_first, is_goal)
                yield (
                    replace(link, left=right, sign=sign._replace(meaning=":="), right=left)
                    if sign.meaning == "=:"
                    else link
                )
            left = left if sign.meaning in (LAW, IID) else right

    def _declarations(self, statement: TextStatement) -> None:
        chain, lasting = statement.chain, Lasting.DOCUMENT
        with suppress(InputError):
            if chain.signs and chain.signs[-1].meaning == r"\in":
                self.setting.declare(
                    self._settled(chain.sides[:1]), expression(chain.sides[-1].text), lasting
                )
            for clause in () if chain.signs else _readable(chain.sides[0]):
                if clause.kind in (Tag.INDEPENDENT, Tag.PROPERTY):
                    self.setting.take(clause, lasting)
            for subject in self._settled(chain.sides[:1]) if chain.signs[:1] else ():
                head = trees.head_of(subject)
                if head and chain.signs[0].place.text in (r"\leftarrow", r"\gets"):
                    self.setting.notes.rebind(head.name.key)

    def _judged(self, link: Link) -> Ruling:
        if link.mark == "skip":
            return Ruling("skipped")
        if link.statement.trouble:
            return Ruling("unknown", link.statement.trouble)
        try:
            with budget(WORK_PER_LINK):
                return self.thread.ruling(link)
        except SymriskError as error:
            return Ruling("unknown", error.cause)
        except Exception as error:  # a fault on one link must not cost the author all the others
            return Ruling("unknown", f"{FAULT}: {error!r}")


def _against_marks(judged: list[tuple[Link, Ruling]]) -> Iterator[tuple[Link, Ruling]]:
    """Of the links that a comment calls false, at least one must be."""
    marked = [ruling for link, ruling in judged if link.mark == "false"]
    for link, ruling in judged:
        if link.mark == "false" and ruling.status in FLAGGED:
            yield link, replace(ruling, status="expected", reason="false, as its comment says")
        elif marked and ruling is marked[-1] and all(other.status == "proved" for other in marked):
            yield link, Ruling("unexpected", "a comment calls this false, but it is proved")
        else:
            yield link, ruling
