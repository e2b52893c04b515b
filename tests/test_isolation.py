"""A call leaves the process as it found it, and depends neither on earlier calls nor on other threads."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import flint
import pytest

import symrisk
from symrisk import budget as budgets
from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent
from symrisk.precision import precision
from symrisk.printing import text

SQUARES = r"A, B \in \mathbb{R}^{n \times n}"
CLAIMS = [
    ("(A^{-1} + B^{-1})^{-1} = A (A + B)^{-1} B", [SQUARES]),
    ("(AB)^T = A^T B^T", [SQUARES]),
    (r"A^T B + B^T A \preceq A^T A + B^T B", [SQUARES]),
    (r"E[(x^T A x)^2] \ge \operatorname{tr}(A)^2", [SQUARES, r"x \sim N(0, I_n)"]),
    (r"\log(1 + 10^{-20}) \le 0", []),  # which balls of flint's default precision cannot refute
    (r"\log(x + y) = \log x + \log y", []),
    (r"a^2 + b^2 + c^2 \ge ab + bc + ca", []),
]


def outcome(claim, given):
    """A verdict, its counterexample, and the work that it took."""
    with budget(10**8):
        verdict = symrisk.prove(claim, given)
        work = 10**8 - budgets._current.get().left
    example = verdict.counterexample
    return verdict.status, example and example.instance.describe(), work


def test_a_call_takes_the_same_work_whatever_came_before():
    forwards = [outcome(*claim) for claim in CLAIMS]
    assert [outcome(*claim) for claim in reversed(CLAIMS)] == forwards[::-1]
    assert {status for status, _, _ in forwards} == {"proved", "refuted"}


def test_the_order_of_a_sum_is_not_taken_from_an_earlier_call():
    given = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^p", "c > 0"]
    fit, penalty = r"\|Xw - y\|^2", r"c\|w\|^2"
    assert "(XᵀX + cI)⁻¹" in text(symrisk.derive(rf"\arg\min_w ({fit} + {penalty})", given).term)
    assert "(cI + XᵀX)⁻¹" in text(symrisk.derive(rf"\arg\min_w ({penalty} + {fit})", given).term)


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_four_threads_agree_with_one(frequent_switches):
    alone = [outcome(*claim) for claim in CLAIMS]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda claim: outcome(*claim), [c for c in CLAIMS for _ in range(4)]))
    assert together == [result for result in alone for _ in range(4)]


def test_threads_take_turns_with_the_precision():
    def kept(bits):
        with precision(bits):
            time.sleep(0.01)
            return flint.ctx.prec

    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(kept, [100, 200, 300, 400])) == [100, 200, 300, 400]
    assert flint.ctx.prec == before


def test_the_time_limit_counts_computing_and_not_waiting(monkeypatch):
    monkeypatch.setattr(budgets, "_LEAST_BACKSTOP_SECONDS", 0.05)
    with budget(1):
        time.sleep(0.1)
        spend(0)
        with pytest.raises(BudgetSpent, match="time limit"):
            for _ in range(10**7):
                spend(0)


GLOBAL_STATE = """
import copyreg, decimal, json, logging, os, random, signal, sys, warnings
import flint, matplotlib, matplotlib.figure, mpmath, numpy, sympy

def state():
    return {
        "copyreg": [kind for kind in copyreg.dispatch_table if "flint" in kind.__module__],
        "flint": flint.ctx,
        "mpmath": (mpmath.mp.prec, mpmath.iv.prec),
        "decimal": decimal.getcontext().prec,
        "numpy": (numpy.geterr(), numpy.get_printoptions(), numpy.random.get_state()[1].sum()),
        "random": hash(random.getstate()),
        "matplotlib": (dict.items(matplotlib.rcParams), "matplotlib.pyplot" in sys.modules),
        "sympy": (vars(sympy.core.parameters.global_parameters), sympy.assumptions.global_assumptions),
        "sympy printing": (sympy.printing.printer.Printer._global_settings, sys.displayhook),
        "limits": (sys.getrecursionlimit(), sys.get_int_max_str_digits()),
        "streams": (sys.stdout.encoding, sys.stdout.errors),
        "process": (signal.getsignal(signal.SIGINT), os.getcwd(), logging.root.handlers, warnings.filters),
    }

before = {name: repr(value) for name, value in state().items()}
import symrisk
penalty, steps = sympy.Symbol("lambda", positive=True), sympy.Symbol("t", integer=True, nonnegative=True)
model = symrisk.LinearModel([[1, 0, 0], [0, 2, 1]], [1, -1, 2], 2)
str(symrisk.prove(r"\\log(x + y) = \\log x + \\log y"))
symrisk.minimize(model.risk(symrisk.GradientDescent(0.1, steps), at=[1, 1, 1]), steps)
symrisk.plot(model.risk(symrisk.Ridge(penalty), at=[1, 1, 1]), penalty, simulate=True, trials=9, path="r.svg")
print(json.dumps([before, {name: repr(value) for name, value in state().items()}]))
"""


def test_the_settings_of_other_libraries_are_left_alone(tmp_path):
    done = subprocess.run([sys.executable, "-c", GLOBAL_STATE], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    before, after = json.loads(done.stdout)
    assert after == before
