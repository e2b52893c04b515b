"""SymPy nodes for what has matrices of symbolic size, or has no SymPy form at all.

A node holds a term, which SymPy cannot see into and so cannot rewrite, and one SymPy value for each of the
term's variables. Substitution changes the values, and the node works itself out once they are explicit.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.tensor.array.array_derivatives import ArrayDerivative

from symrisk.bridge.explicit import Evaluator
from symrisk.bridge.numbers import exact
from symrisk.bridge.sympy_names import latex_name, plain_name
from symrisk.console import printable
from symrisk.errors import ShapeError
from symrisk.evaluation.array_names import array_of, arrays_in
from symrisk.evaluation.arrays import array_term, float_term, is_measured
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.evaluation.floats import in_floats
from symrisk.evaluation.spectral import reduced
from symrisk.language import Op, Term, build, substitute, subterms, unfold
from symrisk.language.conditions import is_integer
from symrisk.language.term import VARIABLES
from symrisk.printing.formula import Printer
from symrisk.printing.notation import Latex, Notation, Text
from symrisk.printing.numerical_forms import decomposed_symbols
from symrisk.printing.numpy_code import (
    HELPERS,
    NumpyWriter,
    array_code,
    dimensions,
    float_array,
    identifier,
    single_valued,
)
from symrisk.printing.precedence import Level, Printed

_NUMPY = "__import__('numpy')"


class Template(sp.Atom):
    """A term as a leaf of a SymPy expression."""

    term: Term

    def __new__(cls, term: Term) -> Template:
        template = super().__new__(cls)
        template.term = term
        return template

    def __getnewargs__(self) -> tuple[Term]:
        return (self.term,)

    def __getstate__(self) -> None:
        return None

    def _hashable_content(self) -> tuple[str]:
        return (self._key,)

    def _sympystr(self, printer: Any) -> str:
        return self._key

    @cached_property
    def _key(self) -> str:
        """Text that tells terms apart, since SymPy sorts by it."""
        places = {term: place for place, term in enumerate(subterms(self.term))}
        return repr([(t.op.value, str(t.data), t.shape, [places[arg] for arg in t.args]) for t in places])

    @cached_property
    def parameters(self) -> tuple[Term, ...]:
        """The variables that take a value. A size that only shapes a matrix is read off that matrix."""
        parts = list(subterms(self.term))
        written = [part for part in parts if part.op in VARIABLES and part in self.term.free]
        shown = {size for part in written if part.op is Op.SYMBOL for size in part.shape}
        sizes = subterms(*(size for part in parts for size in part.shape))
        return tuple(dict.fromkeys([*written, *(s for s in sizes if s in self.term.free and s not in shown)]))


class Templated:
    """What the scalar node and the matrix node share. Their `args` are a Template and its values."""

    args: tuple[Any, ...]
    func: Any
    differentiate: ClassVar[Callable[[Any, Any], Any]]  # SymPy calls upwards, so `outward` sets this

    def __new__(cls, template: Template, *values: Any) -> Any:
        node = sp.Basic.__new__(cls, template, *(_as_matrix_if_explicit(_exact(v)) for v in values))
        settled = node.settled_sizes()
        values = tuple(_as_matrix_if_explicit(_keeping_shapes(value, settled)) for value in node.args[1:])
        node = sp.Basic.__new__(cls, template, *values)
        matrices = (
            value for parameter, value in node._slots().items() if value.is_Matrix or not parameter.is_scalar
        )
        if not all(isinstance(value, sp.MatrixBase) for value in matrices):
            return node
        try:
            if any(map(_is_measured, values)):
                return _in_floats(node)
            return Evaluator(node.values())(template.term)
        except NotExplicit:
            return node

    @property
    def term(self) -> Term:
        return self.args[0].term

    @property
    def precedence(self) -> int:
        loose = (Op.ADD, Op.NEGATE, Op.SUM, Op.PRODUCT, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM, Op.DIVIDE)
        if self.term.op in (Op.MULTIPLY, Op.POWER, Op.TRANSPOSE, Op.PSEUDOINVERSE):
            return PRECEDENCE["Mul"]
        return PRECEDENCE["Add" if self.term.op in loose else "Func"]

    def values(self) -> dict[Term, Any]:
        """The SymPy value of every free variable of the term."""
        return {**self._slots(), **self.sizes()}

    def sizes(self) -> dict[Term, Any]:
        return {
            size: next((c for c in seen if c.is_Integer), seen[0])
            for size, seen in self._seen_sizes().items()
        }

    def settled_sizes(self) -> dict[Any, Any]:
        """The number that each size symbol must be, in view of the explicit matrices."""
        sizes = self.sizes()
        for parameter, value in self._slots().items():
            if isinstance(value, sp.MatrixExpr):
                _check_shape(parameter, value, sizes)
            elif value.is_number and not parameter.is_scalar:
                raise ShapeError(f"{plain_name(parameter.name)} needs a matrix, not the number {value}")
        pairs = ((seen, sizes[size]) for size, all_seen in self._seen_sizes().items() for seen in all_seen)
        return {seen: size for seen, size in pairs if seen.is_Symbol and size.is_Integer}

    def _slots(self) -> dict[Term, Any]:
        return dict(zip(self.args[0].parameters, self.args[1:], strict=True))

    def _seen_sizes(self) -> dict[Term, list[Any]]:
        slots = self._slots()
        shaping = {part for term in subterms(self.term) for part in subterms(*term.shape)}
        seen = {size: [value] for size, value in slots.items() if size in shaping}
        for parameter, value in slots.items():
            for size, length in zip(parameter.shape, value.shape if value.is_Matrix else (), strict=False):
                if size.op is Op.SYMBOL:
                    seen.setdefault(size, []).append(
                        sp.Integer(length) if isinstance(length, int) else length
                    )
        # lambdify and simultaneous subs put a Dummy, which has no shape, in the place of a matrix.
        unseen = (size for size in shaping if size.op is Op.SYMBOL and size not in seen)
        return seen | {size: [sp.Symbol(plain_name(size.name))] for size in sorted(unseen, key=repr)}

    def _eval_subs(self, old: Any, new: Any) -> Any:
        """A matrix symbol keeps its shape when a size is set, so that it can still be replaced afterwards."""

        def replaced(value: Any) -> Any:
            if isinstance(old, sp.MatrixSymbol):
                return value.xreplace({s: new for s in value.atoms(sp.MatrixSymbol) if s.name == old.name})
            return (
                _keeping_shapes(value, {old: new})
                if value.is_Matrix and old.is_Symbol
                else value._subs(old, new)
            )

        return self.func(self.args[0], *map(replaced, self.args[1:]))

    def _eval_derivative(self, variable: Any) -> Any:
        return Templated.differentiate(self, variable)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _unpickled, (self.func, self.args, Templated.differentiate)

    def _printed(self, printer: Any, notation: Notation) -> str:
        written = {}
        for variable, value in self.values().items():
            name = getattr(value, "name", "")
            if name != plain_name(variable.name) and variable.name not in (name, latex_name(name)):
                holds = isinstance(value, sp.Symbol | sp.MatrixSymbol | sp.MatrixBase)
                holds = holds or (value.is_Integer and value >= 0)
                written[variable] = Printed(printer._print(value), Level.ATOM if holds else Level.SUM)
        return Printer(notation, written).show(unfold(self.term) if written else self.term)

    def _latex(self, printer: Any) -> str:
        return self._printed(printer, Latex())

    def _sympystr(self, printer: Any) -> str:
        return printable(self._printed(printer, Text()))

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)

    def _numpycode(self, printer: Any) -> str:
        return lambdify_code(self.term, self._slots(), printer)


def lambdify_code(term: Term, values: Mapping[Term, Any], printer: Any) -> str:
    """A vector may come flat or as a column, and a matrix result has two axes."""
    names: dict[Term, str] = {}
    arguments = []
    for parameter, value in values.items():
        if any(parameter in other.shape for other in values):
            continue
        name = names[parameter] = identifier(parameter.name, [*names.values()])
        axes = enumerate(dimensions(parameter.shape))
        names |= {size: f"{name}.shape[{axis}]" for axis, size in axes if size.op is Op.SYMBOL}
        arguments.append((parameter, _as_array(printer, value, parameter, term)))
    for array in arrays_in(term):
        names[array] = identifier("C", [*names.values()])
        arguments.append((array, array_code(array_of(array).entries, _NUMPY)))
    writer = NumpyWriter(names)
    body = writer.code(term)
    if not term.is_scalar and len(dimensions(term.shape)) == 1:
        body = f"np.reshape({body}, {'(-1, 1)' if term.is_column else '(1, -1)'})"
    function = f"(lambda {', '.join(names[parameter] for parameter, _ in arguments)}: {body})"
    if term.is_scalar and single_valued(term) & {parameter for parameter, _ in arguments}:
        matrices = [at for at, (parameter, _) in enumerate(arguments) if not parameter.is_scalar]
        function = f"(lambda *values: np.vectorize({function}, [float], excluded={matrices})(*values)[()])"
    helpers = sorted(writer.helpers)
    imports = [f"__import__('importlib').import_module('{HELPERS[name]}').{name}" for name in helpers]
    function = f"(lambda {', '.join(['np', *helpers])}: {function})({', '.join([_NUMPY, *imports])})"
    return f"{function}({', '.join(code for _, code in arguments)})"


class Formula(Templated, sp.Expr):
    """A real scalar, such as tr(XᵀX) or βᵀMβ."""

    is_commutative = True
    is_extended_real = True


class MatrixFormula(Templated, sp.MatrixExpr):
    """A vector or a matrix, such as (XᵀX)⁻¹Xᵀy."""

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(map(Evaluator(self.sizes()), self.term.shape))

    def _entry(self, row: Any, column: Any, **_: Any) -> Any:
        indices = [build.size(name) for name in ("row'", "column'")]
        picked = {index: place + 1 for index, place in zip(indices, (row, column), strict=True)}
        return templated(build.entry(self.term, *indices), {**self.values(), **picked})

    def _eval_transpose(self) -> Any:
        return templated(build.transpose(self.term), self.values())

    def _eval_trace(self) -> Any:
        return templated(build.trace(self.term), self.values())

    def _eval_determinant(self) -> Any:
        return templated(build.determinant(self.term), self.values())


def _unpickled(kind: type, args: tuple[Any, ...], differentiate: object) -> Any:
    """The pickle names `differentiate`, so that loading it imports the module that provides it."""
    return kind(*args)


def templated(term: Term, values: Mapping[Term, Any]) -> Any:
    template = Template(term)
    return (Formula if term.is_scalar else MatrixFormula)(template, *map(values.get, template.parameters))


def _as_array(printer: Any, value: Any, parameter: Term, term: Term) -> str:
    """Machine integers overflow without a word, so all but a count that must be whole become floats."""
    code, axes = printer._print(value), len(dimensions(parameter.shape))
    if axes == 0:
        code = f"{_NUMPY}.squeeze({code})" if value.is_Matrix else code
        is_count = is_integer(parameter) and parameter in single_valued(term)
        return code if is_count else f"{float_array(code, False, _NUMPY)}[()]"
    array = float_array(code, parameter in decomposed_symbols(term), _NUMPY)
    return f"{array}.ravel()" if axes == 1 else array


def float_matrix(entries: np.ndarray) -> Any:
    """As SymPy's Floats. A matrix that is 1×1 is a scalar."""
    floats = [sp.Float(entry) if entry else sp.S.Zero for entry in entries.ravel().tolist()]
    return floats[0] if len(floats) == 1 else sp.ImmutableMatrix(*entries.shape, floats)


