"""Biases 0.4 and -0.2: the weights of least variance are not those of least risk."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, about, identical, same

problem = ew.Problem.from_covariance([[0.04, 0], [0, 0.25]], bias=[0.4, -0.2])
C, b = problem.covariance, problem.bias

# Ignoring the bias.
naive = problem.compare()["variance_only"]
same([1 / s for s in C.diagonal()], "25 4")
same(naive.weights, "25/29 4/29")
variance, bias = naive.weights.dot(C * naive.weights), naive.weights.dot(b)
same([variance, 29 * bias, bias], "1/29 9.2 46/145")
same([variance, bias**2, naive.risk], "725/21025 2116/21025 2841/21025")
about(naive.risk, "0.1351")

# Allowing for it.
w, R = sympy.Symbol("w"), sympy.Rational
identical(b.dot([w, 1 - w]), R("0.6") * w - R("0.2"))
risk = problem.risk([w, 1 - w])
identical(risk, R("0.04") * w**2 + R("0.25") * (1 - w) ** 2 + (R("0.6") * w - R("0.2")) ** 2)
identical(risk.diff(w), R("1.3") * w - R("0.74"))
(best,) = sympy.solve(risk.diff(w))
same(best, "37/65")

found = problem.solve(nonnegative=True)
same([4225 * s * x**2 for s, x in zip(C.diagonal(), found.weights)], "1369/25 196")
same(found.weights.dot(b), "46/325")
same([found.variance, found.squared_bias, found.risk], "6269/105625 2116/105625 8385/105625")
about(found.risk, "0.0794")
same([problem.risk([1, 0]), problem.risk([0, 1])], "0.20 0.29")

INSTANCES = [Instance(problem, [best, 1 - best], risk.subs(w, best), {"nonnegative": True})]
