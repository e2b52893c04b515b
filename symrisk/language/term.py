"""The one tree that holds formulas and statements, exactly as they were written.

Nothing is evaluated or reordered here. Make terms with `symrisk.language.build`, which checks shapes.
"""

from __future__ import annotations

from enum import StrEnum
from fractions import Fraction
from threading import RLock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary
from zlib import crc32


class Domain(StrEnum):
    """What a symbol ranges over."""

    REAL = "real"
    RANDOM = "random"
    INTEGER = "integer"
    NATURAL = "natural"  # 0, 1, 2, ...
    SIZE = "size"  # 1, 2, 3, ...


class Op(StrEnum):
    """Each comment gives a node's `args`, then its `data`."""

    NUMBER = "number"  # ; Fraction
    CONSTANT = "constant"  # ; one of CONSTANTS
    SYMBOL = "symbol"  # ; (name in LaTeX, Domain)
    FAMILY = "family"  # count; (name, Domain). Has its members' shape, and stands only where stated below.
    MEMBER = "member"  # family, index
    APPLY = "apply"  # *arguments; name of an unknown function
    NAMED = "named"  # value, *arguments; (name, one of NAME_STYLES). Means its value.

    IDENTITY = "identity"
    ZEROS = "zeros"
    ONES = "ones"
    MATRIX = "matrix"  # *blocks, row by row; blocks in a row. A scalar is a 1x1 block.
    ENTRY = "entry"  # matrix, row, column, counted from 1
    ROW = "row"  # matrix, index. A 1 x p matrix.
    COLUMN = "column"  # matrix, index
    DIAGONAL_MATRIX = "diagonal matrix"  # column vector
    DIAGONAL = "diagonal"  # square matrix. A column vector.

    ADD = "add"  # *terms
    NEGATE = "negate"  # term
    MULTIPLY = "multiply"  # *factors, from the left. A 1x1 factor scales.
    DIVIDE = "divide"  # numerator, scalar
    POWER = "power"  # base, scalar. The exponent -1 is the inverse.
    TRANSPOSE = "transpose"  # term
    PSEUDOINVERSE = "pseudoinverse"  # term
    TRACE = "trace"  # square matrix
    DETERMINANT = "determinant"  # square matrix
    RANK = "rank"  # matrix
    NORM = "norm"  # term. Euclidean for a vector, Frobenius for a matrix.
    INNER = "inner"  # left, right, of one shape
    FUNCTION = "function"  # *scalars; a name in functions.FUNCTIONS

    EXPECTATION = (
        "expectation"  # body, *conditioned on; None, or the subscript in LaTeX that E was written with
    )
    COVARIANCE = "covariance"  # left, right, *conditioned on; "Var" or "Cov" with one argument, else None
    SURPRISAL = "surprisal"  # *random terms or families. Minus the log of the mass of their joint value.

    SUM = "sum"  # variable, body, first, last
    PRODUCT = "product"  # variable, scalar body, first, last
    INTEGRAL = "integral"  # variable, body, first, last. A column runs from -∞ to ∞, over its whole space.
    ENTRYWISE = "entrywise"  # i, j, scalar body, rows, columns. The matrix whose (i, j) entry is the body.
    DERIVATIVE = (
        "derivative"  # variable, body, point; order 1 or 2. The point is the variable until substituted.
    )
    LIMIT = "limit"  # variable, body, target; side "+", "-" or ""
    OPTIMUM = "optimum"  # variable, objective, *constraints; one of OPTIMA
    ITERATE = "iterate"  # state, counter, next state, start, first counter, wanted counter; name

    RELATION = "relation"  # left, right; one of RELATIONS
    ALL = "all"  # *statements
    FOR_ALL = "for all"  # variable, statement, first, last, *guards
    LAW = "law"  # scalar or column, *parameters; a name in laws.LAWS
    IID = "iid"  # family or matrix symbol, *parameters of the law of each member or entry; as for LAW
    MIXTURE = "mixture"  # scalar or column, a sum of weights times LAW nodes about it
    CONDITIONAL = "conditional"  # LAW, IID or INDEPENDENT, *conditioned on. It holds almost surely.
    INDEPENDENT = "independent"  # *groups, mutually. A lone family: its members, mutually.
    GROUP = "group"  # *random terms or families, taken jointly


