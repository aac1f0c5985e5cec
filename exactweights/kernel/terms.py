"""Real matrix expressions of any size, kept multiplied out so that equal ones look the same.

A term is a sum of monomials with rational coefficients. A monomial is some factors, which commute
with everything, times one word: a product of symbols, whose order matters. A factor is the trace
of a word, such as the 1x1 word v'Mv.
A dimension is 1, or a name such as "m" that stands for any whole number from 1 up.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul
from typing import Literal, Union

Dimension = str | Literal[1]
Shape = tuple[Dimension, Dimension]
SCALAR: Shape = (1, 1)


class ProofError(Exception):
    """The kernel refuses a step."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise ProofError(failure)


@dataclass(frozen=True)
class Symbol:
    """A variable, a column of ones, the pseudo-inverse of a term, or a column's diagonal matrix."""

    kind: Literal["variable", "symmetric variable", "ones", "pinv", "diag"]
    name: str
    shape: Shape
    argument: "Term | None" = None

    def __post_init__(self) -> None:
        require(type(self.kind) is type(self.name) is str, "a symbol's kind and name are strings")
        require(type(self.shape) is tuple and _shape(*self.shape), "a shape is two dimensions")
        require(self.kind != "symmetric variable" or len(set(self.shape)) == 1, "it is not square")

    def __hash__(self) -> int:
        return hash(self.name)  # only for speed: equality still compares every field

    def __str__(self) -> str:
        return self.name if self.argument is None else f"{self.kind}({self.argument})"


Letter = tuple[Symbol, bool]  # a symbol, and whether it is transposed
Word = tuple[Letter, ...]  # the empty word is the identity
Factor = frozenset[Word]  # the words that plainly have one trace: transposed, or rotated
Monomial = tuple[frozenset[tuple[Factor, int]], Word]  # factors with their powers, and a word
Operand = Union["Term", int, Fraction]


