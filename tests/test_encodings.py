"""Nothing fails because standard output cannot encode a symbol."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import symrisk
from symrisk.cli import main
from symrisk.console import printable

MAIN_JOB = Path(__file__).parents[1] / "derivations" / "main_job.py"


def stream(encoding):
    return io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)


def test_the_first_command_of_the_readme():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, MAIN_JOB], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert (
        rb"\sigma^2" in done.stdout
        and b"17/2" in done.stdout
        and rb"\u" not in done.stdout.split(b"\\begin")[0]
    )


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("‖μ − a‖² + σ²n", r"\|\mu - a\|^2 + \sigma^2 n"),
        ("(XᵀX + λIₚ)⁻¹Xᵀy", r"(X^T X + \lambda I_p)^{-1}X^T y"),
        ("ŷ₁₂ ≤ β̂ᵀx̄", r"\hat{y}_{12} \le \hat{\beta}^T\bar{x}"),
        ("Σ ⪰ 0 in 数", r"\Sigma \succeq 0 in \u6570"),
    ],
)
def test_symbols_are_spelled_in_latex_only_where_they_must_be(text, spelled):
    with redirect_stdout(stream("ascii")):
        assert printable(text) == spelled
    with redirect_stdout(stream("utf-8")):
        assert printable(text) == text


def test_letters_that_the_encoding_has_are_kept():
    with redirect_stdout(stream("cp1252")):
        assert printable("Größe.tex: σ²") == r"Größe.tex: \sigma^2"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_results_and_errors_print(encoding, tmp_path):
    notes = tmp_path / "σ.tex"
    notes.write_text(r"$$(\alpha + \beta)^2 = \alpha^2 + \beta^2$$")
    refuted = symrisk.prove(r"(\alpha + \beta)^2 = \alpha^2 + \beta^2")
    model = symrisk.LinearModel([[1, 0]], [1, 2], 1)
    with pytest.raises(symrisk.StepError) as stopped:
        symrisk.calculation(r"\alpha").eq(r"\alpha^2")
    results = [
        refuted,
        refuted.repair,
        stopped.value,
        symrisk.check(notes),
        symrisk.derive("E[x^2]", [r"x \sim N(\mu, \sigma^2)"]),
        symrisk.minimize(r"(x - \mu)^2", "x"),
        model,
        model.risk(symrisk.MinNorm(), at=[1, 1]).derivation,
        symrisk.Overparameterised([[1, 0]], [1]),
        symrisk.simplify("X^T X", [r"X \in \mathbb{R}^{n \times p}"]),
        symrisk.simplify(r"\|\beta\|^2", [r"\beta \in \mathbb{R}^p"]),
    ]
    for result in results:
        with redirect_stdout(stream(encoding)) as output:
            print(result)
        assert output.buffer.getvalue() and rb"\u" not in output.buffer.getvalue()


@pytest.mark.parametrize(
    "words",
    [
        ["prove", r"\sigma^2 \ge 0"],
        ["derive", r"\frac{d}{d\sigma} \sigma^3"],
        ["check", "-vv", "σ.tex"],
        ["explore", "x^2", "x", "-o", "σ.html"],
    ],
    ids=lambda words: words[0],
)
def test_commands_write_utf_8(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("σ.tex").write_text("$$(a + b)^2 = a^2 + 2ab + b^2$$")
    with redirect_stdout(stream("ascii")) as output:
        assert main(words) == 0
    assert "σ" in output.buffer.getvalue().decode("utf-8")
