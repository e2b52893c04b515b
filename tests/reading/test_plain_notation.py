"""Notation of lecture notes that a claim must get right, or refuse with a hint."""

import pytest

import symrisk

VECTOR = [r"z \in \mathbb{R}^n"]
RESIDUALS = [r"S = \sum_{i=1}^n e_i^2", r"e_i = y_i - \hat y_i", r"\hat y_i = a + b x_i"]


@pytest.mark.parametrize(
    ("given", "left", "right", "wrong"),
    [
        ([], "W^{[2]} W^{[1]}", "W^{[1]} W^{[2]}", "W^{[3]}"),
        (["w^{[0]} := 1", "w^{[t+1]} := 2 w^{[t]}"], "w^{[3]}", "8", "1"),
        (VECTOR, r"\tanh^2(z)", r"\tanh(z) \odot \tanh(z)", r"\tanh(z)"),
        (["f(x) := x^3"], "f'(2)", "12", "8"),
        ([r"\sigma > 0"], r"\frac{\partial}{\partial \sigma^2} \sigma^4", r"2\sigma^2", r"4\sigma^3"),
        (["y := x^3"], "dy/dx", "3x^2", "x^2"),
        (RESIDUALS, r"\frac{\partial S}{\partial a}", r"-2 \sum_{i=1}^n e_i", "0"),
    ],
)
def test_the_right_value_is_proved_and_a_misreading_refuted(given, left, right, wrong):
    verdicts = [symrisk.prove(f"{left} = {value}", given).status for value in (right, wrong)]
    assert verdicts == ["proved", "refuted"]


def test_a_number_beside_a_vector_is_refused_with_a_hint():
    verdict = symrisk.prove(r"1 - z \odot z = z", VECTOR)
    assert verdict.status == "unknown"
    assert r"\mathbf{1}" in str(verdict)
    assert symrisk.prove("1 + A = A", [r"A \in \mathbb{R}^{n \times n}"]).status == "ill-formed"
