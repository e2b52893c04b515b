"""Whether a statement holds in a scope. What cannot be decided raises `Undecided`, and is never False."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import ZERO, Op, Term, build, subterms
from symrisk.language.term import SEMIDEFINITE_ORDER
from symrisk.refuter import law_tests, matrices, scalars
from symrisk.refuter.bounds import is_surely_positive
from symrisk.refuter.failures import NotPolynomial, Undefined
from symrisk.refuter.finite_values import factorises
from symrisk.refuter.functions import EXACT_FUNCTIONS, Indicator
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, is_made_of_coins
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import SAMPLES, ProbabilitySpace, exact_key, is_random
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.sparse_polynomials import affine_parts, powers, substitute
from symrisk.refuter.valuation import Valuation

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
        if sign == ">" and relation.args[1] is ZERO and _has_logarithm(scope, relation.args[0]):
            return True
        return _fails_somewhere(space, sign, lambda point: gap(scope.at(point), relation))
    if sign == "=" and scope(relation.args[0]) is scope(relation.args[1]):
        return True  # one object is one number, even if it is known only as a ball
    if not is_random(difference):
        return compare(difference, sign)
    if sign == "=":
        return space.vanishes_surely(difference)
    if space.uses_variates(difference):
        return _with_variates(space, difference, sign)
    return all(_almost_surely(space, value, sign) for _, (value,) in space.outcomes(difference))


def _may_jump(term: Term) -> bool:
    is_indicator = term.op is Op.FUNCTION and isinstance(EXACT_FUNCTIONS[term.data], Indicator)
    return is_indicator or term.op in (Op.PSEUDOINVERSE, Op.RANK)


def _with_variates(space: ProbabilitySpace, difference: Array, sign: str) -> bool:
    if matrices.is_scalar(difference):
        sides = (1, -1) if sign == "!=" else (DIRECTIONS[sign],)
        if any(is_surely_positive(space, difference * side, sign in ("!=", *_WEAK)) for side in sides):
            return True
    if sign == "!=" and all(map(space.is_discrete, space.ancestry(difference))):
        outcomes = (substitute(space, difference, space.sample(seed)) for seed in range(SAMPLES))
        if any(map(matrices.vanishes, outcomes)):
            return False
    return _fails_somewhere(space, sign, lambda point: substitute(space, difference, point))


def _has_logarithm(scope: Valuation, term: Term) -> bool:
    """That of a density may have an exact value where the density has none."""
    try:
        scope(build.function("log", term))
    except (Undecided, Undefined):
        return False
    return True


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


def _by_exact_law(scope: Valuation, law: Term) -> bool:
    """Whether `refuter/laws.py` decides it."""
    exact, space = EXACT_LAWS.get(law.data), scope.world.space
    if exact is None or law.data == "any":
        return exact is not None
    try:
        values, parameters = law_tests.subjects(scope, law), list(map(scope, law.args[1:]))
    except NotPolynomial:
        return False
    is_listed = not isinstance(exact, FiniteLaw) or is_made_of_coins(exact, parameters)
    return is_listed and not space.uses_variates(*values)


def _has_law(scope: Valuation, law: Term) -> bool:
    """Of the subject, or of each of its members or entries."""
    if not _by_exact_law(scope, law):
        return law_tests.has_law(scope, law)
    parameters = [scope(parameter) for parameter in law.args[1:]]
    if any(map(is_random, parameters)):
        raise Undecided("a law has random parameters")
    exact, space = EXACT_LAWS[law.data], scope.world.space
    return all(exact.holds(space, value, *parameters) for value in law_tests.subjects(scope, law))


def _iid(scope: Valuation, law: Term) -> bool:
    space, members = scope.world.space, law_tests.subjects(scope, law)
    if not _has_law(scope, law):
        return False
    if law.data == "any" and len({_pattern(space, member) for member in members}) > 1:
        raise Undecided("the members of a family are not built alike")
    return _mutually_independent(space, [[member] for member in members])


def _conditional(scope: Valuation, conditional: Term) -> bool:
    space, (statement, *given) = scope.world.space, conditional.args
    known = [cell for term in given for cell in matrices.flatten(members(scope, term)) if space.used(cell)]
    if not known:
        return holds(scope, statement)
    if statement.op is Op.INDEPENDENT:
        groups = _groups(scope, statement)
        columns = [matrices.column(matrices.flatten(group)) for group in groups]
        is_finite = not space.uses_variates(*columns, *known) and not space.used_normals(*columns, *known)
        return factorises(space, columns, known) if is_finite else _are_made_apart(space, groups, known)
    values = law_tests.subjects(scope, statement)
    if statement.data in ("normal", "any") and not _is_random_term(scope, statement.args[2]):
        mean, covariance = map(scope, statement.args[1:])
        noises = [matrices.subtract(value, mean) for value in values]
        if not space.uses_variates(*noises):
            return _are_noises(space, statement.data, noises, covariance, known)
    if statement.data == "any":
        raise Undecided("a conditional covariance is random")
    return law_tests.has_law(scope, statement, known) and _are_made_apart(
        space, [[v] for v in values], known, True
    )


def _is_random_term(scope: Valuation, term: Term) -> bool:
    try:
        return is_random(scope(term))
    except NotPolynomial:
        return True


def _are_noises(
    space: ProbabilitySpace, name: str, noises: list[Array], covariance: Array, known: list[Scalar]
) -> bool:
    """A conditional law with a fixed covariance, as a law of what is left beside the conditional mean."""
    centre = matrices.scale(scalars.NIL, noises[0])
    if not all(EXACT_LAWS[name].holds(space, noise, centre, covariance) for noise in noises):
        return False
    is_independent = _mutually_independent(space, [known, *([noise] for noise in noises)])
    if name == "any" and not (is_independent and len({_pattern(space, noise) for noise in noises}) == 1):
        raise Undecided("two conditional moments are checked only for independent noise")
    return is_independent


def _are_made_apart(
    space: ProbabilitySpace,
    groups: Sequence[Sequence[Array]],
    known: list[Scalar],
    are_variates: bool = False,
) -> bool:
    """Conditional independence, where it is so by the way in which the values were made."""
    if are_variates:  # each has its law given all that was made before it
        used = [index for group in groups for index in space.used(*group)]
    else:
        observed, behind = space.observed(known) or set(), space.ancestry(*known)
        own = [space.variates.ancestry(space.used(*group), space.used, observed) for group in groups]
        used = [*(behind - observed), *(index for sources in own for index in sources - observed)]
    if len(set(used)) < len(used):
        raise Undecided("variables share their randomness, and may be dependent given the conditions")
    return True


def _pattern(space: ProbabilitySpace, value: Array) -> object:
    """Equal for values that are the same polynomials in sources with the same laws."""
    if space.uses_variates(value):
        raise Undecided("the members of a family have named laws")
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


def _groups(scope: Valuation, independence: Term) -> list[list[Array]]:
    groups = [members(scope, group) for group in independence.args]
    return groups if len(groups) > 1 else [[member] for member in groups[0]]


def _independent(scope: Valuation, statement: Term) -> bool:
    return _mutually_independent(scope.world.space, _groups(scope, statement))


def _mutually_independent(space: ProbabilitySpace, groups: Sequence[Sequence[Array]]) -> bool:
    used = [index for group in groups for index in space.ancestry(*group)]
    if len(set(used)) == len(used):
        return True
    columns = [matrices.column(matrices.flatten(group)) for group in groups]
    if not all(matrices.vanishes(space.covariances(a, b)) for a, b in combinations(columns, 2)):
        return False
    if not space.uses_variates(*columns):
        normals = space.used_normals(*columns)
        if not normals:
            return factorises(space, columns)
        if len(normals) == len(set(used)) and all(affine_parts(space, c) for c in matrices.flatten(columns)):
            return True
    squares = [matrices.each(lambda cell: cell * cell, column) for column in columns]
    for first, second in combinations(zip(columns, squares, strict=True), 2):
        if not all(matrices.vanishes(space.covariances(a, b)) for a in first for b in second):
            return False
    raise Undecided("variables share their randomness, and no moment shows that they are dependent")


_RULES: dict[Op, Callable[[Valuation, Term], bool]] = {
    Op.RELATION: _relation,
    Op.LAW: _has_law,
    Op.MIXTURE: law_tests.has_law,
    Op.CONDITIONAL: _conditional,
    Op.IID: _iid,
    Op.INDEPENDENT: _independent,
}
