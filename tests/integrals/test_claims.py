"""Each claim is proved, and is refuted once its value is moved."""

import claims_on_integrals as claims
import pytest

import symrisk

GROUPS = ("SPECIAL_FUNCTIONS", "INTEGRALS", "SERIES", "MEANS", "UNKNOWN_FUNCTIONS", "DERIVATIVES")
CLAIMS = [claim for group in GROUPS for claim in getattr(claims, group)]


def verdict(given, claim):
    return symrisk.prove(claim, given=[part for part in given.split(";") if part])


@pytest.mark.parametrize(("given", "left", "right"), CLAIMS, ids=[left for _, left, _ in CLAIMS])
def test_it_is_proved(given, left, right):
    assert verdict(given, f"{left} = {right}").status == "proved"


@pytest.mark.parametrize(("given", "left", "right"), CLAIMS[::3], ids=[left for _, left, _ in CLAIMS[::3]])
def test_a_wrong_value_is_refuted(given, left, right):
    assert verdict(given, f"{left} = {right} + 1/70").status == "refuted"


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ("", r"\int_{-1}^1 x^{-2} dx = -2"),
        ("", r"\int_{-1}^1 \frac1x dx = 0"),
        (r"k \in \mathbb{Z}; k \neq -1", r"\int_{-1}^1 x^k dx = \frac{1 - (-1)^{k+1}}{k + 1}"),
        ("", r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx = 0"),
        ("", r"\int_0^\infty e^{-ax} dx = 1/a"),
        ("", r"\int_0^\infty \cos x \, dx = 0"),
        ("a < 0", r"\int_0^1 x^{a-1} dx = 1/a"),
        ("", r"\int_0^t |x| dx = t^2/2"),
        ("", r"\int_0^1 \frac1x dx - \int_0^1 \frac1x dx = 0"),
        ("", r"\sum_{k=0}^\infty k 2^k = 2"),
        ("X \\sim t_1", r"E[X \mathbf{1}\{|X| > 1\}] = 0"),
        (r"t \ge 0", r"\frac{d}{dt} \int_0^t \mathbf{1}\{x > 0\} dx = 1"),
        (r"X \text{ is random}", r"\int_0^\infty P(X > t) dt = E[X]"),
        (claims.FUNCTIONS, r"\int_0^1 |f(x)| dx < \infty"),
        ("", r"k \binom{n}{k} = \frac{n!}{(k - 1)! (n - k)!} + 1"),
    ],
)
def test_what_diverges_or_fails_is_not_proved(given, claim):
    assert verdict(given, claim).status != "proved"


def test_the_convergence_of_an_unknown_function_is_stated():
    found = verdict(claims.FUNCTIONS, r"\int_0^1 2 f(x) dx = 2 \int_0^1 f(t) dt")
    assert found and "∫₀¹ |f(x)| dx < ∞" in str(found)


def test_instances_that_may_diverge_are_not_passed_over():
    assert verdict(r"x \in [0, 1]", r"\sum_{k=0}^\infty x (1 - x)^k = 1").status == "refuted"
    assert verdict("x > -1", r"\sum_{k=0}^\infty x^k = \frac{1}{1 - x}").status == "unknown"
