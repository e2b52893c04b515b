"""A proof may not rest on what the text has taken back, or on a meaning that it has changed."""

import pytest

from symrisk import check

SYMMETRIC = r"Suppose $M$ is symmetric. Then $(KM)^T = MK^T$."
INDEPENDENT = r"Suppose $S$ and $T$ are independent. Then $E[ST] = E[S]E[T]$."


@pytest.fixture
def last(tmp_path):
    def finding(text):
        path = tmp_path / "notes.md"
        path.write_text(text, "utf-8")
        return list(check(path))[-1]

    return finding


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $u > 0$. Then $\sqrt{u^2} = u$. Let $u$ be negative. Then $\sqrt{u^2} = u$.",
        r"Case 1: $u \ge 0$. Then $|u| = u$. Case 2: $u < 0$. Then $|u| = u$.",
        SYMMETRIC + r" Let $M$ be asymmetric. Then $(KM)^T = MK^T$.",
        SYMMETRIC + r" Next, $M$ is no longer symmetric. Then $(KM)^T = MK^T$.",
        INDEPENDENT + r" In practice they are highly correlated. Then $E[ST] = E[S]E[T]$.",
        r"Let $w$ be complex. Then $|w|^2 = w^2$.",
        r"Let $w \in \mathbb{C}$. Then $|w|^2 = w^2$.",
        r"Let $w = s + it$ be a complex number. Then $|w|^2 = w^2$.",
        r"Let $v$ be a function of $t$. Then $\frac{d}{dt}(tv) = v$.",
        r"Here $v$ depends on $t$. Then $\frac{d}{dt}(t + v) = 1$.",
    ],
)
def test_what_the_text_rules_out_is_not_verified(last, text):
    assert last(text).status not in ("proved", "conditional")


@pytest.mark.parametrize(
    "text",
    [
        SYMMETRIC + r" We lift this restriction. Then $(KM)^T = MK^T$.",
        SYMMETRIC + r" Otherwise, $(KM)^T = MK^T$.",
        SYMMETRIC + r" When the assumption is violated, things differ. So $M + M^T = 2M$.",
        "Suppose $M$ is symmetric.\n\nThen $M + M^T = 2M$.",
        r"Let $v \in \mathbb{R}^k$ and let $\|v\|$ be the max norm. Then $\|v\|^2 = v^T v$.",
        r"Then $(MK)^{-1} = M^{-1} K^{-1}$.",
    ],
)
def test_what_may_not_apply_is_listed(last, text):
    assert last(text).status == "conditional"


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $u \ge 0$. Then $|u| = u$. Now suppose $u$ is negative. Then $|u| = -u$.",
        r"Spot the slip. $$(s - t)^2 = s^2 + 2st + t^2$$",
        r"Some believe that $(s - t)^2 = s^2 - 2st - t^2$.",
        r"Let $v = 3t$. If instead we halve $t$, then $v = -3t$.",
        r"Let $v$ be a function of $t$. Then $\frac{d}{dt}(tv) = v + t \frac{dv}{dt}$.",
    ],
)
def test_a_change_of_case_raises_no_alarm(last, text):
    assert last(text).status not in ("refuted", "suspect")


def test_a_value_that_was_only_mentioned_proves_nothing(last):
    aside, step = "A special case: $c = 0$.", "Then $(s - c)^2 = s^2 + 2cs + c^2$."
    assert last(f"{aside} {step}").status == "conditional"
    assert last(f"{aside}{' We go on.' * 4} {step}").status in ("refuted", "suspect")
