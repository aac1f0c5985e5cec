"""What the prose says of a formula: its role, the sorts of its names, and where examples begin.

All the cues are English. In the prose that is searched, each formula is a run of one character.
"""

import re
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from exactweights.claims.markup import MATHS, Manuscript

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
    "assumed": r"let(?:ting)?|suppose|assum\w+|defin\w+|denot\w+|consider|(?<!can )writ(?:e|ing)"
    r"|factor(?= \$)|subject to|such that|satisf\w+",
    "beside": r"where|with|for|at|given(?! by)|tak(?:e|ing)|set|put|choos\w+|us(?:e|es|ing)|under"
    r"|substitut\w+|plug\w*|enforc\w+|constraints?|conditions?|hypothesis|or",
    "concluded": r"then|thus|hence|so|therefore|consequently|giv(?:es|ing)|yield\w*|impl\w+|get"
    r"|obtains?|we (?:\w+ )?(?:have|find|see)|becomes|follows|leads|reduces|simplifies|arrive"
    r"|(?:show|prove|verify|note|means) that|rewritten|can (?:be|write)",
    "stated": r"is|are|equals|has|was",
}
_CUE = re.compile("|".join(rf"\b(?P<{role}>{words})\b" for role, words in _CUES.items()))
_ARROW = re.compile(r"\\(?:(?:Long)?(?:[Rr]ight|[Ll]eftright)arrow|implies|iff|therefore)|=>|[⇒⇔]")
_INFERENCE = re.compile(
    r"(?:and |which |this )?(?:so|hence|thus|therefore|giv(?:es|ing)|yield(?:s|ing)|implies|i\.e\.)"
    r"(?: that)?|(?:so|and) the (?:minimum|maximum|optimum|\w+i[sz]\w+)(?: weight)? is(?: at)?"
    r"|which (?:vanishes|is zero) at"
)
_ROOT = r"giving|(?:so|and) the (?:minimum|maximum|optimum|\w+i[sz]\w+)(?: weight)? is(?: at)?"
_TO_A_ROOT = re.compile(rf"\$,? (?:{_ROOT}|which (?:vanishes|is zero) at) \$")
_QUALIFIER = re.compile(r"(?:[\s,$&]|\\(?:[;,)\] ]|q?quad|text\{|mbox\{))*(?:if|when(?:ever)?)\b")
_BREAK = re.compile(r"(?P<item>\\item\b|\n *(?:\d+\.|\(?[a-h]\)) )|\n[ \t]*\n(?=[A-Z])")
_NEW_CLAUSE = re.compile(r", (?:the|we|it|its|this|an?|one|there)\b")


def lead(document: Manuscript, start: int) -> str:
    """The sentence up to here, in lower case and without markup. Each formula is one $."""
    text = SENTENCE_END.split(document.prose[max(start - 3 * REACH, 0) : start + 1])[-1]
    return plain(text)[-REACH:]


def rest(document: Manuscript, end: int) -> str:
    """The sentence from here on, likewise."""
    return plain(SENTENCE_END.split(document.prose[end : end + REACH], maxsplit=1)[0])


def plain(text: str) -> str:
    return " ".join(_FORMULA.sub("$ ", _LINK.sub("", text)).lower().split()).replace("$ ,", "$,")


