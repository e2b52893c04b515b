"""A goal is a sequent: hypotheses, and a claim to be shown from them.

Invariant: wherever a goal's hypotheses hold, they and its claim are defined. The root goal assumes this, as
the meaning of a claim says; a rule that brings in a new term makes its conditions goals of their own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symrisk.kernel.context import Context, context_of, require
from symrisk.kernel.normal_form.assumptions import Assumptions, is_random
from symrisk.kernel.normal_form.translate import Translator
from symrisk.language import (
    ONE,
    ZERO,
    Domain,
    Op,
    Problem,
    Term,
    build,
    law_statements,
    rebuild,
    subterms,
)
from symrisk.language.auxiliary import auxiliary
from symrisk.language.conditions import conditions, invertible, is_integer
from symrisk.language.laws import LAWS
from symrisk.language.term import BINDERS

FALSE = build.equation(ONE, ZERO)
_NEGATIONS = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Goal:
    hypotheses: tuple[Term, ...]
    claim: Term

    def context(self, entrywise: bool = False) -> Context:
        """One that is shared, for search."""
        return context_of(self.hypotheses, entrywise)

    def fresh_context(self, entrywise: bool = False) -> Context:
        return Context(self.hypotheses, entrywise)

    def asking(self, claim: Term) -> Goal:
        """The same hypotheses, and a claim that the caller knows to be defined under them."""
        return Goal(self.hypotheses, claim)

    def assuming(self, *statements: Term) -> Goal:
        """More hypotheses, with all that they imply outright."""
        stated = [part for statement in statements for part in _spread(statement)]
        implied = [part for statement in stated for part in _implied(statement)]
        return Goal(
            tuple(dict.fromkeys((*self.hypotheses, *conditions(*stated), *stated, *implied))), self.claim
        )

    @property
    def free(self) -> frozenset[Term]:
        return self.claim.free.union(*(hypothesis.free for hypothesis in self.hypotheses))

    def obligations(self, *terms: Term) -> tuple[list[Goal], Goal]:
        """The goals that show the terms to be defined, and this goal with that known."""
        goals, known = [], self
        for condition in (*conditions(*terms), *self._bases_to_invert(terms)):
            if condition not in known.hypotheses:
                goals.append(known.asking(condition))
                known = known.assuming(condition)
        return goals, known

    def showing(self, *statements: Term) -> list[Goal]:
        """The goals that show new statements to be defined, and to hold."""
        goals, known = self.obligations(*statements)
        return [*goals, *map(known.asking, statements)]

    def _bases_to_invert(self, terms: tuple[Term, ...]) -> list[Term]:
        """A new power whose integer exponent may be negative needs an invertible base."""
        old = set(subterms(self.claim))
        powers = [term.args for term in subterms(*terms) if term.op is Op.POWER and term not in old]
        powers = [(base, exponent) for base, exponent in powers if exponent.free and is_integer(exponent)]
        if not powers:
            return []
        sums = [term.args for term in subterms(*terms) if term.op in (Op.SUM, Op.PRODUCT)]
        ranges = [bound for index, _, first, last in sums for bound in bounds(index, first, last)]
        if len({index for index, *_ in sums} - self.free) < len(sums):
            ranges = []  # a name that is used twice may have another range in each place
        read = Translator(Assumptions((*self.hypotheses, *ranges)))
        return [invertible(base) for base, exponent in powers if not read.entails(read(exponent))]


def bounds(variable: Term, first: Term, last: Term) -> list[Term]:
    return [build.relation(variable, ">=", first), build.relation(variable, "<=", last)]


def sizes_of(term: Term) -> tuple[Term, ...]:
    """Its rows and columns, and the count of a family."""
    return (*term.shape, *term.args) if term.op is Op.FAMILY else term.shape


def root_goal(problem: Problem) -> Goal:
    return Goal((), problem.goal).assuming(*problem.hypotheses, *conditions(problem.goal))


def _under_for_all(statement: Term, parts_of: Callable[[Term], list[Term]]) -> list[Term]:
    variable, body, *rest = statement.args
    return [rebuild(statement, (variable, part, *rest)) for part in parts_of(body)]


def _spread(statement: Term) -> list[Term]:
    """The conjuncts of a statement, under "for all" too."""
    if statement.op is Op.FOR_ALL:
        return _under_for_all(statement, _spread)
    if statement.op is Op.CONDITIONAL and not any(map(is_random, statement.args[1:])):
        return [statement.args[0]]
    if statement.op is Op.ALL:
        return [part for whole in statement.args for part in _spread(whole)]
    return [statement]


def moment_equations(law: Term) -> list[Term]:
    subject, (mean, covariance) = law.args[0], law_statements.moments(law)
    return [
        build.equation(build.expectation(subject), mean),
        build.equation(build.variance(subject), covariance),
    ]


def _implied(statement: Term) -> list[Term]:
    """What a law or an independence says that the normal form does not use by itself."""
    if statement.op is Op.FOR_ALL:
        return _under_for_all(statement, _implied)
    if statement.op in (Op.LAW, Op.IID):
        return _implied_by_law(statement)
    if statement.op is Op.CONDITIONAL and statement.args[0].op is not Op.INDEPENDENT:
        return [*_spread_of(statement.args[0]), *law_statements.support(statement.args[0])]
    if statement.op is Op.INDEPENDENT:
        family, *others = statement.args
        if not others and family.op is Op.FAMILY and family.is_column:
            return [_uncorrelated_members(family)]
    return []


def _implied_by_law(law: Term) -> list[Term]:
    _, *parameters = law.args
    if any(map(is_random, parameters)):
        return []
    has_equations = law.op is Op.LAW and law_statements.has_two_moments(law)
    return [*_spread_of(law), *law_statements.support(law), *(moment_equations(law) if has_equations else [])]


def _spread_of(law: Term) -> list[Term]:
    """The sign of a covariance that is a parameter."""
    if not LAWS[law.data].by_moments:
        return []
    _, covariance = law_statements.moments(law)
    return [
        build.relation(covariance, ">=" if covariance.is_scalar else "succeq", build.zeros(covariance.shape))
    ]


def _uncorrelated_members(family: Term) -> Term:
    (count,) = family.args
    i, j = (auxiliary(name, domain=Domain.INTEGER) for name in ("i", "j"))
    covariance = build.covariance(build.member(family, i), build.member(family, j))
    is_zero = build.equation(covariance, build.zeros(covariance.shape))
    return build.for_all(i, build.for_all(j, is_zero, ONE, count, [build.relation(i, "!=", j)]), ONE, count)


def negation(relation: Term) -> Term:
    """Of a relation that is not random, since "almost surely" does not negate."""
    is_plain = relation.op is Op.RELATION and relation.data in _NEGATIONS and not is_random(relation)
    require(is_plain, "this has no negation")
    left, right = relation.args
    require(left.is_scalar or relation.data in ("=", "!="), "matrices are not totally ordered")
    return build.relation(left, _NEGATIONS[relation.data], right)


def replaced(root: Term, old: Term, new: Term) -> Term:
    """Replace a subterm, except where a binder could change what it means."""
    done: dict[Term, Term] = {old: new}

    def visit(term: Term) -> Term:
        if term not in done:
            count, outside = BINDERS.get(term.op, (0, ()))
            captures = any(v in old.free or v in new.free for v in term.args[:count])
            is_closed = captures or (term.op is Op.DERIVATIVE and is_random(old))
            args = [
                arg if at < count or (is_closed and at not in outside) else visit(arg)
                for at, arg in enumerate(term.args)
            ]
            done[term] = rebuild(term, args)
        return done[term]

    return visit(root)
