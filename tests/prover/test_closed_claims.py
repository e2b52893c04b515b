"""True claims with optima, limits and recurrences are proved, and their false neighbours are not."""

import pytest

from symrisk.budget import budget
from symrisk.errors import BudgetSpent
from symrisk.kernel import check, root_goal
from symrisk.prover.tactics import new_prover
from symrisk.reading import read_problem

DESIGN = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"b, u \in \mathbb{R}^p"]
WIDE = [*DESIGN, r"\operatorname{rank}(X) = n"]
STEPS = [r"t \in \mathbb{N}"]
SQUARE = [r"A \in \mathbb{R}^{d \times d}", r"x, c \in \mathbb{R}^d", *STEPS]
DESCENT = [*DESIGN, *STEPS, "w_0 := u", r"w_{t+1} := w_t - \eta X^T (X w_t - y)"]
PRIOR = [
    r"X \in \mathbb{R}^{n \times p}",
    r"\beta \in \mathbb{R}^p",
    r"\beta \sim (0, \frac{r^2}{p} I_p)",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
    r"\beta \perp \varepsilon",
    "r > 0",
    r"\sigma > 0",
    r"y := X\beta + \varepsilon",
]
BEST_PENALTY = r"\arg\min_{\lambda > 0} E[\|(X^T X + \lambda I)^{-1} X^T y - \beta\|^2] = p\sigma^2 / r^2"

TRUE = [
    (r"\sum_{i=1}^{1000} \sqrt{2} i = 500500\sqrt{2}", []),
    (r"\sum_{i=1}^{300} (\sqrt{i+1} - \sqrt{i}) = \sqrt{301} - 1", []),
    (r"\arg\min_{b : Xb = y} \|b\| = X^+ y", WIDE),
    (r"\min_b \|y - Xb\|^2 = y^T (I - XX^+) y", DESIGN),
    (
        r"\arg\min_{A : XA = I} \operatorname{tr}(M A A^T) = M^{-1} X^T (X M^{-1} X^T)^{-1}",
        [*WIDE, r"A \in \mathbb{R}^{p \times n}", r"M \in \mathbb{R}^{p \times p}", r"M \succ 0"],
    ),
    (r"\max_{x : \|x\| \le 1} c^T x = \|c\|", SQUARE),
    (r"\max_{x : x \neq 0} \frac{(c^T x)^2}{x^T A x} = c^T A^{-1} c", [*SQUARE, r"A \succ 0"]),
    (BEST_PENALTY, [*PRIOR, r"X \neq 0"]),
    (
        r"E[\min_b \|y - Xb\|^2] = n - p",
        [*DESIGN, r"y \sim N(0, I_n)", r"\operatorname{rank}(X) = p"],
    ),
    (r"\min_{x \ge 0} (x - a)^2 = \min(a, 0)^2", []),
    (r"\min_{x > 0} x \log x = -1/e", []),
    (r"\arg\min_f p \log(1 + \exp(-f)) + (1 - p) \log(1 + \exp(f)) = \log\frac{p}{1 - p}", ["0 < p < 1"]),
    (r"\arg\min_{s > 0} \max_{h \in [a, b]} |1 - s h| = \frac{2}{a + b}", [r"0 < a \le b"]),
    (r"\sup_x \frac{x^2}{1 + x^2} = 1", []),
    (r"\inf_x x^3 = -\infty", []),
    (r"\lim_{n \to \infty} (1 + a/n)^n = \exp(a)", []),
    (r"\lim_{x \to 0} \frac{\exp(x) - 1 - x}{x^2} = 1/2", []),
    (r"\lim_{x \to \infty} (\sqrt{x^2 + x} - x) = 1/2", []),
    (r"\lim_{x \to 0} x \log x = 0", []),
    (r"\lim_{s \to 0^+} s \log(\exp(a/s) + \exp(b/s)) = a", ["a > b"]),
    (r"\lim_{g \to 1^-} \frac{g}{1 - g} = \infty", []),
    (r"\lim_{\lambda \to 0^+} \lambda (X^T X + \lambda I)^{-1} = I - X^+ X", DESIGN),
    (
        r"\lim_{n \to \infty} \operatorname{Var}(\frac1n \sum_{i=1}^n x_i) = 0",
        [r"x_1, \dots, x_n \overset{iid}{\sim} (\mu, \sigma^2)"],
    ),
    (r"\sum_{k=0}^\infty A^k = (I - A)^{-1}", [*SQUARE, r"-I \prec A \prec I"]),
    (r"\sum_{k=1}^\infty \frac{1}{k(k + 1)} = 1", []),
    (r"\lim_{t \to \infty} w_t = X^+ y + (I - X^+ X) u", [*DESCENT, r"\eta > 0", r"\eta X^T X \prec 2I"]),
    (r"z_t = A^t x + \sum_{k=0}^{t-1} A^k c", [*SQUARE, "z_0 := x", "z_{t+1} := A z_t + c"]),
    (r"x_t = \frac{1}{t + 1}", [*STEPS, "x_0 := 1", r"x_{t+1} := \frac{x_t}{1 + x_t}"]),
    (r"x_t = k^{t-1} c", [*STEPS, "x_1 := c", "x_{t+1} := k x_t"]),
]
FALSE = [
    (r"\arg\min_b \|y - Xb\|^2 = X^+ y", WIDE),
    (r"\arg\min_x (x^2 - 1)^2 = 1", []),
    (r"\min_x (x + 1/x) = 2", []),
    (r"\min_{x > 0} 1/x = 0", []),
    (r"\min_{x \ge 0} (x - a)^2 = 0", []),
    (r"\arg\min_x \frac{x^3}{x} = 0", []),
    (r"\inf_{x > 0} x^2 = -1", []),
    (r"\lim_{x \to 0} \frac{|x|}{x} = 1", []),
    (r"\lim_{x \to 0} \exp(-1/x) = 0", []),
    (r"\lim_{x \to 0} 1/x = \infty", []),
    (r"\lim_{x \to 0^-} x \log x = 0", []),
    (r"\lim_{x \to 0^+} \frac{x}{x + a} = 0", []),
    (r"\lim_{t \to \infty} (-1)^t = 1", STEPS),
    (r"\lim_{t \to \infty} A^t = 0", [*SQUARE, r"-I \prec A \preceq I"]),
    (r"\lim_{\lambda \to 0^+} (X^T X + \lambda I)^{-1} X^T X = I", DESIGN),
    (r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}", ["r > 1"]),
    (r"x_t = (1 - s)^t", [*STEPS, "x_0 := 1", "x_{t+1} := x_t - 2 s x_t"]),
]


@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_a_true_claim_is_proved_and_replays(claim, given):
    goal = root_goal(read_problem(claim, given))
    with budget():
        proof = new_prover().prove(goal)
    assert proof is not None
    assert check(goal, proof).goal is goal


@pytest.mark.parametrize(("claim", "given"), FALSE)
def test_a_false_claim_is_not_proved(claim, given):
    goal = root_goal(read_problem(claim, given))
    try:
        with budget(1_000_000):
            proof = new_prover().prove(goal)
    except BudgetSpent:
        proof = None
    assert proof is None
