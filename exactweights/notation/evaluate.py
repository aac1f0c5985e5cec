"""The value of an expression's tree, in one of several kinds of number, with bounded work."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import fmpq

from exactweights.notation.grammar import Node, Number, Tree, is_op, walk
from exactweights.notation.macros import UnreadableError

MAX_BITS = 100_000  # in any value on the way
MAX_FACTORIAL = 5_000
MAX_ROWS = 12

Scalar = Any  # an fmpq, an mpmath interval or a SymPy expression


class IrrationalError(Exception):
    """The value is not rational, or not plainly so."""


@dataclass(frozen=True)
class Array:
    rows: list[list[Scalar]]
    is_tuple: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def entries(self) -> list[Scalar]:
        return [x for row in self.rows for x in row]

    def map(self, change: Callable[[Scalar], Scalar]) -> "Array":
        return Array([list(map(change, row)) for row in self.rows], self.is_tuple)

    def transposed(self) -> "Array":
        return Array(list(map(list, zip(*self.rows, strict=True))))


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnreadableError(reason)


class Rationals:
    """Evaluates in rationals. Subclasses change the kind of number, and nothing of the notation.

    `reading` names a second way to read ambiguous notation. `values` gives the variables, and
    moves printed decimals, each by its text.
    """

    def __init__(self, reading: str = "", values: Mapping[str, fmpq] | None = None) -> None:
        self.reading, self.values = reading, values or {}

    # The kind of number

    def lift(self, value: fmpq) -> Scalar:
        return value

    def variable(self, name: str) -> Scalar:
        if name not in self.values:
            raise IrrationalError
        return self.lift(self.values[name])

    def checked(self, value: Scalar) -> Scalar:
        require(value.height_bits() <= MAX_BITS, "its value is too large to work out")
        return value

    def reciprocal(self, value: Scalar) -> Scalar:
        require(value != 0, "it divides by zero")
        return 1 / value

    def whole_power(self, base: Scalar, power: int) -> Scalar:
        require((base.height_bits() - 1) * power <= MAX_BITS, "its value is too large to work out")
        return base ** (power if abs(base) not in (0, 1) else min(power, 2 + power % 2))

    def real_power(self, base: Scalar, power: Scalar) -> Scalar:
        require(power.q <= MAX_BITS and (base >= 0 or power.q % 2), "it is not a real number")
        root = fmpq(abs(base.p).root(power.q), base.q.root(power.q))
        if root ** int(power.q) != abs(base):
            raise IrrationalError
        return self._power(-root if base < 0 else root, int(power.p))

    def function(self, name: str, value: Scalar) -> Scalar:
        if name not in ("abs", "floor", "ceil"):
            raise IrrationalError
        return abs(value) if name == "abs" else fmpq(getattr(value, name)())

    # The notation

    def __call__(self, tree: Tree) -> Scalar | Array:
        if isinstance(tree, Number):
            if self.reading == "comma" and tree.text.count(",") == 1 and tree.unit == 1:
                return self.lift(tree.value / 1000)
            if self.reading == "points" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", tree.text):
                return self.lift(tree.value * 1000)
            return self.lift(self.values.get(tree.text, tree.value) if tree.unit else tree.value)
        return getattr(self, f"_on_{_BRACKETS.get(tree.op, tree.op)}")(*tree.args)

    def scalar(self, tree: Tree) -> Scalar:
        value = self(tree)
        require(not isinstance(value, Array), "a matrix or tuple stands where a number should")
        return value

    def _rational(self, tree: Tree) -> fmpq | None:
        """The value of a count or an exponent, which is never taken to be rounded."""
        try:
            value: fmpq = Rationals(self.reading).scalar(tree)
        except IrrationalError:
            return None
        return value

    def _count(self, tree: Tree) -> int:
        value = self._rational(tree)
        require(value is not None and value.q == 1 and value >= 0, "a count is not a whole number")
        return int(value.p)  # type: ignore[union-attr]

    def _on_name(self, name: str) -> Scalar:
        return self.variable(name)

    def _on_round_brackets(self, tree: Tree) -> Scalar | Array:
        return self(tree)

    def _on_square_brackets(self, tree: Tree) -> Scalar | Array:
        return self._on_floor(tree) if self.reading == "floor" else self(tree)

    def _on_floor(self, tree: Tree) -> Scalar:
        return self.function("floor", self.scalar(tree))

    def _on_ceil(self, tree: Tree) -> Scalar:
        return self.function("ceil", self.scalar(tree))

    def _on_negate(self, tree: Tree) -> Scalar | Array:
        return self._times(self.lift(fmpq(-1)), self(tree))

    def _on_percent(self, tree: Tree) -> Scalar:
        return self.scalar(tree) * self.lift(fmpq(1, 1 if self.reading == "percent" else 100))

    def _on_degree(self, tree: Tree) -> Scalar:
        return self._radians(self.scalar(tree)) if self.reading == "radians" else self.scalar(tree)

    def _radians(self, degrees: Scalar) -> Scalar:
        return degrees * self.variable("pi") * self.lift(fmpq(1, 180))

    def _on_sum(self, *trees: Tree) -> Scalar | Array:
        return reduce(self._plus, map(self, trees))

    def _plus(self, a: Scalar | Array, b: Scalar | Array) -> Scalar | Array:
        if not isinstance(a, Array) and not isinstance(b, Array):
            return self.checked(a + b)
        fits = isinstance(a, Array) and isinstance(b, Array) and a.shape == b.shape
        require(fits, "it adds things of different shapes")
        return Array(
            [list(map(self._plus, *rows)) for rows in zip(a.rows, b.rows, strict=True)], a.is_tuple
        )

    def _on_juxtapose(self, *trees: Tree) -> Scalar | Array:
        return reduce(self._times, map(self, trees))

    def _on_mixed(self, whole: Tree, part: Tree) -> Scalar:
        a, b = self.scalar(whole), self.scalar(part)
        return a * b if self.reading == "mixed" else a + b

    def _on_term(self, first: Tree, *rest: Any) -> Scalar | Array:
        value = self(first)
        for sign, tree in zip(rest[::2], rest[1::2], strict=True):
            if sign != "/":
                value = self._times(value, self(tree), sign)
            elif is_op(tree, "juxtapose") and self.reading != "slash":  # 1/2(3) is (1/2)(3)
                value = self._times(value, self.reciprocal(self.scalar(tree.args[0])))
                value = self._times(value, self._on_juxtapose(*tree.args[1:]))
            else:
                value = self._times(value, self.reciprocal(self.scalar(tree)))
        return value

    def _on_fraction(self, top: Tree, bottom: Tree) -> Scalar | Array:
        return self._times(self(top), self.reciprocal(self.scalar(bottom)))

    def _times(self, a: Scalar | Array, b: Scalar | Array, sign: str = "") -> Scalar | Array:
        if not isinstance(a, Array):
            return (
                b.map(lambda x: self.checked(a * x))
                if isinstance(b, Array)
                else self.checked(a * b)
            )
        if not isinstance(b, Array):
            return self._times(b, a)
        if sign == "." and a.shape == b.shape and 1 in a.shape:
            return self._dot(a.entries(), b.entries())
        if sign == "x" and a.shape == b.shape and len(a.entries()) == 3:
            u, v = a.entries() * 2, b.entries() * 2
            cross = [self.checked(u[i] * v[i + 1] - u[i + 1] * v[i]) for i in (1, 2, 3)]
            return Array([cross], a.is_tuple) if a.shape[0] == 1 else Array([cross]).transposed()
        fits = a.shape[1] == b.shape[0] and sign != "*" and not (a.is_tuple and b.is_tuple)
        require(fits, "it multiplies matrices or tuples in a way that is not understood")
        return Array([[self._dot(row, column) for column in b.transposed().rows] for row in a.rows])

    def _dot(self, a: list[Scalar], b: list[Scalar]) -> Scalar:
        return reduce(self._plus, map(self._times, a, b))

    def _power(self, base: Scalar, power: int) -> Scalar:
        require(power or base != 0, "it holds zero to the power zero")
        return self.whole_power(base if power >= 0 else self.reciprocal(base), abs(power))

    def _on_power(self, base: Tree, exponent: Tree) -> Scalar | Array:
        value, power = self(base), self._rational(exponent)
        whole = int(power.p) if power is not None and power.q == 1 else None
        if not isinstance(value, Array):
            if whole is not None:
                return self._power(value, whole)
            return self.real_power(
                value, self.scalar(exponent) if power is None else self.lift(power)
            )
        require(
            whole and abs(whole) <= 64 and len(set(value.shape)) == 1,
            "this matrix power is not understood",
        )
        assert whole
        return reduce(
            self._times,
            [value if whole > 0 else self._determinant_and_inverse(value)[1]] * abs(whole),
        )

    def _on_root(self, tree: Tree, index: Tree) -> Scalar:
        return self.real_power(
            self.scalar(tree), self.reciprocal(self.lift(fmpq(self._count(index))))
        )

    def _on_factorial(self, tree: Tree) -> Scalar:
        count = self._count(tree)
        require(count <= MAX_FACTORIAL, "its value is too large to work out")
        return self.lift(fmpq(math.factorial(count)))

    def _on_binomial(self, top: Tree, bottom: Tree) -> Scalar:
        n, k = self._count(top), self._count(bottom)
        require(min(k, n - k) * n.bit_length() <= MAX_BITS, "its value is too large to work out")
        return self.lift(fmpq(math.comb(n, k)))

    def _on_tuple(self, *trees: Tree) -> Array:
        return Array([list(map(self.scalar, trees))], is_tuple=True)

    def _on_matrix(self, *rows: Node) -> Scalar | Array:
        if self.reading == "binomial" and [len(row.args) for row in rows] == [1, 1]:
            return self._on_binomial(*(row.args[0] for row in rows))
        require(max(len(rows), len(rows[0].args)) <= MAX_ROWS, "a matrix is too large")
        return Array([list(map(self.scalar, row.args)) for row in rows])

    def _on_transpose(self, tree: Tree) -> Array:
        value = self(tree)
        require(isinstance(value, Array), "it transposes something that is not written out")
        return value.transposed()

    def _on_abs(self, tree: Tree) -> Scalar:
        value = self(tree)
        if not isinstance(value, Array):
            return self.function("abs", value)
        return self._length(value) if 1 in value.shape else self._determinant(value)

    def _on_norm(self, tree: Tree) -> Scalar:
        return self._length(self(tree))

    def _length(self, value: Scalar | Array) -> Scalar:
        require(isinstance(value, Array) and 1 in value.shape, "this norm is not understood")
        return self.real_power(self._dot(value.entries(), value.entries()), self.lift(fmpq(1, 2)))

    def _determinant(self, value: Scalar | Array) -> Scalar:
        require(isinstance(value, Array) and len(set(value.shape)) == 1, "a matrix is not square")
        return self._determinant_and_inverse(value, invert=False)[0]

    def _determinant_and_inverse(self, A: Array, invert: bool = True) -> tuple[Scalar, Array]:
        """The determinant and the inverse, by Faddeev and LeVerrier: no pivot has to be chosen."""
        n, zero = A.shape[0], self.lift(fmpq(0))
        B, c = A.map(lambda _: zero), self.lift(fmpq(1))
        product: Any = B
        for k in range(1, n + 1):
            B = Array(
                [
                    [x + c if i == j else x for j, x in enumerate(r)]
                    for i, r in enumerate(product.rows)
                ]
            )
            product = self._times(A, B)
            c = reduce(self._plus, (product.rows[i][i] for i in range(n))) * self.lift(fmpq(-1, k))
        return c if n % 2 == 0 else -c, B.map(lambda x: -x * self.reciprocal(c)) if invert else B

    def _on_call(self, name: str, tree: Tree, base: Tree | None) -> Scalar:
        if name == "det":
            return self._determinant(self(tree))
        if name == "tr":
            A = self(tree)
            require(isinstance(A, Array) and len(set(A.shape)) == 1, "a matrix is not square")
            return reduce(self._plus, (row[i] for i, row in enumerate(A.rows)))
        if name in ("min", "max", "gcd"):
            require(is_op(tree, "tuple"), f"{name} needs a list of numbers")
            values = list(map(self._rational, tree[1]))  # type: ignore[arg-type]
            require(None not in values, f"{name} is taken only of rationals")
            return self.lift(reduce({"min": min, "max": max, "gcd": fmpq.gcd}[name], values))  # type: ignore
        value = self.scalar(tree)
        if name in ("sin", "cos", "tan"):
            marked = self.reading != "radians" and any(is_op(part, "degree") for part in walk(tree))
            return self.function(
                name, self._radians(value) if marked or self.reading == "degrees" else value
            )
        if name.startswith("arc") and self.reading == "degrees":
            return self.function(name, value) * self.reciprocal(self._radians(self.lift(fmpq(1))))
        if name == "log" and (base or self.reading in _BASES):
            below = self.scalar(base) if base else self.lift(fmpq(_BASES[self.reading]))
            return self.function("ln", value) * self.reciprocal(self.function("ln", below))
        return self.function("ln" if name == "log" else name, value)


_BRACKETS = {"(": "round_brackets", "[": "square_brackets"}
_BASES = {"base 2": 2, "base 10": 10}
