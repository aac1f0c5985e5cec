"""Convex quadratic programs, solved exactly by active sets."""
