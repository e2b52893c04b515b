"""The derivation of a risk as its reader gets it: the setting, the proved steps, and then the values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import sympy as sp

from symrisk.deriving import Derivation
from symrisk.deriving.reasons import named
from symrisk.deriving.record import chain, holds_where
from symrisk.language import ZERO, Domain, Op, Term, build, subterms
from symrisk.models import theory
from symrisk.models.letters import Letters
from symrisk.models.setting import Setting
from symrisk.printing import Line, Prose, prose, text

_MOST_ENTRIES_SHOWN = 36
_MOST_CHARACTERS_SHOWN = 600
_LONGEST_NUMBER, _DIGITS = 24, 6


@dataclass(frozen=True, repr=False)
class RiskDerivation(Derivation):
    """The kernel proved `lines`, over letters. `evaluated` goes on with the values put in."""

    definitions: tuple[Term, ...] = ()
    sizes: tuple[Term, ...] = ()  # equations
    values: tuple[Term, ...] = ()  # equations, for the values that are small enough to show
    evaluated: tuple[Line, ...] = ()
    assumed: tuple[Term, ...] = ()
    remark: Prose = ()  # stands in for values that are too long to set

    @property
    def letters(self) -> list[Term]:
        roots = (*self.definitions, *self.problem.hypotheses, *self.values, self.start)
        return [term for term in subterms(*roots) if term.op is Op.SYMBOL and term.domain is not Domain.SIZE]

    def brief(self) -> Self:
        """With the formula alone in place of the steps to it."""
        return replace(self, lines=tuple(line._replace(reason=()) for line in self.lines[-1:]))

    def steps(self, form: str = "latex") -> str:
        """The calculation without its setting, in the form "latex", "markdown" or "text"."""
        opening = [Line("=", self.start)] if self.name else []
        return chain(self.name or self.start, [*opening, *self.lines, *self.evaluated], form)

    def paragraphs(self, form: str) -> list[str]:
        equations = [build.equation(name, name.args[0]) for name in self.definitions]
        before: list[Prose] = [
            ("Let ", *named(equations), "."),
            ("Assume ", *named(self.problem.hypotheses), "."),
        ]
        before += [("The values are ", *named(self.values), ".")] if self.values else []
        unstated = [condition for condition in self.assumed if condition not in self.problem.hypotheses]
        after = [prose(note, form) for note in (self.remark, *holds_where(unstated)) if note]
        return ["\n".join(prose(sentence, form) for sentence in before), self.steps(form), *after]


def presented(setting: Setting, values: Sequence[Any], are_explicit: bool) -> RiskDerivation:
    """`values` are those of the three parts."""
    letters, total = setting.letters, sp.Add(*values)
    steps, parts = theory.worked(setting.shown)
    shown = [value for value, part in zip(values, parts, strict=True) if part is not ZERO]
    is_short = are_explicit and all(map(_is_short, shown))
    return RiskDerivation(
        **{field.name: getattr(steps, field.name) for field in fields(steps)} | {"convert": lambda _: total},
        definitions=_definitions(setting, steps),
        sizes=tuple(_equations(letters, of_sizes=True)),
        values=tuple(_equations(letters, of_sizes=False)),
        evaluated=_evaluated(letters, shown) if is_short else (),
        assumed=tuple(letters.conditions),
        remark=_rounded(values) if not is_short and total.is_number else (),
    )


def _definitions(setting: Setting, steps: Derivation) -> tuple[Term, ...]:
    """The names that the steps use, and what the letters of the general theorem stand for."""
    meanings = setting.meanings() if setting.shown is setting.general else {}
    letters = [build.named(letter.name, value) for letter, value in meanings.items()]
    used = set(subterms(steps.start, *(line.term for line in steps.lines), *letters))
    names = dict.fromkeys([*setting.shown.names, *letters, *setting.letters.definitions])
    return tuple(name for name in names if name in used)


def _equations(letters: Letters, of_sizes: bool) -> Iterator[Term]:
    for letter, quantity in letters.values.items():
        is_size = letter.op is Op.SYMBOL and letter.domain is Domain.SIZE
        if is_size == of_sizes and len(quantity.entries or ()) <= _MOST_ENTRIES_SHOWN:
            value = letters.term(quantity.value)
            if text(value) != text(letter):
                yield build.equation(
                    letter if letter.is_scalar else build.symbol(letter.name, *value.shape), value
                )


def _is_short(value: Any) -> bool:
    longest = max((max(abs(number.p), number.q) for number in value.atoms(sp.Rational)), default=0)
    return longest < 10**_LONGEST_NUMBER and len(str(value)) <= _MOST_CHARACTERS_SHOWN


def _evaluated(letters: Letters, values: Sequence[Any]) -> tuple[Line, ...]:
    lines = [Line("=", build.add(*map(letters.term, values or [sp.S.Zero])), ("put in the values",))]
    if len(values) > 1 and (total := sp.Add(*values)).is_number:
        lines.append(Line("=", letters.term(total)))
    return tuple(lines)


def _rounded(values: Sequence[Any]) -> Prose:
    *parts, total = (f"{value.evalf(_DIGITS)}" for value in (*values, sp.Add(*values)))
    said = ", ".join(f"{label} {part}" for label, part in zip(theory.LABELS, parts, strict=True))
    return (f"At the given values the risk is about {total}: {said}.",)


def written(value: Any, form: str) -> str:
    """A value for a summary, in the form "text" or else in LaTeX. One too long to read is rounded."""
    show = str if form == "text" else sp.latex
    if _is_short(value):
        return show(value)
    rounded = value.evalf(_DIGITS)
    if len(str(rounded)) <= _MOST_CHARACTERS_SHOWN or not value.is_rational_function():
        return (
            ("about " if form == "text" else r"\text{about } ") + show(rounded)
            if rounded != value
            else show(value)
        )
    words = "a long rational function of "
    symbols = ", ".join(map(show, sorted(value.free_symbols, key=str)))
    return words + symbols if form == "text" else rf"\text{{{words}}} {symbols}"
