"""Each kind of evidence, and each way in which a sound text must be left alone, in several wordings."""

import pytest

CONCLUDING = ["Then @.", "Multiplying out, @.", "On the validation set we obtain $@$", "It follows that @."]
WITH_SQUARE_MATRICES = [
    r"Let $M, K \in \mathbb{R}^{q \times q}$. Then @.",
    r"Suppose $M$ and $K$ are $q \times q$ matrices. We get @.",
    r"For all square matrices $M$ and $K$ we have @.",
]
WITH_RANDOM_VARIABLES = [
    "Let $S$ and $T$ be random variables. Then @.",
    "For any random variables $S$ and $T$, @.",
    "Assume that $S$ and $T$ are correlated. Hence @.",
]


def alarms(report):
    return [*report.flagged, *report.suspects]


def cases(frames, formulas):
    return [frame.replace("@", f"${formula}$") for frame in frames for formula in formulas]


@pytest.mark.parametrize(
    "text",
    cases(CONCLUDING, [r"(s + t)^3 = s^3 + t^3", r"\frac{1}{s} + \frac{1}{t} = \frac{1}{s + t}"])
    + cases(WITH_SQUARE_MATRICES, [r"(M - K)(M + K) = M^2 - K^2", r"\det(M + K) = \det M + \det K"])
    + cases(
        WITH_RANDOM_VARIABLES,
        [r"E[ST] = E[S] E[T]", r"\mathrm{Var}(S - T) = \mathrm{Var}(S) + \mathrm{Var}(T)"],
    ),
)
def test_a_false_step_is_pointed_out_and_never_verified(checked, text):
    report = checked(text)
    assert len(alarms(report)) == 1
    assert not report.verified


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        (r"$$\int g(u) (u - c)^2 \, du = \int g(u) (u^2 @ 2cu + c^2) \, du$$", "-", "+"),
        (
            r"$$\sum_{z \in Z} q(z) \log \frac{r(z)}{q(z)} = \sum_{z \in Z} q(z) (\log r(z) @ \log q(z))$$",
            "-",
            "+",
        ),
        (r"$$\binom{m}{k} \Gamma(a) (st)^2 = s^2 t@ \Gamma(a) \binom{m}{k}$$", "^2", ""),
        (r"$$\mystery{A} + (u - v)^2 = \mystery{A} + u^2 - @uv + v^2$$", "2", "4"),
        (r"$$h((s + t)^2) = h(s^2 + 2st + t@), \quad h(0) = 1$$", "^2", ""),
        (r"Let $r = y - Xw$. Then $$r^T r = y^T y @ 2 w^T X^T y + w^T X^T X w.$$", "-", "+"),
        (r"We minimise $(c - s)^2 + (c - t)^2$. The solution is $\hat c = (s @ t)/2$.", "+", "-"),
        (r"Let $F = U S V^T$ be the SVD of $F$. Then $F^T F = V S@ V^T$.", "^2", ""),
        (r"By Bayes' rule, $$p(h \mid d) = \frac{p(d \mid h) p(h)@}{p(d)}.$$", "", "^2"),
    ],
)
def test_one_edit_is_found_in_any_notation(checked, template, right, wrong):
    sound, slip = (checked(template.replace("@", part)) for part in (right, wrong))
    assert not alarms(sound)
    assert sound.verified
    assert len(alarms(slip)) == 1


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"$$f(s) = \sum_t \sum_t g(s, t, u)$$", "bound-twice"),
        (r"$$m = \sum_j w_i$$", "unused-index"),
        (r"The gap is $$d = |g(s) - g(s)|.$$", "same-operands"),
        (r"$$c = --\frac{1}{2} s$$", "doubled-sign"),
        ("$$(s + t)^3\n= s^3 + t^3\n= (t + s)(s + t)^2$$", "neighbours"),
        (r"Let $M \in R^{m \times k}$ and $v \in R^k$. Put $u = v^T M$.", "shapes"),
        (r"Let $M$ be a non-symmetric square matrix. Then $\nabla_v v^T M v = 2Mv$.", "needs-hypothesis"),
        ("We have $$R = 1 - s/t.$$ To sum up, we get $$R = 1 + s/t.$$", "near-copy"),
    ],
)
def test_kinds_of_evidence(checked, text, code):
    assert [finding.record()["code"] for finding in alarms(checked(text))] == [code]


@pytest.mark.parametrize(
    "frame",
    [
        "It is not true that @.",
        "Students often wrongly write @.",
        "Does @ hold?",
        "The claim @ is false.",
        "Up to terms of higher order, @.",
        "Neglecting the last term, @.",
        "Solve @.",
        "This happens only when @.",
    ],
)
def test_what_is_not_claimed_raises_no_alarm(checked, frame):
    assert not alarms(checked(frame.replace("@", "$(s + t)^2 = s^2 + 2st$")))


