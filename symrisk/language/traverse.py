"""Walking and rewriting terms. Shared subterms are visited once."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from symrisk.language.build import node, number
from symrisk.language.shapes import size_sum
from symrisk.language.term import BINDERS, ZERO, Op, Shape, Term


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm, parents first, from the left."""
    seen: set[int] = set()  # terms are interned, and an id is much quicker to hash
    pending = list(reversed(roots))
    while pending:
        term = pending.pop()
        if (key := id(term)) not in seen:
            seen.add(key)
            yield term
            if term.args:
                pending += term.args[::-1]


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same node over other arguments."""
    return term if tuple(args) == term.args else node(term.op, *args, data=term.data, shape=term.shape)


def transform(root: Term, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to every subterm, from the leaves up. It takes no notice of binders."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term not in done:
            done[term] = change(rebuild(term, [visit(arg) for arg in term.args]))
        return done[term]

    return visit(root)


def unfold(root: Term, kept_styles: Collection[str] = ()) -> Term:
    """Write out every defined name, but for those of some styles."""
    return transform(
        root, lambda term: term.args[0] if term.op is Op.NAMED and term.data[1] not in kept_styles else term
    )


def literal(term: Term) -> Term:
    """A literal such as -1 or 1/2 as one number. Any other term is itself."""
    if term.op is Op.NAMED:
        return literal(term.args[0])
    if term.op is Op.NEGATE:
        (operand,) = map(literal, term.args)
        return number(-operand.data) if operand.op is Op.NUMBER else term
    if term.op is Op.DIVIDE:
        top, bottom = map(literal, term.args)
        if top.op is Op.NUMBER and bottom.op is Op.NUMBER and bottom is not ZERO:
            return number(top.data / bottom.data)
    return term


def fresh(like: Term, taken: Collection[Term]) -> Term:
    """A symbol like the given one, primed until its name is not taken."""
    names = {term.name for term in taken}
    name = like.name
    while name in names:
        name += "'"
    return Term(Op.SYMBOL, (), (name, like.domain), like.shape)


def substitute(root: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free symbols, in sizes too, without capture. A name whose value changes is written out."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term in values:
            return values[term]
        if term.free.isdisjoint(values):
            return term
        if term not in done:
            args = _substitute_bound(term, values) if term.op in BINDERS else list(map(visit, term.args))
            if term.op is Op.NAMED and not _only_arguments_change(term, values):
                done[term] = args[0]
            else:
                shape = Shape(*(size_sum([visit(size)]) if size.free else size for size in term.shape))
                done[term] = node(term.op, *args, data=term.data, shape=shape)
        return done[term]

    return visit(root)


def _only_arguments_change(named: Term, values: Mapping[Term, Term]) -> bool:
    in_arguments = {symbol for argument in named.args[1:] for symbol in argument.free}
    return all(symbol in in_arguments for symbol in named.free if symbol in values)


def _substitute_bound(term: Term, values: Mapping[Term, Term]) -> list[Term]:
    count, outside = BINDERS[term.op]
    in_scope = {s for at, arg in enumerate(term.args) if at not in outside for s in arg.free}
    inner = {old: new for old, new in values.items() if old in in_scope and old not in term.args[:count]}
    arriving = {symbol for new in inner.values() for symbol in new.free}
    for variable in term.args[:count]:
        if variable in arriving:
            taken = arriving.union(*(arg.free for arg in term.args))
            inner[variable] = fresh(substitute(variable, inner), taken)
    return [
        substitute(arg, values if position in outside else inner) for position, arg in enumerate(term.args)
    ]
