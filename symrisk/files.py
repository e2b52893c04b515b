"""Writing output files, without losing anyone's work."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from symrisk.errors import InputError

PathLike = str | os.PathLike[str]


class Format(NamedTuple):
    noun: str
    suffixes: tuple[str, ...]


PAGE = Format("page", (".html", ".htm"))
PICTURE = Format("picture", (".pdf", ".svg", ".png"))
_SOURCES = ".tex .ltx .sty .cls .bib .rnw .md .markdown .qmd .rmd .rst .ipynb .py .r .jl"


def check_target(path: PathLike, form: Format | None = None, inputs: Iterable[PathLike] = ()) -> None:
    """Raise `InputError` if `path` cannot be written, or if writing it would destroy something.

    Call it before the work starts. No output replaces one of `inputs`, under any of its names. A page or a
    picture is never given the name of a source file, and replaces only a file of its own `form`.
    """
    named = Path(path)
    if named.is_dir():
        raise InputError(f"{named} is a folder, and the output needs the name of a file")
    if _is_stream(named):
        return
    real = Path(os.path.realpath(named))
    if not real.parent.is_dir():
        raise InputError(f"there is no folder {real.parent} to write {real.name} in")
    exists = real.exists()
    if form is not None:
        advice = f"give the {form.noun} a name that ends in {' or '.join(form.suffixes)}"
        shown = f"{named} links to {real.name}, which" if named.is_symlink() else named
        if {named.suffix.lower(), real.suffix.lower()} & set(_SOURCES.split()):
            raise InputError(f"{shown} has the name of a source file; {advice}")
        if exists and real.stat().st_size and real.suffix.lower() not in form.suffixes:
            raise InputError(f"{shown} exists and would be lost; {advice}")
    if exists and any(Path(source).exists() and real.samefile(source) for source in inputs):
        raise InputError(f"{named} is one of the inputs, and the output would replace it")
    if not os.access(real.parent, os.W_OK) or (exists and not os.access(real, os.W_OK)):
        raise InputError(f"{named} is read-only, or its folder is")


def check_text_target(path: PathLike, suffix: str) -> None:
    """As `check_target`. Text replaces only a file whose name says that it holds the same kind of text."""
    check_target(path)
    real = Path(os.path.realpath(path))
    is_other_kind = real.suffix.lower() not in (suffix, "", ".txt", ".log", ".out")
    if is_other_kind and not _is_stream(Path(path)) and real.exists() and real.stat().st_size:
        raise InputError(f"{path} exists and would be lost; give this output a name that ends in {suffix}")


def write_whole(path: PathLike, content: str | bytes) -> Path:
    """Write a file all at once: an interruption leaves the old file, never half of the new one."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if _is_stream(Path(path)):
        Path(path).write_bytes(data)
        return Path(path)
    target = Path(os.path.realpath(path))
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symrisk-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(data)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        os.replace(draft, target)
    return target


def _is_stream(path: Path) -> bool:
    """A device or a pipe, such as /dev/stdout, is written to and never replaced."""
    return path.exists() and not path.is_file()
