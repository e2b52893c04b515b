"""f ∝ g in some variables: f = cg at all their allowed values, for one c > 0.

It is stated without c. The two sides have the same sign, and f(θ) g(θ') = f(θ') g(θ) for a second value θ'.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from symrisk.language import build
from symrisk.language.term import Op, Term
from symrisk.language.traverse import substitute


class Proportional(NamedTuple):
    left: Term
    right: Term
    variables: tuple[Term, ...]


def _sign(scalar: Term) -> Term:
    value = build.multiply(build.function("abs", scalar), build.pseudoinverse(scalar))
    return build.named(r"\operatorname{sign}", value, [scalar], "call")


def statement(left: Term, right: Term, copies: Mapping[Term, Term]) -> Term:
    """`copies` gives each variable a new symbol, of which the hypotheses must say the same."""
    other_left, other_right = substitute(left, copies), substitute(right, copies)
    crossed = build.equation(build.multiply(left, other_right), build.multiply(other_left, right))
    return build.all_of(crossed, build.equation(_sign(left), _sign(right)))


def stated(term: Term) -> Proportional | None:
    """What a statement from `statement` was made of."""
    if term.op is not Op.ALL or len(term.args) != 2 or any(part.op is not Op.RELATION for part in term.args):
        return None
    crossed, signs = term.args
    if not all(side.op is Op.NAMED and len(side.args) == 2 for side in signs.args):
        return None
    left, right = (side.args[1] for side in signs.args)
    primed = sorted(crossed.free - signs.free, key=lambda symbol: symbol.name)
    by_name = sorted(signs.free, key=lambda symbol: symbol.name)
    copies = {old: new for new in primed for old in by_name if new.name == copy_name(old)}
    is_same = copies and left.is_scalar and right.is_scalar and statement(left, right, copies) is term
    return Proportional(left, right, tuple(copies)) if is_same else None


def copy_name(variable: Term) -> str:
    return rf"{{{variable.name}}}'" if "^" in variable.name else variable.name + "'"
