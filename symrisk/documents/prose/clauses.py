"""What the author does with each formula of a sentence, and what the sentence is about.

A word counts only in its place: "set" is a verb at the start of a clause and not in "the training set", and
"false" denies only as a predicate and not in "the false positive rate".
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from symrisk.documents.prose.words import Cursor, Form, Word, phrases, vocabulary


class Role(Enum):
    STATED = auto()  # with nothing to say whether it is a result or a definition
    CONCLUDED = auto()  # "then", "we get"
    ASSUMED = auto()  # "let", "suppose", "define"
    CONDITION = auto()  # "if", "when", "for", "solve": it holds for the moment
    EXPLANATION = auto()  # "where": it belongs before the formula that it follows
    CITED = auto()  # "since", "using": a reason for something else
    GOAL = auto()  # "show that"
    DENIED = auto()  # called wrong, or asked


class Topic(Enum):
    GENERAL = auto()  # "for all", "in general"
    CASE = auto()  # "if", "when"
    INEXACT = auto()  # "up to a constant", "to first order"
    OTHER_ARITHMETIC = auto()  # "modulo 5", "in floating point"
    REASON = auto()  # something said in words is the ground of a formula
    SETTING = auto()  # "In a ring, …": an opening phrase that may change what the signs mean
    SUBSTITUTION = auto()  # "in place of"
    STATIONARY = auto()  # a derivative is set to zero
    OPTIMUM = auto()
    SOLUTION = auto()
    DECOMPOSITION = auto()  # into singular values or eigenvalues
    STACKING = auto()  # of vectors into a matrix
    MATRICES = auto()
    DEVIATION = auto()
    PARAMETRISATION = auto()  # of a law
    CHANGE = auto()  # of what is supposed: "otherwise", "Case 2", "we drop this assumption"
    UNREAD_ASSUMPTION = auto()  # one in words alone, or without loss of generality
    FAULT_AHEAD = auto()  # "find the error"
    OTHER_NORM = auto()


class Sense(NamedTuple):
    roles: dict[int, Role]  # by the number of the formula
    topics: frozenset[Topic]
    with_unit: frozenset[int]  # the formulas that a unit follows, as in "$2^{20} = 1$ MB"


# These count only where a verb can stand.
_VERBS = phrases(
    {
        Role.ASSUMED: "let, letting, suppose, supposing, assume, assuming, assumes, assumed, define, "
        "defining,"
        "defines, defined, denote, denoting, denoted, consider, considering, take, taking, set, setting, put,"
        "putting, choose, choosing, chosen, pick, fix, call, introduce, introducing, say, imagine, observe,"
        "given, substitute, substituting, plug, plugging, model, modeled, modelled, posit, initialize, "
        "initialise",
        Role.CONDITION: "solve, solving, solves, find all, require, requires, requiring, want, need, "
        "test, testing,"
        "impose, enforce, ensure, check whether, reject",
        Role.GOAL: "show that, prove, verify, check that, claim",
    }
)
_MARKERS = phrases(
    {
        Role.CONDITION: "if, iff, when, whenever, unless, until, provided, whether, such that, subject "
        "to, st,"
        "as long as, in case, in the case, constraint, constraints, condition, conditions, hypothesis, "
        "solutions of, "
        "solution of,"
        "solution to, solutions to, roots of, of the form, satisfying, the equation, either, assumption",
        Role.EXPLANATION: "where, here",
        Role.CITED: "since, because, using, recall, recalling, the fact that, due to",
        Role.CONCLUDED: "then, thus, hence, so, therefore, consequently, we have, we get, we obtain, we find,"
        "we see, we arrive, one has, one gets, gives, give, giving, yields, yield, yielding, implies, "
        "follows,"
        "becomes, become, simplifies, reduces, shows, leads to, note that, notice that, observe that, "
        "clearly,"
        "also, again, likewise, similarly, moreover, finally, equivalently, to get, to obtain, satisfies",
    }
)
_DIRECTLY_BEFORE = {
    **dict.fromkeys(("for", "at", "under", "given", "all", "every", "each", "any", "some"), Role.CONDITION),
    **dict.fromkeys(("write", "writing"), Role.ASSUMED),
    **dict.fromkeys(("with",), Role.EXPLANATION),
    **dict.fromkeys(("as", "from"), Role.CITED),
}
_SUBORDINATE = (Role.CONDITION, Role.CITED)
_BEFORE_A_VERB = vocabulary(
    ", ; : ( and but then now so we us let's to can could might would may will shall first next also "
    "further finally by after if "
    "is are be been was simply just you i we'll"
)
_NEGATIONS = vocabulary("not never cannot")
_ASSERTING = vocabulary(
    "true case hold holds have say write conclude follow follows mean imply claim valid correct expect "
    "assume get "
    "necessarily generally always guarantee"
)
_AFTER_A_CLAUSE = vocabulary(", ; : but and )")
_FAULTY = vocabulary("wrong incorrect false erroneous invalid absurd impossible tempting untrue")
_FAULTS = vocabulary(
    "mistake mistakes fallacy misconception contradiction pitfall wrongly incorrectly mistakenly "
    "believe believes naively"
)
_CLAIMS = vocabulary("claim statement identity equation formula rule step belief conclusion")
_COPULAS = vocabulary("is are be was seems")
_LEAVING_OUT = vocabulary(
    "drop drops dropping dropped ignore ignores ignoring ignored omit omits omitting omitted neglect "
    "neglecting "
    "neglected absorb absorbs absorbing absorbed discard discarding rescale rescaling"
)
_TOPICS = phrases(
    {
        Topic.GENERAL: "for all, for any, be any, for every, in general, always, arbitrary",
        Topic.CASE: "if, when, whenever, unless, case, otherwise",
        Topic.INEXACT: "up to, first order, leading order, second order, approximately, roughly, "
        "proportional,"
        "asymptotically, approximation, in the limit, abuse of notation",
        Topic.OTHER_ARITHMETIC: "mod, modulo, modular, in binary, in octal, in hexadecimal, in base, "
        "boolean, xor,"
        "finite field, field with, field of, floating point, machine precision, single precision, finite "
        "precision,"
        "double precision, overflow, overflows, integer division, complex, imaginary",
        Topic.REASON: "since, because, due to, by symmetry, by assumption, by independence, by construction,"
        "by hypothesis, in this case, in that case, in our case, this means, this implies, which means, "
        "eqref",
        Topic.SUBSTITUTION: "in place of, instead of, replace, replacing, replaced",
        Topic.STATIONARY: "first order condition, first order conditions, stationary point, stationarity,"
        "normal equation, normal equations, critical point",
        Topic.OPTIMUM: "minimise, minimize, minimising, minimizing, minimises, minimizes, minimiser, "
        "minimizer,"
        "maximise, maximize, maximising, maximizing, maximises, maximizes, maximiser, maximizer,"
        "as small as possible, as large as possible",
        Topic.SOLUTION: "solution, minimiser, minimizer, maximiser, maximizer, optimum, solving, solve",
        Topic.DECOMPOSITION: "svd, singular value decomposition, eigendecomposition, eigen decomposition,"
        "spectral decomposition, eigenvalue decomposition",
        Topic.CHANGE: "otherwise, instead, no longer, now suppose, now assume, suppose now, assume now,"
        "if not, the other case, the general case, adding a, adding an",
        Topic.UNREAD_ASSUMPTION: "without loss of generality, wlog",
        Topic.FAULT_AHEAD: "find the error, find the mistake, find the flaw, spot the, what is wrong,"
        "true or false, where is the error, where is the mistake",
        Topic.STACKING: "stack, stacking, stacked",
        Topic.MATRICES: "matrix, matrices, determinant",
        Topic.DEVIATION: "standard deviation",
        Topic.PARAMETRISATION: "second parameter, second argument",
    }
)
_HYPOTHESES = vocabulary("assumption assumptions hypothesis condition conditions restriction requirement")
_ENDINGS = ("relax", "drop", "remov", "lift", "fail", "violat", "abandon", "weaken", "without", "not")
_OTHER_NORMS = vocabulary(
    "spectral operator nuclear trace max maximum sup infinity induced dual l1 1 p a any arbitrary some"
)
_SLOPES = vocabulary("derivative derivatives gradient gradients score this it")
_ZEROS = vocabulary("zero 0 vanish vanishes")
_UNITS = vocabulary(
    "percent bit bits nat nats byte bytes kb mb gb tb kib mib gib remainder thousand million billion degrees "
    "seconds minutes hours days weeks years ms km cm mm kg cents dozen"
)


def sense_of(words: Sequence[Word]) -> Sense:
    roles = _roles(words)
    units = (word.formula for word, unit in zip(words, words[1:], strict=False) if unit.text in _UNITS)
    return Sense(roles, _topics(words), frozenset(units))


def _roles(words: Sequence[Word]) -> dict[int, Role]:
    roles: dict[int, Role] = {}
    cursor, role = Cursor(words), Role.CONDITION if words[0].text == "with" else Role.STATED
    is_negated = is_faulted = has_formula = is_participle = False
    while cursor.position < len(words):
        word, before = cursor.peek(), cursor.peek(-1)
        if word.is_formula:
            cursor.advance()
            role = (
                role if role in (Role.EXPLANATION, Role.ASSUMED) else _DIRECTLY_BEFORE.get(before.text, role)
            )
            is_denied = is_negated and role is not Role.CONDITION or is_faulted or _is_denied_after(cursor)
            roles[word.formula] = Role.DENIED if is_denied else role
            has_formula = True
        elif marked := _take_marker(cursor):
            is_aside = word.text in ("also", "again") and role is not Role.STATED
            role = role if is_aside else marked
            is_participle, has_formula = word.text.endswith("ing"), False
            is_negated &= word.text in ("we", "say") or before.text in _NEGATIONS
        else:
            cursor.advance()
            is_faulted |= _calls_wrong(before, word, cursor.peek())
            is_negated = _negates_a_claim(word, cursor) or is_negated and word.text not in _AFTER_A_CLAUSE
            if _ends_opening_clause(word, cursor, role, is_participle, has_formula):
                role, is_participle = Role.CONCLUDED, False
    return roles


def _take_marker(cursor: Cursor) -> Role | None:
    is_verb_place = not cursor.position or cursor.peek(-1).text in _BEFORE_A_VERB
    is_passive = cursor.peek().text == "given" and cursor.peek(1).text in ("by", "as", "in")
    return cursor.take_phrase(_MARKERS) or (
        cursor.take_phrase(_VERBS) if is_verb_place and not is_passive else None
    )


def _negates_a_claim(word: Word, after: Cursor) -> bool:
    """As in "it is not true that" and "we cannot say", and unlike "the data are not centred and we get"."""
    upcoming = [after.peek(ahead) for ahead in range(3)]
    return word.text in _NEGATIONS and any(
        other.text in _ASSERTING or other.form is Form.STATEMENT for other in upcoming
    )


def _ends_opening_clause(
    word: Word, after: Cursor, role: Role, is_participle: bool, has_formula: bool
) -> bool:
    """The comma of "If …, …", of "Expanding the square, …" and of "By the chain rule, …" leads to a
    result.
    """
    following, first = after.peek(), after.words[0].text
    if role is Role.STATED:
        return word.text == "," and (first == "by" or first.endswith("ing"))
    is_list = (
        has_formula
        and following.is_formula
        and not following.is_display
        and after.peek(1).text in (",", "and", "or")
    )
    if is_list or following.text in ("and", "or"):
        return False
    return word.text == "," and role in _SUBORDINATE or word.text in (",", ":") and is_participle


def _calls_wrong(before: Word, word: Word, after: Word) -> bool:
    return word.text in _FAULTS or word.text in _FAULTY and (before.text in _COPULAS or after.text in _CLAIMS)


def _is_denied_after(cursor: Cursor) -> bool:
    """ "… is false", "… does not hold", "…?"."""
    rest = []
    for word in cursor.words[cursor.position : cursor.position + 10]:
        if word.form is Form.STATEMENT:
            break
        rest.append(word.text)
    rest = [text for text in rest if text not in (",", "which", "but", "this", "that", "in", "general", "(")]
    if "?" in rest or rest[:1] == ["fails"]:
        return True
    is_predicate = bool(rest) and rest[0] in _COPULAS | {"does", "need", "would", "may", "cannot"}
    return is_predicate and not (_NEGATIONS | _FAULTY | _FAULTS).isdisjoint(rest[:4])


def _topics(words: Sequence[Word]) -> frozenset[Topic]:
    texts = [word.text for word in words]
    found = {topic for start in range(len(words)) if (topic := Cursor(words, start).take_phrase(_TOPICS))}
    if Topic.STATIONARY in found:
        found.discard(Topic.INEXACT)  # "first-order condition"
    if not _LEAVING_OUT.isdisjoint(texts):
        found.add(Topic.INEXACT)
    if not _SLOPES.isdisjoint(texts) and not _ZEROS.isdisjoint(texts):
        is_set = any(text.startswith(("set", "equat", "vanish")) for text in texts)
        found |= {Topic.STATIONARY} if is_set else set()
    if Topic.SOLUTION in found and any(text.startswith(("minimi", "maximi")) for text in texts):
        found.add(Topic.OPTIMUM)
    if any(text in ("so", "hence", "thus", "therefore") for text in texts[3:]):
        found.add(Topic.REASON)
    if texts[:1] in (["in"], ["over"], ["under"], ["within"]) and texts[1:2] not in (
        ["general"],
        ["particular"],
    ):
        found.add(Topic.SETTING)
    return frozenset((*found, *_of_suppositions(words)))


def _of_suppositions(words: Sequence[Word]) -> Iterator[Topic]:
    texts = [word.text for word in words]
    is_ended = any(text.startswith(_ENDINGS) and not text.startswith("note") for text in texts)
    is_ended &= not _HYPOTHESES.isdisjoint(texts)
    if is_ended or texts[:1] == ["case"] or texts[:2] == ["in", "general"]:
        yield Topic.CHANGE
    if {"assume", "suppose"} & {*texts[:3]} and not any(word.is_formula for word in words):
        yield Topic.UNREAD_ASSUMPTION
    for before, word in pairwise(words):
        if word.text == "norm" and (before.is_formula or before.text in _OTHER_NORMS):
            yield Topic.OTHER_NORM
