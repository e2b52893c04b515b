"""What a LAW or IID statement says, by its row in the table of laws."""

from __future__ import annotations

from symrisk.language import build
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, term_of
from symrisk.language.term import ONE, Domain, Op, Term
from symrisk.language.traverse import fresh


def _parameters(law: Term) -> list[Expr]:
    return [Expr(parameter) for parameter in law.args[1:]]


def moments(law: Term) -> tuple[Term, Term]:
    """The mean and the covariance of the subject, or of each of its members or entries."""
    row, parameters = LAWS[law.data], _parameters(law)
    return term_of(row.mean(*parameters)), term_of(row.variance(*parameters))


def only_moments(law: Term) -> Term:
    """The weaker statement that keeps the mean and the covariance, and forgets the law."""
    return build.node(law.op, law.args[0], *moments(law), data="any")


def ranges(law: Term) -> list[Term]:
    """What the parameters must meet for the law to be defined."""
    return [term_of(relation) for relation in LAWS[law.data].ranges(*_parameters(law))]


def outcomes(law: Term) -> list[tuple[Term, Term]] | None:
    """Each value with its probability, if the law has a fixed number of them."""
    listed = LAWS[law.data].outcomes
    return [(term_of(value), term_of(mass)) for value, mass in listed(*_parameters(law))] if listed else None


def support(law: Term) -> list[Term]:
    """Statements that the subject meets almost surely."""
    row, subject = LAWS[law.data], law.args[0]
    if law.op is Op.LAW:
        return [term_of(relation) for relation in row.support(Expr(subject), *_parameters(law))]
    i, j = (fresh(build.symbol(name, domain=Domain.INTEGER), law.free) for name in "ij")
    if subject.op is Op.FAMILY:
        typical, counts = build.member(subject, i), {i: subject.args[0]}
    else:
        counts = {index: size for index, size in zip((i, j), subject.shape, strict=True) if size is not ONE}
        typical = build.entry(subject, *(index if index in counts else ONE for index in (i, j)))
    statements = [term_of(relation) for relation in row.support(Expr(typical), *_parameters(law))]
    for index, count in reversed(counts.items()):
        statements = [build.for_all(index, statement, ONE, count) for statement in statements]
    return statements


def characterisation(law: Term) -> list[Term] | None:
    """Statements that together imply a LAW on k listed values: it takes no other, and k - 1 moments agree."""
    subject, listed = law.args[0], outcomes(law)
    if listed is None:
        return None
    gaps = build.multiply(*(build.subtract(subject, value) for value, _ in listed))
    statements = [build.equation(gaps, build.number(0))]
    for order in range(1, len(listed)):
        moment = build.add(*(build.multiply(mass, build.power(value, order)) for value, mass in listed))
        statements.append(build.equation(build.expectation(build.power(subject, order)), moment))
    return statements
