"""What `check` returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symrisk.console import printable
from symrisk.documents.findings import FLAGGED, SHOWN, SUSPECT, UNDECIDED, VERIFIED, Finding
from symrisk.documents.output import html_report, terminal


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
    def suspects(self) -> list[Finding]:
        return self._having(SUSPECT)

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

    def text(self, shown: tuple[str, ...] = SHOWN, colour: bool = False) -> str:
        return terminal.written(self.findings, len(self.files), shown, colour)

    def html(self) -> str:
        return html_report.page(self.findings, self.notices, len(self.files))

    def __str__(self) -> str:
        return printable(self.text())

    __repr__ = __str__
