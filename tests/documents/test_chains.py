"""Cutting formulas. A chain is written with | around each sign, and a chain beside the main one in ( )."""

import pytest

from symrisk.documents.sources.text import Source
from symrisk.documents.statements.chains import Joint, chains, continued
from symrisk.documents.statements.respelling import tidied


def cut(formula):
    return chains(tidied(Source("notes.tex", formula).whole))


def spelled(chain):
    parts = [chain.sides[0].text]
    for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
        parts += [sign.meaning, side.text]
    text = "|".join("".join(part.split()) for part in parts)
    return f"({text})" if chain.is_aside else text


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        # Rows and columns
        (r"a &= b \\ &\le c \\[2mm] &< d.", "a|=|b|<=|c|<|d"),
        (r"a &=& b + \\ && + c \\ &=& d", "a|=|b+c|=|d"),
        (r"a = b = \\ = c", "a|=|b|=|c"),
        (r"a = b \cr c = d", "a|=|b c|=|d"),
        (r"a &= b \\ &\quad - c \\ &\quad \exp(x) \\ -d &= e", r"a|=|b-c\exp(x) -d|=|e"),
        (r"& a \\ &= b \\ & c \\ &= d", "a|=|b c|=|d"),
        (r"a &= b & c &= d \\ &= e & &= f", "a|=|b|=|e c|=|d|=|f"),
        (r"a &= b && x = 1 \\ &= c", "a|=|b|=|c x|=|1"),
        (r"a &= (b \\ &\quad + c) d", "a|=|(b+c)d"),
        (r"x_1 &= a \\ &\vdots \\ x_n &= b", "x_1|=|a x_n|=|b"),
        (r"\begin{alignedat}{2} a &= b \end{alignedat}", "a|=|b"),
        (r"\begin{array}{rcl} a &=& b \\ &=& c \end{array}", "a|=|b|=|c"),
        (r"\MoveEqLeft[2] a \\ &= b \displaybreak[0] \\ &= c", "a|=|b|=|c"),
        # Reasons and conditions
        (r"a &= b && \text{since $x = 1$} \\ &= c", "a|=|b|=|c (x|=|1)"),
        (r"a &= b \tag*{$x = 1$} \\ &= c \qquad (3)", "a|=|b|=|c"),
        (r"a &= b \intertext{and by $x = y$} &= c", "a|=|b|=|c (x|=|y)"),
        (r"a &= b \\ \text{where } c &= d \\ &= e", "a|=|b (c|=|d|=|e)"),
        (r"a &= b \\ \text{(Jensen)} &\le c", "a|=|b|<=|c"),
        (r"a = b \quad (x > 0)", "a|=|b (x|>|0)"),
        (r"a = b \qquad |z| < 1", "a|=|b (|z||<|1)"),
        (r"a = b \quad (c + d)", "a|=|b(c+d)"),
        (r"a = b \quad where \quad c = d", "a|=|b (c|=|d)"),
        (r"x + 1 = 2 \quad | -1", "x+1|=|2 (-1)"),
        (r"(a) \quad x = 1 (\#eq:one)", "x|=|1"),
        (r"a = b \text{ at } z = 0", "a|=|b z|=|0"),
        # Text that is a term
        (
            r"\text{test error} = \text{bias}^2 + 2\,\text{Var}(X)",
            r"\text{testerror}|=|\text{bias}^2+2\,\text{Var}(X)",
        ),
        (r"a = b \text{ times } c", r"a|=|b\text{times}c"),
        (r"a = at + by", "a|=|at+by"),
        # Commas and dots
        (r"x, y \in S, z = 2", r"x,y|\in|S z|=|2"),
        (r"a_i = b, \quad i = 1, \dots, n", r"a_i|=|b (i|other|1,\dots,n)"),
        (r"a = 1, \dots, z = 26", "a|=|1 z|=|26"),
        (r"x_1 \le \dots \le x_n = 0", "x_1|<=|x_n|=|0"),
        (r"x_1 = \dots \le x_n", r"x_1|=|\dots|<=|x_n"),
        # Signs that do not cut
        (r"Y \mid X = x \sim N(0, 1)", r"Y\midX=x|~|N(0,1)"),
        (r"\sum_{i=1}^n a_i = <x, y>", r"\sum_{i=1}^na_i|=|\langlex,y\rangle"),
        (r"a < b, c > d", "a|<|b c|>|d"),
        (r"n! = n(n-1)!", "n!|=|n(n-1)!"),
        (r"a \overset{!}{=} 0 \stackrel{\text{def}}{=} c =_d e \not\le f", "a|set=|0|:=|c|other|e|other|f"),
        (r"a \xrightarrow{d} b \overset{p}{\to} c \rightsquigarrow d", "a|limitlaw|b|other|c|limitlaw|d"),
        (r"P(X = x) = 1", "P(X=x)|=|1"),
        # Cases
        (r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", "a|=|b c|=|d"),
        (r"\begin{cases} x = 1 & \text{if } y > 0 \\ x = 2 \end{cases}", "x|=|1 (y|>|0) x|=|2"),
        (
            r"f = \left\{ \begin{array}{ll} 1 & x = 0 \end{array} \right.",
            r"f|=|\begin{cases}1&x=0\end{cases}",
        ),
        # Decorations
        (r"\operatorname{\mathbb{E}}_{}[x] = \symbf{m}", r"\operatorname{E}[x]|=|\mathbf{m}"),
        (
            r"a = b {\color{red} + c} \textcolor{blue}{- d} + \frac{\color{red} e}{f}",
            r"a|=|b+c-d+\frac{e}{f}",
        ),
        (r"\boxed{a = x^\textcolor{red}{2n} \cancel{y}}", "a|=|x^{2n}y"),
        (r"a = 2\underbrace{b + c}_{\text{noise}}", "a|=|2(b+c)"),
        (r"a = \underbrace{b}_{=0} + \cancelto{1}{c}", "a|=|b+c (b|=|0) (c|=|1)"),
        (r"a = b \only<1>{+ c}\only<2->{+ d} \uncover<3->{\\ = \alt<3>{e}{f}}", "a|=|b+d|=|e"),
        (r"a = \only<+>{b}\only<+>{c}", "a|=|c"),
        (r"{a + b \over 2} = {n \choose k}", r"{\frac{a+b}{2}}|=|{\binom{n}{k}}"),
        (r"\mathbf{X^T y_i} = {\bf z}", r"\mathbf{X}^T\mathbf{y}_i|=|\mathbf{z}"),
        # A side that cannot be read stays in its place
        (r"a &= (b \\ &= \frac{c}{ \\ &= d", r"a|=|(b|=|\frac{c}{|=|d"),
    ],
)
def test_cutting(formula, expected):
    assert " ".join(map(spelled, cut(formula))) == expected


