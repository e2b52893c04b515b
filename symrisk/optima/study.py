"""What a user wants to explore, read into terms: some curves, their variables, and what is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge import Posed, from_sympy
from symrisk.bridge.mixed_problems import listed
from symrisk.bridge.numerical import Numerical, numerical_from_sympy, numerical_to_sympy, rounded
from symrisk.bridge.operators import Statement
from symrisk.bridge.sympy_names import latex_name
from symrisk.budget import DEFAULT_WORK, budget
from symrisk.code import problem_from
from symrisk.code.functions import is_function
from symrisk.deriving import derivation, reasons
from symrisk.deriving.derivation import in_words
from symrisk.deriving.shortest_form import contains
from symrisk.errors import BudgetSpent, InputError, ShapeError, Undecided
from symrisk.evaluation.array_names import arrays_in, is_array
from symrisk.evaluation.arrays import array_term
from symrisk.kernel import root_goal
from symrisk.language import ZERO, Domain, Given, Op, Problem, Term, build, substitute, subterms, transform
from symrisk.language.problem import conjuncts
from symrisk.language.shapes import describe
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.numeric_input import MOST_EXACT_FLOATS, are_rounded_floats, read_table
from symrisk.linear_algebra.numerical_note import numerical_note
from symrisk.linear_algebra.quantities import ArrayQuantity
from symrisk.models import Risk
from symrisk.optima.curve import UNDEFINED, Curve, Piece
from symrisk.optima.dependence import with_ties
from symrisk.optima.study_conditions import conditions_of, in_scalars, is_count, require_kept, require_whole
from symrisk.printing import Prose, text
from symrisk.prover.closed_forms.support import holds
from symrisk.prover.tactics import new_prover

_WORK_FOR_A_CONDITION = 50_000
_TO_DERIVE = (Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM, Op.ITERATE)
PARTS = {"squared bias": "squared_bias", "variance": "variance", "noise": "noise", "total": "total"}


@dataclass(frozen=True)
class Study:
    """The last curve is the objective. `constraints` mention a variable, and `hypotheses` do not."""

    curves: tuple[Curve, ...]
    variables: tuple[Term, ...]
    constraints: tuple[Term, ...]
    hypotheses: tuple[Term, ...]
    posed: Posed
    values: Mapping[Term, Term]  # already put in
    inherited: tuple[Term, ...] = ()  # the constraints and hypotheses that the subject brought
    is_numerical: bool = False  # whether it has measured data
    measured: Mapping[Term, Term] = field(default_factory=dict)  # the matrices whose ranks are reported

    @property
    def terms(self) -> list[Term]:
        return [*(term for curve in self.curves for term in curve.terms), *self.constraints, *self.hypotheses]

    def changed(self, change: Callable[[Term], Term]) -> Study:
        constraints, hypotheses, inherited = (
            tuple(map(change, terms)) for terms in (self.constraints, self.hypotheses, self.inherited)
        )
        curves = tuple(curve.changed(change) for curve in self.curves)
        return replace(
            self, curves=curves, constraints=constraints, hypotheses=hypotheses, inherited=inherited
        )

    def in_closed_form(self) -> Study:
        """With the moments, derivatives and the like in the curves worked out."""

        def closed(term: Term) -> Term:
            if term.op in STATEMENTS or not contains(term, *_TO_DERIVE):
                return term
            with within(DEFAULT_WORK, "closed form"):
                return derivation(self.problem(term).assuming(*self.constraints)).term

        return replace(self, curves=tuple(curve.changed(closed) for curve in self.curves))

    def to_sympy(self, term: Term) -> Any:
        """For measured data, a number that is not short is a Float."""
        if arrays_in(term):
            return numerical_to_sympy(term, self.posed.symbols)
        value = self.posed.to_sympy(term)
        return rounded(value) if self.is_numerical else value

    def inheriting(self, conditions: Sequence[Term]) -> Study:
        new = [c for c in dict.fromkeys(conditions) if c not in (*self.constraints, *self.hypotheses)]
        moving = [condition for condition in new if not condition.free.isdisjoint(self.variables)]
        return replace(
            self,
            constraints=(*self.constraints, *moving),
            hypotheses=(*self.hypotheses, *(c for c in new if c not in moving)),
            inherited=(*self.inherited, *new),
        )

    def within_piece(self, at: int) -> Study:
        """A curve of one piece has no value outside it, so the piece's relations are conditions."""
        curves = list(self.curves)
        first, *others = curves[at].pieces
        if others or not first.where:
            return self
        curves[at] = curves[at]._replace(pieces=(Piece(first.value),))
        return replace(self, curves=tuple(curves)).inheriting(first.where)

    @cached_property
    def conditions(self) -> list[Term]:
        """What the subject takes for granted, and the user's own statements do not imply."""
        stated = tuple(s for s in (*self.hypotheses, *self.constraints) if s not in self.inherited)
        goal, implied = root_goal(replace(self, hypotheses=stated).problem(ZERO)), []
        for condition in self.inherited:
            with suppress(BudgetSpent), budget(_WORK_FOR_A_CONDITION):
                implied += [condition] * holds(new_prover(), goal, condition)
        return [condition for condition in self.inherited if condition not in implied]

    @property
    def caveats(self) -> list[Prose]:
        """A sentence each, as needed, on the conditions, the reading of the givens, and measured data."""
        where = reasons.listed(map(in_words, self.conditions), ", ", " and ") if self.conditions else ()
        found: list[Prose] = (
            [("This holds where ", *where, "; other values were not considered.")] if where else []
        )
        found += filter(None, [self.posed.problem.notable_reading])
        return [*found, numerical_note(self.measured)] if self.is_numerical else found

    @property
    def parameters(self) -> list[Term]:
        roots = [*(term for curve in self.curves for term in curve.terms), *self.constraints]
        return [symbol for symbol in free_symbols(*roots) if symbol not in self.variables]

    def problem(self, goal: Term) -> Problem:
        return Problem((Given("", self.hypotheses, defines=self.posed.problem.definitions),), goal)

    def optimum(self, kind: str) -> Term:
        """One optimum inside another. A constraint goes with the last variable that it mentions."""
        term, left = self.curves[-1].pieces[0].value, list(self.constraints)
        for variable in reversed(self.variables):
            own = [constraint for constraint in left if variable in constraint.free]
            term, left = build.optimum(kind, variable, term, own), [c for c in left if c not in own]
        return term


