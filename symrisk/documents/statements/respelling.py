"""Respelling what the reader of formulas knows by another name."""

from __future__ import annotations

import re
from collections.abc import Callable

from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.decorations import undecorated

_END = r"(?![A-Za-z])"
_WORDS = "RSS|TSS|ESS|SSE|SST|SSR|MSE|RMSE|MSPE|MAE|EPE|Err|[Bb]ias|[Ll]oss"
_WORDS += "|[Cc]ost|median|Risk|Var|Cov|trace|sin|cos"
_UPRIGHT = r"\\(?:text\w*|intertext|tag\*?|math\w+|mbox|operatorname\*?)\s*\{[^{}]*\}"
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "nbsp": " "}

_Spelling = tuple[str, str | Callable[[re.Match[str]], str]]


def _indexed_sum(match: re.Match[str]) -> str:
    """A bare sum runs over the index that follows it. With none or several, it is left to be refused."""
    scripts = re.findall(r"_\s*([a-z]|\{[a-z\d\s,+-]+\})", match[1])
    letters = set(re.findall("[a-z]", "".join(scripts)))
    return rf"\sum_{{{letters.pop()}}} " if len(letters) == 1 else match[0]


_MARKUP: list[_Spelling] = [  # what Markdown and HTML have left in a formula
    (r"(?<!\\)\\([_^*])", r"\1"),
    (r"\\{4}", r"\\\\"),
    (rf"&({'|'.join(_ENTITIES)});", lambda match: _ENTITIES[match[1]]),
    (r"\(\\?#eq:[\w-]+\)|\\eqno\s*\{?\([^()]*\)\}?|[\u2009\u200b]", " "),
    (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3}\b)", ""),
]
_NOTATION: list[_Spelling] = [
    (r"[_^]\s*\{\s*\}", ""),  # left by a macro whose optional argument was not given
    (rf"\\operatorname\*?\s*\{{\s*({_UPRIGHT}|\\mathbb\s*\w|\\arg\W*\\m(?:in|ax))\s*\}}", r"\1 "),
    (r"\\textsc(?=\s*\{)", r"\\text"),
    (r"(?<![A-Za-z\\{])V(?=\s*\[)", r"\\mathbb{V}"),
    (r"(?<![\d(\[{,.])\d{1,3}(?:,\d{3})+(?![\d,])", lambda match: match[0].replace(",", "")),
    (r"(?<![\d.])([\d.]+)\s*\\%", r"(\1/100)"),
    (r"(?<=\d)(?:\s*\\[ ,;:]|\s*\\quad)+\s*(?=-?\d[\d.\s\\-]*(?:\)|\]|\\end))", ", "),
    (r"\\vec\s*(?:\{\s*([01])\s*\}|([01]))", r"\\mathbf{\1\2}"),
    (
        rf"{_UPRIGHT}|(?<![\\A-Za-z])({_WORDS}){_END}",
        lambda match: rf"\mathrm{{{match[1]}}}" if match[1] else match[0],
    ),
    (r"\\partial\s*_", r"\\nabla_"),
    (rf"\\sum{_END}(?!\s*[_^])(?=((?:(?!\\sum)[^=]){{0,200}}))", _indexed_sum),
    (r"(?<![\\A-Za-z{])arg\s*(min|max)", r"\\arg\1 "),
    (r"(?<=\}\{)arg\s*(min|max)", r"\\arg\1 "),
    (
        rf"{_UPRIGHT}|(?<![\\A-Za-z{{])(log|exp|ln){_END}",
        lambda match: rf"\{match[1]} " if match[1] else match[0],
    ),
    (r"\\(?:mathrm|text\w*|operatorname\*?)\s*\{\s*arg\s*(?:\\[,; ])?\s*\\?(min|max)\s*\}", r"\\arg\1 "),
    (
        r"\\(?:mathbf|textbf|mathsf|mathbb|mathcal)\s*\{\s*(E|Var|Cov|var|cov|tr|Tr)\s*\}",
        r"\\operatorname{\1}",
    ),
    (r"\\in\s*\\math(?:cal|rm|bf)\{R\}", r"\\in \\mathbb{R}"),
    (r"\^\s*\{\s*\\(?:math(?:sf|rm)|text)\s*\{?\s*t\s*\}?\s*\}", r"^\\top "),
]


def tidied(formula: Excerpt) -> Excerpt:
    formula = _respelled(formula, _MARKUP)
    if re.search(r"[\\{~]", formula.text):
        formula = undecorated(formula)
    return _respelled(formula, _NOTATION)


def _respelled(formula: Excerpt, spellings: list[_Spelling]) -> Excerpt:
    for pattern, new in spellings:
        formula = formula.sub(re.compile(pattern), new)
    return formula