SEMIDEFINITE_ORDER = ("prec", "preceq", "succ", "succeq")
# Between matrices, "=" and "!=" are about the whole matrix.
RELATIONS = ("=", "!=", "<", "<=", ">", ">=", *SEMIDEFINITE_ORDER)
CONSTANTS = ("e", "pi", "infinity")
OPTIMA = ("min", "max", "argmin", "argmax", "inf", "sup")
POINT_OPTIMA = ("argmin", "argmax")
# y, R(a), y_i, A ⊙ B; a declared event; the notation of `events.Form`
NAME_STYLES = ("plain", "call", "subscript", "infix", "event", "probability", "guard", "measure", "law")
STATEMENTS = frozenset(
    {Op.RELATION, Op.ALL, Op.FOR_ALL, Op.LAW, Op.IID, Op.MIXTURE, Op.CONDITIONAL, Op.INDEPENDENT}
)
VARIABLES = frozenset({Op.SYMBOL, Op.FAMILY})

# For each binder: how many leading args are its variables, and the args that lie outside their scope.
BINDERS: dict[Op, tuple[int, tuple[int, ...]]] = {
    Op.SUM: (1, (2, 3)),
    Op.PRODUCT: (1, (2, 3)),
    Op.INTEGRAL: (1, (2, 3)),
    Op.ENTRYWISE: (2, (3, 4)),
    Op.FOR_ALL: (1, (2, 3)),
    Op.DERIVATIVE: (1, (2,)),
    Op.LIMIT: (1, (2,)),
    Op.OPTIMUM: (1, ()),
    Op.ITERATE: (2, (3, 4, 5)),
}


class Shape(NamedTuple):
    """Each size is a number, a symbol, or a sum of those in the order of `shapes.size_sum`."""

    rows: Term
    columns: Term


class Term:
    """Immutable and interned: equal terms are one object, with the same hash in every run."""

    __slots__ = ("__weakref__", "_hash", "args", "data", "depth", "free", "op", "shape")
    _interned: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()
    _interning = RLock()  # terms are compared by identity, so two threads must not each make one

    op: Op
    args: tuple[Term, ...]
    data: Any
    shape: Shape
    free: frozenset[Term]  # free symbols and families, those in sizes included
    depth: int
    _hash: int

    def __new__(cls, op: Op, args: tuple[Term, ...], data: Any, shape: Shape) -> Term:
        # A term keeps its parts alive, so their ids name them, and ids are much quicker to hash.
        plain = data.as_integer_ratio() if op is Op.NUMBER else data
        key = (op, plain, id(shape.rows), id(shape.columns), *map(id, args))
        term = cls._interned.get(key)
        if term is None:
            term = super().__new__(cls)
            term.op, term.args, term.data, term.shape = op, args, data, shape
            label = hash(data) if op is Op.NUMBER else crc32(f"{op}{data}".encode(errors="replace"))
            term._hash = hash((label, args, shape))
            term.depth = 1 + max([arg.depth for arg in args], default=0)
            term.free = _free_variables(term)
            with cls._interning:
                term = cls._interned.setdefault(key, term)
        return term

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "ONE" if self is ONE else (Term, (self.op, self.args, self.data, self.shape))

    def __repr__(self) -> str:
        if self.op in VARIABLES:
            return self.name
        if self.op is Op.NUMBER:
            return str(self.data)
        parts = [*([] if self.data is None else [self.data]), *self.args]
        return f"{self.op.name.lower()}({', '.join(map(str, parts))})"

    @property
    def name(self) -> str:
        """The LaTeX name of a symbol, family or named term."""
        return self.data[0]

    @property
    def domain(self) -> Domain:
        """What a symbol or family ranges over."""
        return self.data[1]

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def is_column(self) -> bool:
        return self.shape.columns is ONE

    @property
    def is_square(self) -> bool:
        return self.shape.rows is self.shape.columns


def _free_variables(term: Term) -> frozenset[Term]:
    """Sets are joined whole, so that no member is hashed again."""
    in_args = [arg.free for arg in term.args]
    if term.op in BINDERS:
        count, outside = BINDERS[term.op]
        bound = frozenset(term.args[:count])
        in_args = [free if position in outside else free - bound for position, free in enumerate(in_args)]
    own = (term,) if term.op in VARIABLES else ()
    return term.shape.rows.free.union(term.shape.columns.free, *in_args, own)


def _make_one() -> Term:
    """The number 1 is its own shape, so it cannot come from the constructor."""
    one = object.__new__(Term)
    one.op, one.args, one.data, one.shape = Op.NUMBER, (), Fraction(1), Shape(one, one)
    one._hash, one.depth, one.free = 1, 1, frozenset()
    Term._interned[Op.NUMBER, (1, 1), id(one), id(one)] = one
    return one


ONE = _make_one()
SCALAR = ONE.shape
ZERO = Term(Op.NUMBER, (), Fraction(0), SCALAR)
