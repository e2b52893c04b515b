"""One chain: whether each link defines, assumes or claims, and what the chain leaves for later links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symrisk.documents.context import idioms, trees
from symrisk.documents.context.facts import Condition, Extent, Fact, Scope, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.context.intake import Intake
from symrisk.documents.context.rules import DENSITIES
from symrisk.documents.judging import evidence, form, literal, policy
from symrisk.documents.judging.claims import Claim
from symrisk.documents.judging.evidence import Evidence
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.search import Search
from symrisk.documents.judging.trials import Background, Trial
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.reasons import Code
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import IID, LAW, ROUNDED, Joint
from symrisk.documents.statements.outline import Mark
from symrisk.reading import Readings
from symrisk.reading.resolver import Misfit
from symrisk.reading.resolver.tree import (
    ZERO,
    Call,
    Distributed,
    Expr,
    Moment,
    Number,
    Relation,
    Variable,
    walk,
)

_SUPPOSING = (Role.ASSUMED, Role.CONDITION, Role.EXPLANATION)
_DEFINITION, _ASSUMPTION = Ruling("given", Code.DEFINITION()), Ruling("given", Code.ASSUMPTION())


@dataclass
class Step:
    link: Link
    statement: Expr
    ruling: Ruling


@dataclass
class Chain:
    """`scope` is that of what the chain states. It is narrow in a sentence that treats one case."""

    formulas: Formulas
    scope: Scope
    after: Excerpt | None = (
        None  # of a theorem: the claims of its proof may show a slip in it, but not prove it
    )
    steps: list[Step] = field(default_factory=list)
    kept: int = 0  # how many of the steps have become facts

    def take(self, link: Link) -> Ruling:
        statement, alternatives = self._read(link)
        is_later_row = link.statement.chain.joint is Joint.ROW and not trees.is_name(statement.args[0])
        if link.role is Role.ASSUMED and link.is_first and is_later_row:
            link.statement.role = Role.STATED  # "define" speaks of names, or of the first row
        if link.is_goal:
            self.formulas.context.promised |= trees.names(statement)
        ruling = self._ruling(link, statement, alternatives)
        self.steps.append(Step(link, statement, ruling))
        if ruling.status == "given" or link.is_first and ZERO in statement.args:
            self.keep()
        return ruling

    def _read(self, link: Link) -> tuple[Expr, list[tuple[Readings, Expr]]]:
        def statement(readings: Readings | None) -> tuple[Expr, list[Readings]]:
            if link.relation == LAW:
                law = self.formulas.resolved(link.text, readings)
                if not isinstance(law.tree, Distributed):
                    return law.tree, []
                stated = replace(law.tree, iid=link.sign.meaning == IID)
                return idioms.with_variance(stated, self.formulas.context), list(law.alternatives)
            left, right = (self.formulas.resolved(side.text, readings) for side in (link.left, link.right))
            return Relation((left.tree, right.tree), link.relation), [*left.alternatives, *right.alternatives]

        usual, others = statement(None)
        alternatives = {statement(readings)[0]: readings for readings in dict.fromkeys(others)}
        return usual, [(readings, tree) for tree, readings in alternatives.items() if tree != usual]

    def _ruling(self, link: Link, statement: Expr, alternatives: Sequence[tuple[Readings, Expr]]) -> Ruling:
        formulas = self.formulas
        if link.mark is Mark.SKIP:
            return Ruling("skipped")
        if link.statement.trouble:
            return Ruling("unknown", Code.UNREADABLE(cause=link.statement.trouble))
        is_claim = bool(link.mark) or (link.role not in _SUPPOSING and link.sign.meaning != ROUNDED)
        if is_claim and (found := literal.as_written(link, statement, formulas.comments, formulas.commented)):
            return found
        if not isinstance(statement, Relation | Distributed):
            is_assumed = link.role in _SUPPOSING or link.role is Role.STATED and not link.is_goal
            return _ASSUMPTION if is_assumed else Ruling("unknown", Code.OPAQUE(part=link.right.written))
        if misfit := self._of_shapes(link, statement):
            return misfit
        if plain := self._plainly_given(link, statement):
            return self._of_form(link, statement) or plain
        before = self.steps[-1] if self.steps else None
        sides = [*range(len(statement.args))][::-1]
        claim = Claim(
            link,
            statement,
            formulas,
            sides,
            alternatives,
            self._premises(link, statement),
            [step.statement.args[0] for step in self.steps],
        )
        if before and self._is_after_a_slip(before, claim):
            return Ruling("unknown", Code.AFTER_SLIP())
        ruling = claim.ruling()
        if ruling.is_verified and any(condition.is_doubted for condition in ruling.conditions):
            return Ruling("unknown", Code.AFTER_SLIP())
        if self.after and ruling.is_verified and any(self._is_later(c.claim) for c in ruling.conditions):
            return Ruling("unknown", Code.UNPROVED_ROW())
        is_located = ruling.is_alarm and ruling.reason.code is not Code.FALSE
        if ruling.is_verified or is_located or ruling.status == "tested" and link.role not in _SUPPOSING:
            return ruling
        is_stranded = (
            before and before.ruling.status == "unknown" and before.ruling.reason.code is not Code.AFTER_SLIP
        )
        if before and is_stranded and trees.is_equation(before.statement) and trees.is_equation(statement):
            ruling = claim.between_neighbours(before.statement.args[0]) or ruling
        return (
            ruling
            if ruling.is_alarm
            else self._of_form(link, statement) or self._by_role(link, statement, ruling)
        )

    def _is_later(self, claim: Excerpt | None) -> bool:
        after = self.after
        return bool(claim and after and (claim.source is not after.source or claim.span >= after.span))

    def state(self, link: Link, ruling: Ruling) -> None:
        """Keep a theorem for the text after its proof."""
        if self.steps:
            self.steps[-1:] = [Step(link, self.steps[-1].statement, ruling)]
            self.keep()

    def _is_after_a_slip(self, before: Step, claim: Claim) -> bool:
        """One wrong side spoils two links, and is one error."""
        repaired = before.ruling.repaired
        if (
            repaired is None
            or repaired.args[-1] == before.statement.args[-1]
            or not trees.is_equation(repaired)
        ):
            return False
        mended = claim.statement.with_args((repaired.args[-1], *claim.statement.args[1:]))
        return any(trial.holds for trial in Search(mended, self.formulas).trials())

    def _plainly_given(self, link: Link, statement: Expr) -> Ruling | None:
        """A definition, a condition or a repeat, which needs no search."""
        left = statement.args[0]
        if link.mark or link.role is Role.DENIED or trees.is_number(statement):
            return None
        is_defining = trees.is_equation(statement) and (
            link.sign.meaning in (":=", "=:") or trees.is_name(left)
        )
        if (
            link.role in _SUPPOSING
            and is_defining
            and not (link.role is Role.CONDITION and link.statement.is_display)
        ):
            return _ASSUMPTION if link.role is Role.CONDITION else _DEFINITION
        if link.role in _SUPPOSING and (
            trees.is_name(left) or link.role is Role.CONDITION and not link.statement.is_display
        ):
            return None if link.statement.is_display and trees.is_equation(statement) else _ASSUMPTION
        for fact in () if link.is_goal or not link.is_first else self.formulas.context.nearest_first():
            if fact.statement in (
                statement,
                statement.with_args(statement.args[::-1]) if trees.is_equation(statement) else None,
            ):
                is_proved = fact.standing is Standing.DERIVED and all(
                    c.claim is not fact.place for c in fact.conditions
                )
                return None if is_proved else Ruling("given", Code.REPEAT(line=fact.line))
        return None

    def _premises(self, link: Link, statement: Expr) -> list[list[Fact]]:
        """The first-order condition, where the text has just spoken of one or of a solution."""
        context = self.formulas.context
        if not link.is_first or not {Topic.STATIONARY, Topic.SOLUTION, Topic.OPTIMUM} & (
            link.topics | context.topics
        ):
            return []
        found = (idioms.stationarity(statement, objective, context) for objective in context.objectives[::-1])
        return [premises for premises in found if premises][:2]

    def _of_form(self, link: Link, statement: Expr) -> Ruling | None:
        is_result = link.right is link.statement.chain.sides[-1]
        found = [flaw for side in statement.args[1:] for flaw in form.flaws(side, is_result)]
        found += form.flaws(statement.args[0], False) if link.is_first else []
        flaw = next(iter(found), None) or form.escaped_index(statement)
        if flaw is None or link.role is Role.DENIED:
            return None
        return Ruling("suspect", flaw.reason, place=link.place_of(flaw.part), givens=("skip",))

    def _of_shapes(self, link: Link, statement: Expr) -> Ruling | None:
        context = self.formulas.context
        declared = context.declared()
        in_force = context.declared(only_in_force=True)
        lapsed = (trees.mentioned(statement) & declared.keys()) - in_force.keys()
        if sum(bool(declared[symbol].sizes) for symbol in lapsed) < 2:
            declared = in_force  # one letter alone may well have a new use
        has_matrix = any(
            declared[symbol].sizes[1:] for symbol in trees.mentioned(statement) & declared.keys()
        )
        if not has_matrix or link.role is Role.DENIED:
            return None
        trial = Trial(statement, [Background(declared, self.formulas.notation)])
        if not isinstance(trial.fit, Misfit) or not evidence.sizes_clash(trial.fit):
            return None
        found = evidence.transposed(Search(statement, self.formulas).unfolded(trial)) or Evidence(
            Code.SHAPES, trial
        )
        ruling = policy.ruling(found, link, self.formulas)
        if found.edit is None:
            context.forget_shapes(trees.mentioned(trial.fit.expr))
        return ruling

    def _by_role(self, link: Link, statement: Expr, ruling: Ruling) -> Ruling:
        """What the author meant by a link that the mathematics left open."""
        left, right = statement.args[0], statement.args[-1]
        if link.is_goal or link.role is Role.DENIED or link.mark or trees.is_number(statement):
            return ruling
        is_a_law = Topic.GENERAL in link.topics and any(
            symbol.arity and symbol.letter in DENSITIES
            for symbol in trees.mentioned(left) & trees.mentioned(right)
        )
        if link.sign.meaning == ROUNDED or is_a_law and link.role is Role.STATED:
            return ruling
        is_stationary = Topic.STATIONARY in link.topics and link.is_first and ZERO in statement.args
        if link.role in _SUPPOSING or is_stationary:
            return _DEFINITION if trees.is_equation(statement) and trees.is_name(left) else _ASSUMPTION
        if self._is_an_aside(link, statement):
            return _ASSUMPTION
        is_naming = self._is_new(right) and not trees.names(right) & self.formulas.context.promised
        is_naming &= link.role is Role.STATED or not link.is_first
        if link.role is not Role.STATED and not is_naming:
            return ruling
        if not trees.is_equation(statement):
            is_bound = all(isinstance(side, Variable) or trees.is_number(side) for side in statement.args)
            return (
                _ASSUMPTION
                if is_bound or isinstance(statement, Distributed) and self._is_new(left)
                else ruling
            )
        if is_naming or trees.is_name(left) and (self._is_new(left) or trees.is_number(right)):
            return _DEFINITION
        is_moment = isinstance(left, Moment) and all(
            isinstance(part, Variable) and self._is_new(part) for part in left.arguments
        )
        return _ASSUMPTION if is_moment and not trees.is_about_chance(right) else ruling

    def _is_an_aside(self, link: Link, statement: Expr) -> bool:
        """Where comments give the setting, "OLS has W = I" inside a sentence names a case."""
        is_inline = not link.statement.is_display and len(link.statement.chain.signs) == 1
        is_named = trees.is_equation(statement) and trees.is_name(statement.args[0])
        return is_inline and is_named and bool(self.formulas.comments.givens)

    def _is_new(self, name: Expr) -> bool:
        """Whether it is a name that no equation in force says anything of."""
        facts = (
            fact
            for fact in self.formulas.context.facts
            if fact.is_in_force and trees.is_equation(fact.statement)
        )
        symbol = trees.symbol_of(name)
        return (
            symbol is not None
            and trees.is_name(name)
            and not any(
                symbol in map(trees.symbol_of, fact.statement.args)
                or fact.is_constraint
                and symbol in trees.mentioned(fact.statement)
                for fact in facts
            )
            and not any(symbol in trees.mentioned(step.statement) for step in self.steps)
        )

    def keep(self) -> None:
        """Make facts of the links so far, and of the first side with each later one."""
        for position in range(self.kept, len(self.steps)):
            step = self.steps[position]
            is_withheld = (
                step.link.role is Role.DENIED or step.link.is_goal or step.link.sign.meaning == ROUNDED
            )
            if not is_withheld and not step.link.mark and isinstance(step.statement, Relation | Distributed):
                self._keep_link(step)
                self._keep_ends(position)
        self.kept = len(self.steps)

    def _keep_link(self, step: Step) -> None:
        link, ruling, context = step.link, step.ruling, self.formulas.context
        statement = ruling.repaired or step.statement
        if ruling.is_alarm or ruling.reason.code is Code.AFTER_SLIP:
            doubted = Condition("", claim=link.sign.place, is_doubted=True)
            context.add(Fact(step.statement, Standing.DERIVED, self.scope, link.sign.place, (doubted,)))
            if ruling.repaired is None:
                return
        if ruling.status == "proved" and not link.is_first:
            return
        if not ruling.is_verified and not ruling.is_alarm and link.is_first:
            facts = (fact for fact in context.facts if fact.is_in_force and fact.statement != statement)
            if any(fact.statement.args[0] == statement.args[0] for fact in facts):
                context.last_variant = context.sentences
        if ruling.status != "given":
            context.add(
                Fact(
                    statement, Standing.DERIVED, self.scope, link.sign.place, _debts(step), ruling.uses_values
                )
            )
            return
        if ruling.reason.code is Code.REPEAT and any(
            f.statement == statement and f.is_in_force for f in context.facts
        ):
            return
        is_defined = ruling.reason.code is Code.DEFINITION
        name = next((side for side in statement.args if isinstance(side, Variable | Call)), None)
        if is_defined and name is not None and not any(map(trees.is_number, statement.args)):
            context.redefine(name)
        scope = (
            context.scopes[-1]
            if link.role is Role.CONDITION and Topic.GENERAL not in link.topics
            else self.scope
        )
        scope = context.lasting if scope.extent is Extent.SENTENCE and link.role is Role.ASSUMED else scope
        is_mentioned = link.role is not Role.ASSUMED and isinstance(
            trees.unsigned(statement.args[-1]), Number
        )
        standing = (
            Standing.DEFINED
            if is_defined
            and not is_mentioned
            or link.role is Role.ASSUMED
            and trees.is_number(statement.args[-1])
            else Standing.ASSUMED
        )
        Intake(context, self.formulas, link.sign.place, scope, standing).assume(statement)

    def _keep_ends(self, position: int) -> None:
        run = self.steps[: position + 1]
        if not position or not all(trees.is_equation(step.statement) for step in run):
            return
        if run[-1].ruling.is_alarm and run[-1].ruling.repaired is None:
            return
        first, last = run[0].statement.args[0], (run[-1].ruling.repaired or run[-1].statement).args[1]
        debts = tuple(dict.fromkeys(debt for step in run for debt in _debts(step)))
        if first not in walk(last):
            place = run[-1].link.sign.place
            self.formulas.context.add(
                Fact(
                    trees.equation(first, last),
                    Standing.DERIVED,
                    self.scope,
                    place,
                    debts,
                    any(s.ruling.uses_values for s in run),
                )
            )


def _debts(step: Step) -> tuple[Condition, ...]:
    if step.ruling.is_verified or step.ruling.status == "given":
        return step.ruling.conditions
    place = step.link.sign.place
    return (Condition(f"the claim on line {place.line} is true", claim=place),)