@contextmanager
def within(work: int, wanted: str) -> Iterator[None]:
    try:
        with budget(work):
            yield
    except BudgetSpent as error:
        raise Undecided(f"no {wanted} was proved: {error.cause}") from error


def free_symbols(*roots: Term) -> list[Term]:
    """In order of use, with sizes last."""
    free = {symbol for root in roots for symbol in root.free if not is_array(symbol)}
    parts = list(subterms(*roots))
    return [
        term for term in subterms(*roots, *(size for part in parts for size in part.shape)) if term in free
    ]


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
    values = {name: v for name, v in (values or {}).items() if not has_spare_values or _find(name, known)}
    fixed = _assignment(values, known)
    chosen = _variables(variables, known, fixed)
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
        symbol.name for name in variables if (symbol := _find(name, known)) and symbol.domain is Domain.RANDOM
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
    return replace(study, is_numerical=bool(settings or arrays_in(*study.terms)), measured=measured)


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


def lookup(name: Any, known: Mapping[str, Term]) -> Term:
    """The symbol that a SymPy symbol, or a name in LaTeX or plain letters, stands for."""
    found = _find(name, known)
    if found is None:
        choices = ", ".join(map(text, known.values())) or "none"
        raise InputError(f"there is no symbol {str(name).strip()} here; the symbols are: {choices}")
    return found


def _find(name: Any, known: Mapping[str, Term]) -> Term | None:
    if not isinstance(name, str | sp.Symbol | sp.MatrixSymbol):
        raise InputError(f"a symbol or its name is needed, not {name!r}")
    word = name.strip() if isinstance(name, str) else name.name
    return known.get(word) or known.get(latex_name(word))


def _value_term(value: Any, name: str) -> Term:
    if isinstance(value, str):
        return problem_from(value).problem.goal
    table = read_table(value, name)
    if table and (table.is_measured or table.numbers.size > MOST_EXACT_FLOATS):
        return ArrayQuantity(name, table).array_term
    return from_sympy(np.asarray(value) if hasattr(value, "to_numpy") else value, name=name)


def _assignment(values: Mapping[Any, Any], known: Mapping[str, Term]) -> dict[Term, Term]:
    """A matrix also fixes the sizes in its shape."""
    found: dict[Term, Term] = {}
    for name, value in values.items():
        symbol = lookup(name, known)
        term = _value_term(value, str(name))
        for part, number in ((symbol, term), *zip(symbol.shape, term.shape, strict=True)):
            if (found.setdefault(part, number) if part.op is Op.SYMBOL else part) is not number:
                raise ShapeError(f"the value of {text(symbol)} is {describe(term.shape)}, which does not fit")
        least, words = _WHOLE_NUMBERS.get(symbol.domain, (None, ""))
        if least is not None and not _is_allowed(term, least):
            raise InputError(f"{text(symbol)} is a whole number{words}, so it cannot be {value}")
    return found


_WHOLE_NUMBERS = {"integer": (float("-inf"), ""), "natural": (0, " from 0 up"), "size": (1, " from 1 up")}


def _is_allowed(term: Term, least: float) -> bool:
    return term.op is Op.NUMBER and term.data.denominator == 1 and term.data >= least


def _variables(
    names: Sequence[Any], known: Mapping[str, Term], fixed: Mapping[Term, Term]
) -> tuple[Term, ...]:
    symbols = [lookup(name, known) for name in names]
    for at, symbol in enumerate(symbols):
        if symbol in fixed or symbol in symbols[:at]:
            trouble = "given a value" if symbol in fixed else "listed twice"
            raise InputError(f"{text(symbol)} is a variable, and is {trouble}")
    return tuple(substitute(symbol, fixed) for symbol in symbols)
