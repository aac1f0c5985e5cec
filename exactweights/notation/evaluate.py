"""The one evaluator: the value of a tree in a model, with bounded work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from math import prod
from operator import add, mul
from typing import Any

from flint import arb, ctx, fmpq, fmpq_mat

from exactweights.notation import arrays, limits, scalars
from exactweights.notation.arrays import Array, Value, plus, times, transposed
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import Real, checked, require, require_defined, whole
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
    Expectation,
    Extent,
    Filled,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Size,
    Sum,
    Times,
    Transpose,
    Tree,
    Unit,
    names,
    walk,
)

MAX_ROWS = 12
MAX_STEPS = 200_000
_OF_MATRICES = ("tr", "det", "norm", "diag")
ZERO, ONE = fmpq(0), fmpq(1)

Local = Mapping[Name, Value]
_NOWHERE: Local = {}
Atoms = Sequence[tuple[fmpq, Mapping[Name, Value]]]  # probabilities, and deviations from the means


class ExhaustedError(UnreadableError):
    """The work that was allowed is used up. It is counted, so no machine decides otherwise."""


@dataclass
class Budget:
    steps: int = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise ExhaustedError("it takes too long to work out")


@dataclass(frozen=True)
class Model:
    """Values for the names. A random one has its mean, and `noise` has independent deviations.

    A function is called with the orders of its derivative and with its arguments.
    """

    values: Mapping[Name, Any] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)
    noise: Sequence[Atoms] = ()

    def length(self, size: Size) -> int:
        if isinstance(size, tuple):
            return sum(map(self.length, size))
        return 1 if size == 1 else self.sizes[size]

    def outcomes(self, about: frozenset[Name]) -> Iterator[tuple[fmpq, dict[Name, Value]]]:
        """Each joint value of these names, if they are random, with its probability."""
        sources = [atoms for atoms in self.noise if not about.isdisjoint(atoms[0][1])]
        for drawn in product(*sources):
            values: dict[Name, Value] = {}
            for _, deviations in drawn:
                for name in about.intersection(deviations):
                    values[name] = plus(values.get(name, self.values[name]), deviations[name])
            yield prod((p for p, _ in drawn), start=ONE), values


def evaluate(
    tree: Tree,
    model: Model,
    local: Local | None = None,
    budget: Budget | None = None,
) -> Value:
    """A number or an `Array`. `local` has values for indices, and for random names."""
    return Evaluation(model, budget or Budget()).value(tree, local)


@dataclass
class Evaluation:
    """It remembers values, so a changed copy of a tree costs only the path to the change."""

    model: Model
    budget: Budget
    expectations: dict[Any, Value] = field(default_factory=dict)
    known: dict[tuple[int, int], tuple[Tree, Local, Value]] = field(default_factory=dict)  # by id
    scopes: dict[tuple[int, Name, int], tuple[Local, Local]] = field(default_factory=dict)

    def value(self, tree: Tree, local: Local | None = None) -> Value:
        with ctx.workprec(scalars.PRECISION):
            return self.of(tree, local or _NOWHERE)

    def of(self, tree: Tree, local: Local) -> Value:
        if type(tree) is Number:
            return tree.value
        if type(tree) is Name:
            if tree in local:
                return local[tree]
            if tree not in self.model.values:
                raise UnreadableError(f"{tree} has no value here")
            return self.model.values[tree]
        if local and names(tree).isdisjoint(local):
            local = _NOWHERE
        if not (found := self.known.get(key := (id(tree), id(local)))):
            self.budget.spend(2)
            found = self.known[key] = tree, local, self._of(tree, local)
        return found[2]

    def _of(self, tree: Tree, local: Local) -> Value:
        match tree:  # the commonest first
            case Product(factors):
                return self._fold(times, [self.of(factor, local) for factor in factors])
            case Apply(function, arguments, orders):
                point = [self.of(argument, local) for argument in arguments]
                return checked(self.model.values[function](orders, point))
            case Sum(terms):
                return self._fold(plus, [self.of(term, local) for term in terms])
            case Negate(value):
                return arrays.negated(self.of(value, local))
            case Power(base, exponent):
                return self._power(self.of(base, local), self._real(exponent, local))
            case Fraction(top, bottom):
                value = self.of(top, local)
                return self._checked(times(value, scalars.reciprocal(self._real(bottom, local))))
            case Call(function, arguments):
                return self._call(function, [self.of(argument, local) for argument in arguments])
            case Transpose(value):
                return transposed(self.of(value, local))
            case Iterated():
                return self._iterated(tree, local)
            case Times(left, sign, right):
                return self._checked(times(self.of(left, local), self.of(right, local), sign))
            case Layout(rows, is_tuple):
                return _joined([[self.of(entry, local) for entry in row] for row in rows], is_tuple)
            case Constant("pi" | "e" as name):
                return arb.pi() if name == "pi" else arb.const_e()
            case Filled(kind, rows, columns):
                down, across = (range(self.model.length(size)) for size in (rows, columns))
                off, on = (
                    ONE if kind in kinds else ZERO for kinds in (("ones",), ("ones", "identity"))
                )
                return Array([[on if i == j else off for j in across] for i in down]).value
            case Unit(index, size):
                k, places = whole(self.of(index, local)), range(1, self.model.length(size) + 1)
                require_defined(k in places, "an index is out of range")
                return Array([[ONE if i == k else ZERO] for i in places]).value
            case Extent(size):
                return fmpq(self.model.length(size))
            case Expectation(value):
                return self._expectation(value, local)
        raise UnreadableError("it holds notation that has no value here")

    def _within(self, local: Local, index: Name, k: int) -> Local:
        """The same object each time, so that the terms of a sum are remembered too."""
        if (key := (id(local), index, k)) not in self.scopes:
            self.scopes[key] = local, {**local, index: fmpq(k)}
        return self.scopes[key][1]

    def _real(self, tree: Tree, local: Local) -> Real:
        value = self.of(tree, local)
        require(not isinstance(value, Array), "a matrix or tuple stands where a number should")
        return value

    def _checked(self, value: Value) -> Value:
        if not isinstance(value, Array):
            return checked(value)
        self.budget.spend(len(entries := value.entries()) // 2)
        checked(entries[0]), checked(entries[-1])
        return value

    def _fold(self, join: Callable[[Value, Value], Value], values: list[Value]) -> Value:
        if len(values) < 8 and Array not in map(type, values):  # too few to grow far
            return checked(reduce(add if join is plus else mul, values))
        return reduce(lambda a, b: self._checked(join(a, b)), values)

    def _power(self, base: Value, exponent: Real) -> Value:
        if not isinstance(base, Array):
            return scalars.power(base, exponent)
        count, size = whole(exponent), len(arrays.diagonal(base))
        require(count is not None and abs(count) <= 64, "this matrix power is not understood")
        assert count is not None
        identity = Array([[fmpq(int(i == j)) for j in range(size)] for i in range(size)])
        return self._fold(
            times, [self._inverse(base) if count < 0 else base] * abs(count) or [identity]
        )

    def _inverse(self, A: Array) -> Array:
        if all(isinstance(x, fmpq) for x in A.entries()):
            require_defined((exact := fmpq_mat(A.rows)).det(), "it divides by zero")
            return Array(exact.inv().tolist())
        determinant, adjugate = arrays.determinant_and_adjugate(A)
        return Array.of(times(adjugate, scalars.reciprocal(determinant)))

    def _call(self, function: str, values: list[Value]) -> Value:
        if function not in _OF_MATRICES and Array not in map(type, values):
            return scalars.function(function, *values)
        A = Array.of(values[0])
        if function == "abs" and A.shape != (1, 1):
            function = "norm" if 1 in A.shape else "det"
        match function:
            case "tr":
                return self._fold(plus, arrays.diagonal(A))
            case "det":
                self.budget.spend(len(arrays.diagonal(A)) ** 2)
                exact = all(isinstance(x, fmpq) for x in A.entries())
                return checked(
                    fmpq_mat(A.rows).det() if exact else arrays.determinant_and_adjugate(A)[0]
                )
            case "norm":
                require(1 in A.shape, "this norm is not understood")
                return scalars.power(checked(arrays.dot(A.entries(), A.entries())), fmpq(1, 2))
            case "diag":
                x = A.entries()
                return Array(
                    [[a if i == j else ZERO for j in range(len(x))] for i, a in enumerate(x)]
                ).value
        raise UnreadableError("a matrix or tuple stands where a number should")

    def _iterated(self, tree: Iterated, local: Local) -> Value:
        def at(x: Real) -> Value:
            return self.of(tree.body, {**local, tree.index: x})

        low, high = (self._end(end, local) for end in (tree.low, tree.high))
        if tree.kind == "integral":
            is_finite = not (isinstance(low, float) or isinstance(high, float))
            if is_finite and (order := limits.degree(tree.body, tree.index)) is not None:
                return checked(limits.of_polynomial(at, low, high, order))
            steps = any(getattr(x, "function", "") in ("floor", "ceil") for x in walk(tree.body))
            require(not steps, "an integrand has steps, which an estimate may miss")
            return limits.integral(at, low, high)
        require_defined(whole(low) is not None, "a sum starts at no whole number")
        if high == limits.INFINITY and tree.kind == "sum":
            self.budget.spend(2_000)  # for the extrapolation
            return limits.series(at, int(low))
        require_defined(whole(high) is not None and high >= low - 1, "a sum ends before it starts")
        self.budget.spend(int(high - low) + 1)
        skipped = tree.skipping and self.of(tree.skipping, local)
        places = (k for k in range(int(low), int(high) + 1) if k != skipped)
        values = [self.of(tree.body, self._within(local, tree.index, k)) for k in places]
        for part in (
            () if values else walk(tree.body)
        ):  # 1/n has no value at 0, in a sum or before it
            if isinstance(part, Fraction) and names(part.bottom) <= names(tree):
                scalars.reciprocal(self._real(part.bottom, local))
        if tree.kind == "product":
            return self._fold(times, values or [ONE])
        if values:
            return self._fold(plus, values)
        try:  # a term from elsewhere shows the shape of the zero
            return times(ZERO, at(ONE))
        except scalars.UndefinedError:
            return ZERO

    def _end(self, tree: Tree, local: Local) -> Real:
        return limits.ENDLESS.get(tree) or self._real(tree, local)

    def _expectation(self, tree: Tree, local: Local) -> Value:
        about, random = names(tree), {x for atoms in self.model.noise for x in atoms[0][1]}
        key = tree, tuple(str(local.get(name)) for name in about - random)
        if key not in self.expectations:
            outcomes = self.model.outcomes(about)
            parts = [times(p, self.of(tree, {**local, **values})) for p, values in outcomes]
            self.expectations[key] = self._fold(plus, parts)
        return self.expectations[key]


def _joined(blocks: list[list[Value]], is_tuple: bool) -> Value:
    require(max(len(blocks), len(blocks[0])) <= MAX_ROWS or is_tuple, "a matrix is too large")
    plain = all(Array not in map(type, row) for row in blocks)
    require(plain or not is_tuple, "a matrix or tuple stands where a number should")
    rows = []
    for strip in ([Array.of(block).rows for block in row] for row in blocks):
        require(len(set(map(len, strip))) == 1, "its blocks do not fit")
        rows += [[x for part in parts for x in part] for parts in zip(*strip, strict=True)]
    require(len(set(map(len, rows))) == 1, "its blocks do not fit")
    return Array(rows, is_tuple).value
