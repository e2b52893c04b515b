"""Plans for an integral: cut it at its kinks, then find an antiderivative or the kernel of a density."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from symrisk.kernel import Goal, replaced
from symrisk.kernel.integrals import changed, toward
from symrisk.kernel.limits import INFINITIES, MEANS, defined_at, mentions
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Poly
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import ONE, ZERO, Op, Term, build, substitute, subterms, unfold
from symrisk.language.conditions import conditions, integrates_unknown_function
from symrisk.language.functions import FUNCTIONS
from symrisk.prover.closed_forms.replacement import closed_form, resolved
from symrisk.prover.closed_forms.roots import zeros_of
from symrisk.prover.closed_forms.support import FAILURES, holds, plainly, sign_of, tidied, written
from symrisk.prover.integration import kernels
from symrisk.prover.integration.antiderivatives import antiderivative
from symrisk.prover.integration.means import laws_with_density, mean_values
from symrisk.prover.integration.plan import Multiple, Plan, Setting
from symrisk.prover.integration.unknown_functions import by_other_integrals

Planner = Callable[[Setting], Iterator[Plan]]
_POLYNOMIAL = (Op.SYMBOL, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)
# What a function with a kink is where its gap is positive, and where it is negative.
_BRANCHES: dict[str, Callable[..., tuple[Term, Term]]] = {
    "abs": lambda u: (u, build.negate(u)),
    "max": lambda u, v: (u, v),
    "min": lambda u, v: (v, u),
    "step": lambda _: (ONE, ZERO),
    "iszero": lambda _: (ZERO, ZERO),
}


def each_of(setting: Setting, *planners: Planner) -> Iterator[Plan]:
    for planner in planners:
        try:
            yield from planner(setting)
        except FAILURES:
            continue


def plans(setting: Setting) -> Iterator[Plan]:
    """The likeliest first. Whether a plan's conditions hold is left to its proof."""
    whole = setting.whole
    if integrates_unknown_function(whole.term):
        return each_of(replace(setting, is_global=True), _by_other_integrals)
    if not setting.variable.is_scalar:
        return each_of(setting, kernels.by_normal_mean)
    if len(whole.finite_ends) == 2 and _is_polynomial(setting):
        return each_of(replace(setting, is_global=True), _by_antiderivative)
    if not setting.is_forward and setting.holds(build.relation(whole.first, ">=", whole.last)):
        return _backwards(setting)
    if _moving_means(setting):
        return each_of(setting, _by_tonelli, _from_inside)
    if _kinks(setting):
        return each_of(setting, _by_pieces)
    if mentions(whole.body, Op.INTEGRAL):
        return each_of(setting, _from_inside)
    if not setting.poly:
        return iter([setting.combined([])])
    if len(whole.finite_ends) == 2:
        return each_of(
            setting, kernels.by_normal_kernels, _by_antiderivative, _by_positive_numbers, _by_limits
        )
    if whole.finite_ends:
        return each_of(setting, kernels.by_normal_kernels, _by_positive_numbers, _by_exponentials, _by_limits)
    return each_of(setting, kernels.by_normal_kernels, _by_positive_numbers, _from_centre, _by_limits)


def _is_polynomial(setting: Setting) -> bool:
    """Then the order of the ends does not matter."""
    moving = [part for part in subterms(unfold(setting.whole.body)) if setting.variable in part.free]
    is_plain = all(part.op in _POLYNOMIAL and not any(e.free for e in _exponents(part)) for part in moving)
    return is_plain and not any(setting.variable in each.free for each in conditions(setting.whole.body))


def _exponents(term: Term) -> tuple[Term, ...]:
    return term.args[1:] if term.op is Op.POWER else ()


def _by_other_integrals(setting: Setting) -> Iterator[Plan]:
    for multiples, rest in by_other_integrals(setting):
        explicit = setting.whole._replace(body=written(rest))
        if not rest:
            yield setting.combined(multiples)
        elif multiples and not integrates_unknown_function(explicit.term):
            for plan in plans(setting.over(explicit)):
                yield setting.combined([*multiples, Multiple(ONE, explicit.body, plan)])


def _backwards(setting: Setting) -> Iterator[Plan]:
    whole = setting.whole
    for plan in plans(setting.over(whole._replace(first=whole.last, last=whole.first))):
        yield Plan(build.negate(plan.value), "backwards", (setting.variable,), (plan,))


def _restated(setting: Setting, body: Term) -> Iterator[Plan]:
    for plan in plans(setting.over(setting.whole._replace(body=body))):
        yield setting.combined([Multiple(ONE, body, plan)])


def _moving_means(setting: Setting) -> list[Term]:
    return [
        part for part in subterms(setting.whole.body) if part.op in MEANS and setting.variable in part.free
    ]


def _from_inside(setting: Setting) -> Iterator[Plan]:
    """With the values of the inner integrals and means."""
    body = resolved(setting.prover, setting.inside, setting.whole.body)
    for mean, value in mean_values(setting.prover, setting.inside.asking(body)):
        body = replaced(body, mean, value)
    inner = setting.over(setting.whole._replace(body=body))
    if _moving_means(inner):
        inner = setting.over(setting.whole._replace(body=written(inner.poly)))
    if not _moving_means(inner) and not mentions(inner.whole.body, Op.INTEGRAL):
        yield from _restated(setting, inner.whole.body)


