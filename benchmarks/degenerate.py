"""Solve many different degenerate problems: python -m benchmarks.degenerate [COUNT] [SEED]

Every matrix is singular, or has bounds that touch a feasible point. Every certificate goes to the
verifier, and up to four members each answer also to the brute-force oracle of the tests.
"""

import random
import sys
from collections import Counter
from fractions import Fraction

import exactweights as ew
from exactweights.verify import verify
from tests import oracle
from tests.cases import fractions, gram


def draw(source: random.Random, n: int) -> tuple[list, list, list]:
    kind = source.choice(["free", "simplex", "box", "box"])
    rank = source.randint(0, n + 1 if kind == "box" else n - 1)
    M = gram([source.choices([0, 1, -1, 2, -3], k=n) for _ in range(rank)], n)
    if kind != "box":
        return M, [0 if kind == "simplex" else None] * n, [None] * n
    point = [Fraction(source.randint(-1, 2), 4) for _ in range(n - 1)]
    point.append(1 - sum(point))
    lower, upper = (
        [
            None if (gap := source.choice([None, 0, Fraction(1, 4), 1])) is None else x + s * gap
            for x in point
        ]
        for s in (-1, 1)
    )
    lower[0] = point[0]
    return M, lower, upper


def main(count: int = 20_000, seed: int = 0) -> None:
    source, seen, tally = random.Random(seed), set(), Counter[str]()
    while tally["against the oracle"] < count:
        n = source.choice([2, 3, 3, 3, 4, 4, source.randint(5, 24)])
        M, lower, upper = case = draw(source, n)
        if repr(case) in seen:
            continue
        seen.add(repr(case))
        found = ew.Problem(M).solve(lower=lower, upper=upper)
        verify(found.certificate)
        tally.update(["verified", "unique" if found.unique else "with several optima"])
        if n <= 4:
            answer = fractions(found.weights), found.risk, found.unique
            assert answer == oracle.optimum(M, lower, upper), case
            tally["against the oracle"] += 1
    print(dict(tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
