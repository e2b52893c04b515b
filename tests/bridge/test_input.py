import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from symrisk.bridge import (
    ArgMin,
    Define,
    E,
    Independent,
    Inv,
    Moments,
    Norm,
    Normal,
    Random,
    Relation,
    Tr,
    Var,
    assumptions,
    from_numbers,
    from_sympy,
    given_from_sympy,
    problem_from,
    to_sympy,
)
from symrisk.errors import InputError, LimitError, ShapeError
from symrisk.language import Domain, build, unfold
from symrisk.printing import latex, text
from symrisk.reading import read_problem

n, p, i = sp.symbols("n p i")
a, sigma, lam = sp.Symbol("a"), sp.Symbol("sigma", real=True), sp.Symbol("lambda", positive=True)
X, beta = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1)
y, noise = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("varepsilon", n, 1)
SHAPES = [r"X \in \mathbb{R}^{n \times p}", r"\beta \in \mathbb{R}^p"]
MODEL = [r"\varepsilon \sim N(0, \sigma^2 I_n)", r"y := X\beta + \varepsilon"]


@pytest.mark.parametrize(
    "tenth", [0.1, np.float32(0.1), np.array(0.1), Fraction(1, 10), sp.Float(0.1)], ids=repr
)
def test_a_float_is_the_decimal_that_it_prints_as(tenth):
    assert from_sympy(tenth).data == Fraction(1, 10)


def test_lists_and_arrays():
    assert text(from_numbers(np.array([[0.1, 2], [3, 4]], dtype=np.float32))) == "[1/10, 2; 3, 4]"
    assert text(from_sympy([1, a])) == text(from_sympy(sp.Matrix([1, a]))) == "[1; a]"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[1, float("nan")]], r"X\[0\]\[1\] must be a finite number"),
        (np.array([1, np.inf]), r"X\[1\] must be a finite number"),
        (sp.Matrix([[1, sp.oo]]), r"X\[0\]\[1\] must be a finite number"),
        ([[1, 2], [3]], r"X\[1\] is a row of length 1, but X\[0\] is a row of length 2"),
        ([1, [2]], r"X\[1\] is a row"),
        ([[[1]]], r"X\[0\]\[0\] must be a real number"),
        ([], "X is empty"),
        (["a + 1"], "not the str"),
        ([True], "not the bool"),
        ([1j], "not the complex"),
        ([1, sp.I], r"X\[1\]: a value is complex"),
        ([a > 0], r"X\[0\] must be a scalar"),
        (sp.Piecewise((a, a > 0)), "a Piecewise needs a last piece"),
        (sp.Symbol("k", prime=True), "declared prime"),
        (a + sp.Symbol("a", real=True), "two different symbols have one name"),
    ],
)
def test_bad_values_name_the_cause_and_the_place(value, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(value, name="X")


def test_deep_nesting_is_refused():
    tower = a
    for _ in range(150):
        tower = sp.exp(tower, evaluate=False)
    with pytest.raises(LimitError):
        from_sympy(tower)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (-2 * a / (3 * sigma**2), "−2a/(3σ²)"),
        (1 - sp.sqrt(a), "1 − √a"),
        ((X.T * X + lam * sp.Identity(p)).inv() * X.T * y, "(λI + XᵀX)⁻¹Xᵀy"),
        (Inv(X.T * X) * X.T * X, "(XᵀX)⁻¹XᵀX"),
        (sp.Sum(y[i, 0] ** 2, (i, 0, n - 1)), "∑ᵢ₌₁ⁿ yᵢ²"),
        (sp.Sum(sp.IndexedBase("w")[i], (i, 1, n)), "∑ᵢ₌₁ⁿ wᵢ"),
        (sp.Derivative(a**3, a), "d/da a³"),
        (sp.Limit(1 / a, a, 0), "lim_(a → 0⁺) 1/a"),
        (sp.Eq(X * beta, y), "Xβ = y"),
        (sp.Ge(X * beta, y, evaluate=False), "Xβ ≥ y"),
        (ArgMin(lam + a / lam, lam), "argmin_(λ > 0) (a/λ + λ)"),
        (Tr(y.T * y) + Var(a), "Var(a) + yᵀy"),
        (sp.Symbol("beta_hat") * sp.Symbol("x_1"), "β̂x₁"),
    ],
    ids=str,
)
def test_from_sympy(value, shown):
    assert text(from_sympy(value)) == shown


