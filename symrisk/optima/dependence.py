"""What a given ties to the variable is not held constant. The rules are those of an optimum in `prove`."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from symrisk.errors import InputError
from symrisk.evaluation.array_names import is_array
from symrisk.language import ZERO, Domain, Given, Op, Problem, Term, build, subterms
from symrisk.language.term import STATEMENTS
from symrisk.printing import text
from symrisk.reading.intent.dependence import require_no_hidden_ties, undefining, with_ties_as_definitions
from symrisk.reading.intent.equations import solved_equations


def with_ties(
    problem: Problem, terms: Sequence[Term], variables: Sequence[Term], fixed: Collection[Term]
) -> tuple[Problem, list[Term]]:
    """The problem and the terms, with each equation such as y = 2x made the definition of its letter.

    An equation between variables and `fixed` symbols alone only restricts the variables.
    """
    _refuse_sizes(variables, terms)
    settled = [h for h in problem.hypotheses if h.free <= {*variables, *fixed}]
    loose = Given("", tuple(h for h in problem.hypotheses if h not in settled), defines=problem.definitions)
    posed = Problem((loose,), ZERO, problem.defaults)
    ranged = [
        tie.letter
        for tie in solved_equations(posed)
        if tie.is_on_the_left
        and any(tie.letter in h.free for h in loose.statements if h is not tie.hypothesis)
    ]
    formulas = [term for term in terms if term.op not in STATEMENTS]
    statements = [term for term in terms if term.op in STATEMENTS]
    goal = build.node(Op.APPLY, *formulas, *ranged, data="all")
    for at, variable in enumerate(reversed(variables)):
        goal = build.optimum("min", variable, goal, () if at else statements)
    posed = with_ties_as_definitions(posed.asking(goal))
    require_no_hidden_ties(posed)
    innermost = posed.goal
    for _ in variables[1:]:
        innermost = innermost.args[1]
    _, body, *constraints = innermost.args
    changed = dict(zip([*formulas, *statements], [*body.args[: len(formulas)], *constraints], strict=True))
    given = Given("", (*settled, *undefining(posed)), defines=posed.definitions)
    return Problem((given,), ZERO, posed.defaults), [changed[term] for term in terms]


def _refuse_sizes(variables: Sequence[Term], terms: Sequence[Term]) -> None:
    symbols = (part for part in subterms(*terms) if part.op is Op.SYMBOL and not is_array(part))
    for symbol in (symbol for symbol in symbols if symbol.domain is not Domain.RANDOM):
        for size in (size for size in variables if size in symbol.free and size is not symbol):
            raise InputError(
                f"{text(size)} is a size of {text(symbol)}, so it cannot vary while that is held"
            )