def role(sentence: str, gap: str) -> Role:
    """That of the formula at the end of the sentence. `gap` is the source since the last one.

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
        if kind == "concluded" or not (is_over or (governed and kind in ("stated", "beside"))):
            found = kind
    return found  # type: ignore[return-value]


def infers(gap: str) -> bool:
    """Whether all that stands between two equations is a word or a sign such as "so"."""
    words = re.sub(r"\\(?:q?quad|text|begin\{.*?\}|end\{.*?\}|label\{.*?\})", " ", gap)
    words = " ".join(re.findall(r"[a-z.]{2,}", _ARROW.sub(" so ", words).lower()))
    return bool(_INFERENCE.fullmatch(words))


def goes_on_to_a_root(document: Manuscript, end: int) -> bool:
    return bool(_TO_A_ROOT.match(rest(document, end - 1)))


def end_of_sentence(document: Manuscript, start: int) -> int:
    found = SENTENCE_END.search(document.prose, start, start + 3 * REACH)
    return found.start() if found else start + 3 * REACH


def end_of_passage(document: Manuscript, start: int) -> int:
    """Where the next item of a list begins, or else the third paragraph from here."""
    breaks = list(islice(_BREAK.finditer(document.visible, start, start + 10 * REACH), 3))
    ends = [x for x in breaks if x["item"]] + breaks[2:]
    return ends[0].start() if ends else start + 10 * REACH


def is_qualified(document: Manuscript, end: int) -> bool:
    """Whether a condition follows the formula, as in "= 0 if x < a"."""
    return bool(_QUALIFIER.match(document.visible, end))


_UNITS = r"example|exercise|problem|question|theorem|proposition|lemma|corollary|definition"
_SECTION = re.compile(
    rf"^ {{0,3}}#{{1,6}}[ \t]|\\(?:chapter|(?:sub)*section|paragraph|{_UNITS})\b|\\\w*(?:sol|exer)\w*\{{"
    rf"|\\begin\{{\w*(?:{_UNITS}|thm|ex)\w*\}}|\\end\{{\w*(?:example|solution|answer)\w*\}}"
    rf"|^[ \t]*(?:`{{3,}}|:{{3,}}) ?\{{[.#]?(?:prf:)?(?:{_UNITS}|ex[mr]-)"
    rf"|^[*_> ]*(?:\\textbf\{{)?(?:worked )?(?:{_UNITS})(?: [\d.]+|[:.*}}])",
    re.MULTILINE | re.IGNORECASE,
)
_THEOREM = re.compile("theorem|proposition|lemma|corollary|thm", re.IGNORECASE)
_SUBJECT = [
    re.compile(r"varian|standard deviation|volatilit|second.moment|\\[sS]igma", re.IGNORECASE),
    re.compile(r"weight|averaging|portfolio|ensemble|combin(?:ed|ation)", re.IGNORECASE),
    re.compile(r"optim|minim|equal[- l]|averaging|inverse.var|best single|50/50", re.IGNORECASE),
]
_TITLE = re.compile(r"(?:\A|(?<=\n\n))[A-Z][^\n$\\=]{3,90}[\w?](?=\n\n(?![\s$\\]))")


class Section(NamedTuple):
    start: int
    end: int
    is_theorem: bool = False
    goes_on: bool = False  # from the cell of the notebook before


def sections(document: Manuscript) -> list[Section]:
    """The examples, exercises, theorems and sections, in order and without gaps."""
    starts = {x.start(): bool(_THEOREM.search(x[0])) for x in _SECTION.finditer(document.source)}
    titles = (x for x in _TITLE.finditer(document.visible) if not _CUE.search(x[0].split()[-1]))
    starts = {x.start(): False for x in titles} | starts
    edges = sorted({0, *starts, len(document.source)})
    return [Section(a, b, starts.get(a, False), a not in starts) for a, b in pairwise(edges)]


def may_fix_a_problem(document: Manuscript, section: Section) -> bool:
    """Whether it speaks of second moments, and of combining things by one of the usual rules."""
    return all(x.search(document.visible, section.start, section.end) for x in _SUBJECT)


_PROPERTIES = {
    r"positive[- ]semi-?definite|non-?negative[- ]definite": "positive semidefinite",
    r"positive[- ]definite": "positive definite",
    r"(?:covariance|second[- ]moment|correlation) matri(?:x|ces)": "symmetric",
    r"invertible|non-?singular": "invertible",
    r"skew[- ]symmetric": "skew symmetric",
    r"symmetric": "symmetric",
    r"diagonal": "diagonal",
    r"idempotent": "idempotent",
    r"orthogonal(?= matri)": "orthogonal",
    r"square(?= matri)": "square",
    r"matri(?:x|ces)": "matrix",
    r"row vectors?": "row vector",
    r"(?:column )?vectors?": "vector",
    r"scalars?|(?:real )?numbers?": "scalar",
    r"integers?": "integer",
    r"constants?": "constant",
    r"random(?: variables?)?": "random",
    r"independent(?! of| and identically| variables?)": "independent",
    r"uncorrelated(?! with)": "uncorrelated",
    r"positive": "positive",
    r"non-?negative": "nonnegative",
}
_PROPERTY = re.compile("|".join(f"({words})" for words in _PROPERTIES))
_NEUTRAL = r"an?|the|two|any|real|also|both|and|is|error|weight|prediction-error|of|\$(?= matri|-)"
_PHRASE = (
    rf"(?:(?:{'|'.join(_PROPERTIES)}|{_NEUTRAL.replace('|of', '')})\b[ ,-]*|\$[ -]*(?=matri|vec))+"
)
_OTHERS = r"(?:\$[ ,]*|and )*"
_AFTER = re.compile(rf"{_OTHERS}(?:is|are|be|denotes?) ({_PHRASE})")
_BEFORE = re.compile(rf"\b(?<!not )(?<!non-)({_PHRASE})({_OTHERS})$")
_NOUN = re.compile(r"(?:matri(?:x|(ces))|(?:vector|scalar|number|integer|constant|variable)(s)?) $")


def declared(before: str, after: str, is_alone: bool) -> tuple[list[str], str]:
    """What the words before and after a name say that it is, and the words that say so.

    >>> declared("for a positive-definite matrix $", "we have", True)[0]
    ['positive definite', 'matrix']
    """
    phrases = []
    if (found := _BEFORE.search(before[-100:])) and (noun := _NOUN.search(found[1])):
        phrases += [found[1]] * bool(any(noun.groups()) or found[2].strip() == "$")
    # In "the columns of $X$ are independent", the subject is not X.
    is_subject = not re.search(r"\b(?:of|in|and|to|on|by) \$$", before) or "$ and $" in before[-8:]
    if is_alone and is_subject and (found := _AFTER.match(after)):
        ends = not after[found.end() :][:1].isalpha() or _NOUN.search(found[1].removesuffix("and "))
        clause = re.match(r"(?:then|so|we|it|with|because|since|if)\b", after[found.end() :])
        phrases += [found[1]] * bool(ends or clause or found[1].rstrip()[-1] == ",")
    kinds = list(_PROPERTIES.values())
    words = [kinds[(x.lastindex or 1) - 1] for text in phrases for x in _PROPERTY.finditer(text)]
    return list(dict.fromkeys(words)), " ".join(phrases)
