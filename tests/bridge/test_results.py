"""Results at symbolic size, against plain NumPy."""

import itertools
import pickle

import numpy as np
import pytest
import strategies as s
import sympy as sp
from hypothesis import given

from symrisk.bridge import Norm, Pinv, Symbols, Tr, from_sympy, to_sympy
from symrisk.errors import IllFormed, ShapeError
from symrisk.language import Op, subterms
from symrisk.language import build as b

n, p = sp.symbols("n p", integer=True, positive=True)
sigma, a, c = sp.symbols("sigma a c", real=True)
X, M, A, K = (sp.MatrixSymbol(*each) for each in (("X", n, p), ("M", p, p), ("A", p, n), ("K", n, n)))
beta, x, h, y, w = (
    sp.MatrixSymbol(name, size, 1) for name, size in zip(["beta", *"xhyw"], (p, p, n, n, n), strict=True)
)
VALUES = {
    X: sp.Matrix([[1, 2, 0], [-1, 1, 3]]),
    M: sp.Matrix([[2, 1, 0], [-1, 3, 1], [0, 2, 5]]),
    A: sp.Matrix([[1, 2], [0, -1], [3, 1]]),
    K: sp.Matrix([[2, 1], [-1, 3]]),
    beta: sp.Matrix([1, -1, 2]),
    x: sp.Matrix([2, 1, 1]),
    h: sp.Matrix([3, -2]),
    y: sp.Matrix([1, 4]),
    w: sp.Matrix([2, 5]),
    sigma: sp.Rational(3, 2),
    a: sp.Rational(2, 3),
    c: sp.Rational(-5, 4),
    n: 2,
    p: 3,
}
FLOATS = {k: np.array(v, dtype=float) if k.is_Matrix else float(v) for k, v in VALUES.items()}

T, variance = b.transpose, b.power(s.sigma, 2)
gram = b.multiply(s.X, T(s.X))
unseen = b.subtract(b.identity(s.p), b.named("P", b.multiply(T(s.X), b.inverse(gram), s.X)))
MIN_NORM = to_sympy(
    b.add(
        b.multiply(T(s.beta), T(unseen), s.M, unseen, s.beta),
        b.multiply(variance, b.trace(b.multiply(s.M, T(s.X), b.power(gram, -2), s.X))),
        variance,
    )
)
LINEAR = to_sympy(
    b.add(
        b.power(b.subtract(b.multiply(T(s.h), s.X, s.beta), b.multiply(T(s.x), s.beta)), 2),
        b.multiply(variance, b.power(b.norm(s.h), 2)),
        variance,
    )
)


def min_norm(v):
    pinv = np.linalg.pinv(v[X])
    missed = v[beta] - pinv @ v[X] @ v[beta]
    return (missed.T @ v[M] @ missed).item() + v[sigma] ** 2 * (np.trace(v[M] @ pinv @ pinv.T) + 1)


def linear(v):
    return ((v[h].T @ v[X] - v[x].T) @ v[beta]).item() ** 2 + v[sigma] ** 2 * (np.sum(v[h] ** 2) + 1)


def by_lambdify(result, values=FLOATS):
    return sp.lambdify(list(values), result)(*({**values, n: 2, p: 3}).values())


def by_subs(result):
    return np.array(result.subs(VALUES), dtype=float)


def slope(function, variable):
    point = np.array(FLOATS[variable])
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [
        (function({**FLOATS, variable: point + d}) - function({**FLOATS, variable: point - d})) / 2e-6
        for d in steps
    ]
    return np.reshape(slopes, point.shape + np.shape(slopes[0]))


RISKS = pytest.mark.parametrize(
    ("risk", "reference"), [(MIN_NORM, min_norm), (LINEAR, linear)], ids=["min-norm", "linear"]
)


@RISKS
def test_subs_in_one_dict_is_exact(risk, reference):
    for result in (risk.subs(VALUES), risk.subs(VALUES, simultaneous=True), risk.doit().subs(VALUES).doit()):
        assert result.is_Rational
        assert float(result) == pytest.approx(reference(FLOATS))


@RISKS
def test_subs_in_any_order(risk, reference):
    for first in itertools.permutations([n, p, X, beta], 3):
        result = risk.subs([(symbol, VALUES[symbol]) for symbol in (*first, *VALUES)])
        assert float(result) == pytest.approx(reference(FLOATS))


@RISKS
def test_lambdify_reads_sizes_off_flat_or_column_arrays(risk, reference):
    symbols = sorted(risk.free_symbols, key=str)
    assert n not in symbols
    columns = [FLOATS[symbol] for symbol in symbols]
    for arguments in (columns, map(np.squeeze, columns)):
        assert sp.lambdify(symbols, risk, "numpy")(*arguments) == pytest.approx(reference(FLOATS))


@RISKS
@pytest.mark.parametrize("variable", [sigma, beta, h, X, M], ids=str)
def test_diff(risk, reference, variable):
    gradient = risk.diff(variable)
    assert by_subs(gradient) == pytest.approx(slope(reference, variable), abs=1e-5)
    assert by_lambdify(gradient) == pytest.approx(slope(reference, variable), abs=1e-5)


def test_diff_of_the_users_own_combination_and_of_partly_explicit_results():
    expected = slope(lambda v: np.log(linear(v)) + min_norm(v) ** 2, beta)
    combined = sp.log(LINEAR) + MIN_NORM**2
    assert by_subs(combined.diff(beta)) == pytest.approx(expected, abs=1e-4)
    assert by_subs(combined.subs(X, VALUES[X]).diff(beta)) == pytest.approx(expected, abs=1e-4)
    assert by_subs(LINEAR.subs(h, sp.Matrix([a, 1])).diff(a)) == by_subs(
        LINEAR.diff(h[0, 0]).subs(h, sp.Matrix([a, 1]))
    )


