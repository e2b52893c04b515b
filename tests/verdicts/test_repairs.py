import json
from itertools import islice
from pathlib import Path

import pytest

import symrisk
from symrisk.budget import budget, spend
from symrisk.reading import read_problem
from symrisk.verdicts.records import verdict_record
from symrisk.verdicts.repairs import REPAIR_WORK, repairs

X = r"X \in \mathbb{R}^{n \times p}"
SQUARES = r"A, B \in \mathbb{R}^{n \times n}"
DESIGN = [X, r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"]
SAMPLE = [r"z_1, \dots, z_m \overset{iid}{\sim} (\mu, s^2)", r"\bar z := \frac1m \sum_{k=1}^m z_k"]
NOISE = [X, r"u \sim N(0, \tau^2 I_p)"]


def best(claim, given=(), **options):
    return next(repairs(claim, given, **options), None)


@pytest.mark.parametrize(
    ("claim", "given", "repaired"),
    [
        ("(a-b)^2 = a^2 + 2ab + b^2", [], "(a-b)^2 = a^2 - 2ab + b^2"),
        ("(a+b)^3 = a^3 + 3a^2b + 17ab^2 + b^3", [], "(a+b)^3 = a^3 + 3a^2b + 3 ab^2 + b^3"),
        (r"\nabla_b \|y - Xb\|^2 = X^T (Xb - y)", DESIGN, r"\nabla_b \|y - Xb\|^2 = 2 X^T (Xb - y)"),
        (r"\nabla_b y^\top X b = X y", DESIGN, r"\nabla_b y^\top X b = X^\top y"),
        ("(AB)^{-1} = A^{-1}B^{-1}", [SQUARES], "(AB)^{-1} = B^{-1}A^{-1}"),
        (r"\operatorname{Var}(\bar z) = s^2", SAMPLE, r"\operatorname{Var}(\bar z) = \frac{1}{m} s^2"),
        (
            r"E[\sum_{k=1}^m (z_k - \bar z)^2] = m s^2",
            SAMPLE,
            r"E[\sum_{k=1}^m (z_k - \bar z)^2] = (m - 1) s^2",
        ),
        (r"E[\bar z^2] = \mu^2", SAMPLE, r"E[\bar z^2] = \mu^2 + \frac{s^2}{m}"),
        (r"E\|Xu\|^2 = \tau^2 \left\| X \right\|_F", NOISE, r"E\|Xu\|^2 = \tau^2 \left\| X \right\|_F^2"),
        (r"E[u^T u] = n\tau^2", NOISE, r"E[u^T u] = p\tau^2"),
        (r"Xu \sim N(0, \tau^2 X^T X)", NOISE, r"Xu \sim N(0, \tau^2 X X^T)"),
        (r"X^T (X X^T + I_n) = (X^T X + I_n) X^T", [X], r"X^T (X X^T + I_n) = (X^T X + I_p) X^T"),
        (r"\det(3A) = 3\det A", [SQUARES], r"\det(3A) = 3^n\det A"),
        (r"(a-b)^2 \le a^2+b^2", [], r"(a-b)^2 \le 2 (a^2+b^2)"),
        ("(a + b)(a - b) = a + b^2", [], "(a + b)(a - b) = a^2 - b^2"),
    ],
)
def test_a_slip_is_undone_in_the_users_own_text(claim, given, repaired):
    repair = best(claim, given, edits_only=True)
    assert repair.claim == repaired == claim[: repair.start] + repair.replacement + claim[repair.end :]
    assert repair.given is None and repair.verdict.status == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "description"),
    [
        (r"\nabla_v v^T A v = 2 A v", [SQUARES, r"v \in \mathbb{R}^n"], "holds if A is symmetric"),
        ("(A + B)^2 = A^2 + 2AB + B^2", [SQUARES], "holds if A and B commute"),
        ("X^+ X b = b", DESIGN, "holds if X has full column rank"),
        ("E[uv] = E[u] E[v]", [r"u, v \text{ are random}"], "holds if u and v are uncorrelated"),
        ("E[u^4] = 3", [r"u \sim (0, 1)"], "holds if u is normal"),
    ],
)
def test_a_missing_hypothesis_is_named(claim, given, description):
    repair = best(claim, given)
    assert (repair.claim, repair.description) == (claim, description)
    assert symrisk.prove(claim, [*given, repair.given])