def _is_measured(value: Any) -> bool:
    if not isinstance(value, sp.MatrixBase | sp.NDimArray) or value.free_symbols or len(value) < 2:
        return False
    return is_measured(np.array(list(value.atoms(sp.Float)), float))


def _in_floats(node: Any) -> Any:
    """The value at measured matrices. While a symbol is left, the node stays as it is."""
    if node.free_symbols:
        raise NotExplicit
    terms = {
        letter: array_term(np.array(value, float)) if value.is_Matrix else float_term(float(value))
        for letter, value in node.values().items()
    }
    return float_matrix(in_floats(reduced(substitute(node.term, terms))))


def _exact(value: Any) -> Any:
    """A float is the decimal that it prints as, unless it is in a measured matrix."""
    if _is_measured(value):
        return value
    if isinstance(value, sp.NDimArray):
        return value.applyfunc(_exact)
    return value.xreplace({f: sp.Rational(exact(Decimal(str(f)))) for f in value.atoms(sp.Float)})


def _as_matrix_if_explicit(value: Any) -> Any:
    if isinstance(value, sp.NDimArray):
        return sp.ImmutableMatrix(value.tolist())
    if isinstance(value, sp.MatrixBase):
        return value.as_immutable()
    is_known = value.is_Matrix and not value.has(sp.MatrixSymbol, Template)
    return (
        value.doit().as_explicit()
        if is_known and all(isinstance(size, int | sp.Integer) for size in value.shape)
        else value
    )


