"""A derivation as its reader gets it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from symrisk import printing
from symrisk.console import printable
from symrisk.deriving.reasons import listed, named
from symrisk.errors import InputError
from symrisk.kernel import Theorem
from symrisk.language import Given, Op, Problem, Term
from symrisk.printing import Line, Prose, prose, summands

Converter = Callable[[Term], Any]
_CHAINS = {"latex": printing.chain_latex, "markdown": printing.chain_markdown, "text": printing.chain_text}


class Typeset:
    """Something that has paragraphs in each of the forms "latex", "markdown" and "text"."""

    def paragraphs(self, form: str) -> list[str]:
        raise NotImplementedError

    def latex(self, standalone: bool = False) -> str:
        """A fragment that needs amsmath and amssymb only, or else a whole document."""
        body = "\n".join(self.paragraphs("latex"))
        return printing.standalone(body) if standalone else body

    def markdown(self) -> str:
        return "\n\n".join(self.paragraphs("markdown"))

    def __str__(self) -> str:
        return printable("\n".join(self.paragraphs("text")))

    def __repr__(self) -> str:
        return str(self)

    def _repr_latex_(self) -> str:
        return self.latex()

    def _repr_markdown_(self) -> str:
        return self.markdown()


def chain(start: Term, lines: Sequence[Line], form: str) -> str:
    return _CHAINS[form](start, lines)


def in_words(condition: Term) -> Prose:
    left = condition.args[0]
    if condition.op is Op.RELATION and condition.data == "!=" and left.op is Op.DETERMINANT:
        return (left.args[0], " is invertible")
    return (condition,)


def holds_where(conditions: Sequence[Term]) -> list[Prose]:
    """One sentence, or none if there are no conditions."""
    return (
        [("This holds where ", *listed(map(in_words, conditions), ", ", " and "), ".")] if conditions else []
    )


@dataclass(frozen=True, repr=False)
class Derivation(Typeset):
    """`start`, then each of `lines`. The kernel made one of `theorems` for each line."""

    problem: Problem
    start: Term
    lines: tuple[Line, ...]
    theorems: tuple[Theorem, ...]
    conditions: tuple[Term, ...] = ()  # what the result needs beyond what the givens and the start do
    unevaluated: tuple[Term, ...] = ()  # the operators in the result that the givens do not settle
    name: Term | None = None
    convert: Converter | None = field(default=None, compare=False)

    @property
    def term(self) -> Term:
        return self.lines[-1].term if self.lines else self.start

    @cached_property
    def result(self) -> Any:
        """The last line, as `convert` makes it."""
        return self.convert(self.term) if self.convert else self.term

    def labelled(self, labels: Sequence[str | None], line: int = -1) -> Self:
        """With a labelled brace under each summand of a line. None leaves a summand bare."""
        lines = list(self.lines)
        if len(labels) != (count := len(summands(lines[line].term))):
            raise InputError(f"{len(labels)} labels were given for {count} summands")
        lines[line] = lines[line]._replace(labels=tuple(labels))
        return replace(self, lines=tuple(lines))

    def named(self, name: Term) -> Self:
        """Opening with `name = start`. Only the look of the name counts."""
        return replace(self, name=name)

    def substituting(self, values: Mapping[Term, Term], givens: Sequence[Given] = ()) -> Derivation:
        """Continued with values for some symbols, sizes among them, and under any more givens.

        The first new line has the old summands in their order, unless one of them is 0.
        """
        from symrisk.deriving.strategy import continued  # which makes derivations, so it imports this module

        return continued(self, values, givens)

    def paragraphs(self, form: str) -> list[str]:
        opening = [Line("=", self.start)] if self.name else []
        notes = holds_where(self.conditions)
        if self.unevaluated:
            notes.append(("The givens do not settle ", *named(self.unevaluated), "."))
        return [
            chain(self.name or self.start, [*opening, *self.lines], form),
            *(prose(n, form) for n in notes),
        ]
