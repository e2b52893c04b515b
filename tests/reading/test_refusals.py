import contextlib
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symrisk.errors import LimitError, ReadError, ShapeError, SymriskError
from symrisk.reading import read_problem

GIVEN = [
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{n \times n}",
    r"x \in \mathbb{R}^n",
    r"f_1, \dots, f_m \in \mathbb{R}",
    r"u \sim N(0, 1)",
    "g(a) := a^2",
]


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        (r"1 + \|x\|_3", "norm with subscript 3", r"\|x\|_3"),
        (r"\|A\|_2", "spectral norm", r"\|A\|_2"),
        (r"\oint a", "contour integral", r"\oint"),
        (r"a \approx b", "an approximation", r"\approx"),
        (r"\tan a", "outside the language", r"\tan"),
        (r"MSE(u)", "no given declares or defines", "MSE"),
        (r"a/2b", "the slash", "/2b"),
        (r"\log 1/a", "whole quotient", r"\log 1/a"),
        (r"E(u - a)^2", "inside or outside", "(u - a)^2"),
        (r"a^23", "first digit", "23"),
        (r"a{b + c}", "braces do not show", "{b + c}"),
        (r"X_1", "do not fit n×p", "1"),
        (r"\operatorname{tr}(I) = n", "size of I", r"\operatorname{tr}(I) = n"),
        (r"A > 0", "entrywise", "A > 0"),
        (r"E_D[u]", "one random variable", "D"),
        (r"\sum_i c_i", "has an index", "c_i"),
        (r"\sum_{i=1}^n c_i^{(2)}", "has an index", "c_i"),
        (r"h(x) + 1", "as a function", "h"),
        (r"\lambda_{\max}(A)", "of a matrix", r"\lambda_{\max}"),
        ("2^3^2", "double superscript", "2^3^2"),
        (r"c\left(x\right)", "as a function", "c"),
        (r"A A \odot A", "add brackets", r"A A \odot A"),
        (r"A \otimes A", "Kronecker", r"\otimes"),
        (r"a \foo b", "cannot read", r"\foo"),
        (r"(a + b", "ends where )", ""),
    ],
)
def test_a_refusal_names_the_cause_and_the_place(text, cause, marked):
    with pytest.raises(ReadError) as caught:
        read_problem(text, GIVEN)
    place = caught.value.place
    assert cause in caught.value.cause
    assert place.text[place.start : place.end] == marked


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["c := d", "d := c"], "depends on itself"),
        (["c := 1", "c := 2"], "defined twice"),
        ([r"i \ne j", "f_i = f_j"], "free index"),
        ([r"g(c) > 0 \text{ for all } c"], "quantified only"),
        (["z_i := 2 f_i", r"\frac{\partial z_1^2}{\partial z_1} > 0"], "member by member"),
        (["0 < a, b < 1"], "one name or on both"),
    ],
)
def test_givens_that_would_be_misread_are_refused(extra, cause):
    with pytest.raises(ReadError, match=cause):
        read_problem("1 = 1", GIVEN + extra)


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("A + XX = A", "cannot multiply n×p by n×p", "XX"),
        ("2(A + 1)", "cannot add n×n and 1×1", "A + 1"),
        ("A X^{-1}", "an inverse needs a square matrix, not n×p", "X^{-1}"),
        ("A = A = x", "cannot compare n×n and n×1", "A = x"),
    ],
)
def test_a_shape_error_points_at_the_misfit(text, cause, marked):
    with pytest.raises(ShapeError) as caught:
        read_problem(text, GIVEN)
    place = caught.value.place
    assert (caught.value.cause, place.text[place.start : place.end]) == (cause, marked)


@pytest.mark.parametrize(
    "piece",
    ["(", "{", "-", "9", "a^{", "a_{", r"\sqrt", r"\hat", r"\mathbf", r"\frac1", r"\sum_i", r"\min_{", "|"],
)
def test_deep_or_long_input_is_refused(piece):
    with pytest.raises(LimitError):
        read_problem(piece * 2000 + " a" + "}" * 2000)


def test_limits_on_length_and_definitions():
    with pytest.raises(LimitError, match="characters"):
        read_problem("a" * 1_000_001)
    with pytest.raises(LimitError, match="nest"):
        read_problem("1", [f"a_{{{k}}} := a_{{{k + 1}}} + 1" for k in range(500)])


def test_a_large_explicit_matrix_reads():
    body = r" \\ ".join(" & ".join(f"{row}.{column}" for column in range(200)) for row in range(100))
    goal = read_problem("X", [rf"X := \begin{{pmatrix}} {body} \end{{pmatrix}}"]).goal
    assert [size.data for size in goal.shape] == [100, 200]


ATOMS = (
    r"a b x X A u f_i f_1 x_i X_{ij} I 0 1 2 n i t T E g \mathbf{1} \infty b_t b_0 b_{t+1} \mathbb{R}^n I_n"
)
FORMS = (
    r"#+# #-# ## #/# (#) (#,#) #^{#} #_{#} #^T #' #^{(#)} \frac{#}{#} E[#] E[#|#] "
    r"E_{#}[#] Var(#) tr(#) |#| \|#\| g(#) "
    r"\sum_{#}# \sum_{i=#}^{#}# \sum_{i\ne{#}}# \min_{#}# \min_{#>#}# \nabla_{#}# "
    r"\lim_{#\to{#}}# \hat{#} \log{#} diag(#,#) "
    r"\frac{\partial{#}}{\partial{#}} \begin{pmatrix}#&#\\#&#\end{pmatrix}"
)
CLAUSES = (
    r"# #=# #:=# #<#<# #\in{#} #\in(#,#) #\sim(#,#) #\overset{iid}{\sim}N(#,#) #\perp{#} #\text{~is~random} "
    r"#=#\text{~for~}# #,\dots,#>0 #\text{~has~rows~}# #\text{~are~independent} #=#,#=1,\dots,#"
)
SIGNS = (
    r"( ) { } [ ] ^ _ , = | \| \\ & \dots \sum \frac \nabla \text{ \in : \overset \underset \lim \to ' β̂ ² -"
)


def filled(forms, parts):
    def fill(form, values):
        pieces = form.split("#")
        return (
            "".join(f"{piece} {value}" for piece, value in zip(pieces[:-1], values, strict=False))
            + pieces[-1]
        )

    return st.builds(fill, st.sampled_from(forms.split()), st.tuples(parts, parts, parts, parts))


ATOM = st.sampled_from(ATOMS.split())
EXPRESSION = ATOM | filled(FORMS, ATOM | filled(FORMS, ATOM))
SOUP = st.lists(st.sampled_from(f"{ATOMS} {SIGNS}".split()), max_size=9).map(" ".join)
TEXT = filled(CLAUSES, EXPRESSION) | filled(CLAUSES, ATOM) | SOUP | st.text(max_size=6)


@settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)), deadline=None, derandomize=True, database=None
)
@given(TEXT, TEXT)
def test_only_our_own_errors_come_out(first, second):
    for claim, extra in ((first, []), ("b_1", [first]), (first, [second]), ("1 = 1", [first, second])):
        with contextlib.suppress(SymriskError):
            assert len(read_problem(claim, GIVEN + extra).givens) >= len(GIVEN + extra)
