"""Every labelled claim gets its verdict; every proof replays, and every counterexample is evaluated again."""

import json
import pickle
from pathlib import Path

import pytest

import symrisk
from symrisk.kernel import check, root_goal
from symrisk.prover.goal_search import Prover
from symrisk.refuter import recheck

CLAIMS = Path(__file__).parent / "claims"
PROBLEMS = [
    json.loads(line)
    for path in sorted(CLAIMS.rglob("*.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]
STATUSES = {"holds": "proved", "fails": "refuted", "ill-formed": "ill-formed"}
OUT_OF_REACH = set((CLAIMS / "further" / "out-of-reach.txt").read_text("utf-8").split())


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_verdict(problem, monkeypatch):
    undecided = ("tested", "unknown") if problem["id"] in OUT_OF_REACH else ()
    verdict = symrisk.prove(problem["claim"], problem["given"], **({"work": 100_000} if undecided else {}))
    assert verdict.status in (STATUSES[problem["truth"]], *undecided), verdict.reason
    if verdict.status == "refuted":
        assert recheck(verdict.findings.problem, verdict.counterexample)
    if verdict.theorem:
        monkeypatch.delattr(Prover, "prove")
        goal = root_goal(verdict.problem) if verdict.status == "proved" else verdict.theorem.goal
        assert check(goal, pickle.loads(pickle.dumps(verdict.theorem.proof))).goal == goal
