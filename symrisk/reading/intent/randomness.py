"""Letters that must be random, because a mean, a law or an independence would do nothing otherwise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.language.term import BINDERS, VARIABLES

MOMENTS = (Op.EXPECTATION, Op.COVARIANCE)
_LAWS = (Op.LAW, Op.IID)
_MOST_DOUBTFUL = 5


class IdlePlace(NamedTuple):
    """A place that expects something random and has only `letters`. It may be idle on purpose."""

    letters: frozenset[Term]
    may_stay_idle: bool = False


class Randomness(NamedTuple):
    """`rivals` are the sets of these letters that another sensible reading would leave fixed."""

    letters: list[Term]
    rivals: list[frozenset[Term]]


def most_general_randomness(problem: Problem) -> Randomness:
    places = [place for place in _idle_places(problem) if place.letters]
    letters = [v for v in problem.variables if any(v in place.letters for place in places)]
    needed = [place.letters for place in places if not place.may_stay_idle]
    sure = {letter for group in needed if len(group) == 1 for letter in group}
    doubtful = [letter for letter in letters if letter not in sure]
    if len(doubtful) > _MOST_DOUBTFUL:
        return Randomness(letters, [frozenset(doubtful)])
    rivals: list[frozenset[Term]] = []
    for count in range(len(doubtful), 0, -1):
        for fixed in map(frozenset, combinations(doubtful, count)):
            if not any(group <= fixed for group in needed) and not any(fixed <= known for known in rivals):
                rivals.append(fixed)
    return Randomness(letters, rivals)


def _idle_places(problem: Problem) -> list[IdlePlace]:
    """What the givens imply is as good as declared, so it is settled before the goal is looked at."""
    parts = list(subterms(*problem.hypotheses, problem.goal))
    if not any(part.op in (*MOMENTS, *_LAWS, Op.INDEPENDENT) for part in parts):
        return []
    open_letters = {v for v in problem.variables if v.domain is Domain.REAL} - _fixed(problem, parts)
    parameters = {v for law in parts if law.op in _LAWS for part in law.args[1:] for v in part.free}
    stated = [place for place in _in_givens(problem, open_letters, parameters) if place.letters]
    certain = [place for place in stated if len(place.letters) == 1]
    return certain or [*stated, *_in_goal(problem, open_letters - parameters)]


def _in_givens(problem: Problem, open_letters: set[Term], parameters: set[Term]) -> Iterator[IdlePlace]:
    parts, beside = list(subterms(*problem.hypotheses)), _beside_moments(*problem.hypotheses)
    for subject in [*_subjects(parts), *(argument for _, argument in idle_arguments(parts))]:
        letters = set() if is_random_valued(subject) else _outside_moments(subject) & open_letters
        is_alone = len(letters) == 1 and subject.op in (Op.SYMBOL, Op.MEMBER)
        yield IdlePlace(frozenset(letters if is_alone else letters - parameters - beside))
    for condition in (c for part in parts if part.op is Op.CONDITIONAL for c in part.args[1:]):
        if not is_random_valued(condition):  # y | X ~ … is also written of a fixed X
            yield IdlePlace(frozenset(_outside_moments(condition) & open_letters), may_stay_idle=True)
    yield from _equated_to_random(problem, open_letters - parameters - beside - _beside_moments(problem.goal))


def _in_goal(problem: Problem, open_letters: set[Term]) -> Iterator[IdlePlace]:
    parts, beside = list(subterms(problem.goal)), _beside_moments(*problem.hypotheses, problem.goal)
    conditions = [c for part in parts if part.op is Op.CONDITIONAL for c in part.args[1:]]
    for subject in (*_subjects(parts), *conditions):
        if not is_random_valued(subject):
            yield IdlePlace(frozenset(subject.free & open_letters))
    declared = {v for given in problem.givens for v in given.declares}
    has_random_letters = any(map(is_random_valued, problem.variables))
    for moment, argument in idle_arguments(parts):
        letters = _outside_moments(argument) & open_letters
        if argument in _conditions(moment) and len(letters) == 1:
            yield IdlePlace(frozenset(letters))
        elif inner := letters - beside:
            is_constant_likely = inner <= declared or any(map(is_random_valued, moment.args))
            yield IdlePlace(frozenset(inner), may_stay_idle=has_random_letters and is_constant_likely)
        elif not has_random_letters:
            yield IdlePlace(frozenset(letters), may_stay_idle=True)  # E[c] = c
    averaged = {v for part in parts if part.op in MOMENTS for v in part.free}
    for letter in (averaged & open_letters) - beside - declared:
        if letter.is_scalar and letter.name[0].isupper():  # by custom, the Y of E[XY] is random
            yield IdlePlace(frozenset([letter]), may_stay_idle=True)


def _conditions(moment: Term) -> tuple[Term, ...]:
    return moment.args[1:] if moment.op is Op.EXPECTATION else moment.args[2:]


def _beside_moments(*statements: Term) -> set[Term]:
    """The a of Var(aX) = a² Var(X). It has to be fixed, or the right side would be random."""
    with_moments = (root for root in statements if any(part.op in MOMENTS for part in subterms(root)))
    return {v for root in with_moments for v in _outside_moments(root, with_conditions=False)}


def _fixed(problem: Problem, parts: Sequence[Term]) -> set[Term]:
    """What is said to be fixed, and the variables of derivatives and optima."""
    bound = {part.args[0] for part in parts if part.op in BINDERS}
    return {v for given in problem.givens for v in given.fixed} | bound


def _subjects(parts: Sequence[Term]) -> Iterator[Term]:
    """What has a law or is independent of something. Each stacked part counts."""
    for part in parts:
        if part.op in _LAWS:
            yield from _unstacked(part.args[0])
        elif part.op is Op.INDEPENDENT:
            yield from (piece for group in part.args for piece in _unstacked(group))


def _unstacked(term: Term) -> Iterator[Term]:
    if term.op in (Op.MATRIX, Op.TRANSPOSE, Op.GROUP, Op.NAMED):
        for part in term.args[:1] if term.op is Op.NAMED else term.args:
            yield from _unstacked(part)
    else:
        yield term


def idle_arguments(parts: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Each mean or covariance, with each of its arguments and conditions that is not random."""
    for moment in (part for part in parts if part.op in MOMENTS):
        yield from ((moment, argument) for argument in moment.args if not is_random_valued(argument))


