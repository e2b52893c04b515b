"""A derivative, a limit or an optimum never holds constant what a given ties to its variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from symrisk.errors import ReadError
from symrisk.language import Domain, Given, Op, Problem, Term, build, rebuild, subterms
from symrisk.language.problem import Default, conjuncts
from symrisk.language.term import BINDERS
from symrisk.printing import definition, text
from symrisk.reading.intent.equations import (
    Solved,
    can_be_solved_for,
    equation_in,
    letters_in,
    solved_equations,
)
from symrisk.reading.intent.randomness import MOMENTS, is_random_valued

VARYING = (Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM)
_MOST_TIES = 100


def varying_operators(problem: Problem) -> list[Term]:
    return [part for part in subterms(problem.goal, *problem.hypotheses) if part.op in VARYING]


def undefining(problem: Problem) -> list[Term]:
    """The hypotheses, less the equations for whole numbers that have become definitions too."""
    defined = {name.name for name in problem.definitions if name.op is Op.NAMED}
    spent = {tie.hypothesis for tie in solved_equations(problem) if tie.letter.name in defined}
    return [hypothesis for hypothesis in problem.hypotheses if hypothesis not in spent]


def listed(letters: set[Term]) -> str:
    return ", ".join(sorted(map(text, letters)))


def laws_behind(body: Term, problem: Problem) -> list[Term]:
    """The hypotheses about the random variables that a body averages over, and about their parameters."""
    averaged = {v for part in subterms(body) if part.op in MOMENTS for v in part.free if _is_random(v)}
    found: list[Term] = []
    while new := [h for h in problem.hypotheses if h.free & averaged and h not in found]:
        found += new
        averaged |= {v for hypothesis in new for v in hypothesis.free if _is_random(v)}
    return found


def _is_random(variable: Term) -> bool:
    return variable.domain is Domain.RANDOM


def with_ties_as_definitions(problem: Problem) -> Problem:
    """Each equation for a letter that has to vary, or to be random, becomes its definition."""
    for _ in range(_MOST_TIES):
        tie = next(_ties(problem), None)
        if tie is None:
            return problem
        problem = _defining(problem, tie)
    raise ReadError(f"more than {_MOST_TIES} equations tie letters together: write them with :=")


def _ties(problem: Problem) -> Iterator[Solved]:
    solved = list(solved_equations(problem))
    if not solved:
        return
    fixed = {variable for given in problem.givens for variable in given.fixed}
    for tie in solved:
        is_taken_as_fixed = tie.letter.domain is Domain.REAL and tie.letter not in fixed
        if tie.is_on_the_left and is_taken_as_fixed and is_random_valued(tie.value):
            yield tie
    for operator in varying_operators(problem):
        variable, body = operator.args[:2]
        laws = laws_behind(body, problem)
        for tie in solved:
            is_used = any(tie.letter in term.free for term in (body, *laws) if term is not tie.hypothesis)
            # Xb = y beside ‖y − Xb‖ more likely says where b is than what y is.
            is_plain = tie.is_on_the_left or variable not in _written_letters(body)
            is_apart = tie.letter is not variable and operator not in subterms(tie.hypothesis)
            if is_plain and is_apart and is_used and _reaches(tie, variable, solved):
                yield tie


def _written_letters(term: Term) -> set[Term]:
    """The variables that a term shows, with defined names left folded."""
    if term.op is Op.NAMED and len(term.args) == 1:
        return set()
    return {term} if not term.args else {v for arg in term.args for v in _written_letters(arg)}


def _reaches(tie: Solved, variable: Term, solved: Sequence[Solved]) -> bool:
    pending, seen = [tie], {tie.hypothesis}
    while pending:
        value = pending.pop().value
        if variable in value.free or any(is_name_of(part, variable) for part in subterms(value)):
            return True
        following = [t for t in solved if t.letter in value.free and t.hypothesis not in seen]
        seen.update(t.hypothesis for t in following)
        pending += following
    return False


def is_name_of(term: Term, variable: Term) -> bool:
    is_plain_name = term.op is Op.NAMED and len(term.args) == 1
    return is_plain_name and term.name == variable.name and term.shape == variable.shape


def _defining(problem: Problem, tie: Solved) -> Problem:
    def change(term: Term) -> Term:
        return written_out(term, tie.letter, tie.written_for)

    def revised(given: Given) -> Given:
        statements = [part for whole in given.statements for part in conjuncts(whole)]
        if tie.hypothesis not in statements:
            return given.mapped(change)
        rest = replace(given, statements=tuple(s for s in statements if s is not tie.hypothesis))
        rest = rest.mapped(change)
        return replace(rest, defines=(*rest.defines, name))

    if tie.counter is None:
        name = build.named(tie.letter.name, tie.value)
    else:
        name = build.named(tie.letter.name, tie.value, [tie.counter], "subscript")
    changed = replace(problem, givens=tuple(map(revised, problem.givens)), goal=change(problem.goal))
    if tie.letter in changed.variables:
        raise ReadError(f"{text(tie.hypothesis)} ties {text(tie.letter)} to other letters: define it with :=")
    if tie.letter.domain not in (Domain.REAL, Domain.RANDOM):  # it also says that the value is whole
        changed = changed.assuming(tie.hypothesis)
    return replace(
        changed, defaults=(*changed.defaults, Default(definition(name), (name, " := ", tie.value)))
    )


def written_out(root: Term, letter: Term, value_of: Callable[[Term], Term | None]) -> Term:
    """Put in a letter's definition. Unlike substitution, this lets operators vary the letters in it."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if letter not in term.free:
            return term
        if term not in done:
            done[term] = value_of(term) or rebuild(term, _visited(term))
        return done[term]

    def _visited(term: Term) -> list[Term]:
        if term.op in BINDERS and letter in term.args[: BINDERS[term.op][0]]:
            outside = BINDERS[term.op][1]
            return [visit(arg) if at in outside else arg for at, arg in enumerate(term.args)]
        return list(map(visit, term.args))

    return visit(root)


