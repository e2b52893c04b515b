"""A setting stated in LaTeX, what the engine makes of it, and the values that are put in last."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import sympy as sp

from symrisk.bridge.explicit import Evaluator
from symrisk.bridge.numerical import rounded
from symrisk.caches import across_calls
from symrisk.deriving import derivation
from symrisk.deriving.derivation import Typeset
from symrisk.errors import InputError, Undecided
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.kernel import Theorem, root_goal
from symrisk.language import Op, Term, build
from symrisk.linear_algebra.quantities import Quantity, as_real
from symrisk.models import theory
from symrisk.models.letters import Letters
from symrisk.printing import Prose, prose, text
from symrisk.prover.closed_forms import closed_form
from symrisk.prover.tactics import new_prover
from symrisk.reading import read_problem
from symrisk.topics.open_conditions import Condition, in_words

_MOST_BITS_SHOWN = 64


@dataclass(frozen=True)
class Theory:
    """Givens at symbolic sizes. Whatever a method returns, the kernel has confirmed."""

    givens: tuple[str, ...]

    def also(self, *givens: str) -> Theory:
        return Theory((*self.givens, *givens))

    def term(self, formula: str) -> Term:
        return _read(self, formula)[1]

    @property
    def premises(self) -> theory.Premises:
        return _read(self, "0")[0]

    def proved(self, claim: str) -> Theorem:
        return _proved(self, claim)

    def derived(self, formula: str) -> Term:
        """The closed form that `derive` ends with."""
        return derived(*_read(self, formula))

    def solved(self, formula: str) -> Term:
        """The closed form of a recurrence, without the cost of steps that nobody reads."""
        return _solved(*_read(self, formula))

    def evaluated(self, term: Term, scalars: Mapping[str, Any]) -> Any:
        """At SymPy scalars that symrisk has made, such as the root of a polynomial."""
        return Evaluator({self.term(name): value for name, value in scalars.items()})(term)

    def at(self, values: Mapping[str, Quantity]) -> Values:
        """The sizes are read off the values."""
        terms = {self.term(name): quantity for name, quantity in values.items()}
        sizes = {
            size: Quantity.read(length, size.name)
            for term, quantity in terms.items()
            for size, length in zip(term.shape, quantity.shape, strict=True)
            if size.op is Op.SYMBOL
        }
        return Values(self, {**sizes, **terms}, values.get("X"))


@across_calls
def _read(stated: Theory, formula: str) -> tuple[theory.Premises, Term]:
    problem = read_problem(formula, stated.givens)
    return theory.Premises(problem.hypotheses, problem.definitions), problem.goal


@across_calls
def _proved(stated: Theory, claim: str) -> Theorem:
    return theory.certified(*_read(stated, claim))


@across_calls
def _solved(premises: theory.Premises, term: Term) -> Term:
    found = closed_form(new_prover(), root_goal(premises.problem(term)), term)
    if found is None:
        raise Undecided(f"no closed form was found for {text(term)}")
    theory.certified(premises, build.equation(term, found))
    return found


@across_calls
def derived(premises: theory.Premises, term: Term) -> Term:
    found = derivation(premises.problem(term))
    if found.unevaluated or found.conditions:
        raise Undecided(f"the setting does not settle {text(term)}")
    return found.term


class Values:
    """A theory's letters, with a value for each. Results are SymPy."""

    def __init__(self, stated: Theory, values: Mapping[Term, Quantity], design: Quantity | None) -> None:
        self._stated, self.letters = stated, Letters(values.values(), design)
        for letter, quantity in values.items():
            self.letters.assign(letter, quantity)

    def __call__(self, term: Term) -> Any:
        found = self.letters.explicit(term)
        return self.as_written(term) if found is None else found

    def as_written(self, term: Term) -> Any:
        """Without bringing it over one denominator."""
        with suppress(NotExplicit):
            return self._by_entries(term)
        return self.letters.value(term)

    def closed_form(self, formula: str) -> Any:
        """Of a sum or a moment, multiplied out. That cancels badly in floats, so rounding comes last."""
        expanded = theory.closed_form(*_read(self._stated, formula))[0]
        found = self.letters.exact(expanded)
        found = sp.expand(self.as_written(expanded)) if found is None else found
        return rounded(found) if self.letters.is_numerical else found

    @property
    def note(self) -> Prose:
        return (
            "This is numerical: the data is measured, and the result is rounded.",
        ) * self.letters.is_numerical

    @cached_property
    def _by_entries(self) -> Evaluator:
        return Evaluator({letter: quantity.value for letter, quantity in self.letters.values.items()})


@dataclass(frozen=True, repr=False, kw_only=True)
class Summary(Typeset):
    """Values by name. `theorems` say how they add up, and `conditions` what is taken for granted."""

    theorems: tuple[Theorem, ...] = field(compare=False)
    assumed: tuple[Condition, ...] = ()
    note: Prose = ()  # says that it is numerical, if it is

    @property
    def is_numerical(self) -> bool:
        return bool(self.note)

    @property
    def conditions(self) -> tuple[str, ...]:
        return in_words(self.assumed)

    def paragraphs(self, form: str) -> list[str]:
        names = [own.name for own in fields(self) if not own.kw_only]
        notes = [("This holds where ", " and ".join(self.conditions), ".")] if self.conditions else []
        rows = {name.replace("_", " "): _readable(getattr(self, name)) for name in names}
        return [_table(rows, form), *(prose(note, form) for note in (*notes, self.note) if note)]


def _readable(value: Any) -> Any:
    """An exact number can run to pages, so a long one is shown rounded."""
    is_long = value.is_Float or (
        value.is_Rational and max(abs(value.p), value.q).bit_length() > _MOST_BITS_SHOWN
    )
    return value.evalf(6) if is_long else value


def _table(rows: Mapping[str, Any], form: str) -> str:
    if form == "text":
        width = max(map(len, rows)) + 2
        return "\n".join(f"{label:<{width}}{value}" for label, value in rows.items())
    body = " \\\\\n".join(rf"\text{{{label}}} &= {sp.latex(value)}" for label, value in rows.items())
    opening, closing = (r"\[", r"\]") if form == "latex" else ("$$", "$$")
    return "\n".join([opening, r"\begin{aligned}", body, r"\end{aligned}", closing])


def scalar(value: Any, name: str) -> Quantity:
    quantity = Quantity.read(value, name).expect(1, 1)
    if quantity.entries is None:
        raise InputError(f"{name} must be a scalar, not the matrix expression {value}")
    return quantity


def column(value: Any, name: str) -> Quantity:
    quantity = Quantity.read(value, name)
    return quantity.expect(quantity.shape[0], 1)


def positive(value: Any, name: str) -> Quantity:
    quantity = scalar(value, name)
    if as_real(quantity.value).is_positive is False:
        raise InputError(f"{name} must be positive, and it is {quantity.value}")
    return quantity


def count(value: Any, name: str, least: int = 1) -> Quantity:
    quantity = scalar(value, name)
    if quantity.value.is_integer is False or is_seen(sp.Lt, quantity.value, least):
        raise InputError(f"{name} must be a whole number from {least} up, not {quantity.value}")
    return quantity


def is_seen(relation: Any, left: Any, right: Any) -> bool:
    """Whether a SymPy relation is seen to hold at all real values of the symbols."""
    return relation(as_real(sp.Add(left, -right)), 0) is sp.true
