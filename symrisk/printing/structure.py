"""Sums and products as a reader sees them: flat, and with their signs in front."""

from __future__ import annotations

from symrisk.language import ONE, SCALAR, Domain, Op, Term, build, substitute, subterms
from symrisk.language.conditions import picks
from symrisk.language.shapes import product_shape


def signed_summands(term: Term) -> list[tuple[bool, Term]]:
    """Each top-level summand without its minus sign, and whether it had one."""
    parts = [_without_sign(part) for part in summands(term)]
    if all(_is_scaled_identity(part) for _, part in parts):
        return parts
    return [(minus, _with_bare_identity(part)) for minus, part in parts]


def summands(term: Term) -> list[Term]:
    """The top-level summands as they are printed: a sum within a sum counts as its parts."""
    return [part for arg in term.args for part in summands(arg)] if term.op is Op.ADD else [term]


def factors(term: Term) -> list[Term]:
    """The factors of a product. An inner product such as xᵀy stays whole beside other matrices."""
    if term.op is not Op.MULTIPLY:
        return [term]
    crowded = sum(not arg.is_scalar or _closes(arg) for arg in term.args) > 1
    return [part for arg in term.args for part in ([arg] if crowded and _closes(arg) else factors(arg))]


def skipped_index(total: Term, following: Term) -> Term | None:
    """i, if a sum over all j is followed by minus its term at j = i, and that term keeps i in range."""
    if total.op is not Op.SUM or following.op is not Op.NEGATE:
        return None
    index, body, first, last = total.args
    if first is not ONE:
        return None
    if not any((index, last) in picks(part) for part in subterms(body)):
        return None
    others = sorted((v for v in following.free if v.op is Op.SYMBOL and v.domain is Domain.INTEGER), key=repr)
    return next((other for other in others if substitute(body, {index: other}) is following.args[0]), None)


def is_negative(term: Term) -> bool:
    return term.op is Op.NEGATE or (term.op is Op.NUMBER and term.data < 0)


def _closes(term: Term) -> bool:
    """Whether a product starts with matrices that multiply to a scalar."""
    if term.op is not Op.MULTIPLY:
        return False
    shape = SCALAR
    for factor in factors(term):
        before, shape = shape, product_shape(shape, factor.shape)
        if shape == SCALAR and before != SCALAR:
            return True
    return False


def _without_sign(term: Term) -> tuple[bool, Term]:
    first, *rest = factors(term)
    if not is_negative(first) or any(map(is_negative, rest)):
        return False, term
    size = first.args[0] if first.op is Op.NEGATE else build.number(-first.data)
    return True, build.multiply(*([] if size is ONE and rest else [size]), *rest)


def _is_scaled_identity(term: Term) -> bool:
    *scales, last = factors(term)
    return last.op is Op.IDENTITY and all(scale.is_scalar for scale in scales)


def _with_bare_identity(term: Term) -> Term:
    """In I - P the other summand shows the size."""
    if not _is_scaled_identity(term):
        return term
    *scales, last = factors(term)
    return build.multiply(*scales, build.named("I", last))
