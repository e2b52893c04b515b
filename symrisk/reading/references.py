"""Names and subscripts: which is a variable, which a label, and which an entry or a member."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.errors import LimitError
from symrisk.language import ONE, Op, Term, build, substitute, subterms
from symrisk.language.shapes import describe, size_sum
from symrisk.reading.context import Binding, FreeIndex, Names, Previous, Template, is_integer
from symrisk.reading.resolver.lowering import NORMS_IN_LANGUAGE, index_ranges, norm, picked, sized_constant
from symrisk.reading.resolver.operators import NORM_ORDERS
from symrisk.reading.sizes import as_size
from symrisk.reading.syntax import Name, Node, Tag, indexed, items, name_of, shifted, square_of, walk
from symrisk.reading.vocabulary import OPERATORS

MOST_EXPANDED = 100_000
_CONSTANTS = {"e": build.E, r"\pi": build.PI}
_FILLED = {"0": "zeros", "1": "ones"}
_INDEX_KINDS = {Tag.NUMBER, Tag.NAME, Tag.ADD, Tag.NEGATE, Tag.ADJACENT, Tag.LIST}


def variable(context: Names, node: Node) -> Term:
    """What a name stands for, given that its scripts, if it has any, are labels."""
    name = name_of(node)
    if name is None:
        raise node.refused("expected a name here")
    check_label(context, node)
    binding = context.lookup(name)
    if isinstance(binding, Term):
        return context.sizes.refreshed(binding) if binding.op is Op.NAMED else binding
    if binding is None and isinstance(square := context.lookup(square_of(name)), Term):
        return build.named(name.latex, build.function("sqrt", context.sizes.refreshed(square)))
    if name.key not in context.domains and (name.key, name.bold) not in context.random:
        if name.key in _CONSTANTS:
            return _CONSTANTS[name.key]
        if name.key == "I":
            return build.identity(context.sizes.new_unknown())
    _check_undeclared(context, node, name)
    return context.scalar(name)


def _check_undeclared(context: Names, node: Node, name: Name) -> None:
    if context.peek(name.role("()")) or (name.key in OPERATORS and name.key != "E"):
        raise node.refused(f"{node.written} is a function, and needs an argument")
    whole = context.peek(name._replace(key=name.key.removesuffix("^{*}")))
    if isinstance(whole, Term) and not whole.is_scalar:
        raise node.refused(f"no given declares {node.written}; a transpose is ^T")
    if name.latex.startswith((r"\operatorname", r"\mathbb")) or r"{\operatorname" in name.latex:
        raise node.refused(f"{node.written} is outside the language, and no given defines it")
    if name.key in context.guessed_families:
        raise node.refused(
            f"{node.written} is used with and without an index: declare it as a vector or a family"
        )


def check_label(context: Names, node: Node) -> None:
    """A label that holds a bound index would not vary with it."""
    if context.bound and node.args and not is_declared(context, node):
        check_label(context, node.args[0])
    if context.bound and (parts := indexed(node)) and not context.is_bound(name_of(node) or parts[0]):
        names = [part.name for part in walk(parts[2]) if part.kind is Tag.NAME]
        bound = [context.lookup(name) for name in names if context.is_bound(name)]
        is_index = any(isinstance(value, Term) and is_integer(value) for value in bound)
        is_new = context.peek(name_of(node) or parts[0]) is None
        if (is_index or (bound and is_new)) and (len(names) <= 2 or len(bound) == len(names)):
            raise node.refused(f"{parts[0].latex} has an index: declare it as a vector, a matrix or a family")


def is_declared(context: Names, node: Node) -> bool:
    name = name_of(node)
    return name is not None and context.peek(name) is not None


def member(context: Names, node: Node) -> Term | None:
    """x_i or x^{(i)}, where x is a family or a sequence."""
    parts = indexed(node)
    if parts is None or context.peek(parts[0].role(parts[1])) is None or not _is_index(context, parts[2]):
        return None
    binding, script = context.lookup(parts[0].role(parts[1])), parts[2]
    if isinstance(binding, Previous):
        found = shifted(script)
        if found is None or (found[0].name.key, found[1]) != binding.counter:
            raise node.refused("a recurrence may mention only the member just before")
        return binding.state
    if isinstance(binding, Term) and binding.op is Op.ITERATE:
        wanted = _index(context, script)
        *recurrence, first, _ = binding.args
        if wanted.op is Op.NUMBER and wanted.data < first.data:
            raise node.refused(f"the sequence starts at {first!r}")
        return build.node(Op.ITERATE, *recurrence, first, wanted, data=binding.data)
    if script.text == "0" and not (isinstance(binding, Template) and not _has_range(binding.template)):
        return None
    return _family_member(context, binding, script)


def _has_range(template: Term) -> bool:
    return bool(index_ranges(template.args[0], template.args[1]))


def _family_member(context: Names, binding: Binding | None, script: Node) -> Term | None:
    count = len(binding.template.args) - 1 if isinstance(binding, Template) else 1
    indices = _split(script, count)
    if len(indices) < count:
        raise script.refused(f"this family takes {count} indices")
    values = [_index(context, index) for index in indices[:count]]
    if isinstance(binding, Template):
        found = expand(context, binding, values)
    elif isinstance(binding, Term):
        found = build.member(binding, _within(values[0], binding.args[0], script))
    else:
        return None
    return entry(context, found, indices[count:], script) if indices[count:] else found


def expand(context: Names, macro: Template, arguments: Sequence[Term]) -> Term:
    template = context.sizes.refreshed(macro.template)
    value, *parameters = template.args
    context.expanded += sum(1 for _ in subterms(value))
    if context.expanded > MOST_EXPANDED:
        raise LimitError(f"definitions may expand to {MOST_EXPANDED:,} parts in all")
    changed = {old: new for old, new in zip(parameters, arguments, strict=True) if old is not new}
    return build.named(template.name, substitute(value, changed), arguments, template.data[1])


def subscripted(context: Names, node: Node) -> Term:
    base, script = node.args
    if is_declared(context, node):
        return variable(context, node)
    if (found := member(context, node) or _sized_constant(context, base, script)) is not None:
        return found
    if base.kind is Tag.BARS:
        return _norm(context, base, node)
    if base.kind in (Tag.SUPER, Tag.PRIME) and not is_declared(context, base):
        return _under_superscript(context, node)
    if name_of(base) is None:
        return entry(context, context.term(base), None, script)
    is_whole = script.text != "0" and is_declared(context, base) and has_entries(context, context.term(base))
    if is_whole and _is_index(context, script):
        return entry(context, context.term(base), None, script)
    return _label(context, node)


def _label(context: Names, node: Node) -> Term:
    base, script = node.args
    stem = name_of(base)
    whole = stem and (context.peek(stem.role("_")) or context.peek(stem))
    is_indexed = whole is not None and (
        not isinstance(whole, Term) or not whole.is_scalar or whole.args != ()
    )
    has_parts = is_indexed and not (isinstance(whole, Term) and whole.op is Op.NAMED and whole.is_scalar)
    if has_parts and (script.kind in (Tag.NEGATE, Tag.GROUP) or _is_letter(script)):
        raise node.refused("this subscript is not an index, and no given declares the name that it makes")
    return variable(context, node)


def has_entries(context: Names, term: Term) -> bool:
    if term.op is Op.NAMED and term.is_scalar:
        return not term.free.isdisjoint(context.vectors) and ONE in context.sizes.equal.values()
    return not term.is_scalar or term in context.vectors


def _under_superscript(context: Names, node: Node) -> Term:
    """x^2_i squares an entry, while A^{-1}_{ij} is an entry of the inverse."""
    raised, script = node.args
    inner = raised.args[0]
    lowered = node._replace(args=(inner, script))
    stem = name_of(inner)
    is_whole = stem is None or (context.peek(stem) and not context.peek(stem.role("_")))
    if is_whole and inner.kind is not Tag.BARS and not is_declared(context, lowered):
        whole = context.term(inner)
        is_power = raised.kind is Tag.SUPER and raised.args[1].kind is Tag.NUMBER
        if not whole.is_column and _is_index(context, script):
            if not is_power:
                return entry(context, context.term(raised), None, script)
            if whole.is_square:
                raise node.refused("this may be a power of an entry or an entry of a power: add brackets")
    return context.term(raised._replace(args=(lowered, *raised.args[1:]), end=node.end))


def _sized_constant(context: Names, base: Node, script: Node) -> Term | None:
    if not (base.is_name("I") and not is_declared(context, base) or base.kind is Tag.NUMBER):
        return None
    sizes = [
        context.size(size) for size in (script.args if script.kind in (Tag.TIMES, Tag.LIST) else [script])
    ]
    with script.blamed():
        return sized_constant("identity" if base.kind is Tag.NAME else _FILLED.get(base.text, ""), sizes)


def _norm(context: Names, bars: Node, node: Node) -> Term:
    if bars.text != "norm" or NORM_ORDERS.get(node.name.key) not in NORMS_IN_LANGUAGE:
        raise node.refused(f"the norm with subscript {node.args[1].written} is outside the language")
    return norm(context.term(bars.args[0]), NORM_ORDERS[node.name.key])


def entry(context: Names, whole: Term, indices: Sequence[Node] | None, script: Node) -> Term:
    is_vector = ONE in whole.shape
    indices = _split(script, 1 if is_vector else 2) if indices is None else indices
    if len(indices) == 1 and is_vector and (not whole.is_scalar or has_entries(context, whole)):
        index = _within(_index(context, indices[0]), whole.shape[not whole.is_column], script)
        return picked(whole, [index])
    if len(indices) != 2 or all(index.is_mark(":") for index in indices) or not has_entries(context, whole):
        hint = r": an entry is X_{ij}, a row X_{i\cdot} and a column X_{\cdot j}"
        raise script.refused(f"these indices do not fit {describe(whole.shape)}" + hint * (not is_vector))
    if any(index.is_mark(":") for index in indices):
        return picked(whole, [None if index.is_mark(":") else _index(context, index) for index in indices])
    picks = zip(indices, whole.shape, strict=True)
    return build.entry(whole, *(_within(_index(context, index), size, index) for index, size in picks))


def _within(index: Term, size: Term, node: Node) -> Term:
    if index.op is Op.ADD and (past := as_size(index)) and past.args:
        beyond = past.args[-1].data if past.args[-1].op is Op.NUMBER else 0
        if any(size_sum([size, build.number(step)]) is past for step in (beyond, 1) if step > 0):
            raise node.refused("this index is past the end: declare the name that it makes")
    return index


def _split(script: Node, wanted: int) -> list[Node]:
    """The separate indices in ij, i,j or 12."""
    if script.kind is Tag.NUMBER and len(script.text) == wanted == 2:
        return [script._replace(text=digit) for digit in script.text]
    if script.kind is Tag.ADJACENT and wanted == 1 and script.args[0].kind is Tag.NUMBER:
        return [script]
    return list(script.args if script.kind in (Tag.LIST, Tag.ADJACENT) else [script])


def _is_letter(node: Node) -> bool:
    return node.kind is Tag.NAME and (len(node.name.key) == 1 or node.name.key == r"\ell")


def _is_index(context: Names, script: Node) -> bool:
    if script.kind is Tag.NEGATE or script.kind is Tag.MARK:
        return False
    factors = items(script, Tag.ADJACENT)
    if len(factors) > 2 and not all(context.is_bound(factor.name) for factor in factors):
        return False
    for part in walk(script):
        if part.kind is Tag.NAME:
            value = context.lookup(part.name)
            is_free = value is None and (_is_letter(part) or part.name.key in context.domains)
            if not (is_free or isinstance(value, Term) and is_integer(value)):
                return False
        elif part.kind not in _INDEX_KINDS and not part.is_mark(":"):
            return False
    return True


def _index(context: Names, node: Node) -> Term:
    for part in walk(node):
        if _is_letter(part) and context.peek(part.name) is None and part.name.key not in context.domains:
            raise FreeIndex(part)
    index = context.term(node)
    if not is_integer(index):
        raise node.refused("an index must be an integer")
    return index


def dotted(context: Names, node: Node) -> Term:
    """In a statement about x_1, ..., x_n, the typical member."""
    first = node.args[0]
    index = Node(Tag.NAME, node.source, node.start, node.end, name=Name("i", "each"))
    if not context.is_bound(index.name):
        raise FreeIndex(index)
    script = index if first.kind is Tag.SUB else first.args[1]._replace(args=(index,))
    typical = context.term(first._replace(args=(first.args[0], script), name=index.name))
    ends = [context.term(parts[2]) for end in node.args if (parts := indexed(end))]
    if ends[0] is not ONE or index_ranges(typical, context.term(index)) != [as_size(ends[1])]:
        raise node.refused("a statement about a list of members must be about all of them")
    return typical


def index_range(root: Term, index: Term, node: Node) -> Term:
    found = index_ranges(root, index)
    if len(found) != 1 or found[0] is None:
        raise node.refused(
            rf"the range of {index.name} is not clear: state it, as in {index.name} = 1, \dots, n"
        )
    return found[0]
