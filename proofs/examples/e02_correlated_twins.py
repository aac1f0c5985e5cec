"""Two like members whose covariance of 0.8 limits the gain."""

import exactweights as ew
from proofs.support.check import Instance, same

problem = ew.Problem.from_covariance([[1, 0.8], [0.8, 1]], bias=[0.1, 0.1])
M, b = problem.matrix, problem.bias
same(b * b.T, "0.01 0.01  0.01 0.01")
same(M, "1.01 0.81  0.81 1.01")

numerator, curvature = M[1, 1] - M[0, 1], M[0, 0] + M[1, 1] - 2 * M[0, 1]
same([numerator, curvature], "0.20 0.40")
weights = [numerator / curvature, 1 - numerator / curvature]
same(weights, "1/2 1/2")
same([M[0, 0] / 4 + M[0, 1] / 2 + M[1, 1] / 4, problem.risk(weights)], "0.91 0.91")

# Were they independent, only the bias would be left off the diagonal.
independent = ew.Problem.from_covariance([[1, 0], [0, 1]], bias=[0.1, 0.1])
same(independent.matrix[0, 1], "0.01")
same(independent.risk(weights), "0.51")

INSTANCES = [Instance(p, weights, p.risk(weights)) for p in (problem, independent)]
