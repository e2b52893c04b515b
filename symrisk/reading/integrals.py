"""Integrals in a claim: the variable, and the interval or the space that it runs over."""

from __future__ import annotations

from symrisk.language import SCALAR, Shape, Term, build
from symrisk.reading import statements
from symrisk.reading.context import Names
from symrisk.reading.resolver import tree
from symrisk.reading.syntax import Node, Tag, core, name_of

_WHOLE_LINE = (build.MINUS_INFINITY, build.INFINITY)


def integral(context: Names, expr: tree.Integral) -> Term:
    letter, (_, _, limits) = expr.variable.at, expr.at.args
    name = name_of(letter)
    if name is None:
        raise letter.refused("the variable of an integral must be a name")
    declared = context.lookup(name)
    if declared is None and letter.kind is Tag.SUB and context.term(letter).args:
        raise letter.refused("the variable of an integral must be a name of its own, not an entry")
    shape = declared.shape if isinstance(declared, Term) else SCALAR
    shape, ends = _range(context, limits, shape, expr.at)
    variable = build.symbol(declared.name if isinstance(declared, Term) else name.latex, *shape)
    with context.binding({name: variable}):
        body = context.lowered(expr.body)
    return build.integral(variable, body, *ends)


def _range(context: Names, limits: Node, declared: Shape, whole: Node) -> tuple[Shape, tuple[Term, Term]]:
    """The shape of the variable, and the ends of its range."""
    match limits.args:
        case [] if declared != SCALAR:
            return declared, _WHOLE_LINE
        case [first, last]:
            return SCALAR, (context.term(first), context.term(last))
        case [interval] if (
            interval.kind is Tag.GROUP and interval.text[0] in "([" and len(interval.args) == 2
        ):
            return _range(context, interval, declared, whole)
        case [space] if space.is_name(r"\mathbb{R}") or _is_power_of_reals(space):
            return statements.space(context, space).shape, _WHOLE_LINE
    raise whole.refused(r"this integral needs its range, as in \int_0^\infty or \int_{\mathbb{R}^d}")


def _is_power_of_reals(space: Node) -> bool:
    if space.kind is not Tag.SUPER:
        return False
    base, size = space.args
    return base is core(space) and base.is_name(r"\mathbb{R}") and size.kind is not Tag.MARK
