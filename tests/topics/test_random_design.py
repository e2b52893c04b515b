import numpy as np
import pytest
import sympy as sp

from symrisk import GaussianDesign, InputError

n, p, D = sp.symbols("n p D", integer=True, positive=True)
a, b, s = sp.symbols("a b s", positive=True)
BIASES = ["given design", "mean predictor"]


def parts(risk):
    return [risk.squared_bias, risk.variance, risk.noise, risk.total]


def simulated(rows, fitted, beta, noise_variance, bias):
    """A standard normal test point makes each mean square a squared distance between coefficients."""
    rng = np.random.default_rng(5)
    design = rng.normal(size=(6000, rows, len(beta)))
    solver, signal = np.linalg.pinv(design[:, :, :fitted]), design @ beta
    responses = signal + noise_variance**0.5 * rng.normal(size=signal.shape)
    fit, mean = (
        np.pad(np.einsum("kij,kj->ki", solver, y), [(0, 0), (0, len(beta) - fitted)])
        for y in (responses, signal)
    )
    mean = mean if bias == "given design" else fit.mean(axis=0)
    gaps = [np.mean(np.sum(gap**2, axis=-1)) for gap in (mean - beta, fit - mean, fit - beta)]
    return [*gaps[:2], noise_variance, gaps[2] + noise_variance]


@pytest.mark.parametrize("bias", BIASES)
@pytest.mark.parametrize(("rows", "fitted", "every"), [(14, 4, 4), (14, 4, 7), (5, 15, 15), (5, 15, 20)])
def test_each_part_agrees_with_a_simulation(bias, rows, fitted, every):
    risk = GaussianDesign.subset(rows, fitted, every, every, 2).risk(bias)
    expected = simulated(rows, fitted, np.ones(every), 2, bias)
    assert list(map(float, parts(risk))) == pytest.approx(expected, rel=0.04, abs=0.01)


@pytest.mark.parametrize("bias", BIASES)
@pytest.mark.parametrize("fitted", [4, 5, 6])
def test_only_noise_makes_the_peak_infinite(bias, fitted):
    assert GaussianDesign(5, fitted, fitted, 1).risk(bias).variance == sp.oo
    assert GaussianDesign(5, fitted, fitted, 0, omitted=1).risk(bias).total == sp.oo
    quiet = GaussianDesign(5, fitted, fitted, 0).risk(bias)
    expected = simulated(5, fitted, np.ones(fitted), 0, bias)
    assert list(map(float, parts(quiet))) == pytest.approx(expected, abs=0.05)


def test_the_symbolic_risk_on_both_sides():
    total = GaussianDesign(n, p, a, s, omitted=b).risk().total
    below, above = (piece for piece, _ in total.args[:2])
    assert sp.simplify(below - (s + b) * (1 + p / (n - p - 1))) == 0
    assert sp.simplify(above - a * (1 - n / p) - (s + b) * (1 + n / (p - n - 1))) == 0


@pytest.mark.parametrize("bias", BIASES)
def test_a_curve_in_p_has_the_value_at_each_p(bias):
    curve = GaussianDesign.subset(5, p, 9, 1, 0.25).risk(bias)
    for at in range(1, 10):
        exact = parts(GaussianDesign.subset(5, at, 9, 1, 0.25).risk(bias))
        assert [part.subs(p, at) for part in parts(curve)] == exact
        assert sum(exact[:3]) == exact[3]


@pytest.mark.parametrize("bias", BIASES)
@pytest.mark.parametrize("gamma", [0.25, 3])
def test_the_limit_is_near_a_large_design(bias, gamma):
    large = GaussianDesign(10**6, int(gamma * 10**6), 2, 1, omitted=0.5).risk(bias)
    limit = GaussianDesign.limit(gamma, 2, 1, omitted=0.5, bias=bias)
    assert list(map(float, parts(limit))) == pytest.approx(list(map(float, parts(large))), rel=1e-5)


@pytest.mark.parametrize("bias", BIASES)
def test_bias_falls_only_if_new_features_bring_signal(bias):
    assert GaussianDesign.subset(n, p, D, a, s).trend(bias) == ("falls", "falls")
    assert GaussianDesign(n, p, a, s).trend(bias).squared_bias == "rises"


def test_the_variance_about_the_mean_predictor_can_rise_before_it_falls():
    model = GaussianDesign(n, p, a, s)
    assert model.trend("mean predictor").variance == "depends on the values"
    assert model.trend("mean predictor", [p >= 2 * n]).variance == "falls"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianDesign(0, 3, 1, 1), "n must be a whole number from 1 up"),
        (lambda: GaussianDesign(5, 2.5, 1, 1), "p must be a whole number"),
        (lambda: GaussianDesign(5, 3, -1, 1), "signal cannot be negative"),
        (lambda: GaussianDesign(5, 3, [1, 2, 3], 1), "signal is a vector"),
        (lambda: GaussianDesign(5, 3, 1, 1).risk("mean"), "bias is 'given design' or"),
        (lambda: GaussianDesign(5, 3, 1, 1).trend(), "needs a symbol for p"),
        (lambda: GaussianDesign.subset(5, p, 6, 1, 1).trend(), "no p is past the peak"),
        (lambda: GaussianDesign.subset(5, 7, 6, 1, 1), "cannot be chosen from D = 6"),
        (lambda: GaussianDesign.limit(1, 1, 1), "is the peak"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
