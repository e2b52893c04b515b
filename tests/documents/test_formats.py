"""What is found in a document: formulas, structure, macros and included files. Nothing is judged."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from symrisk import InputError
from symrisk.documents.sources import discovery
from symrisk.documents.sources.document import read, undefined_notice
from symrisk.documents.sources.segments import Part

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def project(tmp_path):
    """Write files into a repository, and read the first."""

    def made(files):
        (tmp_path / "book" / ".git").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / "book" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "book" / name).write_text(text, encoding="utf-8")
        return read(tmp_path / "book" / next(iter(files)))

    return made


def formulas(document):
    found = [segment for segment in document.segments if segment.part in (Part.INLINE, Part.DISPLAY)]
    return ["".join(segment.excerpt.text.split()) for segment in found]


def outline(document):
    """Formulas, # for each level of a heading, and each block with brackets around its content."""
    marks = []
    for segment in document.segments:
        if segment.part is Part.OPEN:
            marks.append(f"{segment.block.name.lower()}[")
        elif segment.part is not Part.PROSE:
            marks.append(
                {Part.CLOSE: "]", Part.HEADING: "#" * segment.level}.get(segment.part, segment.excerpt.text)
            )
    return " ".join(" ".join(marks).split())


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})


MARKDOWN = [
    "```{note}\nWords.\n```\n\n$x=1$\n\n```python\nprint('$no$')\n```",
    "````{tab-set}\n```{tab-item} A\n:sync: a\n$x=1$\n```\n```{code-cell}\n$no$\n```\n````",
    ":::{math}\n:label: one\nx=1\n:::",
    "```{math} x=1\n```",
    "````math\nx=1\n````",
    "See {math}`x=1` and `$no$` and ``a ` $no$``.",
    "So $`x=1`$.",
    "```{=latex}\n% $no$\n\\[x=1\\]\n```",
    "```{r, echo=FALSE}\nd$no$a\n```\n```{lemma, name='a'}\n$x=1$\n```",
    "(i) First.\n\n    $x=1$\n\nCode:\n\n    $no$",
    "Term\n\n:   First.\n\n    $x=1$",
    '!!! note "Why"\n\n    $x=1$',
    "1. First\n\n   ```\n   $no$\n   ```\n   > $$\n   > x=1\n   > $$",
    "Words:\n\n\t\\begin{equation}\n\tx=1\n\n\t\\end{equation}",
    "---\ntitle: $no$\n...\n$x=1$\n\n---\n",
    "---\n\n$x=1$\n\n---\n",
    "From $5 to $10.\n\nIt is 7$ in US$ terms, and $ x=1 $.",
    "Prices run $5-$10.\n\n$x=1$",
    r"A price \$3, and \\(x=1\\).",
    "{% highlight r %}\nd$no$a\n{% endhighlight %}\n{% math %}x=1{% endmath %}",
    '<pre>$no$</pre> <!-- $no$\n\n- $no$ --> <script type="math/tex">x=1</script>',
    "% $no$\n\n| a | $x=1$ |\n|---|---|\n",
    "## The case $x=1$",
    "<!-- never closed\n\n$x=1$",
]
LATEX = [
    r"\iffalse \ifx\a\b \fi $no$ \else $x=1$ \fi",
    r"\newif\ifkey \ifkey $no$ \fi \keytrue \ifkey $x=1$ \else $no$ \fi",
    r"\ifnum 1=0 $no$ \fi \if0 $no$ \fi \ifdefined\answers $x=1$ \fi",
    r"\newcommand{\hide}[1]{} \hide{$no$} \newcommand{\shown}[2]{\[#2\]} \shown{a}{x=1}",
    r"\newenvironment{eqs}{\begin{align}}{\end{align}} \begin{eqs} x=1 \end{eqs}",
    r"\NewEnviron{eqs}{\[\BODY\]} \begin{eqs} x=1 \end{eqs}",
    "\\begin{alignat*}{2} x % \\end{alignat*} $\n =1 \\end{alignat*}",
    r"\begin{empheq}[box=\fbox]{align} x=1 \end{empheq}",
    r"\lstnewenvironment{rc}{}{} \begin{rc} a$no % \end{rc} \url{a%b$} \mintinline{r}{a$b} \Sexpr{a$b} $x=1$",
    "  <<fit>>=\n  d$no$a\n  @\n$x=1$",
    r"\begin{document} \ensuremath{x=1} \end{document} $no$",
    "$x=1$\\endinput $no$",
    r"\IfFileExists{gone}{\input{gone}}{$x=1$}",
]


