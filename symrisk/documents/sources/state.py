"""What the readers of LaTeX and Markdown share while they go through one document and its includes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from symrisk.documents.sources import discovery, site_settings
from symrisk.documents.sources.discovery import Content, Syntax
from symrisk.documents.sources.expansion import Expander
from symrisk.documents.sources.macros import DEFINERS
from symrisk.documents.sources.packages import PACKAGES
from symrisk.documents.sources.project import Project, is_macro_file, text_or_nothing
from symrisk.documents.sources.segments import Block
from symrisk.documents.sources.site_settings import Settings
from symrisk.documents.sources.stream import Stream
from symrisk.documents.sources.structure import Structure
from symrisk.documents.sources.text import Excerpt, Source
from symrisk.errors import InputError, LimitError

MOST_INPUTS, MOST_INPUT_DEPTH = 1000, 50
_DEFINITION = re.compile(
    rf"(?:{'|'.join(map(re.escape, DEFINERS))}|\\let)(?![A-Za-z])"
    r"|\\(?:usepackage|require)\{(?P<package>\w+)\}"
    r"|\[tex\]/(?P<extension>\w+)|^[ \t]*%.*",
    re.MULTILINE,
)


class ReadingState:
    def __init__(self, project: Project, reader: Callable[[ReadingState, Content], None]) -> None:
        self.project, self._reader = project, reader
        self.expander = Expander()
        self.structure = Structure()
        self.notices: list[str] = []
        self.included: list[Path] = []
        self.undefined: dict[str, Excerpt] = {}
        self.blocks: dict[str, Block] = {}  # the author's own kinds of theorem
        self.verbatim: set[str] = set()  # the author's own environments for code or comments
        self.main_folder = project.folders[0]
        self.is_learning = False  # only macros are wanted from what is being read
        self.has_begun = False  # \begin{document} has been read
        self.has_ended = False
        self._open: list[Path] = []
        self._seen: set[Path] = set()
        self._packages: set[str] = set()
        self._count = 0

    @property
    def folder(self) -> Path:
        return self._open[-1].parent if self._open else self.main_folder

    def notice(self, place: Excerpt, words: str) -> None:
        self.notices.append(f"{place.place}: {words}")

    def read(self, path: Path, syntax: Syntax, contents: Sequence[Content] | None = None) -> None:
        real = path.resolve()
        if real in map(Path.resolve, self._open):
            if self.is_learning:
                return
            raise InputError(f"{path} includes itself: {' → '.join(map(str, [*self._open, path]))}")
        self._count += 1
        if self._count > MOST_INPUTS or len(self._open) > MOST_INPUT_DEPTH:
            raise LimitError(
                f"{path}: a document may include {MOST_INPUTS} files, at most {MOST_INPUT_DEPTH} deep"
            )
        self._open.append(path)
        try:
            for content in discovery.contents(path, syntax) if contents is None else contents:
                self.expander.allowance.grant(0 if real in self._seen else len(content.text))
                self._reader(self, content)
                self.structure.paragraph_break(content.text[:0])
        finally:
            self._open.pop()
            self._seen.add(real)
            self.has_ended = False

    @contextmanager
    def _learning(self) -> Iterator[None]:
        kept = self.structure, self.notices, self.included, self.undefined, self.is_learning, self.has_begun
        self.structure, self.notices, self.included, self.undefined = Structure(), [], [], {}
        self.is_learning, self.has_begun = True, False
        try:
            yield
        finally:
            self.structure, self.notices, self.included, self.undefined, self.is_learning, self.has_begun = (
                kept
            )

    def learn(self, path: Path) -> None:
        """Take the macros of a file, and nothing else from it."""
        syntax = discovery.syntax_of(path)
        if path.suffix.lower() in (".yml", ".yaml"):
            self.apply(site_settings.of_yaml(discovery.text_in(path)), path.parent)
        elif syntax is None:
            self.apply(site_settings.of_script(discovery.text_in(path)), path.parent)
        else:
            with self._learning():
                self.read(path, syntax)

    def learn_if_readable(self, path: Path) -> None:
        """The same for a file that was only found, and that must not stop the check."""
        if path.resolve() not in self._seen and text_or_nothing(path):
            try:
                self.learn(path)
            except InputError as error:
                self.notices.append(f"{error.cause}; its macros may be missing")
            self._seen.add(path.resolve())

    def apply(self, settings: Settings, folder: Path) -> None:
        for name in settings.files:
            path = self._found(name, [folder, folder / "docs"], [""], None)
            if path and path.suffix not in (".yml", ".yaml"):
                self.learn_if_readable(path)
        for text in settings.texts:
            self._take_definitions(text)
        for name, macro in settings.macros.items():
            self.expander.define(name, macro)

    def _take_definitions(self, text: str) -> None:
        self.expander.allowance.grant(len(text))
        stream = Stream(Source(str(self.project.document), text).whole, self.expander.allowance)
        while found := _DEFINITION.search(text, stream.position):
            stream.position = found.end()
            if package := found["package"] or found["extension"]:
                self.use_package(package)
            elif found[0].startswith("\\"):
                self.expander.execute(stream.excerpt.token(*found.span()), stream)

    def use_package(self, name: str, ending: str = ".sty") -> None:
        if path := self._found(name, [self.main_folder, self.folder], [ending], None):
            self.learn_if_readable(path)
        elif name in PACKAGES and name not in self._packages:
            self._packages.add(name)
            self.expander.load(PACKAGES[name])

    def has_file(self, name: str) -> bool:
        return self._found(name, [self.main_folder, self.folder], ["", ".tex"], None) is not None

    def include(self, name: str, place: Excerpt, syntax: Syntax, folders: Sequence[Path] = ()) -> None:
        """Read a file in place. It has the syntax of its parent, unless its ending says LaTeX."""
        endings = [".tex", ""] if syntax is Syntax.LATEX else [""]
        path = self._found(name, [*folders, self.main_folder, self.folder], endings, place)
        if path is None or (self.is_learning and self.has_begun and not is_macro_file(path)):
            return  # a main file is read for its macros, which the other chapters do not hold
        self.included.append(path)
        if path.suffix.lower() in (".html", ".js") and syntax is Syntax.MARKDOWN:
            self.learn_if_readable(path)
        else:
            self.read(path, Syntax.LATEX if path.suffix.lower() in discovery.LATEX else syntax)

    def _found(
        self, name: str, folders: list[Path], endings: list[str], place: Excerpt | None
    ) -> Path | None:
        try:
            return self.project.included(name, folders, endings)
        except InputError as error:
            if place is not None:
                self.notice(place, error.cause)
            return None
