"""Whether a statement holds in a scope. What cannot be decided raises `Undecided`, and is never False."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from math import prod

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term, subterms
from symrisk.language.term import SEMIDEFINITE_ORDER
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import NotPolynomial
from symrisk.refuter.functions import EXACT_FUNCTIONS, Indicator
from symrisk.refuter.laws import EXACT_LAWS
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, exact_key, is_random, outcome_key
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.sparse_polynomials import affine_parts, powers, substitute
from symrisk.refuter.valuation import Valuation

SAMPLES = 6
SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
# 1 if an order puts its larger side on the left, and -1 if on the right.
DIRECTIONS = {">": 1, ">=": 1, "succ": 1, "succeq": 1, "<": -1, "<=": -1, "prec": -1, "preceq": -1}
_WEAK = {"<": "<=", ">": ">=", "prec": "preceq", "succ": "succeq"}


def links(scope: Valuation, statement: Term) -> Iterator[tuple[Valuation, Term]]:
    """The simple statements in a statement, each with the scope that fixes its indices."""
    if statement.op is Op.ALL:
        for part in statement.args:
            yield from links(scope, part)
    elif statement.op is Op.FOR_ALL:
        variable, body, first, last, *guards = statement.args
        for index in scope.span(first, last):
            inner = scope.bind({variable: fmpq(index)})
            if all(holds(inner, guard) for guard in guards):
                yield from links(inner, body)
    else:
        yield scope, statement


def holds(scope: Valuation, statement: Term) -> bool:
    return all(_RULES[link.op](inner, link) for inner, link in links(scope, statement))


def holds_as_given(scope: Valuation, statement: Term) -> bool:
    """A given A ⪰ B may be read as saying that each side is symmetric, so an instance has to make it so."""
    return all(
        _RULES[link.op](inner, link) and (not is_ordering(link) or _symmetric(inner(link.args[0])))
        for inner, link in links(scope, statement)
    )


def is_ordering(link: Term) -> bool:
    """Whether it is a relation in the semidefinite order."""
    return link.op is Op.RELATION and link.data in SEMIDEFINITE_ORDER


def _symmetric(value: Array) -> bool:
    return all(map(scalars.is_zero, matrices.entries(matrices.subtract(value, matrices.transpose(value)))))


def compare(difference: Array, sign: str) -> bool:
    """Whether `difference sign 0`, for a value that is not random."""
    if sign in SIGNS:
        return all(scalars.sign(cell) in SIGNS[sign] for cell in matrices.entries(difference))
    if sign in ("=", "!="):
        return matrices.vanishes(difference) == (sign == "=")
    positive = difference if DIRECTIONS[sign] > 0 else matrices.negate(difference)
    return matrices.is_positive(positive, strictly=sign in _WEAK)


def gap(scope: Valuation, relation: Term) -> Array:
    return matrices.subtract(scope(relation.args[0]), scope(relation.args[1]))


def _relation(scope: Valuation, relation: Term) -> bool:
    space, sign = scope.world.space, relation.data
    try:
        difference = gap(scope, relation)
    except NotPolynomial:
        if any(map(_may_jump, subterms(relation))):
            raise
        return _fails_somewhere(space, sign, lambda point: gap(scope.at(point), relation))
    if sign == "=" and scope(relation.args[0]) is scope(relation.args[1]):
        return True  # one object is one number, even if it is known only as a ball
    if not is_random(difference):
        return compare(difference, sign)
    if sign == "=":
        return space.vanishes_surely(difference)
    return all(_almost_surely(space, value, sign) for _, (value,) in space.outcomes(difference))


def _may_jump(term: Term) -> bool:
    is_indicator = term.op is Op.FUNCTION and isinstance(EXACT_FUNCTIONS[term.data], Indicator)
    return is_indicator or term.op in (Op.PSEUDOINVERSE, Op.RANK)


def _almost_surely(space: ProbabilitySpace, difference: Array, sign: str) -> bool:
    if not is_random(difference):
        return compare(difference, sign)
    if sign == "!=":
        return not space.vanishes_surely(difference)
    return _fails_somewhere(space, sign, lambda point: substitute(space, difference, point))


def _fails_somewhere(
    space: ProbabilitySpace, sign: str, difference: Callable[[dict[int, Scalar]], Array]
) -> bool:
    """A continuous relation that fails strictly at one outcome fails with positive probability."""
    if sign != "!=":
        for seed in range(SAMPLES):
            if not compare(difference(space.sample(seed)), _WEAK.get(sign, sign)):
                return False
    raise NotPolynomial("a relation between normal variables cannot be checked at every outcome")


def _has_law(scope: Valuation, value: Array, law: Term) -> bool:
    parameters = [scope(parameter) for parameter in law.args[1:]]
    if any(map(is_random, parameters)):
        raise Undecided("a law has random parameters")
    return EXACT_LAWS[law.data].holds(scope.world.space, value, *parameters)


def _iid(scope: Valuation, law: Term) -> bool:
    space, subject = scope.world.space, scope(law.args[0])
    members = subject if law.args[0].op is Op.FAMILY else matrices.entries(subject)
    if not all(_has_law(scope, member, law) for member in members):
        return False
    if law.data == "any" and len({_pattern(space, member) for member in members}) > 1:
        raise Undecided("the members of a family are not built alike")
    return _mutually_independent(space, [[member] for member in members])


def _pattern(space: ProbabilitySpace, value: Array) -> object:
    """Equal for values that are the same polynomials in sources with the same laws."""
    used = space.used(value)
    laws = tuple((space.sources[k].is_coin, exact_key(space.sources[k].parameter)) for k in used)
    return laws, *(
        frozenset(
            (tuple((used.index(k), exponent) for k, exponent in powers(monomial)), exact_key(weight))
            for monomial, weight in space.terms(cell).items()
        )
        for cell in matrices.entries(value)
    )


def members(scope: Valuation, group: Term) -> list[Array]:
    """The values of a term, a family or a group of those."""
    if group.op is Op.GROUP:
        return [value for part in group.args for value in members(scope, part)]
    return list(scope(group)) if group.op is Op.FAMILY else [scope(group)]


def _independent(scope: Valuation, statement: Term) -> bool:
    groups = [members(scope, group) for group in statement.args]
    return _mutually_independent(scope.world.space, groups if len(groups) > 1 else [[m] for m in groups[0]])


def _mutually_independent(space: ProbabilitySpace, groups: Sequence[Sequence[Array]]) -> bool:
    used = [index for group in groups for index in space.used(*group)]
    if len(set(used)) == len(used):
        return True
    columns = [matrices.column(matrices.flatten(group)) for group in groups]
    if not all(matrices.vanishes(space.covariances(a, b)) for a, b in combinations(columns, 2)):
        return False
    if len(space.used_normals(*columns)) == len(set(used)) and all(
        affine_parts(space, cell) for cell in matrices.flatten(columns)
    ):
        return True
    if not space.used_normals(*columns):
        return _factorises(space, columns)
    squares = [matrices.each(lambda cell: cell * cell, column) for column in columns]
    for first, second in combinations(zip(columns, squares, strict=True), 2):
        if not all(matrices.vanishes(space.covariances(a, b)) for a in first for b in second):
            return False
    raise Undecided("variables share their randomness, and no moment shows that they are dependent")


def _factorises(space: ProbabilitySpace, columns: Sequence[Array]) -> bool:
    """Whether a finite joint law is the product of its marginals."""
    joint: dict[tuple[object, ...], Scalar] = defaultdict(fmpq)
    marginals: list[dict[object, Scalar]] = [defaultdict(fmpq) for _ in columns]
    for probability, outcome in space.outcomes(*columns):
        keys = tuple(outcome_key([value]) for value in outcome)
        joint[keys] += probability
        for marginal, key in zip(marginals, keys, strict=True):
            marginal[key] += probability
    products = {keys: prod(m[key] for m, key in zip(marginals, keys, strict=True)) for keys in joint}
    return all(scalars.sign(joint[keys] - products[keys]) == 0 for keys in joint)


_RULES: dict[Op, Callable[[Valuation, Term], bool]] = {
    Op.RELATION: _relation,
    Op.LAW: lambda scope, law: _has_law(scope, scope(law.args[0]), law),
    Op.IID: _iid,
    Op.INDEPENDENT: _independent,
}
