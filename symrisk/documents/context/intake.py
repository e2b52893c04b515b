"""Turning what the text says of its names into facts, declarations and remarks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symrisk.documents.context import idioms, trees, withdrawals
from symrisk.documents.context.facts import Context, Extent, Fact, Remark, Scope, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.prose.descriptions import Description, Polarity, Trait
from symrisk.documents.sources.text import Excerpt
from symrisk.reading import Node, Tag
from symrisk.reading.resolver.symbols import Form, Level
from symrisk.reading.resolver.tree import (
    ONE,
    TWO,
    ZERO,
    Call,
    Declared,
    Distributed,
    Expr,
    Independent,
    Moment,
    Norm,
    Power,
    Property,
    Relation,
    Transpose,
    Variable,
    variable,
)
from symrisk.reading.statements import set_parts
from symrisk.reading.syntax import items

_FORMS = {
    Trait.SCALAR: Form.SCALAR,
    Trait.VECTOR: Form.VECTOR,
    Trait.MATRIX: Form.MATRIX,
    Trait.SQUARE: Form.MATRIX,
}
_SIGNS = {
    Trait.POSITIVE: ">",
    Trait.NONNEGATIVE: ">=",
    Trait.NEGATIVE: "<",
    Trait.NONPOSITIVE: "<=",
    Trait.NONZERO: "!=",
}
_MOMENTS = {Trait.MEAN: "E", Trait.CENTRED: "E", Trait.VARIANCE: "Var", Trait.DEVIATION: "Var"}
_JOINT = (Trait.INDEPENDENT, Trait.UNCORRELATED, Trait.IID)
_STATISTICS = (Trait.MEAN_OF, Trait.VARIANCE_OF, Trait.SAMPLE_VARIANCE_OF)
_SAYING_NOTHING = (Trait.ORDINARY, Trait.ARBITRARY, Trait.EVENT, Trait.ROWS)
_REMARKS = (Trait.UNREAD, Trait.FUNCTION, Trait.COMPLEX)


class Intake:
    """For one place in the text, and one scope."""

    def __init__(
        self, context: Context, formulas: Formulas, place: Excerpt, scope: Scope, standing: Standing
    ) -> None:
        self.context, self.formulas = context, formulas
        self.place, self.scope, self.standing = place, scope, standing

    def assume(self, statement: Expr) -> None:
        if self.scope.extent is not Extent.SENTENCE:
            withdrawals.supersede(statement, self.context)
        self.context.add(Fact(statement, self.standing, self.scope, self.place))
        is_moment = trees.is_equation(statement) and isinstance(statement.args[0], Moment)
        if isinstance(statement, Distributed) or is_moment and not trees.is_about_chance(statement.args[1]):
            self._declare_parameters(statement)
        if isinstance(statement, Distributed | Independent):
            self._declare(
                statement.args[:1] if isinstance(statement, Distributed) else statement.args,
                Declared(random=True),
            )

    def _declare_parameters(self, statement: Expr) -> None:
        """A plain name that is a mean or a variance is fixed, unless it has a law of its own."""
        declared = self.context.declared()
        for parameter in statement.args[1:]:
            name = parameter.base if isinstance(parameter, Power) else parameter
            if isinstance(name, Variable) and declared.get(name.symbol, Declared()).random is None:
                self._declare([name], Declared(random=False))

    def _declare(self, subjects: Sequence[Expr], declared: Declared) -> None:
        for symbol in filter(None, map(trees.symbol_of, subjects)):
            self.context.declare(symbol, declared, self.scope)

    def remark(
        self, subjects: Sequence[Expr], trait: Trait = Trait.UNREAD, polarity: Polarity = Polarity.AFFIRMED
    ) -> None:
        self.context.remarks += [Remark(stem, trait, polarity, self.scope) for stem in trees.names(*subjects)]

    def membership(self, subjects: Sequence[Expr], space: Node) -> None:
        """x ∈ ℝⁿ, and the like. Any other set is a property that is not read."""
        base, sign, powers = set_parts(space)
        sizes = [size for power in powers for size in self._sizes(power)]
        is_symmetric = base.is_name(r"\mathbb{S}") and len(sizes) == 1
        if is_symmetric or base.is_name(r"\mathbb{R}", "R") and len(sizes) < 3:
            self._shape(subjects, sizes * 2 if is_symmetric else sizes)
            word = {"++": "positive definite", "+": "positive semidefinite"}.get(sign, "symmetric")
            for subject in subjects if is_symmetric or sign and not sizes else ():
                self.assume(Property((subject,), word) if is_symmetric else Relation((subject, ZERO), ">="))
        elif space.kind is Tag.GROUP and len(space.args) == 2 and space.text != r"\{\}":
            low, high = map(self.formulas.tree, space.args)
            for subject in subjects:
                self.assume(Relation((subject, low), ">" if space.text[0] == "(" else ">="))
                self.assume(Relation((subject, high), "<" if space.text[1] == ")" else "<="))
        else:
            self.remark(subjects)
            if base.is_name(r"\mathbb{C}"):
                self.remark(subjects, Trait.COMPLEX)

    def _sizes(self, written: Node) -> list[Expr]:
        inner = written.args[0] if written.kind is Tag.GROUP and len(written.args) == 1 else written
        return [self.formulas.tree(size) for size in items(inner, Tag.TIMES)]

    def _shape(self, subjects: Sequence[Expr], sizes: Sequence[Expr]) -> None:
        sizes = sizes[:1] if list(sizes[1:]) == [ONE] else sizes[:2]
        self._declare(subjects, Declared((Form.SCALAR, Form.VECTOR, Form.MATRIX)[len(sizes)], tuple(sizes)))

    def describe(self, subjects: Sequence[Expr], description: Description, value: Node | None) -> None:
        trait = description.trait
        if description.polarity is Polarity.DENIED:
            self._deny(subjects, trait)
        elif trait in _REMARKS or description.polarity is Polarity.QUALIFIED:
            self.remark(subjects, trait, description.polarity)
        elif trait is Trait.SHAPE and value:
            self.membership(subjects, value) if set_parts(value)[0].is_name(r"\mathbb{R}") else self._shape(
                subjects, self._sizes(value)
            )
        elif trait in _FORMS:
            self._declare(subjects, Declared(_FORMS[trait]))
        elif trait in (Trait.RANDOM, Trait.FIXED):
            self._declare(subjects, Declared(random=trait is Trait.RANDOM))
        elif trait in _JOINT:
            self._jointly([*subjects, *([self.formulas.tree(value)] if value else [])], trait)
        elif trait not in _SAYING_NOTHING:
            for subject in subjects:
                self._property(subject, trait, self.formulas.tree(value) if value else ZERO)

    def _deny(self, subjects: Sequence[Expr], trait: Trait) -> None:
        withdrawals.deny(trees.names(*subjects), trait, self.context)
        self.remark(subjects, trait, Polarity.DENIED)
        if trait is Trait.UNCORRELATED:
            self.remark(subjects, Trait.INDEPENDENT, Polarity.DENIED)

    def _jointly(self, subjects: list[Expr], trait: Trait) -> None:
        names = [subject for subject in subjects if isinstance(subject, Variable | Call)]
        declared = self.context.declared()
        are_random = all(declared.get(name.symbol, Declared()).random is not False for name in names)
        if not are_random or len(names) < 2 and not (names and names[0].args):
            self.remark(subjects)
        elif trait is not Trait.UNCORRELATED:
            self.assume(Independent(tuple(names)))
        elif len(names) == 2:
            self.assume(trees.equation(Moment(tuple(names), "Cov", 2), ZERO))
        else:
            self.remark(subjects)

    def _property(self, subject: Expr, trait: Trait, value: Expr) -> None:
        if trait in _MOMENTS:
            self._declare([subject], Declared(random=True))
            value = Power((value, TWO)) if trait is Trait.DEVIATION else value
            self.assume(trees.equation(Moment((subject,), _MOMENTS[trait]), value))
        elif trait in _SIGNS:
            self.assume(Relation((subject, ZERO), _SIGNS[trait]))
        elif trait is Trait.UNIT:
            self.assume(trees.equation(Norm((subject,)), ONE))
        elif trait is Trait.EIGENVALUES:
            for fact in idioms.spectrum(subject, value, self.context):
                self.context.add(replace(fact, scope=self.scope, place=self.place))
        elif trait in _STATISTICS:
            self._statistic(subject, trait, value)
        else:
            self._of_a_matrix(subject, trait)

    def _statistic(self, subject: Expr, trait: Trait, of: Expr) -> None:
        if not isinstance(of, Variable):
            return
        member, count = self.formulas.samples.get(of.symbol.stem) or (
            of.symbol._replace(indices=(Level.SUB,)),
            variable("n"),
        )
        if trait is Trait.SAMPLE_VARIANCE_OF:
            self.assume(trees.equation(subject, idioms.sample_variance(member, count)))
        elif of.args and trait is Trait.MEAN_OF and not subject.args:
            self.assume(trees.equation(subject, idioms.sample_mean(member, count)))
        else:
            self.assume(trees.equation(Moment((of,), "E" if trait is Trait.MEAN_OF else "Var"), subject))

    def _of_a_matrix(self, subject: Expr, trait: Trait) -> None:
        """Of anything else, such as two vectors that are orthogonal, these words mean something else."""
        symbol = trees.symbol_of(subject.operand if isinstance(subject, Transpose) else subject)
        declared = self.context.declared().get(symbol, Declared()) if symbol else Declared()
        is_matrix = declared.form is Form.MATRIX or declared.form is None and symbol and symbol.is_capital
        if not is_matrix or declared.random and trait is Trait.SYMMETRIC:
            self.remark([subject])
            return
        is_oblong = len(set(declared.sizes)) == 2
        if is_oblong and trait is Trait.DIAGONAL:
            self.remark([subject])
            return
        self._declare([subject], Declared(Form.MATRIX))
        word = Trait.ORTHONORMAL_COLUMNS if trait is Trait.ORTHOGONAL and is_oblong else trait
        self.assume(Property((subject,), word.value))
