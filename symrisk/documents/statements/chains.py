"""Cutting a formula into chains of sides and signs, so that one unreadable side spoils only its own links."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symrisk.documents.sources.text import Excerpt, Source
from symrisk.documents.statements.clauses import Clause, clauses
from symrisk.documents.statements.pieces import (
    GAP,
    REASONS,
    WIDE_GAP,
    Kind,
    Piece,
    first_word,
    rows,
)
from symrisk.documents.statements.signs import IID, LAW, OTHER, ROUNDED, SET, Joint

__all__ = ["IID", "LAW", "ROUNDED", "SET", "FormulaChain", "Joint", "RelationSign", "chains", "continued"]
_CONDITIONS = {"<", "<=", ">", ">=", "!=", r"\in"}  # after an equation and a gap, these restrict it
_GOES_ON = ("+", r"\times", r"\cdot")  # no formula starts with one of these


class RelationSign(NamedTuple):
    meaning: str
    place: Excerpt
    remark: str = ""  # the words that the author put with this link, such as its reason or a condition


@dataclass
class FormulaChain:
    """`sides` has one more item than `signs`. An empty first or last side joins another display."""

    sides: list[Excerpt] = field(default_factory=list)
    signs: list[RelationSign] = field(default_factory=list)
    lead: str = ""  # the words that stand before it within the formula; "," for a mere separator
    joint: Joint = Joint.START
    remark: str = ""  # the words after its last side that lead to no other chain
    is_aside: bool = False  # it is a reason or a condition, beside the main chain

    def quoted(self, link: int) -> str:
        """A link in the author's own words."""
        left, sign, right = self.sides[link], self.signs[link].place, self.sides[link + 1]
        if left and right and left.source is right.source and left.span[1] > sign.span[0] >= 0:
            return sign.joined([left, sign, right]).written  # one macro has made them all
        return " ".join(part.written for part in (left, sign, right) if part)


def chains(formula: Excerpt) -> list[FormulaChain]:
    cutter = _Cutter(formula.source)
    for row in rows(formula):
        cutter.take(row)
    found = [draft.finished(formula) for draft in cutter.drafts]
    found = [chain for chain in found if any(chain.sides)]
    if found and found[0].joint is Joint.ROW:
        found[0].joint = Joint.START
    return found


def continued(before: FormulaChain, chain: FormulaChain) -> FormulaChain | None:
    """The chain with its start taken from the display before, if either leaves a sign dangling.

    If the two displays share a side, that side of `before` is completed too.
    """
    last, first = next(side for side in reversed(before.sides) if side), chain.sides[0]
    if not first:
        return replace(chain, sides=[last, *chain.sides[1:]])
    if not before.sides[-1]:
        return replace(chain, sides=[last, *chain.sides], signs=[before.signs[-1], *chain.signs])
    is_minus = first.text.startswith("-") and not chain.signs and bool(before.signs)
    if first.text.startswith(_GOES_ON) or is_minus or last.text.endswith((*_GOES_ON, "-")):
        start = last[:-1] if last.text[-1] == first.text[0] else last
        rest = first if first.source is last.source else last[-1:].replaced(first.text)
        before.sides[-1] = last.joined([start, last[-1:].replaced(" "), rest])
        return replace(chain, sides=[before.sides[-1], *chain.sides[1:]])
    return None


