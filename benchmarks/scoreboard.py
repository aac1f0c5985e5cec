"""Audit each ready solver, for the tables of docs/scoreboard.md: python benchmarks/scoreboard.py

That page says when a wrong answer counts as a tolerance working as designed.
"""

from collections import Counter
from importlib.metadata import version

from exactweights import InputError, audit

# The package behind each solver, and its default absolute tolerance. A direct method has none.
SOLVERS = {
    "numpy-solve": ("numpy", 0),
    "numpy-pinv": ("numpy", 0),
    "scipy-slsqp": ("scipy", 1e-6),
    "cvxpy": ("cvxpy", 1e-5),
    "cvxpy-clarabel": ("cvxpy", 1e-8),
    "qpsolvers-clarabel": ("clarabel", 1e-8),
    "qpsolvers-cvxopt": ("cvxopt", 1e-7),
    "qpsolvers-daqp": ("daqp", 1e-6),
    "qpsolvers-highs": ("highspy", 1e-7),
    "qpsolvers-osqp": ("osqp", 1e-3),
    "qpsolvers-piqp": ("piqp", 1e-8),
    "qpsolvers-proxqp": ("proxsuite", 1e-5),
    "qpsolvers-quadprog": ("quadprog", 0),
    "qpsolvers-scs": ("scs", 1e-4),
    "pypfopt": ("PyPortfolioOpt", 1e-5),
    "pypfopt-cla": ("PyPortfolioOpt", 0),
    "skfolio": ("skfolio", 1e-9),
}
COLUMNS = ("correct", "inaccurate", "failed", "wrong by design", "wrong beyond that")


def column(case: dict, tolerance: float) -> str:
    if case["verdict"] != "wrong":
        return case["verdict"]
    scale = max(1, case["least_risk"], case["distance"])
    worst = max(case["infeasibility"], case["excess_risk"] / scale)
    return COLUMNS[3 if worst <= 10 * tolerance else 4]


def main() -> None:
    for nonnegative in (False, True):
        print(f"\n## {'Nonnegative weights' if nonnegative else 'No bounds'}\n")
        print(f"| Solver | Version | t | {' | '.join(map(str.capitalize, COLUMNS))} | Where |")
        print("|---" * 9 + "|")
        for name, (package, tolerance) in SOLVERS.items():
            try:
                cases = audit.run(name, nonnegative=nonnegative).as_json()["cases"]
            except InputError:  # it does not take these bounds
                continue
            counts = Counter(column(case, tolerance) for case in cases)
            beyond = Counter(c["family"] for c in cases if column(c, tolerance) == COLUMNS[4])
            cells = [f"`{name}`", version(package), f"{tolerance:.0e}" if tolerance else "none"]
            cells += [str(counts[title]) for title in COLUMNS]
            cells.append(", ".join(family for family, _ in beyond.most_common(2)))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
