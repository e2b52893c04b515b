"""Links between numbers. A decimal is right if it is the other side, correctly rounded."""

from __future__ import annotations

from fractions import Fraction

from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.trials import decided
from symrisk.documents.statements.chains import ROUNDED
from symrisk.language import Op, Problem, Term, build, subterms
from symrisk.reading import Node, Tag, walk

_FLOAT_ERROR = Fraction(1, 10**12)
_CARRIED_ERROR = Fraction(1, 50)  # of the value, when rounded numbers are worked with


def rounded(link: Link, sides: tuple[Node, Node], problem: Problem) -> Ruling | None:
    """The ruling on a false equation, if rounding or a habit with numbers may explain it."""
    if problem.goal.op is not Op.RELATION or link.relation != "=":
        return None
    left, right = problem.goal.args
    places = [_places(side.args[0] if side.kind is Tag.NEGATE else side) for side in sides]
    digits = min((count for count in places if count), default=0 if link.sign.meaning == ROUNDED else None)
    if digits is not None and _within(problem, build.number(Fraction(1, 2 * 10**digits))):
        return Ruling("proved", f"rounded to {digits} decimal place{'s' * (digits != 1)}")
    if link.sign.meaning == ROUNDED:
        return Ruling("unknown", "an approximation is checked only as a correct rounding")
    if digits is not None and _within(
        problem, build.number(max(Fraction(99, 10 ** (digits + 2)), _FLOAT_ERROR))
    ):
        return Ruling("unknown", "it is not correctly rounded, but is off only in the last digit")
    if left.is_scalar and not problem.goal.free and _is_percentage(problem):
        return Ruling("unknown", "it holds if one side is a percentage")
    inputs = [
        _places(node) or 0
        for side, own in zip(sides, places, strict=True)
        if own is None
        for node in walk(side)
    ]
    if not left.is_scalar and any(inputs):
        return Ruling("unknown", "the entries may be rounded")
    if max(inputs, default=0) > 1 and _within(
        problem, build.multiply(build.number(_CARRIED_ERROR), _size(left))
    ):
        return Ruling("unknown", "the sides are close, and the numbers in them may be rounded")
    if (
        places[1] == 0
        and any(part.op in (Op.DIVIDE, Op.FUNCTION) for part in subterms(left))
        and _within(problem, build.number(Fraction(1, 2)))
    ):
        return Ruling("unknown", "it holds if the right side is rounded to a whole number")
    return None


def _is_percentage(problem: Problem) -> bool:
    left, right = problem.goal.args
    hundredfold = problem.asking(build.equation(build.multiply(build.number(100), left), right))
    return _within(hundredfold, build.number(Fraction(1, 20)))


def _places(node: Node) -> int | None:
    return len(node.text.partition(".")[2]) if node.kind is Tag.NUMBER else None


def _size(term: Term) -> Term:
    return build.function("abs", term)


def _within(problem: Problem, tolerance: Term) -> bool:
    left, right = problem.goal.args
    if not left.is_scalar:
        return False
    gap = build.subtract(left, right)
    bounds = (build.relation(gap, "<=", tolerance), build.relation(build.negate(tolerance), "<=", gap))
    return all(decided(problem.asking(bound)) for bound in bounds)
