"""What the words around a formula say of it. All the cues are English."""

import re

_SENTENCE_END = re.compile(r"[.;!?](?:\s|\Z)|(?<!:)\n[ \t]*\n")


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_DENIED = _words(
    r"(not|\w+n['\u2019]t) (true|correct|the case|valid|possible|satisfied|hold|work)\b|untrue"
    r"|false(?![- ](pos|neg|alarm|disc))|contradict|absurd|impossible|incorrectly|wrongly|mistake"
    r"|(is|are|was) (incorrect|wrong)|erroneous|nonsense|inconsistent|no (real )?solution|fallac"
    r"|extraneous|(this|which|that|equality|equation) fails|(find|spot) the error|misconception"
)
_OTHER_ARITHMETIC = _words(
    r"mod(ulo|ular)?\b|congruen(ce|t mod)|in (binary|hex|octal)|binary (add|arith|num|sum)|boolean"
    r"|(in|to) base[- ~]|base[- ]\w+ (num|add|arith)|finite field|characteristic \W?\d|tropical"
    r"|GF\(|in \W{0,2}(?-i:[FZ])_\W?\d\b"
    r"|mathbb\W?[FZ]\W?[_/]|Z/\d|[pb]mod|floating[- ]point|overflow"
    r"|clock arithmetic|integer division|(legendre|jacobi) symbol|permutation group|cycle notation"
)
_ESTIMATE = _words(r"estimat|stirling|taylor|approximation|crude|rule of|round(ing|ed)? up")
_REMAINDER = re.compile(r"\W{0,8}((with )?(a )?remainder|rem\b|[rR]\.? ?\W?\d)")
_QUESTION = re.compile(r"[\s$\\)\]]*\?")
_UNIT = re.compile(r"[ $\\)~,{]{0,4}(?<!,)(?<!, )([^\W\d_]+|[%¢‰])(\s+\d)?")
_NO_UNIT = _words(
    r"(and|or|so|but|then|thus|hence|which|where|when|while|because|since|for|as|if|is|are|was|to"
    r"|of|at|on|by|from|with|the|an?|this|that|it|we|end|quad|text)$"
)
_COMMUTING = _words(r"commut|diagonal|orthogonal|orthonormal|unitary")
_EXPANDING = _words(r"expand|expansion|expression|multiplying out|factor(ing|is|iz)")
_GENERAL = _words(r"identity|for (all|every|any|(an? )?(general|arbitrary))\b")
_SOLVING = _words(
    r"solv|equations?\b|setting|equating|when\b|if\b|must\b|both sides|such that|implies|find\b"
    r"|dropping|neglect|ignoring|small\b|order\b|approx"
)


def objection(text: str, start: int, end: int, approximate: bool) -> str:
    """Any reason in the words around a chain why a false link of it is no error."""
    before, after = text[max(start - 300, 0) : start], text[end : end + 300]
    following = _SENTENCE_END.split(after, maxsplit=2)
    # "..., which is false" and "... This is a contradiction" both count.
    points_back = following[1:] and _words(r"this|that|but|which|a contra").match(
        following[1].lstrip()
    )
    nearby = [
        _SENTENCE_END.split(before)[-1][-80:],
        following[0][:100],
        following[1][:60] if points_back else "",
    ]
    if any(map(_DENIED.search, nearby)) or _QUESTION.match(after):
        return "the text seems to doubt it, or to say that it is false"
    chain = text[start : min(end, start + 2000)]
    if _OTHER_ARITHMETIC.search(before + chain + after.split("\n\n")[0]):
        return "the text speaks of modular or other arithmetic"
    if approximate and any(map(_ESTIMATE.search, nearby)):
        return "the text calls it an estimate"
    return "it may be a division with remainder" if _REMAINDER.match(after) else ""


def unit_after(text: str, end: int) -> tuple[bool, bool]:
    """Whether a word follows that could be a unit, and whether a second number follows that."""
    match = _UNIT.match(text, end)
    is_unit = match is not None and not _NO_UNIT.match(match[1])
    return is_unit, bool(is_unit and match and match[2])


def stance(text: str, start: int) -> str:
    """How the words before an equation with variables introduce it, or "" if they do not.

    "solving"; "identity", for all values; "general", a variable that was declared arbitrary
    earlier in the paragraph; "expanding"; or "commuting", if it speaks of special matrices.
    """
    paragraph = text[max(start - 300, 0) : start].split("\n\n")[-1]
    sentence = _SENTENCE_END.split(paragraph)[-1]
    if _COMMUTING.search(paragraph):
        return "commuting"
    if _SOLVING.search(sentence):
        return "solving"
    if _GENERAL.search(sentence):
        return "identity"
    if _GENERAL.search(paragraph) and not _SOLVING.search(paragraph):
        return "general"
    return "expanding" if _EXPANDING.search(sentence) else ""
