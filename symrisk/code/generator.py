"""latexify's code generators, taught matrix code. They know no shapes; `arrays` settles what needs those."""

from __future__ import annotations

import ast

from latexify import ast_utils, codegen

from symrisk.bridge import exact
from symrisk.bridge.sympy_names import latex_name
from symrisk.code.source import parameters, refusal
from symrisk.language.functions import FUNCTIONS
from symrisk.printing import escape_text
from symrisk.printing.notation import Latex

SHORT_FOR = {"lambda_": "lambda", "lmbda": "lambda", "eps": "varepsilon"}
# {0} is an argument as it is, and {tight0} is the same in brackets unless it is a single thing.
_CALLS = {
    ("transpose", 1): r"{tight0}^\top",
    ("inv", 1): "{tight0}^{{-1}}",
    ("pinv", 1): "{tight0}^+",
    ("solve", 2): "{tight0}^{{-1}} {tight1}",
    ("outer", 2): r"{tight0} {tight1}^\top",
    ("eye", 1): "I_{{{0}}}",
    ("identity", 1): "I_{{{0}}}",
    ("ones", 1): r"\mathbf{{1}}_{{{0}}}",
    ("zeros", 1): "0_{{{0}}}",
    ("norm", 1): r"\left\| {0} \right\|",
    ("frobenius", 1): r"\left\| {0} \right\|_F",
    ("trace", 1): r"\operatorname{{tr}}\left( {0} \right)",
    ("det", 1): r"\det\left( {0} \right)",
    ("diag", 1): r"\operatorname{{diag}}\left( {0} \right)",
    ("matrix_rank", 1): r"\operatorname{{rank}}\left( {0} \right)",
    ("indexed sum", 4): r"\sum_{{{0}={1}}}^{{{2}}} {tight3}",
}
_AS_OPERATOR: dict[str | None, ast.operator] = {
    "dot": ast.MatMult(),
    "matmul": ast.MatMult(),
    "matrix_power": ast.Pow(),
}
_ENCLOSED = ("eye", "identity", "ones", "zeros", "norm", "frobenius", "abs", "array", "len")


class Written(ast.expr):
    """A single symbol that is in LaTeX already."""

    def __init__(self, latex: str) -> None:
        super().__init__()
        self.latex = latex


def symbol_name(identifier: str) -> str:
    return latex_name(SHORT_FOR.get(identifier, identifier))


