"""Large numbers, floats, related entries and special values."""

import copy
import pickle
import shutil
import subprocess

import mpmath
import numpy as np
import pytest
import sympy as sp

from symrisk import GradientDescent, LinearModel, MinNorm, Ridge, to_numpy
from symrisk.errors import IllFormed, InputError, LimitError, Undecided

a, c = sp.symbols("a c")
lam = sp.Symbol("lam", positive=True)
n, p, t = sp.symbols("n p t", integer=True, positive=True)
X, beta, x = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1), sp.MatrixSymbol("x", p, 1)
SMALL = LinearModel([[1, 1, 0], [0, 2, 3]], [1, -1, 2], 2)


def ridge(design, penalty=lam):
    ones = [1] * len(design[0])
    return LinearModel(design, ones, 1).risk(Ridge(penalty), at=ones)


def general():
    return LinearModel(X, beta, 1).risk(MinNorm(), at=x).total


def test_a_singular_design_of_floats_has_no_risk():
    design, ones = np.array([[0.1, 0.7], [0.3, 0.2], [0.9, 0.4]]), np.ones(2)
    with pytest.raises(IllFormed, match="not invertible"):
        general().subs({X: sp.Matrix(design), beta: sp.ones(2, 1), x: sp.ones(2, 1)})
    for function in (sp.lambdify([X, beta, x], general()), to_numpy(general())):
        with pytest.raises(np.linalg.LinAlgError, match="singular"):
            function(design, ones, ones)


def test_small_integer_types_do_not_wrap():
    design, ones = np.array([[200, 50]], dtype="uint8"), np.ones(2)
    exact = LinearModel(design, ones, 1).risk(MinNorm(), at=ones).total
    assert to_numpy(general())(design, ones, ones) == pytest.approx(float(exact))


@pytest.mark.parametrize(
    "design",
    [
        [[100000, 0], [0, 1]],
        [[1.23456, 0], [0, 2.34567]],
        [[1.234567, 2.345678]],
        [[1, 0, 1], [0, 2, 1]],
        np.random.default_rng(0).integers(-9, 10, size=(30, 60)),
    ],
)
def test_an_exact_ridge_risk_evaluates_at_any_penalty(design):
    risk, whole, extreme = ridge(design), [1, 10**5, 10**12], [1e-300, 1e-12, 1e300]
    assert risk.total.subs(lam, 100) == ridge(design, 100).total
    slopes = [((2 * risk.total - 1).diff(lam), 1e-15)] if len(design) <= 2 else []
    for formula, slack in ((risk.total, 0), (risk.variance, 1e-299), *slopes):
        with mpmath.workdps(60):
            precise = sp.lambdify(lam, formula, "mpmath", docstring_limit=0)
            exact = {at: float(precise(mpmath.mpf(at))) for at in (*whole, *extreme)}
        for function in (sp.lambdify(lam, formula, "math", docstring_limit=0), to_numpy(formula)):
            assert function(10**5) == pytest.approx(exact[10**5], rel=1e-9, abs=slack)
            for penalties in (whole, extreme):
                expected = [exact[at] for at in penalties]
                assert function(np.array(penalties)) == pytest.approx(expected, rel=1e-9, abs=slack)


def test_a_formula_that_does_not_overflow_is_ordinary_sympy():
    variance, plain = ridge([[1]]).variance, 1 / (lam + 1) ** 2
    assert variance == plain and plain == variance and hash(variance) == hash(plain)
    assert (variance.func, sp.srepr(variance), sp.factor(variance - plain)) == (sp.Pow, sp.srepr(plain), 0)
    for same in (pickle.loads(pickle.dumps(variance)), (a * variance).subs(a, 1), sp.simplify(variance)):
        assert sp.lambdify(lam, same)(np.array([10**12])) == pytest.approx([1e-24], rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "design",
    [
        [[1, abs(a)], [abs(a), a**2]],
        [[abs(a), a], [a, abs(a)]],
        [[sp.exp(a), sp.exp(2 * a)], [1, sp.exp(a)]],
        [[sp.sqrt(a), a], [1, sp.sqrt(a)]],
    ],
)
def test_related_entries_do_not_raise_the_rank(design):
    model = LinearModel(design, [1, 1], 1)
    at_two = LinearModel(sp.Matrix(design).subs(a, 2), [1, 1], 1)
    general, special = (each.risk(MinNorm(), at=[1, 0]).total for each in (model, at_two))
    assert float(general.subs(a, 2)) == pytest.approx(float(special))
    assert not model.interpolates(MinNorm())


def test_a_relation_that_is_not_settled_is_refused():
    model = LinearModel([[sp.sqrt(a), sp.sqrt(a * c)], [1, sp.sqrt(c)]], [1, 1], 1)
    with pytest.raises(Undecided, match="always 0"):
        model.risk(MinNorm(), at=[1, 0])


@pytest.mark.parametrize(("entry", "expected"), [(a, False), (lam, True), (a**2 + 1, True), (lam - 1, False)])
def test_interpolating_is_for_all_values(entry, expected):
    assert LinearModel([[entry]], [1], 1).interpolates(MinNorm()) is expected


def test_a_million_steps_are_refused():
    with pytest.raises(LimitError, match="as a symbol"):
        str(SMALL.risk(GradientDescent(0.1, 10**6), at=[1, 1, 1]))


def test_a_matrix_power_takes_an_array_of_steps():
    risks = [SMALL.risk(GradientDescent(0.1, steps), at=[1, 1, 1]).total for steps in (t, 1, 2, 3)]
    assert sp.lambdify(t, risks[0])(np.arange(1, 4)) == pytest.approx(list(map(float, risks[1:])))


def test_a_risk_can_be_copied():
    risk = SMALL.risk(Ridge(lam), at=[1, 1, 1], noiseless=True)
    assert risk.total == copy.deepcopy(risk).total == pickle.loads(pickle.dumps(risk)).total


def test_messages():
    with pytest.raises(InputError, match=r"\.total"):
        to_numpy(ridge([[1]]))
    for rows in ([[1, 2]], [[1.0, 2.0]]):
        with pytest.raises(InputError, match="X has masked entries"):
            LinearModel(np.ma.array(rows, mask=[[0, 1]]), [1, 1], 1)


def test_reasons_are_true_and_present():
    risk = LinearModel(X, beta, 1).risk(Ridge(lam), second_moment=sp.MatrixSymbol("M", p, p))
    assert "[substitute β̂, y and Y*; (XᵀX + λI)⁻¹XᵀX − I = −λ(XᵀX + λI)⁻¹]" in str(risk.derivation)
    assert all(line.reason for line in SMALL.risk(MinNorm(), at=[1, 1, 1]).derivation.evaluated)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize(
    "design", [np.random.default_rng(0).normal(size=(3, 5)), [[1.23456, 0], [0, 2.34567]]]
)
def test_long_fractions_stay_on_the_page(design, tmp_path):
    for shown in (ridge(design), ridge(design).derivation):
        (tmp_path / "risk.tex").write_text(shown.latex(standalone=True))
        command = ["pdflatex", "-interaction=nonstopmode", "risk.tex"]
        assert (
            b"Overfull" not in subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        )
