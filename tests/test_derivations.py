import importlib
import re
import shutil
from pathlib import Path

import pytest

from symrisk.cli import main

FOLDER = Path(__file__).parents[1] / "derivations"
SCRIPTS = sorted(FOLDER.glob("[0-9]*.py"))


@pytest.fixture
def build(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module("build")


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_the_latex_is_not_stale(build, script):
    if "algorithm" in script.read_text(encoding="utf-8"):
        pytest.importorskip("latexify")
    written = script.with_suffix(".tex").read_text(encoding="utf-8")
    assert written == build.source(script, build.page_of(script)), "run python derivations/build.py"


def test_every_page_has_a_script():
    assert SCRIPTS
    assert {page.stem for page in FOLDER.glob("*.tex")} == {script.stem for script in SCRIPTS}


def test_every_step_of_the_first_part_is_proved_again_from_its_latex(capsys):
    assert main(["check", *map(str, sorted(FOLDER.glob("1*.tex")))]) == 0
    assert re.search(r" 0 flagged, [1-9]\d+ verified.* 0 undecided", capsys.readouterr().out)


def test_a_page_refuses_a_claim_with_the_wrong_verdict(build):
    page = build.Page("Squares")
    with pytest.raises(ValueError, match="needs this to be proved"):
        page.prove("(a + b)^2 = a^2 + b^2")
    with pytest.raises(ValueError, match="needs this to be refuted"):
        page.refute("(a + b)^2 = a^2 + 2ab + b^2")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_the_first_part_compiles_with_nothing_in_the_margin(build, monkeypatch, tmp_path):
    chosen = [script for script in SCRIPTS if script.name.startswith("1")]
    for script in chosen:
        shutil.copy(script.with_suffix(".tex"), tmp_path)
    monkeypatch.setattr(build, "HERE", tmp_path)
    pdf = build.compile_course({script: build.Page("") for script in chosen}, "course")
    assert pdf.read_bytes().startswith(b"%PDF")
    assert "Overfull" not in pdf.with_suffix(".log").read_text(errors="replace")
