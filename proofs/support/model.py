"""Give the variables rational values, and see what a term or a claim comes to."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import mul
from typing import Any

import sympy
from flint import fmpq, fmpq_mat

from exactweights.kernel.rules import Claim, ForAll, Relation, free
from exactweights.kernel.terms import Dimension, Symbol, Term, Word, name_of

# For each quantified claim that has been defined: an exact test, and the terms to apply it to.
DEFINITIONS: dict[Claim, tuple[Callable[..., bool], Sequence[Term]]] = {}

SMALL = [fmpq(x) for x in (0, 0, 1, 1, 1, -1, 2)] + [fmpq(1, 2)]


class Model:
    """Sizes for the dimensions, and matrices for the variables."""

    def __init__(self, sizes: Mapping[Dimension, int], values: Mapping[Symbol, fmpq_mat]) -> None:
        self.sizes: dict[Dimension, int] = {1: 1, **sizes}
        self.values = dict(values)
        self._derived: dict[Symbol, fmpq_mat] = {}

    @staticmethod
    def of(values: Mapping[Term, Any]) -> "Model":
        """From numbers, lists or SymPy matrices; the sizes are read off their shapes."""
        sizes: dict[Dimension, int] = {}
        table = {}
        for variable, value in values.items():
            matrix = sympy.Matrix(value if hasattr(value, "__len__") else [value])
            sizes |= dict(zip(variable.shape, matrix.shape, strict=True))
            table[name_of(variable)] = fmpq_mat(
                [[fmpq(x.p, x.q) for x in r] for r in matrix.tolist()]
            )
        return Model(sizes, table)

    def __call__(self, term: Term) -> sympy.ImmutableMatrix:
        value = self.value(term)
        entries = [sympy.Rational(int(x.p), int(x.q)) for x in value.entries()]
        return sympy.ImmutableMatrix(value.nrows(), value.ncols(), entries)

    def value(self, term: Term) -> fmpq_mat:
        rows, columns = (self.sizes[size] for size in term.shape)
        total = fmpq_mat(rows, columns)
        for (factors, word), coefficient in term.monomials:
            scale = fmpq(coefficient.numerator, coefficient.denominator)
            for factor, power in factors:
                square = self._product(next(iter(factor)))
                scale *= sum(square[i, i] for i in range(square.nrows())) ** power
            total += (self._product(word) if word else fmpq_mat(rows, rows) ** 0) * scale
        return total

    def _product(self, word: Word) -> fmpq_mat:
        letters = (self._symbol(s).transpose() if flip else self._symbol(s) for s, flip in word)
        return reduce(mul, letters)

    def _symbol(self, symbol: Symbol) -> fmpq_mat:
        if symbol.kind == "ones":
            return fmpq_mat([[1]] * self.sizes[symbol.shape[0]])
        if symbol.argument is None:
            return self.values[symbol]
        if symbol not in self._derived:
            build = pseudo_inverse if symbol.kind == "pinv" else _diagonal
            self._derived[symbol] = build(self.value(symbol.argument))
        return self._derived[symbol]

    def holds(self, claim: Claim) -> bool:
        if not isinstance(claim, Relation):
            test, terms = DEFINITIONS[claim]
            return test(*map(self.value, terms))
        entries = self.value(claim.term).entries()
        return all(
            x == 0 if claim.sign == "=" else x >= 0 if claim.sign == ">=" else x > 0
            for x in entries
        )

    def refutes(self, given: Sequence[Claim], conclusions: Sequence[Claim]) -> bool:
        return all(map(self.holds, given)) and not all(map(self.holds, conclusions))

    def __str__(self) -> str:
        def show(matrix: fmpq_mat) -> str:
            if matrix.ncols() > 1:
                return str(matrix.tolist())
            return (
                f"({', '.join(map(str, matrix.entries()))})"
                if matrix.nrows() > 1
                else str(matrix[0, 0])
            )

        values = [f"{symbol.name} = {show(value)}" for symbol, value in self.values.items()]
        return ", ".join(values)


def _diagonal(column: fmpq_mat) -> fmpq_mat:
    places = range(column.nrows())
    return fmpq_mat([[column[i, 0] if i == j else 0 for j in places] for i in places])


def dimensions(*claims: Claim) -> set[str]:
    """The names of the dimensions in the claims."""
    found: set[str] = set()
    for claim in claims:
        if isinstance(claim, Relation):
            shapes = [claim.term.shape, *(symbol.shape for symbol in claim.term.symbols())]
            found |= {size for shape in shapes for size in shape if size != 1}
        elif isinstance(claim, ForAll):
            found |= dimensions(*claim.premises, claim.conclusion)
        else:
            found |= dimensions(*claim.properties)
    return found


def pseudo_inverse(A: fmpq_mat) -> fmpq_mat:
    """From a factorisation A = CR of full rank."""
    echelon, rank = A.rref()
    if rank == 0:
        return A.transpose()
    R = fmpq_mat(echelon.tolist()[:rank])
    Rt = R.transpose()
    Ct = (A * Rt * (R * Rt).inv()).transpose()
    return Rt * (Ct * A * Rt).inv() * Ct


def random_value(symbol: Symbol, sizes: Mapping[Dimension, int], draw: random.Random) -> fmpq_mat:
    rows, columns = (1 if size == 1 else sizes[size] for size in symbol.shape)
    entries = [[draw.choice(SMALL) for _ in range(columns)] for _ in range(rows)]
    if symbol.kind == "symmetric variable":
        entries = [[entries[min(i, j)][max(i, j)] for j in range(rows)] for i in range(rows)]
    return fmpq_mat(entries)


def search(
    given: Sequence[Claim], refuting: Sequence[Claim], seed: int = 0, tries: int = 4000
) -> Model | None:
    """Small matrices that meet every claim `given`, and break one of any `refuting`."""
    draw = random.Random(seed)
    # Choose the variables one at a time, and test each hypothesis as soon as it has all of its own.
    pending, order = [(claim, free(claim)) for claim in given], []
    known: set[Symbol] = set()
    while remaining := free(*given, *refuting) - known:
        nearest = min(
            (needs - known for _, needs in pending if needs - known), key=len, default=remaining
        )
        symbol = min(nearest, key=lambda s: (-sum(size != 1 for size in s.shape), s.name))
        known.add(symbol)
        order.append(
            (symbol, [claim for claim, needs in pending if symbol in needs and needs <= known])
        )
    names = sorted(dimensions(*given, *refuting))
    for _ in range(tries):
        sizes: dict[Dimension, int] = {name: draw.choice((1, 2, 2, 2, 3)) for name in names}
        values: dict[Symbol, fmpq_mat] = {}
        for symbol, ready in order:
            for _ in range(30):
                values[symbol] = random_value(symbol, sizes, draw)
                if all(map(Model(sizes, values).holds, ready)):
                    break
            else:
                break
        else:
            model = Model(sizes, values)
            if model.refutes(given, refuting) if refuting else all(map(model.holds, given)):
                return model
    return None
