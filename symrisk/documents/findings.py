"""What checking finds: plain data, which the output modules render."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

VERIFIED = ("proved", "conditional")
FLAGGED = ("refuted", "ill-formed", "unexpected")
UNDECIDED = ("tested", "unknown")
STATUSES = (*FLAGGED, *VERIFIED, "given", "expected", "skipped", *UNDECIDED)


@dataclass(frozen=True)
class Finding:
    """One link of one chain. The place is its relation sign, or what a repair would change."""

    file: str
    cell: int | None  # of a notebook, counted from 1 among all its cells
    line: int
    column: int
    end_column: int
    source_line: str
    statement: str  # in LaTeX, with the author's macros written out
    status: str
    reason: str = ""
    conditions: tuple[str, ...] = ()
    counterexample: tuple[str, ...] = ()
    repair: str = ""  # the statement with the edit that makes it provable
    comments: tuple[str, ...] = ()  # that would settle it

    @property
    def place(self) -> str:
        return f"{self.file}{f':cell {self.cell}' if self.cell else ''}:{self.line}:{self.column}"

    def record(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, repr=False)
class Report:
    """The findings of `check`, in the order of the text."""

    findings: tuple[Finding, ...]
    notices: tuple[str, ...] = ()  # trouble that did not stop the check, such as a missing \input
    files: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __bool__(self) -> bool:
        """True if nothing is flagged, so that `assert check(...)` can fail."""
        return not self.flagged

    def _having(self, statuses: tuple[str, ...]) -> list[Finding]:
        return [finding for finding in self.findings if finding.status in statuses]

    @property
    def flagged(self) -> list[Finding]:
        return self._having(FLAGGED)

    @property
    def verified(self) -> list[Finding]:
        return self._having(VERIFIED)

    @property
    def undecided(self) -> list[Finding]:
        return self._having(UNDECIDED)

    @property
    def counts(self) -> Counter[str]:
        return Counter(finding.status for finding in self.findings)

    def records(self) -> list[dict[str, Any]]:
        return [finding.record() for finding in self.findings]

    def text(self, shown: tuple[str, ...] = FLAGGED, colour: bool = False) -> str:
        from symrisk.documents.output.terminal import written

        return written(self, shown, colour)

    def html(self) -> str:
        from symrisk.documents.output.html_report import page

        return page(self)

    __str__ = __repr__ = text
