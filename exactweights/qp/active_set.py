"""Solve a convex program exactly, by the primal active-set method.

Some variables are free and the others are held. Each step minimises over the free ones, holds one
that meets a bound on the way, and otherwise frees one whose multiplier has the wrong sign. A good
float guess leaves just one step to take.

Why the step is well defined. The free variables start with no flat direction: no d with Hd = 0
and Ed = 0. Freeing j adds at most one, and its slope is d[j] * z[j], which is not zero. The step
then goes down that ray. The bound that ends it removes the direction again, and if there is none
the program is unbounded.

Why it ends. A step of positive length lowers the objective, which takes finitely many values at the
minima of faces. While steps have length zero, the least index is freed and the least index is held,
and Bland's argument rules out a cycle. That takes the multipliers to be determined. Those that are
not belong to variables that raise the rank of the free columns of E, and that rank never falls.

A first feasible point comes from the same method, on a program that minimises the infeasibility.
"""

import numpy as np

from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, moved, primitive, times
from exactweights.qp import guess, interior
from exactweights.qp.bounds import Bounds
from exactweights.qp.faces import Face, faces
from exactweights.qp.guess import Guess
from exactweights.qp.program import Infeasible, Minimum, Program, Unbounded

GUESS_FROM = 8  # with fewer variables, exact steps cost less than a guess from a feasible point
INTERIOR_FROM = 16  # variables, likewise for a guess from nothing


def minimise(program: Program, start: Vector | None = None) -> Minimum:
    """For a program that is known to have a minimum."""
    found = solve(program, start)
    assert isinstance(found, Minimum), f"the program is {type(found).__name__.lower()}"
    return found


def solve(program: Program, start: Vector | None = None) -> Minimum | Infeasible | Unbounded:
    """A `start`, which is within the bounds, suits a program that has few rows."""
    size, bounds = len(program), program.bounds
    if bounds.lower == bounds.upper:  # each variable is fixed, or has no bound
        return solve_from_inside(program)
    if start is None:
        near = size >= INTERIOR_FROM and interior.guess(program)
        return _solve_from(program, near, is_near=True) if near else solve_from_inside(program)
    duals = [ZERO] * len(program.targets)
    found = _feasible(program, Guess(start, bounds.between(start), duals), is_near=True)
    if isinstance(found, Infeasible):
        return found
    better = size >= GUESS_FROM and not program.linear and guess.guess(program, found.point)
    if better and (opening := _open(program, better)):
        return _descend(program, opening.minimum.point, opening)
    return _descend_from(program, found)


def solve_from_inside(program: Program) -> Minimum | Infeasible | Unbounded:
    """With no guess. That is quickest if few bounds will hold."""
    bounds, variables = program.bounds, range(len(program))
    point, free = [bounds.clip(i, ZERO) for i in variables], bounds.loose([0] * len(program))
    return _solve_from(program, Guess(point, free, [ZERO] * len(program.targets)), is_near=False)


def _solve_from(
    program: Program, proposal: Guess, is_near: bool
) -> Minimum | Infeasible | Unbounded:
    if opening := _open(program, proposal):
        return _descend(program, opening.minimum.point, opening)
    found = _feasible(program, proposal, is_near)
    return found if isinstance(found, Infeasible) else _descend_from(program, found)


def _open(program: Program, proposal: Guess) -> Face | None:
    """A face near the proposed one whose minimum is feasible. None if the proposal is hopeless."""
    point, free, duals = list(proposal.point), list(proposal.free), proposal.duals
    while (face := next(faces(program, point, free, duals))).is_consistent:
        if not (outside := program.bounds.outside(face.minimum.point, free)):
            return face
        for i in outside:
            point[i] = program.bounds.clip(i, face.minimum.point[i])
        free = sorted(set(free).difference(outside))
    return None


def _feasible(program: Program, near: Guess, is_near: bool) -> Guess | Infeasible:
    """Make up the shortfall r with a variable t, as in Ex + tr = targets, and minimise t."""
    size, bounds = len(program), program.bounds
    taken = times(program.equalities, near.point)
    shortfall = [b - x for b, x in zip(program.targets, taken, strict=True)]
    if not any(shortfall):
        return near
    column = primitive(Matrix.column(shortfall).ints[:, 0].tolist())
    height = next(r / c for r, c in zip(shortfall, column, strict=True) if c)
    relaxed = Program(
        Matrix(np.zeros((size + 1,) * 2, dtype=object)),
        np.hstack([program.equalities, np.array(column, dtype=object)[:, None]]),
        program.targets,
        Bounds((*bounds.lower, ZERO), (*bounds.upper, None)),
        linear=[*[ZERO] * size, ONE],
    )
    hint = not is_near and len(column) >= INTERIOR_FROM and interior.guess(relaxed)
    if hint and (opening := _open(relaxed, hint)):
        least = _descend(relaxed, opening.minimum.point, opening)
    else:
        start = Guess([*near.point, height], [*near.free, size], [ZERO] * len(column))
        least = _descend_from(relaxed, start)
    assert isinstance(least, Minimum)
    if least.point[size]:
        return Infeasible(least.multipliers, least.bound_multipliers[:size])
    point = least.point[:size]
    return Guess(point, sorted({*near.free, *bounds.between(point)}), near.duals)


def _descend_from(program: Program, start: Guess) -> Minimum | Unbounded:
    """From a feasible point."""
    face = next(x for x in faces(program, *start) if x.is_consistent)
    return _descend(program, start.point, face)


def _descend(program: Program, point: Vector, face: Face) -> Minimum | Unbounded:
    """`point` is feasible, and lies on the face."""
    bounds, duals = program.bounds, face.duals
    free = sorted(set(face.free).difference(face.flat))
    ray: Vector | None = None
    stalled = False
    while True:
        goal = face.minimum
        if ray or bounds.outside(goal.point, free):
            direction = ray or [b - a for a, b in zip(point, goal.point, strict=True)]
            if not (hit := bounds.first_hit(point, direction)):
                return Unbounded(point, direction)
            length, held = hit
            point, stalled = moved(point, direction, length), not length
            free.remove(held)
        else:
            stalled = stalled and point == goal.point
            point, z = goal.point, goal.bound_numerators
            if not (wrong_signs := bounds.pulled(point, z)):
                return goal
            free.append(wrong_signs[0] if stalled else max(wrong_signs, key=lambda i: abs(z[i])))
            stalled = True
        face, ray = _next_face(program, point, free, duals)


def _next_face(
    program: Program, point: Vector, free: list[int], duals: Vector
) -> tuple[Face, Vector | None]:
    """Through a feasible point: a face that has a minimum, or one with a ray to go down."""
    for face in faces(program, point, list(free), duals):
        if face.is_consistent and (not face.flat or (ray := face.descent())):
            return face, ray if face.flat else None
    raise AssertionError("the certain factor gives one or the other")
