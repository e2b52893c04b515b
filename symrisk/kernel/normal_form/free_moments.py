"""Moments that no law fixes. Only linearity is used, and each such moment has one spelling."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    evident_sign,
    identity,
    make_atom,
    of,
    of_scalars,
    of_word,
    product,
    total,
    trace,
)
from symrisk.kernel.normal_form.substitution import BINDER_RULES, Visit
from symrisk.kernel.normal_form.sums import fresh_unit, open_sums, sum_over

Variables = frozenset[Atom]
Test = Callable[[Atom], bool]
Entry = tuple[Poly, Poly, Poly]  # a basis column, a random matrix, and another basis column


def termwise(poly: Poly, is_random: Test, mean: Callable[[Poly], Poly]) -> Poly:
    """Extend a map on monomials by linearity, through indexed sums too."""
    parts = []
    for term in poly.summands():
        if any(map(is_random, term.atoms())):
            body, indices = open_sums(term, is_random)
            term = sum_over(total(map(mean, body.summands()), poly.shape), indices)
        parts.append(term)
    return total(parts, poly.shape)


def moment(poly: Poly, over: Variables, given: Variables) -> Poly:
    """Integrate out `over`, conditionally on `given`. Any other variable must be independent of both."""

    def is_random(atom: Atom) -> bool:
        return not atom.randoms.isdisjoint(over)

    return termwise(poly, is_random, lambda term: _moment_of_monomial(term, is_random, given))


def _pieces(word: Word, is_random: Test) -> list[Word]:
    """The letters one by one, but a run of random matrices with an inverse in it stays whole: the
    equations of that inverse can then still be used on it."""
    pieces: list[Word] = []
    for is_matrix, letters in groupby(word, lambda a: is_random(a) and not (a.is_row or a.is_column)):
        run = tuple(letters)
        is_whole = is_matrix and any(letter.kind in (Kind.INVERSE, Kind.PSEUDOINVERSE) for letter in run)
        pieces += [run] if is_whole else [(letter,) for letter in run]
    return pieces


def _is_entry(atom: Atom, is_random: Test) -> bool:
    inner = [piece[0] for piece in _pieces(atom.data, is_random) if piece[0].kind is not Kind.UNIT]
    return atom.data[0].is_row and len(inner) == 1 and is_random(inner[0])


def _moment_of_monomial(term: Poly, is_random: Test, given: Variables) -> Poly:
    (((scalars, word), number),) = term.terms.items()
    random = [(atom, power) for atom, power in scalars if is_random(atom)]
    traces = [atom for atom, power in random if atom.kind is Kind.TRACE for _ in range(power)]
    core = of_scalars(item for item in random if item[0] not in traces)
    words = (*(atom.data for atom in traces), word)
    pieces = [piece for part in words for piece in _pieces(part, is_random) if is_random(piece[0])]
    if not pieces and not random:
        return term
    axes = sum(2 - piece[0].is_row - piece[-1].is_column for piece in pieces)
    is_small = axes <= 2 and not core.indices and not any(a.indices for piece in pieces for a in piece)
    indices: list[Atom] = []
    entries: list[Entry] = []

    def emptied(piece: Word) -> Poly:
        matrix = of_word(piece)
        if not is_random(piece[0]):
            return matrix
        (row, rows), (column, columns) = map(fresh_unit, matrix.shape)
        indices.extend(rows + columns)
        entries.append((row, matrix, column))
        return row * column.T

    outside = [of_scalars(item for item in scalars if not is_random(item[0])) * number]
    for atom in traces:
        if not is_small and _is_entry(atom, is_random):
            core = core * of(atom)
        else:
            outside.append(trace(product(map(emptied, _pieces(atom.data, is_random)))))
    outside.append(product(map(emptied, _pieces(word, is_random))) if word else identity(term.shape.rows))
    if is_small and entries:
        value = _entry_of_small_moment(core, entries, given)
    else:
        value = _moment_atom(
            product([core, *(row.T * part * column for row, part, column in entries)]), given
        )
    return sum_over(product([value, *outside]), indices)


def _entry_of_small_moment(core: Poly, entries: list[Entry], given: Variables) -> Poly:
    """With at most two axes the moment is a letter: E[x], E[A] or E[x yᵀ]."""
    if len(entries) == 1:
        ((row, matrix, column),) = entries
        return row.T * _moment_atom(core * matrix, given) * column
    (left, first), (right, second) = (
        (column, v.T) if row.is_scalar else (row, v) for row, v, column in entries
    )
    return left.T * _moment_atom(core * first * second.T, given) * right


def _moment_atom(body: Poly, given: Variables) -> Poly:
    chosen = min(body, body.T, key=lambda poly: (poly.shape.columns.data != 1, poly.text))
    conditions = tuple(sorted(given))
    atom = make_atom(
        Kind.MOMENT,
        (chosen,),
        conditions,
        chosen.shape,
        label=f"{' '.join(conditions)}|",
        sign=evident_sign(body) if body.is_scalar else Sign.UNKNOWN,
        symmetric=body == body.T,
        heavier=len(next(iter(body.terms))[1]) or 1,  # E[xxᵀ] outweighs E[x] E[x]ᵀ
    )
    atom.symbols, atom.randoms = (atom.symbols - atom.randoms) | given, given
    return of(atom) if chosen is body else of(atom.T)


def _rebuild_moment(atom: Atom, visit: Visit) -> Poly:
    body = visit(atom.args[0])
    return of(atom) if body == atom.args[0] else moment(body, body.randoms - atom.randoms, atom.randoms)


BINDER_RULES[Kind.MOMENT] = _rebuild_moment


def degree(poly: Poly, is_counted: Test, is_inside: Test) -> int | None:
    """The degree in the counted atoms, or None if one is in a function, so that this is no polynomial."""

    def of_atom(atom: Atom) -> float:
        if is_counted(atom) or not is_inside(atom):
            return int(is_counted(atom))
        if atom.kind is Kind.TRACE:
            return sum(map(of_atom, atom.data))
        return of_poly(atom.args[0]) if atom.kind is Kind.SUM else float("inf")

    def of_poly(inner: Poly) -> float:
        def of_power(atom: Atom, power: int) -> float:
            return of_atom(atom) and (of_atom(atom) * power if power > 0 else float("inf"))

        degrees = (
            sum(of_power(*item) for item in scalars) + sum(map(of_atom, word))
            for scalars, word in inner.terms
        )
        return max(degrees, default=0)

    found = of_poly(poly)
    return None if found == float("inf") else int(found)


def pull(term: Poly, atom: Atom) -> Callable[[Poly], Poly]:
    """One monomial as a linear function of the first occurrence of an atom in it."""
    (((scalars, word), number),) = term.terms.items()

    def filled(letters: tuple[Atom, ...], value: Poly) -> Poly:
        at = next(at for at, letter in enumerate(letters) if letter.upright == atom)
        turned = value.T if letters[at].flipped else value
        return product([of_word(letters[:at]), turned, of_word(letters[at + 1 :])])

    for holder, power in scalars:
        if holder == atom or (holder.kind is Kind.TRACE and (atom in holder.data or atom.T in holder.data)):
            rest = of_scalars({**dict(scalars), holder: power - 1}.items()) * Poly(
                {((), word): number}, term.shape
            )
            inside = None if holder == atom else holder.data
            return lambda value: (value if inside is None else trace(filled(inside, value))) * rest  # noqa: B023
    return lambda value: Poly({(scalars, ()): number}) * filled(word, value)
