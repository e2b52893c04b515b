"""What the normal form takes from the hypotheses: signs, symmetry, laws, independence and sizes."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.kernel.normal_form.atoms import Sign
from symrisk.kernel.normal_form.poly import Atom, variable
from symrisk.language import ONE, SCALAR, Domain, Op, Shape, Term, build, events, law_statements
from symrisk.language.laws import LAWS
from symrisk.language.term import VARIABLES

_MIRRORED = {"<": ">", "<=": ">=", "prec": "succ", "preceq": "succeq"}


def upward(relation: Term) -> tuple[Term, str, Term]:
    """A relation with its larger side on the left."""
    left, right = relation.args
    return (
        (right, _MIRRORED[relation.data], left)
        if relation.data in _MIRRORED
        else (left, relation.data, right)
    )


def is_random(term: Term) -> bool:
    """Whether a random variable is mentioned, under an expectation or not."""
    return any(symbol.domain is Domain.RANDOM for symbol in term.free)


def _is_about_integers(relation: Term) -> bool:
    return bool(relation.free) and all(s.domain not in (Domain.REAL, Domain.RANDOM) for s in relation.free)


class Assumptions:
    def __init__(self, hypotheses: Sequence[Term]) -> None:
        relations = [statement for statement in hypotheses if statement.op is Op.RELATION]
        self.signs: dict[Term, Sign] = {}
        for left, sign, right in map(upward, relations * 2):  # twice, since b > a may come before a > 0
            if (
                sign in (">", ">=")
                and left.op is Op.SYMBOL
                and left.is_scalar
                and (below := self._sign(right))
            ):
                self.signs[left] = max(self._sign(left), Sign.POSITIVE if sign == ">" else below)
        for array, sign, bound in filter(None, map(_bound_on_entries, hypotheses)):
            if below := self._sign(bound):
                self.signs[array] = max(self._sign(array), Sign.POSITIVE if sign == ">" else below)
        self.symmetric = {symbol for statement in hypotheses if (symbol := _symmetric_symbol(statement))}
        self.statements = frozenset(hypotheses)
        self.inequalities = [sides for sides in map(upward, relations) if sides[1] in (">", ">=")]
        strict = (r.args for r in relations if r.data in ("!=", "<", ">") and not is_random(r))
        self.unequal = [(left, right) for left, right in strict if left.is_scalar]
        self.about_integers = [upward(relation) for relation in relations if _is_about_integers(relation)]
        self.laws: dict[Term, Term] = {}
        for statement in hypotheses:
            if statement.op in (Op.LAW, Op.IID) and not any(map(is_random, statement.args[1:])):
                known = self.laws.setdefault(statement.args[0], statement)
                if known.data == "any" and statement.data != "any":
                    self.laws[statement.args[0]] = statement
        for statement in filter(_is_law_of_each_member, hypotheses):
            _, law, _, _ = statement.args
            family, _ = law.args[0].args
            if build.independent(family) in hypotheses:
                self.laws.setdefault(family, statement)
        # A law has its own rules for powers, which count on their being left as they are.
        self.binary = {v for h in hypotheses if (v := _binary_variable(h)) and v not in self.laws}
        self.conditionals = [statement for statement in hypotheses if statement.op is Op.CONDITIONAL]
        self.mixtures = {h.args[0]: h for h in hypotheses if h.op is Op.MIXTURE and _has_fixed_parts(h)}
        self.near_zero: tuple[Atom, ...] = ()  # set by a rule that compares transforms there
        self.independences = tuple(
            tuple(frozenset(map(self.atom, _variables_of(group))) for group in statement.args)
            for statement in hypotheses
            if statement.op is Op.INDEPENDENT
        )
        self.in_laws = {
            symbol for statement in hypotheses if is_random(statement) for symbol in statement.free
        }

    def _sign(self, term: Term) -> Sign:
        if term.op is Op.NUMBER:
            if term.data < 0:
                return Sign.UNKNOWN
            return Sign.POSITIVE if term.data > 0 else Sign.NONNEGATIVE
        return self.signs.get(term, Sign.UNKNOWN)

    def atom(self, term: Term) -> Atom:
        """A family of scalars is one column, and a family of columns is one matrix."""
        shape = term.shape
        if term.op is Op.FAMILY:
            shape = Shape(term.args[0], ONE) if term.is_scalar else Shape(shape.rows, term.args[0])
        is_binary = term in self.binary
        sign = self.signs.get(term, Sign.NONNEGATIVE if is_binary and shape == SCALAR else Sign.UNKNOWN)
        return variable(term, shape, sign, term in self.symmetric, is_binary)


def _bound_on_entries(statement: Term) -> tuple[Term, str, Term] | None:
    """The column or the family of scalars, the sign and the bound of "x_i > c for every i"."""
    if statement.op is not Op.FOR_ALL or statement.args[1].op is not Op.RELATION:
        return None
    index, relation, *extent = statement.args
    entry, sign, bound = upward(relation)
    if entry.op not in (Op.ENTRY, Op.MEMBER) or sign not in (">", ">=") or not entry.is_scalar:
        return None
    array, position, *_ = entry.args
    if array.op not in VARIABLES or not array.is_column or position is not index or index in bound.free:
        return None
    count = array.args[0] if array.op is Op.FAMILY else array.shape.rows
    return (array, sign, bound) if extent == [ONE, count] else None


def _binary_variable(statement: Term) -> Term | None:
    """The random scalar, or family of them, that a hypothesis puts in {0, 1}."""
    if statement.op is not Op.FOR_ALL and (statement.data != "=" or len(statement.free) != 1):
        return None
    for symbol in statement.free:
        if symbol.domain is not Domain.RANDOM or not symbol.is_scalar:
            continue
        if symbol.op is Op.SYMBOL and statement is events.is_zero_or_one(symbol):
            return symbol
        if symbol.op is Op.FAMILY and statement.op is Op.FOR_ALL:
            (index, *_), (count,) = statement.args, symbol.args
            each = events.is_zero_or_one(build.member(symbol, index))
            if statement is build.for_all(index, each, ONE, count):
                return symbol
    return None


def _has_fixed_parts(mixture: Term) -> bool:
    parts = law_statements.components(mixture)
    return not any(is_random(term) for weight, law, _ in parts for term in (weight, *law.args[1:]))


def _is_law_of_each_member(statement: Term) -> bool:
    if statement.op is not Op.FOR_ALL or len(statement.args) > 4 or statement.args[1].op is not Op.LAW:
        return False
    variable, law, first, last = statement.args
    subject = law.args[0]
    is_member = subject.op is Op.MEMBER and subject.is_scalar and subject.args[1] is variable
    return (
        is_member
        and law_statements.has_two_moments(law)
        and (first, last) == (ONE, subject.args[0].args[0])
        and not any(map(is_random, law.args[1:]))
    )


def _variables_of(group: Term) -> list[Term]:
    """The variables that a group names outright. What else it says is not used."""
    return [term for term in (group.args if group.op is Op.GROUP else [group]) if term.op in VARIABLES]


def _symmetric_symbol(statement: Term) -> Term | None:
    """The matrix that a hypothesis plainly makes symmetric."""
    found = None
    if statement.op is Op.CONDITIONAL:
        return _symmetric_symbol(statement.args[0])
    if statement.op is Op.LAW and LAWS[statement.data].by_moments:
        _, found = law_statements.moments(statement)
    elif statement.op is Op.RELATION:
        left, sign, right = upward(statement)
        if sign in ("succ", "succeq") and right.op is Op.ZEROS:
            found = left
        for one, other in ((left, right), (right, left)):
            if sign == "=" and other.op is Op.TRANSPOSE and other.args[0] is one:
                found = one
    return found if found and found.op is Op.SYMBOL and not found.is_scalar else None
