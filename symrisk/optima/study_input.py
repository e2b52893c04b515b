"""Formulas, risks, givens and values, read into a study."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge import Posed
from symrisk.bridge.mixed_problems import listed
from symrisk.bridge.numerical import Numerical, numerical_from_sympy
from symrisk.bridge.operators import Statement
from symrisk.code import problem_from
from symrisk.code.functions import is_function
from symrisk.errors import InputError, ShapeError
from symrisk.evaluation.array_names import arrays_in, is_array, is_known
from symrisk.evaluation.arrays import array_term
from symrisk.language import Domain, Op, Problem, Term, build, substitute, transform
from symrisk.language.problem import conjuncts
from symrisk.language.shapes import describe
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.numeric_input import are_rounded_floats
from symrisk.models import Risk
from symrisk.optima.curve import UNDEFINED, Curve, Piece
from symrisk.optima.dependence import with_ties
from symrisk.optima.named_symbols import assignment, chosen_variables, find, lookup
from symrisk.optima.study import Study, free_symbols
from symrisk.optima.study_conditions import (
    conditions_of,
    in_scalars,
    is_count,
    require_kept,
    require_true_of_arrays,
    require_whole,
)
from symrisk.printing import text

PARTS = {"squared bias": "squared_bias", "variance": "variance", "noise": "noise", "total": "total"}


def is_risk(subject: Any) -> bool:
    return hasattr(type(subject), "total") or hasattr(subject, "total")


def formulas_of(subject: Any) -> dict[str, Any]:
    """Each curve's formula by its label, with the objective last. That of a Risk suits floating point."""
    if isinstance(subject, Risk):
        parts = list(map(subject.setting.letters.bound, subject.setting.parts(for_floats=True)))
        return dict(zip(PARTS, [*parts, build.add(*parts)], strict=True))
    if is_risk(subject):
        return {label: getattr(subject, name) for label, name in PARTS.items() if hasattr(subject, name)}
    if not isinstance(subject, Mapping):
        return {"objective": subject}
    if not subject:
        raise InputError("there are no curves: the dictionary is empty")
    return {
        str(label): formulas_of(formula)["total"] if isinstance(formula, Risk) else total_of(formula)
        for label, formula in subject.items()
    }


def total_of(subject: Any) -> Any:
    return subject.total if is_risk(subject) else subject


def read_study(
    formulas: Mapping[str, Any],
    variables: Sequence[Any],
    given: Any = (),
    subject_to: Any = (),
    values: Mapping[Any, Any] | None = None,
    sources: Sequence[Any] = (),
    is_shared: bool = True,
    has_spare_values: bool = False,
) -> Study:
    """`sources` are what the formulas came from, and bring their symbols and conditions.

    Unless those are shared, each formula has its own source, and only the last one's bind the whole study.
    Spare values are for symbols that do not occur.
    """
    risks = [source.setting.letters for source in sources if isinstance(source, Risk)]
    own = [symbol for letters in risks for value in letters.values.values() for symbol in value.symbols]
    branches = {label: list(_branches(formula)) for label, formula in formulas.items()}
    brought = list(map(conditions_of, sources))
    wheres = (where for rows in branches.values() for _, where in rows)
    counts = [c.args[0] for group in (*brought, *wheres) for c in group if is_count(c)]
    wanted = [c for whole in listed(subject_to) for c in _relations(whole)]
    pieces = [[value, *where] for rows in branches.values() for value, where in rows]
    groups = [[item for item in group if not is_count(item)] for group in (*pieces, *brought)]
    groups += [wanted, counts]
    symbols = [*own, *(variable for variable in variables if not isinstance(variable, str))]
    posed, terms = _read([item for group in groups for item in group], symbols, listed(given))
    known = {symbol.name: symbol for symbol in free_symbols(*terms, *posed.problem.hypotheses)}
    if unsaid := _random_by_default(variables, known, posed.problem):
        given = [*listed(given), *(rf"{name} \text{{ is fixed}}" for name in unsaid)]
        return read_study(
            formulas, variables, given, subject_to, values, sources, is_shared, has_spare_values
        )
    values = {name: v for name, v in (values or {}).items() if not has_spare_values or find(name, known)}
    fixed = assignment(values, known)
    chosen = chosen_variables(variables, known, fixed)
    if variables:
        problem, terms = with_ties(posed.problem, terms, [lookup(name, known) for name in variables], fixed)
        posed = posed._replace(problem=problem)
    flat = iter(terms)
    *read, asked, whole = ([next(flat) for _ in group] for group in groups)
    for count in whole:
        require_whole(count, fixed, posed)

    def settled(statements: Sequence[Term]) -> list[Term]:
        for statement in statements:
            require_kept(statement, fixed, posed)
        return [substitute(statement, fixed) for statement in statements]

    inherited = [
        [part for c in settled(_statements(group)) for part in in_scalars(c, posed)]
        for group in read[len(pieces) :]
    ]
    private = [] if is_shared else inherited[:-1]
    rows = ([substitute(term, fixed) for term in row] for row in read)
    curves = tuple(
        Curve(label, tuple(_piece(next(rows), extra) for _ in branch))
        for (label, branch), extra in zip(branches.items(), chain(private, repeat([])), strict=False)
    )
    stated = list(dict.fromkeys(settled([*posed.problem.hypotheses, *_statements(asked)])))
    constraints = tuple(statement for statement in stated if not statement.free.isdisjoint(chosen))
    study = Study(curves, chosen, constraints, tuple(s for s in stated if s not in constraints), posed, fixed)
    study = study.inheriting([c for group in inherited[len(private) :] for c in group])
    return _with_measured_data(study, sources)


