"""The law that the hypotheses state of a variable, in normal form."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symrisk.errors import Undecided
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, identity, ones, total, variable
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.language import SCALAR, Op, Term, build, law_statements
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr

_ARGUMENT = build.symbol("argument of a generating function")


@dataclass(frozen=True)
class Law:
    """Of a matrix whose columns are independent and share one covariance. A vector is one column."""

    name: str  # in the table of laws
    mean: Poly
    covariance: Poly
    entry: tuple[Poly, Poly] | None = None  # the mean and variance of each entry, if all are iid
    outcomes: list[tuple[Poly, Poly]] | None = None  # of each entry: its values and their probabilities
    moment: Callable[[int], Poly] | None = None  # of each entry, of any order

    @property
    def is_normal(self) -> bool:
        return self.name == "normal"

    @property
    def has_known_tails(self) -> bool:
        """Whether the law may make the mean of a steep function infinite. Under "any" it is finite."""
        return self.name != "any" and LAWS[self.name].outcomes is None


def read_law(read: Callable[[Term], Poly], atom: Atom, statement: Term) -> Law:
    """From a LAW or an IID statement about the whole variable."""
    name, (rows, columns) = statement.data, atom.shape
    mean, covariance = map(read, law_statements.moments(statement))
    if LAWS[name].by_moments and statement.op is Op.LAW:
        return Law(name, mean, covariance)
    if not mean.is_scalar:
        return Law(name, mean * ones(columns).T, covariance)
    whole = mean * ones(rows) * ones(columns).T, covariance * identity(rows)
    if LAWS[name].by_moments:
        return Law(name, *whole, (mean, covariance))
    listed = law_statements.outcomes(statement)
    outcomes = [(read(value), read(mass)) for value, mass in listed] if listed else None

    def moment(order: int) -> Poly:
        if outcomes:
            return total(mass * value**order for value, mass in outcomes)
        return _by_generating_function(read, statement, order)

    return Law(name, *whole, (mean, covariance), outcomes, moment)


def _by_generating_function(read: Callable[[Term], Poly], statement: Term, order: int) -> Poly:
    generating = LAWS[statement.data].generating_function
    if generating is None:
        raise Undecided(f"the moment of order {order} of the {statement.data} law is not known")
    argument = variable(_ARGUMENT, SCALAR)
    value = read(generating(*map(Expr, (_ARGUMENT, *statement.args[1:]))).term)
    for _ in range(order):
        value = derivative(value, argument)
    return cancel(substitute(value, {argument: constant(0)}))
