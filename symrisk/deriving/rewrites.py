"""What every kind of rewrite shares: where it applies, and how its result is put back."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symrisk.deriving.shortest_form import FAILURES, Shortener
from symrisk.language import Op, Shape, Term, build, rebuild
from symrisk.printing import Prose, summands

# A rewrite returns its term unchanged where it does not apply, and appends its reasons to the list.
Rewrite = Callable[[Shortener, Term, list[Prose]], Term]


def at_each(ops: tuple[Op, ...], rewrite: Rewrite) -> Rewrite:
    """Apply a rewrite to the outermost nodes of these kinds. Defined names stay closed."""

    def visit(short: Shortener, term: Term, why: list[Prose]) -> Term:
        if term.op in ops:
            own: list[Prose] = []
            try:
                new = rewrite(short, term, own)
            except FAILURES:
                return term
            if new is not term:
                why.extend(own)
            return new
        if term.op is Op.NAMED or not term.args:
            return term
        inside = short.within(term)
        args = [visit(inside, arg, why) for arg in term.args]
        return term if tuple(args) == term.args else flattened(rebuild(term, args))

    return visit


def flattened(term: Term) -> Term:
    return added(summands(term), term.shape) if term.op is Op.ADD else term


def is_zero(term: Term) -> bool:
    return term is build.zeros(term.shape) or (term.op is Op.NEGATE and is_zero(term.args[0]))


def added(terms: Iterable[Term], shape: Shape) -> Term:
    """A flat sum in the given order, without zeros."""
    parts = [part for term in terms for part in summands(term) if not is_zero(part)]
    return build.add(*parts) if parts else build.zeros(shape)


def unsigned(term: Term) -> tuple[bool, Term]:
    """Whether a term has a minus sign in front, and the term without it."""
    if term.op is not Op.NEGATE:
        return False, term
    is_negative, bare = unsigned(term.args[0])
    return not is_negative, bare


def signed(is_negative: bool, term: Term) -> Term:
    has_minus, bare = unsigned(term)
    return bare if has_minus == is_negative else build.negate(bare)


def transposed(term: Term) -> Term:
    if term.op is Op.TRANSPOSE:
        return term.args[0]
    return term if term.is_scalar else build.transpose(term)


def factors_of(term: Term) -> list[Term]:
    """The factors of a product. One that is itself a scalar product stays whole."""
    if term.op is not Op.MULTIPLY:
        return [term]
    return [part for arg in term.args for part in ([arg] if arg.is_scalar else factors_of(arg))]
