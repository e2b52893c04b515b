from itertools import permutations

import pytest

from symrisk.reading.resolver import (
    Declared,
    Form,
    Misfit,
    Notation,
    Symbol,
    infer_randomness,
    infer_shapes,
    parse_leniently,
    pose,
    resolve,
    tree,
)
from symrisk.verdicts import decide


def posed(text):
    """Hypotheses follow the goal, each after a semicolon between spaces."""
    nodes = [parse_leniently(part) for part in text.split(" ; ")]
    notation = Notation.of(nodes)
    trees = [resolve(node, notation).tree for node in nodes]
    return pose(trees[0], trees[1:], infer_shapes(trees, {}, notation), infer_randomness(trees))


TRUE = r"""
(a + b)^2 = a^2 + 2ab + b^2
(AB)^T = B^T A^T
\|y - X\beta\|^2 = y^T y - 2\beta^T X^T y + \beta^T X^T X \beta
(y - Xb)'(y - Xb) = y'y - 2b'X'y + b'X'Xb
\mathbf{w} \cdot \mathbf{x} = \mathbf{x}^T \mathbf{w}
x^T y = \sum_{i=1}^n x_i y_i
\sum_i (x_i + y_i) = \sum_i x_i + \sum_i y_i
\sum_{i=1}^n x_i - \bar{x} x_i = (1 - \bar{x}) \sum_{i=1}^n x_i
\sum_{i \in S} 2a_i = 2 \sum_{i \in S} a_i
\sum_x (x + c) p(x) = \sum_x x p(x) + c \sum_x p(x)
\sum_{t=0}^T 2 r_{t+1} = 2 \sum_{t=0}^T r_{t+1}
f(a + b) = f(b + a)
\binom{n}{k} (k + 1)! = (1 + k)! \binom{n}{k}
2 \int_0^1 f(x) \, dx = \int_0^1 f(x) \mathrm{d}x + \int_0^1 f(x) dx
\log(p(x; \theta) q(x)) = \log(q(x) p(x; \theta))
\operatorname{Var}(aX) = a^2 \operatorname{Var}(X)
E(X - \mu)^2 = E[X^2] - 2\mu E[X] + \mu^2
E_q[X + Y] = E_q[X] + E_q[Y]
E[Y + Z \mid X = x] = E[Y \mid X = x] + E[Z \mid X = x]
\nabla_w \|Xw - y\|^2 = 2X^T(Xw - y)
\frac{\partial}{\partial \theta_0} (\theta_0 + \theta_1 x)^2 = 2(\theta_0 + \theta_1 x)
\frac{\partial}{\partial \sigma^2} \frac{1}{\sigma^2} = -\frac{1}{\sigma^4}
E[x^2] = \mu^2 + s ; x \sim N(\mu, s)
E[\sum_{i=1}^n x_i] = n\mu ; E[x_i] = \mu
\operatorname{Var}(\sum_{i=1}^n x_i) = n s ; x_i \overset{iid}{\sim} N(0, s)
\int (f(x) + g(x)) \, dx = \int f(x) \, dx + \int g(x) \, dx
\int_0^1 c (x + 1) \, dx = c \int_0^1 (t + 1) \, dt
E_p[X + c] + E_q[2Y] = E_p[X] + c + 2 E_q[Y]
\langle X + Y \rangle_q = \langle X \rangle_q + \langle Y \rangle_q
E[Y + Z \mid T = 1] - E[Y \mid T = 0] = E[Y \mid T = 1] + E[Z \mid T = 1] - E[Y \mid T = 0]
\frac{d}{dx} (f(x) g(2x)) = f'(x) g(2x) + 2 f(x) g'(2x)
\nabla_w (\log p(x, w) + \|w\|^2) = \frac{\nabla_w p(x, w)}{p(x, w)} + 2w
\frac{d^2}{dx^2} (x f(x)) = 2 f'(x) + x f''(x)
2 \sum_{k=0}^\infty a_k = \sum_{k=0}^\infty 2 a_k
\vec{a}^T \vec{b} = \sum_i a_i b_i
\det(cA) = c^n \det(A)
\nabla g(s, t)^T (1, 0)^T = \frac{\partial}{\partial s} g(s, t)
\sum_{i=1}^n (y^{(i)} - \theta^T x^{(i)})^2 = \|y - X\theta\|^2
\sum_{i=1}^n (y_i - X_i^T \theta)^2 = \|y - X\theta\|^2
P(A \cap B) = P(B \cap A)
a_1 b_1 + a_2 b_2 + \dots + a_n b_n = \sum_{j=1}^n b_j a_j
c + x_{11} + \dots + x_{1p} = c + \sum_{j=1}^p x_{1j}
(x_1, \dots, x_n)^T = \begin{bmatrix} x_1 \\ x_2 \\ \vdots \\ x_n \end{bmatrix}
(a_1, \dots, a_n) (b_1, \dots, b_n)^T = \sum_{i=1}^n a_i b_i
x^T A y = y^T A x ; A \text{ is symmetric}
"""
FALSE = r"""
(AB)^T = A^T B^T
\operatorname{tr}(AB) = \operatorname{tr}(A) \operatorname{tr}(B)
A \otimes B = B \otimes A
(A \otimes B)(C \otimes D) = (C \otimes D)(A \otimes B)
\mA \mB = \mB \mA ; \mA = \mA ; \mB = \mB
\mat{A} \mat{B} = \mat{B} \mat{A}
\V(a + b) = \V a + \V b
\foo a b = a \foo b
\frac{\text{variance of } y}{\text{variance of } x} = \frac{y}{x}
\sum_{i=1}^n \lfloor x_i \rfloor = n \lfloor x_i \rfloor
\sum_{i=1}^n \term = n \term ; \term = \term
\sum_{i=1}^n \int f_i(x) dx = n \int f_i(x) dx
\sum_{i \in S} a_i = \sum_{i \in T} a_i
\sum_{i=1}^n a_i = \sum_{i=0}^n a_i
\sum_{i=1}^n a_i = \sum_{i=1}^m a_i
\sum_x x^2 \ge \sum_x x
\sum_{k=1}^n E[Y \mid X = k] = n E[Y \mid X = k]
\operatorname{Var}(aX) = a \operatorname{Var}(X)
E[\lfloor X \rfloor] = \lfloor X \rfloor
E[\hat{f}(x)^2] = E[\hat{f}(x)]^2
E[\int X g(t) dt] = \int X g(t) dt
E_p[X] = E_q[X]
E[Y \mid X = 1] = E[Y \mid X = 0]
E[Y \mid X] = E[Y]
\frac{\partial y}{\partial x} = 0
\frac{d}{dx} (x + y) = 1 ; y = 2x
\frac{\partial}{\partial w} (L + w) = 1 + 0 \frac{\partial L}{\partial w}
\frac{\partial}{\partial x_i} (x_i - \bar{x}) = 1
\nabla_\theta (\theta + E_\theta[X]) = 1
\frac{d}{dx} (x + f_x(a)) = 1
\frac{d}{dx} (x + \int_0^x g(t) dt) = 1
\frac{\Delta y}{\Delta x} = \frac{y}{x}
dy/dx = y/x
2\frac{1}{2} = 1
1 + \dots + n - (1 + \dots + m) = n - m
\int_0^1 f(x) dx = \int_0^2 f(x) dx
\int f(x, y) dx = \int f(x, y) dy
\int_0^1 x \, dx = x
\sum_{k=1}^n \int_0^k f(x) dx = n \int_0^k f(x) dx
\int f(x) \, dP(x) = \int f(x) \, dQ(x)
\frac{d}{dx} f(2x) = f'(2x)
f''(x) = 0
\frac{\partial}{\partial x} f(x, y) = \frac{\partial}{\partial y} f(x, y)
\frac{d}{dx} \int_0^x g(t) dt = 0
F^{-1}(u) F = u
E[E_q[X]] = E[X]
E_q[XY] = E_q[X] E_q[Y] ; E[XY] = E[X] E[Y]
E[X \mid T = 1] = 0 ; E[X] = 0
1 + 3 + \dots + n = \sum_{i=1}^n i
2 + 4 + \dots + n = \sum_{i=2}^n i
\max_i x_i = x_i
p(a \mid b) = p(a, b)
"""


