from fractions import Fraction
from itertools import permutations

import pytest

from symrisk.language import ONE, Domain, Given, Op, Shape, derived, unfold
from symrisk.language import build as t
from symrisk.reading import Readings, Scope, Tag, parse, read_problem

GIVEN = [
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{n \times n}",
    r"x \in \mathbb{R}^n",
    r"\hat\beta \in \mathbb{R}^p",
    r"f_1, \dots, f_m \in \mathbb{R}",
    r"u, v \text{ are random}",
]
n, p, m = map(t.size, "npm")
a, b = map(t.symbol, "ab")
i, j = (t.symbol(name, domain=Domain.INTEGER) for name in "ij")
u, v = (t.symbol(name, domain=Domain.RANDOM) for name in "uv")
X, A, x, f = t.symbol("X", n, p), t.symbol("A", n, n), t.symbol("x", n), t.family("f", m)
beta, f_i, f_j = t.symbol(r"\hat{\beta}", p), t.member(f, i), t.member(f, j)

TERMS = [
    (t.transpose(X), r"X^T ; X^\top ; X^{\mathsf T} ; X' ; \mathbf{X}^\mathrm{T} ; Xᵀ ; ${\bf X}^{T}$."),
    (beta, r"\hat{\beta} ; \widehat\beta ; \boldsymbol{\hat\beta} ; \hat{\bm\beta} ; β̂"),
    (t.power(t.norm(x), 2), r"\|x\|^2 ; \lVert x \rVert_2^2 ; ||x||^2_2 ; \left\| x \right\|^2 ; ‖x‖²"),
    (t.divide(ONE, t.TWO), r"\frac12 ; \tfrac{1}{2} ; 1/2 ; ½"),
    (t.number(Fraction(1, 10)), r"0.1 ; .10"),
    (t.trace(t.multiply(A, A)), r"\operatorname{tr}(AA) ; \mathrm{Tr}[A \cdot A] ; \text{tr}\, AA ; tr(AA)"),
    (t.function("log", t.determinant(A)), r"\log\det A ; \ln(\det(A)) ; \log|A|"),
    (t.transpose(t.inverse(A)), r"A^{-T} ; A^{-\top} ; (A^{-1})'"),
    (t.add(derived.hadamard(x, x), x), r"x \odot x + x ; x \circ x + x ; x ⊙ x + x"),
    (t.pseudoinverse(X), r"X^+ ; X^{\dagger}"),
    (t.function("exp", a), r"e^a ; \exp a ; \mathrm{e}^{a}"),
    (t.function("max", a, b), r"\max(a, b) ; \max\{a, b\}"),
    (t.entry(X, ONE, t.TWO), r"X_{12} ; X_{1,2} ; [X]_{12}"),
    (t.entry(t.inverse(A), ONE, ONE), r"A^{-1}_{11} ; (A^{-1})_{1,1}"),
    (t.node(Op.ROW, X, ONE), r"X_{1\cdot} ; X_{1,:}"),
    (t.power(t.entry(x, ONE), 2), r"x_1^2 ; x^2_1 ; x₁²"),
    (
        t.add(A, t.multiply(a, t.identity(n))),
        r"A + aI ; A + a I_n ; \underbrace{A}_{\text{any}} + a\mathbf{I}",
    ),
    (
        t.matrix([[A, t.zeros(Shape(n, p))], [t.transpose(X), t.identity(p)]]),
        r"\begin{pmatrix} A & 0 \\ X^T & I_p \end{pmatrix} ; "
        r"\left[\begin{array}{cc} A & 0_{n \times p} \\ X' & I \end{array}\right]",
    ),
    (t.power(t.expectation(u), 2), r"E[u]^2 ; (\mathbb{E} u)^2 ; E(u)^2 ; E^2[u]"),
    (t.expectation(u, [v]), r"E[u \mid v] ; E(u|v) ; \mathbb{E}\left[u \,\middle|\, v\right]"),
    (t.expectation(u, [v], "u"), r"E_u[u]"),
    (
        t.summation(i, f_i, ONE, m),
        r"\sum_i f_i ; \sum_{i=1}^m f_i ; \sum_{1 \le i \le m} f_i ; \sum_{i \in [m]} f_i",
    ),
    (
        t.summation(i, t.summation(j, t.multiply(f_i, f_j), t.add(i, ONE), m), ONE, m),
        r"\sum_{i<j} f_i f_j ; \sum_{1 \le i < j \le m} f_i f_j ; \sum_i \sum_{j > i} f_i f_j",
    ),
    (
        t.summation(
            i, t.subtract(t.summation(j, t.multiply(f_i, f_j), ONE, m), t.multiply(f_i, f_i)), ONE, m
        ),
        r"\sum_{i \ne j} f_i f_j ; \sum_{i=1}^m \sum_{j \neq i} f_i f_j",
    ),
    (t.derivative(x, t.norm(x), 2), r"\nabla^2_x \|x\| ; \frac{\partial^2 \|x\|}{\partial x \partial x^T}"),
    (t.limit(a, a, t.number(0), "+"), r"\lim_{a \to 0^+} a ; \lim_{a \downarrow 0} a"),
    (
        t.optimum("argmin", a, t.add(a, b), [t.relation(a, ">", b)]),
        r"\arg\min_{a > b} a + b ; \underset{a : a > b}{\operatorname{argmin}} a + b ; "
        r"\argmin_a a + b \text{ s.t. } a > b",
    ),
    (t.all_of(t.equation(a, b), t.relation(b, "<=", ONE)), r"a = b \le 1 ; a &\overset{(1)}{=} b \\ &≤ 1,"),
]

