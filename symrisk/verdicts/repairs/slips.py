"""The slips that people make in a formula, each as the edits that would undo it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from symrisk import tex
from symrisk.language import Domain, Op, Term
from symrisk.reading import Node, Tag, walk
from symrisk.reading.syntax import items, spanning
from symrisk.verdicts.repairs.edits import (
    ClaimText,
    Edit,
    as_argument,
    bracketed,
    is_transposed,
    spliced,
    start_of,
    stem,
    unsigned,
    written,
)

_PRODUCTS = (Tag.ADJACENT, Tag.TIMES)
_MOST_REORDERED = 6


def slips(draft: ClaimText, side: Node) -> Iterator[Edit]:
    """Every single edit of one side. Many make no sense, and are sifted out later."""
    parts = list(draft.parts(side))
    bases = {node.args[0] for node in parts if node.kind is Tag.SUPER}
    operands = {f.args[-1] for node in parts for f in draft.factors(node) if f.kind is Tag.ADJACENT}
    exponents = {inner for node in parts if node.kind is Tag.SUPER for inner in walk(node.args[1])}
    for summand in summands(draft, side):
        yield from _of_summand(draft, summand, summand in exponents)
    for node in parts:
        for rule in _RULES.get(node.kind, ()):
            yield from rule(draft, node)
        if node.kind in (Tag.NAME, Tag.SUB, Tag.GROUP, Tag.BARS) or draft.letter(node):
            yield from _other_letters(draft, node)
            if node not in bases | exponents | operands:
                yield from _new_scripts(draft, node)
        if node not in bases | exponents and (node.kind is Tag.NUMBER or draft.letter(node)):
            yield from _powers_of_sizes(draft, node)
        if draft.is_whole(node):
            yield from _off_by_one(draft, node, is_loose=not _is_factor(node, parts))


def summands(draft: ClaimText, side: Node) -> list[Node]:
    """The terms of each sum, and whatever else can take a sign or a factor: a side, a numerator."""
    wholes = [side]
    for node in draft.parts(side):
        wholes += [node] if node.kind is Tag.ADD else node.args if node.kind is Tag.FRACTION else []
        wholes += node.args[:1] if node.kind in (Tag.GROUP, Tag.ROOT) else []
        wholes += node.args[1:] if node.kind is Tag.SUPER and node.args[0].is_name("e") else []
    return list(dict.fromkeys(term for whole in wholes for term in items(whole, Tag.ADD)))


def _is_factor(node: Node, parts: list[Node]) -> bool:
    """Whether a sum written in its place would need brackets."""
    bases = (p.args[0] for p in parts if p.kind in (Tag.SUPER, Tag.NEGATE))
    return node in bases or any(_holds(p, node) for p in parts if p.kind in _PRODUCTS)


def _holds(product: Node, node: Node) -> bool:
    return any(arg == node or arg.kind is Tag.OVER and arg.args[0] == node for arg in product.args)


def _of_summand(draft: ClaimText, summand: Node, is_exponent: bool) -> Iterator[Edit]:
    is_negative, body = unsigned(summand)
    flipped = draft.signed(summand, not is_negative, written(body), "a sign", 1)
    yield flipped._replace(
        change=f"{'− should be +' if is_negative else '+ should be −'} before {written(body)}"
    )
    if is_exponent or not draft.may_be_matrix(body):
        return
    for letter in draft.letters.values():
        if not letter.is_scalar and letter.op is not Op.FAMILY and not letter.is_column:
            for name in (draft.spelled(letter), draft.spelled(letter) + draft.transpose):
                yield draft.put(body, f"{name} {written(body)}", "a missing factor", 4.5)
                yield draft.put(body, f"{written(body)} {name}", "a missing factor", 4.5)


def _spare_terms(draft: ClaimText, total: Node) -> Iterator[Edit]:
    first, second = total.args[:2]
    spans = [(start_of(first), start_of(second), first)]
    spans += [(before.end, term.end, term) for before, term in pairwise(total.args)]
    for start, end, term in spans:
        change = f"{written(unsigned(term)[1])} should go"
        yield spliced(
            draft.source, start, end, "", "a spare term", change, 1.9 if unsigned(term)[1].text == "1" else 3
        )


def _negated_sum(draft: ClaimText, total: Node) -> Iterator[Edit]:
    if len(total.args) == 2 and [unsigned(term)[0] for term in total.args] == [False, True]:
        first, second = (written(unsigned(term)[1]) for term in total.args)
        yield draft.put(total, f"{second} - {first}", "a sign", 0.9)
    else:
        terms = (f"{'+' if minus else '-'} {written(term)}" for minus, term in map(unsigned, total.args))
        yield draft.put(total, " ".join(terms).removeprefix("+ "), "every sign", 2)


def _reorderings(draft: ClaimText, product: Node) -> Iterator[Edit]:
    factors = [factor for factor in draft.factors(product) if draft.may_be_matrix(factor)]
    for first, last in combinations(factors[:_MOST_REORDERED], 2):
        between = draft.source[first.end : start_of(last)]
        span, one, other = spanning(Tag.ADJACENT, first, last), written(first), written(last)
        yield draft.put(span, tex.joined([other, between, one]), "the order of factors", 2)
        if between.strip():
            yield draft.put(span, f"{other} {one}{between.rstrip()}", "the order of factors", 2.5)
            yield draft.put(span, f"{between.lstrip()}{other} {one}", "the order of factors", 2.5)


def _spare_factors(draft: ClaimText, product: Node) -> Iterator[Edit]:
    factors = draft.factors(product)
    for at, factor in enumerate(factors if len(factors) > 1 else ()):
        span = (factors[at - 1].end, factor.end) if at else (start_of(factor), start_of(factors[1]))
        yield spliced(draft.source, *span, "", "a spare factor", f"{written(factor)} should go", 3)


def _of_calls(draft: ClaimText, product: Node) -> Iterator[Edit]:
    for factor in draft.factors(product):
        if factor.kind is Tag.ADJACENT and factor.args[-1].kind is Tag.GROUP:
            yield draft.put(factor, f"({written(factor)})^2", "a missing square", 1.6)
            if draft.may_be_matrix(factor):
                yield draft.put(factor, f"({written(factor)}){draft.transpose}", "a transpose", 1.6)
                yield draft.put(factor, f"({written(factor)})^{{-1}}", "an inverse", 1.6)
    if draft.may_be_matrix(product):
        yield draft.put(product, rf"\operatorname{{tr}}({written(product)})", "a missing trace", 3)


def _of_fraction(draft: ClaimText, fraction: Node) -> Iterator[Edit]:
    top, bottom = fraction.args
    yield draft.put(fraction, rf"\frac{{{written(bottom)}}}{{{written(top)}}}", "a fraction upside down", 2.5)
    whole = f"({written(top)})" if top.kind is Tag.ADD else written(top)
    if top.text != "1":
        yield draft.put(fraction, whole, "a spare factor", 2)
    yield draft.put(fraction, rf"\sqrt{{{written(fraction)}}}", "a missing root", 3)


def _of_root(draft: ClaimText, root: Node) -> Iterator[Edit]:
    yield draft.put(root, bracketed(root.args[0]), "a spare root", 2.5)


def _of_superscript(draft: ClaimText, node: Node) -> Iterator[Edit]:
    base, script = node.args
    bare = written(base)
    if draft.letter(node):
        return
    if is_transposed(node):
        yield draft.put(node, bare, "a transpose", 1.2)
        yield draft.put(node, bare + "^{-1}", "an inverse", 3)
        return
    is_negative, size = unsigned(script)
    is_inverse = script.is_mark("+") or is_negative and size.text == "1"
    yield draft.put(node, bare, "an inverse" if is_inverse else "a power", 1.5)
    if size.text.isdigit() and size.kind is Tag.NUMBER:
        value = int(size.text) * (-1 if is_negative else 1)
        for other in dict.fromkeys((value + 1, value - 1, 2 * value, -value, value // 2)):
            if other not in (0, 1, value):
                yield draft.put(node, f"{bare}^{as_argument(str(other))}", "a power", 1.5)
    if draft.may_be_matrix(base):
        yield draft.put(node, f"({written(node)}){draft.transpose}", "a transpose", 1.8)
        if script.text == "2":
            yield draft.put(node, f"{bare}{draft.transpose} {bare}", "a transpose", 1.8)
            yield draft.put(node, f"{bare} {bare}{draft.transpose}", "a transpose", 1.8)
        if is_inverse and not script.is_mark("+"):
            yield draft.put(node, bare + r"^\dagger", "a pseudoinverse", 3)


def _new_scripts(draft: ClaimText, node: Node) -> Iterator[Edit]:
    if len(node.args) != 1 and node.kind is Tag.GROUP and node.text != r"\langle\rangle":
        return
    text, letter = written(node), draft.letter(node)
    text = f"({text})" if "^" in text and node.kind not in (Tag.GROUP, Tag.BARS) else text
    if draft.may_be_matrix(node):
        yield draft.put(node, text + draft.transpose, "a transpose", 1.2)
    if letter is None or letter.is_square:
        yield draft.put(node, text + "^2", "a missing square", 1.5)
    if draft.may_be_matrix(node) and (letter is None or letter.is_square):
        yield draft.put(node, text + "^{-1}", "an inverse", 1.5)
    if letter is not None and letter.is_scalar:
        yield draft.put(node, rf"\sqrt{{{text}}}", "a missing root", 3)
        yield draft.put(node, f"|{text}|", "an absolute value", 3.5)


def _powers_of_sizes(draft: ClaimText, node: Node) -> Iterator[Edit]:
    """A scalar leaves a determinant or a product once for each row or factor."""
    is_repeated = any(n.text in ("det", "prod") for n in walk(*draft.sides))
    for size in draft.letters.values() if is_repeated and not draft.may_be_matrix(node) else ():
        if _sort(size)[-1]:
            yield draft.put(node, f"{written(node)}^{as_argument(draft.spelled(size))}", "a power", 2)


def _sort(letter: Term) -> tuple[bool, bool, bool, bool]:
    is_size = letter.op is Op.SYMBOL and letter.domain is Domain.SIZE
    return letter.op is Op.FAMILY, letter.is_scalar, letter.is_column, is_size


def _other_letters(draft: ClaimText, node: Node) -> Iterator[Edit]:
    node = node if draft.letter(node) else stem(node)
    letter = draft.letter(node)
    for other in draft.letters.values() if letter else ():
        if letter and other is not letter and _sort(other) == _sort(letter):
            yield draft.put(node, draft.spelled(other), "a size" if _sort(other)[-1] else "a letter", 2.2)


def _off_by_one(draft: ClaimText, node: Node, is_loose: bool) -> Iterator[Edit]:
    for sign in "-+":
        shifted = f"{written(node)} {sign} 1"
        yield draft.put(node, shifted if is_loose else f"({shifted})", "off by one", 2)


def _of_subscript(draft: ClaimText, node: Node) -> Iterator[Edit]:
    if draft.letter(node):
        return
    scripts = [other.args[1] for other in walk(*draft.sides) if other.kind is Tag.SUB]
    names = [written(n) for n in walk(*scripts) if n.kind is Tag.NAME]
    names += [draft.spelled(letter) for letter in draft.letters.values() if _sort(letter)[-1]]
    indices = [n for n in walk(node.args[1]) if n.kind is Tag.NAME]
    for index in indices:
        for name in dict.fromkeys(names):
            edit = draft.put(index, name, "a subscript", 1.8)
            yield edit._replace(change=f"{edit.change} in {written(node)}")
        yield from _off_by_one(draft, index, is_loose=True) if draft.is_whole(index) else ()
    if len(indices) == 2 and indices[0].end <= indices[1].start:
        first, second = indices
        swapped = tex.joined([written(second), draft.source[first.end : second.start], written(first)])
        yield draft.put(node.args[1], swapped, "a subscript", 1.8)


def _of_limits(draft: ClaimText, total: Node) -> Iterator[Edit]:
    for limit in walk(*total.args[1:]):
        if limit.kind is Tag.NUMBER and limit.text in ("0", "1"):
            yield draft.put(limit, str(1 - int(limit.text)), "a limit of a sum", 2.5)
        elif draft.is_whole(limit):
            yield from _off_by_one(draft, limit, is_loose=True)
            yield from _other_letters(draft, limit)


def _of_group(draft: ClaimText, group: Node) -> Iterator[Edit]:
    if len(group.args) == 2 and group.args[1].kind is not Tag.CONDITION:
        first, second = group.args
        swapped = f"{written(second)}, {written(first)}"
        yield draft.put(spanning(Tag.LIST, first, second), swapped, "the order of arguments", 2)


_RULES: dict[Tag, tuple[Callable[[ClaimText, Node], Iterator[Edit]], ...]] = {
    Tag.ADD: (_spare_terms, _negated_sum),
    **dict.fromkeys(_PRODUCTS, (_reorderings, _spare_factors, _of_calls)),
    Tag.FRACTION: (_of_fraction,),
    Tag.ROOT: (_of_root,),
    Tag.SUPER: (_of_superscript,),
    Tag.SUB: (_of_subscript,),
    Tag.SUM: (_of_limits,),
    Tag.GROUP: (_of_group,),
}
