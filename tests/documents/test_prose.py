import pytest

from symrisk.documents.prose.clauses import Topic, sense_of
from symrisk.documents.prose.descriptions import Polarity, descriptions
from symrisk.documents.prose.words import Form, Word, words_of

FORMS = {"@": Form.TERM, "#": Form.SIZE, "=": Form.STATEMENT}


def sentence(text):
    """In these tests @ is a name, # is a size and = is a statement."""
    words, count = [], 0
    for part in text.split():
        words += [Word("", FORMS[part], count)] if part in FORMS else words_of(part)
        count += part in FORMS
    return words


def said(text):
    marks = {Polarity.AFFIRMED: "", Polarity.DENIED: "not ", Polarity.QUALIFIED: "somehow "}
    found = (d for d in descriptions(sentence(text)) if d.trait != "ordinary")
    return {f"{subject} {marks[d.polarity]}{d.trait}" for d in found for subject in d.subjects}


@pytest.mark.parametrize(
    ("expected", "paraphrases"),
    [
        (
            {"0 symmetric", "0 matrix"},
            [
                "Let @ be a symmetric matrix.",
                "Take a real symmetric matrix @",
                "Here @ is a matrix that is symmetric.",
            ],
        ),
        (
            {"0 random", "1 fixed"},
            ["Let @ be random and @ a constant.", "Suppose @ is a random variable, and @ is deterministic."],
        ),
        (
            {"0 not symmetric"},
            ["@ is non-symmetric", "@ is not symmetric", "@ isn't symmetric", "@ is asymmetric"],
        ),
        ({"0 unread", "0 somehow diagonal"}, ["@ is block diagonal", "@ is nearly diagonal"]),
        ({"0 unread", "0 somehow symmetric"}, ["@ is symmetric about the origin", "@ is almost symmetric"]),
        ({"0 mean", "0 variance"}, ["@ has mean @ and variance @", "@ , with zero mean and unit variance,"]),
        ({"0 shape", "0 matrix"}, ["@ is an # matrix", "@ denotes a matrix of size #"]),
        (
            set(),
            ["The columns of @ are orthogonal.", "The variance of @ is constant.", "We plot @ against @"],
        ),
    ],
)
def test_descriptions(expected, paraphrases):
    assert [said(text) for text in paraphrases] == [expected] * len(paraphrases)


@pytest.mark.parametrize(
    ("role", "paraphrases"),
    [
        ("ASSUMED", ["Let =", "We now define =", "Set =", "The risk is defined as ="]),
        ("STATED", ["On the test set =", "The false discovery rate is =", "The linear model has ="]),
        ("CONCLUDED", ["Hence =", "If = , then =", "Setting = , =", "Rearranging, =", "By linearity, ="]),
        ("CONDITION", ["This is zero when =", "Solve =", "It peaks at ="]),
        (
            "DENIED",
            ["It is not the case that =", "= is false", "Is it so that = ?", "It is a mistake to write ="],
        ),
        ("EXPLANATION", ["We get = where =", "We get = with ="]),
    ],
)
def test_the_role_of_the_last_formula(role, paraphrases):
    roles = [list(sense_of(sentence(text)).roles.values())[-1].name for text in paraphrases]
    assert roles == [role] * len(paraphrases)


def test_a_topic_needs_the_whole_word():
    assert Topic.INEXACT in sense_of(sentence("Dropping the constant, =")).topics
    assert Topic.INEXACT not in sense_of(sentence("With dropout, =")).topics
