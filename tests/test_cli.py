import json
import subprocess
import sys

import pytest

from symrisk.cli import main
from symrisk.kernel import Rejected

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"


def run(capsys, *words):
    status = main(words)
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    ("claim", "status", "opening"),
    [
        (r"\operatorname{tr}(AB) = \operatorname{tr}(BA)", 0, "Proved"),
        ("-A = -(A^T)^T", 0, "Proved"),
        ("AB = BA", 1, "Refuted"),
        (r"A + \operatorname{tr}(B) = B", 1, "Ill-formed"),
        (r"\int A = B", 3, "Unknown"),
    ],
)
def test_exit_status(capsys, claim, status, opening):
    code, out, _ = run(capsys, "prove", claim, "-g", SQUARE)
    assert (code, out.split(":")[0]) == (status, opening)


def test_bad_usage(capsys):
    code, _, err = run(capsys, "prove", "x + 1")
    assert code == 2 and "no relation sign" in err
    with pytest.raises(SystemExit) as stopped:
        main(["prove", "x = x", "--work", "0"])
    assert stopped.value.code == 2


@pytest.mark.parametrize("fault", [TypeError, RecursionError, Rejected])
@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("symrisk.api.prove", ["prove", "x = x"]),
        ("symrisk.api.derive", ["derive", "x + x", "--json"]),
        ("symrisk.documents.check", ["check", "notes.tex"]),
        ("symrisk.plots.explore", ["explore", "x^2", "x", "-o", "page.html"]),
    ],
)
def test_an_internal_error_has_its_own_status(capsys, monkeypatch, work, words, fault):
    def fail(*arguments, **options):
        raise fault("a long cause\n" * 100)

    monkeypatch.setattr(work, fail)
    code, out, err = run(capsys, *words)
    assert (code, out) == (70, "")
    assert err.startswith(f"symrisk: internal error: {fault.__name__}: a long cause")
    assert len(err.splitlines()) == 2 and len(err) < 400


def test_json_of_a_refutation(capsys):
    record = json.loads(run(capsys, "prove", "(a + b)^2 = a^2 + b^2", "--json")[1])
    example = record["counterexample"]
    a, b = (int(example["values"][name]) for name in "ab")
    assert (int(example["left"]), int(example["right"])) == ((a + b) ** 2, a**2 + b**2)
    assert example["left"] != example["right"]


def test_derive_in_each_form(capsys, tmp_path):
    words = ("derive", "E[x^2]", "-g", r"x \sim N(\mu, \sigma^2)")
    assert set(json.loads(run(capsys, *words, "--json")[1])["result"].split(" + ")) == {r"\mu^2", r"\sigma^2"}
    assert run(capsys, *words, "--latex")[1].startswith(r"\begin{align*}")
    assert run(capsys, *words, "--markdown")[1].startswith("$$")
    assert run(capsys, *words, "--standalone", "-o", str(tmp_path / "out.tex"))[:2] == (0, "")
    assert (tmp_path / "out.tex").read_text().startswith(r"\documentclass")


def test_derive_says_why_not(capsys):
    code, _, err = run(capsys, "derive", "E[x^3]", "-g", r"x \sim (0, 1)")
    assert code == 3 and "no closed form" in err
    code, _, err = run(capsys, "derive", "x^2", "-g", "x > 1", "-g", "x < 0")
    assert code == 1 and "contradict" in err


def test_an_interruption_keeps_the_old_file(capsys, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    target = tmp_path / "out.txt"
    target.write_text("old")
    monkeypatch.setattr("os.replace", interrupt)
    assert run(capsys, "prove", "x = x", "-o", str(target))[0] == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_latex_claim_does_not_import_sympy():
    script = (
        "import sys, symrisk; print(symrisk.prove('(a+b)^2 = a^2+2ab+b^2')); sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_text_replaces_only_its_own_kind_of_file_and_never_with_an_error(tmp_path, capsys):
    for name in ("book.ipynb", "paper.tex"):
        (tmp_path / name).write_text("mine")
    assert main(["prove", "x = x", "-o", str(tmp_path / "book.ipynb")]) == 2
    assert main(["prove", "x = x", "-o", str(tmp_path / "paper.tex")]) == 2
    assert main(["prove", "x = (", "--latex", "-o", str(tmp_path / "paper.tex")]) == 3
    assert {path.read_text() for path in tmp_path.iterdir()} == {"mine"}
    assert main(["prove", "x = x", "--latex", "-o", str(tmp_path / "paper.tex")]) == 0
    assert "Proved" in (tmp_path / "paper.tex").read_text()