def test_how_chains_hang_together():
    found = cut(r"a = b, c = d \\ e = f \Rightarrow \\ g = h \iff i = j \text{ and } k = l")
    joints = [Joint.START, Joint.COMMA, Joint.ROW, Joint.IMPLIES, Joint.IFF, Joint.WORDS]
    assert [chain.joint for chain in found] == joints
    assert found[-1].lead == "and"


def test_each_reason_stays_with_its_link():
    (chain, _) = cut(r"a &= b \tag{expand} \\ &\overset{\text{CS}}{\le} c \\ &= d && \text{if $x > 0$}")
    assert [sign.remark for sign in chain.signs] == ["expand", "CS", "if $x > 0$"]


def test_a_link_is_quoted_as_the_author_wrote_it():
    (chain,) = cut(r"P(X = x) &\leq \textcolor{red}{a} + {b \over c} && \text{by Markov} \\ &= 1,000.")
    assert chain.quoted(0) == r"P(X = x) \leq \textcolor{red}{a} + {b \over c}"
    assert chain.quoted(1) == r"\textcolor{red}{a} + {b \over c} = 1,000"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a = b", r"\le c", "a|=|b b|<=|c"),
        ("a = b =", "c", "a|=|b|=| b|=|c"),
        ("a = b", "+ c = d", "a|=|b+c b+c|=|d"),
        ("a = b -", "c", "a|=|b-c b-c"),
    ],
)
def test_a_chain_goes_on_in_the_next_display(first, second, expected):
    (before,), (chain,) = cut(first), cut(second)
    whole = continued(before, chain)
    assert f"{spelled(before)} {spelled(whole)}" == expected


def test_a_display_with_its_own_left_side_starts_anew():
    assert continued(*cut("a = b"), *cut("-c = d")) is None
