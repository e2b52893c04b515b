"""The resolved tree, in which variables, indices, calls and operators have been told apart.

Two trees are equal if they say the same, whatever their places, brackets and spellings. Every node has its
children in `args`, and `at` is the piece of syntax that it was read from.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from symrisk.reading.resolver.symbols import Form, Symbol
from symrisk.reading.syntax import Node, Tag

NOWHERE = Node(Tag.MARK, "", 0, 0)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def node_class(cls: type) -> type:
    """The type checker keeps nodes immutable. Frozen dataclasses would be slower to define and to make."""
    return dataclass(eq=False, repr=False)(cls)


@node_class
class Expr:
    args: tuple[Expr, ...]
    at: Node = field(default=NOWHERE, kw_only=True)
    data: tuple[Any, ...] = field(init=False)  # the fields that a kind of node adds
    _hash: int = field(init=False)  # 0 until it is first needed

    def __post_init__(self) -> None:
        names: tuple[str, ...] = self.__match_args__
        data = tuple([getattr(self, name) for name in names[1:]]) if len(names) > 1 else ()
        self.__dict__.update(data=data, _hash=0)

    def __hash__(self) -> int:
        if not self._hash:
            self.__dict__["_hash"] = hash((type(self).__name__, self.data, self.args))
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if type(other) is not type(self) or (self._hash or hash(self)) != (other._hash or hash(other)):
            return False
        return self.data == other.data and self.args == other.args

    def __repr__(self) -> str:
        parts = [*(str(part) for part in self.data if part not in ("", (), False)), *map(repr, self.args)]
        return f"{type(self).__name__.lower()}({', '.join(parts)})"

    def with_args(self, args: Iterable[Expr]) -> Self:
        return type(self)(tuple(args), *self.data, at=self.at)


def _arg(position: int) -> property:
    return property(lambda self: self.args[position])


def _args_from(position: int) -> property:
    return property(lambda self: self.args[position:])


@node_class
class Number(Expr):
    """Never negative. A decimal's digits are in `at.text`."""

    value: Fraction

    def __repr__(self) -> str:
        return str(self.value)


@node_class
class Constant(Expr):
    """e, pi or infinity; or identity, ones or zeros, whose `args` are the sizes if they are written."""

    name: str


class Unstated(Expr):
    """A limit that a sum or an integral leaves out, or the dot of X_{i·}."""


@node_class
class Variable(Expr):
    """`args` are its indices. A bound index is a variable like any other."""

    symbol: Symbol

    def __repr__(self) -> str:
        return self.symbol.latex + (repr(list(self.args)) if self.args else "")


@node_class
class Call(Expr):
    """A function that the language does not know. `args` are its indices, and then its arguments."""

    symbol: Symbol
    separators: tuple[str, ...] = ()  # between the arguments, unless all are commas: "," ";" "|" "||"

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.args[: len(self.symbol.indices)]

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return self.args[len(self.symbol.indices) :]


@node_class
class Opaque(Expr):
    """What could not be read. `args` are the letters in it, or for a template what each # is."""

    text: str
    is_template: bool = False


class Add(Expr):
    """Flat, except that a bracketed sum stays one term."""


class Negate(Expr):
    operand = _arg(0)


class Multiply(Expr):
    """Flat, except that a bracketed product stays one factor."""


class Divide(Expr):
    numerator, denominator = _arg(0), _arg(1)


class Power(Expr):
    base, exponent = _arg(0), _arg(1)


class Transpose(Expr):
    operand = _arg(0)


@node_class
class Operation(Expr):
    """`word` names a row of `operators.OPERATORS`: tr, det, log, abs, inner, factorial, kron and so on."""

    word: str


@node_class
class Norm(Expr):
    operand = _arg(0)
    order: str = ""  # "" if none is written, "2", "F", "1", "infinity"


@node_class
class Moment(Expr):
    """E, Var or Cov. `args` are its `count` arguments, and then what it is conditioned on."""

    word: str
    count: int = 1
    subscript: str = ""  # the same for every spelling
    over: tuple[Symbol, ...] = ()  # the letters in the subscript

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return self.args[: self.count]

    @property
    def conditions(self) -> tuple[Expr, ...]:
        return self.args[self.count :]


