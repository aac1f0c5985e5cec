"""Claims about a whole class of problems: search for a small exact counterexample."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, count, islice
from math import isqrt

from exactweights.claims.finding import Outcome
from exactweights.claims.numeric import ORDERS
from exactweights.claims.wording import Ranking
from exactweights.ensemble.problem import Problem
from exactweights.errors import InputError, NotPositiveSemidefiniteError, quote

CASES = 2_000
MAX_MEMBERS = 8

_TRAITS = ("unbiased", "independent", "equal variances")


@dataclass(frozen=True)
class Family:
    """A class of problems. With no `members`, those of two, three and four are tried."""

    unbiased: bool = False
    independent: bool = False
    equal_variances: bool = False
    members: int | None = None

    @staticmethod
    def read(words: str) -> "Family":
        """From words such as "unbiased, independent, 3 members"."""
        traits, members = set(), None
        for part in filter(None, (" ".join(p.split()) for p in words.lower().split(","))):
            part = part.replace("_", " ").replace("uncorrelated", "independent")
            if match := re.fullmatch(r"(\d{1,3}) members", part):
                members = int(match[1])
                if not 2 <= members <= MAX_MEMBERS:
                    raise InputError(f"the search covers 2 to {MAX_MEMBERS} members, not {members}")
            elif part in _TRAITS:
                traits.add(part)
            else:
                raise InputError(
                    f"{quote(part)} is no class of problems; use {', '.join(_TRAITS)} or N members"
                )
        return Family(
            "unbiased" in traits, "independent" in traits, "equal variances" in traits, members
        )


@cache
def search(claims: tuple[Ranking, ...], family: Family) -> Outcome:
    """Try whole numbers with definite C, by fewest members and then by least sum of sizes."""
    if any("bounded" in claim for claim in claims):
        raise InputError("a general claim has no bounds; use the rule nonnegative or optimal")
    sizes, tried = [family.members] if family.members else [2, 3, 4], 0
    for size in sizes:
        for C, bias, problem in islice(_problems(size, family), CASES // len(sizes)):
            rules, tried = problem.compare(), tried + 1
            for claim in claims:
                left, right = (rules[name].exact_risk for name in (claim.left, claim.right))
                if not ORDERS[claim.order](left, right):
                    where = f"covariance {C}" + (f" and bias {bias}" if any(bias) else "")
                    first, second = (name.replace("_", " ") for name in (claim.left, claim.right))
                    return Outcome(
                        "wrong",
                        f"With {where}, {first} has risk {left} and {second} has risk {right}.",
                    )
    wording = " and ".join(map(str, claims))
    return Outcome(
        "unchecked", f"no counterexample to {wording} in {tried:,} cases; that is no proof"
    )


def _problems(size: int, family: Family) -> Iterator[tuple[list[list[int]], list[int], Problem]]:
    pairs = [] if family.independent else list(combinations(range(size), 2))
    variances, biases = 1 if family.equal_variances else size, 0 if family.unbiased else size
    for total in count(variances):
        for spread in range(total, variances - 1, -1):
            for diagonal in _rising(variances, spread, 1):
                spreads = [diagonal[i % variances] for i in range(size)]
                reach = [isqrt(spreads[i] * spreads[j] - 1) for i, j in pairs] + [total] * biases
                for rest in _signed(reach, total - spread):
                    C = [[spreads[i] * (i == j) for j in range(size)] for i in range(size)]
                    for (i, j), value in zip(pairs, rest, strict=False):
                        C[i][j] = C[j][i] = value
                    bias = rest[len(pairs) :] or [0] * size
                    try:
                        problem = Problem.from_covariance(C, bias)
                    except NotPositiveSemidefiniteError:
                        continue
                    if problem.moments.definite:
                        yield C, bias, problem


def _rising(length: int, total: int, least: int) -> Iterator[list[int]]:
    """Lists in rising order with that sum; the members' order does not matter."""
    if length == 1:
        yield [total]
    for first in range(least, total // length + 1) if length > 1 else ():
        yield from ([first, *rest] for rest in _rising(length - 1, total - first, first))


def _signed(reach: list[int], total: int) -> Iterator[list[int]]:
    """Lists of integers, each within its reach, whose sizes have that sum."""
    if total == 0:
        yield [0] * len(reach)
    elif total <= sum(reach):
        most = min(reach[0], total)
        for first in sorted(range(-most, most + 1), key=lambda x: (abs(x), x < 0)):
            yield from ([first, *rest] for rest in _signed(reach[1:], total - abs(first)))
