import json

import pytest

from symrisk import InputError, check
from symrisk.documents.sources import discovery

SLIP = r"(a+b)^2 = a^2 - 2ab + b^2"
TRUE = r"(a+b)^2 = a^2 + 2ab + b^2"


@pytest.mark.parametrize(
    "form",
    ["$@$", "$$@$$", r"\(@\)", r"\[@\]", r"\begin{equation}@\end{equation}", r"\begin{align*}@\end{align*}"],
)
@pytest.mark.parametrize("name", ["notes.md", "notes.tex", "notes.qmd", "notes.Rmd"])
def test_a_slip_is_placed_at_its_own_characters(checked, form, name):
    (finding,) = checked("Some words.\n\nNow " + form.replace("@", SLIP), name).flagged
    assert finding.line == 3
    assert finding.source_line[finding.column - 1 : finding.end_column - 1].strip() == "- 2ab"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("```python\nx = '$1 + 1 = 3$'\n```", "a.md"),
        ("```{r}\nd$a + 1 = 3 + d$b\n```", "a.Rmd"),
        ("Type `$1 + 1 = 3$` here.", "a.md"),
        ("Code:\n\n    echo $1 + 1 = 3$\n", "a.md"),
        ("<!-- $1 + 1 = 3$ -->", "a.md"),
        ("It was $5 + 1 = cheap, and then $10.", "a.md"),
        ("% $1 + 1 = 3$", "a.tex"),
        (r"From \$1 + 1 = 3\$ on.", "a.tex"),
        (r"\begin{verbatim}$1 + 1 = 3$\end{verbatim}", "a.tex"),
        (r"\verb|$1 + 1 = 3$|", "a.tex"),
    ],
)
def test_code_comments_and_prices_are_not_mathematics(checked, text, name):
    assert [f.statement for f in checked(f"{text}\n\n$2 + 2 = 4$\n", name)] == ["2 + 2 = 4"]


def test_macros_of_every_kind(statuses):
    text = r"""
        \newcommand{\sq}[2][2]{\left(#2\right)^{#1}}
        \def\twice#1{2#1}
        \DeclareMathOperator{\Spur}{tr}
        \DeclarePairedDelimiter{\len}{\lVert}{\rVert}
        \let\oldvec\vec \renewcommand{\vec}[1]{\oldvec{#1}}
        \newcommand{\open}{\begin{equation}} \newcommand{\shut}{\end{equation}}
        $\sq{a+b} = a^2 + \twice{ab} + b^2$ and $\sq[3]{2a} = 8a^3$ and $\Spur(AB) = \Spur(BA)$.
        \open \len*{\vec x}^2 = \vec x^T \vec x \shut
    """
    assert statuses(text, "notes.tex") == "proved proved proved proved"


def test_macros_come_from_an_input_an_option_and_a_file_beside(write):
    write(r"\newcommand{\two}{2}", "parts/first.tex")
    write(r"\newcommand{\three}{3}", "macros.tex")
    extra = write(r"\newcommand{\five}{5}", "parts/more.sty")
    main = write(r"\input{parts/first} $\two + \three = \five$", "main.tex")
    assert [finding.status for finding in check(main, macros=extra)] == ["proved"]


def test_an_included_file_is_checked_once_and_in_context(write):
    part = write("Then $y^2 = 4x^2$.", "part.tex")
    write("Let $y = 2x$.\n\\input{part}", "z.tex")
    found = [(finding.file, finding.status) for finding in check(part.parent)]
    assert found[1:] == [(str(part), "proved")]


def test_a_missing_input_is_a_notice(checked):
    report = checked(rf"\input{{gone}} ${TRUE}$", "notes.tex")
    assert len(report.verified) == 1
    assert "cannot find gone" in report.notices[0]


def test_an_input_that_recurses_is_refused(write):
    write(r"\input{b}", "a.tex")
    with pytest.raises(InputError, match="includes itself"):
        check(write(r"\input{a}", "b.tex"))


@pytest.mark.parametrize("body", [r"\loop", r"\loop\loop", r"x\loop"])
def test_a_macro_that_recurses_spoils_only_its_formula(checked, body):
    report = checked(rf"\def\loop{{{body}}} $\loop = 1$ and ${TRUE}$", "notes.tex")
    assert [finding.status for finding in report] == ["unknown", "proved"]
    assert "calls itself" in report.notices[0]


def test_a_file_past_the_limit_is_refused(write):
    with pytest.raises(InputError, match="5 MB"):
        check(write("x" * (discovery.MOST_BYTES + 1)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    path = tmp_path / "notes.md"
    path.write_bytes(f"Größe, déjà vu.{newline}{newline}Voilà $2 × 3 = 7$.{newline}".encode(encoding))
    (finding,) = check(path).flagged
    assert (finding.line, finding.source_line) == (3, "Voilà $2 × 3 = 7$.")


def test_unicode_mathematics(statuses):
    assert statuses("$‖y − Xβ‖² = (y − Xβ)ᵀ(y − Xβ)$") == "proved"


def test_a_notebook_gives_cells_and_skips_code(write):
    cells = [
        ("markdown", ["Let $y = 2x$."]),
        ("code", ["'$1+1=3$'"]),
        ("markdown", ["Thus\n", f"$${SLIP}$$"]),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    report = check(write(json.dumps(notebook), "notes.ipynb"))
    assert [(f.cell, f.line, f.status) for f in report] == [(1, 1, "given"), (3, 2, "refuted")]


@pytest.mark.parametrize("broken", [r"\frac{a}{ = b", r"x^ = (", r"\unheardof = 1", "(" * 500 + "x = 1"])
def test_one_broken_formula_among_good_ones(checked, broken):
    report = checked(f"${TRUE}$\n\n${broken}$\n\n${SLIP}$")
    assert (len(report.verified), len(report.flagged)) == (1, 1)
