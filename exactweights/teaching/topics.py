"""The topics of an exam. Each turns a few small whole numbers into an exercise with its trait.

A topic returns None where the exact solver shows that the numbers lack the trait.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import lcm

import numpy as np
from flint import fmpq

from exactweights.ensemble.problem import Problem
from exactweights.exact.matrix import Vector, dot
from exactweights.qp.bounds import Bounds
from exactweights.render.pages.blocks import Block, Math, Tabular, chain, say
from exactweights.teaching import concepts
from exactweights.teaching.notation import FRACTIONS
from exactweights.teaching.questions import Question, Questions


@dataclass(frozen=True)
class Draft:
    problem: dict[str, object]  # with the keys of a problem file
    worked: Questions
    statement: Sequence[Block]
    questions: Sequence[Question]


@dataclass(frozen=True)
class Topic:
    build: Callable[..., Draft | None]
    ranges: Sequence[Sequence[int]]  # of each argument


def _covariance(
    C: list[list[int]], bias: list[int] | None = None, nonnegative: bool = False
) -> Questions:
    bounds = Bounds.nonnegative(len(C)) if nonnegative else Bounds.none(len(C))
    return Questions(Problem.from_covariance(C, bias), bounds)


def _unbiased(C: list[list[int]]) -> list[Block]:
    count = {2: "Two", 3: "Three"}[len(C)]
    return [
        say(f"{count} members are unbiased, and their errors have this covariance matrix:"),
        chain(FRACTIONS.grid([list(map(fmpq, row)) for row in C])),
    ]


def _independent(variances: Sequence[int]) -> list[Block]:
    a, b, c = variances
    return [
        say(
            "Three members are unbiased. Their errors are independent, with the variances "
            f"${a}$, ${b}$ and ${c}$."
        )
    ]


def _telling(weights: Vector) -> bool:
    """No two weights are equal and none is zero, so that none can be guessed."""
    return all(weights) and len(set(weights)) == len(weights)


def independent(*variances: int) -> Draft | None:
    if len(set(variances)) < 3 or lcm(*variances) > 200:
        return None
    C = np.diag(variances).tolist()
    ask = _covariance(C)
    questions = [ask.ask_weights(), ask.ask_denominator(), ask.ask_least_risk()]
    return Draft({"covariance": C}, ask, _independent(variances), questions)


def correlated(first: int, second: int, cross: int) -> Draft | None:
    if first == second or cross >= min(first, second):
        return None
    C = [[first, cross], [cross, second]]
    ask = _covariance(C)
    assert min(ask.weights) > 0
    questions = [ask.ask_average(), ask.ask_weights(), ask.ask_least_risk()]
    return Draft({"covariance": C}, ask, _unbiased(C), questions)


def bias(first: int, second: int, one: int, other: int) -> Draft | None:
    if abs(one) == abs(other) or first == second:
        return None
    if fmpq(one * second + other * first, first + second + (one - other) ** 2).q > 12:
        return None  # a quick test: the combined bias, whose square is a step, is too awkward
    C = [[first, 0], [0, second]]
    ask = _covariance(C, [one, other])
    w = ask.optimum.point
    if min(w) <= 0 or not _telling(w) or w[0] == fmpq(second, first + second):
        return None
    statement = say(
        f"Two members have independent errors, with the variances ${first}$ and ${second}$. "
        f"Their biases, the means of the errors, are ${one}$ and ${other}$."
    )
    questions: list[Question] = [ask.ask_second_moments(), ask.ask_weights(form=False)]
    questions += [ask.ask_least_risk(), concepts.INVERSE_VARIANCE]
    return Draft({"covariance": C, "bias": [one, other]}, ask, [statement], questions)


def negative_weight(first: int, second: int, cross: int) -> Draft | None:
    if cross <= min(first, second) or cross**2 >= first * second:
        return None
    C = [[first, cross], [cross, second]]
    ask = _covariance(C)
    assert min(ask.weights) < 0
    questions: list[Question] = [ask.ask_weights(), ask.ask_least_risk(), concepts.NONNEGATIVE]
    return Draft({"covariance": C}, ask, _unbiased(C), questions)


def boundary(
    first: int, second: int, cross: int, left: int, right: int, spare: int, place: int
) -> Draft | None:
    """The third member covaries more with the best pair than that pair does with itself."""
    minor = first * second - cross**2
    pair = first + second - 2 * cross
    if cross >= min(first, second) or minor <= 0 or not cross * left * right:
        return None
    if left * (second - cross) + right * (first - cross) <= minor or pair < 3:
        return None
    third = (left**2 * second - 2 * left * right * cross + right**2 * first) // minor + spare
    whole = np.array([[first, cross, left], [cross, second, right], [left, right, third]])
    C = np.roll(whole, place, axis=(0, 1)).tolist()
    ask = _covariance(C, nonnegative=True)
    free = ask.route.weights
    if third > 20 or sum(x <= 0 for x in free) != 1 or len(set(ask.optimum.point)) < 3:
        return None
    clipped = [max(x, fmpq(0)) for x in free]
    if sum(map(bool, ask.optimum.bound_multipliers)) != 1 or _parallel(clipped, ask.optimum.point):
        return None
    statement = [*_unbiased(C), say("No weight may be negative.")]
    questions: list[Question] = [ask.ask_weights(), ask.ask_least_risk(), concepts.SUM_TO_ONE]
    return Draft({"covariance": C, "nonnegative": True}, ask, statement, questions)


def _parallel(a: Vector, b: Vector) -> bool:
    return dot(a, b) ** 2 == dot(a, a) * dot(b, b)


def singular(*loadings: int) -> Draft | None:
    """Three errors made of two independent sources."""
    sources = np.array(loadings).reshape(2, 3)
    null, gram = np.cross(*sources), sources.T @ sources
    if not (gram.all() and null.all() and abs(null.sum()) > 2 and len(set(null)) == 3):
        return None
    ask = _covariance(C := gram.tolist())
    assert ask.optimum.other is None
    assert not ask.moments.definite
    questions: list[Question] = [ask.ask_weights(), ask.ask_average(), concepts.UNIQUENESS]
    return Draft({"covariance": C}, ask, _unbiased(C), questions)


def several_optima(first: int, second: int, cross: int, share: int) -> Draft | None:
    """The third error is share * (the first) + (1 - share) * (the second)."""
    if first == second or not cross or cross >= min(first, second) or cross**2 >= first * second:
        return None
    mix = np.array([[1, 0, share], [0, 1, 1 - share]])
    gram = mix.T @ np.array([[first, cross], [cross, second]]) @ mix
    if not gram.all() or gram.max() > 40:
        return None
    ask = _covariance(C := gram.tolist())
    assert ask.optimum.other is not None
    weights = ask.ask_weights("Many weights share the least risk. Give one choice of them.")
    questions: list[Question] = [weights, ask.ask_least_risk(), concepts.SEVERAL_OPTIMA]
    return Draft({"covariance": C}, ask, _unbiased(C), questions)


def average_loses(*variances: int) -> Draft | None:
    if len(set(variances)) < 3 or sum(variances) % 3 == 0 or sum(variances) <= 9 * min(variances):
        return None
    ask = _covariance(C := np.diag(variances).tolist())
    questions: list[Question] = [ask.ask_average(), ask.ask_loss_of_average(), concepts.AVERAGE]
    return Draft({"covariance": C}, ask, _independent(variances), questions)


def stacking(*residuals: int) -> Draft | None:
    """The stack beats both members on four rows, and loses to the better one on a fifth."""
    *E, fresh = np.array(residuals).reshape(5, 2).tolist()
    (first, cross), (_, second) = (np.array(E).T @ np.array(E)).tolist()
    near, far = fresh if first < second else fresh[::-1]
    if first == second or not cross or cross >= min(first, second) or abs(near) >= abs(far):
        return None
    if fmpq(second - cross, first + second - 2 * cross).q > 12 or [0, 0] in E:
        return None
    ask = Questions(Problem.from_residuals(E), Bounds.none(2))
    row = list(map(fmpq, fresh))
    if first * second == cross**2 or dot(ask.weights, row) ** 2 <= near**2:
        return None
    statement: list[Block] = [
        say("Two members leave these residuals on four validation observations."),
        Tabular(
            ["Observation", "1", "2", "3", "4"],
            [[f"Member {j + 1}", *(Math(str(e[j])) for e in E)] for j in range(2)],
        ),
    ]
    questions: list[Question] = [
        ask.ask_weights("Find the weights of the stack with the least mean squared residual."),
        ask.ask_least_risk(
            "Find $R$, the least mean squared residual of any stack.", ask.fitted_stack
        ),
        ask.ask_fresh_error(row),
        concepts.VALIDATION,
    ]
    return Draft({"residuals": E}, ask, statement, questions)


def _up_to(most: int) -> range:
    return range(1, most + 1)


def _within(reach: int) -> range:
    return range(-reach, reach + 1)


TOPICS = {
    "independent": Topic(independent, [_up_to(48)] * 3),
    "correlated": Topic(correlated, [_up_to(20), _up_to(20), _up_to(12)]),
    "bias": Topic(bias, [_up_to(16), _up_to(16), _up_to(4), [-4, -3, -2, -1, 1, 2, 3, 4]]),
    "negative-weight": Topic(negative_weight, [_up_to(30), _up_to(30), _up_to(20)]),
    "boundary": Topic(
        boundary, [*[_up_to(8)] * 2, _within(3), *[range(-2, 8)] * 2, _up_to(3), range(3)]
    ),
    "singular": Topic(singular, [_within(3)] * 6),
    "several-optima": Topic(several_optima, [_up_to(14), _up_to(14), _within(6), [-1, 2]]),
    "average-loses": Topic(average_loses, [_up_to(25)] * 3),
    "stacking": Topic(stacking, [_within(3)] * 10),
}
