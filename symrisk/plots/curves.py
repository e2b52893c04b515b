"""What a figure and a page share: closed-form curves of one scalar, their optimum, and their look."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from symrisk.budget import DEFAULT_WORK
from symrisk.errors import InputError, LimitError, Undecided
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import Domain, Op, Term, build, subterms
from symrisk.models import Risk
from symrisk.optima.description import near
from symrisk.optima.extrema import objective_study, optimum_of
from symrisk.optima.floats import Numerics, is_comparison
from symrisk.optima.optimum import Optimum, Outcome
from symrisk.optima.study import Study, free_symbols
from symrisk.optima.study_conditions import in_scalars
from symrisk.optima.study_input import formulas_of, read_study
from symrisk.printing import text


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]  # in line widths
    width: float


# Okabe and Ito's colours. The dashes tell the curves apart in grey.
_OBJECTIVE = Style("#000000", (), 1.8)
_OTHERS = (
    Style("#0072b2", (5, 2), 1.3),
    Style("#d55e00", (6, 1.5, 1, 1.5), 1.3),
    Style("#009e73", (1, 1.6), 1.3),
    Style("#cc79a7", (2.5, 1.5), 1.3),
    Style("#e69f00", (6, 1.5, 1, 1.5, 1, 1.5), 1.3),
    Style("#56b4e9", (11, 2), 1.3),
)


def styles(study: Study) -> list[Style]:
    return [*_OTHERS[: len(study.curves) - 1], _OBJECTIVE]


def curves_study(subject: Any, variable: Any, given: Any, values: Mapping[Any, Any] | None) -> Study:
    formulas = formulas_of(subject)
    if len(formulas) > len(_OTHERS) + 1:
        raise LimitError(f"a picture may have {len(_OTHERS) + 1} curves, and this one has {len(formulas)}")
    sources = list(subject.values()) if isinstance(subject, Mapping) else [subject]
    study = read_study(formulas, [variable], given, (), values, sources, is_shared=False)
    study = study.in_closed_form()
    constraints = [part for constraint in study.constraints for part in in_scalars(constraint, study.posed)]
    for constraint in constraints:
        if not (_is_plain(constraint) or is_random(constraint) or constraint in study.inherited):
            raise InputError(
                f"a picture can keep only to comparisons of scalars, and not to {text(constraint)}"
            )
    stated = [tuple(filter(_is_plain, part)) for part in (constraints, study.hypotheses)]
    study = replace(study, constraints=stated[0], hypotheses=stated[1]).within_piece(-1)
    for symbol in (*study.variables, *study.parameters):
        if symbol.domain is Domain.RANDOM:
            raise InputError(f"{text(symbol)} is random, so there is no curve to draw; take a mean")
        if not symbol.is_scalar or symbol.op is Op.FAMILY:
            raise InputError(
                f"{text(symbol)} is not a scalar, so it cannot vary in a picture; fix it in values="
            )
    return study


def _is_plain(statement: Term) -> bool:
    return is_comparison(statement) and all(
        s.is_scalar and s.domain is not Domain.RANDOM for s in free_symbols(statement)
    )


def proved_minimum(subject: Any, variable: Any, given: Any, values: Any, study: Study) -> Optimum | None:
    exponents = (
        t.args[1] for c in study.curves for t in subterms(*c.terms) if t.op is Op.POWER and not t.is_scalar
    )
    if study.parameters and any(exponent.free for exponent in exponents):
        return None  # a best number of steps has no formula
    if study.variables[0] not in free_symbols(*study.curves[-1].terms):
        return None
    with suppress(Undecided, LimitError):
        last = list(subject.values())[-1] if isinstance(subject, Mapping) else subject
        if isinstance(last, Risk):  # its curve is written for floating point, and not for the prover
            return optimum_of(objective_study(last, variable, given, (), values, True), "min", DEFAULT_WORK)
        # A picture leaves out the conditions that it cannot compute, but its optimum must keep them.
        whole = replace(study, inherited=()).inheriting(study.inherited)
        return optimum_of(replace(whole, inherited=study.inherited), "min", DEFAULT_WORK)
    return None


def drawable(term: Term, outcome: Outcome) -> Term:
    """With a float's worth of digits in place of an algebraic number or a very long fraction."""
    number = term.data if term.op is Op.NUMBER else near(term, outcome.case.root)
    return term if number is None else build.number(type(number)(float(number)))


def best_places(optimum: Optimum | None, point: Mapping[Term, Any]) -> list[float]:
    """Where the proved minimum is attained, at these values of the parameters."""
    numerics = Numerics()
    outcomes = [o for o in optimum.cases if numerics.holds(o.case.conditions, point)] if optimum else []
    return [float(numerics.value(drawable(x, o), point)) for o in outcomes[:1] for (x,) in o.case.points]
