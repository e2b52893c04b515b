"""The words for an optimum, and the steps that show why it is one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Context
from fractions import Fraction

from symrisk.budget import budget
from symrisk.deriving import Derivation, derivation, length, shortest
from symrisk.deriving.derivation import in_words
from symrisk.deriving.explanation import Part
from symrisk.deriving.line_proofs import certify
from symrisk.deriving.reasons import listed, named
from symrisk.deriving.shortest_form import FAILURES, MOMENTS, contains
from symrisk.errors import BudgetSpent
from symrisk.evaluation.arrays import float_term
from symrisk.evaluation.floats import in_floats
from symrisk.kernel import root_goal
from symrisk.kernel.isolation import rational_function
from symrisk.kernel.limits import INFINITIES
from symrisk.kernel.univariate import exact, fraction
from symrisk.language import Op, Problem, Term, build, substitute, subterms
from symrisk.language.traverse import fresh
from symrisk.optima.outcome import CaseResult
from symrisk.optima.study import Study
from symrisk.printing import Line, Prose
from symrisk.prover.closed_forms import Root
from symrisk.prover.closed_forms.stationary_points import curvature_part
from symrisk.prover.closed_forms.support import context_for, holds, reduced, written
from symrisk.prover.tactics import new_prover

_DIGITS, _LONGEST_NUMBER, _HIGHEST_DEGREE_SHOWN = 6, 40, 6  # the longest in bits
_LONGEST_EXCESS = 600
_METHODS = {
    "steps": "The objective is a constant plus a sum of exponentials in the number of steps. Bounds in ball "
    "arithmetic rule out all steps but a few, including every late one, and those few are compared exactly.",
    "counts": "The objective is monotone between the zeros of its slope, its denominators and its "
    "conditions. The whole numbers beside those zeros, and the limits at the ends, are compared exactly.",
    "grid": "The objective was evaluated on a grid over every power of 10, and the lowest dips were "
    "refined. This is a search, and no proof.",
    "root": "The objective is a rational function. By Descartes' rule of signs, it does worse everywhere "
    "outside a short interval than at a point inside, and its derivative has just one zero in that interval.",
}


def rounded(number: Fraction) -> str:
    decimal = Context(prec=_DIGITS).divide(number.numerator, number.denominator).normalize()
    return format(decimal, "f" if abs(decimal.adjusted()) <= 2 * _DIGITS else "e").replace("-", "−")


def _is_long(term: Term) -> bool:
    numbers = (part.data for part in subterms(term) if part.op is Op.NUMBER)
    return any(max(abs(n.numerator), n.denominator).bit_length() > _LONGEST_NUMBER for n in numbers)


def near(term: Term, root: Root | None) -> Fraction | None:
    """A number that is close to a rational function of the root."""
    if root is None or term.free != {root.symbol}:
        return None
    top, bottom = (poly(exact(root.near)) for poly in rational_function(term, root.symbol))
    return fraction(top / bottom)


def _amount(term: Term, root: Root | None) -> Prose:
    number = term.data if term.op is Op.NUMBER and _is_long(term) else near(term, root)
    return (term,) if number is None else (f"about {rounded(number)}",)


def _as_number(term: Term, study: Study) -> Term:
    return (
        float_term(in_floats(term).item())
        if study.is_numerical and term.is_scalar and not term.free
        else term
    )


def _place(variable: Term, point: Term, root: Root | None) -> Prose:
    number = point.data if point.op is Op.NUMBER and _is_long(point) else near(point, root)
    return (build.equation(variable, point),) if number is None else (variable, f" ≈ {rounded(number)}")


def _polynomial(root: Root, variable: Term) -> Prose:
    degree = len(root.coefficients) - 1
    if degree > _HIGHEST_DEGREE_SHOWN or _is_long(root.polynomial(variable)):
        return (f", a root of an irreducible polynomial of degree {degree}",)
    return (", a root of ", root.polynomial(variable))


def summary(outcome: CaseResult) -> Prose:
    case, is_least = outcome.case, outcome.kind == "min"
    lead: Prose = (
        ("If ", *listed(map(in_words, case.conditions), ", ", " and "), ", the ")
        if case.conditions
        else ("The ",)
    )
    if case.is_empty:
        return (*lead, "domain is empty.")
    if case.value is None:
        return (*lead, f"{outcome.kind}imum was not decided.")
    if case.value in INFINITIES:
        return (*lead, f"objective is unbounded {'below' if is_least else 'above'}.")
    value = _amount(_as_number(outcome.value_term, outcome.study), case.root)
    if not case.points:
        ending = "no point attains it" if case.is_complete else "whether a point attains it was not decided"
        return (*lead, "infimum is " if is_least else "supremum is ", *value, f"; {ending}.")
    variables = outcome.study.variables
    places = [
        listed(
            [
                _place(variable, _as_number(place, outcome.study), case.root)
                for variable, place in zip(variables, point, strict=True)
            ]
        )
        for point in outcome.point_terms
    ]
    opening = (
        ", attained only at "
        if outcome.is_unique
        else ", with a tie between "
        if places[1:]
        else ", attained at "
    )
    root = _polynomial(case.root, variables[0]) if case.root and len(variables) == 1 else ()
    edges = list(_boundaries(outcome))
    edge = (", on the boundary of ", *named(edges)) if edges else ()
    others = "." if case.is_complete or outcome.study.is_numerical else ". Other points may attain it too."
    return (
        *lead,
        f"{outcome.kind}imum is ",
        *value,
        opening,
        *listed(places, "; ", " and "),
        *root,
        *edge,
        others,
    )


def _boundaries(outcome: CaseResult) -> Iterator[Term]:
    """The inequalities that hold with equality at the only best point."""
    study, case = outcome.study, outcome.case
    goal = root_goal(study.problem(build.number(0)).assuming(*case.conditions))
    for constraint in study.constraints if len(case.points) == 1 and not case.root else ():
        if constraint.op is Op.RELATION and constraint.data in ("<=", ">="):
            tight = substitute(
                build.equation(*constraint.args), dict(zip(study.variables, case.points[0], strict=True))
            )
            with suppress(BudgetSpent), budget(200_000):
                yield from [constraint] * holds(new_prover(), goal, tight)


def opening(study: Study) -> Iterator[Part]:
    """The steps to a closed form, if the objective is a mean or a variance."""
    objective = study.curves[-1].pieces[0].value
    if contains(objective, *MOMENTS) and not study.is_numerical:
        with suppress(*FAILURES, BudgetSpent), budget():
            yield derivation(study.problem(objective).assuming(*study.constraints))


def reasons(outcome: CaseResult, method: str) -> Iterator[Part]:
    case = outcome.case
    if method != "search" or case.root:
        yield (_METHODS["root" if case.root else method],)
    elif case.points:
        with suppress(*FAILURES, BudgetSpent), budget():
            yield from list(_excess(outcome))
    elif case.value is not None:
        bound = "" if case.value in INFINITIES else ", and is proved never to pass it"
        yield ("Along a path in its domain the objective tends to ", outcome.value_term, f"{bound}.")


def _excess(outcome: CaseResult) -> Iterator[Part]:
    """By how much any other point does worse. The kernel has proved its sign, and checks this form of it."""
    study, taken = outcome.study, [*outcome.study.variables, *outcome.study.parameters]
    objective, name = study.curves[-1].pieces[0].value, fresh(build.symbol("f"), taken).name
    stars, rivals = [], []
    for variable, best in zip(study.variables, outcome.point_terms[0], strict=True):
        stars.append(build.named(variable.name + ("'" if "^" in variable.name else "^{*}"), best))
        taken.append(fresh(build.symbol(r"\Delta", *variable.shape), taken))
        rivals.append(variable if variable.is_scalar else build.add(stars[-1], taken[-1]))

    def put(term: Term, values: list[Term]) -> Term:
        return substitute(term, dict(zip(study.variables, values, strict=True)))

    sides = [build.named(name, put(objective, at), at, "call") for at in (rivals, stars)]
    gap = build.subtract(*(sides if outcome.kind == "min" else sides[::-1]))
    where = [*outcome.case.conditions, *(put(constraint, rivals) for constraint in study.constraints)]
    problem, called = (
        study.problem(gap).assuming(*where),
        build.named(name, objective, study.variables, "call"),
    )
    yield (
        "Call the objective ",
        called,
        ", and let ",
        *named(build.equation(s, s.args[0]) for s in stars),
        ".",
    )
    for form in _forms(outcome, problem, taken[-1]):
        if length(form) < _LONGEST_EXCESS and (found := certify(new_prover(), root_goal(problem), gap, form)):
            yield ("Wherever ", *listed(map(in_words, where), ", ", " and "), ",") if where else ("Then",)
            yield Derivation(problem, gap, (Line("=", form),), (found.theorem,))
            yield (f"This is {'positive at every other point' if outcome.is_unique else 'never negative'}.",)
            return
    yield (f"It is proved that no other point does {'as well' if outcome.is_unique else 'better'}.",)


def _forms(outcome: CaseResult, problem: Problem, step: Term) -> Iterator[Term]:
    """Guesses for the excess: the curvature of a quadratic along the step, and the difference in factors."""
    goal, variable = root_goal(problem), outcome.study.variables[-1]
    objective = outcome.study.curves[-1].pieces[0].value
    context = context_for(goal, problem.goal, objective)
    if not variable.is_scalar:
        rise = curvature_part(
            context.read(objective), context.read.setting.atom(variable), context.read(step)
        )
        yield shortest(goal, written(rise if outcome.kind == "min" else -rise), problem.definitions)
    yield written(reduced(context, context.read(problem.goal)))
