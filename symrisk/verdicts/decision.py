"""What was found out about a claim. What is dear to work out is worked out when it is first read."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from symrisk import printing
from symrisk.errors import Place
from symrisk.kernel import Theorem
from symrisk.language import Problem, Term
from symrisk.refuter import Counterexample, Findings
from symrisk.verdicts import needs

if TYPE_CHECKING:
    from symrisk.deriving import Explanation

Status = Literal["proved", "refuted", "ill-formed", "tested", "unknown"]


@dataclass(frozen=True, repr=False, eq=False)
class Decision:
    """`problem` is None if the input was not read; `place` then points at the trouble."""

    status: Status
    problem: Problem | None
    reason: str = ""
    place: Place | None = None
    theorem: Theorem | None = None
    findings: Findings | None = None
    impossible: Term | None = None  # the condition that fails everywhere, if the claim is defined nowhere
    source: tuple[Any, tuple[Any, ...]] | None = field(default=None)  # the claim and givens as handed in

    def __bool__(self) -> bool:
        """True only if proved, so that `assert prove(...)` can fail."""
        return self.status == "proved"

    @property
    def counterexample(self) -> Counterexample | None:
        return self.findings.counterexample if self.findings and self.status == "refuted" else None

    @property
    def defaults(self) -> list[str]:
        """What the givens left open, as the reader settled it."""
        defaults = self.problem.defaults if self.problem else ()
        return [printing.prose(default.words, "text") for default in defaults]

    @cached_property
    def conditions(self) -> list[Term]:
        """What it takes, beyond the givens, for both sides to be defined."""
        is_open = self.problem is not None and self.status in ("proved", "tested")
        return needs.open_conditions(self.problem) if self.problem and is_open else []

    @cached_property
    def unneeded(self) -> list[needs.Unneeded]:
        return needs.unneeded(self.problem, self.conditions) if self.problem and self else []

    @property
    def classical(self) -> tuple[str, ...]:
        """The known theorems that the proof rests on."""
        return self.theorem.classical if self.theorem else ()

    @cached_property
    def steps(self) -> Explanation | None:
        from symrisk.deriving import explanation

        return explanation(self.problem, self.theorem) if self.problem and self else None
