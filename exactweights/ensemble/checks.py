"""What input has to satisfy before it is solved, and what to tell the user when it does not."""

import math
from fractions import Fraction
from typing import Any

from flint import fmpq

from exactweights.ensemble.noise import Noise
from exactweights.errors import InputError, NotPositiveSemidefiniteError
from exactweights.exact.definite import Proof, Witness, decide, simplest_witness
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix, dot, from_double
from exactweights.exact.numbers import Floats, to_rational
from exactweights.progress import announce
from exactweights.tables.table import Table

_RIDGE = 'a ridge with --ridge auto (in Python: ridge="auto")'


def unit_diagonal(table: Table, matrix: Matrix, level: float) -> list[str]:
    """Check a correlation matrix's diagonal, and return any note on it."""
    diagonal = matrix.diagonal()
    for i, entry in enumerate(diagonal):
        if abs(entry - 1) > from_double(level):
            raise not_unit(table, i, brief(entry))
    if all(entry == 1 for entry in diagonal):
        return []
    return [
        f"The diagonal of {table.name} differs from 1 by rounding noise, and was used as given."
    ]


def not_unit(table: Table, i: int, value: str) -> InputError:
    return InputError(
        f"a correlation matrix has ones on its diagonal, but {table.place(i, i)} is {value}; "
        "if the matrix is a covariance, give it as one"
    )


def negative_sd(table: Table, i: int, value: str) -> InputError:
    return InputError(
        f"{table.place(i, 0)} is {value}, but a standard deviation cannot be negative; put the "
        "sign in the correlations"
    )


def read_ridge(ridge: Any, floats: Floats) -> fmpq | None:
    """The ridge as a number, or None for "auto"."""
    if isinstance(ridge, str) and ridge.strip().lower() == "auto":
        return None
    amount = ZERO if ridge is None else to_rational(ridge, "the ridge", floats)
    if amount < 0:
        raise InputError(f"the ridge is {brief(amount)}; give a positive number, or auto")
    return amount


def semidefinite(matrix: Matrix, name: str, noise: Noise, ridge: fmpq | None) -> tuple[fmpq, Proof]:
    """The ridge, and a proof that matrix + ridge * I is positive semidefinite."""
    amount = ridge or ZERO
    while True:
        announce("proving %s positive semidefinite", _with_ridge(name, amount))
        outcome = decide(matrix.shifted(amount))
        if isinstance(outcome, Proof):
            return amount, outcome
        if ridge is not None:
            raise _refusal(matrix.shifted(amount), _with_ridge(name, amount), noise, outcome)
        # The witness refutes every ridge below this, so the first that works is the least.
        vector = list(map(fmpq, outcome.vector))
        amount = _power_of_ten_from(-matrix.quadratic(vector) / dot(vector, vector))


def _with_ridge(name: str, amount: fmpq) -> str:
    return f"{name} + {brief(amount)} I" if amount else name


def _power_of_ten_from(value: fmpq) -> fmpq:
    power = fmpq(10) ** (math.floor(math.log10(int(value.p)) - math.log10(int(value.q))) - 1)
    while power < value:
        power *= 10
    return power


def _refusal(matrix: Matrix, name: str, noise: Noise, witness: Witness) -> InputError:
    remedy = f"Check the entries that v picks out, or solve a nearby problem: add {_RIDGE}."
    if noise.level or noise.rounding:
        allowance, cuts = (
            from_double(noise.level) * len(matrix),
            noise.rounding or [ZERO] * len(matrix),
        )
        room = [allowance * abs(x) + cut for x, cut in zip(matrix.diagonal(), cuts, strict=True)]
        outcome = decide(matrix + Matrix.diagonal_of(room))
        if isinstance(outcome, Proof):
            remedy = (
                "The violation is of rounding size, as is usual if members are dependent or "
                "outnumber the rows of data. Pass the data instead, with --as samples or --as "
                f"residuals (in Python: from_samples or from_residuals), or add {_RIDGE}."
            )
        else:
            witness = outcome  # beyond any rounding
    witness = simplest_witness(matrix.ints, witness.vector) or witness
    vector = list(map(fmpq, witness.vector))
    value, shown = matrix.quadratic(vector), ", ".join(map(str, vector))
    found = f"v = ({shown}) gives v'Mv = {brief(value)}"
    if len(shown) > 800:
        found = (
            f"a long vector v gives v'Mv / v'v = {brief(value / dot(vector, vector))} "
            "(--format json prints v; in Python it is the error's `witness`)"
        )
    return NotPositiveSemidefiniteError(
        f"{name} is not positive semidefinite, so it is no covariance: {found}. {remedy}",
        tuple(witness.vector),
        Fraction(int(value.p), int(value.q)),
    )
