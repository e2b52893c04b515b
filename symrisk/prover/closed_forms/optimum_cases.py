"""The whole answer to an optimisation problem: its best points and value, case by case."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, permutations, product

from symrisk.caches import one_call
from symrisk.errors import InputError
from symrisk.kernel import FALSE, Goal, Proof, Theorem, check, negation
from symrisk.kernel.limits import INFINITIES, is_fixed, unused
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.rational_functions import factorise, together
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.optima import anywhere, asks_for_point, bounded, is_least, value_at, worse
from symrisk.language import ONE, ZERO, Op, Term, build, unfold
from symrisk.prover.closed_forms.algebraic_optima import Root, best_root
from symrisk.prover.closed_forms.candidates import Landscape, landscape
from symrisk.prover.closed_forms.optimum_search import (
    approaching,
    attained_at,
    limits_of,
    open_question,
    paths,
    questions,
)
from symrisk.prover.closed_forms.roots import coefficients
from symrisk.prover.closed_forms.several_scalars import Joint, best_jointly, jointly
from symrisk.prover.closed_forms.support import FAILURES, defined, holds, plainly, tidied, written
from symrisk.prover.goal_search import Prover

_MOST_CONDITIONS = 6


@dataclass(frozen=True)
class Case:
    """What is proved where the conditions hold."""

    conditions: tuple[Term, ...] = ()
    value: Term | None = None  # the infimum or supremum, which may be infinite; None if undecided
    points: tuple[tuple[Term, ...], ...] = ()  # where it is attained, with an entry for each variable
    is_complete: bool = False  # whether it is attained nowhere else
    root: Root | None = None  # what the symbol in the points and value stands for
    theorems: tuple[Theorem, ...] = ()
    is_empty: bool = False  # no point satisfies the constraints, so there is no value


@dataclass(frozen=True)
class OptimumCases:
    """The cases exclude each other, and together cover the hypotheses."""

    variables: tuple[Term, ...]
    cases: tuple[Case, ...]


@one_call()
def optimise(prover: Prover, goal: Goal, optimum: Term) -> OptimumCases:
    """Solve an OPTIMUM term of any kind. One directly inside it, in the same direction, adds a variable."""
    if optimum.op is not Op.OPTIMUM:
        raise InputError(f"an optimum is needed, not a {optimum.op}")
    nest = [optimum]
    while nested := _nested(nest[-1]):
        nest.append(nested)
    goal = goal.asking(FALSE).obligations(optimum)[1]
    cases = _by_either_method(prover, goal, nest) if is_fixed(optimum) else [Case()]
    return OptimumCases(tuple(o.args[0] for o in nest), tuple(_pruned(prover, goal, case) for case in cases))


def _by_either_method(prover: Prover, goal: Goal, nest: list[Term]) -> list[Case]:
    """One variable at a time, or all entries at once. Constraints that join variables call for the second."""
    joint = jointly(goal, nest)
    if joint is None or len(joint.scalars) == 1:
        return _all_cases(prover, goal, nest[0])
    is_first = bool(nest[1:] and joint.constraints)
    if is_first and (case := _at_once(prover, goal, joint)):
        return [case]
    cases = _all_cases(prover, goal, nest[0])
    if all(case.value is None for case in cases):
        case = (None if is_first else _at_once(prover, goal, joint)) or _unbounded(prover, goal, joint)
        return [case] if case else cases
    return cases


def _at_once(prover: Prover, goal: Goal, joint: Joint) -> Case | None:
    best = best_jointly(prover, goal, joint)
    return best and Case(
        value=best.value, points=(best.point,), is_complete=best.is_unique, theorems=best.theorems
    )


def _unbounded(prover: Prover, goal: Goal, joint: Joint) -> Case | None:
    for line in joint.along_lines():
        land = landscape(prover, goal, line)
        if land and (case := _approached(land)) and case.value in INFINITIES:
            return case
    return None


def _nested(optimum: Term) -> Term | None:
    inner = unfold(optimum.args[1])
    is_joint = inner.op is Op.OPTIMUM and is_least(inner) == is_least(optimum) and not asks_for_point(inner)
    return inner if is_joint else None


def _as(optimum: Term, least: str, greatest: str) -> Term:
    variable, objective, *constraints = optimum.args
    return build.optimum(least if is_least(optimum) else greatest, variable, objective, constraints)


def _all_cases(prover: Prover, goal: Goal, optimum: Term) -> list[Case]:
    cases = list(_split(prover, goal, _as(optimum, "min", "max"), ()))
    if not _nested(optimum):
        return cases
    return [
        whole
        for case in cases
        for whole in _with_inner(prover, goal, optimum, replace(case, points=()), case.points)
    ]


def _with_inner(
    prover: Prover, goal: Goal, optimum: Term, case: Case, outer: tuple[tuple[Term, ...], ...]
) -> Iterator[Case]:
    """Extend each best value of the outer variable by the best values of those inside it."""
    if not outer:
        yield case
        return
    inside = goal.assuming(*case.conditions, *(case.root.statements if case.root else ()))
    for inner in _all_cases(prover, inside, unfold(value_at(optimum, outer[0][0]))):
        joined = replace(
            case,
            conditions=case.conditions + inner.conditions,
            points=case.points + tuple(outer[0] + point for point in inner.points),
            is_complete=case.is_complete and inner.is_complete,
            root=case.root or inner.root,
            theorems=case.theorems + inner.theorems,
        )
        yield from _with_inner(prover, goal, optimum, joined, outer[1:])


def _split(prover: Prover, goal: Goal, optimum: Term, conditions: tuple[Term, ...]) -> Iterator[Case]:
    here = goal.assuming(*conditions)
    case = _algebraic(prover, here, optimum)
    land = None if case else landscape(prover, here, optimum)
    case = case or (land and (_attained(land) or _approached(land) or _empty(land))) or Case()
    is_settled = (
        case.is_complete or case.is_empty or (case.value is not None and not optimum.args[0].is_scalar)
    )
    is_settled = is_settled or bool(land and case.points and _is_flat(land, case.points[0][0]))
    answers = _answers(land) if land and not is_settled and len(conditions) < _MOST_CONDITIONS else []
    for answer in answers:
        yield from _split(prover, goal, optimum, (*conditions, answer))
    if not answers:
        yield replace(case, conditions=conditions)


def _is_flat(land: Landscape, point: Term) -> bool:
    """If every point is as good as a best one, further cases would say nothing new."""
    same = build.equation(*(value_at(land.optimum, at) for at in (land.variable, point)))
    return holds(land.prover, anywhere(land.goal, land.optimum, land.variable), same)


def _answers(land: Landscape) -> list[Term]:
    """Relations between the parameters, of which exactly one holds, that may decide which point is best."""
    prover, goal = land.prover, land.goal
    with suppress(*FAILURES):
        for scalar, signs in _deciding_scalars(land) if land.variable.is_scalar else ():
            answers = [build.relation(scalar, sign, ZERO) for sign in signs]
            possible = [answer for answer in answers if not holds(prover, goal, negation(answer))]
            if len(possible) > 1 and defined(prover, goal, scalar):
                return possible
    question = open_question(prover, goal, _questions(land))
    return [question, negation(question)] if question else []


def _deciding_scalars(land: Landscape) -> Iterator[tuple[Term, tuple[str, ...]]]:
    """The factors of each slope's leading coefficient, and what stands under a root or logarithm."""
    factors = []
    for slope in filter(None, land.slopes):
        parts = coefficients(together(slope)[0], land.unknown)
        factors += factorise(parts[max(parts)])[1]
    inside = nested_atoms(*map(land.context.read, land.stationary))
    factors += [(atom.args[0], 1) for atom in inside if atom.kind in (Kind.ABS, Kind.LOG)]
    for base, power in factors:
        if base.symbols and land.unknown not in base.symbols:
            yield written(base), (">", "=", "<") if power % 2 else ("!=", "=")


