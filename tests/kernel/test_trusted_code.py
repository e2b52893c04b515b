"""What the kernel imports, and the number of lines that docs/trust.md gives for it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import symrisk

PACKAGE = Path(symrisk.__file__).parent
TRUSTED = {"__init__", "budget", "caches", "console", "errors", "precision", "language", "kernel"}
KERNEL_ALONE = """
import sys
from symrisk.kernel import Goal, Split, check
from symrisk.language import build

check(Goal((), build.relation(build.E, "<", build.PI)), Split("computation", (), ()))
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("symrisk")), sep="\\n")
"""


@pytest.fixture(scope="module")
def files():
    run = subprocess.run([sys.executable, "-c", KERNEL_ALONE], capture_output=True, text=True, check=True)
    return [Path(line) for line in run.stdout.splitlines()]


def test_the_kernel_runs_without_the_refuter_and_the_prover(files):
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in files} == TRUSTED


def test_the_manual_gives_the_number_of_trusted_lines(files):
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in files)
    stated = re.search(r"\*\*([\d,]+) lines\*\*", (PACKAGE.parent / "docs" / "trust.md").read_text("utf-8"))
    assert int(stated[1].replace(",", "")) == pytest.approx(lines, rel=0.05), f"docs/trust.md: {lines} lines"
