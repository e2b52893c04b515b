"""A term as a Python expression over NumPy. Rows and columns are 1-D arrays, and a 1×1 term is a float."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING

from symrisk.budget import spend
from symrisk.errors import InputError, LimitError
from symrisk.language import ONE, SCALAR, Op, Shape, Term, build, subterms
from symrisk.language.densities import value_everywhere
from symrisk.language.functions import called
from symrisk.language.shapes import product_shape
from symrisk.printing.formula import MOST_CHARACTERS, text
from symrisk.printing.numerical_forms import as_gram, is_entry_by_entry, quotient_variables
from symrisk.printing.structure import factors, is_negative, summands

if TYPE_CHECKING:
    import numpy as np

# The functions that generated code may call, each with its module.
HELPERS = {
    **dict.fromkeys(
        ("inverse", "significant", "truncated_svd", "pseudoinverse", "least_squares", "gram_inverse"),
        "symrisk.printing.inverse",
    ),
    "wide_range": "symrisk.printing.wide_range",
}
_TAKEN = frozenset({"np", "numpy", "sum", "range", "len", "float", "int", "abs", "max", "min", *HELPERS})
_MOST_ENTRIES_LISTED = 400
_LARGEST_EXACT, _LARGEST_FLOAT = 2**53, 1e300
_RESPELT = {"lambda": "lam", "varepsilon": "eps", "*": "star", "'": "prime"}
_FONTS = re.compile(r"\\(math[a-z]+|boldsymbol|text|operatorname)")


class _Level(IntEnum):
    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


Code = tuple[str, _Level]


def identifier(name: str, taken: Collection[str] = ()) -> str:
    r"""A Python name for a LaTeX name, safe whatever the name holds: \hat{\beta}_1 is beta_hat_1."""
    name = re.sub(r"\\(hat|bar|tilde)\{?(\\?[A-Za-z]+)\}?", r"\2 \1", _FONTS.sub("", name))
    words = re.findall(r"[A-Za-z0-9]+|[*']", unicodedata.normalize("NFKD", name))
    word = "_".join(_RESPELT.get(word, word) for word in words)
    word = word if word[:1].isalpha() else f"v{word}"
    while keyword.iskeyword(word) or word in _TAKEN or word in taken:
        word += "_"
    return word


def dimensions(shape: Shape) -> list[Term]:
    """The sizes along the axes of the array that holds a term of this shape."""
    return [size for size in shape if size is not ONE]


def single_valued(term: Term) -> set[Term]:
    """The scalars for which an array of values would not broadcast: those in a matrix, an index or a sum."""
    rigid = (Op.SUM, Op.PRODUCT, Op.ENTRY, Op.MEMBER, Op.ENTRYWISE)
    inside = {symbol for t in subterms(term) if not t.is_scalar or t.op in rigid for symbol in t.free}
    return {symbol for symbol in inside if symbol.op is Op.SYMBOL and symbol.is_scalar}


def float_array(code: str, may_be_narrow: bool, numpy: str = "np") -> str:
    """Code for an argument as floats. A matrix whose rank is taken keeps float32, for its tolerance."""
    kind = f"{numpy}.float32 if {numpy}.asarray({code}).dtype == {numpy}.float32 else float"
    return f"{numpy}.asarray({code}, dtype={kind if may_be_narrow else 'float'})"


def array_code(entries: np.ndarray, numpy: str = "np") -> str:
    """Code for a matrix of floats. A large one is given by its bytes, which Python reads much faster."""
    entries = entries.squeeze()
    if entries.size <= _MOST_ENTRIES_LISTED:
        return f"{numpy}.array({entries.tolist()})"
    return f"{numpy}.frombuffer({entries.astype('<f8').tobytes()!r}, '<f8').reshape({entries.shape})"


class NumpyWriter:
    def __init__(self, names: Mapping[Term, str], helpers: set[str] | None = None) -> None:
        """`names` holds the code for each free variable, and for any subterm that is already computed."""
        self.names = dict(names)
        self.helpers = set() if helpers is None else helpers  # those that the code so far calls

    def code(self, term: Term, least: _Level = _Level.SUM) -> str:
        if term in self.names:
            return self.names[term]
        if term.op not in _RULES:
            raise InputError(f"{text(term)} has no NumPy form: it is {term.op.name}, not a closed formula")
        written, level = _RULES[term.op](self, term)
        spend(5 + len(written) // 100)
        if len(written) > MOST_CHARACTERS:
            raise LimitError(f"generated code may be {MOST_CHARACTERS} characters long")
        return written if level >= least else f"({written})"

    def _call(self, function: str, *arguments: Term | str) -> Code:
        listed = ", ".join(part if isinstance(part, str) else self.code(part) for part in arguments)
        return f"np.{function}({listed})", _Level.ATOM

    def _helper(self, helper: str, *arguments: str) -> Code:
        self.helpers.add(helper)
        return f"{helper}({', '.join(arguments)})", _Level.ATOM

    def _function(self, term: Term) -> Code:
        row, arguments = called(term) or (None, ())
        if row and row.indicates:
            test = "np.greater" if row.indicates == ">" else "np.equal"
            return f"{test}({self.code(arguments[0])}, 0).astype(float)", _Level.ATOM
        if row and row.numpy:
            return self._call(row.numpy, *arguments)
        if term.op is Op.NAMED:
            return self.code(value_everywhere(term), _Level.ATOM), _Level.ATOM
        raise InputError(f"{text(term)} has no NumPy form")

    def _binding(self, *variables: Term) -> NumpyWriter:
        inner = NumpyWriter(
            {t: n for t, n in self.names.items() if t.free.isdisjoint(variables)}, self.helpers
        )
        for variable in variables:
            inner.names[variable] = identifier(variable.name, [*self.names.values(), *inner.names.values()])
        return inner

    def _extent(self, shape: Shape) -> str:
        sizes = [self.code(size) for size in dimensions(shape)]
        return sizes[0] if len(sizes) == 1 else f"({', '.join(sizes)})"

    def _two_dimensional(self, term: Term) -> str:
        if len(dimensions(term.shape)) == 2:
            return self.code(term)
        return self._call("reshape", term, "(-1, 1)" if term.is_column else "(1, -1)")[0]

    def _flattened(self, code: Code, shape: Shape) -> Code:
        """From two dimensions to as many as the shape calls for."""
        if shape == SCALAR:
            return f"{code[0]}.item()", _Level.ATOM
        return (f"{code[0]}.ravel()", _Level.ATOM) if ONE in shape else code

    def _number(self, term: Term) -> Code:
        if term.data.denominator > _LARGEST_EXACT and 1 / _LARGEST_FLOAT < abs(term.data) < _LARGEST_FLOAT:
            return repr(float(term.data)), _Level.ATOM if term.data > 0 else _Level.SUM
        if term.data.denominator == 1:
            return text(term).replace("−", "-"), _Level.ATOM if term.data >= 0 else _Level.SUM
        written = text(term).replace("−", "-").replace("/", " / ")
        return written, _Level.PRODUCT if term.data > 0 else _Level.SUM

    def _sum(self, term: Term) -> Code:
        first, *rest = summands(term)
        parts = [self.code(first)]
        for part in rest:
            written = self.code(part, _Level.SUM if is_negative(part) else _Level.PRODUCT)
            parts.append(f"- {written[1:]}" if written.startswith("-") else f"+ {written}")
        return " ".join(parts), _Level.SUM

    def _product(self, term: Term) -> Code:
        first, *rest = self._solved(factors(term))
        written, shape = self.code(first, _Level.PRODUCT), first.shape
        for factor in rest:
            if SCALAR in (shape, factor.shape):
                written += f" * {self.code(factor, _Level.POWER)}"
            elif shape.columns is ONE:
                written = self._call("outer", written, factor)[0]
            else:
                written += f" @ {self.code(factor, _Level.POWER)}"
            shape = product_shape(shape, factor.shape)
        return written, _Level.PRODUCT

    def _solved(self, parts: list[Term]) -> list[Term]:
        """The factors, with (XᵀX + cI)⁻¹Xᵀ and its transpose made one, which keeps their digits."""
        for at, part in enumerate(parts):
            if part.op is Op.POWER and part.args[1] is build.MINUS_ONE and (gram := as_gram(part.args[0])):
                design = gram[0]
                flipped = design.args[0] if design.op is Op.TRANSPOSE else build.transpose(design)
                for start, pair, ending in ((at, [part, flipped], ""), (at - 1, [design, part], ".T")):
                    if start >= 0 and parts[start : start + 2] == pair:
                        whole = build.multiply(*pair)
                        code = self._of_gram("least_squares", *gram)[0] + ending
                        self.names[whole] = self._flattened((code, _Level.ATOM), whole.shape)[0]
                        return self._solved([*parts[:start], whole, *parts[start + 2 :]])
        return parts

    def _of_gram(self, helper: str, design: Term, shift: Term | None) -> Code:
        return self._helper(helper, self._two_dimensional(design), *([self.code(shift)] if shift else []))

    def _quotient(self, term: Term) -> Code:
        variables = quotient_variables(term)
        if not variables:
            return self._plain_quotient(term)
        inner = _PolynomialWriter({})
        for variable in variables:
            usual = variable.name if variable.op is Op.SYMBOL else "u"
            inner.names[variable] = identifier(usual, inner.names.values())
        quotient = f"lambda {', '.join(inner.names.values())}: {inner.code(term)}"
        return self._helper("wide_range", quotient, *map(self.code, variables))

    def _plain_quotient(self, term: Term) -> Code:
        above, below = self.code(term.args[0], _Level.PRODUCT), self.code(term.args[1], _Level.POWER)
        return f"{above} / {below}", _Level.PRODUCT

    def _power(self, term: Term) -> Code:
        base, exponent = term.args
        if base.is_scalar and exponent is build.MINUS_ONE:
            return f"1 / {self.code(base, _Level.POWER)}", _Level.PRODUCT
        if base.is_scalar:
            return f"{self.code(base, _Level.ATOM)} ** {self.code(exponent, _Level.ATOM)}", _Level.POWER
        if exponent is build.MINUS_ONE:
            gram = as_gram(base)
            return self._of_gram("gram_inverse", *gram) if gram else self._helper("inverse", self.code(base))
        if is_negative(exponent):
            size = exponent.args[0] if exponent.op is Op.NEGATE else build.number(-exponent.data)
            return self._call("linalg.matrix_power", build.inverse(base), size)
        return self._call("linalg.matrix_power", base, exponent)

    def _transpose(self, term: Term) -> Code:
        written = self.code(term.args[0], _Level.ATOM)
        return written if ONE in term.shape else f"{written}.T", _Level.ATOM

    def _matrix(self, term: Term) -> Code:
        numbers_only = all(block.is_scalar for block in term.args)
        blocks = [self.code(block) if numbers_only else self._two_dimensional(block) for block in term.args]
        if numbers_only and ONE in term.shape:
            return self._call("array", f"[{', '.join(blocks)}]", "dtype=float")
        edges = pairwise(range(0, len(blocks) + 1, term.data))
        rows = "[" + ", ".join(f"[{', '.join(blocks[start:end])}]" for start, end in edges) + "]"
        if numbers_only:
            return self._call("array", rows, "dtype=float")
        return self._flattened(self._call("block", rows), term.shape)

    def _picked(self, of: Term, *indices: Term | None) -> Code:
        picks = [
            ":" if index is None else self._from_zero(index)
            for index, size in zip(indices, of.shape, strict=True)
            if size is not ONE
        ]
        return self.code(of, _Level.ATOM) + (f"[{', '.join(picks)}]" if picks else ""), _Level.ATOM

    def _from_zero(self, index: Term) -> str:
        return str(index.data - 1) if index.op is Op.NUMBER else f"{self.code(index)} - 1"

    def _range(self, first: Term, last: Term) -> str:
        return f"range({self.code(first)}, {self.code(last)} + 1)"

    def _indexed(self, term: Term) -> Code:
        variable, body, first, last = term.args
        inner = self._binding(variable)
        each = f"{inner.code(body)} for {inner.code(variable)} in {self._range(first, last)}"
        if term.op is Op.PRODUCT:
            return self._call("prod", f"[{each}]")
        if term.is_scalar:
            return self._call("sum", f"[{each}]")
        return self._call("sum", f"[{self.code(build.zeros(term.shape))}, *({each})]", "axis=0")

    def _entrywise(self, term: Term) -> Code:
        i, j, body, rows, columns = term.args
        inner = self._binding(i, j)
        if columns is ONE and is_entry_by_entry(body, i, j):
            indices = f"np.arange(1, {self.code(rows)} + 1)"
            return f"(lambda {inner.code(i)}: {inner.code(body)})({indices})", _Level.ATOM
        row = f"[{inner.code(body)} for {inner.code(j)} in {self._range(ONE, columns)}]"
        table = f"[{row} for {inner.code(i)} in {self._range(ONE, rows)}]"
        return self._flattened(self._call("array", table, "dtype=float"), term.shape)

    def _of_square(self, function: str, term: Term) -> Code:
        (square,) = term.args
        return (
            (self.code(square, _Level.ATOM), _Level.ATOM)
            if square.is_scalar
            else self._call(function, square)
        )


class _PolynomialWriter(NumpyWriter):
    """For the inside of a quotient that `wide_range` already evaluates."""

    def _quotient(self, term: Term) -> Code:
        return self._plain_quotient(term)


_RULES: dict[Op, Callable[[NumpyWriter, Term], Code]] = {
    Op.NUMBER: NumpyWriter._number,
    Op.CONSTANT: lambda w, t: (f"np.{t.data.replace('infinity', 'inf')}", _Level.ATOM),
    Op.NAMED: NumpyWriter._function,
    Op.MEMBER: lambda w, t: (f"{w.code(t.args[0])}[{w._from_zero(t.args[1])}]", _Level.ATOM),
    Op.IDENTITY: lambda w, t: w._call("eye", t.shape.rows),
    Op.ZEROS: lambda w, t: w._call("zeros", w._extent(t.shape)),
    Op.ONES: lambda w, t: w._call("ones", w._extent(t.shape)),
    Op.MATRIX: NumpyWriter._matrix,
    Op.ENTRYWISE: NumpyWriter._entrywise,
    Op.ENTRY: lambda w, t: w._picked(*t.args),
    Op.ROW: lambda w, t: w._picked(*t.args, None),
    Op.COLUMN: lambda w, t: w._picked(t.args[0], None, t.args[1]),
    Op.DIAGONAL_MATRIX: lambda w, t: w._of_square("diag", t),
    Op.DIAGONAL: lambda w, t: w._of_square("diag", t),
    Op.ADD: NumpyWriter._sum,
    Op.NEGATE: lambda w, t: (f"-{w.code(t.args[0], _Level.PRODUCT)}", _Level.SUM),
    Op.MULTIPLY: NumpyWriter._product,
    Op.DIVIDE: lambda w, t: w._quotient(t),
    Op.POWER: NumpyWriter._power,
    Op.TRANSPOSE: NumpyWriter._transpose,
    Op.PSEUDOINVERSE: lambda w, t: w._flattened(
        w._helper("pseudoinverse", w._two_dimensional(t.args[0])), t.shape
    ),
    Op.TRACE: lambda w, t: w._of_square("trace", t),
    Op.DETERMINANT: lambda w, t: w._of_square("linalg.det", t),
    Op.RANK: lambda w, t: w._call("linalg.matrix_rank", *t.args),
    Op.NORM: lambda w, t: w._call("linalg.norm", *t.args),
    Op.INNER: lambda w, t: w._call("vdot", *t.args),
    Op.FUNCTION: NumpyWriter._function,
    Op.SUM: NumpyWriter._indexed,
    Op.PRODUCT: NumpyWriter._indexed,
}
