"""Derivations: their results, their steps, and that every line is true."""

import json
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from symrisk import calculation
from symrisk.budget import budget
from symrisk.deriving import derivation, shortest
from symrisk.deriving.line_proofs import certify
from symrisk.errors import InputError, SymriskError, Undecided
from symrisk.kernel import check, root_goal
from symrisk.language import Op, build
from symrisk.printing import prose, standalone, text
from symrisk.prover.tactics import new_prover
from symrisk.reading import read_problem
from symrisk.refuter import examine

FOLDER = Path(__file__).parents[1] / "claims"
CLAIMS = {
    claim["id"]: claim
    for corpus in ("interpolators", "course-notes", "textbook")
    for claim in map(json.loads, (FOLDER / f"{corpus}.jsonl").read_text().splitlines())
}
DESIGN = r"X \in \mathbb{R}^{n \times p}"
PROJECTION = [DESIGN, r"\beta \in \mathbb{R}^p", "P := X^T(XX^T)^{-1}X"]
REGRESSION = [DESIGN, r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"]
SAMPLE = [r"x_1, \dots, x_n \in \mathbb{R}", r"\bar x := \frac1n \sum_{i=1}^n x_i"]


def left_side(name):
    problem = read_problem(CLAIMS[name]["claim"], CLAIMS[name]["given"])
    return problem.asking(problem.goal.args[0])


def derive(expression, given=()):
    return derivation(read_problem(expression, given))


def steps(found):
    return [(text(line.term), prose(line.reason, "text")) for line in found.lines]


def test_the_risk_at_a_point_takes_four_lines():
    assert steps(derivation(left_side("interpolators-1"))) == [
        ("E[(hᵀXβ − xᵀβ + hᵀε − ε*)²]", "substitute y and Y*"),
        ("(hᵀXβ − xᵀβ)² + E[(hᵀε)²] + E[ε*²]", "cross terms vanish: ε ⊥ ε*, zero means"),
        ("(hᵀXβ − xᵀβ)² + hᵀ E[εεᵀ]h + E[ε*²]", "linearity"),
        ("(hᵀXβ − xᵀβ)² + σ²‖h‖² + σ²", "E[εεᵀ] = σ²Iₙ; E[ε*²] = σ²"),
    ]


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("interpolators-15", "βᵀ(AX − I)ᵀM(AX − I)β + σ² tr(MAAᵀ) + σ²"),
        ("interpolators-18", "βᵀ(I − P)ᵀM(I − P)β + σ² tr(MXᵀ(XXᵀ)⁻²X) + σ²"),
    ],
)
def test_the_averaged_risks_come_out_as_printed(name, result):
    found = derivation(left_side(name))
    assert (text(found.term), len(found.lines), found.conditions, found.unevaluated) == (result, 4, (), ())


@pytest.mark.parametrize(
    ("name", "last"),
    [("interpolators-12", ["4 + 5/2 + 2", "17/2"]), ("interpolators-27", ["18 + 4 + 4", "26"])],
)
def test_numbers_go_in_last_and_term_by_term(name, last):
    assert [term for term, _ in steps(derivation(left_side(name)))][-2:] == last


@pytest.mark.parametrize("name", ["interpolators-18", "course-notes-27", "risk-19", "sums-16", "gradient-13"])
def test_each_line_has_its_theorem_and_holds_on_instances(name):
    problem = left_side(name)
    found = derivation(problem)
    terms = [found.start, *(line.term for line in found.lines)]
    assert [theorem.goal.claim for theorem in found.theorems] == [build.equation(*p) for p in pairwise(terms)]
    for theorem in found.theorems:
        assert check(theorem.goal, theorem.proof) == theorem
        assert not examine(problem.asking(theorem.goal.claim)).refuted


def test_a_false_line_gets_no_theorem():
    problem = read_problem("(a + b)^2 = a^2 + b^2")
    assert certify(new_prover(), root_goal(problem), *problem.goal.args) is None


