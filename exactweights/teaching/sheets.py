"""One variant on paper: the student's sheet, and its key."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from exactweights.render.pages.blocks import (
    Blanks,
    Block,
    Choices,
    Heading,
    Math,
    NewPage,
    Paragraph,
    Span,
    Tabular,
    Together,
    say,
)
from exactweights.teaching import marking
from exactweights.teaching.marking import Choice
from exactweights.teaching.notation import FRACTIONS
from exactweights.teaching.plan import Plan
from exactweights.teaching.questions import Calculation
from exactweights.teaching.variants import Exercise, Part, rounded

CONVENTIONS = (
    "An ensemble combines its members' predictions with weights $w$ that sum to one. They may be "
    "negative, unless an exercise says otherwise. The risk $R$ is the mean squared error "
    r"$w^\top M w$, where $M$ holds the errors' second moments. Optimal weights make it least."
)


def lettered(exercise: Exercise) -> Iterator[tuple[str, Part]]:
    return zip(ascii_lowercase, exercise.parts, strict=False)


def prompt(part: Part) -> str:
    """With the order of the numbers in each option, if there are several."""
    question = part.question
    if (
        isinstance(question, Calculation)
        and isinstance(part.scheme, Choice)
        and question.labels[1:]
    ):
        return f"{question.prompt} The options list ${', '.join(question.labels)}$."
    return question.prompt


def sheet(plan: Plan, number: int, exercises: Sequence[Exercise]) -> Iterator[Block]:
    """It names neither the topics nor the seed: both would give answers away."""
    yield NewPage(f"Variant {number}")
    yield Heading(1, plan.title)
    yield Blanks([f"Variant {number}. Name:", "ID:"])
    if plan.instructions:
        yield Paragraph([plan.instructions])
    rule = marking.rule(plan.decimals) if plan.style == "open" else ""
    yield say(f"{CONVENTIONS} {rule} Each part is worth one point.")
    for k, exercise in enumerate(exercises, 1):
        asked = (
            block
            for letter, part in lettered(exercise)
            for block in (say(prompt(part), f"({letter})"), _answer_space(part))
        )
        blocks = [Heading(2, f"Exercise {k}"), *exercise.statement, *asked]
        # The first may break, or a long one would leave the title alone on its page.
        yield from blocks if k == 1 else [Together(blocks)]


def _answer_space(part: Part) -> Block:
    if isinstance(part.scheme, Choice):
        return Choices([option.text for option in part.scheme.options])
    assert isinstance(part.question, Calculation)
    labels = [Math(f"{label} =") for label in part.question.labels]
    return Blanks(labels, room=min(len(part.working), 8))


def key(plan: Plan, number: int, exercises: Sequence[Exercise]) -> Iterator[Block]:
    yield NewPage(f"Key to variant {number}")
    yield Heading(1, f"{plan.title}: key to variant {number}")
    yield Tabular(
        ["Part", "Answer", "Rounded"],
        [
            [f"{k}{letter}", *_answer(part, plan.decimals)]
            for k, exercise in enumerate(exercises, 1)
            for letter, part in lettered(exercise)
        ],
    )
    for k, exercise in enumerate(exercises, 1):
        yield Heading(2, f"Exercise {k} ({exercise.topic.replace('-', ' ')})")
        yield from exercise.statement
        for letter, part in lettered(exercise):
            yield say(part.question.prompt, f"({letter})")
            yield from explanation(part, plan.decimals)


def _answer(part: Part, places: int) -> tuple[Span, Span]:
    scheme, numbers = part.scheme, part.numbers
    if isinstance(scheme, Choice):
        return "ABCD"[scheme.right], scheme.options[scheme.right].text if numbers else ""
    exact = (
        FRACTIONS.tuple(scheme.answer) if scheme.answer[1:] else FRACTIONS.number(scheme.answer[0])
    )
    return Math(exact), rounded(scheme.answer, places) + (", or any optimum" if scheme.flat else "")


def explanation(part: Part, places: int) -> Iterator[Block]:
    yield from part.working
    if isinstance(part.scheme, Choice):
        options = dict(zip("ABCD", part.scheme.options, strict=True))
        right = options.pop(letter := "ABCD"[part.scheme.right])
        among = ", which is one of those optima." if part.numbers and part.numbers.flat else ""
        yield Paragraph([f"{right.text}{among} {right.feedback}"], f"Option {letter}:")
        slips = [
            f"{key} if one {option.mistake}" for key, option in options.items() if option.mistake
        ]
    else:
        slips = [f"{rounded(w.values, places)} if one {w.name}" for w in part.scheme.wrong[:3]]
    if slips:
        yield Paragraph([f"Likely wrong answers: {'; '.join(slips)}."])
