"""Whether a value has a named law, or a mixture of them, outright or given some other values.

It has if it was made with that law. It has not if a moment, an end of the support or a ratio of densities
differs. Anything else raises `Undecided`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from math import prod
from random import Random

from flint import arb, fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term, law_statements
from symrisk.refuter import matrices, scalars
from symrisk.refuter.bounds import is_surely_positive, require_in_range
from symrisk.refuter.failures import NoMoment, NotPolynomial, Undefined
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import SAMPLES, Point, ProbabilitySpace, is_random
from symrisk.refuter.scalars import UNIT, Scalar
from symrisk.refuter.valuation import Valuation
from symrisk.refuter.variates import Component, Variate, moment, require_single

_HIGHEST_ORDER = 4


def components(scope: Valuation, law: Term) -> tuple[Component, ...]:
    """Of a LAW, IID or MIXTURE statement. Those of weight 0 are left out."""
    if law.op is not Op.MIXTURE:
        return (Component(law.data, tuple(map(scope, law.args[1:]))),)
    found = []
    for weight, part, indexed in law_statements.components(law):
        indices = scope.span(*indexed.args[2:]) if indexed else ()
        for inner in [scope.bind({indexed.args[0]: fmpq(k)}) for k in indices] if indexed else [scope]:
            found.append(Component(part.data, tuple(map(inner, part.args[1:])), inner(weight)))
    weights = [part.weight for part in found]
    if any(scalars.sign(weight) < 0 for weight in weights) or scalars.sign(matrices.total(weights) - 1):
        raise Undefined("the weights of a mixture are not probabilities")
    return tuple(part for part in found if scalars.sign(part.weight))


def subjects(scope: Valuation, law: Term) -> list[Array]:
    """The subject, or each member or entry that an IID statement is about."""
    subject = scope(law.args[0])
    if law.op is not Op.IID:
        return [subject]
    return list(subject) if law.args[0].op is Op.FAMILY else matrices.entries(subject)


def _are_same(space: ProbabilitySpace, one: Array, other: Array) -> bool:
    """A parameter such as π is known only as a ball, which is the same each time that it is worked out."""
    if (
        isinstance(one, arb)
        and isinstance(other, arb)
        and (one.mid(), one.rad()) == (other.mid(), other.rad())
    ):
        return True
    return space.vanishes_surely(matrices.subtract(one, other))


def made_with(space: ProbabilitySpace, value: Array, law: Sequence[Component]) -> Variate | None:
    variate = space.variates.whole(space, value)
    if variate is None or [part.name for part in variate.components] != [part.name for part in law]:
        return None
    for own, part in zip(variate.components, law, strict=True):
        pairs = zip((own.weight, *own.parameters), (part.weight, *part.parameters), strict=True)
        if not all(_are_same(space, one, other) for one, other in pairs):
            return None
    return variate


def differing_moment(
    space: ProbabilitySpace, value: Array, law: Sequence[Component], weights: Sequence[Scalar] = (UNIT,)
) -> tuple[int, Scalar, Scalar] | None:
    """The order and both values of a moment that differs, once multiplied by one of the weights."""
    cells = matrices.entries(value)
    for order in range(1, (_HIGHEST_ORDER if len(cells) == 1 else 2) + 1):
        for picks in combinations_with_replacement(range(len(cells)), order):
            monomial = prod((cells[at] for at in picks), start=UNIT)
            for weight in weights:
                try:
                    stated = space.mean(moment(law, [picks.count(at) for at in range(len(cells))]) * weight)
                    actual = space.mean(monomial * weight)
                    if scalars.sign(actual - stated):
                        return order, actual, stated
                except Undecided:
                    continue  # it is infinite, or too near to tell
    return None


def _outcomes(scope: Valuation) -> Iterator[Valuation]:
    return (scope.at(scope.world.space.sample(seed)) for seed in range(SAMPLES))


def _leaves_support(scope: Valuation, law: Term) -> bool:
    """A value that is continuous in the sources is outside with positive probability if it is so once."""
    if law.op is not Op.LAW:
        return False
    for pinned in _outcomes(scope):
        (part,) = components(pinned, law)
        require_in_range(scope.world.space, part)
        low, high = part.law.ends(*part.parameters)
        for cell in matrices.entries(pinned(law.args[0])):
            gaps = [side * (cell - end) for side, end in ((1, low), (-1, high)) if end is not None]
            is_fraction = part.law.is_discrete and scalars.is_exact(cell) and not scalars.is_integer(cell)
            if is_fraction or any(scalars.sign(gap) < 0 for gap in gaps):
                return True
    return False


def has_law(scope: Valuation, law: Term, known: Sequence[Array] = ()) -> bool:
    """Of the subject, or of each member or entry. The parameters are functions of the known values."""
    space = scope.world.space
    try:
        stated, values = components(scope, law), subjects(scope, law)
    except NotPolynomial:
        if _leaves_support(scope, law) or _breaks_bayes_rule(scope, law, known):
            return False
        raise
    if not known and any(is_random(parameter) for part in stated for parameter in part.parameters):
        raise Undecided("a law has random parameters")
    if all(_is_made_apart(space, value, stated, known) for value in values):
        return True
    if _breaks_bayes_rule(scope, law, known):
        return False
    for part in stated:
        require_in_range(space, part)
    weights = [UNIT, *matrices.flatten(known)]
    if any(differing_moment(space, value, stated, weights) for value in values) or _leaves_support(
        scope, law
    ):
        return False
    raise Undecided("the first moments are as claimed, which does not settle the law")


def _is_made_apart(
    space: ProbabilitySpace, value: Array, law: Sequence[Component], known: Sequence[Array]
) -> bool:
    """Whether the value was made with this law, and nothing that is known was made from it."""
    variate = made_with(space, value, law)
    return variate is not None and variate.places[0] not in space.ancestry(*known)


def _breaks_bayes_rule(scope: Valuation, law: Term, known: Sequence[Array]) -> bool:
    """Whether the stated density is out of proportion to the joint density of the subject and the data."""
    space = scope.world.space
    if not known or law.op is not Op.LAW:
        return False
    subject = space.variates.whole(space, scope(law.args[0]))
    observed = set(space.observed(known) or ())
    if subject is None or not observed or not observed.isdisjoint(subject.sources):
        return False
    if space.ancestry(*known, scope(law.args[0])) != {*observed, *subject.sources}:
        return False
    involved = [v for v in space.variates.all if v is subject or v.places[0] in observed]
    for seed in range(SAMPLES):
        first = space.sample(seed)
        second = dict(first)
        subject.place(second, subject.some_value(space, first, Random(-1 - seed)))
        one, other = (_log_ratio(scope.at(point), point, law, subject, involved) for point in (first, second))
        if one is not None and other is not None and not one.overlaps(other):
            return True
    return False


def _log_density(space: ProbabilitySpace, part: Component, cells: list[Scalar]) -> arb | None:
    """None off the support, or on its edge unless the law is discrete."""
    require_in_range(space, part)
    if part.law.log_density is None or (part.law.is_discrete and not all(map(scalars.is_integer, cells))):
        return None
    low, high = part.law.ends(*part.parameters)
    gaps = [side * (cell - end) for cell in cells for side, end in ((1, low), (-1, high)) if end is not None]
    if any(scalars.sign(gap) < (0 if part.law.is_discrete else 1) for gap in gaps):
        return None
    try:
        return part.law.log_density(cells, *part.parameters)
    except Undefined:
        return None  # the density is 0, or a normal law is degenerate


def _log_ratio(
    pinned: Valuation, point: Point, law: Term, subject: Variate, involved: Sequence[Variate]
) -> arb | None:
    """The joint density over the stated one, at an outcome."""
    space, (stated,) = pinned.world.space, components(pinned, law)
    if stated.law.is_discrete != require_single(subject.components).law.is_discrete:
        return None
    below = _log_density(space, stated, [point[index] for index in subject.places])
    above = [
        _log_density(space, require_single(v.components).at(space, point), [point[k] for k in v.places])
        for v in involved
    ]
    known = [part for part in above if part is not None]
    return None if below is None or len(known) < len(above) else sum(known, -below)


def is_infinite(scope: Valuation, moment_term: Term) -> bool:
    """Whether it is the mean of a multiple of a power of one variate that is never negative, and diverges."""
    body, *rest = moment_term.args or (moment_term,)
    is_variance = moment_term.op is Op.COVARIANCE and rest == [body]
    if not body.is_scalar or not (is_variance or (moment_term.op is Op.EXPECTATION and not rest)):
        return False
    space = scope.world.space
    try:
        value = scope(body)
        if is_variance:
            space.mean(value)  # without a mean there is no variance
        value = value * value if is_variance else value
        is_single = len(space.terms(value)) == len(space.used(value)) == 1
        if not is_single or not is_surely_positive(space, value, strictly=False):
            return False
    except Undecided:
        return False
    variate = space.variates.of_source.get(space.used(value)[0])
    try:
        space.mean(value)
    except NoMoment:
        return variate is not None and len(variate.places) == 1 and not space.used(*variate.parameters)
    except Undecided:
        return False
    return False