@pytest.mark.parametrize(("name", "text"), [*(("a.md", t) for t in MARKDOWN), *(("a.tex", t) for t in LATEX)])
def test_mathematics_is_told_from_code_comments_and_money(project, name, text):
    document = project({name: text})
    assert (formulas(document), document.notices) == (["x=1"], [])


@pytest.mark.parametrize("line", ["> 0", "+ b", "- b", "=\nb", "\n    + b", "1. b"])
def test_markdown_has_no_say_inside_a_display(project, line):
    assert formulas(project({"a.md": f"So\n$$\na\n{line}\n$$\nand $c$."})) == [
        "a" + "".join(line.split()),
        "c",
    ]


def test_jekyll_sets_double_dollars_inline(project):
    segments = project({"a.md": "Let $$a$$ be so.\n\n$$b$$"}).segments
    assert [s.part for s in segments if s.part is not Part.PROSE] == [Part.INLINE, Part.DISPLAY]


def test_cells_of_a_notebook(project):
    cells = [
        ("code", "a = '$no$'"),
        ("code", "%%latex\n\\[a\\]"),
        ("raw", "$b$"),
        ("markdown", "---\n$c$\n\n---"),
    ]
    assert formulas(project({"a.ipynb": notebook(*cells)})) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "So $y = \\alpha and on.\n\n$x=1$"),
        ("a.md", "$$ y = \\alpha\n\nThis is the next paragraph.\n\n$$x=1$$"),
        ("a.tex", "So $y = 2 and on.\n\n$x=1$"),
        ("a.tex", r"\begin{align} y = 2 \section{Next} $x=1$"),
    ],
)
def test_a_formula_that_is_never_closed_is_listed_and_hides_nothing(project, name, text):
    document = project({name: text})
    troubles = [
        segment.trouble for segment in document.segments if segment.part in (Part.INLINE, Part.DISPLAY)
    ]
    assert (troubles, formulas(document)[-1]) == (["this formula is never closed", ""], "x=1")
    assert document.notices[0].endswith(":1: this formula is never closed")


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_an_overlong_display_is_listed_and_hides_nothing(project, name):
    document = project({name: f"$${'a+' * 10_001}b=c$$ and $$x=1$$"})
    assert formulas(document)[1:] == ["x=1"]
    assert "20,000 characters" in document.notices[0]


def test_mathematics_in_an_unknown_environment_gives_a_notice(project):
    (notice,) = project({"a.tex": r"\begin{eqs} a = \frac{1}{2} \end{eqs}"}).notices
    assert r"\frac stands outside any formula" in notice


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.tex", r"\chapter{A} $a$ \subsection*{On $b$}", "# a ### b"),
        ("a.tex", r"\newtheorem{zz}{Lemma} \begin{zz}[Hoeffding] $a$ \end{zz} $b$", "theorem[ a ] b"),
        ("a.tex", r"\newenvironment{why}{\begin{proof}}{\end{proof}} \begin{why}$a$\end{why}", "proof[ a ]"),
        (
            "a.tex",
            r"\begin{frame}{T} \begin{itemize} \item $a$ \item $b$ \end{frame}",
            "slide[ item[ a ] item[ b ] ]",
        ),
        ("a.tex", "$a$\\footnote{$b$} is $c$.\n\n$d$", "a c remark[ b ] d"),
        ("a.tex", "\\noindent\\textbf{Example 2.} $a$\n\n\\section{B}", "example[ a ] ##"),
        ("a.md", "**Theorem 1.** $a$\n\nAlso $b$.\n\n*Proof.* $c$ ∎\n\n$d$", "theorem[ a b ] proof[ c ] d"),
        ("a.md", "**Lemma.** If $a$.\n\nThen $b$.\n\nWe turn to $c$.", "theorem[ a b ] c"),
        ("a.md", "Theorem 3 gives $a$.\n\nExamples are $b$.", "a b"),
        ("a.md", "## Exercise 1\n$a$\n### Hint\n$b$\n## Next\n$c$", "## exercise[ a ### b ] ## c"),
        ("a.md", "- $a$\n  - $b$\n- $c$\n\n$d$", "item[ a item[ b ] ] item[ c ] d"),
        ("a.qmd", "::: {#thm-a}\n## Name\n$a$\n\n::: proof\n$b$\n:::\n:::\n$c$", "theorem[ a proof[ b ] ] c"),
        ("a.md", "```{prf:definition} Name\n:label: d\n$a$\n```\n$b$", "definition[ a ] b"),
        ("a.md", ":::{admonition} Example 1\n$a$\n:::\n$b$", "example[ a ] b"),
    ],
)
def test_structure(project, name, text, expected):
    assert outline(project({name: text})) == expected


