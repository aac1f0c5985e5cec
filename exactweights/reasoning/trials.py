"""Try the claims on exact models, and find a smallest one in which they fail."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, cycle, islice

from exactweights.notation.evaluate import Budget, ExhaustedError, Model
from exactweights.notation.scalars import UndefinedError
from exactweights.reasoning.models import Failure, Sampler
from exactweights.reasoning.typed import Typed

SIZES = (2, 3, 4)
_POOLS = ("generic", "positive", "tiny", "fractions", "small", "generic", "extreme", "bits")
_MILD = ("small", "tiny", "small", "fractions")  # a narrow peak could pass between the nodes

Sizes = dict[str, int]


@dataclass(frozen=True)
class Trial:
    models: int
    sizes: tuple[int, ...]  # that the dimensions took
    failure: Failure | None
    undefined: int  # the models in which a claim has no value
    obstacle: str  # why the last draw gave no verdict, if it did not


def _draws(typed: Typed) -> Iterator[tuple[Sizes, str]]:
    """Different dimensions get different sizes, in each order in turn."""
    for turn, pool in enumerate(cycle(_MILD if typed.is_estimated else _POOLS)):
        step = (1, 2, 0, 2, 1)[turn % 5]
        yield {name: SIZES[(turn + k * step) % 3] for k, name in enumerate(typed.sizes)}, pool


def tried(typed: Typed, wanted: int, steps: int) -> Trial:
    """On so many models, or as many as so many steps of work allow."""
    sampler, held, undefined = Sampler(typed, Budget(steps)), list[Sizes](), list[Sizes]()
    obstacle = "no values were found that meet the givens"
    try:
        for drawn, pool in islice(
            _draws(typed), 100 + 10 * wanted if typed.variables or typed.sizes else 1
        ):
            try:
                if model := sampler.model(drawn, pool):
                    if failure := _failure(sampler, model):
                        return Trial(len(held), (), failure, len(undefined), "")
                    held.append(drawn)
            except UndefinedError as error:
                undefined.append(drawn)
                obstacle = f"wherever it was tried, {error}"
            if len(held) == wanted:
                break
    except ExhaustedError as error:
        obstacle = obstacle if undefined or typed.givens else str(error)
    # Such as H^-1 = H for a hat matrix, which is true in the one case that no author means.
    for a, b in combinations(typed.sizes, 2) if held[4:] else ():
        if all(x[a] == x[b] for x in held) and any(x[a] != x[b] for x in undefined):
            return Trial(0, (), None, len(undefined), f"it has a value only where {a} = {b}")
    sizes = tuple(sorted({size for drawn in held for size in drawn.values()}))
    return Trial(len(held), sizes, None, len(undefined), obstacle)


def _failure(sampler: Sampler, model: Model) -> Failure | None:
    found = [sampler.failure(claim, model) for claim in sampler.typed.claims]
    return next(filter(None, found), None)


def smallest(typed: Typed, known: Failure, steps: int) -> Failure:
    """The least sizes first, and at each the simplest numbers. Of a few such, the shortest."""
    options = [dict.fromkeys(typed.sizes, n) for n in (1, 2, 3)][: 3 if typed.sizes else 1]
    options[1:1] = [options[0] | {name: 2} for name in typed.sizes if typed.sizes[1:]]
    for sizes in (x for x in options if sum(x.values()) <= sum(known.model.sizes.values())):
        sampler, found = Sampler(typed, Budget(steps // len(options))), list[Failure]()
        with suppress(ExhaustedError):
            for pool in ["bits"] * 12 + ["tiny"] * 24 + ["small"] * 24:
                with suppress(UndefinedError):
                    if model := sampler.model(sizes, pool):
                        found += filter(None, [_failure(sampler, model)])
                if len(found) == 6:
                    break
        if found:
            return min(found, key=lambda x: (len(text := str(x.model)), -text.count("0")))
    return known
