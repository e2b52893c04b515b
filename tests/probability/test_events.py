"""Events, probabilities and entropies. A line of a list is a claim and its givens, parted by " ; "."""

import os
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
import sympy as sp
from scipy import stats

import symrisk
from symrisk.bridge import to_sympy
from symrisk.errors import InputError
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.printing import latex
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem
from symrisk.refuter import THOROUGH, examine, recheck

EVENTS = r"A, B, C \text{ are events}"
RANDOM = r"X, Y, Z \text{ are discrete}"


def problem(line):
    claim, *given = line.split(" ; ")
    return read_problem(claim, given)


def listed(name):
    return (Path(__file__).parent / f"events_{name}.txt").read_text("utf-8").splitlines()


def number(text, law):
    stated = read_problem(text, [rf"X \sim {law}"])
    return float(to_sympy(express(root_goal(stated).context().read(stated.goal))))


@pytest.mark.parametrize("line", listed("true"))
def test_proved(line):
    stated = problem(line)
    findings = examine(stated)
    assert findings.witness is not None and not findings.refuted
    assert theorem(root_goal(stated))


@pytest.mark.parametrize("line", listed("false"))
def test_refuted(line):
    claim, *given = line.split(" ; ")
    assert symrisk.prove(claim, given=given).status == "refuted"


@pytest.mark.parametrize(
    "line",
    [
        r"P(X > \mu) = 1/2 ; X \sim N(\mu, \sigma^2)",
        r"P(X = \mu) = 0 ; X \sim N(\mu, \sigma^2)",
        r"P(X > 0) = 1/2 ; X \sim (0, 1)",
        r"P(X + Y > 0) = 1/2 ; X \sim N(0, 1) ; Y \sim N(0, 1)",
        r"P(X > 0 \mid Y) = 1/2 ; X \sim N(0, 1) ; Y \sim N(0, 1)",
        r"P(aX > a) = 1 - \Phi(1) ; X \sim N(0, 1) ; a \neq 0",
        r"P(X > t) = e^{-t} ; X \sim \operatorname{Exp}(1)",
        r"P(X = k) = e^{-1}/\Gamma(k + 1) ; X \sim \operatorname{Pois}(1) ; k > 0",
        r"\frac{d}{dt} P(X > t) = 0 ; X \sim N(0, 1)",
        r"\lim_{x \to 0^+} \mathbf{1}\{x > 0\} = 0",
        r"E[XZ] = E[X] E[Z] ; X \perp Z \mid Y",
        r"E[XZ \mid Y, W] = E[X \mid Y, W] E[Z \mid Y, W] ; X \perp Z \mid Y ; W \text{ is random}",
        r"P(X = 1, Z = 1 \mid Y > 0) = P(X = 1 \mid Y > 0) P(Z = 1 \mid Y > 0) ; X \perp Z \mid Y",
        r"P(\sum_{i=1}^n (X_i - E[X_i]) \ge t) \le e^{-2t^2/n} ; X_1, \dots, X_n \text{ are random}"
        r" ; X_i \in [0, 1] ; t > 0",
        r"P(\bigcap_{i=1}^n A_i) = a^n ; A_1, \dots, A_n \text{ are events} ; P(A_i) = a",
        r"H(X + Y) = H(X) ; X, Y \text{ are discrete}",
        r"H(X \mid X^2) = 0 ; X \text{ is discrete}",
        r"H(X) = H(Y) ; X, Y \text{ are discrete} ; X \sim (0, 1) ; Y \sim (0, 1)",
        r"I(X; Z) = 0 ; X, Y, Z \text{ are discrete} ; X \perp Z \mid Y",
        r"X \perp Y ; X, Y \text{ are random} ; P(X = 1, Y = 1) = P(X = 1) P(Y = 1)",
    ],
)
def test_the_prover_alone_does_not_prove(line):
    assert theorem(root_goal(problem(line)), work=100_000) is None


def some_event(random, depth):
    if not depth:
        return random.choice(("A", "B", "C", r"\{X > t\}", r"\{X \le Y\}", r"\{|X| \ge 1\}", r"\{X = t\}"))
    one, other = (some_event(random, random.randrange(depth)) for _ in range(2))
    return random.choice((rf"({one} \cap {other})", rf"({one} \cup {other})", rf"({one} \setminus {other})"))


def some_quantity(random):
    one, other = some_event(random, random.randrange(3)), some_event(random, random.randrange(2))
    forms = [f"P({one})", f"P({one}^c)", rf"P({one} \mid {other})", f"P({one}) P({other})"]
    return random.choice((*forms, f"P({one}) + P({other})", rf"E[\mathbf{{1}}_{{{one}}} P({other} \mid Y)]"))


def test_generated_claims_that_are_proved_have_no_counterexample():
    random, proved = Random(0), 0
    extras = ([], [r"A \perp B"], [r"A \subseteq C"], [r"X \perp Y"], [r"X \perp A \mid Y"], ["t > 1"])
    for _ in range(int(os.environ.get("SYMRISK_EXAMPLES", "12")) * 2):
        claim = some_quantity(random) + random.choice((r" \le ", r" \le ", " = ")) + some_quantity(random)
        stated = read_problem(claim, [EVENTS, RANDOM, r"t \text{ is fixed}", *random.choice(extras)])
        if theorem(root_goal(stated), work=100_000):
            proved += 1
            assert not examine(stated, THOROUGH).refuted, claim
        elif (findings := examine(stated)).refuted:
            assert recheck(stated, findings.counterexample), claim
    assert proved


