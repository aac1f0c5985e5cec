"""What a reader of reStructuredText sees. docutils finds the blocks, and runs no directive."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Any

from exactweights.claims.documents import sphinx
from exactweights.claims.documents.surface import (
    HIDDEN,
    Edit,
    Formula,
    Surface,
    as_formula,
    line_starts,
)
from exactweights.errors import InputError

MAX_NESTING = 20  # of directives; what lies deeper is all read as prose

_DIRECTIVE = re.compile(r"(\.\. +(?:\|[^|\n]+\| +)?)(\w[\w:+.-]*?) ?::(?= |$)", re.MULTILINE)
_RULE = re.compile(r"^[ \t]*(?:([=~^\"'`#*+_-])\1{2,}|=+(?: +=+)+|\+[-=+]+\+)[ \t]*$", re.MULTILINE)
_MATHS = re.compile(r"\\|\A(?!.*[a-zA-Z_]{3}).*=")
_INLINE = re.compile(
    r"(?P<code>``(?s:.){1,500}?``|\bhttps?://[^\s>]*)|^[ \t]*\.\. _.*"
    r"|(?::(?P<role>[\w:.-]{1,40}):)?`(?P<text>[^`]{1,5000})`(?P<link>_*)(?P<after>:math:)?",
    re.MULTILINE,
)


def read(surface: Surface) -> None:
    surface.edit(list(edits(surface, 0, len(surface.text))))
    surface.take_definitions()


def edits(surface: Surface, start: int, end: int) -> Iterator[Edit]:
    """For a stretch of the text, which in MyST is the content of an `eval-rst`."""
    blocks = _Blocks(surface, start, end)
    rest = Surface(surface.text[start:end])
    found = list(blocks.edits(0, len(blocks.lines)))
    rest.edit((at - start, new) for at, new in found)
    rest.edit(rest.blanked(x.start - start, x.end - start) for x in blocks.formulas)
    surface.formulas += blocks.formulas
    yield from found
    for rule in _RULE.finditer(rest.text):
        if rule[1] and rule.start():
            surface.headings.append(start + rest.text.rfind("\n", 0, rule.start() - 1) + 1)
        yield surface.blanked(start + rule.start(), start + rule.end())
    rest.edit(rest.blanked(*rule.span()) for rule in _RULE.finditer(rest.text))
    is_default = "default-role:: math" in surface.text
    for match in _INLINE.finditer(rest.text):
        # The default role is mostly set in conf.py, so its text has to give it away.
        is_bare = match["text"] and not (match["role"] or match["link"])
        is_maths = is_bare and (is_default or match["after"] or _MATHS.search(match["text"]))
        if match["role"] == "math" or is_maths:
            yield (
                start + match.start(),
                as_formula(match[0].removesuffix(":math:")).ljust(len(match[0])),
            )
        else:
            fill = HIDDEN if match["code"] or match["text"] else " "
            yield surface.blanked(start + match.start(), start + match.end(), fill)


class _Blocks:
    def __init__(self, surface: Surface, start: int, end: int) -> None:
        text = surface.text[start:end]
        self.surface, self.lines = surface, text.split("\n")
        self.starts = [start + k for k in (*line_starts(text), len(text) + 1)]
        self.formulas: list[Formula] = []

    def edits(self, first: int, after: int, depth: int = 0) -> Iterator[Edit]:
        for kind, line, text in _blocks(self.lines, first, after) if depth < MAX_NESTING else ():
            last = line + len(text)
            start = self.starts[line] + self.lines[line].find(text[0].strip())
            end = self.starts[last - 1] + self.lines[last - 1].rfind(text[-1].strip())
            end += len(text[-1].strip())
            if kind == "comment":
                yield self.surface.comment(max(self.starts[line], start - len(".. ")), end)
            elif directive := kind == "directive" and _DIRECTIVE.search(self.lines[line]):
                yield from self._directive(directive, line, last, depth)
            else:
                yield self.surface.blanked(start, end)

    def _directive(self, head: re.Match[str], line: int, after: int, depth: int) -> Iterator[Edit]:
        kind, start = sphinx.content(head[2], self.lines[line][head.end() :]), self.starts[line]
        body = self.lines[line + 1 : after]
        if kind not in ("prose", "math"):
            argument = self.lines[line][head.end() :].strip()
            self.surface.includes += sphinx.includes(kind, argument, body, start)
            yield self.surface.blanked(start + head.start(), self.starts[after] - 1)
            return
        first = line + 1 + len([*takewhile(sphinx.OPTION.match, body)])
        yield self.surface.blanked(start + head.start(), start + head.end())
        yield self.surface.blanked(self.starts[line + 1], self.starts[first] - 1)
        if kind == "prose":
            yield from self.edits(first, after, depth + 1)
            return
        # Each paragraph is a formula.
        rows = [(start + head.end(), self.starts[line + 1] - 1)]
        rows += [(self.starts[k], self.starts[k + 1] - 1) for k in range(first, after)]
        for is_filled, group in groupby(rows, lambda x: bool(self.surface.text[slice(*x)].strip())):
            if is_filled:
                paragraph = list(group)
                span = paragraph[0][0], paragraph[-1][1]
                self.formulas.append(Formula(*span, span, True))


def _blocks(lines: list[str], first: int, after: int) -> Iterator[tuple[str, int, list[str]]]:
    """The kind, first line and text of each directive, comment and block of code, in order."""
    from docutils import nodes

    text = textwrap.dedent("\n".join(lines[first:after]))
    if not re.search(r"\.\.|::|>>>", text):
        return
    # A directive that docutils does not know comes back whole, inside a complaint.
    disguised = _DIRECTIVE.sub(lambda x: f"{x[1]}0{x[0][len(x[1]) + 1 :]}", text)
    seen = [""] * first + disguised.split("\n")
    done = first
    for node in _parsed(disguised).findall(nodes.FixedTextElement):
        is_complaint = isinstance(node.parent, nodes.system_message)
        own = node.rawsource.rstrip().split("\n")
        if not own[0].strip() or (is_complaint and not _DIRECTIVE.match(own[0])):
            continue
        # Its line is that of its start or of its end, by its kind and the release of docutils.
        near = first + ((node.parent.get("line") if is_complaint else node.line) or 0)
        for k in range(max(done, near - len(own) - 3), min(near + 3, after - len(own) + 1)):
            if all(x.strip() in seen[k + j].expandtabs() for j, x in enumerate(own)):
                done = k + len(own)
                kind = "directive" if is_complaint else node.tagname
                yield kind, k, [lines[k].strip(), *own[1:]] if is_complaint else own
                break


def _parsed(text: str) -> Any:
    from docutils import frontend, utils
    from docutils.parsers.rst import Parser, states

    class Uninterested(states.Inliner):  # type: ignore[misc]
        """docutils keeps no columns, so the roles are found in the source."""

        def init_customizations(self, settings: Any) -> None:
            pass

        def parse(self, *_: Any) -> tuple[list[Any], list[Any]]:
            return [], []

    settings = frontend.get_default_settings(Parser)
    vars(settings).update(report_level=5, halt_level=5, line_length_limit=10**9)
    tree = utils.new_document("", settings)
    try:
        Parser(inliner=Uninterested()).parse(
            re.sub("[\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text), tree
        )
    except RecursionError:
        raise InputError("its blocks are nested too deeply") from None
    return tree
