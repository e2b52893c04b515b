"""The layout of a calculation: a chain of relations, with a reason for each."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symrisk.language import Term
from symrisk.printing.formula import Printer, text
from symrisk.printing.line_breaks import break_rows, wrap_words
from symrisk.printing.notation import Latex, Text
from symrisk.printing.prose import Prose, escape_text, prose
from symrisk.printing.structure import summands
from symrisk.printing.widths import text_width, width

PAGE = 338.0  # points. An article is 345 wide at 10pt; the rest allows for error in the estimates.
_SIGN, _INDENT = 13.5, 10.0
_GAP = 12.0
_SHORT_LEFT_SIDE, _LONGEST_LEFT_SIDE = 0.07 * PAGE, 0.3 * PAGE
_TEXT_COLUMNS = 100
# What to try in turn on a formula that has a part too wide to break.
_NOTATIONS = [Latex(slashes, most) for most in (12, 4, 2) for slashes in (False, True)]


class Line(NamedTuple):
    """One step. `sign` is a relation such as "=" or "<=", or "~". `labels` go with `summands(term)`."""

    sign: str
    term: Term
    reason: Prose = ()
    labels: Sequence[str | None] = ()


class _Row(NamedTuple):
    left: str
    right: str
    reason: str = ""


def chain_latex(start: Term, lines: Sequence[Line]) -> str:
    """An `align*` that fits the page of a standard article."""
    rows = _layout(start, lines)
    room = PAGE - max(width(row.left) for row in rows)
    widest_reason = max(text_width(row.reason) for row in rows)
    if max(width(row.right) for row in rows) + 2 * _GAP + widest_reason <= room:
        written = [
            f"{row.left} &{row.right}" + (row.reason and rf" && \text{{{row.reason}}}") for row in rows
        ]
    else:
        written = _with_reasons_flush_right(rows, room)
    return "\\begin{align*}\n" + " \\\\\n".join(written) + "\n\\end{align*}"


def _with_reasons_flush_right(rows: Sequence[_Row], room: float) -> list[str]:
    """Reasons as tags, which stand at the right margin whatever the widths of the other rows."""
    written = []
    for row in rows:
        written.append(f"{row.left} &{row.right}")
        if row.reason and width(row.right) + _GAP + text_width(row.reason) <= room:
            written[-1] += rf" \tag*{{{row.reason}}}"
        elif row.reason:
            written += [rf" & \tag*{{{part}}}" for part in wrap_words(row.reason, room - 2 * _GAP)]
    return written


def chain_markdown(start: Term, lines: Sequence[Line]) -> str:
    """A display between `$$`, for MathJax and KaTeX. They have no margin, so reasons stay beside."""
    rows = _layout(start, lines, _math_prose)
    written = [f"{row.left} &{row.right}" + (f" && {row.reason}" if row.reason else "") for row in rows]
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(written) + "\n\\end{aligned}\n$$"


def chain_text(start: Term, lines: Sequence[Line]) -> str:
    """Plain text, a step to a line, with the reasons in brackets."""
    printer = Printer(Text())
    formulas = [f"  {printer.spell(line.sign)} {text(line.term)}" for line in lines]
    reasons = [f"[{prose(line.reason, 'text')}]" if line.reason else "" for line in lines]
    fitting = [
        _columns(formula)
        for formula, reason in zip(formulas, reasons, strict=True)
        if reason and _columns(formula + reason) + 4 <= _TEXT_COLUMNS
    ]
    column = max(fitting, default=0) + 4
    written = [text(start)]
    for line, formula, reason in zip(lines, formulas, reasons, strict=True):
        if reason and _columns(formula) + 4 <= column <= _TEXT_COLUMNS - _columns(reason):
            written.append(formula + " " * (column - _columns(formula)) + reason)
        else:
            indent = " " * 8
            written += [
                formula,
                *textwrap.wrap(reason, _TEXT_COLUMNS, initial_indent=indent, subsequent_indent=indent),
            ]
        labelled = zip(_labels(line), summands(line.term), strict=True)
        written += [f"      {escape_text(label, 'text')}: {text(part)}" for label, part in labelled if label]
    return "\n".join(written)


def standalone(body: str, title: str = "") -> str:
    """A whole document around LaTeX. The title is plain words."""
    heading = f"\\section*{{{escape_text(title)}}}\n" if title else ""
    return (
        "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n\\allowdisplaybreaks\n"
        f"\\begin{{document}}\n{heading}{body}\n\\end{{document}}\n"
    )


def _columns(words: str) -> int:
    return sum(not unicodedata.combining(character) for character in words)


def _labels(line: Line) -> Sequence[str | None]:
    count = len(summands(line.term))
    if line.labels and len(line.labels) != count:
        raise ValueError(f"{len(line.labels)} labels were given for {count} summands")
    return line.labels or [None] * count


def _math_prose(parts: Prose) -> str:
    r"""Words and formulas in math mode, since renderers differ on dollar signs within \text."""
    pieces = re.split(r"(?<!\\)\$", prose(parts))
    return "".join(piece if at % 2 else piece and rf"\text{{{piece}}}" for at, piece in enumerate(pieces))


def _layout(start: Term, lines: Sequence[Line], reason: Callable[[Prose], str] = prose) -> list[_Row]:
    first, *more = _broken(Line("=", start), PAGE - _INDENT)
    left_room = width(first)
    widest = max((width(_written(line, Printer(Latex(most_entries=12)))) for line in lines), default=0.0)
    forces_no_break = left_room + widest + _SIGN <= PAGE or left_room <= _SHORT_LEFT_SIDE
    shares_row = lines and not more and left_room <= _LONGEST_LEFT_SIDE and forces_no_break
    rows = [] if shares_row else [_Row("", f" {first}"), *(_Row("", rf"\qquad {{}}{row}") for row in more)]
    indent = "" if shares_row or widest + _SIGN + _INDENT > PAGE else r"\quad "
    for line in lines:
        head, *rest = _broken(line, PAGE - _SIGN - (left_room if shares_row else width(indent)))
        rows.append(_Row("" if rows else first, f"{indent}{Latex().spell(line.sign)} {head}"))
        rows += [_Row("", rf"{indent}\qquad {{}}{row}") for row in rest]
        rows[-1] = rows[-1]._replace(reason=reason(line.reason))
    return rows


def _broken(line: Line, room: float) -> list[str]:
    for notation in _NOTATIONS:
        printer = Printer(notation)
        rows = break_rows(_written(line, printer), room, _INDENT)
        if line.labels and max(map(width, rows)) > room:  # nothing breaks under a brace
            rows = break_rows(printer.show(line.term), room, _INDENT)
        if max(map(width, rows)) <= room:
            break
    return rows


def _written(line: Line, printer: Printer) -> str:
    if not line.labels:
        return printer.show(line.term)
    parts = [
        (sign, rf"\underbrace{{{part}}}_{{{_math_prose((label,))}}}" if label else part)
        for (sign, part), label in zip(printer.signed(line.term), _labels(line), strict=True)
    ]
    return printer.joined(parts)