def _keeping_shapes(value: Any, changes: Mapping[Any, Any]) -> Any:
    if isinstance(value, sp.MatrixBase):
        return value.subs(changes) if not value.free_symbols.isdisjoint(changes) else value
    return value.xreplace({**{symbol: symbol for symbol in value.atoms(sp.MatrixSymbol)}, **changes})


def _check_shape(parameter: Term, value: Any, sizes: Mapping[Term, Any]) -> None:
    if all(size.free <= sizes.keys() for size in parameter.shape):
        needed = [Evaluator(sizes)(size) for size in parameter.shape]
        if any(
            (size - length).is_Integer and size != length
            for size, length in zip(needed, value.shape, strict=True)
        ):
            found = "×".join(map(str, value.shape))
            raise ShapeError(
                f"{plain_name(parameter.name)} is {found} where {needed[0]}×{needed[1]} would fit"
            )


def _minding_our_nodes(original: Callable[[Any, Any], Any]) -> Any:
    """SymPy takes the matrix derivative of any sum of scalars to be 0, without asking the nodes in it."""

    def derive(expression: Any, variable: Any) -> Any:
        if expression.has(Template):
            return Templated._eval_derivative(expression, variable)
        return original(expression, variable)

    return staticmethod(derive)


for _method in ("_call_derive_scalar_by_matexpr", "_call_derive_default"):
    setattr(ArrayDerivative, _method, _minding_our_nodes(getattr(ArrayDerivative, _method)))
