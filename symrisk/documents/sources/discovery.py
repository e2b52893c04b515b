"""Finding documents, and turning their bytes into sources."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

from symrisk.documents.sources.text import Source
from symrisk.errors import InputError, LimitError

MOST_BYTES = 5_000_000
MOST_NOTEBOOK_BYTES = 100_000_000  # nearly all of a large notebook is images
LATEX = (".tex", ".ltx", ".sty", ".rnw")
SUFFIXES = (".tex", ".ltx", ".rnw", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # in this order, if there is no byte-order mark
_SHARED_MACROS = re.compile(r"_?(\w+[-_])?(macros?|preamble|commands|notation|defs|header)([-_]\w+)?\.\w+")


def documents(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the documents in the folders named."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        inside = sorted(file for file in path.rglob("*") if _is_document(file, path))
        if path.is_dir() and not inside:
            raise InputError(f"{path}: this folder has no file that ends in {', '.join(SUFFIXES)}")
        found += inside or [path]
    return list(dict.fromkeys(found))


def _is_document(file: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not is_hidden and file.is_file()


def macro_files_beside(path: Path) -> list[Path]:
    """Files such as macros.tex, which a parent document or a site's settings would bring in."""
    return [
        file
        for file in sorted(path.parent.iterdir())
        if _SHARED_MACROS.fullmatch(file.name.lower())
        and file.suffix.lower() in (*LATEX, *SUFFIXES[:-1])
        and file.is_file()
        and file != path
    ]


def sources(path: Path) -> list[Source]:
    """The text of a file, or of each Markdown cell of a notebook."""
    is_notebook = path.suffix.lower() == ".ipynb"
    text = _text(path, MOST_NOTEBOOK_BYTES if is_notebook else MOST_BYTES)
    return _cells(path, text) if is_notebook else [Source(str(path), _with_newlines(text))]


def _text(path: Path, most: int) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > most:
        raise LimitError(f"{path}: a file of this kind may have {most // 1_000_000} MB, and this has more")
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup
    if decoded is None or "\0" in decoded:
        raise InputError(
            f"{path}: this is not text in UTF-8, in Latin-1, or in UTF-16 with a byte-order mark"
        )
    return decoded


def _with_newlines(text: str) -> str:
    return re.sub("\r\n?", "\n", text)


def _cells(path: Path, text: str) -> list[Source]:
    try:
        return [
            Source(str(path), _with_newlines("".join(cell["source"])), number)
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this notebook is not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not a notebook of format 4, with a list of cells") from None
