"""The words and signs that the reader knows, and the spellings that mean the same."""

from __future__ import annotations

from symrisk.language.functions import FUNCTIONS
from symrisk.language.laws import LAWS


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = _words(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)

SIGNS = _spellings(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq ≠",
        "=": r"\equiv ≡",
        ":=": r"\coloneqq \coloneq \triangleq ≔ ≜ ≝",
        "=:": r"\eqqcolon",
        "prec": r"\prec ≺",
        "preceq": r"\preceq \preccurlyeq ⪯ ≼",
        "succ": r"\succ ≻",
        "succeq": r"\succeq \succcurlyeq ⪰ ≽",
        "-": "− –",
        "*": r"\ast \star ∗ ⋆",
        "/": r"\div ÷ ∕",
        ":": r"\colon",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "|": r"\vert",
        "'": r"\prime ′ ’",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\|": r"\Vert ‖ ∥",
        r"\mid": "∣",
        r"\cdot": r"\cdotp \bullet · ⋅ ∙",
        r"\times": "×",
        r"\odot": "⊙",
        r"\circ": "∘",
        r"\otimes": "⊗",
        r"\cap": "∩",
        r"\cup": "∪",
        r"\bigcap": "⋂",
        r"\bigcup": "⋃",
        r"\top": r"\intercal ⊤",
        r"\dagger": r"\dag †",
        r"\frac": r"\tfrac \dfrac \cfrac \nicefrac",
        r"\binom": r"\dbinom \tbinom",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \vdots \ddots ... … ⋯",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\downarrow": r"\searrow ↓",
        r"\uparrow": r"\nearrow ↑",
        r"\in": "∈",
        r"\sim": "∼ ~",
        r"\perp": r"\bot \indep \Perp ⊥ ⟂ ⫫",
        r"\infty": "∞",
        r"\forall": "∀",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\nabla": "∇",
        r"\partial": "∂",
        r"\sqrt": "√",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\approx": "≈",
        r"\propto": "∝",
        r"\overset": r"\stackrel",
        r"\underbrace": r"\overbrace",
        r"\boldsymbol": r"\bm \pmb",
        r"\mathbf": r"\textbf \bold",
    }
)
RELATIONS = _words("= != < <= > >= prec preceq succ succeq := =:")
CLOSERS = {
    "(": (")", "]"),
    "[": ("]", ")"),
    "{": ("}",),
    r"\{": (r"\}",),
    r"\langle": (r"\rangle",),
    r"\lvert": (r"\rvert",),
    r"\lVert": (r"\rVert",),
}
CLOSING = frozenset(closer for closers in CLOSERS.values() for closer in closers)

# Commands that change only the look of a formula.
LAYOUT = _words(
    r"\, \; \: \! \> \[ \] \( \) $ \limits \nolimits \displaystyle \textstyle \scriptstyle \nonumber \notag "
    r"\thinspace \enspace \mathop \mathrel \mathbin \boxed \big \Big \bigg \Bigg \bigm \Bigm \middle \hline"
)
LEFT = _words(r"\left \bigl \Bigl \biggl \Biggl")
RIGHT = _words(r"\right \bigr \Bigr \biggr \Biggr")
DISPLAYS = _words("equation align aligned split gather gathered multline eqnarray displaymath")
MATRICES = _words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix array")

# Each accent, and the accent that makes the same name.
ACCENTS = {accent: accent for accent in _words(r"\hat \bar \tilde \check \dot \ddot \breve \vec \underline")}
ACCENTS |= {r"\widehat": r"\hat", r"\overline": r"\bar", r"\widetilde": r"\tilde"}
COMBINING = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "\u0307": r"\dot"}

