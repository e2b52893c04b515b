"""What every reader of the field takes for granted, although the text does not say it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Condition, Context, Extent, Fact, Objective, Scope, Standing
from symrisk.documents.context.rules import Rule, substituted
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.symbols import Label, Level
from symrisk.reading.resolver.tree import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Declared,
    Derivative,
    Distributed,
    Divide,
    Entry,
    Expr,
    Matrix,
    Moment,
    Multiply,
    Negate,
    Operation,
    Power,
    Property,
    Stacked,
    Sum,
    Transpose,
    Unstated,
    Variable,
    rewritten,
    variable,
    walk,
)

ALWAYS = Scope(Extent.DOCUMENT)
_INDEX = variable("i")
Samples = Mapping[Symbol, tuple[Symbol, Expr]]  # for a stem: the symbol of its members, and their number


def guessed(statement: Expr, words: str, given: str = "") -> Fact:
    return Fact(statement, Standing.GUESSED, ALWAYS, None, (Condition(words, given),))


def samples_in(roots: Sequence[Expr]) -> Samples:
    """The families that are summed from 1 to some count."""
    found: dict[Symbol, tuple[Symbol, Expr]] = {}
    for total in (
        part for part in walk(*roots) if isinstance(part, Sum) and not isinstance(part.last, Unstated)
    ):
        for member in walk(total.body):
            if isinstance(member, Variable) and member.args == (total.variable,):
                found.setdefault(member.symbol.stem, (member.symbol, total.last))
    return found


def _total(body: Expr, count: Expr) -> Sum:
    return Sum((_INDEX, body, ONE, count))


def sample_mean(member: Symbol, count: Expr) -> Expr:
    return Divide((_total(Variable((_INDEX,), member), count), count))


def sample_variance(member: Symbol, count: Expr) -> Expr:
    deviation = Add((Variable((_INDEX,), member), Negate((sample_mean(member, count),))))
    return Divide((_total(Power((deviation, TWO)), count), Add((count, Negate((ONE,))))))


def conventions(
    name: Variable, goal: Expr, samples: Samples, definition_of: Callable[[Symbol], Rule | None]
) -> Iterator[Rule]:
    """A bar is the mean of a sample, and μ_X and σ_X are the mean and the deviation of a random variable.

    A member of a whole that has a definition is that member of the definition. Bold is often left off.
    """
    symbol = name.symbol
    if name.args:
        wholes = (definition_of(symbol._replace(indices=(), bold=bold)) for bold in (False, True))
        beside = (part for part in walk(goal) if isinstance(part, Variable) and part.args == name.args)
        samples = {
            part.symbol.stem: (part.symbol, ONE) for part in beside if part.symbol.stem != symbol.stem
        } or samples
        for whole in (rule for rule in wholes if rule and not rule.fact.is_value):
            yield Rule(name, _member(whole.value, name.args, samples), whole.fact)
    elif careless := definition_of(symbol._replace(bold=not symbol.bold)):
        same = Condition(f"{symbol.latex} is {careless.pattern!r}")
        fact = replace(careless.fact, conditions=(*careless.fact.conditions, same))
        yield from [Rule(name, careless.value, fact)] if symbol not in trees.mentioned(careless.value) else ()
    elif meaning := _barred(symbol, goal, samples) or _moment_of_label(symbol, goal):
        value, words, latex = meaning
        fact = guessed(
            trees.equation(name, value), f"{symbol.latex} is {words}", f"{symbol.latex} := {latex}"
        )
        yield Rule(name, value, fact)


def _member(whole: Expr, indices: tuple[Expr, ...], samples: Samples) -> Expr:
    """y = a + bx + ε, said of whole samples, is y_i = a + b x_i + ε_i."""
    if (
        any(symbol.is_capital and symbol.stem not in samples for symbol in trees.mentioned(whole))
        or indices[1:]
    ):
        return Entry((whole, *indices))

    def change(part: Expr) -> Expr | None:
        is_sample = isinstance(part, Variable) and not part.args and part.symbol.stem in samples
        return (
            Variable(indices, samples[part.symbol.stem][0])
            if is_sample and isinstance(part, Variable)
            else None
        )

    members = rewritten(whole, change)
    return Entry((whole, *indices)) if members == whole else members


def _barred(symbol: Symbol, goal: Expr, samples: Samples) -> tuple[Expr, str, str] | None:
    if symbol.accents[-1:] != (r"\bar",):
        return None
    plain = symbol._replace(accents=symbol.accents[:-1]).stem
    for stem in (plain, plain._replace(labels=())):  # the n of X̄ₙ
        own = samples_in([goal])
        member, count = (
            own.get(stem) or samples.get(stem) or (stem._replace(indices=(Level.SUB,)), variable("n"))
        )
        is_labelled = stem != plain and [label.latex for label in plain.labels] != [repr(count)]
        if (stem in own or stem in samples or not stem.labels) and not is_labelled:
            latex = rf"\frac{{1}}{{{count!r}}} \sum_{{i=1}}^{{{count!r}}} {member.latex}_i"
            return sample_mean(member, count), f"the mean of the {member.latex}_i", latex
    return None


def _moment_of_label(symbol: Symbol, goal: Expr) -> tuple[Expr, str, str] | None:
    if symbol.letter not in (r"\mu", r"\sigma") or len(symbol.labels) != 1 or symbol.accents:
        return None
    averaged = (
        part for moment in walk(goal) if isinstance(moment, Moment) for part in walk(*moment.arguments)
    )
    label = symbol.labels[0].latex.lower()
    for name in (part for part in averaged if isinstance(part, Variable) and not part.args):
        if label in (name.symbol.latex.lower(), name.symbol.stem.latex.lower()):
            latex = name.symbol.latex
            if symbol.letter == r"\mu":
                return Moment((name,), "E"), f"the mean of {latex}", f"E[{latex}]"
            deviation = Operation((Moment((name,), "Var"),), "sqrt")
            return deviation, f"the standard deviation of {latex}", rf"\sqrt{{\operatorname{{Var}}({latex})}}"
    return None


def decomposition(product: Expr) -> Iterator[tuple[Expr, str]]:
    """The properties of the factors of U D Vᵀ, which the text calls a singular value or spectral
    decomposition.
    """
    match product:
        case Multiply(
            args=(Variable() as left, Variable() as middle, Transpose(args=(Variable() as right,)))
        ):
            yield Property((right,), "orthogonal"), f"{right.symbol.latex} is orthogonal"
            yield Property((middle,), "diagonal"), f"{middle.symbol.latex} is diagonal"
            if left != right:
                yield Property((left,), "orthonormal columns"), f"{left.symbol.latex} has orthonormal columns"


def stationarity(goal: Expr, objective: Objective, context: Context) -> list[Fact]:
    """The derivative of the objective vanishes at the hatted or starred names of the goal."""
    plain = {symbol: Variable((), symbol) for symbol in trees.mentioned(objective.body) if not symbol.indices}
    optimal: dict[Symbol, Expr] = {}
    for symbol in sorted(trees.mentioned(goal), key=repr):
        labels = tuple(label for label in symbol.labels if label.level is Level.SUB and label.latex.isdigit())
        is_marked = r"\hat" in symbol.accents or any(label.latex == "*" for label in symbol.labels)
        unmarked = symbol._replace(accents=(), labels=labels)
        if is_marked and not symbol.indices and (own := symbol if symbol in plain else unmarked) in plain:
            optimal[own] = Variable((), symbol)
    body = substituted(objective.body, optimal)
    return [
        Fact(
            trees.equation(Derivative((point, body, point)), ZERO),
            Standing.GUESSED,
            context.lasting,
            objective.place,
            (Condition(f"the objective on line {objective.place.line} is stationary in {point!r}"),),
        )
        for point in optimal.values()
    ]


def with_variance(law: Distributed, context: Context) -> Distributed:
    """N(μ, σ) has the standard deviation σ, and so has any normal law where the text says so."""
    if law.law != "normal" or len(law.parameters) != 2:
        return law
    spread = law.parameters[1]
    is_sigma = isinstance(spread, Variable) and spread.symbol.letter == r"\sigma"
    return (
        law.with_args((*law.args[:2], Power((spread, TWO))))
        if is_sigma or context.normals_take_deviations
        else law
    )


def fonts(goal: Expr) -> Iterator[Rule]:
    """Bold is often left off: a plain letter that only one side has may be the bold one of the other."""
    left, right = (set(walk(*sides)) for sides in (goal.args[:1], goal.args[1:]))
    for name in dict.fromkeys(
        part for part in walk(goal) if isinstance(part, Variable) and not part.symbol.bold
    ):
        bold = replace(name, symbol=name.symbol._replace(bold=True))
        if bold in left | right and not (name in left & right and bold in left & right):
            yield Rule(
                name, bold, guessed(trees.equation(name, bold), f"{name!r} is {bold!r}"), is_exact=True
            )


def gradients(goal: Expr, facts: Sequence[Fact]) -> Iterator[Rule]:
    """The gradient of f(θ) is the column of the partial derivatives of f(θ_0, θ_1), if that is what was
    defined.
    """
    for gradient in (part for part in walk(goal) if isinstance(part, Derivative) and part.order == 1):
        function = trees.symbol_of(gradient.body)
        for fact in (
            facts
            if function and trees.mentioned(*gradient.body.args) == trees.mentioned(gradient.variable)
            else ()
        ):
            call = fact.statement.args[0]
            if (
                isinstance(call, Call)
                and function
                and call.symbol.stem == function.stem
                and call.symbol.arity > 1
            ):
                letters = {symbol.letter for symbol in trees.mentioned(gradient.variable, *call.arguments)}
                if len(letters) == 1:
                    column = Matrix(tuple(Derivative((name, call, name)) for name in call.arguments), 1)
                    yield Rule(gradient, column, fact, is_exact=True)
                break


def spectrum(matrix: Expr, eigenvalue: Expr, context: Context) -> Iterator[Fact]:
    """A symmetric matrix with given eigenvalues is Q diag(e) Qᵀ, for some orthogonal Q."""
    symbol = trees.symbol_of(matrix)
    sizes = context.declared().get(symbol, Declared()).sizes if symbol else ()
    if sizes and isinstance(eigenvalue, Variable) and len(eigenvalue.args) == 1:
        basis = Variable((), Symbol("Q", labels=(Label(Level.SUB, repr(matrix)),)))
        values = Operation((Stacked((_INDEX, eigenvalue.with_args([_INDEX]), ONE, sizes[0]), False),), "diag")
        words = f"{matrix!r} is symmetric"
        yield guessed(trees.equation(matrix, Multiply((basis, values, Transpose((basis,))))), words)
        yield guessed(Property((basis,), "orthogonal"), words)