@pytest.mark.parametrize(
    ("expression", "given", "result"),
    [
        (r"E[X^4]", [r"X \sim N(\mu, \sigma^2)"], "μ⁴ + 6μ²σ² + 3σ⁴"),
        (r"\sum_{k=1}^n k^2", [], "n(n + 1)(2n + 1)/6"),
        (r"\nabla_b \|y - Xb\|^2", REGRESSION, "2Xᵀ(Xb − y)"),
        (r"\lim_{s \to \infty} s (X^TX + sI)^{-1}", [DESIGN], "Iₚ"),
        (
            r"\nabla_w \sum_{i=1}^n (t_i - w^T z_i)^2",
            [r"z_1, \dots, z_n \in \mathbb{R}^d", r"t_1, \dots, t_n \in \mathbb{R}", r"w \in \mathbb{R}^d"],
            "2 ∑ᵢ₌₁ⁿ (wᵀzᵢ − tᵢ)zᵢ",
        ),
        (
            r"\operatorname{Cov}(Hy, y - Hy)",
            [DESIGN, r"b \in \mathbb{R}^p", r"y \sim (Xb, s^2 I_n)", "H := X(X^TX)^{-1}X^T"],
            "0",
        ),
    ],
)
def test_results_outside_the_corpora(expression, given, result):
    assert text(derive(expression, given).term) == result


@pytest.mark.parametrize(
    ("expression", "given", "sentence"),
    [
        (r"\nabla_b \|b\|", REGRESSION, "This holds where ‖b‖ ≠ 0."),
        (r"\arg\min_b \|y - Xb\|^2", REGRESSION, "This holds where XᵀX is invertible."),
        (r"E[(T - c)^2]", [r"T \text{ is random}"], "The givens do not settle E[T] and Var(T)."),
    ],
)
def test_a_result_says_what_it_needs(expression, given, sentence):
    assert str(derive(expression, given)).endswith(sentence)


def test_a_condition_that_the_givens_prove_is_not_listed():
    assert not derive(r"\arg\min_b \|y - Xb\|^2", [*REGRESSION, r"\operatorname{rank}(X) = p"]).conditions


@pytest.mark.parametrize(
    ("expression", "given", "reason"),
    [
        (r"\arg\min_b \|y - Xb\|^2", [*REGRESSION, "n < p"], "the only best one"),
        (r"E[Z^4]", [r"Z \sim (0, 1)"], "do not fix this moment"),
        (r"E[1/Z]", [r"Z \sim N(0, 1)"], "not known to be finite"),
        ("a + b", [], "no shorter form"),
    ],
)
def test_what_cannot_be_derived_is_refused_with_the_reason(expression, given, reason):
    with pytest.raises(Undecided, match=reason):
        derive(expression, given)


def test_a_statement_is_not_an_expression():
    with pytest.raises(InputError, match="statement"):
        derive("a = a")


@pytest.mark.parametrize(
    ("expression", "given", "result"),
    [
        ("P^2", PROJECTION, "P"),
        (r"\operatorname{tr}(P)", PROJECTION, "n"),
        ("(I - P)^T (I - P)", PROJECTION, "I − P"),
        (r"\beta - X^T(XX^T)^{-1}X\beta", PROJECTION, "(I − P)β"),
        ("y^Ty - 2b^TX^Ty + b^TX^TXb", REGRESSION, "‖y − Xb‖²"),
        (r"\operatorname{tr}(X^TX)", [DESIGN], "‖X‖_F²"),
        ("(XX^T)^{-1}(XX^T)^{-1}", [DESIGN], "(XXᵀ)⁻²"),
        (r"\sum_{i=1}^n (x_i - \bar x)", SAMPLE, "0"),
        ("E[Z^2] - (E[Z])^2", [r"Z \text{ is random}"], "Var(Z)"),
        ("AA", [r"A := \begin{pmatrix} 1 & 2 \\ 0 & 1 \end{pmatrix}"], "[1, 4; 0, 1]"),
        ("b + a", [], "b + a"),
    ],
)
def test_shortest(expression, given, result):
    problem = read_problem(expression, given)
    assert text(shortest(root_goal(problem), problem.goal, problem.definitions)) == result


def test_a_derivation_continues_with_an_estimator_and_then_with_numbers():
    problem = left_side("interpolators-15")
    letters = {symbol.name: symbol for symbol in problem.variables}
    estimator = read_problem("X^T(XX^T)^{-1}", PROJECTION)
    special = derivation(problem).substituting({letters["A"]: estimator.goal}, estimator.givens[-1:])
    assert steps(special)[-1] == ("βᵀ(I − P)M(I − P)β + σ² tr(MXᵀ(XXᵀ)⁻²X) + σ²", "with A = Xᵀ(XXᵀ)⁻¹")
    tables = {
        "X": [[1, 0]],
        r"\beta": [[2], [3]],
        "M": [[1, 0], [0, 2]],
        "n": [[1]],
        "p": [[2]],
        r"\sigma": [[2]],
    }
    values = {
        letters[k]: build.matrix([[*map(build.number, row)] for row in rows]) for k, rows in tables.items()
    }
    worked = special.substituting(values)
    assert [term for term, _ in steps(worked)][-2:] == ["18 + 4 + 4", "26"]
    assert len(worked.theorems) == len(worked.lines)


