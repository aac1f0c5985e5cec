"""A stack fitted on two rows wins there, and loses on a fresh row."""

import sympy

import exactweights as ew
from proofs.support.check import Instance, identical, same

residuals = sympy.Matrix([[1, 0], [0, 2]])
validation, half = ew.Problem.from_residuals(residuals), [0.5, 0.5]

w = sympy.Symbol("w")
risk = validation.risk([w, 1 - w])
identical(risk, (w**2 + 4 * (1 - w) ** 2) / 2)
identical(risk.diff(w), 5 * w - 4)
(best,) = sympy.solve(risk.diff(w))
stack = sympy.Matrix([best, 1 - best])
same(stack, "4/5 1/5")
same([x**2 for x in residuals * stack], "16/25 4/25")
same([x**2 for x in residuals * sympy.ones(2, 1) / 2], "1/4 1")
same([validation.risk(rule) for rule in (stack, [1, 0], [0, 1], half)], "0.4 0.5 2 0.625")

fresh = ew.Problem.from_residuals([[0, 1]])
same(stack.dot([0, 1]), "0.2")
same([fresh.risk(rule) for rule in (stack, half, [1, 0])], "0.04 0.25 0")

INSTANCES = [Instance(validation, stack, risk.subs(w, best), {"nonnegative": True})]
