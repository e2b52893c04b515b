"""The refuter on the model-labelled claims, and on problems whose givens are hard to satisfy."""

import json
import pickle
from pathlib import Path

import pytest

from symrisk.errors import InputError
from symrisk.reading import read_problem
from symrisk.refuter import QUICK, THOROUGH, examine, recheck

HERE = Path(__file__).parent
FILES = [*sorted((HERE.parent / "claims").glob("*.jsonl")), HERE / "problems.jsonl"]
RECORDS = [json.loads(line) for path in FILES for line in path.read_text().splitlines()]

# False, but a side has no exact value here: a moment, limit or minimum that needs a closed form first.
NOT_EVALUATED = {
    *("descent-5", "random-design-1", "random-design-3", "scalar-optimum-3"),
    *("instances-61", "instances-62", "instances-84"),
}
# The givens force a number such as a cube root, which has no exact form here.
NO_EXACT_INSTANCE = {"instances-8", "instances-9"}


def labelled(truth, without=()):
    records = [record for record in RECORDS if record["truth"] == truth and record["id"] not in without]
    return pytest.mark.parametrize("record", records, ids=lambda record: record["id"])


def read(record):
    return read_problem(record["claim"], record["given"])


@labelled("holds", without=NO_EXACT_INSTANCE)
def test_a_true_claim_has_a_witness_and_no_counterexample(record):
    findings = examine(read(record), QUICK)
    assert findings.witness is not None, findings.reason
    assert findings.counterexample is None
    findings.witness.describe()


@labelled("fails", without=NOT_EVALUATED)
def test_a_false_claim_has_a_counterexample_that_survives_pickling(record):
    problem = read(record)
    counterexample = examine(problem, THOROUGH).counterexample
    assert counterexample is not None
    copy = pickle.loads(pickle.dumps(counterexample))
    assert recheck(problem, copy)
    assert copy.instance.describe() == counterexample.instance.describe()


@labelled("ill-formed")
def test_a_claim_without_meaning_has_no_witness(record):
    try:
        problem = read(record)
    except InputError:
        pytest.skip("the reader rejects it")
    findings = examine(problem, QUICK)
    assert findings.witness is None
    assert findings.reason
