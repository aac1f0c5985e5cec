"""Independent variances 1, 4 and 9: the average loses to the best member."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, about, same

variances = sympy.Matrix([1, 4, 9])
problem = ew.Problem.from_covariance(sympy.diag(*variances))
rules = problem.compare()

same([rules["equal"].risk, sum(variances) / 9], "14/9 14/9")
about(rules["equal"].risk, "1.556")
same([problem.risk(sympy.eye(3)[:, j]) for j in range(3)], "1 4 9")
same(rules["best_single"].risk, "1")

weights = rules["inverse_variance"].weights
same(sum(1 / s for s in variances), "49/36")
same(weights, "36/49 9/49 4/49")
same(sum(weights), "1")
parts = [s * w**2 for s, w in zip(variances, weights)]
same(parts, "1296/2401 324/2401 144/2401")
same([sum(parts), rules["inverse_variance"].risk], "1764/2401 36/49")
about(sum(parts), "0.735")

INSTANCES = [Instance(problem, weights, sum(parts))]
