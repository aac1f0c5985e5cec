"""What the prose says of a formula: its role, and for how long it holds.

All the cues are English. In the prose that is searched, each formula is a run of one character.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import islice
from typing import Literal

from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.documents.surface import MATHS

Role = Literal["assumed", "supposed", "beside", "concluded", "stated", "solved", ""]
REACH = 400  # characters of a sentence

_LINK = re.compile(r"\]\([^\s()]*\)|\\(?:eq|c|C|auto)?ref\{[^{}]*\}|[\[\]*_{}\f~]|\\[a-zA-Z]+")
_FORMULA = re.compile(rf"{MATHS}[{MATHS}\s]*")
SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)[.!?][*_}]*(?:\s|\Z)|\n[ \t]*\n(?=\W{0,3}[A-Z\\])"
)
_CUES = {
    "solved": r"solv(?:e|ing)|equat(?:e|ing)|setting|(?:roots?|solutions?) (?:of|to)|must|requires?"
    r"|wants?|needs?|find (?:all|an?|the)|whether",
    "supposed": r"if|when(?:ever)?|unless|provided|case",
    "assumed": r"^take|let(?:ting)?|suppose|assum\w+|defin\w+|denot\w+|consider"
    r"|(?<!can )writ(?:e|ing)|factor(?= \$)|subject to|(?<!, )such that",
    "beside": r"where|with|for|at|given(?! by)|tak(?:e|ing)|set|put|choos\w+|us(?:e|es|ing)|under"
    r"|substitut\w+|plug\w*|enforc\w+|constraints?|conditions?|hypothesis|or"
    r"|satisf\w+",
    "concluded": r"then|thus|hence|so|therefore|consequently|giv(?:es|ing)|yield\w*|impl\w+|get"
    r"|obtains?|we (?:\w+ )?(?:have|find|see)|becomes|follows|leads|reduces|simplifies|arrive"
    r"|(?:show|prove|verify|note|means) that|rewritten|can (?:be|write)|(?<=, )such that",
    "stated": r"is|are|equals|has|was",
}
_CUE = re.compile("|".join(rf"\b(?P<{role}>{words})\b" for role, words in _CUES.items()))
_ARROW = re.compile(r"\\(?:(?:Long)?(?:[Rr]ight|[Ll]eftright)arrow|implies|iff|therefore)|=>|[⇒⇔]")
_ROOT = (
    r"giving|which (?:vanishes|is zero) at"
    r"|(?:so|and) the (?:minimum|maximum|optimum|\w+i[sz]\w+)(?: weight)? is(?: at)?"
)
_TO_A_ROOT = re.compile(rf"\$,? (?:{_ROOT}) \$")
_INFERENCE = re.compile(
    r"(?:and |which |this )?(?:so|hence|thus|therefore|gives|yield(?:s|ing)|implies|i\.e)(?: that)?"
    rf"|{_ROOT}|(?:solving|rearranging)(?: [a-z]+){{0,4}}? (?:gives|yields|we [a-z]+)"
)
_QUALIFIER = re.compile(
    r"(?:[\s,$&]|\\(?:[;,)\] ]|q?quad|text\{|mbox\{))*(?:if|when(?:ever)?)\b|, ?(?:\d|\\[lc]?dots)"
)
_BREAK = re.compile(r"(?P<item>\\item\b|\n *(?:\d+\.|\(?[a-h]\)) )|\n[ \t]*\n(?=[A-Z])")
_DENIAL = re.compile(r"\b(?:not|cannot|never|nothing|neither|nor|no reason|false)\b|n't\b")
_SUBJECT = re.compile(
    r"\b(?:let|suppose|assume|take)(?: now| instead)?(?: that)? \$(?:,? and \$|, \$)*$"
)
_AFRESH = re.compile(r"\b(?:now|instead)\b|\$ (?:be (?:an?y?|arbitrary)|denote)\b")
_NEW_CLAUSE = re.compile(r", (?:the|we|it|its|this|an?|one|there)\b")


def lead(document: Manuscript, start: int) -> str:
    """The sentence up to here, in lower case and without markup. Each formula is one $."""
    ends = _sentence_ends(document.prose)
    opening = max(ends[bisect_right(ends, start) - 1], start - 3 * REACH)
    return plain(document.prose[opening : start + 1])[-REACH:]


@lru_cache(maxsize=1)
def _sentence_ends(text: str) -> list[int]:
    return [0, *(x.end() for x in SENTENCE_END.finditer(text))]


def rest(document: Manuscript, end: int) -> str:
    """The sentence from here on, likewise."""
    return plain(SENTENCE_END.split(document.prose[end : end + REACH], maxsplit=1)[0])


def last_words(document: Manuscript, start: int) -> tuple[str, ...]:
    """The few before here, which stay the same when a text is moved, or converted.

    They are those of its paragraph, or of the one before a display that stands alone.
    """
    paragraphs = re.split(r"\n[ \t]*\n|(?m:^#.*)", document.prose[max(start - REACH, 0) : start])
    words = (re.findall("[a-z]{2,}", plain(x)) for x in reversed(paragraphs))
    return tuple(next(filter(None, words), [])[-5:])


def plain(text: str) -> str:
    return " ".join(_FORMULA.sub("$ ", _LINK.sub("", text)).lower().split()).replace("$ ,", "$,")


def role(sentence: str, gap: str, is_listed: bool = True) -> Role:
    """That of the formula at the end of the sentence.

    `gap` is the source since the last one, and `is_listed` whether that was a relation too.
    What is "supposed" holds only for its sentence, as after "if". What stands "beside" a word such
    as "with" or "at" is assumed, but perhaps only in passing.
    """
    if len(gap) < 80 and _ARROW.search(gap):
        return "concluded"
    found = ""
    for cue in _CUE.finditer(sentence):
        kind = str(cue.lastgroup)
        is_over = _NEW_CLAUSE.search(sentence, cue.end())
        governed = found in ("assumed", "supposed", "solved")
        if kind == "beside" and len(re.findall(r"\b(?!and\b)[a-z]{2,}", sentence[cue.end() :])) > 3:
            continue  # such a word reaches only to what is near
        if kind == "beside" and not is_listed and sentence.endswith(", $"):
            continue  # "for constants a and b, ..." only names them
        if found == "concluded" and re.fullmatch(r"substitutions?|conditions?", cue[0]):
            continue  # in "this gives the condition", it is what is concluded
        if kind == "concluded" or not (is_over or (governed and kind in ("stated", "beside"))):
            found = kind
    return found  # type: ignore[return-value]


def infers(gap: str) -> bool:
    """Whether all that stands between two equations is a word or a sign such as "so"."""
    words = re.sub(r"\\(?:q?quad|text|begin\{.*?\}|end\{.*?\}|label\{.*?\})", " ", gap)
    words = " ".join(re.findall(r"[a-z.]{2,}", _ARROW.sub(" so ", words).lower()))
    return bool(_INFERENCE.fullmatch(words.strip(". ")))


def denies(lead: str) -> bool:
    """Whether what comes next in the sentence may be denied, as after "we cannot assume that"."""
    return bool(_DENIAL.search(re.split(r"[;:]|\bbut\b", lead)[-1]))


def introduces(lead: str, after: str) -> bool:
    """Whether the name between these words starts afresh: "now let x", or "let x be any"."""
    return bool(_SUBJECT.search(lead) and _AFRESH.search(f"{lead} {after[:16]}"))


def supposes(lead: str) -> bool:
    return bool(re.search(r"\b(?:suppose|assume)(?: \w+){0,3} \$$", lead))


def concludes(lead: str) -> bool:
    return bool(re.match(r"(?:so|thus|hence|therefore|consequently)\b[^$]*\$$", lead))


def decomposes(lead: str) -> bool:
    """In "factor M = A'A", A is new and M stays what it was."""
    return bool(re.search(r"\b(?:writ(?:e|ing)|factor|decompose) \$$", lead))


def cites_a_reason(after: str) -> bool:
    return bool(re.match(r"[$, ]*(?:since|because|as)\b", after))


def goes_on_to_a_root(after: str) -> bool:
    return bool(_TO_A_ROOT.match(after))


def end_of_sentence(document: Manuscript, start: int) -> int:
    found = SENTENCE_END.search(document.prose, start, start + 3 * REACH)
    return found.start() if found else start + 3 * REACH


def end_of_passage(document: Manuscript, start: int) -> int:
    """Where the next item of a list begins, or else the third paragraph from here."""
    breaks = list(islice(_BREAK.finditer(document.visible, start, start + 10 * REACH), 3))
    ends = [x for x in breaks if x["item"]] + breaks[2:]
    return ends[0].start() if ends else start + 10 * REACH


def is_qualified(document: Manuscript, end: int) -> bool:
    """Whether a condition follows the formula, as in "= 0 if x < a", or further values do."""
    return bool(_QUALIFIER.match(document.visible, end))
