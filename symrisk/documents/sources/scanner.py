"""One pass over a document, which tells mathematics from prose, code and comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path

from symrisk.documents.sources import discovery
from symrisk.documents.sources.macros import DEFINER, Macros
from symrisk.documents.sources.segments import Part, Segment
from symrisk.documents.sources.text import Excerpt, Source, argument
from symrisk.errors import InputError, LimitError

MOST_INPUTS = 1000


DISPLAYS = r"(?:equation|align(?:at|ed)?|flalign|gather(?:ed)?|multline|eqnarray|displaymath|split|dmath)\*?"
_THEOREMS = "theorem|lemma|proposition|corollary|claim|thm|lem|prop|cor"
_WITHIN_PARAGRAPH = r"(?:[^\\$\n]|\\.|\n(?![ \t]*\n))"
_MATHEMATICS = (
    rf"(?P<definer>{DEFINER})"
    r"|\{\$\$\}(?P<inline3>.{1,2000}?)\{/\$\$\}"
    r"|\$\$(?P<display>(?:[^$\\\n]|\\.|\$(?!\$)|\n(?!\s*\n\#+[ ])){1,20000})\$\$"
    r"|\\\[(?P<display2>(?:(?!\\[\[\]])(?:[^\\]|\\.)){1,20000})\\\]"
    rf"|\\begin\{{(?P<environment>{DISPLAYS})\}}(?P<display3>.{{0,20000}}?)\\end\{{(?P=environment)\}}"
    r"|\\{2}\((?P<inline4>[^\n]{1,2000}?)\\{2}\)(?#escaped for Markdown)"
    r"|\\\((?P<inline2>.{1,2000}?)\\\)"
)
_LATEX = re.compile(
    r"%+[ \t]*symrisk:(?P<comment>[^\n]*)|(?P<skip>%[^\n]*\n?"
    r"|\\begin\{(?P<code>verbatim\*?|Verbatim|lstlisting|minted|comment|tikzpicture)\}.*?(?:\\end\{(?P=code)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z{\[])[^\n]*?(?P=mark)|\\(?:url|href|lstinline)\{[^{}]*\}"
    r"|\\iffalse\b.*?(?:\\fi\b|\Z)|^<<[^\n]*>>=.*?(?:^@|\Z))"
    r"|\\(?:input|include|subfile)(?:\s*\{(?P<input>[^{}#\n]+)\}|[ ]+(?P<input2>[\w./-]+))"
    r"|\\usepackage(?:\[[^\]]*\])?\{(?P<package>[^{}]+)\}"
    r"|(?P<heading>\\(?:chapter|(?:sub)*section)\b|\\begin\{(?:example|exercise|problem)\*?\})"
    rf"|(?P<theorem>\\begin\{{(?:{_THEOREMS})\*?\}})|(?P<proof>\\begin\{{proof\}})"
    rf"|(?P<end>\\end\{{(?:{_THEOREMS}|proof)\*?\}})"
    rf"|{_MATHEMATICS}|\$(?P<inline>{_WITHIN_PARAGRAPH}{{1,2000}})\$|(?P<command>\\[A-Za-z]+)|\\.",
    re.DOTALL | re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"<!--\s*symrisk:(?P<comment>.*?)-->|\A---[ \t]*\n(?P<settings>.*?)\n---[ \t]*$"
    r"|^[ \t>]*```[ ]*\{?math\}?[ \t]*\n(?:[ \t]*:\w+:[^\n]*\n)*(?P<display4>.*?)```"
    r"|^[ \t]*`{3,}\{(?:=\w+|note|tip|admonition|important|warning|hint|dropdown|prf:\w+)\}(?P<aside>)"
    r"|(?P<skip><!--.*?(?:-->|\Z)|<(?P<tag>code|pre|script|style)\b.*?(?:</(?P=tag)>|\Z)"
    r"|^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?P=ticks)|\]\([^()\s]*\))"
    r"|(?P<indented>(?<=\n\n)(?:(?:[ ]{4}|\t)[^\n]*\n?)++)"
    r"|\{\{<\s*include\s+(?P<input>\S+)\s*>\}\}"
    rf"|(?P<theorem>^[#*_> \t]*(?i:{_THEOREMS}(?=[ ]?[\d.]*[*_]*[ ]?[:.(\n*]))"
    rf"|^:::+\s*\{{[#.](?:{_THEOREMS})\b)"
    r"|(?P<proof>^[#*_> \t]*Proof\b|^:::+\s*\{?\.?proof)"
    r"|(?P<heading>^\#{1,6}[ ]|(?:(?<=\n\n)|\A)(?=[A-Z][\w :,–'’-]{5,80}(?<![:,])\n\n)"
    r"(?=(?:[a-z]{0,4}[ ]?[A-Z]\S*+[ ]?){1,12}\n))"
    r"|\*\*(?P<bold>[A-Za-z])\*\*(?!\w)"
    rf"|{_MATHEMATICS}|\$(?P<inline>{_WITHIN_PARAGRAPH}{{1,2000}})\$|\\.",
    re.DOTALL | re.MULTILINE,
)
_PRICE = re.compile(r"\$[\d.,]+(?:[^$]*\s\$|[^$]*\$\d)|\$[A-Za-z_{(][^$\\=]*\s[A-Za-z]+\s\$")
_LIST_ITEM = re.compile(r"^(?:[ \t]+\S|[-*+] |\d+[.)] |:::|!!!|<)[^\n]*\s*\Z", re.MULTILINE)
_COMMENT_IN_FORMULA = re.compile(r"(?<!\\)%(?:[ \t]*symrisk:([^\n]*)|[^\n]*)")
_QUOTE_MARKS = re.compile(r"(?<=\n)[ \t]*>+(?=\s)")
_MARKERS = {"heading": Part.HEADING, "theorem": Part.THEOREM, "proof": Part.PROOF, "end": Part.END}


class Scanner:
    def __init__(self) -> None:
        self.macros = Macros()
        self.notices: list[str] = []
        self.included: list[Path] = []
        self._open: list[Path] = []

    def learn(self, path: Path) -> None:
        """Take the macros of a file, and nothing else from it."""
        for _ in self.pieces(path):
            pass

    def pieces(self, path: Path) -> Iterator[Segment]:
        if path.resolve() in map(Path.resolve, self._open):
            raise InputError(f"{path} includes itself: {' → '.join(map(str, [*self._open, path]))}")
        if len(self.included) > MOST_INPUTS or len(self._open) > 50:
            raise LimitError(f"{path}: a document may include {MOST_INPUTS} files, at most 50 deep")
        self._open.append(path)
        for source in discovery.sources(path):
            yield from self._scan(source, _LATEX if path.suffix.lower() in discovery.LATEX else _MARKDOWN)
            yield Segment(Part.PROSE, source.excerpt(0, 0).replaced("\n\n"))
        self._open.pop()

    def _scan(self, source: Source, pattern: re.Pattern[str]) -> Iterator[Segment]:
        done = position = 0
        while position < len(source.text) and (match := pattern.search(source.text, position)):
            position = max(match.end(), match.start() + 1)
            if found := self._step(source, match):
                yield Segment(Part.PROSE, source.excerpt(done, match.start()))
                yield from found[0]
                done = found[1]
                position = max(done, match.start() + 1)
        yield Segment(Part.PROSE, source.excerpt(done, len(source.text)))

    def _step(
        self, source: Source, match: re.Match[str]
    ) -> tuple[Iterator[Segment] | list[Segment], int] | None:
        """The pieces that a match stands for and where they end, or None if it is prose after all."""
        group, text, end = match.lastgroup or "", source.text, match.end()
        if not group:
            return None
        inside, kind = source.excerpt(*match.span(group)), group.rstrip("234")
        if kind == "inline" and match.re is _MARKDOWN and _PRICE.match(text[match.start() : end + 1]):
            return [], match.start() + 1
        if kind in ("inline", "display"):
            return self._formula(Part[kind.upper()], inside, match.re is _LATEX), end
        if kind == "command":
            return self._abbreviated_display(source, match)
        if kind == "indented" and _is_continuation(text, match):
            return [], match.start() + 1
        if kind in ("input", "package"):
            return self._included(inside, kind == "package"), end
        if kind == "definer":
            return [], self.macros.define(match[0], text, end)
        if kind == "settings":
            for definer in re.finditer(DEFINER, inside.text):
                self.macros.define(definer[0], inside.text, definer.end())
        if kind == "aside":
            return [], end
        if kind == "bold":
            return [Segment(Part.INLINE, inside.replaced(rf"\mathbf{{{inside.text}}}"))], end
        if kind == "comment":
            return [self._expanded(Part.COMMENT, inside)], end
        return [Segment(_MARKERS[kind], inside)] if kind in _MARKERS else [], end

    def _formula(self, part: Part, formula: Excerpt, is_latex: bool) -> list[Segment]:
        comments = [
            self._expanded(Part.COMMENT, formula[match.start(1) : match.end(1)])
            for match in _COMMENT_IN_FORMULA.finditer(formula.text)
            if match[1]
        ]
        formula = formula if is_latex else formula.sub(_QUOTE_MARKS, "")
        return [*comments, self._expanded(part, formula.sub(_COMMENT_IN_FORMULA, ""))]

    def _expanded(self, part: Part, formula: Excerpt) -> Segment:
        try:
            return Segment(part, self.macros.expanded(formula))
        except LimitError as error:
            self.notices.append(f"{formula.source.path}:{formula.line}: {error.cause}")
            return Segment(part, formula, error.cause)

    def _abbreviated_display(self, source: Source, match: re.Match[str]) -> tuple[list[Segment], int] | None:
        """A display that macros open and close, as \\beq and \\eeq do, or that is a macro's argument."""
        macro = self.macros.table.get(match[0])
        opened = macro and re.match(rf"\s*(?:\\begin\{{({DISPLAYS})\}}|\\\[)", macro.body)
        if not macro or not opened:
            return None
        if macro.count == 1:
            start, end, after = argument(source.text, match.end())
            return self._formula(Part.DISPLAY, source.excerpt(start, end), True), after
        closer = rf"\end{{{opened[1]}}}" if opened[1] else r"\]"
        names = [closer, *(name for name, other in self.macros.table.items() if closer in other.body)]
        pattern = re.compile(f"(?:{'|'.join(map(re.escape, names))})(?![A-Za-z])")
        closed = pattern.search(source.text, match.end(), match.end() + 20_000)
        if closed is None:
            return None
        return self._formula(Part.DISPLAY, source.excerpt(match.end(), closed.start()), True), closed.end()

    def _included(self, names: Excerpt, is_package: bool) -> Iterator[Segment]:
        folders = dict.fromkeys([self._open[0].parent, self._open[-1].parent])
        for name in map(str.strip, names.text.split(",") if is_package else [names.text]):
            endings = [".sty"] if is_package else [".tex", ""]
            candidates = (
                Path(normpath(folder / (name + ending))) for folder in folders for ending in endings
            )
            path = next((path for path in candidates if len(name) < 200 and path.is_file()), None)
            if path is None and not is_package:
                self.notices.append(f"{names.source.path}:{names.line}: cannot find {name}; going on without")
            elif path and is_package and path not in self.included:
                self.included.append(path)
                self.learn(path)
            elif path and not is_package:
                self.included.append(path)
                yield from self.pieces(path)


def _is_continuation(text: str, indented: re.Match[str]) -> bool:
    """Whether indented lines belong to a list or hold a display. Otherwise they are code."""
    before = text[max(0, indented.start() - 2000) : indented.start()]
    return bool(_LIST_ITEM.search(before) or re.search(r"\$\$|\\begin\{|\\\[", indented[0]))
