"""Code as a reader would write it when no shapes are given: a small letter is a column."""

from __future__ import annotations

import ast

from latexify import ast_utils

from symrisk.code.generator import symbol_name
from symrisk.printing.unicode_names import unicode_name

_SCALAR, _VECTOR, _OTHER = range(3)


class Columns(ast.NodeTransformer):
    """Writes out the transposes that NumPy's 1-D arrays leave unsaid."""

    def __init__(self) -> None:
        self._assigned: dict[str, int] = {}
        self._kinds: dict[ast.expr, int] = {}
        self._rows: dict[ast.expr, ast.expr] = {}  # v @ A as a row, for when the product goes on
        self._upright: set[ast.expr] = set()  # written v[:, None]

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        self._assigned |= {t.id: self._kind(node.value) for t in node.targets if isinstance(t, ast.Name)}
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        index = ast.unparse(node.slice).replace("np.newaxis", "None").strip("()")
        if index not in (":, None", "None, :"):
            return node
        shown = node.value if index == ":, None" else ast.Attribute(node.value, "T")
        self._kinds[shown] = _OTHER
        self._upright |= {shown} if shown is node.value else set()
        return shown

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        left, right = self._kind(node.left), self._kind(node.right)
        if not isinstance(node.op, ast.MatMult):
            self._kinds[node] = max(left, right)
            return self._weighted(node) if isinstance(node.op, ast.Mult) and left == right else node
        if left != _VECTOR:
            self._kinds[node] = _VECTOR if right == _VECTOR else _OTHER
            return node
        row = ast.BinOp(self._rows.get(node.left) or _transposed(node.left), node.op, node.right)
        if right == _VECTOR:
            self._kinds[row] = _SCALAR
            return row
        column = ast.BinOp(_transposed(node.right), node.op, node.left)
        self._kinds[column], self._rows[column] = _VECTOR, row
        return column

    def _weighted(self, node: ast.BinOp) -> ast.expr:
        """w[:, None] * X scales the rows of X."""
        for weights, other in ((node.left, node.right), (node.right, node.left)):
            if weights in self._upright:
                return ast.BinOp(ast.Call(ast.Name("diag"), [weights], []), ast.MatMult(), other)
        return node

    def _kind(self, node: ast.expr) -> int:
        match node:
            case _ if node in self._kinds:
                return self._kinds[node]
            case ast.Constant():
                return _SCALAR
            case ast.UnaryOp(_, operand):
                return self._kind(operand)
            case ast.Name(name) if name in self._assigned:
                return self._assigned[name]
            case ast.Name(name):
                letter = symbol_name(name)
                is_word = letter.startswith((r"\operatorname", r"\mathrm"))
                return _VECTOR if not is_word and unicode_name(letter)[0].islower() else _OTHER
            case ast.Call() if ast_utils.extract_function_name_or_none(node) == "solve" and node.args:
                return self._kind(node.args[-1])
        return _OTHER


def _transposed(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Attribute) and node.attr == "T" else ast.Attribute(node, "T")
