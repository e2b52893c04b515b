"""The most general shapes for the letters of a claim that no given declares."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symrisk.errors import InputError, ReadError
from symrisk.language import Domain, Given, Op, Problem, Term, build, subterms
from symrisk.language.problem import Default
from symrisk.language.shapes import describe
from symrisk.printing import latex, text
from symrisk.reading.intent.idle_letters import DEFINITE, Read, Sources, idle_letters
from symrisk.reading.parser import parse
from symrisk.reading.resolver import (
    Declared,
    Expr,
    Form,
    Notation,
    Shapes,
    Symbol,
    infer_shapes,
    resolve,
    tree,
)
from symrisk.reading.syntax import Node, Tag, name_of, spanning

_INDEX_LABEL = re.compile(r"\(?([1-9][0-9]*|[a-zA-Z])\)?")
_CONSTANTS = ("a", "c", "k", "t", r"\alpha")
_INDEX = build.symbol("i", domain=Domain.INTEGER)
_ARRAY_WORDS = ("tr", "det", "logdet", "rank", "inner", "pseudoinverse", "diag", "hadamard")
_OF_SCALARS = ("positive", "nonnegative", "nonzero", "invertible", "random", "fixed", "mean", "variance")


def generalised(read: Read, givens: Sources, goal: Node) -> Problem | None:
    """A small letter scales what it multiplies, unless it has to be a matrix for no operator to be idle."""
    letters = _declared_letters(read, givens)
    declared = {_symbol(letter): _declaration(letter) for letter in letters}
    stated, asked = _trees(givens, declared, goal)
    declared |= _parts(tree.symbols(*stated, *asked), declared)
    under = [symbol for symbol in _under_array_operators(*stated, *asked) if symbol not in declared]
    best = None
    for matrices in ([], under) if under else ([],):
        with suppress(InputError):
            shapes = infer_shapes(
                [*asked, *stated], declared | dict.fromkeys(matrices, Declared(Form.MATRIX))
            )
            defaults = list(_defaults(shapes, {*declared, *_defined(stated)}, under))
            general = read([*givens, *(parse(default.given) for default in defaults)], goal)
            best = replace(general, defaults=tuple(_in_words(defaults, general, len(givens))))
        if best and idle_letters(best) <= {letter.name for letter in letters}:
            break
    return best


def _parts(symbols: Sequence[Symbol], declared: dict[Symbol, Declared]) -> dict[Symbol, Declared]:
    """x_1 is a member of a declared family x, or an entry of a declared array, and no new letter."""
    found = {}
    for symbol in (symbol for symbol in symbols if symbol not in declared):
        picks = [label for label in symbol.labels if _INDEX_LABEL.fullmatch(label.latex)]
        whole = symbol._replace(
            labels=tuple(label for label in symbol.labels if label not in picks), indices=()
        )
        if (family := whole._replace(indices=tuple(label.level for label in picks))) in declared and picks:
            found[symbol] = declared[family]
        elif whole != symbol and whole in declared and declared[whole].form is not Form.SCALAR:
            found[symbol] = Declared(Form.SCALAR, (tree.ONE,))
    return found


def _declared_letters(read: Read, givens: Sources) -> list[Term]:
    """Those whose shape a given states, as opposed to those that it only calls random."""
    sentences = (given for given in givens if isinstance(given, Node))
    sets = [spanning(Tag.SENTENCE, c) for sentence in sentences for c in sentence.args if c.kind is Tag.IN]
    sets = [sentence for sentence in sets if all(map(_is_name, sentence.args[0].args[0].args))]
    try:
        problem = read([*(given for given in givens if isinstance(given, Given)), *sets], None)
    except InputError:
        return []
    return [letter for given in problem.givens for letter in given.declares]


def _is_name(subject: Node) -> bool:
    return subject.kind is Tag.DOTTED or name_of(subject) is not None


def _symbol(letter: Term) -> Symbol:
    is_family = letter.op is Op.FAMILY
    found = tree.symbols(resolve(latex(build.member(letter, _INDEX)) if is_family else letter.name).tree)
    return found[0] if found else Symbol(letter.name)


def _declaration(letter: Term) -> Declared:
    if letter.is_scalar:
        return Declared(Form.SCALAR, (tree.ONE,))
    sizes = letter.shape[:1] if letter.is_column else letter.shape
    return Declared(sizes=tuple(resolve(latex(size)).tree for size in sizes))


def _trees(givens: Sources, declared: dict[Symbol, Declared], goal: Node) -> tuple[list[Expr], list[Expr]]:
    """Those of the givens that are no declarations, and those of the goal."""
    clauses = [one for given in givens if isinstance(given, Node) for c in given.args for one in _singly(c)]
    notation = Notation.of([*clauses, goal])

    def resolved(nodes: Sequence[Node]) -> list[Expr]:
        kept = (node for node in nodes if node.kind not in (Tag.IN, Tag.MAP, Tag.QUANTIFIER))
        return [resolve(node, notation, declared).tree for node in kept]

    return resolved(clauses), resolved(goal.args)


def _singly(clause: Node) -> list[Node]:
    """A property or a law of several subjects, as one clause for each."""
    if clause.kind not in (Tag.PROPERTY, Tag.LAW):
        return [clause]
    subjects, *rest = clause.args
    return [clause._replace(args=(subjects._replace(args=(subject,)), *rest)) for subject in subjects.args]


def _defined(statements: Sequence[Expr]) -> set[Symbol]:
    """The names that take their shape from a definition."""
    equations = (s for s in statements if isinstance(s, tree.Relation) and s.sign in ("=", ":="))
    return {
        left.symbol
        for left, right in (equation.args for equation in equations)
        if isinstance(left, tree.Variable) and left.symbol not in tree.symbols(right)
    }


def _under_array_operators(*trees: Expr) -> list[Symbol]:
    operators = [
        part
        for part in tree.walk(*trees)
        if isinstance(part, tree.Transpose | tree.Norm)
        or (isinstance(part, tree.Operation) and part.word in _ARRAY_WORDS)
        or (isinstance(part, tree.Relation) and part.sign in DEFINITE)
        or (isinstance(part, tree.Property) and part.word not in _OF_SCALARS)
    ]
    return [symbol for symbol in tree.symbols(*operators) if not symbol.arity]


def _defaults(shapes: Shapes, settled: set[Symbol], under: Sequence[Symbol]) -> Iterator[Default]:
    """The λ of XᵀX + λ stays a scalar, although a matrix would fit: that is a slip."""
    for symbol, shape in shapes.of.items():
        if (symbol.is_usual_scalar or symbol.letter in _CONSTANTS) and symbol not in under:
            continue
        if symbol in settled or symbol.arity or shape.form is Form.SCALAR or symbol in shapes.wholes:
            continue
        sizes = r" \times ".join(map(_written, shape[:1] if shape.form is Form.VECTOR else shape))
        subject = symbol.latex
        if counts := shapes.counts.get(symbol):
            subject = rf"{subject}_1, \dots, {subject}_{{{_written(counts[0])}}}"
        yield Default(rf"{subject} \in \mathbb{{R}}^{{{sizes}}}", ())


def _written(size: Expr) -> str:
    if isinstance(size, tree.Variable):
        return size.symbol.latex
    return str(size.value) if isinstance(size, tree.Number) else size.at.written


def _in_words(defaults: Sequence[Default], problem: Problem, first: int) -> Iterator[Default]:
    for default, given in zip(defaults, problem.givens[first:], strict=False):
        for letter in given.declares:
            verb = "are" if letter.op is Op.FAMILY else "is"
            yield default._replace(words=(letter, f" {verb} {describe(letter.shape)}"))


def require_no_shrunk_letters(problem: Problem, read: Read, givens: Sources, goal: Node) -> None:
    """A claim with a transpose in the wrong place fits if its matrices are scalars, and then it is true."""
    letters = _declared_letters(read, givens)
    declared = {_symbol(letter): _declaration(letter) for letter in letters}
    stated, _ = _trees(givens, declared, goal)
    names = (idle_letters(problem) | _capitals_beside_arrays(problem)) - {letter.name for letter in letters}
    for letter in (variable for variable in problem.variables if variable.name in names):
        symbol = _symbol(letter)
        if not _parts([symbol], declared) and _can_be_array(symbol, stated, declared):
            raise ReadError(
                f"the shapes fit only if {text(letter)} is a scalar: declare it, or look for a transpose"
            )


def _capitals_beside_arrays(problem: Problem) -> set[str]:
    products = (part for part in subterms(problem.goal) if part.op is Op.MULTIPLY and not part.is_scalar)
    factors = (factor for product in products for factor in product.args)
    scalars = (factor for factor in factors if factor.op is Op.SYMBOL and factor.is_scalar)
    return {letter.name for letter in scalars if letter.domain is not Domain.SIZE and _is_matrix_name(letter)}


def _is_matrix_name(letter: Term) -> bool:
    symbol = _symbol(letter)
    return symbol.is_capital and not symbol.is_usual_scalar


def _can_be_array(symbol: Symbol, stated: Sequence[Expr], declared: dict[Symbol, Declared]) -> bool:
    """Whether the givens alone allow it. After x ∼ N(0, 1) or L > 0, a scalar is what was meant."""
    bounded = (s.args for s in stated if isinstance(s, tree.Relation) and s.sign in ("<", "<=", ">", ">="))
    if any(isinstance(side, tree.Variable) and side.symbol == symbol for sides in bounded for side in sides):
        return False
    for form in (Form.VECTOR, Form.MATRIX):
        with suppress(InputError):
            found = infer_shapes(stated, declared | {symbol: Declared(form)}).of.get(symbol)
            if found is None or found.form is not Form.SCALAR:
                return True
    return False
