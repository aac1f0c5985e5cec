"""Small readers that mark as Moodle and Canvas do. They share nothing with the package."""

import html
import io
import re
import zipfile
from xml.etree import ElementTree

QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


def moodle(content):
    """{name: [(text before the gap, function from a response to its credit and feedback)]}"""
    assert content.startswith(b"<?xml")
    root, questions, category = ElementTree.fromstring(content), {}, None
    assert root.tag == "quiz"
    for question in root:
        if question.get("type") == "category":
            category = question.findtext("category/text")
            continue
        name, text = question.findtext("name/text"), question.findtext("questiontext/text")
        assert question.get("type") == "cloze"
        assert category.startswith("$course$/")
        assert category.endswith("/" + name.split(",")[0])
        assert "$" not in text
        pieces = re.split(r"\{1:(NUMERICAL|MULTICHOICE_V):(.*?)(?<!\\)\}", text)
        gaps = zip(pieces[::3], pieces[1::3], pieces[2::3])
        questions[name] = [(before, gap(kind, body)) for before, kind, body in gaps]
        assert int(question.findtext("defaultgrade")) == len(questions[name])
    return questions


def gap(kind, body):
    answers = [re.fullmatch(r"(=|%0%)([^#]+)(?:#([^#]*))?", a).groups() for a in body.split("~")]

    def mark(response):
        for k, (credit, answer, feedback) in enumerate(answers):
            if kind == "NUMERICAL":
                value, tolerance = map(float, answer.split(":"))
                hit = abs(float(response) - value) <= tolerance + 1e-14
            else:
                hit = response == "ABCD"[k]
            if hit:  # the first match wins
                return 100 * (credit == "="), html.unescape(feedback or "")
        return 0, ""

    return mark


def canvas(content):
    """{title: (text, function from a response to its credit)}"""
    archive = zipfile.ZipFile(io.BytesIO(content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    for entry in manifest.iterfind(".//{*}file"):
        ElementTree.fromstring(archive.read(entry.get("href")))
    resource = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']")
    root = ElementTree.fromstring(archive.read(resource.find("{*}file").get("href")))
    items = {}
    for group in root.iterfind("assessment/section/section", QTI):
        assert group.findtext(".//selection_number", namespaces=QTI) == "1"
        for item in group.iterfind("item", QTI):
            text = item.findtext("presentation/material/mattext", namespaces=QTI)
            items[item.get("title")] = text, canvas_item(item)
    return items


def canvas_item(item):
    numeric = item.findtext(".//fieldentry", namespaces=QTI) == "numerical_question"
    rules = item.findall(".//respcondition", QTI)
    if not numeric:
        labels = [label.get("ident") for label in item.iterfind(".//response_label", QTI)]
        [right] = [r for r in rules if r.findtext("setvar", namespaces=QTI) == "100"]
        ident = right.findtext(".//varequal", namespaces=QTI)
        return lambda response: 100 * (labels["ABCD".index(response)] == ident)
    accepted = []  # every number that is listed, whatever its score
    for condition in item.iterfind(".//conditionvar/or", QTI):
        exact, upper = (float(condition.find(f".//{t}", QTI).text) for t in ("varequal", "varlte"))
        accepted.append((exact, upper - exact))
    return lambda response: 100 * any(abs(round(float(response), 4) - x) <= m for x, m in accepted)
