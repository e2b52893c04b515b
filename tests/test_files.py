"""No output destroys a file, and each refusal comes before the work."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import symrisk
from symrisk.cli import main

CHAPTER = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
FILES = {
    "one.tex": CHAPTER + r"\input{table.html}",
    "two.tex": CHAPTER,
    "empty.tex": "",
    "table.html": CHAPTER,
    "macros.html": r"\newcommand{\R}{\mathbb{R}}",
    "data.csv": "1,2\n",
    "book/three.md": CHAPTER,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(content)
    Path("soft.html").symlink_to("two.tex")
    Path("soft.png").symlink_to("two.tex")
    os.link("book/three.md", "hard.html")
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.fixture
def no_work(monkeypatch):
    """All mathematics spends from a budget."""
    monkeypatch.setattr("symrisk.budget._Account", lambda *_: pytest.fail("the work has started"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("check --html one.tex two.tex", "source file"),  # the shell's reading of --html *.tex
        ("check --html empty.tex two.tex", "source file"),
        ("check --html NEW.TEX two.tex", "source file"),
        ("check --html soft.html one.tex", "links to two.tex"),
        ("check --html data.csv two.tex", "would be lost"),
        ("check --html hard.html book/three.md", "one of the inputs"),
        ("check --html table.html one.tex", "one of the inputs"),
        ("check --html macros.html --macros macros.html two.tex", "one of the inputs"),
        ("check --html hard.html book", "one of the inputs"),
        ("check --html book two.tex", "is a folder"),
        ("check --html missing/report.html two.tex", "no folder"),
        ("explore x^2 x -o two.tex", "source file"),
        ("prove x=x -o missing/out.txt", "no folder"),
        ("derive x+x -o book", "is a folder"),
    ],
)
def test_a_command_refuses(command, cause, folder, no_work, capsys):
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("write", "path"),
    [("explore", "two.tex"), ("explore", "soft.html"), ("plot", "two.tex"), ("plot", "soft.png")],
)
def test_a_function_refuses(write, path, folder, no_work):
    with pytest.raises(symrisk.InputError, match=path):
        getattr(symrisk, write)("x^2", "x", path=path)


def test_a_read_only_file_is_not_replaced(folder, monkeypatch, capsys):
    monkeypatch.setattr("os.access", lambda path, _: Path(path).is_dir())  # no file is read-only to root
    assert main(["prove", "x = x", "-o", "data.csv"]) == 2
    assert "read-only" in capsys.readouterr().err


def test_a_report_replaces_the_last_one(folder):
    Path("report.html").write_text("old")
    assert main(["check", "--html", "report.html", "two.tex"]) == 0
    assert "<html" in Path("report.html").read_text("utf-8")


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="there is no /dev/stdout")
def test_a_pipe_is_written_to():
    command = [sys.executable, "-m", "symrisk", "prove", "x = x", "-o", "/dev/stdout"]
    assert subprocess.run(command, capture_output=True).stdout.startswith(b"Proved")
