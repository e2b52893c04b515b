"""Removing what changes only the look of a formula: colours, boxes, braces, overlays and layout."""

from __future__ import annotations

import re
from typing import NamedTuple

from symrisk.documents.sources import packages
from symrisk.documents.sources.formulas import DISPLAYS
from symrisk.documents.sources.text import Excerpt, Token
from symrisk.documents.statements.groups import Cursor, Group, Node, braced, leaves, spelling, tree, visible
from symrisk.documents.statements.overlays import OVERLAY, Overlays
from symrisk.documents.statements.signs import ARROWS, MEANINGS
from symrisk.reading.vocabulary import ACCENTS, GREEK, OPERATORS


class _Decoration(NamedTuple):
    dropped: int = 0  # how many arguments say only how it looks
    has_content: bool = False  # one more argument, which stays
    becomes: str = " "


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


_SIZES = "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge displaystyle textstyle"
_BREAKS = "pause allowbreak displaybreak MoveEqLeft"
_MARKS = "nonumber notag qed qedhere limits nolimits middle xspace relax strut"
_MARKS += " mathstrut hline protect footnotemark"
_BOXES = "boxed Aboxed fbox ensuremath smash lefteqn shoveleft shoveright"
_BOXES += " mathclap mathllap mathrlap mathrel mathbin"
_SHOWN = "cancel bcancel xcancel mathop alert structure uncover visible onslide action"
_DECORATIONS = {
    **dict.fromkeys(
        _commands(f"{_SIZES} {_BREAKS} {_MARKS} scriptstyle delimsize IEEEnonumber"), _Decoration()
    ),
    **dict.fromkeys(
        _commands("label color vspace phantom hphantom vphantom footnote noalign"), _Decoration(1)
    ),
    **dict.fromkeys(_commands(f"{_BOXES} {_SHOWN} bbox"), _Decoration(0, True)),
    **dict.fromkeys(_commands("textcolor mathcolor colorbox scalebox raisebox class"), _Decoration(1, True)),
    **dict.fromkeys(_commands("fcolorbox resizebox"), _Decoration(2, True)),
    **dict.fromkeys(_commands("cr newline tabularnewline \\"), _Decoration(becomes="\\\\")),
    **dict.fromkeys(["~", r"\space", r"\enspace"], _Decoration(becomes="\\ ")),
    r"\hfill": _Decoration(becomes=r"\quad"),
    r"\vcentcolon": _Decoration(becomes=":"),
}
TEXT = frozenset(_commands("text textrm textit textsf textbf texttt textnormal textup textsc emph mbox hbox"))
_BRACES = {r"\underbrace": "_", r"\underbracket": "_", r"\overbrace": "^", r"\overbracket": "^"}
_BOLD = frozenset(_commands("mathbf boldsymbol bm pmb bold symbf mathbb"))
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_STACKED = _commands("overset underset stackrel")
_TWO_ARGUMENTS = frozenset({*_commands("frac dfrac tfrac cfrac nicefrac binom dbinom tbinom"), *_STACKED})
_ONE_ARGUMENT = re.compile(
    r"[_^]|\\(?:math[a-z]+|sqrt|operatorname|substack|tag|x[A-Za-z]+arrow|pmod|intertext)"
)
_SYSTEMS = re.compile(r"[dr]*cases|array|matrix|tabular")
_OPTION = re.compile(r"\[[^][]*\]")
_LENGTH = r"-?[\d.]+ *(?:pt|mm|cm|em|ex|in|mu|\\[a-z]+)"
_LAYOUT_OPTION = re.compile(rf"\[ *(?:{_LENGTH}|\\[a-z]+skip\w*) *\]")
_POINTS = {"pt": 1.0, "mm": 2.8, "cm": 28.0, "em": 10.0, "ex": 4.3, "in": 72.0, "mu": 0.55}
_OPERATORS = ("+", "-", r"\cdot", r"\times")


def undecorated(formula: Excerpt) -> Excerpt:
    cleaner = _Cleaner(Overlays(formula.text))
    nodes = _without_layout(cleaner.clean(tree(formula)), is_outermost=True)
    return formula.source.spelled(leaves([*nodes, *cleaner.claims]))


