"""Problems that are true or nearly so: a textbook rule, right or subtly wrong, at random terms and givens."""

import re

from hypothesis import strategies as st

DECLARATIONS = (
    r"A, B \in \mathbb{R}^{n \times n}",
    r"X \in \mathbb{R}^{n \times p}",
    r"x, y \in \mathbb{R}^n",
    r"a, b \in \mathbb{R}",
    r"t \in \mathbb{N}",
)

# A hole is # and a letter, and perhaps a digit that tells holes of one sort apart. The sorts are
# s: scalar, v: vector, m: square matrix, k: integer, e: scalar in the index i, r and z: random s and v,
# c: a function of Bernoulli variables.
LEAVES = {
    "s": r"a ; b ; a ; 0 ; 1 ; (-1) ; 2 ; n ; t ; x_1 ; x_n ; (a-b) ; (x^T y) ; \det(A)",
    "v": r"x ; y ; x ; \mathbf{1}_n",
    "m": r"A ; B ; A ; I_n ; (X X^T) ; (x x^T) ; (X X^+)",
    "k": r"0 ; 1 ; 2 ; 3 ; t ; n ; (n-1) ; (t+1) ; (t-1) ; (n-2)",
    "e": r"x_i ; y_i ; i ; 1 ; a ; A_{ii} ; A_{i1} ; a^i",
    "r": r"u ; v ; w ; u ; v ; a ; z_1 ; z_n",
    "c": r"c ; c ; d ; g_1 ; g_n",
    "z": r"z ; z ; x ; (u x)",
}
BRANCHES = {
    "s": r"(#s1 + #s2) ; (#s1 - #s2) ; (#s1 \cdot #s2) ; \frac{#s1}{#s2} ; (#s)^2 ; |#s| ; \sqrt{#s} ; "
    r"\log(#s) ; \exp(#s) ; (#s)^+ ; (#s)^{#k} ; \operatorname{tr}(#m) ; \det(#m) ; \|#v\| ; "
    r"\sin(#s) ; \cos(#s) ; \operatorname{sigmoid}(#s) ; "
    r"((#v1)^T #v2) ; \operatorname{rank}(#m) ; \max(#s1, #s2) ; (\sum_{i=#k1}^{#k2} #e)",
    "v": r"(#v1 + #v2) ; (#v1 - #v2) ; (#m \cdot #v) ; (#s \cdot #v) ; \sin(#v) ; \exp(#v) ; \max(#v, #s) ; "
    r"(#v1 \odot #v2)",
    "m": r"(#m1 + #m2) ; (#m1 - #m2) ; (#m1 \cdot #m2) ; (#m)^T ; (#m)^{-1} ; (#m)^+ ; (#s \cdot #m) ; "
    r"(#v1 \cdot (#v2)^T) ; (#m)^t ; (#m)^{1/2} ; \operatorname{diag}(#v)",
    "k": LEAVES["k"],
    "e": r"(#e1 + #e2) ; (#e1 \cdot #e2) ; (#e)^2 ; |#e| ; \frac{1}{#e} ; \exp(#e) ; \cos(#e)",
    "r": r"(#r1 + #r2) ; (#r1 - #r2) ; (#r1 \cdot #r2) ; (#r)^2 ; E[#r \mid v] ; E[#r \mid u, w] ; |#r| ; "
    r"((#z1)^T #z2) ; E[#r]",
    "c": r"(1 - #c) ; (#c1 \cdot #c2) ; (#c1 + #c2) ; (#c)^2 ; |#c1 - #c2| ; E[#c \mid d] ; "
    r"(\sum_{i=1}^n g_i)",
    "z": r"(#z1 + #z2) ; (A \cdot #z) ; (#r \cdot #z) ; E[#z \mid u]",
}

