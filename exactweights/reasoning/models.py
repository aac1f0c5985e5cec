"""Draw exact values that meet the givens, and see whether the claims hold for them.

Each variable is a list of parameters, and so is the covariance of the random ones. An equation is
met by solving for parameters in which it is linear, or failing that quadratic.
"""

import operator
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, product
from math import isqrt, perm, prod
from typing import Any

from flint import arb, ctx, fmpq, fmpq_mat

from exactweights.notation import scalars
from exactweights.notation.arrays import Array, Value
from exactweights.notation.evaluate import Atoms, Budget, Model, evaluate
from exactweights.notation.scalars import Real, UndefinedError, require_defined
from exactweights.notation.tree import Expectation, Name, Number, Tree, children, names
from exactweights.reasoning import distributions
from exactweights.reasoning.statement import Relation
from exactweights.reasoning.typed import Typed, Variable

ZERO, ONE = fmpq(0), fmpq(1)
BLUR = arb("1e-4")  # a ball that is wider, relative to its value, shows nothing
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

Key = Name | int  # a variable; or the covariance of one source of noise
Parameters = dict[Key, list[Real]]
Method = Callable[[Parameters, tuple[Key, ...], list[Relation]], Iterator[Parameters]]
Plan = tuple[Method, tuple[Key, ...]]  # how to meet an equation, and by changing what
Slot = tuple[Name, int]  # an entry of a random variable


@dataclass(frozen=True)
class Pool:
    """The numbers to draw from."""

    numbers: Sequence[fmpq]
    counts: Sequence[int]
    spreads: Sequence[fmpq] = (ONE,)


_GENERIC = [fmpq(p, q) for p in range(-9, 10) for q in (1, 2, 3, 5) if p]
POOLS = {
    "bits": Pool([ZERO, ZERO, ONE], [1, 2]),
    "tiny": Pool([ZERO, ONE, ONE, -ONE, fmpq(2)], [0, 1, 2, 3]),
    "small": Pool(
        [fmpq(k) for k in (-2, -1, 0, 1, 2, 3, 4)] + [fmpq(1, 2), fmpq(1, 4)], [1, 2, 3, 4]
    ),
    "generic": Pool(_GENERIC, [2, 3, 4, 5, 6], [ONE, fmpq(-3, 2)]),
    "positive": Pool([x for x in _GENERIC if 0 < x <= 4], [3, 4, 5, 7], [fmpq(1, 4), fmpq(1, 3)]),
    "fractions": Pool(
        [fmpq(p, 13) for p in range(1, 12)] + [fmpq(1, 10)] * 3, [1, 2, 3], [fmpq(1, 20)]
    ),
    "extreme": Pool(
        [s * fmpq(10) ** k for s in (1, 1, -1, 3) for k in (-3, -1, 0, 1, 2, 3)], [1, 8, 12]
    ),
}


@dataclass(frozen=True)
class Polynomial:
    """What stands for an unknown function."""

    coefficients: Mapping[tuple[int, ...], fmpq]  # by the powers of the arguments

    def __call__(self, orders: Sequence[int], point: list[Real]) -> Real:
        total = ZERO
        for powers, c in self.coefficients.items():
            triples = zip(point, powers, orders, strict=True)
            total += prod((perm(n, k) * prod([x] * (n - k)) for x, n, k in triples), start=c)
        return total


@dataclass(frozen=True)
class Failure:
    model: Model
    local: Mapping[Name, Value]  # the indices and the outcome at which it fails
    left: Value
    right: Value


