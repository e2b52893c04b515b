"""Rebuild the LaTeX beside each numbered script and, where TeX is installed, build/course.pdf.

python derivations/build.py          # everything
python derivations/build.py 12 3     # only the scripts whose names start so, and a PDF of those
"""

from __future__ import annotations

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from page import Page

from symrisk.files import write_whole

HERE = Path(__file__).resolve().parent
PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[a4paper,textwidth=400pt,textheight=690pt]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\raggedbottom
\makeatletter\renewcommand{\l@section}{\@dottedtocline{1}{1.5em}{2em}}\makeatother
\title{\vspace{-4em}The risk of a linear model}
\author{A short course, derived and checked by symrisk}
\date{}
\begin{document}
\maketitle
{\small\tableofcontents}
\clearpage
"""


def scripts() -> list[Path]:
    return sorted(HERE.glob("[0-9]*.py"))


def page_of(script: Path) -> Page:
    return runpy.run_path(str(script))["page"]


def source(script: Path, page: Page) -> str:
    return f"% Written by {script.name}. Change that, and run build.py.\n{page.latex()}"


def compile_course(pages: dict[Path, Page], name: str) -> Path:
    folder = HERE / "build"
    folder.mkdir(exist_ok=True)
    for page in pages.values():
        for figure, draw in page.figures.items():
            draw().savefig(folder / f"{figure}.pdf", bbox_inches="tight")
    body = "".join(f"\\input{{../{script.stem}}}\n" for script in pages)
    # Not .tex, so that a check of this folder does not take every page a second time.
    write_whole(folder / f"{name}.ltx", f"{PREAMBLE}{body}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", f"{name}.ltx"]
    for _ in range(2):  # the second run fills in the table of contents
        if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode:
            sys.exit(f"pdflatex failed: see {folder / name}.log")
    return folder / f"{name}.pdf"


def main(prefixes: list[str]) -> None:
    chosen = [script for script in scripts() if script.name.startswith(tuple(prefixes) or "")]
    if not chosen:
        sys.exit(f"no script in {HERE} starts with {' or '.join(prefixes)}")
    pages = {}
    for script in chosen:
        pages[script] = page_of(script)
        print(write_whole(script.with_suffix(".tex"), source(script, pages[script])).name)
    if shutil.which("pdflatex"):
        print(compile_course(pages, f"course-{chosen[0].stem}" if prefixes else "course"))
    else:
        print("pdflatex is not installed, so there is no PDF")


if __name__ == "__main__":
    main(sys.argv[1:])
