"""Indexed sums. An entry x_i is e_iᵀx, so a sum over i turns back into matrix products wherever it can.

An index that is left, because it occurs three times or inside a function, is bound by a SUM atom.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from fractions import Fraction
from itertools import chain, count, groupby, permutations
from itertools import product as choices
from typing import NamedTuple

from symrisk.budget import spend
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    evident_sign,
    make_atom,
    of,
    of_scalars,
    of_size,
    of_word,
    ones,
    product,
    total,
    trace,
    transposed,
    unit,
)
from symrisk.kernel.normal_form.rational_functions import proper_fractions
from symrisk.kernel.normal_form.substitution import BINDER_RULES, Visit, substitute
from symrisk.language import Shape, Term

# Fresh names never reach a finished poly, so results do not depend on this counter.
_serial = count()


class IndexRole(StrEnum):
    """Indices of two roles differ even if their names agree. The values only fix the order of atoms."""

    BOUND = "#"  # by a SUM atom
    NAMED = ""  # after the variable of a "for all"
    STANDARD = "@"  # free, and the same in every run, so that a certificate can cite it
    FRESH = "~"


class IndexName(NamedTuple):
    role: IndexRole
    name: str


def index(name: str, size: Poly, role: IndexRole = IndexRole.NAMED) -> Atom:
    label = f"{role + name!r}:"
    atom = make_atom(Kind.INDEX, (size,), IndexName(role, name), label=label, sign=Sign.POSITIVE)
    atom.symbols, atom.weight = atom.symbols | {atom}, 0
    return atom


def fresh_index(size: Poly) -> Atom:
    return index(f"{next(_serial):012}", size, IndexRole.FRESH)


def fresh_unit(size: Term) -> tuple[Poly, list[Atom]]:
    """A basis column with a new index, and that index if the size is not 1."""
    position = fresh_index(of_size(size))
    column = unit(of(position), size)
    return column, [] if column.is_scalar else [position]


def opened(atom: Atom) -> tuple[Poly, list[Atom]]:
    """The body of a SUM atom, over new indices."""
    renamed = {bound: fresh_index(bound.args[0]) for bound in atom.data}
    body = substitute(atom.args[0], {bound: of(new) for bound, new in renamed.items()})
    return body.T if atom.flipped else body, list(renamed.values())


def open_sums(term: Poly, wanted: Callable[[Atom], bool]) -> tuple[Poly, list[Atom]]:
    """One monomial as a sum over new indices, with the wanted SUM atoms among its factors opened."""
    indices: list[Atom] = []

    def is_closed(atom: Atom) -> bool:
        return (
            any(map(is_closed, atom.data))
            if atom.kind is Kind.TRACE
            else atom.kind is Kind.SUM and wanted(atom)
        )

    def value(atom: Atom) -> Poly:
        if not is_closed(atom):
            return of(atom)
        if atom.kind is Kind.TRACE:
            return trace(product(map(value, atom.data)))
        body, bound = opened(atom)
        indices.extend(bound)
        return body

    if not any(map(is_closed, term.atoms())):
        return term, []
    (((scalars, word), number),) = term.terms.items()
    kept = [(atom, power) for atom, power in scalars if power < 0 or not is_closed(atom)]
    factors = [value(atom) for atom, power in scalars if (atom, power) not in kept for _ in range(power)]
    letters = product(map(value, word)) if word else of_word((), term.shape.rows)
    return product([of_scalars(kept) * number, *factors, letters]), indices


def settle(poly: Poly) -> Poly:
    """Merge the SUM letters that multiplication has put into one word, or inside a trace."""
    if not any(atom.height for atom in poly.atoms()):
        return poly
    parts = (open_sums(term, lambda atom: not of(atom).is_scalar) for term in poly.summands())
    return total((sum_over(body, indices) for body, indices in parts), poly.shape)


def sum_over(body: Poly, indices: Sequence[Atom]) -> Poly:
    if not indices:
        return body
    body = proper_fractions(body, lambda atom: not atom.symbols.isdisjoint(indices))
    return total((_sum_monomial(term, list(indices)) for term in body.summands()), body.shape)


def _sum_monomial(term: Poly, indices: list[Atom]) -> Poly:
    spend(10 * len(indices))
    body, inner = open_sums(term, lambda atom: not (of(atom).is_scalar and atom.symbols.isdisjoint(indices)))
    if inner:
        return sum_over(body, indices + inner)
    for method in (_use_delta, _contract):
        for position in indices:
            result = method(term, position)
            if result is not None:
                return sum_over(result, [other for other in indices if other != position])
    return _bind(term, indices)


def _is_unit_at(letter: Atom, position: Atom) -> bool:
    """Whether the letter is e_i or its transpose, and i runs over all of its entries."""
    if letter.kind is not Kind.UNIT or position not in letter.symbols:
        return False
    return letter.args[0].atom == position and of_size(letter.upright.shape.rows) == position.args[0]


def _use_delta(term: Poly, position: Atom) -> Poly | None:
    """The sum over i of δ_ij f(i) is f(j)."""
    ((scalars, _),) = term.terms
    for atom, power in scalars:
        if atom.kind is Kind.TRACE and power > 0 and [letter.kind for letter in atom.data] == [Kind.UNIT] * 2:
            for own, other in (atom.data, atom.data[::-1]):
                if _is_unit_at(own, position) and position not in other.symbols:
                    return substitute(term, {position: other.args[0]})
    return None


def _contract(term: Poly, position: Atom) -> Poly | None:
    """Sum over an index that occurs at most twice, by Σ e_i = 1 and Σ e_i e_iᵀ = I."""
    (((scalars, word), number),) = term.terms.items()
    forms: list[Word] = []
    for atom, power in scalars:
        if position in atom.symbols:
            if atom.kind is not Kind.TRACE or not 0 < power < 3:
                return None
            forms += [atom.data] * power
    units = [letter for letter in chain(word, *forms) if position in letter.symbols]
    if len(units) > 2 or not all(_is_unit_at(letter, position) for letter in units):
        return None
    rest = Poly({(tuple(item for item in scalars if position not in item[0].symbols), ()): number})
    if not units:
        return term * position.args[0]
    pieces = [*forms, word]
    size = units[0].upright.shape.rows
    if len(units) == 1:
        column = ones(size)
    elif not forms:
        return rest * of_word(tuple(letter for letter in word if letter not in units), size)
    else:
        form = pieces.pop(0)
        form = form if form[0] in units else transposed(form)
        if form[-1] in units:
            return rest * trace(of_word(form[1:-1], size)) * of_word(word, term.shape.rows)
        column = of_word(form[1:])
    images = {units[0].upright: column, units[0].upright.T: column.T}
    joined = (product(images[a] if a in images else of(a) for a in piece) for piece in pieces if piece)
    return product([rest, *joined, *([] if word else [of_word((), term.shape.rows)])])


def _bind(term: Poly, indices: list[Atom]) -> Poly:
    """Make one SUM atom for each group of factors that indices link."""
    (((scalars, word), number),) = term.terms.items()
    varying = [at for at, letter in enumerate(word) if not letter.symbols.isdisjoint(indices)]
    start, end = (varying[0], varying[-1] + 1) if varying else (0, 0)
    factors = [of_scalars([item]) for item in scalars] + ([of_word(word[start:end])] if varying else [])
    groups: list[tuple[set[Atom], Poly]] = []
    for factor in factors:
        own = set(factor.symbols.intersection(indices))
        linked = [group for group in groups if group[0] & own]
        groups = [group for group in groups if not group[0] & own]
        groups.append((own.union(*(used for used, _ in linked)), product([*(p for _, p in linked), factor])))
    bound = product(_sum_atom(body, sorted(used)) if used else body for used, body in groups) * number
    if not varying:
        return bound * of_word(word, term.shape.rows)
    return product([*map(of, word[:start]), bound, *map(of, word[end:])])


def _namings(body: Poly, indices: list[Atom]) -> Iterator[tuple[Atom, ...]]:
    """The orders of the indices that agree with how each is used. One of them is canonical."""

    def signature(own: Atom) -> tuple[str, ...]:
        texts = [
            (atom, power) for (scalars, _) in body.terms for atom, power in scalars if own in atom.symbols
        ]
        uses = sorted(
            f"{atom.kind}{atom.weight}^{power}{sorted(atom.symbols - {*indices})}" for atom, power in texts
        )
        return (own.args[0].text, *uses)

    classes = [list(members) for _, members in groupby(sorted(indices, key=signature), key=signature)]
    for chosen in choices(*map(permutations, classes)):
        spend(50)
        yield tuple(chain(*chosen))


def _sum_atom(body: Poly, indices: list[Atom]) -> Poly:
    height = 1 + max(atom.height for atom in body.atoms())
    candidates = []
    for order in _namings(body, indices):
        names = tuple(index(f"{height}.{at}", old.args[0], IndexRole.BOUND) for at, old in enumerate(order))
        renamed = substitute(body, {old: of(new) for old, new in zip(order, names, strict=True)})
        # Renaming can turn a factor round and so change the sign, which stays outside the atom.
        scale = renamed.terms[max(renamed.terms)] if len(renamed.terms) == 1 else 1
        if abs(scale) != 1:
            scale = 1
        candidates += [(renamed * scale, False, scale, names), (renamed.T * scale, True, scale, names)]
    chosen, flipped, scale, names = min(candidates, key=lambda candidate: candidate[0].text)
    symmetric = {c[1] for c in candidates if c[0] == chosen and c[2] == scale} == {False, True}
    letter = of(_binder(chosen, names, height, symmetric and not chosen.is_scalar))
    return (letter.T if flipped else letter) * scale


def _binder(body: Poly, names: tuple[Atom, ...], height: int, symmetric: bool) -> Atom:
    sign = evident_sign(body) if body.is_scalar else Sign.UNKNOWN
    if any(evident_sign(name.args[0]) is not Sign.POSITIVE for name in names):
        sign = min(sign, Sign.NONNEGATIVE)
    atom = make_atom(Kind.SUM, (body,), names, body.shape, sign=sign, symmetric=symmetric)
    atom.symbols, atom.height = atom.symbols.difference(names), height
    atom.weight = atom.weight if body.is_scalar else 1  # so a matrix is rewritten to its diagonal, not back
    return atom


def _rebuild_sum(atom: Atom, visit: Visit) -> Poly:
    body, indices = opened(atom)
    visited = visit(body)
    return of(atom) if visited == body else sum_over(visited, indices)


BINDER_RULES[Kind.SUM] = _rebuild_sum


def diagonal_matrix(column: Poly) -> Poly:
    basis, indices = fresh_unit(column.shape.rows)
    return sum_over(basis.T * column * basis * basis.T, indices)


def diagonal(matrix: Poly) -> Poly:
    basis, indices = fresh_unit(matrix.shape.rows)
    return sum_over(basis.T * matrix * basis * basis, indices)


def order_letter(size: Term) -> Poly:
    return of(make_atom(Kind.ORDER, shape=Shape(size, size)))


def is_after(later: Poly, earlier: Poly, size: Term) -> Poly:
    """1 if one position comes after another, else 0."""
    row, column = unit(earlier, size).T, unit(later, size)
    return (row * order_letter(size) * column - row * column + 1) * Fraction(1, 2)
