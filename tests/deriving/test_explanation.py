"""The steps of proved claims, and users' own calculations."""

import pytest

import symrisk
from symrisk.deriving import StepError, explanation
from symrisk.errors import InputError, Undecided
from symrisk.printing import text
from symrisk.reading import read_problem

DESIGN = r"X \in \mathbb{R}^{n \times p}"
NOISE = [r"h \in \mathbb{R}^n", r"u \sim N(0, s^2 I_n)"]


def explain(claim, given=()):
    return explanation(read_problem(claim, given))


def test_an_equation_ends_at_the_right_side_as_written():
    lines = explain(r"E[(c + h^T u)^2] = s^2 h^T h + c^2", NOISE).lines
    assert (len(lines), text(lines[-1].term)) == (3, "s²hᵀh + c²")


def test_a_trace_is_cycled_before_it_cancels():
    steps = str(explain(r"\operatorname{tr}(P) = n", [DESIGN, "P := X^T(XX^T)^{-1}X"]))
    assert [line.split("[")[-1] for line in steps.splitlines()[1:]] == [
        "definition of P]",
        "cyclic trace]",
        "(XXᵀ)⁻¹XXᵀ = Iₙ]",
    ]


@pytest.mark.parametrize(
    ("claim", "given", "parts"),
    [
        (r"a^2 + b^2 \ge 2ab", [], ["(a − b)²", "is not negative"]),
        (r"X^T W X \succeq 0", [DESIGN, r"W \in \mathbb{R}^{n \times n}", r"W \succeq 0"], ["using W ⪰ 0"]),
        (r"h^T u \sim N(0, s^2 \|h\|^2)", NOISE, ["affine function", "E[hᵀu]", "Var(hᵀu)"]),
        (
            "z_t = k^t c",
            [r"t \in \mathbb{N}", "z_0 := c", "z_{t+1} := k z_t"],
            ["By induction on t", "For t = 0", "by the recurrence", "[zₜ = kᵗc]"],
        ),
        (r"\arg\min_a (a - 1)^2 + a^2 = \frac12", [], ["set the derivative", "global minimum"]),
    ],
)
def test_each_kind_of_claim_has_its_argument(claim, given, parts):
    steps = str(explain(claim, given))
    assert [part for part in parts if part not in steps] == []


def test_a_false_claim_has_no_steps():
    with pytest.raises(Undecided):
        explain("(a + b)^2 = a^2 + b^2")


def test_a_calculation_keeps_the_strongest_sign_and_the_users_words():
    work = symrisk.calculation("2ab").le("a^2 + b^2", "AM & GM").eq("b^2 + a^2").lt("b^2 + a^2 + 1")
    assert text(work.conclusion) == "2ab < b² + a² + 1"
    assert r"AM \& GM" in work.latex()


def test_a_false_step_is_refused_with_its_counterexample():
    work = symrisk.calculation("(a + b)^2")
    with pytest.raises(StepError, match="step 1") as caught:
        work.eq("a^2 + b^2")
    assert caught.value.verdict.status == "refuted"
    assert caught.value.verdict.counterexample is not None
    assert work.lines == ()


def test_a_calculation_cannot_switch_direction():
    with pytest.raises(InputError, match="cannot go on"):
        symrisk.calculation("a").le("a + 1").ge("a - 5")


def test_a_detour_through_a_division_is_reported():
    assert str(symrisk.calculation("a").eq("ab/b").eq("a")).endswith("This holds where b ≠ 0.")
