"""The blocks of Markdown, from markdown-it-py, with the containers that pandoc, MyST and MkDocs add."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_COLONS = re.compile(r"(:{3,})\s*(.*?)[\s:]*$")
_COLON_CODE = re.compile(r"\{(?:math|code[\w-]*|include|literalinclude|mermaid)\}")
# The start of an item or a note that CommonMark does not know, to which indented text belongs.
_HANGING = re.compile(
    r"[ \t]*(?:\(?(?:[a-z]|[ivx]+|[A-Z](?=\))|#|@\w*)[.)]|\(\d+\)|[:~]|\[\^[^\]\s]+\]:|[!?=]{3}\+?)(?=\s)"
)
_INDENTED_MATHEMATICS = re.compile(r"\$\$|\\begin\{|\\\[|\$[^$\n]{0,200}\\[A-Za-z]{2}")
_NO_TITLE = re.compile(r"\n|\$\$|\\\[|\\begin")  # the line of = or - below it is part of a formula


class Kind(Enum):
    BREAK = auto()  # between paragraphs
    HEADING = auto()
    ITEM = auto()
    ITEM_END = auto()
    COLONS = auto()  # a line that opens or closes a div
    FENCE = auto()
    CODE = auto()
    INDENTED = auto()  # text that CommonMark would take as code
    QUOTE = auto()


class Edge(NamedTuple):
    """A place where a block starts. `start:end` is the text that belongs to it alone, if any."""

    kind: Kind
    start: int
    end: int
    info: str = ""  # what follows the opening mark of a fence or a div, or the title of a heading
    level: int = 0  # of a heading; for an item and its end, the line where it starts


def _colons(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    def text(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    found = _COLONS.match(text(line)[:300])
    if found is None or silent:
        return found is not None
    end, is_fence = line + 1, bool(_COLON_CODE.match(found[2]))
    while is_fence and end < last and not text(end).startswith(found[1]):
        end += 1
    token = state.push("fence" if is_fence else "colons", "", 0)
    state.line = min(last, end + is_fence)
    token.info, token.map = found[2], [line, state.line]
    return True


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # slow to load

    # HTML blocks would hide fences, and a reference would take the first line of a footnote.
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).disable(["html_block", "reference", "inline"])
    parser.block.ruler.before("fence", "colons", _colons, {"alt": ["paragraph", "blockquote", "list"]})
    return parser


def edges(text: str) -> Iterator[Edge]:
    """The edges of the blocks, in order. What is inside a quotation or a fence is left to be parsed again."""
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    tokens = _parser().parse(text)
    items: list[tuple[int, int]] = []
    quotes, is_hanging = 0, False
    for index, token in enumerate(tokens):
        first, last = token.map or (0, 0)
        start, end = starts[first], starts[last]
        if token.type == "blockquote_open" and not quotes:
            yield Edge(Kind.QUOTE, start, end)
        quotes += token.nesting * token.type.startswith("blockquote")
        if quotes or token.type == "inline":
            continue
        if token.type == "list_item_open":
            items.append((first, end))
            yield Edge(Kind.ITEM, start, start, level=first)
        elif token.type == "list_item_close":
            first, end = items.pop()
            yield Edge(Kind.ITEM_END, end, end, level=first)
        elif token.type == "paragraph_open":
            hanging = [line for line in range(first, last) if _HANGING.match(text, starts[line])]
            is_hanging = first in hanging or text[start:end].lstrip().startswith("<")
            for line in hanging if first in hanging else [first]:
                yield Edge(Kind.BREAK, starts[line], starts[line])
        elif token.type == "code_block":
            is_text = is_hanging or _INDENTED_MATHEMATICS.search(token.content)
            yield Edge(Kind.INDENTED if is_text else Kind.CODE, start, end)
        elif token.nesting >= 0:
            is_hanging = False
            yield from _leaf(token, tokens[index + 1 : index + 2], start, end)


def _leaf(token: Token, following: list[Token], start: int, end: int) -> Iterator[Edge]:
    is_heading = token.type == "heading_open"
    if is_heading and (token.markup.startswith("#") or not _NO_TITLE.search(following[0].content)):
        yield Edge(Kind.HEADING, start, end, following[0].content, int(token.tag[1]))
    elif token.type in ("fence", "colons"):
        yield Edge(Kind[token.type.upper()], start, end, token.info.strip())
    else:
        yield Edge(Kind.BREAK, start, start)