# ?[=;\le] stands for one of the alternatives in its brackets.
RULES = {
    "likelihoods": r"""
        \operatorname{Exp}(#s1; #s2) ?[=;\le;>] ?[#s2 \cdot \exp(-#s1 \cdot #s2);0]
        \log \mathcal{N}(#s1 \mid #s2, #s3) ?[\le;<;=] -\frac12 \log(2 \pi \cdot #s3)
        \log \left(#s \cdot \prod_{i=1}^n #e\right) = \log(?[#s;|#s|]) + \sum_{i=1}^n \log(?[#e;|#e|])
        \prod_{i=1}^n #e ?[>;\ge;\neq] 0
        \prod_{i=1}^n (#e)^{#s} ?[=;\le] \exp\left(?[1;2] \cdot #s \cdot \sum_{i=1}^n \log(#e)\right)
        \operatorname{KL}(\frac{x \odot x}{x^T x} \| \frac{\exp(y)}{\mathbf{1}^T \exp(y)}) ?[\ge;>;\le] ?[0;1]
        H(\frac{x \odot x}{x^T x}) ?[\le;<;\ge] ?[0;\log n]
        \sum_{i=1}^n #e1 \cdot \log\frac{#e1}{#e2} ?[\ge;>] \sum_{i=1}^n (#e1 - #e2)
        \operatorname{KL}(N(#s1, #s2) \| N(#s3, 1)) ?[\ge;>] 0
        \|#v1 + #v2\|_1 ?[\le;<;=] \|#v1\|_1 + \|#v2\|_1
        \mathcal{N}(a \mid b, ?[1;2;a^2]) \propto_a ?[1;a;(-1)] \exp(a b - \frac{a^2}{2})
    """,
    "scalars": r"""
        \sqrt{(#s)^2} = ?[#s;|#s|;-#s]
        (\sqrt{#s})^2 ?[=;\ge] ?[#s;|#s|;0]
        |#s1 \cdot #s2| = ?[|#s1|;#s1] \cdot |#s2|
        |#s1 + #s2| ?[=;\le;<] |#s1| + |#s2|
        \log((#s)^2) = 2 \log(?[#s;|#s|])
        \exp(?[1;\frac12] \log((#s)^2)) = ?[#s;|#s|;(#s)^2]
        \log(#s) ?[\le;<] #s - 1
        \exp(#s) ?[\ge;>] 1 + #s
        #s \cdot (#s)^+ ?[=;\le;>] ?[1;0]
        (#s1 \cdot #s2)^+ = (#s1)^+ \cdot (#s2)^+
        (#s)^{#k1} \cdot (#s)^{#k2} = (#s)^{#k1 + #k2}
        ((#s)^2)^{#k} ?[>;\ge;\neq] 0
        (#s1 \cdot #s2)^{#k} = (#s1)^{#k} \cdot (#s2)^{#k}
        (#s1)^2 + (#s2)^2 ?[>;\ge] ?[0;2 #s1 \cdot #s2]
        \frac{#s1}{#s2} ?[>;\ge;\neq;\le] ?[0;1;#s1]
        #s1 ?[>;\ge;\neq;=] ?[0;#s2]
    """,
    "table": r"""
        \sin(#s)^2 ?[+;-] \cos(#s)^2 = 1
        \sin(#s1 + #s2) = \sin(#s1) \cos(#s2) ?[+;-] \cos(#s1) \sin(#s2)
        \cos(?[2;3] \cdot #s) = ?[1;2] \cdot \cos(#s)^2 - ?[1;\sin(#s)^2]
        ?[\sin;\cos](-#s) = ?[1;(-1)] \cdot ?[\sin;\cos](#s)
        \sin(#s + ?[\pi;\pi/2;2 \pi]) = ?[\cos(#s);-\sin(#s);\sin(#s)]
        ?[\sin;\cos;\operatorname{sigmoid}](#s) ?[\le;<] ?[1;#s;|#s|]
        \frac{d}{da} \cos(#s) = ?[1;(-1)] \cdot \sin(#s) \cdot \frac{d}{da} (#s)
        \operatorname{sigmoid}(#s) + \operatorname{sigmoid}(?[-;+]#s) = 1
        (#v1)^T (#m1 \odot #m2) #v2 = (#v2)^T (#m2 \odot #m1)^?[T;1] #v1
        \nabla_x (\mathbf{1}_n^T \sin(#v)) = ?[\cos;\sin](#v)
        \frac{d^2}{da^2} ?[|#s|;\max(#s, 0);(#s \cdot |#s|)] = ?[0;2]
    """,
    "coins": r"""
        E[(#c)^?[2;3]] ?[=;\le] E[#c]
        \operatorname{Var}(#c) ?[=;\le;<] ?[1/4;E[#c] (1 - E[#c])]
        E[#c1 \cdot #c2] ?[=;\ge] E[#c1] E[#c2]
        E[?[\exp(a #c);\frac{1}{1 + (#c)^2}]] = ?[1 - q + q e^a;1 - q/2]
        E[\frac{1}{#c + 1 - q}] = \frac{q}{2 - q} + ?[1;0]
        #c \sim \operatorname{Bern}(?[q;1 - q;E[#c]])
        #c ?[\le;<;\ge] ?[1;0;(#c)^2]
    """,
    "matrices": r"""
        (#m1 \cdot #m2)^?[T;+;{-1}] = (#m2)^?[T;+;{-1}] (#m1)^?[T;+;{-1}]
        #m \cdot (#m)^+ ?[=;\preceq] ?[I_n;(#m)^+ #m;((#m)^+)^T (#m)^T]
        #m1 \cdot (#m1)^+ #m2 = #m2
        (#s \cdot #m)^+ = (#s)^+ (#m)^+
        \det(#s \cdot #m) = (#s)^?[n;1] \det(#m)
        \det(#m1 \cdot #m2 + ?[I_n;A]) = \det(#m2 \cdot #m1 + ?[I_n;A])
        \det(#m) ?[>;\ge;\neq;=] 0
        \operatorname{tr}(#m1 \cdot #m2) ?[>;\ge;=] ?[0;\operatorname{tr}(#m2 \cdot (#m1)^T)]
        \operatorname{rank}(#m) ?[=;\le;\ge] ?[n;1;p;\operatorname{tr}(#m)]
        #m ?[\succ;\succeq;\neq;=] ?[0;I_n;(#m)^T;(#m)^2]
        (#m1)^T #m2 \cdot #m1 ?[\succ;\succeq] 0
        (#m1)^{-1} ?[\preceq;\prec] (#m2)^{-1}
        (#v)^T #m \cdot #v ?[>;\ge;\le] ?[0;(#v)^T #v;\operatorname{tr}(#m) (#v)^T #v]
        ((#v1)^T #v2)^2 ?[\le;<] \|#v1\|^2 \|#v2\|^2
        (#m1 + #m2)^{-1} #m1 = ?[I_n - (#m1 + #m2)^{-1} #m2;#m1 \cdot (#m1 + #m2)^{-1}]
        (#m)^{#k} = ?[#m;#m \cdot (#m)^{#k - 1};((#m)^T)^{#k}]
        ((#m)^2)^{1/2} = #m
    """,
    "sums": r"""
        \sum_{i=#k1}^{#k2} 1 ?[=;\ge] #k2 - #k1 + 1
        \sum_{i=#k1}^{#k2} (#e)^2 ?[>;\ge;=] 0
        \sum_{i=#k1}^{#k2} \exp(#e) > 0
        \sum_{i=1}^{#k} #e + \sum_{i=#k+1}^{n} #e = \sum_{i=1}^n #e
        \sum_{i=#k1}^{#k2} (#e)^2 ?[\le;<] \sum_{i=1}^n (#e)^2
        \sum_{i=1}^{#k} i = \frac{#k \cdot (#k + 1)}{2}
        (1 - #s) \sum_{i=0}^{#k} (#s)^i = 1 - (#s)^{#k + 1}
        (\sum_{i=1}^{#k} #e)^2 ?[\le;<] ?[#k;n;1] \cdot \sum_{i=1}^{#k} (#e)^2
        \sum_{j=1}^n \sum_{i=?[j;j+1]}^n #e \cdot x_j = \sum_{i=1}^n \sum_{j=1}^?[i;{i-1}] #e \cdot x_j
        \prod_{i=#k1}^{#k2} #s = (#s)^{#k2 - #k1 + 1}
        \prod_{i=1}^{#k} #e ?[>;\ge;\neq] 0
    """,
    "calculus": r"""
        \frac{d}{da} (#s1 \cdot #s2) = #s1 \cdot (\frac{d}{da} #s2) ?[+;-] #s2 \cdot (\frac{d}{da} #s1)
        \frac{d}{da} (#s) ?[=;\ge;>] ?[0;1]
        \frac{d}{da} |#s| = ?[1;\frac{#s}{|#s|}] \cdot \frac{d}{da} (#s)
        \nabla_x (x^T #m \cdot x) = ?[2 #m;(#m + (#m)^T)] \cdot x
        \nabla_A \operatorname{tr}(A \cdot #m) = ?[#m;(#m)^T]
        \lim_{a \to ?[0;0^+;\infty]} (#s) = ?[0;1;b]
        \lim_{c \to ?[0;0^+;\infty]} \frac{#s1 + c #s2}{#s3 + c #s2} = ?[1;\frac{#s1}{#s3};#s1 (#s3)^+]
        \lim_{t \to \infty} (#s)^t = 0
        \lim_{c \to 0^+} (#m + c I_n)^{-1} #m = ?[I_n;(#m)^+ #m]
        ?[\arg\min;\min]_{c ?[;> 0;\ge 0]} #s1 \cdot (c - #s2)^2 = ?[0;#s2]
        \min_c (#s1 \cdot c - #s2)^2 = 0
    """,
    "chance": r"""
        E[#r1 \cdot #r2] = E[#r1] E[#r2]
        E[#r1 \cdot #r2 \mid v] = ?[#r1;E[#r1 \mid v];E[#r1]] \cdot E[#r2 \mid v]
        E[#r \mid ?[v;v, w;z]] = ?[E[#r];#r;E[#r \mid v];0]
        E[E[#r \mid ?[v;v, w]] \mid ?[v;w]] = E[#r \mid ?[v;w]]
        \operatorname{Var}(#r1 + #r2) ?[=;\ge] \operatorname{Var}(#r1) + \operatorname{Var}(#r2)
        \operatorname{Var}(#r) ?[=;\ge;>] ?[0;E[\operatorname{Var}(#r \mid v)]]
        E[(#r)^2] ?[\ge;>;=] (E[#r])^2
        E[(#r)^?[1;3;4]] = ?[0;3 (E[(#r)^2])^2]
        \operatorname{Cov}(#z) ?[\succ;\succeq;=] ?[0;E[#z \cdot (#z)^T]]
        #r \sim N(E[#r], \operatorname{Var}(#r))
        #r1 \perp #r2
    """,
}

