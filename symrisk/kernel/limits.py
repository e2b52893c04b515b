"""Rules that conclude the value of a limit. Each shows that the limit exists; none assumes it.

Every limit is first restated at +∞. There "lim f = v" says too that f is defined from some point on.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import factorial

from symrisk.kernel.context import require
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.sequent import FALSE, Goal
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms, transform, unfold
from symrisk.language.auxiliary import fixed_copy
from symrisk.language.conditions import conditions, is_integer
from symrisk.language.functions import FUNCTIONS, Trait
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh

MINUS_INFINITY = build.negate(build.INFINITY)
INFINITIES = (build.INFINITY, MINUS_INFINITY)
MEANS = (Op.EXPECTATION, Op.COVARIANCE)
_LAWS = (Op.LAW, Op.IID, Op.INDEPENDENT, Op.FOR_ALL)

# The nodes that are continuous in all of their args, wherever they are defined.
_CONTINUOUS = frozenset(
    {
        *(Op.SYMBOL, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT),
        *(Op.NORM, Op.INNER, Op.MATRIX, Op.DIAGONAL, Op.DIAGONAL_MATRIX),
    }
)


def mentions(term: Term, *ops: Op) -> bool:
    return any(part.op in ops for part in subterms(term))


def is_fixed(term: Term) -> bool:
    """Whether each random variable in a term is averaged out."""
    if not is_random(term):
        return True
    if term.op is Op.NAMED:  # P(X > t) holds its event too, for printing
        return is_fixed(term.args[0])
    if term.op is Op.NAMED:
        return is_fixed(term.args[0])
    if term.op is Op.EXPECTATION and len(term.args) == 1:  # it is conditioned on nothing
        return True
    if term.op is Op.COVARIANCE and len(term.args) == 2:
        return True
    return term.op not in VARIABLES and all(map(is_fixed, dict.fromkeys(term.args)))


def is_in_law(goal: Goal, variable: Term, body: Term) -> bool:
    return is_random(body) and any(variable in h.free and is_random(h) for h in goal.hypotheses)


def is_continuous(term: Term, variables: Collection[Term]) -> bool:
    """On the set where it is defined."""
    moving = [part for part in subterms(unfold(term)) if not part.free.isdisjoint(variables)]
    return all(_is_continuous_node(part, variables) for part in moving)


def _is_continuous_node(term: Term, variables: Collection[Term]) -> bool:
    if term.op is Op.FUNCTION:
        return Trait.CONTINUOUS in FUNCTIONS[term.data].traits
    if term.op is Op.POWER:
        _, exponent = term.args
        return term.is_scalar or is_integer(exponent)
    if term.op in (Op.ENTRY, Op.ROW, Op.COLUMN):
        _, *positions = term.args
        return all(position.free.isdisjoint(variables) for position in positions)
    if term.op is Op.ENTRYWISE:
        return all(size.free.isdisjoint(variables) for size in term.shape)
    if term.op in (Op.SUM, Op.PRODUCT):
        _, _, first, last = term.args
        # An infinite sum of continuous terms may jump, as the sum of x²/(1 + x²)ᵏ does at 0.
        return not any(map(_is_infinite, (first, last))) and (first.free | last.free).isdisjoint(variables)
    return term.op in _CONTINUOUS


def _is_infinite(term: Term) -> bool:
    return build.INFINITY in subterms(term)


def without_kinks(term: Term, variable: Term) -> Term:
    """A continuous term, left defined only where it is analytic: |u| becomes |u| u/u."""

    def as_inner_product(part: Term) -> Term:
        if part.op is Op.POWER:
            base, exponent = part.args
            if base.op is Op.NORM and exponent is build.TWO:
                (vector,) = base.args
                return build.node(Op.INNER, vector, vector)
        return part

    def guarded(part: Term) -> Term:
        guard = _kink(part) if variable in part.free else None
        return part if guard is None else build.multiply(part, build.divide(guard, guard))

    require(variable.domain is Domain.REAL and is_continuous(term, [variable]), "this may not be continuous")
    return transform(transform(unfold(term), as_inner_product), guarded)


def _kink(part: Term) -> Term | None:
    """What is 0 where a node has no derivative."""
    if part.op is Op.FUNCTION:
        return FUNCTIONS[part.data].kink_at(*part.args)
    if part.op is Op.POWER:
        base, exponent = part.args
        return None if is_integer(exponent) else base
    return part if part.op is Op.NORM else None


def unused(like: Term, goal: Goal, *more: Term) -> Term:
    """A symbol whose name occurs nowhere, bound or free."""
    terms = subterms(goal.claim, *goal.hypotheses, *more)
    return fresh(like, {term for term in terms if term.op in VARIABLES} | goal.free)


def defined_at(goal: Goal, values: Mapping[Term, Term], *terms: Term) -> tuple[list[Goal], Goal]:
    """Like `Goal.obligations`, at some values. A base stays positive even where its exponent is whole."""
    goals = []
    for condition in (substitute(general, values) for general in conditions(*terms)):
        if condition not in goal.hypotheses:
            goals.append(goal.asking(condition))
            goal = goal.assuming(condition)
    needed, known = goal.obligations(*(substitute(term, values) for term in terms))
    return [*goals, *needed], known


def sides(goal: Goal, op: Op) -> tuple[Term, Term]:
    """The claim "operator = value"."""
    claim = goal.claim
    require(claim.op is Op.RELATION and claim.data == "=", "the claim is not an equation")
    left, right = claim.args
    require(left.op is op, f"the left side is not a {op}")
    require(is_fixed(claim), "the claim is random")
    return left, right


def tending(goal: Goal, variable: Term, body: Term, value: Term) -> list[Goal]:
    """The goals that show a limit at +∞ to exist. An opaque limit equals itself even if it does not."""
    require(not mentions(value, Op.LIMIT, Op.OPTIMUM) and is_fixed(value), "the value is not explicit")
    claim = build.equation(build.limit(variable, body, build.INFINITY), value)
    plain = Goal(tuple(h for h in goal.hypotheses if not mentions(h, Op.LIMIT)), FALSE)
    return plain.showing(claim)


def far_out(goal: Goal) -> tuple[Term, Term, Term, Goal]:
    """The variable, body and value of a limit at +∞, and what is known when the variable is large."""
    term, value = sides(goal, Op.LIMIT)
    variable, body, target = term.args
    require(target is build.INFINITY, "the limit is not at ∞")
    require(variable not in value.free, "the value mentions the variable")
    # A law given for a family or vector of that size holds at every size.
    sized = {symbol for symbol in body.free if variable in symbol.free and symbol is not variable}
    others = Goal(tuple(h for h in goal.hypotheses if h.free.isdisjoint(sized)), FALSE)
    require(not is_in_law(others, variable, body), "a law depends on the variable of the limit")
    kept = tuple(h for h in goal.hypotheses if variable not in h.free or (h.op in _LAWS and h.free & sized))
    return variable, body, value, Goal(kept, FALSE).assuming(build.relation(variable, ">", ZERO))


def frozen(goal: Goal) -> dict[Term, Term]:
    """A fixed variable to stand for each random one."""
    randoms = (symbol for symbol in goal.free if symbol.domain is Domain.RANDOM)
    return {symbol: fixed_copy(symbol) for symbol in randoms}


def toward_infinity(goal: Goal, empty_side: str = "") -> list[Goal]:
    """Put a ± 1/y or -y for the variable. On `empty_side` of a the body is defined nowhere."""
    term, value = sides(goal, Op.LIMIT)
    variable, body, target = term.args
    far = unused(variable, goal)
    require(not is_in_law(goal, variable, body), "a law depends on the variable of the limit")
    if target in INFINITIES:
        paths = {"": far if target is build.INFINITY else build.negate(far)}
    else:
        step = build.divide(ONE, far)
        both = {"+": build.add(target, step), "-": build.subtract(target, step)}
        paths = {term.data: both[term.data]} if term.data else both
    require(variable.domain is Domain.REAL or target is build.INFINITY, "an integer tends only to ∞")
    require(target in INFINITIES or not _is_infinite(target), "the target is not understood")
    bodies = {side: substitute(body, {variable: path}) for side, path in paths.items()}
    goals = []
    if empty_side:
        require(len(bodies) == 2 and empty_side in bodies, "the limit has only one side")
        goals.append(
            goal.asking(FALSE).assuming(build.relation(far, ">", ZERO), *conditions(bodies.pop(empty_side)))
        )
    return goals + [part for moved in bodies.values() for part in tending(goal, far, moved, value)]


def series(goal: Goal) -> list[Goal]:
    """An infinite sum is the limit of its partial sums."""
    term, value = sides(goal, Op.SUM)
    index, body, first, last = term.args
    require(last is build.INFINITY and is_integer(first), "the sum is not infinite")
    count = unused(build.symbol("N", domain=Domain.NATURAL), goal)
    return tending(goal, count, build.summation(index, body, first, build.add(first, count)), value)


def _is_open(condition: Term) -> bool:
    """Whether it is a strict relation between scalars, perhaps at each of finitely many indices."""
    if condition.op is Op.FOR_ALL:
        _, condition, _, last, *guards = condition.args
        if guards or _is_infinite(last):
            return False
    return condition.op is Op.RELATION and condition.data in (">", "<", "!=") and condition.args[0].is_scalar


def continuity(
    goal: Goal, form: Term, parts: tuple[tuple[Term, Term, Term], ...], *nearby: Term
) -> list[Goal]:
    """The body is in the end `form` of some parts. Each part is (its symbol, its term, the limit of that).

    A strict relation between the symbols that holds in the limit holds in the end.
    """
    variable, body, value, far = far_out(goal)
    moving = {symbol: term for symbol, term, _ in parts}
    still = {symbol: limit for symbol, _, limit in parts}
    require(all(s.op is Op.SYMBOL and s.domain is Domain.REAL for s in moving), "a part has no real symbol")
    require(all(s.shape == moving[s].shape == still[s].shape for s in moving), "the shapes differ")
    require(all(r.op is Op.RELATION and _is_open(r) for r in nearby), "a relation is not strict")
    for term in (form, *(side for relation in nearby for side in relation.args)):
        require(variable not in term.free and is_fixed(term), "the form is not of the parts alone")
        require(is_continuous(term, moving), "the form may not be continuous")
    goals = [part for s in moving for part in tending(goal, variable, moving[s], still[s])]
    at_limit = [build.equation(substitute(form, still), value), *(substitute(r, still) for r in nearby)]
    needed, known = defined_at(goal, still, form, *nearby)
    goals += [*needed, *map(known.asking, at_limit)]
    far = far.assuming(*conditions(*moving.values()))
    for condition in (*conditions(form, *nearby), *nearby):
        moved = substitute(condition, moving)
        if not _is_open(condition):
            goals.append(far.asking(moved))
        far = far.assuming(moved)
    return [*goals, *far.showing(build.equation(body, substitute(form, moving)))]


def _below(lower: Term, upper: Term) -> Term:
    return build.relation(lower, "<" if lower.is_scalar else "prec", upper)


@dataclass(frozen=True)
class NullTerm:
    """A term that tends to 0 as y → ∞, if the conditions hold and `inner` tends to `inner_limit`."""

    term: Term
    conditions: tuple[Term, ...] = ()
    inner: Term | None = None
    inner_limit: Term = build.INFINITY


def _reciprocal(y: Term) -> NullTerm:
    return NullTerm(build.divide(ONE, y))


def _geometric(y: Term, base: Term, degree: Term, by_norm: bool = False) -> NullTerm:
    """yᵈBʸ, if -I ≺ B ≺ I, or if BᵀB is so."""
    require(y not in base.free and degree.op is Op.NUMBER, "the ratio is not constant")
    one = build.identity(base.shape.rows)
    small = build.multiply(build.transpose(base), base) if by_norm else base
    needs = [_below(build.negate(one), small), _below(small, one)]
    if not is_integer(y):
        needs.append(build.relation(base, ">" if base.is_scalar else "succ", build.zeros(base.shape)))
    return NullTerm(build.multiply(build.power(y, degree), build.power(base, y)), tuple(needs))


def _log_over_power(y: Term, degree: Term) -> NullTerm:
    require(degree.op is Op.NUMBER and degree.data > 0, "the power is not positive")
    return NullTerm(build.divide(build.function("log", y), build.power(y, degree)))


def _exponential(_: Term, exponent: Term) -> NullTerm:
    return NullTerm(build.function("exp", exponent), inner=exponent, inner_limit=MINUS_INFINITY)


def _over_log(_: Term, argument: Term) -> NullTerm:
    return NullTerm(build.divide(ONE, build.function("log", argument)), inner=argument)


NULL: dict[str, Callable[..., NullTerm]] = {
    "reciprocal": _reciprocal,
    "geometric": _geometric,
    "log over power": _log_over_power,
    "exp": _exponential,
    "over log": _over_log,
}


def vanishing(goal: Goal, name: str, *arguments: Term | bool) -> list[Goal]:
    """The body is one of the standard terms that tend to 0."""
    variable, body, value, _ = far_out(goal)
    require(name in NULL, f"there is no standard limit {name!r}")
    null = NULL[name](variable, *arguments)
    require(body is null.term and value is build.zeros(value.shape), "this is not that standard limit")
    goals = goal.showing(*null.conditions)
    if null.inner is not None:
        goals += tending(goal, variable, null.inner, null.inner_limit)
    return goals


def step_of_powers(base: Term, exponent: Term) -> Term:
    """Mᵗ(I - M), which is Mᵗ - Mᵗ⁺¹."""
    return build.multiply(build.power(base, exponent), build.subtract(build.identity(base.shape.rows), base))


def steps_of_powers(goal: Goal, base: Term) -> list[Goal]:
    """Mᵗ(I - M) → 0 if -I ≺ M ⪯ I, since sᵗ(1 - s) → 0 at each eigenvalue s."""
    variable, body, value, _ = far_out(goal)
    require(is_integer(variable), "the exponent is not an integer")
    require(variable not in base.free, "the matrix depends on the exponent")
    require(
        body is step_of_powers(base, variable) and value is build.zeros(value.shape), "this is not that limit"
    )
    one = build.identity(base.shape.rows)
    at_most_one = build.relation(base, "<=" if base.is_scalar else "preceq", one)
    return goal.showing(_below(build.negate(one), base), at_most_one)


def magnified(variable: Term, small: Term, term: Term, order: int) -> Term:
    """yᵏ f(1/y)."""
    return build.multiply(
        build.power(variable, order), substitute(term, {small: build.divide(ONE, variable)})
    )


def taylor(goal: Goal, small: Term, term: Term, order: int) -> list[Goal]:
    """f(h)/hᵏ tends to the k-th Taylor coefficient, if f is analytic at 0 and the earlier ones are 0."""
    variable, body, value, _ = far_out(goal)
    require(
        small.op is Op.SYMBOL and small not in goal.free and small is not variable, "the symbol is in use"
    )
    require(
        small.is_scalar and order >= 0 and variable not in term.free,
        "the function is not of the small quantity alone",
    )
    require(body is magnified(variable, small, term, order), "this is not that quotient")
    goals, known = defined_at(goal, {small: ZERO}, without_kinks(term, small))
    for count in range(order + 1):
        if count < order:
            wanted = build.zeros(value.shape)
        else:
            wanted = build.multiply(build.number(factorial(order)), value)
        goals.append(known.asking(build.equation(substitute(term, {small: ZERO}), wanted)))
        term = build.derivative(small, term)
    return goals


def diverging(goal: Goal) -> list[Goal]:
    """f → ±∞ if 1/f → 0 and the sign of f settles."""
    variable, body, value, _ = far_out(goal)
    require(value in INFINITIES, "the value is not infinite")
    sign = ONE if value is build.INFINITY else build.MINUS_ONE
    return [
        *tending(goal, variable, build.divide(ONE, body), ZERO),
        *tending(goal, variable, build.divide(body, build.function("abs", body)), sign),
    ]
