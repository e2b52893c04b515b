"""The kinds of atom, the generators of the normal form, and what is known of their signs."""

from enum import IntEnum, StrEnum


class Kind(StrEnum):
    """Each comment gives an atom's `args`, then its `data`."""

    VARIABLE = "a"  # ; the symbol, or the family whose members are its columns
    INDEX = "index"  # count; name. Ranges over 1, ..., count, and in a fact means every such value.
    UNIT = "unit"  # position. The basis column e_i.
    ONES = "ones"
    BLOCK = "block"  # ; (sizes, k). The columns of I that make up part k of a partition.
    ORDER = "order"  # the matrix with sign(j - i) at (i, j)
    TRACE = "trace"  # ; word. A word that is 1x1, or else the trace of a square one.
    FACTOR = "factor"  # irreducible sum. Has negative exponents only.
    ABS = "abs"  # irreducible. Has a rational exponent, so it is also every root.
    EXP = "exp"  # monomial. Has a rational exponent.
    LOG = "log"  # irreducible f. Means log |f|.
    CALL = "call"  # *scalars; the name of any other function of the table
    POWER = "power"  # base, integer exponent
    ROOT = "root"  # matrix. Its positive semidefinite square root.
    INVERSE = "inverse"  # matrix
    PSEUDOINVERSE = "pseudoinverse"  # matrix or scalar
    DETERMINANT = "det"  # matrix
    RANK = "rank"  # matrix
    DIAGONAL = "diag"  # column
    APPLY = "apply"  # *arguments; an unknown function's name, or a term that is not looked into
    MOMENT = "moment"  # body; the variables that it is conditioned on
    INFINITE = "infinite"  # a non-negative quantity; stands for its mean, which is infinite
    SUM = "sum"  # body; the indices that it binds


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2
