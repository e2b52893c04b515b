"""Moves that fold a normal form up: naming a part, taking out a factor, completing a square.

A part that has been written becomes a placeholder, a new letter that stands for its term: a² + 2ab + b²
becomes u², where u stands for a + b. So each move takes a poly to a smaller poly of the same value, and
moves compose.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import partial
from math import isqrt
from typing import NamedTuple

from symrisk.budget import spend
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Number,
    Poly,
    Scalars,
    Word,
    constant,
    make_atom,
    of,
    of_scalars,
    of_word,
    product,
    total,
    trace,
    transposed,
)
from symrisk.kernel.normal_form.rational_functions import factorise, power_of_factor, together
from symrisk.kernel.normal_form.rewrite import find, readings
from symrisk.kernel.normal_form.scalar_functions import rational_power
from symrisk.language import Term

AsMonomial = Callable[[Poly], Poly]  # a poly as one monomial, by a placeholder if need be


def placeholder(term: Term, value: Poly) -> Poly:
    is_symmetric = not value.is_scalar and value == value.T
    return of(make_atom(Kind.APPLY, (), term, term.shape, label=f"[{hash(term)}]", symmetric=is_symmetric))


@dataclass(frozen=True)
class KnownTerm:
    """A term that the reader knows, and its normal form."""

    term: Term
    poly: Poly


def _parts(term: Poly) -> tuple[Number, Scalars, Word]:
    """The coefficient, the scalar factors and the word of a poly that has one monomial."""
    ((monomial, number),) = term.terms.items()
    scalars, word = monomial
    return number, scalars, word


class _Site(NamedTuple):
    """One word of a monomial: the monomial is `rest` times the word, or times its trace."""

    rest: Poly
    word: Word
    is_traced: bool

    def filled(self, start: int, end: int, value: Poly) -> Poly:
        whole = of_word(self.word[:start]) * value * of_word(self.word[end:])
        return self.rest * (trace(whole) if self.is_traced else whole)


def _sites(term: Poly) -> Iterator[_Site]:
    number, scalars, word = _parts(term)
    if not term.is_scalar:
        yield _Site(Poly({(scalars, ()): number}), word, False)
    for atom, power in scalars:
        if atom.kind is Kind.TRACE and power > 0:
            rest = term * of_scalars([(atom, -1)])
            yield from (_Site(rest, reading, True) for reading in dict.fromkeys(readings(atom.data)))


def _occurrences(term: Poly, pattern: Poly) -> Iterator[Callable[[Poly], Poly]]:
    """For each place where `pattern` occurs in `term`, the function that puts another value there."""
    number, scalars, word = _parts(pattern)
    _, own_scalars, _ = _parts(term)
    powers = dict(own_scalars)
    may_divide = word or any(not _is_positive_symbol(atom) for atom, _ in scalars)
    if not all((may_divide and _is_positive_symbol(a)) or powers.get(a, 0) / k >= 1 for a, k in scalars):
        return
    scale = of_scalars((atom, -power) for atom, power in scalars) * (1 / Fraction(number))
    if pattern.is_scalar and scalars:
        yield lambda value: term * scale * value
    for site in _sites(term) if word else ():
        for at in find(site.word, word):
            yield lambda value: site.filled(at, at + len(word), value) * scale  # noqa: B023


def _is_positive_symbol(atom: Atom) -> bool:
    """Whether dividing by it is always allowed."""
    return atom.kind is Kind.VARIABLE and atom.sign is Sign.POSITIVE


def named_part(poly: Poly, known: KnownTerm) -> Poly:
    """The poly with a placeholder for every copy of a known term."""
    letter = placeholder(known.term, known.poly)
    for value, name in dict.fromkeys([(known.poly, letter), (known.poly.T, letter.T)]):
        while (folded := next(_with_one_named(poly, value, name), None)) is not None:
            poly = folded
    return poly


def _with_one_named(poly: Poly, value: Poly, name: Poly) -> Iterator[Poly]:
    lead = max(value.summands(), key=size)
    for term in poly.summands():
        spend(3)
        for place in _occurrences(term, lead):
            copy = place(value)
            if copy and copy.terms.keys() <= poly.terms.keys():
                folded = poly - copy + place(name)
                if size(folded) < size(poly):
                    yield folded


def with_word_replaced(poly: Poly, old: Poly, new: Poly) -> Poly:
    """Outside traces, whose words have no direction."""
    parts = []
    for term in poly.summands():
        (_, _, word), (_, _, pattern) = _parts(term), _parts(old)
        at = None if term.is_scalar or not pattern else next(find(word, pattern), None)
        parts.append(term if at is None else next(_sites(term)).filled(at, at + len(pattern), new))
    return total(parts, poly.shape)


def size(poly: Poly) -> tuple[int, Fraction]:
    """Every move makes this smaller, so folding ends."""

    def weight(atom: Atom) -> Fraction:
        if atom.kind is Kind.TRACE:
            return sum(map(weight, atom.data), Fraction(1))
        if _is_positive_symbol(atom):
            return Fraction(0)
        is_placeholder = atom.kind is Kind.APPLY and not atom.args
        return Fraction(1 if is_placeholder else 2 * atom.weight)

    letters = sum(weight(letter) for _, word in poly.terms for letter in word)
    powers = sum(weight(atom) * abs(power) for scalars, _ in poly.terms for atom, power in scalars)
    return len(poly.terms), Fraction(letters + powers)


class _Shared(Enum):
    """What kind of factor some monomials have in common."""

    SCALAR = auto()
    WORD = auto()
    FIRST_LETTER = auto()
    LAST_LETTER = auto()
    LETTER_IN_A_TRACE = auto()
    TRACE = auto()


class _Factoring(NamedTuple):
    """A monomial is `restore(rest)`. Those with equal `kind` and `factor` can be taken together."""

    kind: _Shared
    factor: Hashable
    rest: Poly
    restore: Callable[[Poly], Poly]


def common_factors(poly: Poly, as_monomial: AsMonomial) -> Iterator[Poly]:
    """Take one letter, one trace or one scalar out of the monomials that share it."""
    groups: dict[tuple[_Shared, Hashable], dict[Poly, _Factoring]] = {}
    for term in poly.summands():
        for factoring in _factorings(term):
            groups.setdefault((factoring.kind, factoring.factor), {}).setdefault(term, factoring)
    for members in groups.values():
        if len(members) > 1:
            *_, last = members.values()
            inside = total([member.rest for member in members.values()], last.rest.shape)
            yield poly - total(members, poly.shape) + last.restore(as_monomial(inside))


def _factorings(term: Poly) -> Iterator[_Factoring]:
    number, scalars, word = _parts(term)
    spend(10 + 5 * len(scalars))
    for atom, power in scalars:
        common = of_scalars([(atom, min(power, 1) if power > 0 else max(power, -1))])
        (((shared, taken),), _), *_ = common.terms
        others = of_scalars({**dict(scalars), atom: power - taken}.items())
        rest = others * Poly({((), word): number}, term.shape)
        yield _Factoring(_Shared.SCALAR, (shared, taken), rest, common.__mul__)
    if not term.is_scalar:
        scale, whole = Poly({(scalars, ()): number}), of_word(word, term.shape.rows)
        yield _Factoring(_Shared.WORD, word, scale, whole.__mul__)
        if word and not (len(word) == 1 and _has_trace(scale)):
            first, last = of(word[0]), of(word[-1])
            tail = scale * of_word(word[1:], first.shape.columns)
            yield _Factoring(_Shared.FIRST_LETTER, word[0], tail, first.__mul__)
            front = scale * of_word(word[:-1], last.shape.rows)
            yield _Factoring(_Shared.LAST_LETTER, word[-1], front, lambda rest: rest * last)
        return
    for site in _sites(term):
        head = of(site.word[0])
        tail = site.rest * of_word(site.word[1:], head.shape.columns)
        if not _has_trace(site.rest):
            yield _Factoring(_Shared.LETTER_IN_A_TRACE, site.word[0], tail, partial(_traced_after, head))
        if not site.word[0].is_row:
            yield _Factoring(_Shared.TRACE, head.shape.rows, head * tail, trace)


def _has_trace(scalar: Poly) -> bool:
    """Such a factor is not moved inside a product of matrices, where nobody would look for it."""
    return any(atom.kind is Kind.TRACE for atom in scalar.atoms())


def _traced_after(head: Poly, rest: Poly) -> Poly:
    return trace(head * rest)


class _Root(NamedTuple):
    """A monomial that is `scale` times uᵀCu, or times its trace."""

    scale: Poly
    core: Poly
    half: Poly


def _roots(term: Poly) -> Iterator[_Root]:
    if term.is_scalar:
        yield _Root(term, constant(1), constant(1))
    for site in _sites(term):
        word, middle = site.word, len(site.word) // 2
        half, core = word[len(word) - middle :], word[middle : len(word) - middle]
        if site.rest.is_scalar and word[:middle] == transposed(half) and (word or term.T.shape == term.shape):
            outer = of_word(half, word[-1].shape.columns if word else term.shape.rows)
            yield _Root(site.rest, of_word(core, outer.shape.rows), outer)


def _ratio(one: Poly, other: Poly) -> Poly | None:
    """The monomial whose square is the ratio of two others."""
    (top, above, _), (bottom, below, _) = _parts(one), _parts(other)
    number, powers = Fraction(top) / bottom, dict(above)
    powers.update((atom, powers.get(atom, 0) - power) for atom, power in below)
    if number < 0 or any(power and (power % 2 or atom.kind is Kind.FACTOR) for atom, power in powers.items()):
        return None
    root = Fraction(isqrt(number.numerator), isqrt(number.denominator))
    return (
        of_scalars((atom, power // 2) for atom, power in powers.items()) * root if root**2 == number else None
    )


def squares(poly: Poly, as_monomial: AsMonomial) -> Iterator[Poly]:
    """Gather the monomials that make up a square, a squared norm or a quadratic form of a sum."""

    def form(core: Poly, left: Poly, right: Poly) -> Poly:
        return trace(left.T * core * right) if poly.is_scalar else left.T * core * right

    roots = [(term, root) for term in poly.summands() for root in _roots(term)]
    for at, (pivot, (scale, core, half)) in enumerate(roots):
        parts = {pivot: half}
        for term, other in roots[at + 1 :]:
            spend(2)
            fits = term not in parts and other.core == core and other.half.shape == half.shape
            if fits and (ratio := _ratio(other.scale, scale)):
                for part in (ratio * other.half, -ratio * other.half):
                    cross = scale * (form(core, half, part) + form(core, part, half))
                    if cross and cross.terms.items() <= poly.terms.items():
                        parts[term] = part
        if len(parts) > 1:
            base, below = together(total(parts.values(), half.shape))
            scale = scale * of_scalars(below) ** 2
            rest = poly - scale * form(core, base, base)
            if len(rest.terms) + 1 < len(poly.terms):
                yield rest + scale * form(core, as_monomial(base), as_monomial(base))


def factored(poly: Poly, as_monomial: AsMonomial) -> Iterator[Poly]:
    """A scalar as a product of powers of irreducible sums."""
    if poly.is_scalar and len(poly.terms) > 1:
        number, factors = factorise(poly)
        if len(factors) > 1 or any(power != 1 for _, power in factors):
            parts = (
                rational_power(as_monomial(base), power)
                if power > 0 and len(base.terms) > 1
                else power_of_factor(base, power)
                for base, power in factors
            )
            yield product([constant(number), *parts])
