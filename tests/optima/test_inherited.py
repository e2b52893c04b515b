from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from symrisk import (
    GaussianDesign,
    GradientDescent,
    InputError,
    LinearModel,
    MinNorm,
    Undecided,
    beats,
    ensemble_risk,
    ensemble_variance,
    explore,
    minimize,
    plot,
)

x, a, b = sp.symbols("x a b", real=True)
k = sp.Symbol("k", integer=True)
p = sp.Symbol("p", integer=True, positive=True)
t = sp.Symbol("t", integer=True, nonnegative=True)
s = sp.Symbol("s", positive=True)


def subset(every):
    return GaussianDesign.subset(10, p, every, 10, 0.1).risk()


def test_no_more_features_are_fitted_than_there_are():
    best = minimize(subset(12), p)
    assert (best.argmin, best.value, best.conditions) == (12, sp.Rational(83, 30), [p <= 12])
    assert minimize(subset(12), p, subject_to=p <= 8).conditions == []
    figure = plot(subset(30), p)
    assert figure.axes[0].get_xlim() == (1, 30)
    assert figure.legends[0].get_texts()[-1].get_text() == "where p ≤ 30"


def test_each_curve_keeps_its_own_conditions():
    figure = plot({"few": subset(15), "many": subset(30)}, p)
    places, heights = figure.axes[0].lines[0].get_data()
    assert max(np.array(places)[np.isfinite(heights)]) == 15
    assert figure.optimum.argmin == 30


def test_a_generic_rank_is_reported():
    found = beats(LinearModel([[a]], [1], 0).risk(MinNorm(), at=[1]), 0.5, a)
    assert found.condition == sp.Ne(a, 0)
    assert "always" not in str(found)
    best = minimize(LinearModel([[1, 0], [0, a]], [1, 0], 1).risk(MinNorm(), at=[1, 1]), a)
    assert best.conditions == [sp.Ne(a, 0)]
    assert "a ≠ 0" in str(best)


def test_a_risk_is_not_unbounded_below():
    assert minimize(GaussianDesign(10, 20, a, 1).risk(), a).argmin == 0
    assert minimize(ensemble_risk([0, 0], [[1, a], [a, 1]], 0), a).argmin == -1
    assert minimize(ensemble_variance(p, 1, -0.5), p).argmin == 3
    assert minimize(ensemble_variance(3, 1, a), a).argmin == -sp.S.Half


def test_a_picture_keeps_a_covariance_semidefinite(tmp_path):
    risk = ensemble_risk([0, 0], [[1, a], [a, 1]], 0)
    assert np.nanmin(plot(risk, a, (-3, 3)).axes[0].lines[3].get_ydata()) >= 0
    assert '"domain": []' not in explore(risk, a, path=tmp_path / "page.html").read_text()


def test_an_empty_domain():
    best = minimize(x, x, subject_to=[x >= a, x <= b])
    assert "If a > b, the domain is empty." in str(best)
    assert best.conditions == [a <= b]


def test_a_constant_is_attained():
    assert 1 < minimize(sp.S(3), x, subject_to=[x > 1, x < 2]).argmin < 2
    best = minimize(LinearModel([[1]], [1], 0).risk(GradientDescent(1, t), at=[1]), t)
    assert (best.argmin, best.value, best.is_unique) == (1, 0, None)


def test_scattered_cases_for_a_whole_number_are_undecided():
    with pytest.raises(Undecided):
        minimize((k - a) ** 2, k)


@pytest.mark.filterwarnings("error")
def test_a_pole_keeps_the_layout(tmp_path):
    assert plot(1 / x + x**2, x, (-2, 2), path=tmp_path / "pole.png").axes[0].get_position().height > 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: plot(x**2, x, ylim=3), "ylim must be"),
        (lambda _: plot(x**2, x, ylim="ab"), "ylim must be"),
        (lambda _: plot(x**2, x, simulate=lambda *_: "a"), "one real number"),
        (lambda _: minimize(s + x**2, x, values={s: -1}), "s > 0 fails at s = −1"),
        (lambda _: minimize(p + x**2, x, values={p: 0}), "p is a whole number from 1 up"),
        (lambda _: minimize(ensemble_variance(x, 1), x), "x must be a whole number"),
        (lambda path: explore(a * x, x, path=path, sliders={a: [Fraction(1)]}), r"not \(1\)"),
        (lambda path: explore(a * x, x, path=path, sliders={x: (0, 1)}), "x is the variable"),
    ],
)
def test_bad_input(call, message, tmp_path):
    with pytest.raises(InputError, match=message):
        call(tmp_path / "page.html")