class _Cleaner:
    def __init__(self, overlays: Overlays) -> None:
        self.overlays = overlays
        self.claims: list[Node] = []  # a row for each label that states something, such as "= 0"

    def clean(self, nodes: list[Node]) -> list[Node]:
        cursor = Cursor(nodes)
        done: list[Node] = []
        awaited = 0  # how many arguments the commands before still take
        for node in cursor:
            takes = 0
            if isinstance(node, Group):
                made = self._group(node, is_argument=bool(awaited) or _follows_unknown(done))
            elif (replacement := self._command(node, cursor)) is None:
                made, takes = [node], _arity(node.text)
                if takes and node.text.startswith("\\"):
                    start = cursor.position
                    if cursor.take("*") or cursor.written(_OPTION):
                        made += nodes[start : cursor.position]
            else:
                is_one = (
                    len(visible(replacement)) <= 1 or replacement[0].text in TEXT and len(replacement) == 2
                )
                made = [braced(replacement, node)] if awaited and not is_one else replacement
            done += made
            if visible(made):
                awaited = max(0, awaited - 1) + takes
        return _prefixed(done)

    def _group(self, group: Group, is_argument: bool) -> list[Node]:
        first = next(iter(visible(group.items)), group).text
        if first in (r"\bf", r"\boldmath") and group.text == "{":
            inside = _bold(self.clean([node for node in group.items if node.text != first]), group.opener)
            return [group._replace(items=inside)] if is_argument else inside
        items = self.clean(group.items)
        if group.text == "{" and not is_argument and (first in _DECORATIONS or _is_mere_bracing(items)):
            return [group.opener.respelled(" "), *items]
        return [group._replace(items=items)]

    def _command(self, command: Token, cursor: Cursor) -> list[Node] | None:
        """What a command and its arguments are replaced with. None if it stays."""
        name = command.text
        if name in (r"\only", r"\alt", r"\temporal", r"\invisible"):
            return self.clean(self._last_step(name, cursor))
        if name in _DECORATIONS:
            return self._content(command, cursor, _DECORATIONS[name])
        if name in _BRACES or name == r"\cancelto":
            return self._labelled(command, cursor)
        if name in _BOLD and cursor.peek() == "{":
            return _in_font(command, self.clean(cursor.argument()))
        if name in TEXT and cursor.peek() == "{":
            return self._text(command, cursor.argument())
        if name in (r"\intertext", r"\shortintertext"):
            row = command.respelled("\\\\")
            return [row, *self._text(command.respelled(r"\intertext"), cursor.argument()), row]
        if name in (r"\hspace", r"\mspace", r"\hskip", r"\kern", r"\mkern"):
            cursor.take("*")
            length = cursor.written(re.compile(_LENGTH)) or spelling(cursor.argument())
            return [command.respelled(r"\quad" if _is_wide(length) else " ")]
        if name in _STACKED:
            start, _, base = cursor.position, cursor.argument(), visible(cursor.argument())
            if base and base[0].text in _BRACES:
                return self.clean(base)
            cursor.position = start
        return None

    def _last_step(self, name: str, cursor: Cursor) -> list[Node]:
        overlay = cursor.written(OVERLAY)
        versions = [cursor.argument() for _ in range({r"\alt": 2, r"\temporal": 3}.get(name, 1))]
        overlay = overlay or cursor.written(OVERLAY)
        is_shown = overlay is None or self.overlays.shows(overlay)
        if name == r"\temporal":
            return versions[1 if is_shown else 2]
        if name == r"\invisible":
            return [] if is_shown else versions[0]
        return versions[0] if is_shown else [*versions, []][1]

    def _content(self, command: Token, cursor: Cursor, decoration: _Decoration) -> list[Node]:
        name, has_arguments = command.text, decoration.dropped or decoration.has_content
        if has_arguments or name == "\\\\":
            cursor.take("*")
        if has_arguments and (overlay := cursor.written(OVERLAY)):
            self.overlays.shows(overlay)
        if name == "\\\\":
            cursor.written(_LAYOUT_OPTION)
        elif (has_arguments and name != r"\onslide") or name[1:] in _BREAKS.split():
            cursor.written(_OPTION)
        for _ in range(decoration.dropped):
            cursor.argument()
        if decoration.has_content and (name != r"\onslide" or cursor.peek() == "{"):
            inside = [node for node in cursor.argument() if node.text not in ("$", r"\(", r"\)")]
            return [command.respelled(" "), *self.clean(inside)]
        return [command.respelled(decoration.becomes)]

    def _labelled(self, command: Token, cursor: Cursor) -> list[Node]:
        """A brace under a sum groups it, unless the brace takes in the sign before the sum."""
        if command.text == r"\cancelto":
            label = [command.respelled("="), *self.clean(cursor.argument())]
            inside = self.clean(cursor.argument())
        else:
            inside = self.clean(cursor.argument())
            label = self.clean(cursor.argument()) if cursor.take(_BRACES[command.text]) else []
        self._claim(inside, visible(label), command)
        outer = outermost(spelling(inside)).strip()
        if re.search("[-+]", outer) and not outer.startswith(("+", "-")) and "=" not in outer:
            tokens = list(leaves(inside))
            return [tokens[0].respelled("("), *inside, tokens[-1].respelled(")")]
        return [command.respelled(" "), *inside]

    def _claim(self, inside: list[Node], label: list[Node], place: Token) -> None:
        texts = [node.text for node in label]
        if len(label) < 2 or not visible(inside) or not (texts[0] in MEANINGS or texts[:2] == [":", "="]):
            return
        is_name = ":" in texts[:2] or MEANINGS.get(texts[0]) == ":="
        sign = [place.respelled("=:")] if is_name else label[:1]
        value = label[2:] if ":" in texts[:2] else label[1:]
        lead = place.respelled(r"\\ \intertext{where}" if is_name else r"\\ \intertext{since}")
        self.claims += [lead, *inside, *(_at(part, label[0]) for part in sign), *value]

    def _text(self, command: Token, inside: list[Node]) -> list[Node]:
        """\\text{if $x$ is odd} becomes \\text{if } x \\text{ is odd}."""
        runs: list[list[Node]] = [[]]
        for node in inside:
            if node.text in ("$", r"\(", r"\)"):
                runs.append([])
            else:
                runs[-1].append(node)
        made: list[Node] = []
        is_bold = any(node.text == r"\boldmath" for node in inside)
        for number, run in enumerate(runs):
            items = self.clean([node for node in run if node.text != r"\boldmath"])
            if number % 2:
                made += _bold(items, command) if is_bold else items
            elif re.fullmatch(r"[\s,.;=+\d-]*", spelling(items)):
                made += items
            else:
                made += [command, braced(items, command)]
        return made


