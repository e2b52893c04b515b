"""Stating the same setting in another way never turns a verdict into its opposite."""

import random

import pytest

import symrisk

# Each fact with its other spellings. A spelling is one or more givens.
TIES = [
    [["q := wx"], ["q = wx"], [r"q \in \mathbb{R}", "q = wx"], ["wx = q"]],
    [["L := (y - q)^2"], ["L = (y - q)^2"], [r"L \in \mathbb{R}", "L = (y - q)^2"]],
]
FIT = [
    [[r"X \in \mathbb{R}^{n \times p}", r"w \in \mathbb{R}^p", r"y \in \mathbb{R}^n"]],
    [["h := Xw"], ["h = Xw"], [r"h \in \mathbb{R}^n", "h = Xw"], [r"h \in \mathbb{R}^n", "Xw = h"]],
    [["r := y - h"], ["r = y - h"], [r"r \in \mathbb{R}^n", "r = y - h"]],
]
PAIR = [
    [
        [r"u \sim N(m, s^2)", r"v \sim N(0, 1)", r"u \perp v"],
        [r"(u, v)^T \sim N((m, 0)^T, \operatorname{diag}(s^2, 1))"],
        [r"\begin{pmatrix} u \\ v \end{pmatrix} \sim ((m, 0)^T, \operatorname{diag}(s^2, 1))"],
        [r"u \sim (m, s^2)", r"v \sim (0, 1)", r"\operatorname{Cov}(u, v) = 0"],
        ["E[u] = m", r"\operatorname{Var}(u) = s^2", "E[v] = 0", "E[v^2] = 1", "E[uv] = 0"],
    ],
    [["t := u + 2v"], ["t = u + 2v"], [r"t \in \mathbb{R}", "t = u + 2v"]],
]
RANGE = [
    [[r"x \in [0, 1]"], [r"0 \le x \le 1"], [r"x \ge 0", r"1 \ge x"]],
    [["g := (x - 2)^2"], ["g = (x - 2)^2"], [r"g \in \mathbb{R}", "g = (x - 2)^2"]],
]
SETTINGS = {
    "ties": (
        TIES,
        [
            r"\frac{dL}{dw} = -2x(y - q)",
            r"\frac{\partial L}{\partial q} = 2(q - y)",
            r"\lim_{w \to 0} L = y^2",
        ],
        [r"\frac{dL}{dw} = 0", r"\frac{\partial L}{\partial q} = 0", r"\lim_{w \to 0} L = L"],
    ),
    "fit": (
        FIT,
        [r"\nabla_w \|r\|^2 = -2X^T r", r"\nabla_h \|r\|^2 = -2r"],
        [r"\nabla_w \|r\|^2 = 0", r"\nabla_h \|r\|^2 = 0"],
    ),
    "pair": (
        PAIR,
        ["E[u^2] = m^2 + s^2", r"\operatorname{Var}(t) = s^2 + 4", r"\frac{d}{dm} E[t] = 1"],
        ["E[u^2] = m^2", r"\operatorname{Var}(t) = 0", r"\frac{d}{dm} E[t] = 0"],
    ),
    "range": (RANGE, [r"\min_x g = 1", r"\arg\max_x g = 0"], [r"\min_x g = 0", r"\min_x g = g"]),
}
RESTATEMENTS = 10


@pytest.mark.parametrize("name", SETTINGS)
def test_no_restatement_reverses_a_verdict(name):
    facts, true, false = SETTINGS[name]
    draw, decided, count = random.Random(name), 0, 0
    for _ in range(RESTATEMENTS):
        givens = [given for spellings in facts for given in draw.choice(spellings)]
        draw.shuffle(givens)
        for claims, right in ((true, "proved"), (false, "refuted")):
            for claim in claims:
                status = symrisk.prove(claim, givens, work=300_000).status
                assert status in (right, "tested", "unknown"), (claim, givens)
                decided, count = decided + (status == right), count + 1
    assert decided >= 0.8 * count
