"""An exam as a QTI 1.2 package for Canvas's Classic Quizzes.

Canvas cannot tie two questions to one variant, so each part repeats its exercise. A group for each
part draws one variant at random.
"""

import hashlib
import io
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from exactweights.exact.display import printable
from exactweights.render.pages.blocks import say
from exactweights.teaching import marking, quiz, sheets
from exactweights.teaching.marking import Choice
from exactweights.teaching.plan import Plan
from exactweights.teaching.quiz import node
from exactweights.teaching.variants import Exercise, Part

_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def render(plan: Plan, variants: Sequence[Sequence[Exercise]]) -> bytes:
    # Importing an identifier again replaces the old quiz, so each exam needs its own.
    name, title = "q" + hashlib.sha256(repr(plan).encode()).hexdigest()[:16], printable(plan.title)
    groups = []
    for k, column in enumerate(zip(*variants, strict=True), 1):
        for j, (letter, _) in enumerate(sheets.lettered(column[0])):
            items = (
                _item(
                    f"{name}_{k}{letter}_{n}",
                    f"{k}{letter}, variant {n}",
                    e,
                    e.parts[j],
                    plan.decimals,
                )
                for n, e in enumerate(column, 1)
            )
            points = node("selection_extension", node("points_per_item", "1"))
            pick = node(
                "selection_ordering", node("selection", node("selection_number", "1"), points)
            )
            groups.append(
                node("section", pick, *items, ident=f"{name}_{k}{letter}", title=f"{k}{letter}")
            )
    assessment = node(
        "assessment", node("section", *groups, ident="root_section"), ident=name, title=title
    )
    settings = node(
        "quiz",
        node("title", title),
        node("description", f"<p>{quiz.text(plan.instructions)}</p>"),
        node("quiz_type", "assignment"),
        node("points_possible", str(len(groups))),
        node("shuffle_answers", "false"),
        node("hide_results", "always"),  # the feedback holds the solutions
        node("show_correct_answers", "false"),
        node("available", "false"),
        identifier=name,
        xmlns=_CANVAS,
    )
    main, meta = f"{name}/{name}.xml", f"{name}/assessment_meta.xml"
    resources = node(
        "resources",
        node(
            "resource",
            node("file", href=main),
            node("dependency", identifierref=f"{name}_meta"),
            identifier=name,
            type="imsqti_xmlv1p2",
        ),
        node(
            "resource",
            node("file", href=meta),
            identifier=f"{name}_meta",
            type=_SETTINGS,
            href=meta,
        ),
    )
    schema = node("metadata", node("schema", "IMS Content"), node("schemaversion", "1.1.3"))
    manifest = node(
        "manifest",
        schema,
        node("organizations"),
        resources,
        identifier=f"{name}_manifest",
        xmlns=_PACKAGE,
    )
    root = node("questestinterop", assessment, xmlns=_QTI)
    return _zipped({"imsmanifest.xml": manifest, main: root, meta: settings})


def _zipped(documents: dict[str, Element]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, root in documents.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same.
            archive.writestr(zipfile.ZipInfo(path), quiz.xml(root), zipfile.ZIP_DEFLATED, 3)
    return content.getvalue()


def _item(ident: str, title: str, exercise: Exercise, part: Part, places: int) -> Element:
    scheme = part.scheme
    blocks = [quiz.opening(places, not isinstance(scheme, Choice)), *exercise.statement]
    feedback = {"general_fb": quiz.html(sheets.explanation(part, places))}
    rules = [_rule(node("other"), _show("general_fb"))]
    if isinstance(scheme, Choice):
        kind, labels = "multiple_choice_question", []
        for k, option in enumerate(scheme.options, 1):
            labels.append(node("response_label", _material(quiz.text(option.text)), ident=str(k)))
            if option.feedback:
                feedback[f"{k}_fb"] = quiz.text(option.feedback)
                rules.append(_rule(_test("varequal", str(k)), _show(f"{k}_fb")))
        tag, entry = "response_lid", node("render_choice", *labels)
        right = _test("varequal", str(scheme.right + 1))
    else:
        # Canvas gives full credit to every number that is listed, so no mistake is.
        kind = "numerical_question"
        value = scheme.answer[part.asked]
        slack = marking.tolerance(places)
        tag = "response_str"
        entry = node("render_fib", node("response_label", ident="answer"), fibtype="Decimal")
        low, exact, high = (quiz.number(value + sign * slack) for sign in (-1, 0, 1))
        right = node(
            "or", _test("varequal", exact), node("and", _test("vargte", low), _test("varlte", high))
        )
    rules.append(_rule(right, node("setvar", "100", action="Set", varname="SCORE"), last=True))
    fields = (
        node("qtimetadatafield", node("fieldlabel", label), node("fieldentry", content))
        for label, content in (("question_type", kind), ("points_possible", "1"))
    )
    score = node("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return node(
        "item",
        node("itemmetadata", node("qtimetadata", *fields)),
        node(
            "presentation",
            _material(quiz.html([*blocks, say(quiz.prompt(part))])),
            node(tag, entry, ident="response1", rcardinality="Single"),
        ),
        node("resprocessing", node("outcomes", score), *rules),
        *(
            node("itemfeedback", node("flow_mat", _material(text)), ident=key)
            for key, text in feedback.items()
        ),
        ident=ident,
        title=title,
    )


def _material(html: str) -> Element:
    return node("material", node("mattext", html, texttype="text/html"))


def _test(relation: str, value: str) -> Element:
    return node(relation, value, respident="response1")


def _show(feedback: str) -> Element:
    return node("displayfeedback", feedbacktype="Response", linkrefid=feedback)


def _rule(condition: Element, action: Element, last: bool = False) -> Element:
    onward = {"continue": "No" if last else "Yes"}
    return node("respcondition", node("conditionvar", condition), action, **onward)
