"""Time each feature beside the best way to do the same in SymPy: python tests/benchmark.py [WORD ...]

Every figure is CPU time in a fresh process, the least of a few runs, with bytecode cached and one BLAS
thread. A call through Python is timed after its imports; a command is timed whole.
Words pick the rows whose titles contain them.
"""

import gc
import importlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import benchmark_probability

RUNS = 3
CLAIMS = Path(__file__).parent / "claims"


def integers(rows, columns, seed):
    draw = random.Random(f"{rows} {columns} {seed}")
    return [[draw.randint(-9, 9) for _ in range(columns)] for _ in range(rows)]


def design(n, p, seed=""):
    return integers(n, p, "X"), integers(p, 1, "beta"), integers(p, 1, f"x{seed}")


# Each job does its imports and makes its input, and then returns what is to be timed.


def min_norm(n, p):
    from symrisk import LinearModel, MinNorm

    X, beta, x = design(n, p)
    return lambda: LinearModel(X, beta, 2).risk(MinNorm(), at=x).total


def min_norm_by_sympy(n, p):
    from sympy import ZZ
    from sympy.polys.matrices import DomainMatrix

    def risk():
        X, beta, x = (DomainMatrix.from_list(rows, ZZ).to_field().to_dense() for rows in data)
        h = (X * X.transpose()).inv() * (X * x)
        bias = h.transpose() * (X * beta) - x.transpose() * beta
        return (bias * bias).to_Matrix()[0] + 2 * (h.transpose() * h).to_Matrix()[0] + 2

    data = design(n, p)
    return risk


def ridge(n, p, seed):
    import sympy as sp

    from symrisk import LinearModel, Ridge, minimize

    (X, beta, x), lam = design(n, p, seed), sp.Symbol("lambda", positive=True)
    return lambda: minimize(LinearModel(X, beta, 2000).risk(Ridge(lam), at=x), lam).argmin


def ridge_by_sympy(n, p, seed):
    import sympy as sp
    from sympy.polys.matrices import DomainMatrix

    def stationary_points():
        ring = sp.ZZ[lam]
        X, beta, x = (DomainMatrix.from_list(rows, sp.ZZ).convert_to(ring) for rows in data)
        adjugate, bottom = (X * X.transpose() + DomainMatrix.eye(n, ring) * ring(lam)).inv_den()
        h = adjugate * (X * x)
        bias = (h.transpose() * (X * beta) - x.transpose() * beta * bottom)[0, 0].element
        top = bias**2 + 2000 * (h.transpose() * h)[0, 0].element
        top, bottom = (sp.Poly.from_list(part.to_dense(), lam) for part in (top, bottom))
        return (top.diff() * bottom - 2 * top * bottom.diff()).intervals(inf=0)

    data, lam = design(n, p, seed), sp.Symbol("lambda")
    return stationary_points


