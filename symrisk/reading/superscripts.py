"""Superscripts and primes in a claim: which is a power, which a transpose, and which part of a name."""

from __future__ import annotations

from symrisk.errors import ReadError
from symrisk.language import ONE, Op, Term, build, subterms
from symrisk.reading import references
from symrisk.reading.context import Names, is_integer
from symrisk.reading.resolver.lowering import power
from symrisk.reading.syntax import Name, Node, Tag, indexed, name_of

_T = Name("T", "T")


def superscript(context: Names, node: Node) -> Term:
    lower, script = node.args
    if indexed(node):
        if references.is_declared(context, node):
            return references.variable(context, node)
        if (found := references.member(context, node)) is not None:
            return found
        is_label = script.args[0].kind in (Tag.NAME, Tag.NUMBER) or script.text == "[]"
        if is_label and not lower.is_name("e"):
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
        if not exponent.is_scalar:
            raise ReadError("exp of a vector or a matrix is outside the language")
        return build.function("exp", exponent)
    if script.is_name("t", "H") and not base.is_scalar and not is_integer(exponent):
        raise node.refused(f"^{script.written} is a power, and is not declared an integer: a transpose is ^T")
    if base.op is Op.NAMED and exponent.op is Op.NUMBER and exponent.data % 2 == 0 and _is_root_of_name(base):
        square, times = base.args[0].args[0], exponent.data / 2
        return square if times == 1 else build.power(square, build.number(times))
    if lower.kind is Tag.SUB and exponent is build.node(Op.NEGATE, ONE):
        _check_entry_or_whole(node, base)
    return power(context.sizes, base, exponent)


def _is_raised(term: Term) -> bool:
    return term.op is Op.POWER or (term.op is Op.FUNCTION and term.data == "exp")


def _is_root_of_name(named: Term) -> bool:
    """Whether this is s, where the givens define s^2."""
    value = named.args[0]
    is_root = value.op is Op.FUNCTION and value.data == "sqrt" and value.args[0].op is Op.NAMED
    return is_root and value.args[0].name.endswith("^{2}")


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


def prime(context: Names, node: Node) -> Term:
    if references.is_declared(context, node):
        return references.variable(context, node)
    lower = node.args[0]
    base = context.term(lower)
    if not _involves_matrices(base) and base.free.isdisjoint(context.vectors):
        what = "a new name, which a given must declare," if name_of(node) else "a derivative"
        raise node.refused(f"a prime on a scalar may be {what} or a transpose")
    _check_transposable(lower, base)
    return build.transpose(base)