def _at(node: Node, place: Node) -> Node:
    token = next(leaves([place]))
    return token.respelled(node.text) if isinstance(node, Token) else node


def outermost(text: str) -> str:
    """The text without what stands in brackets or braces."""
    kept, depth = [], 0
    for character in text:
        depth += character in "([{"
        kept.append(character if depth <= 0 else "#")
        depth -= character in ")]}"
    return "".join(kept)


def _arity(text: str) -> int:
    if text in _TWO_ARGUMENTS:
        return 2
    return int(text in ACCENTS or text in _BOLD or text in TEXT or bool(_ONE_ARGUMENT.fullmatch(text)))


def _follows_unknown(done: list[Node]) -> bool:
    """Whether a group may be an argument of a command that nothing defines."""
    before = next((node.text for node in reversed(visible(done[-12:])) if node.text != "{"), "")
    return before[1:].isalpha() and not packages.is_standard(before)


def _is_mere_bracing(items: list[Node]) -> bool:
    """Whether braces hold no whole term, as in {+ b}, {a = b} or {\\sum_i}."""
    texts = [node.text for node in visible(items)]
    if not texts or texts[0] in ("+", r"\cdot", r"\times") or texts[-1] in _OPERATORS:
        return bool(texts)
    is_bare_sum = texts[0] == r"\sum" and len(texts) % 2 == 1 and set(texts[1::2]) <= {"_", "^"}
    outer = outermost("".join(text if text != "{" else "#" for text in texts))
    return is_bare_sum or "=" in outer or "\\\\" in texts or (len(texts) == 1 and texts[0] in MEANINGS)


def _prefixed(nodes: list[Node]) -> list[Node]:
    """a \\over b as \\frac{a}{b}."""
    for position, node in enumerate(nodes):
        if isinstance(node, Token) and node.text in _INFIX:
            parts = nodes[:position], nodes[position + 1 :]
            return [node.respelled(_INFIX[node.text]), *(braced(part, node) for part in parts)]
    return nodes


