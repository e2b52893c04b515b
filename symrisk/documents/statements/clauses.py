"""Cutting one row of a formula at its commas, gaps, arrows and words."""

from __future__ import annotations

from dataclasses import dataclass, field

from symrisk.documents.sources.text import Source
from symrisk.documents.statements.pieces import GAP, WIDE_GAP, Kind, Piece, rows
from symrisk.documents.statements.signs import ARROWS, IID, LAW, OTHER, Joint

_BREAKS = (Kind.WORDS, Kind.ARROW)
_WITHIN_SIDE = (Kind.TERM, Kind.OPERATOR)
_BARS = ("|", r"\mid", r"\vert", r"\big|", r"\Big|", r"\bigg|", r"\Bigg|")


@dataclass
class Clause:
    joint: Joint
    lead: str = ""
    pieces: list[Piece] = field(default_factory=list)
    has_sign: bool = False
    is_bracketed: bool = False  # it stands in a side remark such as (since x > 0), or in \intertext
    is_stopped: bool = False  # by a comma or a full stop

    @property
    def is_complete(self) -> bool:
        return self.has_sign and self.pieces[-1].kind is Kind.TERM

    @property
    def as_words(self) -> str:
        formula = "".join("".join(t.text for t in piece.space) + piece.text for piece in self.pieces).strip()
        return f"{self.lead} ${formula}$".strip() if formula else self.lead


def clauses(row: list[Piece], source: Source, depth: int = 0) -> list[Clause]:
    row = _without_label([piece for piece in row if piece.kind is not Kind.NOTE])
    row = _without_omissions(row)
    _keep_conditions(row)
    ahead = _next_marks(row)
    found = [Clause(Joint.ROW)]
    for index, piece in enumerate(row):
        clause, following = found[-1], row[index + 1 : index + 3]
        is_apart = piece.gap >= GAP and clause.is_complete or (not clause.pieces and len(found) > 1)
        if piece.kind in _BREAKS:
            _begin(found, ARROWS.get(piece.meaning, Joint.WORDS), piece.words)
        elif piece.text == ":" and (clause.lead and not clause.has_sign):
            if clause.pieces:
                _begin(found, Joint.COMMA)
        elif piece.kind is Kind.PUNCTUATION and _ends_clause(row, index, clause, ahead[index + 1]):
            clause.is_stopped = True
            if not following or following[0].kind is not Kind.SIGN:
                _begin(found, Joint.COMMA)
        elif inside := depth < 3 and _side_remark(piece, following, clause, is_apart, source, depth):
            found += [*inside, Clause(Joint.COMMA)]
        elif piece.text in _BARS and clause.is_complete and _is_margin_bar(row, index):
            _begin(found, Joint.WORDS, "by")
        else:
            if is_apart and clause.pieces and _starts_anew(piece, ahead[index]):
                _begin(found, Joint.COMMA)
            found[-1].pieces.append(piece)
            found[-1].has_sign |= piece.kind is Kind.SIGN
    if row and row[0].tokens[0].text == r"\intertext":
        for clause in found:
            clause.is_bracketed = True
    return [clause for clause in found if clause.pieces or clause.lead or clause.joint in ARROWS.values()]


def _begin(found: list[Clause], joint: Joint, words: str = "") -> None:
    last = found[-1]
    if last.pieces:
        found.append(Clause(joint, words))
        return
    last.lead = f"{last.lead} {words}".strip()
    if joint is not Joint.COMMA and last.joint not in (Joint.IMPLIES, Joint.IFF):
        last.joint = joint


def _without_label(row: list[Piece]) -> list[Piece]:
    """(a) \\quad x = 1"""
    if len(row) > 1 and row[0].is_label and row[1].gap >= GAP and row[1].kind in (Kind.TERM, Kind.WORDS):
        row[1].gap = 0
        return row[1:]
    return row


def _without_omissions(row: list[Piece]) -> list[Piece]:
    """a = 1, …, z = 26 states its first and its last equation."""
    omitted = set()
    for index, piece in enumerate(row[1:-2], 1):
        if piece.is_dots and row[index - 1].text == "," == row[index + 1].text:
            stops = (p for p in row[index + 3 : index + 20] if p.kind not in _WITHIN_SIDE or p.gap >= GAP)
            stop = next(stops, None)
            if (
                stop
                and stop.kind is Kind.SIGN
                and any(p.kind is Kind.SIGN for p in row[max(0, index - 20) : index])
            ):
                omitted |= {index, index + 1}
    return [piece for index, piece in enumerate(row) if index not in omitted]


