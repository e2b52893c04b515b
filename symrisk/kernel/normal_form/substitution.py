"""Replacing atoms, at any depth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import calls, inverses, scalar_functions
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    factor_atom,
    make_atom,
    of,
    of_word,
    product,
    total,
    trace,
    unit,
)
from symrisk.language import Shape, Term

Visit = Callable[[Poly], Poly]

_CONSTRUCTORS: dict[Kind, Callable[..., Poly]] = {
    Kind.FACTOR: lambda value: value,
    Kind.ABS: scalar_functions.abs_power,
    Kind.EXP: scalar_functions.exp,
    Kind.LOG: scalar_functions.log_abs,
    Kind.POWER: inverses.power,
    Kind.ROOT: lambda matrix: inverses.letter_of(Kind.ROOT, matrix),
    Kind.INVERSE: inverses.inverse,
    Kind.PSEUDOINVERSE: inverses.pseudoinverse,
    Kind.DETERMINANT: inverses.determinant,
    Kind.RANK: inverses.rank,
    Kind.DIAGONAL: inverses.diagonal_letter,
}

# Sums and moments are made by substituting, so their modules add their own rows.
BINDER_RULES: dict[Kind, Callable[[Atom, Visit], Poly]] = {}


def applied(function: str | Term, arguments: tuple[Poly, ...], shape: Shape) -> Poly:
    """An unknown function at these arguments. A term is a function of its free variables."""
    label = f"{function!r}:" if isinstance(function, str) else f"{hash(function)}{function!r}:"
    return of(make_atom(Kind.APPLY, arguments, function, shape, label=label))


def rebuild(atom: Atom, visit: Visit) -> Poly:
    """The value of an atom after `visit` has been applied to what is directly inside it."""
    if atom.flipped:
        return rebuild(atom.T, visit).T
    if atom.kind in BINDER_RULES:
        return BINDER_RULES[atom.kind](atom, visit)
    if atom.kind is Kind.TRACE:
        word = atom.data
        if word[0].is_row:
            return visit(of(word[0])) * visit(of_word(word[1:]))
        return trace(visit(of_word(word)))
    if atom.kind is Kind.INDEX or not atom.args:
        return of(atom)
    args = tuple(map(visit, atom.args))
    if args == atom.args:
        return of(atom)
    if atom.kind is Kind.UNIT:
        return unit(args[0], atom.shape.rows)
    if atom.kind is Kind.CALL:
        return calls.call(atom.data, *args)
    if atom.kind is Kind.APPLY:
        return applied(atom.data, args, atom.shape)
    return _CONSTRUCTORS[atom.kind](*args)


def map_atoms(poly: Poly, image: Callable[[Atom], Poly | None]) -> Poly:
    """Replace each outermost atom that has an image."""
    images = {atom: image(atom) for atom in dict.fromkeys(poly.atoms())}
    spend(len(images))
    if all(value is None for value in images.values()):
        return poly
    parts = []
    for (powers, word), number in poly.terms.items():
        kept = tuple(item for item in powers if images[item[0]] is None)
        factors = [
            scalar_functions.rational_power(value, power)
            for a, power in powers
            if (value := images[a]) is not None
        ]
        if all(images[letter] is None for letter in word):
            factors.append(Poly({(kept, word): number}, poly.shape))
        else:
            factors.append(Poly({(kept, ()): number}))
            factors.append(product(of(a) if (value := images[a]) is None else value for a in word))
        parts.append(product(factors))
    return total(parts, poly.shape)


def substitute(poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Replace variables and indices, all at once."""

    def image(atom: Atom) -> Poly | None:
        if atom.symbols.isdisjoint(values):
            return None
        if atom.upright in values:
            return values[atom.upright].T if atom.flipped else values[atom]
        if atom.kind is Kind.INDEX or (atom.kind is Kind.MOMENT and not atom.randoms.isdisjoint(values)):
            raise Undecided("a variable occurs where it cannot be replaced")
        return rebuild(atom, lambda inner: substitute(inner, values))

    return map_atoms(poly, image)


def nested_atoms(*polys: Poly) -> Iterator[Atom]:
    """Each distinct atom at any depth, untransposed, outer ones first."""
    seen: set[Atom] = set()
    pending = [atom for poly in polys for atom in poly.atoms()]
    for found in pending:
        atom = found.upright
        if atom not in seen:
            seen.add(atom)
            yield atom
            pending.extend(
                atom.data if atom.kind is Kind.TRACE else (a for arg in atom.args for a in arg.atoms())
            )


def map_nested(poly: Poly, image: Callable[[Atom], Poly | None]) -> Poly:
    """Replace, at any depth, the atoms for which `image` gives a value."""

    def deep(atom: Atom) -> Poly | None:
        value = image(atom)
        if value is None and any(image(inner) is not None for inner in nested_atoms(of(atom))):
            return rebuild(atom, lambda inside: map_atoms(inside, deep))
        return value

    return map_atoms(poly, deep)


def needs(poly: Poly) -> list[Atom]:
    """What it takes for a poly to be defined: scalar atoms that are not 0, and inverse letters that exist."""
    atoms = list(nested_atoms(poly))
    polys = [poly, *(arg for atom in atoms for arg in atom.args)]
    found = [atom for part in polys for powers, _ in part.terms for atom, power in powers if power < 0]
    found += [factor_atom(atom.args[0]) for atom in atoms if atom.kind is Kind.LOG]
    found += [atom for atom in atoms if atom.kind is Kind.INVERSE]
    return [atom for atom in dict.fromkeys(found) if atom.sign is not Sign.POSITIVE]