def _random_by_default(variables: Sequence[Any], known: Mapping[str, Term], problem: Problem) -> list[str]:
    """In E[(x − a)²] with no givens both letters are read as random, but the one to choose is not."""
    names = (
        symbol.name for name in variables if (symbol := find(name, known)) and symbol.domain is Domain.RANDOM
    )
    return [name for name in names if any(name in rival for rival in problem.rivals)]


def _with_measured_data(study: Study, sources: Sequence[Any]) -> Study:
    """Matrices of measured floats that were written into a formula become arrays too."""
    study = study.changed(lambda term: transform(term, _as_array_if_measured))
    settings = [s.setting for s in sources if isinstance(s, Risk) and s.setting.letters.is_numerical]
    measured = {
        name: m for setting in settings for name, m in setting.letters.ranks_used(setting.design).items()
    }
    measured |= {s: value for s, value in study.values.items() if is_array(value) and not value.is_column}
    checked = [fact for fact in study.hypotheses if arrays_in(fact) and is_known(fact)]
    for fact in checked:
        require_true_of_arrays(fact, study.values)
    return replace(
        study,
        hypotheses=tuple(fact for fact in study.hypotheses if fact not in checked),
        inherited=tuple(fact for fact in study.inherited if fact not in checked),
        is_numerical=bool(settings or arrays_in(*study.terms)),
        measured=measured,
    )


def _as_array_if_measured(term: Term) -> Term:
    if term.op is not Op.MATRIX or any(cell.op is not Op.NUMBER for cell in term.args):
        return term
    numbers = [cell.data for cell in term.args]
    return (
        array_term(np.array(numbers, float).reshape(-1, term.data)) if are_rounded_floats(numbers) else term
    )


def _piece(row: Sequence[Term], conditions: Sequence[Term]) -> Piece:
    plain = (
        c for c in conditions if c.op is Op.RELATION and c.args[0].is_scalar and c.args[0].op is not Op.RANK
    )
    return Piece(_scalar(row[0]), (*_statements(row[1:]), *plain))


def _branches(formula: Any) -> Iterator[tuple[Any, list[Any]]]:
    """A Piecewise as values, each with relations that must all hold."""
    if not (isinstance(formula, sp.Basic) and formula.has(sp.Piecewise)):
        yield formula, []
        return
    folded = sp.piecewise_fold(formula)
    for value, condition in folded.args if isinstance(folded, sp.Piecewise) else [(folded, sp.true)]:
        for way in sp.Or.make_args(sp.to_dnf(sp.to_nnf(condition))):
            yield UNDEFINED if value is sp.nan else value, _relations(way)


def _relations(condition: Any) -> list[Any]:
    if condition is True or condition is sp.true:  # SymPy has settled it from the assumptions
        return []
    if condition is False or condition is sp.false:
        raise InputError("a constraint is false for every value that the symbols' assumptions allow")
    return list(condition.args) if isinstance(condition, sp.And) else [condition]


def _sides(item: Any) -> tuple[Any, ...]:
    return item.parts if isinstance(item, Statement) else item.args if _is_relation(item) else (item,)


def _is_relation(item: Any) -> bool:
    return bool(getattr(item, "is_Relational", False))


def _read(items: Sequence[Any], symbols: Sequence[Any], givens: list[Any]) -> tuple[Posed, list[Term]]:
    """The items as parts of one problem, in which a name is one symbol throughout."""
    numerical = [item for item in items if isinstance(item, sp.Basic) and item.has(Numerical)]
    symbols = [*symbols, *(symbol for item in numerical for symbol in sorted(item.free_symbols, key=str))]
    items = [numerical_from_sympy(item) if any(item is own for own in numerical) else item for item in items]
    sides = [side for item in items for side in _sides(item)]
    objects = [part for part in (*sides, *symbols) if isinstance(part, sp.Basic)]
    if objects:
        # The arguments of an unknown function carry every SymPy symbol into the problem.
        posed = problem_from(-sp.Function("all")(*objects), givens)
        givens = [*posed.problem.givens, *filter(is_function, givens)]
    elif isinstance(items[0], Term):
        posed = problem_from("0", givens)
    else:
        posed = problem_from(items[0], givens)
    defined = {
        name.name: name for name in posed.problem.definitions if name.op is Op.NAMED and not name.args[1:]
    }
    read = (item if isinstance(item, Term) else problem_from(item, givens).problem.goal for item in items)
    terms = [substitute(term, {s: defined[s.name] for s in term.free if s.name in defined}) for term in read]
    first: dict[str, Term] = {}
    for symbol in free_symbols(*posed.problem.hypotheses, posed.problem.goal, *terms):
        first.setdefault(symbol.name, symbol)
    return posed, [
        substitute(term, {s: first[s.name] for s in term.free if s.is_scalar and first[s.name].is_scalar})
        if any(first.get(s.name, s) is not s for s in term.free)
        else term
        for term in terms
    ]


def _scalar(term: Term) -> Term:
    if term.op in STATEMENTS:
        raise InputError(f"{text(term)} is a statement and has no value; `prove` decides it")
    if not term.is_scalar:
        raise ShapeError(f"an objective must be a scalar, not {describe(term.shape)}")
    return term


def _statements(terms: Sequence[Term]) -> tuple[Term, ...]:
    found = [part for term in terms for part in conjuncts(term)]
    for term in found:
        if term.op not in STATEMENTS:
            raise InputError(f"a constraint must state something, and {text(term)} is only an expression")
    return tuple(found)
