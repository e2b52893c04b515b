"""Rewriting a poly by equations, everywhere inside it. Each equation replaces its heaviest monomial."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product as choices

from symrisk.budget import spend
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Atom,
    Monomial,
    Number,
    Poly,
    Scalars,
    Word,
    constant,
    of,
    of_scalars,
    of_word,
    rotations,
    total,
    trace,
    transposed,
    word_weight,
)
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms, rebuild, substitute
from symrisk.kernel.normal_form.sums import settle
from symrisk.kernel.normal_form.translate import Translator

MOST_PASSES = 60


def order(monomial: Monomial) -> tuple[int, Word, list[tuple[int, Atom, Number]], Scalars]:
    scalars, word = monomial
    ranked = sorted([(atom.weight, atom, power) for atom, power in scalars if power > 0], reverse=True)
    return word_weight(word), word, ranked, scalars


class RewriteRule:
    """An equation `poly = 0`, read as its leading monomial equals the rest."""

    def __init__(self, poly: Poly) -> None:
        self.poly = poly
        lead = max(poly.terms, key=order)
        self.scalars, self.word = lead
        rest = Poly(
            {monomial: number for monomial, number in poly.terms.items() if monomial != lead}, poly.shape
        )
        self.rest = rest * constant(-1 / Fraction(poly.terms[lead]))
        self.indices = poly.indices
        self._instances: dict[tuple[Poly, ...], RewriteRule | None] = {}

    @cached_property
    def is_usable(self) -> bool:
        """A lead that is the identity would match everywhere, and one with a denominator nowhere."""
        return bool(self.word or (self.scalars and self.poly.is_scalar)) and all(
            k > 0 for _, k in self.scalars
        )

    def at(self, positions: tuple[Poly, ...]) -> RewriteRule | None:
        if positions not in self._instances:
            poly = substitute(self.poly, dict(zip(self.indices, positions, strict=True)))
            self._instances[positions] = RewriteRule(poly) if poly else None
        return self._instances[positions]


def divided(scalars: Scalars, divisor: Scalars) -> Poly | None:
    powers = dict(scalars)
    if any(powers.get(atom, 0) < power for atom, power in divisor):
        return None
    return of_scalars({**powers, **{atom: powers[atom] - power for atom, power in divisor}}.items())


def find(word: Word, part: Word) -> Iterator[int]:
    size = len(part)
    return (at for at in range(len(word) - size + 1) if word[at : at + size] == part)


def readings(word: Word) -> list[Word]:
    """Every way to spell the word of a TRACE atom."""
    if word[0].is_row:
        return [word, transposed(word)]
    return [*rotations(word), *rotations(transposed(word))]


def _trace_order(atom: Atom) -> tuple[int, Word]:
    return atom.weight, atom.data


class Rewriter:
    """`used` collects the positions of the rules that were applied; those alone give the same result."""

    def __init__(self, rules: list[RewriteRule], read: Translator) -> None:
        self._rules = [(at, rule) for at, rule in enumerate(rules) if rule.is_usable and not rule.indices]
        self._schemes = [(at, rule) for at, rule in enumerate(rules) if rule.indices]
        self._read = read
        self._images: dict[Atom, Poly | None] = {}
        self.used: set[int] = set()

    def normal(self, poly: Poly) -> Poly:
        for _ in range(MOST_PASSES):
            following = cancel(settle(self._once(poly)))
            if following == poly:
                break
            poly = following
        return poly

    def _once(self, poly: Poly) -> Poly:
        parts = [self._step(term) for term in poly.summands()]
        return map_atoms(total(parts, poly.shape), self._inside)

    def _inside(self, atom: Atom) -> Poly | None:
        if atom not in self._images:
            image = self._images[atom] = None  # a rule may bring the atom back inside itself
            if atom.kind is Kind.TRACE:
                image = self._in_trace(atom)
            elif atom.kind is Kind.MOMENT:
                body = self._once(atom.upright.args[0])
                if body != atom.upright.args[0]:
                    image = self._read.randomness.expect(body.T if atom.flipped else body, atom.randoms)
            elif atom.args and atom.kind not in (Kind.INDEX, Kind.UNIT, Kind.INFINITE):
                image = rebuild(atom, self._once)
            self._images[atom] = None if image is None or image == of(atom) else image
        return self._images[atom]

    def _applicable(self, term: Poly) -> list[tuple[int, RewriteRule]]:
        """The rules, with each one that holds for every index taken at the positions that occur in a term."""
        if not self._schemes:
            return self._rules
        places = [a.args[0] for a in nested_atoms(term) if a.kind is Kind.UNIT]
        places = [place for place in dict.fromkeys(places) if place.symbols <= term.symbols]
        rules = list(self._rules)
        for at, scheme in self._schemes:
            options = [[p for p in places if self._read.is_within(p, i.args[0])] for i in scheme.indices]
            spend(20)
            rules += [
                (at, rule) for chosen in choices(*options) if (rule := scheme.at(chosen)) and rule.is_usable
            ]
        return rules

    def _step(self, term: Poly) -> Poly:
        (((scalars, word), number),) = term.terms.items()
        rules = self._applicable(term)
        spend(2 + len(rules))
        for position, rule in rules:
            if rule.word and rule.word[0] not in word:
                continue
            at = next(find(word, rule.word), None)
            rest = None if at is None else divided(scalars, rule.scalars)
            if at is not None and rest is not None:
                self.used.add(position)
                if not rule.word:
                    return rest * rule.rest * Poly({((), word): number}, term.shape)
                return rest * number * of_word(word[:at]) * rule.rest * of_word(word[at + len(rule.word) :])
        return term

    def _in_trace(self, atom: Atom) -> Poly | None:
        spellings = readings(atom.data)
        letters = {*spellings[0], *spellings[-1]}
        for position, rule in self._applicable(of(atom)):
            spend(1)
            if rule.scalars or not letters.issuperset(rule.word):
                continue
            for word in spellings:
                at = next(find(word, rule.word), None)
                if at is None:
                    continue
                image = trace(of_word(word[:at]) * rule.rest * of_word(word[at + len(rule.word) :]))
                # The spelling that matched need not be the least, so the image may be no lighter.
                traces = [inner for inner in image.atoms() if inner.kind is Kind.TRACE]
                new = [inner for inner in traces if inner == atom or inner not in rule.rest.atoms()]
                if all(_trace_order(inner) < _trace_order(atom) for inner in new):
                    self.used.add(position)
                    return image
        tail = map_atoms(of_word(atom.data[atom.data[0].is_row :]), self._inside)
        return of(atom.data[0]) * tail if atom.data[0].is_row else trace(tail)
