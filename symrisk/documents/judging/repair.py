"""An edit of a tree, told as a change of the author's text."""

from __future__ import annotations

from typing import NamedTuple

from symrisk.documents.context.formulas import Formulas
from symrisk.documents.judging.edits import Edit, Kind
from symrisk.documents.judging.links import Link
from symrisk.documents.judging.trials import Trial
from symrisk.documents.sources.text import Excerpt
from symrisk.reading.resolver.tree import Negate


class Repair(NamedTuple):
    change: str  # in words
    place: Excerpt | None
    text: str  # of the whole link; empty if no spelling of the edit reads back as it should


def repair_of(edit: Edit, link: Link, trial: Trial, formulas: Formulas) -> Repair:
    change, text = edit.change, link.text
    span = link.span_of(change.old, edit.side)
    if span is None or span[0] == span[1]:
        return Repair(f"{change.old.at.written} should be {change.spellings[0]}", None, "")
    start, end = span
    before = text[:start].rstrip()
    if change.kind in (Kind.SIGN, Kind.TERM) and before.endswith("+"):
        start = len(before) - 1
    place = link.whole[start:end]
    for spelling in change.spellings:
        is_leading = spelling.startswith("+") and (not before or before[-1] in "=([{")
        for new in () if is_leading else (spelling, f"{{{spelling}}}"):
            repaired = text[:start] + new + text[end:]
            if _reads_back(repaired, edit, trial, formulas):
                return Repair(_words(edit, link.whole[slice(*span)].written, spelling), place, repaired)
    return Repair(_words(edit, link.whole[slice(*span)].written, change.spellings[0]), place, "")


def _reads_back(repaired: str, edit: Edit, trial: Trial, formulas: Formulas) -> bool:
    tree = formulas.tree(repaired)
    return tree == edit.goal or type(tree) is type(edit.goal) and bool(trial.holds_for(tree))


def _words(edit: Edit, old: str, new: str) -> str:
    if edit.change.kind is Kind.TERM:
        return f"{old} should go"
    if edit.change.kind is not Kind.SIGN:
        return f"{old} should be {' '.join(new.split())}"
    if isinstance(edit.change.old, Negate):
        return f"− should be + before {old.removeprefix('-').strip()}"
    return f"+ should be − before {old}"
