"""A formula as a tree of TeX's groups: braces and environments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symrisk import tex
from symrisk.documents.sources.text import Excerpt, Token, text_of

EDGE = r"\\(?:begin|end)\{[^{}]*\}"
_LEXER = tex.lexer(EDGE, r"\s+")
_MOST_DEPTH = 60


class Group(NamedTuple):
    opener: Token
    items: list[Node]
    closer: Token

    @property
    def text(self) -> str:
        return self.opener.text

    @property
    def environment(self) -> str:
        return self.opener.text[len(r"\begin{") : -1].rstrip("*")


Node = Token | Group


def closer_of(opener: str) -> str | None:
    if opener.startswith(r"\begin{"):
        return r"\end" + opener.removeprefix(r"\begin")
    return "}" if opener == "{" else None


def tree(formula: Excerpt) -> list[Node]:
    """An opener that nothing closes, or that is too deep, stays a plain token."""
    nodes: list[Node] = []
    opened: list[tuple[int, Token]] = []
    too_deep = 0
    for token in formula.tokens(_LEXER):
        if too_deep or (len(opened) == _MOST_DEPTH and closer_of(token.text)):
            too_deep += bool(closer_of(token.text)) - (token.text == "}" or token.text.startswith(r"\end{"))
        elif opened and token.text == closer_of(opened[-1][1].text):
            start, opener = opened.pop()
            nodes[start:] = [Group(opener, nodes[start + 1 :], token)]
            continue
        elif closer_of(token.text):
            opened.append((len(nodes), token))
        nodes.append(token)
    return nodes


def leaves(nodes: Iterable[Node]) -> Iterator[Token]:
    for node in nodes:
        if isinstance(node, Group):
            yield node.opener
            yield from leaves(node.items)
            yield node.closer
        else:
            yield node


def spelling(nodes: Iterable[Node]) -> str:
    return text_of(leaves(nodes))


def braced(items: list[Node], place: Token) -> Group:
    return Group(place.respelled("{"), items, place.respelled("}"))


def visible(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if not node.text.isspace()]


class Cursor:
    """Reads arguments from a list of nodes."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes, self.position = nodes, 0

    def __iter__(self) -> Iterator[Node]:
        while self.position < len(self.nodes):
            self.position += 1
            yield self.nodes[self.position - 1]

    def _next(self) -> int:
        position = self.position
        while position < len(self.nodes) and self.nodes[position].text.isspace():
            position += 1
        return position

    def peek(self) -> str:
        position = self._next()
        return self.nodes[position].text if position < len(self.nodes) else ""

    def take(self, text: str) -> bool:
        is_next = self.peek() == text
        self.position = self._next() + 1 if is_next else self.position
        return is_next

    def argument(self) -> list[Node]:
        start = self._next()
        self.position = start + 1
        nodes = self.nodes[start : start + 1]
        return nodes[0].items if nodes and isinstance(nodes[0], Group) and nodes[0].text == "{" else nodes

    def written(self, pattern: re.Pattern[str]) -> str | None:
        """Take the next few tokens, if they spell something such as <2-> or [2pt]."""
        start, text = self._next(), ""
        for end, node in enumerate(self.nodes[start : start + 40], start + 1):
            text += spelling([node])[:100]
            if pattern.fullmatch(text):
                self.position = end
                return text
            if text[0] not in "[<" and not re.match(r"[-\d.]", text):
                break
        return None
