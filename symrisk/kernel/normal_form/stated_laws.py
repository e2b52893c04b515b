"""The law that the hypotheses state of a variable, in normal form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

from symrisk.errors import Undecided
from symrisk.kernel.normal_form.assumptions import Assumptions
from symrisk.kernel.normal_form.atoms import Sign
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, identity, of, ones, total, variable
from symrisk.kernel.normal_form.rational_functions import cancel, is_zero
from symrisk.kernel.normal_form.substitution import needs, substitute
from symrisk.language import SCALAR, ZERO, Op, Term, build, law_statements, subterms
from symrisk.language.array_laws import ARRAY_LAWS
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, Operand, term_of

_MEANS = (Op.EXPECTATION, Op.COVARIANCE)
_ARGUMENT = build.symbol("argument of a formula")


class Reader(Protocol):
    """What a law needs of the translator."""

    setting: Assumptions
    bound: dict[Term, Poly]

    def __call__(self, term: Term) -> Poly: ...

    def binding(self, symbol: Term, value: Poly) -> Reader: ...

    def sign_of(self, scalar: Poly) -> Sign: ...


class MayDiverge(Undecided):
    """A mean is finite, and has its formula, only where `margin` is positive."""

    def __init__(self, margin: Poly, name: str) -> None:
        super().__init__(f"a mean under the {name} law is not known to be finite")
        self.margin = margin


@dataclass(frozen=True)
class Formulas:
    """The table's formulas for one LAW or IID statement."""

    read: Reader
    statement: Term

    def __call__(self, formula: Callable[..., Operand], *arguments: int) -> Poly:
        return self.read(term_of(formula(*arguments, *law_statements.parameters(self.statement))))

    def at(self, formula: Callable[..., Expr], argument: Poly, derivatives: int = 0) -> Poly:
        """A formula that takes an argument, or a derivative by that argument."""
        term = formula(Expr(_ARGUMENT), *law_statements.parameters(self.statement)).term
        if not derivatives:
            return self.read.binding(_ARGUMENT, argument)(term)
        moving = variable(_ARGUMENT, SCALAR)
        value = reduce(derivative, [moving] * derivatives, self.read(term))
        return cancel(substitute(value, {moving: argument}))

    def require(self, margins: Callable[..., Sequence[Expr]], argument: Poly) -> None:
        """Raises unless each of a list of formulas is known to be positive at the argument."""
        inside = self.read.binding(_ARGUMENT, argument)
        for margin in margins(Expr(_ARGUMENT), *law_statements.parameters(self.statement)):
            if not self._is_positive(value := inside(margin.term)):
                raise MayDiverge(value, self.statement.data)

    def _is_positive(self, margin: Poly) -> bool:
        """Near 0, a margin that is continuous has the sign of its first term."""
        small = self.read.setting.near_zero
        if margin.symbols.isdisjoint(small):
            return self._is_known_positive(margin)
        if margin.randoms or any(not atom.symbols.isdisjoint(small) for atom in needs(margin)):
            return False
        origin = dict.fromkeys(small, constant(0))
        first = substitute(margin, origin)
        if not first and not substitute(slope := derivative(margin, small[0]), origin):
            first = substitute(derivative(slope, small[0]), origin)
        return self._is_known_positive(first)

    def _is_known_positive(self, scalar: Poly) -> bool:
        """It is evident, or a hypothesis says just this."""
        stated = (
            left for left, sign, right in self.read.setting.inequalities if sign == ">" and right is ZERO
        )
        plain = (
            left
            for left in stated
            if left.is_scalar
            and left.free.isdisjoint(self.read.bound)
            and not any(t.op in _MEANS for t in subterms(left))
        )
        is_evident = self.read.sign_of(cancel(scalar)) is Sign.POSITIVE
        return is_evident or any(is_zero(self.read(left) - scalar) for left in plain)

    def require_order(self, order: int) -> None:
        """Raises unless the moments of this order are known, and finite."""
        name, bound = self.statement.data, LAWS[self.statement.data].finite_below
        if name in ARRAY_LAWS and ARRAY_LAWS[name].covariance is None and order > 1:
            raise Undecided(f"only the mean of the {name} law is known")
        if bound is not None and order:
            self.require(lambda k, *parameters: [bound(*parameters) - k], constant(order))

    def has_order(self, order: int) -> bool:
        try:
            self.require_order(order)
        except Undecided:
            return False
        return True

    def moment(self, order: int) -> Poly:
        """Of a scalar."""
        row, (_, *parameters) = LAWS[self.statement.data], self.statement.args
        if outcomes := law_statements.outcomes(self.statement):
            return total(self.read(mass) * self.read(value) ** order for value, mass in outcomes)
        if row.name in ARRAY_LAWS and (of_arrays := ARRAY_LAWS[row.name].moment):
            return self.read(of_arrays(order, *parameters))
        if row.moment:
            return cancel(self(row.moment, order))
        if row.generating_function is None:
            raise Undecided(f"the moment of order {order} of the {row.name} law is not known")
        return self.at(row.generating_function, constant(0), order)


@dataclass(frozen=True)
class Law:
    """Of a matrix whose columns are independent and share one covariance. A vector is one column.

    Where `formulas.require_order` raises, the mean or the covariance here means nothing.
    """

    name: str  # in the table of laws
    mean: Poly
    covariance: Poly
    entry: tuple[Poly, Poly] | None = None  # the mean and variance of each entry, if all are iid
    outcomes: list[tuple[Poly, Poly]] | None = None  # of each entry: its values and their probabilities
    formulas: Formulas | None = None

    @property
    def is_normal(self) -> bool:
        return self.name == "normal"

    @property
    def has_known_tails(self) -> bool:
        """Whether the law may make the mean of a steep function infinite. Under "any" it is finite."""
        return self.name != "any" and LAWS[self.name].outcomes is None

    @property
    def moment(self) -> Callable[[int], Poly] | None:
        """Of each entry, of any order."""
        return self.formulas.moment if self.formulas and not LAWS[self.name].by_moments else None

    def require_order(self, order: int) -> None:
        if self.formulas:
            self.formulas.require_order(order)


def read_law(read: Reader, atom: Atom, statement: Term) -> Law:
    """From a LAW or an IID statement about the whole variable."""
    name, (rows, columns), formulas = statement.data, atom.shape, Formulas(read, statement)
    row, single = LAWS[name], law_statements.typical(statement)[0].args[0]
    mean = read(law_statements.mean(statement)) if formulas.has_order(1) else read(build.zeros(single.shape))
    has_covariance = formulas.has_order(2)
    covariance = read(law_statements.moments(statement)[1]) if has_covariance else identity(single.shape.rows)
    if statement.op is Op.LAW and (row.by_moments or not of(atom).is_scalar):
        return Law(name, mean, covariance, formulas=formulas)
    if not mean.is_scalar:
        return Law(name, mean * ones(columns).T, covariance, formulas=formulas)
    listed = law_statements.outcomes(statement)
    outcomes = [(read(value), read(mass)) for value, mass in listed] if listed else None
    whole = mean * ones(rows) * ones(columns).T, covariance * identity(rows)
    return Law(name, *whole, (mean, covariance), outcomes, formulas)
