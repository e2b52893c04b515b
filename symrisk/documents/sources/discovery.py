"""Finding documents, and turning their bytes into sources."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from symrisk.documents.sources.text import Excerpt, Source
from symrisk.errors import InputError, LimitError

MOST_BYTES = 5_000_000
MOST_NOTEBOOK_BYTES = 100_000_000  # nearly all of a large notebook is images
LATEX = (".tex", ".ltx", ".latex", ".rnw", ".sty", ".cls")
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rmarkdown", ".ipynb", ".txt", "")
SUFFIXES = (".tex", ".ltx", ".rnw", ".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rmarkdown", ".ipynb")
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # in this order, if there is no byte-order mark
_TEXT_MAGIC = re.compile(r"\s*%%(latex|markdown)\b")


class Syntax(Enum):
    LATEX = auto()
    MARKDOWN = auto()


class Content(NamedTuple):
    text: Excerpt
    syntax: Syntax


def documents(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the documents in the folders named."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        inside = sorted(file for file in path.rglob("*") if _is_document(file, path))
        if path.is_dir() and not inside:
            raise InputError(f"{path}: this folder has no file that ends in {', '.join(SUFFIXES)}")
        if not inside and syntax_of(path) is None:
            raise InputError(f"{path}: {path.suffix} files are not read, only {', '.join(SUFFIXES)}")
        found += inside or [path]
    return list(dict.fromkeys(found))


def _is_document(file: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not is_hidden and file.is_file()


def syntax_of(path: Path) -> Syntax | None:
    suffix = path.suffix.lower()
    return Syntax.LATEX if suffix in LATEX else Syntax.MARKDOWN if suffix in _MARKDOWN else None


def contents(path: Path, syntax: Syntax) -> list[Content]:
    """The text of a file, or of each cell of a notebook that is not code."""
    if path.suffix.lower() == ".ipynb":
        return _cells(path, text_in(path, MOST_NOTEBOOK_BYTES))
    return [Content(Source(str(path), text_in(path)).whole, syntax)]


def text_in(path: Path, most: int = MOST_BYTES) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > most:
        raise LimitError(f"{path}: a file of this kind may have {most // 1_000_000} MB, and this has more")
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup if data else ""
    if decoded is None or "\0" in decoded:
        raise InputError(
            f"{path}: this is not text in UTF-8, in Latin-1, or in UTF-16 with a byte-order mark"
        )
    return _with_plain_spaces(decoded)


def _with_plain_spaces(text: str) -> str:
    return re.sub("\r\n?", "\n", text).replace("\u00a0", " ")


def _cells(path: Path, text: str) -> list[Content]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return [content for number, cell in cells if (content := _cell(path, number, cell))]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this notebook is not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path}: this is not a notebook of format 4, with a list of cells") from None


def _cell(path: Path, number: int, cell: dict[str, str]) -> Content | None:
    text = Source(str(path), _with_plain_spaces("".join(cell["source"])), number).whole
    if cell["cell_type"] == "code":
        magic = _TEXT_MAGIC.match(text.text)
        return Content(text[magic.end() :], Syntax[magic[1].upper()]) if magic else None
    is_latex = cell["cell_type"] == "raw" and "text/latex" in str(cell.get("metadata"))
    return Content(text, Syntax.LATEX if is_latex else Syntax.MARKDOWN)
