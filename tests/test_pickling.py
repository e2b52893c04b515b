"""Results and errors pass between processes, and a user's own objects are copied as before."""

import copy
import multiprocessing
import pickle
import pkgutil
from importlib import import_module

import flint
import pytest
import sympy as sp

import symrisk
from symrisk.errors import Place, SymriskError
from symrisk.refuter.instance import Value

SQUARES = r"A, B \in \mathbb{R}^{n \times n}"
X, BETA = [[1, 0, 0], [0, 2, 0]], [1, -1, 2]
PENALTY, STEPS = sp.Symbol("lambda", positive=True), sp.Symbol("t", integer=True, nonnegative=True)


def risk(estimator):
    return symrisk.LinearModel(X, BETA, 2).risk(estimator, at=[1, 1, 1])


RESULTS = {
    "proved": lambda: symrisk.prove(r"A^T A + I \succ 0", [SQUARES]),
    "refuted": lambda: symrisk.prove("AB = BA", [SQUARES]),
    "refuted by a ball": lambda: symrisk.prove(r"\log(x + y) = \log x + \log y"),
    "refuted by a law": lambda: symrisk.prove("E[x x^T] = 0", [r"x \sim N(0, I_n)"]),
    "refuted by a function": lambda: symrisk.prove(
        "f(x + y) = f(x) + f(y)", [r"f: \mathbb{R} \to \mathbb{R}"]
    ),
    "refuted by a better point": lambda: symrisk.prove(r"\min_x \|Ax\|^2 = 1", [SQUARES]),
    "ill-formed": lambda: symrisk.prove("XX = 0", [r"X \in \mathbb{R}^{n \times p}"]),
    "about SymPy": lambda: symrisk.prove(sp.Eq(PENALTY**2, PENALTY)),
    "derivation": lambda: symrisk.derive(r"E[\|x\|^2]", [r"x \sim N(0, I_n)"]),
    "simplified": lambda: symrisk.simplify("P^2", [SQUARES, "P := A A^+"]),
    "calculation": lambda: symrisk.calculation("A(A + B)", [SQUARES]).eq("A^2 + AB"),
    "model": lambda: symrisk.LinearModel(X, BETA, 2),
    "risk": lambda: risk(symrisk.MinNorm()),
    "steps of a risk": lambda: risk(symrisk.MinNorm()).derivation,
    "optimum": lambda: symrisk.minimize("(x - a)^2", "x"),
    "optimum of a risk": lambda: symrisk.minimize(risk(symrisk.Ridge(PENALTY)), PENALTY),
    "stopping time": lambda: symrisk.minimize(
        risk(symrisk.GradientDescent(sp.Rational(1, 10), STEPS)), STEPS
    ),
    "advantage": lambda: symrisk.beats(risk(symrisk.Ridge(PENALTY)), risk(symrisk.MinNorm()), PENALTY),
    "interpolants": lambda: symrisk.Overparameterised(X, [1, 2]),
    "Gaussian design": lambda: symrisk.GaussianDesign(10, 20, 1, 1),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_reads_the_same_after_pickling(name):
    result = RESULTS[name]()
    before = pickle.dumps(result)
    shown = str(result)  # which fills in what is worked out on first reading
    assert str(pickle.loads(before)) == str(pickle.loads(pickle.dumps(result))) == shown


def test_results_and_errors_come_back_from_a_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        verdict = pool.apply_async(symrisk.prove, ("AB = BA", [SQUARES])).get(60)
        assert str(verdict) == str(symrisk.prove("AB = BA", [SQUARES]))
        with pytest.raises(symrisk.StepError, match="step 1") as stopped:
            pool.apply_async(symrisk.calculation("AB", [SQUARES]).eq, ("BA",)).get(60)
    assert stopped.value.verdict.counterexample


def kinds_of(error):
    return [error, *(kind for subclass in error.__subclasses__() for kind in kinds_of(subclass))]


def test_every_error_pickles_whatever_its_constructor_takes():
    for module in pkgutil.walk_packages(symrisk.__path__, "symrisk."):
        if not module.name.startswith("symrisk.code."):  # which needs latexify
            import_module(module.name)
    kinds = kinds_of(SymriskError)
    assert symrisk.StepError in kinds
    for kind in kinds:
        error = kind.__new__(kind)
        SymriskError.__init__(error, "a cause", Place("x + y", 2, 3))
        twin = pickle.loads(pickle.dumps(error))
        assert (type(twin), twin.args, vars(twin)) == (kind, error.args, vars(error))


def test_a_pickled_ball_keeps_every_bit():
    with flint.ctx.workprec(1000):
        ball = flint.arb.pi()
    twin = copy.deepcopy(Value(ball)).array
    assert twin.mid().man_exp() == ball.mid().man_exp()
    assert twin.contains(ball) and twin.rad() < 2 * ball.rad()
