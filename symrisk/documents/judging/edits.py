"""The small edits that would undo a slip, each drawn from the step's own symbols."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from itertools import islice, pairwise
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.tree import (
    ONE,
    TWO,
    Add,
    Divide,
    Expr,
    Multiply,
    Negate,
    Number,
    Power,
    Variable,
)

_MINUS_ONE = Negate((ONE,))
_TAKES_A_SCRIPT = re.compile(r"\\?[A-Za-z]+|\d|[^^]*[)\]|}]|\\?[A-Za-z]+_\w")
_MOST_OTHERS = 8


class Kind(Enum):
    SIGN = "a sign"
    POWER = "a power"
    INVERSE = "an inverse"
    NUMBER = "a number"
    BRACKETS = "brackets"
    FACTOR = "a factor"
    TRANSPOSE = "a transpose"
    ORDER = "the order of factors"
    INDEX = "an index"
    BOUND = "a limit of a sum"
    OPERATOR = "an operator"
    LETTER = "a letter"
    TERM = "a term"
    MISSING_TERM = "a missing term"


class Weight(Enum):
    """How seldom a true step is one such edit away from an identity."""

    TELLING = auto()  # a sign, a power, a number
    SUGGESTIVE = auto()  # a transpose, an index: a property such as symmetry may explain these
    WEAK = auto()  # a term, a letter: a true step that uses a fact looks just so


class Change(NamedTuple):
    """`spellings` are texts that may stand for `new`; which is right depends on the brackets around `old`."""

    kind: Kind
    old: Expr
    new: Expr
    spellings: tuple[str, ...] = ()


class Edit(NamedTuple):
    change: Change
    weight: Weight
    side: int
    goal: Expr  # after the edit


def edits(goal: Expr, sides: Sequence[int], weight: Weight, scalars: Container[Expr] = ()) -> Iterator[Edit]:
    """Edits of some sides, first of the parts that the other side lacks. Many make no sense."""
    rules = _RULES[weight]
    stock = _Stock(goal, scalars)
    for is_shared in (False, True):
        for side in sides:
            others = set(tree.walk(*goal.args[:side], *goal.args[side + 1 :]))
            for part, parent, rebuilt in _places(goal.args[side], goal):
                if (part in others and parent in others) == is_shared:
                    for change in (change for rule in rules for change in rule(part, parent, stock)):
                        args = (*goal.args[:side], rebuilt(change.new), *goal.args[side + 1 :])
                        yield Edit(change, weight, side, goal.with_args(args))


Rebuild = Callable[[Expr], Expr]


def _places(
    expr: Expr, parent: Expr, rebuilt: Rebuild = lambda new: new
) -> Iterator[tuple[Expr, Expr, Rebuild]]:
    """Each part that stands for a value, with its parent, and a function that rebuilds the whole around
    it.
    """
    yield expr, parent, rebuilt
    for position in _operands(expr):

        def with_part(new: Expr, position: int = position) -> Expr:
            return rebuilt(expr.with_args((*expr.args[:position], new, *expr.args[position + 1 :])))

        yield from _places(expr.args[position], expr, with_part)


def _operands(expr: Expr) -> range:
    if isinstance(expr, tree.Binder):
        return range(1, 2)
    if isinstance(expr, tree.Call):
        return range(len(expr.indices), len(expr.args))
    if isinstance(expr, tree.Entry):
        return range(1)
    is_leaf = isinstance(expr, Variable | tree.Constant | tree.Relation)
    return range(0 if is_leaf else expr.count if isinstance(expr, tree.Moment) else len(expr.args))


class _Stock:
    """The symbols and numbers of a step."""

    def __init__(self, goal: Expr, scalars: Container[Expr]) -> None:
        self.scalars = scalars  # the parts that no transpose or reordering changes
        parts = list(dict.fromkeys(tree.walk(goal)))
        indices = trees.index_symbols(goal)
        variables = [part for part in parts if isinstance(part, Variable)]
        self.indices = [part for part in variables if part.symbol in indices][:_MOST_OTHERS]
        self.letters = [part for part in variables if part.symbol not in indices and part.symbol.is_letter][
            :_MOST_OTHERS
        ]
        self.numbers = [part.value for part in parts if isinstance(part, Number)][:_MOST_OTHERS]
        limits = [part.last for part in parts if isinstance(part, tree.Sum)]
        self.counts = [part for part in variables if part in limits or part.symbol.latex in ("n", "N")]


def _text(expr: Expr) -> str:
    return expr.at.source[slice(*trees.span(expr))]


def _scripted(expr: Expr, script: str) -> tuple[str, ...]:
    text = _text(expr)
    bracketed = f"({text}){script}"
    return (text + script, bracketed) if _TAKES_A_SCRIPT.fullmatch(text) else (bracketed, text + script)


def _is_whole(part: Expr, parent: Expr) -> bool:
    """Whether a sign or a factor would be written before it."""
    if isinstance(parent, Power):
        return part is parent.exponent
    return not isinstance(parent, Multiply | Negate | tree.Transpose) and not isinstance(part, tree.Relation)


def _signs(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    if isinstance(part, Negate):
        text = _text(part).removeprefix("-").strip()
        yield Change(Kind.SIGN, part, part.operand, (f"+ {text}", text))
    elif _is_whole(part, parent):
        yield Change(Kind.SIGN, part, Negate((part,)), (f"- {_text(part)}", f"-({_text(part)})"))


def _powers(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    is_raised = isinstance(parent, Power) and trees.is_number(parent.exponent)
    if isinstance(part, Power) and isinstance(trees.unsigned(part.exponent), Number):
        base, kind = part.base, Kind.INVERSE if part.exponent == _MINUS_ONE else Kind.POWER
        yield Change(kind, part, base, (_text(base), f"({_text(base)})"))
        power = _value(part.exponent)
        for other in dict.fromkeys((power + 1, power - 1, 2 * power, -power, power / 2)):
            if other not in (0, 1) and other.denominator == 1:
                script = f"^{other}" if 0 < other < 10 else f"^{{{other}}}"
                yield Change(Kind.POWER, part, Power((base, tree.number(other))), _scripted(base, script))
    elif not is_raised and not isinstance(part, Negate | tree.Relation | Power | Number):
        yield Change(Kind.POWER, part, Power((part, TWO)), _scripted(part, "^2"))
        yield Change(Kind.INVERSE, part, Power((part, _MINUS_ONE)), _scripted(part, "^{-1}"))


def _brackets(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    """A power that should take in the factor before its base."""
    for position, (first, second) in enumerate(pairwise(part.args if isinstance(part, Multiply) else ())):
        if isinstance(second, Power):
            before, after = part.args[:position], part.args[position + 2 :]
            raised = Power((Multiply((first, second.base)), second.exponent))
            exponent = _text(second.exponent).strip("{}")
            text = f"({_factor_text(first)} {_factor_text(second.base)})^{{{exponent}}}"
            spelling = " ".join([*map(_factor_text, before), text, *map(_factor_text, after)])
            yield Change(Kind.BRACKETS, part, _product((*before, raised, *after)), (spelling,))


def _value(number: Expr) -> Fraction:
    if isinstance(number, Number):
        return number.value
    return -_value(number.args[0])


def _numbers(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    if isinstance(part, Number) and part.value:
        value = part.value
        others: tuple[Fraction, ...] = (value / 2, 2 * value, value - 1, value + 1)
        if not (isinstance(parent, Power) and part is parent.exponent):  # a high power makes a term vanish
            others += (value**2, value + 10, *stock.numbers)
        for other in dict.fromkeys(others):
            if other.denominator == 1 and other != value and (other > 1 or other == 1 and value > 1):
                yield Change(Kind.NUMBER, part, tree.number(other), (str(other),))
        if isinstance(parent, tree.Relation):
            yield Change(Kind.NUMBER, part, tree.ZERO, ("0",))
    if isinstance(parent, Add) and trees.unsigned(part) == ONE:
        yield Change(Kind.TERM, part, tree.ZERO, ("",))


def _scalings(part: Expr, parent: Expr, factors: Sequence[Expr]) -> Iterator[Change]:
    if not isinstance(part, Negate) and (_is_whole(part, parent) or isinstance(parent, Negate)):
        for factor in factors:
            text, written = _factor_text(part), _text(factor) or "2"
            yield Change(Kind.FACTOR, part, Multiply((factor, part)), (f"{written} {text}",))
            yield Change(Kind.FACTOR, part, Divide((part, factor)), (rf"\frac{{1}}{{{written}}} {text}",))


def _twos(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    """Of one term. A whole side that is off by 2 may have been rescaled."""
    if isinstance(parent, Add | Negate):
        yield from islice(_scalings(part, parent, [TWO]), 1)


def _counts(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    """What leaves a sum, a product or a determinant does so once for each term."""
    yield from _scalings(part, parent, stock.counts)
    for count in stock.counts if isinstance(part, Variable | Power | Number) else ():
        yield Change(Kind.POWER, part, Power((part, count)), _scripted(part, f"^{_text(count)}"))


def _factors(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    yield from _scalings(part, parent, [TWO, *stock.letters[: _MOST_OTHERS // 2]])
    if isinstance(part, Divide):
        flipped = rf"\frac{{{_text(part.denominator)}}}{{{_text(part.numerator)}}}"
        yield Change(Kind.FACTOR, part, Divide(part.args[::-1]), (flipped,))


def _transposes(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    if part in stock.scalars:
        return
    if isinstance(part, tree.Transpose):
        yield Change(Kind.TRANSPOSE, part, part.operand, (_text(part.operand), f"({_text(part.operand)})"))
    elif not isinstance(parent, tree.Transpose) and not isinstance(part, Number | Negate | tree.Constant):
        yield Change(Kind.TRANSPOSE, part, tree.Transpose((part,)), _scripted(part, "^T"))


def _orders(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    for position, (first, second) in enumerate(pairwise(part.args if isinstance(part, Multiply) else ())):
        if first in stock.scalars or second in stock.scalars:
            continue
        args = (*part.args[:position], second, first, *part.args[position + 2 :])
        yield Change(
            Kind.ORDER,
            part,
            Multiply(args),
            ("".join(map(_factor_text, args)), " ".join(map(_factor_text, args))),
        )


def _factor_text(factor: Expr) -> str:
    return (
        f"({_text(factor)})" if isinstance(factor, Add) and not _text(factor).endswith(")") else _text(factor)
    )


def _letters(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    if isinstance(part, Variable | Number) and not isinstance(parent, tree.Relation):
        others = (other for other in stock.letters if other != part and len(other.args) == len(part.args))
        yield from (Change(Kind.LETTER, part, other, (_text(other),)) for other in others)


def _indices(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    for position, index in enumerate(part.args if isinstance(part, Variable) else ()):
        for other in (other for other in stock.indices if other != index):
            new = part.with_args((*part.args[:position], other, *part.args[position + 1 :]))
            before, after = (
                _text(part)[: index.at.start - part.at.start],
                _text(part)[index.at.end - part.at.start :],
            )
            yield Change(Kind.INDEX, part, new, (before + _text(other) + after,))


def _bounds(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    if isinstance(part, tree.Sum) and isinstance(part.first, Number):
        for first in (part.first.value - 1, part.first.value + 1):
            new = part.with_args((*part.args[:2], tree.number(first), *part.args[3:]))
            text = re.sub(rf"=\s*{part.first.value}", f"={first}", _text(part), count=1)
            yield Change(Kind.BOUND, part, new, (text,))


def _operators(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    for cut in range(1, len(part.args) if isinstance(part, Multiply) else 0):
        first, second = (_product(half) for half in (part.args[:cut], part.args[cut:]))
        texts = [" ".join(map(_factor_text, half)) for half in (part.args[:cut], part.args[cut:])]
        yield Change(Kind.OPERATOR, part, Add((first, second)), (" + ".join(texts),))
        yield Change(Kind.OPERATOR, part, Divide((first, second)), (" / ".join(texts),))
    if isinstance(part, Variable | tree.Call):
        yield Change(Kind.OPERATOR, part, tree.Operation((part,), "log"), (rf"\log {_text(part)}",))
    if isinstance(part, tree.Operation) and len(part.args) == 1:
        yield Change(Kind.OPERATOR, part, part.args[0], (_text(part.args[0]),))


def _product(factors: tuple[Expr, ...]) -> Expr:
    return factors[0] if len(factors) == 1 else Multiply(factors)


def _missing_terms(part: Expr, parent: Expr, stock: _Stock) -> Iterator[Change]:
    for letter in stock.letters if isinstance(part, Add) and not isinstance(parent, tree.Relation) else ():
        for term, sign in (
            ((letter, "+"), (Negate((letter,)), "-")) if letter not in map(trees.unsigned, part.args) else ()
        ):
            text = f"{_text(part)} {sign} {_text(letter)}"
            yield Change(Kind.MISSING_TERM, part, Add((*part.args, term)), (text, f"({text})"))


def _terms(part: Expr, parent: Expr, _: _Stock) -> Iterator[Change]:
    if isinstance(parent, Add):
        yield Change(Kind.TERM, part, tree.ZERO, ("",))


_RULES = {
    Weight.TELLING: (_signs, _numbers, _powers, _twos, _brackets),
    Weight.SUGGESTIVE: (_transposes, _orders, _counts, _indices, _bounds, _operators, _missing_terms),
    Weight.WEAK: (_terms, _letters, _factors),
}
