"""A user's NumPy function, wherever a formula can stand. latexify is imported only when one turns up."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from symrisk import bridge
from symrisk.bridge.numbers import is_sympy
from symrisk.bridge.problems import listed
from symrisk.errors import InputError
from symrisk.language import Op, Term

Function = Callable[..., Any]


def formula(function: Function, given: Any = ()) -> str:
    """LaTeX for what the function returns, with the shapes that the givens declare for its arguments."""
    return _translation(function, listed(given))[0]


def typeset(function: Function, given: Any = None) -> str:
    """The function as an equation, for math mode. Without givens, each assignment is set as it is written."""
    tree = _definition(function)
    from symrisk.code.generator import MatrixCodegen, symbol_name
    from symrisk.code.source import parameters, refusal

    head = f"{symbol_name(tree.name)}({', '.join(map(symbol_name, parameters(tree)))})"
    if given is not None:
        return f"{head} = {formula(function, given)}"
    show, rows = MatrixCodegen().visit, []
    for statement in tree.body:
        if isinstance(statement, ast.Return) and statement.value is not None:
            rows.append((head, show(statement.value)))
            break
        if not isinstance(statement, ast.Assign):
            raise refusal(
                statement, "an equation is made of assignments and one return; algorithm() sets the rest"
            )
        rows.append((" = ".join(map(show, statement.targets)), show(statement.value)))
    if len(rows) == 1:
        return " = ".join(rows[0])
    return r"\begin{aligned} " + r" \\ ".join(" &= ".join(row) for row in rows) + r" \end{aligned}"


def algorithm(function: Function) -> str:
    """The function as an `algorithmic` environment, loops included. It needs the algpseudocode package."""
    tree = _definition(function)
    from symrisk.code.generator import MatrixAlgorithm

    return MatrixAlgorithm().visit(tree)


def problem_from(claim: Any, given: Any = ()) -> bridge.Posed:
    """Like `bridge.problem_from`. A function may be the claim, a side of a Relation, or a given that defines its name."""
    givens = listed(given)
    plain = [each for each in givens if not is_function(each)]
    sides = getattr(claim, "parts", ())
    words = [part for part in (claim, *sides, *givens) if isinstance(part, str)]
    givens = [_as_definition(each, plain, words) if is_function(each) else each for each in givens]
    if is_function(claim):
        claim = formula(claim, givens)
    elif any(map(is_function, sides)):
        claim = claim._replace(parts=tuple(formula(s, givens) if is_function(s) else s for s in sides))
    return bridge.problem_from(claim, givens)


def is_function(value: Any) -> bool:
    """SymPy's symbols can be called too, and have no code."""
    return callable(value) and not is_sympy(value)


def _as_definition(function: Function, givens: Sequence[Any], words: Sequence[str]) -> str:
    """With arguments if the LaTeX calls it with some; otherwise its name stands for its value."""
    body, arguments = _translation(function, givens)
    from symrisk.code.generator import symbol_name

    name = symbol_name(function.__name__)
    word = re.fullmatch(r"\\operatorname\{(\w+)\}", name)
    spelling = r"[\\{} ]*".join(map(re.escape, word[1] if word else re.sub(r"[\\{}]", "", name)))
    is_called = any(re.search(rf"(?<![A-Za-z]){spelling}\}}*(\\left)?\(", text) for text in words)
    head = word[1] if word else name
    return f"{head}({', '.join(arguments)}) := {body}" if is_called else f"{head} := {body}"


def _translation(function: Function, givens: Sequence[Any]) -> tuple[str, list[str]]:
    """The LaTeX of the function's value, and of its arguments."""
    tree = _definition(function)
    from symrisk.code.generator import MatrixCodegen
    from symrisk.code.lowering import Lowering, name_key
    from symrisk.code.source import parameters

    lowering = Lowering(function, {name_key(term.name): term for term in _names(givens)})
    return MatrixCodegen().visit(lowering.body(tree)), [
        lowering.symbol(name).name for name in parameters(tree)
    ]


def _names(givens: Sequence[Any]) -> list[Term]:
    problem = bridge.problem_from("0", givens).problem
    declared = [term for given in problem.givens for term in given.declares]
    free = {
        variable for term in (*declared, *problem.hypotheses, *problem.definitions) for variable in term.free
    }
    defined = [term for term in problem.definitions if term.op is Op.NAMED and term.data[1] == "plain"]
    return [*sorted(free, key=lambda term: (term.op, term.name)), *defined]


def _definition(function: Function) -> ast.FunctionDef:
    if find_spec("latexify") is None:
        raise InputError(
            "reading a Python function needs latexify-py, which is not installed (it does not support "
            "Python 3.14); write the formula in LaTeX or SymPy instead"
        )
    from symrisk.code.source import definition_of

    return definition_of(function)
