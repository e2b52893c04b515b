"""A derivation as its reader gets it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from symrisk import printing
from symrisk.caches import one_call
from symrisk.console import printable
from symrisk.deriving.chain import Chain, operators
from symrisk.deriving.line_proofs import can_hold
from symrisk.deriving.reasons import listed, named
from symrisk.deriving.shortest_form import MOMENTS
from symrisk.deriving.strategy import obstacle, put_in, work_out
from symrisk.errors import InputError, Undecided
from symrisk.kernel import Theorem, root_goal
from symrisk.language import Given, Op, Problem, Term, substitute
from symrisk.printing import Line, Prose, prose, summands, text

Converter = Callable[[Term], Any]
_CHAINS = {"latex": printing.chain_latex, "markdown": printing.chain_markdown, "text": printing.chain_text}


class Typeset:
    """Something that has paragraphs in each of the forms "latex", "markdown" and "text"."""

    def paragraphs(self, form: str) -> list[str]:
        raise NotImplementedError

    @property
    def _reading(self) -> Prose:
        """How input that was left open was read. Only the outermost result says it."""
        return ()

    def _with_reading(self, form: str) -> list[str]:
        return (
            [*self.paragraphs(form), prose(self._reading, form)] if self._reading else self.paragraphs(form)
        )

    def latex(self, standalone: bool = False) -> str:
        """A fragment that needs amsmath and amssymb only, or else a whole document."""
        if standalone:
            return printing.standalone("\n".join(self._with_reading("latex")))
        # A fragment is pasted into the user's own text, so the reading is a comment.
        comment = [f"% {prose(self._reading, 'latex')}"] if self._reading else []
        return "\n".join([*comment, *self.paragraphs("latex")])

    def markdown(self) -> str:
        return "\n\n".join(self._with_reading("markdown"))

    def __str__(self) -> str:
        return printable("\n".join(self._with_reading("text")))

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

    @classmethod
    def of(cls, chain: Chain) -> Self:
        lines, theorems = tuple(chain.lines), tuple(chain.theorems)
        return cls(chain.problem, chain.problem.goal, lines, theorems, tuple(chain.conditions))

    @property
    def term(self) -> Term:
        return self.lines[-1].term if self.lines else self.start

    @property
    def _reading(self) -> Prose:
        return self.problem.notable_reading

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
        return _continued(self, values, givens)

    def paragraphs(self, form: str) -> list[str]:
        opening = [Line("=", self.start)] if self.name else []
        notes = holds_where(self.conditions)
        if self.unevaluated:
            notes.append(("The givens do not settle ", *named(self.unevaluated), "."))
        return [
            chain(self.name or self.start, [*opening, *self.lines], form),
            *(prose(n, form) for n in notes),
        ]


@one_call()
def derivation(problem: Problem, convert: Converter | None = None) -> Derivation:
    """The closed form of an expression, with steps. Raises Undecided if no step can be made."""
    steps = Chain(problem)
    work_out(steps)
    found = _as_closed_form(steps, convert)
    if found.lines and all(term.op in MOMENTS for term in found.unevaluated):
        return found
    if found.unevaluated:
        failure = f"no closed form was found for {text(found.unevaluated[0])}"
    else:
        failure = f"no shorter form was found for {text(problem.goal)}"
    cause = obstacle(steps)
    raise Undecided(f"{failure}: {cause}" if cause else failure)


def _as_closed_form(steps: Chain, convert: Converter | None) -> Derivation:
    """A closed form was asked for, so the derivation says which operators are left."""
    unevaluated = tuple(dict.fromkeys(operators(steps.current)))
    return replace(Derivation.of(steps), unevaluated=unevaluated, convert=convert)


@one_call()
def _continued(before: Derivation, values: Mapping[Term, Term], givens: Sequence[Given]) -> Derivation:
    """The first new theorem says that the start, with the values put in, equals the first new line."""

    def put(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(substitute(term, values) for term in terms)

    old = [replace(g, statements=put(g.statements), defines=put(g.defines)) for g in before.problem.givens]
    start, last = put((before.problem.goal, before.term))
    steps = Chain(Problem((*old, *givens), start).assuming(*put(before.conditions)))
    if before.conditions and not can_hold(steps.prover, root_goal(before.problem), steps.goal):
        (needed,) = holds_where(before.conditions)
        raise InputError(f"the result does not hold with these values. {prose(needed, 'text')}")
    steps.conditions += put(before.conditions)
    put_in(steps, last, values)
    after = _as_closed_form(steps, before.convert)
    lines, theorems = before.lines + after.lines, before.theorems + after.theorems
    return replace(after, start=before.start, lines=lines, theorems=theorems, name=before.name)
