"""Reading one document, with its macros and all that it includes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from symrisk.documents.sources import discovery
from symrisk.documents.sources.scanner import Scanner
from symrisk.documents.sources.segments import Block, Part, Segment
from symrisk.documents.sources.text import Excerpt


class Document(NamedTuple):
    segments: list[Segment]
    notices: list[str]
    included: list[Path]
    undefined: dict[str, Excerpt]  # each macro that nothing defines, and its first use


def read(path: Path, macro_files: Sequence[Path] = ()) -> Document:
    scanner = Scanner()
    for file in [*discovery.macro_files_beside(path), *macro_files]:
        scanner.learn(file)
    scanner.included.clear()
    return Document(list(_nested(scanner.pieces(path))), scanner.notices, scanner.included, {})


def _nested(segments: Iterator[Segment]) -> Iterator[Segment]:
    block = None
    for segment in segments:
        if block and segment.part in (Part.THEOREM, Part.PROOF, Part.END, Part.HEADING):
            yield Segment(Part.CLOSE, segment.excerpt, block=block)
            block = None
        if segment.part in (Part.THEOREM, Part.PROOF):
            block = Block[segment.part.name]
            yield Segment(Part.OPEN, segment.excerpt, block=block)
        elif segment.part is not Part.END:
            yield segment._replace(level=int(segment.part is Part.HEADING))
    if block:
        yield Segment(Part.CLOSE, segment.excerpt, block=block)
