"""What a figure and a page share: closed-form curves of one scalar, their optimum, and their look."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from symrisk.budget import DEFAULT_WORK
from symrisk.deriving import derivation
from symrisk.deriving.shortest_form import contains
from symrisk.errors import InputError, LimitError, Undecided
from symrisk.language import Domain, Op, Term, build, subterms
from symrisk.models import Risk
from symrisk.optima.description import near
from symrisk.optima.extrema import objective_study, optimum_of, within
from symrisk.optima.floats import Numerics, is_comparison
from symrisk.optima.optimum import Optimum, Outcome
from symrisk.optima.study import Curve, Piece, Study, formulas_of, read_study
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
    curves = tuple(Curve(c.label, tuple(_closed(study, piece) for piece in c.pieces)) for c in study.curves)
    stated = [tuple(filter(_is_plain, part)) for part in (study.constraints, study.hypotheses)]
    study = replace(study, curves=curves, constraints=stated[0], hypotheses=stated[1]).within_piece(-1)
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
        s.is_scalar and s.domain is not Domain.RANDOM for s in statement.free
    )


def _closed(study: Study, piece: Piece) -> Piece:
    if not _needs_deriving(piece.value):
        return piece
    with within(DEFAULT_WORK, "closed form"):
        return piece._replace(value=derivation(study.problem(piece.value).assuming(*study.constraints)).term)


def _needs_deriving(term: Term) -> bool:
    return contains(term, Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM, Op.ITERATE)


def proved_minimum(subject: Any, variable: Any, given: Any, values: Any, study: Study) -> Optimum | None:
    exponents = (
        t.args[1] for c in study.curves for t in subterms(*c.terms) if t.op is Op.POWER and not t.is_scalar
    )
    if study.parameters and any(exponent.free for exponent in exponents):
        return None  # a best number of steps has no formula
    with suppress(Undecided, LimitError):
        if isinstance(subject, Risk):
            return optimum_of(objective_study(subject, variable, given, (), values), "min", DEFAULT_WORK)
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
