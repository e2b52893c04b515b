"""The commands that authors use without defining them: those of LaTeX, and of common packages."""

from __future__ import annotations

import re
from functools import cache

from symrisk.documents.sources.macros import Macro, spelled
from symrisk.reading import vocabulary

# What these mean in nearly every preamble, for a file that comes without its own.
USUAL = r"""
\def\E{\mathbb{E}} \def\var{\operatorname{Var}} \def\cov{\operatorname{Cov}} \def\trace{\operatorname{tr}}
\def\T{\top} \def\RR{\mathbb{R}} \def\eps{\varepsilon} \def\sfrac{\frac} \def\num#1{#1} \def\mathbbm{\mathbb}
\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert
\def\nn{\nonumber} \def\non{\nonumber} \def\hdots{\dots}
\def\beq{\begin{equation}} \def\eeq{\end{equation}} \def\bea{\begin{eqnarray}} \def\eea{\end{eqnarray}}
\def\derivative@#1#2#3#4{\IfNoValueTF{#2}{\frac{#1 #3}{#1 #4}}{\frac{#1^{#2} #3}{#1 #4^{#2}}}}
\NewDocumentCommand\dv{s o m g}{\IfNoValueTF{#4}{\derivative@{d}{#2}{}{#3}}{\derivative@{d}{#2}{#3}{#4}}}
\NewDocumentCommand\pdv{s o m g g}{\IfNoValueTF{#4}{\derivative@\partial{#2}{}{#3}}{\IfNoValueTF{#5}%
  {\derivative@\partial{#2}{#3}{#4}}{\frac{\partial^2 #3}{\partial #4 \partial #5}}}}
"""
_PHYSICS = r"""
\let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv
\NewDocumentCommand\dd{o g}{\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}} \let\differential\dd
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}} \let\quantity\qty
\DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
\DeclarePairedDelimiter\vqty\lvert\rvert \let\absolutevalue\abs
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{#2}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \def\vdot{\cdot} \def\dotproduct{\cdot}
\def\grad{\nabla} \def\gradient{\nabla} \def\laplacian{\Delta} \def\div{\nabla\cdot} \def\var{\delta}
\def\cross{\times} \def\order#1{\mathcal{O}(#1)} \def\flatfrac#1#2{#1/#2} \def\erf{\operatorname{erf}}
\NewDocumentCommand\eval{s m}{\left.#2\right|}
\NewDocumentCommand\ev{s m}{\langle#2\rangle} \let\expval\ev
\NewDocumentCommand\ip{s m g}{\langle#2,\IfNoValueTF{#3}{#2}{#3}\rangle} \let\braket\ip \let\innerproduct\ip
\DeclarePairedDelimiterX\comm[2][]{#1,#2}
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty
\NewDocumentCommand\mqty{d() o}{\IfValueT{#1}{\pmqty{#1}}\IfValueT{#2}{\bmqty{#2}}}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \let\qqtext\qq \def\qc{,\quad} \let\qcomma\qc
""" + "".join(
    rf"\def\q{word}{{\qq{{{word}}}}}"
    for word in (
        "if",
        "then",
        "else",
        "otherwise",
        "given",
        "using",
        "since",
        "let",
        "for",
        "all",
        "and",
        "or",
    )
)
_COMMATH = r"""
\DeclarePairedDelimiter\del() \DeclarePairedDelimiter\sbr[] \DeclarePairedDelimiter\cbr\{\}
\let\envert\abs \let\enVert\norm \def\dif{\mathrm{d}} \let\od\dv \let\dod\dv \let\tod\dv
\NewDocumentCommand\pd{o m m}{\derivative@\partial{#1}{#2}{#3}} \let\dpd\pd \let\tpd\pd
"""
_DIFF = r"\let\diff\dv \NewDocumentCommand\diffp{o m m}{\derivative@\partial{#1}{#2}{#3}}"
PACKAGES = {
    "physics": _PHYSICS,
    "commath": _COMMATH,
    "esdiff": _DIFF,
    "diffcoeff": _DIFF,
    "derivative": r"\let\odv\dv \def\odif#1{\mathrm{d}#1}",
    "braket": r"\def\braket#1{\langle#1\rangle} \let\Braket\braket \def\set#1{\{#1\}} \let\Set\set",
    "interval": r"\newcommand\interval[2]{[#1,#2]}",
}