def _in_font(command: Token, inside: list[Node]) -> list[Node]:
    """A bold expression becomes an expression of bold letters."""
    text = spelling(inside).strip()
    if command.text == r"\mathbb":
        stays = text in OPERATORS or bool(re.match(r"[RNZCQEPVIS1]\b", text))
    else:
        stays = text in OPERATORS or len(visible(inside)) == 1 and visible(inside)[0].text != "{"
    if stays or re.fullmatch("(?=.*[aeiou])[A-Za-z][a-z]{3,}", text):  # a word, not a product
        return [
            command.respelled(r"\mathbf") if command.text in (r"\bold", r"\symbf") else command,
            braced(inside, command),
        ]
    return [command.respelled(" "), *_bold(inside, command)]


def _bold(nodes: list[Node], place: Token) -> list[Node]:
    made: list[Node] = []
    before = ""
    for node in nodes:
        if (
            before in TEXT
            or before in _BOLD
            or before in ("_", "^", r"\mathrm", r"\mathcal", r"\operatorname")
        ):
            made.append(node)
        elif isinstance(node, Group):
            made.append(node._replace(items=_bold(node.items, place)))
        elif (
            node.text.isalpha()
            or node.text[1:] in GREEK
            or (node.text in "01" and len(visible(nodes[:4])) == 1)
        ):
            letter: list[Node] = [node.respelled(r"\mathbf"), braced([node], node)]
            made += [braced(letter, node)] if _arity(before) else letter
        else:
            made.append(node)
        before = before if node.text.isspace() else node.text
    return made


def _is_wide(length: str) -> bool:
    found = re.fullmatch(r"\s*(\d{0,4}\.?\d{1,4})\s*([a-z]{2})\s*", length)
    return float(found[1]) * _POINTS.get(found[2], 0) >= 8 if found else "-" not in length


def _without_layout(nodes: list[Node], is_outermost: bool) -> list[Node]:
    """Environments that only arrange rows come off, and so does a system of equations that stands alone."""
    done: list[Node] = []
    stands_alone = is_outermost
    for node in _with_cases(nodes):
        if not isinstance(node, Group):
            done.append(node)
        elif node.environment in DISPLAYS or node.environment == "subequations":
            done += _without_layout(_rows_of(node), stands_alone)
        elif stands_alone and _is_system(node):
            done += [*_without_layout(_rows_of(node), True), node.closer.respelled(r"\qquad")]
            continue
        else:
            done.append(node._replace(items=_without_layout(node.items, False)))
        if not re.fullmatch(r"\s+|&|\\(?:q?quad|[,;: \\])", node.text):
            is_text = node.text == "{" and len(done) > 1 and done[-2].text in TEXT
            stands_alone = is_outermost and (is_text or node.text in ARROWS or node.text in ",:")
    return done


def _is_system(environment: Group) -> bool:
    """Whether its rows are relations. Rows with assignments are a program."""
    texts = {node.text for node in environment.items}
    is_table = bool(_SYSTEMS.fullmatch(environment.environment))
    return is_table and not texts.isdisjoint(MEANINGS) and r"\gets" not in texts


def _rows_of(environment: Group) -> list[Node]:
    cursor = Cursor(environment.items)
    cursor.written(re.compile(r"\[[tbc]\]"))
    for _ in range(DISPLAYS.get(environment.environment, environment.environment in ("array", "tabular"))):
        cursor.argument()
    return environment.items[cursor.position :]


def _with_cases(nodes: list[Node]) -> list[Node]:
    """Every way to set rows behind one large brace, as the environment `cases`."""
    shown = [position for position, node in enumerate(nodes) if not node.text.isspace()]
    made: dict[int, list[Node]] = {}
    for index, position in enumerate(shown):
        node = nodes[position]
        if not isinstance(node, Group) or node.text == "{":
            continue
        around = shown[max(0, index - 2) : index] + shown[index + 1 : index + 3]
        fence = "".join(nodes[other].text for other in around).replace(r"\lbrace", r"\{")
        is_fenced = fence in (r"\left\{\right.", r"\left.\right\}")
        if is_fenced or node.environment.endswith("cases"):
            edges = node.opener.respelled(r"\begin{cases}"), node.closer.respelled(r"\end{cases}")
            made |= {other: [] for other in around if is_fenced}
            made[position] = [Group(edges[0], _rows_of(node), edges[1])]
    return [new for position, node in enumerate(nodes) for new in made.get(position, [node])]
