"""A user's own calculation, checked one relation at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, Self

from symrisk.deriving.derivation import Typeset, chain, holds_where
from symrisk.errors import InputError, SymriskError
from symrisk.language import Problem, Term, build
from symrisk.language.conditions import conditions
from symrisk.language.term import STATEMENTS
from symrisk.printing import Line, Prose, prose, text

_DOWNWARD = {"<": "<=", "prec": "preceq", "<=": "<=", "preceq": "preceq"}
_UPWARD = {">": ">=", "succ": "succeq", ">=": ">=", "succeq": "succeq"}
_WEAK = _DOWNWARD | _UPWARD


class StepVerdict(Protocol):
    @property
    def status(self) -> str: ...


class StepError(SymriskError):
    """A step was not proved. `verdict` says whether it is false, with a counterexample, or undecided."""

    def __init__(self, cause: str, verdict: StepVerdict) -> None:
        super().__init__(cause)
        self.verdict = verdict


class Calculation(Typeset):
    """Starts from the problem's goal. `read(value, like)` makes a term of what a user hands to a step.

    `like` is the last line, whose shape a bare I or 0 takes.
    """

    def __init__(
        self,
        problem: Problem,
        decide: Callable[[Problem], StepVerdict],
        read: Callable[[Any, Term], Term] = lambda term, _: term,
    ) -> None:
        if problem.goal.op in STATEMENTS:
            raise InputError("a calculation starts from an expression, not from a statement")
        self._problem, self._decide, self._read = problem, decide, read
        self.start = problem.goal
        self.lines: tuple[Line, ...] = ()
        self.verdicts: tuple[StepVerdict, ...] = ()

    @property
    def term(self) -> Term:
        return self.lines[-1].term if self.lines else self.start

    @property
    def _reading(self) -> Prose:
        return self._problem.notable_reading

    @property
    def sign(self) -> str:
        """How the start compares with the last line."""
        signs = [line.sign for line in self.lines if line.sign != "="]
        strict = [sign for sign in signs if _WEAK[sign] != sign]
        return next(iter(strict or signs), "=")

    @property
    def conclusion(self) -> Term:
        return build.relation(self.start, self.sign, self.term)

    @property
    def conditions(self) -> tuple[Term, ...]:
        """What the lines need in order to be defined, beyond what the start and the givens do."""
        known = {*conditions(self.start, *self._problem.hypotheses), *self._problem.hypotheses}
        more = (c for c in conditions(*(line.term for line in self.lines)) if c not in known)
        return tuple(c for c in more if self._decide(self._problem.asking(c)).status != "proved")

    def step(self, sign: str, value: Any, reason: str = "") -> Self:
        """Add a line if it is proved. If it is not, raise StepError and leave the calculation as it was."""
        if sign != "=" and sign not in _WEAK:
            raise InputError(f"a step's sign is one of =, {', '.join(_WEAK)}, not {sign!r}")
        if "=" not in (sign, self.sign) and _WEAK[sign] != _WEAK[self.sign]:
            raise InputError(f"a calculation that has used {self.sign} cannot go on with {sign}")
        term = self._read(value, self.term)
        claim = build.relation(self.term, sign, term)
        earlier = conditions(self.start, *(line.term for line in self.lines))
        problem = self._problem.asking(claim)
        verdict = self._decide(problem.assuming(*earlier) if earlier else problem)
        if verdict.status != "proved":
            raise StepError(f"step {len(self.lines) + 1}, {text(claim)}, is not proved\n{verdict}", verdict)
        self.lines += (Line(sign, term, (reason,) if reason else ()),)
        self.verdicts += (verdict,)
        return self

    def eq(self, value: Any, reason: str = "") -> Self:
        return self.step("=", value, reason)

    def le(self, value: Any, reason: str = "") -> Self:
        """Between matrices, this and the next three are the semidefinite order."""
        return self.step("<=" if self.term.is_scalar else "preceq", value, reason)

    def lt(self, value: Any, reason: str = "") -> Self:
        return self.step("<" if self.term.is_scalar else "prec", value, reason)

    def ge(self, value: Any, reason: str = "") -> Self:
        return self.step(">=" if self.term.is_scalar else "succeq", value, reason)

    def gt(self, value: Any, reason: str = "") -> Self:
        return self.step(">" if self.term.is_scalar else "succ", value, reason)

    def paragraphs(self, form: str) -> list[str]:
        return [
            chain(self.start, self.lines, form),
            *(prose(note, form) for note in holds_where(self.conditions)),
        ]
