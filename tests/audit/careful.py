"""Backward-stable solvers in doubles, which share nothing with the package, and faulty copies."""

import numpy as np

EPS = np.finfo(float).eps


def on_face(M, w, free):
    """The least-norm step to the minimum over the free members, by the null-space method."""
    step = np.zeros(len(M))
    if free.sum() > 1:
        Z = np.linalg.qr(np.ones((free.sum(), 1)), mode="complete")[0][:, 1:]
        values, vectors = np.linalg.eigh(Z.T @ M[np.ix_(free, free)] @ Z)
        curved = values > 4 * len(M) * EPS * np.linalg.norm(M, 2)
        V = Z @ vectors[:, curved]
        step[free] = -V @ (V.T @ (M @ w)[free] / values[curved])
    return step


def solve(M, lower=-np.inf, upper=np.inf):
    """A primal active-set method, from equal weights."""
    n = len(M)
    w, free = np.full(n, 1 / n), np.ones(n, dtype=bool)
    for _ in range(20 * n):
        step = on_face(M, w, free)
        limits = np.where(step > 0, upper, lower)
        room = np.divide(limits - w, step, out=np.full(n, np.inf), where=step != 0)
        if room.min() < 1:
            i = room.argmin()
            w = w + room[i] * step
            w[i], free[i] = limits[i], False
            continue
        w = w + step
        slope = M @ w - (M @ w)[free].mean()
        urge = np.where(free, 0, np.where(w == lower, -slope, slope))
        if urge.max() <= 2 * EPS * np.linalg.norm(M, 2) * np.linalg.norm(w):
            return w
        free[urge.argmax()] = True
    return w


def by_least_squares(M):
    """The bordered system, scaled, through the singular value decomposition."""
    n = len(M)
    system = np.block([[M / (M.max() or 1), np.ones((n, 1))], [np.ones((1, n)), 0]])
    return np.linalg.lstsq(system, np.eye(n + 1)[n])[0][:n]


def rescaled(w):
    return w / w.sum()


def half_the_digits(M):
    w = solve(M)
    return w + 1e-8 * np.linalg.norm(w) * (np.eye(len(M))[0] - 1 / len(M))


def drop_small(values, below):
    return np.where(np.abs(values) < below, 0, values)


FAULTS = {
    "absolute ridge": lambda M: solve(M + 1e-12 * np.eye(len(M))),
    "relative ridge": lambda M: solve(M + 1e-12 * M.max() * np.eye(len(M))),
    "float32 input": lambda M: solve((M / (M.max() or 1)).astype(np.float32).astype(float)),
    "float32 output": lambda M: solve(M).astype(np.float32),
    "clipping": lambda M: rescaled(solve(M).clip(0)),
    "rounding": lambda M: solve(M).round(12),
    "threshold on weights": lambda M: rescaled(drop_small(solve(M), 1e-9)),
    "threshold on entries": lambda M: solve(drop_small(M, 1e-15)),
    "hidden bounds": lambda M: solve(M, -1000, 1000),
    "only above 64 members": lambda M: solve(M) if len(M) <= 64 else solve(M)[::-1],
    "only one member": lambda M: solve(M) if len(M) > 1 else [0.0],
    "half the digits": half_the_digits,
    "ignores covariance": lambda M: solve(np.diag(np.diag(M))),
    "loses signs": lambda M: solve(np.abs(M)),
    "sorts the weights": lambda M: np.sort(solve(M)),
    "truncated rank": lambda M: solve(M) if np.linalg.cond(M) < 1e10 else np.ones(len(M)) / len(M),
}
