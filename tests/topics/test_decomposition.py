import numpy as np
import pytest
import sympy as sp

import symrisk
from symrisk import InputError, bias_variance, sampled_bias_variance

ANY_PREDICTOR = [
    r"D \in \mathbb{R}^k",
    r"x \in \mathbb{R}^d",
    r"D, x, y \text{ are random}",
    r"f : \mathbb{R}^d \times \mathbb{R}^k \to \mathbb{R}",
    r"D \perp (x, y)",
]


def test_any_predictor_splits_at_a_test_input():
    split = bias_variance("f(x, D)", "y", ANY_PREDICTOR, at="x")
    assert str(split.squared_bias) == "(E[f(x, D) | x] - E[y | x])**2"


def test_a_shared_input_has_to_be_held():
    with pytest.raises(InputError, match="may be correlated"):
        bias_variance("f(x, D)", "y", ANY_PREDICTOR)
    with pytest.raises(InputError, match="d is not one"):
        bias_variance("f(x, D)", "y", ANY_PREDICTOR, at="d")


def test_a_mean_over_the_training_set_still_depends_on_the_input():
    assert symrisk.prove("E_D[f(x, D)] = E[f(x, D) | x]", ANY_PREDICTOR)
    assert symrisk.prove("E[E_D[f(x, D)] y] = E[f(x, D) y]", ANY_PREDICTOR).status != "refuted"


def test_a_shrunken_mean_agrees_with_a_simulation():
    given = [
        r"z_1, \dots, z_n \overset{iid}{\sim} (\mu, \sigma^2)",
        r"y \sim (\mu, \sigma^2)",
        r"(z_1, \dots, z_n) \perp y",
    ]
    split = bias_variance(r"\frac{c}{n} \sum_{i=1}^n z_i", "y", given)
    values = {"c": 0.5, "n": 4, "mu": 2, "sigma": 1.5}
    found = [
        float(part.subs({s: values[s.name] for s in part.free_symbols}))
        for part in (split.squared_bias, split.variance, split.noise, split.total)
    ]
    draws = np.random.default_rng(0).normal(2, 1.5, (5, 200_000))
    f, y = 0.5 * draws[:4].mean(axis=0), draws[4]
    assert found == pytest.approx([(f.mean() - 2) ** 2, f.var(), y.var(), np.mean((f - y) ** 2)], rel=0.02)


def test_sympy_input_comes_back_over_the_same_symbols():
    f, y, mu, v = sp.symbols("f y mu v")
    given = [symrisk.Moments(f, mu, v), symrisk.Moments(y, 1, 2), symrisk.Independent(f, y)]
    assert sp.expand(bias_variance(f, y, given).total - ((mu - 1) ** 2 + v + 2)) == 0


def test_samples_agree_with_every_pair():
    f, y = np.array([1, 2, 4, -0.5]), np.array([0, 1, 3.0])
    split = sampled_bias_variance(f, y)
    found = [float(part) for part in (split.squared_bias, split.variance, split.noise, split.total)]
    assert found == pytest.approx(
        [(f.mean() - y.mean()) ** 2, f.var(), y.var(), np.mean((f[:, None] - y) ** 2)]
    )
    assert r"\text{squared bias} &= " in split.latex()


def test_samples_are_columns():
    with pytest.raises(InputError, match="predictions is 2×2"):
        sampled_bias_variance([[1, 2], [3, 4]], [1])
