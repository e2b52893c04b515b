"""A risk as its reader gets it: a summary; or the setting, the proved steps and then the values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import islice
from typing import Any, Self

import sympy as sp

from symrisk.bridge.numerical import Numerical
from symrisk.bridge.sympy_names import latex_name
from symrisk.deriving import Derivation
from symrisk.deriving.derivation import chain, holds_where
from symrisk.deriving.reasons import named
from symrisk.deriving.rewrites import added
from symrisk.language import SCALAR, ZERO, Domain, Op, Term, build, subterms
from symrisk.linear_algebra.numerical_note import numerical_note
from symrisk.models import theory
from symrisk.models.letters import Letters
from symrisk.models.model_setting import ModelSetting
from symrisk.printing import Line, Prose, latex, prose, text
from symrisk.printing.layout import PAGE
from symrisk.printing.line_breaks import break_rows
from symrisk.printing.widths import width

_MOST_ENTRIES_SHOWN = 36
_MOST_NODES_SHOWN = 300
_LONGEST_NUMBER, _DIGITS = 24, 6
_WIDEST_VALUE, _WIDEST_ROW, _INDENT = 0.6 * PAGE, 0.75 * PAGE, 20.0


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


def presented(setting: ModelSetting, values: Sequence[Any], are_explicit: bool) -> RiskDerivation:
    """`values` are those of the three parts."""
    letters, total = setting.letters, sp.Add(*values)
    steps, parts = theory.worked(setting.shown)
    shown = [value for value, part in zip(values, parts, strict=True) if part is not ZERO]
    is_short = are_explicit and not letters.is_numerical and all(map(_is_short, shown))
    rounded = _rounded(values) if not is_short and total.is_number else ()
    numerical = _numerical_note(setting)
    proved: dict[str, Any] = {field.name: getattr(steps, field.name) for field in fields(steps)}
    proved["convert"] = partial(_always, total)
    return RiskDerivation(
        **proved,
        definitions=_definitions(setting, [steps.start, *(line.term for line in steps.lines)]),
        sizes=tuple(_equations(letters, of_sizes=True)),
        values=tuple(_equations(letters, of_sizes=False)),
        evaluated=_evaluated(letters, shown) if is_short else (),
        assumed=tuple(letters.conditions),
        remark=(*rounded, *[" "] * bool(rounded and numerical), *numerical),
    )


def _always(value: Any, _: Term) -> Any:
    """Stands where a lambda would not pickle."""
    return value


def _definitions(setting: ModelSetting, terms: Sequence[Term]) -> tuple[Term, ...]:
    """The names that the terms use, and what the letters of the general theorem stand for."""
    meanings = setting.meanings() if setting.shown is setting.general else {}
    letters = [build.named(letter.name, value) for letter, value in meanings.items()]
    used = set(subterms(*terms, *letters))
    names = dict.fromkeys([*setting.shown.names, *letters, *setting.letters.definitions])
    return tuple(name for name in names if name in used)


def _equations(letters: Letters, of_sizes: bool) -> Iterator[Term]:
    for letter, quantity in letters.values.items():
        is_size = letter.op is Op.SYMBOL and letter.domain is Domain.SIZE
        if is_size == of_sizes and quantity.count <= _MOST_ENTRIES_SHOWN and not quantity.is_measured:
            value = letters.term(quantity.value)
            if text(value) != text(letter) and width(latex(value)) <= _WIDEST_VALUE:
                yield build.equation(
                    letter if letter.is_scalar else build.symbol(letter.name, *value.shape), value
                )


def _is_short(value: Any) -> bool:
    parts = list(islice(sp.preorder_traversal(value), _MOST_NODES_SHOWN + 1))
    numbers = (max(abs(part.p), part.q) for part in parts if isinstance(part, sp.Rational))
    return len(parts) <= _MOST_NODES_SHOWN and max(numbers, default=0) < 10**_LONGEST_NUMBER


def _evaluated(letters: Letters, values: Sequence[Any]) -> tuple[Line, ...]:
    lines = [Line("=", build.add(*map(letters.term, values or [sp.S.Zero])), ("put in the values",))]
    if len(values) > 1 and (total := sp.Add(*values)).is_number:
        lines.append(Line("=", letters.term(total), ("add",)))
    return tuple(lines)


def _rounded(values: Sequence[Any]) -> Prose:
    *parts, total = (f"{value.evalf(_DIGITS)}" for value in (*values, sp.Add(*values)))
    said = ", ".join(f"{label} {part}" for label, part in zip(theory.LABELS, parts, strict=True))
    return (f"At the given values the risk is about {total}: {said}.",)


def summary(setting: ModelSetting, values: Mapping[str, Any], are_explicit: bool, form: str) -> list[str]:
    """The three parts, their total, and any more. Parts that stay formulas keep their letters."""
    letters, notes = setting.letters, holds_where(setting.letters.conditions)
    rows = dict(values)
    if not are_explicit:
        parts = theory.worked(setting.shown)[1]
        formulas = (*parts, added(parts, SCALAR))
        rows |= zip(values, formulas, strict=False)
        meanings = [build.equation(name, name.args[0]) for name in _definitions(setting, formulas)]
        meanings += _equations(letters, of_sizes=False)
        notes = [("Here ", *named(meanings), "."), *notes] if meanings else notes
    notes.append(_numerical_note(setting))
    return [*table(list(rows.items()), form), *(prose(note, form) for note in notes if note)]


def _numerical_note(setting: ModelSetting) -> Prose:
    letters = setting.letters
    return numerical_note(letters.ranks_used(setting.design)) if letters.is_numerical else ()


def table(rows: Sequence[tuple[str, Any]], form: str) -> list[str]:
    """Labelled terms or SymPy values, as paragraphs in the form "latex", "markdown" or "text"."""
    if form == "text":
        width = 2 + max(len(label) for label, _ in rows)
        return [f"{label:<{width}}{written(value, form)}" for label, value in rows]
    body = " \\\\\n".join(rf"\text{{{label}}} &= {_in_rows(value, form)}" for label, value in rows)
    if form == "latex":
        return [f"\\begin{{align*}}\n{body}\n\\end{{align*}}"]
    return [f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"]


def _in_rows(value: Any, form: str) -> str:
    """Broken to fit the page. A SymPy fraction cannot be broken, so one that is too wide is described."""
    rows = break_rows(written(value, form), _WIDEST_ROW, _INDENT)
    if not isinstance(value, Term) and max(map(width, rows)) > _WIDEST_ROW:
        return written(value, form, is_long=True)
    return " \\\\\n&\\qquad {}".join(rows)


def written(value: Any, form: str, is_long: bool = False) -> str:
    """In the form "text", or else for math mode. A value too long to read is rounded or described."""
    if isinstance(value, Term):
        return text(value) if form == "text" else latex(value)
    symbols = sorted(value.atoms(sp.Symbol, sp.MatrixSymbol), key=str)
    # SymPy would copy a name into LaTeX as it stands.
    show = str if form == "text" else partial(sp.latex, symbol_names={s: latex_name(s.name) for s in symbols})
    is_numerical = value.has(Numerical)
    if not (is_long or is_numerical) and _is_short(value):
        return show(value.xreplace({number: sp.Float(number, _DIGITS) for number in value.atoms(sp.Float)}))
    kind = "a numerical function of " if is_numerical else "a long expression in "
    words, shown = (kind, symbols) if symbols else ("about ", [value.evalf(_DIGITS)])
    return (words if form == "text" else rf"\text{{{words}}} ") + ", ".join(map(show, shown))
