"""Where a formula ends in Markdown, in which a dollar may also be money."""

from __future__ import annotations

import re

_MARKS = re.compile(r"\\.|`r [^`\n]*`|[{}$`]|\n[ \t]*\n", re.DOTALL)
_ONLY_IN_FORMULAS = re.compile(r"[\\^_=<>{]")
_WORD = re.compile(r"(?<![\\{A-Za-z])[A-Za-z]{2,}(?![A-Za-z(\[_^}])")
_PRICE_AND_WORDS = re.compile(r"[\d.,]+[kKMB]?\b[^\\^_{]*\s[A-Za-z]{2,}")


def closing_dollar(text: str, start: int, limit: int) -> int | None:
    """Where the inline formula ends that starts at `start`. None if the dollar before it opens none.

    pandoc wants no space inside either dollar and no digit after the second. MathJax does not mind, and so
    nor do we, unless what stands between them reads as words.
    """
    end = _next_dollar(text, start, limit)
    if end is None or not text[start:end].strip():
        return None
    inside = text[start:end]
    is_tight = inside == inside.strip() and not text[end + 1 : end + 2].isdigit()
    if is_tight:
        return end
    if _PRICE_AND_WORDS.match(inside) or (inside[0].isdigit() and not inside.strip("0123456789.,-–/ kKMB")):
        return None if text[end + 1 : end + 2].isalnum() or _WORD.search(inside) else end
    return end if _ONLY_IN_FORMULAS.search(inside) or not _WORD.search(inside) else None


def _next_dollar(text: str, start: int, limit: int) -> int | None:
    """The next one outside braces, as those of \\text{…}. If the braces do not match, simply the next."""
    depth, first = 0, None
    for mark in _MARKS.finditer(text, start, limit):
        if mark[0] == "$" and depth <= 0:
            return mark.start()
        if mark[0] == "`" or mark[0][0] == "\n":
            break
        first = mark.start() if mark[0] == "$" and first is None else first
        depth += (mark[0] == "{") - (mark[0] == "}")
    return first


def is_left_open(rest_of_line: str) -> bool:
    """Whether a dollar that nothing closes was meant to open a formula."""
    return bool(re.match(r"[^\d\s]", rest_of_line) and re.search(r"\\[A-Za-z]{2}|\^|[^=]=[^=]", rest_of_line))
