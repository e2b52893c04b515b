"""Finding and replacing an atom inside others."""

from __future__ import annotations

from symrisk.kernel.normal_form.poly import Atom, Poly
from symrisk.kernel.normal_form.substitution import map_atoms, rebuild


def may_contain(outer: Atom, inner: Atom) -> bool:
    """An atom is a string that spells out all that is inside it, so a search for text is a quick test."""
    return inner in outer


def with_atom(poly: Poly, old: Atom, new: Poly) -> Poly:
    def image(atom: Atom) -> Poly | None:
        if atom == old:
            return new
        return rebuild(atom, lambda inner: with_atom(inner, old, new)) if may_contain(atom, old) else None

    return map_atoms(poly, image)
