"""Terms as a lecturer would write them, with the brackets that are needed and no others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from symrisk.budget import spend
from symrisk.errors import LimitError
from symrisk.language import (
    ONE,
    Domain,
    Op,
    Term,
    build,
    simplex,
    substitute,
)
from symrisk.language.events import Form, indicator, of_indicator
from symrisk.language.functions import FUNCTIONS
from symrisk.printing.events import JOINED, EventWriter
from symrisk.printing.measures import MeasureWriter
from symrisk.printing.notation import Latex, Notation, Text
from symrisk.printing.precedence import Level, Printed
from symrisk.printing.statement_writer import StatementWriter
from symrisk.printing.structure import factors, signed_summands, skipped_index, summands

MOST_CHARACTERS = 20_000_000


def latex(term: Term) -> str:
    """LaTeX for math mode. It needs amsmath and amssymb only."""
    return Printer(Latex()).show(term)


def text(term: Term) -> str:
    """One line of Unicode text: ‖y − Xβ‖²."""
    return Printer(Text()).show(term)


def declaration(symbol: Term, form: str = "latex") -> str:
    """What a symbol or family ranges over, in the form "latex" or "text"."""
    return Printer(_NOTATIONS[form]).declaration(symbol)


def definition(named: Term, form: str = "latex") -> str:
    """A defined name with its value, or a recurrence with its start, in the form "latex" or "text"."""
    return Printer(_NOTATIONS[form]).definition(named)


_NOTATIONS: dict[str, Notation] = {"latex": Latex(), "text": Text()}
_SETS = {Domain.INTEGER: "integers", Domain.NATURAL: "naturals", Domain.SIZE: "naturals"}
_OPERATORS = {
    Op.TRACE: "tr",
    Op.DETERMINANT: "det",
    Op.RANK: "rank",
    Op.DIAGONAL: "diag",
    Op.DIAGONAL_MATRIX: "diag",
}


class Printer:
    def __init__(self, notation: Notation, written: Mapping[Term, Printed] | None = None) -> None:
        """`written` fixes how some subterms appear."""
        self.notation = notation
        self.spell = notation.spell
        self._fixed = written or {}
        self._done = dict(self._fixed)

    def show(self, term: Term, least: Level = Level.LOOSE) -> str:
        """The term, in brackets if it holds together less tightly than `least`."""
        written, level = self._piece(term)
        return written if level >= least else self.notation.fence("round", written)

    def signed(self, term: Term) -> list[tuple[str, str]]:
        """The sign and the writing of each top-level summand."""
        parts = signed_summands(term)
        if parts == [(False, term)]:
            return [(self.spell("+"), self.show(term))]
        return [(self.spell("-" if minus else "+"), self.show(part, Level.QUOTIENT)) for minus, part in parts]

    def joined(self, parts: Sequence[tuple[str, str]]) -> str:
        (sign, first), *rest = parts
        return sign.strip("+") + first + "".join(f" {sign} {part}" for sign, part in rest)

    def declaration(self, symbol: Term) -> str:
        shown = self.show(symbol)
        verb = "are" if symbol.op is Op.FAMILY else "is"
        random = f"{shown} {self.notation.words(f'{verb} random')}"
        if symbol.domain is Domain.RANDOM and symbol.is_scalar:
            return random
        space = self.spell(_SETS.get(symbol.domain, "reals"))
        if not symbol.is_scalar:
            sizes = self.sizes(symbol)
            space += f"^{{{sizes}}}" if self.spell("times") in sizes else self.notation.script("^", sizes)
        member = f"{shown} {self.spell('in')} {space}"
        if symbol.domain is Domain.SIZE:
            return f"{member}, {shown} {self.spell('>=')} 1"
        return f"{member}, {random}" if symbol.domain is Domain.RANDOM else member

    def definition(self, named: Term) -> str:
        if named.op is Op.NAMED and named.args[0].op is Op.ENTRYWISE and not named.args[1:]:
            i, j, body, *_ = named.args[0].args
            entry = build.entry(named, i, ONE if named.is_column else j)
            return f"{self.show(entry)} := {self.show(body)}"
        if named.op is Op.NAMED:
            return f"{self.show(named)} := {self.show(named.args[0])}"
        state, counter, following, start, first, _ = named.args

        def at(index: Term) -> Term:
            return build.named(named.data, state, [index], "subscript")

        step = build.named(
            named.data, substitute(following, {state: at(counter)}), [build.add(counter, ONE)], "subscript"
        )
        if self.show(start) == self.show(at(first)):  # the start has a definition of its own
            return self.definition(step)
        return f"{self.show(at(first))} := {self.show(start)}, {self.definition(step)}"

    def _piece(self, term: Term) -> Printed:
        if term not in self._done:
            piece = self._done[term] = _RULES[term.op](self, term)
            spend(5 + len(piece.written) // 100)
            if len(piece.written) > MOST_CHARACTERS:
                raise LimitError(f"a printed formula may be {MOST_CHARACTERS} characters long")
        return self._done[term]

    def small(self, term: Term, least: Level = Level.LOOSE) -> str:
        """The term as it stands in a subscript or an exponent."""
        flat = self if self.notation.slashes else Printer(replace(self.notation, slashes=True), self._fixed)
        return flat.show(term, least)

    def _list(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.show, terms))

    def sizes(self, term: Term) -> str:
        if term.is_column:
            return self.small(term.shape.rows)
        return self.spell("times").join(self.small(size, Level.PRODUCT) for size in term.shape)

    def _name(self, name: str) -> Printed:
        return Printed(self.notation.name(name), Level.POWER if re.search("['^]", name) else Level.ATOM)

    def _subscripted(self, base: Printed, indices: Sequence[str], labelled: bool = False) -> Printed:
        tight = all(len(index) == 1 for index in indices)
        written = self.notation.fence("round", base.written) if labelled else base.written
        return Printed(written + self.notation.script("_", ("" if tight else ",").join(indices)), base.level)

    def _indexed_name(self, name: str, indices: Iterable[Term]) -> Printed:
        return self._subscripted(self._name(name), [*map(self.small, indices)], "_" in name)

    def picked(self, of: Term, indices: Sequence[str]) -> Printed:
        plain = of.op is Op.SYMBOL or (of.op is Op.NAMED and of.data[1] == "plain")
        bare = plain and not re.search("['^_]", of.name)
        return self._subscripted(Printed(self.show(of)), indices, not bare)

    def _call(self, head: str, inside: str, level: Level = Level.CALL, fence: str = "round") -> Printed:
        return Printed(head + self.notation.fence(fence, inside), level)

    def conditioned(self, inside: str, given: Sequence[Term]) -> str:
        return f"{inside} {self.spell('given')} {self._list(given)}" if given else inside

    def _number(self, term: Term) -> Printed:
        if term.data < 0:
            return self._sum(term)
        if term.data.denominator == 1:
            return Printed(str(Decimal(term.data.numerator)))  # str() of an int refuses long numbers
        return self._quotient(build.number(term.data.numerator), build.number(term.data.denominator))

    def _quotient(self, top: Term, bottom: Term) -> Printed:
        if self.notation.slashes:
            return Printed(
                f"{self.show(top, Level.PRODUCT)}/{self.show(bottom, Level.POWER)}", Level.QUOTIENT
            )
        return Printed(self.notation.fraction(self.show(top), self.show(bottom)), Level.POWER)

    def _family(self, term: Term) -> Printed:
        first, last = (self._indexed_name(term.name, [index]).written for index in (ONE, term.args[0]))
        return Printed(f"{first}, {self.spell('dots')}, {last}", Level.SUM)

    def _named(self, term: Term) -> Printed:
        name, style = term.data
        if style == "probability":
            level = Level.SUM if name in JOINED else Level.POWER if name == Form.COMPLEMENT else Level.ATOM
            return Printed(self._events().write(term), level)
        if style == "event" and term.args[1:]:
            return self._indexed_name(name, term.args[1:])
        if style == "guard":
            return self._piece(term.args[0])
        if style in ("measure", "law"):
            writer = MeasureWriter(self.notation, self.show, self.small)
            return Printed(writer.write(term) if style == "measure" else writer.law(term))
        if style == "infix":
            left, right = term.args[1:]
            is_chained = left.op is Op.NAMED and left.data == term.data
            shown = self.show(left, Level.QUOTIENT if is_chained else Level.POWER)
            return Printed(
                f"{shown} {self.notation.name(name)} {self.show(right, Level.POWER)}", Level.QUOTIENT
            )
        if name == FUNCTIONS["sqrt"].latex:
            return Printed(self.notation.root(self._list(term.args[1:])), Level.CALL)
        if style == "call":
            return self._call(self.notation.name(name), self._list(term.args[1:]), Level.ATOM)
        return self._indexed_name(name, term.args[1:]) if style == "subscript" else self._name(name)

    def _member(self, term: Term) -> Printed:
        family, index = term.args
        event = of_indicator(term)
        return self._piece(indicator(event)) if event else self._indexed_name(family.name, [index])

    def _events(self) -> EventWriter:
        return EventWriter(self.notation, self.show, self.small)

    def _matrix(self, term: Term) -> Printed:
        rows = [term.args[at : at + term.data] for at in range(0, len(term.args), term.data)]
        return Printed(self.notation.matrix(rows, self.show))

    def _entry(self, term: Term) -> Printed:
        of, row, column = term.args
        indices = [row] if of.is_column and column is ONE else [row, column]
        return self.picked(of, [*map(self.small, indices)])

    def _sum(self, term: Term) -> Printed:
        parts, terms = self.signed(term), summands(term)
        for at in reversed(range(len(terms) - 1)):
            if skipped := skipped_index(*terms[at : at + 2]):
                parts[at : at + 2] = [(self.spell("+"), self._big_operator(terms[at], skipped).written)]
        return Printed(self.joined(parts), Level.OPEN if len(parts) == 1 < len(terms) else Level.SUM)

    def _product(self, term: Term) -> Printed:
        if signed_summands(term)[0][0]:
            return self._sum(term)
        *leading, last = factors(term)
        shown = [self._factor(factor, Level.POWER) for factor in leading]
        is_open = self._piece(last).level is Level.OPEN and last.op is not Op.MULTIPLY
        shown.append(self._factor(last, Level.OPEN if is_open else Level.POWER))
        written = shown[0] + "".join(self.notation.beside(*pair) + pair[1] for pair in pairwise(shown))
        return Printed(written, Level.OPEN if is_open else Level.PRODUCT)

    def _factor(self, term: Term, least: Level) -> str:
        """Nothing beside a zero matrix in a product need show its size."""
        if term.op is Op.ZEROS:
            return "0" + self.notation.script("_", self.sizes(term))
        return self.show(term, least)

    def _power(self, term: Term) -> Printed:
        base, exponent = term.args
        return self._raised(base, self.notation.script("^", self.small(exponent)), Level.ATOM)

    def _raised(self, base: Term, superscript: str, least: Level = Level.CALL) -> Printed:
        return Printed(self._factor(base, least) + superscript, Level.POWER)

    def _norm(self, term: Term) -> Printed:
        (inside,) = term.args
        kind = "" if ONE in inside.shape else self.notation.script("_", "F")
        return Printed(self.notation.fence("norm", self.show(inside)) + kind)

    def _function(self, term: Term) -> Printed:
        if sign := FUNCTIONS[term.data].indicates:
            return Printed(self._events().test(term.args[0], sign))
        inside = self._list(term.args)
        if term.data == "sqrt":
            return Printed(self.notation.root(inside), Level.CALL)
        if term.data == "abs":
            return self._call("", inside, Level.ATOM, "abs")
        if term.data == "factorial":
            (count,) = term.args
            is_bare = count.op in (Op.SYMBOL, Op.NUMBER, Op.MEMBER, Op.ENTRY)
            shown = self.show(count, Level.ATOM) if is_bare else self.notation.fence("round", inside)
            return Printed(shown + "!", Level.POWER)
        if term.data == "binomial":
            return Printed(self.notation.binomial(*map(self.show, term.args)))
        return self._call(self.spell(term.data), inside)

    def _expectation(self, term: Term) -> Printed:
        body, *given = term.args
        if term.data is None:
            return self._call(self.spell("E"), self.conditioned(self.show(body), given), fence="square")
        head = self.spell("E") + self.notation.script("_", self.notation.name(term.data))
        return self._call(head, self.show(body), fence="square")

    def _covariance(self, term: Term) -> Printed:
        left, right, *given = term.args
        inside = self._list([left] if term.data else [left, right])
        return self._call(self.spell(term.data or "Cov"), self.conditioned(inside, given))

    def _big_operator(self, term: Term, skipped: Term | None = None) -> Printed:
        variable, body, first, last = term.args
        unless = f", {self.small(build.relation(variable, '!=', skipped))}" if skipped else ""
        below = self.notation.script("_", f"{self.show(variable)}={self.small(first)}{unless}")
        above = self.notation.script("^", self.small(last))
        return Printed(f"{self.spell(term.op)}{below}{above} {self.show(body, Level.OPEN)}", Level.OPEN)

    def _integral(self, term: Term) -> Printed:
        variable, body, first, last = term.args
        if variable.is_scalar:
            limits = self.notation.script("_", self.small(first)) + self.notation.script(
                "^", self.small(last)
            )
        else:
            limits = self.notation.script(
                "_", self.spell("reals") + self.notation.script("^", self.sizes(variable))
            )
        has_d = any(symbol.name == "d" for symbol in body.free)  # a factor d would read as the differential
        shown = self.show(body, Level.ATOM if has_d else Level.QUOTIENT)
        written = (
            f"{self.spell('integral')}{limits} {shown} {self.spell('differential')}{self.show(variable)}"
        )
        return Printed(written, Level.OPEN)

    def _entrywise(self, term: Term) -> Printed:
        i, j, body, rows, columns = term.args
        axes = [(i, rows)] if columns is ONE and j not in body.free else [(i, rows), (j, columns)]
        below = self.notation.script("_", ",".join(f"{self.show(index)}=1" for index, _ in axes))
        above = self.notation.script("^", ",".join(self.small(size) for _, size in axes))
        return Printed(self.notation.fence("square", self.show(body)) + below + above, Level.POWER)

    def _derivative(self, term: Term) -> Printed:
        variable, body, point = term.args
        order, by = "" if term.data == 1 else self.notation.script("^", str(term.data)), self.show(variable)
        if variable.is_scalar:
            head = self.notation.fraction(f"d{order}", f"d{by}{order}")
        elif variable.is_column:
            head = self.spell("nabla") + order + self.notation.script("_", by)
        else:
            head = self.notation.fraction(self.spell("partial").strip(), self.spell("partial") + by)
        written = f"{head} {self.show(body, Level.POWER)}"
        if point is variable or (point.op is Op.NAMED and point.data == (variable.name, "plain")):
            return Printed(written, Level.OPEN)
        if (
            variable.is_scalar
            and body.op is Op.NAMED
            and body.data[1] == "call"
            and body.args[1:] == (variable,)
        ):
            return self._call(self.notation.name(body.name + "'" * term.data), self.show(point), Level.ATOM)
        at = self.notation.script("_", f"{by} = {self.small(point)}")
        return Printed(self.notation.fence("at", written) + at, Level.POWER)

    def _limit(self, term: Term) -> Printed:
        variable, body, target = term.args
        side = self.notation.script("^", term.data) if term.data else ""
        goal = self.small(target, Level.ATOM if side else Level.SUM) + side
        below = self.notation.script("_", f"{self.show(variable)} {self.spell('to')} {goal}")
        return Printed(f"{self.spell('lim')}{below} {self.show(body, Level.QUOTIENT)}", Level.LOOSE)

    def _optimum(self, term: Term) -> Printed:
        variable, objective, *constraints = term.args
        below = self.small(build.all_of(*constraints)) if constraints else ""
        if simplex.stated_of(variable, constraints):
            below = StatementWriter(self).in_simplex(variable, constraints)
        elif not _only_bound(variable, constraints):
            below = self.show(variable) + (f" : {below}" if below else "")
        head = self.spell(term.data) + self.notation.script("_", below)
        least = Level.QUOTIENT if objective.op is Op.ADD else Level.LOOSE
        return Printed(f"{head} {self.show(objective, least)}", Level.LOOSE)


def _only_bound(variable: Term, constraints: Sequence[Term]) -> bool:
    """Whether the constraints read λ > 0 or 0 ≤ λ ≤ 1, which name the variable too."""
    if not all(constraint.op is Op.RELATION and constraint.data != "=" for constraint in constraints):
        return False
    if len(constraints) == 2:
        return constraints[0].args[1] is variable is constraints[1].args[0]
    return len(constraints) == 1 and constraints[0].args[0] is variable


_RULES: dict[Op, Callable[[Printer, Term], Printed]] = {
    Op.NUMBER: Printer._number,
    Op.CONSTANT: lambda p, t: Printed(p.spell(t.data)),
    Op.SYMBOL: lambda p, t: p._name(t.name),
    Op.FAMILY: Printer._family,
    Op.MEMBER: Printer._member,
    Op.APPLY: lambda p, t: p._call(p.notation.name(t.data), p._list(t.args), Level.ATOM),
    Op.NAMED: Printer._named,
    Op.IDENTITY: lambda p, t: p._indexed_name("I", [t.shape.rows]),
    Op.ZEROS: lambda p, t: Printed("0"),
    Op.ONES: lambda p, t: p._subscripted(Printed(p.spell("ones")), [p.sizes(t)]),
    Op.MATRIX: Printer._matrix,
    Op.ENTRY: Printer._entry,
    Op.ROW: lambda p, t: p.picked(t.args[0], [p.small(t.args[1]) + ",:"]),
    Op.COLUMN: lambda p, t: p.picked(t.args[0], [":," + p.small(t.args[1])]),
    Op.ADD: Printer._sum,
    Op.NEGATE: Printer._sum,
    Op.MULTIPLY: Printer._product,
    Op.DIVIDE: lambda p, t: p._quotient(*t.args),
    Op.POWER: Printer._power,
    Op.TRANSPOSE: lambda p, t: p._raised(t.args[0], p.spell("transposed")),
    Op.PSEUDOINVERSE: lambda p, t: p._raised(
        t.args[0], p.spell("dagger" if t.is_scalar else "pseudoinverted"), Level.ATOM
    ),
    **dict.fromkeys(_OPERATORS, lambda p, t: p._call(p.spell(_OPERATORS[t.op]), p._list(t.args))),
    Op.NORM: Printer._norm,
    Op.INNER: lambda p, t: p._call("", p._list(t.args), Level.ATOM, "angle"),
    Op.FUNCTION: Printer._function,
    Op.EXPECTATION: Printer._expectation,
    Op.COVARIANCE: Printer._covariance,
    Op.SURPRISAL: lambda p, t: Printed(
        f"{p.spell('-')}{p.spell('log')} {p._call('p', p._list(t.args)).written}", Level.SUM
    ),
    Op.SUM: Printer._big_operator,
    Op.PRODUCT: Printer._big_operator,
    Op.INTEGRAL: Printer._integral,
    Op.ENTRYWISE: Printer._entrywise,
    Op.DERIVATIVE: Printer._derivative,
    Op.LIMIT: Printer._limit,
    Op.OPTIMUM: Printer._optimum,
    Op.ITERATE: lambda p, t: p._indexed_name(t.data, t.args[-1:]),
    Op.RELATION: lambda p, t: StatementWriter(p).relation(t),
    Op.ALL: lambda p, t: StatementWriter(p).conjunction(t),
    Op.FOR_ALL: lambda p, t: StatementWriter(p).for_all(t),
    Op.LAW: lambda p, t: StatementWriter(p).law(t),
    Op.IID: lambda p, t: StatementWriter(p).law(t),
    Op.MIXTURE: lambda p, t: StatementWriter(p).mixture(t),
    Op.CONDITIONAL: lambda p, t: StatementWriter(p).conditional(t),
    Op.INDEPENDENT: lambda p, t: StatementWriter(p).independent(t),
    Op.GROUP: lambda p, t: p._call("", p._list(t.args), Level.ATOM),
}
