"""The folders around a document: which files it may include, and where its macros may be kept."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from symrisk.documents.sources import discovery
from symrisk.errors import InputError

_REPOSITORY_MARKS = (".git", ".hg", ".svn")
_PROJECT_MARKS = re.compile(r"licen[cs]e(\.\w+)?|(_quarto|_config|_bookdown|mkdocs|myst)\.ya?ml|\.?latexmkrc")
_MOST_LEVELS = 6
_MOST_NAME = 200
_MOST_CANDIDATES = 40  # for the main file in one folder, or a folder of parts would cost its size squared
_MAIN_FILE = re.compile(r".*(?:main|master|book|thesis|notes|index).*\.(?:tex|rnw)")
_LATEX_FILE = re.compile(r".*\.(?:tex|rnw)")
_MACRO_FILE = re.compile(
    r"(?:.*[-_.])?(?:\w*(?:macros?|preamble|commands|defs)|notations?|header|shortcuts|symbols)"
    r"(?:[-_.]?\w+)?\.(?:tex|sty|md|qmd|rmd|html)"
)
_MACRO_FOLDER = re.compile(
    r"_?(?:latex|tex|styles?|preamble|macros|includes?|common|shared|assets|master|main|config)"
)
_SETTINGS_FILE = re.compile(
    r"(?:_quarto|_metadata|_config|_output|_bookdown|myst|mkdocs)\.ya?ml|conf\.py"
    r"|.*(?:mathjax|katex).*(?<!\.min)\.(?:js|json|html)"
)
_TEMPLATE_FOLDERS = ("_includes", "_layouts", "_templates", "layouts/partials", ".vscode")
_SCRIPT_FOLDERS = ("_static", "js", "javascripts", "assets/js", "static/js")
_DOCUMENT_CLASS = re.compile(r"^[^%\n]*\\documentclass", re.MULTILINE)
_NAMED_PARENT = re.compile(
    r"%\s*!\s*TEX\s+root\s*=\s*(.+)|\\documentclass\[(.+?)\]\{subfiles\}", re.IGNORECASE
)


class Project:
    def __init__(self, document: Path) -> None:
        self.document = document
        self.found: list[Path] = []  # every file that has been handed out, to be read
        around = [document.parent.resolve(), *document.parent.resolve().parents]
        self.repository = next(filter(_is_repository, around), None)
        within = around[: around.index(self.repository) + 1] if self.repository else around[:_MOST_LEVELS]
        top = self.repository or next(filter(_is_project, within), around[0])
        self.folders = _upward(document.parent, around.index(top))  # where to search, the nearest first

    def allows(self, path: Path) -> bool:
        """Outside a repository there is no edge to keep to, so only documents may be taken from above."""
        real = Path(os.path.realpath(path))
        if self.repository:
            return (
                real.is_relative_to(self.repository)
                and ".git" not in real.parts[len(self.repository.parts) :]
            )
        is_document = real.suffix.lower() in (*discovery.LATEX, *discovery.SUFFIXES)
        return is_document or real.is_relative_to(self.folders[-1].resolve())

    def included(self, name: str, folders: Iterable[Path], endings: Sequence[str]) -> Path:
        """The file that a document names. Raises `InputError`, with the reason, if it is not to be read."""
        if re.match(r"[/~]|[A-Za-z]:[/\\]", name):
            raise InputError(f"{name} is an absolute path, so it is not read")
        is_possible = len(name) < _MOST_NAME and name.isprintable()
        for folder in dict.fromkeys([*folders, *self.folders]) if is_possible else ():
            for path in (Path(os.path.normpath(folder / (name + ending))) for ending in endings):
                if os.path.isfile(path) and self.allows(path):
                    self.found.append(path)
                    return path
                if os.path.isfile(path):
                    raise InputError(f"{name} is outside the repository, so it is not read")
        raise InputError(f"cannot find {name[:_MOST_NAME]}; going on without")

    def _files(self, folder: Path, pattern: re.Pattern[str]) -> Iterator[Path]:
        for path in _entries(folder, pattern):
            if os.path.isfile(path) and self.allows(path) and not path.samefile(self.document):
                self.found.append(path)
                yield path

    def macro_files_beside(self) -> list[Path]:
        """Files such as macros.tex in the document's own folder."""
        return list(self._files(self.folders[0], _MACRO_FILE))

    def macro_files_further(self) -> Iterator[Path]:
        """The same in the folders above, and in those such as style/. The nearest come last."""
        for folder in reversed(self.folders):
            for inner in _entries(folder, _MACRO_FOLDER):
                yield from self._files(inner, _MACRO_FILE)
            if folder != self.folders[0]:
                yield from self._files(folder, _MACRO_FILE)

    def settings_files(self) -> Iterator[Path]:
        """The settings and templates of a site or a book. The nearest come last."""
        for folder in reversed(self.folders):
            for name in _TEMPLATE_FOLDERS:
                yield from self._files(folder / name, re.compile(r".*\.html|settings\.json"))
            for name in (*_SCRIPT_FOLDERS, "."):
                yield from self._files(folder / name, _SETTINGS_FILE)

    def first_chapter(self) -> Path | None:
        """In bookdown, what index.Rmd defines holds for the whole book."""
        is_chapter = self.document.suffix.lower() == ".rmd"
        return next(self._files(self.folders[0], re.compile(r"index\.rmd")), None) if is_chapter else None

    def _candidates(self, folder: Path) -> Iterator[Path]:
        yield from self._files(folder, _MAIN_FILE)
        yield from self._files(folder, _LATEX_FILE)

    def parent(self, text: str) -> Path | None:
        """The main file of a LaTeX part: one it names, one that names it, or the nearest."""
        if named := _NAMED_PARENT.search(text, 0, 5000):
            try:
                return self.included((named[1] or named[2]).strip(), self.folders[:1], ("", ".tex"))
            except InputError:
                pass
        elif is_whole(text):
            return None
        naming = re.compile(rf"[{{/ ]{re.escape(self.document.stem)}(?:\.\w+)?\}}")
        nearest = None
        for folder in _upward(self.folders[0], max(1, len(self.folders) - 1)):
            for path in itertools.islice(self._candidates(folder), _MOST_CANDIDATES):
                other = text_or_nothing(path)
                if is_whole(other) and naming.search(other):
                    return path
                nearest = nearest or (path if folder in self.folders and is_whole(other) else None)
        return nearest


def is_whole(latex: str) -> bool:
    return "\\documentclass" in latex and "{subfiles}" not in latex and bool(_DOCUMENT_CLASS.search(latex))


def text_or_nothing(path: Path) -> str:
    """For a file that the user has not asked for, and that must not stop the check."""
    try:
        return discovery.text_in(path)
    except InputError:
        return ""


def _upward(folder: Path, levels: int) -> list[Path]:
    start = folder if Path(os.path.abspath(folder)) == folder.resolve() else folder.resolve()
    return [Path(os.path.normpath(start.joinpath(*[".."] * level))) for level in range(levels + 1)]


def _entries(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if pattern.fullmatch(name.lower())]
    except OSError:
        return []


def _is_repository(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _REPOSITORY_MARKS)


def _is_project(folder: Path) -> bool:
    return bool(_entries(folder, _PROJECT_MARKS))


def is_macro_file(path: Path) -> bool:
    return bool(_MACRO_FILE.fullmatch(path.name.lower()) or _MACRO_FOLDER.fullmatch(path.parent.name.lower()))
