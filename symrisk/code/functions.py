"""A user's NumPy function, wherever a formula can stand. latexify is imported only when one turns up."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from symrisk import bridge
from symrisk.bridge.mixed_problems import listed
from symrisk.bridge.numbers import is_sympy
from symrisk.bridge.sympy_names import latex_name
from symrisk.errors import InputError
from symrisk.language import Op, Term

Function = Callable[..., Any]
_UNDERSCORE = r"\\?_"


def formula(function: Function, given: Any = ()) -> str:
    """LaTeX for what the function returns, with the shapes that the givens declare for its arguments."""
    return _translation(function, _names("0", listed(given)))[0]


def typeset(function: Function, given: Any = None) -> str:
    """The function as an equation, for math mode. Without givens, each assignment is set as it is written."""
    tree = _definition(function)
    from symrisk.code.conventions import Columns
    from symrisk.code.generator import MatrixCodegen, heading
    from symrisk.code.source import refusal

    head = heading(tree)
    if given is not None:
        return f"{head} = {formula(function, given)}"
    show, rows = MatrixCodegen().visit, []
    for statement in Columns().visit(tree).body:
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


def algorithm(function: Function, algorithmic: bool = False) -> str:
    """The function's steps, loops included, as an array for math mode or in algpseudocode's environment."""
    tree = _definition(function)
    from symrisk.code.conventions import Columns
    from symrisk.code.generator import Algorithmic, PlainAlgorithm

    return (Algorithmic() if algorithmic else PlainAlgorithm()).visit(Columns().visit(tree))


def problem_from(claim: Any, given: Any = ()) -> bridge.Posed:
    """Like `bridge.problem_from`, where a function may be the claim, a side of a Relation, or a given."""
    givens = listed(given)
    sides = list(getattr(claim, "parts", [claim]))
    for function in filter(is_function, givens):
        givens, sides = ([_respelt(part, function) for part in parts] for parts in (givens, sides))
    words = [part for part in (*sides, *givens) if isinstance(part, str)]
    in_sympy = list(filter(is_sympy, sides))
    shaped = claim if len(in_sympy) == len(sides) else next(iter(in_sympy), "0")
    for position, each in enumerate(givens):
        if is_function(each):
            others = [other for other in givens if not is_function(other)]
            givens[position] = _as_definition(each, _names(shaped, others), words)
    if any(map(is_function, sides)):
        names = _names(shaped, givens)
        sides = [_translation(side, names)[0] if is_function(side) else side for side in sides]
    return bridge.problem_from(
        claim._replace(parts=tuple(sides)) if hasattr(claim, "parts") else sides[0], givens
    )


def is_function(value: Any) -> bool:
    """SymPy's symbols can be called too, and have no code."""
    return callable(value) and not is_sympy(value)


def _respelt(part: Any, function: Function) -> Any:
    """In LaTeX an underscore starts a subscript, so min_norm is read as the one word minnorm."""
    name = getattr(function, "__name__", "")
    if not (isinstance(part, str) and _is_words(name)):
        return part
    return re.sub(rf"(?<![\\\w]){name.replace('_', _UNDERSCORE)}(?![A-Za-z])", name.replace("_", ""), part)


def _is_words(name: str) -> bool:
    return latex_name(name).startswith((r"\operatorname", r"\mathrm")) and bool(
        re.fullmatch("[A-Za-z_]+", name)
    )


def _as_definition(function: Function, names: Sequence[Term], words: Sequence[str]) -> str:
    """With arguments if the LaTeX calls it with some; otherwise its name stands for its value."""
    body, arguments = _translation(function, names)
    name = function.__name__
    head = name.replace("_", "") if _is_words(name) else latex_name(name)
    if head.startswith(r"\mathrm"):
        raise InputError(f"LaTeX cannot refer to {name}: name the function with letters and underscores")
    spelling = r"[\\{} ]*".join(map(re.escape, re.sub(r"[\\{}]", "", head)))
    is_called = any(re.search(rf"(?<![A-Za-z]){spelling}\}}*(\\left)?\(", text) for text in words)
    return f"{head}({', '.join(arguments)}) := {body}" if is_called else f"{head} := {body}"


def _translation(function: Function, names: Sequence[Term]) -> tuple[str, list[str]]:
    """The LaTeX of the function's value, and of its arguments."""
    tree = _definition(function)
    from symrisk.code.function_body import Lowering, name_key
    from symrisk.code.generator import MatrixCodegen
    from symrisk.code.source import parameters

    lowering = Lowering(function, {name_key(term.name): term for term in names})
    return MatrixCodegen().visit(lowering.body(tree)), [
        lowering.symbol(name).name for name in parameters(tree)
    ]


def _names(goal: Any, givens: Sequence[Any]) -> list[Term]:
    """The symbols and defined names that an argument can stand for. A goal in SymPy brings its own."""
    problem = bridge.problem_from(goal, givens).problem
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
    from symrisk.code.function_body import require_distinct
    from symrisk.code.source import definition_of, parameters

    tree = definition_of(function)
    require_distinct(parameters(tree))
    return tree
