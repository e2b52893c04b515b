"""Writing a normal form as the shortest term that folding finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import gcd

from symrisk.deriving import folds
from symrisk.deriving.folds import KnownTerm, placeholder, size
from symrisk.deriving.length import BRACKETS, length
from symrisk.errors import ShapeError, Undecided
from symrisk.express import Expresser, is_family, signed_sum
from symrisk.kernel import Context, Is
from symrisk.kernel.normal_form import inverses
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Atom,
    Monomial,
    Number,
    Poly,
    Scalars,
    Word,
    constant,
    evident_sign,
    factor_atom,
    of,
    transposed,
)
from symrisk.kernel.normal_form.rational_functions import cancel, has_fractions, proper_fractions, reciprocal
from symrisk.kernel.normal_form.rewrite import readings
from symrisk.kernel.normal_form.scalar_functions import is_integer
from symrisk.kernel.normal_form.substitution import map_atoms
from symrisk.language import Domain, Op, Shape, Term, build, subterms

_BRANCHES = 2
_MOST_EXPANSIONS = 50
_MOST_MONOMIALS = 80
_UNWRITABLE = 10**9


class Writer(Expresser):
    """`known` terms may be folded back in. Ties go to the spelling of `sources`, the user's terms."""

    def __init__(self, known: Sequence[KnownTerm], sources: Sequence[Term], context: Context) -> None:
        parts = list(subterms(*sources))
        super().__init__(symbol.name for term in sources for symbol in term.free)
        self._entails = context.read.entails
        self._nonnegative = {fact.poly for fact in context.given.values() if fact.says(Is.NONNEGATIVE)}
        self._order = {term: at for at, term in enumerate(parts)}
        self._transposed = {term.args[0] for term in parts if term.op is Op.TRANSPOSE}
        self._spellings = {
            each.poly: each.term for each in sorted(known, key=lambda each: -length(each.term))
        }
        self._foldable = [
            KnownTerm(term, poly)
            for poly, term in self._spellings.items()
            if len(poly.terms) > 1
            or (poly.atom is None and term.op in (Op.NAMED, Op.POWER, Op.SUM))
            or _is_applied_name(term)
        ]
        self._folded: dict[tuple[Poly, tuple[Term, ...]], Poly] = {}
        self._written: dict[tuple[Poly, tuple[Term, ...]], Term] = {}
        self._atoms: dict[tuple[Atom, tuple[Term, ...]], Term] = {}
        self._expansions: list[Poly] = []  # one list for all copies of this writer

    def write(self, poly: Poly) -> Term:
        self._expansions.clear()
        return self.inner(poly)

    def is_nonnegative(self, scalar: Poly) -> bool:
        return scalar in self._nonnegative or super().is_nonnegative(scalar)

    def inner(self, poly: Poly) -> Term:
        starts = [poly]
        if has_fractions(poly) and len(poly.terms) > 1:
            starts += [cancel(poly), proper_fractions(poly, lambda _: True)]
        found = self.spelled(min(map(self._fold, dict.fromkeys(starts)), key=self._length))
        known = self._spellings.get(poly, found)
        return min(known, found, key=length)

    def spelled(self, poly: Poly) -> Term:
        """A poly as it stands, with only its denominators folded."""
        key = (poly, tuple(self.indices.values()))
        if key not in self._written:
            self._written[key] = self.poly(
                map_atoms(poly, self._denominator) if has_fractions(poly) else poly
            )
        return self._written[key]

    def _denominator(self, atom: Atom) -> Poly | None:
        return self._as_monomial(atom.args[0]) if atom.kind is Kind.FACTOR else None

    def _length(self, poly: Poly) -> int:
        try:
            return length(self.spelled(poly))
        except (Undecided, ShapeError):
            return _UNWRITABLE

    def _fold(self, poly: Poly) -> Poly:
        key = (poly, tuple(self.indices.values()))
        if key not in self._folded:
            self._folded[key] = poly
            allowed = self._length(poly) + BRACKETS
            options = [move for move in dict.fromkeys(self._moves(poly)) if self._length(move) <= allowed]
            if options:
                self._expansions.append(poly)
            width = _BRANCHES if len(self._expansions) < _MOST_EXPANSIONS else 1
            chosen = sorted(options, key=self._length)[:width]
            self._folded[key] = min([poly, *map(self._fold, chosen)], key=self._length)
        return self._folded[key]

    def _moves(self, poly: Poly) -> Iterator[Poly]:
        """Names and squares come before common factors, which would hide them."""
        if len(poly.terms) > _MOST_MONOMIALS:
            return
        as_monomial = partial(self._part_as_monomial, poly)
        named = [
            folds.named_part(poly, known) for known in self._foldable if known.poly.symbols <= poly.symbols
        ]
        found = [move for move in named if move != poly]
        for kind in (folds.squares, folds.factored, folds.common_factors):
            if len(poly.terms) > 1 and not (found and len(self._expansions) > _MOST_EXPANSIONS):
                with suppress(Undecided):
                    found += [move for move in kind(poly, as_monomial) if size(move) < size(poly)]
        yield from found

    def _part_as_monomial(self, whole: Poly, part: Poly) -> Poly:
        """A part that cannot be written stays as it is, and then the move gains nothing."""
        with suppress(Undecided, ShapeError):
            return part if part == whole else self._as_monomial(part)
        return part

    def _as_monomial(self, poly: Poly) -> Poly:
        poly = cancel(poly)
        if len(poly.terms) < 2:
            return poly
        scale = self._content(poly)
        poly = poly * constant(1 / scale)
        folded = self._fold(poly)
        if len(folded.terms) > 1:
            folded = placeholder(self.inner(poly), poly)
        return folded * constant(scale)

    def _content(self, poly: Poly) -> Fraction:
        """The number to take out of a sum, with the sign that leaves it as people write it."""
        numbers = list(poly.terms.values())
        common = Fraction(gcd(*(n.numerator for n in numbers)), gcd(*(n.denominator for n in numbers)))
        return -common if self._reads_better_negated(poly) else common

    def _reads_better_negated(self, poly: Poly) -> bool:
        if len({number > 0 for number in poly.terms.values()}) == 1:
            return min(poly.terms.values()) < 0
        if poly in self._spellings or -poly in self._spellings:
            return poly not in self._spellings
        if poly.is_scalar and is_integer(poly) and (self._entails(poly) or self._entails(-poly)):
            return not self._entails(poly)
        unit = poly.terms.get(((), ()), 0)
        rest = Poly({monomial: 1 for monomial in poly.terms if monomial != ((), ())}, poly.shape)
        return unit < 0 and len(rest.terms) == 1 and self._fold(rest).atom is not None  # 1 - ρ and I - P

    def poly(self, poly: Poly) -> Term:
        terms = list(poly.terms.items())
        if poly.is_scalar and all(atom.kind is Kind.VARIABLE for atom in poly.atoms()) and len(terms) > 2:
            terms.sort(key=_degree, reverse=True)
        parts = [(n < 0, self.monomial(max(n, -n), *m, poly.shape)) for m, n in terms]
        match parts:
            case [(True, only_summand)] if negated := negated_inside(only_summand):
                return negated
        return signed_sum(parts, poly.shape)

    def monomial(self, number: Number, scalars: Scalars, word: Word, shape: Shape) -> Term:
        """The normal form spells (1 - a)ᵗ as (-1)ᵗ(a - 1)ᵗ, aᵗ as exp(t log a), and 1/√a as √a/a."""
        powers = dict(scalars)
        bases: dict[Poly, Poly] = {}  # by exponent
        for atom, _ in scalars:
            if atom.kind is Kind.ABS and self.is_nonnegative(atom.args[0]):
                powers[atom] += powers.pop(self._as_factor(atom.args[0]), 0)
            elif atom in powers and (joined := _joined_power(atom, powers)):
                base, exponent = joined
                if base.number and -exponent in bases:
                    base, exponent = reciprocal(base), -exponent
                bases[exponent] = base * bases.get(exponent, constant(1))
        for exponent, base in bases.items():
            is_inverted = base.number and max(exponent.terms.values()) < 0
            pair = (reciprocal(base), -exponent) if is_inverted else (base, exponent)
            powers[next(placeholder(build.power(*map(self.inner, pair)), constant(1)).atoms())] = 1
        return super().monomial(number, tuple(powers.items()), word, shape)

    def _as_factor(self, base: Poly) -> Atom:
        """The atom that stands for an irreducible scalar in a denominator."""
        return self._as_monomial(base).atom or factor_atom(base)

    def atom(self, atom: Atom) -> Term:
        key = (atom, tuple(self.indices.values()))
        if key not in self._atoms:
            self._atoms[key] = self._atom(atom)
        return self._atoms[key]

    def _atom(self, atom: Atom) -> Term:
        if atom.kind is not Kind.FACTOR:
            if name := self._name_of(of(atom)):
                return name
            if name := self._name_of(of(atom).T):
                return build.transpose(name)
        is_plain = atom.kind is Kind.TRACE and not any(map(_is_written_by_entries, atom.data))
        found = self._trace(atom.data) if is_plain else super().atom(atom)
        return min(self._spellings.get(of(atom), found), found, key=length)

    def _name_of(self, poly: Poly) -> Term | None:
        term = self._spellings.get(poly)
        return term if term is not None and term.op is Op.NAMED else None

    def _trace(self, word: Word) -> Term:
        def preference(reading: Word) -> tuple[int, ...]:
            """Start with a vector that the user transposed, or else with the user's first square matrix."""
            first = reading[0]
            if first.is_row:
                return (self.atom(first.T) not in self._transposed,)
            inside = first.args[0].symbols if first.kind is Kind.MOMENT else first.symbols
            is_letter = first.kind in (Kind.VARIABLE, Kind.MOMENT) and first.shape.rows is first.shape.columns
            place = min((self._order.get(symbol.data, len(self._order)) for symbol in inside), default=0)
            return not is_letter, first.flipped, place

        return min(map(self._reading, sorted(readings(word), key=preference)), key=length)

    def _reading(self, word: Word) -> Term:
        half = word[len(word) // 2 :]
        if word == transposed(half) + half and (word[0].is_row or word[-1] != word[0]):
            norm = build.power(build.norm(self.word(half)), 2)
            if word[0].is_row or not any(letter.symmetric for letter in half):
                return norm
        if word[0].is_row:
            return self.word(word)
        period = next(at for at in range(1, len(word) + 1) if word[:at] * (len(word) // at) == word)
        if 1 < period < len(word):
            return build.trace(build.power(self.word(word[:period]), len(word) // period))
        return build.trace(self.word(word))


def _degree(summand: tuple[Monomial, Number]) -> Number:
    (scalars, _word), _coefficient = summand
    return sum(power for _, power in scalars)


def _joined_power(atom: Atom, powers: dict[Atom, Number]) -> tuple[Poly, Poly] | None:
    """The base and exponent of a power that an atom is part of. Its parts are taken out of `powers`."""
    if atom.kind is Kind.POWER:
        base, exponent = atom.args
        sign = inverses.power(constant(-1), exponent).atom
        if sign is not None and sign != atom and powers.get(sign) == powers[atom]:
            del powers[sign]
            return -base, exponent * powers.pop(atom)
    if atom.kind is Kind.EXP:
        logs = [part for part in atom.args[0].atoms() if part.kind is Kind.LOG and evident_sign(part.args[0])]
        if len(logs) == 1 and is_integer(exponent := atom.args[0] * reciprocal(of(logs[0])) * powers[atom]):
            del powers[atom]
            return logs[0].args[0], exponent
    return None


def _is_applied_name(term: Term) -> bool:
    return term.op is Op.MULTIPLY and term.args[0].op is Op.NAMED and term.is_column


def _is_written_by_entries(letter: Atom) -> bool:
    inside = letter.args[0].symbols if letter.kind is Kind.MOMENT else ()
    return letter.kind is Kind.UNIT or any(map(is_family, (letter, *inside)))


def negated_inside(term: Term) -> Term | None:
    """The negative of a product, by reversing a difference among its factors: −(a − b)c is (b − a)c."""
    if term.op is Op.ADD:
        parts = [
            (part.op is not Op.NEGATE, part.args[0] if part.op is Op.NEGATE else part) for part in term.args
        ]
        is_mixed = len({is_negative for is_negative, _ in parts}) == 2
        first = term.args[0]
        keeps_its_order = first.op is Op.IDENTITY or (first.op is Op.SYMBOL and first.domain is Domain.SIZE)
        return signed_sum(parts, term.shape) if is_mixed and not keeps_its_order else None
    for at, part in enumerate(term.args if term.op in (Op.MULTIPLY, Op.DIVIDE, Op.TRANSPOSE) else ()):
        if negated := negated_inside(part):
            return build.node(term.op, *term.args[:at], negated, *term.args[at + 1 :])
    return None