def _keep_conditions(row: list[Piece]) -> None:
    """In Y | X = x ~ N(0, 1), the equation is part of the left side."""
    bars: list[int] = []
    for index, piece in enumerate(row):
        if piece.kind in _BREAKS or piece.gap >= WIDE_GAP and piece.kind is not Kind.SIGN:
            bars = []
        elif piece.text in _BARS:
            bars.append(index)
        elif piece.meaning in (LAW, IID):
            for condition in row[bars[-1] : index] if len(bars) % 2 else ():
                condition.kind = Kind.TERM
            bars = []


def _next_marks(row: list[Piece]) -> list[Kind | None]:
    """For each place, the kind of the next sign, arrow or words, unless a wide gap comes first."""
    ahead: list[Kind | None] = [None] * (len(row) + 1)
    for index in reversed(range(len(row))):
        piece, following = row[index], row[index + 1 : index + 2]
        if piece.kind is Kind.SIGN or piece.kind in _BREAKS:
            ahead[index] = piece.kind
        elif following and (following[0].gap < WIDE_GAP or following[0].kind is not Kind.TERM):
            ahead[index] = ahead[index + 1]
    return ahead


def _ends_clause(row: list[Piece], index: int, clause: Clause, ahead: Kind | None) -> bool:
    """Whether a comma or a full stop ends a statement. Otherwise it is part of a list, such as 1, …, n."""
    following = row[index + 1 : index + 3]
    if not following or following[0].kind in (*_BREAKS, Kind.PUNCTUATION) or not clause.pieces:
        return True
    if following[0].kind is Kind.SIGN or (row[index].text == "." and following[0].gap >= GAP):
        return True
    is_number = following[0].text[0].isdigit() and (ahead is not Kind.SIGN or following[-1].text == ",")
    if row[index].text == "." or following[0].is_dots or row[index - 1].is_dots or is_number:
        return False
    return (clause.has_sign and (ahead is Kind.SIGN or following[0].gap >= GAP)) or (
        bool(clause.lead) and ahead is Kind.SIGN and following[0].gap >= GAP
    )


def _starts_anew(piece: Piece, ahead: Kind | None) -> bool:
    """Whether what follows a gap is another statement or a remark, and not the rest of the side."""
    if piece.kind is Kind.TERM:
        return ahead in (Kind.SIGN, Kind.WORDS) or (piece.gap >= WIDE_GAP and not piece.is_bracket)
    return piece.text == "-" and ahead is Kind.SIGN and piece.gap >= WIDE_GAP


def _is_margin_bar(row: list[Piece], index: int) -> bool:
    """A bar that sets off what was done, as in x + 1 = 2 \\quad | -1."""
    following = row[index + 1 : index + 30]
    if not following or following[0].text.startswith(("_", "^")):
        return False
    is_single = not any(piece.text in _BARS for piece in following)
    if row[index].gap >= GAP and is_single and following[0].gap < row[index].gap:
        return not any(piece.text in _BARS for piece in row[max(0, index - 30) : index])
    return "ig" in row[index].text and following[0].tokens[0].text == r"\text"


def _side_remark(
    piece: Piece, following: list[Piece], clause: Clause, is_apart: bool, source: Source, depth: int
) -> list[Clause]:
    """The clauses inside a bracket such as (by linearity), (x > 0) or (3) that ends a statement."""
    ends = not following or following[0].kind in (*_BREAKS, Kind.PUNCTUATION) or following[0].gap >= GAP
    if not (piece.is_bracket and ends and (is_apart or (clause.is_complete and piece.gap > 0))):
        return []
    if piece.is_label:
        return [Clause(Joint.WORDS, piece.text, is_bracketed=True)] if is_apart else []
    inside = [part for row in rows(source.spelled(piece.tokens[1:-1])) for part in row]
    has_sign = any(part.kind is Kind.SIGN and part.meaning != OTHER for part in inside)
    is_text = bool(inside) and inside[0].tokens[0].text.startswith((r"\text", r"\mbox")) and len(inside) == 1
    if is_text and is_apart:
        inside[0].kind = Kind.WORDS
    if not any(part.kind is Kind.WORDS for part in inside) and not (has_sign and (is_apart or piece.gap > 4)):
        return []
    found = clauses(inside, source, depth + 1)
    for inner in found:
        inner.is_bracketed, inner.joint = True, Joint.WORDS
    return found
