"""Damaged documents never make the readers or the parser raise, and their time stays linear."""

import os
import random
from pathlib import Path

import pytest

from symrisk.documents.sources import stream
from symrisk.documents.sources.document import read
from symrisk.documents.sources.segments import Part
from symrisk.documents.statements.chains import chains, continued
from symrisk.documents.statements.respelling import tidied
from symrisk.errors import LimitError
from symrisk.reading.lenient_parser import parse_leniently

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
ROUNDS = int(os.environ.get("SYMRISK_FUZZ_ROUNDS", "60"))
_SCRAPS = r"""
    $ $$ \[ \] \( \) { } [ ] ( ) & \\ % # #1 ^ _ = < > , . : | ` ``` ::: --- <!-- --> \ ~ - + \begin
    \end \begin{align} \end{align} \begin{cases} \end{cases} \begin{array} \begin{proof} \end{proof}
    \begin{frame} \item \def \def\x{\x\x} \x \let \newcommand \newenvironment \NewDocumentCommand
    \newtheorem \iffalse \ifx \else \fi \expandafter \csname \endcsname \input \verb \footnote{
    \section \text{ \text{if} \tag \intertext \over \left \right. \underbrace \overset \cancelto
    \only<2> \alt \color \mathbf \hspace \quad \dots \forall \Rightarrow \not \sqrt[ \xrightarrow
    \dv \norm \begin{numcases} ```{math} ```{note} {math}` symrisk: é 𝔼 若
"""
SCRAPS = [*_SCRAPS.split(), "\n", "\n\n", "\n    ", "\n> ", "\n- ", "\t", " ", "\f"]


def mutated(text, generator):
    for _ in range(generator.choice([1, 3, 10, 40])):
        start = generator.randrange(len(text) + 1)
        end = start + generator.choice([0, 0, 1, 5, 40])
        other = generator.randrange(len(text) + 1)
        scraps = "".join(generator.choices(SCRAPS, k=generator.choice([1, 1, 3])))
        text = text[:start] + generator.choice([scraps, scraps, "", text[other : other + 30]]) + text[end:]
    return text


def go_through(path):
    """Read, cut and parse a document, and check what must hold of any. Returns the number of links."""
    opened, links, before = [], 0, None
    for segment in read(path).segments:
        if segment.part is Part.OPEN:
            opened.append(segment.block)
        elif segment.part is Part.CLOSE:
            assert opened.pop() is segment.block
        for chain in chains(tidied(segment.excerpt)) if segment.part in (Part.INLINE, Part.DISPLAY) else ():
            before = (before and continued(before, chain)) or chain
            assert len(chain.sides) == len(chain.signs) + 1
            for side in filter(None, chain.sides):
                assert len(side.starts) == len(side.ends) == len(side.text)
                assert 0 <= side.span[0] < side.span[1] <= len(side.source.text)
                parse_leniently(side.text)
            links += len([chain.quoted(link) for link in range(len(chain.signs))])
    assert opened == []
    return links


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_mutated_documents(sample, tmp_path):
    path, links = tmp_path / sample.name, 0
    for seed in range(ROUNDS):
        path.write_text(mutated(sample.read_text("utf-8"), random.Random(seed)), encoding="utf-8")
        links += go_through(path)
    assert links > 5 * ROUNDS


def test_macros_that_multiply_are_stopped(write):
    names = [rf"\m{letter}" for letter in "abcdefghijkl"]
    doubling = "".join(rf"\def{name}{{{inner * 9}}}" for name, inner in zip(names, names[1:], strict=False))
    document = read(write(rf"{doubling} $\ma$ $x=1$", "notes.tex"))
    formulas = [segment for segment in document.segments if segment.part is Part.INLINE]
    assert [bool(segment.trouble) for segment in formulas] == [True, False]


@pytest.mark.parametrize(
    "unit", ["$", "$$ ", r"\[", r"\(", "`a ", "{", "<!--", r"\section{", r"\begin{align}"]
)
@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_repeated_openers_take_linear_work_and_hide_nothing(write, monkeypatch, unit, name):
    monkeypatch.setattr(stream, "_FREE_TOKENS", 1000)
    document = read(write(unit * 1000 + "\n\nThe next words are $x=1$", name))
    assert "x=1" in [segment.excerpt.text for segment in document.segments]


def test_endless_work_is_refused(write, monkeypatch):
    monkeypatch.setattr(stream, "_FREE_TOKENS", 1000)
    with pytest.raises(LimitError, match="too much work"):
        read(write(r"\iffalse " * 1000, "notes.tex"))