HYPOTHESES = (
    r"a > 0 ; a \ge 0 ; a < 0 ; b \ge 0 ; b \neq 0 ; a = b ; a \ge b ; a b = 0 ; a^2 = 1 ; 0 \le a \le 1 ; "
    r"n > 1 ; t \ge 1 ; t \le n ; x \neq 0 ; x^T y = 0 ; \|x\| = 1 ; x_i \ge 0 ; x_i > 0 ; "
    r"A = A^T ; A \succ 0 ; A \succeq 0 ; B \succeq 0 ; A \succeq B ; A^2 = A ; A^T A = I ; "
    r"AB = BA ; AB = 0 ; A x = 0 ; \operatorname{rank}(X) = n ; \operatorname{rank}(X) = p"
)
LAWS = (
    r"u \sim N(0, 1) ; u \sim N(a, b^2) ; u \sim (0, 1) ; u \text{ is random}",
    r"v \sim N(0, 1) ; v \sim (a, b^2) ; v \text{ is random}",
    r"w \sim N(0, a^2) ; w \text{ is random} ; w := u + v ; w := u v",
    r"z \sim N(0, I_n) ; z \sim N(x, X X^T) ; z \sim (0, I_n) ; z \sim (y, a^2 I_n)",
)
COINS = (
    r"c \sim \operatorname{Bern}(q)",
    r"d \sim \operatorname{Bern}(q) ; d \sim \operatorname{Bern}(1/2) ; "
    r"d \sim \operatorname{Bern}(1) ; d \sim (q, q (1 - q))",
    r"g_1, \dots, g_n \overset{iid}{\sim} \operatorname{Bern}(q)",
    r"c \perp d ; c \perp d \perp g ; q > 0 ; q = 1",
)
DEPENDENCES = (
    r"u \perp v ; u \perp v ; u \perp w ; v \perp w ; u \perp z ; u \perp v \perp z ; u \perp v \perp w ; "
    r"\operatorname{Cov}(u, v) = 0 ; E[u \mid v] = 0 ; E[u v] = 0 ; v \ge 0"
)

