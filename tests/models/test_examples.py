"""The worked examples, and what a reader gets to see."""

import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from symrisk import Ensemble, Linear, LinearModel, LinearPredictor, MinNorm, OnFeatures, Ridge
from symrisk.kernel import check
from symrisk.printing import standalone

a, b, c = sp.symbols("a b c", real=True)
sigma = sp.Symbol("sigma", positive=True)
HALF = sp.Rational(1, 2)
WIDE = LinearModel([[1, 0, 0], [0, 2, 0]], [1, -1, 2], noise_variance=2)


def terms(risk):
    return risk.squared_bias, risk.variance, risk.noise, risk.total


def test_a_fixed_test_point():
    risk = WIDE.risk(MinNorm(), at=[1, 1, 1])
    assert terms(risk) == (4, 5 * HALF, 2, 17 * HALF)
    assert risk.error_law == (-2, 9 * HALF)
    assert risk.conditions == []


def test_a_random_test_point():
    risk = LinearModel([[1, 0]], [2, 3], noise_variance=4).risk(MinNorm(), second_moment=[[1, 0], [0, 2]])
    assert terms(risk) == (18, 4, 4, 26)


def test_a_family_of_interpolators():
    model = LinearModel([[1, 0]], [1, 1], noise_variance=1)
    risk = model.risk(Linear([[1], [a]]), at=[0, 1])
    at = {value: tuple(term.subs(a, value) for term in terms(risk)) for value in (0, HALF, 1)}
    assert at == {0: (1, 0, 1, 2), HALF: (HALF**2, HALF**2, 1, 3 * HALF), 1: (0, 1, 1, 2)}
    assert model.interpolators().A.value == sp.Matrix([1, a])


def test_the_family_at_any_signal_and_noise():
    risk = LinearModel([[1, 0]], [b, c], sigma**2).risk(Linear([[1], [a]]), at=[0, 1])
    assert terms(risk)[:3] == ((a * b - c) ** 2, a**2 * sigma**2, sigma**2)


def test_a_noiseless_target_drops_the_last_term_only():
    assert terms(WIDE.risk(MinNorm(), at=[1, 1, 1], noiseless=True)) == (4, 5 * HALF, 0, 13 * HALF)


def test_a_mean_and_a_covariance_make_a_second_moment():
    mean, covariance = np.array([1, 2, -1]), np.diag([1, 0, 3])
    by_parts = WIDE.risk(MinNorm(), mean=mean, covariance=covariance)
    assert terms(by_parts) == terms(WIDE.risk(MinNorm(), second_moment=covariance + np.outer(mean, mean)))
    assert by_parts.total != WIDE.risk(MinNorm(), second_moment=covariance).total


def test_a_predictor_by_its_weights():
    rule = LinearPredictor(lambda x: [x[0], x[1] / 2])
    for predictor in (LinearPredictor([1, 0.5]), rule):
        assert terms(WIDE.risk(predictor, at=[1, 1, 1])) == (4, 5 * HALF, 2, 17 * HALF)
    assert WIDE.interpolates(rule)
    assert not WIDE.interpolates(LinearPredictor(lambda x: [x[0], x[1]]))


def test_what_the_design_sees():
    assert WIDE.projection == sp.diag(1, 1, 0)
    assert WIDE.unseen == sp.Matrix([0, 0, 2])
    estimate = WIDE.estimate(MinNorm())
    assert estimate.matrix == sp.Matrix([[1, 0], [0, HALF], [0, 0]])
    assert (estimate.mean, estimate.bias) == (sp.Matrix([1, -1, 0]), -WIDE.unseen)
    assert estimate.covariance == sp.diag(2, HALF, 0)


@pytest.mark.parametrize(("design", "free"), [([[1, 2, 3], [0, 1, 5]], 2), ([[1, 2], [3, 4]], 0), ([[2]], 0)])
def test_every_interpolator(design, free):
    model = LinearModel(design, [1] * len(design[0]), 1)
    family = model.interpolators()
    assert len(family.A.value.free_symbols) == free
    assert model.interpolates(family)
    assert not model.interpolates(Ridge(1))


def test_a_float_is_the_decimal_that_it_prints_as():
    exact = LinearModel([[Fraction(1, 10), 1]], [1, Fraction(3, 10)], Fraction(1, 5)).risk(
        MinNorm(), at=[1, 2]
    )
    for design in ([[0.1, 1]], np.array([[0.1, 1]], dtype=np.float32), sp.Matrix([[0.1, 1]])):
        assert terms(LinearModel(design, (1, 0.3), 0.2).risk(MinNorm(), at=np.array([1, 2]))) == terms(exact)


def test_the_split_and_the_steps_replay_in_the_kernel():
    risk = WIDE.risk(MinNorm(), second_moment=sp.eye(3))
    assert len(risk.theorems) == 4
    assert len(risk.derivation.theorems) == len(risk.derivation.lines)
    for theorem in (*risk.theorems, *risk.derivation.theorems):
        assert check(theorem.goal, theorem.proof) == theorem


def test_the_derivation_has_labelled_terms_and_then_numbers():
    derivation = WIDE.risk(MinNorm(), at=[1, 1, 1]).derivation
    written = derivation.latex()
    assert written.count(r"\underbrace") == 3
    assert "(I - P)" in written
    assert (
        written.index(r"\text{noise}")
        < written.index(r"4 + \frac{5}{2} + 2")
        < written.index(r"\frac{17}{2}")
    )
    assert derivation.result == 17 * HALF


def test_a_risk_displays():
    risk = WIDE.risk(MinNorm(), at=[1, 1, 1])
    assert repr(risk) == "squared bias  4\nvariance      5/2\nnoise         2\ntotal         17/2"
    assert r"\text{total} &= \frac{17}{2}" in risk._repr_latex_()
    assert risk._repr_markdown_().startswith("$$")


def large_risk():
    design = np.random.default_rng(0).integers(-9, 10, (12, 20))
    return LinearModel(design, [1] * 20, 1).risk(MinNorm(), at=[1] * 20)


def test_long_numbers_are_rounded_for_display_only():
    risk = large_risk()
    assert risk.total.is_Rational
    assert f"about {risk.total.evalf(6)}" in str(risk)
    assert f"about {risk.total.evalf(6)}" in str(risk.derivation)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_risks_and_derivations_compile(tmp_path):
    ensemble = Ensemble([OnFeatures(MinNorm(), [0, 1]), Ridge(sp.Symbol("my_penalty%", positive=True))])
    risks = [WIDE.risk(MinNorm(), at=[1, 1, 1]), WIDE.risk(ensemble, at=[1, 0, 1]), large_risk()]
    body = "\n\n".join(part.latex() for risk in risks for part in (risk, risk.derivation))
    (tmp_path / "a.tex").write_text(standalone(body), encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "a.pdf").stat().st_size
