"""The table of operators: how each constrains shapes, and the term that it stands for."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial, reduce
from typing import NamedTuple

from symrisk.errors import ReadError
from symrisk.language import ONE, ZERO, Op, Term, build, derived
from symrisk.language.functions import FUNCTIONS
from symrisk.reading.sizes import Sizes

NORM_ORDERS = {"2": "2", r"\ell_2": "2", "1": "1", r"\ell_1": "1", r"\infty": "infinity"}
NORM_ORDERS |= dict.fromkeys(("F", "Fro", "fro"), "F")


class Signature(Enum):
    SCALARS = auto()  # scalars to a scalar
    ENTRYWISE = auto()  # scalars to a scalar, or arrays of one shape to that shape
    SQUARE_TO_SCALAR = auto()
    SCALAR_OR_ARRAY = auto()  # to a scalar
    ARRAY_TO_SCALAR = auto()
    ALIKE_TO_SCALAR = auto()
    ALIKE = auto()
    FLIPPED = auto()
    DIAGONAL = auto()
    ANY = auto()  # to an array whose sizes are not worked out
    ANY_TO_SCALAR = auto()


class Operator(NamedTuple):
    """`term` takes the sizes and the arguments. Without it, the operator is outside the language."""

    signature: Signature
    term: Callable[..., Term] | None = None
    arity: int | None = 1  # None for two or more, or as `term` sees fit


def _plain(function: Callable[..., Term]) -> Callable[..., Term]:
    return lambda _, *arguments: function(*arguments)


def _of_square(function: Callable[[Term], Term]) -> Callable[[Sizes, Term], Term]:
    return lambda sizes, argument: function(sizes.square(argument))


def _square_root(term: Term) -> Term:
    if term.is_square and not term.is_scalar:
        return build.power(term, build.divide(ONE, build.TWO))
    return derived.entrywise_call("sqrt", term)


def _root(radicand: Term, degree: Term) -> Term:
    if degree.op is not Op.NUMBER or degree.data % 2:
        raise ReadError("an odd or symbolic root is outside the language: write a power of a positive base")
    return build.power(radicand, build.divide(ONE, degree))


def _bars(sizes: Sizes, inside: Term) -> Term:
    if inside.is_scalar:
        return build.function("abs", inside)
    if ONE in inside.shape:
        raise ReadError(r"single bars around a vector are ambiguous: its length is \|x\|")
    return build.determinant(sizes.square(inside))


def _diag(sizes: Sizes, *values: Term) -> Term:
    if len(values) > 1:
        if not all(value.is_square for value in values):
            raise ReadError("diag of several arguments takes scalars or square blocks")
        if all(value.is_scalar for value in values):
            return _diag(sizes, build.matrix([[value] for value in values]))
        return sizes.blocks(
            [[v if i == j else ZERO for j in range(len(values))] for i, v in enumerate(values)]
        )
    (term,) = values
    if term.shape.rows is ONE and not term.is_column:
        term = build.transpose(term)
    return build.node(Op.DIAGONAL_MATRIX if term.is_column else Op.DIAGONAL, term)


def _correlation(*values: Term) -> Term:
    if not all(value.is_scalar for value in values):
        raise ReadError("Corr takes two scalars")
    spread = _square_root(build.multiply(*map(build.variance, values)))
    value = build.divide(build.covariance(values[0], values[1]), spread)
    return build.named(r"\operatorname{Corr}", value, values, "call")


def _folded(name: str, *values: Term) -> Term:
    """max(a, b, c) is max(max(a, b), c)."""
    if len(values) == 1:
        raise ReadError(f"{name} does not take 1 argument(s)")
    return reduce(partial(derived.entrywise_call, name), values)


def _table_function(name: str, arity: int) -> Operator:
    if name in ("max", "min"):
        return Operator(Signature.ENTRYWISE, _plain(partial(_folded, name)), None)
    return Operator(Signature.ENTRYWISE, _plain(partial(derived.entrywise_call, name)), arity)


OPERATORS = {
    **{name: _table_function(name, row.arity) for name, row in FUNCTIONS.items()},
    "sqrt": Operator(Signature.ENTRYWISE, _plain(_square_root)),
    "root": Operator(Signature.SCALARS, _plain(_root), 2),
    "bars": Operator(Signature.SCALAR_OR_ARRAY, _bars),
    "tr": Operator(Signature.SQUARE_TO_SCALAR, _of_square(build.trace)),
    "det": Operator(Signature.SQUARE_TO_SCALAR, _of_square(build.determinant)),
    "logdet": Operator(
        Signature.SQUARE_TO_SCALAR, _of_square(lambda term: build.function("log", build.determinant(term)))
    ),
    "rank": Operator(Signature.ARRAY_TO_SCALAR, _plain(build.rank)),
    "diag": Operator(Signature.DIAGONAL, _diag, None),
    "pseudoinverse": Operator(Signature.FLIPPED, _plain(build.pseudoinverse)),
    "inner": Operator(
        Signature.ALIKE_TO_SCALAR, lambda sizes, *pair: build.node(Op.INNER, *sizes.alike(pair)), 2
    ),
    "hadamard": Operator(Signature.ALIKE, lambda sizes, *pair: derived.hadamard(*sizes.alike(pair)), 2),
    "binomial": Operator(Signature.SCALARS, _plain(partial(build.function, "binomial")), 2),
    "Corr": Operator(Signature.SCALARS, _plain(_correlation), 2),
    "kron": Operator(Signature.ANY, arity=2),
    "factorial": Operator(Signature.SCALARS, _plain(partial(derived.entrywise_call, "factorial"))),
    "indicator": Operator(Signature.ANY_TO_SCALAR),
    **dict.fromkeys(("intersection", "union", "difference"), Operator(Signature.ANY_TO_SCALAR, arity=2)),
    "and": Operator(Signature.ANY_TO_SCALAR, arity=None),
}
