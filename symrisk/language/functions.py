"""The table of scalar functions. Reading, printing, the normal form, the prover and SymPy all consult it.

The refuter has its own column, in `refuter/functions.py`. docs/extending.md says how to add a row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from symrisk.language.table_formulas import PI, Expr, Operand, scalar_node, term_of
from symrisk.language.term import Op, Term


class Trait(Enum):
    """Each holds on the whole domain."""

    CONTINUOUS = auto()
    INCREASING = auto()  # strictly
    CONVEX = auto()
    CONCAVE = auto()
    BOUNDED = auto()
    POSITIVE = auto()
    ODD = auto()
    EVEN = auto()


@dataclass(frozen=True)
class ScalarFunction:
    """The formulas take an `Expr` for each argument.

    A row with a `definition` is derived: its calls are NAMED terms, which mean the definition and print as
    the name. The calls of any other row are FUNCTION nodes.
    """

    name: str
    latex: str
    spellings: tuple[str, ...] = ()  # other words that are read as it
    is_word: bool = True  # otherwise it is read only by a notation of its own, such as Γ(a) or n!
    arity: int = 1
    definition: Callable[..., Expr] | None = None
    domain: Callable[..., Sequence[Expr]] = lambda *_: ()
    derivative: Callable[[Expr], Expr] | None = None
    kink: Callable[..., Expr] | None = None  # the function is analytic in its domain wherever this is not 0
    traits: tuple[Trait, ...] = ()
    entrywise_on_squares: bool = False  # otherwise f(A) is refused, as it may mean the matrix function
    values: Callable[[], Sequence[tuple[Operand, Operand]]] = lambda: ()  # points, each with its value
    facts: Callable[[Expr], Sequence[Expr]] = lambda _: ()  # relations that hold wherever they are defined
    of_sum: Callable[[Expr, Expr], Expr] | None = None  # f(u + v)
    indicates: str | None = None  # it is 1 where its argument has this relation to 0, and else 0
    from_previous: Callable[[Expr], Expr] | None = None  # f(u) by f(u - 1), where u - 1 > 0
    centre: tuple[Fraction, Fraction] | None = None  # a point about which the graph is symmetric
    inverse: str | None = None  # the row g for which f(g(u)) = u
    # What other libraries call it. A derived function needs none of these.
    sympy: str | None = None
    numpy: str | None = None
    javascript: str | None = None  # in Math
    arb: str | None = None  # a method of flint.arb

    def __call__(self, *arguments: Term) -> Term:
        """The call at scalar arguments. `build.function` checks them first."""
        return call(self.name, *map(Expr, arguments)).term

    def conditions(self, *arguments: Term) -> list[Term]:
        return [term_of(condition) for condition in self.domain(*map(Expr, arguments))]

    def kink_at(self, *arguments: Term) -> Term | None:
        return self.kink(*map(Expr, arguments)).term if self.kink else None

    def derivative_at(self, argument: Term) -> Term | None:
        return self.derivative(Expr(argument)).term if self.derivative else None


def call(name: str, *arguments: Operand) -> Expr:
    row = FUNCTIONS[name]
    if row.definition is None:
        return scalar_node(Op.FUNCTION, *arguments, data=name)
    value = row.definition(*(Expr(term_of(argument)) for argument in arguments))
    return scalar_node(Op.NAMED, value, *arguments, data=(row.latex, "call"))


def called(term: Term) -> tuple[ScalarFunction, tuple[Term, ...]] | None:
    """The row and the arguments, if the term is a call of a function in the table, derived or not."""
    if term.op is Op.FUNCTION:
        return FUNCTIONS[term.data], term.args
    row = _DERIVED.get(term.name) if term.op is Op.NAMED and term.is_scalar else None
    arguments = term.args[1:]
    # A user may define a name that is spelt the same.
    return (row, arguments) if row and len(arguments) == row.arity and row(*arguments) is term else None


_HALF = scalar_node(Op.DIVIDE, 1, 2)
_ROOT_PI = scalar_node(Op.FUNCTION, PI, data="sqrt")


def _duplication(u: Expr) -> Expr:
    scale = call("exp", (1 - 2 * u) * call("log", 2)) * _ROOT_PI
    return (call("gamma", u) * call("gamma", u + _HALF)).equals(scale * call("gamma", 2 * u))


def _mills_bounds(u: Expr) -> list[Expr]:
    tail, density = call("Phi", -u), call("phi", u)
    return [u * tail < density, (1 + u**2) * tail > u * density]


_ROWS = (
    # These have no derivative, since one of 0 would be wrong under a mean or an integral.
    *(
        ScalarFunction(
            name,
            rf"\operatorname{{{name}}}",
            kink=lambda u: u,
            traits=(Trait.BOUNDED,),
            entrywise_on_squares=True,
            indicates=sign,
        )
        for name, sign in (("step", ">"), ("iszero", "="))
    ),
    ScalarFunction(
        "exp",
        r"\exp",
        derivative=lambda u: call("exp", u),
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.CONVEX),
        entrywise_on_squares=True,
        sympy="exp",
        numpy="exp",
        javascript="exp",
        arb="exp",
    ),
    ScalarFunction(
        "log",
        r"\log",
        spellings=("ln",),
        domain=lambda u: [u > 0],
        derivative=lambda u: 1 / u,
        facts=lambda u: [
            call("log", u) >= (u - 1) * (5 * u + 1) / (2 * u * (u + 2))
        ],  # equal to third order at 1
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.CONCAVE),
        sympy="log",
        numpy="log",
        javascript="log",
        arb="log",
    ),
    ScalarFunction(
        "sqrt",
        r"\sqrt",
        domain=lambda u: [u >= 0],
        derivative=lambda u: 1 / (2 * call("sqrt", u)),
        kink=lambda u: u,
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.CONCAVE),
        sympy="sqrt",
        numpy="sqrt",
        javascript="sqrt",
        arb="sqrt",
    ),
    ScalarFunction(
        "abs",
        r"\operatorname{abs}",
        derivative=lambda u: u / call("abs", u),
        kink=lambda u: u,
        traits=(Trait.CONTINUOUS, Trait.CONVEX, Trait.EVEN),
        entrywise_on_squares=True,
        sympy="Abs",
        numpy="abs",
        javascript="abs",
        arb="__abs__",
    ),
    ScalarFunction(
        "max",
        r"\max",
        arity=2,
        kink=lambda u, v: u - v,
        traits=(Trait.CONTINUOUS, Trait.CONVEX),
        entrywise_on_squares=True,
        sympy="Max",
        numpy="maximum",
        javascript="max",
        arb="max",
    ),
    ScalarFunction(
        "min",
        r"\min",
        arity=2,
        kink=lambda u, v: u - v,
        traits=(Trait.CONTINUOUS, Trait.CONCAVE),
        entrywise_on_squares=True,
        sympy="Min",
        numpy="minimum",
        javascript="min",
        arb="min",
    ),
    ScalarFunction(
        "sin",
        r"\sin",
        derivative=lambda u: call("cos", u),
        traits=(Trait.CONTINUOUS, Trait.BOUNDED, Trait.ODD),
        values=lambda: [
            (0, 0),
            (PI / 6, _HALF),
            (PI / 4, call("sqrt", 2) / 2),
            (PI / 3, call("sqrt", 3) / 2),
            (PI / 2, 1),
            (PI, 0),
        ],
        facts=lambda u: [(call("sin", u) ** 2 + call("cos", u) ** 2).equals(1), call("sin", u) ** 2 <= u**2],
        of_sum=lambda u, v: call("sin", u) * call("cos", v) + call("cos", u) * call("sin", v),
        sympy="sin",
        numpy="sin",
        javascript="sin",
        arb="sin",
    ),
    ScalarFunction(
        "cos",
        r"\cos",
        derivative=lambda u: -call("sin", u),
        traits=(Trait.CONTINUOUS, Trait.BOUNDED, Trait.EVEN),
        values=lambda: [
            (0, 1),
            (PI / 6, call("sqrt", 3) / 2),
            (PI / 4, call("sqrt", 2) / 2),
            (PI / 3, _HALF),
            (PI / 2, 0),
            (PI, -1),
        ],
        facts=lambda u: [
            (call("sin", u) ** 2 + call("cos", u) ** 2).equals(1),
            call("cos", u) >= 1 - u**2 / 2,
        ],
        of_sum=lambda u, v: call("cos", u) * call("cos", v) - call("sin", u) * call("sin", v),
        sympy="cos",
        numpy="cos",
        javascript="cos",
        arb="cos",
    ),
    ScalarFunction(
        "cosh",
        r"\cosh",
        definition=lambda u: (call("exp", u) + call("exp", -u)) / 2,
        derivative=lambda u: call("sinh", u),
        traits=(Trait.CONTINUOUS, Trait.CONVEX, Trait.EVEN),
        sympy="cosh",
        numpy="cosh",
    ),
    ScalarFunction(
        "sinh",
        r"\sinh",
        definition=lambda u: (call("exp", u) - call("exp", -u)) / 2,
        derivative=lambda u: call("cosh", u),
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.ODD),
        sympy="sinh",
        numpy="sinh",
    ),
    ScalarFunction(
        "tanh",
        r"\tanh",
        definition=lambda u: (call("exp", u) - call("exp", -u)) / (call("exp", u) + call("exp", -u)),
        derivative=lambda u: 1 - call("tanh", u) ** 2,
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.BOUNDED, Trait.ODD),
        entrywise_on_squares=True,
        sympy="tanh",
        numpy="tanh",
    ),
    ScalarFunction(
        "sigmoid",
        r"\operatorname{sigmoid}",
        spellings=("expit",),
        definition=lambda u: 1 / (1 + call("exp", -u)),
        derivative=lambda u: call("sigmoid", u) * (1 - call("sigmoid", u)),
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.BOUNDED),
        entrywise_on_squares=True,
    ),
    ScalarFunction(
        "gamma",
        r"\Gamma",
        is_word=False,
        domain=lambda u: [u > 0],
        derivative=lambda u: call("gamma", u) * call("digamma", u),
        traits=(Trait.CONTINUOUS, Trait.CONVEX, Trait.POSITIVE),
        values=lambda: [(1, 1), (_HALF, _ROOT_PI)],
        facts=lambda u: [_duplication(u)],
        from_previous=lambda u: (u - 1) * call("gamma", u - 1),
        sympy="gamma",
        arb="gamma",
    ),
    ScalarFunction(
        "digamma",
        r"\psi",
        is_word=False,
        domain=lambda u: [u > 0],
        derivative=lambda u: call("trigamma", u),
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.CONCAVE),
        facts=lambda u: [call("digamma", u) < call("log", u), call("digamma", u) > call("log", u) - 1 / u],
        from_previous=lambda u: call("digamma", u - 1) + 1 / (u - 1),
        arb="digamma",
    ),
    ScalarFunction(
        "trigamma",
        r"\psi'",
        is_word=False,
        domain=lambda u: [u > 0],
        traits=(Trait.CONTINUOUS, Trait.CONVEX, Trait.POSITIVE),
        values=lambda: [(1, PI**2 / 6), (_HALF, PI**2 / 2)],
        facts=lambda u: [call("trigamma", u) > 1 / u],
        from_previous=lambda u: call("trigamma", u - 1) - 1 / (u - 1) ** 2,
    ),
    ScalarFunction(
        "beta",
        r"\mathrm{B}",
        is_word=False,
        arity=2,
        definition=lambda a, b: call("gamma", a) * call("gamma", b) / call("gamma", a + b),
        traits=(Trait.CONTINUOUS,),
        sympy="beta",
    ),
    # These two are defined on ℕ only. The normal form extends them by Γ, so that it need not know an integer.
    ScalarFunction(
        "factorial",
        r"\operatorname{factorial}",
        is_word=False,
        domain=lambda n: [n >= 0],
        traits=(Trait.POSITIVE,),
        sympy="factorial",
    ),
    ScalarFunction(
        "binomial",
        r"\operatorname{binom}",
        is_word=False,
        arity=2,
        domain=lambda n, k: [n >= 0, k >= 0],
        kink=lambda n, k: n - k,
        sympy="binomial",
    ),
    ScalarFunction(
        "Phi",
        r"\Phi",
        is_word=False,
        derivative=lambda u: call("phi", u),
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.BOUNDED, Trait.POSITIVE),
        facts=lambda u: [
            call("Phi", u) < 1,
            u * (call("Phi", u) - _HALF) >= 0,
            *_mills_bounds(u),
            *_mills_bounds(-u),
        ],
        centre=(Fraction(0), Fraction(1, 2)),
        inverse="probit",
    ),
    ScalarFunction(
        "phi",
        r"\phi",
        is_word=False,
        definition=lambda u: call("exp", -(u**2) / 2) / call("sqrt", 2 * PI),
        derivative=lambda u: -u * call("phi", u),
        traits=(Trait.CONTINUOUS, Trait.BOUNDED, Trait.EVEN, Trait.POSITIVE),
    ),
    ScalarFunction(
        "probit",
        r"\Phi^{-1}",
        is_word=False,
        domain=lambda u: [u > 0, u < 1],
        derivative=lambda u: 1 / call("phi", call("probit", u)),
        traits=(Trait.CONTINUOUS, Trait.INCREASING),
        facts=lambda u: [(u - _HALF) * call("probit", u) >= 0],
        centre=(Fraction(1, 2), Fraction(0)),
        inverse="Phi",
    ),
    ScalarFunction(
        "erf",
        r"\operatorname{erf}",
        definition=lambda u: 2 * call("Phi", call("sqrt", 2) * u) - 1,
        derivative=lambda u: 2 * call("exp", -(u**2)) / _ROOT_PI,
        traits=(Trait.CONTINUOUS, Trait.INCREASING, Trait.BOUNDED, Trait.ODD),
        sympy="erf",
    ),
)
FUNCTIONS = {row.name: row for row in _ROWS}
_DERIVED = {row.latex: row for row in _ROWS if row.definition}
