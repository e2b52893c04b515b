"""Densities, entropies and divergences as terms. Each is NAMED: it means a formula and prints as written."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from symrisk.errors import ShapeError
from symrisk.language import build, events, law_statements
from symrisk.language.functions import call
from symrisk.language.guards import Elsewhere, elsewhere, guarded, statements
from symrisk.language.laws import LAWS
from symrisk.language.simplex import sum_over_entries
from symrisk.language.term import ONE, ZERO, Op, Term

# Their densities are continuous up to the ends of the support, and by convention keep their formulas there.
_WITH_ENDS = ("uniform", "exponential")
_WEAK = {">": ">=", "<": "<="}


class Measure(StrEnum):
    """How a term in the style "measure" is written. Each comment gives the args after its value."""

    DENSITY = "density"  # point, law
    ENTROPY = "entropy"  # a law or a column; two for a cross-entropy
    DIVERGENCE = "divergence"  # two laws or columns
    DIFFERENTIAL_ENTROPY = "differential entropy"  # a law; or GROUP, *conditioned on
    INFORMATION = "information"  # GROUP, GROUP, *conditioned on
    ONE_NORM = "1-norm"  # a column or a row


class Law(NamedTuple):
    """A law that stands alone, with no variable."""

    name: str
    parameters: tuple[Term, ...]
    size: Term = ONE  # of a column that has it

    @property
    def term(self) -> Term:
        """For printing only: it has no value of its own."""
        return build.named(self.name, ZERO, self.parameters, "law")

    def of(self, subject: Term) -> Term:
        return build.node(Op.LAW, subject, *self.parameters, data=self.name)

    @property
    def statement(self) -> Term:
        """Of some subject, for what depends on the parameters alone."""
        row = LAWS[self.name]
        shape = (self.size, ONE) if row.by_moments else row.subject.shape(row.size(self.parameters))
        return self.of(build.symbol("x", *shape))

    @property
    def ranges(self) -> list[Term]:
        """What it takes to have a density."""
        if self.name == "normal":
            return [positive_definite(self.parameters[1])]
        return law_statements.ranges(self.statement)


def positive_definite(matrix: Term) -> Term:
    if matrix.op is Op.MULTIPLY and matrix.args[-1].op is Op.IDENTITY:
        matrix = build.multiply(*matrix.args[:-1])
    return build.relation(matrix, ">" if matrix.is_scalar else "succ", build.zeros(matrix.shape))


def written(measure: Measure, value: Term, parts: Sequence[Term]) -> Term:
    return build.named(measure, value, parts, "measure")


def measure_of(term: Term) -> Measure | None:
    return Measure(term.name) if term.op is Op.NAMED and term.data[1] == "measure" else None


def density(law: Law, point: Term) -> Term:
    """The density or the mass: 0 outside the support, and undefined for parameters out of range."""
    statement = law.of(point)
    support = law_statements.support(statement)
    if LAWS[law.name].outcomes:  # an equation lists the values, so the ends add nothing
        support = [each for each in support if each.data == "="] or support
    if law.name in _WITH_ENDS:
        support = [build.node(Op.RELATION, *bound.args, data=_WEAK[bound.data]) for bound in support]
    inside = guarded(law_statements.density(statement), support, Elsewhere.ZERO)
    return written(Measure.DENSITY, guarded(inside, law.ranges, Elsewhere.UNDEFINED), [point, law.term])


def one_norm(vector: Term) -> Term:
    if ONE not in vector.shape:
        raise ShapeError("the 1-norm of a matrix may be entrywise or the operator norm: write the sum out")
    if vector.is_scalar:
        return build.function("abs", vector)
    column = vector if vector.is_column else build.transpose(vector)
    return written(
        Measure.ONE_NORM, sum_over_entries(lambda entry: call("abs", entry), column).term, [vector]
    )


def is_written_out(term: Term) -> bool:
    """Whether it is a part that a closed form should not have, such as an entropy."""
    return bool(elsewhere(term)) or measure_of(term) not in (None, Measure.ONE_NORM)


def value_everywhere(named: Term) -> Term:
    """The value of a name, to compute with. A density is multiplied by the indicator of its support."""
    inside = statements(named) if elsewhere(named) is Elsewhere.ZERO else ()
    return build.multiply(*map(_indicator, inside), named.args[0])


def _indicator(statement: Term) -> Term:
    if statement.op is Op.FOR_ALL:
        index, body, first, last = statement.args
        return build.node(Op.PRODUCT, index, _indicator(body), first, last)
    left, right = statement.args
    return events.truth_value(left, statement.data, right)
