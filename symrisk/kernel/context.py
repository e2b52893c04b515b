"""Facts about polys, and the context in which rules infer them.

A fact holds wherever the hypotheses do: almost surely, and at every value of its free indices. Its poly is
defined there, since a rule is handed only polys whose inverses are known to exist.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import permutations

from symrisk.caches import per_call
from symrisk.errors import SymriskError, Undecided
from symrisk.kernel.normal_form import inverses
from symrisk.kernel.normal_form.assumptions import Assumptions, upward
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.diagonals import is_diagonal, on_diagonal
from symrisk.kernel.normal_form.poly import Atom, Poly, of, unit
from symrisk.kernel.normal_form.rational_functions import is_zero, reciprocal
from symrisk.kernel.normal_form.substitution import needs, nested_atoms, substitute
from symrisk.kernel.normal_form.sums import index, settle
from symrisk.kernel.normal_form.translate import Translator
from symrisk.language import ZERO, Op, Term


class Rejected(SymriskError):
    """A certificate does not show what it claims to."""


class Is(StrEnum):
    ZERO = "= 0"
    NONZERO = "≠ 0"  # a matrix: not all of it is 0
    INVERTIBLE = "is invertible"  # never said of a scalar
    NONNEGATIVE = "≥ 0"  # a matrix: symmetric and positive semidefinite
    POSITIVE = "> 0"


_IMPLIED = {
    Is.ZERO: (Is.NONNEGATIVE,),
    Is.INVERTIBLE: (Is.NONZERO,),
    Is.POSITIVE: (Is.NONNEGATIVE, Is.INVERTIBLE, Is.NONZERO),
}
KINDS = {
    "=": Is.ZERO,
    "!=": Is.NONZERO,
    ">": Is.POSITIVE,
    ">=": Is.NONNEGATIVE,
    "succ": Is.POSITIVE,
    "succeq": Is.NONNEGATIVE,
}


@dataclass(frozen=True)
class Fact:
    kind: Is
    poly: Poly

    def says(self, kind: Is) -> bool:
        if self.poly.is_scalar and kind is Is.INVERTIBLE:
            kind = Is.NONZERO
        if self.kind is Is.ZERO and self.poly.shape.rows is not self.poly.shape.columns:
            return kind is Is.ZERO
        return kind is self.kind or kind in _IMPLIED.get(self.kind, ())

    def shows(self, other: Fact) -> bool:
        same_shape = self.poly.shape == other.poly.shape
        return self.says(other.kind) and same_shape and is_zero(settle(self.poly - other.poly))

    @cached_property
    def grants(self) -> frozenset[Poly]:
        """The inverses that exist because this fact holds."""
        found = needs(self.poly)
        if self.says(Is.INVERTIBLE):
            found += _needs_of_inverse(self.poly)
            if is_diagonal(self.poly):
                found += needs(on_diagonal(self.poly, reciprocal))
        if self.kind is Is.POSITIVE and not self.poly.is_scalar:
            found += needs(inverses.inverse(inverses.letter_of(Kind.ROOT, self.poly)))
        return _spellings(found)


Facts = list[Fact]


def _needs_of_inverse(matrix: Poly) -> list[Atom]:
    """What the inverse and the reciprocal of the determinant divide by, where they have a normal form."""
    found: list[Atom] = []
    with suppress(Undecided):
        found += needs(inverses.inverse(matrix))
    if not matrix.is_scalar:
        with suppress(Undecided):
            found += needs(reciprocal(inverses.determinant(matrix)))
    return found


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def premise(premises: Facts, position: int, kind: Is, poly: Poly | None = None) -> Poly:
    """The poly of a premise, which must say `kind`, and must be about `poly` if that is given."""
    require(position < len(premises), f"premise {position + 1} is missing")
    fact = premises[position]
    holds = fact.says(kind) if poly is None else fact.shows(Fact(kind, poly))
    require(holds, f"premise {position + 1} does not show that the right quantity {kind}")
    return fact.poly


def finite(poly: Poly) -> Poly:
    if any(atom.kind is Kind.INFINITE for atom in nested_atoms(poly)):
        raise Undecided("a mean is infinite")
    return poly


def _at_any_index(atom: Atom, order: Sequence[Atom] | None = None) -> Poly:
    """An atom over standard names for its free indices."""
    names = {old: of(index(f"any{at}", old.args[0])) for at, old in enumerate(order or atom.indices)}
    return substitute(of(atom), names) if names else of(atom)


def _spellings(atoms: Iterable[Atom]) -> frozenset[Poly]:
    polys = [_at_any_index(atom, order) for atom in atoms for order in permutations(atom.indices)]
    return frozenset(spelling for poly in polys for spelling in (poly, -poly, poly.T))


def _is_strict(statement: Term) -> bool:
    """Only such a statement can say that something is invertible."""
    if statement.op is Op.FOR_ALL:
        _, body, *_ = statement.args
        return _is_strict(body)
    return statement.op is Op.RELATION and statement.data in ("!=", "<", ">", "prec", "succ")


class Context:
    """Hypotheses, in normal form. Whoever makes one knows that each of them is defined."""

    def __init__(self, hypotheses: tuple[Term, ...], entrywise: bool) -> None:
        self.hypotheses = hypotheses
        self.read = Translator(Assumptions(hypotheses), entrywise)
        self._facts: dict[Term, Fact | None] = {}

    def _read_hypothesis(self, statement: Term) -> Fact | None:
        """Each is read when it is first needed, since a certificate cites few of them."""
        if statement not in self._facts:
            with self.read.record.collecting() as uses:
                try:
                    self._facts[statement] = self.fact(statement)
                except Undecided:
                    self._facts[statement] = None
            self.read.record.keep(statement, uses)
        return self._facts[statement]

    @cached_property
    def _granted(self) -> frozenset[Poly]:
        """The inverses that exist by the hypotheses. None of them may rest on one that it uses itself."""
        facts = map(self._read_hypothesis, filter(_is_strict, self.hypotheses))
        invertible = [fact for fact in facts if fact and fact.says(Is.INVERTIBLE)]
        return frozenset().union(*(fact.grants - _spellings(needs(fact.poly)) for fact in invertible))

    def hypothesis(self, position: int) -> Fact | None:
        """None if it has no normal form, or inverts what is not known to be invertible."""
        fact = self._read_hypothesis(self.hypotheses[position])
        self.read.record.recall(self.hypotheses[position])
        return None if fact is None or self.missing(fact.poly) else fact

    @cached_property
    def given(self) -> dict[int, Fact]:
        """The usable hypotheses, by position."""
        return {at: fact for at in range(len(self.hypotheses)) if (fact := self.hypothesis(at))}

    def fact(self, statement: Term) -> Fact:
        return self._fact(statement, self.read)

    def _fact(self, statement: Term, read: Translator) -> Fact:
        if statement.op is Op.FOR_ALL:
            return self._fact_for_all(statement, read)
        if statement.op is not Op.RELATION:
            raise Undecided(f"this {statement.op} statement is not a relation")
        left, sign, right = upward(statement)
        if sign in (">", ">=") and not left.is_scalar:
            raise Undecided("matrices are compared by ⪯ and ≺, since ≤ may mean either order")
        if sign == "!=" and left.op is Op.DETERMINANT and right is ZERO and not left.args[0].is_scalar:
            return Fact(Is.INVERTIBLE, read(left.args[0]))
        return Fact(KINDS[sign], finite(read(left) - read(right)))

    def _fact_for_all(self, statement: Term, read: Translator) -> Fact:
        variable, body, first, last, *guards = statement.args
        count = read(last) - read(first) + 1
        if count.indices or not read.entails(count - 1):
            raise Undecided("a range of indices may be empty")
        position = read(first) + of(index(f"{variable.name}{len(read.bound)}", count)) - 1
        inside = read.binding(variable, position)
        fact = self._fact(body, inside)
        for guard in guards:
            left, right = map(inside, guard.args)
            if guard.op is not Op.RELATION or guard.data != "!=" or read(first).number != 1:
                raise Undecided("only i ≠ j can restrict a range")
            if not all(
                (side.atom and side.atom.kind is Kind.INDEX and side.atom.args[0] == count)
                for side in (left, right)
            ):
                raise Undecided("i ≠ j must compare two indices of one range")
            if fact.kind not in (Is.ZERO, Is.NONNEGATIVE) or any(atom.indices for atom in needs(fact.poly)):
                raise Undecided("a strict relation, or one that divides, cannot be restricted to i ≠ j")
            same = unit(left, last).T * unit(right, last)  # 1 if i = j, and otherwise 0
            fact = Fact(fact.kind, (-same + 1) * fact.poly)
        return fact

    def has_values(self, position: Atom) -> bool:
        """Whether the range of an index is known not to be empty."""
        (count,) = position.args
        return self.read.entails(count - 1)

    def _is_signed(self, atom: Atom) -> bool:
        """Γ(a) is written (a - 1)Γ(a - 1) where a > 1, so its reciprocal divides by a - 1."""
        is_plain = atom.kind in (Kind.VARIABLE, Kind.FACTOR) and of(atom).is_scalar
        return is_plain and Sign.POSITIVE in (self.read.sign_of(of(atom)), self.read.sign_of(-of(atom)))

    def missing(self, poly: Poly, premises: Iterable[Fact] = ()) -> list[Atom]:
        """What the poly inverts that is not known to be invertible."""
        wanted = [atom for atom in needs(poly) if _at_any_index(atom) not in self._granted]
        for fact in premises:
            wanted = [atom for atom in wanted if _at_any_index(atom) not in fact.grants]
        wanted = [atom for atom in wanted if not self._is_signed(atom)]
        powers = [atom for atom in wanted if atom.kind is Kind.POWER and atom.args[0]]
        return [a for a in wanted if a not in powers or self.missing(reciprocal(a.args[0]), premises)]


@per_call
def context_of(hypotheses: tuple[Term, ...], entrywise: bool) -> Context:
    """For search. `check` and the rules make their own, which nothing else has touched."""
    return Context(hypotheses, entrywise)
