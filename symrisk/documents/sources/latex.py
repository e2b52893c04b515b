"""Reading LaTeX: telling mathematics from prose, code and comments, and following its environments."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from symrisk.documents.sources import formulas
from symrisk.documents.sources.discovery import Syntax
from symrisk.documents.sources.formulas import DISPLAYS, FormulaReader, environment, environment_name
from symrisk.documents.sources.macros import begin_of, end_of
from symrisk.documents.sources.segments import Block, Part
from symrisk.documents.sources.state import ReadingState
from symrisk.documents.sources.stream import Stream, is_comment
from symrisk.documents.sources.structure import OpenBlock, Structure, block_named
from symrisk.documents.sources.text import Excerpt, Token, text_of

_PLAIN = re.compile(r"[^\\$%{}]+")
_CHUNK = re.compile(r"^[ \t]*<<(?P<options>[^\n]*)>>=.*?(?:^[ \t]*@|\Z)", re.DOTALL | re.MULTILINE)
CHILD = re.compile(r"""\bchild\s*[=:]\s*(?:c\()?["']?([^"',)\s]+)""")
_INLINE_CODE = re.compile(
    r"\*?(?:\[[^]\n]{0,200}\])?(?:\{(?:[^{}\n]|\{[^{}\n]*\}){0,500}\}|([^\w\s{])[^\n]{0,500}?\1)"
)
_OVERLAY = re.compile(r"<[^<>\n]{0,40}>")
_BARE_FILE_NAME = re.compile(r"[^\s{}\\%]+")
_VERBATIM = re.compile(
    r"[BL]?[Vv]erbatim\w*|semiverbatim|alltt|lstlisting|minted|comment|filecontents|tikzpicture|tikzcd|pgfpicture"
    r"|S(?:input|output|code)|Highlighting|kframe|py(?:code|console|block)|asy"
)
_LISTS = re.compile(r"\w*(?:itemize|enum|description|list)\w*|compactitem|parts|questions")
_TABLES = re.compile(r"tabular\w*|longtable")
_LEVELS = {
    r"\part": 1,
    r"\chapter": 1,
    r"\section": 2,
    r"\subsection": 3,
    r"\subsubsection": 4,
    r"\paragraph": 5,
}
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_ONLY_IN_FORMULAS = frozenset(
    {r"\frac", r"\sum", r"\left", r"\hat", r"\mathbf", r"\int", r"\top", r"\partial"}
)
_AFTER_PREAMBLE = 10_000  # characters of a main file's body that are read for macros
_MOST_GROUPS = 255  # as in TeX


@dataclass
class _Group:
    closer: str
    is_scope: bool = True  # braces around an argument do not end the definitions within them
    block: OpenBlock | None = None
    item: OpenBlock | None = None
    outer: Structure | None = None  # what a footnote has interrupted


def read_latex(state: ReadingState, text: Excerpt) -> None:
    def included(chunk: re.Match[str]) -> str:
        child = CHILD.search(chunk["options"])
        return rf"\input{{{child[1]}}}" if child else "\n"

    reader = LatexReader(state, text.sub(_CHUNK, included) if ">>=" in text.text else text)
    reader.read_all()
    reader.finish()


class LatexReader:
    def __init__(self, state: ReadingState, text: Excerpt) -> None:
        self.state, self.expander, self.source = state, state.expander, text.source
        self.stream = Stream(text, self.expander.allowance)
        self._prose: list[Token] = []
        self._groups: list[_Group] = []
        self._last = len(text) + 1
        self._has_warned = False
        self._follows_braces = True

    def read_all(self) -> None:
        stream = self.stream
        while not self.state.has_ended and stream.position < self._last:
            start = stream.position
            if stream.skip_raw(_PLAIN):
                self._prose.append(stream.excerpt.token(start, stream.position))
            elif token := stream.next():
                self._take(token)
            else:
                return

    def read_command(self, position: int) -> int:
        """Read the one command that stands here in Markdown, and say where the text goes on."""
        self.stream.position, self._follows_braces = position, False
        while token := self.stream.next():
            self._take(token)
            if not self.stream.pending:
                break
        self._flush()
        return self.stream.position

    def finish(self) -> None:
        self._flush()
        self._close_groups(0)

    def _flush(self) -> None:
        if self._prose:
            self.state.structure.prose(self.source.spelled(self._prose))
            self._prose = []

    def _place(self, token: Token) -> Excerpt:
        return self.source.excerpt(token.start, token.end)

    def _take(self, token: Token) -> None:
        if is_comment(token):
            self._flush()
            formulas.add_comment(self.state, token, self.stream)
        elif token.text in _CLOSERS:
            self._delimited_formula(token)
        elif token.text == "{":
            before = self._prose[-1].text if self._prose else ""
            self._begin_group(_Group("}", is_scope=not before.startswith(("\\", "}", "]"))))
            self._prose.append(token)
        elif token.text == "}":
            self._prose.append(token)
            if self._groups and self._groups[-1].closer == "}":
                self._close_groups(len(self._groups) - 1)
        elif token.text[0] == "\\":
            self._command(environment(token, self.stream))
        else:
            self._prose.append(token)

    def _command(self, token: Token) -> None:
        if token.text.startswith(r"\begin{"):
            self._begin(token, environment_name(token))
        elif token.text.startswith(r"\end{"):
            self._end(token, environment_name(token))
        elif handler := _HANDLERS.get(token.text):
            handler(self, token)
        elif not self.expander.execute(token, self.stream) and not self.expander.expand(token, self.stream):
            self._prose.append(token)
            if token.text in _ONLY_IN_FORMULAS and not self._has_warned:
                self._has_warned = True
                cause = f"{token.text} stands outside any formula that was recognised, so it is not checked"
                self.state.notice(self._place(token), cause)

    def _begin_group(self, group: _Group) -> None:
        if len(self._groups) == _MOST_GROUPS:
            self._close_groups(_MOST_GROUPS - 1)
        self._groups.append(group)
        if group.is_scope:
            self.expander.begin_group()

    def _close_groups(self, remaining: int) -> None:
        while len(self._groups) > remaining:
            group = self._groups.pop()
            if group.is_scope:
                self.expander.end_group()
            if group.block or group.item or group.outer:
                self._flush()
            self.state.structure.close(group.item)
            self.state.structure.close(group.block)
            if group.outer:
                group.outer.footnote(
                    self.state.structure, self.source.excerpt(self.stream.end, self.stream.end)
                )
                self.state.structure = group.outer

    def _delimited_formula(self, token: Token) -> None:
        opener, mark = token.text, self.stream.mark()
        if opener == "$" and (second := self.stream.next()) and second.text == "$":
            opener = "$$"
        else:
            self.stream.rewind(mark)
        part = Part.DISPLAY if opener in ("$$", r"\[") else Part.INLINE
        self._formula(token._replace(text=opener), part, _CLOSERS[opener])

    def _formula(self, opener: Token, part: Part, closer: str) -> None:
        self._flush()
        reader = FormulaReader(self.state, self.stream, part)
        if not reader.read(closer, opener.text):
            start = opener.end
            line = (
                self.source.text[start : start + 200]
                .lstrip("\n")
                .partition("\n")[0]
                .partition(opener.text)[0]
            )
            start = self.source.text.index(line, start)
            rest = self.source.excerpt(start, start + len(line)) if line else self._place(opener)
            formulas.add_unread(self.state, part, rest, reader.trouble or formulas.NEVER_CLOSED)

    def _begin(self, token: Token, name: str) -> None:
        state, stream, plain = self.state, self.stream, name.rstrip("*")
        block = state.blocks.get(plain) or block_named(plain)
        if plain in DISPLAYS:
            if DISPLAYS[plain] or plain.endswith(("ed", "dmath")):
                self._layout_arguments(DISPLAYS[plain])
            self._formula(token, Part.INLINE if plain == "math" else Part.DISPLAY, end_of(name))
        elif plain in ("numcases", "subnumcases"):
            cases = stream.argument(), stream.until([r"\end"]) or []
            stream.argument()
            edges = [token.respelled(text) for text in (r"\[", r"\begin{cases}", r"\end{cases}", r"\]")]
            stream.push([edges[0], *cases[0], edges[1], *cases[1], *edges[2:]])
        elif plain in state.verbatim or _VERBATIM.fullmatch(plain):
            self._skip_to(token, end_of(name))
        elif plain == "document":
            self._prose, state.has_begun = [], True
            if state.is_learning:
                self._last = stream.position + _AFTER_PREAMBLE
        elif not (self._is_macro(name) and self.expander.expand(token, stream)):
            self._flush()
            group = _Group(end_of(name))
            self._begin_group(group)
            if block:
                self._open(group, block, token)

    def _layout_arguments(self, count: int) -> None:
        if self.stream.peek() == "[":
            mark = self.stream.mark()
            if not re.fullmatch(r"[tbc]|\w+\s*=.*", text_of(self.stream.option() or []), re.DOTALL):
                self.stream.rewind(mark)
        for _ in range(count):
            self.stream.argument()

    def _is_macro(self, name: str) -> bool:
        """Whether an environment is read by its definition, and not by its name."""
        macro = self.expander.macro(begin_of(name))
        if macro is None or _LISTS.fullmatch(name):
            return False
        code = "".join(macro.body)
        opens_formula = bool({"$", r"\["} & {*macro.body}) or any(f"{{{inner}" in code for inner in DISPLAYS)
        return opens_formula or not (self.state.blocks.get(name) or block_named(name))

    def _open(self, group: _Group, block: Block, token: Token) -> None:
        self.stream.skip_raw(_OVERLAY)
        title = self.stream.option() or []
        if block is Block.SLIDE:
            title = self.stream.argument() if self.stream.peek() == "{" else []
        group.block = self.state.structure.open(block, self.source.spelled(title) or self._place(token))
        if any(part.text in _CLOSERS for part in title) or block is Block.SLIDE:
            self.stream.push([*title, token.respelled("\n\n")])

    def _skip_to(self, opener: Token, closer: str) -> None:
        if not self.stream.pending:
            end = self.stream.excerpt.text.find(closer, self.stream.position)
            self.stream.position = len(self.stream.excerpt) if end < 0 else end + len(closer)
            if end < 0:
                self.state.notice(self._place(opener), f"{closer} is missing, so the rest is taken as code")
            return
        while (token := self.stream.next()) and environment(token, self.stream).text != closer:
            pass

    def _end(self, token: Token, name: str) -> None:
        closers = [group.closer for group in self._groups]
        if name == "document":
            self.state.has_ended = True
        elif token.text in closers:
            self._close_groups(len(closers) - 1 - closers[::-1].index(token.text))
        elif self._is_macro(name):
            self.expander.expand(token, self.stream)

    def _item(self, token: Token) -> None:
        """\\item in a list, or \\\\ in a table."""
        is_row = token.text == "\\\\"
        kind = _TABLES if is_row else _LISTS
        around = [group for group in self._groups if group.closer != "}"]
        is_listed = around and (
            not is_row or kind.fullmatch(around[-1].closer[len(r"\end{") : -1].rstrip("*"))
        )
        self.stream.skip_raw(_OVERLAY)
        if is_listed:
            self._flush()
            self.state.structure.close(around[-1].item)
            around[-1].item = self.state.structure.open(Block.ITEM, self._place(token))
        else:
            self._prose.append(token.respelled(" " if is_row else "\n\n"))

    def _heading(self, token: Token) -> None:
        self.stream.take("*")
        self.stream.option()
        title = self.stream.argument()
        self._flush()
        self.state.structure.heading(self.source.spelled(title) or self._place(token), _LEVELS[token.text])
        if any(part.text in _CLOSERS for part in title):
            self.stream.push([*title, token.respelled("\n\n")])

    def _paragraph_break(self, token: Token) -> None:
        self._prose.append(token.respelled("\n\n"))

    def _frame(self, token: Token) -> None:
        self.stream.option()
        if self._follows_braces and self.stream.take("{"):
            self._flush()
            group = _Group("}")
            self._begin_group(group)
            group.block = self.state.structure.open(Block.SLIDE, self._place(token))

    def _footnote(self, _: Token) -> None:
        self.stream.option()
        if self._follows_braces and self.stream.take("{"):
            self._flush()
            self._begin_group(_Group("}", outer=self.state.structure))
            self.state.structure = Structure()

    def _ensure_math(self, token: Token) -> None:
        self.stream.push([token.respelled(r"\("), *self.stream.argument(), token.respelled(r"\)")])

    def _code(self, token: Token) -> None:
        if token.text in (r"\mintinline", r"\mint"):
            self.stream.option()
            self.stream.argument()
        if not self.stream.skip_raw(_INLINE_CODE):
            self.stream.argument()

    def _input(self, token: Token) -> None:
        stream, folders = self.stream, []
        stream.take("*")
        if "import" in token.text or token.text.endswith("from"):
            name, folders = f"{stream.word().rstrip('/') or '.'}/{self._file_name()}", [self.state.folder]
        else:
            name = self._file_name()
        self._flush()
        if name:
            self.state.include(name, self._place(token), Syntax.LATEX, folders)

    def _if_file_exists(self, token: Token) -> None:
        name, found, missing = self._file_name(), self.stream.argument(), self.stream.argument()
        exists = self.state.has_file(name)
        if exists and token.text == r"\InputIfFileExists":
            self._flush()
            self.state.include(name, self._place(token), Syntax.LATEX)
        self.stream.push(found if exists else missing)

    def _file_name(self) -> str:
        stream = self.stream
        if stream.peek() != "{":
            stream.skip_raw(re.compile(" *"))
            start = stream.position
            return stream.excerpt.text[start : stream.position] if stream.skip_raw(_BARE_FILE_NAME) else ""
        parts: list[str] = []
        for token in stream.argument():
            macro = self.expander.table.get(token.text)
            parts += macro.body if macro else [token.text]
        return "".join(parts).strip().strip('"')

    def _package(self, token: Token) -> None:
        self.stream.option()
        is_class = "class" in token.text.lower()
        for name in self._file_name().split(","):
            self.state.use_package(name.strip(), ".cls" if is_class else ".sty")

    def _new_theorem(self, token: Token) -> None:
        stream = self.stream
        stream.take("*")
        options = text_of(stream.option() or [])
        name = stream.word()
        options += text_of(stream.option() or [])
        title = " ".join(re.findall(r"(?:name|title)\s*=\s*\{?(\w+)", options))
        title = title if token.text == r"\declaretheorem" else stream.word()
        self.state.blocks[name] = block_named(title) or block_named(name) or Block.REMARK

    def _new_verbatim(self, token: Token) -> None:
        label = text_of(self.stream.option() or [])
        name = self.stream.word()
        self.state.verbatim.add(label or (name + "code" if token.text == r"\newminted" else name))

    def _end_input(self, _: Token) -> None:
        self.state.has_ended = not self.expander.is_in_doubt


def _commands(names: str, handler: Callable[[LatexReader, Token], None]) -> dict[str, _Handler]:
    return {"\\" + name: handler for name in names.split()}


_Handler = Callable[[LatexReader, Token], None]
_HANDLERS = {
    **dict.fromkeys(_LEVELS, LatexReader._heading),
    **_commands("item \\", LatexReader._item),
    **_commands("par framebreak newpage clearpage", LatexReader._paragraph_break),
    **_commands("frame", LatexReader._frame),
    **_commands("footnote footnotetext marginnote sidenote", LatexReader._footnote),
    **_commands("ensuremath", LatexReader._ensure_math),
    **_commands("verb Verb lstinline mintinline mint url href path Sexpr", LatexReader._code),
    **_commands(
        "input include subfile import subimport inputfrom subinputfrom includefrom", LatexReader._input
    ),
    **_commands("IfFileExists InputIfFileExists", LatexReader._if_file_exists),
    **_commands("usepackage RequirePackage documentclass LoadClass", LatexReader._package),
    **_commands(
        "newtheorem declaretheorem newtcbtheorem newmdtheoremenv spnewtheorem", LatexReader._new_theorem
    ),
    **_commands("lstnewenvironment DefineVerbatimEnvironment excludecomment", LatexReader._new_verbatim),
    **_commands("newminted newtcblisting", LatexReader._new_verbatim),
    **_commands("endinput", LatexReader._end_input),
}
