import pytest

MODEL = r"""
Let $X \in \mathbb{R}^{n \times p}$ be a fixed matrix and $y = X\beta + \varepsilon$, where $\beta$ is a
constant vector and $\varepsilon \sim N(0, \sigma^2 I_n)$. Define $\hat\beta = (X^TX)^{-1}X^Ty$.

"""
LIKELIHOOD = r"Let $\ell(\mu, \sigma^2) = -\frac12 \log \sigma^2 - \frac{(x - \mu)^2}{2\sigma^2}$. Then "
BY_VARIANCE = r"$\frac{\partial\ell}{\partial\sigma^2} = \frac{(x-\mu)^2}{2\sigma^@} - \frac{1}{2\sigma^2}$"


@pytest.mark.parametrize(
    "text",
    [
        r"$(y - Xw)^T(y - Xw) = y^Ty - 2w^TX^Ty + w^TX^TXw$",
        r"$(y - Xw)'(y - Xw) = y'y - 2w'X'y + w'X'Xw$",
        r"$\mathbf{(A^\top A)^{-1}A^\top A} = I$",
        r"$\mathrm{Var}(Z) = \mathrm{E}(Z^2) - \mathrm{E}(Z)^2$",
        r"$E(T - E[T])^2 = \mathrm{Var}(T)$",
        r"$\sum_i (u_i - c) u_i = \sum_i u_i^2 - c u_i$",
        r"$\sum_{i=1}^n r_i^2 = r^T r$",
        r"$\frac1n \sum_{i=1}^n (w^\top x^{(i)})^2 = \frac1n w^\top \sum_{i=1}^n x^{(i)} x^{(i)\top} w$",
        r"$\nabla_w \|y - Xw\|^2 = -2 (y - Xw)^T X$",
        r"$\log \frac{p(a \mid b)}{p(a)} + p(a) - p(a) = \log \frac{p(a | b)}{p(a)}$",
        r"$\|u\|^2 = u_1^2 + u_2^2 + \dots + u_n^2$",
        r"$2/3 = 0.667$",
        r"$\sqrt{2} \approx 1.41$",
        r"$e^{0.7} = 2.01$",
        LIKELIHOOD + r"$\frac{\partial \ell}{\partial \mu} = (x - \mu) / \sigma^2$",
        LIKELIHOOD + BY_VARIANCE.replace("@", "4"),
        r"Let $B$ be a symmetric matrix. Then $\nabla_v v^T B v = 2Bv$.",
        r"Let $U$ and $W$ be independent random variables. Then $E[UW] = E[U]E[W]$.",
        r"Let $U$ be a random variable with mean $m$ and variance $v$. Then $E[U^2] = v + m^2$.",
        r"We get $$H^2 = H,$$ where $H = X(X^TX)^{-1}X^T$.",
        MODEL.rstrip() + r" Then $\mathrm{Cov}(\hat\beta) = \sigma^2 (X^TX)^{-1}$.",
        MODEL.rstrip() + r" Then $\hat\beta \sim N(\beta, \sigma^2 (X^TX)^{-1})$.",
    ],
)
def test_proved(checked, text):
    assert [f.status for f in checked(text) if f.status != "given"] == ["proved"]


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"$\nabla_v v^T B v = 2Bv$", "B is symmetric"),
        (r"$\mathrm{Var}(U + W) = \mathrm{Var}(U) + \mathrm{Var}(W)$", "U, W are independent"),
        (r"$\sqrt{\sigma^2 / 4} = \sigma / 2$", "σ is positive"),
        (r"$E[cU] = c E[U]$", "c is not random"),
        (r"$\mathrm{Var}(U) = E[U^2]$", "E[U] = 0"),
    ],
)
def test_a_condition_comes_with_the_comment_that_settles_it(checked, text, condition):
    (finding,) = checked(text)
    assert (finding.status, finding.conditions) == ("conditional", (condition,))
    assert [f.status for f in checked("\n".join([*finding.comments, text]))] == ["proved"]


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        (r"$\mathrm{Var}(U + W) = \mathrm{Var}(U) + \mathrm{Var}(W) - 2\mathrm{Cov}(U, W)$", "+ 2"),
        (r"$\mathrm{Var}(U) = E[U^2] + E[U]^2$", "- E[U]^2"),
        (r"$\mathrm{Var}(3U) = 3\mathrm{Var}(U)$", "9"),
        (r"$\|u - v\|^2 = \|u\|^2 - 2u^Tv + \|v\|$", r"\|v\|^2"),
        (r"$2/3 = 0.68$", ""),
        (r"The odds ratio is $e^{0.7} = 2.51$.", ""),
        (r"A layer with $4 \cdot 5 = 21$ weights.", ""),
        (LIKELIHOOD + BY_VARIANCE.replace("@", "2"), r"\sigma^4"),
        (r"Let $w, x \in R^d$ and $s = w^Tx$. Then $s^2 = (wx)(x^Tw)$.", "(w^Tx)"),
        (r"$1.5 + 2 \cdot 3 = 7.6$", ""),
        (r"Let $f(t) = t^3$. Then $f'(t) = 2t^2$.", "3t^2"),
        (r"Let $A, B \in R^{n \times n}$. Then $(AB)^T = A^TB^T$.", "B^TA^T"),
        (MODEL + r"Then $\hat\beta - \beta = (X^TX)^{-1}X\varepsilon$.", r"X^T\varepsilon"),
        (MODEL + r"Then $E[\hat\beta - \beta]^T \beta = 1$.", "= 0"),
    ],
)
def test_pointed_out(checked, text, repair):
    report = checked(text)
    (finding,) = report.flagged + report.suspects
    assert repair in finding.repair


