"""Turn a failure into a like one on a smaller matrix with smaller entries."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

import numpy as np

from exactweights.audit.case import Case
from exactweights.audit.judge import VERDICTS, Result
from exactweights.errors import InputError
from exactweights.exact.doubles import Reals

MAX_TRIES = 600
MAX_SECONDS = 5.0

_PAIRS = [[[1, b], [b, c]] for b, c in ((0, 0), (0, 1), (0, 2), (1, 1), (0, 4), (1, 2), (2, 5))]


def worst(results: Iterable[Result]) -> Result:
    """Of the gravest failures, the one that is hardest to excuse and then the simplest."""

    def rank(result: Result) -> tuple[object, ...]:
        truth, gravity = result.truth, VERDICTS.index(result.verdict)
        return -gravity, int(result.digits or 0), not truth.moments.definite, _bulk(truth.case)

    return min(results, key=rank)


def shrink(failure: Result, attempt: Callable[[Case], Result]) -> Result:
    """Take any simpler matrix that fails in the same way, until there is none or time is up."""
    best, tried, deadline = failure, set[bytes](), time.monotonic() + MAX_SECONDS
    while True:
        bulk = _bulk(best.truth.case)
        for matrix in _simpler(best.truth.case.matrix):
            if len(tried) >= MAX_TRIES or time.monotonic() > deadline:
                return best
            case = Case(failure.name, matrix + 0.0)  # without negative zeros
            if matrix.tobytes() in tried or not np.isfinite(matrix).all() or _bulk(case) >= bulk:
                continue
            tried.add(matrix.tobytes())
            result = _fairly(attempt, case, failure)
            if result and _alike(result, failure):
                best = result
                break
        else:
            return best


def _fairly(attempt: Callable[[Case], Result], case: Case, failure: Result) -> Result | None:
    """The result, unless the case is invalid or is singular or hopeless where the first was not."""
    try:
        result = attempt(case)
    except InputError:
        return None
    new, old = result.truth, failure.truth
    fair = new.judgeable >= old.judgeable and new.moments.definite >= old.moments.definite
    return result if fair else None


def _alike(result: Result, failure: Result) -> bool:
    """The same verdict and cause, and not so much milder that another machine might pass it."""
    same = (result.verdict, result.answer.cause) == (failure.verdict, failure.answer.cause)
    return same and (result.digits or 0) <= (failure.digits or 0) + 1


def _bulk(case: Case) -> tuple[bool, int, int, int]:
    wholes, exponent = case.factored()
    total = sum(abs(x) for row in wholes for x in row)
    too_easily_dismissed = case.size == 1 or total == 0
    return too_easily_dismissed, case.size, total, abs(exponent)


def _simpler(M: Reals) -> Iterator[Reals]:
    """Matrices that may be simpler, the boldest first."""
    size = len(M)
    top = int(np.frexp(M.max())[1]) - 1
    for exponent in dict.fromkeys((0, top)):
        yield from (np.ldexp(np.array(pair, dtype=float), exponent) for pair in _PAIRS)
    run = size // 2
    while run:
        for start in range(0, size, run):
            kept = [i for i in range(size) if not start <= i < start + run]
            yield M[np.ix_(kept, kept)]
        run //= 2
    yield from (np.ldexp(M, -top), np.ldexp(M, -(top // 2)), np.ldexp(M, -np.sign(top)))
    yield from (np.ldexp(np.identity(size), top), np.diag(M.diagonal()))
    yield np.ldexp(np.diag([2.0] + [1.0] * (size - 1)), top)
    fractions, exponents = np.frexp(M)
    for bits in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32):
        yield np.ldexp(np.rint(np.ldexp(M, bits - top - 1)), top + 1 - bits)
        yield np.ldexp(np.rint(np.ldexp(fractions, bits)), exponents - bits)
    yield from _one_change(M)


def _one_change(M: Reals) -> Iterator[Reals]:
    size = len(M)
    for i in range(size):  # bring one member's unit nearer to the others'
        for factor in (1 / 16, 16, 1 / 2, 2):
            units = np.where(np.arange(size) == i, factor, 1.0)
            yield M * np.outer(units, units)
    unit = 2.0 ** Case("", M).factored()[1]
    for i, j in (*combinations(range(size), 2), *((i, i) for i in range(size))):
        halved = np.trunc(M[i, j] / unit / 2) * unit
        for value in (0.0, halved, M[i, j] - np.sign(M[i, j]) * unit):
            changed = M.copy()
            changed[i, j] = changed[j, i] = value
            yield changed