def test_odd_names_stay_text():
    written = latex(from_sympy(sp.Symbol(r"}\input{x}$%")))
    assert written == r"\mathrm{(7d)(5c)input(7b)x(7d)(24)(25)}"


def test_assumptions_and_sizes():
    t = sp.Symbol("t", integer=True, nonnegative=True)
    assert list(map(text, assumptions(lam * t + sp.Symbol("c", nonzero=True)))) == ["c ≠ 0", "λ > 0"]
    assert from_sympy(t).domain is Domain.NATURAL
    assert problem_from(n + 1, [sp.Eq(X * beta, X * beta * a)]).problem.goal.args[0] is build.size("n")
    assert given_from_sympy(a > 1).statements == (read_problem("a > 1").goal,)


@pytest.mark.parametrize("claim", [r"E[\|y\|^2]", E(Norm(y) ** 2)], ids=["latex", "sympy"])
@pytest.mark.parametrize("law", [MODEL[0], Normal(noise, 0, sigma**2)], ids=["latex", "sympy"])
@pytest.mark.parametrize(
    "model", [MODEL[1], Define(y, X * beta + noise), sp.Eq(y, X * beta + noise)], ids=str
)
def test_every_mix_is_the_same_problem(claim, law, model):
    problem = problem_from(claim, [*SHAPES, law, model]).problem
    expected = read_problem(r"E[\|y\|^2]", SHAPES + MODEL)
    total = unfold(problem.goal).args[0].args[0].args[0]
    assert set(total.args) == set(unfold(expected.goal).args[0].args[0].args[0].args)
    assert problem.hypotheses == expected.hypotheses


def test_results_come_back_over_the_users_symbols():
    posed = problem_from(
        r"\lambda \beta^T \beta + c", [sp.Eq(X * beta, X * beta * lam), Relation(lam, "<", 3)]
    )
    assert posed.to_sympy(posed.problem.goal).free_symbols == {lam, beta, sp.Symbol("c", real=True)}
    assert "λ > 0" in map(text, posed.problem.hypotheses)


def test_a_definition_in_another_spelling_reaches_a_sympy_symbol():
    problem = problem_from(sp.Symbol("a_hat") + 1, [r"\widehat a := 2 c"]).problem
    assert text(unfold(problem.goal)) == "2c + 1"


def test_one_side_in_latex():
    goal = problem_from(Relation(X * beta, "=", r"X\beta"), SHAPES).problem.goal
    assert goal.args[0] is goal.args[1]


def test_laws_and_independence():
    u, v = sp.symbols("u v")
    givens = [Moments(u, 0, 1), Random(v), Independent(u, v), Normal(X, 0, 1)]
    problem = problem_from(Relation(E(u * v), "=", 0), givens).problem
    assert list(map(text, problem.hypotheses)) == ["u ∼ (0, 1)", "u ⊥ v", "Xᵢⱼ ∼ iid N(0, 1)"]
    assert {term.domain for term in problem.goal.free} == {Domain.RANDOM}


def test_bad_problems():
    with pytest.raises(InputError, match="already turned this relation into True"):
        problem_from(sp.Eq(a + a, 2 * a))
    with pytest.raises(InputError, match="circle"):
        problem_from(a, [Define(a, sigma), Define(sigma, a)])
    with pytest.raises(ShapeError, match="needs a square matrix, not n×p"):
        problem_from(X * X)


def test_a_family_comes_back_as_a_column():
    result = to_sympy(read_problem(r"\sum_{i=1}^m w_i^2", [r"w_1, \dots, w_m \in \mathbb{R}"]).goal)
    (w,) = result.atoms(sp.MatrixSymbol)
    assert result.subs(w, sp.Matrix([1, 2, 3])) == 14
    assert result.diff(w).subs(w, sp.Matrix([1, 2, 3])) == sp.Matrix([2, 4, 6])


def test_a_recurrence_unrolls_once_its_counter_is_a_number():
    result = to_sympy(read_problem("b_t", [r"t \in \mathbb{N}", "b_0 := 1", "b_{t+1} := 2 b_t + t"]).goal)
    assert result.subs(*result.free_symbols, 3) == 12


def test_latex_and_lists_need_no_sympy():
    program = (
        "import sys; from symrisk import bridge, code;"
        "code.problem_from('a = a'); bridge.from_numbers([1.5, 2]);"
        "print({'sympy', 'numpy', 'latexify'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
