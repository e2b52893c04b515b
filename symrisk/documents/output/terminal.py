"""Findings as a compiler would print them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from symrisk.documents.findings import FLAGGED, SHOWN, SUSPECT, UNDECIDED, VERIFIED, Finding
from symrisk.documents.reasons import Code
from symrisk.errors import Place

_COLOURS = {
    **dict.fromkeys(FLAGGED, "1;31"),
    **dict.fromkeys(SUSPECT, "1;35"),
    **dict.fromkeys(VERIFIED, "1;32"),
    **dict.fromkeys(UNDECIDED, "1;33"),
}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH = 100
_MOST_REASONS = 3


def written(report: Sequence[Finding], files: int, shown: tuple[str, ...], colour: bool) -> str:
    findings = [finding for finding in report if finding.status in shown]
    blocks = [_block(finding, colour) for finding in findings]
    offers = (_CONTROL.sub(" ", block) for block in comment_blocks(findings))
    return "\n\n".join([*blocks, *offers, "\n".join(summary(report, files))])


def summary(report: Sequence[Finding], files: int) -> list[str]:
    """The counts, and how much was not checked and why."""
    counts = Counter(finding.status for finding in report)

    def counted(label: str, statuses: tuple[str, ...]) -> str:
        parts = [f"{counts[status]} {status}" for status in statuses if counts[status]]
        detail = f" ({', '.join(parts)})" if len(parts) > 1 else ""
        return f"{sum(counts[status] for status in statuses)} {label}{detail}"

    def each(*statuses: str) -> list[str]:
        return [f"{counts[status]} {status}" for status in statuses if counts[status]]

    groups = [counted("flagged", FLAGGED), *each(*SUSPECT), counted("verified", VERIFIED)]
    groups += [*each("given", "expected", "skipped"), counted("undecided", UNDECIDED)]
    links = len(report)
    lines = [f"{_counted(links, 'link')} in {_counted(files, 'file')}: {', '.join(groups)}."]
    if undecided := [finding for finding in report if finding.status in UNDECIDED]:
        commonest = Counter(finding.code.summary for finding in undecided).most_common(_MOST_REASONS)
        reasons = ", ".join(f"{words} ({count})" for words, count in commonest)
        lines.append(
            f"Not checked: {max(1, round(100 * len(undecided) / links))}% of the links. Why: {reasons}."
        )
    return lines


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def comment_blocks(findings: Iterable[Finding]) -> Iterator[str]:
    """For each section, the comments that would settle its conditional and undecided links."""
    sections: dict[tuple[str, int | None, int], list[Finding]] = {}
    for finding in findings:
        if finding.comments and finding.status not in SHOWN:
            sections.setdefault((finding.file, finding.cell, finding.section_line), []).append(finding)
    for settled in sections.values():
        comments = dict.fromkeys(comment for finding in settled for comment in finding.comments)
        place = settled[0].place.rpartition(":")[0]
        opening = f"To settle {_counted(len(settled), 'link')} of this section, add before {place}:"
        yield "\n    ".join([opening, *comments])


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    """What there is to say beyond the status, each line with its label."""
    if finding.conditions:
        yield "assumed" if finding.status in SHOWN else "holds if", "; ".join(finding.conditions)
    yield from _labelled(
        "declared" if finding.code is Code.SHAPES else "counterexample", finding.counterexample
    )
    if finding.repair:
        yield "repair" if finding.status in SUSPECT else "proved repair", finding.repair
    if finding.status in SHOWN:
        yield from _labelled("if it is meant, add", finding.comments)


def _labelled(label: str, lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    return (("" if position else label, line) for position, line in enumerate(lines))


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
    for label, text in [("step", finding.written), *details(finding)]:
        indent = len(label) + 4 if label else indent
        lines.append(f" {gutter} {f'= {label}: ' if label else ' ' * indent}{safe(text)}")
    return "\n".join(lines)
