"""Removing what changes only the look of a formula, and respelling what the reader knows by another name."""

from __future__ import annotations

import re
from collections.abc import Callable

from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.ellipses import DOTS, with_indices
from symrisk.reading.vocabulary import GREEK, OPERATORS
from symrisk.tex import argument

DISPLAYS = r"(?:equation|align(?:at|ed)?|flalign|gather(?:ed)?|multline|eqnarray|displaymath|split|dmath)\*?"
_END = r"(?![A-Za-z])"
_GREEK = rf"\\(?:{'|'.join(sorted(GREEK))}){_END}"
_WORDS = "RSS|TSS|ESS|SSE|SST|SSR|MSE|RMSE|MSPE|MAE|EPE|Err|[Bb]ias|[Ll]oss"
_WORDS += "|[Cc]ost|median|Risk|Var|Cov|trace|sin|cos"
_UPRIGHT = r"\\(?:text\w*|math\w+|mbox|operatorname\*?)\s*\{[^{}]*\}"
_BRACED = r"[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}"
_REMARKS = re.compile(
    rf"\\(?:label|tag\*?|color|[hv]space\*?|[hv]?phantom|(?:short)?intertext|footnote|cancelto|textcolor|colorbox){_END}"
    r"(?:\[\w+\])?"
)
_WRAPPERS = re.compile(
    rf"\\(?:(?P<brace>underbrace|overbrace|underbracket)|(?P<bold>mathbf|boldsymbol|bm|pmb|mathbb(?!\s*\{{?\s*(?:[RNZEPVIS1]|Var|Cov)\b))"
    rf"|(?:only|onslide|uncover|visible|alert)<[^<>]*>|boxed|ensuremath|smash|lefteqn|cancel|mathop|mathclap|alert){_END}"
    r"|(?<![\w}^_\]*\\])(?=\{)"
)
_SCRIPT = re.compile(r"\s*[_^]")
_BOLD_ATOM = re.compile(
    rf"(?P<kept>[_^](?:\{{[^{{}}]*\}}|\\[A-Za-z]+|\w))|{_GREEK}|(?P<other>\\[A-Za-z]+)|[A-Za-z]"
)
_BARE_SUM = re.compile(r"\s*(?:\\\w+style\s*)?\\sum(?:\\limits)?(?:\s*[_^](?:\{[^{}]*\}|\w))*\s*")
_NESTED = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")

_Spelling = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]
_SPELLINGS: list[_Spelling] = [
    (re.compile(pattern), new)  # type: ignore[misc]
    for pattern, new in [
        (rf"\\(?:begin|end)\{{(?:{DISPLAYS}|subequations)\}}(?:\{{\d\}}|\[[tb]\])?", " "),
        (r"\\\\\*?\s*\[[-\d. ]+[a-z]{2}\]", r"\\\\"),
        (
            r"\\(?:[Ll]arge|LARGE|[Hh]uge|small|tiny|(?:script|footnote|normal)size|space|xspace|pause|hfill"
            rf"|nonumber|notag|qed(?:here)?|(?:display|text)style|(?:no)?limits|allowbreak|middle){_END}"
            r"|(?<!\\)~|[\u00a0\u2009\u200b]",
            " ",
        ),
        (r"(?<!\\)\\([_^*])", r"\1"),  # escaped for Markdown
        (r"\\{4}", r"\\\\"),
        (r"(?<![A-Za-z\\{])V(?=\s*\[)", r"\\mathbb{V}"),
        (rf"(?<=_\{{)((?:(?!\\sim)(?:{_BRACED}))*)\\sim(?:{_BRACED})*(?=\}})", r"\1"),  # E_{x ~ P} is E_x
        (r"\\bold(?![A-Za-z])", r"\\mathbf"),
        (r"\(\s*(?:\*|\\ast|\\star)\s*\)", r"\\mathrm{starred}"),
        (r"&(lt|gt);", lambda match: "<" if match[1] == "lt" else ">"),
        (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3}\b)", ""),
        (r"(?<![\d(\[{,.])\d{1,3}(?:,\d{3})+(?![\d,])", lambda match: match[0].replace(",", "")),
        (r"([\d.]+)\s*\\%", r"(\1/100)"),
        (r"(?<=\d)(?:\s*\\[ ,;:]|\s*\\quad)+\s*(?=-?\d[\d.\s\\-]*(?:\)|\]|\\end))", ", "),
        (r"\\vec\s*(?:\{\s*([01])\s*\}|([01]))", r"\\mathbf{\1\2}"),
        (
            rf"{_UPRIGHT}|(?<![\\A-Za-z])({_WORDS}){_END}",
            lambda match: rf"\mathrm{{{match[1]}}}" if match[1] else match[0],
        ),
        (r"\\partial\s*_", r"\\nabla_"),
        (rf"\\sum{_END}(?!\s*[_^])", r"\\sum_{i} "),
        (r"(?<![\\A-Za-z{])arg\s*(min|max)", r"\\arg\1 "),
        (r"(?<=\}\{)arg\s*(min|max)", r"\\arg\1 "),
        (r"(?<![\\A-Za-z{])(log|exp|ln)(?![A-Za-z])", r"\\\1 "),
        (r"\\(?:mathrm|text|operatorname\*?)\s*\{\s*arg\s*(?:\\[,; ])?\s*\\?(min|max)\s*\}", r"\\arg\1 "),
        (
            r"\\(?:mathbf|textbf|mathsf|mathbb|mathcal)\s*\{\s*(E|Var|Cov|var|cov|tr|Tr)\s*\}",
            r"\\operatorname{\1}",
        ),
        (r"\\operatorname\{(\\mathbb\s*\{?[EV]\}?)\}", r"\1"),
        (r"\\in\s*\\math(?:cal|rm|bf)\{R\}", r"\\in \\mathbb{R}"),
        (r"\^\s*\{\s*\\(?:math(?:sf|rm)|text)\s*\{?\s*t\s*\}?\s*\}", r"^\\top "),
        (
            rf",?\s*(?:\\(?:q?quad|[,; ])\s*)*(?<![\w{{\\])[a-z]\s*=\s*1"
            rf"\s*,(?:\s*2\s*,)?\s*{DOTS}\s*,?\s*[A-Za-z]\b",
            " ",
        ),
    ]
]
_LAYOUT_ARRAY = re.compile(r"\s*\\begin\{array\}\{[lcr@{} ]+\}(.*=.*)\\end\{array\}[\s.,]*", re.DOTALL)