OPERATORS = _spellings(
    {
        "E": "E",
        "Var": "Var var",
        "Cov": "Cov cov",
        "Corr": "Corr corr Cor cor",
        "tr": "tr Tr trace Trace",
        "det": "det Det",
        "logdet": "logdet",
        "rank": "rank Rank rk",
        "diag": "diag Diag",
        **{name: " ".join((name, *row.spellings)) for name, row in FUNCTIONS.items() if row.is_word},
    }
)
OPTIMA = _words("min max argmin argmax inf sup")
# In a document: the laws on scalars whose parameters every author means alike.
LAW_NAMES = {
    spelling: name
    for name, row in LAWS.items()
    if not (row.convention or row.forms or row.has_subscript)
    for spelling in row.spellings
}
WORD_COMMANDS = _words("ln det tr Tr rank diag Var Cov inf sup lim arg argmin argmax tan Pr")
# The grammar reads \sqrt, which takes its argument in braces.
WORD_COMMANDS |= {name for name, row in FUNCTIONS.items() if row.is_word and row.latex == f"\\{name}"} - {
    "sqrt"
}
# Before a bracket these are one word even without a backslash, so that they are never read as products.
BARE_WORDS = frozenset(OPERATORS) - {"E", "rk"} | _words("tan sign sgn vec Bias bias MSE RSS Pr")

PROPERTIES = {
    tuple(phrase.split()): meaning
    for meaning, phrases in {
        "random": "random",
        "discrete": "discrete random, discrete",
        "events": "event, events",
        "partition": "partition",
        "disjoint": "disjoint, pairwise disjoint, mutually exclusive",
        "fixed": "fixed, constant, deterministic, nonrandom, non random",
        "symmetric": "symmetric",
        "skew": "skew symmetric, antisymmetric",
        "positive definite": "positive definite, spd, pd",
        "positive semidefinite": "positive semidefinite, positive semi definite, nonnegative definite, psd",
        "negative definite": "negative definite",
        "invertible": "invertible, nonsingular, non singular",
        "orthogonal": "orthogonal",
        "orthonormal columns": "orthonormal columns",
        "orthonormal rows": "orthonormal rows",
        "idempotent": "idempotent",
        "orthogonal projection": "orthogonal projection, orthogonal projector",
        "diagonal": "diagonal",
        "full column rank": "full column rank, linearly independent columns",
        "full row rank": "full row rank, linearly independent rows",
        "full rank": "full rank",
        "positive": "positive",
        "nonnegative": "nonnegative, non negative",
        "nonzero": "nonzero, non zero",
        "independent": "independent, mutually independent",
        "uncorrelated": "uncorrelated",
        "independent of": "independent of",
        "iid": "iid",
        "rows": "rows",
        "columns": "columns",
        "rank": "rank",
        "mean": "mean",
        "variance": "variance, covariance",
    }.items()
    for phrase in phrases.split(", ")
}
TAKES_OBJECT = frozenset({"independent of", "rows", "columns", "rank", "mean", "variance"})
NOUNS = _words("matrix matrices vector vectors variable variables")
FILLERS = NOUNS | _words("is are has have of with a an form")
CONNECTIVES = _words("for all every each any and where if when whenever st subject to such that")
PROSE = FILLERS | CONNECTIVES | {word for phrase in PROPERTIES for word in phrase}

OUTSIDE = {
    spelling: what
    for what, spellings in {
        "a multiple or contour integral under one sign": r"\iint \oint",
        "an approximation": r"\approx \simeq \cong \asymp \lesssim \gtrsim \ll \gg",
        "an implication": r"\Rightarrow \implies \iff \Leftrightarrow \Longrightarrow ⇒",
        "an update or a limit arrow": r"\leftarrow \gets \to \mapsto",
        "a Kronecker product": r"\otimes",
        "a choice of sign": r"\pm \mp ±",
        "a binomial coefficient that is not written with \\binom": r"\choose",
        "rounding": r"\lfloor \lceil",
        "a set operation": r"\cup \cap \subset \subseteq \setminus \notin",
        "an ellipsis in a formula": r"\dots",
        "a definition by cases": r"\begin{cases}",
    }.items()
    for spelling in spellings.split()
}