@pytest.mark.parametrize(
    ("definitions", "formula", "expected"),
    [
        (r"\def\f(#1,#2){#2#1}", r"\f(a,{b,c})", "{b,c}a"),
        (r"\def\f{\g} \def\g#1{#1#1}", r"\f{a}", "aa"),
        (r"\NewDocumentCommand\f{s O{2} m}{\IfBooleanT{#1}{-}#3^#2}", r"\f*{a}\f[3]b", "-a^2b^3"),
        (r"\newcommandx\f[2][2=n]{#1_#2}", r"\f{a}\f{b}[m]", "a_nb_m"),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{a}{b}}", r"\f\f[1]", "ab"),
        (r"\makeatletter \def\f{\@ifstar{a}{b}}", r"\f*\f", "ab"),
        (r"\DeclarePairedDelimiterX\f[2]{(}{)}{#1;#2}", r"\f[\big]{a}{b}", r"\left(a;b\right)"),
        (r"\def\f{a} {\def\f{b}} \begin{quote}\def\f{c}\end{quote}", r"\f", "a"),
        (r"\def\f{a} {\gdef\f{b}} \providecommand\f{c}", r"\f", "b"),
        (r"\let\old\hat \renewcommand\hat[1]{\old{#1#1}}", r"\hat a", r"\hat{aa}"),
        (r"\def\n{10}", r"2^\n", "2^{10}"),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
            r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}} \each ABC\each",
            r"\cA\cC",
            r"\mathcal{A}\mathcal{C}",
        ),
        (
            r"\usepackage{physics}",
            r"\dv[2]{f}{x}\pdv{t}\vb{v}",
            r"\frac{d^{2}f}{dx^{2}}\frac{\partial}{\partialt}\mathbf{v}",
        ),
    ],
)
def test_macros(project, definitions, formula, expected):
    assert formulas(project({"a.tex": f"{definitions} ${formula}$"})) == [expected]


USE, DEFINITION = r"$\f{a}$", r"\newcommand{\f}[1]{#1^2}"
MAIN = r"\documentclass{book} @ \begin{document} \input{parts/a} \end{document}"
SCRIPT = r"""MathJax = {tex: {macros: { RR: "\\mathbb{R}", // reals
    f: ["#1^2", 1] }}}"""


@pytest.mark.parametrize(
    "files",
    [
        {
            "parts/a.tex": USE,
            "main.tex": MAIN.replace("@", DEFINITION),
            "aa.tex": r"\documentclass{x}\def\f#1{}",
        },
        {"parts/a.tex": USE, "main.tex": MAIN.replace("book", "own"), "own.cls": DEFINITION},
        {"a.tex": "% !TEX root = x/y.tex\n" + USE, "x/y.tex": DEFINITION},
        {"a.tex": r"\documentclass[x/y]{subfiles}" + USE, "x/y.tex": MAIN.replace("@", DEFINITION)},
        {"a.tex": r"\usepackage{one}" + USE, "one.sty": r"\RequirePackage{two}", "two.sty": DEFINITION},
        {"parts/a.md": USE, "latex/my-macros.tex": DEFINITION},
        {
            "parts/a.qmd": USE,
            "_quarto.yml": "format:\n  pdf:\n    include-in-header: x.tex",
            "x.tex": DEFINITION,
        },
        {"a.Rmd": f"---\nheader-includes:\n  - {DEFINITION}\n---\n{USE}"},
        {"two.Rmd": USE, "index.Rmd": f"# Preface\n\n{DEFINITION}"},
        {"a.md": f"---\nmath:\n  '\\f': '#1^2'\n---\n{USE}"},
        {
            "a.md": USE,
            "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     f: ['#1^2', 1]",
        },
        {"a.md": USE, "conf.py": 'mathjax3_config = {"tex": {"macros": {"f": [r"#1^2", 1]}}}'},
        {"_posts/a.md": USE, "_includes/head.html": f"<script>{SCRIPT}</script>"},
        {"docs/a.md": USE, "docs/javascripts/katex.js": r'render({macros: {"\\f": "#1^2"}})'},
        {"a.ipynb": notebook(("markdown", f"${DEFINITION}$"), ("markdown", USE))},
    ],
)
def test_macros_are_found_where_projects_keep_them(project, files):
    document = project(files)
    assert (formulas(document), document.undefined) == (["a^2"], {})


