"""What SymPy lacks for stating a problem: operators that stay as written, laws, and definitions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from symrisk.bridge.inward import Converter
from symrisk.bridge.outward import to_sympy
from symrisk.bridge.symbols import Symbols, sign_conditions
from symrisk.errors import InputError
from symrisk.language import Term, build
from symrisk.language.laws import LAWS
from symrisk.language.term import RELATIONS


class Statement(NamedTuple):
    """A given or a claim. Unlike SymPy's relations, it never evaluates itself."""

    kind: str  # a relation sign, the name of a law, "random", "independent" or ":="
    parts: tuple[Any, ...]


def Relation(left: Any, sign: str, right: Any) -> Statement:
    """`sign` is =, !=, <, <=, >, >=, or for the semidefinite order prec, preceq, succ or succeq."""
    if sign not in RELATIONS:
        raise InputError(f"the sign must be one of {', '.join(RELATIONS)}, not {sign!r}")
    return Statement(sign, (left, right))


def Define(symbol: Any, value: Any) -> Statement:
    return Statement(":=", (symbol, value))


def Normal(subject: Any, mean: Any, covariance: Any) -> Statement:
    """A vector may take a scalar covariance, meaning a multiple of I. A matrix gets iid entries."""
    return Statement("normal", (subject, mean, covariance))


def Moments(subject: Any, mean: Any, covariance: Any) -> Statement:
    """Like Normal, for any law that has this mean and covariance."""
    return Statement("any", (subject, mean, covariance))


def Distributed(subject: Any, law: str, *parameters: Any) -> Statement:
    """A named law, as in Distributed(x, "Bernoulli", p). An array or a family gets iid entries."""
    if law not in LAWS:
        raise InputError(f"the law must be one of {', '.join(LAWS)}, not {law!r}")
    if len(parameters) != len(LAWS[law].parameters):
        raise InputError(f"the {law} law takes: {', '.join(LAWS[law].parameters)}")
    return Statement(law, (subject, *parameters))


def Random(*symbols: Any) -> Statement:
    return Statement("random", symbols)


def Independent(*groups: Any) -> Statement:
    """Mutual independence. A tuple among the groups is taken jointly."""
    return Statement("independent", groups)


def _applied(make: Callable[..., Term], *values: Any) -> Any:
    symbols = Symbols(*values)
    return to_sympy(make(*Converter(symbols).each(values)), symbols)


def E(value: Any, *given: Any) -> Any:
    """The expectation, conditional on what follows."""
    return _applied(lambda body, *rest: build.expectation(body, rest), value, *given)


def Var(value: Any, *given: Any) -> Any:
    return _applied(lambda body, *rest: build.variance(body, rest), value, *given)


def Cov(left: Any, right: Any, *given: Any) -> Any:
    return _applied(lambda first, second, *rest: build.covariance(first, second, rest), left, right, *given)


def Norm(value: Any) -> Any:
    """Euclidean for a vector, Frobenius for a matrix."""
    return _applied(build.norm, value)


def Tr(value: Any) -> Any:
    """The trace. It also makes a true scalar of a 1×1 product such as x.T * y."""
    return _applied(lambda term: term if term.is_scalar else build.trace(term), value)


def Inv(value: Any) -> Any:
    """An inverse that SymPy will not cancel against the factors beside it."""
    return _applied(build.inverse, value)


def Pinv(value: Any) -> Any:
    return _applied(build.pseudoinverse, value)


def Rank(value: Any) -> Any:
    return _applied(build.rank, value)


def ArgMin(objective: Any, variable: Any, *constraints: Any) -> Any:
    """The only minimiser, over the values that the assumptions on the variable and the constraints allow."""
    symbols = Symbols(objective, variable, *constraints)
    convert = Converter(symbols)
    bound = convert.variable(variable)
    stated = [
        convert.relation(c.parts[0], c.kind, c.parts[1]) if isinstance(c, Statement) else convert(c)
        for c in constraints
    ]
    conditions = [*sign_conditions(variable, bound), *stated]
    return to_sympy(build.optimum("argmin", bound, convert(objective), conditions), symbols)