def measured(n, p, is_general):
    """A centred design, coefficients, and a second moment that is the identity or a full matrix."""
    import numpy as np

    draw = np.random.default_rng(0)
    X = draw.standard_normal((n, p))
    moment = np.cov(draw.standard_normal((p, p // 2))) if is_general else np.eye(p)
    return X - X.mean(0), draw.standard_normal(p) / p**0.5, moment


def measured_min_norm(*arguments):
    from symrisk import LinearModel, MinNorm

    X, beta, moment = measured(*arguments)
    return lambda: LinearModel(X, beta, 1).risk(MinNorm(), second_moment=moment).total


def measured_ridge(*arguments):
    import sympy as sp

    from symrisk import LinearModel, Ridge, minimize

    (X, beta, moment), lam = measured(*arguments), sp.Symbol("lambda", positive=True)
    return lambda: minimize(LinearModel(X, beta, 1).risk(Ridge(lam), second_moment=moment), lam).argmin


def svd(n, p, is_full):
    import numpy as np

    X = measured(n, p, False)[0]
    return lambda: np.linalg.svd(X, full_matrices=bool(is_full))


def symbolic(n, p):
    import sympy as sp

    from symrisk import LinearModel, MinNorm

    (X, _, x), beta, sigma = design(n, p), sp.symbols(f"b:{p}", real=True), sp.Symbol("sigma", positive=True)
    return lambda: LinearModel(X, list(beta), sigma**2).risk(MinNorm(), at=x).total


def symbolic_by_sympy(n, p):
    import sympy as sp
    from sympy.stats import E, Normal

    def risk():
        X, x = sp.Matrix(rows), sp.Matrix(point)
        noise = sp.Matrix([Normal(f"e{i}", 0, sigma) for i in range(n)])
        error = x.T * X.T * (X * X.T).inv() * (X * beta + noise) - x.T * beta
        return E(sp.expand((error[0] - Normal("e", 0, sigma)) ** 2))

    (rows, _, point), sigma = design(n, p), sp.Symbol("sigma", positive=True)
    beta = sp.Matrix(sp.symbols(f"b:{p}", real=True))
    return risk


def quadratic_forms(count):
    from symrisk.kernel import root_goal
    from symrisk.reading import read_problem

    letters = "ABCDFGHJ"[:count]
    given = [", ".join(letters) + r" \in \mathbb{R}^{n \times n}", r"x \sim N(0, I_n)"]
    problem = read_problem(
        "E[" + "".join(f"(x^T {a} x)" for a in letters) + "]", given + [f"{a} = {a}^T" for a in letters]
    )
    return lambda: root_goal(problem).context().read(problem.goal)


def list_pairings(count):
    def pairings(items):
        for at in range(1, len(items)):
            for rest in pairings(items[1:at] + items[at + 1 :]) if len(items) > 2 else [()]:
                yield ((items[0], items[at]), *rest)

    return lambda: list(pairings(tuple(range(2 * count))))


def moment(order):
    from symrisk import derive

    importlib.import_module("symrisk.deriving")
    return lambda: derive(f"E[(ax + b)^{{{order}}}]", [r"x \sim N(0, \sigma^2)"]).latex()


def moment_by_sympy(order):
    import sympy as sp
    from sympy.stats import E, Normal

    (a, b), x = sp.symbols("a b", real=True), Normal("x", 0, sp.Symbol("sigma", positive=True))
    return lambda: sp.latex(E(sp.expand((a * x + b) ** order)))


def interval_minimum(degree):
    import sympy as sp

    from symrisk import minimize

    x = sp.Symbol("x", real=True)
    return lambda: minimize(x**degree - 3 * x**2 + x, x).value


def interval_minimum_by_sympy(degree):
    import sympy as sp

    x = sp.Symbol("x", real=True)
    curve = x**degree - 3 * x**2 + x
    return lambda: min((curve.subs(x, root) for root in sp.real_roots(curve.diff(x))), key=sp.N)


def probability(way):
    ways = (benchmark_probability.by_sympy, benchmark_probability.by_prove, benchmark_probability.by_derive)
    return statistics.median(ways[way]())


def corpus(percentile):
    from symrisk import prove

    lines = [line for path in sorted(CLAIMS.glob("*.jsonl")) for line in path.read_text("utf-8").splitlines()]
    times = [timed(lambda p=problem: prove(p["claim"], p["given"])) for problem in map(json.loads, lines)]
    return statistics.quantiles(times, n=100)[percentile - 1]


def law_moments(by_sympy):
    """The median over the mean, the variance and the third moment of ten laws with symbolic parameters."""
    import sympy as sp
    from sympy import stats

    from symrisk import derive

    a, b = sp.symbols("a b", positive=True)
    p = a / (a + b)
    laws = [(stats.Normal, a, b), (stats.Bernoulli, p), (stats.Binomial, 6, p), (stats.Poisson, a)]
    laws += [(stats.Uniform, a, a + b), (stats.Exponential, a), (stats.Gamma, a, b), (stats.Beta, a, b)]
    laws += [(stats.ChiSquared, 5), (stats.Laplace, 0, b)]
    times = []
    for law, *parameters in laws:
        x = law("x", *parameters)
        theirs = [(stats.E, x), (stats.variance, x), (stats.E, x**3)]
        ours = [(derive, each) for each in (stats.Expectation(x), stats.Variance(x), stats.Expectation(x**3))]
        times += [timed(partial(*job)) for job in (theirs if by_sympy else ours)]
    return statistics.median(times)


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


SECTIONS = (
    r"""Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$ and $b \in \mathbb{R}^p$. Then
    \begin{align*} \|y - #Xb\|^2 &= (y - #Xb)^T (y - #Xb) \\
    &= y^T y - 2 \cdot #b^T X^T y + #^2 b^T X^T X b \end{align*}
    \[ \nabla_b \|y - #Xb\|^2 = 2 \cdot #X^T (#Xb - y). \]
    \[ (X^T X + #I)^{-1} X^T = X^T (XX^T + #I)^{-1}. \]""",
    r"""Let $u$ and $v$ be independent random variables. Then
    \begin{align*} \operatorname{Var}(#u + v) &= E[(#u + v)^2] - (E[#u + v])^2 \\
    &= #^2 \operatorname{Var}(u) + \operatorname{Var}(v) \\ &\ge \operatorname{Var}(v). \end{align*}
    \[ E[(u - #)^2] = \operatorname{Var}(u) + (E[u] - #)^2. \]""",
    r"""Let $z_1, \dots, z_m \in \mathbb{R}$. Then
    \begin{align*} \sum_{i=1}^m (z_i - #)^2 &= \sum_{i=1}^m (z_i^2 - 2 \cdot #z_i + #^2) \\
    &= \sum_{i=1}^m z_i^2 - 2 \cdot #\sum_{i=1}^m z_i + #^2 m. \end{align*}
    \[ \frac{d}{ds} \log(1 + e^{#s}) = \frac{#e^{#s}}{1 + e^{#s}} = \frac{#}{1 + e^{-#s}}. \]""",
)
LINKS_PER_SECTION = 4


def notes(folder, links):
    """Lecture notes with 30 pages of prose to every 200 links. No two links are the same."""
    prose = "The next step uses nothing but the definitions that were given above. " * 25
    sections = (
        f"\\section{{Part {k}}}\n{prose}\n\n{SECTIONS[k % len(SECTIONS)].replace('#', f'{k + 2} ')}\n"
        for k in range(links // LINKS_PER_SECTION)
    )
    path = Path(folder, f"notes-{links}.tex")
    path.write_text("\n".join(sections))
    return str(path)


def process(words):
    """What it printed, its CPU seconds and its peak megabytes."""
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if not output and status:
        sys.exit(f"failed: {words}")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def call(job, *arguments, runs=RUNS):
    words = [__file__, "--job", job.__name__, *map(str, arguments)]
    return lambda: (min(float(process(words)[0]) for _ in range(runs)), None)


def command(*words, runs=RUNS):
    return lambda: min(process(words)[1:] for _ in range(runs))


def rows(folder):
    def tool(*words, **options):
        return command("-m", "symrisk", *words, **options)

    importing = ("`import sympy`", command("-c", "import sympy", runs=2 * RUNS))
    square, page = r"A, B \in \mathbb{R}^{n \times n}", str(Path(folder, "page.html"))
    short = tool("check", notes(folder, 200))
    for n, p in ((6, 12), (60, 120), (100, 200)):
        yield (
            f"minimum-norm risk, {n}×{p}",
            call(min_norm, n, p),
            "`DomainMatrix.inv`",
            call(min_norm_by_sympy, n, p),
        )
    for seed, outcome in enumerate(("its minimiser", "its infimum at an edge")):
        other = call(ridge_by_sympy, 20, 40, seed)
        yield f"ridge risk and {outcome}, 20×40", call(ridge, 20, 40, seed), "`inv_den`, `intervals`", other
    yield "ridge risk and its minimiser, 60×120", call(ridge, 60, 120, 0, runs=1), "", None
    for title, job in (("minimum-norm risk", measured_min_norm), ("best ridge penalty", measured_ridge)):
        for is_general, kind in enumerate(("M = I", "full M")):
            for is_full, other in enumerate(("thin SVD", "`np.linalg.svd`")):
                ours, theirs = call(job, 500, 2000, is_general), call(svd, 500, 2000, is_full)
                yield f"{title}, 500×2000 floats, {kind}", ours, other, theirs
    yield "risk in β and σ, 8×12", call(symbolic, 8, 12), "`stats.E`", call(symbolic_by_sympy, 8, 12)
    yield (
        "mean of 6 quadratic forms",
        call(quadratic_forms, 6),
        "listing the pairings",
        call(list_pairings, 6),
    )
    for order in (2, 12):
        yield (
            f"derive a moment of order {order}",
            call(moment, order),
            "`stats.E`",
            call(moment_by_sympy, order),
        )
    ours, theirs = (call(law_moments, by_sympy, runs=1) for by_sympy in (0, 1))
    yield "derive 30 moments of named laws, median", ours, "`stats.E`", theirs
    for degree in (4, 12):
        other = call(interval_minimum_by_sympy, degree)
        yield (
            f"minimize a polynomial of degree {degree}",
            call(interval_minimum, degree),
            "`real_roots`",
            other,
        )
    for way, verb in enumerate(("prove", "derive"), 1):
        title = f"{verb} 30 means, variances and integrals, median"
        yield title, call(probability, way), "`sympy.stats`, `integrate`", call(probability, 0)
    for percentile in (50, 99):
        yield f"prove over the corpus, percentile {percentile}", call(corpus, percentile, runs=1), *importing
    yield (
        "command: prove",
        tool("prove", r"\operatorname{tr}(AB) = \operatorname{tr}(BA)", "-g", square),
        *importing,
    )
    yield "command: prove, with a repair", tool("prove", "(AB)^T = A^T B^T", "-g", square), *importing
    yield "command: derive", tool("derive", "E[x^4]", "-g", r"x \sim N(\mu, \sigma^2)"), *importing
    yield "command: explore", tool("explore", "(a - 1)^2 + s^2 a^2", "a", "-o", page), *importing
    yield "command: check, 200 links", short, *importing
    yield "command: check, 2,000 links", tool("check", notes(folder, 2000), runs=1), "200 links", short


def main(words):
    print("| Job | symrisk, ms | Beside | Its ms | symrisk ÷ it |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        process(["-c", "import sympy, symrisk.cli; from symrisk import *"])
        for title, ours, name, theirs in rows(folder):
            if not words or any(word in title for word in words):
                seconds, megabytes = ours()
                other = theirs and theirs()[0]
                beside = f"{name} | {1000 * other:,.0f} | {seconds / other:.2g}" if other else " | |"
                memory = f" ({megabytes:.0f} MB)" if megabytes and "check" in title else ""
                print(f"| {title} | {1000 * seconds:,.0f}{memory} | {beside} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        prepared = globals()[sys.argv[2]](*map(int, sys.argv[3:]))
        gc.collect()  # or a full collection, due after the imports, falls into some jobs and not others
        print(timed(prepared) if callable(prepared) else prepared)
    else:
        main(sys.argv[1:])