def _questions(land: Landscape) -> Iterator[Term]:
    yield from questions(land)
    if land.variable.is_scalar:
        for point, joint in product(land.stationary, land.joints):
            yield from (build.relation(point, sign, joint) for sign in "><")
        values = [land.value(point) for point in land.feasible()]
        values += [v for v in limits_of(land.prover, land.goal, land.optimum) or () if v not in INFINITIES]
        yield from (worse(land.optimum, *pair, True) for pair in permutations(dict.fromkeys(values), 2))


def _theorem(goal: Goal, claim: Term, proof: Proof | None) -> Theorem | None:
    return check(goal.asking(claim), proof) if proof else None


def _proved(prover: Prover, goal: Goal) -> Theorem | None:
    return _theorem(goal, goal.claim, plainly(prover, goal))


def _algebraic(prover: Prover, goal: Goal, optimum: Term) -> Case | None:
    variable = optimum.args[0]
    with suppress(*FAILURES):
        root = (
            None
            if optimum.free or not variable.is_scalar
            else best_root(optimum, unused(variable, goal, optimum))
        )
        if root:
            claim = build.equation(_as(optimum, "argmin", "argmax"), root.symbol)
            asked = goal.assuming(*root.statements).asking(claim)
            proof = prover.by(asked, "best_root", root.polynomial(variable), root.low, root.near, root.high)
            if theorem := _theorem(asked, claim, proof):
                value, points = value_at(optimum, root.symbol), ((root.symbol,),)
                return Case(value=value, points=points, is_complete=True, root=root, theorems=(theorem,))
    return None


