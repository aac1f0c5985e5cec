"""A document as one stream of tokens: its formulas, and the arithmetic in its prose.

Three tokens are added. CUT parts formulas that have nothing to do with each other. DOUBT marks a
side that may be incomplete, such as the "2 + 3" of "x/2 + 3", so that it is never called wrong.
FAILED stands for a formula that could not be read.
"""

import re
from collections.abc import Iterator, Mapping
from heapq import merge
from typing import NamedTuple

from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.documents.surface import MATHS
from exactweights.notation.macros import Macro, UnreadableError
from exactweights.notation.tokens import OPERATORS, Token, tokenise

_SIGN = "-+*/^=<>≈≤≥≠÷·⋅\N{MULTIPLICATION SIGN}\N{MINUS SIGN}\N{EN DASH}"
_ATOM = "|".join(
    [
        r"[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?|(?<!\w)\.[0-9]+",
        rf"[{_SIGN}()\[\]%°√π$€£⁰¹²³⁴⁵⁶⁷⁸⁹⁻½⅓⅔¼¾⅕⅛⅜⅝⅞]|\\[%$*]",
        r"!(?=\s*[-+*/=)0-9(])",  # a factorial, and not an exclamation
        r"(?<=[0-9)] )x(?= [-0-9(.])|(?<=[0-9])x(?=[0-9])",  # times
    ]
)
# A run goes on to the next line only where a sign says that it is unfinished.
_GAP = rf"[ \t~\f]*|(?<=[{_SIGN}])[ \t\f]*\n[ \t]*|[ \t\f]*\n[ \t]*(?=[=≈+/÷\u00d7])"
# The lookahead only lets the search pass over words quickly.
_RUN = re.compile(rf"(?=[^a-wyzA-Z\s])(?:{_ATOM})(?:(?:{_GAP})(?:{_ATOM}))*+")
_WORTH_READING = re.compile(f"[/=<>≈≤≥≠{MATHS}]|approx|about|roughly")
_WORD_BEFORE = re.compile(r"(\S*?)(\s*)\Z")
# Words that take what follows as an operand, and words of which a number is only the label.
_OPERATOR_WORDS = re.compile(
    r"(?:\b(?:times|plus|minus|over|less|twice|half|choose|mod|negative|root|sqrt|ln|exp"
    r"|log\w*|sin|cos|tan|(?:divided|multiplied) by)|(?:half|thirds?|quarters?|ths?|root|square"
    rf"|cube|log\w*|sine|inverse|reciprocal"
    rf"|absolute value|percent|out|[%0-9{MATHS}]) of)[ ~]+\Z",
    re.IGNORECASE,
)
_LABEL_WORDS = re.compile(
    r"[b-zA-HJ-Z]|step|day|week|year|group|item|level|case|model|figure|table|page|section|chapter"
    r"|rule|line|row|column|equation|eq\.?|no\.|\\\w+|.*[}_\0]",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r".*\\(?:item|noindent|par|hline|(?:text(?:bf|it)|emph|num|footnote)\{)")
_RANGE = re.compile(r"(\d{1,9})(?:--?|\u2013)(\d{1,9})\s*=\s*\d")
_BINDS_LEFT = re.compile(
    r"[\w\\{^_\0'&]|[.,:][0-9]|\.\.\.|\s+(?:[b-zB-HJ-Z]\b|\\[a-z]|\0|(?:times|plus|minus|over"
    r"|divided|multiplied|squared|cubed|of|out of|pi|sqrt|and (?:a|one) \w+|and [0-9]+/)\b)"
)
_APPROXIMATELY = re.compile(
    r"[\s,(]*(?:(?:which|that) is,? |or |i\.e\.,? |(?P<verb>is ))?\s*"
    r"(?:approximately|approx\.?|about|roughly)(?: equal to)?[\s~]*"
)
_SCALE = re.compile(r"[ ~](per ?cent|hundred|thousand|(?:m|b|tr)illion)\b")
_PLAINLY_ENDS = re.compile(r"\s*(?:[.,;:)]|\n\s*\n|\Z)")


class _Run(NamedTuple):
    start: int  # with any delimiters
    end: int
    kind: str
    tokens: list[Token]


