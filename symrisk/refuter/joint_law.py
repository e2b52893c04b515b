"""A joint law for the random variables: first their means and covariances, then sources that have them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import Op, Term, build, law_statements
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Block
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, Outcomes, draw_together
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, RandomSource
from symrisk.refuter.sampling import Draw
from symrisk.refuter.scalars import HALF, NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import LinearSystem, Ring, affine_parts, powers, substitute
from symrisk.refuter.truth import gap, links, members
from symrisk.refuter.valuation import Valuation

Pair = tuple[int, int]
DEPENDENCES = ("independent", "correlated", "entangled", "scaled", "parity")
MARGINALS = ("skewed", "three-valued", "symmetric", "normal")
_MOST_JOINT_ENTRIES = 30
_DAMPING = (UNIT, fmpq(1, 2), fmpq(1, 8), fmpq(1, 64), NIL)


class Manner(NamedTuple):
    """How to use the freedom that the givens leave. The last three dependences add no correlation."""

    dependence: str = "independent"
    marginal: str = "skewed"


def _pair(first: int, second: int) -> Pair:
    return (first, second) if first <= second else (second, first)


class _Moments(ProbabilitySpace):
    """Centred sources of which only the covariances are known, some of them as unknowns."""

    def __init__(self, count: int) -> None:
        super().__init__([RandomSource(False, UNIT)] * count)
        self.ring = Ring()  # unknown k is the mean of entry k; the covariances follow
        self.known: dict[Pair, Scalar] = {}
        self.open: dict[Pair, int] = {}

    def moment(self, monomial: int) -> Scalar:
        places = [index for index, exponent in powers(monomial) for _ in range(exponent)]
        if len(places) > 2:
            raise Undecided("a given is about a higher moment")
        if len(places) < 2:
            return NIL if places else UNIT
        pair = _pair(*places)
        if pair in self.known:
            return self.known[pair]
        return self.ring.unknown(self.open.setdefault(pair, len(self.sources) + len(self.open)))

    def covariance(self, left: Scalar, right: Scalar) -> Scalar:
        return self.mean((left - self.mean(left)) * (right - self.mean(right)))

    def conditional_mean(self, value: Array, conditions: Sequence[Array]) -> Array:
        return matrices.each(self.mean, value)


class _Requirements:
    """What the givens say about the entries of the random variables, numbered in one list."""

    def __init__(self, scope: Valuation, block: Block, statements: Sequence[Term]) -> None:
        self.count, self.moments = block.length, _Moments(block.length)
        self.means: dict[int, Scalar] = {}
        self.normal: dict[int, int] = {}  # entries with the same number are jointly normal
        self.finite: dict[int, Outcomes] = {}  # entries whose law is listed in full
        self.apart: set[Pair] = set()
        self.leading: set[int] = set()  # entries that should not be built from others
        self.equations: list[Scalar] = []
        self._formal = Valuation(replace(scope.world, space=self.moments), scope.values)
        self._block = block
        centred = [self.moments.unknown(index) for index in range(self.count)]
        indirect = []
        for inner, link in self._links(centred, statements):
            indirect += [(inner, relation) for relation in self._note(inner, link)]
        # An entry with a law of its own cannot be built from the sources of another.
        for pair in product(self.finite, {*self.finite, *self.normal}):
            self.moments.known.setdefault(_pair(*pair), NIL)
        if indirect:
            self._add_equations(centred, indirect)

    def _links(self, cells: list[Scalar], statements: Sequence[Term]) -> list[tuple[Valuation, Term]]:
        scope = self._formal.bind(self._block.values(cells))
        return [pair for statement in statements for pair in links(scope, statement)]

    def _note(self, scope: Valuation, link: Term) -> list[Term]:
        """Record a statement, and return the equations between moments that remain to be solved."""
        if link.op is Op.RELATION:
            return self._moment_equations(scope, link) if link.data == "=" else []
        if link.op is Op.CONDITIONAL and link.args[0].op is Op.INDEPENDENT:  # by full independence
            statement, *given = link.args
            return self._note(scope, build.independent(*statement.args, *given))
        if link.op is Op.INDEPENDENT:
            groups = [members(scope, group) for group in link.args]
            self._separate(groups if len(groups) > 1 else [[member] for member in groups[0]])
            return []
        if link.op not in (Op.LAW, Op.IID) or link.data not in EXACT_LAWS:
            return []
        subject, *parameters = map(scope, link.args)
        if link.op is Op.LAW:
            parts = [subject]
        else:
            parts = list(subject) if link.args[0].op is Op.FAMILY else matrices.entries(subject)
            self._separate([[part] for part in parts])
        assigned = [self._assign(part, link.data, parameters) for part in parts]
        if all(assigned):
            return []
        moments = build.expectation(link.args[0]), build.variance(link.args[0])
        return [build.equation(*sides) for sides in zip(moments, law_statements.moments(link), strict=True)]

    def _moment_equations(self, scope: Valuation, link: Term) -> list[Term]:
        """E[y | x] = g says that y - g is centred and uncorrelated with x."""
        for side, other in (link.args, link.args[::-1]):
            if side.op is Op.EXPECTATION and side.args[1:] and side.is_column:
                rest = build.subtract(side.args[0], other)
                known = [term for term in side.args[1:] if term.op is not Op.FAMILY and term.is_column]
                self.leading.update(self.moments.used(*map(scope, known)))
                moments = [build.expectation(rest), *(build.covariance(rest, term) for term in known)]
                return [build.equation(moment, build.zeros(moment.shape)) for moment in moments]
        return [link]

    def _separate(self, groups: Sequence[Sequence[Array]]) -> None:
        used = [self.moments.used(*group) for group in groups]
        spend(sum(map(len, used)) ** 2 // 4)
        self.leading.update(*used)
        pairs = [_pair(*pair) for one, other in combinations(used, 2) for pair in product(one, other)]
        self.apart.update(pair for pair in pairs if pair[0] != pair[1])
        self.moments.known.update(dict.fromkeys(self.apart, NIL))

    def _assign(self, subject: Array, kind: str, parameters: Sequence[Array]) -> bool:
        """Give entries their moments directly, if the subject is just those entries."""
        used = self.moments.used(subject)
        if kind == "normal":
            self.normal.update(dict.fromkeys(used, len(self.normal)))
        parts = [affine_parts(self.moments, cell) for cell in matrices.entries(subject)]
        if not all(part and scalars.is_zero(part[0]) and list(part[1].values()) == [1] for part in parts):
            return False
        if self.moments.used(*parameters):
            raise Undecided("a law has random parameters")
        places = [index for part in parts if part for index in part[1]]
        law = EXACT_LAWS[kind]
        mean, covariance = law.moments(*parameters)
        if isinstance(law, FiniteLaw):
            self.finite[places[0]] = law.outcomes(*parameters)
        self.means.update(zip(places, matrices.entries(mean), strict=True))
        pairs = (_pair(*pair) for pair in product(places, places))
        self.moments.known.update(zip(pairs, matrices.entries(covariance), strict=True))
        return True

    def _add_equations(self, centred: list[Scalar], indirect: list[tuple[Valuation, Term]]) -> None:
        cells = [cell + self.means.get(k, self.moments.ring.unknown(k)) for k, cell in enumerate(centred)]
        values = self._block.values(cells)
        for scope, link in indirect:
            with suppress(Undecided):
                difference = gap(scope.bind(values), link)
                if not self.moments.used(difference):
                    self.equations += matrices.entries(difference)


def _choose_moments(
    needs: _Requirements, owners: list[int], manner: Manner, draw: Draw
) -> Iterator[tuple[list[Scalar], list[list[Scalar]]]]:
    """Free means and correlations are damped, and free variances raised, until the covariance is valid."""
    count, ring = needs.count, needs.moments.ring
    mean_system, rest = LinearSystem(ring), []
    for equation in needs.equations:
        about_means = all(index < count for key in ring.terms(equation) for index, _ in powers(key))
        if not (about_means and mean_system.require(equation)):
            rest.append(equation)
    guess = draw.cells(count, draw.style())
    spread = fmpq(1, 64) if draw.style() in ("fraction", "positive") else UNIT
    spend(count * count // 2)
    free = {
        (i, j): fmpq(draw.random.randint(1, 4)) * spread
        if i == j
        else draw.random.choice((-UNIT, HALF, UNIT)) * spread
        for i in range(count)
        for j in range(i, count)
        if (i, j) not in needs.moments.known and (owners[i] == owners[j] or manner.dependence == "correlated")
    }
    for damping in _DAMPING:
        means = mean_system.complete([needs.means.get(k, guess[k] * damping) for k in range(count)])
        wanted = {
            (i, j): v * damping if i != j else v / (damping or _DAMPING[-2]) for (i, j), v in free.items()
        }
        chosen = wanted | needs.moments.known | _solved_covariances(needs, rest, means, wanted)
        rows = [[chosen.get(_pair(i, j), NIL) for j in range(count)] for i in range(count)]
        yield means, rows


def _solved_covariances(
    needs: _Requirements, equations: list[Scalar], means: list[Scalar], wanted: dict[Pair, Scalar]
) -> dict[Pair, Scalar]:
    ring, unknown = needs.moments.ring, needs.moments.open
    system, point = LinearSystem(ring), dict(enumerate(means))
    for equation in equations:
        system.require(substitute(ring, equation, point))
    solution = system.complete([*means, *(wanted.get(pair, NIL) for pair in unknown)])
    return {pair: solution[index] for pair, index in unknown.items()}


class _Sources:
    """Makes centred, uncorrelated quantities with given variances."""

    def __init__(self, space: ProbabilitySpace, needs: _Requirements, manner: Manner, draw: Draw) -> None:
        self.space, self.needs, self.manner = space, needs, manner
        self.height = fmpq(draw.random.choice((1, 2, 3, -1, -2) if draw.style() != "generic" else (1, 2)))
        self.signs: list[Scalar] = []
        self.unpaired: list[tuple[int, Scalar, Scalar]] = []
        self.finite: dict[int, Scalar] = {}
        for group in self._finite_groups():
            laws = [needs.finite[entry] for entry in group]
            if manner.dependence in ("entangled", "parity"):  # every other one falls as the rest rise
                laws[1::2] = [outcomes[::-1] for outcomes in laws[1::2]]
            self.finite.update(zip(group, draw_together(space, laws), strict=True))

    def _finite_groups(self) -> list[list[int]]:
        """The entries with listed laws, in groups that move together where the givens allow it."""
        groups: list[list[int]] = []
        for entry in self.needs.finite:
            fitting = [g for g in groups if self.needs.apart.isdisjoint(_pair(entry, other) for other in g)]
            if fitting and self.manner.dependence != "independent":
                fitting[0].append(entry)
            else:
                groups.append([entry])
        return groups

    def make(self, entry: int, variance: Scalar) -> Scalar:
        if entry in self.finite:
            source = self.finite[entry] - self.needs.means[entry]
            self.unpaired.append((entry, source, variance))
            return source
        if self.manner.dependence == "parity" and entry not in self.needs.normal:
            return self._sign() * scalars.root(variance)
        partner = self._partner(entry) if self.manner.dependence in ("entangled", "scaled") else None
        if partner is None:
            source = self._normal(variance) if entry in self.needs.normal else self._free(variance)
            self.unpaired.append((entry, source, variance))
            return source
        self.unpaired.remove(partner)
        _, other, spread = partner
        if entry in self.needs.normal:
            return self._fair_sign() * other * scalars.root(variance * scalars.inverse(spread))
        if self.manner.dependence == "scaled":
            return self._coin(variance * scalars.inverse(spread + 1)) * (other + 1)
        return self._curved_in(other, spread, variance)

    def _sign(self) -> Scalar:
        """Every third sign is the product of the two before, so the three are independent only in pairs."""
        if len(self.signs) == 2:
            return self.signs.pop() * self.signs.pop()
        self.signs.append(self._fair_sign())
        return self.signs[-1]

    def _fair_sign(self) -> Scalar:
        return self.space.add(RandomSource(True, HALF)) * 2 - 1

    def _partner(self, entry: int) -> tuple[int, Scalar, Scalar] | None:
        normal = self.needs.normal
        for candidate in self.unpaired:
            fits = entry not in normal or normal.get(candidate[0], normal[entry]) != normal[entry]
            if fits and _pair(candidate[0], entry) not in self.needs.apart:
                return candidate
        return None

    def _curved_in(self, other: Scalar, spread: Scalar, variance: Scalar) -> Scalar:
        """Partly the square of `other`, less its regression on `other`."""
        square = other * other
        bend = square - spread - other * (self.space.covariance(square, other) * scalars.inverse(spread))
        while scalars.sign(left := variance - self.space.covariance(bend, bend)) < 0:
            bend = bend * HALF
        return bend if scalars.is_zero(left) else bend + self._coin(left)

    def _normal(self, variance: Scalar) -> Scalar:
        return self.space.add(RandomSource(False, variance))

    def _free(self, variance: Scalar) -> Scalar:
        if self.manner.marginal == "normal":
            return self._normal(variance)
        if self.manner.marginal == "three-valued" or self.manner.dependence == "entangled":
            return self._coin(variance * HALF) + self._coin(variance * HALF)
        return self._coin(variance)

    def _coin(self, variance: Scalar) -> Scalar:
        """Takes the values h and -variance/h."""
        if self.manner.marginal == "symmetric":
            high = scalars.root(variance)
        else:
            high = self.height * 2 if self.height**2 == variance else self.height
        low = -variance * scalars.inverse(high)
        return (
            self.space.add(RandomSource(True, variance * scalars.inverse(high * high + variance)))
            * (high - low)
            + low
        )


def realise(
    scope: Valuation, variables: Sequence[Term], statements: Sequence[Term], manner: Manner, draw: Draw
) -> dict[Term, Any] | None:
    """Values for the variables, over new sources in the scope's space. The caller checks the statements."""
    for law in statements:
        if law.op is Op.IID and law.data == "normal" and law.args[1].is_scalar and law.args[0] in variables:
            block = Block(scope, law.args[:1])
            if block.length > _MOST_JOINT_ENTRIES:
                others = [variable for variable in variables if variable is not law.args[0]]
                constant = scope.bind(block.values([NIL] * block.length))
                rest = realise(constant, others, [s for s in statements if s is not law], manner, draw)
                return None if rest is None else rest | block.values(_independent_normals(scope, law, block))
    return _realise_jointly(scope, variables, statements, manner, draw) if variables else {}


