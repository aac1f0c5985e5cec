"""Weights, with the mean and the risk that they have."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.exact.display import sympy_column, sympy_number
from exactweights.exact.matrix import Vector

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, eq=False, repr=False)
class Portfolio:
    # These hold FLINT's numbers, for the layers above. They are not a stable interface.
    exact_mean: fmpq
    exact_risk: fmpq
    exact_weights: Vector

    @property
    def mean(self) -> "sympy.Rational":
        return sympy_number(self.exact_mean)

    @property
    def risk(self) -> "sympy.Rational":
        return sympy_number(self.exact_risk)

    @property
    def weights(self) -> "sympy.ImmutableMatrix":
        return sympy_column(self.exact_weights)
