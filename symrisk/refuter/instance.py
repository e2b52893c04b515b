"""Instances and values as callers see them: plain data that converts to terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Any

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import ZERO, Domain, Op, Term, build
from symrisk.language.traverse import fresh
from symrisk.pickling import HoldsFlint
from symrisk.refuter import matrices, scalars
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace
from symrisk.refuter.scalars import NIL, Scalar, Surd
from symrisk.refuter.sparse_polynomials import Polynomial, affine_parts, powers
from symrisk.refuter.valuation import Function, Valuation, World
from symrisk.refuter.variates import Variate

_DIGITS = 12
_MOST_TABLE_ROWS = 16


@dataclass(frozen=True)
class JointLaw:
    """A finite law: each row is a probability, and the values that the variables then take."""

    variables: tuple[Term, ...]
    rows: tuple[tuple[Term, tuple[Term, ...]], ...]


@dataclass(frozen=True)
class Value(HoldsFlint):
    """What a term comes to. A random value is a polynomial in `sources`, whose laws its instance gives."""

    array: Array
    sources: tuple[Term, ...] = ()

    @property
    def is_exact(self) -> bool:
        """If not, `term` gives the number rounded to 12 digits."""
        cells = matrices.entries(self.array)
        weights = [w for c in cells for w in (c.terms.values() if isinstance(c, Polynomial) else (c,))]
        return all(map(scalars.is_exact, weights))

    def term(self) -> Term:
        return build.matrix([[self._scalar(cell) for cell in row] for row in matrices.table(self.array)])

    def _scalar(self, number: Scalar) -> Term:
        if isinstance(number, fmpq):
            return build.number(Fraction(int(number.p), int(number.q)))
        if isinstance(number, Surd):
            roots = {k: [build.function("sqrt", build.number(k))] if k > 1 else [] for k in number.parts}
            return build.add(*(self._scaled(number.parts[k], roots[k]) for k in sorted(roots)))
        if isinstance(number, Polynomial):
            return build.add(
                *(self._scaled(number.terms[k], self._monomial(k)) for k in sorted(number.terms))
            )
        scalars.approximate(number)  # refuses a magnitude that cannot be written out
        return build.number(Fraction(number.mid().str(_DIGITS, radius=False)))

    def _monomial(self, monomial: int) -> list[Term]:
        pairs = sorted(powers(monomial))
        return [self.sources[k] if times == 1 else build.power(self.sources[k], times) for k, times in pairs]

    def _scaled(self, weight: Scalar, factors: list[Term]) -> Term:
        if factors and isinstance(weight, fmpq) and weight < 0:
            return build.negate(self._scaled(-weight, factors))
        return (
            build.multiply(*factors)
            if factors and weight == 1
            else build.multiply(self._scalar(weight), *factors)
        )


@dataclass(frozen=True)
class Instance(HoldsFlint):
    """Sizes, values of fixed symbols, the joint law of the random ones, and concrete unknown functions."""

    values: dict[Term, Any] = field(default_factory=dict)
    space: ProbabilitySpace = field(default_factory=ProbabilitySpace)
    functions: dict[str, Function] = field(default_factory=dict)
    law_parameters: frozenset[Term] = frozenset()
    formulas: dict[Term, Term] = field(default_factory=dict)  # exact forms of the values that are balls

    @classmethod
    def of(cls, values: dict[Term, Term]) -> Instance:
        """The instance that gives symbols these explicit values, and their sizes the values that fit."""
        arrays = {symbol: evaluate(value, cls()).array for symbol, value in values.items()}
        pairs = (zip(s.shape, matrices.dimensions(array), strict=True) for s, array in arrays.items())
        return cls({size: fmpq(k) for pair in pairs for size, k in pair if size.op is Op.SYMBOL} | arrays)

    def scope(self) -> Valuation:
        scope = Valuation(World(RULES, self.space, self.functions, self.law_parameters), self.values)
        for variable, formula in self.formulas.items():
            scope = scope.bind({variable: scope(formula)})
        return scope

    def value(self, array: Array) -> Value:
        return Value(array, self._source_symbols() if self.space.used(array) else ())

    def _source_symbols(self) -> tuple[Term, ...]:
        names = (f"z_{{{index + 1}}}" for index in range(len(self.space.sources)))
        symbols = [fresh(build.symbol(name, domain=Domain.RANDOM), self.values) for name in names]
        for variate, name in zip(self.space.variates.all, self._variate_names(), strict=True):
            for index, part in zip(variate.places, _entries_of(name, variate) if name else (), strict=False):
                symbols[index] = part
            if variate.reciprocal is not None:
                symbols[variate.reciprocal] = build.inverse(symbols[variate.places[0]])
        return tuple(symbols)

    def _variate_names(self) -> list[Term | None]:
        """For each variate, a variable whose value it is."""
        pairs = self.assignments()[::-1] if self.space.variates.all else []
        wholes = ((name, self.space.variates.whole(self.space, value)) for name, value in pairs)
        names = {variate.places: name for name, variate in wholes if variate}
        return [names.get(variate.places) for variate in self.space.variates.all]

    def _variate_law(self, variate: Variate, name: Term | None) -> Term:
        symbols, first = self._source_symbols(), variate.components[0]
        cells = matrices.make(
            *first.law.shape(*first.parameters), list(map(self.space.unknown, variate.places))
        )
        written = self.value(cells).term()
        subject = _resized(name, written) if name else written
        laws = [
            build.node(Op.LAW, subject, *(self.value(v).term() for v in part.parameters), data=part.name)
            for part in variate.components
        ]
        if len(laws) == 1:
            sources = self.space.used(*variate.parameters)
            parents = {
                self.space.variates.of_source[k].places[0] if _is_reciprocal(self.space, k) else k
                for k in sources
            }
            return build.conditional(laws[0], [symbols[index] for index in sorted(parents)])
        weights = (Value(part.weight).term() for part in variate.components)
        return build.node(Op.MIXTURE, subject, build.add(*map(build.multiply, weights, laws)))

    def _hierarchy_law(self, pairs: list[tuple[Term, Array]]) -> tuple[list[Term | JointLaw], list[Term]]:
        """Each variate has its law given all that comes before it."""
        names, symbols = self._variate_names(), self._source_symbols()
        sources = self.space.ancestry(*(value for _, value in pairs))
        lines = [self.source_law(k) for k in sorted(sources) if k not in self.space.variates.of_source]
        roots = [symbols[k] for k in sorted(sources) if k not in self.space.variates.of_source]
        for variate, name in zip(self.space.variates.all, names, strict=True):
            if variate.places[0] in sources:
                lines.append(law := self._variate_law(variate, name))
                roots += [] if law.op is Op.CONDITIONAL else [law.args[0]]
        lines += [build.equation(*_equated(n, self.value(v).term())) for n, v in pairs if n not in names]
        return lines, roots

    def assignments(self) -> list[tuple[Term, Array]]:
        """Each symbol, and each member of a family, with its value."""
        pairs = []
        for variable, value in self.values.items():
            if variable.op is Op.FAMILY:
                pairs += [(build.member(variable, build.number(k)), v) for k, v in enumerate(value, 1)]
            else:
                pairs.append((variable, value))
        return pairs

    def describe(self) -> list[Term | JointLaw]:
        """Statements and tables that pin the instance down. A function's first equation has the later
        ones as exceptions. Random variables in different laws or tables are independent, and say so."""
        pairs = self.assignments()
        lines: list[Term | JointLaw] = [
            build.equation(*_equated(name, self.formulas.get(name) or self.value(value).term()))
            for name, value in pairs
            if not self.space.used(value)
        ]
        lines += [
            line for name, function in self.functions.items() for line in _function_lines(name, function)
        ]
        components = self._components([pair for pair in pairs if self.space.used(pair[1])])
        groups = []
        for component in components:
            laws, roots = self._component_law(component)
            lines += laws
            groups += roots
        return lines + [build.independent(*groups)] * (len(groups) > 1)

    def _components(self, pairs: list[tuple[Term, Array]]) -> list[list[tuple[Term, Array]]]:
        components: list[tuple[set[int], list[tuple[Term, Array]]]] = []
        for pair in pairs:
            used = self.space.ancestry(pair[1])
            joined = [component for component in components if component[0] & used]
            components = [component for component in components if not component[0] & used]
            together = [*(other for _, others in joined for other in others), pair]
            components.append((used.union(*(sources for sources, _ in joined)), together))
        return [together for _, together in components]

    def _component_law(self, pairs: list[tuple[Term, Array]]) -> tuple[list[Term | JointLaw], list[Term]]:
        """The lines that give the law, and the groups of variables in them that are independent."""
        names, values = tuple(name for name, _ in pairs), [value for _, value in pairs]
        if self.space.uses_variates(*values):
            return self._hierarchy_law(pairs)
        used, normals = self.space.used(*values), self.space.used_normals(*values)
        group = names[0] if len(names) == 1 else build.node(Op.GROUP, *names)
        if not normals and self._is_short(values):
            return [self._table(names, values)], [group]
        if normals == used and all(affine_parts(self.space, cell) for cell in matrices.flatten(values)):
            return [self._normal_law(pairs)], [group]
        symbols = self._source_symbols()
        lines: list[Term | JointLaw] = [build.equation(*_equated(n, self.value(v).term())) for n, v in pairs]
        return lines + [self.source_law(index) for index in used], [symbols[index] for index in used]

    def _is_short(self, values: list[Array]) -> bool:
        try:
            return len(list(islice(self.space.outcomes(*values), _MOST_TABLE_ROWS + 1))) <= _MOST_TABLE_ROWS
        except Undecided:
            return False

    def source_law(self, index: int) -> Term | JointLaw:
        """The law of one of the independent sources in which random values are written."""
        symbol, source = self._source_symbols()[index], self.space.sources[index]
        if source.is_coin:
            return self._table((symbol,), [self.space.unknown(index)])
        return build.law(symbol, ZERO, Value(source.parameter).term(), "normal")

    def _table(self, names: tuple[Term, ...], values: list[Array]) -> JointLaw:
        masses: dict[tuple[Term, ...], Scalar] = {}
        for probability, outcome in self.space.outcomes(*values):
            row = tuple(Value(value).term() for value in outcome)
            masses[row] = masses.get(row, NIL) + probability
        return JointLaw(names, tuple((Value(mass).term(), row) for row, mass in masses.items()))

    def _normal_law(self, pairs: list[tuple[Term, Array]]) -> Term:
        stack = matrices.column(matrices.flatten([value for _, value in pairs]))
        moments = matrices.each(self.space.mean, stack), self.space.covariances(stack, stack)
        mean, covariance = (Value(moment).term() for moment in moments)
        parts = [part for name, value in pairs for part in _column_parts(name, value)]
        subject = build.matrix([[part] for part in parts])
        return build.law(_resized(subject, mean), mean, covariance, "normal")


def _is_reciprocal(space: ProbabilitySpace, index: int) -> bool:
    return index in space.variates.of_source and space.variates.of_source[index].reciprocal == index


def _entries_of(name: Term, variate: Variate) -> list[Term]:
    first = variate.components[0]
    rows, columns = first.law.shape(*first.parameters)
    return [name] if name.is_scalar else _entries(name, rows, columns)


def _column_parts(name: Term, value: Array) -> list[Term]:
    return [name] if name.is_column else _entries(name, *matrices.dimensions(value))


def _entries(name: Term, rows: int, columns: int) -> list[Term]:
    return [
        build.entry(name, build.number(i + 1), build.number(j + 1))
        for i in range(rows)
        for j in range(columns)
    ]


def _resized(name: Term, like: Term) -> Term:
    """The same node with a concrete shape, so that it can stand beside an explicit matrix."""
    return Term(name.op, name.args, name.data, like.shape)


def _equated(name: Term, value: Term) -> tuple[Term, Term]:
    return _resized(name, value), value


def _function_lines(name: str, function: Function) -> list[Term]:
    general = build.node(Op.APPLY, *function.parameters, data=name, shape=function.formula.shape)
    lines = [build.equation(general, function.formula)]
    for point, value in function.table:
        call = build.node(Op.APPLY, *(Value(argument).term() for argument in point), data=name)
        lines.append(build.equation(*_equated(call, Value(value).term())))
    return lines


def evaluate(term: Term, instance: Instance) -> Value:
    """Raises `Undefined` if the term has no meaning in the instance, and `Undecided` if we cannot tell."""
    if term.op not in RULES or term.op is Op.FAMILY:
        raise Undecided("only an expression has a value")
    with scalars.precise():
        return instance.value(instance.scope()(term))
