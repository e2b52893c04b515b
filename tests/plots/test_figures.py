import subprocess
import sys

import numpy as np
import pytest
import sympy as sp

from symrisk import GradientDescent, InputError, LinearModel, Ridge, plot
from symrisk.topics import GaussianDesign

x, c = sp.symbols("x c", real=True)
lam, sigma = sp.symbols("lambda sigma", positive=True)
t, p = sp.Symbol("t", integer=True, nonnegative=True), sp.Symbol("p", integer=True, positive=True)
DESIGN = [[1, 0, 1], [0, 2, 1]]
MODEL = LinearModel(DESIGN, [1, -1, 2], sigma**2)


def labels(figure):
    return [entry.get_text() for entry in figure.legends[0].get_texts()]


def test_the_curves_are_the_parts_of_the_risk():
    risk = MODEL.risk(Ridge(lam), second_moment=sp.eye(3))
    figure = plot(risk, lam, values={sigma: 2})
    (axes,) = figure.axes
    assert labels(figure) == ["squared bias", "variance", "noise", "total", "minimum 7.14 at λ = 1.02"]
    for line, part in zip(
        axes.lines, (risk.squared_bias, risk.variance, risk.noise, risk.total), strict=False
    ):
        assert line.get_ydata() == pytest.approx(sp.lambdify(lam, part.subs(sigma, 2))(line.get_xdata()))
    assert axes.get_xscale() == "log"
    assert axes.lines[-1].get_xydata()[0] == pytest.approx(
        [float(figure.optimum.argmin), float(figure.optimum.value)]
    )


@pytest.mark.parametrize(
    ("model", "estimator", "variable", "point"),
    [
        (
            MODEL,
            GradientDescent(0.05, t, start=[1, 1, 0]),
            t,
            {"mean": [1, 0, 2], "covariance": sp.diag(1, 2, 0)},
        ),
        (
            LinearModel(DESIGN, None, sigma**2, prior_second_moment=sp.diag(3, 1, 2)),
            Ridge(lam),
            lam,
            {"at": [1, 2, 0]},
        ),
    ],
)
def test_simulated_points_lie_on_the_curve(model, estimator, variable, point):
    (axes,) = plot(model.risk(estimator, **point), variable, (1, 40), values={sigma: 2}, simulate=True).axes
    points, _, (bars,) = axes.containers[0]
    margins = np.array([(top - bottom) / 2 for (_, bottom), (_, top) in bars.get_segments()])
    gaps = np.abs(
        points.get_ydata().astype(float)
        - np.interp(points.get_xdata().astype(float), *axes.lines[3].get_data())
    )
    assert (
        len(gaps) > 10
        and (gaps < 2 * margins).all()
        and (margins < 0.15 * points.get_ydata().astype(float)).all()
    )


def test_an_infinite_peak_is_marked_and_does_not_flatten_the_rest():
    risk = GaussianDesign.subset(20, p, 100, 1, sp.Rational(1, 25)).risk(bias="mean predictor")
    (axes,) = plot(risk, p, given=p <= 100).axes
    assert [words.get_text() for words in axes.texts] == ["∞"] and axes.get_ylim()[1] < 10
    assert list(axes.lines[3].get_xdata()[np.isinf(axes.lines[3].get_ydata())]) == [19, 20, 21]


@pytest.mark.parametrize(
    ("objective", "variable", "over", "words"),
    [
        (1 + 1 / p, p, None, "infimum 1"),
        (x**3 - 3 * x, x, (0, 2), "lowest drawn, at x = 1"),
        (x**4 - 3 * x**2 + x, x, (0, 2), "lowest drawn, at x = 1.13"),
        (x**4 - 2 * x**2, x, None, "minimum −1 at x = 1, −1"),
    ],
)
def test_only_a_proved_global_minimum_is_called_one(objective, variable, over, words):
    assert labels(plot(objective, variable, over))[-1] == words


@pytest.mark.parametrize(("form", "opening"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_files_are_the_same_each_time_and_labels_are_not_markup(tmp_path, form, opening):
    words = r"_$\unknown{ <b>$"
    for name in ("one", "two"):
        options = {"title": words, "xlabel": words, "ylabel": words, "path": tmp_path / f"{name}.{form}"}
        figure = plot({words: x**2}, x, simulate=lambda at, draw: at**2 + draw.normal(), trials=5, **options)
    content = (tmp_path / f"one.{form}").read_bytes()
    assert content.startswith(opening) and content == (tmp_path / f"two.{form}").read_bytes()
    assert labels(figure)[0] == words and b"Date" not in content and b"/Type3" not in content


def test_pyplot_is_left_alone():
    script = "import sys, symrisk; symrisk.plot('x^2', 'x'); sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"values": {}}, "needs a number for σ"),
        ({"values": {sigma: -1}}, "break an assumption"),
        ({"over": (1, 0)}, "must rise"),
        ({"over": 5}, r"must be \(low, high\)"),
        ({"over": (0, float("inf"))}, "finite"),
        ({"over": (-1, 1), "log": True}, "positive range"),
        ({"path": "figure.jpg"}, "ends in .pdf, .svg or .png"),
        ({"simulate": True}, "needs the risk of a LinearModel"),
        ({"simulate": lambda at, draw: 0, "trials": 1}, "from 2 up"),
        ({"given": x > 5, "over": (0, 1)}, "no curve has a value"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        plot(sigma * x**2, x, **{"values": {sigma: 1}, **options})