@dataclass
class Sampler:
    typed: Typed
    budget: Budget
    source: random.Random = field(default_factory=lambda: random.Random(0))
    plans: dict[int, Plan] = field(default_factory=dict)  # what last met each equation
    sizes: Mapping[str, int] = field(default_factory=dict)
    pool: Pool = POOLS["generic"]

    def model(self, sizes: Mapping[str, int], pool: str) -> Model | None:
        """One that meets the givens, unless this draw does not lead to one."""
        self.sizes, self.pool = sizes, POOLS[pool]
        self.budget.spend(10)
        keys: list[Key] = [*self.typed.variables, *range(len(self._sources()))]
        parameters = {key: self._draw(key) for key in keys}
        givens = [x for x in self.typed.givens if not self.typed.is_condition(x)]
        equations = [x for x in givens if x.sign in ("=", "diagonal")]
        with suppress(UndefinedError), ctx.workprec(scalars.PRECISION):
            for k in range(len(equations)):
                parameters = self._meeting(parameters, equations[: k + 1])
            model = self._built(parameters)
            require_defined(
                all(p >= 0 for atoms in model.noise for p, _ in atoms), "it is no distribution"
            )
            if not any(self.failure(given, model) for given in givens):
                return model
        return None

    def failure(self, relation: Relation, model: Model) -> Failure | None:
        """Where the relation is false. Raises `UndefinedError` if it has no value in the model."""
        for local in self._instances(relation, model):
            left, right = (
                evaluate(x, model, local, self.budget) for x in (relation.left, relation.right)
            )
            with ctx.workprec(scalars.PRECISION):
                if not _holds(Array.of(left), relation.sign, Array.of(right)):
                    return Failure(model, local, left, right)
        return None

    def _instances(self, relation: Relation, model: Model) -> Iterator[dict[Name, Value]]:
        """Each value of the free indices that the conditions allow, with each outcome."""
        indices, conditions = self.typed.indices_of(relation), self.typed.conditions_on(relation)
        ranges = (range(1, model.length(self.typed.indices[x]) + 1) for x in indices)
        for numbers in product(*ranges):
            local = dict(zip(indices, map(fmpq, numbers), strict=True))
            sides = (
                (evaluate(x.left, model, local), x.sign, evaluate(x.right, model, local))
                for x in conditions
            )
            if all(_holds(Array.of(a), sign, Array.of(b)) for a, sign, b in sides):
                for probability, outcome in model.outcomes(_outside(relation.difference)):
                    yield from [local | outcome] * bool(probability)

    # Parameters

    def _shape(self, variable: Variable) -> tuple[int, int]:
        model = Model(sizes=self.sizes)
        return model.length(variable.rows), model.length(variable.columns)

    def _sources(self) -> list[list[Slot]]:
        """The entries of the random variables, in groups that are independent of each other."""
        groups: dict[Any, list[Slot]] = {}
        for name, variable in self.typed.variables.items():
            rows, columns = self._shape(variable)
            for k in range(rows * columns) if "random" in variable.traits else ():
                member = k % columns if columns > 1 else k
                key = (
                    (name, member)
                    if "entrywise" in variable.traits
                    else "independent" in variable.traits and name
                )
                groups.setdefault(key, []).append((name, k))
        return list(groups.values())

    def _draw(self, key: Key) -> list[Real]:
        if isinstance(key, int):
            return self._square(len(self._sources()[key]), definite=self.source.random() < 0.8)
        variable, choose = self.typed.variables[key], self.source.choice
        (rows, columns), traits = self._shape(variable), variable.traits
        if "whole" in traits:
            negative = (
                "integer" in traits and "positive" not in traits and self.source.random() < 0.3
            )
            return [fmpq(choose(self.pool.counts) * (-1 if negative else 1))]
        if traits & {"definite", "semidefinite"} and "diagonal" not in traits:
            return self._square(rows, "definite" in traits)
        count = (
            rows
            if "diagonal" in traits
            else rows * (rows + 1) // 2
            if "symmetric" in traits
            else rows * columns
        )
        values = [
            choose(self.pool.numbers)
            for _ in range(len(_powers(variable)) if variable.arguments else count)
        ]
        return (
            list(map(abs, values)) if traits & {"positive", "definite", "semidefinite"} else values
        )

    def _square(self, size: int, definite: bool) -> list[Real]:
        """The lower triangle of BB', with a positive diagonal added if it is to be definite."""
        rank = size if definite else self.source.randint(1, size)
        B = fmpq_mat(
            size, rank, [self.source.choice(self.pool.numbers) for _ in range(size * rank)]
        )
        gram, extra = (
            B * B.transpose(),
            [abs(self.source.choice(self.pool.numbers)) or ONE for _ in range(size)],
        )
        return [
            gram[i, j] + extra[i] * (definite and i == j) for i in range(size) for j in range(i + 1)
        ]

    def _built(self, parameters: Parameters) -> Model:
        values: dict[Name, Any] = {}
        for name, variable in self.typed.variables.items():
            (rows, columns), numbers = self._shape(variable), parameters[name]
            if "identical" in variable.traits:
                numbers = [
                    numbers[k - k % columns if columns > 1 else 0] for k in range(len(numbers))
                ]
            if variable.arguments:
                values[name] = Polynomial(dict(zip(_powers(variable), numbers, strict=True)))
            elif "diagonal" in variable.traits:
                values[name] = Array(
                    [[x if i == j else ZERO for j in range(rows)] for i, x in enumerate(numbers)]
                ).value
            elif "symmetric" in variable.traits:
                values[name] = Array(_mirrored(numbers)).value
            else:
                values[name] = _folded(numbers, columns)
        sources, noise = self._sources(), list[Atoms]()
        for k, slots in enumerate(sources):
            if "identical" in self.typed.variables[slots[0][0]].traits:
                k = next(j for j, other in enumerate(sources) if other[0][0] == slots[0][0])
            require_defined(
                all(isinstance(x, fmpq) for x in parameters[k]), "a covariance is irrational"
            )
            spreads = (
                self.pool.spreads
                if len(slots) == 1 and len(sources) < 4
                else self.pool.spreads[-1:]
            )
            atoms = distributions.deviations(_mirrored(parameters[k]), spreads)
            noise.append(
                [(p, self._spread(dict(zip(slots, vector, strict=True)))) for p, vector in atoms]
            )
        return Model(values, self.sizes, noise)

    def _spread(self, entries: dict[Slot, fmpq]) -> dict[Name, Value]:
        shapes = {name: self._shape(self.typed.variables[name]) for name, _ in entries}
        return {
            x: _folded([entries.get((x, k), ZERO) for k in range(r * c)], c)
            for x, (r, c) in shapes.items()
        }

    # Equations

    def _residuals(self, parameters: Parameters, equations: Sequence[Relation]) -> list[Real]:
        model, found = self._built(parameters), []
        for equation in equations:
            for local in self._instances(equation, model):
                rows = Array.of(evaluate(equation.difference, model, local, self.budget)).rows
                found += [
                    x
                    for i, row in enumerate(rows)
                    for j, x in enumerate(row)
                    if i != j or equation.sign == "="
                ]
        return found

    def _meeting(self, parameters: Parameters, equations: Sequence[Relation]) -> Parameters:
        """Parameters that meet the last equation too."""
        if all(map(_is_zero, self._residuals(parameters, equations[-1:]))):
            return parameters
        about = [x for x in self.typed.variables if x in names(equations[-1].difference)]
        about = [x for x in about if "whole" not in self.typed.variables[x].traits]
        about.sort(
            key=lambda x: (
                sum(x in names(e.difference) for e in equations),
                len(parameters[x]) == 1,
                len(parameters[x]),
            )
        )
        noisy = tuple(
            k for k, slots in enumerate(self._sources()) if any(x in about for x, _ in slots)
        )
        keys: list[tuple[Key, ...]] = [*((x,) for x in about), *[noisy] * bool(noisy)]
        keys += [a + b for a, b in combinations(keys, 2)]
        plans: list[Plan] = [(self._linear, x) for x in keys]
        plans += [(method, (x,)) for method in (self._quadratic, self._special) for x in about]
        trivial = None
        for plan in sorted(plans, key=lambda plan: plan != self.plans.get(len(equations))):
            method, unknowns = plan
            touched = [
                e
                for e in equations
                if any(isinstance(x, int) or x in names(e.difference) for x in unknowns)
            ]
            with suppress(UndefinedError):
                for trial in method(parameters, unknowns, touched):
                    if all(map(_is_zero, self._residuals(trial, touched))):
                        if about[1:] and not any(x != 0 for key in unknowns for x in trial[key]):
                            trivial = trivial or trial
                            continue
                        self.plans[len(equations)] = plan
                        return trial
        require_defined(trivial, "no values meet the givens")
        return trivial or parameters

    def _linear(
        self, parameters: Parameters, keys: tuple[Key, ...], equations: list[Relation]
    ) -> Iterator[Parameters]:
        places = [(key, k) for key in keys for k in range(len(parameters[key]))]

        def at(steps: Sequence[fmpq]) -> Parameters:
            moved = {key: list(parameters[key]) for key in keys}
            for (key, k), step in zip(places, steps, strict=True):
                moved[key][k] += step
            return parameters | moved

        def change(steps: Sequence[fmpq]) -> list[Real]:
            found = self._residuals(at(steps), equations)
            require_defined(
                len(found) == len(base) and all(isinstance(x, fmpq) for x in found + base),
                "it is not linear",
            )
            return [a - b for a, b in zip(found, base, strict=True)]

        base, probe = (
            self._residuals(parameters, equations),
            [fmpq(1, 7 + k) for k in range(len(places))],
        )
        if change([2 * x for x in probe]) != [2 * x for x in change(probe)]:
            return
        columns = [
            change([fmpq(int(j == k)) for j in range(len(places))]) for k in range(len(places))
        ]
        echelon, rank = fmpq_mat(
            [[*row, -b] for *row, b in zip(*columns, base, strict=True)]
        ).rref()
        steps = [ZERO] * (len(places) + 1)
        for row in echelon.tolist()[:rank]:
            steps[next(k for k, x in enumerate(row) if x)] = row[-1]
        yield at(steps[:-1])

    def _quadratic(
        self, parameters: Parameters, keys: tuple[Key, ...], equations: list[Relation]
    ) -> Iterator[Parameters]:
        """Scale the variable; or move its first entry, which keeps more of them rational."""
        name, values = keys[0], parameters[keys[0]]
        assert isinstance(name, Name)
        changes: list[Callable[[Real], list[Real]]] = [
            lambda t: [t, *values[1:]],
            lambda t: [t * x for x in values],
        ]
        for change in changes:
            a, b, c = (
                self._residuals(parameters | {keys[0]: change(fmpq(t))}, equations)[-1]
                for t in (1, 2, 3)
            )
            curvature = (a - 2 * b + c) / 2
            slope = b - a - 3 * curvature
            discriminant = slope * slope - 4 * curvature * (a - slope - curvature)
            if (curvature > 0 or curvature < 0) and discriminant >= 0:
                positive = (
                    self.source.random() < 0.6 or "positive" in self.typed.variables[name].traits
                )
                root = scalars.power(discriminant, fmpq(1, 2)) * (
                    1 if positive == (curvature > 0) else -1
                )
                yield parameters | {keys[0]: change((root - slope) / (2 * curvature))}

    def _special(
        self, parameters: Parameters, keys: tuple[Key, ...], _: list[Relation]
    ) -> Iterator[Parameters]:
        """Orthonormal columns by Cayley's transform; projections and reflections, even oblique."""
        variable = self.typed.variables[keys[0]]  # type: ignore[index]
        rows, columns = self._shape(variable)
        n = max(rows, columns)
        B, I = (
            fmpq_mat(n, n, [self.source.choice(self.pool.numbers) for _ in range(n * n)]),
            fmpq_mat(n, n) ** 0,
        )
        skew, rank = B - B.transpose(), self.source.randint(1, max(n - 1, 1))
        D = fmpq_mat(n, n, [int(i == j < rank) for i in range(n) for j in range(n)])
        Q = (I - skew) * (I + skew).inv() * (2 * D - I if self.source.random() < 0.5 else I)
        projections = [T * D * T.inv() for T in (B, Q) if T.det()]
        for A in (Q, *projections, *(2 * P - I for P in projections), D, I):
            ends = [i + 1 if "symmetric" in variable.traits else columns for i in range(rows)]
            entries = [
                A[i, j]
                for i in range(rows)
                for j in range(ends[i])
                if i == j or "diagonal" not in variable.traits
            ]
            yield from [parameters | {keys[0]: entries}] * (not variable.arguments)