HYPOTHESES = [
    ([t.equation(A, t.transpose(A))], r"A = A^T ; A \text{ is symmetric} ; A is a symmetric matrix"),
    (
        [t.relation(A, "succ", t.zeros(A.shape))],
        r"A \succ 0 ; A \in \mathbb{S}^n_{++} ; A \text{ is positive definite}",
    ),
    (
        [t.equation(t.rank(X), p)],
        r"X \text{ has full column rank} ; X \in \mathbb{R}^{n \times p} \text{ with rank } p",
    ),
    ([t.independent(u, v)], r"u \perp v ; u \perp\!\!\!\perp v ; u \text{ and } v \text{ are independent}"),
    ([t.relation(t.number(0), "<", a), t.relation(a, "<=", ONE)], r"a \in (0, 1] ; 0 < a \le 1"),
    (
        [t.for_all(i, t.relation(f_i, ">", ONE), ONE, m)],
        r"f_i > 1 ; \forall i: f_i > 1 ; f_i > 1, \quad i = 1, \dots, m ; f_1, \dots, f_m > 1 ; "
        r"f_i > 1 \text{ for all } i",
    ),
    (
        [t.for_all(i, t.for_all(j, t.relation(f_i, "!=", f_j), ONE, m, [t.relation(i, "!=", j)]), ONE, m)],
        r"f_i \ne f_j \text{ for } i \ne j ; f_i \ne f_j, i \ne j",
    ),
    ([], r"c = 2a ; g(a) = a^2 ; g_i = 2 f_i"),
]


def rows(table):
    return [pytest.param(text, value, id=text) for value, texts in table for text in texts.split(" ; ")]


@pytest.mark.parametrize(("text", "term"), rows(TERMS))
def test_spellings_of_a_term(text, term):
    assert read_problem(text, GIVEN).goal is term


@pytest.mark.parametrize(("text", "hypotheses"), rows(HYPOTHESES))
def test_spellings_of_a_hypothesis(text, hypotheses):
    assert list(read_problem("1 = 1", [*GIVEN, text]).hypotheses) == hypotheses


def test_the_order_of_givens_does_not_matter():
    given = [r"X \in \mathbb{R}^{n \times p}", r"y := X\varepsilon", r"\varepsilon \sim N(0, I_n)", "n = p"]
    noise = t.symbol(r"\varepsilon", p, domain=Domain.RANDOM)
    goals = {read_problem("y", order).goal for order in permutations(given)}
    assert goals == {t.named("y", t.multiply(t.symbol("X", p, p), noise))}


