"""On a Hilbert matrix doubles get no digit right, and 200 digits get most.

The entries are 1/(i + j - 1). With 14 members the condition number is near 10^19, which is more
than a double holds. The exact optimum is known: the inverse has whole row sums that add up to m^2.
"""

from math import comb

import numpy as np
import sympy

import exactweights as ew
from proofs.support.check import Instance

m = 14
hilbert = sympy.Matrix(m, m, lambda i, j: sympy.Rational(1, i + j + 1))
sums = [(-1) ** (m + i) * i * comb(m + i - 1, i - 1) * comb(m, i) for i in range(1, m + 1)]
exact = sympy.Matrix(sums) / m**2

doubles = np.linalg.solve(np.array(hilbert, dtype=float), np.ones(m))
error = max(abs(sympy.Matrix(doubles / doubles.sum()) - exact)) / max(abs(exact))
assert error > 0.1

INSTANCES = [Instance(ew.Problem(hilbert), exact, sympy.Rational(1, m**2))]
