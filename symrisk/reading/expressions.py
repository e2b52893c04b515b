"""The term that each kind of expression stands for."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symrisk.language import ONE, Op, Term, build, subterms
from symrisk.reading import binders, calls, references
from symrisk.reading.context import Names, is_integer
from symrisk.reading.syntax import Name, Node, Tag, indexed, name_of

_T = Name("T", "T")
_LOG_OF_ONE = build.function("log", ONE)


def _number(context: Names, node: Node) -> Term:
    if node.name.bold and node.text == "1":
        return build.ones(context.sizes.new_unknown())
    return build.number(Fraction(node.text) if "." in node.text else int(node.text))


def _mark(context: Names, node: Node) -> Term:
    if node.text == r"\infty":
        return build.INFINITY
    if node.text.startswith("#"):
        return context.held[int(node.text[1:])]
    if node.text == r"\dots":
        raise node.refused("an ellipsis in a formula is outside the language")
    raise node.refused(f"cannot read “{node.written}” here")


def _add(context: Names, node: Node) -> Term:
    terms = [context.term(term) for term in binders.reaching(context, node.args)]
    return build.add(*context.sizes.alike(terms))


def _times(context: Names, node: Node) -> Term:
    factors: list[Term] = []
    for part in node.args:
        if part.kind is not Tag.OVER:
            following = calls.factors(context, part)
            _check_dot(node, factors, following)
            factors += following
            continue
        if factors and factors[-1] is _LOG_OF_ONE:
            raise node.refused("the logarithm may be of the whole quotient: add brackets")
        below, *after = calls.factors(context, part.args[0])
        if after and context.readings.slash_takes_product is None:
            raise part.refused("the slash may divide by the first factor or by all: add brackets")
        if after and context.readings.slash_takes_product:
            below, after = context.sizes.product([below, *after]), []
        factors = [build.divide(context.sizes.product(factors), below), *after]
    return context.sizes.product(factors)


def _check_dot(node: Node, before: list[Term], after: list[Term]) -> None:
    sides = [side[at] for side, at in ((before, -1), (after, 0)) if side]
    are_vectors = len(sides) == 2 and all(side.is_column and not side.is_scalar for side in sides)
    if are_vectors and len(before) == len(after) == 1 and sides[0].shape == sides[1].shape:
        raise node.refused(r"a dot between vectors is not read: write u^T v or \langle u, v \rangle")


def _root(context: Names, node: Node) -> Term:
    radicand, *degree = map(context.term, node.args)
    if degree:
        if degree[0].op is not Op.NUMBER or degree[0].data % 2:
            raise node.refused(
                "an odd or symbolic root is outside the language: write a power of a positive base"
            )
        return build.power(radicand, build.divide(ONE, degree[0]))
    return calls.square_root(radicand)


def _group(context: Names, node: Node) -> Term:
    if node.args[-1].kind is Tag.CONDITION:
        raise node.refused(
            "a condition is read only in E, Var and Cov; probabilities are outside the language"
        )
    inside = [context.term(item) for item in node.args]
    if node.text == r"\langle\rangle" and len(inside) == 2:
        return build.node(Op.INNER, *context.sizes.alike(inside))
    if node.text in ("()", "[]") or (node.text == r"\{\}" and len(inside) == 1):
        return context.sizes.blocks([inside])
    raise node.refused("these brackets do not make an expression")


def _bars(context: Names, node: Node) -> Term:
    inside = context.term(node.args[0])
    if node.text == "norm":
        if ONE not in inside.shape:
            raise node.refused(r"the norm of a matrix needs a subscript: \|A\|_F is the Frobenius norm")
        return build.norm(inside)
    if node.text == "abs" and inside.is_scalar:
        return build.function("abs", inside)
    if node.text == "abs" and ONE in inside.shape:
        raise node.refused(r"single bars around a vector are ambiguous: its length is \|x\|")
    return build.determinant(context.sizes.square(inside))


def _matrix(context: Names, node: Node) -> Term:
    return context.sizes.blocks([[context.term(cell) for cell in row.args] for row in node.args])


def _superscript(context: Names, node: Node) -> Term:
    lower, script = node.args
    if indexed(node):
        if references.is_declared(context, node):
            return references.variable(context, node)
        if (found := references.member(context, node)) is not None:
            return found
        if script.args[0].kind in (Tag.NAME, Tag.NUMBER) and not lower.is_name("e"):
            return references.variable(context, node)
    base = context.term(lower)
    if script.is_mark("+"):
        is_plus = "+" in script.written or "⁺" in script.written
        if is_plus and base.is_scalar and lower.kind is Tag.GROUP and not _involves_matrices(base):
            raise node.refused(
                r"this may be a positive part or a pseudoinverse: write \max(0, ·) or ^\dagger"
            )
        return build.pseudoinverse(base)
    negated = script.kind is Tag.NEGATE
    if _is_transpose(context, base, script.args[0] if negated else script):
        _check_transposable(lower, base)
        return build.transpose(build.inverse(context.sizes.square(base)) if negated else base)
    if lower.kind is Tag.SUPER and lower.start == node.start == lower.args[0].start and _is_raised(base):
        raise node.refused("a double superscript may be read from the left or from the right: add braces")
    exponent = context.term(script)
    if base is build.E:
        return calls.scalar_function("exp", exponent)
    if script.is_name("t", "H") and not base.is_scalar and not is_integer(exponent):
        raise node.refused(f"^{script.written} is a power, and is not declared an integer: a transpose is ^T")
    if base.op is Op.NAMED and exponent.op is Op.NUMBER and exponent.data % 2 == 0 and _is_root_of_name(base):
        square, times = base.args[0].args[0], exponent.data / 2
        return square if times == 1 else build.power(square, build.number(times))
    if lower.kind is Tag.SUB and exponent is build.node(Op.NEGATE, ONE):
        _check_entry_or_whole(node, base)
    return build.power(context.sizes.square(base), _exponent(exponent))


def _is_raised(term: Term) -> bool:
    return term.op is Op.POWER or (term.op is Op.FUNCTION and term.data == "exp")


def _is_root_of_name(named: Term) -> bool:
    """Whether this is s, where the givens define s^2."""
    value = named.args[0]
    is_root = value.op is Op.FUNCTION and value.data == "sqrt" and value.args[0].op is Op.NAMED
    return is_root and value.args[0].name.endswith("^{2}")


def _exponent(term: Term) -> Term:
    is_negative_number = term.op is Op.NEGATE and term.args[0].op is Op.NUMBER
    return build.number(-term.args[0].data) if is_negative_number else term


def _check_entry_or_whole(node: Node, base: Term) -> None:
    if base.op is Op.ENTRY and base.args[0].is_square and not base.args[0].is_scalar:
        raise node.refused("this may apply to the entry or to the whole matrix: add brackets")


def _check_transposable(lower: Node, base: Term) -> None:
    if lower.kind is Tag.NUMBER and base is ONE:
        raise lower.refused(r"the vector of ones is written \mathbf{1}")
    if lower.kind is Tag.SUB and base.op is Op.ENTRY and ONE not in base.args[0].shape:
        raise lower.refused("the transpose may apply to the entry or to the whole matrix: add brackets")


def _is_transpose(context: Names, base: Term, script: Node) -> bool:
    """A plain T is a transpose, unless T is also a number in the problem."""
    if not script.is_name("T"):
        return script.is_mark(r"\top")
    if "T" not in context.operands or not base.is_square:
        return True
    value = context.lookup(_T) or context.scalar(_T)
    if not isinstance(value, Term) or not value.is_scalar:
        return True
    if not _involves_matrices(base):
        return False
    if is_integer(value):
        raise script.refused(r"T may be a transpose or an exponent here: write ^\top, or rename T")
    return True


def _involves_matrices(term: Term) -> bool:
    return any(not part.is_scalar for part in subterms(term))


def _prime(context: Names, node: Node) -> Term:
    if references.is_declared(context, node):
        return references.variable(context, node)
    lower = node.args[0]
    base = context.term(lower)
    if not _involves_matrices(base) and base.free.isdisjoint(context.vectors):
        what = "a new name, which a given must declare," if name_of(node) else "a derivative"
        raise node.refused(f"a prime on a scalar may be {what} or a transpose")
    _check_transposable(lower, base)
    return build.transpose(base)


RULES: dict[Tag, Callable[[Names, Node], Term]] = {
    Tag.NUMBER: _number,
    Tag.NAME: references.variable,
    Tag.MARK: _mark,
    Tag.ADD: _add,
    Tag.NEGATE: lambda context, node: build.negate(context.term(node.args[0])),
    Tag.TIMES: _times,
    Tag.ADJACENT: lambda context, node: context.sizes.product(calls.factors(context, node)),
    Tag.FRACTION: lambda context, node: build.divide(*map(context.term, node.args)),
    Tag.ROOT: _root,
    Tag.GROUP: _group,
    Tag.BARS: _bars,
    Tag.MATRIX: _matrix,
    Tag.SUB: references.subscripted,
    Tag.SUPER: _superscript,
    Tag.PRIME: _prime,
    Tag.DOTTED: references.dotted,
    Tag.SUM: binders.indexed_sum,
    Tag.DERIVATIVE: binders.derivative,
    Tag.LIMIT: binders.limit,
    Tag.OPTIMUM: binders.optimum,
}
