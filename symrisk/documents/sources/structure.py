"""Collecting segments, so that every block is closed, whether an environment or a word has opened it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from symrisk.documents.sources.segments import Block, Part, Segment
from symrisk.documents.sources.text import Excerpt

_WORDS = {  # the words for a block in running text; after the bar, its other names in markup
    Block.THEOREM: "theorem lemma proposition corollary claim fact property | thm theo lem lemm prop cor coro"
    " result conjecture cnj satz",
    Block.PROOF: "proof | pf prf proofof proofsketch beweis",
    Block.DEFINITION: "definition | def defn defi dfn notation",
    Block.ASSUMPTION: "assumption | assum assump asm ass axiom condition",
    Block.EXAMPLE: "example counterexample | ex exa exm exmp eg exam exampleblock beispiel",
    Block.EXERCISE: "exercise problem question | exr exer exc prob homeworkproblem task aufgabe",
    Block.SOLUTION: "solution answer | sol soln solutions",
    Block.REMARK: "remark | rem rmk note tip hint warning caution important attention danger admonition"
    " callout margin sidebar aside observation seealso",
    Block.SLIDE: "| frame slide vbframe framei framev",
}
_NAMED = {word: block for block, words in _WORDS.items() for word in words.split() if word != "|"}
_LABELS = "|".join(word for words in _WORDS.values() for word in words.partition("|")[0].split())
_MARKUP = r"(?:[\s*_{]|<[a-z]+>|\\(?:noindent|par|text\w\w|emph|bf|it|em|sc|underline|\w+skip)\b){0,20}"
_LABEL = re.compile(
    rf"{_MARKUP}(?:[\d.]+ )?(?P<label>(?=[A-Z])(?i:{_LABELS}))(?: (?:of|to) [A-Za-z]+)?"
    r"(?:[ ~]?[A-Z]?[\d.]*\d[a-z]?)? ?(?:[:.(*_}\[<–—]|- |\n|\Z)"
)
_PARAGRAPH = re.compile(r"(?<=\n)[ \t]*\n\s*")
_NEW_THOUGHT = re.compile(rf"{_MARKUP}(?!Then\b|Moreover\b|Further)[A-Z]")
_QED_MARK = r"\\(?:(?:black)?square|Box|qed|QED)\b|[∎□■]"
_QED_IN_PROSE = re.compile(rf"{_QED_MARK}|\bQ\.?E\.?D\b")
_QED_FORMULA = re.compile(rf"\s*(?:\\(?:hfill|q?quad)\s*)*(?:{_QED_MARK})\s*")
_STATEMENTS = (Block.THEOREM, Block.DEFINITION, Block.ASSUMPTION, Block.REMARK)


def block_named(name: str) -> Block | None:
    """The block of an environment, a directive or a title, such as thm*, prf:lemma or "Main Theorem"."""
    words = re.findall("[a-z]+", name.lower().removeprefix("prf:"))
    for word in words:
        if block := _NAMED.get(word) or _NAMED.get(word.removeprefix("my")):
            return block
    inside = re.search("theorem|lemma|proposition|corollary|definition|example|exercise", "".join(words))
    return _NAMED[inside[0]] if inside else None


class _Opener(Enum):
    MARKUP = auto()  # which also says where the block ends
    LABEL = auto()  # a paragraph that starts with "Theorem 2."
    HEADING = auto()


@dataclass(eq=False)
class OpenBlock:
    block: Block
    place: Excerpt
    opener: _Opener = _Opener.MARKUP
    level: int = 0  # of the heading that opened it
    likely_end: int | None = None  # among the segments, for a statement that no proof follows
    within: Structure | None = None  # while it is open


class Structure:
    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self._open: list[OpenBlock] = []
        self._starts_paragraph = True
        self._footnotes: list[Segment] = []  # they wait for the end of their paragraph

    def prose(self, text: Excerpt) -> None:
        done = 0
        for gap in _PARAGRAPH.finditer(text.text):
            self._paragraph(text[done : gap.end()])
            self._end_paragraph()
            done = gap.end()
        self._paragraph(text[done:])

    def paragraph_break(self, place: Excerpt) -> None:
        self.prose(place.replaced("\n\n"))

    def _end_paragraph(self) -> None:
        self.segments += self._footnotes
        self._footnotes, self._starts_paragraph = [], True

    def _paragraph(self, text: Excerpt) -> None:
        if self._starts_paragraph and text.text.strip():
            self._starts_paragraph = False
            inner = self._open[-1] if self._open else None
            if label := _LABEL.match(text.text):
                self._labelled(_NAMED[label["label"].lower()], text[: label.end()])
            elif inner and inner.opener is _Opener.LABEL and inner.block in _STATEMENTS:
                is_first = inner.likely_end is None and _NEW_THOUGHT.match(text.text)
                inner.likely_end = len(self.segments) if is_first else inner.likely_end
        if text:
            self.segments.append(Segment(Part.PROSE, text))
        if _QED_IN_PROSE.search(text.text):
            self._end_proof()

    def _labelled(self, block: Block, label: Excerpt) -> None:
        self._close_labelled(block)
        if not self._open or self._open[-1].block is not block:
            self._push(OpenBlock(block, label, _Opener.LABEL))

    def _close_labelled(self, following: Block | None) -> None:
        if self._open and self._open[-1].opener is _Opener.LABEL:
            if following is Block.PROOF:
                self._open[-1].likely_end = None
            self._pop()

    def _end_proof(self) -> None:
        if self._open and self._open[-1].block is Block.PROOF and self._open[-1].opener is not _Opener.MARKUP:
            self._pop()

    def add(self, segment: Segment) -> None:
        """A formula or a comment."""
        self.segments.append(segment)
        self._starts_paragraph &= segment.part is Part.COMMENT
        if segment.part is not Part.COMMENT and _QED_FORMULA.fullmatch(segment.excerpt.text):
            self._end_proof()

    def heading(self, title: Excerpt, level: int) -> None:
        self._end_paragraph()
        label = _LABEL.match(title.text)
        block = _NAMED[label["label"].lower()] if label else None
        self._close_labelled(block)
        while self._open and self._open[-1].opener is _Opener.HEADING and self._open[-1].level >= level:
            self._pop()
        self.segments.append(Segment(Part.HEADING, title, level=level))
        if block:
            self._push(OpenBlock(block, title, _Opener.HEADING, level))

    def open(self, block: Block, place: Excerpt) -> OpenBlock:
        self._end_paragraph()
        if block not in (Block.ITEM, Block.REMARK):
            self._close_labelled(block)
        return self._push(OpenBlock(block, place))

    def _push(self, opened: OpenBlock) -> OpenBlock:
        self._open.append(opened)
        opened.within = self
        self.segments.append(Segment(Part.OPEN, opened.place, block=opened.block))
        return opened

    def close(self, opened: OpenBlock | None) -> None:
        """Close a block, and any within it."""
        while opened and opened.within is self:
            self._end_paragraph()
            self._pop()

    def _pop(self) -> None:
        closed = self._open.pop()
        closed.within = None
        position = len(self.segments) if closed.likely_end is None else closed.likely_end
        self.segments.insert(position, Segment(Part.CLOSE, closed.place, block=closed.block))

    def footnote(self, note: Structure, place: Excerpt) -> None:
        opening = Segment(Part.OPEN, place, block=Block.REMARK)
        self._footnotes += [opening, *note.finished(), opening._replace(part=Part.CLOSE)]

    def finished(self) -> list[Segment]:
        self.close(self._open[0] if self._open else None)
        self._end_paragraph()
        return self.segments
