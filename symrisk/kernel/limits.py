"""Rules that conclude the value of a limit. Each shows that the limit exists; none assumes it.

Every limit is first restated at +∞. There "lim f = v" says too that f is defined from some point on.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from math import factorial

from symrisk.kernel.facts import require
from symrisk.kernel.goals import FALSE, Goal, splitting
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms, transform, unfold
from symrisk.language.conditions import conditions, is_integer
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh

MINUS_INFINITY = build.negate(build.INFINITY)
INFINITIES = (build.INFINITY, MINUS_INFINITY)
_MEANS = (Op.EXPECTATION, Op.COVARIANCE)
_LAWS = (Op.LAW, Op.IID, Op.INDEPENDENT, Op.FOR_ALL)

# The nodes that are continuous wherever they are defined, each with the args that must stay still.
_CONTINUOUS = dict.fromkeys(
    (Op.SYMBOL, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT)
    + (Op.NORM, Op.INNER, Op.FUNCTION, Op.MATRIX, Op.DIAGONAL, Op.DIAGONAL_MATRIX),
    slice(0),
)
_CONTINUOUS |= dict.fromkeys((Op.ENTRY, Op.ROW, Op.COLUMN), slice(1, None))
_CONTINUOUS |= dict.fromkeys((Op.SUM, Op.PRODUCT), slice(2, None))


def mentions(term: Term, *ops: Op) -> bool:
    return any(part.op in ops for part in subterms(term))


def is_fixed(term: Term) -> bool:
    """Whether each random variable in a term is averaged out."""
    if not is_random(term) or (term.op in _MEANS and len(term.args) == 1 + _MEANS.index(term.op)):
        return True
    return term.op not in VARIABLES and all(map(is_fixed, dict.fromkeys(term.args)))


def is_in_law(goal: Goal, variable: Term, body: Term) -> bool:
    return is_random(body) and any(variable in h.free and is_random(h) for h in goal.hypotheses)


def is_continuous(term: Term, variables: Collection[Term]) -> bool:
    """On the set where it is defined."""
    moving = [part for part in subterms(unfold(term)) if not part.free.isdisjoint(variables)]
    return all(
        part.op in _CONTINUOUS
        and all(arg.free.isdisjoint(variables) for arg in part.args[_CONTINUOUS[part.op]])
        and (part.op is not Op.POWER or part.is_scalar or is_integer(part.args[1]))
        for part in moving
    )


def without_kinks(term: Term, variable: Term) -> Term:
    """A continuous term, left defined only where it is analytic: |u| becomes |u| u/u."""

    def as_inner_product(part: Term) -> Term:
        is_square = part.op is Op.POWER and part.args[0].op is Op.NORM and part.args[1] is build.TWO
        return build.node(Op.INNER, *part.args[0].args * 2) if is_square else part

    def guarded(part: Term) -> Term:
        guard = _kink(part) if variable in part.free else None
        return part if guard is None else build.multiply(part, build.divide(guard, guard))

    require(variable.domain is Domain.REAL and is_continuous(term, [variable]), "this may not be continuous")
    return transform(transform(unfold(term), as_inner_product), guarded)


def _kink(part: Term) -> Term | None:
    """What is 0 where a node has no derivative."""
    if part.op is Op.FUNCTION and part.data in ("max", "min"):
        return build.subtract(*part.args)
    is_root = part.op is Op.POWER and not is_integer(part.args[1])
    if is_root or (part.op is Op.FUNCTION and part.data in ("abs", "sqrt")):
        return part.args[0]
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
    require(claim.args[0].op is op, f"the left side is not a {op}")
    require(is_fixed(claim), "the claim is random")
    return claim.args[0], claim.args[1]


def tending(goal: Goal, variable: Term, body: Term, value: Term) -> list[Goal]:
    """The goals that show a limit at +∞ to exist. An opaque limit equals itself even if it does not."""
    require(not mentions(value, Op.LIMIT, Op.OPTIMUM) and is_fixed(value), "the value is not explicit")
    claim = build.equation(build.limit(variable, body, build.INFINITY), value)
    plain = Goal(tuple(h for h in goal.hypotheses if not mentions(h, Op.LIMIT)), FALSE)
    goals, known = plain.obligations(claim)
    return [*goals, known.asking(claim)]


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
    return {s: Term(s.op, s.args, (f"{s.name}~", Domain.REAL), s.shape) for s in randoms}


@splitting()
def pointwise(goal: Goal) -> list[Goal]:
    """What holds at all fixed values holds almost surely."""
    values = frozen(goal)

    def is_pointwise(statement: Term) -> bool:
        return not mentions(statement, *_MEANS, Op.LAW, Op.IID, Op.INDEPENDENT)

    require(values and goal.free.isdisjoint(values.values()), "nothing is random")
    require(is_pointwise(goal.claim), "the claim depends on the law")
    kept = (substitute(h, values) for h in goal.hypotheses if is_pointwise(h))
    return [Goal(tuple(kept), substitute(goal.claim, values))]


@splitting()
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
        paths = {side: both[side] for side in term.data or "+-"}
    require(variable.domain is Domain.REAL or target is build.INFINITY, "an integer tends only to ∞")
    require(target in INFINITIES or build.INFINITY not in subterms(target), "the target is not understood")
    bodies = {side: substitute(body, {variable: path}) for side, path in paths.items()}
    goals = []
    if empty_side:
        require(len(bodies) == 2 and empty_side in bodies, "the limit has only one side")
        goals.append(
            goal.asking(FALSE).assuming(build.relation(far, ">", ZERO), *conditions(bodies.pop(empty_side)))
        )
    return goals + [part for moved in bodies.values() for part in tending(goal, far, moved, value)]


@splitting()
def series(goal: Goal) -> list[Goal]:
    """An infinite sum is the limit of its partial sums."""
    term, value = sides(goal, Op.SUM)
    index, body, first, last = term.args
    require(last is build.INFINITY and is_integer(first), "the sum is not infinite")
    count = unused(build.symbol("N", domain=Domain.NATURAL), goal)
    return tending(goal, count, build.summation(index, body, first, build.add(first, count)), value)


def _is_open(condition: Term) -> bool:
    inner = condition.args[1] if condition.op is Op.FOR_ALL and len(condition.args) == 4 else condition
    return inner.op is Op.RELATION and inner.data in (">", "<", "!=") and inner.args[0].is_scalar


@splitting("sums, products, inverses and the elementary functions are continuous")
def continuity(
    goal: Goal, form: Term, parts: tuple[tuple[Term, Term, Term], ...], *nearby: Term
) -> list[Goal]:
    """The body is in the end `form` of some parts. Each part is (its symbol, its term, the limit of that).

    A strict relation between the symbols that holds in the limit holds in the end.
    """
    variable, body, value, far = far_out(goal)
    moving, still = ({part[0]: part[at] for part in parts} for at in (1, 2))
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
        goals += [] if _is_open(condition) else [far.asking(moved)]
        far = far.assuming(moved)
    same = build.equation(body, substitute(form, moving))
    needed, far = far.obligations(same)
    return [*goals, *needed, far.asking(same)]


def _between(matrix: Term, is_strict: bool) -> list[Term]:
    """-I ≺ B ≺ I, or with ⪯ on the right."""
    one, signs = build.identity(matrix.shape.rows), ("<=", "<") if matrix.is_scalar else ("preceq", "prec")
    return [
        build.relation(build.negate(one), signs[1], matrix),
        build.relation(matrix, signs[is_strict], one),
    ]


def _geometric(y: Term, base: Term, degree: Term, by_norm: bool = False) -> tuple[Term, list[Term]]:
    require(y not in base.free and degree.op is Op.NUMBER, "the ratio is not constant")
    needs = _between(build.multiply(build.transpose(base), base) if by_norm else base, True)
    needs += (
        []
        if is_integer(y)
        else [build.relation(base, ">" if base.is_scalar else "succ", build.zeros(base.shape))]
    )
    return build.multiply(build.power(y, degree), build.power(base, y)), needs


def _log_over_power(y: Term, degree: Term) -> tuple[Term, list[Term]]:
    require(degree.op is Op.NUMBER and degree.data > 0, "the power is not positive")
    return build.divide(build.function("log", y), build.power(y, degree)), []


def _grows(y: Term, term: Term, to: Term) -> list[Term]:
    return [build.equation(build.limit(y, term, build.INFINITY), to)]


# Terms that tend to 0 as y → ∞, each with what that takes.
NULL: dict[str, Callable[..., tuple[Term, list[Term]]]] = {
    "reciprocal": lambda y: (build.divide(ONE, y), []),
    "geometric": _geometric,
    "log over power": _log_over_power,
    "exp": lambda y, u: (build.function("exp", u), _grows(y, u, MINUS_INFINITY)),
    "over log": lambda y, u: (build.divide(ONE, build.function("log", u)), _grows(y, u, build.INFINITY)),
}


def _asked(goal: Goal, *statements: Term) -> list[Goal]:
    goals, known = goal.obligations(*statements)
    return [*goals, *map(known.asking, statements)]


@splitting("geometric decay outruns every power, and every power outruns the logarithm")
def vanishing(goal: Goal, name: str, *arguments: Term | bool) -> list[Goal]:
    variable, body, value, _ = far_out(goal)
    require(name in NULL, f"there is no standard limit {name!r}")
    null, needs = NULL[name](variable, *arguments)
    require(body is null and value is build.zeros(value.shape), "this is not that standard limit")
    if needs and needs[0].args[0].op is Op.LIMIT:
        return tending(goal, variable, needs[0].args[0].args[1], needs[0].args[1])
    return _asked(goal, *needs)


@splitting("the spectral theorem")
def settling(goal: Goal, left: Term, right: Term, witness: Term) -> list[Goal]:
    """Bᵗ → L for B = I - UV, if -I ≺ I - VU ⪯ I, BL = L and I - L = UVUW. For BᵗUVU = U(I - VU)ᵗVU → 0."""
    variable, body, value, _ = far_out(goal)
    require(body.op is Op.POWER and body.args[1] is variable, "this is not a power")
    base, one, turned = body.args[0], build.identity(body.shape.rows), build.multiply(right, left)
    require(variable.domain in (Domain.NATURAL, Domain.SIZE), "the exponent does not count")
    require(all(variable not in t.free and is_fixed(t) for t in (base, turned, witness)), "a factor moves")
    require(left.shape == witness.shape[::-1] == right.shape[::-1], "the shapes do not fit")
    return _asked(
        goal,
        *_between(build.subtract(build.identity(turned.shape.rows), turned), False),
        build.equation(base, build.subtract(one, build.multiply(left, right))),
        build.equation(build.multiply(base, value), value),
        build.equation(build.subtract(one, value), build.multiply(left, turned, witness)),
    )


def magnified(variable: Term, small: Term, term: Term, order: int) -> Term:
    """yᵏ f(1/y)."""
    return build.multiply(
        build.power(variable, order), substitute(term, {small: build.divide(ONE, variable)})
    )


@splitting("Taylor's theorem")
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
        wanted = (
            build.multiply(build.number(factorial(count)), value)
            if count == order
            else build.zeros(value.shape)
        )
        goals.append(known.asking(build.equation(substitute(term, {small: ZERO}), wanted)))
        term = build.derivative(small, term)
    return goals


@splitting()
def diverging(goal: Goal) -> list[Goal]:
    """f → ±∞ if 1/f → 0 and the sign of f settles."""
    variable, body, value, _ = far_out(goal)
    require(value in INFINITIES, "the value is not infinite")
    sign = ONE if value is build.INFINITY else build.MINUS_ONE
    return [
        *tending(goal, variable, build.divide(ONE, body), ZERO),
        *tending(goal, variable, build.divide(body, build.function("abs", body)), sign),
    ]
