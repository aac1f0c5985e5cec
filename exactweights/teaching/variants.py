"""Draw exercises that differ from each other, can be done by hand, and can be marked fairly."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from random import Random

from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.matrix import Matrix, Vector, primitive
from exactweights.progress import bar
from exactweights.render.pages.blocks import Block, Equation
from exactweights.teaching import marking
from exactweights.teaching.marking import Choice, Numbers, Option, Scheme, Wrong
from exactweights.teaching.notation import fixed
from exactweights.teaching.plan import Plan
from exactweights.teaching.questions import Calculation, Concept, Question
from exactweights.teaching.topics import TOPICS, Draft

OPTIONS = 4
MOST_MISSES = 20_000  # draws in a row, where a topic has too many candidates to try them all


@dataclass(frozen=True)
class Part:
    question: Question
    scheme: Scheme
    working: Sequence[Block]
    numbers: Numbers | None  # of a calculation, also when it is asked as a choice
    asked: int = 0  # a quiz asks for only this number, which every known mistake gets wrong


@dataclass(frozen=True)
class Exercise:
    topic: str
    problem: dict[str, object]
    statement: Sequence[Block]
    parts: Sequence[Part]


def draw(plan: Plan) -> list[list[Exercise]]:
    """For each variant, an exercise on each topic."""
    seen: set[tuple[int, ...]] = set()
    supplies = {name: _supply(name, plan, seen) for name in plan.topics}
    columns = []
    with bar() as show:
        for k, name in enumerate(plan.topics):
            show(k / len(plan.topics), f"drawing {name}")
            columns.append(list(islice(supplies[name], plan.variants)))
            if len(columns[-1]) < plan.variants:
                found = plan.topics[:k].count(name) * plan.variants + len(columns[-1])
                needed = plan.topics.count(name) * plan.variants
                raise InputError(
                    f"the topic {name} yields only {found} different exercises with denominators "
                    f"up to {plan.max_denominator}, short of {needed}; ask for fewer variants, "
                    "allow larger denominators, or leave it out"
                )
    return [list(row) for row in zip(*columns, strict=True)]


def _shuffled(count: int, source: Random) -> Iterator[int]:
    """The numbers below `count`, lazily. Only `random()` is the same in every Python."""
    moved: dict[int, int] = {}
    for k in range(count):
        j = k + int(source.random() * (count - k))
        yield moved.get(j, j)
        moved[j] = moved.pop(k, k)


def _supply(name: str, plan: Plan, seen: set[tuple[int, ...]]) -> Iterator[Exercise]:
    topic, source, misses = TOPICS[name], Random(f"{plan.seed} {name}"), 0
    places, ranks = (defaultdict[int, Iterator[int]](lambda: _balanced(source)) for _ in range(2))
    count = math.prod(map(len, topic.ranges))
    for index in _shuffled(count, source):
        if (misses := misses + 1) > MOST_MISSES:
            return
        arguments = []
        for values in topic.ranges:
            index, k = divmod(index, len(values))
            arguments.append(values[k])
        draft = topic.build(*arguments)
        if draft is None or (shape := _shape(draft.worked.moments.matrix)) in seen:
            continue
        if checked := _checked(draft, plan):
            seen.add(shape)
            misses = 0
            parts = [
                _part(question, found, plan, source, next(places[k]), next(ranks[k]))
                for k, (question, found) in enumerate(zip(draft.questions, checked, strict=True))
            ]
            yield Exercise(name, draft.problem, draft.statement, parts)


def _balanced(source: Random) -> Iterator[int]:
    """Places for the right option: each run of four variants uses each place once."""
    while True:
        yield from _shuffled(OPTIONS, source)


def _shape(M: Matrix) -> tuple[int, ...]:
    """The same for two matrices that differ only in the order of the members, or in scale."""
    rows = M.ints.tolist()
    orders = permutations(range(len(rows)))
    return tuple(primitive(min([rows[i][j] for i in order for j in order] for order in orders)))


Checked = tuple[Numbers, int, list[Block]]


def _checked(draft: Draft, plan: Plan) -> list[Checked | None] | None:
    """The marking and the working of each calculation, unless one of them is unfit."""
    calculations = [q for q in draft.questions if isinstance(q, Calculation)]
    cap, unit = plan.max_denominator, 10**plan.decimals
    answers = [x for question in calculations for x in question.answer]
    # Whole numbers and halves would make this variant easier than the rest.
    if not 3 <= max(x.q for x in answers) <= cap:
        return None
    if any((x * unit).q == 2 for x in answers):  # a tie has two right roundings
        return None
    workings = []
    for question in calculations:
        workings.append(list(question.working()))
        written = "".join(side for b in workings[-1] if isinstance(b, Equation) for side in b.sides)
        if any(int(below) > cap for below in re.findall(r"\}\{(\d+)\}", written)):
            return None
    found: list[Checked] = []
    for question, working in zip(calculations, workings, strict=True):
        numbers = marking.distinct(question.answer, question.flat, question.wrong(), plan.decimals)
        asked = _telling_place(numbers, plan.decimals)
        if asked is None or (plan.style == "choice" and len(numbers.wrong) < OPTIONS - 1):
            return None
        found.append((numbers, asked, working))
    return [found.pop(0) if isinstance(q, Calculation) else None for q in draft.questions]


def _telling_place(numbers: Numbers, places: int) -> int | None:
    apart = marking.separation(places)
    for k, right in enumerate(numbers.answer):
        given_away = len(numbers.answer) > 1 and not right
        if not given_away and all(abs(w.values[k] - right) > apart for w in numbers.wrong):
            return k
    return None


def _part(
    question: Question, found: Checked | None, plan: Plan, source: Random, place: int, rank: int
) -> Part:
    def choice(right: Option, others: Sequence[Option]) -> Choice:
        options = [others[k] for k in _shuffled(OPTIONS - 1, source)]
        return Choice([*options[:place], right, *options[place:]], place)

    if isinstance(question, Concept):
        others = [Option(*option) for option in question.others]
        return Part(question, choice(Option(*question.right), others), (), None)
    assert found is not None
    numbers, asked, working = found
    if plan.style == "open":
        return Part(question, numbers, working, numbers, asked)
    shown = question.example or numbers.answer
    # All are rounded alike, or the simplest fraction would give itself away.
    picked = _around(shown[asked], numbers.wrong, asked, rank)
    others = [Option(rounded(w.values, plan.decimals), w.feedback, w.name) for w in picked]
    return Part(
        question, choice(Option(rounded(shown, plan.decimals), ""), others), working, numbers
    )


def _around(right: fmpq, wrong: Sequence[Wrong], asked: int, rank: int) -> list[Wrong]:
    """Mistakes that put the right value at this rank by size, or as near to it as they allow."""
    below = [w for w in wrong if w.values[asked] < right]
    above = [w for w in wrong if w.values[asked] >= right]
    count = max(min(rank, len(below)), OPTIONS - 1 - len(above))
    return below[:count] + above[: OPTIONS - 1 - count]


def rounded(values: Vector, places: int) -> str:
    text = ", ".join(fixed(x, places) for x in values)
    return f"({text})" if values[1:] else text
