"""A model such as y = Xβ + ε says how data arose. A loss that varies β most likely holds the data fixed."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.errors import ReadError
from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.printing import text
from symrisk.reading.intent.dependence import varying_operators

_NOISES = (r"\varepsilon", r"\epsilon")


def require_data_apart_from_variables(problem: Problem) -> None:
    """Read literally, ‖y − Xβ‖² would be ‖ε‖², and its gradient 0."""
    for variable, body in _varied(problem):
        models = {part for part in subterms(body) if _is_model(part, variable)}
        if models and _stands_apart(variable, body, models):
            raise ReadError(
                f"{text(min(models, key=repr))} is defined by way of {text(variable)}, so it may vary or "
                "stay fixed as data: use another letter for the variable"
            )


def _varied(problem: Problem) -> Iterator[tuple[Term, Term]]:
    """The variables of operators, and the parameters of functions that are used at other arguments."""
    yield from ((operator.args[0], operator.args[1]) for operator in varying_operators(problem))
    calls = [part for part in subterms(problem.goal) if part.op is Op.NAMED and part.data[1] == "call"]
    for function in problem.definitions:
        if any(call.name == function.name and call is not function for call in calls):
            yield from ((parameter, function.args[0]) for parameter in function.args[1:])


def _is_model(term: Term, variable: Term) -> bool:
    if term.op is not Op.NAMED or term.data[1] == "call" or term.args[0].op is not Op.ADD:
        return False
    return variable in term.free and any(map(_is_noise, term.args[0].args))


def _is_noise(summand: Term) -> bool:
    factors = summand.args if summand.op is Op.MULTIPLY else (summand,)
    letters = [factor.args[0] if factor.op in (Op.MEMBER, Op.ENTRY) else factor for factor in factors]
    variables = (letter for letter in letters if letter.op in (Op.SYMBOL, Op.FAMILY))
    return any(
        v.name.startswith(_NOISES) or (v.domain is Domain.RANDOM and len(letters) == 1) for v in variables
    )


def _stands_apart(variable: Term, body: Term, models: set[Term]) -> bool:
    pending, seen = [body], {body, *models}
    while pending and body not in models:
        term = pending.pop()
        if term is variable:
            return True
        inner = term.args[:1] if term.op is Op.NAMED else term.args
        fresh = [arg for arg in inner if variable in arg.free and arg not in seen]
        seen.update(fresh)
        pending += fresh
    return False