@pytest.mark.parametrize(
    ("law", "twin"),
    [
        ("N(1, 4)", stats.norm(1, 2)),
        (r"\operatorname{Exp}(2)", stats.expon(scale=1 / 2)),
        (r"\operatorname{Unif}(-1, 3)", stats.uniform(-1, 4)),
        (r"\operatorname{Laplace}(1, 2)", stats.laplace(1, 2)),
        (r"\operatorname{Geom}(1/3)", stats.geom(1 / 3)),
        (r"\operatorname{Pois}(2)", stats.poisson(2)),
        (r"\operatorname{Bin}(4, 1/3)", stats.binom(4, 1 / 3)),
    ],
)
def test_intervals_against_scipy(law, twin):
    def below(x):
        return twin.cdf(x - 1e-12)

    for low, high in ((-2, 0), (0, 2), (1, 5), (2, 1), (2, 2), (6, 7)):
        expected = {
            rf"{low} < X \le {high}": max(twin.cdf(high) - twin.cdf(low), 0),
            rf"{low} \le X < {high}": max(below(high) - below(low), 0),
            f"2X = {2 * high}": twin.cdf(high) - below(high),
            f"|X| > {high}": twin.sf(high) + below(-high),
        }
        assert {event: number(f"P({event})", law) for event in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_truncated_normal_moments_against_scipy(order):
    expected = stats.truncnorm(-1 / 4, 3 / 4, 1 / 2, 2).moment(order)
    assert number(rf"E[X^{order} \mid 0 < X < 2]", "N(1/2, 4)") == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        r"P((A \cup B)^c \cap C \mid A, X > 0)",
        r"P(A \mid X) + \mathbf{1}_A \mathbf{1}\{A \cap \{X \le Y\}\}",
        r"P(0 < X \le 1) - \mathbb{I}(X \in \{1, 2\})",
        r"\operatorname{Var}(X \mid A^c) + E[Y \mid X = 1]",
        r"P(\bigcup_{i=1}^n D_i^c) + P(\bigcap_{i=1}^n D_i) + \mathbf{1}_{D_1}",
        r"X \perp (Z, A) \mid Y",
        r"I(X; Y, Z \mid \mathbf{1}_A) - H(X, Y \mid Z)",
    ],
)
def test_what_is_printed_reads_back(text):
    given = [EVENTS, RANDOM, r"D_1, \dots, D_n \text{ are events}"]
    printed = latex(read_problem(text, given).goal)
    assert latex(read_problem(printed, given).goal) == printed


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (r"A + B = 1", "an event is no number"),
        (r"P(A \cap X) = 0", "X is no event"),
        (r"P(A \cap B \cup C) = 0", "add brackets"),
        (r"E[X \mid W = 1] = 0", "has probability 0"),
        (r"H(X, W) \ge 0", "entropy of a discrete variable"),
    ],
)
def test_refusals(claim, words):
    with pytest.raises(InputError, match=words):
        read_problem(claim, [EVENTS, RANDOM, r"W \sim N(0, 1)"])


@pytest.mark.parametrize("name", ["step", "iszero"])
@pytest.mark.parametrize("argument", ["a", "-a", "1 - a", "a - 2b + 3", "-a - b"])
def test_a_bare_indicator_reads_back_with_its_value(name, argument):
    stated = read_problem(rf"\operatorname{{{name}}}({argument})")
    read = root_goal(stated).context().read
    assert read(read_problem(latex(stated.goal)).goal) == read(stated.goal)


def test_an_undeclared_capital_is_an_event_and_the_verdict_says_so():
    verdict = symrisk.prove(r"P(A \cap B) \le P(A)")
    assert verdict.status == "proved" and verdict.defaults == ["A, B are events"]


def test_derivations_speak_of_probabilities():
    shown = str(symrisk.derive(r"P(A \cup B)", given=[EVENTS, r"A \perp B"]))
    assert "inclusion–exclusion" in shown and "P(A) + P(B) − P(A)P(B)" in shown
    assert "P(A)" in str(symrisk.minimize(r"E[(\mathbf{1}_A - c)^2]", "c", given=[EVENTS]))


def test_entropy_against_scipy():
    given = [EVENTS, "P(A) = 1/4", r"P(B \mid A) = 1/3", r"P(B \mid A^c) = 1/5"]
    expected = stats.entropy([1 / 12, 2 / 12, 3 / 20, 12 / 20])
    for margin in (1e-6, -1e-6):
        stated = read_problem(rf"H(\mathbf{{1}}_A, \mathbf{{1}}_B) \ge {expected + margin:.8f}", given)
        findings = examine(stated)
        assert findings.witness is not None and findings.refuted == (margin > 0)


def test_piecewise_in_and_out():
    x = sp.Symbol("x", real=True)
    huber = sp.Piecewise((x**2 / 2, abs(x) <= 1), (abs(x) - sp.Rational(1, 2), True))
    assert symrisk.prove(sp.Le(huber, x**2 / 2)).status == "proved"
    assert symrisk.prove(sp.Le(huber, abs(x) / 2)).status == "refuted"
    assert symrisk.prove(sp.Eq(x * sp.Heaviside(x), sp.Max(x, 0))).status == "proved"
    out = to_sympy(read_problem(r"x \mathbf{1}\{x \ge 1\}").goal)
    assert [out.subs(*out.free_symbols, at) for at in (Fraction(1, 2), 1, 2)] == [0, 1, 2]
    with pytest.raises(InputError, match="not defined at every value"):
        symrisk.prove(sp.Eq(sp.Piecewise((sp.log(x), x > 0), (0, True)), 0))
