"""What a proof from little context took for granted, although the text around it says otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Condition, Context, Extent, Fact, Standing
from symrisk.documents.judging.trials import Fit, Trial
from symrisk.documents.prose.descriptions import Trait
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.symbols import Form
from symrisk.reading.resolver.tree import (
    ONE,
    Add,
    Call,
    Declared,
    Derivative,
    Expr,
    Negate,
    Norm,
    Operation,
    Power,
    Relation,
    Variable,
    free_symbols,
    walk,
)

_NOISES = (r"\varepsilon", r"\epsilon", "e", "u")


def drops_a_dependence(goal: Expr, context: Context) -> bool:
    """Whether a derivative holds constant a name that the text defines by way of its variable."""
    return any(_is_tied(held, variable, context) for held, variable in _held(goal))


def is_misread(trial: Trial, context: Context) -> bool:
    """Whether it would be read as real although it is complex, or as constant although it is a function."""
    goal = trial.goal
    is_ordered = not trees.is_equation(goal) or any(isinstance(part, Norm | Operation) for part in walk(goal))
    is_complex = is_ordered and context.is_said(Trait.COMPLEX, trees.names(goal, trial.statement))
    return is_complex or context.is_said(Trait.FUNCTION, frozenset(held.stem for held, _ in _held(goal)))


def caveats(trial: Trial, context: Context) -> Iterator[Condition]:
    goal = trial.goal
    yield from (fact.still_applies for fact in trial.used if _may_have_ended(fact))
    yield from _scalar_capitals(trial, context)
    has_plain_norm = any(isinstance(part, Norm) and not part.order for part in walk(goal))
    if has_plain_norm and context.other_norm and context.other_norm.is_open:
        yield Condition("a norm without a subscript is the Euclidean one")
    for held, variable in dict.fromkeys(_held(goal)):
        if context.remarks_on(frozenset([held.stem])):
            yield Condition(f"{held.latex} does not vary with {variable.latex}")
    inverses = [
        part.base for part in walk(goal) if isinstance(part, Power) and part.exponent == Negate((ONE,))
    ]
    inverted = trees.names(*inverses)
    if context.remarks_on(inverted) or _has_bounded_sizes(inverted, context):
        yield Condition("the inverses exist")


def _may_have_ended(fact: Fact) -> bool:
    """Outside a theorem or an example, words that were not read may have ended a hypothesis."""
    is_loose = fact.scope.extent in (Extent.DOCUMENT, Extent.SECTION)
    is_earlier = fact.paragraph is not None and not fact.paragraph.is_open
    if fact.is_value and fact.standing is not Standing.DECLARED:
        return fact.standing is Standing.ASSUMED or is_loose and is_earlier  # the former was only mentioned
    return fact.standing is Standing.ASSUMED and bool(fact.subjects) and is_loose and is_earlier


def _scalar_capitals(trial: Trial, context: Context) -> Iterator[Condition]:
    """Capitals that nothing describes were taken as scalars. It matters if matrices would not do."""
    if not isinstance(trial.fit, Fit) or trees.is_about_chance(trial.goal):
        return
    declared, shapes = context.declared(), trial.fit.shapes.of
    free = (s for s in free_symbols(trial.goal) if s.is_capital and not s.arity and s not in declared)
    scalars = sorted((s for s in free if set(shapes.get(s, ())) <= {ONE}), key=repr)
    if len(scalars) > 1:
        as_matrices = {**declared, **dict.fromkeys(scalars, Declared(Form.MATRIX))}
        background = trial.backgrounds[0]._replace(declared=as_matrices)
        if replace(trial, backgrounds=[background]).holds is False:
            yield Condition(f"{', '.join(symbol.latex for symbol in scalars)} are scalars")


def _held(goal: Expr) -> Iterator[tuple[Symbol, Symbol]]:
    """Each name that a derivative holds constant, with the variable of that derivative."""
    for derivative in (part for part in walk(goal) if isinstance(part, Derivative)):
        variable = trees.symbol_of(derivative.variable)
        names = (symbol for symbol in free_symbols(derivative.body) if not symbol.arity)
        if variable is not None and variable.stem in trees.stems(derivative.body):
            yield from ((name, variable) for name in names if name.stem != variable.stem)
        elif variable is not None and not trees.symbol_of(derivative.body):
            yield from ((name, variable) for name in names)


def _is_tied(held: Symbol, variable: Symbol, context: Context) -> bool:
    definitions = [fact for fact in context.facts if fact.is_in_force and _is_definition(fact)]
    reached, pending = {held.stem}, [held.stem]
    while pending:
        stem = pending.pop()
        values = [f.statement.args[1] for f in definitions if _defined_stem(f) == stem]
        new = set(trees.stems(*values[-1:])) - reached
        reached |= new
        pending += new
    return variable.stem in reached


def _defined_stem(fact: Fact) -> Symbol | None:
    name = fact.statement.args[0]
    return name.symbol.stem if isinstance(name, Variable) else None


def _is_definition(fact: Fact) -> bool:
    """A model such as y = Xβ + ε is none: the data stay as they are when β is varied."""
    if fact.standing is Standing.GUESSED or not trees.is_equation(fact.statement):
        return False
    value = fact.statement.args[1]
    summands = value.args if isinstance(value, Add) else ()
    return not any(isinstance(part, Variable | Call) and part.symbol.letter in _NOISES for part in summands)


def _has_bounded_sizes(names: frozenset[Symbol], context: Context) -> bool:
    """With p > n, the XᵀX of an n×p matrix is singular."""
    declared = context.declared(only_in_force=True).items()
    sizes = trees.names(*(size for symbol, said in declared if symbol.stem in names for size in said.sizes))
    bounds = (f for f in context.facts if f.is_in_force and isinstance(f.statement, Relation))
    return any(not trees.is_equation(f.statement) and len(f.names & sizes) > 1 for f in bounds)