@dataclass(eq=False)
class _Draft:
    """A chain that later rows may still add to."""

    joint: Joint
    lead: str
    is_aside: bool
    sides: list[list[Piece]] = field(default_factory=lambda: [[]])
    signs: list[Piece] = field(default_factory=list)
    remark: str = ""
    is_stopped: bool = False

    @property
    def is_open_ended(self) -> bool:
        return not self.sides[-1] or self.sides[-1][-1].kind is Kind.OPERATOR

    def add(self, piece: Piece, starts_row: bool) -> None:
        """Some authors repeat the last sign or operator of a row at the start of the next."""
        side = self.sides[-1]
        if piece.kind is Kind.SIGN and not side and self.signs and starts_row:
            self.signs[-1] = piece
        elif piece.kind is Kind.SIGN:
            self.signs.append(piece)
            self.sides.append([])
        elif not (starts_row and side and piece.kind is Kind.OPERATOR and side[-1].text == piece.text):
            side.append(piece)

    def is_under_right_side(self, piece: Piece) -> bool:
        """Whether a row starts below the right side of this chain, where no left side would."""
        sign, start = self.signs[-1].column, self.sides[0][0].column if self.sides[0] else 0
        is_indented = piece.gap - WIDE_GAP * piece.column >= GAP
        return piece.column > sign or (piece.column == sign and (start < sign or is_indented))

    def finished(self, formula: Excerpt) -> FormulaChain:
        lead = self.lead or {Joint.COMMA: ",", Joint.IMPLIES: "implies", Joint.IFF: "implies"}.get(
            self.joint, ""
        )
        sides, signs = self.sides[:1], []
        for index, (sign, side) in enumerate(zip(self.signs, self.sides[1:], strict=True)):
            following = self.signs[index + 1 : index + 2]
            if (
                len(side) == 1
                and side[0].is_dots
                and all(other.meaning == sign.meaning for other in following)
            ):
                continue  # a = … = z says a = z
            meaning = OTHER if sign.meaning == "=" and _lists_values(sides[-1], side) else sign.meaning
            signs.append(RelationSign(meaning, formula.source.spelled(sign.tokens), sign.words))
            sides.append(side)
        written = [_written(side, formula) for side in sides]
        return FormulaChain(written, signs, lead, self.joint, self.remark, self.is_aside)


def _lists_values(left: list[Piece], right: list[Piece]) -> bool:
    """i = 1, …, n is no equation."""
    if not any(piece.text == "," for piece in right):
        return False
    is_short = len(left) <= 2 and right[0].text.isdigit() and right[-1].text.isalnum()
    return is_short or any(piece.is_dots for piece in right)


def _written(side: list[Piece], formula: Excerpt) -> Excerpt:
    if len(side) > 1 and side[-1].text == ")":
        side = side[:-1]  # it closes a bracket of the sentence
    tokens = [token for piece in side for token in (*piece.space, *piece.tokens)]
    return formula.source.spelled(tokens[len(side[0].space) :]) if side else formula[:0]