@pytest.mark.parametrize(
    "text",
    [
        "If $c = 1$, the slope is flat. Otherwise it is steep.\n\nHence $c + 1 = 3$.",
        "**Example 1.** Take $c = 1$.\n\n**Example 2.** Hence $c + 1 = 3$.",
        "# One\n\nLet $c = 1$.\n\n# Two\n\nHence $c + 1 = 3$.",
        "# One\n\nLet $c \\in R^{m \\times k}$.\n\n# Two\n\nLet $d \\in R^{m \\times k}$ and put $u = c d$.",
    ],
)
def test_a_value_or_a_shape_does_not_outlive_its_scope(checked, text):
    assert not alarms(checked(text))


def test_a_hypothesis_past_its_section_is_listed(checked):
    claim = r"Then $\nabla_v v^T M v = 2Mv$."
    assert [f.status for f in checked(f"# One\n\nLet $M$ be symmetric. {claim}")] == ["proved"]
    (later,) = checked(f"# One\n\nLet $M$ be symmetric.\n\n# Two\n\n{claim}")
    assert (later.status, later.conditions) == ("conditional", ("what line 3 says still applies",))


def test_what_rests_on_an_unproved_claim_names_its_line(checked):
    *_, last = checked("We can show that nothing is lost.\nHence $s + t = u v$.\nSo $2s + 2t = 2uv$.")
    assert (last.status, last.conditions) == ("conditional", ("the claim on line 2 is true",))


def test_unread_words_lower_an_error_to_a_suspect(statuses):
    step = "$(s - t)^2 = s^2 + 2st + t^2$."
    assert statuses(f"Then {step}") == "refuted"
    assert statuses(f"Let $s$ be a Grassmann number. Then {step}") == "suspect"
    assert statuses(f"In this algebra, {step}") == "suspect"


def test_a_document_has_one_reading_of_a_squared_mean(checked):
    text = r"Let $T$ be random. Then $E(T - E[T])^2 = \mathrm{Var}(T)$. Also $E(T - E[T])^2 = 0$."
    report = checked(text)
    assert [finding.status for finding in report] == ["proved", "suspect"]
    assert "means E[(x - m)^2]" in report.notices[0]


@pytest.mark.parametrize(
    ("comments", "claim", "status"),
    [
        (["z := wx + b", "a := 1/(1+e^{-z})"], r"\frac{da}{dz} = 0", "refuted"),
        ([r"x \in [0,1]"], r"\arg\min_x (x + 1)^2 = 0", "proved"),
        ([r"x \in [0,1]"], r"\arg\min_x (x + 1)^2 = -1", "refuted"),
    ],
)
def test_names_declared_in_comments_are_read_as_prove_reads_them(statuses, comments, claim, status):
    assert statuses("".join(f"% symrisk: {given}\n" for given in comments) + f"${claim}$", "a.tex") == status


@pytest.mark.parametrize(
    "text",
    [
        r"So the origin is stationary, that is, $\nabla h(0) = 0$.",
        r"Then we have $h(u) = h(-u)$.",
        r"Hence $$2c = \min_t (\frac{1}{2} t^2 |c|^2 + \frac{1}{2} t^{-2} k) = |c| \sqrt{k}.$$",
    ],
)
def test_a_property_of_a_function_is_no_slip(checked, text):
    assert not alarms(checked(text))


@pytest.mark.parametrize("frame", ["From @ we go on.", "The plain model has @."])
def test_a_case_named_inside_a_sentence_is_no_error_under_comments(checked, frame):
    assert not alarms(checked("% symrisk: c \\in \\mathbb{R}\n" + frame.replace("@", "$c = 0$"), "a.tex"))


@pytest.mark.parametrize(
    "text",
    [
        r"So $$\sum_i (u_i - \bar{u})^2 = \sum_i (u_i - \hat{u}_i)^2 + \sum_i (\hat{u}_i - \bar{u})^2$$",
        r"Then $$V = Q_Z (s^2 I) Q_Z = s^2 Q_Z$$",
    ],
)
def test_a_marked_name_that_nothing_defines_gives_no_error(checked, text):
    assert not checked(text).flagged


def test_an_outcome_does_not_refute_a_law(checked):
    text = r"Take $q \in [0,1]$. Let $Z=1$ denote a hit and $Z=0$ a miss. Then $$Z \sim \mathrm{Bern}(q)$$"
    assert not alarms(checked(text))


@pytest.mark.parametrize(("product", "count"), [("15241000000", 0), ("15341000000", 1)])
def test_a_round_figure_may_be_rounded(checked, product, count):
    assert len(alarms(checked(rf"Then $$123456 \cdot 123456 = {product}$$"))) == count


@pytest.mark.parametrize(("factor", "count"), [("2", 1), ("3", 0)])
def test_a_sum_without_an_index_runs_over_the_one_that_follows(checked, factor, count):
    assert len(checked(rf"Then $$\sum u_j + \sum u_i = {factor} \sum u_k$$").verified) == count


def test_a_sum_without_an_index_is_not_guessed_among_several(statuses):
    assert statuses(r"Then $$\sum (u_j - c) + \sum u_i = \sum (u_j - c + u_i)$$") == "unknown"


@pytest.mark.parametrize("claim", [r"\sum u_m v_m = u_m \sum v_m", r"\sum u v = u \sum v"])
def test_no_factor_leaves_a_sum_over_an_index_that_was_not_written(checked, claim):
    assert not checked(f"Then $${claim}$$").verified