class MatrixCodegen(codegen.ExpressionCodegen):
    def visit(self, node: ast.AST) -> str:
        return super().visit(node).replace(r"\mathopen{}", "").replace(r"\mathclose{}", "")

    def generic_visit(self, node: ast.AST) -> str:
        raise refusal(node, f"{type(node).__name__} has no place in a formula")

    def visit_Written(self, node: Written) -> str:
        return node.latex

    def visit_Name(self, node: ast.Name) -> str:
        return r"\_" if node.id == "_" else symbol_name(node.id)

    def visit_Constant(self, node: ast.Constant) -> str:
        if isinstance(node.value, str | bytes):
            return rf"\text{{{escape_text(repr(node.value))}}}"
        if isinstance(node.value, float) and "e" in repr(node.value):
            value = exact(node.value)
            return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
        return super().visit_Constant(node)

    def visit_Attribute(self, node: ast.Attribute) -> str:
        if node.attr == "T":
            return rf"{self._tight(node.value)}^\top"
        if node.attr in ("pi", "e") and isinstance(node.value, ast.Name):
            return symbol_name(node.attr)
        return rf"{self._tight(node.value)}.{latex_name(node.attr)}"

    def visit_Subscript(self, node: ast.Subscript) -> str:
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        base = self._tight(node.value)
        base = rf"\left( {base} \right)" if "_" in base and not base.startswith(r"\left(") else base
        return f"{base}_{{{','.join(map(self.visit, indices))}}}"

    def visit_Slice(self, node: ast.Slice) -> str:
        parts = [node.lower, node.upper, *([node.step] if node.step else [])]
        return ":".join(self.visit(part) if part else "" for part in parts)

    def visit_BinOp(self, node: ast.BinOp) -> str:
        if isinstance(node.op, ast.Pow):
            return self._tight(node.left) + Latex().script("^", self.visit(node.right))
        if isinstance(node.op, ast.Div):
            return Latex().fraction(self.visit(node.left), self.visit(node.right))
        if not isinstance(node.op, ast.Mult | ast.MatMult):
            return super().visit_BinOp(node)
        left = self.visit(node.left) if _is_product(node.left) else self._factor(node.left)
        right = self._factor(node.right)
        is_clear = isinstance(node.op, ast.MatMult) and not right[0].isdigit()
        return f"{left} {right}" if is_clear else rf"{left} \cdot {right}"

    def visit_Call(self, node: ast.Call) -> str:
        if node.keywords:
            raise refusal(node, f"the keyword {node.keywords[0].arg} would be lost in print")
        name, arguments = ast_utils.extract_function_name_or_none(node), node.args
        if isinstance(node.func, ast.Attribute) and not _is_module(node.func.value):
            arguments = [node.func.value, *arguments]
        if name in _AS_OPERATOR and len(arguments) == 2:
            return self.visit(ast.BinOp(arguments[0], _AS_OPERATOR[name], arguments[1]))
        if (name, len(arguments)) in _CALLS:
            template = _CALLS[name, len(arguments)]
            shown = [self.visit(argument) for argument in arguments]
            tight = {
                f"tight{at}": _enclosed(*pair) for at, pair in enumerate(zip(arguments, shown, strict=True))
            }
            return template.format(*shown, **tight)
        if name in ("sqrt", "abs", "array") or any(isinstance(part, ast.GeneratorExp) for part in arguments):
            return super().visit_Call(node)
        if name in FUNCTIONS:
            head = FUNCTIONS[name].latex
        elif name and name.isascii() and name.isalpha():
            head = rf"\operatorname{{{name}}}"
        else:
            head = self.visit(node.func)
        return rf"{head}\left( {', '.join(map(self.visit, arguments))} \right)"

    def _tight(self, node: ast.expr) -> str:
        return _enclosed(node, self.visit(node))

    def _factor(self, node: ast.expr) -> str:
        is_sum = isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Pow | ast.Div)
        is_open = _called(node) in ("sum", "prod", "fsum", "indexed sum", "solve", "outer", "dot", "matmul")
        holds = isinstance(node, ast.BinOp | ast.Call | ast.Attribute) and not (is_sum or is_open)
        return self.visit(node) if holds else _enclosed(node, self.visit(node), may_be_raised=False)


class _Steps(ast.NodeVisitor):
    """What both layouts of an algorithm need."""

    def __init__(self) -> None:
        super().__init__()
        self._expression_codegen = MatrixCodegen()

    def generic_visit(self, node: ast.AST) -> str:
        raise refusal(node, f"{type(node).__name__} has no place in an algorithm")

    def visit_AugAssign(self, node: ast.AugAssign) -> str:
        return self.visit(ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value)))


class Algorithmic(_Steps, codegen.AlgorithmicCodegen):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> str:
        opening, _, *rest = codegen.AlgorithmicCodegen.visit_FunctionDef(self, node).split("\n")
        listed = ", ".join(map(symbol_name, parameters(node)))
        return "\n".join([opening, rf"    \Function{{{escape_text(node.name)}}}{{${listed}$}}", *rest])


class PlainAlgorithm(_Steps, codegen.IPythonAlgorithmicCodegen):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> str:
        _, *rest = codegen.IPythonAlgorithmicCodegen.visit_FunctionDef(self, node).split(r" \\ ")
        return " \\\\\n".join([rf"\begin{{array}}{{l}} \mathbf{{function}} \ {heading(node)}", *rest])


def heading(function: ast.FunctionDef) -> str:
    return f"{symbol_name(function.name)}({', '.join(map(symbol_name, parameters(function)))})"


def _called(node: ast.expr) -> str | None:
    return ast_utils.extract_function_name_or_none(node) if isinstance(node, ast.Call) else None


def _is_module(node: ast.expr) -> bool:
    return ast.unparse(node).split(".")[-1] in ("np", "numpy", "linalg", "la", "math")


def _is_product(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult)


def _enclosed(node: ast.expr, shown: str, may_be_raised: bool = True) -> str:
    is_single = (
        isinstance(node, ast.Name | ast.Constant | ast.Subscript | Written) or _called(node) in _ENCLOSED
    )
    is_raised = isinstance(node, ast.Name | Written) and ("^" in shown or "'" in shown)
    return shown if is_single and not (is_raised and may_be_raised) else rf"\left( {shown} \right)"
