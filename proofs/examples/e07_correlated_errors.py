"""Variances 1 and 4 with covariance 0.5: a small gain over the better member."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, identical, same

problem = ew.Problem.from_covariance([[1, 0.5], [0.5, 4]])
M, rules = problem.matrix, problem.compare()
same([M[0, 1] ** 2, M.det()], "0.25 3.75")
same([sum(M), rules["equal"].risk], "6 1.5")
same([problem.risk([1, 0]), problem.risk([0, 1]), rules["best_single"].risk], "1 4 1")

w = sympy.Symbol("w")
risk = problem.risk([w, 1 - w])
identical(risk, w**2 + 4 * (1 - 2 * w + w**2) + w * (1 - w))
identical(risk, 4 * w**2 - 7 * w + 4)
identical(risk.diff(w), 8 * w - 7)
(best,) = sympy.solve(risk.diff(w))
same([best, 1 - best], "7/8 1/8")

parts = [best**2, 4 * (1 - best) ** 2, best * (1 - best)]
same(parts, "49/64 4/64 7/64")
same([sum(parts)] * 3, "60/64 15/16 0.9375")

INSTANCES = [Instance(problem, [best, 1 - best], sum(parts))]
