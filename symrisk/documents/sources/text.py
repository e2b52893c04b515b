"""Text that remembers where it came from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and the column, counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def excerpt(self, start: int, end: int) -> Excerpt:
        return Excerpt(self, self.text[start:end], range(start, end), range(start + 1, end + 1))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Character k stands for `source.text[starts[k]:ends[k]]`: itself, or the macro that it came from."""

    source: Source
    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def __getitem__(self, part: slice) -> Excerpt:
        return Excerpt(self.source, self.text[part], self.starts[part], self.ends[part])

    def __len__(self) -> int:
        return len(self.text)

    @property
    def span(self) -> tuple[int, int]:
        return min(self.starts, default=0), max(self.ends, default=0)

    @property
    def line(self) -> int:
        return self.source.locate(self.span[0])[0]

    @property
    def written(self) -> str:
        """The author's own text, before macros were expanded and spellings changed, on one line."""
        start, end = self.span
        return " ".join(self.source.text[start:end].split())

    def through(self, last: Excerpt) -> Excerpt:
        """The author's text from the start of this to the end of a later excerpt of the same source."""
        return self.source.excerpt(self.span[0], max(self.span[1], last.span[1]))

    def replaced(self, text: str) -> Excerpt:
        """Other text that stands for the whole of this."""
        start, end = self.span
        return Excerpt(self.source, text, [start] * len(text), [end] * len(text))

    def joined(self, parts: Iterable[Excerpt]) -> Excerpt:
        pieces = list(parts)
        starts = [start for part in pieces for start in part.starts]
        ends = [end for part in pieces for end in part.ends]
        return Excerpt(self.source, "".join(part.text for part in pieces), starts, ends)

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> Excerpt:
        parts, done = [], 0
        for match in pattern.finditer(self.text):
            text = match.expand(new) if isinstance(new, str) else new(match)
            parts += [self[done : match.start()], self[match.start() : match.end()].replaced(text)]
            done = match.end()
        return self.joined([*parts, self[done:]]) if parts else self


_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|.|$)", re.DOTALL)


def argument(text: str, position: int) -> tuple[int, int, int]:
    """The next TeX argument: where its content starts and ends, and where the text goes on."""
    token = _TOKEN.match(text, position)
    start, end = token.span(1) if token else (len(text), len(text))
    if text[start:end] != "{":
        return start, end, end
    depth = 0
    for brace in _BRACES.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return end, brace.start(), brace.end()
    return end, len(text), len(text)
