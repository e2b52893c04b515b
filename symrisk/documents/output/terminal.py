"""Findings as a compiler would print them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symrisk.documents.findings import FLAGGED, STATUSES, UNDECIDED, VERIFIED, Finding, Report
from symrisk.errors import Place

_COLOURS = {
    **dict.fromkeys(FLAGGED, "1;31"),
    **dict.fromkeys(VERIFIED, "1;32"),
    **dict.fromkeys(UNDECIDED, "1;33"),
}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH = 100


def written(report: Report, shown: tuple[str, ...], colour: bool) -> str:
    blocks = [_block(finding, colour) for finding in report if finding.status in shown]
    return "\n\n".join([*blocks, summary(report)])


def summary(report: Report) -> str:
    counts = report.counts

    def counted(label: str, statuses: tuple[str, ...]) -> str:
        parts = [f"{counts[status]} {status}" for status in statuses if counts[status]]
        detail = f" ({', '.join(parts)})" if len(parts) > 1 else ""
        return f"{sum(counts[status] for status in statuses)} {label}{detail}"

    others = [
        f"{counts[s]} {s}" for s in STATUSES if counts[s] and s not in (*FLAGGED, *VERIFIED, *UNDECIDED)
    ]
    groups = [
        counted("flagged", FLAGGED),
        counted("verified", VERIFIED),
        *others,
        counted("undecided", UNDECIDED),
    ]
    links, files = len(report.findings), len(report.files)
    return f"{links} link{'s' * (links != 1)} in {files} file{'s' * (files != 1)}: {', '.join(groups)}."


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    """What there is to say beyond the status, each line with its label."""
    if finding.conditions:
        yield "holds if", "; ".join(finding.conditions)
    label = "declared" if finding.status == "ill-formed" else "counterexample"
    yield from ((label * (position == 0), line) for position, line in enumerate(finding.counterexample))
    if finding.repair:
        yield "proved repair", finding.repair
    yield from (
        ("to settle it, add" * (position == 0), line) for position, line in enumerate(finding.comments)
    )


def _block(finding: Finding, colour: bool) -> str:
    def painted(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    def safe(text: str) -> str:
        return _CONTROL.sub(" ", text)

    code, gutter = _COLOURS.get(finding.status, "1"), " " * len(str(finding.line))
    place = Place(safe(finding.source_line), finding.column - 1, finding.end_column - 1)
    source, carets = place.marked(_WIDTH).split("\n")
    lines = [
        f"{painted(safe(finding.place), '1')}: {painted(finding.status, code)}"
        + safe(finding.reason and f": {finding.reason}"),
        f" {finding.line} | {source}",
        f" {gutter} | {painted(carets, code)}",
    ]
    indent = 0
    for label, text in [("step", finding.statement), *details(finding)]:
        indent = len(label) + 4 if label else indent
        lines.append(f" {gutter} {f'= {label}: ' if label else ' ' * indent}{safe(text)}")
    return "\n".join(lines)
