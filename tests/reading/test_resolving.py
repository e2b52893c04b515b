import os
import random

import pytest

from symrisk.budget import budget
from symrisk.errors import InputError
from symrisk.reading import Readings, read_problem
from symrisk.reading.resolver import (
    Notation,
    infer_randomness,
    infer_shapes,
    parse_leniently,
    pose,
    resolve,
    tree,
    with_members_joined,
)


def in_document(text, *others):
    return resolve(text, Notation.of(map(parse_leniently, [text, *others]), [parse_leniently(text)])).tree


def opaque_parts(text, *others):
    return [
        part.at.written for part in tree.walk(in_document(text, *others)) if isinstance(part, tree.Opaque)
    ]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (r"\left( a + b \right) \cdot \hat{\beta_0}", r"[a+b] \widehat\beta_{0}"),
        (r"X'X", r"X^\top X"),
        (r"X^t X", r"X^\top X"),
        (r"x^{(i)T}", r"(x^{(i)})^\top"),
        (r"x^2_{\text{ols}}", r"x_{ols}^2"),
        (r"\mathbf{u} \cdot \mathbf{v}", r"\langle \mathbf{u}, \mathbf{v} \rangle"),
        (r"y A\mathbf{u} \cdot \mathbf{v}", r"\langle y A\mathbf{u}, \mathbf{v} \rangle"),
        (r"1/2m \sum_i x_i", r"\frac{1}{2m} \sum_i x_i"),
        (r"\sum_i x_i + y_i + c", r"\sum_i (x_i + y_i) + c"),
        (r"\log p(x) p(y)", r"\log(p(x) p(y))"),
        (r"E(x - m)^2", r"E[(x - m)^2]"),
        (r"p(1 - p)", r"p \cdot (1 - p)"),
        (r"f'(x)", r"\frac{df}{dx}(x)"),
        (r"\nabla_x f(x)^T y", r"(\nabla f(x))^T y"),
        (r"\int_0^1 x \cdot \mathrm{d}x", r"\int_0^1 x\,dx"),
        (r"P(X = 1 \text{ and } Y < 2 | Z)", r"P(X = 1, Y < 2 \mid Z)"),
        (r"KL(p || q)", r"KL(p \| q)"),
        (r"\mathbb{1}_{\{x > 0\}}", r"I(x > 0)"),
        (r"1 + 2 + \cdots + n", r"\sum_{i=1}^n i"),
        (r"p(x_1) \cdots p(x_n)", r"\prod_{i=1}^n p(x_i)"),
        (r"\lfloor x \rfloor", r"\left\lfloor {x} \right\rfloor"),
    ],
)
def test_two_spellings_give_one_tree(text, same):
    assert in_document(text, same) == in_document(same, text)
    assert hash(in_document(text, same)) == hash(in_document(same, text))


@pytest.mark.parametrize(
    ("text", "others", "expected"),
    [
        (r"\theta^{t+1}", [r"\theta^t - \eta g(\theta^t)"], r"\theta[add(t, 1)]"),
        (r"\gamma^{t+1}", [], r"power(\gamma, add(t, 1))"),
        (r"\gamma^T", [r"\sum_{t=1}^T r_t"], r"power(\gamma, T)"),
        (r"\phi(x)^T", [r"\sum_{t=1}^T r_t"], r"transpose(call(\phi(1), x))"),
        ("w^{k+1}", ["w^k + d^k"], "w[add(k, 1)]"),
        ("y^i", [r"\sum_i (h(x^i) - y^i)^2"], "y[i]"),
        ("x^i", [r"\sum_i a_i x^i"], "power(x, i)"),
        ("W^l a^{l-1}", [], "multiply(W[l], a[add(l, negate(1))])"),
        (r"\sigma(wx)", [r"\sigma^2"], r"call(\sigma(1), multiply(w, x))"),
        ("u'v", [], "multiply(u', v)"),
        (r"\Delta x^2", [], r"power(\Delta{x}, 2)"),
        (r"\overline{xy}", [], r"\bar{\operatorname{xy}}"),
        (r"\vx^T \vx", [], r"multiply(transpose(\vx), \vx)"),
        (r"d \log n", [r"\frac{1}{d}"], "multiply(d, operation(log, n))"),
    ],
)
def test_the_document_settles_what_a_script_or_a_letter_is(text, others, expected):
    assert repr(in_document(text, *others)) == expected


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"a + \lfloor x \rfloor b", [r"\lfloor x \rfloor"]),
        (r"2(a \pm b) + c", [r"a \pm b"]),
        (r"\frac{a \bmod n}{2}", [r"a \bmod n"]),
        (r"1 + \foo a b", [r"\foo a b"]),
        (r"2 x \, dx + 1", ["dx"]),
        (r"(uv)' + 1", ["(uv)'"]),
        (r"2\frac{1}{2} + a", [r"2\frac{1}{2}"]),
        (r"[x^2]_0^1 + a", ["[x^2]_0^1"]),
        (r"\frac{d^n}{dx^n} f g + a", [r"\frac{d^n}{dx^n} f g"]),
        (r"c + \begin{cases} 1 & x > 0 \\ 0 \end{cases}", [r"\begin{cases} 1 & x > 0 \\ 0 \end{cases}"]),
        (r"1 + \nabla \cdot v", [r"\nabla \cdot v"]),
        ("(X^T X)^- X^T", ["(X^T X)^-"]),
        ("(a + b", ["(a + b"]),
    ],
)
def test_only_what_is_not_read_is_opaque(text, parts):
    assert opaque_parts(text) == parts


