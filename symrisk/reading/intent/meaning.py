"""The passes that turn a problem as written into the problem that was meant, in their order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.language.problem import Default
from symrisk.printing import latex
from symrisk.reading.intent.defined_variables import with_names_varied
from symrisk.reading.intent.dependence import (
    require_no_hidden_ties,
    require_no_tied_parameters,
    varying_operators,
    with_ties_as_definitions,
)
from symrisk.reading.intent.domains import with_domains
from symrisk.reading.intent.models import require_data_apart_from_variables
from symrisk.reading.intent.randomness import MOMENTS, idle_arguments, most_general_randomness
from symrisk.reading.intent.stacked_laws import with_stacks_named
from symrisk.reading.intent.supports import require_givens_within_supports, require_optima_within_supports
from symrisk.reading.intent.unstated import (
    mentioned_letters,
    require_no_idle_derivative,
    require_no_loose_accents,
    require_no_loose_members,
)
from symrisk.reading.laws import conventions

Reader = Callable[[Sequence[str]], Problem]
_ROUNDS = 4


def as_meant(read: Reader, whole_spaces: Collection[str] = ()) -> Problem:
    """`read(more)` reads the problem as written, with some more givens in LaTeX."""
    problem = with_stacks_named(_with_randomness(read))
    require_no_tied_parameters(problem)
    require_data_apart_from_variables(problem)
    require_no_loose_members(problem)
    require_no_loose_accents(problem)
    require_givens_within_supports(problem)
    if varying_operators(problem):
        problem = with_names_varied(problem)
        require_no_hidden_ties(problem)
        require_no_idle_derivative(problem)
        problem = with_domains(problem, whole_spaces)
        require_optima_within_supports(problem)
    plain = (default._replace(is_plain=True) for default in _plain_defaults(problem))
    taken = conventions([*problem.hypotheses, problem.goal])
    return replace(problem, defaults=(*problem.defaults, *taken, *plain))


def _with_randomness(read: Reader) -> Problem:
    """Each round may show that a further letter has to be random."""
    problem = with_ties_as_definitions(read(()))
    defaults: list[Default] = []
    rivals: list[frozenset[str]] = []
    for _ in range(_ROUNDS):
        found = most_general_randomness(problem)
        if not found.letters:
            break
        defaults += _said(found.letters, r" \text{ is random}", " is random", " are random")
        rivals += (frozenset(letter.name for letter in fixed) for fixed in found.rivals)
        problem = with_ties_as_definitions(read([default.given for default in defaults]))
    if not defaults:
        return problem
    return replace(problem, defaults=(*defaults, *problem.defaults), rivals=tuple(rivals))


def _said(letters: Sequence[Term], given: str, of_one: str, of_several: str) -> Iterator[Default]:
    """One default for the single letters, and one for each family."""
    singles = [letter for letter in letters if letter.op is not Op.FAMILY]
    families = [[letter] for letter in letters if letter.op is Op.FAMILY]
    for group in filter(None, [singles, *families]):
        is_one = len(group) == 1 and group is singles
        names = [part for letter in group for part in (", ", letter)][1:]
        yield Default(", ".join(map(latex, group)) + given, (*names, of_one if is_one else of_several))


def _plain_defaults(problem: Problem) -> Iterator[Default]:
    """A letter that no given mentions is a scalar. One that is not said to be random is fixed."""
    said_fixed = {variable for given in problem.givens for variable in given.fixed}
    mentioned, parts = mentioned_letters(problem), list(subterms(problem.goal))
    declared = {variable for given in problem.givens for variable in given.declares}
    laws = (hypothesis for hypothesis in problem.hypotheses if hypothesis.op in (Op.LAW, Op.IID))
    settled = declared.union(said_fixed, *(law.free for law in laws))
    averaged = {v for part in parts if part.op in MOMENTS for v in part.free} - settled
    averaged |= {v for _, argument in idle_arguments(parts) for v in argument.free} - said_fixed
    letters = [letter for letter in problem.variables if letter.domain is Domain.REAL]
    scalars = [letter for letter in letters if letter not in mentioned]
    yield from _said(scalars, r" \in \mathbb{R}", " is a scalar", " are scalars")
    yield from _said([v for v in letters if v in averaged], r" \text{ is fixed}", " is fixed", " are fixed")
