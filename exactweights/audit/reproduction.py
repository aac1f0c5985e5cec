"""A failure as a pytest file that needs only NumPy and the solver."""

from pathlib import Path

from exactweights.audit.judge import Result
from exactweights.audit.solver import Solver
from exactweights.exact.display import brief
from exactweights.exact.matrix import to_double

_HANG = "    faulthandler.dump_traceback_later(60, exit=True)  # the solver has hung here\n"


def pytest_file(failure: Result, solver: Solver, folder: Path) -> str:
    truth, size = failure.truth, failure.truth.case.size
    allowed, terms = truth.tolerances(truth.length), truth.terms
    lower, upper = (
        f"np.full({size}, {list(side) if side[1:] else side[0]})".replace("inf", "np.inf")
        for side in (terms.lower, terms.upper)
    )
    point = truth.optimum.point
    exact = ", ".join(map(brief, point)) if size <= 6 else "rounded from the exact one"
    flat = "    error -= FLAT.T @ (FLAT @ error)  # any optimum will do\n" if truth.flat else ""
    hung = failure.answer.cause == "hung"
    promise = (
        f"    if max(distance, breach) <= {truth.promised:.2g}:\n"
        "        return  # as close as the solver promises\n"
    )
    call = "    w = np.asarray(solve(given), dtype=float).reshape(len(M))\n"
    return (
        '"""Minimise w\'Mw over weights that sum to one. Written by exactweights audit."""\n\n'
        f"# {failure.verdict}: {failure.message!a}\n\n"
        + ("import faulthandler\n" if hung else "")
        + f"import numpy as np\n{solver.source(folder)}\n\n\n"
        f"M = {truth.case.literal()}\n"
        f"LOWER, UPPER = {lower}, {upper}\n"
        f"OPTIMUM = np.array({list(map(to_double, point))})  # {exact}\n"
        + (f"FLAT = np.array({truth.flat})\n" if truth.flat else "")
        + "\n\ndef test_optimal_weights():\n"
        "    given = M.copy()\n"
        + (f"{_HANG}{call}    faulthandler.cancel_dump_traceback_later()\n" if hung else call)
        + '    assert np.array_equal(given, M), "the solver changed its input"\n'
        f"    error = w - OPTIMUM\n{flat}"
        "    distance = np.linalg.norm(error)\n"
        "    breach = np.max([abs(w.sum() - 1), *(LOWER - w), *(w - UPPER)])\n"
        + (promise if terms.rtol else "")
        + f"    assert distance <= {allowed.distance}, "
        'f"{w} is not an optimum, as {OPTIMUM} is"\n'
        f"    assert breach <= {min(allowed.infeasibility, allowed.distance * size):.2g}\n"
        f"    assert w @ M @ w <= {to_double(truth.optimum.value + allowed.excess)}\n"
    )
