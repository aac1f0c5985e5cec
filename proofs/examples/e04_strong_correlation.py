"""Two variances of 4 with correlation 0.9: the risk falls only to 3.8."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, same

problem = ew.Problem.from_correlation([[1, 0.9], [0.9, 1]], sd=[2, 2])
same(problem.matrix, "4 3.6  3.6 4")

# Neither figure is an approximation.
INSTANCES = [Instance(problem, sympy.ones(2, 1) / 2, sympy.Rational("3.8"))]
