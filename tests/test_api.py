import pytest
import sympy as sp

import symrisk
from symrisk.printing import text

DESIGN = r"X \in \mathbb{R}^{n \times p}"
PROJECTION = [DESIGN, r"\operatorname{rank}(X) = n", "P := X^T(XX^T)^{-1}X"]
SQUARES = r"A, B \in \mathbb{R}^{n \times n}"


def test_a_verdict_is_true_only_if_proved():
    assert symrisk.prove("P^2 = P", PROJECTION)
    assert not symrisk.prove("P = I", PROJECTION)
    assert not symrisk.prove(r"\int x = 1")


def test_conditions_are_those_that_the_givens_leave_open():
    assert symrisk.prove("P^2 = P", PROJECTION).conditions == []
    verdict = symrisk.prove("P^2 = P", PROJECTION[::2])
    assert [text(condition) for condition in verdict.conditions] == ["det(XXᵀ) ≠ 0"]
    assert "XXᵀ is invertible" in str(verdict)


def test_unneeded_givens():
    given = [r"x \sim N(0, \sigma^2)", r"y \sim N(0, 1)", r"x \perp y", "c > 0"]
    spare = symrisk.prove(r"E[(x + y)^2] = \sigma^2 + 1", given).unneeded
    assert [(item.given.text, item.only_normality) for item in spare] == [
        (given[0], True),
        (given[1], True),
        ("c > 0", False),
    ]
    assert symrisk.prove(r"E[x^4] = 3\sigma^4", given[:1]).unneeded == []


def test_a_shape_error_points_at_the_product():
    verdict = symrisk.prove("X^T X + XX = 0", [DESIGN])
    assert (verdict.status, verdict.reason) == ("ill-formed", "cannot multiply n×p by n×p")
    assert verdict.place.text[verdict.place.start : verdict.place.end] == "XX"


def test_a_spent_budget_is_reported():
    verdict = symrisk.prove(r"E[(x^T A x)^5] = E[(x^T A^T x)^5]", [SQUARES, r"x \sim N(0, I_n)"], work=1000)
    assert verdict.status in ("tested", "unknown") and "budget" in verdict.reason


def test_the_counterexample_is_the_same_each_time():
    first, second = (str(symrisk.prove("AB = BA", [SQUARES])) for _ in range(2))
    assert first == second and "n = 2" in first


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("(A + B)^{40} = (B + A)^{40}", [SQUARES], "proved"),
        ("(A + B)^{40} = A^{40} + B^{40}", [SQUARES], "refuted"),
        ("2^{10^{10}} = 1", [], "unknown"),
        ("(" * 500 + "x" + ")" * 500 + " = x", [], "unknown"),
        (
            r"\operatorname{tr}(AB) = \operatorname{tr}(BA)",
            [r"A, B \in \mathbb{R}^{1000 \times 1000}"],
            "proved",
        ),
    ],
)
def test_huge_input(claim, given, status):
    assert symrisk.prove(claim, given).status == status


def test_simplify():
    assert symrisk.simplify(r"\operatorname{tr}(P)", PROJECTION) == sp.Symbol(
        "n", integer=True, positive=True
    )
    assert str(symrisk.simplify("P^2", PROJECTION)) == "P"


def test_nothing_is_derived_from_givens_that_conflict():
    with pytest.raises(symrisk.InputError, match="defined nowhere"):
        symrisk.simplify("(X^TX)^{-1}X^TX", [DESIGN, "n < p"])


def test_a_calculation_checks_each_step():
    steps = symrisk.calculation("P(I - P)", PROJECTION).eq("P - P^2", "expand")
    with pytest.raises(symrisk.StepError) as stopped:
        steps.eq("P")
    assert stopped.value.verdict.status == "refuted"
    assert text(steps.eq("0").conclusion) == "P(I − P) = 0"


def test_short_words_after_an_operator_are_products():
    assert symrisk.prove("ax + by - st = yb + xa - ts")


def test_the_mean_of_vectors_is_derived():
    given = [r"x_1, \dots, x_n \in \mathbb{R}^p", r"m \in \mathbb{R}^p"]
    mean = symrisk.derive(r"\arg\min_m \sum_{i=1}^n \|x_i - m\|^2", given).latex()
    assert r"\frac{1}{n} \sum_{i=1}^n x_i" in mean


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("f^{(2)}(x) = 6x", ["f(x) := x^3"]),
        (r"\Psi(3) = 2", []),
        ("1,000 = 10^3", []),
        ("3!=6", []),
        ("V[2X] = 4V[X]", [r"X \text{ is random}"]),
        (r"(x)^+ \ge 0", []),
        ("(A^t)^t = A", [SQUARES]),
        (r"A^* A \succeq 0", [SQUARES]),
        (r"u \cdot v = v^T u", [r"u, v \in \mathbb{R}^n"]),
    ],
)
def test_notation_with_another_usual_meaning_is_not_read(claim, given):
    verdict = symrisk.prove(claim, given)
    assert verdict.status == "unknown" and verdict.place


def test_a_square_can_be_defined():
    given = [
        r"x_1, \dots, x_n \overset{iid}{\sim} (\mu, \sigma^2)",
        r"\bar x := \frac1n \sum_{i=1}^n x_i",
        r"s^2 := \frac{1}{n - 1} \sum_{i=1}^n (x_i - \bar x)^2",
    ]
    assert symrisk.prove(r"E[s^2] = \sigma^2", given)
    assert symrisk.prove(r"E[s^4] = \sigma^4", given).status == "refuted"


def test_a_repair_does_not_divide_its_way_to_the_claim():
    assert symrisk.prove("x = y").repair is None


def test_a_derivation_and_a_calculation_say_how_open_input_was_read():
    for steps in (symrisk.derive("E[2X]"), symrisk.calculation("E[2X]").eq("2 E[X]")):
        assert "X is random" in str(steps).splitlines()[-1]
        assert steps.latex().startswith("% Read as") and steps.latex().count("Read as") == 1
        assert "\nRead as" in steps.latex(standalone=True) and "\nRead as" in steps.markdown()
    assert "Read as" not in str(symrisk.derive("x + x"))
