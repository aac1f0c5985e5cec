"""An exam as Moodle XML: a category for each exercise, with a cloze question for each variant."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from exactweights.render.pages.blocks import Paragraph, say
from exactweights.teaching import marking, quiz, sheets
from exactweights.teaching.marking import Choice, Numbers
from exactweights.teaching.plan import Plan
from exactweights.teaching.quiz import node
from exactweights.teaching.variants import Exercise, Part


def render(plan: Plan, variants: Sequence[Sequence[Exercise]]) -> bytes:
    questions = []
    title = quiz.text(plan.title).replace("/", "//").strip()  # a single slash would part categories
    for k, column in enumerate(zip(*variants, strict=True), 1):
        path = f"$course$/ {title} /Exercise {k}"
        questions.append(node("question", node("category", node("text", path)), type="category"))
        questions += [
            _question(f"Exercise {k}, variant {number}", exercise, plan.decimals)
            for number, exercise in enumerate(column, 1)
        ]
    return quiz.xml(node("quiz", *questions))


def _question(name: str, exercise: Exercise, places: int) -> Element:
    numeric = any(isinstance(part.scheme, Numbers) for part in exercise.parts)
    body, solution = quiz.html([quiz.opening(places, numeric), *exercise.statement]), ""
    for letter, part in sheets.lettered(exercise):
        body += quiz.html([say(quiz.prompt(part), f"({letter})")]) + f"<p>{_gap(part, places)}</p>"
        solution += quiz.html([Paragraph([], f"({letter})"), *sheets.explanation(part, places)])
    return node(
        "question",
        node("name", node("text", name)),
        node("questiontext", node("text", body), format="html"),
        node("generalfeedback", node("text", solution), format="html"),
        node("defaultgrade", str(len(exercise.parts))),
        type="cloze",
    )


def _gap(part: Part, places: int) -> str:
    scheme = part.scheme
    if isinstance(scheme, Choice):
        kind, right = "MULTICHOICE_V", scheme.right
        entries = [(option.text, option.feedback) for option in scheme.options]
    else:
        kind, right, slack = "NUMERICAL", 0, quiz.number(marking.tolerance(places))
        values = [(scheme.answer, ""), *((w.values, w.feedback) for w in scheme.wrong)]
        entries = [(f"{quiz.number(v[part.asked])}:{slack}", feedback) for v, feedback in values]
    # Our options and feedback hold none of the signs that a gap would need escaped.
    alternatives = (
        ("=" if k == right else "%0%") + quiz.text(entry) + (feedback and f"#{quiz.text(feedback)}")
        for k, (entry, feedback) in enumerate(entries)
    )
    return f"{{1:{kind}:{'~'.join(alternatives)}}}"
