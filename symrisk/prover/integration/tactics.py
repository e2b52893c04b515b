"""The tactics and the guesser for integrals, series and means under a density."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from symrisk.kernel import Goal, Proof, negation, subgoals
from symrisk.kernel.densities import under_density
from symrisk.kernel.integrals import Range, stated
from symrisk.kernel.limits import MEANS, frozen, is_fixed, mentions
from symrisk.language import ZERO, Domain, Op, Term, build, substitute, subterms
from symrisk.language.traverse import fresh
from symrisk.prover.closed_forms.replacement import closed_form, stated_value
from symrisk.prover.closed_forms.roots import zeros_of
from symrisk.prover.closed_forms.support import defined, replacing, tidied, written
from symrisk.prover.goal_search import Prover
from symrisk.prover.integration import integrals, series
from symrisk.prover.integration.means import is_open_mean, laws_with_density, mean_values
from symrisk.prover.integration.plan import Plan, Setting

_MOST_PLANS, _MOST_CASES = 4, 4


def has_plans(goal: Goal, term: Term) -> bool:
    """Other finite sums are left to induction."""
    if term.op is not Op.SUM:
        return term.op is Op.INTEGRAL or is_open_mean(goal, term)
    whole = Range(term.op, *term.args)
    counts = (
        part.op is Op.FUNCTION and part.data in ("binomial", "factorial") for part in subterms(whole.body)
    )
    return term.is_scalar and (whole.last is build.INFINITY or any(counts))


def plans_of(prover: Prover, goal: Goal, term: Term) -> Iterator[Plan]:
    planner = {Op.EXPECTATION: _plans_of_mean, Op.COVARIANCE: _plans_of_covariance}.get(
        term.op, _plans_of_range
    )
    return islice(planner(prover, goal, term), _MOST_PLANS)


def _plans_of_mean(prover: Prover, goal: Goal, mean: Term) -> Iterator[Plan]:
    for law in laws_with_density(goal, mean)[:1]:
        whole, _ = under_density(goal.asking(mean), mean.args[0], law)
        if known := defined(prover, goal, whole.term):
            for plan in _plans_of_range(prover, known, whole.term):
                yield Plan(plan.value, "by_density", (law,), (plan,))


def _plans_of_covariance(prover: Prover, goal: Goal, covariance: Term) -> Iterator[Plan]:
    left, right = covariance.args
    means = map(build.expectation, (left, right, build.multiply(left, right)))
    values = [closed_form(prover, goal, mean) if is_open_mean(goal, mean) else mean for mean in means]
    match values:
        case [Term() as of_left, Term() as of_right, Term() as of_product]:
            value = build.subtract(of_product, build.multiply(of_left, of_right))
            yield Plan(value, "covariance_by_means", (of_left, of_right, of_product))


def _plans_of_range(prover: Prover, goal: Goal, term: Term) -> Iterator[Plan]:
    variable, *_ = term.args
    asked = goal.asking(build.equation(term, build.zeros(term.shape)))
    domain = Domain.REAL if term.op is Op.INTEGRAL else Domain.INTEGER
    renamed = fresh(build.symbol(variable.name, *variable.shape, domain), asked.free | goal.free)
    whole, _ = stated(asked, renamed, term.op)
    planner = integrals.plans if term.op is Op.INTEGRAL else series.plans
    yield from planner(Setting(prover, asked, whole))


def by_integration(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    yield from _by_plans(prover, goal, Op.INTEGRAL, Op.SUM)


def by_densities(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Put in the values of the means that a density gives."""
    if goal.claim.op is Op.RELATION:
        yield from _by_plans(prover, goal, *MEANS)
        if pairs := list(mean_values(prover, goal)):
            yield replacing(prover, pairs, prover.prove, prover.prove)(goal)


def _by_plans(prover: Prover, goal: Goal, *ops: Op) -> Iterator[Proof | None]:
    term, _ = stated_value(goal, *ops) or (ZERO, ZERO)
    if not has_plans(goal, term):
        return
    if is_fixed(goal.claim):
        yield from (plan.proof(prover, goal) for plan in plans_of(prover, goal, term))
    elif term.op not in MEANS:
        yield prover.by(goal, "pointwise")


def guess_by_integration(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    if not has_plans(goal, term):
        return
    if not is_fixed(term):
        whole = goal.asking(build.equation(term, term))
        (fixed,) = subgoals(whole, "pointwise")
        if found := closed_form(prover, fixed, fixed.claim.args[0]):
            yield substitute(found, {new: old for old, new in frozen(whole).items()})
        return
    for plan in plans_of(prover, goal, term):
        _, known = goal.obligations(plan.value)
        yield tidied(prover, known, plan.value)


def by_binomial_cases(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """A binomial coefficient is a ratio of factorials or is 0."""
    calls = [part.args for part in subterms(goal.claim) if part.op is Op.FUNCTION and part.data == "binomial"]
    for top, bottom in calls if goal.claim.op is Op.RELATION and len(calls) <= _MOST_CASES else ():
        within = build.relation(bottom, "<=", top)
        if within.free <= goal.claim.free and is_fixed(within):
            read = goal.context().read
            if not read.sign_of(read(top) - read(bottom)) and negation(within) not in goal.hypotheses:
                yield prover.by(goal, "cases", within)
                return


def by_no_atoms(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """For conditions such as |X| > 0, which hold almost surely."""
    claim = goal.claim
    if claim.op is not Op.RELATION or claim.data not in ("!=", ">") or is_fixed(claim):
        return
    for law in laws_with_density(goal, claim) if not mentions(claim, *MEANS) else ():
        subject, read = law.args[0], goal.context().read
        gap = read(build.subtract(*claim.args))
        zeros = zeros_of(gap, read.setting.atom(subject)) if subject.op is Op.SYMBOL and gap.is_scalar else []
        points = (p for p in map(written, zeros) if build.relation(subject, "!=", p) not in goal.hypotheses)
        if point := next(points, None):
            yield prover.by(goal, "never_at", law, point)
