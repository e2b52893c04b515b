"""What noun phrases and predicates say of the formulas that they describe.

    description := phrase SUBJECTS | SUBJECTS [copula] phrase {"and" phrase} | SUBJECTS "has" attributes
    phrase      := ["not"] [determiner] {modifier} [noun] [complement]

A phrase gives a fact only if it is wholly understood. In "block diagonal" the unknown word qualifies the
known one, so the subject is not taken to be diagonal, and is marked as having a property that was not read.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from symrisk.documents.prose.words import Cursor, Form, Word, phrases, vocabulary


class Trait(StrEnum):
    """Those of matrices and signs are spelled as in the statement language."""

    SCALAR = "scalar"
    VECTOR = "vector"
    MATRIX = "matrix"
    SQUARE = "square"
    EVENT = "event"
    FUNCTION = "function"
    RANDOM = "random"
    FIXED = "fixed"
    SYMMETRIC = "symmetric"
    SKEW = "skew"
    POSITIVE_DEFINITE = "positive definite"
    POSITIVE_SEMIDEFINITE = "positive semidefinite"
    INVERTIBLE = "invertible"
    ORTHOGONAL = "orthogonal"
    ORTHONORMAL_COLUMNS = "orthonormal columns"
    ORTHONORMAL_ROWS = "orthonormal rows"
    IDEMPOTENT = "idempotent"
    PROJECTOR = "orthogonal projection"
    DIAGONAL = "diagonal"
    FULL_COLUMN_RANK = "full column rank"
    FULL_ROW_RANK = "full row rank"
    FULL_RANK = "full rank"
    UNIT = "unit"
    POSITIVE = "positive"
    NONNEGATIVE = "nonnegative"
    NEGATIVE = "negative"
    NONPOSITIVE = "nonpositive"
    NONZERO = "nonzero"
    CENTRED = "centred"
    INDEPENDENT = "independent"
    UNCORRELATED = "uncorrelated"
    IID = "iid"
    COMPLEX = "complex"
    # These have a value.
    SHAPE = "shape"
    MEAN = "mean"
    VARIANCE = "variance"
    DEVIATION = "standard deviation"
    ROWS = "rows"
    EIGENVALUES = "eigenvalues"
    MEAN_OF = "mean of"
    VARIANCE_OF = "variance of"
    SAMPLE_VARIANCE_OF = "sample variance of"
    # These say nothing that can be used.
    ORDINARY = "ordinary"  # "real", "finite"
    ARBITRARY = "arbitrary"  # "any", "every"
    UNREAD = "unread"


class Polarity(Enum):
    AFFIRMED = auto()
    DENIED = auto()  # "non-symmetric"
    QUALIFIED = auto()  # "block diagonal", "symmetric about zero"


class Description(NamedTuple):
    """`subjects` are numbers of formulas, and none for a pronoun. `value` is one, or a number in words."""

    subjects: tuple[int, ...]
    trait: Trait
    value: int | str | None = None
    polarity: Polarity = Polarity.AFFIRMED


_MODIFIERS = phrases(
    {
        (Trait.ORDINARY,): "real, real valued, general, given, unknown, finite, smooth, continuous,"
        "differentiable, column, two, three, new, other, some, same, true, data, design, weight, "
        "feature, input,"
        "output, parameter, coefficient, response, target, observed, independent variable, dependent "
        "variable",
        (Trait.SCALAR,): "scalar, scalars, number, numbers, integer, integers, reals",
        (Trait.VECTOR,): "vector, vectors",
        (Trait.MATRIX,): "matrix, matrices",
        (Trait.SQUARE,): "square",
        (Trait.COMPLEX, Trait.UNREAD): "complex, complex valued, imaginary",
        (Trait.EVENT,): "event, events",
        (Trait.FUNCTION,): "function, functions",
        (Trait.RANDOM,): "random, random variable, random variables, rv, rvs, noise, stochastic",
        (Trait.FIXED,): "fixed, constant, constants, deterministic, nonrandom, known",
        (Trait.SYMMETRIC,): "symmetric",
        (
            Trait.SYMMETRIC,
            Trait.MATRIX,
        ): "covariance matrix, hessian matrix, hessian, gram matrix, precision matrix",
        (Trait.SKEW,): "skew symmetric, anti symmetric, antisymmetric",
        (Trait.POSITIVE_DEFINITE,): "positive definite, spd",
        (
            Trait.POSITIVE_SEMIDEFINITE,
        ): "positive semidefinite, positive semi definite, nonnegative definite, psd",
        (Trait.INVERTIBLE,): "invertible, nonsingular, non singular",
        (Trait.ORTHOGONAL,): "orthogonal, orthonormal, unitary",
        (Trait.IDEMPOTENT,): "idempotent, projection, projector",
        (Trait.PROJECTOR,): "orthogonal projection, orthogonal projector",
        (Trait.DIAGONAL,): "diagonal",
        (Trait.FULL_COLUMN_RANK,): "full column rank",
        (Trait.FULL_RANK,): "full rank",
        (Trait.FULL_ROW_RANK,): "full row rank",
        (Trait.UNIT, Trait.VECTOR): "unit vector, unit vectors",
        (Trait.POSITIVE,): "positive",
        (Trait.NONNEGATIVE,): "nonnegative, non negative",
        (Trait.NEGATIVE,): "negative",
        (Trait.NONPOSITIVE,): "nonpositive, non positive",
        (Trait.NONZERO,): "nonzero, non zero",
        (Trait.CENTRED,): "centred, centered, zero mean, mean zero",
        (Trait.INDEPENDENT,): "independent",
        (Trait.UNCORRELATED,): "uncorrelated",
        (Trait.IID,): "iid, independent and identically distributed",
    }
)
_OPPOSITES = phrases(
    {
        Trait.INDEPENDENT: "dependent",
        Trait.UNCORRELATED: "correlated",
        Trait.SYMMETRIC: "asymmetric, nonsymmetric, unsymmetric",
        Trait.INVERTIBLE: "singular, noninvertible",
        Trait.CENTRED: "uncentred, uncentered",
    }
)
_ATTRIBUTES = phrases(
    {
        Trait.MEAN: "mean, means, mean vector, expectation, expected value",
        Trait.VARIANCE: "variance, variances, covariance, covariance matrix",
        Trait.DEVIATION: "standard deviation, sd",
        Trait.ROWS: "rows",
        Trait.EIGENVALUES: "eigenvalues",
        Trait.SHAPE: "shape, size, dimension, dimensions, length",
        Trait.ORTHONORMAL_COLUMNS: "orthonormal columns",
        Trait.ORTHONORMAL_ROWS: "orthonormal rows",
        Trait.FULL_COLUMN_RANK: "full column rank, linearly independent columns",
        Trait.FULL_RANK: "full rank",
        Trait.FULL_ROW_RANK: "full row rank, linearly independent rows",
    }
)
_STATISTICS = phrases(
    {
        Trait.MEAN_OF: "mean, sample mean, average, expected value, expectation",
        Trait.VARIANCE_OF: "variance, covariance matrix",
        Trait.SAMPLE_VARIANCE_OF: "sample variance, unbiased sample variance",
    }
)
_DEPENDING = phrases({Trait.FUNCTION: "depends on, depend on, depending on, varies with, vary with"})
_VALUED = (Trait.MEAN, Trait.VARIANCE, Trait.DEVIATION, Trait.ROWS, Trait.EIGENVALUES, Trait.SHAPE)
_NOUNS = (
    Trait.SCALAR,
    Trait.VECTOR,
    Trait.MATRIX,
    Trait.EVENT,
    Trait.FUNCTION,
    Trait.RANDOM,
    Trait.ORDINARY,
    Trait.ARBITRARY,
)
_NUMBERS = {"zero": "0", "0": "0", "unit": "1", "one": "1", "1": "1"}
_NEGATIONS = vocabulary("not non no never neither nor")
_DETERMINERS = vocabulary("a an the any every all each both our its their this these")
_ADVERBS = vocabulary(
    "also always now still again then strictly mutually statistically jointly necessarily "
    "strongly highly longer"
)
_COPULAS = vocabulary("is are be being denote denotes represent represents remains")
_HAVING = vocabulary("has have having with whose of")
_OF_ATTRIBUTES = vocabulary("a an the finite common constant equal same known unknown")
_PREPOSITIONS = vocabulary(
    "about given on in to for at by under over from onto into as than between up except"
)
_FUNCTION_WORDS = (
    _PREPOSITIONS
    | _COPULAS
    | _HAVING
    | vocabulary(
        "and or but that which where when if then so thus hence we you it they there let suppose assume "
        "take fix "
        "consider define choose set write since because using use can will may must get gives yields eqref "
        ", . ; : ? ( )"
    )
) - {"given"}
_LONGEST_PHRASE = 7


class _Said(NamedTuple):
    trait: Trait
    value: int | str | None = None
    polarity: Polarity = Polarity.AFFIRMED


def descriptions(words: Sequence[Word]) -> Iterator[Description]:
    cursor, done = Cursor(words), 0
    while cursor.position < len(words):
        start = cursor.position
        subjects = _subjects(cursor)
        if not subjects:
            if cursor.advance().text in ("it", "they") and cursor.peek().text in _COPULAS:
                of_pronoun = _predicate(Cursor(words, cursor.position + 1))
                yield from (Description((), *item) for item in of_pronoun if _is_a_warning(item))
            continue
        said = _before(words[done:start])
        is_object = _is_object(words[done:start])
        after = Cursor(words, cursor.position)
        said += _after(after, is_object, has_phrase=bool(said))
        yield from (Description(subjects, *item) for item in said)
        done = cursor.position = after.position


def _is_a_warning(said: _Said) -> bool:
    """A pronoun may be misread, so it can take a hypothesis away but never grant one."""
    return said.polarity is Polarity.DENIED and said.trait not in _NOUNS


def _subjects(cursor: Cursor) -> tuple[int, ...]:
    """Formulas in a list.

    In "$x$ be real and $y$ positive" each has its own predicate, and is its own list.
    """
    found = []
    while cursor.peek().form in (Form.TERM, Form.STATEMENT) and cursor.peek(1).text != "dimensional":
        found.append(cursor.advance())
        gap = (
            2
            if (cursor.peek().text, cursor.peek(1).text) == (",", "and")
            else cursor.peek().text in (",", "and")
        )
        following = cursor.peek(gap)
        has_own_verb = cursor.peek(gap + 1).text in ("is", "has", "a", "an", "denotes", "their")
        if not gap or following.form is not found[0].form or has_own_verb:
            break
        cursor.position += gap
    return tuple(word.formula for word in found)


def _phrase_start(words: Sequence[Word]) -> int:
    start = len(words)
    while start and len(words) - start < _LONGEST_PHRASE:
        word = words[start - 1]
        if word.text in _FUNCTION_WORDS or word.form is Form.STATEMENT:
            break
        start -= 1
        if word.text in _DETERMINERS:
            break
    return start


def _is_object(before: Sequence[Word]) -> bool:
    """In "the columns of $X$ are orthogonal", the predicate is not about $X$."""
    start = _phrase_start(before)
    return start > 0 and before[start - 1].text in ("of", "in", "on", "to", "from", "by", "between", "onto")


def _before(words: Sequence[Word]) -> list[_Said]:
    """A phrase in apposition: "the symmetric matrix $A$". Words that only name a thing give no property."""
    said = _phrase(Cursor(words, _phrase_start(words)))
    is_understood = any(item.trait is not Trait.UNREAD for item in said)
    return said if is_understood else []


def _after(cursor: Cursor, is_object: bool, has_phrase: bool) -> list[_Said]:
    said: list[_Said] = []
    has_copula = False
    while True:
        start = cursor.position
        cursor.skip((",", "and", "(") if said or cursor.peek(1).text in ("which", "a", "an", "with") else ())
        is_relative = cursor.take(("which", "that"))
        cursor.skip(_ADVERBS)
        has_verb = cursor.peek().text in _COPULAS or cursor.peek().text in ("has", "have")
        if is_object and has_verb and not is_relative:
            found = []
        elif cursor.take_phrase(_DEPENDING):
            found = [] if is_object else [_Said(Trait.FUNCTION)]
        elif cursor.peek().text in _HAVING:
            found = _attributes(cursor)
        elif cursor.take(_COPULAS):
            has_copula, found = True, _predicate(cursor)
        elif has_copula or cursor.peek().text in ("a", "an", "their"):
            found = _predicate(cursor)
            is_new_clause = cursor.peek().is_formula or cursor.peek().text in _COPULAS | {"has"}
            found = (
                []
                if is_new_clause and (has_copula or said or has_phrase) or _is_unread(found) and said
                else found
            )
        elif not said and not has_phrase and not is_object:
            found = _bare_predicate(cursor)
        else:
            found = []
        if not found:
            cursor.position = start
            return said
        said += found


def _is_unread(said: Sequence[_Said]) -> bool:
    return all(item.trait is Trait.UNREAD for item in said)


def _bare_predicate(cursor: Cursor) -> list[_Said]:
    """With the verb left out, as in "and $b$ random", or a verb of its own: "$A$ and $B$ commute"."""
    if cursor.take(("commute", "commutes")):
        return [_Said(Trait.UNREAD)]
    said = _predicate(cursor)
    is_whole = all(item.trait is not Trait.UNREAD for item in said) and not cursor.peek().is_formula
    return said if is_whole and not all(item.trait in _NOUNS[:3] for item in said) else []


def _predicate(cursor: Cursor) -> list[_Said]:
    for passive in (("assumed", "to", "be"), ("taken", "to", "be"), ("assumed",)):
        cursor.take_phrase({passive: True})
    if cursor.peek().text in _HAVING:
        return _attributes(cursor)
    if statistic := _statistic(cursor):
        return [statistic]
    said = _phrase(cursor)
    if not said:
        return said
    last = said[-1]
    if last.trait in (Trait.INDEPENDENT, Trait.UNCORRELATED) and cursor.take(("of", "from", "with")):
        cursor.position += len(_words_before_formula(cursor))
        others = _subjects(cursor)
        said[-1:] = [last._replace(value=other) for other in others] or [_Said(Trait.UNREAD)]
        last = said[-1]
    if cursor.peek().text == "in" and cursor.peek(1).form is Form.SPACE:
        cursor.advance()
        return [*said, _Said(Trait.SHAPE, cursor.advance().formula)]
    is_restricted = cursor.peek().text in (
        "about",
        "as",
        "given",
        "to",
        "on",
        "up",
        "conditional",
        "conditionally",
    )
    if is_restricted and last.trait not in _NOUNS:
        return [*(_qualified(item) for item in said), _Said(Trait.UNREAD)]
    return said


def _qualified(said: _Said) -> _Said:
    return said._replace(polarity=Polarity.QUALIFIED) if said.trait not in (*_NOUNS, Trait.UNREAD) else said


def _words_before_formula(cursor: Cursor) -> Sequence[Word]:
    upcoming = cursor.words[cursor.position : cursor.position + 4]
    for count, word in enumerate(upcoming):
        if word.is_formula:
            return upcoming[:count]
        if word.text in _FUNCTION_WORDS:
            break
    return []


def _statistic(cursor: Cursor) -> _Said | None:
    """ "the sample variance of $u$", or "their mean", which is of the formula before."""
    start, is_theirs = cursor.position, cursor.peek().text == "their"
    trait = cursor.take_phrase(_STATISTICS) if cursor.take(("the", "their")) else None
    if trait and is_theirs:
        earlier = [word for word in cursor.words[:start] if word.is_formula]
        if len(earlier) > 1:
            return _Said(trait, earlier[-2].formula)
    if trait and cursor.take(("of",)) and cursor.peek().form is Form.TERM:
        return _Said(trait, cursor.advance().formula)
    cursor.position = start
    return None


def _phrase(cursor: Cursor) -> list[_Said]:
    said: list[_Said] = []
    polarity = Polarity.AFFIRMED
    for _ in range(2 * _LONGEST_PHRASE):
        word = cursor.peek()
        if traits := cursor.take_phrase(_MODIFIERS):
            is_kept = polarity is Polarity.QUALIFIED
            said += [
                _Said(t, None, Polarity.AFFIRMED if is_kept and t in _NOUNS else polarity) for t in traits
            ]
        elif opposite := cursor.take_phrase(_OPPOSITES):
            said.append(_Said(opposite, None, Polarity.DENIED) if polarity is Polarity.AFFIRMED else _UNREAD)
        elif word.form is Form.SIZE or word.form is Form.TERM and cursor.peek(1).text == "dimensional":
            said.append(_Said(Trait.SHAPE, cursor.advance().formula))
            cursor.take(("dimensional",))
        elif cursor.take(_NEGATIONS):
            polarity = Polarity.DENIED
            continue
        elif cursor.take(("any", "every", "all", "arbitrary")):
            said.append(_Said(Trait.ARBITRARY))
        elif cursor.take(_DETERMINERS | _ADVERBS):
            continue
        elif word.is_formula or not word.text or word.text in _FUNCTION_WORDS:
            break
        else:
            cursor.advance()
            said = [_as_modifier(item) for item in said] + [_UNREAD]
            polarity = Polarity.QUALIFIED if polarity is Polarity.AFFIRMED else polarity
            continue
        polarity = Polarity.AFFIRMED
    return said


_UNREAD = _Said(Trait.UNREAD)


def _as_modifier(said: _Said) -> _Said:
    """Before an unknown word, as in "matrix norm" or "constant term", a known one may not describe the
    subject.
    """
    return (
        said
        if said.trait in (Trait.ARBITRARY, Trait.SHAPE, Trait.RANDOM, Trait.INDEPENDENT, Trait.IID)
        else _UNREAD
    )


def _attributes(cursor: Cursor) -> list[_Said]:
    """ "has mean $m$ and unit variance", "of length $k$", "whose covariance matrix is $S$"."""
    said: list[_Said] = []
    verb = cursor.advance().text
    while True:
        start = cursor.position
        cursor.skip((",", "and") if said else ())
        cursor.skip(_OF_ATTRIBUTES)
        number = _NUMBERS[cursor.advance().text] if cursor.peek().text in _NUMBERS else None
        trait = cursor.take_phrase(_ATTRIBUTES)
        if trait is None:
            cursor.position = start
            return said or ([_UNREAD] if verb in ("has", "have") else [])
        said.append(_valued(cursor, trait, number) if trait in _VALUED else _Said(trait))


def _valued(cursor: Cursor, trait: Trait, number: str | None) -> _Said:
    if number is not None:
        return _Said(Trait.UNIT) if trait is Trait.SHAPE else _Said(trait, number)
    cursor.take_phrase({("is",): True, ("are",): True, ("equal", "to"): True})
    if cursor.peek().text in _NUMBERS:
        return _Said(trait, _NUMBERS[cursor.advance().text])
    if cursor.peek().is_formula:
        return _Said(trait, cursor.advance().formula)
    return _Said(Trait.RANDOM) if trait in (Trait.MEAN, Trait.VARIANCE, Trait.DEVIATION) else _UNREAD
