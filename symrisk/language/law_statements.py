"""What a statement of law says, by its row in the table of laws."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from symrisk.errors import InputError, Undecided
from symrisk.language import build
from symrisk.language.array_laws import ARRAY_LAWS, normal_density
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, term_of
from symrisk.language.term import BINDERS, ONE, VARIABLES, ZERO, Domain, Op, Term
from symrisk.language.traverse import fresh


def parameters(law: Term) -> list[Expr]:
    return [Expr(parameter) for parameter in law.args[1:]]


def mean(law: Term) -> Term:
    """Of the subject, or of each of its members or entries. It may exist only where `finite_below` says."""
    if law.data in ARRAY_LAWS:
        return ARRAY_LAWS[law.data].mean(*law.args[1:])
    return term_of(LAWS[law.data].mean(*parameters(law)))


def moments(law: Term) -> tuple[Term, Term]:
    """The mean and the covariance."""
    if law.data not in ARRAY_LAWS:
        return mean(law), term_of(LAWS[law.data].variance(*parameters(law)))
    covariance = ARRAY_LAWS[law.data].covariance
    if covariance is None:
        raise Undecided(f"only the mean of the {law.data} law is known")
    return mean(law), covariance(*law.args[1:])


def has_two_moments(law: Term) -> bool:
    """Whether it has a mean and a covariance at every value of its parameters."""
    is_matrix = law.data in ARRAY_LAWS and ARRAY_LAWS[law.data].covariance is None
    return LAWS[law.data].finite_below is None and not is_matrix


def only_moments(law: Term) -> Term:
    """The weaker statement that keeps the mean and the covariance, and forgets the law."""
    return build.node(law.op, law.args[0], *moments(law), data="any")


def ranges(law: Term) -> list[Term]:
    """What the parameters must meet for the law to be defined."""
    if law.data in ARRAY_LAWS:
        return ARRAY_LAWS[law.data].ranges(*law.args[1:])
    return [term_of(relation) for relation in LAWS[law.data].ranges(*parameters(law))]


def outcomes(law: Term) -> list[tuple[Term, Term]] | None:
    """Each value with its probability, if the law has a fixed number of them."""
    listed = LAWS[law.data].outcomes
    return [(term_of(value), term_of(mass)) for value, mass in listed(*parameters(law))] if listed else None


def density(law: Term) -> Term:
    """The density or the mass at the subject of a LAW, which must lie in the support."""
    row, point = LAWS[law.data], law.args[0]
    if law.data == "normal" and not point.is_scalar:
        return normal_density(*law.args)
    if law.data in ARRAY_LAWS and (formula := ARRAY_LAWS[law.data].density):
        return formula(*law.args)
    if row.density is None:
        raise Undecided(f"the density of the {law.data} law is not known")
    return row.density(Expr(point), *parameters(law)).term


def survival(law: Term) -> Term | None:
    """The probability of exceeding the subject of a LAW, which must lie in the support."""
    formula = LAWS[law.data].survival
    return formula(Expr(law.args[0]), *parameters(law)).term if formula else None


def marginal(law: Term, entry: Term) -> Term | None:
    """The LAW of an entry of the subject. Its parameters may be out of range if there is no other entry."""
    formula = ARRAY_LAWS[law.data].marginal if law.op is Op.LAW and law.data in ARRAY_LAWS else None
    is_entry = entry.op is Op.ENTRY and entry.args[0] is law.args[0]
    return formula(entry, *law.args[1:]) if formula and is_entry else None


def ends(law: Term) -> tuple[Term | None, Term | None]:
    """Of the support of a law on scalars. None is infinite."""
    if law.data == "categorical":
        return ONE, law.args[1].shape.rows
    low, high = (None if end is None else term_of(end) for end in LAWS[law.data].ends(*parameters(law)))
    return low, high


def typical(law: Term) -> tuple[Term, dict[Term, Term]]:
    """The LAW of a typical member or entry of an IID statement, and the count of each index in it."""
    subject = law.args[0]
    if law.op is Op.LAW:
        return law, {}
    i, j = (fresh(build.symbol(name, domain=Domain.INTEGER), law.free) for name in "ij")
    if subject.op is Op.FAMILY:
        part, counts = build.member(subject, i), {i: subject.args[0]}
    else:
        counts = {index: size for index, size in zip((i, j), subject.shape, strict=True) if size is not ONE}
        part = build.entry(subject, *(index if index in counts else ONE for index in (i, j)))
    return build.node(Op.LAW, part, *law.args[1:], data=law.data), counts


def support(law: Term) -> list[Term]:
    """Statements that the subject meets almost surely."""
    single, counts = typical(law)
    statements = _support_of_one(single)
    for index, count in reversed(counts.items()):
        statements = [build.for_all(index, statement, ONE, count) for statement in statements]
    return statements


def _support_of_one(law: Term) -> list[Term]:
    if law.data in ARRAY_LAWS:
        return ARRAY_LAWS[law.data].support(*law.args)
    row, subject = LAWS[law.data], law.args[0]
    signs = (">=", "<=") if row.is_discrete else (">", "<")
    bounds = [build.relation(subject, sign, end) for sign, end in zip(signs, ends(law), strict=True) if end]
    return [*map(term_of, row.support(Expr(subject), *parameters(law))), *bounds]


def is_function_of(term: Term, given: Collection[Term]) -> bool:
    """Whether all that is random in a term evidently enters through the given terms."""
    if term in given:
        return True
    if term.op in VARIABLES:
        return term.domain is not Domain.RANDOM
    if term.op in BINDERS:
        bound = term.args[: BINDERS[term.op][0]]
        given = [known for known in given if known.free.isdisjoint(bound)]
    first = {Op.EXPECTATION: 1, Op.COVARIANCE: 2}.get(term.op, 0)
    parts = term.args[:1] if term.op is Op.NAMED else term.args[first:]
    return all(is_function_of(part, given) for part in parts)


class Component(NamedTuple):
    """A summand of a mixture."""

    weight: Term
    law: Term
    indexed: Term | None  # the SUM whose body it is


def components(mixture: Term) -> list[Component]:
    subject, whole = mixture.args
    found = []
    for summand in whole.args if whole.op is Op.ADD else (whole,):
        indexed = summand if summand.op is Op.SUM else None
        body = summand.args[1] if indexed else summand
        weight, law = body.args if body.op is Op.MULTIPLY and len(body.args) == 2 else (ONE, body)
        if (
            law.op is not Op.LAW
            or law.args[0] is not subject
            or (indexed and summand.args[0] in subject.free)
        ):
            raise InputError("each summand of a mixture is a weight times a law")
        found.append(Component(weight, law, indexed))
    return found


def averaged(mixture: Term, values: list[Term]) -> Term:
    """The weighted sum of a value for each component."""
    parts = []
    for (weight, _, indexed), value in zip(components(mixture), values, strict=True):
        part = weight if value is ONE else build.multiply(weight, value)
        if indexed:
            index, _, first, last = indexed.args
            part = build.summation(index, part, first, last)
        parts.append(part)
    return build.add(*parts)


def weights_of_mixture(mixture: Term) -> list[Term]:
    """No weight is negative, and their sum is 1."""
    signs = []
    for weight, _, indexed in components(mixture):
        sign = build.relation(weight, ">=", ZERO)
        if indexed:
            index, _, first, last = indexed.args
            sign = build.for_all(index, sign, first, last)
        signs.append(sign)
    return [*signs, build.equation(averaged(mixture, [ONE] * len(signs)), ONE)]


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