def test_values_must_meet_the_conditions():
    problem = read_problem(r"\frac{d}{dx} (a \sqrt{x^2 + c})")
    letters = {symbol.name: symbol for symbol in problem.variables}
    with pytest.raises(InputError, match="does not hold with these values"):
        derivation(problem).substituting({letters["x"]: build.number(0), letters["c"]: build.number(0)})


def test_labels_a_name_and_a_lazy_result():
    converted = []
    found = derivation(left_side("interpolators-1"), lambda term: converted.append(term) or "converted")
    shown = found.labelled(["bias & more", None, "noise"]).named(build.symbol("R"))
    assert r"R &= \mathbb{E}" in shown.latex()
    assert shown.latex().count(r"\underbrace") == 2
    assert r"bias \& more" in shown.markdown()
    assert not converted
    assert (found.result, converted) == ("converted", [found.term])
    with pytest.raises(InputError, match="3 summands"):
        found.labelled(["bias"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_derivations_compile_within_the_margins(tmp_path):
    names = ["interpolators-1", "interpolators-18", "interpolators-32", "course-notes-27", "sums-16"]
    (tmp_path / "a.tex").write_text(standalone("\n".join(derivation(left_side(n)).latex() for n in names)))
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, timeout=60
    )
    assert run.returncode == 0
    assert b"Overfull" not in run.stdout


def test_most_results_are_about_as_short_as_the_books():
    """Lengths are characters of plain text, which is not the measure that the search minimises."""
    operators = (Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM)
    problems = {
        name: read_problem(c["claim"], c["given"]) for name, c in CLAIMS.items() if c["truth"] == "holds"
    }
    asked = {name: p for name, p in problems.items() if p.goal.data == "=" and p.goal.args[0].op in operators}
    missed = [name for name, problem in asked.items() if not is_about_as_short(problem)]
    print(f"{len(asked) - len(missed)} of {len(asked)}; missed: {missed}")
    assert len(asked) > 100
    assert len(missed) <= 0.1 * len(asked)


def is_about_as_short(problem):
    left, book = problem.goal.args
    try:
        with budget():
            return len(text(derivation(problem.asking(left)).term)) <= 1.5 * len(text(book))
    except SymriskError:
        return False


@pytest.mark.parametrize(
    ("expression", "given", "condition"),
    [
        (r"\sum_{k=0}^t r^k", [r"t \in \mathbb{N}"], "r ≠ 1"),
        ("x_t", ["x_0 := c", "x_{t+1} := a x_t + b"], "a ≠ 1"),
        (r"\min_x a x^2 + b x", [], "a > 0"),
    ],
)
def test_a_generic_result_comes_with_its_condition(expression, given, condition):
    found = derive(expression, given)
    assert list(map(text, found.conditions)) == [condition]
    claim = found.problem.assuming(*found.conditions).asking(build.equation(found.start, found.term))
    assert new_prover().prove(root_goal(claim))


def test_only_an_exponential_cites_the_generating_function():
    law = [r"x \sim N(0, 1)"]
    assert "generating function" in str(derive(r"E[\exp(2x)]", law))
    assert "[the normal law of x]" in str(derive("E[|x|^3]", law))


def test_an_iterate_of_gradient_descent_takes_little_work():
    steps = [*REGRESSION[:2], r"t \in \mathbb{N}", "b_0 := 0", r"b_{t+1} := b_t - \eta X^T(X b_t - y)"]
    with budget(600_000):
        assert text(derive("b_t", steps).term) == "(I − (I − ηXᵀX)ᵗ)X⁺y"


def test_a_calculation_reports_what_its_last_line_needs():
    assert list(map(text, calculation("a").eq("a^2/a").conditions)) == ["a ≠ 0"]
    assert calculation("a^2/a").eq("a").conditions == ()
