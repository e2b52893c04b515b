"""What checking finds: plain data, which the output modules render."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from symrisk.documents.reasons import Code

VERIFIED = ("proved", "conditional")
FLAGGED = ("refuted", "ill-formed", "unexpected")
SUSPECT = ("suspect",)
SHOWN = (*FLAGGED, *SUSPECT)
UNDECIDED = ("tested", "unknown")
STATUSES = (*SHOWN, *VERIFIED, "given", "expected", "skipped", *UNDECIDED)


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
    repair: str = ""  # the statement with the edit that makes it hold
    comments: tuple[str, ...] = ()  # that would settle it
    code: Code = Code.NONE  # of the reason
    written: str = ""  # the statement in the author's own words
    section_line: int = 0  # of the heading above it, if there is one

    @property
    def place(self) -> str:
        return f"{self.file}{f':cell {self.cell}' if self.cell else ''}:{self.line}:{self.column}"

    def record(self) -> dict[str, Any]:
        fields = asdict(self) | {"code": self.code.label}
        return {name: value for name, value in fields.items() if value is not None}