@pytest.mark.parametrize("text", TRUE.strip().splitlines())
def test_a_true_step_is_proved(text):
    assert decide(posed(text).problem).status == "proved"


@pytest.mark.parametrize("text", FALSE.strip().splitlines())
def test_no_abstraction_makes_a_false_step_provable(text):
    assert decide(posed(text).problem).status != "proved"


def test_what_is_abstracted_or_dropped_is_reported():
    found = posed(r"\zeta(a) + b = b + c ; c \in S")
    assert ([part.at.written for part in found.abstracted], found.dropped) == ([r"\zeta(a)"], (0,))
    assert posed("a + b = b + c").abstracted == ()


def test_undeclared_names_fit_beside_declared_ones():
    n, p = map(tree.variable, "np")
    shapes = infer_shapes([resolve("y - Xb").tree], {Symbol("X"): Declared(Form.MATRIX, (n, p))})
    assert (shapes.of[Symbol("y")], shapes.of[Symbol("b")]) == ((n, tree.ONE), (p, tree.ONE))


@pytest.mark.parametrize("slope", [r"\nabla_w L", r"\frac{\partial L}{\partial w}"])
def test_the_order_of_the_trees_does_not_change_the_shapes(slope):
    n = tree.variable("n")
    trees = [resolve(text).tree for text in (slope + " = 2X^T r", r"L = \|r\|^2", "r = Xw - y")]
    for order in permutations(trees):
        shapes = infer_shapes(order, {Symbol("X"): Declared(sizes=(n, n))})
        assert (shapes.of[Symbol("L")].form, shapes.of[Symbol("w")]) == (Form.SCALAR, (n, tree.ONE))


def test_a_misfit_names_the_tree_and_the_sizes_that_clash():
    n, p = map(tree.variable, "np")
    with pytest.raises(Misfit) as caught:
        infer_shapes(
            [resolve(text).tree for text in ("X", "2 + a", "(XX)^T")], {Symbol("X"): Declared(sizes=(n, p))}
        )
    assert (caught.value.position, caught.value.expr.at.written, set(caught.value.sizes)) == (2, "XX", {n, p})
