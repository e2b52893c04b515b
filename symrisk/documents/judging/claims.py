"""The ruling on a link that claims something: mathematics first, and then the evidence of a slip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Fact, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.judging import evidence, hypotheses, policy
from symrisk.documents.judging.carried_parts import carried_over
from symrisk.documents.judging.differences import lonely
from symrisk.documents.judging.edits import Weight
from symrisk.documents.judging.evidence import Evidence
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import counterexample
from symrisk.documents.judging.search import Search
from symrisk.documents.judging.trials import Trial
from symrisk.documents.judging.verification import Outcome, conditional, verified
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.reasons import Code
from symrisk.documents.statements.chains import ROUNDED, Joint
from symrisk.reading import Readings
from symrisk.reading.resolver import Misfit
from symrisk.reading.resolver.tree import ZERO, Expr, Opaque, walk

_TERSE = 4  # nodes: an equation with so short a side is one edit from many identities
_MOST_READINGS, _MOST_REPAIRS = 2, 3


@dataclass
class Claim:
    """`sides` are those that a slip may be in, the likelier first."""

    link: Link
    statement: Expr
    formulas: Formulas
    sides: Sequence[int]
    alternatives: Sequence[tuple[Readings, Expr]] = ()  # the statement under other readings
    premises: Sequence[Sequence[Fact]] = ()
    earlier: Sequence[Expr] = ()  # sides of its chain
    is_a_property: bool = False  # such as P² = P, which an edit has shown

    def outcome_of(self, statement: Expr) -> Outcome:
        is_general = Topic.GENERAL in self.link.topics
        is_symbolic = not any(map(trees.is_number, statement.args))

        def may_use(fact: Fact) -> bool:
            """A number that was mentioned a while ago, such as λ = 0, would hide a slip in a formula."""
            is_stale = fact.standing is Standing.ASSUMED and not self.formulas.context.is_recent(fact)
            return not (fact.is_value and (is_general or is_symbolic and is_stale))

        search = Search(statement, self.formulas, may_use, self.premises)
        return verified(self.link, search, self.formulas.context)

    def ruling(self) -> Ruling:
        context = self.formulas.context
        outcomes = [self.outcome_of(self.statement)]
        for readings, statement in self.alternatives[:_MOST_READINGS]:
            if outcomes[-1].ruling or outcomes[-1].held:
                break
            outcomes.append(self.outcome_of(statement))
            if outcomes[-1].ruling and (first_line := self.formulas.contradicts(readings)):
                return Ruling("suspect", Code.MIXED_READINGS(line=first_line), givens=("skip",))
        last = outcomes[-1]
        if last.ruling:
            return self._settling(last.ruling, len(outcomes) - 1)
        if last.held and trees.is_equation(self.statement) and self.link.sign.meaning != ROUNDED:
            return Ruling("tested", Code.NO_PROOF(cause="it holds at random points, but no proof was found"))
        silence = policy.silence(self.link, self.statement)
        found = next(filter(None, (conditional(outcome, context) for outcome in outcomes)), None)
        may_hide_a_slip = found is None or trees.is_about_chance(self.statement)  # a zero mean hides a sign
        if not silence and may_hide_a_slip and (alarm := self._alarm(self._telling(outcomes))):
            return alarm
        if found:
            return found
        if silence:
            return Ruling("unknown", silence)
        is_explained = any(outcome.held for outcome in outcomes)
        return not is_explained and self._alarm(self._further(outcomes[0])) or self._open(outcomes[0])

    def _settling(self, ruling: Ruling, reading: int) -> Ruling:
        """A link that holds under one reading alone shows which the author means."""
        if ruling.is_verified:
            used = self.alternatives[reading - 1][0] if reading else self.formulas.readings
            others = [readings for readings, _ in self.alternatives if readings != used]
            self.formulas.settle(used, [*others, self.formulas.readings], self.link.sign.place)
        return ruling

    def _alarm(self, found: Iterator[Evidence]) -> Ruling | None:
        counted = (
            item for item in islice(found, 12) if policy.counts(item, self.link, self.formulas.context)
        )
        first = next(counted, None)
        return policy.ruling(first, self.link, self.formulas, self._may_be_misread) if first else None

    def _telling(self, outcomes: Sequence[Outcome]) -> Iterator[Evidence]:
        """Evidence that outweighs a hypothesis which the author may have left unsaid."""
        if self.link.role in (Role.CONDITION, Role.EXPLANATION):
            return
        for position, outcome in enumerate(outcomes):
            for trial in [trial for trial in outcome.comparable if trial not in outcome.failed][
                : 1 if position else None
            ]:
                yield from self._edits(trial, Weight.TELLING)

    def _edits(self, trial: Trial, weight: Weight) -> list[Evidence]:
        if self.is_a_property or trial.holds:
            return []
        found = list(islice(evidence.one_edit(trial, self.sides, weight), _MOST_REPAIRS))
        self.is_a_property = any(
            policy.is_a_property(item, self.link, self.earlier, self.formulas.context) for item in found
        )
        return [] if self.is_a_property else found

    def _further(self, outcome: Outcome) -> Iterator[Evidence]:
        """Evidence that counts only where nothing else can explain the step."""
        link, context = self.link, self.formulas.context
        if link.role is Role.ASSUMED:
            return
        if misfit := evidence.transposed(outcome.trials):
            yield misfit
        if outcome.excluded:
            trial, needed = outcome.excluded
            is_plain = evidence.is_explicit(trial) and not trial.conditions
            if is_plain and not any(ordinary.may_be_said(context) for ordinary in needed):
                yield Evidence(Code.NEEDS_HYPOTHESIS, trial, hypotheses=needed)
            return
        for generous in (
            t for trial in outcome.comparable[:1] for t in hypotheses.generously(trial, context)
        ):
            yield from self._edits(generous, Weight.TELLING) if link.statement.is_display else ()
        for trial in outcome.comparable[:3]:
            if trees.is_number(trial.goal):
                yield Evidence(Code.FALSE, trial)
            elif not policy.has_unread_property(trial, context) and not (
                link.is_alone and Topic.REASON in link.topics
            ):
                yield from self._edits(trial, Weight.SUGGESTIVE)
                is_grounded = trial.conditions or policy.has_unread_grounds(link, trial, context)
                if not is_grounded and evidence.is_unspoken(trial, context):
                    is_terse = link.is_alone and min(map(trees.size, trial.statement.args)) < _TERSE
                    yield from () if is_terse else self._edits(trial, Weight.WEAK)
                    if self._is_plainly_false(trial):
                        yield Evidence(Code.FALSE, trial)

        if link.statement.is_display and not link.is_alone and outcome.trials:
            yield from carried_over(outcome.trials[0])

    def _is_plainly_false(self, trial: Trial) -> bool:
        """A concluded step, with the same names on both sides."""
        link, context = self.link, self.formulas.context
        is_concluded = link.role is Role.CONCLUDED and link.statement.chain.joint not in (
            Joint.IMPLIES,
            Joint.IFF,
        )
        has_premises = any(fact.is_constraint for fact in trial.facts)
        is_condition = ZERO in trial.statement.args and not all(
            map(context.is_fresh, trees.names(trial.goal))
        )
        is_doubtful = has_premises or is_condition or self._may_be_misread
        is_alike = is_concluded and not is_doubtful and evidence.has_same_names(trial, context)
        return is_alike and not self.is_a_property and counterexample(trial) is not None

    @property
    def _may_be_misread(self) -> bool:
        """Whether another reading has a call where this one has a product."""
        return any(
            symbol.arity
            for _, other in self.alternatives
            for symbol in trees.mentioned(other) - trees.mentioned(self.statement)
        )

    def _open(self, outcome: Outcome) -> Ruling:
        if not outcome.trials:
            return Ruling("unknown", Code.UNREADABLE(cause="it is too long to check"))
        bare = outcome.trials[0]
        differing = set(walk(self.statement.args[0])) ^ set(walk(*self.statement.args[1:]))
        opaque = next(
            (part for part in walk(self.statement) if isinstance(part, Opaque) and part in differing), None
        )
        if opaque is not None:
            return Ruling("unknown", Code.OPAQUE(part=self.link.quoted(opaque)))
        if isinstance(bare.fit, Misfit):
            return Ruling("unknown", Code.UNREADABLE(cause=f"as the names were read, {bare.fit.cause}"))
        names = min((lonely(trial.goal) for trial in outcome.trials), key=len)
        if not names:
            return Ruling("unknown", Code.NO_IDENTITY())
        return Ruling(
            "unknown", Code.UNRELATED(names=", ".join(sorted(symbol.latex for symbol in names)[:4]))
        )

    def between_neighbours(self, first: Expr) -> Ruling | None:
        """In A = B = C this is B = C. If both links fail while A = C holds, the slip is in B."""
        middle, last = self.statement.args
        direct = trees.equation(first, last)
        if trees.symbol_of(first) or first == last or policy.silence(self.link, self.statement):
            return None
        outcome = self.outcome_of(direct)
        holding = next((trial for trial in outcome.trials if trial.holds), None)
        trial = holding and replace(holding, statement=self.statement)
        if holding is None or trial is None or trial.holds is not False:
            return None
        is_foreign = not trees.names(trial.goal.args[0]) <= trees.names(holding.goal, direct)
        weights = [weight for weight in Weight if weight is not Weight.WEAK or not trial.conditions]
        edit = next((edit for weight in weights for edit in evidence.mending(trial, [0], weight)), None)
        if edit is None and (is_foreign or not evidence.is_explicit(trial)):
            return None
        ruling = policy.ruling(
            Evidence(Code.EDIT if edit else Code.NEIGHBOURS, trial, edit), self.link, self.formulas
        )
        return replace(ruling, place=ruling.place or self.link.left)
