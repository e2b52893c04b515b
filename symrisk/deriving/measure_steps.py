"""The step that writes out densities, entropies and divergences."""

from __future__ import annotations

from symrisk.deriving.reasons import DEFINITION
from symrisk.deriving.shortest_form import CALCULUS, Shortener
from symrisk.kernel.normal_form.indicators import ISZERO
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import Op, Term, build, guards, rebuild, transform
from symrisk.language.densities import is_written_out
from symrisk.language.simplex import as_weighted_log
from symrisk.printing import Prose
from symrisk.prover.likelihoods import is_exponential


def _as_on_paper(term: Term) -> Term:
    """A guard is among the conditions already."""
    return term.args[0] if guards.elsewhere(term) else term


def formula_of(name: Term) -> Term:
    return transform(name.args[0], _as_on_paper)


def _opened(short: Shortener, term: Term, why: list[Prose]) -> Term:
    if is_written_out(term):
        why.append((DEFINITION, term))
        return _opened(short, formula_of(term), why)
    if term.op in (Op.NAMED, *CALCULUS):
        return term
    return rebuild(term, [_opened(short, arg, why) for arg in term.args])


def open_measures(short: Shortener, term: Term, why: list[Prose]) -> Term:
    """An indicator that makes 0 log 0 equal to 0 is left out if the normal form shows it to be idle."""

    def plain(part: Term) -> Term:
        found = as_weighted_log(part)
        return build.multiply(found.weight, build.function("log", found.argument)) if found else part

    opened = _opened(short, term, why)
    if opened is term:
        return term
    has_indicator = any(atom.data == ISZERO for atom in nested_atoms(short.read(term)))
    return opened if has_indicator else transform(opened, plain)


def expand_logarithms(short: Shortener, term: Term, why: list[Prose]) -> Term:
    """From a likelihood to its logarithm as a sum."""
    if term.op is Op.FUNCTION and term.data == "log" and is_exponential(term.args[0]):
        why.append(("logarithm of a product",))
        return short.plain(term)
    if term.op is Op.SUM:
        index, summand, *ends = term.args
        return rebuild(term, [index, expand_logarithms(short.within(term), summand, why), *ends])
    is_linear = term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY)
    return rebuild(term, [expand_logarithms(short, arg, why) for arg in term.args]) if is_linear else term
