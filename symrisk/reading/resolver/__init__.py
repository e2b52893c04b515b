"""From syntax to a typed tree, and from that to shapes and terms."""

from symrisk.reading.lenient_parser import parse_leniently
from symrisk.reading.readings import Readings
from symrisk.reading.resolver.lenient import Resolved, resolve
from symrisk.reading.resolver.notation import Notation
from symrisk.reading.resolver.posing import Posed, pose
from symrisk.reading.resolver.randomness import Randomness, infer_randomness
from symrisk.reading.resolver.shape_rules import Misfit
from symrisk.reading.resolver.shapes import Shape, Shapes, infer_shapes
from symrisk.reading.resolver.symbols import Form, Label, Level, Symbol
from symrisk.reading.resolver.tree import Declared, Expr

__all__ = [
    "Declared",
    "Expr",
    "Form",
    "Label",
    "Level",
    "Misfit",
    "Notation",
    "Posed",
    "Randomness",
    "Readings",
    "Resolved",
    "Shape",
    "Shapes",
    "Symbol",
    "infer_randomness",
    "infer_shapes",
    "parse_leniently",
    "pose",
    "resolve",
]