def require_no_hidden_ties(problem: Problem) -> None:
    """Refuse where an equation that was not solved ties something in an operator to its variable."""
    operators = varying_operators(problem)
    for operator in operators:
        _require_no_named_ratio(operator, problem)
        equations = [h for h in undefining(problem) if equation_in(h) and operator not in subterms(h)]
        for hypothesis, other in _tied(operator, equations, _held(operator, operators, problem)):
            raise ReadError(
                f"{text(hypothesis)} ties {other} to {text(operator.args[0])}, so it may vary or be held "
                f"constant: define it with :=, or give the variable another letter"
            )


def _held(operator: Term, operators: Sequence[Term], problem: Problem) -> set[Term]:
    variable, body = operator.args[:2]
    return letters_in(body, *laws_behind(body, problem)) - {variable} - chosen_with(operator, operators)


def _tied_names(operator: Term, hypotheses: Sequence[Term]) -> Iterator[tuple[Term, str]]:
    """After z = 6, which defines z, z = wx still says that z varies with w."""
    variable, body = operator.args[:2]
    constants = {part for part in subterms(body) if part.op is Op.NAMED and variable not in part.free}
    for hypothesis in (h for h in hypotheses if h.op is Op.RELATION and variable in h.free):
        if not _says_where(hypothesis, variable, body):
            yield from ((hypothesis, text(side)) for side in hypothesis.args if side in constants)


def require_no_tied_parameters(problem: Problem) -> None:
    """In L(w) := r², an r that a hypothesis ties to w would not follow the argument."""
    functions = [name for name in problem.definitions if name.op is Op.NAMED and name.data[1] == "call"]
    solved = list(solved_equations(problem)) if functions else []
    for function, tie in product(functions, solved):
        value, *parameters = function.args
        is_held = tie.is_on_the_left and tie.letter in value.free and tie.letter not in parameters
        if is_held and any(_reaches(tie, parameter, solved) for parameter in parameters):
            raise ReadError(
                f"{text(tie.hypothesis)} ties {text(tie.letter)} to a parameter of {text(function)}: "
                "define it with :="
            )


def chosen_with(operator: Term, operators: Sequence[Term]) -> set[Term]:
    """The other variables of an optimum over several. An equation between them is a constraint."""
    optima = [other for other in operators if other.op is Op.OPTIMUM]
    outer = [other for other in optima if operator in optima and other.args[1] is operator]
    return {v for other in outer for v in (other.args[0], *chosen_with(other, operators))}


def _require_no_named_ratio(operator: Term, problem: Problem) -> None:
    """After γ = p/n, a limit in n more likely keeps γ than p."""
    variable, body, *target = operator.args
    if operator.op is not Op.LIMIT or target != [build.INFINITY]:
        return
    for name in (name for name in problem.definitions if name.op is Op.NAMED):
        ratio = name.args[0]
        is_of_letters = ratio.op is Op.DIVIDE and all(part.op is Op.SYMBOL for part in ratio.args)
        others = (set(ratio.args) - {variable}) & _written_letters(body) if is_of_letters else set()
        if others and variable in ratio.args:
            raise ReadError(
                f"either {text(name)} or {listed(others)} may stay constant in the limit: "
                f"define {listed(others)} by way of {text(name)}, or leave {text(name)} out"
            )


def _tied(operator: Term, hypotheses: Sequence[Term], held: set[Term]) -> Iterator[tuple[Term, str]]:
    variable, body = operator.args[:2]
    yield from _tied_functions(operator, hypotheses)
    yield from _tied_names(operator, hypotheses)
    moving, pending = {variable}, [h for h in hypotheses if not _says_where(h, variable, body)]
    while related := [h for h in pending if h.free & moving]:
        pending = [h for h in pending if h not in related]
        for hypothesis in related:
            others = letters_in(hypothesis) - moving
            solvable = {v for v in others if can_be_solved_for(hypothesis, v) or variable not in body.free}
            yield from ((hypothesis, text(letter)) for letter in sorted(solvable & held, key=repr))
            moving |= solvable


def _says_where(hypothesis: Term, variable: Term, body: Term) -> bool:
    """Whether an equation only gives the variable's value, is about moments, or is about a derivative."""
    is_value = hypothesis.op is Op.RELATION and hypothesis.args[0] is variable and variable in body.free
    operators = (*VARYING, Op.EXPECTATION, Op.COVARIANCE)
    is_solved = is_value and variable not in hypothesis.args[1].free
    return is_solved or any(part.op in operators for part in subterms(hypothesis))


def _tied_functions(operator: Term, hypotheses: Sequence[Term]) -> Iterator[tuple[Term, str]]:
    """f(x) = 3 or f'(x) = f(x) may be about one point or about all."""
    variable, body, *rest = operator.args
    (point,) = rest if operator.op is Op.DERIVATIVE else [variable]
    is_typical = point.op is Op.SYMBOL and not set(point.name) & set("_^{")
    used = {part.data for part in subterms(body) if part.op is Op.APPLY and variable in part.free}
    for hypothesis in hypotheses if used and is_typical else ():
        stated = {part.data for part in subterms(hypothesis) if part.op is Op.APPLY}
        if point in hypothesis.free:
            yield from ((hypothesis, function) for function in sorted(used & stated))