def test_a_file_that_may_be_unused_changes_no_standard_command(project):
    files = {"a.tex": r"\documentclass{article} $\xi\f{a}$", "macros.tex": DEFINITION + r"\def\xi{x_i}"}
    assert formulas(project(files)) == [r"\xia^2"]


def test_no_macros_come_from_outside_the_repository(project):
    outside = {
        "../macros.tex": DEFINITION,
        "../main.tex": MAIN.replace("@", DEFINITION).replace("parts", "book"),
    }
    document = project({"a.tex": USE + "\n" + r"$\g \alpha \f b$", **outside})
    (notice,) = undefined_notice([document, document])
    assert notice.endswith(r"a.tex:1: no definition was found for \f, \g; name their file with --macros")


@pytest.mark.parametrize(
    "files",
    [
        {"a.tex": r"\import{x/}{b}", "x/b.tex": r"\subimport{y}{c}", "x/y/c.tex": "$x=1$"},
        {"a.tex": r"\subfile{b}", "b.tex": r"\documentclass[a]{subfiles}\begin{document}$x=1$\end{document}"},
        {"a.tex": r"\def\dir{x}\input{\dir/b.inc}", "x/b.inc": "% $no$\n$x=1$"},
        {"a.tex": "\\input b\n", "b.tex": "$x=1$"},
        {"x/a.qmd": "{{< include /_b.qmd >}}", "_b.qmd": "$x=1$"},
        {"a.md": "```{include} b.txt\n```", "b.txt": "$x=1$"},
        {"a.md": "{% include b.md %}", "_includes/b.md": "$x=1$"},
        {"a.Rmd": "```{r, child='b.Rmd'}\n```", "b.Rmd": "$x=1$"},
        {"a.Rnw": "<<child='b.Rnw'>>=\n@\n", "b.Rnw": "$x=1$"},
    ],
)
def test_includes(project, files):
    document = project(files)
    assert (formulas(document), document.notices) == (["x=1"], [])


@pytest.mark.parametrize(
    "form", [r"\input{@}", r"\import{./}{@}", "{{< include @ >}}", "```{include} @\n```"]
)
@pytest.mark.parametrize("way", ["absolute", "upward", "link"])
def test_an_include_does_not_leave_the_repository(project, tmp_path, form, way):
    project({"b.md": "", "../private.tex": "$secret$"})
    (tmp_path / "book" / "link.tex").symlink_to(tmp_path / "private.tex")
    name = {"absolute": str(tmp_path / "private.tex"), "upward": "../private.tex", "link": "link.tex"}[way]
    document = project({"a.tex" if form[0] == "\\" else "a.md": form.replace("@", name) + "\n\n$x=1$"})
    (notice,) = document.notices
    assert formulas(document) == ["x=1"]
    assert name in notice


def test_a_format_that_is_not_read_is_refused(write):
    with pytest.raises(InputError, match=r"\.rst files are not read"):
        discovery.documents([write(":math:`1 = 2`", "notes.rst")])


def test_an_empty_file_is_a_document(project, caplog):
    assert formulas(project({"a.tex": ""})) == []
    assert not caplog.records


def pandoc_formulas(node):
    if isinstance(node, dict) and node.get("t") == "Math":
        return [node["c"][1]]
    inside = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [formula for part in inside for formula in pandoc_formulas(part)]


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
@pytest.mark.parametrize("name", ["ridge.tex", "ridge.md"])
def test_pandoc_finds_the_same_formulas(name):
    tree = json.loads(
        subprocess.run(["pandoc", "-t", "json", SAMPLES / name], capture_output=True, check=True).stdout
    )

    def bare(formula):
        for layout in ("aligned", "align*", "equation"):
            formula = formula.replace(rf"\begin{{{layout}}}", "").replace(rf"\end{{{layout}}}", "")
        return "".join(formula.split())

    expected = sorted(map(bare, pandoc_formulas(tree["blocks"])))
    assert len(expected) > 15
    assert sorted(map(bare, formulas(read(SAMPLES / name)))) == expected
