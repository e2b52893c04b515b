"""Every kind of node, with every choice of its data, is handled or refused by every interpretation."""

import pytest
from flint import fmpq
from strategies import INDICES, A, K, X, a, c, h, n, noise, p, problem_about, u, w, y

from symrisk.bridge import to_sympy
from symrisk.budget import budget
from symrisk.errors import InputError, SymriskError
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import ONE, ZERO, Op, Shape, Term, build, derived, substitute, subterms
from symrisk.language.conditions import conditions
from symrisk.language.functions import FUNCTIONS
from symrisk.language.node_data import CHOICES
from symrisk.language.term import STATEMENTS
from symrisk.printing import latex, text
from symrisk.printing.numpy_code import NumpyWriter
from symrisk.refuter import examine

i, j = INDICES[:2]
HALF = build.divide(ONE, build.TWO)
SQUARE = build.power(build.subtract(a, c), 2)
# The args of one node of each kind. Where the data decides how many there are, the first few are taken.
ARGS = {
    Op.MEMBER: (w, ONE),
    Op.MATRIX: (a, c),
    Op.ENTRY: (X, ONE, ONE),
    Op.ROW: (X, ONE),
    Op.COLUMN: (X, ONE),
    Op.DIAGONAL_MATRIX: (y,),
    Op.ADD: (y, h),
    Op.MULTIPLY: (X, A),
    Op.DIVIDE: (y, a),
    Op.POWER: (K, build.TWO),
    Op.INNER: (y, h),
    Op.CONSTANT: (),
    Op.FUNCTION: (a, c, a),
    Op.APPLY: (a,),
    Op.NAMED: (a,),
    Op.EXPECTATION: (noise,),
    Op.COVARIANCE: (noise, noise),
    Op.SURPRISAL: (u,),
    Op.SUM: (i, build.entry(y, i), ONE, n),
    Op.PRODUCT: (i, build.entry(y, i), ONE, n),
    Op.ENTRYWISE: (i, j, build.multiply(i, build.entry(X, i, j)), n, p),
    Op.INTEGRAL: (a, SQUARE, ZERO, c),
    Op.DERIVATIVE: (a, SQUARE, a),
    Op.LIMIT: (a, SQUARE, ZERO),
    Op.OPTIMUM: (a, SQUARE),
    Op.ITERATE: (a, i, SQUARE, c, ZERO, build.TWO),
    Op.RELATION: (a, c),
    Op.ALL: (build.equation(a, a), build.equation(c, c)),
    Op.FOR_ALL: (i, build.equation(build.entry(y, i), a), ONE, n),
    Op.LAW: (u, HALF, ONE, ONE),
    Op.IID: (noise, HALF, ONE, ONE),
    Op.MIXTURE: (u, build.add(*(build.multiply(HALF, build.law(u, m, ONE, "normal")) for m in (a, c)))),
    Op.CONDITIONAL: (build.law(u, a, ONE, "normal"), noise),
    Op.INDEPENDENT: (u, noise),
    Op.GROUP: (u, noise),
    **dict.fromkeys((Op.NEGATE, Op.TRANSPOSE, Op.PSEUDOINVERSE, Op.RANK, Op.NORM), (X,)),
    **dict.fromkeys((Op.DIAGONAL, Op.TRACE, Op.DETERMINANT), (K,)),
}
OPEN_DATA = {Op.MATRIX: 2, Op.APPLY: "f", Op.NAMED: ("b", "plain"), Op.ITERATE: "s"}
LEAVES = [HALF.args[1], a, w, build.identity(n), build.zeros(Shape(n, p)), build.ones(n)]
NODES = [
    *LEAVES,
    *(
        build.node(op, *args[:count], data=data)
        for op, args in ARGS.items()
        for data, count in CHOICES.get(op, {OPEN_DATA.get(op): None}).items()
    ),
    *(row(*(y, h)[: row.arity]) for row in derived.DERIVED.values()),
]


def in_normal_form(term):
    context = root_goal(problem_about(term)).context()
    return context.fact(term) if term.op in STATEMENTS else express(context.read(term))


def is_special_function(term):
    return term.op is Op.FUNCTION and not FUNCTIONS[term.data].is_word and not FUNCTIONS[term.data].indicates


def in_numpy(term):
    names = {symbol: f"v{at}" for at, symbol in enumerate(term.free)}
    return compile(NumpyWriter(names).code(term), "generated", "eval")


NEVER_REFUSE = {"latex": latex, "text": text, "conditions": conditions}
NEVER_REFUSE["substitution"] = lambda term: substitute(term, {c: a})
MAY_REFUSE = {"normal form": in_normal_form, "sympy": to_sympy, "numpy": in_numpy}
MAY_REFUSE["refuter"] = lambda term: examine(problem_about(term)).witness


def test_the_grid_has_every_kind_of_node():
    assert {term.op for term in NODES} == set(Op)


@pytest.mark.parametrize("name", NEVER_REFUSE)
def test_these_handle_every_node(name):
    assert all(NEVER_REFUSE[name](term) is not None for term in NODES)


@pytest.mark.parametrize("name", MAY_REFUSE)
def test_these_handle_a_node_or_refuse_it(name):
    handled = []
    for term in NODES:
        if name == "refuter" and term.op is Op.GROUP:
            continue  # it stands only inside a statement, and is no goal
        try:
            with budget(100_000):
                handled += [term] if MAY_REFUSE[name](term) is not None else []
        except SymriskError:
            continue
    wanted = [term for term in NODES if term.op in (Op.FUNCTION, Op.ENTRYWISE, Op.NAMED)]
    if name == "numpy":  # NumPy has no Γ and no Φ
        wanted = [term for term in wanted if not any(map(is_special_function, subterms(term)))]
    assert [term for term in wanted if term not in handled] == []


@pytest.mark.parametrize("op", ARGS)
@pytest.mark.parametrize("data", [("unknown",), 1.5, fmpq(3)], ids=repr)
def test_foreign_data_cannot_be_built(op, data):
    with pytest.raises(InputError, match="is no kind of"):
        build.node(op, *ARGS[op], data=data)


@pytest.mark.parametrize("op", [*CHOICES, Op.NORM, Op.TRACE])
def test_an_unknown_name_cannot_be_built(op):
    with pytest.raises(InputError, match="is no kind of"):
        build.node(op, *ARGS[op][:3], data="cauchy")


def test_the_number_of_arguments_is_checked():
    for name, arguments in (("exp", (a, c)), ("max", (a,)), ("tanh", (a, c))):
        with pytest.raises(InputError, match="arguments"):
            build.function(name, *arguments)


@pytest.mark.parametrize("op", [Op.FUNCTION, Op.LAW])
def test_a_forged_node_has_no_meaning(op):
    """Made without `build`, as a pickle would."""
    forged = Term(op, ARGS[op][: 1 if op is Op.FUNCTION else 3], "cauchy", ONE.shape)
    for interpretation in (latex, conditions, in_normal_form):
        with pytest.raises((KeyError, SymriskError)):
            interpretation(forged)
