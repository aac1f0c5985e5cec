"""The same variances with correlation 0.1: the risk falls to 2.2."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, identical, same

problem = ew.Problem.from_correlation([[1, 0.1], [0.1, 1]], sd=[2, 2])
same(problem.matrix, "4 0.4  0.4 4")

# This and the example before it are two points on one line.
rho = sympy.Symbol("rho")
line = ew.Problem.from_correlation([[1, rho], [rho, 1]], sd=[2, 2]).solve()
identical(line.risk, 2 + 2 * rho)
same([line.subs({rho: value}).risk for value in (0.9, 0.1)], "3.8 2.2")

INSTANCES = [Instance(problem, sympy.ones(2, 1) / 2, sympy.Rational("2.2"))]
