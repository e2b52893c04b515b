"""Reading one document, with its macros and all that it includes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from symrisk.documents.sources import discovery, packages
from symrisk.documents.sources.discovery import Content, Syntax
from symrisk.documents.sources.latex import read_latex
from symrisk.documents.sources.markdown import read_markdown
from symrisk.documents.sources.project import Project, is_whole
from symrisk.documents.sources.segments import Segment
from symrisk.documents.sources.state import ReadingState
from symrisk.documents.sources.text import Excerpt

_MOST_LISTED = 20


class Document(NamedTuple):
    segments: list[Segment]
    notices: list[str]
    included: list[Path]
    undefined: dict[str, Excerpt]  # each macro that nothing defines, and its first use
    opened: list[Path]  # every file that was read for it, if only for macros


def read(path: Path, macro_files: Sequence[Path] = ()) -> Document:
    """Raises `InputError` if the file, one that it includes, or one of `macro_files` cannot be read."""
    syntax = discovery.syntax_of(path) or Syntax.MARKDOWN
    contents = discovery.contents(path, syntax)
    project = Project(path)
    state = ReadingState(project, _read_content)
    if syntax is Syntax.LATEX:
        _learn_around_latex(state, contents[0].text.text)
    else:
        _learn_around_markdown(state)
    for file in macro_files:
        state.learn(file)
    state.read(path, syntax, contents)
    segments = state.structure.finished()
    notices, opened = list(dict.fromkeys(state.notices)), [path, *macro_files, *project.found]
    return Document(segments, notices, state.included, state.undefined, opened)


def undefined_notice(documents: Iterable[Document]) -> list[str]:
    """The one notice that lists the macros that nothing defines, or none."""
    first_uses: dict[str, Excerpt] = {}
    for document in documents:
        first_uses = {**first_uses, **document.undefined, **first_uses}
    if not first_uses:
        return []
    names = list(first_uses)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    listed = ", ".join(names[:_MOST_LISTED]) + more
    return [
        f"{first_uses[names[0]].place}: no definition was found for {listed}; name their file with --macros"
    ]


def _read_content(state: ReadingState, content: Content) -> None:
    (read_latex if content.syntax is Syntax.LATEX else read_markdown)(state, content.text)


def _learn_around_latex(state: ReadingState, text: str) -> None:
    project = state.project
    if is_whole(text):
        _guess_from(state, [*project.macro_files_further(), *project.macro_files_beside()])
        return
    _guess_from(state, project.macro_files_further())
    for file in project.macro_files_beside():
        state.learn_if_readable(file)
    if parent := project.parent(text):
        state.main_folder = parent.parent
        state.learn_if_readable(parent)


def _learn_around_markdown(state: ReadingState) -> None:
    project = state.project
    _guess_from(state, project.macro_files_further())
    for file in filter(
        None, [*project.macro_files_beside(), *project.settings_files(), project.first_chapter()]
    ):
        state.learn_if_readable(file)


def _guess_from(state: ReadingState, files: Iterable[Path]) -> None:
    """Files that the document may not use at all fill gaps, and change the meaning of no standard command."""
    apart = ReadingState(state.project, _read_content)
    for file in files:
        apart.learn_if_readable(file)
    found = apart.expander.table.items()
    state.expander.guesses = {name: macro for name, macro in found if not packages.is_standard(name)}
