"""Givens and claims in SymPy form, and how they join those in LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symrisk.bridge.inward import Converter, fitted, variables
from symrisk.bridge.operators import Define, Statement
from symrisk.bridge.symbols import Symbols, sign_conditions
from symrisk.bridge.sympy_stats import without_stats
from symrisk.errors import InputError, ShapeError
from symrisk.language import ONE, Given, Op, Problem, Term, build, rebuild
from symrisk.language.laws import LAWS, Form
from symrisk.language.term import RELATIONS, STATEMENTS, VARIABLES
from symrisk.printing import declaration, definition, latex, text
from symrisk.reading import Scope
from symrisk.reading.givens import name_from
from symrisk.reading.intent.dependence import written_out
from symrisk.reading.intent.domains import variables_with_own_space
from symrisk.reading.intent.meaning import as_meant

_ABOUT_RANDOM = (*LAWS, "random", "independent")


def given_from_sympy(given: Any, symbols: Symbols | None = None) -> Given:
    """One given. Pass the `symbols` of the whole problem if there are other givens."""
    if symbols is None:
        symbols, (given,) = _prepared([given])
    convert = Converter(symbols)
    if isinstance(given, Statement) and given.kind == ":=":
        named = convert(given.parts[0])
        return Given(definition(named), sign_conditions(given.parts[0], named), defines=(named,))
    if isinstance(given, Statement) and given.kind == "random":
        declared = tuple(map(convert, given.parts))
        return Given(", ".join(map(declaration, declared)), declares=declared)
    term = _term(given, convert)
    if term.op not in STATEMENTS:
        raise InputError(f"a given must state something, and {given} is only an expression")
    return Given(latex(term), (term,))


def mixed_problem(claim: Any, givens: Sequence[Any]) -> tuple[Problem, Symbols]:
    claim, givens = without_stats(claim, givens)
    tables: list[Symbols] = []

    def read(more: Sequence[str]) -> Problem:
        problem, symbols = _as_written(claim, [*givens, *more])
        tables.append(symbols)
        return problem

    if isinstance(claim, str):
        whole_spaces = variables_with_own_space(Scope(tuple(filter(_is_read, givens))).parse(claim))
        return as_meant(read, whole_spaces), tables[-1]
    return as_meant(read), tables[-1]


def _as_written(claim: Any, givens: Sequence[Any]) -> tuple[Problem, Symbols]:
    # SymPy turns x > 0 into True when the assumptions on x say so, and those become givens anyway.
    givens = [given for given in givens if given is not True and given is not sp.true]
    symbols, givens = _prepared(givens, claim)
    own = variables(*(part for part in (*givens, claim) if not _is_read(part)))
    converted = [given if _is_read(given) else given_from_sympy(given, symbols) for given in givens]
    sources = [*_declarations(own, symbols), *converted]
    if not (isinstance(claim, Statement) and any(isinstance(part, str) for part in claim.parts)):
        return _posed(claim, sources, symbols), symbols
    if claim.kind not in RELATIONS:
        raise InputError("only the sides of a Relation may be LaTeX; write a law wholly in LaTeX or in SymPy")
    first, second = (_posed(side, sources, symbols) for side in claim.parts)
    if first.givens != second.givens:
        raise InputError("the two sides make different things of the givens: declare every shape")
    left, right = fitted(first.goal, second.goal.shape), fitted(second.goal, first.goal.shape)
    return first.asking(build.relation(left, claim.kind, right)), symbols


def _posed(goal: Any, sources: list[Any], symbols: Symbols) -> Problem:
    if isinstance(goal, str):
        return _with_definitions_in_force(Scope(tuple(sources)).as_written(goal))
    term = _term(goal, Converter(symbols))
    if not any(isinstance(source, str) for source in sources):
        return Problem(tuple(sources), term)
    # The LaTeX may make a symbol random. The goal rides along as a given, to be revised with the rest.
    *givens, carrier = Scope((*sources, Given("", (term,)))).as_written("0").givens
    return _with_definitions_in_force(Problem(tuple(givens), carrier.statements[0]))


def _with_definitions_in_force(problem: Problem) -> Problem:
    """A SymPy symbol that a given in LaTeX defines stands for that definition."""
    defined = {
        name_from(term.name).key: term
        for term in problem.definitions
        if term.op is Op.NAMED and term.data[1] == "plain"
    }
    declared = (term for given in problem.givens for term in given.declares if term.op is Op.SYMBOL)
    values = {symbol: defined[key] for symbol in declared if (key := name_from(symbol.name).key) in defined}
    for symbol, value in values.items():
        if symbol.shape != value.shape:
            raise ShapeError(f"{text(symbol)} has one shape in SymPy and another in its definition")

    def revised(term: Term) -> Term:
        for _ in values:  # one definition may use the next
            for symbol in values:
                term = written_out(term, symbol, values.get)
        if not term.free.isdisjoint(values):
            raise InputError("the definitions go round in a circle")
        return term

    givens = [
        Given(
            given.text,
            tuple(map(revised, given.statements)),
            tuple(term for term in given.declares if term not in values),
            tuple(
                rebuild(t, [revised(t.args[0]), *t.args[1:]]) if t.op is Op.NAMED else revised(t)
                for t in given.defines
            ),
            given.fixed,
        )
        for given in problem.givens
    ]
    return Problem(tuple(givens), revised(problem.goal))


def _is_read(given: Any) -> bool:
    return isinstance(given, str | Given)


def _declarations(own: Sequence[Any], symbols: Symbols) -> list[Given]:
    convert = Converter(symbols)
    pairs = [(symbol, convert(symbol)) for symbol in own if symbol not in symbols.definitions]
    declared = [Given(declaration(term), declares=(term,)) for _, term in pairs if term.op in VARIABLES]
    facts = [fact for symbol, term in pairs for fact in sign_conditions(symbol, term)]
    return declared + [Given(latex(fact), (fact,)) for fact in facts]


def _prepared(givens: Sequence[Any], *others: Any) -> tuple[Symbols, list[Any]]:
    """A table of what is random and what is defined, and the givens with Eq(name, value) as Define."""
    statements = [given for given in givens if isinstance(given, Statement)]
    symbols = Symbols(*givens, *others, random=(s for given in statements for s in _subjects(given)))
    for given in statements:
        if given.kind == ":=":
            _define(symbols, *given.parts)
    prepared = []
    for given in givens:
        if isinstance(given, sp.Equality) and _can_define(symbols, *given.args):
            _define(symbols, *given.args)
            given = Define(*given.args)
        prepared.append(given)
    return symbols, prepared


def _subjects(statement: Statement) -> list[Any]:
    if statement.kind not in _ABOUT_RANDOM:
        return []
    groups = statement.parts if statement.kind in ("random", "independent") else statement.parts[:1]
    parts = [part for group in groups for part in (group if isinstance(group, tuple | list) else [group])]
    return [part for part in parts if isinstance(part, sp.Symbol | sp.MatrixSymbol | sp.IndexedBase)]


def _can_define(symbols: Symbols, name: Any, value: Any) -> bool:
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol) or name.is_integer or symbols.is_size(name):
        return False
    if name in symbols.random or name in symbols.definitions:
        return False
    used = variables(value)
    for symbol in used:  # it grows, to take in what the definitions use
        used += [other for other in variables(symbols.definitions.get(symbol)) if other not in used]
    return name not in used


def _define(symbols: Symbols, name: Any, value: Any) -> None:
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol) or name.is_integer or symbols.is_size(name):
        raise InputError(f"only a real Symbol or a MatrixSymbol can be defined, not {name}")
    if name in symbols.definitions:
        raise InputError(f"{name} is defined twice")
    symbols.definitions[name] = value


def _term(value: Any, convert: Converter) -> Term:
    if isinstance(value, bool):
        return convert(sp.true if value else sp.false)
    if not isinstance(value, Statement):
        return convert(value)
    if value.kind in (":=", "random"):
        raise InputError("Define and Random can be given, but not claimed")
    if value.kind == "independent":
        return build.independent(*(_group(group, convert) for group in value.parts))
    if value.kind in _ABOUT_RANDOM:
        return _law(value.kind, *convert.each(value.parts))
    return convert.relation(value.parts[0], value.kind, value.parts[1])


def _group(group: Any, convert: Converter) -> Term:
    return build.node(Op.GROUP, *convert.each(group)) if isinstance(group, tuple | list) else convert(group)


def _law(kind: str, subject: Term, *parameters: Term) -> Term:
    if not LAWS[kind].by_moments:
        is_array = subject.op is Op.SYMBOL and not subject.is_scalar and LAWS[kind].subject is Form.SCALAR
        is_many = subject.op is Op.FAMILY or is_array
        return build.node(Op.IID if is_many else Op.LAW, subject, *parameters, data=kind)
    mean, covariance = parameters
    if subject.op is Op.FAMILY or not subject.is_column:
        if subject.op not in VARIABLES:
            raise ShapeError("only a matrix symbol can have iid entries")
        return build.iid(subject, mean, covariance, kind)
    if covariance.is_scalar and not subject.is_scalar:
        identity = build.identity(subject.shape.rows)
        covariance = identity if covariance is ONE else build.multiply(covariance, identity)
    return build.law(subject, fitted(mean, subject.shape), covariance, kind)
