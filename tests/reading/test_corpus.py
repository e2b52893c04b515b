import json
from pathlib import Path

import pytest

from symrisk.errors import ShapeError
from symrisk.language.term import STATEMENTS
from symrisk.reading import read_problem

CORPORA = sorted((Path(__file__).parents[1] / "claims").glob("*.jsonl"))


@pytest.mark.parametrize("path", CORPORA, ids=lambda path: path.stem)
def test_every_problem_reads_unless_it_is_ill_formed(path):
    for problem in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        try:
            read = read_problem(problem["claim"], problem["given"])
        except ShapeError as error:
            assert problem["truth"] == "ill-formed", f"{problem['id']}: {error}"
            assert error.place is not None
        else:
            assert read.goal.op in STATEMENTS, problem["id"]
            assert [given.text for given in read.givens] == problem["given"]