_LATEX_COMMANDS = """
    begin end left right middle big Big bigg Bigg bigl bigr bigm Bigl Bigr Bigm biggl biggr biggm Biggl
    Biggr Biggm frac over atop choose binom dbinom tbinom genfrac sqrt substack sideset overset underset
    stackrel limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle operatorname mathop
    mathrel mathbin mathord mathopen mathclose mathpunct mathinner mathchoice mathrm mathbf mathit mathsf
    mathtt mathcal mathbb mathscr mathfrak mathds mathnormal mathbbm symbf boldmath rm bf it sf tt cal em sc
    Bbb emph text textrm textbf textit textsf texttt textsc textsl textup textnormal mbox hbox fbox makebox
    parbox raisebox rotatebox scalebox resizebox rule strut mathstrut kern mkern hskip mskip mspace hspace
    vspace quad qquad enspace thinspace medspace thickspace negthinspace negmedspace negthickspace space
    hfill hfil newline cr phantom hphantom vphantom smash llap rlap mathllap mathrlap mathclap clap label
    tag notag nonumber ref eqref cref Cref autoref cite citep citet footnote footnotemark intertext
    shortintertext hline cline multicolumn hdotsfor noalign color textcolor colorbox fcolorbox boxed Aboxed
    cancel bcancel xcancel cancelto underbrace overbrace underbracket overbracket underline overline
    overrightarrow overleftarrow xrightarrow xleftarrow xRightarrow xLeftrightarrow implies impliedby iff
    dots dotsb dotsc dotsi dotsm dotso ldots ldotp cdotp lvert rvert lVert rVert mod bmod pmod arccos arcsin
    arctan cot coth csc sec deg dim gcd hom ker lg liminf limsup Pr tiny scriptsize footnotesize small
    normalsize large Large LARGE huge Huge only onslide uncover visible invisible alert alt temporal pause
    action qed qedhere ensuremath xspace relax allowbreak displaybreak lefteqn MoveEqLeft eqno not P S dag
    ddag gets land lor lnot emptyset varnothing square blacksquare checkmark backslash setminus bigcup
    bigcap vcentcolon delimsize require arraystretch
    centering unskip nobreak th protect class bbox mathcolor structure shoveleft shoveright
"""
_BOLD_LETTER = re.compile(rf"\\(?:bf?|v|m(?=[A-Z]))(?:([A-Za-z])|({'|'.join(sorted(vocabulary.GREEK))}))")


@cache
def _standard() -> frozenset[str]:
    from latex2mathml.symbols_parser import SYMBOLS  # slow to load

    words = {*_LATEX_COMMANDS.split(), *vocabulary.GREEK, *vocabulary.WORD_COMMANDS, "R"}
    spellings = {*vocabulary.SIGNS, *vocabulary.SIGNS.values(), *vocabulary.ACCENTS}
    from_rare_packages = {r"\dd", r"\DD", r"\ee", r"\ii", r"\jj"}  # authors mean their own
    return frozenset({*SYMBOLS, *spellings, *("\\" + word for word in words)} - from_rare_packages)


def is_standard(command: str) -> bool:
    """Whether a command of a formula has a meaning without a definition."""
    return not command[1:].isalpha() or command in _standard()


def bold_letter(command: str) -> Macro | None:
    """\\bX, \\bfx or \\bbeta, where the preamble that defines them is not at hand."""
    found = _BOLD_LETTER.fullmatch(command)
    if found is None or is_standard(command):
        return None
    return spelled(r"\boldsymbol{" + (found[1] or "\\" + found[2]) + "}")