@lru_cache(maxsize=2**8)
def _outside(tree: Tree) -> frozenset[Name]:
    """The names that stand outside every expectation."""
    if isinstance(tree, Name | Expectation | Number):
        return frozenset([tree] if isinstance(tree, Name) else [])
    return frozenset[Name]().union(*map(_outside, children(tree)))


def _powers(function: Variable) -> list[tuple[int, ...]]:
    degree = 5 if function.arguments == 1 else 3
    return [x for x in product(range(degree + 1), repeat=function.arguments) if sum(x) <= degree]


def _mirrored(triangle: Sequence[Real]) -> list[list[Real]]:
    places = range(isqrt(2 * len(triangle)))
    return [
        [triangle[max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] for j in places] for i in places
    ]


def _folded(numbers: list[Real], columns: int) -> Value:
    return Array([numbers[k : k + columns] for k in range(0, len(numbers), columns)]).value


def _is_zero(value: Real) -> bool:
    return bool(
        value == 0 if isinstance(value, fmpq) else value.contains(0) and value.rad() < arb("1e-60")
    )


def _holds(left: Array, sign: str, right: Array) -> bool:
    """False only if that is certain. A ball that is too wide to tell has no value."""
    pairs = list(
        zip(
            left.entries(),
            right.entries() * (len(left.entries()) // len(right.entries())),
            strict=True,
        )
    )
    gaps = [a - b for a, b in pairs]
    for gap, (a, _) in zip(gaps, pairs, strict=True):
        require_defined(
            isinstance(gap, fmpq)
            or not gap.contains(0)
            or gap.rad() < BLUR * (1 + abs(arb(a).mid())),
            "it is blurred",
        )
    if sign == "defined":
        return True
    apart = [bool(x > 0 or x < 0) for x in gaps]
    if sign == "=":
        return not any(apart)
    exact = all(isinstance(x, fmpq) for x in gaps)
    if sign in ("!=", "<", ">"):
        require_defined(
            exact or (any(apart) if sign == "!=" else all(apart)),
            "the sides are too close to order",
        )
    if sign == "!=":
        return any(apart)
    if sign in _ORDERS:
        return all(
            _ORDERS[sign](x if differs else ZERO, 0) for x, differs in zip(gaps, apart, strict=True)
        )
    size = left.shape[0]
    if sign == "diagonal":
        return not any(differs for k, differs in enumerate(apart) if k % (size + 1))
    require_defined(exact, "a matrix is irrational")
    rows = [gaps[k : k + size] for k in range(0, len(gaps), size)]
    if sign == "invertible":
        return bool(fmpq_mat(rows).det())
    terms = distributions.squares(
        [[(x + rows[j][i]) / 2 for j, x in enumerate(row)] for i, row in enumerate(rows)]
    )
    return (
        terms is not None
        and all(d > 0 for d, _ in terms)
        and (sign != "definite" or len(terms) == size)
    )
