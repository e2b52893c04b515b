import pytest
import strategies as s

from symrisk.language import Op, build
from symrisk.printing import declaration, definition, escape_text, latex, prose, text
from symrisk.printing.formula import _RULES
from symrisk.reading import read_problem

GIVENS = [*s.GIVENS, r"\hat\beta := A y", "P := A X", r"t \in \mathbb{N}", "b_0 := x", "b_{t+1} := M b_t"]


@pytest.mark.parametrize(
    ("source", "in_latex", "in_text"),
    [
        (r"\|y - X\hat\beta\|^2", r"\|y - X \hat{\beta}\|^2", "‖y − Xβ̂‖²"),
        ("(X^T X + a I)^{-1}", r"(X^\top X + a I)^{-1}", "(XᵀX + aI)⁻¹"),
        ("(I - P) x", "(I - P) x", "(I − P)x"),
        ("a - (c - 2 a)", "a - (c - 2 a)", "a − (c − 2a)"),
        ("((a) (c))", "a c", "ac"),
        ("M (x^T x)", r"M (x^\top x)", "M(xᵀx)"),
        (r"(\frac{a}{c})^2", r"\left( \frac{a}{c} \right)^2", "(a/c)²"),
        (r"a^{1/2} \cdot 2", r"a^{1/2} \cdot 2", "a^(1/2)·2"),
        (r"(\sum_{i=1}^n w_i) a", r"\left( \sum_{i=1}^n w_i \right) a", "(∑ᵢ₌₁ⁿ wᵢ)a"),
        (r"\sigma^2 \operatorname{tr}(M)", r"\sigma^2 \operatorname{tr}(M)", "σ² tr(M)"),
        (r"(E[u \mid z])^2", r"(\mathbb{E}[u \mid z])^2", "(E[u | z])²"),
        (r"\|X\|_F", r"\|X\|_F", "‖X‖_F"),
        (r"0 < a \le 1", r"0 < a \le 1", "0 < a ≤ 1"),
        (r"\min_{a \in [0, 1]} a^2", r"\min_{0 \le a \le 1} a^2", "min_(0 ≤ a ≤ 1) a²"),
        ("b_{t+1}", "b_{t + 1}", "bₜ₊₁"),
    ],
)
def test_how_it_looks(source, in_latex, in_text):
    term = read_problem(source, GIVENS).goal
    assert (latex(term), text(term)) == (in_latex, in_text)


def test_every_kind_of_node_prints():
    assert set(_RULES) == set(Op)


def test_letters_that_could_pass_for_operators():
    d, steps = build.symbol("d"), build.symbol("T")
    for term in (build.divide(build.multiply(d, s.a), build.multiply(d, s.c)), build.power(s.a, steps)):
        assert read_problem(latex(term)).goal.op is term.op


def test_a_number_longer_than_python_will_print():
    assert len(text(build.number(10**5000))) == 5001


@pytest.mark.parametrize(
    ("symbol", "shown"),
    [
        (s.X, "X ∈ ℝ^{n×p}"),
        (s.y, "y ∈ ℝⁿ"),
        (s.w, "w₁, …, wₙ ∈ ℝ"),
        (s.u, "u is random"),
        (s.z, "z ∈ ℝᵖ, z is random"),
    ],
)
def test_declarations_read_back(symbol, shown):
    assert declaration(symbol, "text") == shown
    assert read_problem("0", [declaration(symbol)]).givens[0].declares == (symbol,)


def test_definitions():
    shown = [definition(term, "text") for term in read_problem("0", GIVENS).definitions]
    assert shown == ["β̂ := Ay", "P := AX", "b₀ := x", "bₜ₊₁ := Mbₜ"]


def test_words_stay_words():
    assert escape_text("\\input{x} 5% $\n\nβ") == r"$\backslash$input\{x\} 5\% \$ $\beta$"
    assert escape_text("<b>*x*</b> $", "markdown") == r"\<b\>\*x\*\</b\> \$"
    assert prose(("since ", s.sigma, " & more")) == r"since $\sigma$ \& more"