@pytest.mark.parametrize(
    ("claim", "given", "trivial"),
    [
        ("AB = BA", [SQUARES], ("AB = AB", "BA = BA", "commute")),
        ("a^2 > 4", [], ("-4",)),
        (r"\sqrt{u^2} = u", [], ("-u^2",)),
        (r"\|Av\| \le \|v\|", [SQUARES, r"v \in \mathbb{R}^n"], (r"-\|Av\|",)),
    ],
)
def test_no_repair_is_trivial(claim, given, trivial):
    for repair in repairs(claim, given, work=REPAIR_WORK // 4):
        assert not any(text in f"{repair.claim} {repair}" for text in trivial)


def test_a_strict_sign_is_weakened_only_as_a_last_resort():
    *others, last = repairs("a^2 + b^2 > 2ab", work=REPAIR_WORK // 10)
    assert (last.claim, last.weakens) == (r"a^2 + b^2 \ge 2ab", True)
    assert not any(repair.weakens for repair in others)


def test_a_new_factor_does_not_run_into_a_number():
    claims = [repair.claim for repair in repairs(r"6 \cdot 12 x = 2 \times 4 x", edits_only=True)]
    assert r"6 \cdot 12 x = 18 \cdot 4 x" in claims


def test_descriptions_read_well():
    assert str(best(r"2 \cdot 3 = 7")) == "a number: 7 should be 6"
    pair = best("(a - b)(c - d) = ac + ad + bc + bd", kinds={"a sign and a sign"})
    assert str(pair).startswith("a sign, twice: ")


def test_a_reader_may_take_the_unknown_factor_for_a_member():
    def read(claim, given):
        family = [r"\kappa_1, \dots, \kappa_3 \in \mathbb{R}"] * (r"\kappa" in claim)
        return read_problem(claim.replace("_{99}", "_1"), [*given, *family])

    assert best("(a-b)^2 = a^2 + 2ab + b^2", read=read).kind == "a sign"


def test_the_verdict_shows_its_repair():
    verdict = symrisk.prove("(a-b)^2 = a^2 + 2ab + b^2")
    assert verdict.repair.description == "a sign: + should be − before 2ab"
    assert "Repair (proved): a sign" in str(verdict)
    assert verdict_record(verdict)["repair"]["claim"] == "(a-b)^2 = a^2 - 2ab + b^2"
    assert symrisk.prove(r"\nabla_b y^T X b = X y", DESIGN).repair.replacement == "X^T"
    assert symrisk.prove("a + a = 2a").repair is None


def test_sympy_input_is_repaired_through_its_latex():
    import sympy as sp

    a, b = sp.MatrixSymbol("A", 3, 3), sp.MatrixSymbol("B", 3, 3)
    repair = symrisk.prove(sp.Eq((a + b) ** 2, a**2 + a * b - b * a + b**2)).repair
    assert repair.kind == "a sign" and repair.verdict


def test_every_candidate_goes_through_the_reader_that_is_passed():
    def read(claim, given):
        return read_problem(claim, [*given, X, r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"])

    assert best("y^T X b = b^T X y", read=read).claim == "y^T X b = b^T X^T y"


def test_the_search_keeps_to_its_own_budget():
    assert best("(a-b)^2 = a^2 + 2ab + b^2", work=100) is None
    found = repairs("(a-b)^2 = a^2 + 2ab + b^2")
    next(found)
    spend(10 * REPAIR_WORK)
    with budget(10):
        assert len(list(islice(found, 1))) == 1


@pytest.mark.parametrize("claim", ["", "a +", "a + b", r"x \in \mathbb{R}"])
def test_what_is_not_a_claim_has_no_repair(claim):
    assert best(claim) is None


def test_most_false_claims_of_the_corpus_are_repaired():
    lines = (Path(__file__).parents[1] / "claims" / "textbook.jsonl").read_text().splitlines()
    false = [row for row in map(json.loads, lines) if row["truth"] == "fails"]
    found = [(row, best(row["claim"], row["given"], work=REPAIR_WORK // 6)) for row in false]
    kept = [(row, repair) for row, repair in found if repair and not repair.weakens]
    for row, repair in kept:
        assert symrisk.prove(repair.claim, [*row["given"], *filter(None, [repair.given])]), row["id"]
    assert len(kept) > 0.55 * len(false)
