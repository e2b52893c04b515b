"""Writing a normal form as the shortest term that folding finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import gcd

from symrisk.deriving import folds
from symrisk.deriving.folds import KnownTerm, box, size
from symrisk.deriving.length import BRACKETS, length
from symrisk.errors import ShapeError, Undecided
from symrisk.kernel import Context, Is
from symrisk.kernel.normal_form import inverses
from symrisk.kernel.normal_form.atoms import Atom, Kind, Word, transposed
from symrisk.kernel.normal_form.poly import Number, Poly, Scalars, constant, evident_sign, factor_atom, of
from symrisk.kernel.normal_form.rational_functions import cancel, has_fractions, proper_fractions, reciprocal
from symrisk.kernel.normal_form.rewrite import readings
from symrisk.kernel.normal_form.scalar_functions import is_integer
from symrisk.kernel.normal_form.substitution import map_atoms
from symrisk.language import Domain, Op, Shape, Term, build, subterms
from symrisk.prover.express import Expresser, is_family, signed_sum

_BRANCHES = 2
_MOST_EXPANSIONS = 50
_MOST_MONOMIALS = 80
_UNWRITABLE = 10**9


class Writer(Expresser):
    """`pieces` may be folded back in. `sources` are the user's terms, whose habits break ties."""

    def __init__(self, pieces: Sequence[KnownTerm], sources: Sequence[Term], context: Context) -> None:
        parts = list(subterms(*sources))
        super().__init__(symbol.name for term in sources for symbol in term.free)
        self._entails = context.read.entails
        self._nonnegative = {fact.poly for fact in context.given.values() if fact.says(Is.NONNEGATIVE)}
        self._order = {term: at for at, term in enumerate(parts)}
        self._transposed = {term.args[0] for term in parts if term.op is Op.TRANSPOSE}
        self._spellings = {piece.poly: piece.term for piece in sorted(pieces, key=lambda p: -length(p.term))}
        self._pieces = [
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
        return self._pack(atom.args[0]) if atom.kind is Kind.FACTOR else None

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
            self._expansions += [poly] if options else []
            width = _BRANCHES if len(self._expansions) < _MOST_EXPANSIONS else 1
            chosen = sorted(options, key=self._length)[:width]
            self._folded[key] = min([poly, *map(self._fold, chosen)], key=self._length)
        return self._folded[key]

    def _moves(self, poly: Poly) -> Iterator[Poly]:
        """Names and squares come before common factors, which would hide them."""
        if len(poly.terms) > _MOST_MONOMIALS:
            return
        pack = partial(self._pack_part, poly)
        named = [
            folds.named_part(poly, piece) for piece in self._pieces if piece.poly.symbols <= poly.symbols
        ]
        found = [move for move in named if move != poly]
        for kind in (folds.squares, folds.factored, folds.common_factors):
            if len(poly.terms) > 1 and not (found and len(self._expansions) > _MOST_EXPANSIONS):
                with suppress(Undecided):
                    found += [move for move in kind(poly, pack) if size(move) < size(poly)]
        yield from found

    def _pack_part(self, whole: Poly, part: Poly) -> Poly:
        """A part that cannot be written stays as it is, and then the move gains nothing."""
        with suppress(Undecided, ShapeError):
            return part if part == whole else self._pack(part)
        return part

    def _pack(self, poly: Poly) -> Poly:
        poly = cancel(poly)
        if len(poly.terms) < 2:
            return poly
        scale = self._content(poly)
        poly = poly * constant(1 / scale)
        folded = self._fold(poly)
        if len(folded.terms) > 1:
            folded = box(self.inner(poly), poly)
        return folded * constant(scale)

    def _content(self, poly: Poly) -> Fraction:
        """The number to take out of a sum, with the sign that leaves it as people write it."""
        numbers = list(poly.terms.values())
        common = Fraction(gcd(*(n.numerator for n in numbers)), gcd(*(n.denominator for n in numbers)))
        return -common if self._is_upside_down(poly) else common

    def _is_upside_down(self, poly: Poly) -> bool:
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
            terms.sort(key=lambda item: -sum(power for _, power in item[0][0]))
        parts = [(n < 0, self.monomial(max(n, -n), *m, poly.shape)) for m, n in terms]
        if len(parts) == 1 and parts[0][0] and (turned := with_sum_turned(parts[0][1])):
            return turned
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
            is_turned = base.number and max(exponent.terms.values()) < 0
            pair = (reciprocal(base), -exponent) if is_turned else (base, exponent)
            powers[next(box(build.power(*map(self.inner, pair)), constant(1)).atoms())] = 1
        return super().monomial(number, tuple(powers.items()), word, shape)

    def _as_factor(self, base: Poly) -> Atom:
        """The atom that stands for an irreducible scalar in a denominator."""
        return self._pack(base).atom or factor_atom(base)

    def atom(self, atom: Atom) -> Term:
        key = (atom, tuple(self.indices.values()))
        if key not in self._atoms:
            self._atoms[key] = self._atom(atom)
        return self._atoms[key]

    def _atom(self, atom: Atom) -> Term:
        for poly, turn in ((of(atom), lambda term: term), (of(atom).T, build.transpose)):
            if (
                atom.kind is not Kind.FACTOR
                and poly in self._spellings
                and self._spellings[poly].op is Op.NAMED
            ):
                return turn(self._spellings[poly])
        is_plain = atom.kind is Kind.TRACE and not any(map(_is_listed, atom.data))
        found = self._trace(atom.data) if is_plain else super().atom(atom)
        return min(self._spellings.get(of(atom), found), found, key=length)

    def _trace(self, word: Word) -> Term:
        def habit(reading: Word) -> tuple[int, ...]:
            first = reading[0]
            if first.is_row:
                return (self.atom(first.T) not in self._transposed,)
            inside = first.args[0].symbols if first.kind is Kind.MOMENT else first.symbols
            is_letter = first.kind in (Kind.VARIABLE, Kind.MOMENT) and first.shape.rows is first.shape.columns
            place = min((self._order.get(symbol.data, len(self._order)) for symbol in inside), default=0)
            return not is_letter, first.flipped, place

        return min(map(self._reading, sorted(readings(word), key=habit)), key=length)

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


def _joined_power(atom: Atom, powers: dict[Atom, Number]) -> tuple[Poly, Poly] | None:
    """The base and exponent of a power that an atom is part of. Its parts are taken out of `powers`."""
    if atom.kind is Kind.POWER:
        sign = inverses.power(constant(-1), atom.args[1]).atom
        if sign is not None and sign != atom and powers.get(sign) == powers[atom]:
            del powers[sign]
            return -atom.args[0], atom.args[1] * powers.pop(atom)
    if atom.kind is Kind.EXP:
        logs = [part for part in atom.args[0].atoms() if part.kind is Kind.LOG and evident_sign(part.args[0])]
        if len(logs) == 1 and is_integer(exponent := atom.args[0] * reciprocal(of(logs[0])) * powers[atom]):
            del powers[atom]
            return logs[0].args[0], exponent
    return None


def _is_applied_name(term: Term) -> bool:
    return term.op is Op.MULTIPLY and term.args[0].op is Op.NAMED and term.is_column


def _is_listed(letter: Atom) -> bool:
    """Whether it is written by its entries."""
    inside = letter.args[0].symbols if letter.kind is Kind.MOMENT else ()
    return letter.kind is Kind.UNIT or any(map(is_family, (letter, *inside)))


def with_sum_turned(term: Term) -> Term | None:
    """The negative of a product, got by turning round a difference among its factors."""
    if term.op is Op.ADD:
        parts = [
            (part.op is not Op.NEGATE, part.args[0] if part.op is Op.NEGATE else part) for part in term.args
        ]
        is_mixed = len({is_negative for is_negative, _ in parts}) == 2
        first = term.args[0]
        is_settled = first.op is Op.IDENTITY or (first.op is Op.SYMBOL and first.domain is Domain.SIZE)
        return signed_sum(parts, term.shape) if is_mixed and not is_settled else None
    for at, part in enumerate(term.args if term.op in (Op.MULTIPLY, Op.DIVIDE, Op.TRANSPOSE) else ()):
        if turned := with_sum_turned(part):
            return build.node(term.op, *term.args[:at], turned, *term.args[at + 1 :])
    return None
