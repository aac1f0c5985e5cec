"""Two independent members with unequal variances and opposite biases."""

import exactweights as ew
from proofs.support.check import Instance, about, same

problem = ew.Problem.from_covariance([[1, 0], [0, 0.25]], bias=[0.2, -0.1])
M, b = problem.matrix, problem.bias
same(b * b.T, "0.04 -0.02  -0.02 0.01")
same(M, "1.04 -0.02  -0.02 0.26")

# The two-member formulas, piece by piece.
numerator, curvature = M[1, 1] - M[0, 1], M[0, 0] + M[1, 1] - 2 * M[0, 1]
same([numerator, curvature, M.det()], "0.28 1.34 0.27")
weights, risk = [numerator / curvature, 1 - numerator / curvature], M.det() / curvature
same(weights, "14/67 53/67")
same(risk, "27/134")
about(risk, "0.2015")

INSTANCES = [Instance(problem, weights, risk)]
