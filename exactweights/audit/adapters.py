"""Ready solvers. Each calls a library as its documentation does, with its default settings.

An adapter stands alone, imports included, because a shrunk failure quotes it in full.
It takes M, then arrays of lower and upper bounds, which are infinite where there is none.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np


def numpy_solve(M: Any, lower: Any, upper: Any) -> Any:
    x = np.linalg.solve(M, np.ones(len(M)))
    return x / x.sum()


def numpy_pinv(M: Any, lower: Any, upper: Any) -> Any:
    x = np.linalg.pinv(M) @ np.ones(len(M))
    return x / x.sum()


def scipy_slsqp(M: Any, lower: Any, upper: Any) -> Any:
    from scipy.optimize import Bounds, minimize

    outcome = minimize(
        lambda w: w @ M @ w,
        np.full(len(M), 1 / len(M)),
        jac=lambda w: 2 * M @ w,
        method="SLSQP",
        bounds=Bounds(lower, upper),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
    )
    if not outcome.success:
        raise RuntimeError(outcome.message)
    return outcome.x


def cvxpy_problem(M: Any, lower: Any, upper: Any, solver: str | None = None) -> Any:
    import cvxpy as cp

    w, low, high = cp.Variable(len(M)), np.isfinite(lower), np.isfinite(upper)
    constraints = [cp.sum(w) == 1]
    constraints += [w[low] >= lower[low]] if low.any() else []
    constraints += [w[high] <= upper[high]] if high.any() else []
    problem = cp.Problem(cp.Minimize(cp.quad_form(w, M)), constraints)
    problem.solve(solver=solver)
    if problem.status != cp.OPTIMAL:
        raise RuntimeError(f"the status is {problem.status}")
    return w.value


def qpsolvers_qp(M: Any, lower: Any, upper: Any, solver: str) -> Any:
    import qpsolvers
    from scipy.sparse import csc_matrix

    form = np.asarray if solver in qpsolvers.dense_solvers else csc_matrix
    x = qpsolvers.solve_qp(
        form(2 * M),  # the objective is x'Px / 2
        np.zeros(len(M)),
        A=form(np.ones((1, len(M)))),
        b=np.ones(1),
        lb=lower if np.isfinite(lower).any() else None,
        ub=upper if np.isfinite(upper).any() else None,
        solver=solver,
    )
    if x is None:
        raise RuntimeError("no solution was found")
    return x


def pypfopt_frontier(M: Any, lower: Any, upper: Any) -> Any:
    from pypfopt import EfficientFrontier

    # One pair for each member. The single pair (None, None) would silently mean -1 to 1.
    bounds = list(zip(lower, upper, strict=True))
    return list(EfficientFrontier(None, M, weight_bounds=bounds).min_volatility().values())


def pypfopt_cla(M: Any, lower: Any, upper: Any) -> Any:
    from pypfopt import CLA

    means = np.linspace(0.05, 0.1, len(M))  # the least risk does not depend on them
    implied = np.minimum(upper, 1 - (lower.sum() - lower))  # the method needs finite bounds
    return list(CLA(means, M, list(zip(lower, implied, strict=True))).min_volatility().values())


def skfolio_mean_risk(M: Any, lower: Any, upper: Any) -> Any:
    from skfolio.moments import BaseCovariance
    from skfolio.optimization import MeanRisk
    from skfolio.prior import EmpiricalPrior

    class Known(BaseCovariance):  # type: ignore[misc]
        def fit(self, X: Any, y: Any = None) -> Any:
            self._set_covariance(M.copy())  # as the library's own estimators end
            return self

    model = MeanRisk(
        prior_estimator=EmpiricalPrior(covariance_estimator=Known()),
        min_weights=lower if np.isfinite(lower).any() else None,  # the defaults are 0 and 1
        max_weights=upper if np.isfinite(upper).any() else None,
    )
    return model.fit(np.zeros((2 * len(M) + 1, len(M)))).weights_  # returns play no part


@dataclass(frozen=True)
class Adapter:
    function: Callable[..., Any]
    modules: tuple[str, ...] = ()
    extra: str = ""
    options: tuple[str, ...] = ()  # further arguments
    bounds: Literal["any", "none", "lower"] = "any"


_BACK_ENDS = {
    name: name for name in ("clarabel", "cvxopt", "daqp", "osqp", "piqp", "quadprog", "scs")
}
_BACK_ENDS |= {"highs": "highspy", "proxqp": "proxsuite"}

ADAPTERS = {
    "numpy-solve": Adapter(numpy_solve, bounds="none"),
    "numpy-pinv": Adapter(numpy_pinv, bounds="none"),
    "scipy-slsqp": Adapter(scipy_slsqp, ("scipy",), "scipy"),
    "cvxpy": Adapter(cvxpy_problem, ("cvxpy",), "cvxpy"),
    "cvxpy-clarabel": Adapter(cvxpy_problem, ("cvxpy",), "cvxpy", ("CLARABEL",)),
    **{
        f"qpsolvers-{name}": Adapter(qpsolvers_qp, ("qpsolvers", module), "qpsolvers", (name,))
        for name, module in sorted(_BACK_ENDS.items())
    },
    "pypfopt": Adapter(pypfopt_frontier, ("pypfopt",), "pypfopt"),
    "pypfopt-cla": Adapter(pypfopt_cla, ("pypfopt",), "pypfopt", bounds="lower"),
    "skfolio": Adapter(skfolio_mean_risk, ("skfolio",), "skfolio"),
}
