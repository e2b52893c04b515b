"""When a link that fails is an error, and not a sign that some of its context was missed."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from symrisk.documents.context import trees
from symrisk.documents.context.setting import Setting, clauses_of, expression
from symrisk.documents.context.symbol_table import StatedEquation, is_value
from symrisk.documents.judging.links import Link, Ruling, goal_of, sides_of
from symrisk.documents.judging.trials import Trial, Trials, decided, tried
from symrisk.documents.statements.sentences import Cue
from symrisk.errors import InputError, ReadError
from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.printing import prose
from symrisk.reading import Node, Tag, walk
from symrisk.verdicts import Verdict
from symrisk.verdicts.repairs import Repair, repairs
from symrisk.verdicts.report import counterexample_lines

_WORK_PER_SEARCH = 400_000
_SMALL = frozenset(
    {
        "a sign",
        "a transpose",
        "a power",
        "a missing square",
        "an inverse",
        "a factor",
        "every sign",
        "a sign and a sign",
        "a fraction upside down",
        "the order of factors",
    }
)
_UP_TO_A_CONSTANT = re.compile(r"absorb|proportional|up to|ignor|drop|omit|rescal")
_MAY_COMMUTE = re.compile(r"commut|eigen|diagonal|symmetric|circulant|polynomial")
_ODD_FRACTION = re.compile(r"\\frac\{(?:\d\d+\}|[^{}]*\}\{\d\d)|\d\s+\d")
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:mod(?:ulo|ular)?|in (?:binary|octal|hex\w*|base)|boolean|xor|finite field|floating point"
    r"|(?:single|double|machine|finite) precision|overflows?|gf|field (?:with|of) \S+ elements)\b"
    r"|\\math(?:bf\{F|bb\{Z)\}\s*[_/]|GF"  # \mathbb{F} has become \mathbf{F} by now
)
_COUNTS = frozenset("nNmMpd")
Reader = Callable[[str, Any], Problem]


def refutation(verdict: Verdict, repair: Repair | None = None) -> Ruling:
    example = verdict.counterexample
    lines = tuple(prose(line, "text") for line in counterexample_lines(example)) if example else ()
    reason = verdict.reason or "this step is false"
    if repair is None:
        return Ruling(verdict.status, reason, counterexample=lines)
    return Ruling(verdict.status, repair.description, (), lines, repair.claim, (repair.start, repair.end))


def slip(link: Link, setting: Setting, trials: Trials) -> Ruling | None:
    """A refutation, if the link fails in every way tried and is plain arithmetic or one edit from a proof."""
    if link.cue in (Cue.DENIED, Cue.ASSUMED, Cue.SUPPOSED) or not trials.always_fails:
        return None
    left, right = sides_of(link.goal(setting.settler()))
    if _is_a_figure_of_speech(link, left, right):
        return None
    if any(is_value(form.right) and not form.is_sound for form in _used(trials.refuted[-1])):
        return None  # a number that was only mentioned may belong to another example
    comparable = [trial for trial in trials.refuted if trial.posed.is_whole and _is_comparable(link, trial)]
    if zero := _zeroed(link, setting, trials.refuted[-1]):
        return zero
    if not comparable:
        return None
    trial = [trial for trial in comparable if trial.reading == comparable[0].reading][-1]
    is_arithmetic = _is_arithmetic(link, trial, left, right)
    if link.relation not in ("=", "~") and not is_arithmetic:
        return None
    read = _reader(link, setting, trial)
    found = repairs(link.text, read=read, edits_only=True, kinds=_SMALL, work=_WORK_PER_SEARCH)
    repair = next((repair for repair in islice(found, 3) if _is_plausible(repair, link, trial)), None)
    if not is_arithmetic and (repair is None or _is_a_variant(link, setting, trial, repair)):
        return None
    return None if _holds_locally(link, setting, trial) else refutation(trial.verdict, repair)


def detour(before: Link, link: Link, setting: Setting) -> Ruling | None:
    """A refutation of B in A = B = C, where both links fail and yet A = C is proved."""
    if link.cue is Cue.DENIED or not before.relation == link.relation == "=":
        return None
    direct = replace(link, left=before.left)
    first, last = sides_of(direct.goal(setting.settler()))
    middle = sides_of(link.goal(setting.settler()))[0]
    is_foreign = not trees.keys(middle).keys() <= trees.keys(first, last).keys()
    if is_foreign or trees.head_of(first) or trees.signature(first) == trees.signature(last):
        return None
    proof, trials = tried(direct, setting).proof, tried(link, setting)
    if not proof or proof.selection.quotes or not trials.always_fails or not trials.made[-1].posed.is_whole:
        return None
    reason = "this side equals neither of its neighbours, which equal each other"
    return replace(
        refutation(trials.made[-1].verdict), reason=reason, repair=direct.text, edited=(0, len(link.left))
    )


def _used(trial: Trial) -> list[StatedEquation]:
    return [*trial.selection.definitions.values(), *trial.selection.quotes.values()]


def _zeroed(link: Link, setting: Setting, trial: Trial) -> Ruling | None:
    """A number that stands alone, as the right side or as an entry of it, and should be 0."""
    right, offset = expression(link.right.text), len(link.text) - len(link.right)
    read = _reader(link, setting, trial)
    lists = (node for node in walk(right) if node.kind in (Tag.LIST, Tag.GROUP) and node.args[1:])
    for number in (right, *(cell for cells in lists for cell in cells.args)):
        start, end = number.start + offset, number.end + offset
        edited = f"{link.text[:start]}0{link.text[end:]}"
        is_concluded = link.cue is Cue.CONCLUDED or not link.is_first or trial.selection.has_values
        is_concluded &= link.relation == "="
        with suppress(InputError):
            if (
                number.kind is Tag.NUMBER
                and number.text != "0"
                and is_concluded
                and decided(read(edited, ()))
            ):
                reason = f"a number: {number.text} should be 0"
                return replace(refutation(trial.verdict), reason=reason, repair=edited, edited=(start, end))
    return None


def _is_plausible(repair: Repair, link: Link, trial: Trial) -> bool:
    """Whether an edit looks like a slip undone, not like chance or a property that the step uses."""
    is_left = repair.start < len(link.left)
    if is_left and (
        link.is_left_sound or link.is_first and repair.kind in ("a power", "a factor", "every sign")
    ):
        return False
    if trial.selection.premises and repair.kind in ("a factor", "every sign", "a fraction upside down"):
        return False  # these would turn one equation of a system into another
    if repair.kind == "the order of factors":
        return not is_left and not _MAY_COMMUTE.search(link.statement.sentence)
    if repair.kind != "a factor":
        return True
    before, after = (list(walk(*clauses_of(text))) for text in (link.text, repair.claim))
    names = (
        sum(n.kind is Tag.NAME and n.name.key not in _COUNTS for n in nodes) for nodes in (after, before)
    )
    is_loose = _UP_TO_A_CONSTANT.search(link.statement.sentence) or link.statement.chain.sides[-1].text == "0"
    return next(names) <= next(names) and not is_loose and not _ODD_FRACTION.search(repair.replacement)


def _is_a_figure_of_speech(link: Link, left: Node, right: Node) -> bool:
    """Percentages, shapes such as 2 × 3, and sums modulo 5 look like ordinary arithmetic."""
    is_shape = all(
        side.kind is Tag.TIMES and is_value(side) and r"\times" in side.written for side in (left, right)
    )
    around = f"{link.statement.sentence} {link.statement.mentions}"
    is_foreign = is_value(left) and is_value(right) and _OTHER_ARITHMETIC.search(around)
    return is_shape or bool(is_foreign) or "/100)" in link.text


def _holds_locally(link: Link, setting: Setting, trial: Trial) -> bool:
    """Whether it holds if its names are not the vectors that other formulas make of them."""
    poser = replace(setting.poser(), usages=[replace(setting.usages[0], arrays=set())])
    with suppress(InputError):
        problem = poser.posed(
            link.goal(setting.settler(trial.reading)), trial.selection, trial.by_custom
        ).problem
        return problem.goal is not trial.posed.problem.goal and bool(decided(problem))
    return False


def _unknowns(term: Term) -> set[Term]:
    return {variable for variable in term.free if variable.domain in (Domain.REAL, Domain.RANDOM)}


def _is_comparable(link: Link, trial: Trial) -> bool:
    problem = trial.posed.problem
    goal = next(part for part in subterms(problem.goal) if part.op in (Op.RELATION, Op.LAW))
    left, right = _unknowns(goal.args[0]), set().union(*map(_unknowns, goal.args[1:]))
    described = set().union(*map(_unknowns, problem.hypotheses))
    if link.is_first and not trial.selection.has_values:
        return left ^ right <= described or bool(right) and right <= left | described
    return right <= left | described or left <= right | described


def _is_arithmetic(link: Link, trial: Trial, left: Node, right: Node) -> bool:
    """Whether nothing is left to misunderstand: every name has a value. A logarithm may have any base."""
    goal = trial.posed.problem.goal
    has_logarithm = any(part.op is Op.FUNCTION and part.data == "log" for part in subterms(goal))
    if goal.free or trial.selection.quotes or has_logarithm or left.kind is right.kind is Tag.NUMBER:
        return False
    if any(node.is_name(r"\pi") for node in walk(left)) and right.text.startswith("0."):
        return False  # π is often a probability
    is_to_be_solved = trees.head_of(left) or right.text == "0" or link.cue is Cue.LOOSELY_ASSUMED
    return (
        is_value(left)
        and is_value(right)
        or not link.is_alone
        or link.cue is Cue.CONCLUDED
        or not is_to_be_solved
    )


def _reader(link: Link, setting: Setting, trial: Trial) -> Reader:
    poser = setting.poser(link.statement.speaks_of_matrices)

    def read(claim: str, given: Any) -> Problem:
        goal = _edited_goal(claim, link, setting, trial)
        posed = poser.posed(goal, trial.selection, trial.by_custom)
        new = set(posed.problem.variables) - set(trial.posed.problem.variables)
        is_recast = any(v.op is Op.FAMILY for v in new) or len(new) == 1 and not new.pop().is_scalar
        if is_recast or not posed.is_whole:
            raise ReadError("the edit does not fit the context")
        return posed.problem

    return read


def _edited_goal(claim: str, link: Link, setting: Setting, trial: Trial) -> Node:
    clause, *more = clauses_of(claim)
    if more or clause.kind not in (Tag.CHAIN, Tag.LAW):
        raise ReadError("the edit leaves no single relation")
    left, right = sides_of(clause)
    return goal_of(setting.settler(trial.reading), left, link.relation, right)


def _is_a_variant(link: Link, setting: Setting, trial: Trial, repair: Repair) -> bool:
    """Whether the author may mean a new thing by an old name, as with a loss that gains a factor of ½."""
    left, right = sides_of(_edited_goal(repair.claim, link, setting, trial))
    if not link.is_first or link.is_goal or trial.selection.has_values:
        return False
    earlier = [form.right for form in setting.notes.forms(left)]
    if trees.signature(right) in map(trees.signature, earlier):
        return True
    is_overall = (
        repair.kind in ("a factor", "every sign")
        or sides_of(link.goal(setting.settler()))[1].kind is Tag.NEGATE
    )
    return bool(trees.head_of(left)) and (
        repair.start < len(link.left) or is_overall and link.cue is not Cue.CONCLUDED
    )