def doubt(reason: str, offset: int) -> Token:
    return Token("DOUBT", reason, offset, offset)


def stream(document: Manuscript, macros: dict[str, Macro]) -> Iterator[Token]:
    """The tokens in order. `macros` is brought up to date as definitions are passed."""
    previous = None
    for run in merge(_formulas(document, macros), _prose(document), key=lambda run: run.start):
        if run.tokens:
            if previous:
                yield from _joint(document, previous, run)
            yield from run.tokens
            previous = run
    yield Token("CUT", "", 0, 0)


def _tokens(text: str, start: int, end: int, macros: Mapping[str, Macro]) -> list[Token]:
    try:
        return tokenise(text, start, end, macros)
    except UnreadableError as error:
        relation = Token("REL", "=", start, end)
        failure = Token("FAILED", str(error), start, end)
        return (
            [failure, relation, failure] if re.search(r"=|\\approx", text[start:end]) else [failure]
        )


def _formulas(document: Manuscript, macros: dict[str, Macro]) -> Iterator[_Run]:
    for formula in document.formulas_under(macros):
        tokens = _tokens(document.visible, formula.start, formula.end, macros)
        if tokens and _follows_an_operator_word(document.prose, formula.outer[0]):
            tokens.insert(0, doubt("it may go on from the words before it", formula.start))
        if tokens and tokens[-1].kind == "NUMBER":
            tokens += _scale(document.prose, formula.outer[1])
        yield _Run(*formula.outer, "display" if formula.display else "inline", tokens)


def _follows_an_operator_word(text: str, start: int) -> bool:
    return _OPERATOR_WORDS.search(text, max(start - 24, 0), start) is not None


def _prose(document: Manuscript) -> Iterator[_Run]:
    text = document.prose
    for match in _RUN.finditer(text):
        # Most numbers in prose stand alone, and matter only if a claim may be about them.
        near = text[max(match.start() - 16, 0) : match.end() + 2]
        if not (
            _WORTH_READING.search(near) or (document.directives and re.search(r"\d", match[0]))
        ):
            continue
        tokens = _trimmed(_tokens(text, *match.span(), {}))
        if tokens:
            start, end = tokens[0].start, tokens[-1].end
            body = list(_spaced(text, tokens))
            yield _Run(
                start, end, "prose", [*_edge_before(text, tokens), *body, *_edge_after(text, end)]
            )


def _trimmed(tokens: list[Token]) -> list[Token]:
    """Without the brackets of the sentence around it, or the stars of emphasis."""
    opened: list[int] = []
    stray = set()
    for k, token in enumerate(tokens):
        if token.kind == "OPEN":
            opened.append(k)
        elif token.kind == "CLOSE" and opened:
            opened.pop()
        elif token.kind == "CLOSE":
            stray.add(k)
    stray.update(opened)
    if len(tokens) > 2 and tokens[0].text == tokens[-1].text == "*":
        stray.update((0, len(tokens) - 1))
    kept = [Token("STOP", ".", t.start, t.end) if k in stray else t for k, t in enumerate(tokens)]
    inside = [k for k, token in enumerate(kept) if token.kind not in ("STOP", "GAP")]
    return kept[inside[0] : inside[-1] + 1] if inside else []


def _spaced(text: str, tokens: list[Token]) -> Iterator[Token]:
    """In prose x is times, and a space between two values is not."""
    for k, token in enumerate(tokens):
        last = tokens[k - 1]
        apart = k and last.end < token.start
        if (
            apart
            and last.kind in ("NUMBER", "CLOSE", "POSTFIX")
            and token.kind in ("NUMBER", "OPEN")
        ):
            yield Token(
                "GAP", "narrow" if token.kind == "OPEN" else "wide-doubt", token.start, token.start
            )
        yield token._replace(kind="MUL") if token[:2] == ("NAME", "x") else token


