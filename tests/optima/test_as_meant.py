"""A range for the variable is its domain, and what a given ties to the variable is never held constant."""

import numpy as np
import pytest
import sympy as sp

from symrisk import InputError, LinearModel, Ridge, beats, explore, maximize, minimize, plot

x, y, z = sp.symbols("x y z", real=True)
lam, sigma = sp.symbols("lambda sigma", positive=True)
DECLARED = r"x, y, z \in \mathbb{R}"
RANGES = [r"x \in [0, 1]", r"0 \le x \le 1", [x >= 0, x <= 1], (x >= 0) & (x <= 1)]
TIES = [
    "y = 2x",
    [DECLARED, "y = 2x"],
    [DECLARED, "2x = y"],
    [DECLARED, "y = z + x", "z = x"],
    sp.Eq(y, 2 * x),
    sp.Eq(2 * x, y),
    [sp.Eq(y, z + x), sp.Eq(z, x)],
]


def heights(figure):
    return figure.axes[0].lines[0].get_xydata().T


@pytest.mark.parametrize("given", RANGES)
@pytest.mark.parametrize("objective", ["(x + 1)^2", (x + 1) ** 2])
def test_a_range_is_the_domain(objective, given):
    assert (minimize(objective, "x", given).argmin, maximize(objective, "x", given).argmax) == (0, 1)
    assert beats(objective, "5", "x", given).condition is sp.true
    places, drawn = heights(plot(objective, "x", (-2, 2), given=given))
    assert (np.isnan(drawn) == ((places < 0) | (places > 1))).all()


def test_a_range_of_whole_numbers_or_of_a_matrix():
    assert minimize("(x + 1.3)^2", "x", r"x \in \mathbb{Z}").argmin == -1
    assert minimize((sp.Symbol("k", integer=True) + 1.3) ** 2, "k").argmin == -1
    semidefinite = r"\begin{pmatrix} 1 & x \\ x & 1 \end{pmatrix} \succeq 0"
    assert plot("(x - 3)^2", "x", given=semidefinite).optimum.argmin == 1


@pytest.mark.parametrize("given", TIES)
@pytest.mark.parametrize("objective", ["(y - 2)^2", (y - 2) ** 2])
def test_a_tied_letter_varies(objective, given, tmp_path):
    assert minimize(objective, "x", given).argmin == 1
    condition = beats(objective, "4", "x", given).condition
    assert [bool(condition.subs(x, at)) for at in (-1, 1, 3)] == [False, True, False]
    places, drawn = heights(plot(objective, "x", given=given))
    assert drawn == pytest.approx((2 * places - 2) ** 2)
    assert 'type="range"' not in explore(objective, "x", given=given, path=tmp_path / "a.html").read_text(
        "utf-8"
    )


def test_a_range_through_a_tied_letter():
    assert minimize("x^2", "x", [DECLARED, "y = 2x", r"y \ge 1"]).argmin == sp.Rational(1, 2)


@pytest.mark.parametrize("given", [sp.Eq(sigma, 2 * lam), r"\sigma := 2\lambda", r"\sigma = 2\lambda"])
def test_a_given_ties_a_symbol_of_a_risk(given):
    def risk(noise):
        return LinearModel([[1, 0, 1], [0, 2, 1]], [1, -1, 2], noise**2).risk(Ridge(lam), at=[1, 1, 1])

    places, drawn = plot(risk(sigma), lam, (1, 2), given=given).axes[0].lines[3].get_xydata().T
    assert drawn == pytest.approx(sp.lambdify(lam, risk(2 * lam).total)(places))
    assert beats(risk(sigma), 5, lam, given).difference.free_symbols == {lam}


@pytest.mark.parametrize("given", [[DECLARED, "x + y = 1"], sp.Eq(x + y, 1)])
def test_an_equation_that_is_not_solved_is_refused(given):
    for call in (minimize, maximize, lambda *both: plot(both[0], "x", given=given)):
        with pytest.raises(InputError, match="ties y to x"):
            call("x^2 + y^2", "x", given)
    assert minimize("x^2 + y^2", ["x", "y"], given).argmin == (sp.S.Half, sp.S.Half)
    assert minimize("x^2 + y^2", "x", subject_to="x + y = 1").argmin == 1 - y


def test_a_size_is_not_held():
    with pytest.raises(InputError, match="p is a size of v"):
        minimize(r"\|v\|^2 + p", "p", r"v \in \mathbb{R}^p")


def test_the_variable_is_not_random_by_default():
    found = minimize("E[(x - a)^2]", "a")
    assert "attained only at a = E[x]" in str(found) and "x is random" in str(found)
