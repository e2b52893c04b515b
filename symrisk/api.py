"""The functions that users call with LaTeX or SymPy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from symrisk.bridge.mixed_problems import Posed, listed
from symrisk.budget import DEFAULT_WORK, budget
from symrisk.code import problem_from
from symrisk.errors import BudgetSpent, IllFormed, InputError, LimitError, ReadError, Undecided
from symrisk.kernel import root_goal
from symrisk.language import Op, Problem, Term
from symrisk.language.term import STATEMENTS
from symrisk.printing import latex, prose, text
from symrisk.refuter import QUICK, THOROUGH
from symrisk.verdicts import Verdict, decide
from symrisk.verdicts.hidden_dependence import with_dependence_shown
from symrisk.verdicts.judgement import has_witness, meaningless
from symrisk.verdicts.report import why_ill_formed

if TYPE_CHECKING:
    from symrisk.deriving import Calculation, Derivation


def prove(claim: Any, given: Any = (), *, work: int = DEFAULT_WORK) -> Verdict:
    """Decide a claim: a proof at every size, a counterexample, or the reason why there is neither.

    The claim and each given are LaTeX or SymPy. `work` is the budget, in units of about a microsecond.
    """
    source = (claim, tuple(listed(given)))
    try:
        return replace(decide(problem_from(*source).problem, work), source=source)
    except IllFormed as error:
        return Verdict("ill-formed", None, error.cause, error.place, source=source)
    except (ReadError, LimitError) as error:
        return Verdict("unknown", None, error.cause, error.place, source=source)


def derive(expression: Any, given: Any = (), *, work: int = DEFAULT_WORK) -> Derivation:
    """Find a closed form, with steps. Raises Undecided, with the reason, if none is found."""
    from symrisk.deriving import derivation

    posed = _pose_expression(expression, given)
    with _within(work):
        found = derivation(posed.problem, posed.to_sympy)
    if found.conditions:
        require_meaning(posed.problem.assuming(*found.conditions))
    return found


def simplify(expression: Any, given: Any = (), *, work: int = DEFAULT_WORK) -> Any:
    """The shortest equal form that is found, as a SymPy expression."""
    from symrisk.deriving import shortest

    posed = _pose_expression(expression, given)
    with _within(work):
        return posed.to_sympy(
            shortest(root_goal(posed.problem), posed.problem.goal, posed.problem.definitions)
        )


def calculation(start: Any, given: Any = ()) -> Calculation:
    """Begin a calculation of your own. Each step is checked as it is added."""
    from symrisk.deriving import Calculation

    problem = _pose_expression(start, given).problem
    givens = [*listed(given), *(default.given for default in problem.defaults if default.given)]
    return Calculation(problem, decide, partial(_read_step, givens, problem.variables))


def _read_step(givens: list[Any], variables: Sequence[Term], step: Any, like: Term) -> Term:
    """Each letter means in a step what it meant at the start."""
    term = _step(givens, step, like)
    for variable in term.free - set(variables):
        if any((variable.name, variable.op) == (other.name, other.op) for other in variables):
            raise InputError(f"this step reads {text(variable)} otherwise than the start does: declare it")
    return term


def _step(givens: list[Any], step: Any, like: Term) -> Term:
    if isinstance(step, str):
        # Beside the last line, I and 0 take its size.
        with suppress(InputError):
            statement = problem_from(f"{latex(like)} = {step}", givens).problem.goal
            if statement.op is Op.RELATION:
                return statement.args[1]
    return problem_from(step, givens).problem.goal


def _pose_expression(expression: Any, given: Any) -> Posed:
    posed = problem_from(expression, given)
    if posed.problem.goal.op in STATEMENTS:
        raise InputError("this is a statement and has no value; `prove` decides it")
    posed = posed._replace(problem=with_dependence_shown(posed.problem))
    require_meaning(posed.problem)
    return posed


def require_meaning(problem: Problem) -> None:
    """Anything follows from givens that conflict, so there must be values that satisfy them."""
    if has_witness(problem, QUICK):
        return
    if (verdict := meaningless(problem)) is not None:
        raise (IllFormed if verdict.status == "ill-formed" else Undecided)(
            prose(why_ill_formed(verdict), "text")
        )
    if not has_witness(problem, THOROUGH):
        raise Undecided("no values were found that satisfy the givens, so they may contradict each other")


@contextmanager
def _within(work: int) -> Iterator[None]:
    try:
        with budget(work):
            yield
    except BudgetSpent as error:
        raise Undecided(f"no closed form was found: {error.cause}") from error
