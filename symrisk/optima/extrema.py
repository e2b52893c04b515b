"""`minimize` and `maximize`: pose the problem for the search that also decides optima in `prove`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from symrisk.api import require_meaning
from symrisk.budget import DEFAULT_WORK
from symrisk.errors import InputError, LimitError, Undecided
from symrisk.kernel import Rejected, root_goal
from symrisk.kernel.limits import INFINITIES, MINUS_INFINITY
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, subterms
from symrisk.linear_algebra.numeric_input import read_table
from symrisk.models import Risk
from symrisk.optima.curve import UNDEFINED, Piece
from symrisk.optima.floats import is_whole
from symrisk.optima.measured import numerical_optimum, prepared
from symrisk.optima.optimum import Optimum
from symrisk.optima.stopping_time import best_step
from symrisk.optima.study import Study, within
from symrisk.optima.study_input import read_study, total_of
from symrisk.optima.whole_numbers import best_count
from symrisk.printing import text
from symrisk.prover.closed_forms import Case, optimise
from symrisk.prover.closed_forms.algebraic_optima import polynomial
from symrisk.prover.tactics import new_prover

WORK = 4 * DEFAULT_WORK
MOST_VARIABLES = 8
_LEAST = {Domain.NATURAL: ZERO, Domain.SIZE: ONE}


def minimize(
    objective: Any,
    variable: Any,
    given: Any = (),
    *,
    subject_to: Any = (),
    values: Mapping[Any, Any] | None = None,
    work: int = WORK,
) -> Optimum:
    """The global minimum of a formula or a risk, over one variable or a list of them.

    The domain is where the symbol's assumptions, the givens and `subject_to` hold, and the objective is
    defined. `values` fixes some other symbols. Raises Undecided, with the reason, if nothing is proved.
    """
    return optimum_of(objective_study(objective, variable, given, subject_to, values), "min", work)


def maximize(
    objective: Any,
    variable: Any,
    given: Any = (),
    *,
    subject_to: Any = (),
    values: Mapping[Any, Any] | None = None,
    work: int = WORK,
) -> Optimum:
    """Like `minimize`, for the global maximum."""
    return optimum_of(objective_study(objective, variable, given, subject_to, values), "max", work)


def objective_study(
    objective: Any, variable: Any, given: Any, subject_to: Any, values: Any, has_spare_values: bool = False
) -> Study:
    variables = list(variable) if isinstance(variable, list | tuple | sp.MatrixBase) else [variable]
    if not 0 < len(variables) <= MOST_VARIABLES:
        raise InputError(
            f"give from 1 to {MOST_VARIABLES} variables, or a MatrixSymbol; {len(variables)} were given"
        )
    formulas = {"": formula_of(objective, values)}
    return read_study(formulas, variables, given, subject_to, values, [objective], True, has_spare_values)


def formula_of(objective: Any, values: Mapping[Any, Any] | None) -> Any:
    """The total of a risk, by the shortest way to a term."""
    if not isinstance(objective, Risk):
        return total_of(objective)
    setting, letters = objective.setting, objective.setting.letters
    tables = (read_table(value, str(name)) for name, value in (values or {}).items())
    if letters.is_numerical or any(table and table.is_measured for table in tables):
        return letters.bound(build.add(*setting.parts(for_floats=True)))
    try:
        *polys, generators = objective.quotient()
    except InputError as error:
        if isinstance(error, LimitError) and objective.is_numerical:  # it is, if it has floats
            return formula_of(objective, values)
        has_matrix_symbols = any(value.entries is None for value in letters.values.values())
        return objective.total if has_matrix_symbols else letters.bound(build.add(*setting.parts()))
    if len(generators) != 1 or len(polys[0]) <= 3:
        return objective.total
    symbol = letters.term(generators[0])
    dense = ([int(poly[(degree,)]) for degree in range(poly.total_degree() + 1)] for poly in polys)
    top, bottom = (polynomial(coefficients, symbol) for coefficients in dense)
    return top if bottom is ONE else build.divide(top, bottom)


def optimum_of(study: Study, kind: str, work: int = WORK) -> Optimum:
    study = study.within_piece(-1)
    if study.is_numerical:
        study, is_for_grid = prepared(study)
        if is_for_grid:
            return Optimum(study, kind, (numerical_optimum(study, kind),), "grid")
    for constraint in study.constraints:
        if is_random(constraint):
            raise Undecided(f"the variable is part of the law {text(constraint)}; derive a closed form first")
    pieces = study.curves[-1].pieces
    for variable in study.variables:
        if variable.domain is Domain.RANDOM:
            raise InputError(f"{text(variable)} is random, so it cannot be chosen")
    if study.hypotheses or study.parameters:
        _require_domain(study)
    with within(work, "optimum"):
        method, cases = _over_whole_numbers(study, pieces, kind) or ("search", _searched(study, pieces, kind))
    open_cases = [case for case in cases if case.value is None and not case.is_empty]
    # Cases for a whole variable only cover the few numbers that were tried, so some of them say little.
    is_patchy = open_cases and any(map(is_whole, study.variables))
    if is_patchy or all(case.value is None for case in cases):
        _require_domain(study)
        raise Undecided(f"no point or bound could be proved to be the global {kind}imum")
    return Optimum(study, kind, tuple(cases), method)


def _require_domain(study: Study) -> None:
    first, *others = study.curves[-1].pieces
    require_meaning(study.problem(ZERO if others else first.value).assuming(*study.constraints))


def _searched(study: Study, pieces: Sequence[Piece], kind: str) -> Sequence[Case]:
    if len(pieces) > 1 or pieces[0].where:
        raise Undecided(
            "a Piecewise is solved only over the whole numbers, with no other symbol; use Max or Min"
        )
    optimum = study.optimum(kind)
    return optimise(new_prover(), root_goal(study.problem(optimum)), optimum).cases


def _over_whole_numbers(study: Study, pieces: Sequence[Piece], kind: str) -> tuple[str, list[Case]] | None:
    """A concrete function of a count needs no search: exact and ball arithmetic settle it."""
    variable = study.variables[0]
    if len(study.variables) > 1 or not is_whole(variable) or study.parameters:
        return None
    least = [build.relation(variable, ">=", _LEAST[variable.domain])] if variable.domain in _LEAST else []
    constraints = [*least, *study.constraints]
    signed = [piece._replace(value=_signed(piece.value, kind)) for piece in pieces]
    powers = [t for piece in pieces for t in subterms(piece.value) if t.op is Op.POWER]
    with suppress(Rejected):
        if (
            len(pieces) == 1
            and not pieces[0].where
            and any(variable in power.args[1].free for power in powers)
        ):
            method, case = "steps", best_step(signed[0].value, variable, *_stretch(variable, constraints))
        else:
            method, case = "counts", best_count(signed, variable, constraints)
        return method, [replace(case, value=case.value and _signed(case.value, kind))]
    return None


def _signed(term: Term, kind: str) -> Term:
    if kind == "min" or term is UNDEFINED:
        return term
    if term in INFINITIES:
        return MINUS_INFINITY if term is build.INFINITY else build.INFINITY
    return build.number(-term.data) if term.op is Op.NUMBER else build.negate(term)


def _stretch(variable: Term, constraints: Sequence[Term]) -> tuple[int, int | None]:
    """The first and last whole numbers that the constraints allow, if they allow all between."""
    orders = ("<", "<=", ">", ">=", "=")
    if not all(
        c.op is Op.RELATION and c.data in orders and variable in c.args and _is_bound(c, variable)
        for c in constraints
    ):
        raise Undecided(f"a number of steps may only be bounded by numbers, as in {text(variable)} ≤ 100")
    first, last = (
        best_count([Piece(way)], variable, constraints).points for way in (variable, build.negate(variable))
    )
    if not first or first[0][0].data < 0:
        raise Undecided(f"{text(variable)} counts steps, so it must not be negative")
    return math.floor(first[0][0].data), math.floor(last[0][0].data) if last else None


def _is_bound(relation: Term, variable: Term) -> bool:
    return all(side is variable or not side.free for side in relation.args)
