"""Values for the variables that have a named or a conditional law. Each is made after its parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from symrisk.errors import Undecided
from symrisk.language import Domain, Op, Term, subterms
from symrisk.refuter import matrices
from symrisk.refuter.bounds import require_in_range
from symrisk.refuter.constraints import Block
from symrisk.refuter.law_tests import components, made_with, subjects
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, is_made_of_coins
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, RandomSource, is_random
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.sparse_polynomials import Ring, affine_parts
from symrisk.refuter.truth import links
from symrisk.refuter.valuation import Valuation
from symrisk.refuter.variates import Component


def randoms_of(*terms: Term) -> set[Term]:
    return {variable for term in terms for variable in term.free if variable.domain is Domain.RANDOM}


def stated_laws(statement: Term) -> Iterator[tuple[Term, set[Term]]]:
    """Each LAW, IID or MIXTURE that a statement asserts, with the variables that it is conditional on."""
    if statement.op in (Op.ALL, Op.FOR_ALL):
        for part in statement.args if statement.op is Op.ALL else statement.args[1:2]:
            yield from stated_laws(part)
    elif statement.op is Op.CONDITIONAL:
        yield from ((law, randoms_of(*statement.args[1:])) for law, _ in stated_laws(statement.args[0]))
    elif statement.op in (Op.LAW, Op.IID, Op.MIXTURE):
        yield statement, set()


def _is_variate(scope: Valuation, statement: Term) -> bool:
    """Whether coins and normal variables alone cannot meet it."""
    is_conditional = any(part.op is Op.CONDITIONAL for part in subterms(statement))
    for law, _ in stated_laws(statement):
        if is_conditional or law.op is Op.MIXTURE or law.data not in EXACT_LAWS:
            return True
        exact = EXACT_LAWS[law.data]
        is_known = all(parameter.free <= scope.values.keys() for parameter in law.args[1:])
        if (
            isinstance(exact, FiniteLaw)
            and is_known
            and not is_made_of_coins(exact, list(map(scope, law.args[1:])))
        ):
            return True
    return False


class Hierarchy:
    """`variables` are those that it makes. The caller checks the statements afterwards."""

    def __init__(self, scope: Valuation, variables: Sequence[Term], statements: Sequence[Term]) -> None:
        self._statements = statements
        self._laws: dict[Term, list[Term]] = {}
        for statement in statements:
            subjects = randoms_of(*(law.args[0] for law, _ in stated_laws(statement)))
            for subject in (v for v in variables if v in subjects and _is_variate(scope, statement)):
                self._laws.setdefault(subject, []).append(statement)
        self.variables = list(self._laws)

    def realise(self, scope: Valuation, is_coupled: bool) -> Valuation:
        """With `is_coupled`, variables with one law are equal, unless they are said to be independent."""
        waiting, made = dict(self._laws), list[Term]()
        while waiting:
            for variable, statements in waiting.items():
                if ready := [s for s in statements if randoms_of(s) - {variable} <= scope.values.keys()]:
                    break
            else:
                raise Undecided("the conditional laws form a circle")
            twins = [other for other in made if is_coupled and not self._are_apart(variable, other)]
            scope = scope.bind(_values(scope, variable, ready, [scope(twin) for twin in twins]))
            made += [variable] * (variable.op is Op.SYMBOL)
            del waiting[variable]
        return scope

    def _are_apart(self, one: Term, other: Term) -> bool:
        return any(s.op is Op.INDEPENDENT and {one, other} <= s.free for s in self._statements)


def _values(scope: Valuation, variable: Term, statements: list[Term], twins: list[Array]) -> dict[Term, Any]:
    space, block, ring = scope.world.space, Block(scope, [variable]), Ring()
    formal = scope.bind(block.values([ring.unknown(index) for index in range(block.length)]))
    cells: dict[int, Scalar] = {}
    for inner, link in (pair for statement in statements for pair in links(formal, statement)):
        law = link.args[0] if link.op is Op.CONDITIONAL else link
        for subject in subjects(inner, law) if law.op in (Op.LAW, Op.IID, Op.MIXTURE) else ():
            parts = [affine_parts(ring, cell) for cell in matrices.entries(subject)]
            places = [index for part in parts if part and len(part[1]) == 1 for index in part[1]]
            if len(places) == len(parts) and cells.keys().isdisjoint(places):
                stated = components(inner, law)
                fitting = [
                    t for t in twins if law.op is Op.LAW and law.data != "any" and made_with(space, t, stated)
                ]
                value = fitting[0] if fitting else _new_value(space, stated)
                cells.update(zip(places, matrices.entries(value), strict=True))
    if len(cells) < block.length:
        raise Undecided("a law is stated for only a part of a variable")
    return block.values([cells[index] for index in range(block.length)])


def _new_value(space: ProbabilitySpace, law: tuple[Component, ...]) -> Array:
    first, *others = law
    if not others and first.name in ("normal", "any"):
        mean, covariance = first.parameters
        # A normal variable stands for "any" law too. Only a fixed covariance has fixed factors.
        if not is_random(covariance):
            return _with_normal_noise(space, mean, covariance)
        law = (first._replace(name="normal"),)
    for part in law:
        require_in_range(space, part)
    return space.add_variate(law)


def _with_normal_noise(space: ProbabilitySpace, mean: Array, covariance: Array) -> Array:
    factors = matrices.semidefinite_factors(covariance)
    if factors is None:
        raise Undecided("a covariance matrix is not positive semidefinite")
    for _, variance, loading in factors:
        noise = space.add(RandomSource(False, variance))
        mean = matrices.add(mean, matrices.scale(noise, matrices.column(loading)))
    return mean


def misses_dependence(hypotheses: Sequence[Term], goal: Term) -> bool:
    """Whether the goal may turn on a dependence that the givens allow, and that no instance has."""
    laws = [pair for hypothesis in hypotheses for pair in stated_laws(hypothesis)]
    if all(not given and law.data in EXACT_LAWS and law.data != "binomial" for law, given in laws):
        return False
    parents: dict[Term, set[Term]] = {}
    for law, given in laws:
        if given and law.data == "any":
            return True
        for subject in randoms_of(law.args[0]):
            parents.setdefault(subject, set()).update(given)
    involved = randoms_of(goal)
    for _ in parents:
        involved = involved.union(*(parents.get(variable, ()) for variable in involved))
    wholes = randoms_of(*(law.args[0] for law, _ in laws if law.op is Op.IID or law.args[0].op is Op.SYMBOL))
    apart = [h.free for h in hypotheses if h.op is Op.INDEPENDENT]
    apart += [frozenset([child, parent]) for child, given in parents.items() for parent in given]
    if any(v in parents and v not in wholes and not any(v in group for group in apart) for v in involved):
        return True
    return not all(any({a, b} <= group for group in apart) for a, b in combinations(involved, 2))
