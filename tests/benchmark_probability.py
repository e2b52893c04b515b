"""Thirty means, variances and integrals beside SymPy: python tests/benchmark_probability.py lists each.

Both sides first do one other problem of each kind, so that no late import is timed. SymPy's cache is cleared
before each problem. `derive` finds the value and checks it; `prove` also looks for a counterexample.
"""

import statistics
import time
from typing import NamedTuple


class Problem(NamedTuple):
    given: str  # between semicolons
    expression: str
    value: str
    in_sympy: str  # a, b, s and t are positive; m and x are real; p is a probability; n is a positive integer


def _law(name):
    return rf"X \sim \operatorname{{{name}}}"


NORMAL, VAR, LINE = r"X \sim N(m, s^2); s > 0", r"\operatorname{Var}(X)", r"\int_{-\infty}^{\infty}"
WARM_UP = [
    Problem(_law("Exp") + "(a)", "E[X^3]", "6/a^3", "E(Exponential('X', a)**3)"),
    Problem("a > 0; a < b", r"\int_a^b e^{-x} dx", "e^{-a} - e^{-b}", "integrate(exp(-x), (x, a, b))"),
    Problem("a > 0", r"\int_0^\infty x e^{-a x^2} dx", "1/(2a)", "integrate(x*exp(-a*x**2), (x, 0, oo))"),
]
PROBLEMS = [
    Problem(NORMAL, "E[X^4]", "m^4 + 6 m^2 s^2 + 3 s^4", "E(Normal('X', m, s)**4)"),
    Problem(NORMAL, "E[e^X]", "e^{m + s^2/2}", "E(exp(Normal('X', m, s)))"),
    Problem(NORMAL, r"\operatorname{Var}(X^2)", "4 m^2 s^2 + 2 s^4", "variance(Normal('X', m, s)**2)"),
    Problem(r"X \sim N(0, s^2); s > 0", "E[|X|]", r"s \sqrt{2/\pi}", "E(Abs(Normal('X', 0, s)))"),
    Problem(_law("Exp") + "(a)", "E[X]", "1/a", "E(Exponential('X', a))"),
    Problem(_law("Exp") + "(a)", VAR, "1/a^2", "variance(Exponential('X', a))"),
    Problem(_law("Gamma") + "(a, b)", "E[X]", "a/b", "E(Gamma('X', a, 1/b))"),
    Problem(_law("Gamma") + "(a, b)", VAR, "a/b^2", "variance(Gamma('X', a, 1/b))"),
    Problem(_law("Beta") + "(a, b)", "E[X]", "a/(a + b)", "E(Beta('X', a, b))"),
    Problem(_law("Beta") + "(a, b)", VAR, r"\frac{ab}{(a + b)^2 (a + b + 1)}", "variance(Beta('X', a, b))"),
    Problem(_law("Unif") + "(0, t)", VAR, "t^2/12", "variance(Uniform('X', 0, t))"),
    Problem(_law("Unif") + "(0, t)", "E[e^X]", r"\frac{e^t - 1}{t}", "E(exp(Uniform('X', 0, t)))"),
    Problem(_law("Laplace") + "(0, b)", VAR, "2 b^2", "variance(Laplace('X', 0, b))"),
    Problem(r"X \sim \chi^2_n", VAR, "2n", "variance(ChiSquared('X', n))"),
    Problem(_law("Pois") + "(a)", "E[X]", "a", "E(Poisson('X', a))"),
    Problem(_law("Pois") + "(a)", VAR, "a", "variance(Poisson('X', a))"),
    Problem(_law("Geom") + "(1/5)", VAR, "20", "variance(Geometric('X', S(1)/5))"),
    Problem(_law("Bin") + "(10, p)", VAR, "10 p (1 - p)", "expand(variance(Binomial('X', 10, p)))"),
    Problem("", r"\int_{-1}^1 \frac34 x^2 (1 - x^2) dx", "1/5", "integrate(3*x**2*(1 - x**2)/4, (x, -1, 1))"),
    Problem("a > 0; t > 0", r"\int_0^t a e^{-ax} dx", "1 - e^{-at}", "integrate(a*exp(-a*x), (x, 0, t))"),
    Problem(
        "a > 0; b > 0",
        r"\int_0^\infty x^{a-1} e^{-bx} dx",
        r"\Gamma(a)/b^a",
        "integrate(x**(a - 1)*exp(-b*x), (x, 0, oo))",
    ),
    Problem(
        "a > 0",
        r"\int_0^\infty x^{a-1} e^{-x} \log x \, dx",
        r"\Gamma(a) \psi(a)",
        "integrate(x**(a - 1)*exp(-x)*log(x), (x, 0, oo))",
    ),
    Problem(
        "a > 0",
        r"\int_0^1 x^{a-1} (1 - x)^2 dx",
        "B(a, 3)",
        "integrate(x**(a - 1)*(1 - x)**2, (x, 0, 1))",
    ),
    Problem(
        "a > 0",
        LINE + " e^{-a x^2 + m x} dx",
        r"\sqrt{\pi/a} e^{m^2/(4a)}",
        "integrate(exp(-a*x**2 + m*x), (x, -oo, oo))",
    ),
    Problem(
        "t > 0",
        r"\int_t^\infty x^2 \phi(x) dx",
        r"1 - \Phi(t) + t \phi(t)",
        "integrate(x**2*exp(-x**2/2)/sqrt(2*pi), (x, t, oo))",
    ),
    Problem("b > 0", LINE + " e^{-|x|/b} dx", "2b", "integrate(exp(-Abs(x)/b), (x, -oo, oo))"),
    Problem("s > 0", LINE + r" \frac{1}{s^2 + x^2} dx", r"\pi/s", "integrate(1/(s**2 + x**2), (x, -oo, oo))"),
    Problem(
        "s > 0",
        r"\int_0^\infty x^2 e^{-x^2/(2 s^2)} dx",
        r"s^3 \sqrt{\pi/2}",
        "integrate(x**2*exp(-x**2/(2*s**2)), (x, 0, oo))",
    ),
    Problem("", r"\int_0^1 -x \log x \, dx", "1/4", "integrate(-x*log(x), (x, 0, 1))"),
    Problem(
        "a > 0; t > 0",
        r"\int_t^\infty x^{-a-1} dx",
        "t^{-a}/a",
        "integrate(x**(-a - 1), (x, t, oo))",
    ),
]


