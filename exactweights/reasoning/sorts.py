"""Which names are scalars, vectors, matrices or random: each assignment that fits the statement.

Declarations come first, then use. Where both are silent, a capital may be a matrix and a small
letter a vector, and every such reading counts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, pairwise, product

from exactweights.notation.limits import is_estimated
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Call,
    Filled,
    Fraction,
    Iterated,
    Name,
    Negate,
    Power,
    Product,
    Transpose,
    Tree,
    children,
    names,
    walk,
)
from exactweights.reasoning.dimensions import MisfitError
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.shapes import Shaper
from exactweights.reasoning.statement import (
    FAMILY,
    MOMENTS,
    NONSCALAR,
    PARAMETERS,
    Statement,
    outside_moments,
)
from exactweights.reasoning.typed import Typed

MAX_TRIED = 600
MAX_FITTING = 8

Choices = list[tuple[str, int]]  # sorts, each with how far-fetched it is


@dataclass(frozen=True)
class Assignment:
    statement: Statement
    sorts: Mapping[Name, str]
    random: frozenset[Name]
    integers: frozenset[Name]

    def typed(self, ties: Mapping[str, str] | None = None, transposed: bool = False) -> Typed:
        return Shaper(self.statement, self.sorts, self.random, self.integers, transposed).typed(
            ties
        )

    def sort(self, name: Name) -> str:
        return "random " * (name in self.random) + self.sorts[name]


def fitting(statement: Statement, transposed: bool = False) -> list[Assignment]:
    """Those that fit, and are the least far-fetched; the most general first."""
    uses = _Uses(statement)
    options = [
        (
            0,
            sum(cost for _, cost in picked),
            dict(zip(uses.names, (x for x, _ in picked), strict=True)),
            random,
        )
        for random in uses.random_sets()
        for picked in islice(product(*(uses.choices(x, x in random) for x in uses.names)), 20_000)
    ]
    options.sort(key=lambda option: option[1])
    found: list[Assignment] = []
    least, failures = 0, []
    for k, (_, cost, sorts, random) in enumerate(options):
        if found and cost > least:
            break
        require(
            k < MAX_TRIED and len(found) <= MAX_FITTING,
            "too many sorts are open; declare which names are scalars, vectors or matrices",
        )
        assignment = Assignment(statement, sorts, random, uses.integers)
        try:
            assignment.typed(transposed=transposed)
        except MisfitError as error:
            failures.append(error)
        else:
            found, least = [*found, assignment], cost
    if not found:
        raise failures[0]
    return found


class _Uses:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        parts = statement.parts
        self.names = sorted({x for x in parts if isinstance(x, Name)}, key=str)
        self.wide = {
            x for x in self.names if x.bold or statement.has(x, *NONSCALAR) or x in statement.shapes
        }
        self.narrow: set[Tree | None] = set()  # no vectors
        self.scalars: set[Tree | None] = set()
        self.after_capitals: set[Tree] = set()
        self.coefficients: set[Tree] = set()  # as in Ax
        self.inverted: set[Name] = set()  # as in (X'X)^-1
        self.averaged: set[Name] = set()
        self.alone: set[Tree | None] = set()
        self.sizes = {Name(x) for shape in statement.shapes.values() for x in shape}  # and indices
        counts: set[Name] = set()
        for part in parts:
            match part:
                case Transpose(value):
                    self.wide |= {x for x in [_subject(value)] if x}
                case Power(base, exponent):
                    self.narrow.add(_subject(base))
                    if isinstance(base, Product) and isinstance(exponent, Negate):
                        self.inverted |= names(base)
                    self.scalars |= (
                        names(exponent)
                        if not any(isinstance(x, Transpose | Call) for x in walk(exponent))
                        else set()
                    )
                    usual = {x for x in names(exponent) if str(x) in "ijklmnN"}
                    counts |= {x for x in usual if not statement.has(x, "scalar")}
                case Fraction(_, bottom):
                    self.scalars.add(_subject(bottom))
                case Product(factors):
                    self.after_capitals |= {b for a, b in pairwise(factors) if is_capital(a)}
                    self.coefficients |= {getattr(x, "value", x) for x in factors[:-1]}
                case Iterated(kind, index, low, high):
                    self.scalars.add(index)
                    self.scalars |= names(part) if is_estimated(part) else set()
                    self.sizes |= names(low) | names(high) if kind != "integral" else set()
                case Apply(function):
                    self.scalars.add(function)
                case Call("entry", (base, *indices)):
                    self.wide |= {
                        x for x in [base] if isinstance(x, Name) and FAMILY not in x.subscript
                    }
                    self.sizes |= frozenset[Name]().union(*map(names, indices))
                case Call("factorial" | "binomial" | "gcd"):
                    counts |= names(part)
                case Call("tr" | "det" | "norm" | "norm F" | "inner" | "diag", arguments) if (
                    len(arguments) < 2 or part.function == "inner"
                ):
                    self.wide |= {x for x in map(_subject, arguments) if x}
                case Call(function, arguments) if function in MOMENTS:
                    self.averaged |= names(part)
                    self.alone |= set(map(_subject, arguments))
        counts |= self.sizes
        whole = {x for x in self.names if statement.has(x, "integer", "natural")}
        self.integers = frozenset(
            whole | {x for x in counts if not statement.has(x, "scalar") or str(x) in "ijklmnN"}
        )
        self.scalars |= self.integers
        structure = any(
            isinstance(x, Filled | Transpose) or getattr(x, "function", "") in ("tr", "det")
            for x in parts
        )
        self.has_matrices = bool(self.wide) or structure

    def random_sets(self) -> list[frozenset[Name]]:
        has = self.statement.has
        declared = {x for x in self.names if has(x, "random")}
        # A whole number is a constant, unless it is a capital or is alone in a moment.
        fixed = {x for x in self.integers if not (is_capital(x) or x in self.alone)} | self.sizes
        open_ = [x for x in self.names if not has(x, "constant", "random") and x not in fixed]
        sure = declared | {x for x in open_ if x in self.alone and x.letter not in "abc"}
        maybe = {x for x in self.averaged if not self._is_constant_by_custom(x, sure)}
        for given in (x for x in self.statement.givens if x.sign == "="):
            about = outside_moments(given.difference)
            maybe |= {x for x in about if about & sure and not self._is_matrix(x, sure)}
        unsure = [x for x in open_ if x in maybe - sure]
        require(len(unsure) <= 5, "too many sorts are open; declare which names are random")
        return [
            frozenset(sure | {x for x, is_random in zip(unsure, picked, strict=True) if is_random})
            for picked in product((True, False), repeat=len(unsure))
        ]

    def _is_constant_by_custom(self, name: Name, random: set[Name]) -> bool:
        if "t" in name.subscript or any(x.letter == name.letter for x in random):
            return False
        return name.letter in PARAMETERS or self._is_matrix(name, random)

    def _is_matrix(self, name: Name, random: set[Name]) -> bool:
        """By declaration; or a capital that stands where a matrix of coefficients does."""
        has, shape = self.statement.has, self.statement.shapes.get(name, ("1",))
        if has(name, "matrix", "square") or "1" not in shape:
            return True
        usual = name.letter in "ABCDHMQ" or any(has(x, "vector") for x in random)
        placed = name in self.inverted or (usual and name in self.coefficients)
        return (
            is_capital(name) and self.has_matrices and placed and not has(name, "scalar", "vector")
        )

    def choices(self, name: Name, random: bool) -> Choices:
        has, capital = self.statement.has, is_capital(name)
        if declared := next((x for x in ("scalar", "row", "vector") if has(name, x)), None):
            return [(declared, 0)]
        if has(name, "square") or name in self.statement.shapes:
            may_be_a_number = not (name in self.statement.shapes or name.bold or is_capital(name))
            return [("matrix", 0), *[("scalar", 3)] * may_be_a_number]  # as in "x: invertible"
        if has(name, "matrix"):
            return [("matrix", 0), ("vector", 1), ("row", 2)]
        if name in self.scalars:
            return [("scalar", 0)]
        wide, family = name in self.wide, FAMILY in name.subscript
        if family:
            return [("vector", 0)] if wide else [("scalar", 0), ("vector", 1)]
        if capital and not random:
            demoted = [("vector", 1)] * self.has_matrices + [("scalar", self.has_matrices)] * (
                not wide
            )
            return [("matrix", 0), *demoted]
        if wide:
            return [("vector", 0), ("matrix", 1)]
        beside_capitals = any(
            is_capital(x) and x not in self.averaged | self.scalars and not has(x, "scalar")
            for x in self.names
        )
        if not (self.has_matrices or beside_capitals):
            return [("scalar", 0)]
        # A scalar is written before a matrix, so what follows one may be anything.
        anything = [("matrix", 0)] * (name in self.after_capitals and not self.has_matrices)
        return anything + [("vector", 0)] * (name not in self.narrow) + [("scalar", 0)]


def _subject(tree: Tree) -> Name | None:
    """The name that the tree is; or the family, if it is a member of one."""
    if isinstance(tree, Call) and tree.function == "entry":
        base = children(tree)[0]
        return base if isinstance(base, Name) and FAMILY in base.subscript else None
    return tree if isinstance(tree, Name) else None