def _independent_normals(scope: Valuation, law: Term, block: Block) -> list[Scalar]:
    """A large normal design needs no table of covariances."""
    mean, variance = map(scope, law.args[1:])
    if scalars.sign(variance) <= 0:
        return [mean] * block.length
    return [scope.world.space.add(RandomSource(False, variance)) + mean for _ in range(block.length)]


def _realise_jointly(
    scope: Valuation, variables: Sequence[Term], statements: Sequence[Term], manner: Manner, draw: Draw
) -> dict[Term, Any] | None:
    block = Block(scope, variables)
    spend(block.length**2 // 8)
    needs = _Requirements(scope, block, statements)
    sizes = [
        rows * columns * count for (rows, columns), count in zip(block.shapes, block.counts, strict=True)
    ]
    owners = [owner for owner, size in enumerate(sizes) for _ in range(size)]
    # Each entry is built from the sources of earlier ones, so those that have less freedom go first.
    order = sorted(
        range(needs.count),
        key=lambda k: (k not in needs.finite, k not in needs.normal, k not in needs.leading),
    )
    for means, rows in _choose_moments(needs, owners, manner, draw):
        factors = matrices.semidefinite_factors(
            matrices.from_table([[rows[i][j] for j in order] for i in order])
        )
        if factors is not None:
            sources = _Sources(scope.world.space, needs, manner, draw)
            for place, variance, loading in factors:
                source = sources.make(order[place], variance)
                for entry, weight in zip(order, loading, strict=True):
                    if not scalars.is_zero(weight):
                        means[entry] = means[entry] + source * weight
            return block.values(means)
    return None
