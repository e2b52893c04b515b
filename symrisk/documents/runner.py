"""`check`: from paths to a report, with the files shared out among processes."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symrisk.documents.findings import Finding
from symrisk.documents.judging.walk import Walk
from symrisk.documents.report import Report
from symrisk.documents.sources import discovery
from symrisk.documents.sources.document import Document, read, undefined_notice
from symrisk.documents.statements.outline import Event, Sentence, outline

PathLike = str | os.PathLike[str]
Progress = Callable[[int, int], None]


class _Document(NamedTuple):
    events: list[Event]
    text: Document

    @property
    def links(self) -> int:
        sentences = (event for event in self.events if isinstance(event, Sentence))
        return sum(len(statement.chain.signs) for sentence in sentences for statement in sentence.statements)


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
    notices = [notice for document in documents.values() for notice in document.text.notices]
    notices += undefined_notice([document.text for document in documents.values()])
    if jobs > 1 and len(documents) > 1:
        results = _in_parallel(list(documents), shared, jobs)
    else:
        results = (result for document in documents.values() for result in _results(document))
    for result in results:
        if isinstance(result, str):
            notices.append(result)
            continue
        found.append(result)
        if progress:
            progress(len(found), max(total, len(found)))
    found = list(dict.fromkeys(found))  # two documents may include the same file
    names = list(dict.fromkeys([*(f.file for f in found), *map(str, every)]))
    order = {name: position for position, name in enumerate(names)}
    found.sort(key=lambda finding: (order[finding.file], finding.cell or 0, finding.line, finding.column))
    return Report(tuple(found), tuple(dict.fromkeys(notices)), tuple(names))


def _listed(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _read(path: Path, macros: Sequence[Path]) -> _Document:
    document = read(path, macros)
    return _Document(outline(document.segments), document)


def _results(document: _Document) -> Iterator[Finding | str]:
    """Its findings, and then the notices that judging them gave."""
    walk = Walk(document.events)
    yield from walk.findings()
    yield from walk.notices


def _checked(macros: Sequence[Path], path: Path) -> list[Finding | str]:
    return list(_results(_read(path, macros)))


def _in_parallel(paths: Sequence[Path], macros: Sequence[Path], jobs: int) -> Iterator[Finding | str]:
    from multiprocessing import Pool

    # Ctrl-C is for this process, which then stops the workers.
    with Pool(min(jobs, len(paths)), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for found in pool.imap(partial(_checked, macros), paths):
            yield from found
