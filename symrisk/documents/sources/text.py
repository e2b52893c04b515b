"""Text that remembers where it came from."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symrisk import tex

_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_CALL_BEFORE = re.compile(r"(?:\\[A-Za-z]+\*?(?:<[^<>]*>|\[[^][]*\]|\{[^{}]*\})*|[_^])\Z")
_REACH = 300  # how far a quotation may grow, so that its braces match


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
        text = self.text[start:end]
        return Excerpt(self, text, range(start, start + len(text)), range(start + 1, start + len(text) + 1))

    @property
    def whole(self) -> Excerpt:
        return self.excerpt(0, len(self.text))

    def spelled(self, tokens: Iterable[Token]) -> Excerpt:
        """The text of some tokens, with a space wherever a letter would run into a command."""
        texts: list[str] = []
        starts, ends = array("i"), array("i")
        for text, start, end, _ in tokens:
            if texts and text[:1].isalpha() and len(texts[-1]) > 1 and tex.ends_in_command(texts[-1]):
                texts.append(" ")
                starts.append(start)
                ends.append(start + 1)
            texts.append(text)
            if len(text) == 1:
                starts.append(start)
                ends.append(end)
                continue
            is_as_written = end - start == len(text)
            starts.extend(range(start, end) if is_as_written else [start] * len(text))
            ends.extend(range(start + 1, end + 1) if is_as_written else [end] * len(text))
        return Excerpt(self, "".join(texts), starts, ends)


class Token(NamedTuple):
    """A TeX token that stands for `source.text[start:end]`: itself, or the macro that it came from."""

    text: str
    start: int
    end: int
    depth: int = 0  # how many macros deep it was made

    def respelled(self, text: str) -> Token:
        return Token(text, self.start, self.end, self.depth)


def text_of(tokens: Iterable[Token]) -> str:
    return tex.joined(token.text for token in tokens)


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

    @cached_property
    def span(self) -> tuple[int, int]:
        if isinstance(self.starts, range):
            return self.starts.start, self.starts.stop
        return min(self.starts, default=0), max(self.ends, default=0)

    @property
    def line(self) -> int:
        return self.source.locate(self.span[0])[0]

    @property
    def place(self) -> str:
        """The file and the line, as a notice starts with them."""
        cell = f":cell {self.source.cell}" if self.source.cell else ""
        return f"{self.source.path}{cell}:{self.line}"

    @property
    def written(self) -> str:
        """The author's own text, before macros were expanded and spellings changed, on one line."""
        start, end = _with_whole_groups(self.source.text, *self.span)
        lines = re.sub(r"(?<![\\\d])%[^\n]*\n", "\n", self.source.text[start:end])
        return " ".join(lines.split())

    def through(self, last: Excerpt) -> Excerpt:
        """The author's text from the start of this to the end of a later excerpt of the same source."""
        return self.source.excerpt(self.span[0], max(self.span[1], last.span[1]))

    def token(self, start: int, end: int) -> Token:
        starts, ends, last = self.starts, self.ends, end - 1
        return Token(self.text[start:end], min(starts[start], starts[last]), max(ends[start], ends[last]))

    def tokens(self, lexer: re.Pattern[str] = tex.TOKEN) -> list[Token]:
        return [self.token(*match.span()) for match in lexer.finditer(self.text)]

    def replaced(self, text: str) -> Excerpt:
        """Other text that stands for the whole of this."""
        start, end = self.span
        return Excerpt(self.source, text, [start] * len(text), [end] * len(text))

    def joined(self, parts: Iterable[Excerpt]) -> Excerpt:
        texts, starts, ends = [], array("i"), array("i")
        for part in parts:
            texts.append(part.text)
            starts.extend(part.starts)
            ends.extend(part.ends)
        return Excerpt(self.source, "".join(texts), starts, ends)

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> Excerpt:
        parts, done = [], 0
        for match in pattern.finditer(self.text):
            text = match.expand(new) if isinstance(new, str) else new(match)
            if text != match[0]:
                parts += [self[done : match.start()], self[match.start() : match.end()].replaced(text)]
                done = match.end()
        return self.joined([*parts, self[done:]]) if parts else self

    def stripped(self) -> Excerpt:
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]


def _with_whole_groups(text: str, start: int, end: int) -> tuple[int, int]:
    """A span that takes in all of each call that it cuts through, such as \\textcolor{red}{a} in a + b."""
    depth = unopened = 0
    for brace in _BRACES.findall(text, start, end):
        depth += (brace == "{") - (brace == "}")
        unopened = max(unopened, -depth)
    depth += unopened
    for later in _BRACES.finditer(text, end, end + _REACH) if depth else ():
        depth += (later[0] == "{") - (later[0] == "}")
        if not depth:
            end = later.end()
            break
    first = max(0, start - _REACH)
    for earlier in reversed(list(_BRACES.finditer(text, first, start))) if unopened else ():
        unopened += (earlier[0] == "}") - (earlier[0] == "{")
        if not unopened:
            call = _CALL_BEFORE.search(text, first, earlier.start())
            return (call or earlier).start(), end
    return start, end
