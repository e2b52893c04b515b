"""Rearranging products as they are written, where the normal form would lose the user's order."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import groupby, product, takewhile

from symrisk.budget import spend
from symrisk.deriving.reasons import random_variables
from symrisk.deriving.rewrites import factors_of, is_zero, signed, transposed, unsigned
from symrisk.deriving.shortest_form import Shortener, is_substituted
from symrisk.express import times
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import Op, Term, build, rebuild, subterms, transform
from symrisk.language.auxiliary import auxiliary


def has_substituted(term: Term) -> bool:
    return any(map(is_substituted, subterms(term)))


def multiplied_out(term: Term) -> list[Term]:
    """The summands of a term once its random names are written out, and the sums that they bring."""
    spend(5)
    if term.op is Op.ADD:
        return [part for arg in term.args for part in multiplied_out(arg)]
    if is_substituted(term):
        return multiplied_out(term.args[0])
    if term.op is Op.NEGATE:
        return [signed(True, part) for part in multiplied_out(term.args[0])]
    if not _is_mixed(term):
        return [term]
    if term.op not in (Op.MULTIPLY, Op.TRANSPOSE, Op.DIVIDE):
        return [term if term.op is Op.SUM else written_out(term)]
    choices = [
        multiplied_out(arg) if _is_mixed(arg) and not _is_denominator(term, at) else [written_out(arg)]
        for at, arg in enumerate(term.args)
    ]
    return [neat(rebuild(term, args)) for args in product(*choices)]


def _is_denominator(term: Term, position: int) -> bool:
    return term.op is Op.DIVIDE and position == 1


def _is_mixed(term: Term) -> bool:
    """Whether it holds a random name, or a sum whose summands have different random variables."""
    sums = (part for part in subterms(term) if part.op is Op.ADD)
    return has_substituted(term) or any(
        len({tuple(random_variables(summand)) for summand in part.args}) > 1 for part in sums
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
    match term.op, term.args:
        case Op.MULTIPLY, _:
            return _neat_product(term)
        case Op.POWER, (norm, exponent) if norm.op is Op.NORM and exponent is build.TWO:
            _, vector = unsigned(*norm.args)
            scales, rest = _leading_scalars(vector)
            return times([*_merged(scales * 2), build.power(build.norm(times(rest)), 2)])
        case Op.TRANSPOSE | Op.DIVIDE, (first, *others):
            is_negative, bare = unsigned(first)
            return signed(is_negative, times([rebuild(term, (bare, *others))]))
        case Op.TRACE, (matrix,):
            return _with_scalars_out(matrix, lambda rest: rebuild(term, (rest,)))
        case Op.SUM, (index, body, first, last):
            return _with_scalars_out(body, lambda rest: rebuild(term, (index, rest, first, last)), index)
    return term


def _leading_scalars(term: Term, *free_of: Term) -> tuple[list[Term], list[Term]]:
    """The plain scalars that open a product, and the other factors, of which there is at least one."""
    factors = factors_of(term)
    scales = list(takewhile(lambda f: _is_plain_scalar(f) and f.free.isdisjoint(free_of), factors[:-1]))
    return scales, factors[len(scales) :]


def _with_scalars_out(body: Term, linear: Callable[[Term], Term], *bound: Term) -> Term:
    """`linear(body)`, with the body's sign and leading scalars in front."""
    is_negative, bare = unsigned(body)
    scales, rest = _leading_scalars(bare, *bound)
    return signed(is_negative, times([*scales, linear(times(rest) if scales else bare)]))


def _neat_product(term: Term) -> Term:
    signs, bare_factors = zip(*map(unsigned, term.args), strict=True)
    factors: list[Term] = []
    for factor in bare_factors:
        follows_matrix = factors and not _is_plain_scalar(factors[-1]) and factors[-1].op is not Op.MULTIPLY
        follows_column = follows_matrix and build.multiply(*factors).is_column
        needs_no_brackets = follows_column or not factor.is_scalar or _is_plain_scalar(factor)
        factors += factor.args if factor.op is Op.MULTIPLY and needs_no_brackets else [factor]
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
        match scalar.op, scalar.args:
            case Op.NUMBER, _:
                number *= scalar.data
            case Op.POWER, (base, exponent) if exponent.op is Op.NUMBER:
                powers[base] = powers.get(base, 0) + exponent.data
            case _:
                powers[scalar] = powers.get(scalar, 0) + 1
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
        return letters.setdefault(whole, auxiliary(str(len(letters)), whole.shape))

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
