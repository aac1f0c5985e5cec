"""The public face of a general program."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from exactweights.errors import InputError, listing, quote, suggestion
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.qp import active_set, convexity, mps, reading
from exactweights.qp.convexity import Block
from exactweights.qp.result import Result
from exactweights.qp.statement import Statement
from exactweights.storage import files, structured

_LIMITS = ("G", "h", "A", "b", "lb", "ub")
KEYS = {key.lower(): key for key in ("P", "q", "X", "y", *_LIMITS, "names")}  # of a file


@dataclass(frozen=True, eq=False, init=False, repr=False)
class QuadraticProgram:
    """Minimise x'Px/2 + q'x subject to Gx <= h, Ax = b and lb <= x <= ub.

    The parts are lists, arrays or sparse matrices, and any may be None. A `qpsolvers.Problem` may
    stand for them all. `floats` is as for `Problem`.

    >>> result = QuadraticProgram([[2, 0], [0, 4]], [-2, 0], A=[1, 1], b=1, lb=0).solve()
    >>> result.status, list(result.x), result.value
    ('optimal', [1, 0], -1)
    """

    stated: Statement  # for the layers above. It is not a stable interface
    _blocks: list[Block] | None  # None if it is convex by construction
    _notes: tuple[str, ...]

    def __new__(
        cls,
        P: Any,
        q: Any = None,
        G: Any = None,
        h: Any = None,
        A: Any = None,
        b: Any = None,
        lb: Any = None,
        ub: Any = None,
        *,
        names: Any = None,
        floats: Floats = "decimal",
    ) -> "QuadraticProgram":
        limits = [G, h, A, b, lb, ub]
        if all(hasattr(P, key) for key in ("P", "q", *_LIMITS)):
            if any(x is not None for x in (q, *limits)):
                raise InputError("the problem has all its parts already; give it alone")
            P, q, *limits = (getattr(P, key) for key in ("P", "q", *_LIMITS))
        variables, hessian, linear, notes = reading.objective(P, q, names, reading.checked(floats))
        return cls.of(reading.statement(variables, hessian, linear, limits, floats), tuple(notes))

    @staticmethod
    def of(
        stated: Statement, notes: tuple[str, ...] = (), is_convex: bool = False
    ) -> "QuadraticProgram":
        """Not a stable interface."""
        blocks = None if is_convex else convexity.blocks(stated)
        definite = blocks is not None and convexity.is_definite(blocks, len(stated))
        program = object.__new__(QuadraticProgram)
        stated = replace(stated, definite=definite).uncrossed()
        vars(program).update(stated=stated, _blocks=blocks, _notes=notes)
        return program

    def __reduce__(self) -> tuple[Any, ...]:
        return QuadraticProgram.of, (self.stated, self._notes, self._blocks is None)

    @classmethod
    def least_squares(
        cls,
        X: Any,
        y: Any,
        G: Any = None,
        h: Any = None,
        A: Any = None,
        b: Any = None,
        lb: Any = None,
        ub: Any = None,
        *,
        names: Any = None,
        floats: Floats = "decimal",
    ) -> "QuadraticProgram":
        """Minimise |Xx - y|^2, under the same constraints. X'X is formed without rounding.

        >>> result = QuadraticProgram.least_squares([[1, 1], [3, 2]], [2, 3], lb=0).solve()
        >>> list(result.x), result.value
        ([0, 8/5], 1/5)
        """
        table = reading.table(X, "X")
        variables = reading.Axis.of_variables(table.columns, table.cells.shape[1], names)
        design = table.read(reading.checked(floats))[0]
        outcome = Matrix.column(reading.Axis.of_rows(table).vector(y, "y", len(design), floats))
        gram = Matrix(
            np.hstack([design.ints * outcome.denominator, outcome.ints * design.denominator])
        )
        products = Matrix(
            gram.gram().ints, (design.denominator * outcome.denominator) ** 2
        ).reduced()
        size = len(products) - 1
        linear = [-products[j, size] for j in range(size)]
        stated = reading.statement(
            variables, products.principal(range(size)), linear, [G, h, A, b, lb, ub], floats
        )
        return cls.of(replace(stated, constant=products[size, size], scale=2), is_convex=True)

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> "QuadraticProgram":
        """From QPS or MPS; or from TOML or JSON whose keys are the arguments' names."""
        with files.about(path := Path(path)):
            if (suffix := path.suffix.lower()) in (".toml", ".json"):
                return cls.from_keys(structured.read(path, suffix[1:].upper()))
            return cls.of(mps.read(files.read_text(path)))

    @classmethod
    def from_keys(cls, data: Mapping[str, Any]) -> "QuadraticProgram":
        """Not a stable interface."""
        given = structured.unique(
            [(key.strip().lower(), x) for key, x in data.items() if x is not None]
        )
        for key in given.keys() - KEYS.keys():
            raise InputError(f"unknown key {quote(key)}; {suggestion(key, list(KEYS.values()))}")
        keys = {KEYS[key]: value for key, value in given.items()}
        if keys.keys().isdisjoint("Xy"):
            return cls(keys.pop("P", None), **keys)
        if keys.keys() & {*"PqXy"} != {*"Xy"}:
            raise InputError("the objective is either P and q, or X and y; give one pair")
        return cls.least_squares(**keys)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.stated.names)

    def solve(self) -> Result:
        """An optimum, or the proof that there is none."""
        return Result(self.stated, active_set.solve(self.stated.program), self._blocks, self._notes)

    def __repr__(self) -> str:
        return f"<QuadraticProgram in {listing(self.names, 6)}; rows: {len(self.stated.rows)}>"
