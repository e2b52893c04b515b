"""Reading Markdown in its dialects: pandoc, Quarto, bookdown, MyST, Jekyll, MkDocs and GitHub."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from symrisk import tex
from symrisk.documents.sources import dollars, formulas, site_settings
from symrisk.documents.sources.discovery import Syntax
from symrisk.documents.sources.formulas import MOST_CHARACTERS
from symrisk.documents.sources.latex import CHILD, LatexReader, read_latex
from symrisk.documents.sources.markdown_blocks import Edge, Kind, edges
from symrisk.documents.sources.segments import Block, Part, Segment
from symrisk.documents.sources.state import ReadingState
from symrisk.documents.sources.structure import OpenBlock, block_named
from symrisk.documents.sources.text import Excerpt

_MOST_NESTING = 12
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=(?:#[^\n]*\n)*[\w'\"-][^\n:]*:\s)(.*?\n)(?:---|\.\.\.)[ \t]*$", re.S | re.M
)
_INLINE = re.compile(
    r"(?P<comment><!--)|(?P<element><(?P<tag>code|pre|script|style)\b[^<>]*>)"
    r"|(?P<liquid>\{%-?\s*(?P<section>highlight|comment)\b)"
    r"|(?P<include>\{\{<\s*include\s+(?P<quarto>[^\s>]+)\s*>\}\}|\{%-?\s*include(?:_relative)?\s+(?P<jekyll>[^\s%]+)[^%\n]*%\}"
    r"|^[ \t]*--8<--\s+\"(?P<mkdocs>[^\"\n]+)\")"
    r"|(?P<pair>\{\$\$\}|\{% (?:math|m) %\}|\$\$|\$`|\\\\?[(\[])|(?P<dollar>\$)"
    r"|(?P<ticks>(?P<role>\{math\})?`+)"
    r"|(?P<hidden>\]\([^()\s]*\)|^%[^\n]*|\{%[^%\n]*%\})|\*\*(?P<bold>[A-Za-z])\*\*(?!\w)"
    rf"|(?P<row>^[ \t]*\|)|(?P<command>{tex.COMMAND})",
    re.MULTILINE,
)
_PAIRS = {
    "$$": ("$$", Part.DISPLAY),
    r"\[": (r"\]", Part.DISPLAY),
    r"\\[": (r"\\]", Part.DISPLAY),
    r"\(": (r"\)", Part.INLINE),
    r"\\(": (r"\\)", Part.INLINE),
    "$`": ("`$", Part.INLINE),
    "{% math %}": ("{% endmath %}", Part.DISPLAY),
    "{% m %}": ("{% em %}", Part.INLINE),
    "{$$}": ("{/$$}", Part.INLINE),
}
_TITLE_LINE = re.compile(r"(?=[A-Z][\w :,–'’-]{5,80}(?<![:,])\n\n)(?:(?:[a-z]{1,4} )*[A-Z]\S*\s)+\n")
_DIRECTIVE = re.compile(r"\{?\s*(=?[\w:-]+)[\s,]*\}?(.*)")
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:[^\n]*\n)+|[ \t]*---\n.*?\n[ \t]*---\n|", re.DOTALL)
_CODE_DIRECTIVE = re.compile(
    r"code[\w-]*|sourcecode|literalinclude|raw|eval-rst|mermaid|graphviz|dot|tikz|toctree|bibliography|testcode"
    r"|r|python3?|ipython3?|julia|bash|sh|ojs|js|css|sql|stan|c|rcpp|octave|matlab|cat|verbatim|comment|webr[\w-]*"
)
_QUOTE_MARK = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)*> ?", re.MULTILINE)
_PERCENT = re.compile(r"(?<=\d)%")


def read_markdown(state: ReadingState, text: Excerpt) -> None:
    if settings := _FRONT_MATTER.match(text.text):
        if re.search(r"\\|macro|include|header", settings[1]):
            state.apply(site_settings.of_yaml(settings[1]), state.folder)
        text = text[settings.end() :]
    _MarkdownReader(state, text, 0).read()


class _MarkdownReader:
    """It goes through the text in order. A formula or a comment hides the block edges that fall within it."""

    def __init__(self, state: ReadingState, excerpt: Excerpt, nesting: int) -> None:
        self.state, self.excerpt, self.text, self.nesting = state, excerpt, excerpt.text, nesting
        self.edges = list(edges(self.text)) if nesting < _MOST_NESTING else []
        self.walls = [edge.start for edge in self.edges if self._is_wall(edge)] + [len(self.text)]
        self.latex = LatexReader(state, excerpt)
        self.position = self.prose_start = 0
        self.items: dict[int, list[OpenBlock]] = defaultdict(list)
        self.divs: list[OpenBlock | None] = []
        self.div_start = -1  # where the innermost div's content starts
        self._found: dict[str, int] = {}

    def _is_wall(self, edge: Edge) -> bool:
        """Whether no formula can run across this edge."""
        is_hashed = edge.kind is Kind.HEADING and self.text.startswith("#", edge.start)
        return is_hashed or edge.kind in (Kind.FENCE, Kind.COLONS)

    def read(self) -> None:
        for edge in self.edges:
            self._inline(edge.start)
            if edge.start >= self.position or edge.kind is Kind.ITEM_END:
                self._flush(self.position)
                self._edge(edge)
                self.position = self.prose_start = max(self.position, edge.end)
        self._inline(len(self.text))
        self._flush(len(self.text))
        self.latex.finish()
        for div in self.divs:
            self.state.structure.close(div)

    def _flush(self, end: int) -> None:
        if self.prose_start < end:
            self.state.structure.prose(self.excerpt[self.prose_start : end])
        self.prose_start = end

    def _nested(self, text: Excerpt) -> None:
        _MarkdownReader(self.state, text, self.nesting + 1).read()

    def _edge(self, edge: Edge) -> None:
        structure, own = self.state.structure, self.excerpt[edge.start : edge.end]
        place = self.excerpt[edge.start : edge.start + 1]
        structure.paragraph_break(place)
        match edge.kind:
            case Kind.BREAK if title := _TITLE_LINE.match(self.text, edge.start, edge.start + 90):
                structure.heading(self.excerpt[edge.start : title.end()].stripped(), 6)
            case Kind.HEADING:
                self._heading(edge, own)
            case Kind.ITEM:
                self.items[edge.level].append(structure.open(Block.ITEM, place))
            case Kind.ITEM_END if self.items[edge.level]:
                structure.close(self.items[edge.level].pop())
            case Kind.COLONS if edge.info:
                self.divs.append(self._opened(edge.info, own))
                options = _OPTIONS.match(self.text, edge.end)
                self.position = self.div_start = options.end() if options else edge.end
            case Kind.COLONS if self.divs:
                structure.close(self.divs.pop())
            case Kind.FENCE:
                self._fence(edge.info, own)
            case Kind.INDENTED if not self._has_open_display(own.text):
                self._nested(_dedented(own))
            case Kind.INDENTED:
                self._inline(edge.end)
                self._flush(self.position)
            case Kind.QUOTE:
                self._nested(own.sub(_QUOTE_MARK, ""))

    @staticmethod
    def _has_open_display(text: str) -> bool:
        """Whether a display runs on past these lines."""
        return text.count("$$") % 2 == 1 or text.count(r"\begin{") > text.count(r"\end{")

    def _heading(self, edge: Edge, line: Excerpt) -> None:
        start = max(0, line.text.find(edge.info))
        title = line[start : start + len(edge.info)]
        is_title_of_div = self.divs and self.divs[-1] and edge.start - self.div_start < 3
        if not is_title_of_div:
            self.state.structure.heading(title, edge.level)
        if re.search(r"\$|\\\(|<!--", title.text):
            _MarkdownReader(self.state, title, _MOST_NESTING).read()
            self.state.structure.paragraph_break(title)

    def _opened(self, info: str, place: Excerpt) -> OpenBlock | None:
        """The block of a div or a directive: {#thm-cs}, {.proof}, {prf:lemma}, or {admonition} Example."""
        directive = re.match(r"\{([\w:-]+)[\s,}]|([\w-]+)", info)
        names = [directive[1] or directive[2]] if directive else re.findall(r"[.#]([A-Za-z]+)", info)
        title = re.search(r'(?:\}|title=")\W*([A-Za-z]+)', info)
        blocks = [block_named(name) for name in names]
        if title and Block.REMARK in blocks:
            blocks.insert(0, block_named(title[1]))
        block = next(filter(None, blocks), None)
        return self.state.structure.open(block, place.stripped()) if block else None

    def _fence(self, info: str, fence: Excerpt) -> None:
        state, head = self.state, fence.text.partition("\n")[0]
        closing = re.search(r"\n[ \t]*(?:`{3,}|~{3,}|:{3,})\s*\Z", fence.text[-200:])
        content = fence[len(head) + 1 : len(fence) - (len(closing[0]) - 1 if closing else 0)]
        directive = _DIRECTIVE.match(info)
        name, argument = (directive[1].lower(), directive[2].strip()) if directive else ("", "")
        options = _OPTIONS.match(content.text)
        body = content[options.end() if options else 0 :]
        child = CHILD.search(info + "".join(re.findall(r"(?m)^#\|.*", content.text)))
        start = max(0, head.rfind(argument))
        if name == "math":
            for formula in (fence[start : start + len(argument)], *_paragraphs(body)):
                self._formula(Part.DISPLAY, formula)
        elif name in ("=tex", "=latex", "=beamer") or (name, argument) == ("raw", "latex"):
            read_latex(state, content)
        elif name == "include" or (child and info.startswith("{")):
            self._include(child[1] if child else argument, fence)
        elif name == "=html" or (info.startswith("{") and name and not _CODE_DIRECTIVE.fullmatch(name)):
            opened = self._opened(info, fence[: len(head)])
            if "$" in argument:
                self._nested(fence[start : start + len(argument)])
            self._nested(_dedented(body))
            state.structure.close(opened)
        elif not closing and "$" in content.text:
            state.notice(fence, "this code block is never closed, so the rest is taken as code")

    def _include(self, name: str, place: Excerpt) -> None:
        state, top = self.state, self.state.project.folders[-1]
        name = name.strip("\"'")
        if name.startswith("/") and state.has_file(name[1:]):  # Quarto and Sphinx count from the project
            state.include(name[1:], place, Syntax.MARKDOWN, [top])
        else:
            state.include(name, place, Syntax.MARKDOWN, [state.folder, top / "_includes"])

    def _inline(self, end: int) -> None:
        while self.position < end and (match := _INLINE.search(self.text, self.position, end)):
            self.position = match.end()
            after = self._span(match)
            if after is not None:
                self.position = self.prose_start = after
        self.position = max(self.position, end)

    def _span(self, match: re.Match[str]) -> int | None:
        """Read what starts here, and say where it ends. None if it is prose after all."""
        start, end = match.span()
        match match.lastgroup:
            case "comment":
                return self._comment(start, end)
            case "element":
                return self._element(match)
            case "liquid":
                closer = self._find("end" + match["section"], end)
                return None if closer is None else self._skip(start, self._find("}", closer) or closer)
            case "include":
                self._flush(start)
                self._include(match["quarto"] or match["jekyll"] or match["mkdocs"], self.excerpt[start:end])
                return end
            case "pair":
                return self._pair(match[0], start)
            case "dollar":
                return self._dollar(start)
            case "ticks":
                return self._code(match)
            case "bold":
                self._flush(start)
                letter = self.excerpt[start:end].replaced(rf"\mathbf{{{match['bold']}}}")
                self.state.structure.add(Segment(Part.INLINE, letter))
                return end
            case "row":
                self._flush(start)
                self.state.structure.paragraph_break(self.excerpt[start:end])
                return end
            case "command" if match[0][1:].isalpha():
                self._flush(start)
                return self.latex.read_command(start)
            case "hidden":
                return self._hidden(start, end)
        return None

    def _skip(self, start: int, end: int) -> int:
        self._flush(start)
        return end

    def _hidden(self, start: int, end: int) -> int:
        """The target of a link, a tag of Jekyll, or a line that MyST takes as a comment."""
        self._flush(start)
        if ours := re.match(r"%+[ \t]*symrisk:", self.text[start:end]):
            formulas.add_formula(self.state, Part.COMMENT, self.excerpt[start + ours.end() : end])
        return end

    def _find(self, closer: str, start: int) -> int | None:
        """Each search is remembered, so that openers that nothing closes do not cost a search each."""
        known = self._found.get(closer)
        if known is None or 0 <= known < start:
            known = self._found[closer] = self.text.find(closer, start)
        return known if known >= 0 else None

    def _wall(self, start: int) -> int:
        return self.walls[bisect_left(self.walls, start)]

    def _comment(self, start: int, inside: int) -> int | None:
        end = self._find("-->", inside)
        if end is None:
            return None
        self._flush(start)
        if ours := re.match(r"-?\s*symrisk:", self.text[inside:end]):
            formulas.add_formula(self.state, Part.COMMENT, self.excerpt[inside + ours.end() : end])
        return end + len("-->")

    def _element(self, match: re.Match[str]) -> int | None:
        closer = f"</{match['tag']}>"
        end = self._find(closer, match.end())
        if end is None:
            return None
        self._flush(match.start())
        inside = self.excerpt[match.end() : end]
        if "math/tex" in match[0]:
            self._formula(Part.DISPLAY if "display" in match[0] else Part.INLINE, inside)
        elif match["tag"] == "script":
            self.state.apply(site_settings.of_script(inside.text), self.state.folder)
        return end + len(closer)

    def _code(self, match: re.Match[str]) -> int | None:
        ticks = match[0].removeprefix("{math}")
        closer = re.compile(rf"(?<!`){ticks}(?!`)|\n[ \t]*\n")
        found = closer.search(self.text, match.end(), match.end() + MOST_CHARACTERS[Part.INLINE])
        if found is None or found[0] != ticks:
            return None
        self._flush(match.start())
        inside = self.excerpt[match.end() : found.start()]
        if match["role"]:
            self._formula(Part.INLINE, inside)
        return found.end()

    def _pair(self, opener: str, start: int) -> int | None:
        (closer, part), inside = _PAIRS[opener], start + len(opener)
        end = self._find(closer, inside)
        while end is not None and self._is_escaped(end, closer):
            end = self._find(closer, end + 1)
        again = self._find(opener, inside)
        while again is not None and self._is_escaped(again, opener):
            again = self._find(opener, again + 1)
        is_closed = end is not None and end < self._wall(inside) and (again is None or end <= again)
        if end is not None and is_closed and not _runs_into_prose(self.text, inside, end, part):
            self._flush(start)
            formula = self.excerpt[inside:end]
            if opener.startswith("\\\\") and not re.search(r"(?<!\\)\\[A-Za-z]", formula.text):
                formula = formula.sub(re.compile(r"\\\\"), r"\\")  # every backslash is escaped
            self._formula(Part.INLINE if self._is_kramdown_inline(start, end) else part, formula)
            return end + len(closer)
        if opener == "$`":
            self.position = start + 1
            return self._dollar(start)
        return self._left_open(start, inside, part)

    def _is_kramdown_inline(self, start: int, end: int) -> bool:
        """Jekyll has only double dollars, and sets them inline if words share their line."""
        before = self.text[max(0, start - 10) : start].rpartition("\n")[2].strip()
        after = self.text[end + 2 : end + 12].partition("\n")[0].strip()
        return self.text.startswith("$$", start) and bool(before and after) and not self.has_single_dollars

    @cached_property
    def has_single_dollars(self) -> bool:
        return re.search(r"(?<![$\\])\$(?![$\d])", self.text) is not None

    def _is_escaped(self, position: int, mark: str) -> bool:
        before = self.text[max(0, position - 8) : position]
        return len(mark) == 2 and (len(before) - len(before.rstrip("\\"))) % 2 == 1

    def _dollar(self, start: int) -> int | None:
        limit = min(self._wall(start + 1), start + 2 + MOST_CHARACTERS[Part.INLINE])
        end = dollars.closing_dollar(self.text, start + 1, limit)
        if end is None:
            return self._left_open(start, start + 1, Part.INLINE)
        self._flush(start)
        self._formula(Part.INLINE, self.excerpt[start + 1 : end])
        return end + 1

    def _left_open(self, start: int, inside: int, part: Part) -> int | None:
        ahead = self.excerpt[inside : inside + 200]
        ahead = ahead.stripped() if part is Part.DISPLAY else ahead
        line = ahead[: len(re.split(r"[\n$`]", ahead.text)[0])]
        if not dollars.is_left_open(line.text):
            return None
        self._flush(start)
        formulas.add_unread(self.state, part, line, formulas.NEVER_CLOSED)
        return inside

    def _formula(self, part: Part, formula: Excerpt) -> None:
        if r"\\{" in formula.text and r"\\}" in formula.text:
            formula = formula.sub(re.compile(r"\\(\\[{}])"), r"\1")  # escaped for Markdown
        formulas.add_formula(self.state, part, formula.sub(_PERCENT, r"\\%"))


def _runs_into_prose(text: str, start: int, end: int, part: Part) -> bool:
    """Whether a new paragraph of words starts in what would be a formula, because its opener is a stray."""
    paragraph = r"\n[ \t]*\n" if part is Part.INLINE else r"\n[ \t]*\n\s*(?:[A-Za-z,]{2,} +){3}"
    return re.compile(paragraph).search(text, start, min(end, start + MOST_CHARACTERS[part])) is not None


def _paragraphs(text: Excerpt) -> list[Excerpt]:
    """In a math directive, a blank line separates two formulas, unless an environment holds them together."""
    if r"\begin" in text.text:
        return [text]
    return [text[match.start() : match.end()] for match in re.finditer(r"(?:[ \t]*\S.*\n?)+", text.text)]


def _dedented(text: Excerpt) -> Excerpt:
    indents = re.findall(r"(?m)^[ \t]*(?=\S)", text.text)
    least = min((len(indent.expandtabs(4)) for indent in indents), default=0)
    margin = re.compile(rf"^(?: {{{least}}}| *\t)", re.MULTILINE)
    return text.sub(margin, "") if least else text
