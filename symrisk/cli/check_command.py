"""`symrisk check`."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from symrisk.cli import status
from symrisk.cli.formula_commands import positive
from symrisk.files import PAGE, check_target, write_whole

_SECONDS_BEFORE_A_BAR = 1.0


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "check",
        help="proofread the mathematics of documents",
        description="Proofread the mathematics in LaTeX, Markdown, Quarto, R Markdown and notebooks.",
        epilog=status.epilog("0 nothing is flagged, 1 something is, 2 bad usage or unreadable input"),
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder")
    parser.add_argument(
        "--macros", action="append", default=[], metavar="FILE", help="a file of macros; repeatable"
    )
    parser.add_argument(
        "-v", "--verbose", action="count", default=0, help="show undecided and conditional links; twice, all"
    )
    parser.add_argument("--strict", action="store_true", help="fail on suspect and undecided links too")
    parser.add_argument("--json", action="store_true", help="print one list of all links")
    parser.add_argument("--html", metavar="FILE", help="write a report with the formulas typeset")
    parser.add_argument(
        "-j", "--jobs", type=positive, default=os.cpu_count() or 1, help="files checked at a time"
    )
    parser.set_defaults(run=_check)


def _check(options: argparse.Namespace) -> int:
    from symrisk.documents import check
    from symrisk.documents.findings import FLAGGED, SHOWN, STATUSES, UNDECIDED

    if options.html:
        check_target(options.html, PAGE, _inputs(options.paths, options.macros))
    with _progress() as progress:
        report = check(options.paths, macros=options.macros, jobs=options.jobs, progress=progress)
    for notice in report.notices:
        print(f"symrisk: {''.join(filter(str.isprintable, notice))}", file=sys.stderr)
    if options.html:
        write_whole(options.html, report.html())
    failing = SHOWN + UNDECIDED if options.strict else FLAGGED
    shown = (SHOWN + failing, (*SHOWN, *UNDECIDED, "conditional"), STATUSES)[min(options.verbose, 2)]
    if options.json:
        print(json.dumps(report.records(), indent=2, ensure_ascii=False))
    else:
        print(report.text(shown, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    return status.WRONG if any(finding.status in failing for finding in report) else status.SUCCESS


def _inputs(paths: list[str], macros: list[str]) -> Iterator[Path]:
    """Every file that a check opens. They are read only if the report would replace an existing file."""
    from symrisk.documents.sources import discovery, document

    for path in discovery.documents(paths):
        yield from document.read(path, [Path(file) for file in macros]).opened


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=" links", delay=_SECONDS_BEFORE_A_BAR, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