def test_a_matrix_expression_can_be_substituted():
    result = Tr(A.T * M * A).subs({A: X.T * (X * X.T).inv(), M: sp.Identity(p)})
    assert float(result.subs(X, VALUES[X])) == pytest.approx(np.sum(np.linalg.pinv(FLOATS[X]) ** 2))


def test_lambdify_with_names_that_python_lacks():
    lam, odd = sp.Symbol("lambda"), sp.MatrixSymbol(r"\beta", p, 1)
    result = Norm((M + lam * sp.Identity(p)) * odd) ** 2
    assert sp.lambdify([M, lam, odd], result, dummify=True)(np.eye(2), 1, [3, 4]) == pytest.approx(100)


def test_a_pseudoinverse_is_worked_out_only_if_the_rank_cannot_drop():
    assert Pinv(sp.Matrix([[a, 1]])).applyfunc(sp.cancel) == sp.Matrix([a, 1]) / (a**2 + 1)
    assert (Pinv(a) * a).subs(a, 0) == 0
    assert Pinv(sp.Matrix([[a, 0]])).subs(a, 0) == sp.zeros(2, 1)


def test_hessian():
    seen = FLOATS[X] @ FLOATS[beta]
    assert by_subs(LINEAR.diff(h, 2)) == pytest.approx(2 * seen @ seen.T + 2 * 1.5**2 * np.eye(2))


def test_matrix_result_by_a_scalar():
    ridge = to_sympy(b.multiply(b.inverse(b.add(gram, b.multiply(s.a, b.identity(s.n)))), s.y))
    assert ridge.shape == (n, 1)
    expected = slope(lambda v: np.linalg.solve(v[X] @ v[X].T + v[a] * np.eye(2), v[y]), a)
    assert by_subs(ridge.diff(a)) == pytest.approx(expected)
    assert by_lambdify(ridge.diff(a)) == pytest.approx(expected)
    assert ridge[1, 0].subs(VALUES) == ridge.subs(VALUES)[1, 0]
    assert (2 * ridge.T).subs(VALUES).doit() == 2 * ridge.subs(VALUES).T


@pytest.mark.parametrize(
    "result",
    [Norm(Pinv(X) * y), Tr(Pinv(A) * x * y.T), Tr(K**5) * sp.log(to_sympy(b.determinant(s.K)))],
    ids=["wide", "tall", "powers"],
)
def test_rules_that_the_risks_do_not_use(result):
    for variable in sorted(result.free_symbols, key=str):
        expected = slope(lambda v: by_lambdify(result, v), variable)
        assert by_subs(result.diff(variable)) == pytest.approx(expected, rel=1e-5, abs=1e-5)


@s.quick(60)
@given(s.terms(using=s.ALGEBRA | {"sums"}))
def test_subs_lambdify_and_diff_agree_on_any_term(term):
    result = to_sympy(term)
    try:
        exact = result.subs(VALUES)
    except IllFormed:
        return
    if exact.has(sp.zoo, sp.nan):
        return
    assert by_lambdify(result) == pytest.approx(np.array(exact.doit(), dtype=float))
    if term.is_scalar and not any(part.op is Op.DIVIDE for part in subterms(term)):
        for variable in sorted(result.free_symbols - {n, p}, key=str)[:2]:
            expected = slope(lambda v: by_lambdify(result, v), variable)
            assert by_lambdify(result.diff(variable)) == pytest.approx(expected, rel=1e-4, abs=1e-3)


def test_printing_pickling_and_ordinary_algebra():
    assert r"\|h\|^{2}" in sp.latex(LINEAR)
    assert r"\left[\begin{matrix}3\\-2\end{matrix}\right]" in sp.latex(LINEAR.subs(h, VALUES[h]))
    assert "‖h‖**2" in str(LINEAR) and "‖h‖" in sp.pretty(LINEAR)
    assert pickle.loads(pickle.dumps(MIN_NORM)) == MIN_NORM
    assert sp.simplify(LINEAR - sigma**2 * (Norm(h) ** 2 + 1)).free_symbols == {X, beta, h, x}
    assert not MIN_NORM.is_Matrix and MIN_NORM.is_commutative


def test_an_inverse_that_does_not_exist_is_never_cancelled():
    result = to_sympy(b.multiply(b.inverse(b.multiply(T(s.X), s.X)), T(s.X), s.X))
    with pytest.raises(IllFormed, match="XᵀX is not invertible"):
        result.doit().subs(VALUES)


def test_values_of_the_wrong_shape_are_refused():
    with pytest.raises(ShapeError, match="would fit"):
        LINEAR.subs({**VALUES, beta: sp.Matrix([1, 2])})


def test_explicit_results_are_ordinary_sympy_over_the_users_symbols():
    t = sp.Symbol("t", negative=True)
    symbols = Symbols()
    column = from_sympy([t, 2], symbols)
    assert to_sympy(b.power(b.norm(column), 2), symbols) == t**2 + 4
    assert to_sympy(b.multiply(column, T(column)), symbols) == sp.ImmutableMatrix([[t**2, 2 * t], [2 * t, 4]])
    assert to_sympy(b.pseudoinverse(from_sympy([[1, 1], [1, 1]]))) == sp.ones(2, 2) / 4