def _by_tonelli(setting: Setting) -> Iterator[Plan]:
    """As for the integral of P(X > t), where no law is given."""
    body = unfold(setting.whole.body)
    mean, *others = _moving_means(setting.over(setting.whole._replace(body=body)))
    if others or mean.op is not Op.EXPECTATION or laws_with_density(setting.goal, mean):
        return
    function = replaced(body, mean, mean.args[0])
    if inner := closed_form(setting.prover, setting.goal, setting.whole._replace(body=function).term):
        yield Plan(build.expectation(inner), "tonelli", (setting.variable, function, inner))


def _kinks(setting: Setting) -> list[Term]:
    """The calls that change their formula as the variable moves, innermost first."""
    body = unfold(setting.whole.body)
    calls = [part for part in subterms(body) if part.op is Op.FUNCTION and part.data in _BRANCHES]
    moving = [
        call for call in calls if setting.variable in call.free and replaced(body, call, ZERO) is not body
    ]
    return sorted(moving, key=lambda call: call.depth)


def _by_pieces(setting: Setting) -> Iterator[Plan]:
    call, *_ = _kinks(setting)
    gap = FUNCTIONS[call.data].kink_at(*call.args) or call.args[0]
    points = [written(zero) for zero in zeros_of(setting.read(gap), setting.atom)]
    whole = setting.whole
    for point in points:
        is_end = any(not setting.read(build.subtract(point, end)) for end in whole.finite_ends)
        halves = whole._replace(last=point), whole._replace(first=point)
        if not is_end and setting.holds(*(order for half in halves for order in half.order())):
            yield from _in_two(setting, point)
            return
    signs = ("<", "<=", ">", ">=") if setting.read.sign_of(-setting.read(gap)) else (">", "<", ">=", "<=")
    if sign := sign_of(setting.prover, setting.inside, gap, signs):
        above, below = _BRANCHES[call.data](*call.args)
        branch = replaced(unfold(whole.body), call, above if sign in (">", ">=") else below)
        yield from _restated(setting, branch)


def _in_two(setting: Setting, point: Term) -> Iterator[Plan]:
    halves = setting.whole._replace(last=point), setting.whole._replace(first=point)
    for before, after in zip(*(plans(setting.over(half)) for half in halves), strict=False):
        parameters = (setting.variable, point, before.value, after.value)
        yield Plan(build.add(before.value, after.value), "in_two", parameters, (before, after))


def _from_centre(setting: Setting) -> Iterator[Plan]:
    """The whole line is cut where a base, such as 1 + (x - μ)², is least."""
    x = setting.atom
    bases = [a.args[0] for a in nested_atoms(setting.poly) if a.kind in (Kind.FACTOR, Kind.LOG, Kind.ABS)]
    centres = [zero for base in bases if x in base.symbols for zero in zeros_of(derivative(base, x), x)]
    yield from _in_two(setting, written(centres[0]) if centres else ZERO)


def _substituted(setting: Setting, name: str, planner: Planner) -> Iterator[Plan]:
    for plan in planner(setting.over(changed(setting.whole, name))) if setting.is_forward else ():
        yield Plan(plan.value, "substitution", (setting.variable, name), (plan,))


def _by_positive_numbers(setting: Setting) -> Iterator[Plan]:
    if (setting.whole.first, setting.whole.last) == (ZERO, build.INFINITY):
        return kernels.by_positive_kernels(setting)
    return _substituted(setting, "positive", kernels.by_positive_kernels)


def _by_exponentials(setting: Setting) -> Iterator[Plan]:
    """As for a log-normal density."""
    return _substituted(setting, "line", kernels.by_normal_kernels)


def _primitive(setting: Setting, poly: Poly) -> Term | None:
    found = antiderivative(poly, setting.atom)
    if found is None:
        return None
    has_magnitude = any(atom.kind in (Kind.ABS, Kind.LOG) for atom in nested_atoms(found))
    return tidied(setting.prover, setting.inside, written(found)) if has_magnitude else written(found)


def _is_defined_at(setting: Setting, function: Term, end: Term) -> bool:
    if end in INFINITIES:
        return False
    needed, _ = defined_at(setting.goal, {setting.variable: end}, function)
    return all(plainly(setting.prover, goal) for goal in needed)


def _by_antiderivative(setting: Setting) -> Iterator[Plan]:
    whole = setting.whole
    if not (setting.is_global or all(_is_defined_at(setting, whole.body, end) for end in whole.finite_ends)):
        return
    if (primitive := _primitive(setting, setting.poly)) is not None:
        low, high = (substitute(primitive, {setting.variable: end}) for end in whole.finite_ends)
        yield Plan(
            build.subtract(high, low), "antiderivative", (setting.variable, setting.is_forward, primitive)
        )


def _by_limits(setting: Setting) -> Iterator[Plan]:
    whole, inside = setting.whole, setting.inside
    primitive = _primitive(setting, setting.poly) if setting.is_forward else None
    if primitive is None:
        return
    ends = [_at_end(setting, primitive, end, side) for end, side in ((whole.first, 1), (whole.last, -1))]
    low, high = ends
    if low is None or high is None or low in INFINITIES or high in INFINITIES:
        return
    if holds(setting.prover, inside, build.relation(whole.body, ">=", ZERO)):
        yield Plan(build.subtract(high, low), "improper", (setting.variable, primitive, low, high))


def _at_end(setting: Setting, primitive: Term, end: Term, side: int) -> Term | None:
    if _is_defined_at(setting, primitive, end):
        return substitute(primitive, {setting.variable: end})
    limit = build.limit(setting.variable, toward(primitive, setting.variable, end, side), build.INFINITY)
    known: Goal = setting.goal.asking(build.equation(limit, limit))
    return closed_form(setting.prover, known, limit)
