"""The order in which the refuter and the prover are asked."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from symrisk.budget import DEFAULT_WORK, budget
from symrisk.caches import one_call
from symrisk.errors import BudgetSpent, InputError, LimitError, ReadError, Undecided
from symrisk.kernel import FALSE, Goal, root_goal
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import ZERO, Domain, Problem, Term, build, substitute
from symrisk.language.conditions import conditions, overstated
from symrisk.language.term import STATEMENTS
from symrisk.printing import text
from symrisk.prover.named_laws import consequences
from symrisk.prover.tactics import new_prover
from symrisk.prover.theorems import evaluated, theorem
from symrisk.refuter import QUICK, THOROUGH, Effort, Findings, examine
from symrisk.refuter.examine import is_defined_in
from symrisk.refuter.failures import MAY_DIVERGE
from symrisk.verdicts.decision import Decision
from symrisk.verdicts.hidden_dependence import with_dependence_shown

_LEAST_INSTANCES, _LEAST_SIZES = 8, 3


@one_call()
def judge(problem: Problem, work: int = DEFAULT_WORK) -> Decision:
    """A proof counts only beside a witness: values at which the givens hold and the claim is defined."""
    if problem.goal.op not in STATEMENTS:
        raise InputError("the claim has no relation sign; `derive` finds the value of an expression")
    try:
        problem = with_dependence_shown(problem)
    except ReadError as error:
        return Decision("unknown", problem, error.cause)
    verdict = _as_read(problem, work)
    return _against_rivals(verdict, problem, work) if verdict.status == "refuted" else verdict


def _against_rivals(refutation: Decision, problem: Problem, work: int) -> Decision:
    """A letter that is random only by default may not be what makes the claim false."""
    for names in problem.rivals:
        letters = [v for v in problem.variables if v.name in names and v.domain is Domain.RANDOM]
        fixed = {v: Term(v.op, v.args, (v.name, Domain.REAL), v.shape) for v in letters}
        rival = _as_read(problem.mapped(partial(substitute, values=fixed)), work)
        if rival.status not in ("refuted", "ill-formed"):
            listed, verb = ", ".join(map(text, letters)), "are" if letters[1:] else "is"
            otherwise = "true" if rival else "not refuted"
            reason = f"it is false if {listed} {verb} random, and {otherwise} if fixed: say which is meant"
            return Decision("unknown", problem, reason)
    return refutation


def _as_read(problem: Problem, work: int) -> Decision:
    findings = examine(problem, QUICK)
    if findings.witness is None and (verdict := meaningless(problem, work // 6)) is not None:
        return verdict
    if findings.refuted:
        return Decision("refuted", problem, findings=findings)
    # Most proofs are short. A long search waits until the refuter has had its turn.
    goal, prover = root_goal(problem), new_prover()
    proved = theorem(goal, prover, work // 8)
    left_out = _left_out(problem, work // 6) if proved else None
    if not proved or left_out:
        findings = examine(problem, THOROUGH)
        if not findings.refuted and findings.reason and findings.witness is not None:
            findings = _with_closed_forms(problem, goal, work // 3) or findings
        if findings.refuted:
            return Decision("refuted", problem, findings=findings)
    if not proved and prover.was_cut_short:
        prover = new_prover()
        proved = theorem(goal, prover, work // 2)
        left_out = _left_out(problem, work // 6) if proved else None
    if left_out:
        prover.obstacles.insert(0, f"it is proved where {text(left_out)}, but may be defined elsewhere too")
    if not proved or left_out:
        return _undecided(problem, findings, prover.obstacles)
    if findings.witness is not None or has_witness(problem, QUICK) or has_witness(problem, THOROUGH):
        return Decision("proved", problem, theorem=proved, findings=findings)
    reason = f"it follows from the givens, but they may contradict each other: {findings.reason}"
    return Decision("unknown", problem, reason, findings=findings)


def _left_out(problem: Problem, work: int) -> Term | None:
    """A condition that a proof assumes, though neither the givens nor being defined are shown to imply it."""
    certain = conditions(problem.goal, only_certain=True)
    known = Goal((*conditions(*problem.hypotheses), *certain), FALSE).assuming(*problem.hypotheses)
    for condition in overstated(problem.goal):
        if not theorem(known.asking(condition), work=work):
            return condition
        known = known.assuming(condition)
    return None


def _where_defined(problem: Problem) -> Problem:
    """With the conditions that an instance can be held to. Those of an infinite range cannot be checked."""
    return problem.assuming(*(each for each in conditions(problem.goal) if build.INFINITY not in each.args))


def has_witness(problem: Problem, effort: Effort) -> bool:
    """Whether values are found that meet the givens and the goal's conditions."""
    return examine(_where_defined(problem).asking(ZERO), effort).witness is not None


def meaningless(problem: Problem, work: int = DEFAULT_WORK // 6) -> Decision | None:
    """The verdict `ill-formed`, if it can be proved that the givens and the goal's conditions conflict."""
    proved = theorem(root_goal(problem).asking(FALSE), new_prover(), work)
    if proved is None:
        return None
    known = Goal((), FALSE).assuming(*problem.hypotheses)
    if theorem(known, new_prover(), work):
        return Decision("ill-formed", problem, "the givens contradict each other", theorem=proved)
    for condition in conditions(problem.goal):
        known = known.assuming(condition)
        if theorem(known, new_prover(), work):
            if condition in overstated(problem.goal):
                reason = f"it is only worked out where {text(condition)}, which the givens rule out"
                return Decision("unknown", problem, reason)
            return Decision(
                "ill-formed", problem, "it is defined nowhere", theorem=proved, impossible=condition
            )
    return Decision("ill-formed", problem, "it is defined nowhere", theorem=proved)


def _with_closed_forms(problem: Problem, goal: Goal, work: int) -> Findings | None:
    """Look for a counterexample again, with proved values in place of what the refuter cannot evaluate."""
    with suppress(BudgetSpent, Undecided, LimitError), budget(work):
        if findings := _against_consequences(problem):
            return findings
        claim = evaluated(goal)
        if claim is not goal.claim:
            findings = examine(_where_defined(problem).asking(claim), THOROUGH)
            return findings if findings.witness else None
    return None


def _against_consequences(problem: Problem) -> Findings | None:
    """A claimed law is false where it gives a mean another value than the one that is proved."""
    defined = conditions(problem.goal)
    for equation, needed in consequences(problem.goal):
        claim = evaluated(root_goal(problem.assuming(*defined, *needed).asking(equation)))
        fixed = [condition for condition in defined if not is_random(condition)]
        if claim is not equation:
            findings = examine(problem.assuming(*fixed, *needed).asking(claim), THOROUGH)
            if findings.counterexample and is_defined_in(problem, findings.counterexample.instance):
                return findings
    return None


def _undecided(problem: Problem, findings: Findings, obstacles: list[str]) -> Decision:
    obstacle = "no proof was found" + (f" ({obstacles[0]})" if obstacles else "")
    has_sizes = any(size.free for variable in problem.variables for size in variable.shape)
    is_enough = findings.held.instances >= (_LEAST_INSTANCES if problem.variables else 1)
    is_enough &= findings.reason != MAY_DIVERGE  # it may be false just where it could not be evaluated
    if is_enough and findings.held.sizes >= (_LEAST_SIZES if has_sizes else 1):
        return Decision("tested", problem, obstacle, findings=findings)
    trouble = findings.reason or "too few instances could be evaluated"
    return Decision("unknown", problem, f"{obstacle}, and no counterexample ({trouble})", findings=findings)
