import re
import shutil
import subprocess
from fractions import Fraction

import pytest
import strategies as s
from hypothesis import given

from symrisk.language import build
from symrisk.printing import Line, chain_latex, chain_markdown, chain_text, latex, standalone
from symrisk.printing.widths import width
from symrisk.reading import read_problem

RISK = read_problem(
    r"\beta^T (I - P)^T M (I - P) \beta + \sigma^2 \operatorname{tr}(M X^T (X X^T)^{-2} X) + \sigma^2",
    [*s.GIVENS, "P := A X"],
).goal
STEPS = [
    Line("=", s.c, ("since ", s.sigma, " is 50%")),
    Line("<=", build.subtract(s.c, s.a), (), ("first", None)),
]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def test_reasons_stand_beside_short_steps():
    assert chain_latex(s.a, STEPS).split("\n") == [
        r"\begin{align*}",
        r"a &= c && \text{since $\sigma$ is 50\%} \\",
        r" &\le \underbrace{c}_{\text{first}} - a",
        r"\end{align*}",
    ]
    assert r"a &= c && \text{since }\sigma\text{ is 50\%}" in chain_markdown(s.a, STEPS)
    assert chain_text(s.a, STEPS) == "a\n  = c    [since σ is 50%]\n  ≤ c − a\n      first: c"


def test_the_three_terms_share_a_row_and_a_long_reason_gets_its_own():
    line = Line(
        "=", RISK, ("a reason that has no room beside the step",), ("squared bias", "variance", "noise")
    )
    _, start, step, reason, _ = chain_latex(RISK, [line]).split("\n")
    assert "=" not in start and step.count(r"\underbrace") == 3 and reason.startswith(r" & \tag*")


def test_long_sums_break_at_their_top_level_signs():
    rows = chain_latex(s.a, [Line("=", build.add(RISK, RISK, RISK))]).split("\n")[2:-1]
    assert rows and all(row.startswith(r" &\qquad {}+") and row.count("(") == row.count(")") for row in rows)


def compiled(body, folder):
    (folder / "page.tex").write_text(standalone(body, "100% of a_b & β ☃"), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=60).stdout.decode(
        "latin-1"
    )


@pytest.fixture(scope="module")
def samples():
    drawn = {}
    s.quick(120)(given(s.terms(s.SCALAR, depth=4))(lambda term: drawn.update({term: None})))()
    return sorted(drawn, key=lambda term: -len(latex(term)))


@needs_tex
def test_estimated_widths_are_close_to_those_of_tex(samples, tmp_path):
    probes = (
        rf"\setbox0\hbox{{$\displaystyle {latex(term)}$}}\typeout{{width=\the\wd0}}" for term in samples
    )
    real = map(float, re.findall(r"width=([\d.]+)", compiled("\n".join(probes), tmp_path)))
    ratios = [points / width(latex(term)) for points, term in zip(real, samples, strict=True) if points > 100]
    assert min(ratios) > 0.7 and max(ratios) < 1.05


@needs_tex
def test_nothing_runs_into_the_margin(samples, tmp_path):
    table = build.matrix([[build.number(Fraction(i * j + 1, 7)) for i in range(30)] for j in range(20)])
    chains = [chain_latex(s.X, [Line("=", table), Line("=", build.number(Fraction(7**200, 3**150)))])]
    for start in range(0, len(samples) - 4, 4):
        first, *rest = samples[start : start + 4]
        lines = [
            Line("=", build.add(*rest), ("a very long reason " * (start % 7), first)),
            Line("<=", build.expectation(build.multiply(*rest)), ("short",), ("a label",)),
            Line("=", build.divide(build.add(first, *rest), s.a)),
        ]
        chains += [chain_latex(first, lines), chain_latex(s.a, [Line("=", first, ("because ", rest[0]))])]
    assert re.findall(r"Overfull \\hbox.*", compiled("\n".join(chains), tmp_path)) == []