def test_independence_can_be_about_an_entry_of_a_normal_vector():
    goal = read_problem("z_1", [r"z \sim N(0, I_n)", r"z_1 \perp u"]).goal
    assert goal is t.entry(t.symbol("z", n, domain=Domain.RANDOM), ONE)


def test_a_law_takes_its_size_from_use():
    goal = read_problem(r"X\varepsilon", [GIVEN[0], r"\varepsilon \sim N(0, I)"]).goal
    assert goal.args[1].shape == Shape(p, ONE)


@pytest.mark.parametrize("step", ["b_{t+1} := X^T X b_t", "b_t = X^T X b_{t-1}"])
def test_a_recurrence_gives_its_zero_start_a_shape(step):
    goal = read_problem("b_3", [GIVEN[0], step, "b_0 = 0"]).goal
    state, counter, following, start, first, wanted = goal.args
    assert following is t.multiply(t.transpose(X), X, state)
    assert unfold(start) is t.zeros(Shape(p, ONE))
    assert (counter.domain, first.data, wanted.data) == (Domain.NATURAL, 0, 3)


def test_a_function_is_expanded_at_each_call():
    goal = read_problem("MSE(2)", ["MSE(a) := a + b"]).goal
    assert goal is t.named(r"\operatorname{MSE}", t.add(t.TWO, b), [t.TWO], "call")


def test_rows_are_named_by_a_given():
    goal = read_problem("z_1", [GIVEN[0], r"X \text{ has rows } z_i^T"]).goal
    assert unfold(goal) is t.transpose(t.node(Op.ROW, X, ONE))


def test_bold_is_another_name_only_when_both_are_declared():
    goal = read_problem(r"x \mathbf{x}", [r"\mathbf{x} \in \mathbb{R}^n", r"x \in \mathbb{R}"]).goal
    assert goal is t.multiply(t.symbol("x"), t.symbol(r"\mathbf{x}", n))


def test_built_givens_mix_with_text():
    built = Given("", (t.equation(A, t.transpose(A)),), (A, x), (t.named("y", t.multiply(A, x)),))
    problem = read_problem("y", [built, r"x \text{ is random}"])
    assert problem.goal is t.named("y", t.multiply(A, t.symbol("x", n, domain=Domain.RANDOM)))
    assert problem.hypotheses == built.statements


@pytest.mark.parametrize("before", [Given("", (t.relation(a, "<", b),)), r"a \in \mathbb{Z}, a < b"])
@pytest.mark.parametrize("declaration", [r"a \in \mathbb{N}", r"a \in \{1, \dots, n\}"])
def test_a_declaration_narrows_a_number_that_is_already_known(before, declaration):
    problem = read_problem("a", [before, declaration])
    assert problem.goal.domain is (Domain.NATURAL if "N" in declaration else Domain.INTEGER)
    assert problem.hypotheses[0] is t.relation(problem.goal, "<", b)


def test_a_scope_grows_and_reads_any_node():
    scope = Scope().declaring(X).extended("G := X^T X")
    (chain,) = parse("G = G^T = G").args
    assert [link.kind for link in chain.args] == [Tag.RELATION] * 2
    assert scope.term(chain.args[0].args[1]) is t.transpose(t.named("G", t.multiply(t.transpose(X), X)))


@pytest.mark.parametrize(
    ("readings", "text", "meaning"),
    [
        (Readings(power_inside=True), "E[u]^2", "E[u^2]"),
        (Readings(power_inside=False), "E(u - v)^2", "(E[u - v])^2"),
        (Readings(slash_takes_product=True), "a/2b", "a/(2b)"),
        (Readings(operator_takes_product=False), r"\log a b", r"\log(a) b"),
        (Readings(long_reach=True), r"\sum_i f_i + f_i^2 + a", r"\sum_i (f_i + f_i^2) + a"),
    ],
)
def test_other_readings(readings, text, meaning):
    assert Scope(tuple(GIVEN), readings).term(text) is read_problem(meaning, GIVEN).goal
