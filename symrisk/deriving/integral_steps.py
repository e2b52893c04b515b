"""The lines of an integral, a standard series or a mean under a density, told from its plan."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.deriving import reasons
from symrisk.deriving.chain import Chain
from symrisk.deriving.line_proofs import can_hold
from symrisk.deriving.power_form import PowerWriter
from symrisk.deriving.shortest_form import FAILURES, OPERATORS, contains
from symrisk.express import times
from symrisk.kernel import replaced
from symrisk.kernel.densities import under_density
from symrisk.kernel.integrals import Range
from symrisk.language import ONE, ZERO, Op, Term, build, subterms
from symrisk.printing import Prose
from symrisk.prover.closed_forms.support import holds
from symrisk.prover.integration.derivatives import derivatives_of_values
from symrisk.prover.integration.plan import Plan
from symrisk.prover.integration.tactics import has_plans, plans_of

_WORDS = {
    "backwards": "swap the limits",
    "reindex": "start the sum at 0",
    "normal_integral": "complete the square: the normal integral",
    "tonelli": "exchange the mean and the integral, by Tonelli's theorem",
    "covariance_by_means": "the mean of the product, less the product of the means",
}


def integrate(chain: Chain) -> bool:
    """True if the whole line was one such term, and now has its value. Outer terms come first."""
    for old, new in list(derivatives_of_values(chain.prover, chain.goal.asking(chain.current))):
        chain.add(replaced(chain.current, old, new), [("integrate first",)])
    whole, tried = chain.current, set[Term]()
    while pending := [term for term in subterms(chain.current) if term not in tried and term.is_scalar]:
        tried.add(term := pending[0])
        if has_plans(chain.goal, term) and replaced(chain.current, term, ZERO) is not chain.current:
            with suppress(*FAILURES):
                if _work_out(chain, term) and term is whole:
                    return not contains(chain.current, *OPERATORS)
    return False


def _work_out(chain: Chain, term: Term) -> bool:
    """By the first plan that goes through; or else by one whose conditions can be assumed."""
    prover, goal, doubtful = chain.prover, chain.goal, []
    for plan in plans_of(prover, goal, term):
        if needed := [condition for condition in _conditions(plan) if not holds(prover, goal, condition)]:
            doubtful.append((plan, needed))
        elif _follow(chain, term, plan):
            return True
    for plan, needed in doubtful:
        narrower = goal.assuming(*needed)
        if narrower.free <= goal.free and can_hold(prover, goal, narrower):
            stated, chain.goal = [_plainly(chain, condition) for condition in needed], narrower
            if _follow(chain, term, plan):
                chain.conditions += stated
                return True
            chain.goal = goal
    return False


def _follow(chain: Chain, term: Term, plan: Plan) -> bool:
    whole = Range(term.op, *term.args) if term.op in (Op.INTEGRAL, Op.SUM) else None
    if plan.rule == "by_density":
        whole, term = _to_integral(chain, term, plan)
        (plan,) = plan.parts
    if whole is not None and term is whole.term and plan.rule == "in_two":
        pieces = build.add(*[_tidied(chain, piece).term for piece in _pieces(whole, plan)] or [ZERO])
        _, point, *_ = plan.parameters
        if isinstance(point, Term) and chain.add(
            replaced(chain.current, term, pieces), [("split at ", point)]
        ):
            term = pieces
    read = chain.goal.obligations(plan.value)[1].context().read
    why = list(dict.fromkeys(_methods(plan)))
    if chain.add(replaced(chain.current, term, PowerWriter(read).scalar(read(plan.value))), why):
        return True
    return chain.add(replaced(chain.current, term, chain.short.evaluated(plan.value)), why)


def _plainly(chain: Chain, relation: Term) -> Term:
    left, right = (chain.short.evaluated(side) for side in relation.args)
    return build.relation(left, relation.data, right)


def _conditions(plan: Plan) -> list[Term]:
    return list(
        dict.fromkeys([*plan.conditions, *(each for part in plan.parts for each in _conditions(part))])
    )


def _to_integral(chain: Chain, mean: Term, plan: Plan) -> tuple[Range, Term]:
    """The integral, and what now stands in the line for the mean."""
    (law,) = (parameter for parameter in plan.parameters if isinstance(parameter, Term))
    whole, _ = under_density(chain.goal.asking(mean), mean.args[0], law)
    function, density = whole.body.args
    shown = whole._replace(body=times([function, _tidied(chain, whole._replace(body=density)).body]))
    if chain.add(replaced(chain.current, mean, shown.term), [("the law of ", law.args[0])]):
        return whole._replace(body=shown.body), shown.term
    return whole, mean


def _tidied(chain: Chain, piece: Range) -> Range:
    read = chain.goal.assuming(*piece.interior()).context().read
    return piece._replace(body=PowerWriter(read).scalar(read(piece.body)))


def _pieces(whole: Range, plan: Plan) -> Iterator[Range]:
    """The parts of a range on which the body keeps one formula, and is not 0."""
    match plan.rule, plan.parameters:
        case "in_two", (_, Term() as point, *_):
            before, after = plan.parts
            yield from _pieces(whole._replace(last=point), before)
            yield from _pieces(whole._replace(first=point), after)
        case "linearity", (Term() as variable, _, (coefficient, Term() as body, _)) if _restates(plan):
            if coefficient is ONE:
                yield from _pieces(whole._replace(variable=variable, body=body), plan.parts[0])
        case _ if plan.rule != "linearity" or plan.parts:
            yield whole


def _restates(plan: Plan) -> bool:
    return plan.parts[0].rule not in ("known_integral", "known_series")


def _methods(plan: Plan) -> Iterator[Prose]:
    match plan.rule, plan.parameters:
        case "known_integral", (_, name, orders, *_):
            yield (f"the {name} integral",)
            if isinstance(orders, tuple) and any(orders):
                yield ("differentiate under the integral sign",)
        case "known_series", (_, name, *_):
            yield (f"the {name} series",)
        case "antiderivative" | "improper", _:
            _, primitive, *_ = (parameter for parameter in plan.parameters if isinstance(parameter, Term))
            yield ("antiderivative ", primitive) if reasons.is_brief(primitive) else ("an antiderivative",)
        case "substitution", _:
            yield ("change the variable",)
        case rule, _ if rule in _WORDS:
            yield (_WORDS[rule],)
    for part in plan.parts:
        yield from _methods(part)
