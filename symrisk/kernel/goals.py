"""Goals, and the rules that split one into others.

Invariant: wherever a goal's hypotheses hold, they and its claim are defined. The root goal assumes this, as
the meaning of a claim says; a rule that brings in a new term makes its conditions goals of their own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from symrisk.kernel.facts import Context, context_of, finite, require
from symrisk.kernel.normal_form.assumptions import Assumptions, is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.normal_form.poly import of
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.translate import Translator
from symrisk.language import (
    ONE,
    ZERO,
    Domain,
    Op,
    Problem,
    Term,
    build,
    rebuild,
    substitute,
    subterms,
    unfold,
)
from symrisk.language.conditions import conditions, invertible, is_integer
from symrisk.language.problem import conjuncts
from symrisk.language.term import BINDERS, STATEMENTS
from symrisk.language.traverse import fresh

FALSE = build.equation(ONE, ZERO)
_HALVES = (build.divide(ONE, build.TWO), build.number(Fraction(1, 2)))
_NEGATIONS = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Goal:
    hypotheses: tuple[Term, ...]
    claim: Term

    def context(self, entrywise: bool = False) -> Context:
        return context_of(self.hypotheses, entrywise)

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

    def _bases_to_invert(self, terms: tuple[Term, ...]) -> list[Term]:
        """A new power whose integer exponent may be negative needs an invertible base."""
        old = set(subterms(self.claim))
        powers = [t for t in subterms(*terms) if t.op is Op.POWER and t.args[1].free and t not in old]
        if not powers:
            return []
        sums = [term for term in subterms(*terms) if term.op in (Op.SUM, Op.PRODUCT)]
        ranges = [part for term in sums for part in _bounds(term.args[0], *term.args[2:4])]
        is_safe = len({term.args[0] for term in sums} - self.free) == len(sums)
        read = Translator(Assumptions((*self.hypotheses, *(ranges if is_safe else ()))))
        doubtful = [t.args[0] for t in powers if is_integer(t.args[1]) and not read.entails(read(t.args[1]))]
        return [invertible(base) for base in doubtful]


def _bounds(variable: Term, first: Term, last: Term) -> list[Term]:
    return [build.relation(variable, ">=", first), build.relation(variable, "<=", last)]


def root_goal(problem: Problem) -> Goal:
    return Goal((), problem.goal).assuming(*problem.hypotheses, *conditions(problem.goal))


def _spread(statement: Term) -> list[Term]:
    """The conjuncts of a statement, under "for all" too."""
    if statement.op is Op.FOR_ALL:
        return [
            rebuild(statement, (statement.args[0], part, *statement.args[2:]))
            for part in _spread(statement.args[1])
        ]
    return (
        [part for whole in statement.args for part in _spread(whole)]
        if statement.op is Op.ALL
        else [statement]
    )


def _moments(law: Term) -> list[Term]:
    subject, mean, covariance = law.args
    return [
        build.equation(build.expectation(subject), mean),
        build.equation(build.variance(subject), covariance),
    ]


def _implied(statement: Term) -> list[Term]:
    """What a law or an independence says that the normal form does not use by itself."""
    if statement.op is Op.FOR_ALL:
        rest = statement.args[2:]
        return [rebuild(statement, (statement.args[0], part, *rest)) for part in _implied(statement.args[1])]
    if statement.op in (Op.LAW, Op.IID) and not any(map(is_random, statement.args[1:])):
        covariance = statement.args[2]
        sign = build.relation(
            covariance, ">=" if covariance.is_scalar else "succeq", build.zeros(covariance.shape)
        )
        return [sign, *(_moments(statement) if statement.op is Op.LAW else [])]
    if statement.op is Op.INDEPENDENT and len(statement.args) == 1 and statement.args[0].op is Op.FAMILY:
        family = statement.args[0]
        i, j = (build.symbol(name, domain=Domain.INTEGER) for name in ("i~", "j~"))
        if family.is_column:
            pair = build.covariance(build.member(family, i), build.member(family, j))
            inner = build.for_all(
                j,
                build.equation(pair, build.zeros(pair.shape)),
                ONE,
                family.args[0],
                [build.relation(i, "!=", j)],
            )
            return [build.for_all(i, inner, ONE, family.args[0])]
    return []


@dataclass(frozen=True)
class Splitting:
    subgoals: Callable[..., list[Goal]]
    theorem: str | None


SPLITTINGS: dict[str, Splitting] = {}
_Split = Callable[..., list[Goal]]


def splitting(theorem: str | None = None) -> Callable[[_Split], _Split]:
    """Register `function(goal, *parameters)`, whose results together imply the goal."""

    def register(function: _Split) -> _Split:
        SPLITTINGS[function.__name__] = Splitting(function, theorem)
        return function

    return register


def subgoals(goal: Goal, name: str, *parameters: Any) -> list[Goal]:
    require(name in SPLITTINGS, f"there is no rule {name!r}")
    return SPLITTINGS[name].subgoals(goal, *parameters)


@splitting()
def assumption(goal: Goal) -> list[Goal]:
    require(goal.claim in goal.hypotheses, "the claim is not a hypothesis")
    return []


@splitting()
def absurd(goal: Goal) -> list[Goal]:
    return [goal.asking(FALSE)]


@splitting()
def each(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.ALL, "the claim is not a chain")
    return [goal.asking(part) for part in conjuncts(goal.claim)]


@splitting()
def arbitrary(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.FOR_ALL, "the claim is not about every index")
    variable, body, first, last, *guards = goal.claim.args
    chosen = fresh(variable, goal.free)
    body, *guards = (substitute(part, {variable: chosen}) for part in (body, *guards))
    return [goal.asking(body).assuming(*_bounds(chosen, first, last), *guards, *conditions(body))]


@splitting()
def lemma(goal: Goal, statement: Term) -> list[Goal]:
    require(statement.op in STATEMENTS, "a lemma is a statement")
    goals, known = goal.obligations(statement)
    return [*goals, known.asking(statement), known.assuming(statement)]


def negation(relation: Term) -> Term:
    """Of a relation that is not random, since "almost surely" does not negate."""
    is_plain = relation.op is Op.RELATION and relation.data in _NEGATIONS and not is_random(relation)
    require(
        is_plain and (relation.args[0].is_scalar or "=" in (relation.data, _NEGATIONS[relation.data])),
        "this has no negation",
    )
    return build.relation(relation.args[0], _NEGATIONS[relation.data], relation.args[1])


@splitting()
def cases(goal: Goal, relation: Term) -> list[Goal]:
    goals, known = goal.obligations(relation)
    return [*goals, known.assuming(relation), known.assuming(negation(relation))]


@splitting("induction")
def induction(goal: Goal, counter: Term, start: int) -> list[Goal]:
    claim, first = goal.claim, build.number(start)
    require(
        counter.op is Op.SYMBOL and counter.domain in (Domain.NATURAL, Domain.SIZE), "this does not count"
    )
    require(start >= (counter.domain is Domain.SIZE), "the counter never has that value")
    require(
        not any(counter in size.free for term in subterms(claim) for size in _sizes(term)), "it is a size"
    )
    require(
        not any(counter in h.free and is_random(h) for h in goal.hypotheses), "a law mentions the counter"
    )
    fixed = Goal(tuple(h for h in goal.hypotheses if counter not in h.free), FALSE)
    onward = build.relation(counter, ">=", first)
    goals, known = fixed.assuming(onward).obligations(claim)
    base, following = (substitute(claim, {counter: value}) for value in (first, build.add(counter, ONE)))
    return [
        goal.asking(onward),
        *goals,
        fixed.asking(base).assuming(*conditions(base)),
        known.asking(following).assuming(*conditions(following), claim),
    ]


def _sizes(term: Term) -> Iterable[Term]:
    return (*term.shape, *(term.args if term.op is Op.FAMILY else ()))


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


@splitting()
def replace(goal: Goal, old: Term, new: Term) -> list[Goal]:
    """`old` is in the claim, so it is defined; outside any binder of its variables, or nothing changes."""
    require(old.op not in (*STATEMENTS, Op.SYMBOL, Op.FAMILY, Op.GROUP, Op.NUMBER), "this cannot be replaced")
    claim = replaced(goal.claim, old, new)
    require(claim is not goal.claim, "the term is not in the claim")
    goals, known = goal.obligations(old, new)
    return [*goals, known.asking(build.equation(old, new)), known.asking(claim).assuming(*conditions(claim))]


def _require_jointly_normal(goal: Goal, terms: Iterable[Term]) -> None:
    read = goal.context().read
    polys = [read(term) for term in terms]
    require(all(map(is_affine, polys)), "this is not affine")
    variables = frozenset().union(*(poly.randoms for poly in polys))
    require(read.randomness.are_normal(variables), "the variables are not known to be jointly normal")


@splitting("an affine function of independent normal variables is normal")
def law(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.LAW, "the claim is not a law")
    if goal.claim.data == "normal":
        _require_jointly_normal(goal, goal.claim.args[:1])
    return [goal.asking(statement) for statement in _moments(goal.claim)]


@splitting("uncorrelated jointly normal vectors are independent")
def uncorrelated(goal: Goal) -> list[Goal]:
    parts = goal.claim.args
    require(goal.claim.op is Op.INDEPENDENT and len(parts) > 1, "the claim is not an independence")
    require(
        all(part.is_column and part.op not in (Op.GROUP, Op.FAMILY) for part in parts),
        "these are not vectors",
    )
    _require_jointly_normal(goal, parts)
    pairs = (build.covariance(one, other) for one, other in combinations(parts, 2))
    return [goal.asking(build.equation(pair, build.zeros(pair.shape))) for pair in pairs]


@splitting("the mean of an inverse Wishart matrix is infinite when the sizes differ by at most 1")
def divergence(goal: Goal, weight: Term) -> list[Goal]:
    """The mean is finite but for `weight` times one that is infinite."""
    require(goal.claim.op is Op.RELATION and goal.claim.data == "=", "the claim is not an equation")
    mean, value = goal.claim.args
    require(mean.op is Op.EXPECTATION and value is build.INFINITY, "the claim is not that a mean is ∞")
    body = unfold(mean.args[0])
    is_square = body.op is Op.POWER and body.args[1] is build.TWO and body.is_scalar
    require(is_square or len(goal.context().read(body).terms) == 1, "the mean may be ∞ - ∞")
    goals, known = goal.obligations(weight)
    read = known.context().read
    infinite = [atom for atom in read(mean).atoms() if atom.kind is Kind.INFINITE]
    require(infinite, "no part of the mean is known to be infinite")
    finite(cancel(read(mean) - finite(read(weight)) * of(infinite[0])))
    return [*goals, known.asking(build.relation(weight, ">", ZERO))]


@splitting("a mean keeps an order that holds almost surely")
def under_the_mean(goal: Goal) -> list[Goal]:
    """Each side is a mean under one conditioning, or has nothing random in it."""
    claim = goal.claim
    require(
        claim.op is Op.RELATION and claim.data in ("<=", ">=", "preceq", "succeq"), "this is no weak order"
    )
    means = [side for side in claim.args if side.op is Op.EXPECTATION]
    require(len({mean.args[1:] for mean in means}) == 1, "the sides are not means under one conditioning")
    require(all(side in means or not is_random(side) for side in claim.args), "a side is random")
    inside = rebuild(claim, [side.args[0] if side in means else side for side in claim.args])
    goals, known = goal.obligations(inside)
    return [*goals, known.asking(inside)]


@splitting("a positive semidefinite matrix has a unique such square root")
def square_root(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.RELATION and goal.claim.data == "=", "the claim is not an equation")
    root, value = goal.claim.args
    is_root = root.op is Op.POWER and not root.is_scalar and root.args[1] in _HALVES
    require(is_root, "the left side is not the square root of a matrix")
    sign = build.relation(value, "succeq", build.zeros(value.shape))
    return [goal.asking(sign), goal.asking(build.equation(build.power(value, 2), root.args[0]))]