@dataclass(frozen=True, init=False)
class Term:
    shape: Shape
    monomials: frozenset[tuple[Monomial, Fraction]]  # distinct, with nonzero coefficients

    def __init__(self) -> None:
        raise TypeError("a term is built from variables and numbers, by the functions of this file")

    def __add__(self, other: Operand) -> "Term":
        other = term(other)
        require(self.shape == other.shape, f"cannot add shapes {self.shape} and {other.shape}")
        return _sum(self.shape, [*self.monomials, *other.monomials])

    def __mul__(self, other: Operand) -> "Term":
        """The matrix product; a 1x1 term scales one of any shape."""
        if not isinstance(other, Term | int | Fraction):
            return NotImplemented
        if not isinstance(other, Term):
            number = rational(other)
            return _sum(self.shape, ((monomial, c * number) for monomial, c in self.monomials))
        other = term(other)
        if SCALAR in (self.shape, other.shape):
            shape = other.shape if self.shape == SCALAR else self.shape
        else:
            require(
                self.shape[1] == other.shape[0], f"cannot multiply {self.shape} by {other.shape}"
            )
            shape = self.shape[0], other.shape[1]
        products = (
            (_monomial([*f, *g], u + v), a * b)
            for (f, u), a in self.monomials
            for (g, v), b in other.monomials
        )
        return _sum(shape, products)

    @property
    def T(self) -> "Term":
        flipped = (((factors, _transpose(word)), c) for (factors, word), c in self.monomials)
        return _sum((self.shape[1], self.shape[0]), flipped)

    def __rmul__(self, other: int | Fraction) -> "Term":
        return self * rational(other)

    def __radd__(self, other: int | Fraction) -> "Term":
        return term(other) + self

    def __truediv__(self, number: int | Fraction) -> "Term":
        return self * (1 / rational(number))

    def __pow__(self, power: int) -> "Term":
        require(type(power) is int and power >= 0, f"{power!r} is no whole power")
        require(power == 1 or self.shape[0] == self.shape[1], "only a square has powers")
        return reduce(mul, [self] * power, identity(self.shape[0]) if power != 1 else term(1))

    __matmul__ = __mul__

    def __neg__(self) -> "Term":
        return -1 * self

    def __sub__(self, other: Operand) -> "Term":
        return self + -term(other)

    def __rsub__(self, other: int | Fraction) -> "Term":
        return term(other) - self

    def symbols(self) -> Iterator[Symbol]:
        """Every symbol in the term, those inside other symbols included."""
        for (factors, word), _ in self.monomials:
            for symbol, _ in sum((next(iter(factor)) for factor, _ in factors), word):
                yield symbol
                if symbol.argument is not None:
                    yield from symbol.argument.symbols()

    def substitute(
        self, values: Mapping[Symbol, "Term"], sizes: Mapping[Dimension, Dimension] | None = None
    ) -> "Term":
        """Replace variables by terms, and the names of dimensions by others, all at once."""
        require(1 not in (sizes or {}), "only a named dimension can be replaced")

        def resized(shape: Shape) -> Shape:
            return _shape(*((sizes or {}).get(size, size) for size in shape))

        def letter(symbol: Symbol, transposed: bool) -> Term:
            if symbol.argument is not None:
                build = pinv if symbol.kind == "pinv" else diag
                value = build(symbol.argument.substitute(values, sizes))
            else:
                value = term(values.get(symbol, _of(replace(symbol, shape=resized(symbol.shape)))))
            require(
                value.shape == resized(symbol.shape), f"{symbol} needs a value of the same shape"
            )
            return value.T if transposed else value

        def product(word: Word, rows: Dimension) -> Term:
            return reduce(mul, (letter(*item) for item in word), identity(rows))

        shape, parts = resized(self.shape), list[tuple[Monomial, Fraction]]()
        for (factors, word), coefficient in self.monomials:
            part = coefficient * product(word, shape[0])
            for factor, power in factors:
                inner = next(iter(factor))
                part *= trace(product(inner, resized(shape_of(inner[0]))[0])) ** power
            parts += part.monomials
        return _sum(shape, parts)

    def sides(self) -> tuple["Term", "Term"]:
        """Two terms with positive coefficients, whose difference this is."""
        left = _sum(self.shape, (item for item in self.monomials if item[1] > 0))
        return left, left - self

    def __repr__(self) -> str:
        """
        >>> M, w = symmetric("M", "m"), variable("w", "m")
        >>> (w - ones("m")).T * M * w / 2 + trace(M * M)
        -1/2 1^T M w + tr(M M) + 1/2 w^T M w
        """
        text = ""
        for name, c in sorted((spelled(m, self.shape), c) for m, c in self.monomials):
            number = f"{abs(c)} " if abs(c) != 1 or not name else ""
            text += f" {'-' if c < 0 else '+'} {number}{name}".rstrip()
        return text[3:] if text.startswith(" +") else text.replace(" - ", "-", 1) or "0"


@lru_cache(maxsize=2**16)
def spelled(monomial: Monomial, shape: Shape = SCALAR) -> str:
    def of(word: Word) -> str:
        return " ".join(_raised(str(s), "T") if flip else str(s) for s, flip in word)

    (factors, word), parts = monomial, []
    for factor, power in factors:
        first = next(iter(factor))
        text = min(map(of, factor), key=lambda x: (x.count("^T"), x))
        if shape_of(first[0])[0] != 1:
            text = f"tr({text})"
        elif first[1:] and (len(factors) > 1 or power > 1 or shape != SCALAR):
            text = f"({text})"
        parts.append(text if power == 1 else _raised(text, str(power)))
    return " ".join([*sorted(parts), *([of(word) or "I"] if shape != SCALAR else [])])


def _raised(text: str, power: str) -> str:
    return f"({text})^{power}" if "^" in text and text[-1] != ")" else f"{text}^{power}"


def term(value: Operand) -> Term:
    if type(value) is Term:
        return value
    return _sum(SCALAR, [((frozenset(), ()), rational(value))])


def rational(value: object) -> Fraction:
    """The one way in for a number. A Fraction may hold NumPy's integers, which overflow."""
    require(type(value) in (int, Fraction), f"{value!r} is not an exact number")
    assert isinstance(value, int | Fraction)
    require(type(value.numerator) is type(value.denominator) is int, "use Python's own integers")
    return Fraction(value)


def zero(shape: Shape) -> Term:
    return _sum(_shape(*shape), [])


def identity(size: Dimension) -> Term:
    return _sum(_shape(size, size), term(1).monomials)


def variable(name: str, rows: Dimension = 1, columns: Dimension = 1) -> Term:
    return _of(Symbol("variable", name, _shape(rows, columns)))


