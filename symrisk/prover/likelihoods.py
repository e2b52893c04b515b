"""Products of densities and powers are compared by their logarithms."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel import Goal, Leaf, Proof
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.language import ONE, ZERO, Op, Term, build, subterms
from symrisk.language.conditions import is_integer
from symrisk.language.densities import Measure, measure_of
from symrisk.language.traverse import literal
from symrisk.prover.goal_search import Prover
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import log_determinant_facts

_WITH_FACTORS = (Op.NAMED, Op.POWER, Op.MULTIPLY, Op.DIVIDE, Op.PRODUCT)


def is_exponential(term: Term) -> bool:
    """Whether a scalar is a product with a density, an exponential or a power with a real exponent."""
    if not term.is_scalar:
        return False
    if term.op is Op.FUNCTION or measure_of(term):
        return term.data == "exp" or measure_of(term) is Measure.DENSITY
    if term.op is Op.POWER:
        base, exponent = term.args
        return is_exponential(base) or (literal(exponent).op is not Op.NUMBER and not is_integer(exponent))
    factors = {Op.NAMED: term.args[:1], Op.MULTIPLY: term.args, Op.DIVIDE: term.args}.get(term.op, ())
    return term.op is Op.PRODUCT or any(map(is_exponential, factors))


def log_likelihood(objective: Term) -> Term | None:
    """The logarithm of such a product. One that is written already is itself."""
    if objective.op is Op.FUNCTION and objective.data == "log" and is_exponential(objective.args[0]):
        return objective
    return build.function("log", objective) if is_exponential(objective) else None


def is_sign_of_likelihood(claim: Term) -> bool:
    return (
        claim.op is Op.RELATION
        and claim.data == ">"
        and claim.args[1] is ZERO
        and _has_factors(claim.args[0])
    )


def _has_factors(term: Term) -> bool:
    """Powers with whole exponents count here, as the mass of a count has them."""
    has_power = any(part.op is Op.POWER and part.is_scalar and part.args[1].free for part in subterms(term))
    return term.op in _WITH_FACTORS and (has_power or is_exponential(term))


def by_positive_factors(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if is_sign_of_likelihood(goal.claim):
        yield prover.by(goal, "positive_factors")


def by_logarithms(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is Op.RELATION and all(map(is_exponential, goal.claim.args)):
        if goal.claim.data == "=":
            yield prover.directly(goal)
        yield prover.by(goal, "logarithms")


def by_log_determinants(_: Prover, goal: Goal) -> Iterator[Proof | None]:
    """The tangent to log det is tried before any rewriting, which a scatter matrix makes slow."""
    claim = goal.claim
    is_order = claim.op is Op.RELATION and claim.data in ("<", "<=", ">", ">=")
    if not is_order or not any(part.op is Op.DETERMINANT for part in subterms(claim)):
        return
    context = goal.context()
    fact, known = context.fact(claim), Knowledge(context, claim)
    logs = [atom for atom in fact.poly.atoms() if atom.kind is Kind.LOG]
    if any(inner.kind is Kind.DETERMINANT for atom in logs for inner in atom.args[0].atoms()):
        facts = list(log_determinant_facts(known, fact.poly))
        inverses = [step for step in known.signs if step.rule == "definite_inverse"]
        facts += [
            known.infer("congruence", [inverse], column)
            for column in known.subexpressions(Op.TRANSPOSE)
            for inverse in inverses
            if column.shape == (inverse.poly.shape.rows, ONE)
        ]
        step = known.by_arithmetic(fact.kind, fact.poly, facts)
        yield Leaf(step, False) if step else None
