"""`check`: from paths to a report, with the files shared out among processes."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symrisk.documents.findings import Finding, Report
from symrisk.documents.judging.walk import findings
from symrisk.documents.sources import discovery
from symrisk.documents.sources.document import Document, read
from symrisk.documents.sources.segments import Block, Part, Segment
from symrisk.documents.statements.outline import Event, TextStatement, outline

PathLike = str | os.PathLike[str]
Progress = Callable[[int, int], None]


class _Document(NamedTuple):
    events: list[Event]
    text: Document

    @property
    def links(self) -> int:
        return sum(len(event.chain.signs) for event in self.events if isinstance(event, TextStatement))


def check(
    paths: PathLike | Iterable[PathLike],
    *,
    macros: PathLike | Iterable[PathLike] = (),
    jobs: int = 1,
    progress: Progress | None = None,
) -> Report:
    """Check the mathematics of some files or folders. Nothing in them is run.

    `macros` are files of macros that the documents do not bring in themselves. `jobs` files are checked at a
    time, and `progress(done, total)` is called as links are. Raises `InputError` if a file cannot be read.
    """
    shared = _listed(macros)
    every = {path: _read(path, shared) for path in discovery.documents(_listed(paths))}
    included = {path.resolve() for document in every.values() for path in document.text.included}
    documents = {path: document for path, document in every.items() if path.resolve() not in included}
    total, found = sum(document.links for document in documents.values()), []
    for finding in (
        _in_parallel(list(documents), shared, jobs)
        if jobs > 1 < len(documents)
        else _in_turn(documents.values())
    ):
        found.append(finding)
        if progress:
            progress(len(found), total)
    found = list(dict.fromkeys(found))  # two documents may include the same file
    names = list(dict.fromkeys([*(f.file for f in found), *map(str, every)]))
    order = {name: position for position, name in enumerate(names)}
    found.sort(key=lambda finding: (order[finding.file], finding.cell or 0, finding.line, finding.column))
    notices = dict.fromkeys(notice for document in documents.values() for notice in document.text.notices)
    return Report(tuple(found), tuple(notices), tuple(names))


def _listed(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _read(path: Path, macros: Sequence[Path]) -> _Document:
    document = read(path, macros)
    return _Document(outline(map(_flat, document.segments)), document)


def _flat(segment: Segment) -> Segment:
    if segment.block in (Block.THEOREM, Block.PROOF):
        return segment._replace(part=Part[segment.block.name] if segment.part is Part.OPEN else Part.END)
    if segment.block in (Block.EXAMPLE, Block.EXERCISE) and segment.part is Part.OPEN:
        return segment._replace(part=Part.HEADING)
    return Segment(Part.PROSE, segment.excerpt.replaced("\n\n")) if segment.block else segment


def _in_turn(documents: Iterable[_Document]) -> Iterator[Finding]:
    return (finding for document in documents for finding in findings(document.events))


def _checked(macros: Sequence[Path], path: Path) -> list[Finding]:
    return list(findings(_read(path, macros).events))


def _in_parallel(paths: Sequence[Path], macros: Sequence[Path], jobs: int) -> Iterator[Finding]:
    from multiprocessing import Pool

    # Ctrl-C is for this process, which then stops the workers.
    with Pool(min(jobs, len(paths)), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for found in pool.imap(partial(_checked, macros), paths):
            yield from found