@pytest.mark.parametrize(
    "text",
    [
        r"For matrices $A$ and $B$ we have $AB = BA$.",
        r"$(A + B)^T(A + B) = A^TA + 2A^TB + B^TB$",
        r"$E[U^2] = E[U]^2$",
        r"$E[U] = U$",
        r"Let $A, B \in R^{n \times n}$. Then $$(AB)^T = A^TB^T$$ $$(AB)^{-1} = A^{-1}B^{-1}$$",
        r"$2/3 = 0.66$",
        r"$u^Tu = u_1^2 + u_3^2 + \dots + u_n^2$",
        r"$X(XX)^{-1}X^T = X(X^TX)^{-1}X^T$",
        r"$E[UW] = E[U] + E[W]$",
        r"$\frac{\partial L}{\partial w} = 0$",
        r"Take $t = 0$. In general, $(1 + t)^2 = 1 + t^2$.",
        "**Theorem.** We have $r = a + b$.\n\n**Proof.** Clearly $r - a = b$.",
        "**Theorem.** We have $E[U^3] = 2E[U]$.\n\n**Proof.** Clearly $E[U^3] = E[U] + E[U]$.",
    ],
)
def test_never_verified(checked, text):
    assert not checked(text).verified


@pytest.mark.parametrize(
    "text",
    [
        r"Setting the gradient to zero, $X^T(y - Xw) = 0$.",
        r"The matrices $F$ and $G$ share their eigenvectors, so $(FG)^T = F^T G^T$.",
        r"In $\mathbb{F}_2$ we have $1 + 1 = 0$.",
        r"In $\mathbb{Z}/5\mathbb{Z}$, $$3 \cdot 4 = 2.$$",
        r"In the field with two elements, $1 + 1 = 0$.",
        r"A projection has $P^2 = P$, and a rotation has $R^TR = I$.",
        r"It is not true that $(a + b)^2 = a^2 + b^2 - 2ab$.",
        r"Writing $2 \cdot 3 = 5$ is a mistake.",
        r"Let $J(w) = (y - w)^2$. Others use $J(w) = \frac12 (y - w)^2$.",
        r"The margins are $$w^Tx + b = 1$$ and $$w^Tx + b = -1$$",
        r"Consider $$s + t = 3 \\ 2s + t = 4$$",
        r"The hat matrix has $$(I - H)^2 = I - 2H + H^2 = I - H$$",
        r"A coin has $q = 0.5$. A bent one has $1 - q = 0.7$.",
        r"That is $45/60 = 75$ percent, and shapes go $(2 \times 3)(3 \times 4) = 2 \times 4$.",
        r"The standard error is $\sqrt{\sigma^2 / n} = \sigma / \sqrt{n}$.",
        r"Let $\mathbf w \in R^d$. Then $\|\mathbf w\|^2 = \mathbf w\mathbf w$.",
        r"Let $w, x \in R^d$. Then $\nabla_w (wx + b) = x$.",
        r"Modulo 5, $3 \cdot 4 = 2$. In binary, $1 + 1 = 10$.",
        r"The first class has weight $\pi = 0.3$, and the second $1 - \pi = 0.7$.",
        r"In bits, $\log 8 = 3$.",
        r"Roughly, $0.33 + 0.33 + 0.33 = 1.00$.",
        r"With $X \in R^{n \times p}$, $w \in R^p$ and $b \in R$, $Xw + b = b + Xw$.",
        "Take $a = 2$, so $a^2 = 4$.\n\n# Another\n\nHence $a^2 + 1 = 10$.",
    ],
)
def test_no_false_alarm(checked, text):
    report = checked(text)
    assert not report.flagged + report.suspects


