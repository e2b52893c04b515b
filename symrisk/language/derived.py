"""Derived nodes: a spelling and a definition.

Each is a NAMED term, so every interpretation sees its definition, and the printer shows its spelling.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from symrisk.errors import ShapeError
from symrisk.language import build
from symrisk.language.functions import FUNCTIONS, called
from symrisk.language.shapes import describe
from symrisk.language.term import ONE, Domain, Op, Term
from symrisk.language.traverse import fresh, rebuild


def mapped(scalar: Callable[..., Term], *arrays: Term) -> Term:
    """A function of scalars, applied entry by entry. A scalar beside an array stands for each entry."""
    shapes = list(dict.fromkeys(array.shape for array in arrays if not array.is_scalar))
    if not shapes:
        return scalar(*arrays)
    if len(shapes) > 1:
        raise ShapeError(f"cannot pair the entries of {describe(shapes[0])} and {describe(shapes[1])}")
    taken = frozenset().union(*(array.free for array in arrays))
    i, j = (fresh(build.symbol(name, domain=Domain.INTEGER), taken) for name in "ij")
    place = [ONE if size is ONE else index for index, size in zip((i, j), shapes[0], strict=True)]
    entries = (array if array.is_scalar else build.entry(array, *place) for array in arrays)
    return build.entrywise(i, j, scalar(*entries), shapes[0])


@dataclass(frozen=True)
class Derived:
    name: str
    latex: str
    style: str  # "call" for f(A), or "infix" for A ⊙ B
    arity: int
    definition: Callable[..., Term]

    def __call__(self, *arguments: Term) -> Term:
        value = self.definition(*arguments)
        is_scalar_call = self.name in FUNCTIONS and value.is_scalar
        return value if is_scalar_call else build.named(self.latex, value, arguments, self.style)


def _hadamard(left: Term, right: Term) -> Term:
    if left.shape != right.shape:
        raise ShapeError(f"cannot multiply {describe(left.shape)} and {describe(right.shape)} entry by entry")
    return mapped(build.multiply, left, right)


_ROWS = (
    Derived("hadamard", r"\odot", "infix", 2, _hadamard),
    *(
        Derived(name, row.latex, "call", row.arity, partial(mapped, partial(build.function, name)))
        for name, row in FUNCTIONS.items()
    ),
)
DERIVED = {row.name: row for row in _ROWS}
_BY_SPELLING = {(row.latex, row.style): row for row in _ROWS}
hadamard = DERIVED["hadamard"]


def entrywise_call(name: str, *arguments: Term) -> Term:
    """A function of the table, at scalars or at each entry of arrays."""
    if all(argument.is_scalar for argument in arguments):
        return build.function(name, *arguments)
    if not all(_is_unambiguous(name, argument) for argument in arguments):
        raise ShapeError(f"{name} of a square matrix may mean the matrix function: write it for the entries")
    return DERIVED[name](*arguments)


def _is_unambiguous(name: str, argument: Term) -> bool:
    return argument.is_scalar or not argument.is_square or FUNCTIONS[name].entrywise_on_squares


def operands(term: Term) -> tuple[str, tuple[Term, ...]] | None:
    """The name and the arguments, if the term is a derived node and no name of the user's."""
    row = _BY_SPELLING.get(term.data) if term.op is Op.NAMED else None
    arguments = term.args[1:]
    if row is None or len(arguments) != row.arity:
        return None
    try:
        return (row.name, arguments) if row(*arguments) is term else None
    except ShapeError:
        return None


class _HasNoSpelling(Exception):
    """An entry depends on its position in a way that no derived node says."""


def folded(entrywise: Term) -> Term:
    """An ENTRYWISE term in terms of whole arrays, where it can be: the matrix of the AᵢⱼBᵢⱼ is A ⊙ B."""
    indices, shape = entrywise.args[:2], entrywise.shape
    place = tuple(ONE if size is ONE else index for index, size in zip(indices, shape, strict=True))

    def is_fixed(term: Term) -> bool:
        return term.free.isdisjoint(indices)

    def whole(term: Term) -> Term:
        if is_fixed(term):
            column, row = build.ones(shape.rows), build.transpose(build.ones(shape.columns))
            factors = [term, column, ONE if shape.columns is ONE else row]
            return build.multiply(*(factor for factor in factors if factor is not ONE))
        if term.op is Op.ENTRY and is_fixed(array := term.args[0]):
            if term.args[1:] == place and array.shape == shape:
                return array
            if term.args[1:] == place[::-1] and array.shape == shape[::-1]:
                return build.transpose(array)
        if term.op in (Op.ADD, Op.NEGATE):
            return rebuild(term, [whole(arg) for arg in term.args])
        if term.op is Op.DIVIDE and is_fixed(term.args[1]):
            return build.divide(whole(term.args[0]), term.args[1])
        if term.op is Op.MULTIPLY and all(factor.is_scalar for factor in term.args):
            arrays = [whole(factor) for factor in term.args if not is_fixed(factor)]
            return build.multiply(*filter(is_fixed, term.args), reduce(hadamard, arrays))
        if term.op is Op.POWER and term.args[1] in (build.TWO, build.number(3)):
            return reduce(hadamard, [whole(term.args[0])] * int(term.args[1].data))
        if found := called(term):
            row_of_table, scalars = found
            arrays = [scalar if is_fixed(scalar) else whole(scalar) for scalar in scalars]
            if all(_is_unambiguous(row_of_table.name, array) for array in arrays):
                return entrywise_call(row_of_table.name, *arrays)
        raise _HasNoSpelling

    _, _, body, _, _ = entrywise.args
    try:
        return whole(body)
    except _HasNoSpelling:
        return entrywise
