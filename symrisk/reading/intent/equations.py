"""Equations among the givens, seen as ties between letters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symrisk.language import Domain, Op, Problem, Term, build, substitute, subterms
from symrisk.language.conditions import picks
from symrisk.language.term import ONE


class Solved(NamedTuple):
    """A hypothesis with `letter` alone on one side. With a `counter`, it gives each member or entry."""

    letter: Term
    value: Term
    hypothesis: Term
    is_on_the_left: bool
    counter: Term | None = None

    def written_for(self, use: Term) -> Term | None:
        """The defined name that stands for the letter, or for one of its members."""
        if self.counter is None:
            return build.named(self.letter.name, self.value) if use is self.letter else None
        if use.op not in (Op.MEMBER, Op.ENTRY) or use.args[0] is not self.letter:
            return None
        position = use.args[1]
        member = substitute(self.value, {self.counter: position})
        return build.named(self.letter.name, member, [position], "subscript")


def solved_equations(problem: Problem) -> Iterator[Solved]:
    """Those solved for their left side come first."""
    for is_on_the_left in (True, False):
        for hypothesis in problem.hypotheses:
            equation = equation_in(hypothesis)
            if equation is None:
                continue
            alone, value = equation.args if is_on_the_left else equation.args[::-1]
            if hypothesis is equation and alone.op is Op.SYMBOL and alone not in value.free:
                yield Solved(alone, value, hypothesis, is_on_the_left)
            elif _is_each_member(hypothesis, equation, alone) and alone.args[0] not in value.free:
                yield Solved(alone.args[0], value, hypothesis, is_on_the_left, hypothesis.args[0])


def equation_in(hypothesis: Term) -> Term | None:
    """The equation that a hypothesis states, perhaps for every value of some indices."""
    while hypothesis.op is Op.FOR_ALL:
        hypothesis = hypothesis.args[1]
    return hypothesis if hypothesis.op is Op.RELATION and hypothesis.data == "=" else None


def _is_each_member(hypothesis: Term, equation: Term, side: Term) -> bool:
    if hypothesis.op is not Op.FOR_ALL or side.op not in (Op.MEMBER, Op.ENTRY):
        return False
    index, statement, first, last, *guards = hypothesis.args
    is_whole = statement is equation and first is ONE and not guards
    whole = side.args[0]
    is_list = whole.op is Op.FAMILY or (whole.op is Op.SYMBOL and whole.is_column)
    return is_whole and is_list and picks(side)[0] == (index, last)


def letters_in(*terms: Term) -> set[Term]:
    """The free variables, less those that only give a size."""
    free = {variable for term in terms for variable in term.free}
    shapes = {v for part in subterms(*terms) for size in part.shape for v in size.free}
    return {v for v in free if v.domain is not Domain.SIZE or v not in shapes}


def can_be_solved_for(hypothesis: Term, letter: Term) -> bool:
    """Whether there are as many equations as the letter has entries. XᵀXb = Xᵀy fixes b, and not y."""
    return hypothesis.op is Op.FOR_ALL or letter.shape == hypothesis.args[0].shape