@node_class
class Matrix(Expr):
    """`args` are its entries or blocks, row by row."""

    width: int

    @property
    def rows(self) -> list[tuple[Expr, ...]]:
        return [self.args[start : start + self.width] for start in range(0, len(self.args), self.width)]


class Entry(Expr):
    """Of an expression, as in (AB)_{ij}. A subscripted name is a `Variable`."""

    whole, indices = _arg(0), _args_from(1)


class Binder(Expr):
    """Its variable is bound everywhere in it but in the `outside` args."""

    variable, body = _arg(0), _arg(1)
    outside: ClassVar[tuple[int, ...]] = ()


@node_class
class Sum(Binder):
    """Over one index; several nest. `conditions` are relations, such as j ≠ i and x ∈ S."""

    first, last, conditions = _arg(2), _arg(3), _args_from(4)
    outside = (2, 3)
    word: str = "sum"  # or "prod"


class Integral(Binder):
    """An integral over a set has that as `first`, and `last` unstated."""

    first, last = _arg(2), _arg(3)
    outside = (2, 3)


@node_class
class Stacked(Binder):
    """The blocks (x_1, ..., x_n) of a vector or a matrix, one below the other or else `across`."""

    first, last = _arg(2), _arg(3)
    outside = (2, 3)
    across: bool


@node_class
class Derivative(Binder):
    """`point` is where it is taken: the variable itself, except in forms such as f'(2x)."""

    point = _arg(2)
    outside = (2,)
    order: int = 1


@node_class
class Limit(Binder):
    target = _arg(2)
    outside = (2,)
    side: str = ""


@node_class
class Optimum(Binder):
    constraints = _args_from(2)
    word: str  # min, max, argmin, argmax, inf, sup


@node_class
class Relation(Expr):
    """A statement, or an event inside brackets. `sign` is one of the language's relations, or "in"."""

    left, right = _arg(0), _arg(1)
    sign: str


@node_class
class Distributed(Expr):
    subject, parameters = _arg(0), _args_from(1)
    law: str  # a name in `language.laws.LAWS`
    iid: bool = False  # the subject is a typical member, such as x_i


class Independent(Expr):
    """`args`, mutually. A lone member, such as x_i, stands for all the members of its family."""


@node_class
class Property(Expr):
    subject = _arg(0)
    word: str  # a key of `properties.PROPERTY_RULES`, such as "symmetric"


class Declared(NamedTuple):
    """What is known of a symbol. For a family it is about each member, and for a function about its value."""

    form: Form | None = None
    sizes: tuple[Expr, ...] = ()  # the rows, and for a matrix the columns
    random: bool | None = None


Declarations = Mapping[Symbol, Declared]
NOTHING_DECLARED: Declarations = MappingProxyType({})
ARGUMENT = Variable((), Symbol("·"))  # the variable of f' in f'(2x)
UNSTATED = Unstated(())


def number(value: int | Fraction, at: Node = NOWHERE) -> Expr:
    size = Number((), abs(Fraction(value)), at=at)
    return Negate((size,), at=at) if value < 0 else size


ZERO, ONE, TWO = map(number, range(3))


def variable(letter: str, at: Node = NOWHERE) -> Variable:
    return Variable((), Symbol(letter), at=at)


def walk(*roots: Expr) -> Iterator[Expr]:
    """Every node, parents first, from the left."""
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        yield expr
        pending.extend(reversed(expr.args))


def rewritten(root: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """Apply `change` from the top down. Where it gives a node, that takes the place of the whole subtree."""
    new = change(root)
    if new is not None:
        return new
    args = tuple(rewritten(arg, change) for arg in root.args)
    return root if all(a is b for a, b in zip(args, root.args, strict=True)) else root.with_args(args)


def symbols(*roots: Expr) -> list[Symbol]:
    """Those of all variables and calls, bound or not, in order of use."""
    return list(dict.fromkeys(part.symbol for part in walk(*roots) if isinstance(part, Variable | Call)))


def free_symbols(root: Expr) -> list[Symbol]:
    found = [root.symbol] if isinstance(root, Variable | Call) else []
    for position, arg in enumerate(root.args):
        inner = free_symbols(arg)
        if isinstance(root, Binder) and position not in root.outside and not root.variable.args:
            inner = [symbol for symbol in inner if symbol not in symbols(root.variable)]
        found += inner
    return list(dict.fromkeys(found))