def _empty(land: Landscape) -> Case | None:
    if not land.constraints or any(map(land.is_feasible, land.candidates)):
        return None
    *others, last = land.constraints
    with suppress(*FAILURES):
        if theorem := _proved(land.prover, land.goal.assuming(*others).asking(negation(last))):
            return Case(theorems=(theorem,), is_empty=True)
    return None


def _candidates(land: Landscape) -> Iterator[Term]:
    """A constant has no stationary point to offer, so any one point inside its domain stands in."""
    found = None
    for found in land.feasible():
        yield found
    with suppress(*FAILURES):
        if found is None and land.variable.is_scalar and not any(land.slopes):
            yield from islice(filter(land.is_feasible, paths(land, ONE)), 1)


def _attained(land: Landscape) -> Case | None:
    prover, goal, optimum = land.prover, land.goal, land.optimum
    points: list[Term] = []
    theorems: list[Theorem] = []
    for candidate in _candidates(land):
        point = tidied(prover, goal, candidate)
        if any(holds(prover, goal, build.equation(point, other)) for other in points):
            continue
        claim = theorems[0].goal.claim if theorems else build.equation(optimum, land.value(point))
        if theorem := _theorem(goal, claim, attained_at(prover, goal, claim, point)):
            points.append(point)
            theorems.append(theorem)
            alone = build.equation(_as(optimum, "argmin", "argmax"), point)
            if len(points) == 1 and (
                unique := _theorem(goal, alone, attained_at(prover, goal, alone, point))
            ):
                return Case(
                    value=claim.args[1], points=((point,),), is_complete=True, theorems=(unique, theorem)
                )
    if not points:
        return None
    value = theorems[0].goal.claim.args[1]
    case = Case(value=value, points=tuple((point,) for point in points), theorems=tuple(theorems))
    if len(points) > 1:
        _, known = goal.obligations(value, *points)
        if rest := _proved(prover, bounded(known, optimum, value, is_strict=True, but=points)):
            return replace(case, is_complete=True, theorems=(*theorems, rest))
    return case


def _approached(land: Landscape) -> Case | None:
    prover, goal, optimum = land.prover, land.goal, land.optimum
    for value in limits_of(prover, goal, optimum) or ():
        claim = build.equation(_as(optimum, "inf", "sup"), value)
        if bound := _theorem(goal, claim, approaching(land, goal.asking(claim))):
            if value in INFINITIES:
                return Case(value=value, is_complete=True, theorems=(bound,))
            if strict := _proved(prover, bounded(goal, optimum, value, is_strict=True)):
                return Case(value=value, is_complete=True, theorems=(bound, strict))
            return Case(value=value, theorems=(bound,))
    return None


def _pruned(prover: Prover, goal: Goal, case: Case) -> Case:
    """Without the conditions that the others imply. A later one may need an earlier to be defined."""
    kept = list(case.conditions)
    for condition in case.conditions:
        others = [other for other in kept if other is not condition]
        if others and not goal.obligations(*others)[0] and holds(prover, goal.assuming(*others), condition):
            kept = others
    return replace(case, conditions=tuple(kept))
