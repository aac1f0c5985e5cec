"""A member with no error makes M singular, and the optimum is still unique."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, identical, same

problem = ew.Problem.from_covariance([[1, 0], [0, 0]])
same(problem.matrix, "1 0  0 0")
same(problem.matrix.det(), "0")

w, t = sympy.symbols("w t")
identical(problem.risk([w, 1 - w]), w**2)
identical(problem.risk([t, -t]), t**2)  # the risk is curved in the one direction that keeps the sum
assert problem.solve().unique

INSTANCES = [Instance(problem, [0, 1], 0)]
