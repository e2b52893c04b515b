"""Relations, quantifiers, laws and independence."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from symrisk.language import (
    Op,
    Term,
    build,
    law_statements,
    proportionality,
    simplex,
)
from symrisk.language.laws import LAWS
from symrisk.printing.notation import Notation
from symrisk.printing.precedence import Level, Printed


class TermPrinter(Protocol):
    """What a statement needs of the printer, which writes the terms in it."""

    notation: Notation

    def show(self, term: Term, least: Level = ...) -> str: ...
    def small(self, term: Term) -> str: ...
    def sizes(self, term: Term) -> str: ...
    def picked(self, of: Term, indices: Sequence[str]) -> Printed: ...
    def conditioned(self, inside: str, given: Sequence[Term]) -> str: ...


class StatementWriter:
    def __init__(self, printer: TermPrinter) -> None:
        self._printer, self.notation = printer, printer.notation
        self.spell, self.show, self.small = printer.notation.spell, printer.show, printer.small

    def in_simplex(self, column: Term, statements: Sequence[Term]) -> str:
        is_open, others = simplex.stated_of(column, statements) or (False, [])
        space = (
            self.spell("simplex")
            + self.notation.script("_", self._printer.sizes(column))
            + (self.spell("open") if is_open else "")
        )
        further = f" : {self.small(build.all_of(*others))}" if others else ""
        return f"{self.show(column)} {self.spell('in')} {space}{further}"

    def relation(self, term: Term) -> Printed:
        return _statement(self.show(term.args[0]), self.spell(term.data), self.show(term.args[1]))

    def conjunction(self, term: Term) -> Printed:
        if (weights := simplex.subject(term)) is not None:
            return _statement(self.in_simplex(weights, term.args))
        if stated := proportionality.stated(term):
            sign = self.spell("propto") + self.notation.script(
                "_", ",".join(map(self.small, stated.variables))
            )
            return _statement(self.show(stated.left), sign, self.show(stated.right))
        parts = [self.show(term.args[0])] if term.args else [self.notation.words("true")]
        for before, after in pairwise(term.args):
            if before.op is after.op is Op.RELATION and before.args[1] is after.args[0]:
                parts += [self.spell(after.data), self.show(after.args[1])]
            else:
                parts += [self.notation.words("and"), self.show(after)]
        return _statement(*parts)

    def for_all(self, term: Term) -> Printed:
        ranges: list[str] = []
        guards: list[str] = []
        while term.op is Op.FOR_ALL:
            variable, term, first, last, *more = term.args
            ranges.append(
                f"{self.show(variable)} = {self.show(first)}, {self.spell('dots')}, {self.show(last)}"
            )
            guards += map(self.show, more)
        scope = f" {self.notation.words('and')} ".join([*ranges, *guards])
        return _statement(self.show(term), self.notation.words("for"), scope)

    def law(self, term: Term, given: Sequence[Term] = ()) -> Printed:
        subject = term.args[0]
        entrywise = term.op is Op.IID and subject.op is not Op.FAMILY
        indices = "i" if subject.is_column else "ij"
        shown = self._printer.picked(subject, indices).written if entrywise else self.show(subject)
        sign = self.spell("iid" if term.op is Op.IID else "~")
        return _statement(self._printer.conditioned(shown, given), sign, self._law_alone(term))

    def _law_alone(self, term: Term) -> str:
        """What stands after the sign ~."""
        head, parameters = self.spell(f"{term.data} law"), term.args[1:]
        if LAWS[term.data].has_subscript:
            head, parameters = head + self.notation.script("_", self.small(parameters[0])), parameters[1:]
        return (
            head + self.notation.fence("round", ", ".join(map(self.show, parameters))) if parameters else head
        )

    def mixture(self, term: Term) -> Printed:
        subject, parts = term.args[0], []
        for weight, law, indexed in law_statements.components(term):
            shown = f"{self.show(weight, Level.PRODUCT)} {self._law_alone(law)}"
            if indexed:
                index, _, first, last = indexed.args
                below = self.notation.script("_", f"{self.show(index)}={self.small(first)}")
                shown = f"{self.spell('sum')}{below}{self.notation.script('^', self.small(last))} {shown}"
            parts.append(shown)
        return _statement(self.show(subject), self.spell("~"), " + ".join(parts))

    def conditional(self, term: Term) -> Printed:
        statement, *given = term.args
        if statement.op is Op.INDEPENDENT:
            return _statement(self._printer.conditioned(self.show(statement), given))
        return self.law(statement, given)

    def independent(self, term: Term) -> Printed:
        if len(term.args) == 1:
            return _statement(self.show(term.args[0]), self.notation.words("are independent"))
        groups = (self.show(group, Level.OPEN) for group in term.args)
        return _statement(f" {self.spell('independent')} ".join(groups))


def _statement(*parts: str) -> Printed:
    return Printed(" ".join(parts), Level.LOOSE)
