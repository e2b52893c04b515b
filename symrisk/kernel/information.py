"""What holds of the entropies of any discrete variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from flint import fmpq_mat

from symrisk.kernel.context import require
from symrisk.kernel.normal_form.poly import Poly
from symrisk.kernel.sequent import Goal
from symrisk.kernel.univariate import exact
from symrisk.language import ZERO, Op, Term, build
from symrisk.language.entropies import entropy, information, joint
from symrisk.language.law_statements import is_function_of, outcomes
from symrisk.language.term import BINDERS

MOST_VARIABLES = 5  # there are 2ⁿ joint entropies


def discrete_variables(goal: Goal) -> list[Term]:
    """Those whose entropy the goal mentions outside any binder, so that it is finite."""
    found: dict[Term, None] = {}
    pending, seen = [goal.claim, *goal.hypotheses], set()
    for term in pending:
        if term not in seen and term.op not in BINDERS:
            seen.add(term)
            found.update(dict.fromkeys(term.args if term.op is Op.SURPRISAL else ()))
            pending += term.args
    return list(found)


def shannon(goal: Goal) -> list[Goal]:
    """Assume Shannon's inequalities, and the equations that independence and functions give."""
    variables = discrete_variables(goal)
    require(0 < len(variables) <= MOST_VARIABLES, "there are no entropies, or too many")
    known = (_inequalities(variables), _of_functions(goal, variables), _of_hypotheses(goal, variables))
    return [goal.assuming(*chain(*known))]


def _subsets(variables: Sequence[Term]) -> Iterator[tuple[Term, ...]]:
    return chain.from_iterable(combinations(variables, count) for count in range(len(variables) + 1))


def _inequalities(variables: Sequence[Term]) -> Iterator[Term]:
    for one in variables:
        yield build.relation(entropy([one], [v for v in variables if v is not one]), ">=", ZERO)
    for pair in combinations(variables, 2):
        for given in _subsets([v for v in variables if v not in pair]):
            yield build.relation(information(pair[:1], pair[1:], given), ">=", ZERO)


def _of_functions(goal: Goal, variables: Sequence[Term]) -> Iterator[Term]:
    """H(f(X) | X) = 0. Beside Y, the sum X + Y also tells X."""
    read = goal.fresh_context().read
    polys = {v: read(v) for v in variables if v.op is not Op.FAMILY and v.is_scalar}
    for one in variables:
        for given in _subsets([v for v in variables if v is not one]):
            others = [polys[v] for v in given if v in polys]
            if is_function_of(one, given) or (one in polys and _rank([polys[one], *others]) == _rank(others)):
                yield build.equation(entropy([one], given), ZERO)


def _rank(polys: Sequence[Poly]) -> int:
    """Of their random terms, over the rationals."""
    monomials = {m for poly in polys for term in poly.summands() if term.randoms for m in term.terms}
    weights = [exact(poly.terms.get(monomial, 0)) for poly in polys for monomial in monomials]
    return int(fmpq_mat(len(polys), len(monomials), weights).rank())


def _of_hypotheses(goal: Goal, variables: Sequence[Term]) -> Iterator[Term]:
    for hypothesis in goal.hypotheses:
        statement, *given = hypothesis.args if hypothesis.op is Op.CONDITIONAL else (hypothesis,)
        if statement.op is Op.INDEPENDENT and set(given) <= set(variables):
            yield from _of_independence(statement, given, variables)
        for variable in variables:
            if count := _count_of_values(hypothesis, variable):
                yield build.relation(joint([variable]), "<=", build.function("log", build.number(count)))


def _of_independence(statement: Term, given: Sequence[Term], variables: Sequence[Term]) -> Iterator[Term]:
    groups = [group.args if group.op is Op.GROUP else (group,) for group in statement.args]
    sides = [[v for v in variables if is_function_of(v, [*group, *given])] for group in groups]
    for at, side in enumerate(sides):
        if side and (earlier := list(chain(*sides[:at]))):
            yield build.equation(information(side, earlier, given), ZERO)


def _count_of_values(hypothesis: Term, variable: Term) -> int | None:
    """From a law with listed values, or from (x - a)(x - b) = 0."""
    if hypothesis.op is Op.LAW and hypothesis.args[0] is variable:
        return len(outcomes(hypothesis) or ())
    if hypothesis.op is not Op.RELATION or hypothesis.data != "=" or hypothesis.args[1] is not ZERO:
        return None
    gaps = hypothesis.args[0].args if hypothesis.args[0].op is Op.MULTIPLY else ()
    are_gaps = all(gap.op is Op.ADD and gap.args[0] is variable for gap in gaps)
    is_fixed = are_gaps and all(is_function_of(part, ()) for gap in gaps for part in gap.args[1:])
    return len(gaps) if is_fixed and variable.is_scalar else None
