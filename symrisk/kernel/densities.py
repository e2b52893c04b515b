"""Rules that turn a mean into an integral or a series, and that exchange the two by Tonelli's theorem."""

from __future__ import annotations

from symrisk.kernel.context import require
from symrisk.kernel.integrals import Range, is_explicit, stated, valued, without_claim
from symrisk.kernel.limits import MEANS, is_fixed, sides, unused
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.sequent import Goal
from symrisk.language import ZERO, Domain, Op, Term, build, law_statements, rebuild, unfold
from symrisk.language.laws import LAWS
from symrisk.language.term import BINDERS


def _with_value(root: Term, subject: Term, value: Term) -> Term:
    """A random variable at one of its values. An inner mean, as in X - E[X], stays as it is."""
    done: dict[Term, Term] = {subject: value}

    def visit(term: Term) -> Term:
        if term not in done and (subject not in term.free or is_fixed(term)):
            return term
        if term not in done:
            is_bound = term.op in BINDERS and subject in term.args[: BINDERS[term.op][0]]
            require(term.op not in MEANS and not is_bound, "the variable is conditioned on, or is varied")
            done[term] = rebuild(term, list(map(visit, term.args)))
        return done[term]

    return visit(unfold(root))


def under_density(goal: Goal, body: Term, law: Term) -> tuple[Range, Term]:
    """The mean of the body as an integral or a sum over one variable; and the body at a value of that."""
    subject, *parameters = law.args
    is_plain = law.op is Op.LAW and subject.op is Op.SYMBOL and subject.is_scalar and body.is_scalar
    require(is_plain and law in goal.hypotheses, "this is not the given law of a scalar")
    require(not any(map(is_random, parameters)), "a parameter of the law is random")
    is_discrete = LAWS[law.data].is_discrete
    like = build.symbol("k", domain=Domain.INTEGER) if is_discrete else build.symbol("x")
    point = unused(like, goal, body)
    inside = _with_value(body, subject, point)
    if not is_fixed(inside):
        read = goal.fresh_context().read
        own, others = read.setting.atom(subject), (s for s in inside.free if s.domain is Domain.RANDOM)
        blocks = read.randomness.blocks(frozenset({own, *map(read.setting.atom, others)}))
        require(frozenset([own]) in blocks, "the other variables are not known to be independent of it")
    weighted = build.multiply(
        inside if is_fixed(inside) else build.expectation(inside),
        law_statements.density(rebuild(law, (point, *parameters))),
    )
    low, high = law_statements.ends(law)
    op = Op.SUM if is_discrete else Op.INTEGRAL
    return Range(op, point, weighted, low or build.MINUS_INFINITY, high or build.INFINITY), inside


def by_density(goal: Goal, law: Term) -> list[Goal]:
    """A series, or a mean over several variables, converges absolutely because its body is not negative."""
    mean, value = sides(goal, Op.EXPECTATION)
    whole, inside = under_density(goal, mean.args[0], law)
    needs_sign = not is_fixed(inside) or (whole.op is Op.SUM and whole.last is build.INFINITY)
    signs = [build.relation(inside, ">=", ZERO)] if needs_sign else []
    return [*without_claim(goal, *whole.interior()).showing(*signs), *valued(goal, (whole, value))]


def covariance_by_means(goal: Goal, of_left: Term, of_right: Term, of_product: Term) -> list[Goal]:
    covariance, value = sides(goal, Op.COVARIANCE)
    left, right = covariance.args
    means = {left: of_left, right: of_right, build.multiply(left, right): of_product}
    is_plain = covariance.is_scalar and (left is not right or of_left is of_right)
    require(is_plain and all(map(is_explicit, means.values())), "these are not the finite means of scalars")
    total = build.equation(build.subtract(of_product, build.multiply(of_left, of_right)), value)
    return goal.showing(
        total, *(build.equation(build.expectation(body), mean) for body, mean in means.items())
    )


def tonelli(goal: Goal, variable: Term, function: Term, inner: Term) -> list[Goal]:
    """The body is the mean of a function that is not negative, and whose own integral is `inner`."""
    whole, value = stated(goal, variable, Op.INTEGRAL)
    require(is_explicit(inner) and variable not in inner.free, "the inner integral is not explicit")
    pointwise = build.equation(whole.body, build.expectation(function)), build.relation(function, ">=", ZERO)
    return [
        *without_claim(goal, *whole.interior()).showing(*pointwise),
        *goal.showing(*whole.order(), build.equation(build.expectation(inner), value)),
        *valued(goal, (whole._replace(body=function), inner)),
    ]


def never_at(goal: Goal, law: Term, point: Term) -> list[Goal]:
    """A variable with a density almost surely differs from any one number."""
    subject, *parameters = law.args
    is_given = law.op is Op.LAW and law in goal.hypotheses and subject.is_scalar
    is_continuous = is_given and LAWS[law.data].density is not None and not LAWS[law.data].is_discrete
    require(is_continuous and not any(map(is_random, (point, *parameters))), "the law may have an atom there")
    spread = [build.relation(parameters[-1], ">", ZERO)] if law.data == "normal" else []
    return [
        *goal.showing(*spread, build.equation(point, point)),
        goal.assuming(build.relation(subject, "!=", point)),
    ]