def test_the_other_readings_are_reported_and_can_be_chosen():
    usual = resolve("1/2x")
    assert usual == (resolve("1/(2x)").tree, (Readings(slash_takes_product=False),))
    assert resolve("1/2x", readings=usual.alternatives[0]).tree == resolve("(1/2) x").tree
    assert resolve("a + b").alternatives == ()
    longest = Readings(sum_takes_all=True)
    assert longest in resolve(r"\sum_i u_i + v_i + c").alternatives
    assert resolve(r"\sum_i u_i + v_i + c", readings=longest).tree == resolve(r"\sum_i (u_i + v_i + c)").tree


@pytest.mark.parametrize("given", [r"f_1, \dots, f_m \in \mathbb{R}", r"f \in \mathbb{R}^m"])
def test_a_norm_makes_no_new_vector_of_a_declared_member_or_entry(given):
    assert read_problem(r"\|f_1\|", [given]).goal.args[0] is read_problem("f_1", [given]).goal


def test_a_label_joins_a_family_that_is_in_play():
    first, last, other = with_members_joined(
        [in_document(t) for t in ("x_1", r"x_n + \sum_{i=1}^n x_i", "y_1")]
    )
    assert (repr(first), repr(last.args[0]), repr(other)) == ("x[1]", "x[n]", "y_{1}")


@pytest.mark.parametrize(
    "piece", ["(", "{", "-", "a^{", r"\log ", r"\sum_i ", "|", r"\int ", "d", r"\foo{", "x_i+", "a/"]
)
def test_deep_or_long_input_is_resolved_quickly(piece):
    with budget():
        assert resolve(piece * 2000 + " a" + "}" * 2000).tree.at.written


@pytest.mark.parametrize(
    "form",
    ["f_{i + #}(x)", r"\log \log f(#) g", r"\nabla_w f(#)^T y", r"(#) \otimes AB", r"\|#\|_1", r"\tanh'(#)"],
)
def test_nesting_below_the_limit_takes_little_work(form):
    text = "x"
    for _ in range(12):
        text = form.replace("#", text)
    with budget(20_000):
        goal = resolve(text).tree
        assert pose(goal, [], infer_shapes([goal]), infer_randomness([goal])).problem.goal.args


SEEDS = r"""
\sum_{i=1}^n ( y_i - x_i^T \beta ) ^2 = \| y - X \beta \| _2 ^2
E_{q} [ \log p ( x ; \theta ) \mid X = 1 ] \le \int_0^1 f' ( x ) \, d x
\frac{\partial}{\partial \theta_j} \nabla_w f ( w ) ^T = \nabla f ( w^{t+1} ) \cdot \mathbf{x}
\begin{pmatrix} 1 & x_1 \\ \vdots & \vdots \\ 1 & x_n \end{pmatrix} = ( a_1 , \dots , a_n ) \otimes I_n
\arg\min_{w > 0} \lim_{t \to \infty} \binom{n}{k} n ! / 2 b = a_1 + \dots + a_n
x_i \overset{iid}{\sim} N ( 0 , \operatorname{diag} ( \sigma ) _{ij} )
\prod_{j \ne i} \langle \foo{a} , \Delta x \rangle = \sum_{x \in S} \operatorname{Var} ( | X | ' )
"""


def test_mutated_formulas_never_raise_but_for_shapes():
    rng, seeds, posed = random.Random(0), [line.split() for line in SEEDS.strip().splitlines()], 0
    pieces = [piece for seed in seeds for piece in seed] + list("{}^_")
    count = int(os.environ.get("FUZZ_EXAMPLES", 400))
    for _ in range(count):
        words = list(rng.choice(seeds))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(words))
            words[at : at + rng.randint(0, 1)] = rng.sample(pieces, rng.randint(0, 2))
        text = " ".join(words)
        goal = resolve(text).tree
        try:
            pose(goal, [goal], infer_shapes([goal]), infer_randomness([goal]))
        except InputError:
            continue
        posed += 1
    assert posed > count / 2