def _edge_before(text: str, tokens: list[Token]) -> list[Token]:
    first = tokens[0]
    match = _WORD_BEFORE.search(text, max(first.start - 20, 0), first.start)
    assert match is not None
    word, space = match[1].rpartition(MATHS)[2].lstrip("([\"'"), match[2]
    if first.kind == "REL":  # words on the left still make a link, to be counted as unchecked
        is_link = first.text == "=" and space == " " and word.isalnum()
        return [Token("TEXT", word, first.start - len(word) - 1, first.start)] if is_link else []
    if (span := _RANGE.match(text, first.start)) and int(span[1]) < int(span[2]):
        return [doubt("it may be a range and not a subtraction", first.start)]
    signed = first.kind == "ADD" and tokens[1:] and tokens[1].start == first.end
    word = _HARMLESS.sub("", word)
    touches = not space and word.strip("$€£\\~*")
    labels = "\n" not in space and _LABEL_WORDS.fullmatch(word)
    wrapped = first.kind == "NUMBER" and space == "\n" and re.search(r"\d[.,]$", word)  # 26.|86
    dangling = first.kind in OPERATORS and not signed
    if touches or labels or wrapped or dangling or _follows_an_operator_word(text, first.start):
        return [doubt("it may go on from the words before it", first.start)]
    return []


def _edge_after(text: str, end: int) -> list[Token]:
    if scale := _scale(text, end):
        return scale
    bound = _BINDS_LEFT.match(text, end) and "\n" not in text[end : end + 2]
    return [doubt("it may go on into the words after it", end)] if bound else []


def _scale(text: str, end: int) -> list[Token]:
    """A word after a number that is part of its value."""
    if not (found := _SCALE.match(text, end)):
        return []
    is_percent = found[1].startswith("per")
    percent = Token("POSTFIX", "percent", *found.span(1))
    return [percent if is_percent else doubt("a word after it may scale its last number", end)]


def _joint(document: Manuscript, left: _Run, right: _Run) -> list[Token]:
    """What stands between two runs: nothing if one continues the other, or else a cut."""
    gap, at = document.prose[left.end : right.start], right.start
    cut = Token("CUT", "", at, at)
    if len(gap) > 60:
        return [cut]
    last, first = _edge(left.tokens[::-1]), _edge(right.tokens)
    if not gap.replace("\\\\", "").strip(" \t\n\f~"):
        displays = "display" in (left.kind, right.kind)
        if gap.count("\n") > 1 and not displays:
            return [cut]
        lone_sign = any([t.kind for t in run.tokens] == ["MUL"] for run in (left, right))
        if "REL" in (last.kind, first.kind) or first.text == "percent" or lone_sign:
            return []
        if last.kind in OPERATORS or (
            first.kind in OPERATORS and (not displays or first.text != "-")
        ):
            return [doubt("it is pieced together from several formulas", at)]
        whole = all(any(t.kind == "REL" for t in run.tokens) for run in (left, right))
        if not displays and not whole and "\n" not in gap:
            unclear = doubt("another formula stands right beside it", at)
            return [unclear, cut, unclear]
    elif (words := _APPROXIMATELY.fullmatch(gap)) and _is_one_number(right.tokens):
        # In "the value at x = 2 is about 7.39", the subject is not the number before.
        kinds = [token.kind for token in left.tokens if token.kind != "DOUBT"]
        is_whole = kinds[-2:] in (["NUMBER"], ["REL", "NUMBER"]) and last.text.isdigit()
        is_argument = words["verb"] and ("REL" in kinds or kinds == ["NUMBER"])
        if last.kind == "REL" or is_whole or is_argument:
            return [cut]
        tokens = [Token("REL", "~", left.end + gap.index(gap.strip(" \n,(")[:1]), at)]
        ends = right.tokens[-1].kind == "STOP" or _PLAINLY_ENDS.match(document.prose, right.end)
        return tokens if ends else [*tokens, doubt("the number may be about something else", at)]
    return [cut]


def _edge(tokens: list[Token]) -> Token:
    return next((t for t in tokens if t.kind not in ("DOUBT", "TAB", "GAP")), tokens[0])


def _is_one_number(tokens: list[Token]) -> bool:
    kinds = " ".join(token.kind for token in tokens if token.kind != "DOUBT")
    return (
        re.fullmatch(r"(ADD )?NUMBER( POSTFIX| MUL NUMBER POWER .*)?( STOP| COMMA)?", kinds)
        is not None
    )
