"""From the resolved tree of a claim or a given to its term."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symrisk.budget import spend
from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, Op, Term
from symrisk.reading import binders, calls, events, integrals, measures, references, superscripts
from symrisk.reading.claim_policy import ClaimResolver, DeclaredCall, Event, EventCall, Measured, Written
from symrisk.reading.context import Names
from symrisk.reading.event_syntax import EMPTY, is_complement, is_event, is_subscripted_indicator
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.lowering import Lowering
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.sizes import is_zero
from symrisk.reading.syntax import SCRIPTS, Node, Tag

_NAMING = {
    Tag.NAME: references.variable,
    Tag.SUB: references.subscripted,
    Tag.SUPER: superscripts.superscript,
    Tag.PRIME: superscripts.prime,
    Tag.DOTTED: references.dotted,
    Tag.BUILT: Names.built,
}


def _named(context: Names, node: Node) -> Term:
    if is_subscripted_indicator(node, context.events):
        return events.indicator(context, node.args[1])
    if (is_complement(node) or node.is_name(EMPTY)) and is_event(node, context.events):
        return events.expression(context, node)
    term = _NAMING[node.kind](context, node)
    return events.named(context, node, term) if context.events else term


class ClaimNames(Names):
    def term(self, node: Node) -> Term:
        if node.kind not in _NAMING:
            return self.lowered(ClaimResolver(self).expr(node))
        spend(10)
        try:  # most nodes are names, which have no structure to resolve
            return _named(self, node)
        except InputError as error:
            error.place = error.place or node.place
            raise

    def lowered(self, expr: Expr) -> Term:
        return _ClaimLowering(self).term(expr)


class _ClaimLowering(Lowering):
    def __init__(self, context: Names) -> None:
        super().__init__(context.sizes)
        self.context = context

    def particular(self, expr: Expr) -> Term:
        match expr:
            case Written():
                node = self._over(self.term(expr.args[0]), expr.at) if expr.args else expr.at
                return _named(self.context, node)
            case Event():
                return events.expression(self.context, expr.at)
            case EventCall():
                return events.call(self.context, expr.at)
            case Measured():
                return measures.measure(self.context, *expr.at.args)
            case DeclaredCall():
                return calls.call(self.context, expr)
            case tree.Sum():
                return binders.indexed_sum(self.context, expr)
            case tree.Derivative() if expr.variable == tree.ARGUMENT:
                return calls.derivative_of_table_function(self.context, expr)
            case tree.Derivative():
                return binders.derivative(self.context, expr)
            case tree.Integral():
                return integrals.integral(self.context, expr)
            case tree.Limit():
                return binders.limit(self.context, expr)
            case tree.Optimum():
                return binders.optimum(self.context, expr)
        raise expr.at.refused(f"{expr.at.written} is outside the language")

    def terms(self, exprs: Iterable[Expr]) -> list[Term]:
        return [events.as_number(self.term(expr), expr.at) for expr in exprs]

    def _over(self, value: Term, scripted: Node) -> Node:
        """Move the scripts of f(x)^2 from the bracket to the value of the call."""
        if scripted.kind not in SCRIPTS:
            return self.context.hold(value, scripted)
        return scripted._replace(args=(self._over(value, scripted.args[0]), *scripted.args[1:]))

    def given(self, moment: tree.Moment) -> tuple[list[Term], str | None]:
        return calls.held_fixed(self.context, moment), moment.subscript or None

    def add(self, terms: Sequence[Term]) -> Term:
        has_vector = any(not term.is_scalar and ONE in term.shape for term in terms)
        if has_vector and any(term.is_scalar and not term.free and not is_zero(term) for term in terms):
            raise ReadError(r"a number is not added to each entry of a vector: write \mathbf{1} for the ones")
        return super().add(terms)

    def product(self, expr: tree.Multiply) -> Term:
        left, right, *_ = factors = self.terms(expr.args)
        is_dotted = expr.at.kind is Tag.TIMES and expr.args[1].at.start >= expr.at.args[0].end
        if is_dotted and left.is_column and not left.is_scalar and left.shape == right.shape:
            raise expr.at.refused(r"a dot between vectors is not read: write u^T v or \langle u, v \rangle")
        return self.sizes.product(factors)

    def operation(self, expr: tree.Operation) -> Term:
        for operand, node in zip(expr.args, expr.at.args, strict=True) if expr.word == "hadamard" else ():
            if isinstance(operand, tree.Multiply) and node.kind in (Tag.ADJACENT, Tag.TIMES):
                term = self.term(operand)
                if term.op is Op.MULTIPLY and sum(not factor.is_scalar for factor in term.args) > 1:
                    raise expr.at.refused("it is not clear which product comes first: add brackets")
        return super().operation(expr)
