"""The data that each kind of node may hold. A node with any other cannot be built."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction

from symrisk.errors import InputError
from symrisk.language.functions import FUNCTIONS
from symrisk.language.laws import LAWS
from symrisk.language.term import CONSTANTS, NAME_STYLES, OPTIMA, RELATIONS, Domain, Op

# Each choice of data, with the number of args that goes with it where the data decides that.
CHOICES: dict[Op, dict[object, int | None]] = {
    Op.CONSTANT: dict.fromkeys(CONSTANTS, 0),
    Op.FUNCTION: {name: row.arity for name, row in FUNCTIONS.items() if row.definition is None},
    Op.COVARIANCE: dict.fromkeys((None, "Var", "Cov")),
    Op.DERIVATIVE: dict.fromkeys((1, 2)),
    Op.LIMIT: dict.fromkeys(("", "+", "-")),
    Op.OPTIMUM: dict.fromkeys(OPTIMA),
    Op.RELATION: dict.fromkeys(RELATIONS, 2),
    Op.LAW: {name: 1 + len(row.parameters) for name, row in LAWS.items()},
    Op.IID: {name: 1 + len(row.parameters) for name, row in LAWS.items()},
}


def _is_name_with(second: Collection[object]) -> Callable[[object], bool]:
    return lambda data: isinstance(data, tuple) and len(data) == 2 and data[1] in second


_OPEN: dict[Op, Callable[[object], bool]] = {
    Op.NUMBER: lambda data: isinstance(data, Fraction),
    Op.SYMBOL: _is_name_with(tuple(Domain)),
    Op.FAMILY: _is_name_with(tuple(Domain)),
    Op.NAMED: _is_name_with(NAME_STYLES),
    Op.APPLY: lambda data: isinstance(data, str),
    Op.ITERATE: lambda data: isinstance(data, str),
    Op.EXPECTATION: lambda data: data is None or isinstance(data, str),
    Op.MATRIX: lambda data: isinstance(data, int) and data > 0,
}


def check_data(op: Op, data: object, arg_count: int) -> None:
    if op in CHOICES:
        if data not in CHOICES[op]:
            known = ", ".join(map(repr, CHOICES[op]))
            raise InputError(f"{data!r} is no kind of {op}; the kinds are {known}")
        if CHOICES[op][data] not in (None, arg_count):
            raise InputError(f"the {op} {data!r} takes {CHOICES[op][data]} arguments, not {arg_count}")
    elif not (_OPEN[op](data) if op in _OPEN else data is None):
        raise InputError(f"{data!r} is no kind of {op}")
