"""Guess the optimal face of a general program, with PIQP's interior-point method in floats."""

import numpy as np
from flint import fmpq

from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import Integers, from_double
from exactweights.progress import announce
from exactweights.qp.guess import Guess, reals
from exactweights.qp.program import Program

DENSE_UP_TO = 250  # variables and rows; solving so many takes less time than importing SciPy
TOLERANCE = 1e-11
KEPT_BITS = 40  # of a value that the optimality conditions leave open


def guess(program: Program) -> Guess | None:
    """None if floats cannot hold the problem, or find it infeasible or unbounded."""
    import piqp

    announce("guessing the optimum of %d variables in floats", len(program))
    bounds, rows = program.bounds, program.equalities
    try:
        with np.errstate(all="ignore"):
            H, E = _floats(program.hessian.ints, program.hessian.denominator), _floats(rows, 1)
            b = reals(program.targets)
            c = reals(program.linear) if program.linear else np.zeros(len(H))
            down, across = _balance(E)
            E, b = E * down[:, None] * across, b * down
            H, c = H * across[:, None] * across, c * across
            lower, upper = (
                reals(bounds.lower, -np.inf) / across,
                reals(bounds.upper, np.inf) / across,
            )
    except OverflowError:
        return None
    if len(H) + len(E) <= DENSE_UP_TO:
        solver, H, E = piqp.DenseSolver(), np.asfortranarray(H), np.asfortranarray(E)
    else:
        from scipy.sparse import csc_matrix

        solver, H, E = piqp.SparseSolver(), csc_matrix(H), csc_matrix(E)
    settings = solver.settings
    settings.eps_abs = settings.eps_duality_gap_abs = TOLERANCE
    settings.eps_rel = settings.eps_duality_gap_rel = TOLERANCE / 1000
    settings.max_iter = 120
    solver.setup(H, c, E, b, None, None, None, lower, upper)
    status, found = solver.solve(), solver.result
    x, y = np.array(found.x) * across, -np.array(found.y) * down
    is_hopeless = status in (piqp.PIQP_PRIMAL_INFEASIBLE, piqp.PIQP_DUAL_INFEASIBLE)
    if is_hopeless or not (np.isfinite(x).all() and np.isfinite(y).all()):
        return None
    # Near the optimum, either the distance to a bound is next to nothing, or its multiplier is.
    at_lower, at_upper = found.z_bl > found.s_bl, found.z_bu > found.s_bu
    point, free = [], []
    for i, (low, high) in enumerate(zip(bounds.lower, bounds.upper, strict=True)):
        held = low if at_lower[i] or low == high else high if at_upper[i] else None
        point.append(bounds.clip(i, _short(x[i])) if held is None else held)
        free += [i] * (held is None)
    return Guess(point, free, list(map(_short, y.tolist())))


def _balance(E: Reals) -> tuple[Reals, Reals]:
    """Factors for the rows and the columns that bring the entries near one, whatever the units."""
    rows, columns = E.nonzero()
    sizes, (m, n) = np.log2(np.abs(E[rows, columns])), E.shape
    down, across = np.zeros(m), np.zeros(n)
    for _ in range(6):
        down = -np.bincount(rows, sizes + across[columns], m) / np.bincount(rows, minlength=m).clip(
            1
        )
        across = -np.bincount(columns, sizes + down[rows], n) / np.bincount(
            columns, minlength=n
        ).clip(1)
    return np.exp2(down.round()), np.exp2(across.round())


def _floats(ints: Integers, denominator: int) -> Reals:
    found, places = np.zeros(ints.shape), ints.astype(bool)
    found[places] = ints[places] / denominator
    return found


def _short(value: float) -> fmpq:
    mantissa, exponent = np.frexp(value if abs(value) > 1e-40 else 0.0)
    return from_double(
        float(np.ldexp(np.rint(np.ldexp(mantissa, KEPT_BITS)), exponent - KEPT_BITS))
    )
