"""SymPy's guesses at scalar sums, products and linear recurrences. Importing this imports SymPy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.concrete.gosper import gosper_sum

from symrisk.bridge.inward import from_sympy
from symrisk.bridge.outward import to_sympy
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError, Undecided
from symrisk.language import Op, Term, substitute, subterms


def _product(body: sp.Expr, index: sp.Expr, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    return sp.gammasimp(sp.product(sp.factor(body), (index, first, last)).rewrite(sp.gamma))


def _sum(body: sp.Expr, index: sp.Expr, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    """Gosper's algorithm always ends, which `summation` need not."""
    whole = gosper_sum(body, (index, first, last))
    if whole is not None:
        return sp.factor(whole)
    parts = [gosper_sum(part, (index, first, last)) for part in sp.Add.make_args(sp.expand(body))]
    if None in parts:
        raise Undecided("a sum has no closed form that is known")
    return sp.Add(*parts)


def _recurrence(
    state: sp.Expr, counter: sp.Expr, step: sp.Expr, start: sp.Expr, first: sp.Expr, wanted: sp.Expr
) -> sp.Expr:
    """Divide by the product of the ratios, and what is left is a sum."""
    ratio, push, now = sp.diff(step, state), step.subs(state, 0), sp.Dummy(integer=True, positive=True)
    if ratio.has(state):
        raise Undecided("a recurrence is not linear")
    if ratio.subs(counter, first) == 0:
        return _recurrence(state, counter, step, push.subs(counter, first), first + 1, wanted)
    scale = _product(ratio, counter, first, now - 1)
    added = _sum(push / scale.subs(now, counter + 1), counter, first, now - 1) if push != 0 else 0
    return sp.factor(sp.powsimp(sp.expand(scale * (start + added)))).subs(now, wanted)


def solved(term: Term) -> Iterator[Term]:
    symbols = Symbols()
    with suppress(InputError, Undecided, sp.PolynomialError):
        own = {symbols.object(part): part for part in subterms(term) if part.op is Op.SYMBOL}
        parts = [to_sympy(arg, symbols) for arg in term.args]
        if term.op is Op.ITERATE:
            value = _recurrence(*parts)
        else:
            value = (_sum if term.op is Op.SUM else _product)(parts[1], parts[0], *parts[2:])
        if not value.has(sp.Product, sp.Sum):
            back = Symbols(value)
            found = from_sympy(value, back)
            yield substitute(found, {back.term(symbol): own[symbol] for symbol in value.free_symbols})