def tidied(formula: Excerpt) -> Excerpt:
    if "\\" in formula.text or "{" in formula.text:
        formula = _unwrapped(_without_remarks(formula), 0)
    for pattern, new in _SPELLINGS:
        formula = formula.sub(pattern, new)
    formula = with_indices(formula)
    layout = _LAYOUT_ARRAY.fullmatch(formula.text)
    return formula[layout.start(1) : layout.end(1)] if layout and "{array}" not in layout[1] else formula


def outermost(text: str) -> str:
    """The text without what stands in brackets or braces."""
    for _ in range(20):
        text, count = _NESTED.subn("#", text)
        if not count:
            break
    return text


def _without_remarks(formula: Excerpt) -> Excerpt:
    parts, done = [], 0
    while remark := _REMARKS.search(formula.text, done):
        parts += [formula[done : remark.start()], formula[remark.start() : remark.end()].replaced(" ")]
        done = argument(formula.text, remark.end())[2]
    return formula.joined([*parts, formula[done:]]) if parts else formula


def _unwrapped(formula: Excerpt, depth: int) -> Excerpt:
    parts, done, position, text = [], 0, 0, formula.text
    while depth < 20 and (wrapper := _WRAPPERS.search(text, position)):
        start, end, after = argument(text, wrapper.end())
        position = max(wrapper.end(), wrapper.start() + 1)
        is_one_token = start == end or not text[:start].endswith("{")
        if (wrapper["bold"] and is_one_token) or not _comes_off(wrapper, text[start:end]):
            continue
        inside = _unwrapped(formula[start:end], depth + 1)
        space = formula[wrapper.start() : after].replaced(" ")
        if wrapper["brace"] and (label := _SCRIPT.match(text, after)):
            after = argument(text, label.end())[2]
        if wrapper["bold"]:
            inside = inside.sub(_BOLD_ATOM, _bold)
        if wrapper["brace"] and _needs_brackets(inside.text):
            inside = formula.joined([inside[:1].replaced("("), inside, inside[-1:].replaced(")")])
        is_script = text[: wrapper.start()].rstrip().endswith(("_", "^"))
        ends = [space.replaced(brace) for brace in "{}"] if is_script else [space, space[:0]]
        parts += [formula[done : wrapper.start()], ends[0], inside, ends[1]]
        done = position = after
    return formula.joined([*parts, formula[done:]]) if parts else formula


def _comes_off(wrapper: re.Match[str], inside: str) -> bool:
    if not wrapper[0]:
        is_script = wrapper.string[: wrapper.start()].rstrip().endswith(("_", "^"))
        return not is_script and ("=" in outermost(inside) or bool(_BARE_SUM.fullmatch(inside)))
    if wrapper["bold"] and wrapper["bold"] != "mathbb":
        return not re.fullmatch(rf"\s*(?:\w|{_GREEK})\s*", inside) and inside.strip() not in OPERATORS
    return inside.strip() not in OPERATORS or not wrapper["bold"]


def _bold(atom: re.Match[str]) -> str:
    return atom[0] if atom["kept"] or atom["other"] else rf"\mathbf{{{atom[0]}}}"


def _needs_brackets(braced: str) -> bool:
    """A brace under a sum groups it, unless the brace takes in the sign before the sum."""
    outer = outermost(braced).strip()
    return not outer.startswith(("+", "-")) and "=" not in outer and bool(re.search("[-+]", outer))
