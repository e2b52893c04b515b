"""Rearranging products as they are written, where the normal form would lose the user's order."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import groupby, product, takewhile

from symrisk.budget import spend
from symrisk.deriving.reasons import random_variables
from symrisk.deriving.rewrites import factors_of, is_zero, signed, transposed, unsigned
from symrisk.deriving.shortest_form import Shortener, is_substituted
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import Op, Term, build, rebuild, subterms, transform
from symrisk.prover.express import times


def has_substituted(term: Term) -> bool:
    return any(map(is_substituted, subterms(term)))


def multiplied_out(term: Term) -> list[Term]:
    """The summands of a term once its random names are written out, and the sums that they bring."""
    spend(5)
    if term.op in (Op.ADD, Op.NAMED) and (term.op is Op.ADD or is_substituted(term)):
        return [
            part for arg in term.args[: 1 if term.op is Op.NAMED else None] for part in multiplied_out(arg)
        ]
    if term.op is Op.NEGATE:
        return [signed(True, part) for part in multiplied_out(term.args[0])]
    if not _is_mixed(term):
        return [term]
    if term.op not in (Op.MULTIPLY, Op.TRANSPOSE, Op.DIVIDE):
        return [term if term.op is Op.SUM else written_out(term)]
    choices = [
        multiplied_out(arg) if _is_mixed(arg) and not (at and term.op is Op.DIVIDE) else [written_out(arg)]
        for at, arg in enumerate(term.args)
    ]
    return [neat(rebuild(term, args)) for args in product(*choices)]


def _is_mixed(term: Term) -> bool:
    sums = (part for part in subterms(term) if part.op is Op.ADD)
    return has_substituted(term) or any(
        len({(*random_variables(arg),) for arg in part.args}) > 1 for part in sums
    )


def written_out(term: Term) -> Term:
    return transform(term, lambda part: part.args[0] if is_substituted(part) else part)


def _is_plain_scalar(term: Term) -> bool:
    """A 1x1 product of matrices, such as (XXᵀ)⁻¹ for one row, keeps its place among them."""
    if term.op is Op.POWER:
        return _is_plain_scalar(term.args[0])
    if term.op is Op.MULTIPLY:
        return all(map(_is_plain_scalar, term.args))
    return term.is_scalar and not is_random(term)


def neat(term: Term) -> Term:
    """Flat products, with signs and scalars in front, and without the identities that values have left."""
    spend(2)
    if term.op is Op.NAMED or not term.args:
        return term
    term = rebuild(term, [neat(arg) for arg in term.args])
    if term.op is Op.MULTIPLY:
        return _neat_product(term)
    if term.op is Op.POWER and term.args[0].op is Op.NORM and term.args[1] is build.TWO:
        factors = factors_of(unsigned(term.args[0].args[0])[1])
        scales = list(takewhile(_is_plain_scalar, factors[:-1]))
        norm = build.power(build.norm(times(factors[len(scales) :])), 2)
        return times([*_merged(scales * 2), norm])
    if term.op not in (Op.TRACE, Op.TRANSPOSE, Op.DIVIDE, Op.SUM):
        return term
    at = int(term.op is Op.SUM)
    is_negative, inside = unsigned(term.args[at])
    factors = factors_of(inside) if term.op in (Op.TRACE, Op.SUM) else []
    scales = list(
        takewhile(lambda f: _is_plain_scalar(f) and f.free.isdisjoint(term.args[:at]), factors[:-1])
    )
    rest = times(factors[len(scales) :]) if scales else inside
    return signed(is_negative, times([*scales, rebuild(term, (*term.args[:at], rest, *term.args[at + 1 :]))]))


def _neat_product(term: Term) -> Term:
    signs, sizes = zip(*map(unsigned, term.args), strict=True)
    factors: list[Term] = []
    for size in sizes:
        is_open = factors and not _is_plain_scalar(factors[-1]) and factors[-1].op is not Op.MULTIPLY
        follows_column = is_open and build.multiply(*factors).is_column
        is_flat = size.op is Op.MULTIPLY and (follows_column or not size.is_scalar or _is_plain_scalar(size))
        factors += size.args if is_flat else [size]
    if any(map(is_zero, factors)):
        return build.zeros(term.shape)
    scales = [factor for factor in factors if _is_plain_scalar(factor)]
    rest = [factor for factor in factors if factor not in scales and factor.op is not Op.IDENTITY]
    if all(factor.is_scalar for factor in rest) and not term.is_scalar:
        rest.append(build.identity(term.shape.rows))
    return signed(sum(signs) % 2 == 1, times([*_merged(scales), *rest]))


def _merged(scalars: list[Term]) -> list[Term]:
    """One number, and then each base once."""
    number = Fraction(1)
    powers: dict[Term, Fraction | int] = {}
    for scalar in scalars:
        if scalar.op is Op.NUMBER:
            number *= scalar.data
            continue
        is_power = scalar.op is Op.POWER and scalar.args[1].op is Op.NUMBER
        base, power = (scalar.args[0], scalar.args[1].data) if is_power else (scalar, 1)
        powers[base] = powers.get(base, 0) + power
    return [
        build.number(number),
        *(b if k == 1 else build.power(b, build.number(k)) for b, k in powers.items() if k),
    ]


def turned(short: Shortener, term: Term) -> Term:
    """The transpose of a product, factor by factor. An inverse that is evidently symmetric is left bare."""

    def turn(factor: Term) -> Term:
        is_symmetric = factor.op is not Op.ADD and short.read(factor) == short.read(factor).T
        return factor if is_symmetric else transposed(factor)

    factors = factors_of(term)
    scales = [factor for factor in factors if _is_plain_scalar(factor)]
    return times([*scales, *(turn(factor) for factor in reversed(factors) if factor not in scales)])


def on_letters(short: Shortener, term: Term, change: Callable[[Term], Term]) -> Term:
    """Apply a change with each run of fixed matrices as one letter, so that it keeps them as they are."""
    letters: dict[Term, Term] = {}

    def hidden(run: list[Term]) -> Term:
        if len(run) == 1 and run[0].op is Op.TRANSPOSE:
            return transposed(hidden([run[0].args[0]]))
        whole = build.multiply(*run)
        if whole.op is Op.SYMBOL or _is_plain_scalar(whole):
            return whole
        return letters.setdefault(whole, build.symbol(f"#{len(letters)}", *whole.shape))

    def hide(part: Term) -> Term:
        if part.op is not Op.MULTIPLY or not is_random(part):
            return part
        runs = groupby(factors_of(part), key=lambda factor: is_random(factor) or _is_plain_scalar(factor))
        return times(f for is_kept, run in runs for f in (run if is_kept else [hidden(list(run))]))

    def shown(part: Term) -> Term:
        return turned(short, part.args[0]) if part.op is Op.TRANSPOSE else meanings.get(part, part)

    changed = change(transform(term, hide))
    meanings = {letter: run for run, letter in letters.items()}
    return neat(transform(changed, shown))