def _equated_to_random(problem: Problem, open_letters: set[Term]) -> Iterator[IdlePlace]:
    """If y and β were fixed, y − Xβ = ε would force a variable with a law to be constant."""
    hypotheses = list(subterms(*problem.hypotheses))
    with_law = {v for law in hypotheses if law.op in _LAWS for v in law.args[0].free}
    for equation in (part for part in hypotheses if part.op is Op.RELATION and part.data == "="):
        for random, other in (equation.args, equation.args[::-1]):
            if (
                _outside_moments(random) & with_law
                and is_random_valued(random)
                and not is_random_valued(other)
            ):
                yield IdlePlace(frozenset(_outside_moments(other) & open_letters))


def _outside_moments(root: Term, with_conditions: bool = True) -> set[Term]:
    """The free variables on which the value depends other than through their laws."""
    found, pending, seen = set(), [root], {root}
    while pending:
        term = pending.pop()
        if term.op in VARIABLES:
            found.add(term)
        inner = term.args[:1] if term.op is Op.NAMED else term.args
        if term.op in MOMENTS:
            inner = _conditions(term) if with_conditions else ()
        fresh = [arg for arg in inner if arg not in seen]
        seen.update(fresh)
        pending += fresh
    return found & root.free


def is_random_valued(term: Term) -> bool:
    """Whether a term is random, and not merely a moment of something random."""
    return any(variable.domain is Domain.RANDOM for variable in _outside_moments(term))
