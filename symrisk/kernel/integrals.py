"""Rules that conclude the value of an integral or a series. Each shows that it converges; none assumes it.

A rule names the variable afresh, and itself shows that the body is defined inside the range. Goals that are
about other integrals come last.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symrisk.kernel.context import require
from symrisk.kernel.limits import INFINITIES, defined_at, is_fixed, mentions, tending, unused, without_kinks
from symrisk.kernel.sequent import FALSE, Goal, bounds
from symrisk.kernel.standard_integrals import INTEGRALS, SERIES, Standard, standard_integral, standard_series
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms
from symrisk.language.build import INFINITY, MINUS_INFINITY
from symrisk.language.conditions import convergence, is_integer
from symrisk.language.functions import call
from symrisk.language.table_formulas import PI, Expr


class Range(NamedTuple):
    """An integral or a sum, by its parts."""

    op: Op
    variable: Term
    body: Term
    first: Term
    last: Term

    @property
    def term(self) -> Term:
        return build.node(self.op, self.variable, self.body, self.first, self.last)

    @property
    def finite_ends(self) -> list[Term]:
        return [end for end in (self.first, self.last) if end not in INFINITIES]

    def renamed(self, variable: Term) -> Range:
        return self._replace(variable=variable, body=substitute(self.body, {self.variable: variable}))

    def order(self) -> list[Term]:
        """That an integral does not run backwards."""
        is_open = self.op is Op.INTEGRAL and len(self.finite_ends) == 2
        return [build.relation(self.first, "<=", self.last)] if is_open else []

    def interior(self) -> list[Term]:
        """What is known of the variable. The ends of an integral do not count."""
        if self.op is Op.SUM:
            return bounds(self.variable, self.first, self.last)[: len(self.finite_ends)]
        sides = ((">", self.first), ("<", self.last))
        return [build.relation(self.variable, sign, end) for sign, end in sides if end not in INFINITIES]


def is_explicit(term: Term) -> bool:
    """Whether it is a finite quantity wherever its conditions hold. An opaque limit need not be."""
    return INFINITY not in subterms(term) and not mentions(term, Op.LIMIT, Op.OPTIMUM, Op.INTEGRAL)


def stated(goal: Goal, variable: Term, *ops: Op) -> tuple[Range, Term]:
    """The claim "integral = value", over a variable that is free nowhere."""
    claim = goal.claim
    is_stated = claim.op is Op.RELATION and claim.data == "=" and claim.args[0].op in ops
    require(is_stated, "the claim does not give the value of an integral or a sum")
    term, value = claim.args
    whole = Range(term.op, *term.args)
    require(is_fixed(claim), "the claim is random")
    runs_forward = whole.first is not INFINITY and whole.last is not MINUS_INFINITY
    are_plain = all(map(is_integer if term.op is Op.SUM else is_explicit, whole.finite_ends))
    has_start = term.op is Op.INTEGRAL or whole.first is not MINUS_INFINITY
    require(runs_forward and are_plain and has_start, "the range is not understood")
    domains = [Domain.REAL] if term.op is Op.INTEGRAL else [Domain.INTEGER]
    domains += [Domain.NATURAL] if term.op is Op.SUM and whole.first is ZERO else []
    fits = variable.op is Op.SYMBOL and variable.shape == whole.variable.shape and variable.domain in domains
    is_new = variable.name not in {symbol.name for symbol in goal.free} if fits else False
    require(is_new, "the new variable is in use, or is of another kind")
    return whole.renamed(variable), value


def _on_the_line(goal: Goal, variable: Term) -> tuple[Range, Term]:
    whole, value = stated(goal, variable, Op.INTEGRAL)
    require(variable.is_scalar, "the integral is not over an interval")
    return whole, value


def require_constants(variable: Term, *terms: Term) -> None:
    are_constant = all(is_explicit(term) and is_fixed(term) and variable not in term.free for term in terms)
    require(are_constant, "a constant is not explicit, or mentions the variable")


def valued(goal: Goal, *pairs: tuple[Range, Term]) -> list[Goal]:
    """The goals that new integrals have these values. What a variable must meet is left to those goals."""
    claims = [build.equation(whole.term, value) for whole, value in pairs]
    of_values, known = goal.obligations(*(value for _, value in pairs))
    return [*of_values, *known.asking(build.all_of(*claims)).showing(*claims)]


def without_claim(goal: Goal, *statements: Term) -> Goal:
    """Without the claim, whose terms would otherwise count as defined at each value of the variable."""
    return goal.asking(FALSE).assuming(*statements)


def linearity(goal: Goal, variable: Term, is_local: bool, *parts: tuple[Term, Term, Term]) -> list[Goal]:
    """The body is a sum of multiples. Each part is (a coefficient, a function, the function's integral).

    If `is_local` the body need be so only inside the range, which then may not run backwards.
    """
    whole, value = stated(goal, variable, Op.INTEGRAL, Op.SUM)
    results = (result for *_, result in parts)
    explicit = [v for v in results if v.op is not Op.INTEGRAL or convergence(v) not in goal.hypotheses]
    require_constants(variable, *(coefficient for coefficient, *_ in parts), *explicit)
    nothing = [] if parts else [build.zeros(value.shape)]
    combined = build.add(
        *nothing, *(build.multiply(coefficient, function) for coefficient, function, _ in parts)
    )
    total = build.add(*nothing, *(build.multiply(coefficient, result) for coefficient, _, result in parts))
    order, interior = (whole.order(), whole.interior()) if is_local else ([], [])
    return [
        *without_claim(goal, *interior).showing(build.equation(whole.body, combined)),
        *goal.showing(*order, build.equation(total, value)),
        *valued(goal, *((whole._replace(body=function), result) for _, function, result in parts)),
    ]


def in_two(goal: Goal, variable: Term, point: Term, before: Term, after: Term) -> list[Goal]:
    """The point need not lie between the ends, as an integral that runs backwards is negated."""
    whole, value = _on_the_line(goal, variable)
    require_constants(variable, point, before, after)
    halves = (whole._replace(last=point), before), (whole._replace(first=point), after)
    total = build.equation(build.add(before, after), value)
    return [*goal.showing(total), *valued(goal, *halves)]


def backwards(goal: Goal, variable: Term) -> list[Goal]:
    whole, value = _on_the_line(goal, variable)
    turned = whole._replace(first=whole.last, last=whole.first)
    return valued(goal, (turned, build.negate(value)))


class _Change(NamedTuple):
    """x as a smooth monotone function of u, which takes the range of u onto that of x."""

    value: Expr
    rate: Expr  # |dx/du|
    first: Term = ZERO  # where u starts. It runs to ∞.


def _to_positive_numbers(u: Expr, first: Term, last: Term) -> _Change:
    a, b = Expr(first), Expr(last)
    match first is MINUS_INFINITY, last is INFINITY:
        case True, True:
            return _Change(call("log", u), 1 / u)
        case True, False:
            return _Change(b - u, Expr(ONE))
        case False, True:
            return _Change(a + u, Expr(ONE))
    return _Change((a + b * u) / (1 + u), (b - a) / (1 + u) ** 2)


def _to_the_line(u: Expr, first: Term, last: Term) -> _Change:
    require(first is not MINUS_INFINITY and last is INFINITY, "the range is not from a number to ∞")
    return _Change(Expr(first) + call("exp", u), call("exp", u), MINUS_INFINITY)


CHANGES: dict[str, Callable[[Expr, Term, Term], _Change]] = {
    "positive": _to_positive_numbers,
    "line": _to_the_line,
}


def changed(whole: Range, name: str) -> Range:
    change = CHANGES[name](Expr(whole.variable), whole.first, whole.last)
    body = build.multiply(change.rate.term, substitute(whole.body, {whole.variable: change.value.term}))
    return whole._replace(body=body, first=change.first, last=INFINITY)


def substitution(goal: Goal, variable: Term, name: str) -> list[Goal]:
    """If the ends are equal, the new body is 0, and so are both integrals."""
    whole, value = _on_the_line(goal, variable)
    return [*goal.showing(*whole.order()), *valued(goal, (changed(whole, name), value))]


def from_zero(whole: Range, earlier: int) -> tuple[Range, list[Term]]:
    """A sum that starts some terms earlier, over an index from 0; and the terms that it gains."""
    offset = build.subtract(whole.first, build.number(earlier))
    last = whole.last if whole.last is INFINITY else build.subtract(whole.last, offset)
    body = substitute(whole.body, {whole.variable: build.add(whole.variable, offset)})
    gained = [substitute(body, {whole.variable: build.number(at)}) for at in range(earlier)]
    return Range(Op.SUM, whole.variable, body, ZERO, last), gained


def reindex(goal: Goal, index: Term, earlier: int) -> list[Goal]:
    whole, value = stated(goal, index, Op.SUM)
    require(earlier >= 0, "a sum cannot start later")
    longer, gained = from_zero(whole, earlier)
    reaches = (
        [] if whole.last is INFINITY else [build.relation(build.add(whole.last, ONE), ">=", whole.first)]
    )
    return [*goal.showing(*reaches), *valued(goal, (longer, build.add(value, *gained)))]


def _slope_goals(inside: Goal, whole: Range, primitive: Term) -> list[Goal]:
    """The primitive is analytic, and the body is its derivative."""
    require(is_explicit(primitive) and is_fixed(primitive), "the antiderivative is not explicit")
    goals, known = inside.obligations(without_kinks(primitive, whole.variable))
    return [*goals, *known.showing(build.equation(build.derivative(whole.variable, primitive), whole.body))]


def antiderivative(goal: Goal, variable: Term, is_local: bool, primitive: Term) -> list[Goal]:
    """On a closed interval or, unless `is_local`, on the whole line."""
    whole, value = _on_the_line(goal, variable)
    require(len(whole.finite_ends) == 2, "the range is not finite")
    closed = without_claim(goal, *bounds(variable, whole.first, whole.last) if is_local else ())
    low, high = (substitute(primitive, {variable: end}) for end in whole.finite_ends)
    total = build.equation(build.subtract(high, low), value)
    return [*_slope_goals(closed, whole, primitive), *goal.showing(*whole.order() if is_local else (), total)]


def improper(goal: Goal, variable: Term, primitive: Term, low: Term, high: Term) -> list[Goal]:
    """The antiderivative tends to `low` and `high` at the ends. A body of one sign converges absolutely."""
    whole, value = _on_the_line(goal, variable)
    require_constants(variable, low, high)
    inside = without_claim(goal, *whole.interior())
    goals = _slope_goals(inside, whole, primitive) + inside.showing(build.relation(whole.body, ">=", ZERO))
    goals += goal.showing(*whole.order(), build.equation(build.subtract(high, low), value))
    for end, side, result in ((whole.first, 1, low), (whole.last, -1, high)):
        if end not in INFINITIES and result is substitute(primitive, {variable: end}):
            goals += defined_at(goal, {variable: end}, primitive)[0]  # it is continuous where it is defined
        else:
            goals += tending(goal, variable, toward(primitive, variable, end, side), result)
    return goals


def toward(function: Term, variable: Term, end: Term, side: int) -> Term:
    """The function along a path that tends to an end, from above if the side is 1, as the variable grows."""
    if end in INFINITIES:
        return function if end is INFINITY else substitute(function, {variable: build.negate(variable)})
    return substitute(function, {variable: build.add(end, build.divide(build.number(side), variable))})


def _by_table(goal: Goal, whole: Range, value: Term, known: Standard) -> list[Goal]:
    is_same = whole.body is known.body and (whole.first, whole.last) == known.ends
    require(is_same, "this is not that standard integral or series")
    goals, conditions_hold = goal.showing(*known.conditions), goal.assuming(*known.conditions)
    return [*goals, *conditions_hold.showing(build.equation(known.value, value))]


def known_integral(
    goal: Goal, variable: Term, name: str, orders: tuple[int, ...], *parameters: Term
) -> list[Goal]:
    whole, value = _on_the_line(goal, variable)
    require(name in INTEGRALS and min(orders) >= 0, "there is no such standard integral")
    finite = parameters[:-2] if name == "normal" else parameters  # its last two are the ends
    require_constants(variable, *finite)
    return _by_table(goal, whole, value, standard_integral(name, variable, orders, parameters))


def known_series(goal: Goal, index: Term, name: str, order: int, *parameters: Term) -> list[Goal]:
    whole, value = stated(goal, index, Op.SUM)
    require(name in SERIES and order >= 0, "there is no such standard series")
    require(name != "hypergeometric" or all(map(is_integer, parameters)), "a count is not an integer")
    require_constants(index, *parameters)
    return _by_table(goal, whole, value, standard_series(name, index, order, parameters))


def normal_weight(variable: Term, precision: Term, linear: Term) -> tuple[Term, Term]:
    """exp(bᵀx - xᵀAx/2), and its integral over the whole space."""
    row, covariance = build.transpose(variable), build.inverse(precision)
    exponent = Expr(build.multiply(row, linear)) - Expr(build.multiply(row, precision, variable)) / 2
    peak = call("exp", Expr(build.multiply(build.transpose(linear), covariance, linear)) / 2)
    volume = (2 * PI) ** (Expr(variable.shape.rows) / 2) / call("sqrt", Expr(build.determinant(precision)))
    return call("exp", exponent).term, (volume * peak).term


def as_normal_mean(
    goal: Goal, variable: Term, factor: Term, precision: Term, linear: Term
) -> tuple[Goal, Term]:
    """The goal with a new normal vector W of precision A and mean A⁻¹b, and the mean of the factor at W."""
    if variable not in factor.free:
        return goal, factor
    name = unused(variable, goal, variable, factor, precision, linear).name
    vector, covariance = build.symbol(name, *variable.shape, Domain.RANDOM), build.inverse(precision)
    law = build.law(vector, build.multiply(covariance, linear), covariance, "normal")
    return goal.assuming(law), build.expectation(substitute(factor, {variable: vector}))


def normal_integral(goal: Goal, variable: Term, factor: Term, precision: Term, linear: Term) -> list[Goal]:
    """Over the whole space, a factor times the kernel of a normal density."""
    whole, value = stated(goal, variable, Op.INTEGRAL)
    is_plain = (
        is_fixed(factor) and is_explicit(factor) and not mentions(factor, Op.EXPECTATION, Op.COVARIANCE)
    )
    require(is_plain and not whole.finite_ends, "this is no explicit factor, over the whole space")
    require_constants(variable, precision, linear)
    weight, mass = normal_weight(variable, precision, linear)
    is_definite = build.relation(
        precision, ">" if precision.is_scalar else "succ", build.zeros(precision.shape)
    )
    goals, definite = goal.showing(is_definite), goal.assuming(is_definite)
    needed, known = definite.obligations(mass)
    goals += [
        *needed,
        *without_claim(known).showing(build.equation(whole.body, build.multiply(weight, factor))),
    ]
    with_law, mean = as_normal_mean(known, variable, factor, precision, linear)
    return [*goals, *with_law.showing(build.equation(build.multiply(mass, mean), value))]