_HOLE = re.compile(r"#([a-z])\d?")
_CHOICE = re.compile(r"\?\[((?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*)\]")


# Hypothesis draws only a seed: left to itself, it spends a short run on the simplest terms.
_RANDOMS = st.randoms(use_true_random=True)


def _filled(random, pattern, depth):
    pattern = _CHOICE.sub(lambda choice: random.choice(choice[1].split(";")), pattern)
    values = {}

    def value(hole):
        if hole[0] not in values:
            table = BRANCHES if depth and random.random() < 0.6 else LEAVES
            values[hole[0]] = _filled(random, random.choice(table[hole[1]].split(" ; ")), depth - 1)
        return f" {values[hole[0]]} "

    return _HOLE.sub(value, pattern)


def _posed(random, pattern):
    is_random = "#r" in pattern or "#z" in pattern
    givens = [*DECLARATIONS, *random.sample(HYPOTHESES.split(" ; "), random.randint(0, 2 - is_random))]
    if is_random:
        givens += [random.choice(laws.split(" ; ")) for laws in LAWS]
        givens += random.sample(DEPENDENCES.split(" ; "), random.randint(0, 3))
    if "#c" in pattern:
        givens += [random.choice(laws.split(" ; ")) for laws in COINS]
    return _filled(random, pattern, random.randint(1, 2)), givens


def claims(topic):
    """A claim and its givens, in LaTeX."""
    rules = [rule.strip() for rule in RULES[topic].strip().splitlines()]
    return _RANDOMS.map(lambda random: _posed(random, random.choice(rules)))


def expressions(pattern):
    return _RANDOMS.map(lambda random: _posed(random, pattern))
