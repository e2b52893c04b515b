"""Atoms, sums of monomials in them, and their ring operations.

A monomial is a product of scalar atoms and one word. Letters whose product is 1x1 move to the scalars,
so a word has at most one place where a column meets a row. The empty word is the identity.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from symrisk.budget import spend
from symrisk.caches import per_call
from symrisk.errors import Undecided
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.language import ONE, SCALAR, Domain, Op, Shape, Term
from symrisk.language.shapes import describe, product_shape


class Atom(str):
    """A scalar atom commutes; any other is a letter of a word. Atoms hold polys, and polys hold atoms.

    The string spells the whole structure, so equality, order and hashing run at the speed of `str`.
    """

    kind: Kind
    args: tuple[Poly, ...]
    data: Any
    shape: Shape
    sign: Sign
    symmetric: bool
    is_binary: bool  # each entry is 0 or 1
    flipped: bool  # stands for the transpose of what `kind` and `args` say
    symbols: frozenset[Atom]  # the free variables and indices in it
    randoms: frozenset[Atom]  # the variables that make it random
    weight: int  # rewriting goes from heavy to light
    height: int  # how deeply sums nest in it
    is_row: bool
    is_column: bool

    @cached_property
    def T(self) -> Atom:
        if self.symmetric or self.shape == SCALAR:
            return self
        other = Atom(self[:-1] if self.flipped else self + "'")
        other.__dict__.update(
            self.__dict__,
            shape=Shape(self.shape.columns, self.shape.rows),
            flipped=not self.flipped,
            is_row=self.is_column,
            is_column=self.is_row,
            T=self,
        )
        return other

    @property
    def upright(self) -> Atom:
        return self.T if self.flipped else self

    @property
    def indices(self) -> list[Atom]:
        return sorted(symbol for symbol in self.symbols if symbol.kind is Kind.INDEX)

    def __reduce__(self) -> tuple[object, ...]:
        return Atom, (str(self),), self.__dict__


Word = tuple[Atom, ...]
_EMPTY: frozenset[Atom] = frozenset()


def make_atom(
    kind: Kind,
    args: tuple[Poly, ...] = (),
    data: Any = None,
    shape: Shape = SCALAR,
    *,
    label: str = "",
    inside: Word = (),
    sign: Sign = Sign.UNKNOWN,
    symmetric: bool = False,
    is_binary: bool = False,
    heavier: int = 1,
) -> Atom:
    """`label` must tell apart any two values of `data`; `inside` lists the atoms that `data` depends on.

    An atom is made `heavier` so that rewriting removes it in favour of longer words.
    """
    size = "" if shape == SCALAR else f":{shape.rows!r}*{shape.columns!r}"
    atom = Atom(f"{kind}({label}{';'.join(arg.text for arg in args)}){size}")
    parts = [*inside, *(part for arg in args for part in arg.atoms())]
    atom.kind, atom.args, atom.data, atom.shape = kind, args, data, shape
    atom.sign, atom.symmetric, atom.flipped, atom.is_binary = sign, symmetric, False, is_binary
    atom.is_row, atom.is_column = shape.rows is ONE, shape.columns is ONE
    atom.symbols = _EMPTY.union(*[part.symbols for part in parts])
    atom.randoms = _EMPTY.union(*[part.randoms for part in parts])
    atom.height = max([part.height for part in parts], default=0)
    atom.weight = heavier * (1 + word_weight(inside) + sum([_heaviest(arg) for arg in args]))
    return atom


def _heaviest(poly: Poly) -> int:
    weights = [word_weight(word) + sum([atom.weight for atom, _ in scalars]) for scalars, word in poly.terms]
    return max(weights, default=0)


def transposed(word: Word) -> Word:
    return tuple([letter.T for letter in reversed(word)])


def word_weight(word: Word) -> int:
    return sum([letter.weight for letter in word])


Number = int | Fraction
# Sorted atoms with their non-zero exponents. Whether one is an int or a Fraction depends on the atom's kind.
Scalars = tuple[tuple[Atom, Any], ...]
Monomial = tuple[Scalars, Word]
MOST_BITS = 200_000
_UNIT = {((), ()): 1}
_CHARACTERS_PER_UNIT = 100


class Poly:
    """Immutable by convention. Equal terms mean equal values; `rational_functions.is_zero` decides more."""

    def __init__(self, terms: dict[Monomial, Number], shape: Shape = SCALAR) -> None:
        self.terms = terms
        self.shape = shape

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms and self.shape == other.shape

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return self.text

    @cached_property
    def text(self) -> str:
        spend(sum(map(len, self.atoms())) // _CHARACTERS_PER_UNIT)
        parts = (
            " ".join([str(number), *(f"{atom}^{power}" for atom, power in scalars), *word])
            for (scalars, word), number in sorted(self.terms.items())
        )
        return " + ".join(parts) + ("" if self.is_scalar else f" [{describe(self.shape)}]")

    @property
    def _length(self) -> int:
        """Of a typical monomial."""
        scalars, word = next(iter(self.terms), ((), ()))
        return len(scalars) + len(word)

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def number(self) -> Number | None:
        """The value, if this is a number."""
        if self.is_scalar and self.terms.keys() <= {((), ())}:
            return self.terms.get(((), ()), 0)
        return None

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is exactly one."""
        atoms = list(self.atoms()) if len(self.terms) == 1 else []
        return atoms[0] if len(atoms) == 1 and self == of(atoms[0]) else None

    def atoms(self) -> Iterator[Atom]:
        for scalars, word in self.terms:
            for atom, _ in scalars:
                yield atom
            yield from word

    @cached_property
    def symbols(self) -> frozenset[Atom]:
        return frozenset().union(*[atom.symbols for atom in self.atoms()])

    @cached_property
    def randoms(self) -> frozenset[Atom]:
        return frozenset().union(*[atom.randoms for atom in self.atoms()])

    @property
    def indices(self) -> list[Atom]:
        return sorted(symbol for symbol in self.symbols if symbol.kind is Kind.INDEX)

    def summands(self) -> Iterator[Poly]:
        return (Poly({monomial: number}, self.shape) for monomial, number in self.terms.items())

    def by_word(self) -> dict[Word, Poly]:
        """The scalar coefficient of each word."""
        groups: dict[Word, dict[Monomial, Number]] = {}
        for (scalars, word), number in self.terms.items():
            groups.setdefault(word, {})[scalars, ()] = number
        return {word: Poly(terms) for word, terms in groups.items()}

    @cached_property
    def T(self) -> Poly:
        if self.is_scalar:
            return self
        terms = {(scalars, transposed(word)): number for (scalars, word), number in self.terms.items()}
        return Poly(terms, Shape(self.shape.columns, self.shape.rows))

    def __neg__(self) -> Poly:
        return self * -1

    def __add__(self, other: Poly | Number) -> Poly:
        return total((self, other if isinstance(other, Poly) else constant(other)), self.shape)

    def __sub__(self, other: Poly | Number) -> Poly:
        return self + other * -1

    def __mul__(self, other: Poly | Number) -> Poly:
        if not isinstance(other, Poly):
            return Poly({m: number * other for m, number in self.terms.items()} if other else {}, self.shape)
        if other.terms == _UNIT and other.shape == SCALAR:
            return self
        if self.terms == _UNIT and self.shape == SCALAR:
            return other
        shape = product_shape(self.shape, other.shape)
        spend(2 + len(self.terms) * len(other.terms) * (2 + (self._length + other._length) // 2))
        terms: dict[Monomial, Number] = {}
        for (left_scalars, left_word), left in self.terms.items():
            for (right_scalars, right_word), right in other.terms.items():
                scalars, spill = _merge(left_scalars, right_scalars)
                word, factor = _join(left_word, right_word) if left_word and right_word else (None, None)
                monomial = (scalars, left_word + right_word if word is None else word)
                if spill is None and factor is None:
                    terms[monomial] = terms.get(monomial, 0) + left * right
                    continue
                product = Poly({monomial: left * right}, shape)
                for extra in (spill, factor):
                    product = product if extra is None else product * extra
                for monomial, number in product.terms.items():
                    terms[monomial] = terms.get(monomial, 0) + number
        return Poly({monomial: number for monomial, number in terms.items() if number}, shape)

    def __pow__(self, exponent: int) -> Poly:
        """A power with an exponent of 0 or more."""
        if exponent < 2:
            return self if exponent else identity(self.shape.rows)
        if (atom := self.atom) and atom.kind is Kind.VARIABLE and self.is_scalar:
            return of_scalars([(atom, exponent)])
        half = self ** (exponent // 2)
        if any(abs(n.numerator * n.denominator).bit_length() > MOST_BITS for n in half.terms.values()):
            raise Undecided(f"a power has numbers of more than {MOST_BITS} bits")
        return half * half * self if exponent % 2 else half * half


def constant(number: Number) -> Poly:
    number = number.numerator if number.denominator == 1 else number
    return Poly({((), ()): number} if number else {})


def identity(size: Term) -> Poly:
    return Poly({((), ()): 1}, Shape(size, size))


def zeros(shape: Shape) -> Poly:
    return Poly({}, shape)


@per_call
def of(atom: Atom) -> Poly:
    if atom.shape != SCALAR:
        return Poly({((), (atom,)): 1}, atom.shape)
    return atom.args[0] if atom.kind is Kind.FACTOR else Poly({(((atom, 1),), ()): 1})


def of_word(word: Word, size: Term = ONE) -> Poly:
    """The product of letters; the identity of that size if there are none."""
    if not word:
        return identity(size)
    if all(
        a.shape.columns is b.shape.rows and not b.is_row and _cancel(a, b) is None for a, b in pairwise(word)
    ):
        shape = Shape(word[0].shape.rows, word[-1].shape.columns)
        if shape != SCALAR:
            return Poly({((), word): 1}, shape)
        return _form(word) if len(word) > 1 else of(word[0])
    return product(map(of, word))


def of_scalars(scalars: Iterable[tuple[Atom, Number]]) -> Poly:
    """A product of powers of distinct atoms."""
    kept, spill = _tidy(dict(scalars))
    plain = Poly({(kept, ()): 1})
    return plain if spill is None else plain * spill


def total(polys: Iterable[Poly], shape: Shape = SCALAR) -> Poly:
    terms: dict[Monomial, Number] = {}
    for poly in polys:
        if poly.shape != shape:
            raise Undecided(f"cannot add {describe(shape)} and {describe(poly.shape)}")
        spend(1 + len(poly.terms))
        for monomial, number in poly.terms.items():
            terms[monomial] = terms.get(monomial, 0) + number
    return Poly({monomial: number for monomial, number in terms.items() if number}, shape)


def product(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return constant(1) if result is None else result


def trace(poly: Poly) -> Poly:
    if poly.is_scalar:
        return poly
    if poly.shape.rows is not poly.shape.columns:
        raise Undecided(f"a {describe(poly.shape)} matrix has no trace")
    return total(factor * _trace_of_word(word, poly.shape.rows) for word, factor in poly.by_word().items())


@per_call
def variable(
    term: Term, shape: Shape, sign: Sign = Sign.UNKNOWN, symmetric: bool = False, is_binary: bool = False
) -> Atom:
    sign = {Domain.SIZE: Sign.POSITIVE, Domain.NATURAL: Sign.NONNEGATIVE}.get(term.domain, sign)
    marks = ("s" if symmetric else "") + ("b" if is_binary else "")
    label = f"{term.name!r}{term.args or ''}{term.domain}{int(sign)}{marks}"
    atom = make_atom(Kind.VARIABLE, (), term, shape, label=label, sign=sign, symmetric=symmetric)
    atom.is_binary = is_binary
    atom.symbols = frozenset([atom])
    if term.domain is Domain.RANDOM:
        atom.randoms = atom.symbols
    return atom


def of_size(size: Term) -> Poly:
    if size.op is Op.ADD:
        return total(map(of_size, size.args))
    return constant(size.data) if size.op is Op.NUMBER else of(variable(size, SCALAR))


def unit(position: Poly, size: Term) -> Poly:
    if size is ONE:
        return constant(1)
    return of(make_atom(Kind.UNIT, (position,), shape=Shape(size, ONE)))


def ones(size: Term) -> Poly:
    return constant(1) if size is ONE else of(make_atom(Kind.ONES, shape=Shape(size, ONE)))


def evident_sign(poly: Poly) -> Sign:
    """What the sign of a scalar must be, from the signs of its terms alone."""
    best = Sign.NONNEGATIVE
    for (scalars, _), number in poly.terms.items():
        if number < 0:
            return Sign.UNKNOWN
        sign = min((_sign_of_power(atom, power) for atom, power in scalars), default=Sign.POSITIVE)
        if sign is Sign.UNKNOWN:
            return sign
        best = max(best, sign)
    return best


def _sign_of_power(atom: Atom, power: Number) -> Sign:
    sign = atom.sign or (Sign.UNKNOWN if power % 2 else Sign.NONNEGATIVE)
    return Sign.POSITIVE if sign and power < 0 else sign


def factor_atom(irreducible: Poly) -> Atom:
    """The atom whose negative powers are those of a scalar that does not factor."""
    return irreducible.atom or make_atom(Kind.FACTOR, (irreducible,), sign=evident_sign(irreducible))


def _merge(left: Scalars, right: Scalars) -> tuple[Scalars, Poly | None]:
    if not left or not right:
        return left or right, None
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return _tidy(powers)


def _tidy(powers: dict[Atom, Number]) -> tuple[Scalars, Poly | None]:
    """Sorted powers, and the factor that spills out of them: |f|² is f², and a sum is multiplied out."""
    spills = []
    for atom, power in powers.items():
        if type(power) is not int and power.denominator == 1:
            powers[atom] = power = int(power)
        if atom.is_binary:
            powers[atom] = min(power, 1)
        elif atom.kind is Kind.ABS:
            step = 1 if evident_sign(atom.args[0]) else 2
            whole = power // step * step
            if whole:
                powers[atom] = power - whole
                spills.append(_integer_power(atom.args[0], whole))
        elif atom.kind is Kind.FACTOR and power > 0:
            powers[atom] = 0
            spills.append(atom.args[0] ** int(power))
    return tuple(sorted([item for item in powers.items() if item[1]])), product(spills) if spills else None


def _integer_power(irreducible: Poly, power: int) -> Poly:
    if power > 0:
        return irreducible**power
    if irreducible.number is not None:
        return constant(1 / Fraction(irreducible.number)) ** -power
    return Poly({(((factor_atom(irreducible), power),), ()): 1})


def _undoes(first: Atom, second: Atom) -> bool:
    if first.kind is not Kind.INVERSE:
        return False
    inverted = first.args[0].atom
    return inverted is not None and second == (inverted.T if first.flipped else inverted)


def _cancel(last: Atom, first: Atom) -> bool | None:
    """True if two neighbours multiply to the identity, False if to zero."""
    if last.kind is Kind.BLOCK and first.kind is Kind.BLOCK and last.flipped and not first.flipped:
        return last.data == first.data if last.data[0] == first.data[0] else None
    return True if _undoes(last, first) or _undoes(first, last) else None


@per_call
def _join(left: Word, right: Word) -> tuple[Word, Poly | None]:
    """The word of a product, and the scalar that falls out of it."""
    while left and right and (cancels := _cancel(left[-1], right[0])) is not None:
        if not cancels:
            return (), constant(0)
        left, right = left[:-1], right[1:]
    row = next((at for at, letter in enumerate(left) if letter.is_row), None)
    column = next((at for at, letter in enumerate(right) if letter.is_column), None)
    if row is None or column is None:
        return left + right, None
    return left[:row] + right[column + 1 :], _form(left[row:] + right[: column + 1])


@per_call
def _form(word: Word) -> Poly:
    """The value of a word that runs from a row to a column."""
    if len(word) == 2 and {word[0].kind, word[1].kind} <= {Kind.UNIT, Kind.ONES}:
        positions = [letter.args[0] for letter in word if letter.args]
        if not positions:
            return of_size(word[1].shape.rows)
        gap = (positions[0] - positions[-1]).number
        if gap is not None:
            return constant(int(gap == 0))
    other = transposed(word)
    return _trace_atom(min(word, other), is_gram=word == other and len(word) % 2 == 0)


@per_call
def _trace_of_word(word: Word, size: Term) -> Poly:
    if not word:
        return of_size(size)
    row = next((at for at, letter in enumerate(word) if letter.is_row), None)
    if row is not None:
        return of_word(word[row:]) * of_word(word[:row])
    if len(word) > 1 and _cancel(word[-1], word[0]) is not None:
        return trace(of_word(word[-1:] + word[:-1]))
    turns = rotations(word)
    is_gram = len(word) % 2 == 0 and any(turn == transposed(turn) for turn in turns)
    return _trace_atom(min(*turns, *rotations(transposed(word))), is_gram)


def rotations(word: Word) -> list[Word]:
    return [word[at:] + word[:at] for at in range(len(word))]


def _trace_atom(word: Word, is_gram: bool) -> Poly:
    others = [letter for letter in word if not letter.is_binary]
    is_count = len(others) < len(word) and all(letter.kind in (Kind.UNIT, Kind.ONES) for letter in others)
    is_entry = is_count and len(word) == 2 and [letter.kind for letter in others] == [Kind.UNIT]
    sign = Sign.NONNEGATIVE if is_gram or is_count else Sign.UNKNOWN
    variables = [letter for letter in word if letter.kind not in (Kind.UNIT, Kind.ONES)]
    if word[0].is_row and len(word) == 2 and all(letter.kind is Kind.VARIABLE for letter in variables):
        # The sign of a column is that of each entry.
        sign = max(sign, min((letter.sign for letter in variables), default=Sign.UNKNOWN))
    label = " ".join(word)
    return of(make_atom(Kind.TRACE, data=word, label=label, inside=word, sign=sign, is_binary=is_entry))