def test_a_false_calculation_is_never_an_assumption(statuses):
    assert statuses("Suppose $2 + 2 = 5$.") == "unknown"
    text = r"Let $g(z) = 1/(1 + e^{-z})$. Here $g(2) \approx 0.78$. Also $g(-z) = 1 - g(z)$."
    assert statuses(text) == "given unknown proved"
    assert statuses("Let $f(x) = ax$ and suppose $f(1) = 2$. Then $f(2) = 4$.") == "given given proved"


def test_chains_run_over_rows_remarks_and_displays(statuses):
    text = r"""
        \begin{align*}
        (a + b)^2 &= (a + b)(a + b) && \text{since $x^2 = x x$} \\
          &\overset{(1)}{=} \underbrace{a^2 + ab}_{= a(a + b)} \\
          &\qquad + ba + b^2 \tag*{expand}
        \end{align*}
        and collecting terms,
        \[ = a^2 + 2ab + b^2, \qquad (2a)^2 = \]
        \[ 4a^2. \]
    """
    assert statuses(text, "notes.tex").split() == ["proved"] * 6


SOLVING = r"""
    Setting the gradient to zero,
    $$X^T(Xw - y) + \lambda w = 0 \\ X^TXw + \lambda w = X^Ty \\ w = (X^TX @ \lambda I)^{-1}X^Ty$$
"""


def test_each_solving_step_follows_from_the_one_before(statuses):
    assert statuses(SOLVING.replace("@", "+")) == "given proved proved"
    assert statuses(SOLVING.replace("@", "-")) == "given proved refuted"


def test_one_wrong_side_is_one_error(statuses):
    assert statuses("$$(a - b)^2 = a^2 + 2ab + b^2 = a(a - 2b) + b^2$$") == "refuted unknown"


def test_a_side_that_equals_neither_neighbour_is_flagged_without_a_small_edit(checked):
    (finding,) = checked("$$(a + b)^3\n= a^3 + b^3\n= (b + a)(a + b)^2$$").flagged
    assert finding.line == 2


def test_a_theorem_is_tried_again_with_what_its_proof_defines(statuses):
    text = "**Theorem.** Always $$K^2 = @K.$$\n\n**Proof.** Let $K = uu^T / (u^Tu)$."
    assert statuses(text.replace("@", "")) == "proved given"
    assert statuses(text.replace("@", "-")) == "refuted given"


def test_a_worked_example_rebinds_names(checked):
    example = r"Take $X = (1, 2)^T$ and $\sigma^2 = 10$. So $\mathrm{Var}(\hat\beta) = @$."
    assert len(checked(MODEL + example.replace("@", "2")).verified) == 1
    assert (
        len(checked(MODEL + example.replace("@", "3")).suspects)
        + len(checked(MODEL + example.replace("@", "3")).flagged)
        == 1
    )


def test_a_chain_with_an_unjudged_link_does_not_continue_the_one_before(checked):
    assert len(checked(r"Let $u = a$. Update $w \leftarrow b + b = 2b$. Is $u = 2b$?").verified) == 1


def test_comments(statuses):
    text = r"""
        % symrisk: A \in \mathbb{R}^{n \times n}
        % symrisk: A^2 = 0
        $(I - A)(I + A) = I$
        % symrisk: skip
        $1 + 1 = 3$
        % symrisk: false
        \[ (a + b)^2 = a^2 + b^2 \]
        \begin{align} 2 + 2 &= 5 \\ % symrisk: skip
          &= 2 + 3 \end{align}
        % symrisk: false
        $2 + 2 = 4$
        % symrisk: reset
        $(I - A)(I + A) = I$
    """
    assert statuses(text, "notes.tex") == "proved skipped expected skipped proved unexpected unknown"


def test_a_comment_does_not_make_other_letters_fixed_scalars(checked):
    assert not checked("<!-- symrisk: c > 0 -->\n$E[z^2] = E[z]^2$ and $B^T C = C B^T$").verified