def _seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _each(work):
    return [_seconds(work, problem) for problem in (*WARM_UP, *PROBLEMS)][len(WARM_UP) :]


def _givens(problem):
    return [part for part in problem.given.split(";") if part]


def by_derive():
    from symrisk import derive

    return _each(lambda problem: derive(problem.expression, _givens(problem)))


def by_prove():
    from symrisk import prove

    def proved(problem):
        assert prove(f"{problem.expression} = {problem.value}", _givens(problem)), problem

    return _each(proved)


def by_sympy():
    import sympy as sp
    import sympy.stats
    from sympy.core.cache import clear_cache

    names = vars(sp) | vars(sympy.stats) | {name: sp.Symbol(name, positive=True) for name in "abstp"}
    names |= {name: sp.Symbol(name, real=True) for name in "mx"}
    names["n"] = sp.Symbol("n", integer=True, positive=True)

    def evaluated(problem):
        clear_cache()
        assert not eval(problem.in_sympy, names).has(sp.Integral, sp.Sum), problem

    return _each(evaluated)


def main():
    derived, proved, theirs = by_derive(), by_prove(), by_sympy()
    print("| Problem | derive, ms | prove, ms | SymPy, ms |\n|---|--:|--:|--:|")
    for problem, *seconds in zip(PROBLEMS, derived, proved, theirs, strict=True):
        print(f"| `{problem.in_sympy}` |", *(f"{1000 * each:,.0f} |" for each in seconds))
    for name, ours in (("derive", derived), ("prove", proved)):
        ratio = statistics.median(other / own for own, other in zip(ours, theirs, strict=True))
        print(
            f"{name}: median {1000 * statistics.median(ours):.0f} ms; SymPy takes {ratio:.1f} times as long"
        )


if __name__ == "__main__":
    main()
