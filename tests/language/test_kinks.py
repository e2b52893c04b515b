"""A derivative is stated away from kinks and edges, at every order."""

import pytest

import symrisk
from symrisk.printing import text

VECTOR = [r"v \in \mathbb{R}^n"]


@pytest.mark.parametrize(
    ("claim", "needs"),
    [
        (r"\frac{d^2}{dx^2} |x| = 0", "x ≠ 0"),
        (r"\frac{d}{dx} \frac{d}{dx} \frac{d}{dx} (x^2 - 2|x - 1|) = 0", "x − 1 ≠ 0"),
        (r"\frac{d^2}{dx^2} \max(x, a) = 0", "x − a ≠ 0"),
        (r"\frac{d^2}{dx^2} \min(0, x) = 0", "x ≠ 0"),
        (r"(\frac{d^2}{dx^2} (x |x|))^2 = 4", "x ≠ 0"),
        (r"\frac{d}{dx} (\sqrt{x})^2 = 1", "x > 0"),
        (r"\frac{d}{dx} x^{3/2} = \frac32 \sqrt{x}", "x > 0"),
        (r"\|\nabla_v \|v\|\|^2 = 1", "‖v‖ ≠ 0"),
    ],
)
def test_the_condition_is_stated(claim, needs):
    verdict = symrisk.prove(claim, VECTOR)
    assert verdict.status == "proved"
    assert needs in map(text, verdict.conditions)


def test_a_kink_in_a_recurrence_is_not_overlooked():
    verdict = symrisk.prove(r"\frac{d^2}{da^2} x_1 = 0", ["x_0 := a", "x_{t+1} := |x_t|"], work=200_000)
    assert verdict.status in ("tested", "unknown")
    assert "may be defined elsewhere" in verdict.reason


@pytest.mark.parametrize(
    "claim",
    [
        r"\frac{d}{dx} (x |x|) = 2 |x|",
        r"\frac{d^2}{dx^2} |x|^3 = 6 |x|",
        r"\frac{d}{dx} \max(0, x)^2 = 2 \max(0, x)",
        r"\nabla_v \|v\|^3 = 3 \|v\| v",
        r"\frac{d}{dx} (x |a|) = |a|",
    ],
)
def test_a_smoothed_kink_needs_nothing(claim):
    verdict = symrisk.prove(claim, VECTOR)
    assert (verdict.status, list(verdict.conditions)) == ("proved", [])


@pytest.mark.parametrize(
    "claim",
    [
        r"x^2 + \frac{d}{dx} (|x| - |x|) > 0",
        r"x^2 + \frac{d}{dx} (|x| - |-x|) > 0",
        r"x^2 + \frac{d}{dx} (|x^2| - x^2) > 0",
        r"x^2 + a^2 + \frac{d^2}{dx^2} (a |x|) > 0",
        r"x^2 + \frac{d}{dx} (\sqrt{x^4} - x^2) > 0",
    ],
)
def test_a_kink_that_may_cancel_is_not_assumed_away(claim):
    """Each is defined, and false, at 0."""
    assert symrisk.prove(claim, work=200_000).status != "proved"
