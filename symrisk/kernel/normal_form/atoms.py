"""The generators of the normal form. A scalar atom commutes; any other is a letter of a word."""

from __future__ import annotations

from enum import IntEnum, StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symrisk.language import ONE, SCALAR, Shape

if TYPE_CHECKING:
    from symrisk.kernel.normal_form.poly import Poly


class Kind(StrEnum):
    """Each comment gives an atom's `args`, then its `data`."""

    VARIABLE = "a"  # ; the symbol, or the family whose members are its columns
    INDEX = "index"  # count; name. Ranges over 1, ..., count, and in a fact means every such value.
    UNIT = "unit"  # position. The basis column e_i.
    ONES = "ones"
    BLOCK = "block"  # ; (sizes, k). The columns of I that make up part k of a partition.
    ORDER = "order"  # the matrix with sign(j - i) at (i, j)
    TRACE = "trace"  # ; word. A word that is 1x1, or else the trace of a square one.
    FACTOR = "factor"  # irreducible sum. Has negative exponents only.
    ABS = "abs"  # irreducible. Has a rational exponent, so it is also every root.
    EXP = "exp"  # monomial. Has a rational exponent.
    LOG = "log"  # irreducible f. Means log |f|.
    CALL = "call"  # *scalars; the name of any other function of the table
    POWER = "power"  # base, integer exponent
    ROOT = "root"  # matrix. Its positive semidefinite square root.
    INVERSE = "inverse"  # matrix
    PSEUDOINVERSE = "pseudoinverse"  # matrix or scalar
    DETERMINANT = "det"  # matrix
    RANK = "rank"  # matrix
    DIAGONAL = "diag"  # column
    APPLY = "apply"  # *arguments; an unknown function's name, or a term that is not looked into
    MOMENT = "moment"  # body; the variables that it is conditioned on
    INFINITE = "infinite"  # a non-negative quantity; stands for its mean, which is infinite
    SUM = "sum"  # body; the indices that it binds


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Atom(str):
    """The string spells the whole structure, so equality, order and hashing run at the speed of `str`."""

    kind: Kind
    args: tuple[Poly, ...]
    data: Any
    shape: Shape
    sign: Sign
    symmetric: bool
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

    def __reduce__(self) -> tuple[Any, ...]:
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
    heavier: int = 1,
) -> Atom:
    """`label` must tell apart any two values of `data`; `inside` lists the atoms that `data` depends on.

    An atom is made `heavier` so that rewriting removes it in favour of longer words.
    """
    size = "" if shape == SCALAR else f":{shape.rows!r}*{shape.columns!r}"
    atom = Atom(f"{kind}({label}{';'.join(arg.text for arg in args)}){size}")
    parts = [*inside, *(part for arg in args for part in arg.atoms())]
    atom.kind, atom.args, atom.data, atom.shape = kind, args, data, shape
    atom.sign, atom.symmetric, atom.flipped = sign, symmetric, False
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