def symmetric(name: str, size: Dimension) -> Term:
    """A variable that ranges over symmetric matrices only."""
    return _of(Symbol("symmetric variable", name, _shape(size, size)))


def ones(size: Dimension) -> Term:
    return _of(Symbol("ones", "1", _shape(size, 1)))


def pinv(argument: Term) -> Term:
    """The Moore-Penrose pseudo-inverse. Nothing is known of it but what `rules.penrose` says."""
    argument = term(argument)
    return _of(Symbol("pinv", "pinv", (argument.shape[1], argument.shape[0]), argument))


def diag(column: Term) -> Term:
    """The diagonal matrix of a column. It is linear, and `rules.diagonal` says the rest."""
    size, width = term(column).shape
    require(width == 1 and size != 1, "only a column has a diagonal matrix")
    parts: list[tuple[Monomial, Fraction]] = []
    for (factors, word), c in column.monomials:
        bare = _sum(column.shape, [((frozenset(), word), Fraction(1))])
        letters = (
            () if bare == ones(size) else ((Symbol("diag", "diag", (size, size), bare), False),)
        )
        parts.append(((factors, letters), c))
    return _sum((size, size), parts)


def trace(square: Term) -> Term:
    size, width = term(square).shape
    require(size == width, "only a square has a trace")
    if size == 1:
        return term(square)
    parts = []
    for (factors, word), c in square.monomials:
        word = word or _letters(ones(size)) + _transpose(_letters(ones(size)))  # tr I = tr 11'
        turns = [word[k:] + word[:k] for k in range(len(word))]
        closed = [turn for turn in turns if shape_of(turn[0])[0] == 1]
        cycle = [] if closed else [(frozenset([*turns, *map(_transpose, turns)]), 1)]
        parts.append((_monomial([*factors, *cycle], closed[0] if closed else ()), c))
    return _sum(SCALAR, parts)


def shape_of(letter: Letter) -> Shape:
    (rows, columns), transposed = letter[0].shape, letter[1]
    return (columns, rows) if transposed else (rows, columns)


def name_of(value: Term) -> Symbol:
    """The symbol of a term that is one bare variable."""
    for symbol in value.symbols():
        if symbol.kind.endswith("variable") and value == _of(symbol):
            return symbol
    raise ProofError("a variable is needed here, not an expression")


def _shape(rows: Dimension, columns: Dimension) -> Shape:
    for size in (rows, columns):
        require(type(size) is str or (type(size) is int and size == 1), f"{size!r} is no dimension")
    return rows, columns


def _of(symbol: Symbol) -> Term:
    return _sum(symbol.shape, [(_monomial([], ((symbol, False),)), Fraction(1))])


def _letters(value: Term) -> Word:
    return next(iter(value.monomials))[0][1]


def _sum(shape: Shape, monomials: Iterable[tuple[Monomial, Fraction]]) -> Term:
    totals: dict[Monomial, Fraction] = {}
    for monomial, coefficient in monomials:
        known = totals.get(monomial)
        totals[monomial] = coefficient if known is None else known + coefficient
    result = object.__new__(Term)
    object.__setattr__(result, "shape", shape)
    object.__setattr__(result, "monomials", frozenset(item for item in totals.items() if item[1]))
    return result


def _transpose(word: Word) -> Word:
    return tuple(
        (s, not flag and s.kind not in ("symmetric variable", "diag")) for s, flag in reversed(word)
    )


def _monomial(factors: list[tuple[Factor, int]], word: Word) -> Monomial:
    """Move each stretch of the word that is 1x1, such as the v'x in uv'xy', to the factors.

    Such a stretch runs from a letter of one row to the next letter of one column.
    """
    powers: dict[Factor, int] = {}
    for factor, power in factors:
        powers[factor] = powers.get(factor, 0) + power
    kept: list[Letter] = []
    opened = None  # where the current stretch began, with a letter of one row
    for symbol, transposed in word:
        rows, columns = reversed(symbol.shape) if transposed else symbol.shape
        opened = len(kept) if rows == 1 else opened
        kept.append((symbol, transposed))
        if columns == 1 and opened is not None:
            stretch = tuple(kept[opened:])
            factor = frozenset({stretch, _transpose(stretch)})
            powers[factor] = powers.get(factor, 0) + 1
            kept, opened = kept[:opened], None
    return frozenset(powers.items()), tuple(kept)
