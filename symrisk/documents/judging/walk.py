"""Going through a document in order: each link is judged, and then becomes context for the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symrisk.budget import budget
from symrisk.documents.context.facts import Context, Extent, Scope
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.context.sentences import (
    read_changes,
    read_comment,
    read_descriptions,
    read_formula,
    read_topics,
)
from symrisk.documents.findings import Finding
from symrisk.documents.judging import form
from symrisk.documents.judging.chains import Chain
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.reasons import Code
from symrisk.documents.sources.segments import Block
from symrisk.documents.statements.outline import (
    Boundary,
    Closing,
    Comment,
    Event,
    Heading,
    Mark,
    Opening,
    Sentence,
    Statement,
)
from symrisk.documents.statements.signs import IID, LAW, LIMIT_LAW
from symrisk.errors import SymriskError

_WORK_PER_LINK = 6_000_000
_EXTENTS = {
    Block.THEOREM: Extent.THEOREM,
    Block.EXAMPLE: Extent.EXAMPLE,
    Block.EXERCISE: Extent.EXAMPLE,
    Block.ITEM: Extent.ITEM,
}
_SEQUELS = {Block.THEOREM: Block.PROOF, Block.EXERCISE: Block.SOLUTION}
_SUPPOSING = (Role.ASSUMED, Role.CONDITION, Role.EXPLANATION, Role.DENIED)
_NO_LINKS = ("other", LIMIT_LAW, r"\in")


class Walk:
    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        sentences = [event for event in events if isinstance(event, Sentence)]
        chains = [statement.chain for sentence in sentences for statement in sentence.statements]
        self.formulas = Formulas(chains, any(Topic.MATRICES in sentence.topics for sentence in sentences))
        self.blocks: list[Block] = []
        self.awaiting: Block | None = (
            None  # that has closed, and whose scope its proof or solution would share
        )
        self.goals: list[tuple[Link, Ruling]] = []  # of a theorem, to be tried again after its proof
        self.chain: Chain | None = None  # of the last display
        self.section_line = 0
        self.faults: list[str] = []

    @property
    def notices(self) -> list[str]:
        return [*self.formulas.notices, *self.faults]

    @property
    def context(self) -> Context:
        return self.formulas.context

    def findings(self) -> Iterator[Finding]:
        for event in self.events:
            is_sequel = (
                isinstance(event, Opening) and self.awaiting and event.block is _SEQUELS[self.awaiting]
            )
            if self.awaiting and not is_sequel and isinstance(event, Sentence | Heading | Opening):
                yield from self._finish()
            if isinstance(event, Sentence):
                yield from self._sentence(event)
            elif isinstance(event, Comment):
                read_comment(event.given, self.formulas)
            else:
                self._boundary(event)
        yield from self._finish()

    def _boundary(self, event: Heading | Opening | Closing | Boundary) -> None:
        context = self.context
        context.close(Extent.PARAGRAPH)
        if event is Boundary.RESET:
            self.formulas.forget()
        elif isinstance(event, Heading) and not self.blocks:
            context.close(Extent.SECTION, event.level)
            context.open(Extent.SECTION, event.level)
            context.forget_values()
            self.section_line = event.title.line
        elif isinstance(event, Opening):
            self.blocks.append(self.awaiting or event.block)
            if self.awaiting:
                self.blocks.append(event.block)
            elif event.block in _EXTENTS:
                context.open(_EXTENTS[event.block])
            self.awaiting = None
        elif isinstance(event, Closing):
            self._close(event.block)

    def _close(self, block: Block) -> None:
        del self.blocks[-1:]
        if self.blocks and _SEQUELS.get(self.blocks[-1]) is block:
            self.awaiting = self.blocks.pop()
        elif block in _SEQUELS:
            self.awaiting = block
        elif block in _EXTENTS:
            self.context.close(_EXTENTS[block])

    def _finish(self) -> Iterator[Finding]:
        """A theorem often uses names that only its proof defines.

        It may not rest on that proof's unproved rows.
        """
        goals, self.goals = self.goals, []
        for link, before in goals:
            chain = Chain(self.formulas, self.context.lasting, after=link.sign.place)
            after = self._judged(chain, link)
            ruling = before if after.status == "given" else after
            yield link.finding(ruling, self.section_line)
            chain.state(replace(link, is_goal=False), ruling)
        if self.awaiting:
            self.context.close(_EXTENTS[self.awaiting])
            self.context.promised = frozenset()
        self.awaiting = None

    def _sentence(self, sentence: Sentence) -> Iterator[Finding]:
        context = self.context
        if context.scopes[-1].extent is not Extent.PARAGRAPH:
            context.open(Extent.PARAGRAPH)
        context.open(Extent.SENTENCE)
        read_changes(sentence, context)
        scope = context.scopes[-1] if _is_a_case(sentence) else context.lasting
        read_descriptions(sentence, self.formulas, scope)
        for statement in sentence.in_reading_order():
            read_formula(statement, sentence.topics, self.formulas, scope)
            yield from self._statement(statement, sentence, scope)
        read_topics(sentence, self.formulas)
        context.close(Extent.SENTENCE)

    def _statement(self, statement: Statement, sentence: Sentence, scope: Scope) -> Iterator[Finding]:
        if not statement.chain.signs:
            yield from self._bare(statement)
            return
        chain = self.chain if statement.continues and self.chain else Chain(self.formulas, scope)
        judged = [(link, self._judged(chain, link)) for link in self._links(statement, sentence.topics)]
        chain.keep()
        self.chain = chain if statement.is_display and not statement.chain.is_aside else self.chain
        for link, ruling in _against_marks(judged):
            if (
                link.is_goal
                and not (ruling.is_verified or ruling.is_alarm or link.mark)
                and ruling.status != "given"
            ):
                self.goals.append((link, ruling))
            else:
                yield link.finding(ruling, self.section_line)
        if Block.THEOREM not in self.blocks and Block.EXERCISE not in self.blocks:
            yield from (link.finding(ruling, self.section_line) for link, ruling in self.goals)
            self.goals = []

    def _bare(self, statement: Statement) -> Iterator[Finding]:
        """A formula that states nothing is listed only if its form shows a slip."""
        side = statement.chain.sides[0]
        if (
            statement.is_display
            and statement.role is not Role.DENIED
            and not statement.marks
            and not statement.trouble
        ):
            for flaw in list(form.flaws(self.formulas.tree(side.text), is_result=True))[:1]:
                ruling = Ruling(
                    "suspect", flaw.reason, place=side[flaw.part.at.start : flaw.part.at.end] or None
                )
                yield ruling.finding(side, side.text, side.written, self.section_line)

    def _links(self, statement: Statement, topics: frozenset[Topic]) -> Iterator[Link]:
        sides, signs = statement.chain.sides, statement.chain.signs
        is_theorem = Block.THEOREM in self.blocks and Block.PROOF not in self.blocks
        is_goal = statement.role is Role.GOAL or is_theorem and statement.role not in _SUPPOSING
        left = sides[0]
        for position, (sign, right) in enumerate(zip(signs, sides[1:], strict=True)):
            if left and right and sign.meaning not in _NO_LINKS:
                is_first = not position and not statement.continues
                yield Link(left, sign, right, statement, topics, is_first, is_goal)
            left = left if sign.meaning in (LAW, IID) else right

    def _judged(self, chain: Chain, link: Link) -> Ruling:
        try:
            with budget(_WORK_PER_LINK):
                return chain.take(link)
        except SymriskError as error:
            return Ruling("unknown", Code.UNREADABLE(cause=error.cause))
        except Exception as error:  # a fault on one link must not cost the author all the others
            reason = Code.FAULT(cause=repr(error))
            self.faults.append(f"{link.sign.place.place}: {reason}")
            return Ruling("unknown", reason)


def _is_a_case(sentence: Sentence) -> bool:
    """What follows a condition, as in "if u < 0, then …", holds in that case only."""
    conditions = (
        s for s in sentence.statements if s.role is Role.CONDITION and (s.chain.signs or not s.is_display)
    )
    return Topic.CASE in sentence.topics and any(conditions)


def _against_marks(judged: list[tuple[Link, Ruling]]) -> Iterator[tuple[Link, Ruling]]:
    """Of the links that a comment calls false, at least one must be."""
    marked = [ruling for link, ruling in judged if link.mark is Mark.FALSE]
    for link, ruling in judged:
        if link.mark is Mark.FALSE and ruling.is_alarm:
            yield link, replace(ruling, status="expected", reason=Code.EXPECTED(), givens=())
        elif marked and ruling is marked[-1] and all(other.status == "proved" for other in marked):
            yield link, Ruling("unexpected", Code.UNEXPECTED())
        else:
            yield link, ruling
