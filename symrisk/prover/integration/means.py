"""Means that the normal form cannot work out, as integrals or series under the density of a given law."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.errors import Undecided
from symrisk.kernel import Goal, replaced
from symrisk.kernel.limits import MEANS, is_fixed
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import ZERO, Op, Term, subterms, unfold
from symrisk.language.laws import LAWS
from symrisk.prover.closed_forms.replacement import closed_form
from symrisk.prover.closed_forms.support import context_for, defined
from symrisk.prover.goal_search import Prover


def laws_with_density(goal: Goal, term: Term) -> list[Term]:
    """The given laws of the scalar variables in a term."""
    laws = (statement for statement in goal.hypotheses if statement.op is Op.LAW)
    return [
        law for law in laws if law.args[0] in term.free and law.args[0].is_scalar and LAWS[law.data].density
    ]


def is_open_mean(goal: Goal, term: Term) -> bool:
    if term.op not in MEANS or not (term.is_scalar and is_fixed(term) and laws_with_density(goal, term)):
        return False
    if not all(part.is_scalar for part in subterms(unfold(term)) if is_random(part)):
        return False
    try:
        value = context_for(goal, term).read(term)
    except Undecided:
        return True
    has_unknown_function = any(part.op is Op.APPLY for part in subterms(term))
    return not has_unknown_function and any(atom.kind is Kind.MOMENT for atom in nested_atoms(value))


def mean_values(prover: Prover, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Replacements for the claim, innermost first. Each is made in the result of those before it."""
    claim, tried = goal.claim, set()
    while pending := [term for term in subterms(claim) if term not in tried and term.op in MEANS]:
        mean = min(pending, key=lambda term: unfold(term).depth)
        tried.add(mean)
        if mean.is_scalar and replaced(claim, mean, ZERO) is not claim and is_open_mean(goal, mean):
            known = defined(prover, goal, mean)
            if value := known and closed_form(prover, known, mean):
                yield mean, value
                claim = replaced(claim, mean, value)