class _Cutter:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.drafts: list[_Draft] = []
        self.main: _Draft | None = None  # the chain that a row without a left side goes on with
        self.columns: dict[int, _Draft] = {}  # the same, for each column of an alignment
        self.waiting: Clause | None = None  # words or an arrow at the end of the row above
        self.row_signs: list[Piece] = []  # the signs that a remark at this place is about

    def take(self, row: list[Piece]) -> None:
        if all(piece.is_dots for piece in row):
            return
        found = clauses(row, self.source)
        if self.waiting and found and found[0].joint is Joint.ROW and not self._starts_with_sign(found[0]):
            found[0].joint, found[0].lead = self.waiting.joint, self.waiting.lead
        elif self.waiting and found and self._starts_with_sign(found[0]):
            found[0].lead = f"{self.waiting.lead} {found[0].lead}".strip()
        self.waiting, is_first = None, True
        for clause in found:
            if clause.pieces:
                self._clause(clause, is_first)
                is_first = False
            else:
                self._words(clause, is_alone=is_first)
        for piece in row:
            if piece.kind is Kind.NOTE:
                self._remark(piece.words)

    @staticmethod
    def _starts_with_sign(clause: Clause) -> bool:
        return bool(clause.pieces) and clause.pieces[0].kind is Kind.SIGN

    def _remark(self, words: str) -> None:
        for sign in self.row_signs[-10:]:
            sign.words = f"{sign.words} {words}".strip()[:500]

    def _words(self, clause: Clause, is_alone: bool) -> None:
        """Words that no formula follows on their row. On a row of their own, they lead to the next."""
        self.waiting = clause if is_alone or _is_joining(clause) else None
        self._remark(clause.lead)
        if self.drafts:
            self.drafts[-1].remark = f"{self.drafts[-1].remark} {clause.lead}".strip()[:500]

    def _clause(self, clause: Clause, is_first: bool) -> None:
        draft = self._goes_on(clause, is_first)
        is_new = draft is None
        if draft is None:
            draft = self._new(clause, is_first)
        elif clause.pieces[0].kind is Kind.SIGN:
            clause.pieces[0].words = f"{clause.lead} {clause.pieces[0].words}".strip()
            draft.remark = ""
        if draft.is_aside and is_new:
            self._remark(clause.as_words)
        if draft is self.main or not draft.is_aside:
            self.row_signs = [] if clause.has_sign else draft.signs[-1:]
        for index, piece in enumerate(clause.pieces):
            is_aligned = piece.kind is Kind.SIGN and piece.gap >= WIDE_GAP
            if is_aligned and not is_new and self.columns.get(piece.column, draft) is not draft:
                draft = self.columns[piece.column]  # the second of two chains that run side by side
                draft.is_aside = False
            draft.add(piece, starts_row=is_first and not index)
            if piece.kind is Kind.SIGN and (draft is self.main or not draft.is_aside):
                self.row_signs.append(piece)
                self.columns.setdefault(piece.column, draft)
        draft.is_stopped = clause.is_stopped

    def _new(self, clause: Clause, is_first: bool) -> _Draft:
        is_aside = self._is_aside(clause, is_first)
        draft = _Draft(clause.joint, clause.lead, is_aside)
        if self.drafts and clause.lead and self.drafts[-1].remark.endswith(clause.lead) and is_first:
            self.drafts[-1].remark = self.drafts[-1].remark.removesuffix(clause.lead).strip()
        self.drafts.append(draft)
        is_second_column = not is_first and clause.joint is Joint.COMMA and clause.pieces[0].column > 0
        if (is_first and not clause.is_bracketed) or not (is_aside or is_second_column):
            self.main, self.columns = draft, {}
        return draft

    def _is_aside(self, clause: Clause, is_first: bool) -> bool:
        if self.main is None:
            return False
        if clause.is_bracketed or first_word(clause.lead) in REASONS:
            return True
        if is_first or not (clause.joint is Joint.COMMA or first_word(clause.lead) in ("and", "or")):
            return not is_first and not clause.has_sign and bool(self.main.signs)
        if self.drafts[-1].is_aside:
            return True
        is_range = any(piece.is_dots for piece in clause.pieces[-4:])
        meanings = {piece.meaning for piece in clause.pieces if piece.kind is Kind.SIGN}
        is_condition = clause.pieces[0].gap >= GAP and meanings <= _CONDITIONS
        has_equation = any(sign.meaning == "=" for sign in self.main.signs[-10:])
        return bool(self.main.signs) and (is_range or not meanings or (is_condition and has_equation))

    def _goes_on(self, clause: Clause, is_first: bool) -> _Draft | None:
        """The chain that a clause continues, if any."""
        main, first = self.main, clause.pieces[0]
        if main is None or clause.is_bracketed:
            return None
        if first.kind is Kind.SIGN:
            if not is_first and self.drafts[-1].is_aside and not self.drafts[-1].signs:
                return self.drafts[-1]
            return self.columns.get(first.column, main) if is_first else main
        if not is_first:
            return None
        if main.is_open_ended and first_word(clause.lead) not in REASONS:
            return main
        if clause.joint is not Joint.ROW:
            return None
        if first.kind is Kind.OPERATOR and (first.text not in ("-", "−", r"\pm") or not main.signs):
            return main
        if not main.signs or main.is_stopped:
            return None
        if first.kind is Kind.OPERATOR:
            return main if not clause.has_sign or main.is_under_right_side(first) else None
        return main if not clause.has_sign and main.is_under_right_side(first) else None


def _is_joining(clause: Clause) -> bool:
    """Whether the end of a row leads to the next row, as an arrow, "and" or "where" does."""
    return clause.joint is not Joint.WORDS or clause.lead.lower() in ("and", "or", "so", "where", "with")
