"""z3 under threads, interrupts and its limits."""

import re
import signal
import subprocess
import sys
import threading
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest

import symrisk
from symrisk.budget import budget
from symrisk.errors import BudgetSpent
from symrisk.kernel import smt

ROOT = Path(symrisk.__file__).parent
THREADS = r"""
from concurrent.futures import ThreadPoolExecutor
from symrisk import prove

def status(k):
    claim = rf"A^T A + {k * k} B^T B \succeq {k} A^T B + {k} B^T A"
    return prove(claim, [r"A, B \in \mathbb{R}^{n \times n}"]).status

with ThreadPoolExecutor(4) as pool:
    print(*set(pool.map(status, range(2, 26))))
"""


def pigeons(count):
    """That `count` numbers, each 1 apart, fit in too short an interval. It takes z3 about count! steps."""
    lines = [f"(declare-const x{i} Real)(assert (<= 0 x{i} {count - 2}))" for i in range(count)]
    pairs = combinations(range(count), 2)
    return "".join([*lines, *(f"(assert (or (>= (- x{i} x{j}) 1) (>= (- x{j} x{i}) 1)))" for i, j in pairs)])


@pytest.fixture(autouse=True)
def empty_cache():
    smt._answer.cache_clear()
    yield
    smt._answer.cache_clear()


def test_no_other_module_imports_z3():
    sources = {path.name: path.read_text("utf-8") for path in ROOT.rglob("*.py")}
    assert [name for name, text in sources.items() if re.search(r"(import|from) z3\b", text)] == ["smt.py"]


def test_threads_prove_matrix_inequalities():
    run = subprocess.run([sys.executable, "-c", THREADS], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (0, "proved\n"), run.stderr


def test_a_linear_problem_is_solved_exactly():
    assert smt.linear_solution("(declare-const a Real)(assert (= (* 3 a) 1))") == {"a": Fraction(1, 3)}


@pytest.mark.parametrize("ask", [smt.is_unsatisfiable, smt.linear_solution])
def test_the_work_is_limited_and_charged(ask, monkeypatch):
    monkeypatch.setattr(smt, "MOST_STEPS", 20_000)
    assert not ask(pigeons(12))
    with pytest.raises(BudgetSpent), budget(5_000):
        ask(pigeons(12))
    assert smt._answer.cache_info().hits == 1


def test_running_out_of_time_is_not_cached(monkeypatch):
    monkeypatch.setattr(smt, "BACKSTOP_MILLISECONDS", 1)
    assert not smt.is_unsatisfiable(pigeons(12))
    assert smt._answer.cache_info().currsize == 0


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.parametrize("ask", [smt.is_unsatisfiable, smt.linear_solution])
def test_an_interrupt_reaches_the_caller_stops_z3_and_is_not_cached(ask, monkeypatch):
    import z3

    check, workers, main = z3.Solver.check, [], threading.get_ident()

    def interrupted_check(solver):
        workers.append(threading.current_thread())
        threading.Timer(0.1, signal.pthread_kill, (main, signal.SIGINT)).start()
        return check(solver)

    monkeypatch.setattr(z3.Solver, "check", interrupted_check)
    monkeypatch.setattr(smt, "MOST_STEPS", 10**9)
    monkeypatch.setattr(smt, "BACKSTOP_MILLISECONDS", 60_000)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores SIGINT
    try:
        with pytest.raises(KeyboardInterrupt):
            ask(pigeons(14))
    finally:
        signal.signal(signal.SIGINT, handler)
    workers[0].join(30)
    assert not workers[0].is_alive()
    assert smt._answer.cache_info().currsize == 0
