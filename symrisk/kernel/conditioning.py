"""Rules that reduce a conditional law to laws that are not conditional."""

from __future__ import annotations

from symrisk.kernel.context import require
from symrisk.kernel.law_relations import claimed_law
from symrisk.kernel.limits import MEANS, mentions
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.sequent import Goal
from symrisk.language import ONE, Domain, Op, Term, build, substitute
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh


def residual(goal: Goal) -> list[Goal]:
    """If all is jointly normal, u | v ~ N(m, S) says that u - m is N(0, S) and uncorrelated with v."""
    law, given = claimed_law(goal)
    require(
        law.data == "normal" and given and not is_random(law.args[2]), "this is no conditional normal law"
    )
    subject, mean, covariance = law.args
    rest, index = build.subtract(subject, mean), fresh(build.symbol("i", domain=Domain.INTEGER), goal.free)
    parts = [build.member(term, index) if term.op is Op.FAMILY else term for term in given]
    read = goal.fresh_context().read
    polys = [read(term) for term in (rest, *parts)]
    is_normal = read.randomness.are_normal(frozenset().union(*(poly.randoms for poly in polys)))
    require(is_normal and all(map(is_affine, polys)), "these are not jointly normal")
    statements = [_vanishing(build.expectation(rest)), build.equation(build.variance(rest), covariance)]
    for term, part in zip(given, parts, strict=True):
        uncorrelated = _vanishing(build.covariance(rest, part))
        statements.append(
            uncorrelated if part is term else build.for_all(index, uncorrelated, ONE, term.args[0])
        )
    return [goal.asking(statement) for statement in statements]


def _vanishing(term: Term) -> Term:
    return build.equation(term, build.zeros(term.shape))


def hold_fixed(goal: Goal) -> list[Goal]:
    """Given some variables, they are fixed, and laws that are given them or independent of them are laws."""
    claim = goal.claim
    require(claim.op is Op.CONDITIONAL and not mentions(claim, *MEANS), "the claim is no conditional law")
    given = set(filter(is_random, claim.args[1:]))
    require(all(term.op in VARIABLES for term in given), "a condition is not a variable")
    values = {v: Term(v.op, v.args, (v.name, Domain.REAL), v.shape) for v in given}
    require(goal.free.isdisjoint(values.values()), "a fixed variable has the name of a condition")
    read = goal.fresh_context().read
    held = frozenset(map(read.setting.atom, given))

    def under_conditions(statement: Term) -> Term | None:
        if not is_random(statement):
            return statement
        if mentions(statement, *MEANS):
            return None
        if statement.op is Op.CONDITIONAL and given <= set(statement.args[1:]):
            return statement
        if not mentions(statement, Op.LAW, Op.IID, Op.INDEPENDENT):
            return statement
        own = frozenset(read.setting.atom(v) for v in statement.free if is_random(v))
        blocks = read.randomness.blocks(own | held)
        return statement if all(block.isdisjoint(own) or block.isdisjoint(held) for block in blocks) else None

    kept = (substitute(h, values) for h in map(under_conditions, goal.hypotheses) if h is not None)
    return [Goal((), substitute(claim.args[0], values)).assuming(*kept)]
