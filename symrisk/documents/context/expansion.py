"""Putting clauses into the terms that the reader takes: no calls, and members that are entries written so."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from symrisk.documents.context import trees
from symrisk.documents.context.notation import bound_letters
from symrisk.documents.context.symbol_table import StatedEquation
from symrisk.reading import Node, Tag, walk


def without_calls(node: Node, definitions: Mapping[str, StatedEquation], depth: int = 0) -> Node:
    """Write out the defined functions. Any other call becomes a variable of its own, which loses no truth."""

    def change(part: Node) -> Node | None:
        if part.kind is Tag.DERIVATIVE:
            return _derivative(part, definitions, depth)
        head = trees.head_of(part)
        if head is None or depth > 8:
            return None
        form = definitions.get(head.name.key)
        if part.text != trees.CALL:
            functions = (definitions.get(f"{head.name.key}({count})") for count in "123")
            form = None if form or part is not head else next(filter(None, functions), None)
            return trees.bracketed(without_calls(form.right, definitions, depth + 1)) if form else part
        if form is None or not form.covers(part):
            return _opaque(part, head)
        return trees.bracketed(without_calls(_applied(form, part), definitions, depth + 1))

    return trees.rewritten(node, change)


def _applied(form: StatedEquation, call: Node) -> Node:
    pairs = zip(map(trees.signature, form.parameters), call.args[1].args, strict=True)
    values = {key: value for key, value in pairs if trees.signature(value) != key}
    own, given = (trees.indices_of(head) if head.args else () for head in (form.left.args[0], call.args[0]))
    indices = {old.name.key: new for old, new in zip(own, given, strict=True)}
    bound = {key for node in walk(form.right) if node.kind is Tag.SUM for key in bound_letters(node)}
    if bound & set(_free_indices(*values.values(), *given)):
        raise call.refused("an index of this argument is also summed over in the function")

    def change(node: Node) -> Node | None:
        if trees.is_member(node) and (whole := values.get(trees.stem(node.args[0].name.key))):
            if not trees.is_variable(whole):
                return trees.subscripted(trees.bracketed(whole), *trees.indices_of(node))
            name = whole.name._replace(key=trees.stem(whole.name.key) + trees.MEMBER)
            return node._replace(args=(node.args[0]._replace(name=name), node.args[1]))
        if trees.head_of(node) and (value := values.get(trees.signature(node))):
            return value if trees.head_of(value) else trees.bracketed(value)
        return indices.get(node.name.key) if node.kind is Tag.NAME else None

    return trees.rewritten(form.right, change)


def _free_indices(*roots: Node) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in roots:
        if node.kind is Tag.SUM:
            bound = bound_letters(node)
            found |= {key: index for key, index in _free_indices(node.args[0]).items() if key not in bound}
        elif node.kind is Tag.NAME and not node.text and node.name.key not in ("I", "e", r"\pi"):
            found[node.name.key] = node
        elif node.text == trees.OPERATOR or node.kind is Tag.SUB and not trees.is_member(node):
            found |= _free_indices(node.args[node.text == trees.OPERATOR])
        else:
            found |= _free_indices(*node.args)
    return found


def _opaque(node: Node, head: Node) -> Node:
    """One variable for a whole formula, or one family if the formula has free indices."""
    indices = _free_indices(node)
    places = {key: trees.number(node, f"#{position}") for position, key in enumerate(indices)}
    pattern = trees.rewritten(
        node, lambda part: places.get(part.name.key) if not part.args and not part.text else None
    )
    key = f"{head.name.key} at {trees.signature(pattern)};{trees.MEMBER * len(indices)}"
    latex = " ".join(node.written.split())
    variable = trees.letter(node, f"[{latex}]" if indices else latex, key, head.text)
    return trees.subscripted(variable, *indices.values()) if indices else variable


def _derivative(node: Node, definitions: Mapping[str, StatedEquation], depth: int) -> Node:
    body, *by = node.args
    inner = without_calls(body, definitions, depth)
    varied, reached = set(map(trees.stem, trees.keys(*by))), _reached(inner, definitions)
    hidden = [key.partition(" at ")[2] for key in reached if " at " in key]
    if varied <= set(map(trees.stem, reached)) and not any(stem in key for stem in varied for key in hidden):
        if by[1:] or not _is_variance(square := trees.unbracketed(by[0])):
            return node._replace(args=(trees.bracketed(inner), *by))
        deviation = square.args[0]  # the chain rule: ∂/∂σ² is ∂/∂σ over 2σ
        slope = trees.bracketed(node._replace(args=(trees.bracketed(inner), deviation)))
        twice = trees.made(Tag.ADJACENT, node, trees.number(node, 2), deviation)
        return trees.made(Tag.FRACTION, node, slope, twice)
    return _opaque(node, trees.letter(node, "d", "derivative", trees.PLAIN))


def _is_variance(node: Node) -> bool:
    """Under any other letter, a 2 may be a loosely written second derivative."""
    return node.kind is Tag.SUPER and node.args[1].text == "2" and node.args[0].is_name(r"\sigma")


def _reached(node: Node, definitions: Mapping[str, StatedEquation]) -> set[str]:
    found, pending = set(), list(trees.keys(node))
    while pending:
        key = pending.pop()
        if key not in found:
            found.add(key)
            form = definitions.get(key) or definitions.get(trees.stem(key))
            pending += trees.keys(without_calls(form.right, {})) if form else ()
    return found


def with_entries(clauses: Sequence[Node], defined: set[str], is_array: Callable[[str], bool]) -> list[Node]:
    """Beside a vector y or a matrix X, y_i and x_{ij} are entries, and a vector x_i is a row."""
    present = trees.keys(*clauses)
    varied = {key for n in walk(*clauses) if n.kind is Tag.DERIVATIVE for key in trees.keys(*n.args[1:])}

    def whole(*keys: str) -> Node | None:
        return next((present[key] for key in keys if key in present and is_array(key)), None)

    def change(node: Node) -> Node | None:
        key = node.args[0].name.key if trees.is_member(node) else ""
        if key and node.args[1].text == "1" and not key.endswith(trees.MEMBER) and not is_array(key):
            return node.args[0]  # the only entry of a vector of length 1
        if not key.endswith(trees.MEMBER) or key in defined:
            return None
        stem, indices = trees.stem(key), trees.indices_of(node)
        capital = stem.upper() if len(stem) == 1 else stem
        own = trees.letter(node, node.args[0].name.latex, f"{stem} entries{len(indices)}", trees.BOLD)
        if len(indices) > 1:
            return trees.subscripted(whole(capital) or own, *indices)
        if is_array(key):
            matrix = whole(capital) if capital != stem else None
            row = matrix and trees.subscripted(matrix, *indices, trees.made(Tag.MARK, node, text=":"))
            return row and trees.transposed(trees.bracketed(row))
        vector = whole(stem + trees.BOLD_NAMESAKE, stem, *([capital] if stem != "x" else []))
        vector = vector or (own if key in varied else None)
        return vector and trees.subscripted(vector, *indices)

    return [trees.rewritten(clause, change) for clause in clauses]


def member_by_member(form: StatedEquation, has_members: Callable[[str], bool]) -> StatedEquation:
    """y = a + bx + ε, said of whole samples, as y_i = a + b x_i + ε_i."""
    index = trees.letter(form.left, "i")

    def change(node: Node) -> Node | None:
        if not trees.is_variable(node) or not (node is form.left or has_members(node.name.key)):
            return node if trees.head_of(node) else None
        name = node.name._replace(key=trees.stem(node.name.key) + trees.MEMBER)
        return trees.subscripted(node._replace(name=name), index)

    return form._replace(left=trees.rewritten(form.left, change), right=trees.rewritten(form.right, change))
