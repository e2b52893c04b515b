"""The tokens that TeX has still to read: what macros have put back, and then the text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from symrisk import tex
from symrisk.documents.sources.text import Excerpt, Token, text_of
from symrisk.errors import LimitError

LEXER = tex.lexer(r"\\[A-Za-z@]{2,}", r"\n[ \t]*\n\s*", r"\s+")  # @ is a letter, as it is in packages
_COMMENT = re.compile(r"%+[ \t]*(?P<ours>symrisk:)[^\n]*|%[^\n]*(?:\n[ \t]*(?![ \t\n]))?")
_FREE_TOKENS, _TOKENS_PER_CHARACTER = 600_000, 10


class Allowance:
    """How many tokens a document may still make us read. It keeps the time linear in the length."""

    def __init__(self) -> None:
        self.tokens = _FREE_TOKENS

    def grant(self, characters: int) -> None:
        self.tokens += _TOKENS_PER_CHARACTER * characters


class _Pending(NamedTuple):
    tokens: Sequence[Token]
    next: int
    below: _Pending | None


class Mark(NamedTuple):
    position: int
    pending: _Pending | None


class Stream:
    """Comments are passed over, except that a `symrisk:` comment is one token."""

    def __init__(self, excerpt: Excerpt, allowance: Allowance, position: int = 0) -> None:
        self.excerpt, self.allowance, self.position = excerpt, allowance, position
        self.pending: _Pending | None = None
        self.end = 0  # where in the source the last token ended
        self._unclosed: set[Token] = set()

    def next(self) -> Token | None:
        self.allowance.tokens -= 1
        if self.allowance.tokens < 0:
            cause = "its macros, or brackets that are never closed, take too much work to read"
            raise LimitError(f"{self.excerpt.source.path}: {cause}")
        if self.pending is not None:
            tokens, index, below = self.pending
            self.pending = _Pending(tokens, index + 1, below) if index + 1 < len(tokens) else below
            self.end = tokens[index].end
            return tokens[index]
        text = self.excerpt.text
        while match := _COMMENT.match(text, self.position) or LEXER.match(text, self.position):
            self.position = match.end()
            if match.re is LEXER or match["ours"]:
                token = self.excerpt.token(*match.span())
                self.end = token.end
                return token
        return None

    def push(self, tokens: Sequence[Token]) -> None:
        if tokens:
            self.pending = _Pending(tokens, 0, self.pending)

    def mark(self) -> Mark:
        return Mark(self.position, self.pending)

    def rewind(self, mark: Mark) -> None:
        self.position, self.pending = mark

    def next_visible(self) -> Token | None:
        while (token := self.next()) and token.text.isspace() and not is_paragraph_break(token):
            pass
        return token

    def peek(self) -> str:
        mark, end = self.mark(), self.end
        token = self.next_visible()
        self.rewind(mark)
        self.end = end
        return token.text if token else ""

    def take(self, text: str) -> bool:
        """Pass over this token, if it is the next after any spaces."""
        return self.peek() == text and self.next_visible() is not None

    def argument(self) -> list[Token]:
        """The next token, or the inside of the next group. Nothing, if that group is never closed."""
        if self.peek() in ("}", "$"):
            return []
        token = self.next_visible()
        if token is None or token.text != "{":
            return [token] if token else []
        if token in self._unclosed:
            return []
        mark, opened = self.mark(), [token]
        inside: list[Token] = []
        while token := self.next():
            if token.text == "{":
                opened.append(token)
            elif token.text == "}" and opened.pop() and not opened:
                return inside
            inside.append(token)
        self._unclosed.update(opened)
        self.rewind(mark)
        return []

    def word(self) -> str:
        return text_of(self.argument()).strip()

    def until(self, ending: Sequence[str], reach: int = 2000, opener: str = "") -> list[Token] | None:
        """The tokens before these, if they come outside braces and within reach. Otherwise none is read."""
        mark, depth, nested = self.mark(), 0, 0
        found: list[Token] = []
        while len(found) < reach and depth >= 0 and (token := self.next()):
            found.append(token)
            if not depth and token.text == opener != ending[-1]:
                nested += 1
            elif not depth and [last.text for last in found[-len(ending) :]] == list(ending):
                if not nested:
                    return found[: -len(ending)]
                nested -= 1
            depth += (token.text == "{") - (token.text == "}")
        self.rewind(mark)
        return None

    def option(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        mark, end = self.mark(), self.end
        if self.take(opener) and (inside := self.until([closer], 400, opener)) is not None:
            return inside
        self.rewind(mark)
        self.end = end
        return None

    def skip_raw(self, pattern: re.Pattern[str]) -> bool:
        """Pass over text in which % and braces are ordinary characters, as in \\verb."""
        match = None if self.pending else pattern.match(self.excerpt.text, self.position)
        self.position = match.end() if match else self.position
        return match is not None


def is_paragraph_break(token: Token) -> bool:
    return token.text.isspace() and token.text.count("\n") > 1


def is_comment(token: Token) -> bool:
    return token.text.startswith("%")
